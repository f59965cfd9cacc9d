"""Sets of small whole numbers, each in one word, so that making and combining them costs nothing."""

from collections.abc import Iterator

from .bits import count_bits, lowest_bit

WIDTH = 4  # bits for each member, so that a word of counts turns into a set in a few instructions
PLACES = sum(1 << WIDTH * member for member in range(15))
NOT_A_SET = "this is a number, not a set. Combine sets with &, | and ^"


def checked(word: int) -> int:
    if word & ~PLACES:
        raise TypeError(NOT_A_SET)
    return word


def holds(word: int, member: float) -> bool:
    if not 0 <= member < 15 or member != int(member):
        return False
    return checked(word) >> WIDTH * int(member) & 1 == 1


def size(word: int) -> int:
    return count_bits(checked(word))


class SmallSet(int):
    """Compiled code holds the bare number, and `rewriting` gives it the same meaning."""

    def __iter__(self) -> Iterator[int]:
        word = checked(int(self))
        while word:
            yield lowest_bit(word) // WIDTH
            word &= word - 1

    def __contains__(self, member: float) -> bool:
        return holds(int(self), member)

    def __len__(self) -> int:
        return size(int(self))

    def __and__(self, other: int) -> "SmallSet":
        return _kept(int.__and__(self, other))

    def __or__(self, other: int) -> "SmallSet":
        return _kept(int.__or__(self, other))

    def __xor__(self, other: int) -> "SmallSet":
        return _kept(int.__xor__(self, other))

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def __repr__(self) -> str:
        return repr(int(self)) if self & ~PLACES else f"{{{', '.join(map(str, self))}}}"


def _kept(result: int) -> SmallSet:
    """With an array on the other side, the result is NotImplemented, and NumPy takes over."""
    return SmallSet(result) if isinstance(result, int) else result
