"""Santoska: a column of equal cards leaves the grid, and goes on the open pile."""

from simulator.santoska import EMPTY, SANTOS, UNKNOWN, Options, Tabletop, option, rule


class Clearing(Options):
    clear_columns: bool = option(
        False, "A column of equal number cards is removed", says=("columns cleared", "no columns cleared")
    )


@rule.after_move
def clear_a_column(table: Tabletop, options: Clearing) -> None:
    """Only one that the player knows."""
    for column in range(table.columns if options.clear_columns else 0):
        card = table.card(0, column)
        is_equal = all(table.card(level, column) == card for level in range(table.levels))
        if is_equal and card not in (UNKNOWN, SANTOS, EMPTY):
            table.remove_column(table.me, column)
