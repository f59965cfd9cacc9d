"""Lets a view tell which rule files and options are in play, though its type is the same under any."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ..core.description import Rules
from ..core.game import Game
from ..core.harness import harness_of
from ..core.view import GameView
from ..primitives.structs import Struct, address_of, size_of, struct_of, word_at


class RuledTable(NamedTuple):
    game: Game
    rules: Rules
    players: int


TABLES: dict[int, RuledTable] = {}  # by their marks


def with_mark(state_type: type[Struct]) -> Any:
    return struct_of("MarkedState", {"mark": int}, state_type)


def marking(game: Game, lay_first: Callable[[Any, Rules], None]) -> Callable[[Any, Rules], None]:
    """A `lay` that marks each state. Copies and imagined worlds then carry the mark too."""

    def lay(state: Any, rules: Rules) -> None:
        lay_first(state, rules)
        state.mark = hash((game, repr(dict(rules)), state.players))
        TABLES[state.mark] = RuledTable(game, dict(rules), state.players)

    return lay


def mark_of(view: GameView[Any]) -> int:
    """0 at a table without users' files."""
    state = view._state
    return word_at(address_of(state) + size_of(view.STATE)) if harness_of(state).has_hooks else 0
