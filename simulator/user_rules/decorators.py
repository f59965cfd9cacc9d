"""What a user's file declares: options, traits, state and hooks."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from types import FunctionType
from typing import Any, Protocol, TypeVar, overload

from ..core.hook_files import DECLARED, TAKES, Hook, HookFile, RuleError
from ..core.options import switch
from ..core.state import Move
from ..players.declarations import Memory, Number, Params, param
from .moves import MOST_ARGUMENTS, maker_of

F = TypeVar("F", bound=Callable[..., Any])
_loading: ContextVar[tuple[HookFile, str] | None] = ContextVar("loading", default=None)


class MoveMaker(Protocol):
    """What the name of a move stands for."""

    kind: int

    def __call__(self, *arguments: int) -> Move: ...

    def arguments(self, move: Move) -> tuple[int, ...]:
        """Those that a move of this kind was made from."""

    def when(self, function: F) -> F:
        """Returns True if the move may be made now. It may take any of the move's arguments."""


class Options(Params):
    """The base of a file's rule options. Each is a line such as `target: int = option(9, 1, 99)`."""


class Traits(Params):
    """The base of options that each player has a value of, as in `-s greedy:head_start=5`."""


class State(Memory):
    """The base of what a game keeps: its zones and counts, and any plain fields such as `ints(6)`."""


def option(
    default: Number,
    low: float | str | None = None,
    high: float | None = None,
    help: str = "",
    *,
    says: str | tuple[str, str] | None = None,
) -> Number:
    """Declares an option or a trait: `option(1, 1, 12, "help")`, or `option(False, "help")`.

    `says` is what reports put after "with": `"wilds from {} up"`, or `("a peek", "no peek")` for a bool.
    """
    if isinstance(low, str):
        return option(default, help=low, says=says)
    if not isinstance(default, bool) and (
        low is None or high is None or not isinstance(default, int | float)
    ):
        raise RuleError('An option is a number with its range, as in option(1, 1, 12, "help"), or a bool.')
    declared: Any = param(default, low, high, " ".join(str(help).split()))
    return replace(declared, phrases={} if says is None else _phrases(default, says))  # type: ignore[no-any-return]


def _phrases(default: object, says: object) -> dict[str, str]:
    match default, says:
        case bool(), (str(on), str(off)) if on.split() and off.split() and on.split() != off.split():
            return switch(" ".join(on.split()), " ".join(off.split()))
        case bool(), _:
            raise RuleError('A bool says two phrases, for on and off, as in says=("a peek", "no peek").')
        case _, str(phrase) if "{}" in phrase or "{%}" in phrase:
            return {"": " ".join(phrase.split())}
    raise RuleError('A number says one phrase, with {} for its value, as in says="wilds from {} up".')


def _checked(kind: str, function: Any, move: Hook | None = None) -> Hook:
    function = getattr(function, "py_func", function)
    if not isinstance(function, FunctionType) or function.__module__ == maker_of.__module__:
        raise RuleError(f"Write the decorator `{kind}`, with no brackets, above a plain function.")
    hook, arguments = Hook(kind, function, move), inspect.signature(function).parameters.values()
    if any(one.kind > one.POSITIONAL_OR_KEYWORD or one.default is not one.empty for one in arguments):
        raise RuleError(f"{hook.name}() may take only plain arguments, with no defaults.")
    of_move = move.own_arguments if move else []
    unknown = [name for name in hook.own_arguments if name not in of_move]
    if unknown and kind not in ("move", "view"):
        known = ", ".join(("table", *DECLARED, *TAKES[kind], *of_move))
        raise RuleError(f"{hook.name}() takes `{unknown[0]}`, but a {kind} hook may take only: {known}.")
    if kind == "move" and len(unknown) > MOST_ARGUMENTS:
        raise RuleError(f"The move {hook.name}() may take at most {MOST_ARGUMENTS} arguments of its own.")
    if kind == "value" and "seat" not in hook.arguments:
        raise RuleError(f"{hook.name}() must take `seat`, and return that seat's chance of winning.")
    if kind == "payoff" and "seat" not in hook.arguments:
        raise RuleError(f"{hook.name}() must take `seat`, and return what that seat takes away.")
    if kind == "score" and "score" not in hook.arguments:
        raise RuleError(f"{hook.name}() must take `score`, and return the score as it should be.")
    return hook


