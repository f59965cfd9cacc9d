"""Plays batches of games under watch, and explains their faults."""
