"""Plays a batch under watch, and explains a strategy's fault in its author's terms."""

import os
import threading
import time
from collections.abc import Callable
from dataclasses import replace

from ..core.harness import RAISED
from ..core.moves import load_move
from ..errors import InputError, StrategyError
from ..loading.user_files import place_of
from ..options import Option
from ..players.vetting import WRITE_TO_VIEW, place
from .batch import Batch

_TICK = 0.05
_PLAIN_PYTHON_ALLOWANCE = 20  # how much longer a decision may take when it is played again to find the line
_LENIENT = "Does it divide a NumPy number by zero, or use a whole number of over 64 bits?"
DECISION_LIMIT = Option("CARDSIM_DECISION_SECONDS", 5.0, "The time allowed for one decision", 0.1, 1e6)


class GameFault(StrategyError):
    """A strategy misbehaved in one game."""

    def __init__(self, message: str, deal: int, seating: int) -> None:
        super().__init__(message, deal, seating)
        self.deal, self.seating = deal, seating

    def __str__(self) -> str:
        return str(self.args[0])


def decision_limit() -> float:
    return float(DECISION_LIMIT.parse(os.environ.get(DECISION_LIMIT.name, DECISION_LIMIT.default)))  # type: ignore[arg-type]


def _watch(batch: Batch, seconds: float, limit: float, abandoned: Callable[[], bool]) -> bool:
    """False if one decision outlasts `limit`. Compiled code cannot be stopped, so it is left to run."""
    thread = threading.Thread(target=batch.play, daemon=True)
    deadline, table, position, ticks = time.monotonic() + seconds, batch.table, None, 0
    thread.start()
    try:
        # Counting ticks, and not the clock, keeps a suspended process from looking stuck.
        while ticks * _TICK < limit:
            thread.join(_TICK)
            if not thread.is_alive():
                return True
            if abandoned():
                raise InterruptedError
            if time.monotonic() > deadline:
                batch.stop_after_this_deal()
            before, position = position, (table.deal, table.seating, table.moves_made)
            ticks = ticks + 1 if position == before else 0
        return False
    finally:
        table.cancelled = True


def _play_here(batch: Batch, seconds: float) -> None:
    """On the caller's thread, where pdb and Ctrl-C work."""
    timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), batch.stop_after_this_deal)
    timer.daemon = True
    timer.start()
    try:
        batch.play()
    finally:
        timer.cancel()


def _alone(batch: Batch) -> Batch:
    """The game that a batch has come to, with the player to move as plain Python."""
    table = batch.table
    setup = replace(batch.setup, seatings=(batch.setup.seatings[table.seating],))
    culprit = batch.player_to_move
    return Batch(setup, range(table.deal, table.deal + 1), jit=lambda player: player is not culprit)


def _find_exception(batch: Batch) -> BaseException | None:
    """Compiled code keeps no traceback, so the game is played again."""
    again = _alone(batch)
    _watch(again, float("inf"), _PLAIN_PYTHON_ALLOWANCE * decision_limit(), lambda: False)
    return again.error


def situation(batch: Batch) -> list[str]:
    table = batch.table
    position = batch.setup.game.narration.position(table)
    return [
        f"It was in seat {table.seat} of deal {table.deal}, and saw:",
        *(f"    {line}" for line in position),
    ]


def _fault(batch: Batch, where: str | None, what: str) -> GameFault:
    player = batch.player_to_move
    lines = [f"{where or place(player.strategy.function)}: {player.label} {what}", *situation(batch)]
    return GameFault("\n".join(lines), batch.table.deal, batch.table.seating)


def _explain(batch: Batch) -> GameFault:
    game, table = batch.setup.game, batch.table
    if table.fault != RAISED:
        move = game.narration.move(table, load_move(table.move))
        return _fault(batch, None, f"made an illegal move, {move}: {game.broken_rules[table.fault]}.")
    error = batch.error or _find_exception(batch)
    if error is None:
        return _fault(batch, None, f"raised an exception when compiled, but not as plain Python. {_LENIENT}")
    if isinstance(error, AttributeError) and "has no setter" in str(error):
        return _fault(batch, place_of(error), f"broke a rule: {WRITE_TO_VIEW}.")
    kind = "used an index out of range" if isinstance(error, IndexError) else "raised an exception"
    text = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return _fault(batch, place_of(error), f"{kind}: {text}")


def play_compiled(
    batch: Batch, seconds: float = float("inf"), abandoned: Callable[[], bool] = lambda: False
) -> None:
    """Raises `GameFault` only for a decision that outlasts the time limit."""
    if not _watch(batch, seconds, decision_limit(), abandoned):
        raise _fault(
            batch,
            None,
            f"did not return from a decision within the time limit of {decision_limit():g} s. "
            f"Look for a loop that never ends, or raise {DECISION_LIMIT.name}.",
        )


def play(batch: Batch, seconds: float = float("inf"), abandoned: Callable[[], bool] = lambda: False) -> None:
    """Plays the batch's deals, or as many as start within `seconds`. Raises `GameFault`."""
    if batch.compiled:
        play_compiled(batch, seconds, abandoned)
    else:
        _play_here(batch, seconds)
    if isinstance(batch.error, KeyboardInterrupt) or (batch.error and not batch.table.fault):
        raise batch.error
    if batch.table.fault:
        raise _explain(batch)
