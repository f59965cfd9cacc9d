"""Everything that a strategy or a house rule for Santoska may use. Public."""

from collections.abc import Callable

from .engine.core.moves import Move
from .engine.core.state import NOBODY
from .engine.core.streams import Random
from .engine.house import declaring as _declaring
from .engine.house.declaring import Options, Traits, option
from .engine.loading import catalogue as _catalogue
from .engine.players import decorator as _decorator
from .engine.players.declarations import Memory, Params, floats, ints, param
from .engine.players.worlds import World, Worlds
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
from .games.santoska.state import ENDING, HOLDING, SANTOS, STARTING, UNKNOWN
from .games.santoska.tabletop import Tabletop
from .games.santoska.view import View

__all__ = [
    "ARRIBA",
    "CARRY_ON",
    "DRAW",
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
    "Memory",
    "Move",
    "Options",
    "Params",
    "Random",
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

rule = _declaring.Hooks(_GAME.name)
strategy = _decorator.Marker[View](_GAME)


def builtin(name: str, /, **params: object) -> Callable[[View], Move]:
    """An installed strategy to hand decisions to. Call this at the top of your file."""
    return _catalogue.installed_strategy(_GAME, name).using(params).delegate
