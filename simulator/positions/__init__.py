"""One position at a time: files that people type, advice on them, and the review of a game."""
