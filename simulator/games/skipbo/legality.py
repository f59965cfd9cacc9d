"""Which moves the rules allow, and what a built-in does when a house rule forbids its own."""

from ...core.harness import LEGAL
from ...core.primitives.bits import choose
from ...core.primitives.hints import out_of_line
from ...core.state import NOBODY, Move, make_move
from ...core.steps import BrokenRules, listed, offer
from . import moves
from .cards import NO_CARD, WILD, cards_in, count_in, highest, lowest, numbered, unit
from .piles import discard_top, piles_taking
from .rows import FLAG, at_pile, card_at, has_pile, leftmost, piles_with, row_of
from .state import Seat, SkipBoState

BROKEN_RULES = BrokenRules()
_broken = BROKEN_RULES.add
NOT_A_MOVE = _broken("that is not a Skip-Bo move")
NO_SUCH_BUILD_PILE = _broken("there is no such build pile (they count from 0, and NO_PILE is -1)")
NO_SUCH_DISCARD_PILE = _broken("there is no such discard pile (they count from 0, and NO_PILE is -1)")
NOT_IN_HAND = _broken("that card is not in the hand")
NOTHING_THERE = _broken("the stock or discard pile played from is empty")
DOES_NOT_FIT = _broken("a build pile takes only the next rank or a wild")
WILD_ON_WILD = _broken("a wild may not go on a wild (wild_on_wild=false)")
NO_PARTNER = _broken("there are no partners at this table (teams=false)")
WILD_DISCARDED = _broken("a wild may not be discarded (discard_wilds=false)")
MUST_DISCARD = _broken("nobody may pass while holding a card that may be discarded")
MUST_PLAY_ONE = _broken("the turn may not end while a numbered 1 can be played (forced_ones=true)")


def _holds(player: Seat, card: int) -> bool:
    return NO_CARD < card <= WILD and count_in(player.hand, card) != 0


def _fault_of_card(state: SkipBoState, card: int, pile: int) -> int:
    if not 0 <= pile < state.rules.build_piles:
        return NO_SUCH_BUILD_PILE
    is_open = (state.barred == 0) | has_pile(state.taking_wilds, pile)
    if (card_at(state.needs, pile) == card) | (card == WILD) & is_open:
        return LEGAL
    if card == NO_CARD:
        return NOTHING_THERE
    return WILD_ON_WILD if card == WILD else DOES_NOT_FIT


def _fault_of_discard_play(state: SkipBoState, owner: Seat, move: Move) -> int:
    if not 0 <= move.source < state.rules.discard_piles:
        return NO_SUCH_DISCARD_PILE
    return _fault_of_card(state, discard_top(owner, move.source), move.target)


def _shows_one(owner: Seat) -> bool:
    return owner.stock_top == 1 or count_in(owner.tops, 1) != 0


def must_play_one(state: SkipBoState, player: Seat) -> bool:
    if not state.rules.forced_ones or not count_in(state.needed, 1):
        return False
    partner_shows = player.partner != NOBODY and _shows_one(state.seats[player.partner])
    return _holds(player, 1) or _shows_one(player) or partner_shows


def discardable(state: SkipBoState, player: Seat) -> int:
    held = cards_in(player.hand)
    return held if state.rules.discard_wilds else numbered(held)


def _fault_of_discard(state: SkipBoState, player: Seat, move: Move) -> int:
    if not _holds(player, move.card):
        return NOT_IN_HAND
    if not 0 <= move.target < state.rules.discard_piles:
        return NO_SUCH_DISCARD_PILE
    if move.card == WILD and not state.rules.discard_wilds:
        return WILD_DISCARDED
    return MUST_PLAY_ONE if must_play_one(state, player) else LEGAL


@out_of_line
def _fault_of_rare_move(state: SkipBoState, player: Seat, move: Move) -> int:
    if move.kind == moves.PASS:
        if discardable(state, player):
            return MUST_DISCARD
        return MUST_PLAY_ONE if must_play_one(state, player) else LEGAL
    if move.kind != moves.PLAY_PARTNER_STOCK and move.kind != moves.PLAY_PARTNER_DISCARD:
        return NOT_A_MOVE
    if player.partner == NOBODY:
        return NO_PARTNER
    if move.kind == moves.PLAY_PARTNER_STOCK:
        return _fault_of_card(state, state.seats[player.partner].stock_top, move.target)
    return _fault_of_discard_play(state, state.seats[player.partner], move)


def broken_rule(state: SkipBoState, move: Move) -> int:
    player = state.seats[state.seat]
    if move.kind == moves.PLAY_HAND:
        return _fault_of_card(state, move.card, move.target) if _holds(player, move.card) else NOT_IN_HAND
    if move.kind == moves.PLAY_STOCK:
        return _fault_of_card(state, player.stock_top, move.target)
    if move.kind == moves.PLAY_DISCARD:
        return _fault_of_discard_play(state, player, move)
    if move.kind == moves.DISCARD:
        return _fault_of_discard(state, player, move)
    return _fault_of_rare_move(state, player, move)


