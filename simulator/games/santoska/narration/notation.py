"""Cards and moves as people write them."""

from ....engine.core.moves import Move
from .. import moves
from ..state import FIRST_NUMBER, SANTOS, Table
from ..view import View

Card = int | str  # a value or "santos"; under `same_suit`, "red 7" or "black 7" in place of 7
SANTOS_NAME = "santos"
_COLOURS = ("red", "black")


def card_name(view: View, card: int) -> Card:
    if card == SANTOS:
        return SANTOS_NAME
    if view.rules.same_suit:
        return f"{_COLOURS[(card - FIRST_NUMBER) % 2]} {view.value(card)}"
    return view.value(card)


def face(card: Card) -> str:
    """A card in at most three letters: 7, 7r, 7b or S."""
    if card == SANTOS_NAME:
        return "S"
    colour, _, value = str(card).rpartition(" ")
    return value + colour[:1]


def spoken(card: Card) -> str:
    return "a Santos" if card == SANTOS_NAME else str(card)


def move_call(table: Table, move: Move) -> str:
    calls = {
        moves.ARRIBA: "arriba()",
        moves.TAKE: f"take({move.target})",
        moves.DRAW: "draw()",
        moves.PLACE: f"place({move.target})",
        moves.THROW: "throw()",
        moves.STOP: "stop()",
        moves.CARRY_ON: "carry_on()",
    }
    return calls.get(move.kind, repr(move))
