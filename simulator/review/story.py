"""Records one game as events, and tells it turn by turn from them and from the game's scenes."""

import copy
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ..core.flow import CHOSEN, OVERRULED, TURN_BEGAN
from ..core.harness import RAISED
from ..core.moves import Move, load_move
from ..core.scene import Event, Layout, Told, Zone
from ..core.state import State
from ..play import drawing
from ..play.batch import Batch, Player, Setup
from ..play.drawing import wrap

_DRAWN = ("deal", "turn", "round_end")
_FAN = 4
_LONGEST_LABEL = 16


class Decision(NamedTuple):
    state: State  # before it, with no harness
    move: Move
    event: int  # the index of the next


class Words(NamedTuple):
    """Of one event."""

    whole: str
    seen: list[str]  # by each seat
    state: State | None  # if it is drawn


class Story:
    """Play its `batch`, which holds one deal of the first seating, and then read `events` or `lines`."""

    def __init__(
        self, setup: Setup, deal: int, names: Sequence[str], jit: bool | Callable[[Player], bool] = True
    ) -> None:
        self.batch = Batch(setup, range(deal, deal + 1), jit, self.observe, plain_rules=True)
        self.names = names
        self.events: list[Event] = []
        self.decisions: list[Decision] = []
        self._game, self._state = setup.game, self.batch.state
        self._narrator = setup.game.narrator(self._state, names)
        self.words: list[Words] = []  # for each event
        self._slipped = False  # and no event has said so yet

    def _told(self, notice: int) -> Told | None:
        state, narrator = self._state, self._narrator
        if notice == TURN_BEGAN:
            event = {"event": "turn", "turn": state.turn, "seat": state.seat}
            return event, f"Turn {state.turn}: {narrator.who([state.seat])}"
        if notice == OVERRULED:
            return self._overruling()
        if notice != CHOSEN:
            return narrator.notice(notice, *self.batch.harness.details)
        move, self._slipped = load_move(state.move), self.batch.harness.slipped
        if not (fault := self._game.steps.fault_of(state, move)):
            self.decisions.append(Decision(copy.copy(state), move, len(self.events)))
            return narrator.move(move)
        call, rule = narrator.call(move), self._game.broken_rules[fault].partition("\n")[0]
        event = {"event": "illegal", "seat": state.seat, "move": call, "rule": rule}
        return event, f"tries {call}, which is illegal: {rule}"

    def _overruling(self) -> Told:
        """Takes the place of the illegal move that has just been told, if the strategy chose one at all."""
        event = {"event": "overruled", "seat": self._state.seat, "move": None, "rule": None}
        if self.batch.harness.details[0] == RAISED:
            return event, "is at a loss under these rules, and is given a move"
        tried, _ = self.events.pop(), self.words.pop()
        return tried | {"event": "overruled"}, f"is overruled, and may not {tried['move']}: {tried['rule']}"

    def observe(self, notice: int) -> None:
        if told := self._told(notice):
            event, words = told
            seen = [self._narrator.seen(event, words, seat) for seat in range(self._state.players)]
            if self._slipped and "seat" in event:
                # The keys for what chance made of a move come after the mark.
                head = event if notice == CHOSEN else {key: event[key] for key in ("event", "seat")}
                event, words, self._slipped = {**head, "slip": True, **event}, f"{words} (a slip)", False
            self.events.append(event)
            kept = copy.copy(self._state) if event["event"] in _DRAWN else None
            self.words.append(Words(words, seen, kept))

    def _grids(self, state: State, seat: int) -> list[Zone]:
        zones = self._game.scene(state, seat).zones
        return [zone for zone in zones if zone.layout is Layout.GRID and zone.owner == seat]

    def _all_grids(self, state: State) -> Iterator[str]:
        """Each as its owner knows it."""
        grids = [zone for seat in range(state.players) for zone in self._grids(state, seat)]
        return drawing.side_by_side(
            [[self._narrator.who([zone.owner]), *drawing.grid(zone, peeks=True)] for zone in grids]
        )

    def _table(self, state: State) -> Iterator[str]:
        names = self._narrator.names[: state.players]
        width = min(max(map(len, names)), _LONGEST_LABEL)
        labels = [f"{seat} {name[:width]:<{width}}" for seat, name in enumerate(names)]
        zones, facts = self._game.scene(state, state.seat)
        yield from wrap(" ".join(facts) * self._narrator.SHOWS_FACTS, "  ", 2)
        yield from drawing.piles(zones, state.seat, labels, _FAN)
        for zone in self._grids(state, state.seat):
            yield from (f"  {line}" for line in drawing.grid(zone, peeks=True))

    def lines(self) -> Iterator[str]:
        yield from wrap(f"{self._narrator.FACES} {self._narrator.KEY}", indent=0)
        for event, (words, _, state) in zip(self.events, self.words, strict=True):
            if state is None:
                yield from wrap(words, "  - " if "seat" in event else "  ")
                continue
            yield ""
            if event["event"] == "deal":
                yield f"=== Round {state.round} ===" if state.is_match else "=== The deal ==="
            for line in words.splitlines():
                yield from wrap(line)
            yield from self._table(state) if event["event"] == "turn" else self._all_grids(state)
        if self._state.is_over and (reason := self._narrator.reason()):
            yield from ("", *wrap(reason, indent=0))
