"""Compiled work on one position: playing lines of moves out, and searching for one that is sure to win."""

from typing import Annotated

from ..core import forward_model
from ..core.harness import MAX_MOVES, copy_state, harness_of
from ..core.primitives.structs import Address, Struct, address_of, copy_bytes, struct, struct_at
from ..core.standings import has_seat
from ..core.state import DRAWN, MAX_PLAYERS, LogRow, State, unpacked
from ..core.view import LIST_MOVES, ask_referee
from ..players.worlds import do_task, let_move, play, roll_out, sample, try_move, worth

PLAY_OUT, ROLL_OUT, WIN, END_ROUND = range(4)  # tasks; the last two are the goals of a search
WORLDS_AT_ONCE = 32
LONGEST_LINE = 100
WITNESSES = 4  # worlds that a search plays in step, so that it uses no hidden card
PLAYED = WITNESSES + 1  # the world in which strategies play. The one before it checks a line
_CHECKS = 300  # worlds in which a line that it finds must work too
_VISITED = 1 << 18
_AS_SEATED = 0
_FAILS, _GOES_ON, _SUCCEEDS = range(3)


@struct
class PackedLine(Struct):
    length: int
    moves: Annotated[list[int], LONGEST_LINE]  # packed


@struct
class Branches(Struct):
    left: int
    moves: Annotated[list[int], MAX_MOVES]


@struct
class Ending(Struct):
    worths: Annotated[list[float], MAX_PLAYERS]  # of a rollout that is cut short, only the job's seat's value
    is_drawn: bool


@struct
class RolloutJob(Struct):
    task: int
    source: Address
    seat: int  # on whose knowledge the worlds rest
    worlds: Annotated[list[Address], PLAYED + 1]
    done: int  # games or lines, so that one that fails can be played again
    line_count: int
    lines: Annotated[list[PackedLine], MAX_MOVES]  # a search makes one longer, if it finds a way

    luck: int  # of the first world
    world_count: int
    results: Annotated[list[Annotated[list[Ending], MAX_MOVES]], WORLDS_AT_ONCE]

    waits: bool  # the goal may come in the others' turns, before the seat's next
    steps_left: int
    stack: Address  # of the witnesses' states, for each depth
    branches: Annotated[list[Branches], LONGEST_LINE]
    salt: int
    visited: Annotated[list[int], _VISITED]


@struct
class _AnyState(State):
    row: LogRow  # every game's comes first


_job_at, _state_at = struct_at(RolloutJob), struct_at(_AnyState)


def _standing(job: RolloutJob, world: State) -> int:
    source = _state_at(job.source)
    if world.is_over:
        return _SUCCEEDS if has_seat(world.row.winners, job.seat) else _FAILS
    if world.round != source.round:
        return _SUCCEEDS if job.task == END_ROUND else _FAILS
    return _GOES_ON if world.turn == source.turn and world.seat == job.seat else _FAILS


def _copy_to_play(job: RolloutJob, world: State) -> State:
    played = _state_at(job.worlds[PLAYED])
    harness_of(played).world.source = address_of(world)
    do_task(played, forward_model.COPY)
    return played


def _is_others_turn(job: RolloutJob, world: State) -> bool:
    return not world.is_over and world.round == _state_at(job.source).round and world.seat != job.seat


def _outlook(job: RolloutJob, world: State) -> int:
    """Its standing, once the others have played if the job waits for them."""
    if not (job.waits and _is_others_turn(job, world)):
        return _standing(job, world)
    played = _copy_to_play(job, world)
    while _is_others_turn(job, played):
        let_move(played, _AS_SEATED)
    return _standing(job, played)


def _follow(job: RolloutJob, world: State, line: PackedLine) -> bool:
    """As far as it is legal."""
    for number in range(line.length):
        if _standing(job, world) != _GOES_ON or not try_move(world, unpacked(line.moves[number])):
            return False
    return True


