"""One thread's imagined worlds. All that users' code does there is watched, as it is in a run."""

import ctypes
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..compiler.cache import machine_code
from ..core.errors import StrategyError
from ..core.game import Game
from ..core.harness import LEGAL, harness_of, used_size
from ..core.hook_files import RuleError
from ..core.moves import Move, packed
from ..core.primitives.structs import address_of, call, copy_bytes, size_of
from ..core.state import State
from ..play.batch import Setup, blank_state
from ..play.faults import blame, cause_of, endless, illegal_move, too_slow
from ..play.seats import Seats
from ..play.watch import Watched
from ..players.worlds import ImaginedFault
from . import rollouts
from .rollouts import LONGEST_LINE, PLAYED, WITNESSES, Rollouts

T = TypeVar("T")
Line = tuple[Move, ...]
_IMAGINED = "It was in a game played on from the position"


def with_hooks(game: Game, state: State, work: Callable[[], None]) -> None:
    """Does work on a state in plain Python, in which users' hooks may fail."""
    if not (task := Watched(work)).ends():
        raise RuleError(endless(task.stop()))
    if task.error:
        raise RuleError(cause_of(task.error, game, state))


class Worker:
    _last_work: "Callable[[Worker], Any]"  # to do again in Python, if it fails

    def __init__(self, setup: Setup) -> None:
        self._setup, state = setup, blank_state(setup)
        self._seats, self.job = Seats(setup.game, state, jit=True, usual=setup.is_usual), Rollouts()
        self._source = state  # of the job. A thread that is left behind may still read it
        seated = [setup.players[player].strategy for player in setup.seatings[0]]
        self.worlds = [self._seats.seated_world(seated) for _ in range(PLAYED + 1)]
        self._stack = ctypes.create_string_buffer(LONGEST_LINE * WITNESSES * used_size(state))
        self._furnish_job()
        source = Path(rollouts.__file__).read_text("utf-8")
        self._code = machine_code(rollouts.do_request, setup.game.base, source, "the judge of positions")

    def _furnish_job(self) -> None:
        self.job.worlds[:], self.job.stack = [*map(address_of, self.worlds)], address_of(self._stack)

    @property
    def moves_made(self) -> int:
        return sum(harness_of(world).world.moves for world in self.worlds)

    def pose(self, task: int, state: State, seat: int, lines: Sequence[Line]) -> None:
        job, self._source = self.job, state
        job.task, job.source, job.seat, job.line_count = task, address_of(state), seat, len(lines)
        job.done = 0
        for stored, line in zip(job.lines, lines, strict=False):
            stored.length, stored.moves[: len(line)] = len(line), [*map(packed, line)]

    def run(self) -> None:
        self._last_work = lambda spare: rollouts.do_request(address_of(spare.job))
        if not call(self._code, address_of(self.job)):
            raise ImaginedFault("a rule or a strategy raised an exception")

    def play(self, lucks: range) -> NDArray[np.float64]:
        self.job.luck, self.job.world_count, self.job.done = lucks.start, len(lucks), 0
        self.run()
        return np.ctypeslib.as_array(self.job.results)[: len(lucks), : self.job.line_count].copy()

    def _attempt(self, work: "Callable[[Worker], T]") -> T:
        self._last_work = work
        harness_of(self.worlds[PLAYED]).fault = LEGAL
        return work(self)

    def _exactly(self, work: "Callable[[Worker], T]") -> T:
        """A user's compiled strategy raises at what only its Python can do."""
        try:
            return self._attempt(work)
        except ImaginedFault:
            if not self._seats.may_stop:
                raise
        with self._seats.careful():
            return self._attempt(work)

    def start(self, work: "Callable[[Worker], T]") -> Watched[T]:
        return Watched(lambda: self._exactly(work), lambda: (self.moves_made, self.worlds[PLAYED].moves_made))

    def finish(self, task: Watched[T]) -> T:
        """Raises `StrategyError` if a strategy or a rule fails, or never returns."""
        if not task.ends():
            raise self._stuck(task)
        if task.error:
            raise self._fault()
        return task.result

    def do(self, work: "Callable[[Worker], T]") -> T:
        return self.finish(self.start(work))

    def _again_in_python(self) -> "tuple[Worker, Watched[Any]]":
        """From the game that it has come to. Only Python can say at which line that goes wrong."""
        spare = Worker(self._setup)
        spare._seats.imagine_plainly()
        for world in spare.worlds if self._setup.game.files else ():  # the usual referee keeps no exception
            harness_of(world).referee = spare._seats.callback(self._setup.game.kernel)
        copy_bytes(address_of(spare.job), address_of(self.job), size_of(Rollouts))
        spare._furnish_job()
        spare._source = self._source
        return spare, spare.start(self._last_work)

    def _blame_player(self, where: str | None, what: str) -> StrategyError:
        world = self.worlds[PLAYED]
        player = self._setup.players[self._setup.seatings[0][world.seat]]
        return StrategyError(blame(player, what, where, _IMAGINED, self._setup.game, world))

    def _stuck(self, task: Watched[Any]) -> StrategyError:
        where = task.stop()
        if self._setup.game.files and not where:
            _, again = self._again_in_python()
            if not again.ends() and (line := again.stop()):
                return RuleError(f"{endless(line)}\n{_IMAGINED}.")
        return self._blame_player(where, too_slow())

    def _fault(self) -> StrategyError:
        game, world = self._setup.game, self.worlds[PLAYED]
        if harness_of(world).fault > 0 and not self._seats.error:
            return self._blame_player(None, illegal_move(game, world))
        failed, error = self, self._seats.error
        if not error:
            failed, again = self._again_in_python()
            error = (failed._seats.error or again.error) if again.ends() else None
        if not error:
            what = "A strategy or a rule raised an exception when compiled, but not as plain Python"
            return StrategyError(f"{what}.\n{_IMAGINED}.")
        cause = cause_of(error, game, failed._seats.failed_world or failed.worlds[0])
        return StrategyError(f"{cause}\n{_IMAGINED}.")
