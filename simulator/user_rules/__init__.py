"""Users' own rules and games: their hooks, and the game that is built from them."""
