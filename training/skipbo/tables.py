"""The tables at which each of `champion`'s scorers is trained."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from simulator.games import find_game

GAME = find_game("skipbo")
SELF = "self"


class Table(NamedTuple):
    players: int
    opponent: str  # a built-in, or SELF
    rules: dict[str, int | bool]


def full_rules(table: Table) -> dict[str, object]:
    defaults = {option.name: option.default_for(table.players) for option in GAME.options}
    # An untrained scorer plays very long games.
    return {**defaults, "max_turns": 150, **table.rules}


def duel(rng: np.random.Generator) -> Table:
    return Table(2, rng.choice([SELF, "greedy", "sprinter", "planner"], p=[0.4, 0.3, 0.2, 0.1]), {})


def _opponent(rng: np.random.Generator) -> str:
    return str(rng.choice([SELF, "planner", "greedy"], p=[0.7, 0.2, 0.1]))


def crowd(rng: np.random.Generator) -> Table:
    players, stock = rng.choice(
        [(3, 30), (3, 20), (4, 30), (4, 30), (4, 30), (4, 20), (5, 20), (6, 20), (6, 15)]
    )
    return Table(int(players), _opponent(rng), {"stock": int(stock)})


def house(rng: np.random.Generator) -> Table:
    """Each rule is changed with a chance of one in four."""
    while True:
        players = int(rng.choice([2, 2, 2, 3, 4, 4, 5, 6]))
        changes: dict[str, int | bool] = {
            "hand": int(rng.integers(1, 11)),
            "build_piles": int(rng.integers(1, 9)),
            "discard_piles": int(rng.integers(1, 9)),
            "top_rank": int(rng.integers(3, 13)),
            "copies": int(rng.integers(8, 25)),
            "wilds": int(rng.integers(0, 49)),
            "refill": False,
            "discard_wilds": False,
            "wild_on_wild": False,
            "forced_ones": True,
        }
        rules = {name: value for name, value in changes.items() if rng.random() < 0.25}
        rules |= {"stock": int(rng.integers(10, 31)), "teams": players in (4, 6) and rng.random() < 0.6}
        table = Table(players, _opponent(rng), rules)
        if (
            GAME.why_refused(
                full_rules(table) | {"stock": rules["stock"] + 5},
                [{"handicap": 0, "extra_hand": 0}] * players,
            )
            is None
        ):
            return table


TABLES: dict[str, Callable[[np.random.Generator], Table]] = {"duel": duel, "crowd": crowd, "house": house}
