"""Skip-Bo: a measure, which changes no rule."""

from simulator.skipbo import WILD, Move, ends_turn, rule


@rule.measure
def wilds_spent(move: Move, card: int) -> int:
    """Wilds spent"""
    return card == WILD and not ends_turn(move)
