"""Searches: the rules for what a designer wants, and a strategy's parameters for the most wins."""
