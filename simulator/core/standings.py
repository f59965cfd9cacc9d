"""Who leads and who trails. A set of seats is a word with bit s set for seat s."""

import math

from .primitives.bits import choose, lowest_bit
from .state import MAX_PLAYERS

_BEYOND_ANY_SCORE = 1 << 40


def all_seats(players: int) -> int:
    return (1 << players) - 1


def has_seat(seats: int, seat: int) -> bool:
    return seats >> seat & 1 != 0


def seats_in(seats: int) -> list[int]:
    return [seat for seat in range(seats.bit_length()) if has_seat(seats, seat)]


def _seats_at_extreme(scores: list[int], seats: int, sign: int) -> int:
    best, found = -_BEYOND_ANY_SCORE, 0
    while seats:
        seat = lowest_bit(seats)
        score = sign * scores[seat]
        found = choose(score > best, 0, found) | choose(score >= best, 1 << seat, 0)
        best = max(best, score)
        seats &= seats - 1
    return found


def highest_seats(scores: list[int], seats: int) -> int:
    return _seats_at_extreme(scores, seats, 1)


def lowest_seats(scores: list[int], seats: int) -> int:
    return _seats_at_extreme(scores, seats, -1)


def chance_from_scores(scores: list[int], seats: int, seat: int, worth: float) -> float:
    """A rough chance of winning, if each point of a lead multiplies the odds by about e to the `worth`."""
    odds = 0.0
    for other in range(MAX_PLAYERS):
        if has_seat(seats, other):
            odds += _growth(worth * (scores[other] - scores[seat]))
    return 1 / odds if has_seat(seats, seat) else 0.0


def _growth(power: float) -> float:
    """Stands in for `exp`, whose last digits differ between systems."""
    root = power / 2 + math.sqrt(1 + power * power / 4)
    return root * root


def unless_level(last_place: int, seats: int) -> int:
    """Nobody trails when all are level."""
    return 0 if last_place == seats else last_place


def gap(scores: list[int], winners: int, runners_up: int) -> int:
    """How far apart two groups of level seats are; 0 if either is empty."""
    if not winners or not runners_up:
        return 0
    return abs(scores[lowest_bit(winners)] - scores[lowest_bit(runners_up)])
