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
    below,
    discard,
    has,
    highest,
    lowest,
    numbered,
    param,
    pass_turn,
    play_discard,
    play_hand,
    play_stock,
    strategy,
)

from ._basics import between, drawable, following, open_cards, play_forced_one, play_open_card, reach, size
from ._outlook import Glance, gaps, gaps_to, glance, nearest_rank
from ._plan import LONGEST_PLAN, MovePlan, begin, next_move, pack, under_way
from ._position import Position, after, in_hand, need, present_position, rank_after, steps, top_of
from ._routes import write_route

SAFE_GAPS = 3  # The next player seldom holds this many of the right cards.
FEW_TO_DRAW = 15


class Habits(Params):
    route: bool = param(True, help="Look for a run of cards that reaches the stock card")
    dig: bool = param(True, help="Count on the cards under the discard tops in such a run")
    save_wilds: bool = param(True, help="Spend a wild only for a stock card or a block")
    turn_over: bool = param(True, help="Play out the whole hand when that is possible, to draw a new one")
    guard: bool = param(True, help="Leave no pile just short of the next player's stock card")
    block: bool = param(True, help="Play past the next player's stock card when they are about to reach it")
    shed: bool = param(True, help="Play any other card that fits and is safe")
    tidy: bool = param(True, help="Discard onto an equal card or the next higher one")
    loosen: bool = param(True, help="Play whatever fits when the cards to draw run low")


def pile_for_wild(view: View, params: Habits, outlook: Glance) -> int:
    """The pile that a wild leaves farthest from the next player's stock card, or NO_PILE."""
    best, widest = NO_PILE, -1
    for pile in range(view.build_piles):
        rank = view.needs(pile)
        width = gaps(view, outlook, rank_after(view, rank)) if params.guard else rank
        if view.fits(WILD, pile) and width > widest:
            best, widest = pile, width
    return best


def is_in_reach(view: View, outlook: Glance, card: int) -> bool:
    way = between(view, nearest_rank(view, outlook, card), card)
    return (card > NO_CARD) & (card < WILD) & (size(way & ~outlook.at_hand) <= outlook.wilds)


def write_stock_play(view: View, params: Habits, memory: MovePlan, outlook: Glance, partner: bool) -> int:
    """Plans the run to a stock card that costs the fewest wilds. Returns the number of moves, or 0."""
    card = view.stock_top(view.partner if partner else view.me)
    best, length = pile_for_wild(view, params, outlook) if card == WILD else view.pile_for(card), 0
    if best == NO_PILE and params.route and is_in_reach(view, outlook, card):
        cheapest, written = outlook.wilds + 1, NO_PILE
        for pile in range(view.build_piles):
            if size(between(view, view.needs(pile), card) & ~outlook.at_hand) < cheapest:
                distance = steps(view, view.needs(pile), card)
                wilds, written = write_route(view, memory, pile, distance, params.dig), pile
                if wilds < cheapest:
                    best, cheapest, length = pile, wilds, distance
        if best != NO_PILE and best != written:
            write_route(view, memory, best, length, params.dig)
    if best == NO_PILE:
        return 0
    memory.plan[length] = pack(play_stock(best, partner))
    return length + 1


def from_discards(view: View, position: Position, card: int, pile: int) -> Move:
    """Plays a card from the leftmost discard pile that shows it, the partner's last; or passes."""
    for owner in range(1 if view.partner == NOBODY else 2):
        for source in range(view.discard_piles):
            if top_of(view, position, source, owner == 1) == card:
                return play_discard(source, pile, owner == 1)
    return pass_turn()


def towards_empty_hand(view: View, position: Position) -> Move:
    """A numbered hand card that fits, else a discard that one could follow, else a pass."""
    bridge = pass_turn()
    for pile in range(view.build_piles):
        rank = need(position, pile)
        if in_hand(position, rank):
            return play_hand(rank, pile)
        if bridge.kind == PASS and in_hand(position, rank_after(view, rank)):
            bridge = from_discards(view, position, rank, pile)
    return bridge


def write_turnover(view: View, memory: MovePlan, outlook: Glance) -> int:
    """Plans plays that empty the hand without a wild. Returns the number of moves, or 0."""
    bridges = outlook.hand >> 1 | (outlook.hand & 2) << view.rules.top_rank - 1  # each just below a hand card
    chained = reach(view, outlook.needed, outlook.hand | bridges)
    hopes = chained & (outlook.needed | following(view, outlook.at_hand))
    if not view.rules.refill or outlook.hand & ~hopes:
        return 0
    position, length = present_position(view), 0
    while position.held:
        move = towards_empty_hand(view, position)
        if move.kind == PASS or length == LONGEST_PLAN:
            return 0
        memory.plan[length] = pack(move)
        position, length = after(view, position, move), length + 1
    return length


