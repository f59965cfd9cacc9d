"""What cardsim needs of the operating system: files, signals, standard output and the shell."""
