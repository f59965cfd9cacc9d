"""A player that stays plain Python, whatever it uses, while the rest of the table is compiled."""

import ctypes
import inspect
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from types import FunctionType, MethodType
from typing import Any

from ..core.errors import StrategyError
from ..core.game import Game
from ..core.harness import Binding, Harness, agent_at, harness_of
from ..core.primitives.hints import Role, role_of
from ..core.primitives.structs import Address, address_of
from ..core.state import Move, unpacked
from ..core.view import LIST_MOVES, NO_SUCH_MOVE, ask_referee
from .dependencies import Use, is_library, uses
from .strategy import OPTIONAL_ARGUMENTS, Strategy, declared_classes, require_move

_MOST_ITEMS = 100  # of a list or dict that is searched for strategies
_unpacked = cache(unpacked)


def _is_own(module: str | None, home: str) -> bool:
    path = str(getattr(sys.modules.get(module or ""), "__file__", ""))
    is_installed = is_library(module) or "site-packages" in path
    return role_of(module) is Role.USER and (not is_installed or module == home)


def _parts(value: Any, home: str) -> Iterator[Any]:
    if isinstance(value, partial):
        yield from (value.func, value.args, value.keywords)
    elif isinstance(value, MethodType):
        yield from (value.__func__, value.__self__)
    elif isinstance(value, list | tuple | dict):
        if len(value) <= _MOST_ITEMS:
            yield from value.values() if isinstance(value, dict) else value
    elif isinstance(value, type):
        if _is_own(value.__module__, home):
            yield from (*value.__bases__, *vars(value).values())
    elif _is_own(type(value).__module__, home):
        yield from (type(value), *getattr(value, "__dict__", {}).values())


@dataclass(frozen=True, eq=False, kw_only=True)
class PythonStrategy(Strategy):
    """Its `function` only says where it is written. `player` is what is called."""

    player: Callable[..., Move]
    digest: str = field(default_factory=lambda: uuid.uuid4().hex)  # of its files, if it has any

    is_python = True
    is_ours = is_built_in = False

    @property
    def name(self) -> str:
        named = getattr(self.player, "strategy", None) or getattr(self.player, "func", self.player)
        name = named.name if isinstance(named, Strategy) else getattr(named, "__name__", type(named).__name__)
        return str(name).strip("<>")

    @cached_property
    def arguments(self) -> list[str]:
        return _wanted_by(self.player)

    @cached_property
    def key(self) -> int:
        return hash((id(self.player), repr(self.values)))

    @cached_property
    def _reached(self) -> tuple[dict[FunctionType, list[Use]], list[Strategy]]:
        """Its author's own functions, and the strategies that they or its attributes name."""
        functions, marked, home = {}, [], self.function.__module__
        seen: dict[int, Any] = {}
        waiting: list[Any] = [self.player]
        while waiting:
            if id(value := waiting.pop()) in seen:
                continue
            seen[id(value)] = value
            if not isinstance(value, FunctionType):
                waiting += _parts(value, home)
            elif isinstance(other := getattr(value, "strategy", None), Strategy):
                marked.append(other)
                waiting += [other.player] if isinstance(other, PythonStrategy) else []
            elif _is_own(value.__module__, home):
                functions[value] = list(uses(value))
                waiting += [use.value for use in functions[value]]
        return functions, marked

    @cached_property
    def functions(self) -> dict[FunctionType, list[Use]]:
        return self._reached[0]

    def _named(self) -> Iterable[Strategy]:
        named = self._reached[1]
        return [*named, *(other for one in named if not one.is_python for other in one.delegates)]

    @cached_property
    def _decide_with(self) -> Callable[[Any, Binding], Move]:
        return lambda view, binding: self.call_for(view, agent_at(harness_of(view._state).agent), binding)()


def _wanted_by(player: Callable[..., Move]) -> list[str]:
    wanted = [name for name in list(inspect.signature(player).parameters)[1:] if name in OPTIONAL_ARGUMENTS]
    wanted = [name for name in wanted if name not in getattr(player, "keywords", ())]
    inspect.signature(player).bind("view", **dict.fromkeys(wanted))
    return wanted


def _function_of(player: Any) -> FunctionType:
    while not isinstance(player := inspect.unwrap(player), FunctionType):
        inner = player.func if isinstance(player, partial) else getattr(player, "__func__", None)
        player = inner or type(player).__call__
        if inspect.ismethoddescriptor(player):
            raise TypeError("it is not written in Python")
    return player


def python_strategy(game: Game, player: Callable[..., Move]) -> PythonStrategy:
    try:
        if isinstance(player, type):
            raise TypeError("it is a class, and not an object of one")
        function, wanted = _function_of(player), _wanted_by(player)
    except (TypeError, ValueError) as error:
        raise StrategyError(
            f"{getattr(player, '__name__', type(player).__name__)} cannot be a player: {error}. "
            f"A player is called with the view, then any of: {', '.join(OPTIONAL_ARGUMENTS)}."
        ) from None
    return PythonStrategy(game, function, *declared_classes(game, function, wanted), player=player)


class _QuickMoves:
    _listed: list[int] | None  # packed

    def __init__(self, state: Any, owner: object) -> None:
        self._state, self._address = state, address_of(state)
        self._harness, self._allowed = harness_of(state), harness_of(state).allowed.moves
        self._owner = owner  # of its memory, since a player may keep its view

    def _list(self) -> list[int]:
        self._listed = self._allowed[: ask_referee(self._harness, self._address, LIST_MOVES)]
        return self._listed

    @property
    def legal_move_count(self) -> int:
        return len(self._listed or self._list())

    def legal_move(self, number: int) -> Move:
        listed = self._listed or self._list()
        if not 0 <= number < len(listed):
            raise IndexError(NO_SUCH_MOVE)
        return _unpacked(listed[number])

    def is_legal(self, move: Move) -> bool:
        return move in map(_unpacked, self._listed or self._list())


@cache
def _quick_view_type(game: Game) -> Any:
    return type("View", (_QuickMoves, game.view_type), {})


def python_entry(strategy: Strategy, game: Game, real: Harness, owner: object) -> Callable[[int], int]:
    """What the kernel calls, with the real game's address or a world's. All that can be is made once."""
    base, remembers = game.base, "memory" in strategy.arguments

    @cache
    def place_at(address: Address) -> tuple[Any, Harness, Any, dict[Address, Callable[[], Move]]]:
        view = _quick_view_type(base)(base.view_type.STATE.from_address(address), owner)  # type: ignore[attr-defined]
        chosen = (ctypes.c_int64 * len(Move._fields)).from_address(address_of(view._state.move))
        return view, view._harness, chosen, {}

    def entry(address: Address) -> int:
        if real.cancelled:
            return 0
        view, harness, chosen, calls = place_at(address)
        view._listed, seated = None, harness.agent
        # In a batch of environments, one agent has another memory for each game.
        key = agent_at(seated).bindings[0].memory if remembers else seated
        if key not in calls:
            calls[key] = strategy.call_for(view, agent_at(seated), agent_at(seated).bindings[0])
        move = calls[key]()
        chosen[:] = move if type(move) is Move else require_move(move)
        return 1

    return entry
