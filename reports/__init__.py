"""Statistics, verdicts, charts and the page. Not public: use `simulator`."""
