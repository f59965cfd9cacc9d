"""Skip-Bo."""
