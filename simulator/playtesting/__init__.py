"""`playtest`: a study of what is wrong with a game."""
