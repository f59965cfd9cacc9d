"""What a game tells the rest of the program about itself."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..options import Option, Value
from ..primitives.structs import Address, Facade, size_of
from .harness import Harness, Result, batch_kernel
from .moves import Move

Rules = Mapping[str, Any]
Columns = Mapping[str, Any]
Event = dict[str, Any]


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


@dataclass(frozen=True)
class Narration:
    """How a game is told. `table` is the live state, hidden cards included."""

    # Makes the function that turns each of a kernel's notifications into events fit for JSON.
    recorder: Callable[[Any], Callable[[int], Iterable[Event]]]
    # Lines of text for a whole game's events, given each seat's name.
    tell: Callable[[Iterable[Event], Sequence[str]], Iterator[str]]
    # Lines that draw the position as the player to move sees it.
    position: Callable[[Any], list[str]]
    # A move, legal or not, as the call that makes it.
    move: Callable[[Any, Move], str]


@dataclass(frozen=True, eq=False)
class Game:
    name: str
    title: str
    version: int  # changes when the same seed would give other games, and only then
    players: Option
    options: tuple[Option, ...]
    traits: tuple[Option, ...]  # each is a field of `Agent`
    presets: Mapping[str, Preset]
    good_strategy: str
    seconds_per_turn: float
    seconds_per_round: float
    grid_axes: tuple[str, str] | None
    handicap_unit: str

    misfit: Callable[[Rules, Sequence[int]], str | None]  # why a table, given its handicaps, is refused
    sides: Callable[[Rules, int], tuple[int, ...]]  # for each seat, its side
    measures: Callable[[Rules], tuple[Measure, ...]]

    table_type: type[Harness]
    result_type: type[Result]
    view_type: type[Facade[Any]]
    lay_table: Callable[[Any, Rules], None]  # writes the rules into a new table
    play_game: Callable[[Any], None]
    broken_rules: Mapping[int, str]
    narration: Narration

    @cached_property
    def kernel(self) -> Callable[[Address], int]:
        return batch_kernel(self.table_type, self.play_game, size_of(self.result_type))
