"""The ways to seat a line-up."""

from collections import Counter
from functools import cache
from itertools import permutations

from ..engine.harness import MAX_SEATINGS

Seating = tuple[int, ...]


def _partnerships(seating: Seating, sides: tuple[int, ...]) -> list[list[int]]:
    return sorted(
        sorted(player for player, side in zip(seating, sides, strict=True) if side == one) for one in {*sides}
    )


def _rotations(seating: Seating) -> list[Seating]:
    return list(dict.fromkeys(seating[shift:] + seating[:shift] for shift in range(len(seating))))


def _neighbours(seatings: list[Seating]) -> Counter[tuple[int, int]]:
    return Counter((seating[seat - 1], seating[seat]) for seating in seatings for seat in range(len(seating)))


def _balanced_subset(seatings: list[Seating]) -> list[Seating]:
    """Whole rotations, so that everyone has every seat equally often, picked to even out who follows whom."""
    circles = [_rotations(seating) for seating in seatings if seating == min(_rotations(seating))]
    follows = [_neighbours(circle) for circle in circles]
    ideal = {pair: count / len(seatings) for pair, count in _neighbours(seatings).items()}
    chosen: list[int] = []

    def unevenness(candidate: int) -> float:
        size = sum(len(circles[circle]) for circle in (*chosen, candidate))
        counts = sum((follows[circle] for circle in chosen), follows[candidate])
        return round(sum((counts[pair] / size - share) ** 2 for pair, share in ideal.items()), 12)

    while True:
        room = MAX_SEATINGS - sum(len(circles[circle]) for circle in chosen)
        fitting = [
            number for number, circle in enumerate(circles) if number not in chosen and len(circle) <= room
        ]
        if not fitting:
            return [seating for circle in chosen for seating in circles[circle]]
        chosen.append(min(fitting, key=unevenness))


@cache
def balanced_seatings(lineup: Seating, sides: tuple[int, ...]) -> tuple[Seating, ...]:
    """Every distinct order that keeps partners together, or a balanced subset of at most 24."""
    orders = list(dict.fromkeys(permutations(lineup)))
    if len({*sides}) < len(sides):
        orders = [order for order in orders if _partnerships(order, sides) == _partnerships(lineup, sides)]
    return tuple(orders if len(orders) <= MAX_SEATINGS else _balanced_subset(orders))
