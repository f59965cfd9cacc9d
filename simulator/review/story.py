"""Records one game as events, and tells it: turn by turn, or move by move as each seat could follow it."""

import copy
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from reports.words.text import digits, listed

from ..core.game import Game
from ..core.harness import RAISED
from ..core.scene import Event, Layout, Scene, Told, Zone, changes_in_sight
from ..core.standings import has_seat, seats_in
from ..core.state import DRAWN, LOST, Move, State, load_move
from ..core.steps import CHOSEN, OVERRULED, TURN_BEGAN
from ..play import drawing
from ..play.batch import Batch, Player, Setup
from ..play.drawing import wrap
from ..user_rules.turns import TurnState

_PICTURED = ("deal", "turn", "round_end")
_FAN = 4
_LONGEST_LABEL = 16  # beside a player's piles
_LONGEST_NAME = 24  # in a sentence


class MoveMade(NamedTuple):
    state: State  # before it, with no harness
    move: Move
    event: int  # the index of the next


class Words(NamedTuple):
    """Of one event."""

    whole: str
    seen: list[str]  # by each seat
    state: State | None  # if it is drawn


def seats_out(state: State) -> list[int]:
    """Of this round, once its turns have begun."""
    return seats_in(state.out) if isinstance(state, TurnState) and state.turn else []


class Story:
    """Play its `batch`, which holds one deal of the first seating, and then read `events` or `lines`."""

    def __init__(
        self, setup: Setup, deal: int, names: Sequence[str], jit: bool | Callable[[Player], bool] = True
    ) -> None:
        self.batch = Batch(setup, range(deal, deal + 1), jit, self.observe, plain_rules=True)
        self.setup, self.game, self.state, self.names = setup, setup.game, self.batch.state, names
        self.events: list[Event] = []
        self.decisions: list[MoveMade] = []
        self._narrator = setup.game.narrator(self.state, names)
        self.words: list[Words] = []  # for each event
        self._slipped = False  # and no event has said so yet
        self._out: list[int] = []  # as last told

    def _told(self, notice: int) -> Told | None:
        state, narrator = self.state, self._narrator
        if notice == TURN_BEGAN:
            event = {"event": "turn", "turn": state.turn, "seat": state.seat}
            return event, f"Turn {state.turn}: {narrator.who([state.seat])}"
        if notice == OVERRULED:
            return self._overruling()
        if notice != CHOSEN:
            return narrator.notice(notice, *self.batch.harness.details)
        move, self._slipped = load_move(state.move), self.batch.harness.slipped
        if not (fault := self.game.steps.fault_of(state, move)):
            self.decisions.append(MoveMade(copy.copy(state), move, len(self.events)))
            return narrator.move(move)
        call, rule = narrator.call(move), self.game.broken_rules[fault].partition("\n")[0]
        event = {"event": "illegal", "seat": state.seat, "move": call, "rule": rule}
        return event, f"tries {call}, which is illegal: {rule}"

    def _overruling(self) -> Told:
        """Takes the place of the illegal move that has just been told, if the strategy chose one at all."""
        event = {"event": "overruled", "seat": self.state.seat, "move": None, "rule": None}
        if self.batch.harness.details[0] == RAISED:
            return event, "is at a loss under these rules, and is given a move"
        tried, _ = self.events.pop(), self.words.pop()
        return tried | {"event": "overruled"}, f"is overruled, and may not {tried['move']}: {tried['rule']}"

    def _tell_who_is_out(self) -> None:
        told, self._out = self._out, seats_out(self.state)
        if seats := [seat for seat in self._out if seat not in told]:
            words = f"{self._narrator.who(seats)} {'are' if seats[1:] else 'is'} out."
            self.events.append({"event": "out", "seats": seats})
            self.words.append(Words(words, [words] * self.state.players, None))

    def observe(self, notice: int) -> None:
        self._tell_who_is_out()
        if told := self._told(notice):
            event, words = told
            seen = [self._narrator.seen(event, words, seat) for seat in range(self.state.players)]
            if self._slipped and "seat" in event:
                # The keys for what chance made of a move come after the mark.
                head = event if notice == CHOSEN else {key: event[key] for key in ("event", "seat")}
                event, words, self._slipped = {**head, "slip": True, **event}, f"{words} (a slip)", False
            self.events.append(event)
            kept = copy.copy(self.state) if event["event"] in _PICTURED else None
            self.words.append(Words(words, seen, kept))

    def _grids(self, state: State, seat: int) -> list[Zone]:
        zones = self.game.scene(state, seat).zones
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
        zones, facts = self.game.scene(state, state.seat)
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
        if self.state.is_over and (reason := self._narrator.reason()):
            yield from ("", *wrap(reason, indent=0))


class Moment(NamedTuple):
    state: State
    scenes: list[Scene]  # each seat's
    seen: list[list[str]]  # what has just happened, as far as each seat knows
    whole: list[str]
    ends_round: bool


