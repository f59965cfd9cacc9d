"""Santoska: a card may be exchanged on any level. The built-ins never think of it, but `random` does."""

from simulator.santoska import EMPTY, ENDING, HOLDING, Options, Tabletop, option, place, rule, take


class Reach(Options):
    any_level: bool = option(
        False,
        "The open or drawn card may go on any level",
        says=("cards placed on any level", "cards placed on your own level"),
    )


@rule.move
def exchange(table: Tabletop, level: int, column: int) -> None:
    own_level = table.level
    table.set_level(table.me, level)
    table.make(place(column) if table.phase == HOLDING else take(column))
    table.set_level(table.me, own_level)


@rule.offer
def other_levels(table: Tabletop, options: Reach) -> None:
    if options.any_level and table.phase != ENDING:
        for level in range(table.levels):
            for column in range(table.columns if level != table.level else 0):
                if table.card(level, column) != EMPTY:
                    table.offer(exchange(level, column))
