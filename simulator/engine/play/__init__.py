"""Plays batches of games, and watches, compares and tells them."""
