"""How a game shows itself: the table as zones of cards, and what happens as events with sentences."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import Any, Generic, NamedTuple

from .harness import S
from .state import CAPPED, NOBODY, Move

Event = dict[str, Any]
Told = tuple[Event, str]


class Card(NamedTuple):
    face: str  # its true one, even face down. An empty cell of a grid has none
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


def counted(cards: int) -> str:
    return "1 card" if cards == 1 else f"{cards} cards"


def _in_sight(zone: Zone, names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each part of a zone, and what the seat that looks sees there. Only a name's first line is told."""
    name = f"the {zone.name}" if zone.owner == NOBODY else f"{names[zone.owner]}'s {zone.name}"
    for number, cards in enumerate(zone.groups):
        place = f"{name} {number}" if zone.groups[1:] else name
        faces = [card.label or card.face if card.up else "face down" for card in cards]
        if zone.layout is Layout.GRID:
            yield from (
                (f"{name}, row {number}, column {at}", face or "empty") for at, face in enumerate(faces)
            )
        elif zone.layout is Layout.HEAP or not any(card.up for card in cards):
            yield place, counted(len(cards)) + " face down" * (zone.layout is Layout.HAND and bool(cards))
        elif zone.layout is Layout.HAND:
            yield place, ", ".join(faces)
        else:
            yield place, f"{faces[-1]} on top of {counted(len(cards) - 1)}" if cards[1:] else faces[-1]
    if zone.note:
        yield f"{name if zone.owner == NOBODY else names[zone.owner]}\n{zone.name}", zone.note
    if zone.marked != NOBODY:
        yield f"the row in play of {name}", str(zone.marked)


def changes_in_sight(before: Scene, after: Scene, names: Sequence[str]) -> str:
    """What one seat sees change. It comes from that seat's scenes alone, so it gives no secret away."""
    old, new = (
        dict(one for zone in scene.zones for one in _in_sight(zone, names)) for scene in (before, after)
    )
    changes = [f"{place.splitlines()[0]}: {cards}" for place, cards in new.items() if old.get(place) != cards]
    return "; ".join(changes + [fact.rstrip(".") for fact in after.facts if fact not in before.facts])


class Verb(NamedTuple):
    """A kind of move, as a person types it."""

    make: Callable[..., Move]
    numbers: tuple[str, ...]  # that follow its key
    words: str
    cards: Mapping[str, Mapping[str, int]] = {}  # for each number that is typed as a card's name
    last: Callable[[Move], int] = lambda move: move.target  # of the numbers


class Narrator(Generic[S]):
    """Makes events fit for JSON, each with its sentence. `state` is the live one, hidden cards included.

    The engine tells of turns, slips and illegal moves. It draws the grids at `deal` and `round_end`.
    """

    FACES = ""  # how to read this game's cards
    KEY = ""  # and its story
    SHOWS_FACTS = False  # whether each turn opens with the scene's
    VERBS: Mapping[str, Verb] = {}  # by their keys
    NAMED_NUMBERS: Mapping[str, int] = {}
    REMEMBERED: tuple[str, ...] = ()  # zones whose cards lie face down, even when they are known
    SCORED: tuple[str, ...] = ()  # zones whose cards are turned up as a round ends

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

    def seen(self, event: Event, words: str, seat: int) -> str:
        """As much of the latest event's sentence as a seat may know. Any other kind may hold a secret."""
        return words if event["event"] == "round_end" else ""

    def reason(self) -> str:
        """Why the game has ended as it has, if its last event does not say."""
        return "The game reached its limit of turns or rounds." * (self.state.row.outcome == CAPPED)
