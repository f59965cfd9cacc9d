from simulator.skipbo import (
    NO_CARD,
    NO_PILE,
    NOBODY,
    PASS,
    WILD,
    Move,
    Params,
    View,
    above,
    discard,
    has,
    highest,
    lowest,
    numbered,
    param,
    pass_turn,
    play_hand,
    play_stock,
    strategy,
)

from ._basics import aim, open_cards, partner_of, play_forced_one, play_open_card
from ._plan import begin, next_move, under_way, write_move
from ._position import present_position, rank_after, steps
from ._routes import NO_ROUTE, write_route
from ._search import Search, write_emptying

EMPTYING_POSITIONS = 12


class Habits(Params):
    route: bool = param(True, help="Look for a run of cards that reaches the stock card")
    dig: bool = param(True, help="Count on the cards under the discard tops in such a run")
    save_wilds: bool = param(True, help="Spend a wild only for a stock card, a new hand or a block")
    turn_over: bool = param(True, help="Play out the whole hand when that is possible, to draw a new one")
    guard: bool = param(True, help="Leave no pile just short of the next player's stock card")
    block: bool = param(True, help="Play past the next player's stock card when they are about to reach it")
    shed: bool = param(True, help="Play any other card that fits and is safe")
    tidy: bool = param(True, help="Discard onto an equal card or the next higher one")
    loosen: bool = param(True, help="Play whatever fits when the cards to draw run low")
    safe: int = param(3, 0, 12)
    threat: int = param(1, 0, 12)
    low: int = param(10, 0, 100)
    x: int = param(0, 0, 100)
    y: int = param(0, 0, 100)


def gaps(view: View, rank: int, most: int) -> int:
    """How many hidden cards the next player needs to play their stock card on a pile that needs `rank`."""
    rival = view.next_player
    target = view.stock_top(rival) or view.stock_top(partner_of(view, rival))
    if target == WILD:
        return most
    showing = open_cards(view, rival)
    missing = -1 if has(showing, WILD) else 0
    while rank != target and missing < most:
        missing += not has(showing, rank)
        rank = rank_after(view, rank)
    return max(missing, 0)


def write_stock_route(view: View, params: Habits, memory: Search, partner: bool) -> int:
    """Plans the run to a stock card that costs the fewest wilds. Returns the number of moves, or 0."""
    card = view.stock_top(view.partner if partner else view.me)
    if card == NO_CARD:
        return 0
    best = pile_for_wild(view, params) if card == WILD else view.pile_for(card)
    length = 0
    if best == NO_PILE and card != WILD and params.route:
        position, cheapest = present_position(view), NO_ROUTE
        playable = view.hand | open_cards(view, view.me)
        for pile in range(view.build_piles):
            if has(playable, view.needs(pile)) or has(playable, WILD):
                distance = steps(view, view.needs(pile), card)
                wilds = write_route(view, memory, position, pile, distance, params.dig)
                if wilds < cheapest:
                    best, cheapest, length = pile, wilds, distance
        if best != NO_PILE:
            write_route(view, memory, position, best, length, params.dig)
    if best == NO_PILE:
        return 0
    write_move(memory.plan, length, play_stock(best, partner))
    return length + 1


def pile_for_wild(view: View, params: Habits) -> int:
    """The pile that a wild leaves farthest from the next player's stock card, or NO_PILE."""
    best, widest = NO_PILE, -1
    for pile in range(view.build_piles):
        width = gaps(view, rank_after(view, view.needs(pile)), WILD) if params.guard else view.needs(pile)
        if view.fits(WILD, pile) and width > widest:
            best, widest = pile, width
    return best


def might_empty(view: View) -> bool:
    """A glance at the hand: does it have a wild for each card with nothing to follow?"""
    cards, stranded = numbered(view.hand), 0
    leads = view.hand | open_cards(view, view.me)
    while cards:
        card = lowest(cards)
        cards = above(cards, card)
        stranded += not (has(view.needed, card) or has(leads, card - 1 or view.rules.top_rank))
    return stranded <= view.in_hand(WILD)


