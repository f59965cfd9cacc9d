"""Skip-Bo: a discard goes only on an equal card or one higher, or on an empty pile.

A player with no such discard may discard anywhere. Without that way out, they would have no legal move.
"""

from simulator.skipbo import DISCARD, NO_CARD, WILD, Move, Options, Tabletop, option, rule


class Tidy(Options):
    tidy_discards: bool = option(False, "A discard goes only on an equal card or one higher")


def is_tidy(table: Tabletop, card: int, pile: int) -> bool:
    higher = card + 1 if card + 1 < WILD else card
    return table.discard_top(table.me, pile) in (NO_CARD, card, higher)


@rule.forbid
def untidy_discard(table: Tabletop, move: Move, options: Tidy) -> bool:
    """A discard goes only on an equal card, the next higher one or an empty pile."""
    if not options.tidy_discards or move.kind != DISCARD or is_tidy(table, move.card, move.target):
        return False
    return any(
        is_tidy(table, card, pile) for card in table.discardable for pile in range(table.discard_piles)
    )
