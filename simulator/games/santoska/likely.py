"""What the others' hidden cards are likely to be, given that they chose to keep them."""

from ...core import streams
from ...core.standings import has_seat
from ...core.streams import Stream
from .boards import cell_at, only
from .grids import remember, score_change
from .knowledge import slot_of
from .piles import substitute
from .state import UNKNOWN, SantoskaState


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
    for other in range(state.players if state.draw_size else 0):
        owner = state.seats[other]
        for level in range(state.rules.levels):
            for column in range(state.rules.columns):
                is_kept = owner.known[cell_at(level, column)] != UNKNOWN
                if is_kept and not has_seat(state.witnesses[slot_of(state, owner, level, column)], seat):
                    _improve(state, other, level, column, stream)
