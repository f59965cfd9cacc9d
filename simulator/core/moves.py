"""The shape of a move in any game."""

from operator import index
from typing import NamedTuple

from .primitives.structs import Struct, struct

_FIELD = 16  # bits for each in a packed move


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


def packed(move: Move) -> int:
    return move.kind | move.card << _FIELD | move.source << 2 * _FIELD | move.target << 3 * _FIELD


def unpacked(word: int) -> Move:
    low = (1 << _FIELD) - 1
    return make_move(word & low, word >> _FIELD & low, word >> 2 * _FIELD & low, word >> 3 * _FIELD)
