"""Every trial game and check of users' code."""
