"""Everything that a strategy or a house rule for Skip-Bo may use. Public."""

from collections.abc import Callable

from .core.state import NOBODY, Move
from .core.streams import Random
from .games.skipbo.cards import NO_CARD, WILD, CardSet, above, as_bits, below, has, highest, lowest, numbered
from .games.skipbo.game import GAME as _GAME
from .games.skipbo.moves import (
    DISCARD,
    PASS,
    PLAY_DISCARD,
    PLAY_HAND,
    PLAY_PARTNER_DISCARD,
    PLAY_PARTNER_STOCK,
    PLAY_STOCK,
    discard,
    ends_turn,
    pass_turn,
    play_discard,
    play_hand,
    play_stock,
)
from .games.skipbo.rows import NO_PILE
from .games.skipbo.tabletop import Tabletop
from .games.skipbo.view import View
from .loading import strategies as _installed
from .players import decorator as _decorator
from .players.declarations import Memory, Params, floats, ints, param
from .players.worlds import World, Worlds
from .user_rules import decorators as _decorators
from .user_rules.decorators import Options, Traits, option
from .user_rules.moves import Seat

__all__ = [
    "DISCARD",
    "NOBODY",
    "NO_CARD",
    "NO_PILE",
    "PASS",
    "PLAY_DISCARD",
    "PLAY_HAND",
    "PLAY_PARTNER_DISCARD",
    "PLAY_PARTNER_STOCK",
    "PLAY_STOCK",
    "WILD",
    "CardSet",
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
    "above",
    "as_bits",
    "below",
    "builtin",
    "discard",
    "ends_turn",
    "floats",
    "has",
    "highest",
    "ints",
    "lowest",
    "numbered",
    "option",
    "param",
    "pass_turn",
    "play_discard",
    "play_hand",
    "play_stock",
    "rule",
    "strategy",
]

rule = _decorators.Hooks(_GAME.name)
strategy = _decorator.Marker[View](_GAME)


def builtin(name: str, /, **params: object) -> Callable[[View], Move]:
    """An installed strategy to hand decisions to. Call this at the top of your file."""
    return _installed.installed_strategy(_GAME, name).using(params).delegate