def write_block(view: View, params: Habits, memory: Search) -> int:
    """Plans a run past the next player's stock card. Returns the number of moves, or 0."""
    target = view.stock_top(view.next_player)
    if target == NO_CARD or target == WILD:
        return 0
    for pile in range(view.build_piles):
        missing = gaps(view, view.needs(pile), params.threat + 1)
        if missing <= params.threat:
            length = steps(view, view.needs(pile), target) + 1
            if write_route(view, memory, present_position(view), pile, length, params.dig) <= (
                params.x if missing else 1 + params.y
            ):
                return length
    return 0


def is_safe(view: View, params: Habits, rank: int) -> bool:
    """Whether playing this rank gives the next player nothing that matters."""
    if not params.guard:
        return True
    return gaps(view, rank_after(view, rank), params.safe) >= gaps(view, rank, params.safe)


def spare_play(view: View, params: Habits) -> Move:
    """A play that leads to nothing at once but frees a card, or a pass if there is none worth making."""
    scarce = params.loosen and view.draw_pile_size + view.set_aside_size < params.low
    cards = (view.hand | open_cards(view, view.me)) & view.needed
    while cards and (params.shed or scarce):
        card = lowest(cards)
        cards = above(cards, card)
        if scarce or is_safe(view, params, card):
            pile = view.pile_for(card)
            return play_hand(card, pile) if has(view.hand, card) else play_open_card(view, card, pile)
    starved = scarce and view.hand_size(view.me) <= 1
    if view.wild_ranks and (starved or not params.save_wilds):
        if has(view.hand, WILD):
            return play_hand(WILD, pile_for_wild(view, params))
        if has(open_cards(view, view.me), WILD):
            return play_open_card(view, WILD, pile_for_wild(view, params))
    return pass_turn()


def tidy_discard(view: View) -> Move:
    """Onto an equal card, else an empty pile, else the nearest higher card."""
    cards, tops = numbered(view.hand) or view.hand, view.discard_tops(view.me)
    pair = highest(cards & tops)
    if pair != NO_CARD:
        return discard(pair, view.discard_pile_showing(view.me, pair))
    empty = view.discard_pile_showing(view.me, NO_CARD)
    if empty != NO_PILE:
        return discard(highest(cards), empty)
    best, smallest = discard(highest(cards), 0), WILD
    for pile in range(view.discard_piles):
        top, rest = view.discard_top(view.me, pile), numbered(cards)
        while rest and top != WILD:
            card = lowest(rest)
            rest = above(rest, card)
            if steps(view, card, top) < smallest:
                best, smallest = discard(card, pile), steps(view, card, top)
    return best


def end_turn(view: View, params: Habits) -> Move:
    if view.must_play_one:
        return play_forced_one(view)
    if not view.discardable:
        return pass_turn()
    if params.tidy:
        return tidy_discard(view)
    return discard(highest(numbered(view.hand)) or WILD, view.turn // view.players % view.discard_piles)


@strategy
def planner(view: View, params: Habits, memory: Search) -> Move:
    """Plays by rules of thumb that a person could follow. Each is a habit that can be switched off.

    1. Play the stock card, or the run of cards that reaches it with the fewest wilds.
    2. Play out the whole hand if that is possible, to draw a new one.
    3. If the next player is about to reach their stock card, play past it.
    4. Play other numbered cards, unless that leaves a pile just short of the next player's stock card.
       When the cards to draw run low, play them regardless, so that the game does not stall.
    5. Discard onto an equal card, else an empty pile, else the nearest higher card. Keep wilds.
    """
    if under_way(view, memory):
        return next_move(memory)
    length = write_stock_route(view, params, memory, False)
    if not length and view.partner != NOBODY:
        length = write_stock_route(view, params, memory, True)
    if not length and params.turn_over and view.rules.refill and view.hand and might_empty(view):
        length = write_emptying(view, memory, present_position(view), EMPTYING_POSITIONS)
    if not length and params.block:
        length = write_block(view, params, memory)
    if length:
        return begin(view, memory, length)
    move = spare_play(view, params)
    return end_turn(view, params) if move.kind == PASS else move
