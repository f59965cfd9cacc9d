"""What a game is, and the loop that plays any. A game imports only this, `primitives` and `options`."""
