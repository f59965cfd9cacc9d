"""A whole Skip-Bo strategy, with no help from a built-in."""

from simulator import skipbo
from simulator.skipbo import NO_PILE, WILD, Move, View, strategy


@strategy
def plain(view: View) -> Move:
    """Plays whatever fits, but spends a wild only when that reaches the stock card."""
    me, wilds = view.me, view.in_hand(WILD)
    if view.pile_for(view.stock_top(me)) != NO_PILE:
        return skipbo.play_stock(view.pile_for(view.stock_top(me)))
    for pile in range(view.build_piles):
        steps = (view.stock_top(me) - view.needs(pile)) % view.rules.top_rank
        if 0 < steps <= wilds and view.fits(WILD, pile):
            return skipbo.play_hand(WILD, pile)
    for number in range(view.legal_move_count):
        move = view.legal_move(number)
        if not skipbo.ends_turn(move) and move.card != WILD:
            return move
    card = skipbo.highest(skipbo.numbered(view.discardable) or view.discardable)
    if card == skipbo.NO_CARD:
        return skipbo.pass_turn()
    pile = view.discard_pile_showing(me, card)
    return skipbo.discard(card, pile if pile != NO_PILE else view.turn // view.players % view.discard_piles)
