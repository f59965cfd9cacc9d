"""The whole numbers that are summed for each game, and their names."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reports import teams
from reports.model import OUTCOMES, Columns, Measure, TableInfo

WIN = 840  # divides by every number of winners up to 8, so shared wins stay whole numbers

DEALS = "deals"
DECIDED = "decided"  # games with a winner
STALLED = "stalled"
STALLS = "stalls"  # stalled or capped
TURNS = "turns"
ROUNDS = "rounds"


def seat(index: int) -> str:
    return f"seat {index}"


def entrant(index: int) -> str:
    return f"entrant {index}"


def team(index: int) -> str:
    return f"team {index}"


def amount(measure: Measure) -> str:
    return f"amount of {measure.key}"


def cases(measure: Measure) -> str:
    return f"cases of {measure.key}"


@dataclass(frozen=True)
class MeasureInfo:
    key: str
    title: str
    help: str
    unit: str  # `share`, `gap` for a difference of shares, or a plural noun


@dataclass(frozen=True)
class _CommonMeasure(MeasureInfo):
    amount: Callable[[Columns], NDArray[Any]]
    cases: Callable[[Columns], NDArray[Any]]


_COMMON_MEASURES = (
    _CommonMeasure(
        "comeback",
        "Comebacks",
        "How often whoever was last at half time wins, of the games with a winner in which someone trailed.",
        "share",
        amount=lambda games: games["winners"] & games["trailing"] != 0,
        cases=lambda games: (games["winners"] != 0) & (games["trailing"] != 0),
    ),
    _CommonMeasure(
        "lead_changes",
        "Lead changes",
        "How many times the lead changes hands in a game.",
        "changes",
        amount=lambda games: games["lead_changes"],
        cases=lambda games: np.ones(len(games["deal"]), np.int8),
    ),
)


def measures_of(table: TableInfo) -> tuple[Measure, ...]:
    """The measures that every game has, then the game's own, which replace any with the same key."""
    every: tuple[Measure, ...] = (*_COMMON_MEASURES, *table.measures)
    return tuple({measure.key: measure for measure in every}.values())


@dataclass(frozen=True)
class Layout:
    """Which series a table has, and which of their products its intervals need."""

    rows: dict[str, int]
    scales: dict[str, int]  # what one counts as: WIN for wins
    pairs: dict[tuple[int, int], int]  # the place of each product; the squares come first
    bucketed: dict[str, int]  # the series that are compared between tables


def layout_of(table: TableInfo) -> Layout:
    ratios = tuple((amount(measure), cases(measure)) for measure in measures_of(table))
    return _layout(table.players, len(table.entrants), len(teams.teams_of(table)), ratios)


@lru_cache(maxsize=256)
def _layout(players: int, entrant_count: int, team_count: int, ratios: tuple[tuple[str, str], ...]) -> Layout:
    seats = [seat(index) for index in range(players)]
    entrants = [entrant(index) for index in range(entrant_count)]
    sides = [team(index) for index in range(team_count)]
    wins = [*seats, *entrants, *sides, DECIDED]
    names = [*wins, STALLED, STALLS, TURNS, ROUNDS, *(name for ratio in ratios for name in ratio)]
    rows = {name: row for row, name in enumerate(names)}
    products = [(name, name) for name in names]
    products += [(seats[0], DECIDED), *combinations([*entrants, DECIDED], 2), *combinations(sides, 2)]
    products += [(TURNS, ROUNDS), *ratios]
    bucketed = [DEALS, seats[0], *entrants, *sides, DECIDED, STALLS, TURNS, ROUNDS]
    return Layout(
        rows,
        scales={name: WIN if name in wins else 1 for name in names},
        pairs={(rows[left], rows[right]): place for place, (left, right) in enumerate(products)},
        bucketed={name: row for row, name in enumerate(bucketed)},
    )


def per_deal(table: TableInfo, layout: Layout, games: Columns) -> NDArray[np.int64]:
    """Every series summed over the seatings of each deal: a row for each series, a column for each deal."""
    seatings = len(table.seatings)
    deals = len(games["deal"]) // seatings
    sums = np.empty((len(layout.rows), deals), np.int64)

    shares = _win_shares(table.seatings, table.sides, len(table.entrants), tuple(teams.teams_of(table)))
    cells = games["winners"].reshape(deals, seatings).T + (np.arange(seatings) << table.players)[:, None]
    wins = shares.shape[1]
    sums[:wins] = shares.take(cells, axis=0).sum(axis=0, dtype=np.int32).T

    others = np.empty((len(sums) - wins, seatings, deals), np.int64)
    for row, values in zip(others, _other_series(table, games), strict=True):
        # Refuses fractions, whose sums would depend on the order of the batches.
        np.copyto(row, values.reshape(deals, seatings).T, casting="same_kind")
    others.sum(axis=1, out=sums[wins:])
    return sums


def _other_series(table: TableInfo, games: Columns) -> Iterator[NDArray[Any]]:
    yield games["outcome"] == OUTCOMES.index("stalled")
    yield games["outcome"] != OUTCOMES.index("won")
    yield games["turns"]
    yield games["rounds"]
    games = {**games, "players": np.array(table.players)}
    for measure in measures_of(table):
        yield measure.amount(games)
        yield measure.cases(games)


@lru_cache(maxsize=32)
def _win_shares(
    seatings: tuple[tuple[int, ...], ...],
    sides: tuple[int, ...],
    entrants: int,
    partners: tuple[teams.Team, ...],
) -> NDArray[np.int32]:
    """For each seating and set of winners: what each seat, entrant and team gets, and the whole table."""
    players = len(sides)
    won = np.arange(1 << players)[:, None] >> np.arange(players) & 1
    by_seat = won * WIN // np.maximum(won.sum(axis=1, keepdims=True), 1)
    blocks = []
    for seating in seatings:
        by_entrant = by_seat @ np.eye(entrants, dtype=int)[list(seating)]
        seated = teams.team_by_seat(seating, sides)
        by_team = [by_seat @ [one == other for other in seated] for one in partners]
        blocks.append(np.column_stack([by_seat, by_entrant, *by_team, by_seat.sum(axis=1)]))
    return np.concatenate(blocks).astype(np.int32)
