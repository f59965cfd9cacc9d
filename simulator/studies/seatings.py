"""The ways to seat a line-up."""

from functools import cache
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from ..core.harness import MAX_SEATINGS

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
