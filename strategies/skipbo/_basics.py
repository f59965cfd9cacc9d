"""Small questions and moves that several strategies share."""

from simulator.skipbo import NO_PILE, NOBODY, WILD, CardSet, Move, View, play_discard, play_hand, play_stock

Mask = int  # A set of cards, with one bit for each. Unlike a `CardSet`, it can be counted and shifted.

_CARDS = (2 << WILD) - 1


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


def size(mask: Mask) -> int:
    return (mask & _CARDS).bit_count()


def highest_in(mask: Mask) -> int:
    return (mask & _CARDS | 1).bit_length() - 1


def lowest_in(mask: Mask) -> int:
    return highest_in(mask & -mask)


def all_ranks(view: View) -> Mask:
    return (2 << view.rules.top_rank) - 2


def between(view: View, rank: int, target: int) -> Mask:
    """The ranks that take a build pile from needing `rank` to needing `target`."""
    return (1 << target) - (1 << rank) + (all_ranks(view) if target < rank else 0)


def following(view: View, mask: Mask) -> Mask:
    """The rank after each rank of a mask."""
    ranks = mask & all_ranks(view)
    return (ranks << 1 | ranks >> view.rules.top_rank - 1 & 2) & all_ranks(view)


def reach(view: View, reached: Mask, cards: Mask) -> Mask:
    """The ranks that build piles can be brought to need with these cards."""
    # Adding 1 at the start of a run of cards carries to its end. Two laps let a run pass the top rank.
    top_rank, ranks = view.rules.top_rank, all_ranks(view)
    laps = (cards & ranks) | (cards & ranks) << top_rank
    swept = (laps + (reached & laps)) ^ laps
    return (reached | swept | swept >> top_rank | swept >> 2 * top_rank) & ranks


def lead(view: View, needed: Mask, card: int) -> int:
    """The fewest plays before a numbered card fits."""
    top_rank = view.rules.top_rank
    turned = (needed | needed << top_rank) >> card & all_ranks(view)  # with the card as the top rank
    return top_rank - highest_in(turned)


def discards_mask(view: View, seat: int, depth: int) -> Mask:
    """The cards `depth` places down the discard piles that a seat may play from."""
    mask = 0
    for source in range(view.discard_piles):
        mask |= 1 << view.discard_card(seat, source, depth)
        if view.partner != NOBODY:
            mask |= 1 << view.discard_card(partner_of(view, seat), source, depth)
    return mask
