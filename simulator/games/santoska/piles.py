"""Moving cards between the piles and the grids. Nothing here checks that a move is legal."""

from ...engine.core import streams
from ...engine.core.harness import NOBODY, notify
from ...engine.core.standings import has_seat
from ...engine.primitives.hints import out_of_line
from ...engine.primitives.structs import address_of, clear, copy_bytes
from .boards import cell_at, only
from .knowledge import EVERYONE, remember, witness
from .state import DEALT, RESHUFFLED, UNKNOWN, Player, Table


def _pick(table: Table) -> int:
    position = streams.below(table.cards, table.draw_size)
    card = table.draw_pile[position]
    table.draw_size -= 1
    table.draw_pile[position] = table.draw_pile[table.draw_size]
    return card


@out_of_line
def _reshuffle(table: Table) -> None:
    for position in range(table.buried_size):
        table.seen[table.buried[position]] -= table.buried_sightings[position].witnesses
    copy_bytes(address_of(table.draw_pile), address_of(table.buried), table.buried_size)
    table.draw_size, table.buried_size = table.buried_size, 0
    notify(table, RESHUFFLED)


def _turn_up(table: Table, card: int, witnesses: int) -> None:
    table.open_card = card
    table.seen[card] += EVERYONE - witnesses


def _bury_open_card(table: Table) -> None:
    position = table.buried_size
    sighting = table.buried_sightings[position]
    table.buried[position], table.buried_size = table.open_card, position + 1
    sighting.witnesses, sighting.time = EVERYONE, table.turn


def _exchange(table: Table, player: Player, column: int, card: int, witnesses: int) -> None:
    cell = cell_at(player.level, column)
    sighting = player.sightings[cell]
    _turn_up(table, player.grid[cell], sighting.witnesses)
    sighting.witnesses, sighting.time = witnesses, table.turn
    player.grid[cell] = card
    player.placed |= only(cell)
    remember(player, cell, card)


def take_open_card(table: Table, player: Player, column: int) -> None:
    _exchange(table, player, column, table.open_card, EVERYONE)


def draw_card(table: Table) -> None:
    if not table.draw_size:
        _reshuffle(table)
    card = table.held = _pick(table)
    table.seen[card] += witness(table.seat)


def place_held_card(table: Table, player: Player, column: int) -> None:
    _bury_open_card(table)
    _exchange(table, player, column, table.held, witness(table.seat))
    table.held = UNKNOWN


def throw_held_card(table: Table) -> None:
    _bury_open_card(table)
    _turn_up(table, table.held, witness(table.seat))
    table.held = UNKNOWN


def _deal_grid(table: Table, seat: int) -> None:
    player, columns = table.seats[seat], table.rules.columns
    player.boards[UNKNOWN] = table.grid_cells
    for level in range(table.rules.levels):
        for cell in range(cell_at(level, 0), cell_at(level, columns)):
            player.grid[cell] = _pick(table)
            player.sightings[cell].witnesses = 0
    for cell in range(columns):
        remember(player, cell, player.grid[cell])
        table.seen[player.grid[cell]] += witness(seat)
        # The first look goes from left to right, before turn 1.
        player.sightings[cell].witnesses, player.sightings[cell].time = witness(seat), cell - columns


@out_of_line
def deal(table: Table) -> None:
    streams.start(table.cards, table.key, streams.CARDS, table.round)
    copy_bytes(address_of(table.draw_pile), address_of(table.deck), table.deck_size)
    table.draw_size, table.buried_size = table.deck_size, 0
    table.turn, table.stopper, table.held = 0, NOBODY, UNKNOWN
    clear(table.seen)
    _turn_up(table, _pick(table), 0)
    for seat in range(table.players):
        player = table.seats[seat]
        player.level = player.turns_on_level = player.placed = player.tips = 0
        clear(player.known)
        clear(player.boards)
        if has_seat(table.playing, seat):
            _deal_grid(table, seat)
    notify(table, DEALT)
