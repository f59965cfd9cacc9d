"""Python as strategy authors write it. Compiled, each public function must give the same, or raise too."""

import math
from math import sqrt
from types import SimpleNamespace

import numpy as np

from simulator.core.primitives.sets import SmallSet
from simulator.skipbo import play_stock

WORTH = [3, 0.5, 2, 7]
GRID = [[1, 2, 3], [4, 5, 6]]
RAGGED = [[1], [0, 2], [], [1, 2, 3]]
LONG = [number * number for number in range(2000)]
PAIRS = [(1, 0.5), (2, 1.5)]
BONUS = {1: 10, 2: 0.5, 5: -1}
SETTINGS = {"depth": 3, "weights": {"near": 1.5, "far": [1, 2]}, "name": "x"}
CONFIG = SimpleNamespace(limit=2)
NESTED = {1: {0: 3, 1: 0.5}, 2: {1: 4}}
LOW = {1, 2, 3}
SINGLE = np.array([0.1, 0.7], np.float32)
VECTOR, MATRIX = np.array([1.0, -2.0]), np.array([[1, 2], [3, 4]])


def _cards(n):
    return SmallSet(0x1010_0110 & ~(1 << 4 * abs(n)))


def _maybe(n):
    return play_stock(n) if n > 0 else None


def _number(n):
    return n if n > -2 else None


def _nothing(n):
    return None


def _steps(n, last=None, pair=None):
    if last is None:
        last = 3
    if pair is not None:
        n += pair[0]
    return len(range(n, last)) + min(last, 2) + float(last)


def _mask(n):
    return 2**n


def negative_powers(n):
    exponent = n - 1
    return 2**-n + 10.0**exponent + pow(3.0, n) + 2**-1


def zero_to_a_negative_power(n):
    return 0**n


def powers_as_whole_numbers(n):
    return (_mask(abs(n)) & 12) + LONG[2 ** abs(n)] + 2**-n


def large_whole_powers(n):
    return 3 ** (n + 33) % 1000


def logarithms(n):
    return math.log(n) + math.log(8, n + 1)


def roots_and_overflow(n):
    return sqrt(n + 1) + (math.exp(200 * n) > 0) + math.acos(n / 4)


def whole_of_infinity(n):
    return int(math.inf if n == 1 else 1.5) + round(math.nan if n == 2 else 2.5) + math.floor(n / 2)


def shifts(n):
    return (1000 >> 64 + n) + (-1000 >> 64 + n) + (1 << n)


def inverted_bools(n):
    return CONFIG.limit + 10 * ~(VECTOR[0] > n) + 100 * (~(n > VECTOR)).sum()


def unset_after_a_loop(n):
    for step in range(n):
        if step == 1:
            found = step
    return found + step


def unset_in_a_branch(n):
    if n > 2:
        total = 1
    elif n < 0:
        return 5
    total += 1
    return total


def unset_but_for_one_number(n):
    if n > 1:
        limit = 1
    return 2 if limit < 2 else 3


def narrow_floats_made_wide(n):
    return 1e12 * (float(SINGLE[0]) * float(SINGLE[1]) + math.sqrt(SINGLE[n % 2]) + math.tanh(SINGLE[1]))


def large_numbers_stay_whole(n):
    return (math.floor(2**60 + n) + math.ceil(2**60 + n) + round(2**60 + n)) % 1000


