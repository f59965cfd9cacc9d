"""Cards, and sets of cards.

A card is its rank, 1 to 12, or WILD. A *tally* is a word with four bits for each card that count it;
a set is a tally whose counts are 0 or 1.
"""

from ...core.primitives.bits import highest_bit, lowest_bit, shift_right, wrapping_multiply
from ...core.primitives.plain import given_plain_numbers
from ...core.primitives.sets import WIDTH, SmallSet

NO_CARD = 0
WILD = 13
CARD_LIMIT = WILD + 1

CardSet = int  # for annotations. The view's sets are `SmallSet`s, and nothing about the number is public

_COUNT = (1 << WIDTH) - 1
_EVERY_CARD = sum(1 << WIDTH * card for card in range(1, CARD_LIMIT))
_NUMBERED = _EVERY_CARD - (1 << WIDTH * WILD)


def unit(card: int) -> int:
    return 1 << WIDTH * card


def count_in(tally: int, card: int) -> int:
    return tally >> WIDTH * card & _COUNT


def cards_in(tally: int) -> CardSet:
    pairs = tally | tally >> 2
    return SmallSet((pairs | pairs >> 1) & _EVERY_CARD)


def check_card(card: int) -> int:
    if not NO_CARD <= card <= WILD:
        raise IndexError("no such card: cards are 1 to 12 and WILD")
    return card


@given_plain_numbers
def has(cards: CardSet, card: int) -> bool:
    """Whether a set holds a card."""
    return cards & unit(check_card(card)) != 0


@given_plain_numbers
def lowest(cards: CardSet) -> int:
    """The lowest card of a set, or NO_CARD. WILD is above every rank."""
    return lowest_bit(cards) // WIDTH & _COUNT


@given_plain_numbers
def highest(cards: CardSet) -> int:
    """The highest card of a set, or NO_CARD. WILD is above every rank."""
    return highest_bit(cards | 1) // WIDTH


@given_plain_numbers
def as_bits(cards: CardSet) -> int:
    """A plain number, which can be shifted, with the bit `1 << card` for each card of a set."""
    # Each product is a sum of shifted copies, in which the wanted bits of four places come side by side.
    fours = int(cards) * 0b1001001001 & 0x1E00_1E00_1E00_1E00
    return shift_right(wrapping_multiply(fours, 1 << 39 | 1 << 27 | 1 << 15 | 1 << 3), 48)


@given_plain_numbers
def numbered(cards: CardSet) -> CardSet:
    """A set without its wild."""
    return cards & _NUMBERED


@given_plain_numbers
def below(cards: CardSet, card: int) -> CardSet:
    """The cards of a set that are lower than `card`."""
    return cards & unit(check_card(card)) - 1


@given_plain_numbers
def above(cards: CardSet, card: int) -> CardSet:
    """The cards of a set that are higher than `card`."""
    return cards & -unit(check_card(card) + 1)
