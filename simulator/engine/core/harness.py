"""The part of a table that every game shares: who sits where, how they are asked, and the batch loop."""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from ..primitives.hints import out_of_line
from ..primitives.structs import Address, Byte, Int32, Struct, address_of, call, copy_bytes, struct, struct_at
from . import streams
from .moves import Move, StoredMove, store_move
from .streams import Stream

MAX_PLAYERS = 8
MAX_SEATINGS = 24
MAX_BINDINGS = 16
NOBODY = -1

WON, STALLED, CAPPED = range(3)
LEGAL = 0
RAISED = -1  # Positive faults are a game's own broken rules.


@struct
class Result(Struct):
    """One row of the log. A game may add fields."""

    outcome: Int32
    winners: Int32
    turns: Int32
    rounds: Int32
    trailing: Int32
    lead_changes: Int32
    margin: Int32


@struct
class Binding(Struct):
    """The parameters and memory of a strategy, or of one that it hands decisions to."""

    key: int
    params: Address
    memory: Address
    blank_memory: Address
    memory_size: int


@struct
class Agent(Struct):
    """One player of the line-up."""

    decide: Address
    dice: Stream
    lapses: Stream
    needs_care: bool  # it may slip, or is being observed
    slip: float
    forget: float
    span: int
    handicap: int
    binding_count: int
    bindings: Annotated[list[Binding], MAX_BINDINGS]


@struct
class Harness(Struct):
    players: int
    seat: int
    agent: Address  # of the player in `seat`
    move: StoredMove
    moves_made: int
    slipped: bool
    fault: int
    observer: Address  # called with each event when a game is replayed

    seed: int
    deal: int
    end_deal: int
    key: int
    seating: int
    seating_count: int
    result: Address
    cancelled: bool

    seated: Annotated[list[Address], MAX_PLAYERS]
    seatings: Annotated[list[Annotated[list[Byte], MAX_PLAYERS]], MAX_SEATINGS]
    agents: Annotated[list[Agent], MAX_PLAYERS]


agent_at = struct_at(Agent)
T = TypeVar("T", bound=Harness)


def agent_in(table: Harness, seat: int) -> Agent:
    return agent_at(table.seated[seat])


def give_turn(table: Harness, seat: int) -> None:
    table.seat = seat
    table.agent = table.seated[seat]


def notify(table: Harness, event: int) -> None:
    if table.observer:
        call(table.observer, event)


def _ask_strategy(table: Harness, agent: Agent) -> bool:
    if call(agent.decide, address_of(table)):
        return True
    table.fault = RAISED
    return False


def asker(random_move: Callable[[T, Stream], Move], chosen: int) -> Callable[[T, Agent], bool]:
    """A game's function that has a move put in `table.move`. It is false if the strategy raised an exception.

    `chosen` is the game's event for an observer.
    """

    @out_of_line
    def ask_with_care(table: T, agent: Agent) -> bool:
        table.slipped = agent.slip > 0 and streams.uniform(agent.lapses) < agent.slip
        if table.slipped:
            store_move(table.move, random_move(table, agent.lapses))
        elif not _ask_strategy(table, agent):
            return False
        notify(table, chosen)
        return True

    def ask(table: T, agent: Agent) -> bool:
        return ask_with_care(table, agent) if agent.needs_care else _ask_strategy(table, agent)

    return ask


def _seat_players(table: Harness) -> None:
    table.moves_made = 0
    table.move.kind = table.move.card = table.move.source = table.move.target = 0
    for seat in range(table.players):
        agent = table.agents[table.seatings[table.seating][seat]]
        table.seated[seat] = address_of(agent)
        streams.start(agent.dice, table.key, streams.STRATEGY, seat)
        streams.start(agent.lapses, table.key, streams.LAPSES, seat)
        for number in range(agent.binding_count):
            binding = agent.bindings[number]
            copy_bytes(binding.memory, binding.blank_memory, binding.memory_size)


def batch_kernel(
    table_type: type[Harness], play_game: Callable[[Any], None], result_size: int
) -> Callable[[Address], int]:
    """The function that plays a table's deals up to `end_deal`. It returns the fault, if there is one."""
    table_at = struct_at(table_type)

    def play_batch(address: Address) -> int:
        table = table_at(address)
        while table.deal < table.end_deal:
            table.key = streams.deal_key(table.seed, table.deal)
            for seating in range(table.seating_count):
                table.seating = seating
                _seat_players(table)
                play_game(table)
                if table.fault or table.cancelled:
                    return table.fault
                table.result += result_size
            table.deal += 1
        return LEGAL

    return play_batch
