"""All that is no part of a position: who plays, who watches, the history and the deals to come.

A harness lies in memory just before its state. So a state holds no pointer, and one address gives both.
"""

import mmap
from typing import Annotated, Any, TypeVar

from .primitives.structs import (
    Address,
    Byte,
    Int32,
    Struct,
    address_of,
    copy_bytes,
    fixed,
    size_of,
    struct,
    struct_at,
    struct_before,
)
from .state import MAX_PLAYERS, State, StoredMove
from .streams import Stream

MAX_SEATINGS = 24
MAX_BINDINGS = 16
MAX_MOVES = 4096  # that may be legal at once
HISTORY = 1 << 17  # turns or rounds; twice as many still have their half-time in it

LEGAL = 0
RAISED = -1  # Positive faults are a game's own broken rules.

S = TypeVar("S", bound=State)


@fixed("memory_size")
@struct
class Binding(Struct):
    """The parameters and memory of a strategy, or of one that it hands decisions to."""

    key: int
    params: Address
    memory: Address
    blank_memory: Address
    memory_size: int
    room: Address  # of its worlds, if it looks ahead
    # Only of one that plays in those worlds.
    decide: Address
    is_built_in: bool
    is_forgiven: bool  # if it raises under users' rules, it is given a move


@fixed("decide", "needs_care", "is_built_in", "binding_count")
@struct
class Agent(Struct):
    """One player of the line-up."""

    decide: Address
    player: int  # its place among the table's distinct players
    dice: Stream
    needs_care: bool  # it may slip, or is being observed
    is_built_in: bool
    slip: float
    binding_count: int
    bindings: Annotated[list[Binding], MAX_BINDINGS]


@struct
class MoveList(Struct):
    moves: Annotated[list[int], MAX_MOVES]  # packed
    count: int
    made_before: int  # the move that they are for, from 1, or 0
    latest: int  # the number of the last that a strategy was given


@struct
class Imagining(Struct):
    """What the harness of an imagined world has besides."""

    model: Address
    moves: int  # ever made in it, as a measure of work
    is_sampled: bool  # in this decision
    first_turn: int  # when it was sampled
    first_round: int
    memory: Address  # of all its agents
    blank_memory: Address
    memory_size: int
    glimpses: Annotated[list[Address], MAX_PLAYERS]  # a spare state for each seat's view

    task: int  # for the model, with the five below
    source: Address
    policy: int
    seat: int
    number: int
    leans: bool
    worth: float  # its answer


@fixed("used_size", "referee", "has_hooks", "observer")
@struct
class Harness(Struct):
    standing_after_turn: Annotated[list[int], HISTORY]
    standing_after_round: Annotated[list[int], HISTORY]
    card_counts: Annotated[list[Int32], 256]  # working space
    scratch: Annotated[list[Int32], 2560]
    offers: MoveList

    # For users' rules.
    own_offers: MoveList
    games_offers: MoveList  # those of a user's game alone, when a hook asks
    allowed: MoveList
    lifted: Annotated[list[Int32], 64]  # for each card, how many a hook has taken and not yet put down
    lifted_count: int
    actor: int  # the rule file, from 1, whose hook may change the table now
    may_make: bool
    offering: Address  # of the list that `offer` hooks are filling, or 0
    handed: StoredMove  # the latest move that a strategy had from a built-in
    handed_before: int
    question: int  # for the referee, about `asked`
    asked: StoredMove

    world: Imagining

    seatings: Annotated[list[Annotated[list[Byte], MAX_PLAYERS]], MAX_SEATINGS]
    agents: Annotated[list[Agent], MAX_PLAYERS]
    blanks: Address  # of a state for each seating, with its rules and traits
    used_size: int  # of a state
    seed: int
    deal: int
    end_deal: int
    seating: int
    seating_count: int
    next_row: Address
    cancelled: bool
    fault: int

    referee: Address  # the kernel, which says which moves are legal
    has_hooks: bool  # without any, a view works that out for itself
    slipped: bool
    details: Annotated[list[int], 3]  # of the latest notice
    observer: Address  # called with each notice when a game is replayed
    seated: Annotated[list[Address], MAX_PLAYERS]
    agent: Address  # of the seat to move


agent_at, list_at = struct_at(Agent), struct_at(MoveList)
harness_of = struct_before(Harness)
_HISTORY_SIZE = Harness.card_counts.offset  # type: ignore[attr-defined]


def new_states(kind: type[S], count: int) -> list[S]:
    """Each with a harness, but only the first with a history, which is the bulk of one.

    The system gives memory only to the pages that come to be used.
    """
    first, step = size_of(Harness), size_of(Harness) - _HISTORY_SIZE + size_of(kind)
    memory = mmap.mmap(-1, _HISTORY_SIZE + count * step, access=mmap.ACCESS_COPY)
    return [kind.from_buffer(memory, first + number * step) for number in range(count)]  # type: ignore[attr-defined]


def new_state(kind: type[S]) -> S:
    return new_states(kind, 1)[0]


def used_size(state: State) -> int:
    """A state's bytes, less any empty seats at its end."""
    if [*state.fields][-1] != "seats":
        return size_of(state)
    seats: Any = state.seats
    return address_of(seats) - address_of(state) + state.players * size_of(seats._type_)


def forget_moves(harness: Harness) -> None:
    harness.offers.made_before = harness.own_offers.made_before = harness.allowed.made_before = 0


def copy_state(target: State, source: Address) -> None:
    """Makes `target` the position that lies at `source`."""
    harness = harness_of(target)
    copy_bytes(address_of(target), source, harness.used_size)
    harness.agent = harness.seated[target.seat]
    forget_moves(harness)


def copy_of(state: S) -> S:
    """With no players and no history."""
    copy = new_state(type(state))
    harness_of(copy).used_size = used_size(state)
    copy_state(copy, address_of(state))
    return copy
