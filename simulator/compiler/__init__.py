"""From plain functions to machine code, which is cached and loaded."""