def names_in(story: Story) -> list[str]:
    labels = [one if len(one) <= _LONGEST_NAME else f"{one[: _LONGEST_NAME - 3]}..." for one in story.names]
    return [
        f"{label} (seat {seat})" if labels.count(label) > 1 else label for seat, label in enumerate(labels)
    ]


def is_open(game: Game, scenes: Sequence[Scene]) -> bool:
    """Whether every seat knows all, so that no move and nothing that a hook says can give a secret away."""
    cards = (card for scene in scenes for zone in scene.zones for group in zone.groups for card in group)
    return not game.resamples and all(card.up for card in cards) and all(one == scenes[0] for one in scenes)


def _scenes(game: Game, state: State, ends_round: bool = False) -> list[Scene]:
    scenes = [game.scene(state, seat) for seat in range(state.players)]
    for zones, _ in scenes if ends_round else ():
        for place, zone in enumerate(zones):
            if zone.name in game.narrator.SCORED:
                groups = [[card._replace(up=True) for card in cards] for cards in zone.groups]
                zones[place] = zone._replace(groups=groups)
    return scenes


def _stops(story: Story, first: int) -> Iterator[tuple[int, State, bool]]:
    """Each decision after one, each end of a round and the end of the game, with the events before it."""
    states = {one.event: one.state for one in story.decisions[first + 1 :]}
    for number in range(story.decisions[first].event if first >= 0 else 0, len(story.events)):
        if number in states:
            yield number, states.pop(number), False
        if story.events[number]["event"] == "round_end" and (kept := story.words[number].state):
            yield number + 1, kept, True
    yield len(story.events), story.state, False


def moments_from(story: Story, first: int) -> Iterator[Moment]:
    """All that follows a decision, or from the deal for -1."""
    game, names = story.game, names_in(story)
    teller = game.narrator(story.state, story.names)
    made = {one.event: one for one in story.decisions[max(first, 0) :]}
    start = story.decisions[first].event if first >= 0 else 0
    before = _scenes(game, story.decisions[first].state) if first >= 0 else []
    for end, state, ends_round in _stops(story, first):
        if start == end and state.is_over:
            return
        scenes, whole, seen = _scenes(game, state, ends_round), [], [list[str]() for _ in names]
        shows_all = is_open(game, before) and is_open(game, scenes)
        for number in range(start, end):
            event, (words, parts, kept) = story.events[number], story.words[number]
            if event["event"] == "turn":
                continue
            if event["event"] == "deal" and kept:
                words = f"Round {kept.round} begins." if kept.is_match else "The game begins."
                parts, before = [words] * len(names), []
            elif event["event"] == "move":
                mover, move, _ = made[number]
                words = f"{names[mover.seat]}: {game.narrator(mover, story.names).proposal(move)}."
                blind = state.hidden_from if game.zones else ~(1 << mover.seat)
                vague = f"{names[mover.seat]} makes a move."
                parts = [vague if has_seat(blind, seat) else words for seat in range(len(names))]
            elif "seat" in event:
                words, *parts = (one and f"{names[event['seat']]} {one}." for one in (words, *parts))
            for seat, name in enumerate(names):
                words, *parts = (one.replace(teller.who([seat]), name) for one in (words, *parts))
            whole.append(words)
            for lines, part in zip(seen, parts, strict=True):
                lines += filter(None, [words if shows_all else part])
        for lines, old, new in zip(seen, before, scenes, strict=False):
            if game.file and not shows_all and (changes := changes_in_sight(old, new, names)):
                lines.append(f"Now {changes}.")
        yield Moment(state, scenes, seen, whole, ends_round)
        start, before = end, scenes


def moments_after(story: Story, number: int) -> Iterator[Moment]:
    for moment in moments_from(story, number):
        yield moment
        if not moment.ends_round:
            return


def payoffs_of(story: Story, names: Sequence[str]) -> str:
    """A sentence, if the game has them."""
    worths = (story.game.steps.worth(story.state, seat) for seat in range(len(names)))
    paid = (f"{name} gets {digits(worth, signed=True)}" for name, worth in zip(names, worths, strict=True))
    return f"Payoff: {listed(paid)}." if story.game.has_payoff else ""


def result_of(story: Story) -> str:
    state, names = story.state, names_in(story)
    if not state.is_over:
        return "A fault ended the game."
    winners = listed(names[seat] for seat in seats_in(state.row.winners))
    if story.game.together and (winners or state.row.outcome == LOST):
        end = f"The game is {'won' if winners else 'lost'} by {'the whole table' if names[1:] else names[0]}."
    elif state.row.outcome == DRAWN:
        end = "The game is drawn."
    else:
        end = f"The game is won by {winners}." if winners else "Nobody wins."
    return f"{story.game.narrator(state, story.names).reason()} {end} {payoffs_of(story, names)}".strip()
