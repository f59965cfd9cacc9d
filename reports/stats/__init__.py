"""From the games of a run to its figures, their intervals and the tests on them. No words."""
