"""Machine code for a game and for a strategy, with numba's complaints put in the author's terms."""

import linecache
import re
from functools import cache
from pathlib import Path

from .errors import StrategyError
from .fingerprint import fingerprint, own_functions
from .game import Game
from .machine import ObjectCode
from .native import native
from .strategy import Strategy
from .structs import Address
from .vetting import NOT_REPRODUCIBLE, WRITE_TO_VIEW, place, vet

_RETURN_A_MOVE = "every path through a strategy must return a move made by one of the game's helpers"
_PLAIN_WORDS = {
    r"require_move|Can't unify return type(?s:.*)Move": _RETURN_A_MOVE,
    r"(?:lowering|setattr)[^\n]*\b(?:View|Rules)\b": WRITE_TO_VIEW,
    r"make_move": "a move takes whole numbers; use // and not / to divide",
    r"Unknown attribute '(\w+)' of type View": r"the view has no `\1`. See docs/strategy-api.md",
    r"'(\w+)' (?:of type|was not found in) [Rr]ecord": r"the memory declares no `\1`",
    r"Invalid use of (?:int64|bool) with parameters": "a number is called like a function; drop the ()",
    r"Untyped global name '(\w+)'": r"`\1` is not a number, a tuple, a NumPy array or a plain function",
    r"NameError: (name '\w+' is not defined)": r"\1",
    r"Type of variable '\$\w*call": "numba trips over := in a condition; assign on a line of its own",
    r"setitem\(readonly array": "a global array is read-only. Keep what changes in a Memory",
}
_NOISE = re.compile(r"Failed in |During: |There are \d+ candidate")


@cache
def kernel_code(game: Game) -> Address:
    return native(game.kernel, game.name, "kernel", f"the {game.title} engine")


def _reason(message: str) -> str:
    for pattern, words in _PLAIN_WORDS.items():
        if found := re.search(pattern, message):
            return found.expand(words)
    opening = re.split(r'File "|There are \d+ candidate', message)[0]
    lines = [line.strip() for line in opening.splitlines() if line.strip() and not _NOISE.match(line.strip())]
    return re.sub(r" at 0x\w+", "", " ".join(lines[:4]))[:400].rstrip(".")


def _place(strategy: Strategy, message: str) -> str:
    """numba names the innermost place first, by a path that may be relative."""
    own = {Path(function.__code__.co_filename).resolve() for function in own_functions(strategy)}
    for name, line in re.findall(r'(?:File "|" at )([^"\n]+)(?:", line | \()(\d+)', message):
        path = Path(name).resolve()
        if path in own:
            linecache.checkcache(str(path))
            return f"{path}, line {line}:\n    {linecache.getline(str(path), int(line)).strip()}\n"
    return f"{place(strategy.function)}: "


def _refuse_outside_state(strategy: Strategy, compiled: ObjectCode) -> None:
    where = place(strategy.function)
    if any("random_state" in name for name in compiled.imports):
        raise StrategyError(
            f"{where}: with NumPy's or Python's random numbers {NOT_REPRODUCIBLE}. Use `rng`."
        )
    if "numba_gil_ensure" in compiled.imports:
        raise StrategyError(f"{where}: it calls back into Python, which cannot be compiled. Try --no-jit.")


@cache
def strategy_code(strategy: Strategy) -> Address:
    vet(strategy, True)
    try:
        return native(
            strategy.entry,
            strategy.game.name,
            fingerprint(strategy),
            f"the strategy {strategy.name}",
            lambda compiled: _refuse_outside_state(strategy, compiled),
        )
    except StrategyError:
        raise
    except Exception as error:  # numba reports what it cannot compile in many ways
        message = re.sub(r"\x1b\[[\d;]*m", "", str(error))
        raise StrategyError(
            f"{_place(strategy, message)}numba cannot compile this: {_reason(message) or repr(error)}."
        ) from error
