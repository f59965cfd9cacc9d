"""Compiles the learners' kernel for a game, and runs it."""

from collections.abc import Callable
from functools import cache

from ..compiler.cache import kernel_code, machine_code
from ..compiler.declining import complaint
from ..core.errors import StrategyError, log
from ..core.game import Game
from ..core.harness import RAISED
from ..core.hook_files import RuleError
from ..core.primitives.structs import Address, NativeFunction, address_of
from ..play.batch import Batch
from ..play.faults import broken_by, illegal_move, player_fault, raised
from ..players.dependencies import used_by
from ..players.features import Feature
from ..players.places import place_of
from ..system.interrupts import in_background
from .kernel import LearningJob, entry_of

_ONLY_COMPILED = "raised an exception when compiled, but not as plain Python"


class Machine:
    def __init__(self, game: Game, features: tuple[Feature, ...]) -> None:
        self._game, self._plain = game, entry_of(game, features)
        self._compiled: Callable[[Address], int] | None = None
        try:
            self._compiled = NativeFunction(in_background(lambda: self._compile(features)))
        except StrategyError as cause:
            files = " or ".join(file.typed for file in game.files)
            slow = f"{files} cannot be compiled for learning, so it runs slowly, as plain Python."
            log.warning(f"{slow}\n{cause}")

    def _compile(self, features: tuple[Feature, ...]) -> int:
        """Raises `StrategyError` only if users' code is to blame."""
        game = self._game
        if game.files:
            kernel_code(game, bool(game.usual_rules))  # which vets and compiles all of theirs but accessors
        try:
            return machine_code(self._plain, f"{game.title} for learning")
        except Exception as error:  # numba reports what it cannot compile in many ways
            accessors = {hook.name: hook.function for hook in game.hooks("view")}
            if isinstance(error, StrategyError) or not accessors:
                raise
            # If this fails too, the fault is ours.
            machine_code(entry_of(game, [one for one in features if one.name not in accessors]), "")
            raise complaint([*used_by(accessors.values())], error) from error

    def run(self, job: LearningJob) -> None:
        """Compiled code keeps no traceback, so a row that raises is done again as plain Python."""
        if not self._compiled:
            self._plain(address_of(job))
        elif not self._compiled(address_of(job)):
            job.end = job.at + 1
            self._plain(address_of(job))
            raise RuleError(f"The rules of {self._game.title} {_ONLY_COMPILED}.")

    def play_aside(self, job: LearningJob, batch: Batch, arrays: object) -> None:
        """For a job that may take long or never end. After Ctrl-C it may go on writing to its `arrays`."""
        try:
            in_background(lambda: (self.play(job, batch), arrays))  # type: ignore[func-returns-value]
        except BaseException:
            batch.harness.cancelled = True
            raise

    def play(self, job: LearningJob, batch: Batch) -> None:
        batch.seats.interruptibly(lambda: self.play_unguarded(job, batch))

    def play_unguarded(self, job: LearningJob, batch: Batch) -> None:
        """Runs a job in a batch's harness, and puts any fault in its author's terms.

        It is quicker than `play`, but Ctrl-C could be lost in a strategy that plays as Python.
        """
        job.state = address_of(batch.state)
        try:
            self.run(job)
        except Exception as error:
            batch.rules_error = error
            raise RuleError(broken_by(batch)) from error
        if batch.error and not (batch.harness.fault and isinstance(batch.error, Exception)):
            raise batch.error
        if batch.harness.fault:
            raise _fault_of_player(batch) from batch.error


machine_of = cache(Machine)


def _fault_of_player(batch: Batch) -> StrategyError:
    if batch.harness.fault != RAISED:
        return player_fault(batch, illegal_move(batch.setup.game, batch.state))
    try:
        if batch.error:
            raise batch.error
        batch.player_to_move.strategy.original.entry(address_of(batch.state))
    except Exception as error:
        return player_fault(batch, raised(error), place_of(error))
    return player_fault(batch, _ONLY_COMPILED)
