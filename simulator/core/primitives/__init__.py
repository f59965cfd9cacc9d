"""What plain Python and compiled code both stand on: words, sets, structs and advice to the compiler."""
