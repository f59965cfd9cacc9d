"""Code as the engine's is written. Each public function is compiled, and must give what Python gives."""

from typing import NamedTuple

import numpy as np

CODE_ROLE = "built-in"
SQUARES = np.arange(12).reshape(3, 4) ** 2
STEPS = (3, 5, 8)


class Pair(NamedTuple):
    left: int
    right: float


ORIGIN = Pair(2, 0.5)


def _scaled(n, by=3, plus=0):
    return n * by + plus


def _checked(n):
    if n < 0:
        raise ValueError("negative")
    return n


def _refuse():
    raise ValueError


def raising_from_afar(n):
    if n == 2:
        _refuse()
    n = _scaled(n)
    return _scaled(_checked(n))


def arithmetic(n):
    return n // 2 + n % 3 + (-n << 2) + (~n >> 1) + (n & 5 | 2 ^ n) + int(n / 4 * 10) + ((1 << 63) - 1 >> 60)


def short_circuits(n):
    quiet = n < 0 or _checked(n) > 2
    return (n or 7) + (n and 100) + 1000 * quiet + 10_000 * (not n) + 50 * (0 <= n < _checked(n) + n < 6)


def loops(n):
    total = 0
    for step in range(n, -4, -2):
        if step == 1:
            continue
        while True:
            total += step
            if total % 3 == 0 or step % 3 == 0:
                break
    while total > 5:
        total -= 4
    for step in STEPS:
        total = 2 * total + step
    return total


def swaps(n):
    first, second = n, n + 1
    first, second = second, first * second
    one = other = first - second
    left, right = Pair(one, other / 2)
    return int(100 * first + 10 * second + left + right * ORIGIN.right + STEPS[-1] + STEPS[n % 3])


def choices(n):
    if n > 4:
        return int(10 * (n if n == 5 else 0.25))
    elif n > 0:
        return min(n, 3, 5 - n) + max(n, 2) + int(min(n / 2, 1.0)) + abs(-n)
    return n == -1


def calls(n):
    return _scaled(n) + _scaled(n, plus=1) + _scaled(plus=n, n=2, by=4) + _checked(n)


def arrays(n):
    row = SQUARES[n]
    return row[1] + SQUARES[1, n % 4] + len(row)


def division_by_zero(n):
    return 12 // n


def bits(n):
    return 100 * (n * 1001).bit_count() + (n * 1001).bit_length()


def declined_for_two_types(n):
    half = n
    half = half / 2
    return int(4 * half)


def declined_for_a_new_array(n):
    return int((SQUARES[0] + n).sum())
