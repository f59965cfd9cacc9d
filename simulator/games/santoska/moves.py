"""The moves of Santoska. Columns count from 0."""

from ...core.state import Move, make_move

# Numbered apart from other games' moves, so that one of those is refused here.
TAKE, DRAW, PLACE, THROW, ARRIBA, STOP, CARRY_ON = range(11, 18)


def arriba() -> Move:
    """Moves up one level."""
    return make_move(ARRIBA, 0, 0, 0)


def take(column: int) -> Move:
    """Takes the open card and places it in a column of your level."""
    return make_move(TAKE, 0, 0, column)


def draw() -> Move:
    """Draws a card. You are then asked to `place` or `throw` it."""
    return make_move(DRAW, 0, 0, 0)


def place(column: int) -> Move:
    """Places the drawn card in a column of your level."""
    return make_move(PLACE, 0, 0, column)


def throw() -> Move:
    """Throws the drawn card on the open pile."""
    return make_move(THROW, 0, 0, 0)


def stop() -> Move:
    """Stops the round."""
    return make_move(STOP, 0, 0, 0)


def carry_on() -> Move:
    """Ends the turn without stopping."""
    return make_move(CARRY_ON, 0, 0, 0)
