"""The one move loop, for runs, look-ahead and environments, and the kernel that logs its games."""

from collections.abc import Callable

from . import streams
from .harness import HISTORY, LEGAL, RAISED, Agent, Harness, agent_at, copy_state, harness_of
from .primitives.hints import out_of_line
from .primitives.structs import Address, Nothing, address_of, call, copy_bytes, size_of, struct_at
from .state import Move, State, load_move, make_move, store_move
from .steps import CHOSEN, Steps, announce
from .view import referee_of

NEVER = 1 << 60  # a number of turns or moves


def seat_players(harness: Harness, players: int) -> None:
    for seat in range(players):
        harness.seated[seat] = address_of(harness.agents[harness.seatings[harness.seating][seat]])
    harness.handed_before = 0


def game_starter(state_type: type[State], steps: Steps) -> Callable[[State], None]:
    """Its function takes the harness's deal and seating to their first decision."""
    begin, state_size = steps.begin, size_of(state_type)

    def start_game(state: State) -> None:
        harness = harness_of(state)
        key = streams.deal_key(harness.seed, harness.deal)
        seat_players(harness, state.players)
        copy_state(state, harness.blanks + harness.seating * state_size)
        for seat in range(state.players):
            agent = agent_at(harness.seated[seat])
            streams.start(agent.dice, key, streams.STRATEGY, seat)
            for number in range(agent.binding_count):
                binding = agent.bindings[number]
                copy_bytes(binding.memory, binding.blank_memory, binding.memory_size)
        begin(state, key)

    return start_game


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


def _move_maker(steps: Steps) -> _Make:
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


def move_player(steps: Steps) -> Callable[[State, bool], int]:
    """Its function asks for a move, checks it and makes it, or gives a fault.

    If `is_given`, the move is the one in `state.move`, and nobody is asked for it.
    """
    move_count, move_at, overrule, make = steps.move_count, steps.move_at, steps.overrule, _move_maker(steps)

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

    def ask(state: State) -> int:
        """A strategy leaves its choice in `state.move`, and gives 0 if it raised an exception."""
        agent = agent_at(harness_of(state).agent)
        return ask_with_care(state, agent) if agent.needs_care else call(agent.decide, address_of(state))

    def play_move(state: State, is_given: bool) -> int:
        fault = make(state, load_move(state.move)) if is_given or ask(state) else RAISED
        return fault if fault and (is_given or overrule(state, fault)) else LEGAL

    return play_move


def move_loop(steps: Steps, may_pause: bool) -> Callable[[State, int, int, bool], int]:
    """Its function plays on from any position to the end of the game, or to a fault, which it returns.

    With `may_pause`, it also stops at `end_turn`, at `end_move` and at the end of the round, and its first
    move may be given.
    """
    play_move, cut_short = move_player(steps), steps.cut_short

    @out_of_line
    def play(state: State, end_turn: int, end_move: int, is_given: bool) -> int:
        this_round, end_turn = state.round, end_turn - state.row.turns
        while not state.is_over:
            while state.moves_made < state.move_limit:
                if may_pause and (
                    state.turn >= end_turn or state.moves_made >= end_move or state.round != this_round
                ):
                    return LEGAL
                fault = play_move(state, may_pause and is_given)
                if fault:
                    return fault
                is_given = False
            if not state.is_over:
                cut_short(state)
        return LEGAL

    return play


def row_writer(state_type: type[State], steps: Steps) -> tuple[Callable[[State, Address], None], int]:
    """Its function copies out the log's row of a game that is over. The size of one comes with it."""
    fields, last_place = state_type.fields, steps.last_place
    row_size, own_size = size_of(fields["row"]), size_of(fields.get("own_row", Nothing))
    own_start = state_type.own_row.offset if own_size else 0  # type: ignore[attr-defined]

    def write_row(state: State, target: Address) -> None:
        state.row.trailing = last_place(state, _standing_at_half_time(state))
        copy_bytes(target, address_of(state.row), row_size)
        copy_bytes(target + row_size, address_of(state) + own_start, own_size)

    return write_row, row_size + own_size


def kernel_of(state_type: type[State], steps: Steps, has_hooks: bool) -> Callable[[Address], int]:
    """The function that plays a harness's deals up to `end_deal`, or answers its question about moves.

    It gives 0 if the game raises.
    """
    state_at, (write_row, row_size) = struct_at(state_type), row_writer(state_type, steps)
    start_game, play = game_starter(state_type, steps), move_loop(steps, False)
    answer = referee_of(steps, has_hooks)

    @out_of_line
    def play_deals(state: State) -> int:
        harness = harness_of(state)
        while harness.deal < harness.end_deal:
            for seating in range(harness.seating_count):
                harness.seating = seating
                start_game(state)
                harness.fault = play(state, NEVER, NEVER, False)
                if harness.fault or harness.cancelled:
                    return 1
                write_row(state, harness.next_row)
                harness.next_row += row_size
            harness.deal += 1
        return 1

    def kernel(address: Address) -> int:
        state = state_at(address)
        return answer(state) if harness_of(state).question else play_deals(state)

    return kernel
