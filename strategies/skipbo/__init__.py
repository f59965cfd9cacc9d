"""Skip-Bo strategies. A module whose name starts with `_` is a helper."""
