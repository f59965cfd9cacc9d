"""The built-in strategies, a package for each game and a module for each strategy."""

CODE_ROLE = "built-in"
