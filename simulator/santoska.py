"""Everything that a strategy or a house rule for Santoska may use. Public."""

from collections.abc import Callable
from typing import Annotated

from .core.state import NOBODY, Move
from .core.streams import Random
from .games.santoska.boards import WIDTH as _WIDTH
from .games.santoska.game import GAME as _GAME
from .games.santoska.moves import (
    ARRIBA,
    CARRY_ON,
    DRAW,
    PLACE,
    STOP,
    TAKE,
    THROW,
    arriba,
    carry_on,
    draw,
    place,
    stop,
    take,
    throw,
)
from .games.santoska.state import EMPTY, ENDING, HOLDING, SANTOS, STARTING, UNKNOWN
from .games.santoska.tabletop import Tabletop
from .games.santoska.view import View
from .loading import strategies as _installed
from .players import decorator as _decorator
from .players.declarations import Memory, Params, floats, ints, param
from .players.worlds import World, Worlds
from .user_rules import decorators as _decorators
from .user_rules.decorators import Options, Traits, option
from .user_rules.moves import Below as _Below
from .user_rules.moves import Seat

__all__ = [
    "ARRIBA",
    "CARRY_ON",
    "DRAW",
    "EMPTY",
    "ENDING",
    "HOLDING",
    "NOBODY",
    "PLACE",
    "SANTOS",
    "STARTING",
    "STOP",
    "TAKE",
    "THROW",
    "UNKNOWN",
    "Column",
    "Level",
    "Memory",
    "Move",
    "Options",
    "Params",
    "Random",
    "Seat",
    "Tabletop",
    "Traits",
    "View",
    "World",
    "Worlds",
    "arriba",
    "builtin",
    "carry_on",
    "draw",
    "floats",
    "ints",
    "option",
    "param",
    "place",
    "rule",
    "stop",
    "strategy",
    "take",
    "throw",
]

# For the arguments of a rule's own moves.
Level = Annotated[int, _Below("levels", _WIDTH)]
Column = Annotated[int, _Below("columns", _WIDTH)]

rule = _decorators.Hooks(_GAME.name)
strategy = _decorator.Marker[View](_GAME)


def builtin(name: str, /, **params: object) -> Callable[[View], Move]:
    """An installed strategy to hand decisions to. Call this at the top of your file."""
    return _installed.installed_strategy(_GAME, name).using(params).delegate
