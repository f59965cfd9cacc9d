"""The whole numbers that are summed for each game, and their names."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from itertools import chain, combinations
from operator import or_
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
seat = "seat {}".format
entrant = "entrant {}".format
team = "team {}".format
starts = "games started by entrant {}".format
fine = "last decimals of {}".format
amount = "amount of {.key}".format  # of a ratio
cases = "cases of {.key}".format


def starter(table: TableInfo) -> str:
    """The wins of whoever makes the first move."""
    return STARTER if table.logs_starter else seat(0)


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


class SeriesLayout:
    """Which series a table has, and which of their products its intervals need."""

    def __init__(self, table: TableInfo) -> None:
        seats, entrants = [*map(seat, range(table.players))], [*map(entrant, range(len(table.entrants)))]
        sides, first = [*map(team, range(len(teams.teams_of(table))))], starter(table)
        ratios = {amount(measure): cases(measure) for measure in measures_of(table)}
        wins = [*seats, *entrants, *sides, DECIDED]
        starting = [STARTER, *map(starts, range(1, len(entrants)))] * table.logs_starter
        names = [*wins, *starting, DRAWN, STALLED, STALLS, FINISHED, TURNS, ROUNDS, *chain(*ratios.items())]
        self.scales = {name: WIN if name in (*wins, first) else 1 for name in names}  # what one counts as
        products = [(first, DECIDED), *combinations([*entrants, DECIDED], 2), *combinations(sides, 2)]
        products += [*combinations([FINISHED, TURNS, ROUNDS], 2), *ratios.items()]
        bucketed = [DEALS, first, *entrants, *sides, DECIDED, DRAWN, STALLS, FINISHED, TURNS, ROUNDS]
        # The series whose variety is followed, each with its denominator.
        self.unbounded: dict[str, str | None] = {
            amount(measure): cases(measure) for measure in measures_of(table) if measure.unit != "share"
        }
        for measure in table.logged_measures:
            rivals = [*entrants, *sides, STARTER] if measure is table.payoff else []
            holders = [*seats, *(rivals or entrants)] * measure.per_seat
            own, compared = ([logged(measure.key, one) for one in ["all", *of]] for of in (holders, rivals))
            self.scales |= dict.fromkeys(own, FRACTION if measure.kind == "fraction" else 1)
            if measure.kind == "fraction":
                self.scales |= dict.fromkeys(map(fine, own), FINE)
                products += [(name, fine(name)) for name in own]
                compared += [*map(fine, compared)]
            if measure.kind != "share" and measure is not table.payoff:
                self.unbounded |= dict.fromkeys(own)
            products += combinations(compared, 2)
            bucketed += compared
        if table.counts_overruled:
            self.scales |= {logged(count, whose): 1 for count in MOVE_COUNTS for whose in entrants}
        self.rows = {name: row for row, name in enumerate(self.scales)}
        bucketed = [DEALS, *self.rows] if table.trainings > 1 else bucketed
        self.bucketed = {name: row for row, name in enumerate(bucketed)}  # those compared between tables
        squares = ((name, name) for name in self.rows)
        pairs = (sorted((self.rows[left], self.rows[right])) for left, right in chain(squares, products))
        self.pairs = {pair: place for place, pair in enumerate(dict.fromkeys(map(tuple, pairs)))}


_LAYOUTS: dict[object, SeriesLayout] = {}  # thousands of tables share a few


def layout_of(table: TableInfo) -> SeriesLayout:
    ratios = tuple((measure.key, measure.unit) for measure in measures_of(table))
    counts = table.players, len(table.entrants), len(teams.teams_of(table))
    switches = table.counts_overruled, table.logs_starter, table.trainings > 1
    key = counts, ratios, table.own_measures, table.payoff, switches
    return _LAYOUTS.get(key) or _LAYOUTS.setdefault(key, SeriesLayout(table))


def per_deal(table: TableInfo, games: Columns) -> Iterator[NDArray[Any]]:
    """Each series of the table's layout, summed over the seatings of each deal."""
    seatings = len(table.seatings)
    for values in _per_game(table, games):
        if values.dtype.kind == "f":
            raise TypeError("A sum of fractions would depend on the order of the batches.")
        total = values[::seatings]
        for seating in range(1, seatings):
            total = np.add(total, values[seating::seatings], dtype=np.int64)
        yield total


def _ended(games: Columns, outcome: str) -> NDArray[np.bool_]:
    return np.equal(games["outcome"], OUTCOMES.index(outcome))


def finished(games: Columns) -> NDArray[np.bool_]:
    return reduce(or_, (_ended(games, outcome) for outcome in model.FINISHED))


def _per_game(table: TableInfo, games: Columns) -> Iterator[NDArray[Any]]:
    is_finished, is_drawn = finished(games), _ended(games, "drawn")
    sharers = np.where(is_drawn, np.intp((1 << table.players) - 1), games["winners"])
    seating = games["seating"].astype(np.intp)
    cells = sharers + (seating << table.players)
    for shares in _win_shares(table.seatings, table.sides, len(table.entrants), tuple(teams.teams_of(table))):
        yield shares.take(cells)
    if table.logs_starter:
        yield _seat_shares(table.players).take(sharers * table.players + games[FIRST_TO_MOVE])
        started = np.take(table.seatings, seating * table.players + games[FIRST_TO_MOVE])
        yield from (started == index for index in range(1, len(table.entrants)))
    yield is_drawn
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
    """What each seat, entrant and team gets, and the whole table, for each seating and set of winners."""
    shares = _seat_shares(len(sides))
    blocks = []
    for seating in seatings:
        by_entrant = shares @ np.eye(entrants, dtype=int)[list(seating)]
        seated = teams.team_by_seat(seating, sides)
        by_team = [shares @ [one == other for other in seated] for one in partners]
        blocks.append(np.column_stack([shares, by_entrant, *by_team, shares.sum(axis=1)]))
    return np.concatenate(blocks).T.astype(np.int32, order="C")
