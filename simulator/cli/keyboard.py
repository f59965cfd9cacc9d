"""A person's seat at the terminal: what it shows, and the moves that a few keys stand for."""

import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import mean
from typing import Any

from rich.console import Console

from reports.words.text import counted

from ..checks.leaks import Leak
from ..core.errors import InputError
from ..core.harness import copy_of
from ..core.scene import Narrator, Verb, Zone
from ..core.state import Move, State
from ..review.advice import advice_on, strongest_evaluator
from ..review.evaluator import MoveBudget
from ..review.human_game import HumanGame
from ..review.mistakes import review_of
from ..review.story import moments_after, names_in, result_of, seats_out
from ..system.progress import saying_if_slow
from .cards import show_advice, show_table
from .output import say, say_wrapped

_HINT = MoveBudget(20_000_000)
_LONGEST_THOUGHT = 180  # seconds; any more is taken for a break
_MOST_KEYS = 80
_FOR_PROGRAMMERS = re.compile(r" \((they count|view\.).*\)|\. Choose among view.*")  # in a broken rule


def _readings(text: str, verb: Verb, named: Mapping[str, int], done: int = 0) -> Iterator[tuple[int, ...]]:
    """Each way to cut the text into a verb's numbers, or all but the last. A space always cuts."""
    if not (text := text.lstrip(" ,")) and len(verb.numbers) - done < 2:
        yield ()
    for end in range(len(text) if verb.numbers[done:] else 0, 0, -1):
        word, cards = text[:end], verb.cards.get(verb.numbers[done])
        most = 127 if verb.numbers[3:] else 99_999
        is_number = not cards and re.fullmatch("0|[1-9][0-9]*", word) and int(word) <= most
        if (number := int(word) if is_number else (cards or named).get(word)) is not None:
            yield from ((number, *rest) for rest in _readings(text[end:], verb, named, done + 1))


def _fills(verb: Verb, numbers: tuple[int, ...], move: Move) -> bool:
    """Whether they give the move, or all of it but its last number."""
    is_of_kind = verb.make(*[0] * len(verb.numbers)).kind == move.kind
    return (
        is_of_kind and verb.make(*numbers, *(verb.last(move) for _ in verb.numbers[len(numbers) :])) == move
    )


def _usage(narrator: type[Narrator[Any]], legal: Sequence[Move]) -> list[tuple[str, str]]:
    """The keys and the meaning of each kind of move that is legal."""
    kinds = {move.kind for move in legal}
    return [
        (" ".join([key, *map(str.upper, verb.numbers)]), verb.words)
        for key, verb in narrator.VERBS.items()
        if verb.make(*[0] * len(verb.numbers)).kind in kinds
    ]


def move_from(
    typed: str, narrator: type[Narrator[Any]], legal: Sequence[Move], why: Callable[[Move], str]
) -> Move:
    """Raises `InputError` unless it is just one legal move. The last number may be left out."""
    text = typed.strip().lower()
    if not text and len(legal) == 1:
        return legal[0]
    is_short = len(text) <= _MOST_KEYS and sum(map(str.isdigit, text)) <= 12
    read = [
        (verb, numbers)
        for key, verb in narrator.VERBS.items()
        for name in (key, verb.words.lower())
        if text.startswith(name) and is_short
        for numbers in _readings(text[len(name) :], verb, narrator.NAMED_NUMBERS)
    ]
    found = [move for move in legal if any(_fills(verb, numbers, move) for verb, numbers in read)]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError("That could be several moves. Give every number, with a space before each.")
    for verb, numbers in read:
        move = verb.make(*(*numbers, 0)[: len(verb.numbers)])
        raise InputError(f"You cannot do that: {why(move)}.")
    raise InputError("That is not a move. Type one of the keys above, and then its numbers.")


def _typed(prompt: str) -> str:
    try:
        return input(prompt).strip().lower()
    except EOFError:
        raise KeyboardInterrupt from None


