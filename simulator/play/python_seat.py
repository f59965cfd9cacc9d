"""How the kernel calls a Python player. All that can be is made once, and its moves are listed compiled."""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

from ..core.game import Game
from ..core.harness import Harness, agent_at, harness_of
from ..core.moves import Move, unpacked
from ..core.primitives.structs import Address, address_of
from ..core.view import LIST_MOVES, NO_SUCH_MOVE, ask_referee
from ..players.strategy import Strategy, require_move

_unpacked = cache(unpacked)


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
    """It is called with the real game's address, or with an imagined world's."""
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
