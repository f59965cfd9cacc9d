"""Everything that a game of your own may use, and a rule for any game. Public."""

from .core.cards.deck import NO_CARD, Deck
from .core.cards.zones import ALL, OTHERS, OWNER, Count, Grid, Hand, Pile
from .core.scene import Card, Layout, Zone
from .core.state import NOBODY, Move
from .core.streams import Random
from .core.tabletop import Tabletop
from .core.view import GameView as View
from .players.declarations import Memory, Params, floats, ints, param
from .players.worlds import World, Worlds
from .user_rules import decorators as _decorators
from .user_rules.decorators import Options, State, Traits, option
from .user_rules.moves import Seat
from .user_rules.own_game import Game

__all__ = [
    "ALL",
    "NOBODY",
    "NO_CARD",
    "OTHERS",
    "OWNER",
    "Card",
    "Count",
    "Deck",
    "Game",
    "Grid",
    "Hand",
    "Layout",
    "Memory",
    "Move",
    "Options",
    "Params",
    "Pile",
    "Random",
    "Seat",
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

rule = _decorators.Hooks()
