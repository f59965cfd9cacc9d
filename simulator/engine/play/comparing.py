"""Plays a user's strategy as plain Python and compiled, and tells of the first decision that differs."""

import threading
import time

import numpy as np

from ..compile.cache import remembered
from ..core.moves import Move
from ..players.fingerprint import fingerprint
from ..players.strategy import Strategy
from ..players.vetting import place, place_of
from . import watch
from .batch import Batch, Setup
from .hazards import looking_for_hazards
from .rule_faults import interrupt

_MOST_DEALS = 50
_GRACE_SECONDS = 0.3  # for the decision that is under way when the time is up


class _Enough(BaseException):
    """Ends a batch. A strategy's own `except Exception` lets it pass."""


def _play_plain(
    setup: Setup, strategy: Strategy, deals: range, seconds: float
) -> tuple[list[Move | None], Batch]:
    """The strategy's moves, for as long as there is time. The other players stay compiled."""
    batch = Batch(setup, deals, jit=lambda player: player.strategy.original is not strategy)
    moves: list[Move | None] = []

    def note(move: Move | None) -> None:
        if not isinstance(batch.error, _Enough):
            moves.append(move)
        if move and time.thread_time() > seconds:
            raise _Enough

    batch.after_decisions(strategy, note)
    thread = threading.Thread(target=np.errstate(all="ignore")(batch.play), daemon=True)
    thread.start()
    try:
        patience, before = seconds + _GRACE_SECONDS, -1
        while thread.is_alive() and len(moves) > before:
            before = len(moves)
            thread.join(patience)
            patience = _GRACE_SECONDS
    finally:
        batch.harness.cancelled = True
        interrupt(thread, _Enough)
    return list(moves), batch


def _cause(batch: Batch, strategy: Strategy, seconds: float) -> list[str]:
    """Plays the game again up to the same decision, with each operation watched."""
    again = watch.again(batch, lambda player: player.strategy.original is not strategy)
    deadline = time.monotonic() + seconds

    def stop_there(move: Move | None) -> None:
        if again.state.moves_made >= batch.state.moves_made or time.monotonic() > deadline:
            raise _Enough

    again.after_decisions(strategy, stop_there)
    with looking_for_hazards(strategy) as hazards, np.errstate(all="ignore"):
        again.play()
    return [f"A likely cause is at {hazard}" for hazard in hazards.likeliest()]


def _told(batch: Batch, strategy: Strategy, compiled: Move | None, plain: Move | BaseException) -> list[str]:
    def does(choice: Move | BaseException | None) -> str:
        if isinstance(choice, Move):
            return f"chose {batch.setup.game.narrator.call(choice)}"
        if choice is None:
            return "raised an exception"
        return f"raised {type(choice).__name__} ({choice}) at {place_of(choice) or 'a line of a library'}"

    return [
        f"{place(strategy.function)}: compiled, {strategy.name} does not play as its Python says. "
        f"Compiled, it {does(compiled)}; as plain Python (--no-jit), it {does(plain)}.",
        *watch.situation(batch),
    ]


def _compare(setup: Setup, strategy: Strategy, seconds: float) -> str:
    expected, plain = _play_plain(setup, strategy, range(_MOST_DEALS), seconds)
    if not expected:
        return ""
    batch, waiting, lines = Batch(setup, range(_MOST_DEALS)), expected[::-1], []

    def compare(move: Move | None) -> None:
        wanted = waiting.pop()
        if move != wanted:
            lines.extend(_told(batch, strategy, move, wanted or plain.error or Exception()))
        if lines or not waiting:
            raise _Enough

    batch.after_decisions(strategy, compare)
    watch.play_compiled(batch)
    return "\n".join([*lines, *_cause(batch, strategy, 3 * seconds + 1)]) if lines else ""


def first_difference(setup: Setup, strategy: Strategy, seconds: float) -> str:
    """Empty if there is none in the first deals, of which plain Python plays `seconds` worth."""
    players = [(fingerprint(one.strategy.original), one.strategy.values, one.traits) for one in setup.players]
    trial = (place(strategy.function), seconds, players, dict(setup.rules), setup.seatings, setup.seed)
    return remembered(setup.game, repr(trial), lambda: _compare(setup, strategy.original, seconds))
