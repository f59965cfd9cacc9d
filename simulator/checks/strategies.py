"""Has a user's strategy make each decision as plain Python and compiled, to find one that differs."""

import ctypes
import json
import threading
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from ..compiler.cache import remembered
from ..compiler.declining import why_stopped
from ..core.game import Game
from ..core.harness import agent_at
from ..core.moves import load_move
from ..core.primitives.structs import Address, call
from ..play import fallback
from ..play.batch import Batch, Setup
from ..play.lineup import undoing
from ..play.rule_faults import stop_in_python
from ..players import strategy as anyone
from ..players.declarations import blank_memory
from ..players.fingerprint import fingerprint, helpers, imagines
from ..players.strategy import Strategy, declare
from ..players.vetting import place, place_of

_MOST_DEALS = 50
# Of the processor. A strategy's first table gets the most, and each other at least a game if that is quick.
_FIRST_SECONDS, _LEAST_SECONDS, _SECONDS_FOR_A_GAME = 0.4, 0.005, 0.1
_GRACE_SECONDS = 0.5  # for the decision that is under way when the time is up
_DIFFERS, _STOPS = "differs", "stops"
_tried: dict[Strategy, set[str]] = defaultdict(set)


class _Enough(BaseException):
    """Ends a batch. A strategy's own `except Exception` lets it pass."""


class _CutShort(Exception):
    """A fault ended the trial, so it vouches for nothing."""


@cache
def random_player(game: Game) -> Strategy:
    return declare(game.base, anyone.random)


def with_quick_players(setup: Setup, stand_in: Strategy) -> Setup:
    """A trial asks nothing of a Python player, which may be a person, nor of one that looks ahead."""

    def quick(strategy: Strategy) -> Strategy:
        strategy = strategy.base or strategy
        return stand_in if fallback.uses_python(strategy) or imagines(strategy) else strategy

    return replace(setup, players=tuple(replace(one, strategy=quick(one.strategy)) for one in setup.players))


def _is_same_memory(strategy: Strategy, *memories: bytes) -> bool:
    """But for the last digits of fractions."""
    if memories[0] == memories[1]:
        return True
    one, other = (np.frombuffer(memory, blank_memory(strategy.memory).dtype) for memory in memories)
    close = partial(np.allclose, rtol=1e-9, atol=1e-12, equal_nan=True)
    pairs = ((one[name], other[name]) for name in one.dtype.names or ())
    return all((close if ours.dtype.kind == "f" else np.array_equal)(ours, theirs) for ours, theirs in pairs)


def _outcome(batch: Batch) -> tuple[Any, int, bytes]:
    agent = agent_at(batch.harness.agent)
    own = agent.bindings[0]
    return load_move(batch.state.move), agent.dice.state, ctypes.string_at(own.memory, own.memory_size)


def _decide_both_ways(batch: Batch, strategy: Strategy, address: Address) -> tuple[int, list[str]]:
    """Whether it has chosen a move, and the kind and cause of any difference."""
    undo, code = undoing(address), batch.lineup.code_for(strategy, True)
    try:
        strategy.original.entry(address)
    except Exception as error:
        undo()
        where = place_of(error) or place(strategy.function)
        why = f"{where}: its Python raises {type(error).__name__}, and its compiled code does not"
        return 0, [_DIFFERS, why] if call(code, address) else []
    move, dice, memory = _outcome(batch)
    undo()
    if not call(code, address):
        return 0, [_STOPS, why_stopped()]
    other_move, other_dice, other_memory = _outcome(batch)
    if (move, dice) == (other_move, other_dice) and _is_same_memory(strategy, memory, other_memory):
        return 1, []
    told = batch.setup.game.narrator.call
    what = (
        f"chose {told(other_move)} and not {told(move)}"
        if move != other_move
        else "was left with another memory or dice"
    )
    return 0, [_DIFFERS, f"{place(strategy.function)}: compiled, it {what} in deal {batch.harness.deal}"]


