"""Which of users' strategies play as plain Python although they ask to be compiled, and why."""

from functools import cache

from ..compiler.cache import remembered, strategy_code
from ..compiler.declining import NotCompilable
from ..core.errors import log
from ..core.primitives.structs import Address
from ..players.fingerprint import fingerprint
from ..players.places import place
from ..players.strategy import Strategy

# Each holds the reasons. Only code that differs has played games that its Python would not.
differing: dict[str, str] = {}  # by fingerprint, so that a run's notes and its workers can share it
_declined: dict[Strategy, str] = {}
_stopping: dict[tuple[Strategy, int], str] = {}  # with the key of its parameters' values
_told: dict[Strategy, str] = {}


def is_users(strategy: Strategy) -> bool:
    """Whether it is a user's code that asks to be compiled."""
    return not (strategy.is_ours or strategy.is_python)


def users_code(strategy: Strategy) -> list[Strategy]:
    return [one for one in (strategy, *strategy.helpers) if is_users(one)]


def is_declined(strategy: Strategy) -> bool:
    return strategy.original in _declined


def why_slow(strategy: Strategy) -> str:
    """Empty unless it has been found to need its Python."""
    if not is_users(strategy):
        return ""
    inlined = (fingerprint(one.original) for one in (strategy, *strategy.delegates))
    return (
        _declined.get(strategy.original)
        or _stopping.get((strategy.original, strategy.key))
        or next(filter(None, map(differing.get, inlined)), "")
    )


def uses_python(strategy: Strategy) -> bool:
    return strategy.is_python or any(map(why_slow, users_code(strategy)))


def tell(strategy: Strategy, why: str) -> None:
    """Once for a strategy, whatever its parameters."""
    line = f"{strategy.name} plays as plain Python, which is slower. {why.rstrip('.')}."
    if _told.setdefault(strategy.original, line) is line:
        log.warning(line)


def note_stop(strategy: Strategy, why: str) -> None:
    """Its compiled code raised where its Python went on."""
    why = why or f"{place(strategy.function)}: compiled, it raises an exception that its Python does not"
    tell(strategy, _stopping.setdefault((strategy.original, strategy.key), why))


def note_difference(strategy: Strategy, why: str) -> None:
    tell(strategy, differing.setdefault(fingerprint(strategy.original), why))


@cache
def _why_declined(original: Strategy, usual: bool) -> str:
    def attempt() -> str:
        try:
            strategy_code(original, usual)
        except NotCompilable as error:
            where, *rest = str(error).splitlines()
            return " ".join([where, *(line for line in rest if not line.startswith(" "))])
        return ""

    trial = ("declined", fingerprint(original), place(original.function), usual)
    return remembered(original.game, repr(trial), attempt)


def compiled_code(strategy: Strategy, usual: bool) -> Address:
    """0 if it is to play as plain Python, which is then told."""
    original = strategy.original
    if is_users(strategy) and not why_slow(strategy) and (why := _why_declined(original, usual)):
        _declined[original] = why
    if why := why_slow(strategy):
        tell(strategy, why)
        return 0
    return strategy_code(original, usual)
