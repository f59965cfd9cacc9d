from simulator.skipbo import (
    NO_CARD,
    NO_PILE,
    NOBODY,
    WILD,
    Move,
    View,
    below,
    discard,
    has,
    highest,
    lowest,
    numbered,
    pass_turn,
    play_discard,
    play_hand,
    play_stock,
    strategy,
)


def stock_fits(view: View, seat: int) -> bool:
    card = view.stock_top(seat)
    return has(view.needed, card) or (card == WILD and view.wild_ranks != 0)


def stock_pile(view: View, seat: int) -> int:
    card = view.stock_top(seat)
    return view.pile_for_wild(highest(view.wild_ranks)) if card == WILD else view.pile_for(card)


def play_lowest_discard(view: View, seat: int, partner: bool) -> Move:
    card = lowest(view.discard_tops(seat) & view.needed)
    return play_discard(view.discard_pile_showing(seat, card), view.pile_for(card), partner)


def play_wild(view: View) -> Move:
    aim = view.stock_top(view.me) or view.stock_top(view.partner)
    return play_hand(WILD, view.pile_for_wild(highest(below(view.wild_ranks, aim) or view.wild_ranks)))


def shallowest_pile(view: View) -> int:
    best, fewest = 0, view.discard_size(view.me, 0)
    for pile in range(1, view.discard_piles):
        size = view.discard_size(view.me, pile)
        best, fewest = (pile if size < fewest else best), min(size, fewest)
    return best


def pile_showing(view: View, card: int, otherwise: int) -> int:
    pile = view.discard_pile_showing(view.me, card)
    return otherwise if pile == NO_PILE else pile


def discard_highest(view: View) -> Move:
    card = highest(numbered(view.hand)) or WILD
    # From the least wanted top to the most. Trying them all is quicker than guessing which will do.
    pile = pile_showing(view, card + 1 if card + 1 < WILD else card, shallowest_pile(view))
    pile = pile_showing(view, NO_CARD, pile)
    return discard(card, pile_showing(view, card, pile))


@strategy
def greedy(view: View) -> Move:
    """Plays whatever fits: stock, hand, discards, then wilds. The fixed yardstick.

    It discards its highest card, onto an equal one if it can.
    """
    me, partner = view.me, view.partner
    if stock_fits(view, me):
        return play_stock(stock_pile(view, me))
    if partner != NOBODY and stock_fits(view, partner):
        return play_stock(stock_pile(view, partner), partner=True)
    if view.hand & view.needed:
        card = lowest(view.hand & view.needed)
        return play_hand(card, view.pile_for(card))
    if view.discard_tops(me) & view.needed:
        return play_lowest_discard(view, me, False)
    if partner != NOBODY and view.discard_tops(partner) & view.needed:
        return play_lowest_discard(view, partner, True)
    if has(view.hand, WILD) and view.wild_ranks:
        return play_wild(view)
    return discard_highest(view) if view.discardable else pass_turn()
