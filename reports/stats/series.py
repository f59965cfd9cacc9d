"""The whole numbers that are summed for each game, and their names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reports import model, teams
from reports.model import OUTCOMES, Columns, OwnMeasureInfo, RatioMeasure, TableInfo

WIN = 2520  # divides by every number of winners up to 10, so shared wins stay whole numbers
# A user's fraction is summed in two parts, whose squares fit 64 bits: 4 decimals, and the next 7.
FRACTION, FINE = 10**4, 10**11

DEALS = "deals"
DECIDED = "decided"  # games with a winner, and drawn ones, which all share
DRAWN = "drawn"
STALLED = "stalled"
STALLS = "stalls"  # stalled or capped
FINISHED = "finished"  # neither
TURNS = "turns"  # of finished games, as are the rounds
ROUNDS = "rounds"
STARTER = "starter"
FIRST_TO_MOVE = "first_to_move"  # a column of the log
MOVE_COUNTS = ("overruled", "moves")


def seat(index: int) -> str:
    return f"seat {index}"


def entrant(index: int) -> str:
    return f"entrant {index}"


def team(index: int) -> str:
    return f"team {index}"


def starter(table: TableInfo) -> str:
    """The wins of whoever makes the first move."""
    return STARTER if table.logs_starter else seat(0)


def starts(index: int) -> str:
    return f"games started by entrant {index}"


def fine(name: str) -> str:
    return f"last decimals of {name}"


def amount(measure: RatioMeasure) -> str:
    return f"amount of {measure.key}"


def cases(measure: RatioMeasure) -> str:
    return f"cases of {measure.key}"


def logged(key: str, whose: str = "all") -> str:
    """A user's measure or a count of moves, for a seat, an entrant or the whole table."""
    return f"{key} logged for {whose}"


COMMON_MEASURES = (
    RatioMeasure(
        "comeback",
        "Comebacks",
        "How often whoever was last at half time wins, of the games with a winner in which someone trailed.",
        "share",
        amount=lambda games: games["winners"] & games["trailing"] != 0,
        cases=lambda games: (games["winners"] != 0) & (games["trailing"] != 0),
    ),
    RatioMeasure(
        "lead_changes",
        "Lead changes",
        "How many times the lead changes hands in a finished game.",
        "changes",
        amount=lambda games: games["lead_changes"],
        cases=lambda games: np.ones(len(games["deal"]), np.int8),
    ),
)


def measures_of(table: TableInfo) -> tuple[RatioMeasure, ...]:
    """The measures that every game has, then the game's own, which replace any with the same key."""
    return tuple({measure.key: measure for measure in (*COMMON_MEASURES, *table.measures)}.values())


@dataclass(frozen=True)
class SeriesLayout:
    """Which series a table has, and which of their products its intervals need."""

    rows: dict[str, int]
    scales: dict[str, int]  # what one counts as: WIN for wins, FRACTION for fractions
    pairs: dict[tuple[int, int], int]  # the place of each product; the squares come first
    bucketed: dict[str, int]  # the series that are compared between tables
    unbounded: dict[str, str | None]  # the series whose variety is followed, each with its denominator


def layout_of(table: TableInfo) -> SeriesLayout:
    ratios = tuple((amount(m), cases(m), m.unit == "share") for m in measures_of(table))
    counts = table.players, len(table.entrants), len(teams.teams_of(table))
    return _layout(*counts, ratios, table.own_measures, table.payoff, table.counts_overruled, starter(table))


