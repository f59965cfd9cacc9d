"""A game move by move, as anyone at the table could follow it."""

from collections.abc import Iterator
from typing import NamedTuple

from ..engine.core.game import Game
from ..engine.core.state import State
from ..engine.play.story import Story


class Moment(NamedTuple):
    state: State
    public: list[str]  # what has just happened, less any secret
    whole: list[str]
    ends_round: bool = False


def names_in(story: Story) -> list[str]:
    labels = [*story.names]
    return [
        f"{label} (seat {seat})" if labels.count(label) > 1 else label for seat, label in enumerate(labels)
    ]


def _has_secrets(game: Game) -> bool:
    """If so, what a hook says may give one away."""
    return not game.host.books or any(hook.kind == "resample" for book in game.books for hook in book.hooks)


def moments_after(story: Story, number: int) -> Iterator[Moment]:
    """What follows a decision: any end of a round, and then the position of the next decision."""
    game, (state, move, first) = story.batch.setup.game, story.decisions[number]
    following = story.decisions[number + 1 : number + 2]
    end = following[0].event if following else len(story.events)
    names, whole = names_in(story), []
    public = [f"{names[state.seat]}: {game.narrator(state, story.names).proposal(move)}"]
    for event, (words, kept) in zip(story.events[first:end], story.words[first:end], strict=True):
        if event["event"] != "turn":
            whole.append(f"{names[event['seat']]} {words}" if "seat" in event else words)
        if event["event"] == "round_end" or (event["event"] == "say" and not _has_secrets(game)):
            public.append(words)
        if event["event"] == "round_end" and kept:
            yield Moment(kept, public, whole, ends_round=True)
            public, whole = [], []
    if public or not story.batch.state.is_over or following:
        yield Moment(following[0].state if following else story.batch.state, public, whole or public)


def result_of(story: Story) -> str:
    state = story.batch.state
    winners = [name for seat, name in enumerate(names_in(story)) if state.row.winners >> seat & 1]
    if not state.is_over:
        return "A fault ended the game."
    return f"The game is won by {' and '.join(winners)}." if winners else "Nobody wins."
