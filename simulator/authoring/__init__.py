"""Tools for those who write strategies."""