@lru_cache(maxsize=256)
def _layout(
    players: int,
    entrant_count: int,
    team_count: int,
    ratios: tuple[tuple[str, str, bool], ...],
    own_measures: tuple[OwnMeasureInfo, ...],
    payoff: OwnMeasureInfo | None,
    counts_overruled: bool,
    first: str,
) -> SeriesLayout:
    seats = [seat(index) for index in range(players)]
    entrants = [entrant(index) for index in range(entrant_count)]
    sides = [team(index) for index in range(team_count)]
    wins = [*seats, *entrants, *sides, DECIDED]
    starting = [STARTER, *map(starts, range(1, entrant_count))] * (first == STARTER)
    names = [*wins, *starting, DRAWN, STALLED, STALLS, FINISHED, TURNS, ROUNDS]
    names += [name for above, below, _ in ratios for name in (above, below)]
    scales = {name: WIN if name in (*wins, first) else 1 for name in names}
    products = [(first, DECIDED), *combinations([*entrants, DECIDED], 2), *combinations(sides, 2)]
    products += [*combinations([FINISHED, TURNS, ROUNDS], 2), *((above, below) for above, below, _ in ratios)]
    bucketed = [DEALS, first, *entrants, *sides, DECIDED, DRAWN, STALLS, FINISHED, TURNS, ROUNDS]
    unbounded: dict[str, str | None] = {above: below for above, below, is_share in ratios if not is_share}
    for measure in own_measures:
        own = [logged(measure.key, whose) for whose in ["all", *[*seats, *entrants] * measure.per_seat]]
        scales |= dict.fromkeys(own, FRACTION if measure.kind == "fraction" else 1)
        bucketed.append(own[0])
        if measure.kind != "share":
            unbounded |= dict.fromkeys(own)
        if measure.kind == "fraction":
            scales |= dict.fromkeys(map(fine, own), FINE)
            products += [(name, fine(name)) for name in own]
            bucketed.append(fine(own[0]))
    if payoff:
        paid = [logged(payoff.key, whose) for whose in ["all", *seats, *entrants, *sides, STARTER]]
        scales |= dict.fromkeys(paid, FRACTION) | dict.fromkeys(map(fine, paid), FINE)
        compared = [part for name in (paid[0], *paid[1 + players :]) for part in (name, fine(name))]
        products += [*combinations(compared, 2), *((name, fine(name)) for name in paid[1 : 1 + players])]
        bucketed += compared
    if counts_overruled:
        scales |= {logged(count, whose): 1 for count in MOVE_COUNTS for whose in entrants}
    rows = {name: row for row, name in enumerate(scales)}
    places = [
        *((row, row) for row in rows.values()),
        *((rows[left], rows[right]) for left, right in products),
    ]
    return SeriesLayout(
        rows,
        scales,
        pairs={(min(pair), max(pair)): place for place, pair in enumerate(places)},
        bucketed={name: row for row, name in enumerate(bucketed)},
        unbounded=unbounded,
    )


def per_deal(table: TableInfo, layout: SeriesLayout, games: Columns) -> NDArray[np.int64]:
    """Every series summed over the seatings of each deal: a row for each series, a column for each deal."""
    seatings = len(table.seatings)
    deals = len(games["deal"]) // seatings
    sums = np.empty((len(layout.rows), deals), np.int64)

    shares = _win_shares(table.seatings, table.sides, len(table.entrants), tuple(teams.teams_of(table)))
    sharers = np.where(_ended(games, "drawn"), (1 << table.players) - 1, games["winners"])
    cells = sharers.reshape(deals, seatings).T + (np.arange(seatings) << table.players)[:, None]
    wins = shares.shape[1]
    sums[:wins] = shares.take(cells, axis=0).sum(axis=0, dtype=np.int32).T

    others = np.empty((len(sums) - wins, seatings, deals), np.int64)
    for row, values in zip(others, _other_series(table, games, sharers), strict=True):
        # Refuses fractions, whose sums would depend on the order of the batches.
        np.copyto(row, values.reshape(deals, seatings).T, casting="same_kind")
    others.sum(axis=1, out=sums[wins:])
    return sums


def _ended(games: Columns, outcome: str) -> NDArray[np.bool_]:
    return np.equal(games["outcome"], OUTCOMES.index(outcome))


def finished(games: Columns) -> NDArray[np.bool_]:
    return np.isin(OUTCOMES, model.FINISHED).take(games["outcome"])


