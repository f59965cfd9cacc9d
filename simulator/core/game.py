"""A game: its description, and the rules that play it."""

import ctypes
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from .cards.reading import Cards
from .cards.zones import Zones
from .forward_model import model_of
from .hook_files import Hook, HookFile, OwnMeasure
from .loop import kernel_of
from .options import Option, Value
from .position_files import Positions
from .primitives.structs import Address
from .scene import Narrator, Scene
from .state import LogRow, State
from .steps import NOT_LISTED, Steps
from .tabletop import HookPoints
from .view import GameView, show_moves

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
    """What can be said of a game without playing it. It is all that reading a run needs."""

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


@dataclass(eq=False, kw_only=True)
class Game(Description):
    state_type: type[State]
    view_type: type[GameView[Any]]
    steps: Steps
    scene: Callable[[Any, int], Scene]  # the table as a seat sees it
    lay: Callable[[Any, Rules], None] = lambda state, rules: None  # writes what else follows from the rules
    lay_traits: Callable[[Any, Sequence[Mapping[str, Value]]], None] = lambda state, traits: None
    hook_points: HookPoints | None = None  # where users' rules take hold
    cards: Cards | None = None
    positions: Positions | None = None  # as people type them
    narrator: type[Narrator[Any]] = Narrator
    broken_rules: Mapping[int, str] = field(default_factory=lambda: {NOT_LISTED: "the rules do not allow it"})

    zones: Zones | None = None  # that a user's state declares
    file: HookFile | None = None  # that defines a user's game
    strategies: Mapping[str, Any] = field(default_factory=dict)  # in that file
    rule_files: tuple[HookFile, ...] = ()
    changed: "Game | None" = None  # by the rule files
    fingerprint: Callable[[], str] = str  # of all that users' files add to its machine code
    plays_briefly: bool = False  # so its kernel may be a draft, which is quick to compile and slow to play

    def __post_init__(self) -> None:
        if not self.files:
            show_moves(self.view_type, self.steps)

    @property
    def base(self) -> "Game":
        """The game without its rule files. Strategies are written and compiled for it."""
        return self.changed or self

    @property
    def files(self) -> tuple[HookFile, ...]:
        return (self.file, *self.rule_files) if self.file else self.rule_files

    def hooks(self, *kinds: str) -> list[Hook]:
        """Those of these kinds, or of any."""
        return [hook for file in self.files for hook in file.hooks if not kinds or hook.kind in kinds]

    @property
    def resamples(self) -> bool:
        """Whether the game says what a seat cannot know."""
        return not self.file or bool(self.zones or self.hooks("resample"))

    @property
    def typed(self) -> str:
        """As commands name it."""
        return self.file.typed if self.file else self.name

    @property
    def words(self) -> list[str]:
        """As a command names it with its rule files."""
        return [self.typed, *(word for file in self.rule_files for word in ("--with", file.typed))]

    @cached_property
    def kernel(self) -> Callable[[Address], int]:
        return kernel_of(self.state_type, self.steps, bool(self.files))

    @cached_property
    def model(self) -> Callable[[Address], int]:
        return model_of(self.state_type, self.steps)

    @property
    def usual_rules(self) -> Mapping[str, int]:
        """The few that are worth compiling in. Any other value of one takes a second, general compilation."""
        usual: Mapping[str, int] = self.state_type.fields["rules"].usual_values
        return usual

    def is_usual(self, rules: Rules) -> bool:
        return bool(self.usual_rules) and all(
            rules[name] == value for name, value in self.usual_rules.items()
        )

    def set_up(self, state: State, rules: Rules, players: int) -> None:
        """Makes a state of zeros a blank one, but for its traits."""
        state.players = players
        for name in rules.keys() & state.rules.fields.keys():
            setattr(state.rules, name, rules[name])
        self.lay(state, rules)

    def seat(self, state: State, traits: Sequence[Mapping[str, Value]]) -> None:
        for seat, given in zip(state.seats, traits, strict=False):
            for trait in self.traits:
                if trait.name in seat.fields:
                    setattr(seat, trait.name, given.get(trait.name, trait.default))
        self.lay_traits(state, traits)
