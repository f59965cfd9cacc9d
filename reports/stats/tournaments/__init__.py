"""Head-to-head results, and the ratings fitted to them."""