def _trial(batch: Batch, strategies: list[Strategy], seconds: float) -> tuple[Strategy, list[str]] | None:
    """The first difference. Python may never return, so it plays on a thread that can be interrupted."""
    found: list[tuple[Strategy, list[str]]] = []
    decisions = 0

    def decide(strategy: Strategy, code: Address, address: Address) -> int:
        nonlocal decisions
        chose, difference = _decide_both_ways(batch, strategy, address)
        if difference and not batch.error:
            found.append((strategy, difference))
        decisions += 1
        has_played = batch.played or batch.harness.seating
        if difference or time.thread_time() > (seconds if has_played else max(seconds, _SECONDS_FOR_A_GAME)):
            raise _Enough
        return chose

    for strategy in strategies:
        batch.intercept(strategy, partial(decide, strategy))
    thread = threading.Thread(target=np.errstate(all="ignore")(batch.play), daemon=True)
    thread.start()
    try:
        patience, before = seconds + _GRACE_SECONDS, -1
        while thread.is_alive() and decisions > before:
            before = decisions
            thread.join(patience)
            patience = _GRACE_SECONDS
    finally:
        batch.harness.cancelled = True
        stop_in_python(thread)
    return found[0] if found else None


def _note(strategy: Strategy, kind: str, why: str) -> None:
    if kind == _STOPS:
        fallback.note_stop(strategy, why)
    else:
        fallback.tell(strategy, fallback.differing.setdefault(fingerprint(strategy.original), why))


def _is_compiled(strategy: Strategy, setup: Setup) -> bool:
    return fallback.is_users(strategy) and bool(fallback.compiled_code(strategy, setup.is_usual))


def differs_in(batch: Batch, seconds: float) -> bool:
    """Whether a strategy is found to need its Python in a batch that has not been played."""
    seated = [one.strategy for one in batch.setup.players if _is_compiled(one.strategy, batch.setup)]
    if found := _trial(batch, [*dict.fromkeys(seated)], seconds):
        _note(found[0], *found[1])
    return bool(found)


def _compare_at(setup: Setup, number: int, strategy: Strategy, seconds: float) -> str:
    """With the strategy in the place of that player."""
    players = [*with_quick_players(setup, strategy).players]
    players[number] = replace(players[number], strategy=strategy)
    batch = Batch(replace(setup, players=tuple(players)), range(_MOST_DEALS))
    found = _trial(batch, [strategy], seconds)
    has_run_its_time = isinstance(batch.error, _Enough | SystemExit)
    if not (found or has_run_its_time) and (batch.harness.fault or batch.rules_error):
        raise _CutShort
    return json.dumps(found[1] if found else [])


def _in_its_name(player: Strategy) -> list[Strategy]:
    """The strategies whose own machine code plays for it. Any other that it uses is a part of its own."""
    by_pointer = player.is_python or imagines(player) or fallback.why_slow(player)
    return [player, *(one for one in helpers(player) if by_pointer and one.function.__module__ != "__main__")]


def compare(setup: Setup) -> None:
    """Tries each user's strategy, once for each setting of its parameters, its traits and the rules."""
    for number, player in enumerate(setup.players):
        for strategy in (one for one in _in_its_name(player.strategy) if _is_compiled(one, setup)):
            table = (setup.game.fingerprint(), dict(setup.rules), len(setup.seatings[0]), setup.seed)
            setting, tried = repr((strategy.values, player.traits, table)), _tried[strategy.original]
            if setting in tried:
                continue
            seconds = max(_FIRST_SECONDS / (1 + len(tried)) ** 2, _LEAST_SECONDS)
            key = repr((fingerprint(strategy.original), place(strategy.function), setting, seconds))
            with suppress(_CutShort):
                verdict = remembered(setup.game, key, partial(_compare_at, setup, number, strategy, seconds))
                if difference := json.loads(verdict):
                    _note(strategy, *difference)
                tried.add(setting)
