"""Cards and moves as people write them."""

from ....engine.core.moves import Move
from .. import moves
from ..cards import NO_CARD, WILD
from ..state import Table
from ..view import View

Card = int | str  # a rank, or "wild"
WILD_NAME = "wild"


def card_name(card: int) -> Card:
    return WILD_NAME if card == WILD else card


def hand_of(view: View) -> list[Card]:
    """The hand of the player to move, lowest first."""
    return [card_name(card) for card in range(1, WILD + 1) for _ in range(view.in_hand(card))]


def move_call(table: Table, move: Move) -> str:
    card = {WILD: "WILD", NO_CARD: "NO_CARD"}.get(move.card, move.card)
    calls = {
        moves.PLAY_HAND: f"play_hand({card}, {move.target})",
        moves.PLAY_STOCK: f"play_stock({move.target})",
        moves.PLAY_DISCARD: f"play_discard({move.source}, {move.target})",
        moves.PLAY_PARTNER_STOCK: f"play_stock({move.target}, partner=True)",
        moves.PLAY_PARTNER_DISCARD: f"play_discard({move.source}, {move.target}, partner=True)",
        moves.DISCARD: f"discard({card}, {move.target})",
        moves.PASS: "pass_turn()",
    }
    return calls.get(move.kind, repr(move))
