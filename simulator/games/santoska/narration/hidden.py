"""What narration needs that no view shows. Nothing else here knows the table's layout."""

from ....engine.core.harness import agent_in
from ....engine.core.moves import Move, load_move
from ....engine.core.standings import has_seat
from ..boards import cell_at
from ..knowledge import share_of
from ..legality import BROKEN_RULES, fault_of
from ..state import PERFECT_SPAN, Table

Cell = tuple[int, int, int]  # seat, level, column


def grid_card(table: Table, seat: int, level: int, column: int) -> int:
    return table.seats[seat].grid[cell_at(level, column)]


def chosen_move(table: Table) -> tuple[Move, bool]:
    """The move about to be made, and whether it is a slip."""
    return load_move(table.move), table.slipped


def broken_rule(table: Table, move: Move) -> str:
    return BROKEN_RULES[fault_of(table, table.seats[table.seat], table.phase, move)]


def anyone_forgets(table: Table) -> bool:
    agents = [agent_in(table, seat) for seat in range(table.players)]
    return any(agent.forget > 0 or agent.span < PERFECT_SPAN for agent in agents)


class Knowledge:
    """Who knows each card of the grids and of the open pile, at one moment."""

    def __init__(self, table: Table) -> None:
        self._cells = {
            (seat, level, column): table.seats[seat].sightings[cell_at(level, column)].witnesses
            for seat in range(table.players)
            if has_seat(table.playing, seat)
            for level in range(table.seats[seat].level + 1)
            for column in range(table.rules.columns)
        }
        self._buried = [sighting.witnesses for sighting in table.buried_sightings[: table.buried_size]]

    def lost_since(self, earlier: "Knowledge", seat: int) -> tuple[list[Cell], list[int]]:
        """The cells, and the places in the open pile, that a seat has forgotten while no card moved."""
        cells = [cell for cell, now in self._cells.items() if share_of(earlier._cells[cell] ^ now, seat)]
        buried = [at for at, now in enumerate(self._buried) if share_of(earlier._buried[at] ^ now, seat)]
        return cells, buried
