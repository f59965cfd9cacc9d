"""What the others' hidden cards are likely to be, given that they chose to keep them."""

from ...core import streams
from ...core.standings import has_seat
from ...core.streams import Stream
from .boards import cell_at, only
from .grids import remember, score_change
from .knowledge import see, slot_of
from .state import UNKNOWN, SantoskaState, Seat


def _swap(state: SantoskaState, owner: Seat, cell: int, slot: int, position: int) -> None:
    """With a card of the draw pile."""
    old, new = state.lying[slot], state.draw_pile[position]
    see(state, state.witnesses[slot], old, -1)
    see(state, state.witnesses[slot], new, 1)
    state.lying[slot], state.draw_pile[position] = new, old
    remember(state, owner, cell, new)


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
        if score_change(state, owner, state.draw_pile[position], cell) < 0:
            _swap(state, owner, cell, slot, position)


def lean(state: SantoskaState, seat: int, stream: Stream) -> None:
    for other in range(state.players if state.draw_size else 0):
        owner = state.seats[other]
        for level in range(state.rules.levels):
            for column in range(state.rules.columns):
                is_kept = owner.known[cell_at(level, column)] != UNKNOWN
                if is_kept and not has_seat(state.witnesses[slot_of(state, owner, level, column)], seat):
                    _improve(state, other, level, column, stream)
