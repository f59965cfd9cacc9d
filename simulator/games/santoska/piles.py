"""Moving cards between the piles and the grids. Nothing here checks that a move is legal."""

from ...core import streams
from ...core.primitives.hints import out_of_line
from ...core.primitives.structs import address_of, copy_bytes
from ...core.standings import has_seat
from ...core.steps import announce, shuffle_afresh
from ...core.streams import Stream
from .boards import cell_at, only
from .grids import blank_grid, remember, remember_bottom_row, score_change
from .knowledge import EVERYONE, see, see_alone, show, slot_of, unsee_all
from .state import DEALT, DREW, EMPTY, RESHUFFLED, UNKNOWN, SantoskaState, Seat


def _pick(state: SantoskaState) -> int:
    position = streams.below(state.cards, state.draw_size)
    card = state.draw_pile[position]
    state.draw_size -= 1
    state.draw_pile[position] = state.draw_pile[state.draw_size]
    return card


@out_of_line
def _reshuffle(state: SantoskaState) -> None:
    for slot in range(state.first_buried, state.slot_count):
        see(state, state.witnesses[slot], state.lying[slot], -1)
    state.draw_size, state.slot_count = state.slot_count - state.first_buried, state.first_buried
    copy_bytes(address_of(state.draw_pile), address_of(state.lying) + state.first_buried, state.draw_size)
    announce(state, RESHUFFLED)


def _turn_up(state: SantoskaState, card: int, witnesses: int) -> None:
    show(state, card, witnesses)
    state.open_card = card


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
    remember(state, player, cell, card)


def _next_card(state: SantoskaState) -> int:
    if not state.draw_size:
        _reshuffle(state)
    return _pick(state)


def turn_up_next(state: SantoskaState) -> None:
    bury_open_card(state)
    _turn_up(state, _next_card(state), 0)


def remove(state: SantoskaState, slot: int) -> None:
    """Its card, if any, goes on the open pile."""
    if state.lying[slot] != EMPTY:
        bury_open_card(state)
        _turn_up(state, state.lying[slot], state.witnesses[slot])
        _lay(state, slot, EMPTY, EVERYONE)


def replace(state: SantoskaState, slot: int) -> None:
    """With a card that nobody has seen."""
    remove(state, slot)
    _lay(state, slot, _next_card(state), 0)


def draw_card(state: SantoskaState) -> None:
    card = state.held = _next_card(state)
    see_alone(state, state.seat, card)
    announce(state, DREW)


def throw_held_card(state: SantoskaState) -> None:
    _turn_up(state, state.held, 1 << state.seat)


def _look_at_bottom_row(state: SantoskaState, seat: int) -> None:
    """From left to right, before turn 1."""
    first, columns = state.seats[seat].first_slot, state.rules.columns
    remember_bottom_row(state, state.seats[seat])
    for column in range(columns):
        see_alone(state, seat, state.lying[first + column])
        state.witnesses[first + column], state.seen_in_turn[first + column] = 1 << seat, column - columns


def _deal_grid(state: SantoskaState, seat: int) -> None:
    first, count = state.slot_count, state.rules.levels * state.rules.columns
    streams.pick(state.cards, state.draw_pile, state.draw_size, state.lying, first, count)
    state.seats[seat].first_slot, state.slot_count = first, first + count
    state.draw_size -= count
    _look_at_bottom_row(state, seat)


def deal(state: SantoskaState) -> None:
    copy_bytes(address_of(state.draw_pile), address_of(state.deck), state.deck_size)
    state.draw_size, state.slot_count = state.deck_size, 0
    unsee_all(state)
    _turn_up(state, _pick(state), 0)
    for seat in range(state.players):
        player = state.seats[seat]
        player.level = player.turns_on_level = player.first_slot = 0
        blank_grid(player, state.grid_cells * has_seat(state.playing, seat))
        if has_seat(state.playing, seat):
            _deal_grid(state, seat)
    state.first_buried = state.slot_count
    announce(state, DEALT)


def substitute(state: SantoskaState, slot: int, card: int) -> None:
    """As if that card had always lain there."""
    see(state, state.witnesses[slot], state.lying[slot], -1)
    see(state, state.witnesses[slot], card, 1)
    state.lying[slot] = card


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
            substitute(state, slot, pool[size])
    if is_held_by_other:
        see_alone(state, state.seat, state.held, -1)
        state.held = pool[size - 1]
        see_alone(state, state.seat, state.held)
    for other in range(state.players):
        owner = state.seats[other]
        for level in range(state.rules.levels):
            for column in range(state.rules.columns):
                cell = cell_at(level, column)
                if UNKNOWN < owner.known[cell] < EMPTY:
                    remember(state, owner, cell, state.lying[slot_of(state, owner, level, column)])


def _offers_refused(state: SantoskaState, seat: int, level: int, column: int) -> int:
    """A kept card is about as good as the best of itself and this many others, as `counter` plays."""
    owner = state.seats[seat]
    if seat == state.stopper:
        return 4
    is_chosen = owner.level > level or owner.placed & only(cell_at(level, column))
    return 2 if is_chosen else min(owner.turns_on_level, 1)


def _improve(state: SantoskaState, seat: int, level: int, column: int, stream: Stream) -> None:
    owner = state.seats[seat]
    cell, slot = cell_at(level, column), slot_of(state, owner, level, column)
    for _ in range(_offers_refused(state, seat, level, column)):
        position = streams.below(stream, state.draw_size)
        card = state.draw_pile[position]
        if score_change(state, owner, card, cell) < 0:
            state.draw_pile[position] = state.lying[slot]
            substitute(state, slot, card)
            remember(state, owner, cell, card)


def lean(state: SantoskaState, seat: int, stream: Stream) -> None:
    """Shifts the others' hidden cards towards what is likely, given that they chose to keep them."""
    for other in range(state.players if state.draw_size else 0):
        owner = state.seats[other]
        for level in range(state.rules.levels):
            for column in range(state.rules.columns):
                is_kept = owner.known[cell_at(level, column)] != UNKNOWN
                if is_kept and not has_seat(state.witnesses[slot_of(state, owner, level, column)], seat):
                    _improve(state, other, level, column, stream)