def _play_lines(job: RolloutJob) -> None:
    start, first = _state_at(job.worlds[0]), job.done
    while job.done < job.world_count * job.line_count:
        number, line = job.done // job.line_count, job.done % job.line_count
        if line == 0 or job.done == first:
            sample(start, _state_at(job.source), job.seat, job.luck + number, True)
        trial, ending = _copy_to_play(job, start), job.results[number][line]
        _follow(job, trial, job.lines[line])
        if job.task == ROLL_OUT:
            ending.worths[job.seat] = roll_out(trial, _AS_SEATED, job.seat, 2 * trial.players)
        else:
            play(trial, _AS_SEATED, 0)
            ending.is_drawn = trial.row.outcome == DRAWN
            for seat in range(trial.players):
                ending.worths[seat] = worth(trial, seat)
        job.done += 1


def _kept_at(job: RolloutJob, depth: int, witness: int) -> Address:
    return job.stack + (depth * WITNESSES + witness) * harness_of(_state_at(job.worlds[0])).used_size


def _keep(job: RolloutJob, depth: int) -> None:
    first, branches = _state_at(job.worlds[0]), job.branches[depth]
    for witness in range(WITNESSES):
        copy_bytes(_kept_at(job, depth, witness), job.worlds[witness], harness_of(first).used_size)
    branches.left = ask_referee(harness_of(first), address_of(first), LIST_MOVES)
    for number in range(branches.left):
        branches.moves[branches.left - 1 - number] = harness_of(first).allowed.moves[number]


def _is_new(job: RolloutJob, world: State) -> bool:
    do_task(world, forward_model.DIGEST)
    digest = harness_of(world).world.number ^ job.salt
    is_new = job.visited[digest & _VISITED - 1] != digest
    job.visited[digest & _VISITED - 1] = digest
    return is_new


def _step(job: RolloutJob, depth: int, move: int) -> int:
    """What the move comes to in every witness, or _FAILS."""
    agreed = _FAILS
    for witness in range(WITNESSES):
        world = _state_at(job.worlds[witness])
        copy_state(world, _kept_at(job, depth, witness))
        standing = _outlook(job, world) if try_move(world, unpacked(move)) else _FAILS
        if standing == _FAILS or (witness and standing != agreed):
            return _FAILS
        agreed = standing
    return _FAILS if agreed == _GOES_ON and not _is_new(job, _state_at(job.worlds[0])) else agreed


def _always_works(job: RolloutJob, line: PackedLine) -> bool:
    world = _state_at(job.worlds[WITNESSES])
    for luck in range(WITNESSES, WITNESSES + _CHECKS):
        sample(world, _state_at(job.source), job.seat, job.luck + luck, False)
        if not _follow(job, world, line) or _outlook(job, world) != _SUCCEEDS:
            return False
    return True


def _search(job: RolloutJob, line: PackedLine) -> bool:
    """Depth first, from the line's first move."""
    for witness in range(WITNESSES):
        sample(_state_at(job.worlds[witness]), _state_at(job.source), job.seat, job.luck + witness, False)
    _keep(job, 0)
    job.branches[0].left, job.branches[0].moves[0], depth = 1, line.moves[0], 0
    while depth >= 0 and job.steps_left > 0:
        branches = job.branches[depth]
        if not branches.left:
            depth -= 1
            continue
        branches.left, job.steps_left = branches.left - 1, job.steps_left - 1
        line.moves[depth], line.length = branches.moves[branches.left], depth + 1
        standing = _step(job, depth, line.moves[depth])
        if standing == _SUCCEEDS and _always_works(job, line):
            return True
        if standing == _GOES_ON and depth + 1 < LONGEST_LINE:
            depth += 1
            _keep(job, depth)
    return False


def do_request(address: Address) -> int:
    """A search leaves each line that it finds no way for empty."""
    job = _job_at(address)
    if job.task < WIN:
        _play_lines(job)
        return 1
    job.salt += 1
    while job.done < job.line_count:
        if _search(job, job.lines[job.done]):
            job.salt += 1  # the positions on the way are no dead ends
        else:
            job.lines[job.done].length = 0
        job.done += 1
    return 1
