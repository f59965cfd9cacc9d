"""The forward model: what the engine does with the worlds that a strategy imagines.

A strategy sets a task in a world's harness and calls the model through a pointer. So it is compiled
without the game's steps or users' rules, and its rollouts run the engine's own code.
"""

from collections.abc import Callable

from . import streams
from .harness import LEGAL, Agent, Binding, Harness, copy_state, harness_of
from .loop import NEVER, game_starter, move_loop
from .primitives.hints import out_of_line
from .primitives.structs import Address, address_of, copy_bytes, size_of, struct_at
from .state import State, load_move, store_move
from .steps import NO_VALUE, Steps

SAMPLE, COPY, GLIMPSE, DIGEST, MAKE, LET_MOVE, PLAY, ROLL_OUT, START = range(9)  # tasks
_BINDING_SIZE = size_of(Binding)
_any_state_at = struct_at(State)


def find_binding(agent: Agent, key: int) -> Binding:
    for number in range(agent.binding_count):
        if agent.bindings[number].key == key:
            return agent.bindings[number]
    raise LookupError("name a strategy that you hand decisions to at the top of your file")


def copy_binding(target: Binding, source: Binding) -> None:
    copy_bytes(address_of(target), address_of(source), _BINDING_SIZE)


def _seat_policy(harness: Harness, players: int) -> None:
    """A strategy's machine code takes the first of its agent's bindings to be its own."""
    for seat in range(players if harness.world.policy else 0):  # 0 leaves them as seated
        agent = harness.agents[seat]
        if agent.bindings[0].key != harness.world.policy:
            binding = find_binding(agent, harness.world.policy)
            copy_binding(agent.bindings[0], binding)
            agent.decide, agent.is_built_in = binding.decide, binding.is_built_in


def _turns(state: State) -> int:
    return state.row.turns + state.turn


def _copy(state: State) -> None:
    harness, source = harness_of(state), harness_of(_any_state_at(harness_of(state).world.source))
    copy_state(state, harness.world.source)
    copy_bytes(harness.world.memory, source.world.memory, harness.world.memory_size)
    for seat in range(state.players):
        harness.agents[seat].dice.state = source.agents[seat].dice.state
    harness.world.first_turn, harness.world.is_sampled = source.world.first_turn, True
    harness.world.first_round = source.world.first_round


def _sampler(steps: Steps) -> Callable[[State], None]:
    imagine, lean = steps.imagine, steps.lean

    def sample(state: State) -> None:
        harness = harness_of(state)
        world, key = harness.world, streams.derive(harness.world.number, streams.IMAGINED)
        copy_state(state, world.source)
        imagine(state, world.seat, key)
        if world.leans:
            lean(state, world.seat, state.cards)
        copy_bytes(world.memory, world.blank_memory, world.memory_size)
        for seat in range(state.players):
            streams.start(harness.agents[seat].dice, key, streams.STRATEGY, seat)
        world.first_turn, world.first_round, world.is_sampled = _turns(state), state.round, True

    return sample


def model_of(state_type: type[State], steps: Steps) -> Callable[[Address], int]:
    """The function that does a world's task. It gives 0 if the game raises, and leaves any other fault."""
    state_at, sample, play = struct_at(state_type), _sampler(steps), move_loop(steps, True)
    start = out_of_line(game_starter(state_type, steps))
    worth, value, turn_to, digest = steps.worth, steps.value, steps.turn_to, steps.digest

    def play_until(state: State, end_turn: int) -> int:
        fault = LEGAL
        while not (fault or state.is_over) and _turns(state) < end_turn:
            fault = play(state, end_turn, NEVER, False)
        return fault

    def roll_out(state: State, seat: int, end_turn: int) -> int:
        world, fault = harness_of(state).world, LEGAL
        if not state.is_over and state.round == world.first_round:
            fault = play(state, end_turn, NEVER, False)
        while not (fault or state.is_over):
            world.worth = value(state, seat)
            if world.worth > NO_VALUE:
                return LEGAL
            fault = play(state, NEVER, NEVER, False)
        world.worth = worth(state, seat)
        return fault

    def play_as_told(state: State, task: int) -> int:
        harness = harness_of(state)
        world = harness.world
        if task == MAKE:
            store_move(state.move, load_move(harness.asked))
        else:
            _seat_policy(harness, state.players)
        if task == PLAY:
            return play_until(state, world.first_turn + world.number)
        if task == ROLL_OUT:
            return roll_out(state, world.seat, world.first_turn + world.number)
        return play(state, NEVER, state.moves_made + 1, task == MAKE)

    def do_task(address: Address) -> int:
        state = state_at(address)
        harness = harness_of(state)
        harness.fault, task = LEGAL, harness.world.task
        if task == SAMPLE:
            sample(state)
        elif task == START:
            start(state)
        elif task == COPY:
            _copy(state)
        elif task == DIGEST:
            harness.world.number = digest(state)
        elif task == GLIMPSE:
            copy_state(state, harness.world.source)
            if state.seat != harness.world.seat:
                turn_to(state, harness.world.seat)
            harness.agent = harness.seated[state.seat]
        else:
            before = state.moves_made
            harness.fault = play_as_told(state, task)
            harness.world.moves += state.moves_made - before
        return 1

    return do_task
