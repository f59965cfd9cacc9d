"""Judges imagined worlds against real random play: their hidden cards must be fair, and possible."""

import math
import random
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.game import Game
from ..core.harness import copy_of
from ..core.primitives.structs import Address, call
from ..core.state import NOBODY, State
from ..play.batch import Batch, Setup
from .sight import differing, fields, hidden_cards

_SURPRISE = 28  # chance gives a count this unlikely less than once in e^28 tries
_FAR_MORE = 5
_LEEWAY = 1.5  # what is played says something of what is held, and a world need not follow that


def sampled(setup: Setup, deals: range, latest: int, jit: bool) -> Iterator[State]:
    """One from each deal, so that they are independent, after at most `latest` moves."""
    batch, dice, stop = Batch(setup, deals, jit), random.Random(0), 0

    def decide(code: Address, address: Address) -> int:
        return call(code, address) if batch.state.moves_made < stop else 0

    batch.intercept(setup.players[0].strategy, decide)
    for agent in batch.harness.agents:
        agent.bindings[0].is_forgiven = False  # so that giving no move ends the batch
    for deal in deals:
        stop = dice.randint(0, latest)
        batch.rewind(deal)
        batch.harness.end_deal = deal + 1
        batch.play()
        if batch.state.moves_made == stop and not (batch.state.is_over or batch.rules_error):
            yield copy_of(batch.state)


def _surprise(count: int, tries: float, chance: float) -> float:
    """Chernoff's bound, which holds for drawing without replacement too."""
    pairs = ((count, tries * chance), (tries - count, tries * (1 - chance)))
    return sum(found * math.log(found / max(expected, 1e-9)) for found, expected in pairs if found > 0)


def _zone(place: Any) -> str:
    return f"the {place[0]}" if place[1] == NOBODY else f"seat {place[1]}'s {place[0]}"


def _is_even(real: list[list[Any]], place: Any, face: str, found: int) -> bool:
    """Whether an even shuffle of each position's hidden cards could put a card there so often."""
    sizes = [sum(at == place for at, _ in cards) for cards in real]
    pools = ([one for at, one in cards if len(at) == 2] for cards in real)
    expected = sum(
        size * pool.count(face) / len(pool) for size, pool in zip(sizes, pools, strict=True) if size
    )
    return _surprise(found, sum(sizes), expected / max(sum(sizes), 1)) < _SURPRISE


def _unfair(real: list[list[Any]], dealt: list[list[Any]]) -> str:
    """A count must be like that of real play, or else like that of an even shuffle."""
    ours, theirs = Counter(chain(*real)), Counter(chain(*dealt))
    for place, face in ours + theirs:
        true, found = ours[place, face], theirs[place, face]
        is_far = max(true, found) > _LEEWAY * min(true, found)
        if (
            is_far
            and _surprise(found, true + found, 0.5) > _SURPRISE / 2
            and not _is_even(real, place, face, found)
        ):
            return f"resample deals {face} to {_zone(place)} too {'often' if found > true else 'seldom'}"
    return ""


def _unheard_of(real: NDArray[np.bool_], dealt: NDArray[np.bool_]) -> int | None:
    """A card, if far more worlds than real positions hold one that no other real position does.

    Each row is a position, and each column a card.
    """
    is_new = real.sum(0) == real
    true, found = (int((one & is_new).any(1).sum()) for one in (real, dealt))
    is_clear = found > _FAR_MORE * true and _surprise(found, true + found, 0.5) > _SURPRISE
    return int((dealt & is_new).sum(0).argmax()) if is_clear else None


def _impossible(real: list[list[Any]], dealt: list[list[Any]], known: dict[str, Any]) -> str:
    """Cards that often lie in a zone of a world, but never really do, while a field has some value."""
    cards = {card for one in (*real, *dealt) for card in one if len(card[0]) == 2}
    for zone in sorted({zone for zone, _ in cards}) if known else ():
        own = sorted(card for card in cards if card[0] == zone)
        ours, theirs = (
            np.array([[card in one for card in own] for one in map(set, some)]) for some in (real, dealt)
        )
        for name, values in known.items():
            for cell in np.ndindex(values.shape[1:]):
                column = values[:, *cell]
                for value in np.unique(column):
                    if (card := _unheard_of(ours[column == value], theirs[column == value])) is not None:
                        return (
                            f"resample deals impossible cards: {own[card][1]} to {_zone(zone)} while "
                            f"{name}{[*cell] or ''} is {value}, which real play never does"
                        )
    return ""


def why_unfair(game: Game, states: Iterator[State], imagine: Callable[[State], State]) -> str:
    """`imagine` gives a world for the seat to move."""
    real, dealt, seats, rows, secret, opening = [], [], [], [], set[str](), None
    for state in states:
        world = imagine(state)
        real.append([*hidden_cards(game, state, state.seat)])
        dealt.append([*hidden_cards(game, world, state.seat)])
        seats.append(state.seat)
        rows.append({name: one.copy() for name, one in fields(game, state).items()})
        secret.update(differing(rows[-1], fields(game, world)))
        if not state.moves_made:  # a deck that has been dealt out is no longer played with, but still tells
            secret.update(differing(rows[-1], opening := opening or rows[-1]))
    names = [name for row in rows[:1] for name in row if name not in secret]
    known = {name: np.array([row[name] for row in rows]) for name in names}
    of_seats = (
        [[one for one, at in zip(some, seats, strict=True) if at == seat] for some in (real, dealt)]
        for seat in {*seats}
    )
    return _impossible(real, dealt, known) or max((_unfair(*some) for some in of_seats), default="")