class _Person:
    def __init__(self, human_game: HumanGame, memory_aid: bool) -> None:
        self._game, self._seat, self._memory_aid = human_game, human_game.seat, memory_aid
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

    def _scene(self, state: State) -> tuple[list[Zone], Sequence[str]]:
        game = self._game.story.game
        zones, facts = game.scene(state, self._seat)
        remembered = () if self._memory_aid else game.narrator.REMEMBERED
        zones = [self._as_it_lies(zone, state) if zone.name in remembered else zone for zone in zones]
        return zones, facts if game.narrator.SHOWS_FACTS else ()

    def catch_up(self) -> None:
        """Tells what has happened since the person's last move."""
        story = self._game.story
        own = [number for number, one in enumerate(story.decisions) if one.state.seat == self._seat]
        for number in () if self._has_begun else own:  # a resumed game shows no card a second time
            self._scene(story.decisions[number].state)
        Console().clear()
        for number in range(max(own, default=0), len(story.decisions)):
            for moment in moments_after(story, number):
                say("\n".join(moment.seen[self._seat]))
        if self._game.has_new_rules and not self._has_begun:
            say_wrapped("The rules have changed since this game was saved, but not how it has gone so far.")
        self._has_begun = True

    def _why(self, move: Move) -> str:
        game, state = self._game.story.game, self._game.story.state
        rule = game.broken_rules[game.steps.fault_of(state, move)].partition("\n")[0]
        return _FOR_PROGRAMMERS.sub("", rule).rstrip(".")

    def _hint(self, now: State) -> None:
        try:
            with saying_if_slow("Working out a hint"):
                advice = advice_on(strongest_evaluator(self._game.story.setup, now, _HINT), now, _HINT)
        except Leak as leak:
            return say_wrapped(f"There is no hint. {leak}")
        show_advice(advice, 3)

    def ask(self, legal: list[Move]) -> tuple[Move, float]:
        story, state = self._game.story, self._game.story.state
        narrator = story.game.narrator
        self.catch_up()
        zones, facts = self._scene(state)
        say()
        names = names_in(story)
        numbered = [story.game.narrator(state, story.names).who([seat]) for seat in range(state.players)]
        show_table(zones, numbered if story.game.zones else names, self._seat)
        when = f"Round {state.round}, turn {state.turn}." if state.is_match else f"Turn {state.turn}."
        say_wrapped(" ".join([when, *(f"{names[seat]} is out." for seat in seats_out(state)), *facts]))
        usage = [*_usage(narrator, legal), ("?", "hint"), ("q", "quit")]
        say_wrapped("   ".join(f"{keys}: {words}" for keys, words in usage))
        seconds = 0.0
        while True:
            started = time.monotonic()
            typed = _typed("Your move> ")
            seconds += min(time.monotonic() - started, _LONGEST_THOUGHT)
            if typed in ("q", "quit"):
                raise KeyboardInterrupt
            if typed in ("?", "hint"):
                self._hint(copy_of(state))
                continue
            try:
                return move_from(typed, narrator, legal, self._why), seconds
            except InputError as error:
                say_wrapped(str(error))


def _tell_pace(human_game: HumanGame) -> None:
    if turns := human_game.saved.seconds.values():
        pace = mean(turns)
        say_wrapped(
            f"You took {pace:.0f} s a turn, over {counted(len(turns), 'turn')}. For lengths in minutes "
            f"at that pace, give other commands --seconds-per-turn {pace:.0f}."
        )


def play_at_keyboard(human_game: HumanGame, seed: str | None, new: bool, memory_aid: bool) -> None:
    person = _Person(human_game, memory_aid)
    try:
        human_game.play(seed, new, person.ask)
    except KeyboardInterrupt:
        say(f"\nThe game is saved. To go on with it, give the same command{' without --new' * new}.")
        return
    person.catch_up()
    say(f"\n{result_of(human_game.story)} Its seed was {human_game.saved.seed}.")
    _tell_pace(human_game)
    try:
        is_wanted = _typed("Review the moves that cost you most? [y/N] ").startswith("y")
    except KeyboardInterrupt:
        return say()
    if is_wanted:
        say(review_of(human_game.story, human_game.seat).text)
