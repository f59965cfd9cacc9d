"""Measurements of speed and memory, through the real command."""
