"""Plays users' rules compiled and as plain Python, and refuses them if the games differ."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from ..compiler.cache import remembered
from ..core.game import Game
from ..core.moves import Move, load_move
from ..core.primitives.structs import Address, call
from ..play import watch
from ..play.batch import Batch, Setup
from ..play.rule_faults import UNLIKE_PYTHON
from ..play.watch import GameFault, RuleFault
from ..players.fingerprint import fingerprint
from .strategies import compare, random_player, with_quick_players

# For a game's first setting. Each later one gets less, down to one deal.
_DEALS, _SECONDS = 50, 0.3
_LOOKING = ("scene", "view", "value", "measure", "resample", "move")
_tried: dict[Game, set[str]] = defaultdict(set)


def first_difference(one: Batch, other: Batch) -> tuple[int, str] | None:
    """The deal and the column, among those that both have. Each has one seating."""
    ours, theirs, deals = one.columns(), other.columns(), min(len(one.played), len(other.played))
    names = [name for name in ours if name in theirs]
    same = [
        np.isclose(ours[name][:deals], theirs[name][:deals], 1e-12, 0, equal_nan=True)
        if ours[name].dtype.kind == "f"
        else ours[name][:deals] == theirs[name][:deals]
        for name in names
    ]
    return next(((int(deal), names[column]) for deal, column in np.argwhere(~np.array(same).T)), None)


def _positions(setup: Setup, deal: int, plain_rules: bool) -> list[tuple[Move, bytes]]:
    """Each with the move that led to it."""
    batch, positions = Batch(setup, range(deal, deal + 1), plain_rules=plain_rules), []

    def decide(code: Address, address: Address) -> int:
        positions.append((load_move(batch.state.move), bytes(batch.state)))
        return call(code, address)

    for strategy in {player.strategy for player in setup.players}:
        batch.intercept(strategy, decide)
    batch.play()
    return [*positions, (load_move(batch.state.move), bytes(batch.state))]


def _suspects(setup: Setup, deal: int, column: str) -> str:
    """The hooks that ran just before the two games parted."""
    game = setup.game
    hooks = game.hooks()
    pairs = zip(_positions(setup, deal, False), _positions(setup, deal, True), strict=False)
    moves = [game.narrator.call(move) for (move, ours), (_, theirs) in pairs if ours != theirs]
    measures = [one for one in hooks if one.kind == "measure" and column.startswith(one.name)]
    made = [one for one in hooks if one.kind == "move" and moves and moves[0].startswith(f"{one.name}(")]
    found = measures * (len(moves) < 2) + made + [one for one in hooks if one.kind not in _LOOKING]
    return "; ".join(hook.place for hook in (found or hooks)[:3])


def _refuse_unlike_python(asked: Setup, share: float) -> str:
    setup = with_quick_players(asked, random_player(asked.game))
    compiled = Batch(setup, range(max(int(share * _DEALS), 1)))
    try:
        watch.play(compiled, share * _SECONDS)
    except GameFault:
        if setup == asked:
            raise
        if not compiled.played:  # nobody has asked for this game
            return ""
    plain = Batch(setup, compiled.played, plain_rules=True)
    watch.play(plain, share * _SECONDS)
    if found := first_difference(compiled, plain):
        deal, name = found
        values = (batch.columns()[name][deal] for batch in (compiled, plain))
        what = "in deal {}, {} is {} and not {}".format(deal, name, *values)
        raise RuleFault(f"{_suspects(setup, deal, name)}: {what}. {UNLIKE_PYTHON}", deal, 0)
    return ""


def compare_rules(setup: Setup) -> None:
    """Once for each setting of the rules and the traits. Raises `GameFault`."""
    setting = repr((dict(setup.rules), [setup.players[one].traits for one in setup.seatings[0]], setup.seed))
    if setup.game.files and setting not in (tried := _tried[setup.game]):
        share, first = 1 / (1 + len(tried)) ** 2, replace(setup, seatings=setup.seatings[:1])
        players = [(fingerprint(one.strategy.original), one.strategy.values) for one in setup.players]
        key = repr(("rules", setting, players, max(share, 1 / _DEALS)))
        remembered(setup.game, key, lambda: _refuse_unlike_python(first, share))
        tried.add(setting)


def compare_all(setup: Setup) -> None:
    """For whatever plays users' compiled code without `watch.play`."""
    compare_rules(setup)
    compare(setup)
