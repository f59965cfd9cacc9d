"""Who meets whom in a tournament, and the ways to seat a line-up."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, permutations

import numpy as np
from numpy.typing import NDArray

from ..core.harness import MAX_SEATINGS
from .specs import Spec

Seating = tuple[int, ...]
_BEAM = 40  # how many of the best subsets so far are grown further


def partnerships(seating: Seating, sides: tuple[int, ...]) -> tuple[Seating, ...]:
    seated = list(zip(seating, sides, strict=True))
    return tuple(sorted(tuple(sorted(player for player, side in seated if side == one)) for one in {*sides}))


def _rotations(seating: Seating) -> list[Seating]:
    return list(dict.fromkeys(seating[shift:] + seating[:shift] for shift in range(len(seating))))


def _neighbours(seatings: list[Seating], size: int) -> NDArray[np.int64]:
    """How often each player follows each other."""
    seated = np.array(seatings)
    return np.bincount((np.roll(seated, 1, axis=1) * size + seated).ravel(), minlength=size * size)


def _balanced_subset(seatings: list[Seating]) -> list[Seating]:
    """Whole rotations, so that everyone has every seat equally often, picked to even out who follows whom."""
    circles = [_rotations(seating) for seating in seatings if seating == min(_rotations(seating))]
    sizes, players = np.array([len(circle) for circle in circles]), max(seatings[0]) + 1
    follows = np.array([_neighbours(circle, players) for circle in circles])
    # Whole numbers, so that every machine picks the same seatings.
    excess = follows * len(seatings) - np.outer(sizes, follows.sum(axis=0))
    beam: list[tuple[int, ...]] = [()]
    while True:
        grown = set()
        for chosen in beam:
            unevenness = ((excess + excess[list(chosen)].sum(axis=0)) ** 2).sum(axis=1)
            fits = sizes <= MAX_SEATINGS - sizes[list(chosen)].sum()
            fits[list(chosen)] = False
            best = [int(one) for one in np.argsort(unevenness, kind="stable") if fits[one]][:_BEAM]
            grown |= {(int(unevenness[one]), tuple(sorted((*chosen, one)))) for one in best}
        if not grown:
            return [seating for circle in beam[0] for seating in circles[circle]]
        beam = [chosen for _, chosen in sorted(grown)[:_BEAM]]


@cache
def balanced_seatings(lineup: Seating, sides: tuple[int, ...]) -> tuple[Seating, ...]:
    """Every distinct order that keeps partners together, or a balanced subset of at most 24."""
    orders = list(dict.fromkeys(permutations(lineup)))
    if len({*sides}) < len(sides):
        orders = [order for order in orders if partnerships(order, sides) == partnerships(lineup, sides)]
    return tuple(orders if len(orders) <= MAX_SEATINGS else _balanced_subset(orders))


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
