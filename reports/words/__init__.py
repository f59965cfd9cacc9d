"""How numbers, tables and line-ups are put into words."""