def stable_sorting(n):
    numbers = list(range(20))
    rising = sorted(numbers, key=lambda one: one % 2)
    falling = sorted((one for one in numbers), key=lambda one: one % 3, reverse=n > 0)
    numbers.sort(key=lambda one: -(one // 7))
    return rising[n] + 20 * falling[n] + 400 * numbers[n]


def best_by_key(n):
    def distance(one):
        return abs(one - n) // 2

    first_of_ties = max(range(6), key=lambda one: one % 3) + min(range(6), key=distance)
    return first_of_ties + 10 * max(1, n, -2, key=abs) + 100 * min(range(5), key=lambda one: (one % 2, -one))


def best_of_nothing(n):
    return max((one for one in range(n)), default=-1) + min(one for one in range(n + 1))


def generators(n):
    total = sum(row * one for row in range(n) for one in range(row) if one != 1)
    nested = sum((max(one * other for other in range(3)) for one in range(n)), 0.5)
    return total + nested + next((one for one in range(n) if one > 1), 7) + len(set(n % 2 for n in range(n)))  # noqa: C401


def generators_stop_early(n):
    return any(VECTOR[one] < n for one in range(3)) + 2 * all(one < 2 and VECTOR[one] for one in range(3))


def a_name_means_what_it_meant(n):
    card = n

    def score(one):
        return one + card

    first = sum(score(card) for card in range(3))
    card += 1
    return first + 10 * score(1) + 100 * sum([score(card) for card in range(2)])


def global_lists(n):
    pairs = sum(whole * weight for whole, weight in PAIRS)
    return WORTH[n] + GRID[n % 2][n % 3] + sum(RAGGED[n]) + LONG[n] + len(WORTH) + max(WORTH) + pairs


def global_dicts(n):
    fixed = SETTINGS["weights"]["near"] * len(range(SETTINGS["depth"])) + SETTINGS["weights"]["far"][n % 2]
    looped = sum(key * value for key, value in BONUS.items()) + max(BONUS, key=BONUS.get) + len(BONUS)
    return fixed + looped + BONUS.get(n, 4) + (n in BONUS) + (n in LOW) + (n not in {0, 4}) + (n in [1, 2.5])


def dicts_of_dicts(n):
    return NESTED[n][n % 2] if n != 2 else NESTED[2][n - 1]


def lists_stay_lists(n):
    return sum(WORTH[:n]) + len(LONG * 2) + len(GRID[1] + [n]) + LONG.index(n * n) + GRID[0].count(n)


def numbers_of_several_types(n):
    features = (n, 0.5, n > 1)
    return sum(w * f for w, f in zip(GRID[0], features)) + sum(features) + np.ones(3) @ features  # noqa: B905


def maps_and_filters(n):
    larger = tuple(one for one in filter(lambda one: one > n, _cards(0)))
    return sum(map(abs, larger)) + len({one % 2 for one in larger})


def assigning_in_a_test(n):
    if (size := abs(n)) > 2:
        return size
    elif not (move := _maybe(n)):
        return -1
    return move[3] + (move == _maybe(1)) + 2 * (_maybe(n - 1) != move)


def assigning_anywhere(n):
    total = n > 0 and (double := 2 * n) > 3 and double < 9
    while (left := n - total) > 0:
        total += left // 2 + 1
    return total + abs(less := n - 3) + less


def dicts_of_its_own(n):
    counts = {key: key * n for key in range(3)}
    for key in counts:
        counts[key] += 1
    return sum(key * count for key, count in counts.items())


def missing_keys(n):
    return BONUS[n]


def sets_are_collections(n):
    cards, total = _cards(n), 0
    for place, card in enumerate(cards & _cards(0)):
        total += place * card
    for card in reversed(list(cards)):
        total = 2 * total + card
    return total + len(cards) + (n in cards) + (20 not in cards) + max(cards) + sorted(cards)[1] + sum(cards)


def a_number_is_no_set(n):
    return len(SmallSet(16 + n))


def backwards(n):
    total = 0
    for step in reversed(range(1, 3 * n, 2)):
        total = 3 * total + step
    return total


def a_move_or_none(n):
    move = _maybe(n)
    total = (move or _maybe(n + 1) or play_stock(9)).target + (not move) + 2 * (move == None)  # noqa: E711
    if move and move.target > 1:
        total += 100
    while not move:
        move = play_stock(4)
    return total + move.target + (n and 7) + bool(_maybe(-n))


def a_number_or_none(n):
    number = _number(n)
    same = (number == 2.0) + 2 * (number != _number(-n)) + 4 * (number == _nothing(n))
    return same + 10 * (number or 7) + 100 * (not (_maybe(n) and n > 2)) + (1000 if _nothing(n) else 0)


def defaults_of_none(n):
    return _steps(n) + 10 * _steps(n, 5, (1, 2))


def products(n):
    vector = np.array([n, 1.0])
    both = np.dot(MATRIX, vector)[1] + (vector @ MATRIX)[0] + (MATRIX @ MATRIX)[0, 1]
    return vector @ VECTOR + VECTOR.dot(vector) + both


def products_of_other_lengths(n):
    return np.ones(abs(n)) @ VECTOR
