"""A player that learns any rules by playing itself."""
