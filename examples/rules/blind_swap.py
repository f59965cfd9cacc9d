"""Santoska: throwing a 10 or more lets you swap any card of yours with any of another player's, unseen."""

from simulator.santoska import EMPTY, THROW, Column, Level, Move, Options, Seat, Tabletop, option, rule


class Swapping(Options):
    blind_swap: bool = option(
        False, "Throwing a drawn 10 or more earns a swap", says=("a swap for a high card", "no swaps")
    )


@rule.after_move
def earn_a_swap(table: Tabletop, move: Move, card: int, options: Swapping) -> None:
    if options.blind_swap and move.kind == THROW and table.value(card) >= 10:
        table.ask()


@rule.move
def no_swap(table: Tabletop) -> None:
    """It comes first, because a built-in is given the first move."""


@no_swap.when
def is_asked(table: Tabletop) -> bool:
    return table.is_asking


@rule.move
def swap(table: Tabletop, level: Level, column: Column, rival: Seat, row: Level, place: Column) -> None:
    """Swap level {level}, column {column} for level {row}, column {place} of {rival}."""
    table.swap(table.me, level, column, rival, row, place)


@swap.when
def both_are_cards(table: Tabletop, level: int, column: int, rival: int, row: int, place: int) -> bool:
    if not table.is_asking or rival == table.me or not table.is_playing(rival):
        return False
    return EMPTY not in (table.card(level, column), table.card_of(rival, row, place))
