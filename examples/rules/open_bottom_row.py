"""Santoska: the bottom row lies face up."""

from simulator.santoska import Options, Tabletop, option, rule


class Open(Options):
    open_bottom_row: bool = option(False, "Every bottom row lies face up")


# A new card is turned up as it is placed, and one that was forgotten is there to be seen again.
@rule.after_deal
@rule.after_move
@rule.before_turn
def turn_bottom_rows_up(table: Tabletop, options: Open) -> None:
    if options.open_bottom_row:
        for seat in range(table.players):
            for column in range(table.columns):
                table.show_all(seat, 0, column)
