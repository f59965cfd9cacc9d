"""Random streams: SplitMix64, started from the seed, the deal and what the stream is for.

Any change here changes every game, and needs new game versions.
"""

from typing import Any

from .primitives.bits import multiply_high, shift_right, signed, wrapping_add, wrapping_multiply
from .primitives.structs import Facade, Struct, facade_at, struct

_STEP = signed(0x9E3779B97F4A7C15)
_FIRST_MIX = signed(0xBF58476D1CE4E5B9)
_SECOND_MIX = signed(0x94D049BB133111EB)
_FRACTION_BITS = 53
_FRACTION = 2.0**-_FRACTION_BITS
# Four picks from one word of a deck of at most 336 cards are biased by under one part in 10^9.
_PICKS_PER_WORD = 4

CARDS, STRATEGY, LAPSES, IMAGINED, RULES = range(5)  # each rule file has its own, from RULES on


@struct
class Stream(Struct):
    state: int


def mix(word: int) -> int:
    word = wrapping_multiply(word ^ shift_right(word, 30), _FIRST_MIX)
    word = wrapping_multiply(word ^ shift_right(word, 27), _SECOND_MIX)
    return word ^ shift_right(word, 31)


def derive(key: int, number: int) -> int:
    """An unrelated key for each number."""
    return mix(wrapping_add(key, wrapping_multiply(number + 1, _STEP)))


def deal_key(seed: int, deal: int) -> int:
    return derive(derive(seed, 0), deal)


def start(stream: Stream, key: int, purpose: int, number: int) -> None:
    """`number` is the round for the cards, and the seat for the other purposes."""
    stream.state = derive(derive(key, purpose), number)


def next_word(stream: Stream) -> int:
    stream.state = wrapping_add(stream.state, _STEP)
    return mix(stream.state)


def below(stream: Stream, limit: int) -> int:
    return multiply_high(next_word(stream), limit)


def uniform(stream: Stream) -> float:
    return shift_right(next_word(stream), 64 - _FRACTION_BITS) * _FRACTION


def pick(stream: Stream, cards: list[int], size: int, target: list[int], first: int, count: int) -> None:
    """Moves `count` of the first `size` cards, at random, to `target` from `first` on."""
    state = stream.state  # a local copy stays in a register
    for place in range(first, first + count):
        state = wrapping_add(state, _STEP)
        position, size = multiply_high(mix(state), size), size - 1
        target[place], cards[position] = cards[position], cards[size]
    stream.state = state


def _swap_in(cards: list[int], position: int, size: int, word: int) -> int:
    """Swaps a random later card into `position`, and returns what is left of the word's randomness."""
    other = position + multiply_high(word, size - position)
    cards[position], cards[other] = cards[other], cards[position]
    return wrapping_multiply(word, size - position)


def shuffle(stream: Stream, cards: list[int], size: int) -> None:
    """Fisher-Yates on the first `size` cards."""
    # A local copy of the state stays in a register, so that no pick waits for the swaps before it.
    whole, state = size - size % _PICKS_PER_WORD, wrapping_add(stream.state, _STEP)
    for first in range(0, whole, _PICKS_PER_WORD):
        word, state = mix(state), wrapping_add(state, _STEP)
        word = _swap_in(cards, first, size, word)
        word = _swap_in(cards, first + 1, size, word)
        word = _swap_in(cards, first + 2, size, word)
        _swap_in(cards, first + 3, size, word)
    word, stream.state = mix(state), state
    for position in range(whole, size):
        word = _swap_in(cards, position, size, word)


class Random(Facade[Stream]):
    """The dice of a strategy, a rule or a game, which no other disturbs."""

    __slots__ = ()
    STATE = Stream

    def below(self, limit: int) -> int:
        """A whole number from 0 to `limit` - 1."""
        if limit < 1:
            raise ValueError("below() needs a limit of at least 1")
        return below(self._state, limit)

    def uniform(self) -> float:
        """A number from 0 up to, but not including, 1."""
        return uniform(self._state)

    def chance(self, probability: float) -> bool:
        """True with the given probability."""
        return uniform(self._state) < probability

    def shuffle(self, cards: Any) -> None:
        """Shuffles an array or a slice of one. The result owes nothing to the order that it was in."""
        for end in range(1, len(cards)):
            card, place = cards[end], end
            while place and cards[place - 1] > card:
                cards[place], place = cards[place - 1], place - 1
            cards[place] = card
        for size in range(len(cards), 1, -1):
            other = below(self._state, size)
            cards[size - 1], cards[other] = cards[other], cards[size - 1]


random_at = facade_at(Random)