@contextmanager
def filling(file: HookFile, game: str) -> Iterator[None]:
    """While a rule file runs. Imported from anywhere else, it only gives its moves and helpers."""
    token = _loading.set((file, game))
    try:
        yield
    finally:
        _loading.reset(token)


def refuse_in_rule_file(title: str) -> None:
    """A second game would take the file's hooks for its own, and they would never be called."""
    if loading := _loading.get():
        raise RuleError(
            f"This defines the game {title}, but the game in play is {loading[1]}. "
            "A file given to --with may import only the file of the game in play."
        )


class Hooks:
    """The decorators. A hook takes, by name, those that it needs of the arguments that its kind may take."""

    def __init__(self, game: str = "") -> None:
        self._game = game

    def _file(self) -> HookFile:
        file, game = _loading.get() or (HookFile(), self._game)
        if self._game not in ("", game):
            raise RuleError(f"This is a rule for {self._game}, not for {game}.")
        return file

    def _add(self, kind: str, function: F, move: Hook | None = None, order: int = 0) -> F:
        self._file().hooks.append(replace(_checked(kind, function, move), order=order))
        return function

    def forbid(self, function: F) -> F:
        """Returns True for a move that may not be made."""
        return self._add("forbid", function)

    def move(self, function: Callable[..., None]) -> MoveMaker:
        """Declares a new move, and does it. Its name then makes the move, from its own arguments."""
        self._add("move", function)
        hook = _checked("move", function)
        maker: MoveMaker = maker_of(hook)
        maker.when = partial(self._add, "when", move=hook)  # type: ignore[method-assign]
        return maker

    def offer(self, function: F) -> F:
        """Calls `table.offer` with each new move that is legal now."""
        return self._add("offer", function)

    def before_move(self, function: F) -> F:
        """May take notes before a move is made."""
        return self._add("before_move", function)

    def after_move(self, function: F) -> F:
        """Acts once a move's cards have moved, and before the turn passes."""
        return self._add("after_move", function)

    def after_deal(self, function: F) -> F:
        """Acts before the first turn of each round."""
        return self._add("after_deal", function)

    def before_turn(self, function: F) -> F:
        """Acts before the first decision of each turn."""
        return self._add("before_turn", function)

    def after_turn(self, function: F) -> F:
        """Acts as the turn passes."""
        return self._add("after_turn", function)

    @overload
    def score(self, function: F) -> F: ...
    @overload
    def score(self, *, order: int) -> Callable[[F], F]: ...
    def score(self, function: Any = None, *, order: int = 0) -> Any:
        """Returns a seat's score for the round. Of several, one with a higher `order` comes later."""
        if not isinstance(order, int) or isinstance(function, int):
            raise RuleError("Give a score hook its order as in @rule.score(order=1), with a whole number.")
        add = partial(self._add, "score", order=order)
        return add if function is None else add(function)

    def after_round(self, function: F) -> F:
        """Acts once a round is scored, and before the match is judged."""
        return self._add("after_round", function)

    def resample(self, function: F) -> F:
        """Deals again all that this file keeps and `seat` cannot know."""
        return self._add("resample", function)

    def value(self, function: F) -> F:
        """Returns a seat's rough chance of winning, or -1 if that must wait for the round's end."""
        return self._add("value", function)

    def measure(self, function: F) -> F:
        """Returns a number for the log: for each move, for each seat at the end, or for the game."""
        return self._add("measure", function)
