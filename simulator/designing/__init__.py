"""Searches the rules for what a designer wants. Not public: use `simulator.design`."""
