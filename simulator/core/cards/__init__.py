"""Cards, the zones that they lie in, who knows each, and all that follows from that."""
