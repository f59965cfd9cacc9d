"""What a game tells the rest of the program about itself."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..options import Option, Value
from ..primitives.structs import Address
from .loop import kernel_of
from .scene import Narrator, Scene
from .state import State
from .steps import NOT_LISTED, Steps
from .view import GameView, show_moves

Rules = Mapping[str, Any]
Columns = Mapping[str, Any]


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


def _lay_nothing_more(state: State, rules: Rules) -> None:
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
    narrator: type[Narrator[Any]] = Narrator
    broken_rules: Mapping[int, str] = field(default_factory=lambda: {NOT_LISTED: "the rules do not allow it"})

    # Why a table, given its handicaps, is refused.
    misfit: Callable[[Rules, Sequence[int]], str | None] = lambda rules, handicaps: None
    sides: Callable[[Rules, int], tuple[int, ...]] = lambda rules, players: tuple(range(players))
    measures: Callable[[Rules], tuple[Measure, ...]] = lambda rules: ()
    presets: Mapping[str, Preset] = field(default_factory=dict)
    good_strategy: str
    seconds_per_turn: float
    seconds_per_round: float = 0
    grid_axes: tuple[str, str] | None = None
    handicap_unit: str = ""

    def __post_init__(self) -> None:
        show_moves(self.view_type, self.steps)

    @cached_property
    def kernel(self) -> Callable[[Address], int]:
        return kernel_of(self.state_type, self.steps)

    @property
    def columns(self) -> dict[str, Any]:
        """The log's own columns, with their C types."""
        return dict(self.state_type.fields["row"].fields)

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
