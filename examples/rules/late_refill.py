"""Skip-Bo: the hand is refilled at the end of the turn, so that it is already full when the next begins."""

from simulator.skipbo import Options, Tabletop, option, rule


class Refill(Options):
    refill_at_end: bool = option(False, "Hands are dealt with the stocks, and refilled at the end of a turn")


@rule.after_deal
def deal_hands(table: Tabletop, seat: int, options: Refill) -> None:
    if options.refill_at_end:
        table.fill_hand(seat)


@rule.after_turn
def refill(table: Tabletop, options: Refill) -> None:
    if options.refill_at_end:
        table.fill_hand(table.me)
