"""Operations on signed 64-bit words. Compiled, each is one instruction (see `lowering`)."""

_WORD = (1 << 64) - 1


def signed(number: int) -> int:
    """The low 64 bits of a Python integer, as compiled code sees them."""
    return ((number + (1 << 63)) & _WORD) - (1 << 63)


def lowest_bit(word: int) -> int:
    """The position of the lowest set bit; 64 if there is none."""
    return (word & -word).bit_length() - 1 if word else 64


def highest_bit(word: int) -> int:
    """The position of the highest set bit; -1 if there is none."""
    return (word & _WORD).bit_length() - 1


def count_bits(word: int) -> int:
    return (word & _WORD).bit_count()


def shift_left(word: int, places: int) -> int:
    return signed(word << places)


def shift_right(word: int, places: int) -> int:
    """Shifts in zeros, where `>>` would copy the sign."""
    return (word & _WORD) >> places


def wrapping_add(left: int, right: int) -> int:
    return signed(left + right)


def wrapping_multiply(left: int, right: int) -> int:
    return signed(left * right)


def multiply_high(left: int, right: int) -> int:
    """The upper word of the unsigned product."""
    return signed((left & _WORD) * (right & _WORD) >> 64)


def choose(condition: bool, if_true: int, if_false: int) -> int:
    """A conditional expression that never branches, for conditions that a processor cannot predict."""
    return if_true if condition else if_false
