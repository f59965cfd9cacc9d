"""What no game owns: state layout, random streams, calling strategies, compiling and its cache."""
