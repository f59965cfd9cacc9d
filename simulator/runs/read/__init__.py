"""What a run folder holds, read back: tallies, the `Run` and its games."""
