"""Moving cards between the piles and the grids. Nothing here checks that a move is legal."""

from ...engine.core import streams
from ...engine.core.flow import announce, shuffle_afresh
from ...engine.core.standings import has_seat
from ...engine.core.streams import Stream
from ...engine.primitives.hints import out_of_line
from ...engine.primitives.structs import address_of, clear, copy_bytes
from .boards import cell_at, only
from .knowledge import EVERYONE, remember, sighting_by, sightings, slot_of
from .state import DEALT, DREW, RESHUFFLED, UNKNOWN, SantoskaState, Seat


def _pick(state: SantoskaState) -> int:
    position = streams.below(state.cards, state.draw_size)
    card = state.draw_pile[position]
    state.draw_size -= 1
    state.draw_pile[position] = state.draw_pile[state.draw_size]
    return card


@out_of_line
def _reshuffle(state: SantoskaState) -> None:
    for slot in range(state.first_buried, state.slot_count):
        state.seen[state.lying[slot]] -= sightings(state.witnesses[slot])
    state.draw_size, state.slot_count = state.slot_count - state.first_buried, state.first_buried
    copy_bytes(address_of(state.draw_pile), address_of(state.lying) + state.first_buried, state.draw_size)
    announce(state, RESHUFFLED)


def _turn_up(state: SantoskaState, card: int, witnesses: int) -> None:
    state.open_card = card
    state.seen[card] += sightings(~witnesses)


def _lay(state: SantoskaState, slot: int, card: int, witnesses: int) -> None:
    state.lying[slot], state.witnesses[slot], state.seen_in_turn[slot] = card, witnesses, state.turn


def bury_open_card(state: SantoskaState) -> None:
    slot = state.slot_count
    state.slot_count = slot + 1
    _lay(state, slot, state.open_card, EVERYONE)


def exchange(state: SantoskaState, player: Seat, column: int, card: int, witnesses: int) -> None:
    cell, slot = cell_at(player.level, column), slot_of(state, player, player.level, column)
    _turn_up(state, state.lying[slot], state.witnesses[slot])
    _lay(state, slot, card, witnesses)
    player.placed |= only(cell)
    remember(player, cell, card)


def _next_card(state: SantoskaState) -> int:
    if not state.draw_size:
        _reshuffle(state)
    return _pick(state)


def turn_up_next(state: SantoskaState) -> None:
    bury_open_card(state)
    _turn_up(state, _next_card(state), 0)


def replace(state: SantoskaState, slot: int) -> None:
    """With a card that nobody has seen. The old one goes on the open pile."""
    bury_open_card(state)
    card = _next_card(state)
    _turn_up(state, state.lying[slot], state.witnesses[slot])
    _lay(state, slot, card, 0)


def draw_card(state: SantoskaState) -> None:
    card = state.held = _next_card(state)
    state.seen[card] += sighting_by(state.seat)
    announce(state, DREW)


def throw_held_card(state: SantoskaState) -> None:
    _turn_up(state, state.held, 1 << state.seat)


def _look_at_bottom_row(state: SantoskaState, seat: int) -> None:
    """From left to right, before turn 1."""
    player, columns, pairs, before = state.seats[seat], state.rules.columns, 0, UNKNOWN
    for column in range(columns):
        slot = player.first_slot + column
        card = player.known[column] = state.lying[slot]
        player.boards[card] |= only(column)
        pairs, before = pairs | (card == before) << column, card
        state.seen[card] += sighting_by(seat)
        state.witnesses[slot], state.seen_in_turn[slot] = 1 << seat, column - columns
    player.boards[UNKNOWN], player.tips = state.grid_cells & -only(columns), pairs ^ pairs >> 1


def _deal_grid(state: SantoskaState, seat: int) -> None:
    first, count = state.slot_count, state.rules.levels * state.rules.columns
    streams.pick(state.cards, state.draw_pile, state.draw_size, state.lying, first, count)
    state.seats[seat].first_slot, state.slot_count = first, first + count
    state.draw_size -= count
    _look_at_bottom_row(state, seat)


def deal(state: SantoskaState) -> None:
    copy_bytes(address_of(state.draw_pile), address_of(state.deck), state.deck_size)
    state.draw_size, state.slot_count = state.deck_size, 0
    clear(state.seen)
    clear(state.witnesses)
    _turn_up(state, _pick(state), 0)
    for seat in range(state.players):
        player = state.seats[seat]
        player.level = player.turns_on_level = player.placed = player.tips = player.first_slot = 0
        clear(player.known)
        clear(player.boards)
        if has_seat(state.playing, seat):
            _deal_grid(state, seat)
    state.first_buried = state.slot_count
    announce(state, DEALT)


def resample(state: SantoskaState, seat: int, stream: Stream) -> None:
    """Gathers all that the seat cannot place into the draw pile, and deals it again."""
    pool, size = state.draw_pile, state.draw_size
    is_held_by_other = state.held != UNKNOWN and state.seat != seat
    for slot in range(state.slot_count):
        if not has_seat(state.witnesses[slot], seat):
            pool[size], size = state.lying[slot], size + 1
    if is_held_by_other:
        pool[size], size = state.held, size + 1
    shuffle_afresh(state, stream, pool, size)
    for slot in range(state.slot_count):
        if not has_seat(state.witnesses[slot], seat):
            size -= 1
            state.seen[state.lying[slot]] -= sightings(state.witnesses[slot])
            state.seen[pool[size]] += sightings(state.witnesses[slot])
            state.lying[slot] = pool[size]
    if is_held_by_other:
        state.seen[state.held] -= sighting_by(state.seat)
        state.held = pool[size - 1]
        state.seen[state.held] += sighting_by(state.seat)
    for other in range(state.players):
        owner = state.seats[other]
        for level in range(state.rules.levels):
            for column in range(state.rules.columns):
                if owner.known[cell_at(level, column)] != UNKNOWN:
                    remember(owner, cell_at(level, column), state.lying[slot_of(state, owner, level, column)])
