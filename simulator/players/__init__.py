"""What a strategy is: its declarations, all that it uses, and the faults that show in its source."""
