"""Which moves the rules allow."""

from ...engine.core import streams
from ...engine.core.harness import LEGAL, NOBODY
from ...engine.core.moves import Move, load_move, store_move
from ...engine.core.streams import Stream
from ...engine.primitives.hints import out_of_line
from . import moves
from .cards import NO_CARD, WILD, cards_in, count_in, lowest, numbered, unit
from .piles import discard_top, piles_taking
from .rows import FLAG, at_pile, has_pile, leftmost, piles_with, row_of
from .state import Player, Table

(
    NOT_A_MOVE,
    NO_SUCH_BUILD_PILE,
    NO_SUCH_DISCARD_PILE,
    NOT_IN_HAND,
    NOTHING_THERE,
    DOES_NOT_FIT,
    WILD_ON_WILD,
    NO_PARTNER,
    WILD_DISCARDED,
    MUST_DISCARD,
    MUST_PLAY_ONE,
) = range(1, 12)

BROKEN_RULES = {
    NOT_A_MOVE: "that is not a Skip-Bo move",
    NO_SUCH_BUILD_PILE: "there is no such build pile (they count from 0, and NO_PILE is -1)",
    NO_SUCH_DISCARD_PILE: "there is no such discard pile (they count from 0, and NO_PILE is -1)",
    NOT_IN_HAND: "that card is not in the hand",
    NOTHING_THERE: "the stock or discard pile played from is empty",
    DOES_NOT_FIT: "a build pile takes only the next rank or a wild",
    WILD_ON_WILD: "a wild may not go on a wild (wild_on_wild=false)",
    NO_PARTNER: "there are no partners at this table (teams=false)",
    WILD_DISCARDED: "a wild may not be discarded (discard_wilds=false)",
    MUST_DISCARD: "nobody may pass while holding a card that may be discarded",
    MUST_PLAY_ONE: "the turn may not end while a numbered 1 can be played (forced_ones=true)",
}


def _holds(player: Player, card: int) -> bool:
    return NO_CARD < card <= WILD and count_in(player.hand, card) != 0


def _fault_of_card(table: Table, card: int, pile: int) -> int:
    if not 0 <= pile < table.rules.build_piles:
        return NO_SUCH_BUILD_PILE
    if has_pile(piles_taking(table, card), pile):
        return LEGAL
    if card == NO_CARD:
        return NOTHING_THERE
    return WILD_ON_WILD if card == WILD else DOES_NOT_FIT


def _fault_of_discard_play(table: Table, owner: Player, move: Move) -> int:
    if not 0 <= move.source < table.rules.discard_piles:
        return NO_SUCH_DISCARD_PILE
    return _fault_of_card(table, discard_top(owner, move.source), move.target)


def _shows_one(owner: Player) -> bool:
    return owner.stock_top == 1 or count_in(owner.tops, 1) != 0


def must_play_one(table: Table, player: Player) -> bool:
    if not table.rules.forced_ones or not count_in(table.needed, 1):
        return False
    partner_shows = player.partner != NOBODY and _shows_one(table.seats[player.partner])
    return _holds(player, 1) or _shows_one(player) or partner_shows


def discardable(table: Table, player: Player) -> int:
    held = cards_in(player.hand)
    return held if table.rules.discard_wilds else numbered(held)


def _fault_of_discard(table: Table, player: Player, move: Move) -> int:
    if not _holds(player, move.card):
        return NOT_IN_HAND
    if not 0 <= move.target < table.rules.discard_piles:
        return NO_SUCH_DISCARD_PILE
    if move.card == WILD and not table.rules.discard_wilds:
        return WILD_DISCARDED
    return MUST_PLAY_ONE if must_play_one(table, player) else LEGAL


@out_of_line
def _fault_of_rare_move(table: Table, player: Player, move: Move) -> int:
    if move.kind == moves.PASS:
        if discardable(table, player):
            return MUST_DISCARD
        return MUST_PLAY_ONE if must_play_one(table, player) else LEGAL
    if move.kind != moves.PLAY_PARTNER_STOCK and move.kind != moves.PLAY_PARTNER_DISCARD:
        return NOT_A_MOVE
    if player.partner == NOBODY:
        return NO_PARTNER
    if move.kind == moves.PLAY_PARTNER_STOCK:
        return _fault_of_card(table, table.seats[player.partner].stock_top, move.target)
    return _fault_of_discard_play(table, table.seats[player.partner], move)


def fault_of(table: Table, player: Player, move: Move) -> int:
    """The rule that a move breaks, or LEGAL."""
    if move.kind == moves.PLAY_HAND:
        return _fault_of_card(table, move.card, move.target) if _holds(player, move.card) else NOT_IN_HAND
    if move.kind == moves.PLAY_STOCK:
        return _fault_of_card(table, player.stock_top, move.target)
    if move.kind == moves.PLAY_DISCARD:
        return _fault_of_discard_play(table, player, move)
    if move.kind == moves.DISCARD:
        return _fault_of_discard(table, player, move)
    return _fault_of_rare_move(table, player, move)


def _offer(table: Table, move: Move, piles: int) -> None:
    """Lists a move once for each of a set of target piles."""
    while piles:
        choice = table.choices[table.choice_count]
        store_move(choice, move)
        choice.target = leftmost(piles)
        table.choice_count += 1
        piles &= piles - 1


def _offer_open_cards(table: Table, owner: Player, partner: bool) -> None:
    _offer(table, moves.play_stock(0, partner), piles_taking(table, owner.stock_top))
    for source in range(table.rules.discard_piles):
        _offer(table, moves.play_discard(source, 0, partner), piles_taking(table, discard_top(owner, source)))


@out_of_line
def list_choices(table: Table) -> int:
    """Puts each legal move once in `table.choices`, and returns how many there are."""
    if table.choices_listed_at == table.moves_made:
        return table.choice_count
    table.choices_listed_at, table.choice_count = table.moves_made, 0
    player = table.seats[table.seat]
    _offer_open_cards(table, player, False)
    if player.partner != NOBODY:
        _offer_open_cards(table, table.seats[player.partner], True)
    may_end, spare = not must_play_one(table, player), discardable(table, player)
    held = cards_in(player.hand)
    while held:
        card = lowest(held)
        held -= unit(card)
        _offer(table, moves.play_hand(card, 0), piles_taking(table, card))
        if may_end and count_in(spare, card):
            _offer(table, moves.discard(card, 0), piles_with(row_of(1, table.rules.discard_piles), 1))
    if may_end and not spare:
        _offer(table, moves.pass_turn(), at_pile(FLAG, 0))
    return table.choice_count


def random_move(table: Table, stream: Stream) -> Move:
    return load_move(table.choices[streams.below(stream, list_choices(table))])
