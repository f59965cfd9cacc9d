"""Who meets whom in a tournament, and the ways to seat a line-up."""

import math
import random
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, permutations

import numpy as np
from numpy.typing import NDArray

from reports.model import Item

from ..core.harness import MAX_SEATINGS
from .specs import Spec

Seating = tuple[int, ...]
_BEAM = 40  # how many of the best subsets so far are grown further
_MOST_PERMUTED = 8  # seats. Ten have 3,628,800 orders
_DRAWN_ORDERS = 300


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


def seated(teams: Iterable[Seating], sides: tuple[int, ...]) -> Seating:
    """The first team takes the seats of side 0, and so on."""
    waiting = [iter(team) for team in teams]
    return tuple(next(waiting[side]) for side in sides)


def _some_orders(lineup: Seating, sides: tuple[int, ...]) -> Iterator[Seating]:
    """Whole rotations of orders that keep partners together, drawn alike on every machine."""
    dice, teams = random.Random(0), partnerships(lineup, sides)

    def shuffled(items: Sequence[Item]) -> list[Item]:
        return sorted(items, key=lambda _: dice.random())  # only `random` is the same in every Python

    yield from _rotations(lineup)
    for _ in range(_DRAWN_ORDERS):
        yield from _rotations(seated(((*shuffled(team),) for team in shuffled(teams)), sides))


@cache
def balanced_seatings(lineup: Seating, sides: tuple[int, ...]) -> tuple[Seating, ...]:
    """Every distinct order that keeps partners together, or a balanced subset of at most 24."""
    orders = list(
        dict.fromkeys(_some_orders(lineup, sides) if lineup[_MOST_PERMUTED:] else permutations(lineup))
    )
    if len({*sides}) < len(sides):
        orders = [order for order in orders if partnerships(order, sides) == partnerships(lineup, sides)]
    return tuple(orders if len(orders) <= MAX_SEATINGS else _balanced_subset(orders))


def _splits(group: Seating, size: int) -> Iterator[tuple[Seating, ...]]:
    if not group:
        yield ()
    for partners in combinations(group[1:], size - 1) if group else ():
        rest = tuple(one for one in group[1:] if one not in partners)
        yield from (((group[0], *partners), *others) for others in _splits(rest, size))


@cache
def _ways_to_take_sides(sides: tuple[int, ...]) -> list[Seating]:
    """One order for each way of dividing a group into equal sides."""
    seats, sizes = tuple(range(len(sides))), {sides.count(side) for side in sides}
    return [seats] if len(sizes) > 1 else sorted(seated(split, sides) for split in _splits(seats, *sizes))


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
