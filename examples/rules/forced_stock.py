"""Skip-Bo: a stock card that can be played must be."""

from simulator.skipbo import NO_PILE, PLAY_STOCK, Move, Options, Tabletop, option, rule


class Forced(Options):
    forced_stock: bool = option(
        False,
        "A stock card that fits must be played at once",
        says=("forced stock plays", "free stock plays"),
    )


@rule.forbid
def stock_held_back(table: Tabletop, move: Move, options: Forced) -> bool:
    """A stock card that fits must be played before any other move."""
    if not options.forced_stock or move.kind == PLAY_STOCK:
        return False
    return table.pile_for(table.stock_top(table.me)) != NO_PILE
