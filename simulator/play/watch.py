"""Plays a batch under watch, and explains a strategy's fault in its author's terms."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace

from ..checks.strategies import compare, differs_in
from ..compiler.cache import compiling
from ..core.errors import InputError, StrategyError
from ..core.harness import RAISED
from ..core.hook_files import RuleError
from ..core.moves import load_move
from ..core.options import Option
from ..core.primitives.structs import Address, call
from ..players.fingerprint import imagines
from ..players.vetting import WRITE_TO_VIEW, place, place_of
from ..players.worlds import ImaginedFault
from .batch import Batch, Player
from .drawing import position
from .rule_faults import broken_by, cause_of, stop_in_python, stuck_in, unlike_python

_TICK = 0.05
_PLAIN_PYTHON_ALLOWANCE = 20  # how much longer a decision may take when it is played again to find the line
DECISION_LIMIT = Option("CARDSIM_DECISION_SECONDS", 5.0, "The time allowed for one decision", 0.1, 1e6)
_python_turn = threading.RLock()  # a Python player need not be safe for threads


class GameFault(StrategyError):
    """A strategy misbehaved in one game."""

    def __init__(self, message: str, deal: int, seating: int) -> None:
        super().__init__(message, deal, seating)
        self.deal, self.seating = deal, seating

    def __str__(self) -> str:
        return str(self.args[0])


class RuleFault(GameFault, RuleError):
    """A user's rule or game misbehaved in one game."""


def decision_limit() -> float:
    return float(DECISION_LIMIT.parse(os.environ.get(DECISION_LIMIT.name, DECISION_LIMIT.default)))  # type: ignore[arg-type]


def _watch(batch: Batch, seconds: float, limit: float, abandoned: Callable[[], bool]) -> bool:
    """False if one decision outlasts `limit`. Compiled code cannot be stopped, so it is left to run."""
    batch.thread = thread = threading.Thread(target=batch.play, daemon=True)
    deadline, harness, reached, ticks = time.monotonic() + seconds, batch.harness, None, 0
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
            before, reached = reached, (harness.deal, harness.seating, batch.state.moves_made)
            ticks = ticks + 1 if reached == before and not compiling.is_set() else 0
        return False
    finally:
        harness.cancelled = True


def _play_here(batch: Batch, seconds: float) -> None:
    """On the caller's thread, where pdb and Ctrl-C work."""
    timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), batch.stop_after_this_deal)
    timer.daemon = True
    timer.start()
    try:
        batch.play()
    finally:
        timer.cancel()


def again(batch: Batch, compiles: Callable[[Player], bool], plain_rules: bool = False) -> Batch:
    """The one game that a batch has come to."""
    setup = replace(batch.setup, seatings=(batch.setup.seatings[batch.harness.seating],))
    return Batch(setup, range(batch.harness.deal, batch.harness.deal + 1), compiles, plain_rules=plain_rules)


def _again_in_python(batch: Batch) -> Batch:
    """Compiled code keeps no traceback, so the game is played again with the culprit as plain Python."""
    culprit = batch.player_to_move
    if imagines(culprit.strategy):
        plain = again(batch, lambda player: True)  # all its decisions would take too long
        python = plain.lineup.code_for(culprit.strategy, compiled=False)

        def decide(compiled: Address, state: Address) -> int:
            if plain.state.moves_made < batch.state.moves_made:
                return call(compiled, state)
            plain.lineup.imagine_plainly()
            call(python, state)
            return 0

        plain.intercept(culprit.strategy, decide)
    else:
        plain = again(batch, lambda player: player is not culprit)
    _watch(plain, float("inf"), _PLAIN_PYTHON_ALLOWANCE * decision_limit(), lambda: False)
    return plain


def situation(batch: Batch) -> list[str]:
    opening = f"It was in seat {batch.state.seat} of deal {batch.harness.deal}, and saw:"
    return [opening, *(f"    {line}" for line in position(batch.setup.game, batch.state))]


def _fault(batch: Batch, where: str | None, what: str) -> GameFault:
    player = batch.player_to_move
    lines = [f"{where or place(player.strategy.function)}: {player.label} {what}", *situation(batch)]
    return GameFault("\n".join(lines), batch.harness.deal, batch.harness.seating)


