"""What can be said of a game without playing it. It is all that reading a run needs."""

import ctypes
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from .hook_files import OwnMeasure
from .options import Option, Value
from .state import LogRow

Rules = Mapping[str, Any]
Columns = Mapping[str, Any]
FIRST_TO_MOVE = "first_to_move"  # a column of the log
PAYOFF = "payoff"  # the key of the own measure that holds it


@dataclass(frozen=True)
class Measure:
    """A figure for designers: the sum of `amount` over games, divided by the sum of `cases`."""

    key: str
    title: str
    help: str
    unit: str
    amount: Callable[[Columns], Any]
    cases: Callable[[Columns], Any]


def margin_measure(unit: str, help: str) -> Measure:
    return Measure(
        "margin", "Winning margin", help, unit, lambda log: log["margin"], lambda log: log["margin"] > 0
    )


@dataclass(frozen=True)
class Preset:
    help: str
    changes: Mapping[str, Value]  # rule options, or `players`


@dataclass(eq=False, kw_only=True)
class Description:
    name: str
    title: str
    version: int = 1  # changes when the same seed would give other games, and only then
    players: Option
    options: tuple[Option, ...] = ()  # each that names a field of the state's `rules` is written there
    traits: tuple[Option, ...] = ()  # the engine applies `slip`; each other is a field of a seat
    presets: Mapping[str, Preset] = field(default_factory=dict)

    # These two take a table's rules, and each seat's traits.
    why_refused: Callable[[Rules, Sequence[Rules]], str | None] = lambda rules, traits: None
    why_extreme: Callable[[Rules, Sequence[Rules]], str] = lambda rules, traits: ""  # as a clause
    sides: Callable[[Rules, int], tuple[int, ...]] = lambda rules, players: tuple(range(players))
    together: bool = False  # all are on one side, and win or lose as one
    has_payoff: bool = False  # by which players are judged, in place of their wins

    row_type: type[LogRow] = LogRow
    measures: Callable[[Rules], tuple[Measure, ...]] = lambda rules: ()
    seconds_per_turn: float
    seconds_per_round: float = 0
    grid_axes: tuple[str, str] | None = None

    good_strategy: str
    # Built-ins that are stronger still, the best first, each with how many times longer its moves take.
    experts: Mapping[str, float] = field(default_factory=dict)
    exploits: tuple[str, ...] = ()  # built-ins that are quick, and simple enough for anyone to copy
    # What `design` tries unless told otherwise, the least important last. A trait's are for each player.
    design_space: Mapping[str, Sequence[Value]] = field(default_factory=dict)

    # What users' files add.
    own_measures: tuple[OwnMeasure, ...] = ()
    house_options: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by each file that has rules
    logs_first_to_move: bool = False  # which their hooks may choose

    def description(self) -> "Description":
        return Description(**{one.name: getattr(self, one.name) for one in fields(Description)})

    def house_changes(self, rules: Rules, traits: Iterable[Rules]) -> tuple[str, ...]:
        """Users' options and traits that are off their defaults, and their rule files that have none."""
        defaults = {option.name: option.default for option in (*self.options, *self.traits)}
        changed = {name for one in (rules, *traits) for name, value in one.items() if value != defaults[name]}
        return tuple(
            name
            for file, names in self.house_options.items()
            for name in names or [file]
            if name in changed or not names
        )

    @property
    def own_columns(self) -> dict[str, Any]:
        counts = [OwnMeasure(key, "", "whole", True) for key in ("overruled", "moves") if self.house_options]
        if self.logs_first_to_move:
            counts.append(OwnMeasure(FIRST_TO_MOVE, "", "whole", False))
        return {
            name: ctypes.c_double if measure.kind == "fraction" else ctypes.c_int64
            for measure in (*self.own_measures, *counts)
            for name in measure.columns(int(self.players.high))
        }

    @property
    def columns(self) -> dict[str, Any]:
        """Those of the log, with their C types."""
        return dict(self.row_type.fields) | self.own_columns
