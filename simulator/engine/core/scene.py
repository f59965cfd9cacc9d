"""How a game shows itself: the table as zones of cards, and what happens as events with sentences."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum, auto
from typing import Any, Generic, NamedTuple

from .harness import S
from .moves import Move
from .state import NOBODY

Event = dict[str, Any]
Told = tuple[Event, str]


class Card(NamedTuple):
    face: str  # its true one, even face down
    up: bool  # whether the seat that looks knows its face
    label: str = ""  # what it is drawn as, if not its face


class Layout(Enum):
    HAND = auto()  # one group, in no order
    STACK = auto()  # one group, the top card last
    STACKS = auto()  # several, of which the top cards show
    FANS = auto()  # several, spread out
    GRID = auto()  # rows, from the bottom up
    HEAP = auto()  # one group, out of play, which a story does not draw


class Zone(NamedTuple):
    name: str
    layout: Layout
    groups: list[list[Card]]
    owner: int = NOBODY
    note: str = ""
    marked: int = NOBODY  # the group in play


class Scene(NamedTuple):
    zones: list[Zone]  # between them, every card of the game
    facts: Sequence[str] = ()  # sentences for what no card shows


class Verb(NamedTuple):
    """A kind of move, as a person types it."""

    make: Callable[..., Move]
    numbers: tuple[str, ...]  # that follow its key
    words: str


class Narrator(Generic[S]):
    """Makes events fit for JSON, each with its sentence. `state` is the live one, hidden cards included.

    The engine tells of turns, slips and illegal moves. It draws the grids at `deal` and `round_end`.
    """

    KEY = ""  # how to read this game's story
    SHOWS_FACTS = False  # whether each turn opens with the scene's
    VERBS: Mapping[str, Verb] = {}  # by their keys
    NAMED_NUMBERS: Mapping[str, int] = {}
    REMEMBERED: tuple[str, ...] = ()  # zones whose cards lie face down, even when they are known

    def __init__(self, state: S, names: Sequence[str]) -> None:
        self.state, self.names = state, names

    def who(self, seats: Iterable[int]) -> str:
        return " and ".join(f"{self.names[seat]} (seat {seat})" for seat in seats)

    @staticmethod
    def call(move: Move) -> str:
        """A move, legal or not, as the call that makes it."""
        return repr(move)

    def proposal(self, move: Move) -> str:
        """A legal move as advice to its player, who may not learn a hidden card from it."""
        return self.call(move)

    def move(self, move: Move) -> Told | None:
        """A legal move, just before it is made."""
        return {"event": "move", "seat": self.state.seat, "move": self.call(move)}, self.call(move)

    def notice(self, notice: int, *details: int) -> Told | None:
        """What the game has announced."""
        return None
