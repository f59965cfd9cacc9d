"""Small questions and moves that several strategies share."""

from simulator.skipbo import NO_PILE, NOBODY, CardSet, Move, View, play_discard, play_hand, play_stock


def aim(view: View, seat: int) -> int:
    """A seat's stock card, or its partner's once its own is gone."""
    return view.stock_top(seat) or view.stock_top(partner_of(view, seat))


def side_stock(view: View, seat: int) -> int:
    """The stock cards that a seat and its partner have left."""
    return view.stock_size(seat) + (0 if view.partner == NOBODY else view.stock_size(partner_of(view, seat)))


def drawable(view: View) -> int:
    return view.draw_pile_size + view.set_aside_size


def play_open_card(view: View, card: int, pile: int) -> Move:
    """Plays a card that is known to top one of the player's discard piles, or one of their partner's."""
    source = view.discard_pile_showing(view.me, card)
    if source != NO_PILE:
        return play_discard(source, pile)
    return play_discard(view.discard_pile_showing(view.partner, card), pile, True)


def open_cards(view: View, seat: int) -> CardSet:
    """The set of discard tops that a seat may play from."""
    if view.partner == NOBODY:
        return view.discard_tops(seat)
    return view.discard_tops(seat) | view.discard_tops(partner_of(view, seat))


def partner_of(view: View, seat: int) -> int:
    half = view.players // 2
    return seat + half if seat < half else seat - half


def play_forced_one(view: View) -> Move:
    """The play that `forced_ones` asks for before the turn may end."""
    pile = view.pile_for(1)
    if view.stock_top(view.me) == 1:
        return play_stock(pile)
    if view.partner != NOBODY and view.stock_top(view.partner) == 1:
        return play_stock(pile, True)
    return play_hand(1, pile) if view.in_hand(1) else play_open_card(view, 1, pile)