def _offer(state: SkipBoState, move: Move, piles: int) -> None:
    """Offers a move once for each of a set of target piles."""
    while piles:
        offer(state, make_move(move.kind, move.card, move.source, leftmost(piles)))
        piles &= piles - 1


def _offer_open_cards(state: SkipBoState, owner: Seat, partner: bool) -> None:
    _offer(state, moves.play_stock(0, partner), piles_taking(state, owner.stock_top))
    for source in range(state.rules.discard_piles):
        _offer(state, moves.play_discard(source, 0, partner), piles_taking(state, discard_top(owner, source)))


def _offer_all(state: SkipBoState) -> None:
    player = state.seats[state.seat]
    _offer_open_cards(state, player, False)
    if player.partner != NOBODY:
        _offer_open_cards(state, state.seats[player.partner], True)
    may_end, spare = not must_play_one(state, player), discardable(state, player)
    held = cards_in(player.hand)
    while held:
        card = lowest(held)
        held -= unit(card)
        _offer(state, moves.play_hand(card, 0), piles_taking(state, card))
        if may_end and count_in(spare, card):
            _offer(state, moves.discard(card, 0), piles_with(row_of(1, state.rules.discard_piles), 1))
    if may_end and not spare:
        offer(state, moves.pass_turn())


move_count, move_at = listed(_offer_all)


def _no_move() -> Move:
    return make_move(0, 0, 0, 0)


def _on_any(state: SkipBoState, move: Move, piles: int) -> Move:
    """The move, on the leftmost of a set of piles on which it is allowed."""
    while piles:
        tried = make_move(move.kind, move.card, move.source, leftmost(piles))
        if state.allows(state, tried):
            return tried
        piles &= piles - 1
    return _no_move()


def _numbered_play(state: SkipBoState, me: Seat) -> Move:
    move = _on_any(state, moves.play_stock(0), piles_taking(state, me.stock_top))
    cards = (cards_in(me.hand) | cards_in(me.tops)) & cards_in(state.needed)
    while cards and not move.kind:
        card = lowest(cards)
        cards -= unit(card)
        open_card = moves.play_discard(leftmost(piles_with(me.showing, card)), 0)
        play = moves.play_hand(card, 0) if count_in(me.hand, card) else open_card
        move = _on_any(state, play, piles_taking(state, card))
    return move


def _shallowest(state: SkipBoState, me: Seat) -> int:
    best, fewest = 0, me.depth[0]
    for pile in range(1, state.rules.discard_piles):
        best, fewest = choose(me.depth[pile] < fewest, pile, best), min(me.depth[pile], fewest)
    return at_pile(FLAG, best)


def _showing(me: Seat, card: int, otherwise: int) -> int:
    return choose(piles_with(me.showing, card) != 0, piles_with(me.showing, card), otherwise)


def _tidy_discard(state: SkipBoState, me: Seat, card: int) -> Move:
    tidy = _showing(me, min(card + 1, WILD - 1), _shallowest(state, me))
    tidy = _showing(me, card, _showing(me, NO_CARD, tidy))
    move = _on_any(state, moves.discard(card, 0), tidy)
    if move.kind:
        return move
    return _on_any(state, moves.discard(card, 0), piles_with(row_of(1, state.rules.discard_piles), 1) & ~tidy)


def _high_discard(state: SkipBoState, me: Seat) -> Move:
    move, cards = _no_move(), discardable(state, me)
    while cards and not move.kind:
        card = highest(numbered(cards)) or WILD
        cards -= unit(card)
        move = _tidy_discard(state, me, card)
    return move


@out_of_line
def _elsewhere(state: SkipBoState, me: Seat, wanted: Move) -> Move:
    if wanted.kind == moves.DISCARD and NO_CARD < wanted.card <= WILD:
        return _tidy_discard(state, me, wanted.card)
    if wanted.kind == moves.PLAY_DISCARD and 0 <= wanted.source < state.rules.discard_piles:
        return _on_any(state, wanted, piles_taking(state, discard_top(me, wanted.source)))
    return _no_move()


def second_choice(state: SkipBoState, wanted: Move) -> Move:
    """The same elsewhere, or else as `greedy` would."""
    me = state.seats[state.seat]
    if wanted.kind == moves.PLAY_HAND and NO_CARD < wanted.card <= WILD:
        move = _on_any(state, moves.play_hand(wanted.card, 0), piles_taking(state, wanted.card))
    else:
        move = _elsewhere(state, me, wanted)
    if not move.kind and not moves.ends_turn(wanted):
        move = _numbered_play(state, me)
    return move if move.kind else _high_discard(state, me)
