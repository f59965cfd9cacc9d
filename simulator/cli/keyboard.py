"""A person's seat at the terminal."""

import re
import time
from collections.abc import Sequence
from statistics import mean
from typing import Any

from rich.console import Console

from ..core.errors import InputError
from ..core.harness import copy_of
from ..core.moves import Move
from ..core.scene import Zone
from ..core.state import State
from ..review.advice import advice_on, strongest_appraiser
from ..review.evaluator import Effort, Evaluator, for_review
from ..review.human_game import HumanGame
from ..review.keys import move_from, usage
from ..review.mistakes import review
from ..review.moments import moments_after, names_in, result_of
from ..system.execution import usable_cores
from ..system.progress import saying_if_slow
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

    def _scene(self, human_game: HumanGame, state: State) -> tuple[list[Zone], Sequence[str]]:
        game = human_game.story.batch.setup.game
        zones, facts = game.scene(state, human_game.seat)
        remembered = () if self._memory_aid else game.narrator.REMEMBERED
        zones = [self._as_it_lies(zone, state) if zone.name in remembered else zone for zone in zones]
        return zones, facts if game.narrator.SHOWS_FACTS else ()

    def catch_up(self, human_game: HumanGame) -> None:
        """Tells what has happened since the person's last move."""
        story = human_game.story
        own = [number for number, one in enumerate(story.decisions) if one.state.seat == human_game.seat]
        for number in () if self._has_begun else own:  # a resumed game shows no card a second time
            self._scene(human_game, story.decisions[number].state)
        Console().clear()
        for number in range(max(own, default=0), len(story.decisions)):
            for moment in moments_after(story, number):
                say("\n".join(moment.seen[human_game.seat]))
        if human_game.has_new_rules and not self._has_begun:
            say_wrapped("The rules have changed since this game was saved, but not how it has gone so far.")
        self._has_begun = True

    def _why(self, human_game: HumanGame, move: Move) -> str:
        game = human_game.story.batch.setup.game
        rule = game.broken_rules[game.steps.fault_of(human_game.story.batch.state, move)]
        return re.sub(
            r" \((they count|view\.).*\)|\. Choose among view.*", "", rule.partition("\n")[0]
        ).rstrip(".")

    def ask(self, human_game: HumanGame, legal: list[Move]) -> tuple[Move, float]:
        story, state = human_game.story, human_game.story.batch.state
        narrator = story.batch.setup.game.narrator
        self.catch_up(human_game)
        zones, facts = self._scene(human_game, state)
        say()
        show_table(zones, names_in(story), human_game.seat)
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
                    evaluator = strongest_appraiser(story.batch.setup, now, _HINT, usable_cores())
                    advice = advice_on(evaluator, now, _HINT)
                show_advice(advice, 3)
                continue
            try:
                return move_from(typed, narrator, legal, lambda move: self._why(human_game, move)), seconds
            except InputError as error:
                say_wrapped(str(error))


def _tell_pace(human_game: HumanGame) -> None:
    if turns := human_game.saved.seconds.values():
        pace = mean(turns)
        say_wrapped(
            f"You took {pace:.0f} s a turn, over {len(turns)} turns. For lengths in minutes at that pace, "
            f"give other commands --seconds-per-turn {pace:.0f}."
        )


def play_at_keyboard(
    asked: dict[str, Any], specs: Sequence[str], seed: str | None, new: bool, memory_aid: bool
) -> None:
    person = _Person(memory_aid)
    human_game = HumanGame(asked, specs, seed, new, person.ask)
    try:
        human_game.play()
    except KeyboardInterrupt:
        say(f"\nThe game is saved. To go on with it, give the same command{' without --new' * new}.")
        return
    person.catch_up(human_game)
    say(f"\n{result_of(human_game.story)} Its seed was {human_game.saved.seed}.")
    _tell_pace(human_game)
    try:
        is_wanted = _typed("Review the moves that cost you most? [y/N] ").startswith("y")
    except KeyboardInterrupt:
        return say()
    if is_wanted:
        with saying_if_slow("Reviewing the game"):
            story = human_game.story
            evaluator = Evaluator(for_review(story.batch.setup, len(story.decisions)), usable_cores())
            found = review(evaluator, story.decisions, human_game.seat, story.names[human_game.seat])
        say(found.text)
