"""Playing a plan into a run folder, and reading one back."""
