"""Santoska: the round ends when the draw pile does."""

from simulator.santoska import Options, Tabletop, option, rule


class Pile(Options):
    reshuffle: bool = option(True, "An empty draw pile is made anew; otherwise it ends the round")


@rule.after_turn
def last_card_drawn(table: Tabletop, options: Pile) -> None:
    if not options.reshuffle and table.draw_pile_size == 0:
        table.end_round()
