"""What a game is, and the loop that plays any. A game imports nothing else."""
