"""Where compiled code cannot give Python's result, it stops or is declined, and names the line."""

import textwrap

import pytest

from simulator.compiler import loader
from simulator.compiler.declining import NotCompilable, complaint, why_stopped
from simulator.compiler.pipeline import compile_function
from simulator.core.primitives.structs import call

TOP = """import math, numpy as np
LOW, HIGH, SMALL = {1, 2, 3}, {1, 2, 9}, np.array([100, 3], np.int8)
def mine(n):
"""
FIRST_LINE = 4

# Each has some lines, an `n` at which they give Python's result, and one at which the last must stop.
STOPPING = {
    "sum": ("x = (n + 2**62) % 7", 5, 2**62),
    "product": ("x = n * n % 1000", 5, 2**32),
    "shift": ("x = (n << 60) % 7", 7, 8),
    "power": ("x = 3**n % 1000", 39, 40),
    "negative power": ("x = 2\nx **= n", 3, -1),
    "large beside a float": ("x = n == 2.0**53", 2**53, 2**53 + 1),
    "divisor": ("x = math.gcd(n, n) % 7", 12, -(2**63)),
    "narrow": ("x = SMALL[0] + SMALL[n]", 1, 0),
    "root": ("x = math.sqrt(n)", 9, -1),
    "growing dict": ("x, held = 1, {1: 2}\nfor key in held: held[n] = 3", 1, 2),
    "shrinking dict": (
        "x, held = 1, {1: 2, 2: 3}\nfor _ in zip(held.values(), range(5)): held.pop(n, 0)",
        9,
        2,
    ),
    "flat": ("grid = np.zeros((3, 3), np.int64); x = 1\ngrid.flat[n] = 5", -9, 9),
    "flat and far": ("grid = np.zeros((3, 3), np.int64)\nx = grid.flat[n]", 8, 10**8),
    "row": ("grid = np.zeros((3, 3), np.int64); x = 1\ngrid[n, :] = 5", 2, 10**8),
    "short mask": ("row = np.zeros(4, np.int64); x = 1\nrow[np.ones(n) > 0] = 5", 4, 2),
    "longer row": ("row = np.zeros(4, np.int64); x = 1\nrow += np.ones(n, np.int64)", 4, 9),
    "negative to count": ("x = np.bincount(np.array([n, 1]))[1]", 0, -1),
    "negative in a list": ("x = np.bincount([n, 1], minlength=3)[1]", 0, -1),
    "array of indexes": ("row = np.zeros(4, np.int64); x = 1\nrow[np.full(2, n)] = 5", 3, 4),
}
DECLINED = {
    "generator read twice": "once = (one for one in range(n))\nx = sum(once) + sum(once)",
    "iterator read twice": "once = zip(range(n), range(3))\nx = len(list(once)) + len(list(once))",
    "inverted bool": "x = ~(n > 1)",
    "order of a set": "x = next(one for one in {n, 8, 1})",
    "unstable sort": "x = np.zeros(n).argsort()[0]",
    "unchecked call": "x = np.zeros(3).take(n)",
    "class of a number": "x = isinstance(SMALL[n], int)",
    "NumPy's bool as a place to delete": "x = 1; items = [n, 1]; del items[SMALL[0] > n]",
    "NumPy's bool as a count": "x = sorted((n, 1), reverse=SMALL[0] > n)[0]",
    "mask of two dimensions": "grid = np.zeros((3, 3)); grid[grid == 0] = n; x = 1",
    "try": "try:\n    x = 1 // n\nexcept Exception:\n    x = 0",
}


def function_of(lines):
    """Its result is odd, since compiled code gives 0 when it stops."""
    source = TOP + textwrap.indent(f"{lines}\nreturn 2 * int(x) + 1\n", "    ")
    names = {"__name__": "mine", "__source__": source.encode()}
    exec(compile(source, "mine.py", "exec"), names)
    return names["mine"]


@pytest.mark.parametrize(
    "lines",
    [
        "x = 1000 * n\nx >>= 65",
        "x = (n >> 64) + (n >> 64 + n)",
        "x = (LOW <= HIGH) + 2 * ({1, n} <= LOW)",
        "x = np.full(4, 2**62).mean() > n",
        "once = (one * one for one in range(n))\nx = sum(once)",
    ],
)
def test_it_gives_pythons_result(lines):
    function = function_of(lines)
    compiled = loader.load(compile_function(function))
    assert [call(compiled, n) for n in range(-3, 7)] == [function(n) for n in range(-3, 7)]


@pytest.mark.parametrize("case", STOPPING)
def test_it_stops_where_it_would_differ_or_leave_an_array(case):
    lines, ordinary, odd = STOPPING[case]
    function = function_of(lines)
    compiled = loader.load(compile_function(function))
    assert call(compiled, ordinary) == function(ordinary)
    assert call(compiled, odd) == 0
    assert why_stopped().startswith(f"mine.py, line {FIRST_LINE + len(lines.splitlines()) - 1}: ")


@pytest.mark.parametrize("case", DECLINED)
def test_what_is_not_known_to_keep_its_meaning_is_declined(case):
    with pytest.raises(NotCompilable, match=f"^mine.py, line {FIRST_LINE}:"):
        compile_function(function_of(DECLINED[case]))


def test_a_failure_for_which_numba_names_no_place_is_told_with_its_line():
    function = function_of("x, held = 1, {1: 2}\nfor key in list(held):\n    del held[key]")
    with pytest.raises(AssertionError) as failure:
        compile_function(function)
    assert f"mine.py, line {FIRST_LINE + 2}:" in str(complaint([function], failure.value))
