"""What a game tells the rest of the program about itself."""

import ctypes
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..options import Option, Value
from ..primitives.structs import Address
from .books import Book, OwnMeasure
from .foresight import model_of
from .loop import kernel_of
from .scene import Narrator, Scene
from .state import State
from .steps import NOT_LISTED, Steps
from .tabletop import Seams
from .typed import Positions
from .view import GameView, show_moves

Rules = Mapping[str, Any]
Columns = Mapping[str, Any]
FIRST_TO_MOVE = "first_to_move"  # a column of the log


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


def _lay_nothing_more(state: State, settings: Any) -> None:
    pass


@dataclass(frozen=True, eq=False, kw_only=True)
class Game:
    name: str
    title: str
    version: int = 1  # changes when the same seed would give other games, and only then
    players: Option
    options: tuple[Option, ...] = ()  # each that names a field of the state's `rules` is written there
    traits: tuple[Option, ...] = ()  # the engine applies `slip`; each other is a field of a seat

    state_type: type[State]
    view_type: type[GameView[Any]]
    steps: Steps
    scene: Callable[[Any, int], Scene]  # the table as a seat sees it
    lay: Callable[[Any, Rules], None] = _lay_nothing_more  # writes what else follows from the rules
    lay_traits: Callable[[Any, Sequence[Mapping[str, Value]]], None] = _lay_nothing_more
    seams: Seams | None = None  # where users' rules take hold
    positions: Positions | None = None  # as people type them
    narrator: type[Narrator[Any]] = Narrator
    broken_rules: Mapping[int, str] = field(default_factory=lambda: {NOT_LISTED: "the rules do not allow it"})

    # Why a table, given each seat's traits, is refused.
    misfit: Callable[[Rules, Sequence[Rules]], str | None] = lambda rules, traits: None
    # What puts a table at the edge of the game, as a clause: `the deal leaves only 3 cards to draw`.
    edge: Callable[[Rules, Sequence[Rules]], str] = lambda rules, traits: ""
    sides: Callable[[Rules, int], tuple[int, ...]] = lambda rules, players: tuple(range(players))
    measures: Callable[[Rules], tuple[Measure, ...]] = lambda rules: ()
    presets: Mapping[str, Preset] = field(default_factory=dict)
    good_strategy: str
    # Built-ins that are stronger still, the best first, each with how many times longer its moves take.
    experts: Mapping[str, float] = field(default_factory=dict)
    cheap_tricks: tuple[str, ...] = ()  # built-ins that are quick, and simple enough for anyone to copy
    # What `design` tries unless told otherwise, the least important last. A trait's are for each player.
    design_space: Mapping[str, Sequence[Value]] = field(default_factory=dict)
    seconds_per_turn: float
    seconds_per_round: float = 0
    grid_axes: tuple[str, str] | None = None

    # Of a game that users' files define or change.
    books: tuple[Book, ...] = ()
    base: "Game | None" = None  # what the books build on
    own_measures: tuple[OwnMeasure, ...] = ()
    logs_first_to_move: bool = True  # which users' rules may choose. Runs before format 3 lack the column
    house_options: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by each file that has rules
    strategies: Mapping[str, Any] = field(default_factory=dict)  # in the game's own file
    fingerprint: Callable[[], str] = str  # of all that users' files add to its machine code

    def __post_init__(self) -> None:
        if self.base is None:
            show_moves(self.view_type, self.steps)

    @property
    def host(self) -> "Game":
        """The game that strategies are written and compiled for."""
        return self.base or self

    @property
    def typed(self) -> str:
        """As commands name it."""
        return next((book.typed for book in self.books if book.is_game), self.name)

    @property
    def words(self) -> list[str]:
        """As a command names it with its rule files."""
        return [
            self.typed,
            *(word for book in self.books if not book.is_game for word in ("--with", book.typed)),
        ]

    @cached_property
    def kernel(self) -> Callable[[Address], int]:
        return kernel_of(self.state_type, self.steps)

    @cached_property
    def model(self) -> Callable[[Address], int]:
        return model_of(self.state_type, self.steps)

    @property
    def own_columns(self) -> dict[str, Any]:
        counts = [OwnMeasure(key, "", "whole", True) for key in ("overruled", "moves") if self.house_options]
        if self.base and self.logs_first_to_move:
            counts.append(OwnMeasure(FIRST_TO_MOVE, "", "whole", False))
        return {
            name: ctypes.c_double if measure.kind == "fraction" else ctypes.c_int64
            for measure in (*self.own_measures, *counts)
            for name in measure.columns(int(self.players.high))
        }

    @property
    def columns(self) -> dict[str, Any]:
        """Those of the log, with their C types."""
        return dict(self.state_type.fields["row"].fields) | self.own_columns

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
