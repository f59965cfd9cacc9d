"""Everything that a game of your own may use, and a rule for any game. Public."""

from .engine.core.moves import Move
from .engine.core.scene import Card, Layout, Zone
from .engine.core.state import NOBODY
from .engine.core.streams import Random
from .engine.core.tabletop import Tabletop
from .engine.core.view import GameView as View
from .engine.house import declaring as _declaring
from .engine.house.declaring import Options, State, Traits, option
from .engine.house.defining import Game
from .engine.players.declarations import Memory, Params, floats, ints, param
from .engine.players.worlds import World, Worlds

__all__ = [
    "NOBODY",
    "Card",
    "Game",
    "Layout",
    "Memory",
    "Move",
    "Options",
    "Params",
    "Random",
    "State",
    "Tabletop",
    "Traits",
    "View",
    "World",
    "Worlds",
    "Zone",
    "floats",
    "ints",
    "option",
    "param",
    "rule",
]

rule = _declaring.Hooks()