def _explain(batch: Batch) -> GameFault:
    game, fault = batch.setup.game, batch.harness.fault
    if fault != RAISED:
        move = game.narrator.call(load_move(batch.state.move))
        return _fault(
            batch, None, f"made an illegal move, {move}: {' '.join(game.broken_rules[fault].splitlines())}."
        )
    plain = batch if batch.error and not isinstance(batch.error, ImaginedFault) else _again_in_python(batch)
    if game.files and not plain.error and imagines(batch.player_to_move.strategy):
        return RuleFault(unlike_python(game, batch.why_stopped), batch.harness.deal, batch.harness.seating)
    error, world = plain.error or batch.error, plain.lineup.failed_world
    if error and world:
        return _fault(batch, None, f"met a fault in a game that it imagined. {cause_of(error, game, world)}")
    if error is None:
        return _fault(batch, None, "raised an exception, but not when the game was played again.")
    if isinstance(error, AttributeError) and "has no setter" in str(error):
        return _fault(batch, place_of(error), f"broke a rule: {WRITE_TO_VIEW}.")
    kind = "used an index out of range" if isinstance(error, IndexError) else "raised an exception"
    text = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return _fault(batch, place_of(error), f"{kind}: {text}")


def _rule_fault(batch: Batch) -> RuleFault | None:
    """Finds the line of a rule that raised or is stuck, by playing the game again with plain rules."""
    plain = batch if batch.plain_rules else again(batch, lambda player: batch.compiled, plain_rules=True)
    if plain is not batch:
        _watch(plain, float("inf"), decision_limit(), lambda: False)
    message = stuck_in(plain, decision_limit()) or broken_by(plain)
    if not message and batch.rules_error:
        message = unlike_python(batch.setup.game, batch.why_stopped)
    return RuleFault(message, batch.harness.deal, batch.harness.seating) if message else None


def _play_on(batch: Batch, seconds: float, abandoned: Callable[[], bool]) -> None:
    """Raises `GameFault` only for a decision that outlasts the time limit."""
    if not batch.compiled:
        _play_here(batch, seconds)
    elif not _watch(batch, seconds, decision_limit(), abandoned):
        where = stop_in_python(batch.thread)
        raise (not where and batch.setup.game.files and _rule_fault(batch)) or _fault(
            batch,
            where,
            f"did not return from a decision within the time limit of {decision_limit():g} s. "
            f"Look for a loop that never ends, or raise {DECISION_LIMIT.name}.",
        )


def _may_be_unlike_python(batch: Batch) -> bool:
    """Whether a fault may be only that of a user's compiled code."""
    is_explained = batch.rules_error or (batch.error and not isinstance(batch.error, ImaginedFault))
    return bool(
        batch.harness.fault and not (is_explained or batch.harness.observer) and batch.lineup.may_stop
    )


def play(batch: Batch, seconds: float = float("inf"), abandoned: Callable[[], bool] = lambda: False) -> None:
    """Plays the batch's deals, or as many as start within `seconds`, as their Python would.

    Raises `GameFault`.
    """
    if batch.lineup.may_stop:
        compare(batch.setup)
        batch.lineup.refresh()
    with _python_turn if batch.setup.has_python else nullcontext():
        try:
            _play_on(batch, seconds, abandoned)
            while _may_be_unlike_python(batch):
                if not batch.lineup.is_guarded:
                    batch.rewind(batch.harness.deal)
                elif differs_in(again(batch, lambda player: True), decision_limit()):
                    batch.rewind(batch.deals.start)
                else:
                    break
                batch.lineup.guard()
                _play_on(batch, seconds, abandoned)
            _raise_any_fault(batch)
        finally:
            batch.lineup.loan.end()


def _raise_any_fault(batch: Batch) -> None:
    if batch.rules_error and not isinstance(batch.error, KeyboardInterrupt):
        raise (batch.setup.game.files and _rule_fault(batch)) or batch.rules_error
    if isinstance(batch.error, KeyboardInterrupt) or (batch.error and not batch.harness.fault):
        raise batch.error
    if batch.harness.fault:
        raise _explain(batch)