def wilds_to_block(view: View, outlook: Glance, rank: int) -> int:
    """What a run from `rank` past the next player's stock card may cost, or -1 if it is not worth a look."""
    target = outlook.rival_target
    missing = gaps_to(view, outlook, rank, target)
    wilds = int(missing == 0)
    lacking = size((between(view, rank, target) | 1 << target) & ~outlook.at_hand)
    return wilds if (missing < SAFE_GAPS) & (lacking <= wilds) & (target != WILD) else -1


def write_block(view: View, params: Habits, memory: MovePlan, outlook: Glance) -> int:
    """Plans a run past the next player's stock card. Returns the number of moves, or 0."""
    if wilds_to_block(view, outlook, nearest_rank(view, outlook, outlook.rival_target)) < 0:
        return 0
    for pile in range(view.build_piles):
        rank = view.needs(pile)
        wilds, length = wilds_to_block(view, outlook, rank), steps(view, rank, outlook.rival_target) + 1
        if wilds >= 0 and write_route(view, memory, pile, length, params.dig) <= wilds:
            return length
    return 0


def is_safe(view: View, outlook: Glance, rank: int) -> bool:
    """Whether playing this rank gives the next player nothing that matters."""
    return gaps(view, outlook, rank_after(view, rank)) >= min(gaps(view, outlook, rank), SAFE_GAPS)


def spare_play(view: View, params: Habits, outlook: Glance) -> Move:
    """A play that leads to nothing at once but frees a card, or a pass if there is none worth making."""
    scarce = params.loosen and drawable(view) < FEW_TO_DRAW
    tops = open_cards(view, view.me)
    cards = (view.hand | tops) & view.needed
    while cards and (params.shed or scarce):
        card = lowest(cards)
        cards = above(cards, card)
        if scarce or not params.guard or is_safe(view, outlook, card):
            pile = view.pile_for(card)
            return play_hand(card, pile) if has(view.hand, card) else play_open_card(view, card, pile)
    starved = scarce and not numbered(view.hand)
    if (starved or not params.save_wilds) and view.wild_ranks and has(view.hand | tops, WILD):
        # The highest pile is the nearest to being finished, which frees its cards.
        highest_pile = view.pile_for_wild(highest(view.wild_ranks))
        pile = highest_pile if starved else pile_for_wild(view, params, outlook)
        return play_hand(WILD, pile) if has(view.hand, WILD) else play_open_card(view, WILD, pile)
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
    if has(cards, WILD):
        return discard(WILD, 0)
    best, onto, smallest = highest(cards), 0, WILD
    for pile in range(view.discard_piles):
        top = view.discard_top(view.me, pile)
        card = highest(below(cards, top) or cards)
        gap = steps(view, card, top) + WILD * (top == WILD)
        best, onto = card if gap < smallest else best, pile if gap < smallest else onto
        smallest = min(gap, smallest)
    return discard(best, onto)


def is_stuck(view: View) -> bool:
    """Whether it is plain, without any planning, that no card can be played."""
    cards = view.hand | view.discard_tops(view.me)
    has_wild = has(cards, WILD) | (view.stock_top(view.me) == WILD)
    return (cards & view.needed == 0) & (not has_wild) & (view.partner == NOBODY)


def end_turn(view: View, params: Habits) -> Move:
    """Without the habit `tidy`, the highest card goes on each pile in turn."""
    if view.must_play_one:
        return play_forced_one(view)
    if not view.discardable:
        return pass_turn()
    if params.tidy:
        return tidy_discard(view)
    return discard(highest(numbered(view.hand)) or WILD, view.turn // view.players % view.discard_piles)


@strategy
def planner(view: View, params: Habits, memory: MovePlan) -> Move:
    """Plays by rules of thumb that a person could follow. Each is a habit that can be switched off.

    1. Play the stock card, or the run of cards that reaches it with the fewest wilds.
    2. Play out the whole hand if that takes no wild, to draw a new one.
    3. If a pile is within two hidden cards of the next player's stock card, play past that card.
       Spend a wild on it only if they are sure to get there.
    4. Play other numbered cards, unless that brings a pile within two hidden cards of it.
       With under 15 cards left to draw, play them regardless, so that the game does not stall.
    5. Discard onto an equal card, else an empty pile, else the nearest higher card. Keep wilds.
    """
    if under_way(view, memory):
        return next_move(memory)
    if has(view.needed, view.stock_top(view.me)):
        return play_stock(view.pile_for(view.stock_top(view.me)))
    if is_stuck(view):
        return end_turn(view, params)
    outlook = glance(view)
    length = write_stock_play(view, params, memory, outlook, False)
    if not length and view.partner != NOBODY:
        length = write_stock_play(view, params, memory, outlook, True)
    if not length and params.turn_over:
        length = write_turnover(view, memory, outlook)
    if not length and params.block:
        length = write_block(view, params, memory, outlook)
    if length:
        return begin(view, memory, length)
    move = spare_play(view, params, outlook)
    return end_turn(view, params) if move.kind == PASS else move
