"""The shape of a move in any game."""

from operator import index
from typing import NamedTuple

from ..primitives.structs import Struct, struct


class Move(NamedTuple):
    """Made by a game's helpers, such as `play_stock` or `take`. A field that a move has no use for is 0."""

    kind: int
    card: int
    source: int
    target: int


def make_move(kind: int, card: int, source: int, target: int) -> Move:
    """Takes whole numbers of any width, so that all moves have one type when compiled."""
    return Move(index(kind), index(card), index(source), index(target))


@struct
class StoredMove(Struct):
    kind: int
    card: int
    source: int
    target: int


def store_move(stored: StoredMove, move: Move) -> None:
    stored.kind, stored.card, stored.source, stored.target = move


def load_move(stored: StoredMove) -> Move:
    return make_move(stored.kind, stored.card, stored.source, stored.target)
