"""Puts a fault of a user's rule or game in its author's terms. The batches here have plain rules."""

import ctypes
import sys
import threading
import traceback

from ..core.game import Game
from ..core.harness import harness_of
from ..core.hook_files import RuleError
from ..core.moves import load_move, unpacked
from ..core.state import State
from ..players.vetting import innermost_place, place_of
from ..user_rules.legal_moves import NoLegalMove
from ..user_rules.steps import EndlessTurn
from .batch import Batch
from .drawing import position

UNLIKE_PYTHON = "Compiled, it would not play as its Python does. Change it, or add --no-jit, which is slow."


def interrupt(thread: threading.Thread, error: type[BaseException]) -> None:
    if thread.is_alive() and thread.ident:
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident), ctypes.py_object(error))


def _told(batch: Batch, what: str) -> str:
    try:
        table = position(batch.setup.game, batch.state)
    except (RuleError, IndexError, ValueError):  # the fault may have left nothing that can be drawn
        table = []
    where = f"It was in deal {batch.harness.deal}{', at:' if table else '.'}"
    return "\n".join([what, where, *(f"    {line}" for line in table)])


def stop_in_python(thread: threading.Thread | None) -> str | None:
    """The line of users' Python at which the thread is, if any. It is then stopped."""
    frame = sys._current_frames().get(thread.ident or 0) if thread else None
    where = innermost_place(reversed([*traceback.walk_stack(frame)])) if frame else None
    if thread and where:
        interrupt(thread, SystemExit)
    return where


def stuck_in(batch: Batch, seconds: float) -> str:
    """Empty unless the batch is still in a rule."""
    if not (where := stop_in_python(batch.thread)):
        return ""
    return _told(batch, f"{where}: this did not end within {seconds:g} s. Look for a loop that never ends.")


def _places(game: Game, kind: str, name: str = "") -> str:
    return " and ".join(hook.place for hook in game.hooks(kind) if name in ("", hook.name))


def _no_legal_move(game: Game, state: State) -> str:
    own, steps = harness_of(state).own_offers, game.base.steps
    count = 0 if state.asker or game.file else steps.move_count(state)
    moves = [steps.move_at(state, number) for number in range(count)]
    moves += map(unpacked, own.moves[: own.count])
    rules = dict.fromkeys(game.broken_rules[game.steps.fault_of(state, move)] for move in moves)
    if not rules:
        where = _places(game, "offer") or game.files[state.asker - 1].typed
        return f"{where}: no move is offered, so seat {state.seat} has no legal move."
    every = " and ".join(" ".join(rule.splitlines()) for rule in rules)
    return f"Seat {state.seat} has no legal move. Each is forbidden by: {every}."


def cause_of(error: BaseException, game: Game, state: State) -> str:
    """`state` is the real one, or one that a player imagined."""
    if isinstance(error, NoLegalMove):
        return _no_legal_move(game, state)
    if isinstance(error, EndlessTurn):
        move = game.narrator.call(load_move(state.move))
        where = _places(game, "move", move.partition("(")[0])
        what = f"the turn never ends: it has had over 1,000 moves, the last {move}. Call table.end_turn()."
        return f"{where}: {what}"
    kind = "an index is out of range" if isinstance(error, IndexError) else type(error).__name__
    text = str(error) if isinstance(error, RuleError) else f"{kind}: {error}"
    return ": ".join(filter(None, [place_of(error), text]))


def unlike_python(game: Game, why: str) -> str:
    """The refusal of rules whose compiled code stops where their Python goes on."""
    hooks = "; ".join(hook.place for hook in game.hooks() if hook.kind != "scene")
    why = why or f"{hooks}: one of these raises an exception when compiled, but not as plain Python"
    return f"{why.rstrip('.')}. {UNLIKE_PYTHON}"


def broken_by(batch: Batch) -> str:
    """Empty if the rules raised nothing."""
    return (
        _told(batch, cause_of(batch.rules_error, batch.setup.game, batch.state)) if batch.rules_error else ""
    )
