"""Skip-Bo: wilds may not stand for low ranks."""

from simulator.skipbo import WILD, Move, Options, Tabletop, ends_turn, option, rule


class Late(Options):
    wild_from: int = option(
        1, 1, 12, "The lowest rank that a wild may stand for", says="wilds standing for {} and up"
    )


@rule.forbid
def early_wild(table: Tabletop, move: Move, card: int, options: Late) -> bool:
    """A wild may not stand for a rank below wild_from."""
    return card == WILD and not ends_turn(move) and table.needs(move.target) < options.wild_from
