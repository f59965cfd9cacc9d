"""From what a user asks for, in flags, a file or Python, to a list of tables."""
