"""What a playtest needs that no log holds: the decisions in some games, and the cards dealt in all."""

from collections import Counter
from typing import Any

import numpy as np

from reports.stats.playtest import Dealt, WatchedGame

from ..checks.strategies import play_checked
from ..compiler.cache import model_code
from ..core import forward_model
from ..core.cards.storage import CARD
from ..core.primitives.structs import address_of
from ..core.state import unpacked
from ..core.steps import CHOSEN, TURN_BEGAN
from ..core.view import LIST_MOVES, ask_referee
from ..play.batch import Batch, Setup
from ..play.minds import kinds_by_name
from ..players.learner.network import UNLIKELY
from ..players.worlds import do_task

_MOST_MOVES, _MOST_GAMES, _FEWEST_GAMES = 100_000, 2000, 16


def _watch(batch: Batch, notice: int, game: WatchedGame, names: dict[int, str]) -> None:
    state, harness = batch.state, batch.harness
    if notice == TURN_BEGAN:
        game.turns.append(state.seat)
    if notice != CHOSEN:
        return
    chosen, count = state.move.kind, ask_referee(harness, address_of(state), LIST_MOVES)
    offered = {names[unpacked(move).kind] for move in harness.allowed.moves[:count]}
    game.offered.update(offered)
    game.chosen[names[chosen]] += 1
    if len(offered) > 1:
        game.optional |= offered
    if count > 1 and not harness.slipped:
        [mind] = batch.seats.minds.values()
        chances = [choice.chance for choice in mind.choices[:count]]
        game.decisions, game.choices = game.decisions + 1, game.choices + count
        game.that_matter += min(chances) < UNLIKELY * max(chances)


def watched_games(setup: Setup, deals: int) -> list[WatchedGame]:
    """The first games of a table at which one learner has every seat."""
    names = {kind: name for name, kinds in kinds_by_name(setup.game).items() for kind in kinds}
    games, moves = list[WatchedGame](), 0

    def observe(notice: int) -> None:
        nonlocal moves
        if batch.harness.deal == len(games):
            games.append(WatchedGame())
        _watch(batch, notice, games[-1], names)
        moves += notice == CHOSEN
        if moves > _MOST_MOVES and len(games) >= _FEWEST_GAMES:
            batch.stop_after_this_deal()

    batch = Batch(setup, range(min(deals, _MOST_GAMES)), observer=observe)
    play_checked(batch)
    return games


def dealt_cards(setup: Setup, deals: int) -> Dealt:
    """What lies in each seat's own zones before the first move, which is luck alone."""
    cards = setup.game.cards
    zones = [zone for zone in cards.zones if zone.field.per_seat] if cards else []
    if not (cards and zones):
        return {}
    batch, players = Batch(setup, range(0)), len(setup.seatings[0])
    batch.harness.world.model, state = model_code(setup.game, setup.is_usual), batch.state
    counts: Any = np.zeros((max(faces := cards.faces(state)) + 1, deals, players), np.int16)
    for deal in range(deals):
        batch.harness.deal = deal
        do_task(state, forward_model.START)
        for seat in range(players):
            held = Counter(slot & CARD for zone in zones for pile in zone.slots(state, seat) for slot in pile)
            counts[[*held], deal, seat] = [*held.values()]
    dealt: dict[str, Any] = {}
    for card in (card for card in faces if counts[card].any()):
        dealt[faces[card].name] = dealt.get(faces[card].name, 0) + counts[card]
    return dealt
