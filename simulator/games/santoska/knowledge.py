"""Who knows which card, and how players forget."""

from ...engine.core import streams
from ...engine.core.harness import Agent
from ...engine.primitives.bits import lowest_bit, shift_right
from ...engine.primitives.hints import out_of_line
from .boards import cell_at, only, tips
from .state import PERFECT_SPAN, UNKNOWN, Player, Sighting, Table

EVERYONE = 0x0101010101010101
_BITS_PER_SEAT = 8
_NEVER = 1 << 62


def witness(seat: int) -> int:
    return 1 << _BITS_PER_SEAT * seat


def share_of(witnesses: int, seat: int) -> int:
    """One seat's byte of a witnesses word, or of a sum of them."""
    return shift_right(witnesses, _BITS_PER_SEAT * seat) & (1 << _BITS_PER_SEAT) - 1


def remember(player: Player, cell: int, card: int) -> None:
    """Sets what the owner takes a cell to hold."""
    old, player.known[cell] = player.known[cell], card
    player.boards[old] ^= only(cell)
    player.boards[card] |= only(cell)
    left, joined = player.boards[old], player.boards[card]
    player.tips = player.tips & ~(left | joined) | tips(left) | tips(joined)


def _lose(table: Table, sighting: Sighting, card: int) -> None:
    sighting.witnesses -= witness(table.seat)
    table.seen[card] -= witness(table.seat)


def _lose_cell(table: Table, owner: int, cell: int) -> None:
    player = table.seats[owner]
    _lose(table, player.sightings[cell], player.grid[cell])
    if owner == table.seat:
        remember(player, cell, UNKNOWN)


def _knows(table: Table, sighting: Sighting) -> bool:
    return sighting.witnesses & witness(table.seat) != 0


@out_of_line
def _fade(table: Table, agent: Agent) -> None:
    seats = table.playing
    while seats:
        owner = lowest_bit(seats)
        seats &= seats - 1
        for level in range(table.seats[owner].level + 1):
            for cell in range(cell_at(level, 0), cell_at(level, table.rules.columns)):
                if (
                    _knows(table, table.seats[owner].sightings[cell])
                    and streams.uniform(agent.lapses) < agent.forget
                ):
                    _lose_cell(table, owner, cell)
    for position in range(table.buried_size):
        if _knows(table, table.buried_sightings[position]) and streams.uniform(agent.lapses) < agent.forget:
            _lose(table, table.buried_sightings[position], table.buried[position])


def _survey_grids(table: Table, seats: int) -> tuple[int, int, int, int]:
    """How many cells of some grids the player to move knows, and the time, owner and cell of the oldest."""
    count, oldest = 0, (_NEVER, 0, 0)
    while seats:
        owner = lowest_bit(seats)
        seats &= seats - 1
        for level in range(table.seats[owner].level + 1):
            for cell in range(cell_at(level, 0), cell_at(level, table.rules.columns)):
                sighting = table.seats[owner].sightings[cell]
                if _knows(table, sighting):
                    count += 1
                    if sighting.time < oldest[0]:
                        oldest = (sighting.time, owner, cell)
    return count, oldest[0], oldest[1], oldest[2]


@out_of_line
def _trim_own(table: Table, span: int) -> int:
    """Returns how many are still known."""
    count, _, owner, cell = _survey_grids(table, 1 << table.seat)
    while count > span:
        _lose_cell(table, owner, cell)
        count, _, owner, cell = _survey_grids(table, 1 << table.seat)
    return count


@out_of_line
def _trim_others(table: Table, span: int) -> None:
    others = table.playing & ~(1 << table.seat)
    count, time, owner, cell = _survey_grids(table, others)
    for position in range(table.buried_size):
        count += _knows(table, table.buried_sightings[position])
    position = 0
    for _ in range(count - span):
        while position < table.buried_size and not _knows(table, table.buried_sightings[position]):
            position += 1
        if position < table.buried_size and table.buried_sightings[position].time <= time:
            _lose(table, table.buried_sightings[position], table.buried[position])
        else:
            _lose_cell(table, owner, cell)
            _, time, owner, cell = _survey_grids(table, others)


def keep_to_span(table: Table, agent: Agent) -> None:
    """A player's own cards come first. Any room left goes to the latest others."""
    if agent.span < PERFECT_SPAN:
        _trim_others(table, agent.span - _trim_own(table, agent.span))


def forget(table: Table, agent: Agent) -> None:
    """What the player to move has lost since their last turn."""
    if agent.forget > 0:
        _fade(table, agent)
    keep_to_span(table, agent)
