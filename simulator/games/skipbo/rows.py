"""A *row* is one card for each of up to eight piles, a byte each, in one word.

Searching a row takes no loop and no branch. A set of piles is a row of FLAG or 0.
"""

from ...core.primitives.bits import choose, lowest_bit

NO_PILE = -1
FLAG = 16  # above every card

_WIDTH = 8
_ONES = 0x0101010101010101
_FLAGS = FLAG * _ONES
_NO_SUCH_PILE = FLAG - 1  # what a row holds beyond its last pile: equal to no card


def at_pile(value: int, pile: int) -> int:
    return value << _WIDTH * pile


def card_at(row: int, pile: int) -> int:
    return row >> _WIDTH * pile & FLAG - 1


def byte_at(row: int, place: int) -> int:
    return row >> _WIDTH * place & (1 << _WIDTH) - 1


def has_pile(piles: int, pile: int) -> bool:
    return piles >> _WIDTH * pile & FLAG != 0


def piles_with(row: int, card: int) -> int:
    return _FLAGS - (row ^ card * _ONES) & _FLAGS


def leftmost(piles: int) -> int:
    return choose(piles != 0, lowest_bit(piles) // _WIDTH, NO_PILE)


def row_of(card: int, count: int) -> int:
    row = _NO_SUCH_PILE * _ONES
    for pile in range(count):
        row -= at_pile(_NO_SUCH_PILE - card, pile)
    return row
