"""A person's seat at the terminal."""

import re
import time
from collections.abc import Sequence
from statistics import mean
from typing import Any

from rich.console import Console

from ..engine.core.harness import copy_of
from ..engine.core.moves import Move
from ..engine.core.scene import Zone
from ..engine.core.state import State
from ..engine.errors import InputError
from ..positions.advice import advice_on, strongest_appraiser
from ..positions.appraiser import Appraiser, Effort, for_review
from ..positions.keys import move_from, usage
from ..positions.moments import moments_after, names_in, result_of
from ..positions.review import review
from ..runs.execution import usable_cores
from ..runs.progress import saying_if_slow
from ..runs.sitting import Sitting
from .cards import show_advice, show_table
from .output import say, say_wrapped

_HINT = Effort(20_000_000)
_LONGEST_THOUGHT = 180  # seconds; any more is taken for a break


def _typed(prompt: str) -> str:
    try:
        return input(prompt).strip().lower()
    except EOFError:
        raise KeyboardInterrupt from None


class _Person:
    def __init__(self, memory_aid: bool) -> None:
        self._memory_aid = memory_aid
        self._has_begun = False
        self._seen: dict[object, str] = {}

    def _as_it_lies(self, zone: Zone, state: State) -> Zone:
        """A card that must be remembered is shown only once."""
        groups = [[*cards] for cards in zone.groups]
        for row, cards in enumerate(groups):
            for column, card in enumerate(cards):
                place = state.round, zone.owner, row, column
                cards[column] = card._replace(up=card.up and self._seen.get(place) != card.face)
                self._seen[place] = card.face if card.up else ""
        return zone._replace(groups=groups)

    def _scene(self, sitting: Sitting, state: State) -> tuple[list[Zone], Sequence[str]]:
        game = sitting.story.batch.setup.game
        zones, facts = game.scene(state, sitting.seat)
        remembered = () if self._memory_aid else game.narrator.REMEMBERED
        zones = [self._as_it_lies(zone, state) if zone.name in remembered else zone for zone in zones]
        return zones, facts if game.narrator.SHOWS_FACTS else ()

    def catch_up(self, sitting: Sitting) -> None:
        """Tells what has happened since the person's last move."""
        story = sitting.story
        own = [number for number, one in enumerate(story.decisions) if one.state.seat == sitting.seat]
        for number in () if self._has_begun else own:  # a resumed game shows no card a second time
            self._scene(sitting, story.decisions[number].state)
        Console().clear()
        for number in range(max(own, default=0), len(story.decisions)):
            for moment in moments_after(story, number):
                say("\n".join(moment.seen[sitting.seat]))
        if sitting.has_new_rules and not self._has_begun:
            say_wrapped("The rules have changed since this game was saved, but not how it has gone so far.")
        self._has_begun = True

    def _why(self, sitting: Sitting, move: Move) -> str:
        game = sitting.story.batch.setup.game
        rule = game.broken_rules[game.steps.fault_of(sitting.story.batch.state, move)]
        return re.sub(
            r" \((they count|view\.).*\)|\. Choose among view.*", "", rule.partition("\n")[0]
        ).rstrip(".")

    def ask(self, sitting: Sitting, legal: list[Move]) -> tuple[Move, float]:
        story, state = sitting.story, sitting.story.batch.state
        narrator = story.batch.setup.game.narrator
        self.catch_up(sitting)
        zones, facts = self._scene(sitting, state)
        say()
        show_table(zones, names_in(story), sitting.seat)
        when = f"Round {state.round}, turn {state.turn}." if state.is_match else f"Turn {state.turn}."
        say_wrapped(" ".join([when, *facts]))
        say_wrapped(
            "   ".join(
                f"{keys}: {words}" for keys, words in [*usage(narrator, legal), ("?", "hint"), ("q", "quit")]
            )
        )
        seconds = 0.0
        while True:
            started = time.monotonic()
            typed = _typed("Your move> ")
            seconds += min(time.monotonic() - started, _LONGEST_THOUGHT)
            if typed in ("q", "quit"):
                raise KeyboardInterrupt
            if typed in ("?", "hint"):
                with saying_if_slow("Working out a hint"):
                    now = copy_of(state)
                    appraiser = strongest_appraiser(story.batch.setup, now, _HINT, usable_cores())
                    advice = advice_on(appraiser, now, _HINT)
                show_advice(advice, 3)
                continue
            try:
                return move_from(typed, narrator, legal, lambda move: self._why(sitting, move)), seconds
            except InputError as error:
                say_wrapped(str(error))


def _tell_pace(sitting: Sitting) -> None:
    if turns := sitting.saved.seconds.values():
        pace = mean(turns)
        say_wrapped(
            f"You took {pace:.0f} s a turn, over {len(turns)} turns. For lengths in minutes at that pace, "
            f"give other commands --seconds-per-turn {pace:.0f}."
        )


def play_at_keyboard(
    asked: dict[str, Any], specs: Sequence[str], seed: str | None, new: bool, memory_aid: bool
) -> None:
    person = _Person(memory_aid)
    sitting = Sitting(asked, specs, seed, new, person.ask)
    try:
        sitting.play()
    except KeyboardInterrupt:
        say(f"\nThe game is saved. To go on with it, give the same command{' without --new' * new}.")
        return
    person.catch_up(sitting)
    say(f"\n{result_of(sitting.story)} Its seed was {sitting.saved.seed}.")
    _tell_pace(sitting)
    try:
        is_wanted = _typed("Review the moves that cost you most? [y/N] ").startswith("y")
    except KeyboardInterrupt:
        return say()
    if is_wanted:
        with saying_if_slow("Reviewing the game"):
            story = sitting.story
            appraiser = Appraiser(for_review(story.batch.setup, len(story.decisions)), usable_cores())
            found = review(appraiser, story.decisions, sitting.seat, story.names[sitting.seat])
        say(found.text)
