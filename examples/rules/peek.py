"""Santoska: throwing a 7 or an 8 lets you look at one of your cards."""

from simulator.santoska import THROW, UNKNOWN, Move, Options, Tabletop, option, rule


class Peek(Options):
    peek: bool = option(
        False,
        "Throwing a drawn 7 or 8 earns a look at one of your unknown cards",
        says=("a peek for a 7 or 8", "no peeking"),
    )


@rule.after_move
def earn_a_look(table: Tabletop, move: Move, card: int, options: Peek) -> None:
    if options.peek and move.kind == THROW and table.value(card) in (7, 8) and table.unknown_cells:
        table.ask()


@rule.move
def look(table: Tabletop, level: int, column: int) -> None:
    table.show(table.me, level, column, table.me)


@rule.offer
def unknown_cards(table: Tabletop) -> None:
    """From the player's level up, because a built-in is given the first."""
    for step in range(table.levels if table.is_asking else 0):
        level = (table.level + step) % table.levels
        for column in range(table.columns):
            if table.card(level, column) == UNKNOWN:
                table.offer(look(level, column))
