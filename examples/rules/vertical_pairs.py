"""Santoska: only vertical pairs cancel. Santos groups score as before."""

from simulator.santoska import SANTOS, Options, Tabletop, option, rule


class Pairs(Options):
    vertical_only: bool = option(False, "Equal cards cancel only one above the other")


def lies_at(table: Tabletop, card: int, seat: int, level: int, column: int) -> bool:
    on_grid = 0 <= level < table.levels and 0 <= column < table.columns
    return on_grid and table.true_card(seat, level, column) == card


@rule.score
def count_pairs_in_a_row(table: Tabletop, seat: int, score: int, options: Pairs) -> int:
    """Adds back each card that only a neighbour in its row had cancelled."""
    for level in range(table.levels if options.vertical_only else 0):
        for column in range(table.columns):
            card = table.true_card(seat, level, column)
            beside = any(lies_at(table, card, seat, level, column + step) for step in (-1, 1))
            stacked = any(lies_at(table, card, seat, level + step, column) for step in (-1, 1))
            if card != SANTOS and beside and not stacked:
                score += table.value(card)
    return score
