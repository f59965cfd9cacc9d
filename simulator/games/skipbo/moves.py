"""The moves of Skip-Bo. Piles count from 0."""

from ...core.state import Move, make_move

PLAY_HAND, PLAY_STOCK, PLAY_DISCARD, PLAY_PARTNER_STOCK, PLAY_PARTNER_DISCARD, DISCARD, PASS = range(1, 8)


def play_hand(card: int, pile: int) -> Move:
    """Plays a card from the hand onto a build pile."""
    return make_move(PLAY_HAND, card, 0, pile)


def play_stock(pile: int, partner: bool = False) -> Move:
    """Plays the top card of your stock, or of your partner's, onto a build pile."""
    return make_move(PLAY_PARTNER_STOCK if partner else PLAY_STOCK, 0, 0, pile)


def play_discard(source: int, pile: int, partner: bool = False) -> Move:
    """Plays the top card of your discard pile `source`, or of your partner's, onto a build pile."""
    return make_move(PLAY_PARTNER_DISCARD if partner else PLAY_DISCARD, 0, source, pile)


def discard(card: int, pile: int) -> Move:
    """Ends the turn by putting a hand card on one of your discard piles."""
    return make_move(DISCARD, card, 0, pile)


def pass_turn() -> Move:
    """Ends the turn when you hold no card that may be discarded."""
    return make_move(PASS, 0, 0, 0)


def ends_turn(move: Move) -> bool:
    """Whether a move is a discard or a pass."""
    return move.kind >= DISCARD


def is_from_stock(kind: int) -> bool:
    return kind == PLAY_STOCK or kind == PLAY_PARTNER_STOCK
