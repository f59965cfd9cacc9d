"""The loop that plays any game: it seats the players, asks for moves, checks them and keeps the log."""

from collections.abc import Callable

from ..primitives.hints import out_of_line
from ..primitives.structs import Address, Nothing, address_of, call, copy_bytes, size_of, struct_at
from . import streams
from .flow import CHOSEN, announce
from .harness import HISTORY, LEGAL, RAISED, Agent, Harness, agent_at, copy_state, harness_of
from .moves import Move, load_move, make_move, store_move
from .state import State
from .steps import Steps


def _seat_players(harness: Harness, players: int, key: int) -> None:
    for seat in range(players):
        agent = harness.agents[harness.seatings[harness.seating][seat]]
        harness.seated[seat] = address_of(agent)
        streams.start(agent.dice, key, streams.STRATEGY, seat)
        for number in range(agent.binding_count):
            binding = agent.bindings[number]
            copy_bytes(binding.memory, binding.blank_memory, binding.memory_size)


def _standing_at_half_time(state: State) -> int:
    if state.is_match:
        return harness_of(state).standing_after_round[state.row.rounds // 2 & HISTORY - 1]
    return harness_of(state).standing_after_turn[state.turn // 2 & HISTORY - 1]


_Make = Callable[[State, Move], int]


def _for_kind(kind: int, make: _Make, otherwise: _Make) -> _Make:
    """Knowing a move's kind, the compiler keeps only the checks and the steps for that kind."""

    def make_if_of_kind(state: State, move: Move) -> int:
        if move.kind == kind:
            return make(state, make_move(kind, move.card, move.source, move.target))
        return otherwise(state, move)

    return make_if_of_kind


def move_maker(steps: Steps) -> _Make:
    """Its function makes a move, unless it gives a fault."""
    fault_of, apply = steps.fault_of, steps.apply

    def make(state: State, move: Move) -> int:
        fault = fault_of(state, move)
        if not fault:
            state.moves_made += 1
            apply(state, move)
        return fault

    @out_of_line
    def make_unusual(state: State) -> int:
        return make(state, load_move(state.move))

    made: _Make = (lambda state, move: make_unusual(state)) if steps.usual_kinds else make
    for kind in reversed(steps.usual_kinds):
        made = _for_kind(kind, make, made)
    return made


def _game_player(steps: Steps) -> Callable[[State], int]:
    move_count, move_at, cut_short, mend = steps.move_count, steps.move_at, steps.cut_short, steps.mend
    make = move_maker(steps)

    @out_of_line
    def ask_with_care(state: State, agent: Agent) -> int:
        lapses = state.lapses[state.seat]
        slips = harness_of(state).slipped = agent.slip > 0 and streams.uniform(lapses) < agent.slip
        if slips:
            store_move(state.move, move_at(state, streams.below(lapses, move_count(state))))
        elif not call(agent.decide, address_of(state)):
            return 0
        announce(state, CHOSEN)
        return 1

    @out_of_line
    def play_on(state: State) -> int:
        """Plays from any position to the end, or to a fault, which it returns."""
        while not state.is_over:
            while state.moves_made < state.move_limit:
                agent = agent_at(harness_of(state).agent)
                # A strategy leaves its choice in `state.move`, and gives 0 if it raised an exception.
                chose = (
                    ask_with_care(state, agent) if agent.needs_care else call(agent.decide, address_of(state))
                )
                fault = make(state, load_move(state.move)) if chose else RAISED
                if fault and mend(state, fault):
                    return fault
            if not state.is_over:
                cut_short(state)
        return LEGAL

    return play_on


def kernel_of(state_type: type[State], steps: Steps) -> Callable[[Address], int]:
    """The function that plays a harness's deals up to `end_deal`. It gives 0 if the game raises."""
    state_at, state_size, fields = struct_at(state_type), size_of(state_type), state_type.fields
    row_size, own_size = size_of(fields["row"]), size_of(fields.get("own_row", Nothing))
    own_start = state_type.own_row.offset if own_size else 0  # type: ignore[attr-defined]
    begin, play_on, last_place = steps.begin, _game_player(steps), steps.last_place

    def play_deals(address: Address) -> int:
        state = state_at(address)
        harness = harness_of(state)
        while harness.deal < harness.end_deal:
            key = streams.deal_key(harness.seed, harness.deal)
            for seating in range(harness.seating_count):
                harness.seating = seating
                copy_state(state, harness.blanks + seating * state_size)
                _seat_players(harness, state.players, key)
                begin(state, key)
                harness.fault = play_on(state)
                if harness.fault or harness.cancelled:
                    return 1
                state.row.trailing = last_place(state, _standing_at_half_time(state))
                copy_bytes(harness.next_row, address_of(state.row), row_size)
                copy_bytes(harness.next_row + row_size, address + own_start, own_size)
                harness.next_row += row_size + own_size
            harness.deal += 1
        return 1

    return play_deals
