"""A game move by move, as each seat at the table could follow it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..core.game import Game
from ..core.scene import Scene, changes_in_sight
from ..core.standings import seats_in
from ..core.state import State
from .story import Story

_LONGEST_NAME = 24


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


def resamples(game: Game) -> bool:
    """Whether the game says what a seat cannot know."""
    return not game.file or bool(game.hooks("resample"))


def is_open(game: Game, scenes: Sequence[Scene]) -> bool:
    """Whether every seat knows all, so that no move and nothing that a hook says can give a secret away."""
    cards = (card for scene in scenes for zone in scene.zones for group in zone.groups for card in group)
    return not resamples(game) and all(card.up for card in cards) and all(one == scenes[0] for one in scenes)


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
    yield len(story.events), story.batch.state, False


def moments_from(story: Story, first: int) -> Iterator[Moment]:
    """All that follows a decision, or from the deal for -1."""
    game, names = story.batch.setup.game, names_in(story)
    teller = game.narrator(story.batch.state, story.names)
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
                parts = [f"{names[mover.seat]} makes a move."] * len(names)
                parts[mover.seat] = words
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


def result_of(story: Story) -> str:
    state, names = story.batch.state, names_in(story)
    if not state.is_over:
        return "A fault ended the game."
    winners = " and ".join(names[seat] for seat in seats_in(state.row.winners))
    reason = story.batch.setup.game.narrator(state, story.names).reason()
    return f"{reason} {f'The game is won by {winners}.' if winners else 'Nobody wins.'}".strip()
