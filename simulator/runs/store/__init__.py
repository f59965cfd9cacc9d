"""The run folder on disk: its record, its log of games and its notes."""
