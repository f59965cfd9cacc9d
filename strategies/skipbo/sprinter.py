from simulator.skipbo import (
    NO_CARD,
    NOBODY,
    WILD,
    Move,
    View,
    above,
    discard,
    has,
    highest,
    ints,
    numbered,
    pass_turn,
    play_hand,
    play_stock,
    strategy,
)

from ._basics import aim, open_cards, play_forced_one, play_open_card
from ._plan import DEEPEST, Onto, Walk, begin, branch, next_move, next_play, pack, under_way, wild_piles
from ._position import (
    EVERY_PILE,
    POSITION_FIELDS,
    after,
    present_position,
    read_position,
    steps,
    write_position,
)
from ._routes import NO_ROUTE, write_route
from .greedy import shallowest_pile

POSITIONS = 2000


class Trail(Walk):
    trail = ints(DEEPEST, POSITION_FIELDS)  # the position before each play of the plan


def write_sprint(view: View, memory: Walk, partner: bool) -> int:
    """Plans the way to a stock card and its play. Returns the number of moves, or 0."""
    card = view.stock_top(view.partner if partner else view.me)
    if card == NO_CARD or (card == WILD and not view.wild_ranks):
        return 0
    if card == WILD:
        memory.plan[0] = pack(play_stock(view.pile_for_wild(highest(view.wild_ranks)), partner))
        return 1
    nearest = 0
    for pile in range(1, view.build_piles):
        if steps(view, view.needs(pile), card) < steps(view, view.needs(nearest), card):
            nearest = pile
    length = steps(view, view.needs(nearest), card)
    if write_route(view, memory, nearest, length, True) == NO_ROUTE:
        return 0
    memory.plan[length] = pack(play_stock(nearest, partner))
    return length + 1


def write_emptying(view: View, memory: Trail) -> int:
    """Plans the first plays found that empty the hand. Returns the number of moves, or 0."""
    position, length, memory.waiting = present_position(view), 0, 0
    for _ in range(POSITIONS):
        if length < DEEPEST:
            write_position(memory.trail, length, position)
            branch(view, memory, position, length, Onto(EVERY_PILE, wild_piles(view, position, EVERY_PILE)))
        if not memory.waiting:
            break
        move, _, step = next_play(memory)
        memory.plan[step], length = pack(move), step + 1
        position = after(view, read_position(memory.trail, step), move)
        if not position.held:
            return length
    return 0


def high_card(view: View) -> int:
    """The highest fitting card above the stock card and at least 6 (half the top rank), or NO_CARD."""
    fitting = (view.hand | open_cards(view, view.me)) & view.needed
    card = highest(above(fitting, aim(view, view.me)))
    return card if 2 * card >= view.rules.top_rank else NO_CARD


def choose_discard(view: View) -> Move:
    pair = highest(numbered(view.hand) & view.discard_tops(view.me))
    if pair != NO_CARD:
        return discard(pair, view.discard_pile_showing(view.me, pair))
    return discard(highest(numbered(view.hand)) or WILD, shallowest_pile(view))


@strategy
def sprinter(view: View, memory: Trail) -> Move:
    """Races for its stock card and for fresh hands, and ignores the other players. A fixed sparring partner.

    It applies the first rule that fits, and starts again. Ties go to the leftmost pile.

    1. A wild stock card goes on the highest build pile.
    2. If its cards bring the nearest build pile up to its stock card, it plays them and the stock card.
    3. If a search of 2,000 positions finds plays that empty its hand, it makes them.
    4. It plays the highest fitting numbered card that is at least 6 and above its stock card.
    5. It discards the highest numbered card that equals a discard top, onto it; else its highest
       numbered card onto the shallowest pile; a wild only if it holds nothing else.
    """
    if under_way(view, memory):
        return next_move(memory)
    length = write_sprint(view, memory, False)
    if not length and view.partner != NOBODY:
        length = write_sprint(view, memory, True)
    if not length and view.hand:
        length = write_emptying(view, memory)
    if length:
        return begin(view, memory, length)
    card = high_card(view)
    if card != NO_CARD:
        pile = view.pile_for(card)
        return play_hand(card, pile) if has(view.hand, card) else play_open_card(view, card, pile)
    if view.must_play_one:
        return play_forced_one(view)
    return choose_discard(view) if view.discardable else pass_turn()
