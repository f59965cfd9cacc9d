"""Plays games as users' Python would: a compiled strategy that would choose otherwise plays as plain Python.

A trial has the strategy make each decision both ways.
"""

import ctypes
import json
import math
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..compiler.declining import why_stopped
from ..core.harness import agent_at
from ..core.primitives.structs import Address, call
from ..core.state import load_move
from ..play import fallback
from ..play.batch import Batch, Setup
from ..play.faults import has_traceback, raise_any_fault, stuck_fault
from ..play.seats import undoing
from ..play.watch import Watched, decision_limit, play_here, play_watched
from ..players.declarations import blank_memory
from ..players.fingerprint import fingerprint
from ..players.places import place, place_of
from ..players.strategy import Strategy
from .trials import SECONDS, trial_deals, try_once, with_quick_players

_DIFFERS, _STOPS = "differs", "stops"
_python_turn = threading.RLock()  # a Python player need not be safe for threads


class _Enough(BaseException):
    """Ends a batch. A strategy's own `except Exception` lets it pass."""


class _CutShort(Exception):
    """A fault ended the trial, so it vouches for nothing."""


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
    undo, code = undoing(address), batch.seats.code_for(strategy, True)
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
        return 0, [_STOPS, why_stopped(strategy.functions)]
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
    """The first difference. The `seconds` are the processor's, and stretch a little to finish one game."""
    found: list[tuple[Strategy, list[str]]] = []
    decisions = 0

    def decide(strategy: Strategy, code: Address, address: Address) -> int:
        nonlocal decisions
        chose, difference = _decide_both_ways(batch, strategy, address)
        if difference and not batch.error:
            found.append((strategy, difference))
        decisions += 1
        has_played = batch.played or batch.harness.seating
        if difference or time.thread_time() > (seconds if has_played else max(seconds, SECONDS / 4)):
            raise _Enough
        return chose

    for strategy in strategies:
        batch.intercept(strategy, partial(decide, strategy))
    thread = Watched(np.errstate(all="ignore")(batch.play), lambda: decisions)
    try:
        thread.ends(seconds + SECONDS)  # Python may never return
    finally:
        batch.harness.cancelled = True
        thread.stop()
    return found[0] if found else None


def _note(strategy: Strategy, kind: str, why: str) -> None:
    (fallback.note_stop if kind == _STOPS else fallback.note_difference)(strategy, why)


def _is_compiled(strategy: Strategy, setup: Setup) -> bool:
    return fallback.is_users(strategy) and bool(fallback.compiled_code(strategy, setup.is_usual))


def _compare_at(setup: Setup, number: int, strategy: Strategy, share: float) -> str:
    """With the strategy in the place of that player."""
    players = [*with_quick_players(setup, strategy).players]
    players[number] = replace(players[number], strategy=strategy)
    batch = Batch(replace(setup, players=tuple(players)), trial_deals())
    if found := _trial(batch, [strategy], share * SECONDS):
        return json.dumps(found[1])
    has_run_its_time = isinstance(batch.error, _Enough | SystemExit)
    if not has_run_its_time and (batch.harness.fault or batch.rules_error):
        raise _CutShort
    return ""


def _in_its_name(player: Strategy) -> list[Strategy]:
    """The strategies whose own machine code plays for it. Any other that it uses is a part of its own."""
    by_pointer = player.is_python or player.imagines or fallback.why_slow(player)
    return [player, *(one for one in player.helpers if by_pointer and one.function.__module__ != "__main__")]


def compare_strategies(setup: Setup) -> None:
    """Tries each user's strategy, once for each setting of its parameters, its traits and the rules."""
    for number, player in enumerate(setup.players):
        for strategy in (one for one in _in_its_name(player.strategy) if _is_compiled(one, setup)):
            table = (setup.game.fingerprint(), dict(setup.rules), len(setup.seatings[0]), setup.seed)
            setting = repr((strategy.values, player.traits, table))
            code = fingerprint(strategy.original), place(strategy.function)
            trial = partial(_compare_at, setup, number, strategy)
            with suppress(_CutShort):
                if verdict := try_once(setup.game, strategy.original, setting, code, trial):
                    _note(strategy, *json.loads(verdict))


def _needs_python(batch: Batch) -> bool:
    """Whether a strategy is found to, in the game that has gone wrong."""
    seated = [one.strategy for one in batch.setup.players if _is_compiled(one.strategy, batch.setup)]
    if found := _trial(batch.again(), [*dict.fromkeys(seated)], decision_limit()):
        _note(found[0], *found[1])
    return bool(found)


def _rewinds(batch: Batch) -> bool:
    """Whether a fault may be only that of a user's compiled code. If so, the batch is ready to play on."""
    is_explained = batch.rules_error or has_traceback(batch)
    if not batch.harness.fault or is_explained or batch.harness.observer or not batch.seats.may_stop:
        return False
    if batch.seats.is_guarded and not _needs_python(batch):
        return False
    batch.rewind(batch.deals.start if batch.seats.is_guarded else batch.harness.deal)
    batch.seats.guard()
    return True


def play_checked(batch: Batch, seconds: float = math.inf, abandoned: Callable[[], bool] = bool) -> Batch:
    """Plays the batch's deals, or as many as start within `seconds`. Raises `GameFault`."""

    def play_on() -> None:
        if not batch.compiled:
            play_here(batch, seconds)
        elif stuck := play_watched(batch, decision_limit(), seconds, abandoned):
            raise stuck_fault(batch, stuck)

    if batch.seats.may_stop:
        compare_strategies(batch.setup)
        batch.seats.refresh()
    with _python_turn if batch.setup.has_python else nullcontext():
        try:
            play_on()
            while _rewinds(batch):
                play_on()
            raise_any_fault(batch)
        finally:
            batch.seats.loan.end()
    return batch
