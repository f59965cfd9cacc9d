"""What a report needs to know about a run, in terms that fit any game."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from numpy.typing import NDArray

Value = bool | int | float | str | tuple[int, ...]
Item = TypeVar("Item")
Key = TypeVar("Key")

# Whole deals of one table, sorted by deal and then seating, as signed integer arrays. Every game logs
#   deal, seating, turns, rounds
#   outcome       an index into OUTCOMES
#   winners       bit s is set if seat s won; a stalled game may have winners, and a drawn one has none
#   trailing      bit s is set if seat s was in last place at half time; 0 if nobody was behind
#   lead_changes, margin (which a game may leave out)
# and may add columns of its own, which its measures read. They are also given `players`, the table's count.
Columns = Mapping[str, NDArray[Any]]
OUTCOMES = ("won", "stalled", "capped", "drawn", "lost")
FINISHED = ("won", "drawn", "lost")


@dataclass(frozen=True)
class MeasureInfo:
    key: str
    title: str
    help: str
    # `share` for a proportion, `gap` for a difference of shares, `turns` for a time, or a plural noun. A time
    # that spans rounds counts them in a second measure, whose key is its own with `_rounds` added.
    unit: str


@dataclass(frozen=True)
class RatioMeasure(MeasureInfo):
    """A ratio of two sums over games that are never below 0, such as a game's winning margin."""

    amount: Callable[[Columns], NDArray[Any]]  # the numerator, for each game
    cases: Callable[[Columns], NDArray[Any]]  # the denominator, which may be 0 in every game


@dataclass(frozen=True)
class OwnMeasureInfo:
    """A user's number for each game, in the column `KEY`, or for each seat, in `KEY_0` and on."""

    key: str
    title: str  # the user's words: `Wilds spent`
    kind: Literal["whole", "share", "fraction"]  # integers, 0 or 1, or floats; all within ±10,000,000
    per_seat: bool


@dataclass(frozen=True)
class Vocabulary:
    """A game's words for its settings."""

    # By option or trait, then by the value as typed. "" is for any other value, "-" for one below 0, and
    # "title" names the setting. `{}` stands for the value, `{%}` for it in percent, and `(s)` for a plural.
    phrases: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    traits: tuple[str, ...] = ()
    grid_axes: tuple[str, str] | None = None  # options that are said and plotted together: rows, columns


@dataclass(frozen=True)
class EntrantInfo:
    """One distinct strategy at a table."""

    label: str  # the same in every table of a line-up, whatever is varied
    spec: str  # what plays at this table: `planner:slip=0.1`
    seats: int
    identity: str = ""  # equal for two that have the same code, parameters and traits; empty if unknown
    handicap: int = 0
    is_built_in: bool = True  # if so, it was not written for a user's rule
    is_searcher: bool = False  # it looks ahead under whatever rules are in play, and is slow
    base: str = ""  # the strategy on which a searcher builds
    is_learner: bool = False


@dataclass(frozen=True)
class TableInfo:
    index: int
    players: int
    rules: Mapping[str, Value]  # every option
    entrants: tuple[EntrantInfo, ...]
    seatings: tuple[tuple[int, ...], ...]  # for each seating, the entrant in each seat
    sides: tuple[int, ...]  # for each seat, its side; partners share one
    lineup: int  # tables of one line-up differ only in `varied` and `variant`
    varied: Mapping[str, Value]  # keys are options, `players`, `LABEL.param` or a bare trait
    measures: tuple[RatioMeasure, ...]
    variant: str | None = None  # None for the base rules
    base: int | None = None  # the table that this variant is compared with
    changes: Mapping[str, Value] | None = None  # where a variant differs from its base; keys as in `varied`
    try_instead: str | None = None  # a strategy that meets the changed rule, should these players not
    title: str = ""  # the line-up's, if the study gives one
    needs_specs: bool = False  # another line-up has the same labels, so its name must give their parameters
    mark: str = ""  # tells the line-up from another of the same name: `with 4 levels`
    why_extreme: str = ""  # why its rules are extreme, if they are: `the deal leaves only 3 cards to draw`
    words: Vocabulary = Vocabulary()
    own_measures: tuple[OwnMeasureInfo, ...] = ()
    counts_overruled: bool = False  # whether the log has `overruled_SEAT` and `moves_SEAT`
    logs_starter: bool = False  # whether it has `first_to_move`; if not, seat 0 starts
    house_changes: tuple[str, ...] = ()  # users' options off their defaults, and rule files without options
    together: bool = False  # all win or lose as one
    payoff: OwnMeasureInfo | None = None  # by which players are judged, in place of their wins
    trainings: int = 0  # of its learners. Deal d is played by training d % trainings

    @property
    def labels(self) -> list[str]:
        return [entrant.label for entrant in self.entrants]

    @property
    def is_self_play(self) -> bool:
        return len(self.entrants) == 1

    @property
    def has_rivals(self) -> bool:
        """Whether different strategies play against each other."""
        return not (self.is_self_play or self.together)

    @property
    def logged_measures(self) -> tuple[OwnMeasureInfo, ...]:
        return (*self.own_measures, self.payoff) if self.payoff else self.own_measures

    @property
    def searcher(self) -> str | None:
        return next((entrant.label for entrant in self.entrants if entrant.is_searcher), None)

    @property
    def has_fixed_seats(self) -> bool:
        """If so, nothing can tell a seat's advantage from the skill of whoever sits in it."""
        return len(self.seatings) == 1 and self.has_rivals

    @property
    def has_partners(self) -> bool:
        return 1 < len(set(self.sides)) < self.players

    @property
    def settings(self) -> dict[str, Value]:
        """All that may set a table apart, besides who plays: what is varied first."""
        return {**self.varied, **(self.changes or {}), "players": self.players, **self.rules}


