"""A whole Skip-Bo strategy, with no help from a built-in."""

from simulator import skipbo
from simulator.skipbo import NO_PILE, WILD, Move, View, has, strategy


@strategy
def plain(view: View) -> Move:
    """Plays whatever fits, but spends a wild only when its cards reach the stock card."""
    me, stock = view.me, view.stock_top(view.me)
    if view.pile_for(stock) != NO_PILE:
        return skipbo.play_stock(view.pile_for(stock))
    for number in range(view.legal_move_count):
        move = view.legal_move(number)
        if not skipbo.ends_turn(move) and move.card != WILD:
            return move
    for pile in range(view.build_piles):
        missing, cards = 0, view.hand | view.discard_tops(me)
        for step in range((stock - view.needs(pile)) % view.rules.top_rank):
            missing += not has(cards, (view.needs(pile) + step - 1) % view.rules.top_rank + 1)
        if 0 < missing <= view.in_hand(WILD) and view.fits(WILD, pile):
            return skipbo.play_hand(WILD, pile)
    card = skipbo.highest(skipbo.numbered(view.discardable) or view.discardable)
    if card == skipbo.NO_CARD:
        return skipbo.pass_turn()
    pile = view.discard_pile_showing(me, card)
    return skipbo.discard(card, pile if pile != NO_PILE else card % view.discard_piles)
