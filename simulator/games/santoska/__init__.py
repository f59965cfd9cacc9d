"""Santoska."""