@dataclass(frozen=True)
class Skipped:
    rules: Mapping[str, Value]
    players: int
    lineup: int
    varied: Mapping[str, Value]
    variant: str | None
    why: str


@dataclass(frozen=True)
class Pace:
    """The assumptions that turn a length into minutes."""

    seconds_per_turn: float
    seconds_per_round: float
    usual_minutes: float | None = None  # if both were stretched to give the usual game this length


@dataclass(frozen=True)
class Stopping:
    """How a run that has no fixed number of games ends. Both figures are points of a win rate, or payoffs."""

    precision: float | None  # None: play until decided
    margin: float | None  # None: the smallest gap that matters
    max_games: int


@dataclass(frozen=True)
class Habit:
    """A move, or a kind of move, with how often in a game a player makes it, and each rival does."""

    move: str
    times: float
    rivals_times: float


@dataclass(frozen=True)
class ShownGame:
    """One game that a report offers to step through."""

    kind: str  # typical, longest or stalled
    table: int
    turns: int
    page: str  # from the run folder; empty if there is none
    command: str  # writes one


@dataclass(frozen=True)
class RunInfo:
    name: str
    question: str  # may be empty
    kind: Literal["run", "compare", "tournament", "playtest"]
    game: str
    game_title: str
    seed: int
    tables: tuple[TableInfo, ...]  # their indexes may have gaps
    skipped: tuple[Skipped, ...]
    defaults: Mapping[str, Value]
    option_help: Mapping[str, str]
    words: Vocabulary
    pace: Pace
    target_minutes: float | None  # the length that the study's author wants
    stopping: Stopping | None
    complete: bool
    warnings: tuple[str, ...]  # such as a damaged log file
    command: str  # reproduces the run
    version: str
    usual_table: int | None = None  # whose length `pace.usual_minutes` is
    unlearned: tuple[str, ...] = ()  # the specs of learners that do not clearly beat random play

    @property
    def together(self) -> bool:
        return any(table.together for table in self.tables[:1])

    @property
    def payoff(self) -> OwnMeasureInfo | None:
        return self.tables[0].payoff if self.tables else None


def collected(pairs: Iterable[tuple[Key, Item]]) -> dict[Key, list[Item]]:
    """The items under each key. Keys, and the items of each, keep their order."""
    groups = defaultdict(list)
    for key, item in pairs:
        groups[key].append(item)
    return dict(groups)


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    return collected((key(item), item) for item in items)


def is_number(value: Value) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def by_lineup(tables: Iterable[TableInfo]) -> dict[int, list[TableInfo]]:
    return grouped(tables, lambda table: table.lineup)


def labels_at(tables: Iterable[TableInfo]) -> list[str]:
    return list(dict.fromkeys(label for table in tables for label in table.labels))


def own_measures_at(tables: Iterable[TableInfo]) -> list[OwnMeasureInfo]:
    return list(dict.fromkeys(measure for table in tables for measure in table.own_measures))


def differing(tables: Sequence[TableInfo]) -> list[str]:
    """The settings that are not the same at all these tables. A default can be one of them."""
    seen = collected(setting for table in tables for setting in table.settings.items())
    return [key for key, found in seen.items() if len(found) < len(tables) or len(set(found)) > 1]
