"""The figures and findings as JSON, data frames, terminal text and a page."""
