"""The whole numbers that are summed for each game, and their names."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reports import teams
from reports.model import OUTCOMES, Columns, Measure, OwnMeasure, TableInfo

WIN = 840  # divides by every number of winners up to 8, so shared wins stay whole numbers
FRACTION = 10_000  # a user's fractions count to 4 decimals

DEALS = "deals"
DECIDED = "decided"  # games with a winner
STALLED = "stalled"
STALLS = "stalls"  # stalled or capped
TURNS = "turns"
ROUNDS = "rounds"
MOVE_COUNTS = ("overruled", "moves")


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


def logged(key: str, whose: str = "all") -> str:
    """A user's measure or a count of moves, for a seat, an entrant or the whole table."""
    return f"{key} logged for {whose}"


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


COMMON_MEASURES = (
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
    every: tuple[Measure, ...] = (*COMMON_MEASURES, *table.measures)
    return tuple({measure.key: measure for measure in every}.values())


@dataclass(frozen=True)
class Layout:
    """Which series a table has, and which of their products its intervals need."""

    rows: dict[str, int]
    scales: dict[str, int]  # what one counts as: WIN for wins, FRACTION for fractions
    pairs: dict[tuple[int, int], int]  # the place of each product; the squares come first
    bucketed: dict[str, int]  # the series that are compared between tables


def layout_of(table: TableInfo) -> Layout:
    ratios = tuple((amount(measure), cases(measure)) for measure in measures_of(table))
    counts = table.players, len(table.entrants), len(teams.teams_of(table))
    return _layout(*counts, ratios, table.own_measures, table.counts_overruled)


@lru_cache(maxsize=256)
def _layout(
    players: int,
    entrant_count: int,
    team_count: int,
    ratios: tuple[tuple[str, str], ...],
    own_measures: tuple[OwnMeasure, ...],
    counts_overruled: bool,
) -> Layout:
    seats = [seat(index) for index in range(players)]
    entrants = [entrant(index) for index in range(entrant_count)]
    sides = [team(index) for index in range(team_count)]
    wins = [*seats, *entrants, *sides, DECIDED]
    names = [*wins, STALLED, STALLS, TURNS, ROUNDS, *(name for ratio in ratios for name in ratio)]
    scales = {name: WIN if name in wins else 1 for name in names}
    for measure in own_measures:
        for whose in ("all", *seats, *entrants) if measure.per_seat else ("all",):
            scales[logged(measure.key, whose)] = FRACTION if measure.kind == "fraction" else 1
    if counts_overruled:
        scales |= {logged(count, whose): 1 for count in MOVE_COUNTS for whose in entrants}
    rows = {name: row for row, name in enumerate(scales)}
    products = [(name, name) for name in rows]
    products += [(seats[0], DECIDED), *combinations([*entrants, DECIDED], 2), *combinations(sides, 2)]
    products += [(TURNS, ROUNDS), *ratios]
    bucketed = [DEALS, seats[0], *entrants, *sides, DECIDED, STALLS, TURNS, ROUNDS]
    bucketed += [logged(measure.key) for measure in own_measures]
    return Layout(
        rows,
        scales,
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
    for own in table.own_measures:
        values = own_values(table, own, games)
        yield values.sum(axis=0)
        if own.per_seat:
            yield from values
            yield from _by_entrant(table, values)
    for count in MOVE_COUNTS if table.counts_overruled else ():
        yield from _by_entrant(table, _by_seat(table, count, games))


def own_values(table: TableInfo, measure: OwnMeasure, games: Columns) -> NDArray[Any]:
    """As whole numbers: a row for each seat, or one for the game."""
    values = _by_seat(table, measure.key, games) if measure.per_seat else games[measure.key][None]
    return np.rint(values * FRACTION).astype(np.int64) if measure.kind == "fraction" else values


def _by_seat(table: TableInfo, key: str, games: Columns) -> NDArray[Any]:
    return np.stack([games[f"{key}_{index}"] for index in range(table.players)])


def _by_entrant(table: TableInfo, by_seat: NDArray[Any]) -> Iterator[NDArray[Any]]:
    seated = np.tile(np.transpose(table.seatings), by_seat.shape[1] // len(table.seatings))
    return ((by_seat * (seated == index)).sum(axis=0) for index in range(len(table.entrants)))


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
