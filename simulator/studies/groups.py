"""Who meets whom in a tournament."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, permutations

from .seatings import Seating, partnerships
from .specs import Spec


@cache
def _ways_to_take_sides(sides: tuple[int, ...]) -> list[Seating]:
    """One order for each way of dividing a group into equal sides."""
    seats = tuple(range(len(sides)))
    sizes = {sides.count(side) for side in sides}
    if sizes == {1} or len(sizes) > 1:
        return [seats]
    ways: dict[object, Seating] = {}
    for order in permutations(seats):
        ways.setdefault(partnerships(order, sides), order)
    return list(ways.values())


def count_groups(entrants: int, newcomers: int, sides: tuple[int, ...]) -> int:
    players = len(sides)
    groups = math.comb(entrants, players) - math.comb(entrants - newcomers, players)
    return groups * len(_ways_to_take_sides(sides))


def groups(
    entrants: Sequence[Spec], newcomers: int, sides: tuple[int, ...], keep_order: bool
) -> Iterator[list[Spec]]:
    """Every group with one of the first `newcomers` in it, with every choice of partners."""
    ways = _ways_to_take_sides(sides)
    for first in range(newcomers):
        for others in combinations(entrants[first + 1 :], len(sides) - 1):
            group = [entrants[first], *others]
            if len(ways) > 1 and not keep_order:
                # Only some of the seatings may be played, and which must not depend on the order given.
                group.sort(key=lambda spec: spec.label)
            yield from ([group[place] for place in way] for way in ways)
