"""What narration needs that no view shows. Nothing else here knows the table's layout."""

from ....engine.core.moves import Move, load_move
from ..legality import BROKEN_RULES, fault_of
from ..state import Table


def stock(table: Table, seat: int) -> list[int]:
    """Top card first."""
    player = table.seats[seat]
    return player.stock[1 : player.stock_size + 1][::-1]


def draw_pile(table: Table) -> list[int]:
    """Top card first."""
    return table.draw_pile[table.drawn : table.draw_end]


def chosen_move(table: Table) -> tuple[Move, bool]:
    """The move about to be made, and whether it is a slip."""
    return load_move(table.move), table.slipped


def broken_rule(table: Table, move: Move) -> str:
    return BROKEN_RULES[fault_of(table, table.seats[table.seat], move)]


def ending(table: Table) -> tuple[int, int]:
    """The outcome and the set of winners of the game that has just ended."""
    return table.game.outcome, table.game.winners