def _other_series(table: TableInfo, games: Columns, sharers: NDArray[Any]) -> Iterator[NDArray[Any]]:
    is_finished = finished(games)
    if table.logs_starter:
        yield _seat_shares(table.players)[sharers, games[FIRST_TO_MOVE]]
        started = np.array(table.seatings)[games["seating"], games[FIRST_TO_MOVE]]
        yield from (started == index for index in range(1, len(table.entrants)))
    yield _ended(games, "drawn")
    yield _ended(games, "stalled")
    yield ~is_finished
    yield is_finished
    yield games["turns"] * is_finished
    yield games["rounds"] * is_finished
    games = {**games, "players": np.array(table.players)}
    for measure in measures_of(table):
        for values in (measure.amount(games), measure.cases(games)):
            # A stall cuts a count short, and a cap draws it out.
            yield values if measure.unit == "share" else values * is_finished
    for own in table.logged_measures:
        for values in own_values(table, own, games):
            yield values.sum(axis=0)
            if own.per_seat:
                yield from values
                yield from _by_entrant(table, values)
            if own is table.payoff:
                seated = [teams.team_by_seat(seating, table.sides) for seating in table.seatings]
                yield from _by_holder(seated, teams.teams_of(table), values)
                yield values[games.get(FIRST_TO_MOVE, 0), np.arange(values.shape[1])]
    for count in MOVE_COUNTS if table.counts_overruled else ():
        yield from _by_entrant(table, by_seat(table, count, games))


def own_values(table: TableInfo, measure: OwnMeasureInfo, games: Columns) -> list[NDArray[Any]]:
    """As whole numbers, in two parts for a fraction. Each has a row for each seat, or one for the game."""
    values = by_seat(table, measure.key, games) if measure.per_seat else games[measure.key][None]
    if measure.kind != "fraction":
        return [values]
    coarse = np.rint(values * FRACTION)
    return [coarse.astype(np.int64), np.rint((values - coarse / FRACTION) * FINE).astype(np.int64)]


def by_seat(table: TableInfo, key: str, games: Columns) -> NDArray[Any]:
    return np.stack([games[f"{key}_{index}"] for index in range(table.players)])


def _by_entrant(table: TableInfo, values: NDArray[Any]) -> Iterator[NDArray[Any]]:
    return _by_holder(table.seatings, range(len(table.entrants)), values)


def _by_holder(
    seated: Sequence[Sequence[object]], holders: Sequence[object], values: NDArray[Any]
) -> Iterator[NDArray[Any]]:
    """For each holder, the sum over its seats. `seated` says who holds each seat in each seating."""
    for holder in holders:
        held = np.transpose([[one == holder for one in seating] for seating in seated])
        yield (values * np.tile(held, values.shape[1] // len(seated))).sum(axis=0)


@lru_cache(maxsize=16)
def _seat_shares(players: int) -> NDArray[Any]:
    """For each set of winners, what each seat gets."""
    won = np.arange(1 << players)[:, None] >> np.arange(players) & 1
    return np.asarray(won * WIN // np.maximum(won.sum(axis=1, keepdims=True), 1))


@lru_cache(maxsize=32)
def _win_shares(
    seatings: tuple[tuple[int, ...], ...],
    sides: tuple[int, ...],
    entrants: int,
    partners: tuple[teams.Team, ...],
) -> NDArray[np.int32]:
    """For each seating and set of winners: what each seat, entrant and team gets, and the whole table."""
    shares = _seat_shares(len(sides))
    blocks = []
    for seating in seatings:
        by_entrant = shares @ np.eye(entrants, dtype=int)[list(seating)]
        seated = teams.team_by_seat(seating, sides)
        by_team = [shares @ [one == other for other in seated] for one in partners]
        blocks.append(np.column_stack([shares, by_entrant, *by_team, shares.sum(axis=1)]))
    return np.concatenate(blocks).astype(np.int32)
