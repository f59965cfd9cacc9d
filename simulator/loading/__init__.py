"""Finds installed strategies, and loads the files of users with the data that they read."""
