"""Skip-Bo: a wild must be covered in the same turn, so it may be played only with its cover in sight."""

from simulator.skipbo import NO_CARD, PLAY_STOCK, WILD, Move, Options, Tabletop, ends_turn, has, option, rule


class Cover(Options):
    cover_wilds: bool = option(False, "A wild must be covered at once by a numbered card")


@rule.forbid
def wild_without_cover(table: Tabletop, move: Move, card: int, options: Cover) -> bool:
    """A wild needs the next rank to cover it, unless it finishes the pile or is the last stock card."""
    if not options.cover_wilds or card != WILD or ends_turn(move):
        return False
    cover, me = table.needs(move.target) + 1, table.me
    wins = move.kind == PLAY_STOCK and table.stock_size(me) == 1 and table.partner < 0
    in_sight = has(table.hand | table.discard_tops(me), cover) or table.stock_top(me) == cover
    return not (wins or in_sight or cover > table.rules.top_rank)


@rule.forbid
def wild_left_open(table: Tabletop, move: Move, card: int, options: Cover) -> bool:
    """A wild must be covered before anything else is done."""
    for pile in range(table.build_piles if options.cover_wilds else 0):
        if table.build_top(pile) == WILD:
            return ends_turn(move) or move.target != pile or card in (WILD, NO_CARD)
    return False
