"""Files to start from, and the lists of what a game offers."""
