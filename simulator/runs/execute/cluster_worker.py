"""What runs on a Dask worker. It needs cardsim installed, and nothing on its disk.

Compiled code cannot be stopped in its thread, so each of the worker's threads plays in a child process.
"""

import contextlib
import hashlib
import multiprocessing
import os
import re
import signal
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import BrokenExecutor, Future, wait
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Generic

from ...compiler.keys import folders_digest, sources_digest
from ...core.errors import CardsimError, InputError, StrategyError
from ...core.game import Game
from ...games import find_game
from ...play.faults import GameFault
from ...play.lessons import trained
from ...play.watch import DECISION_LIMIT
from ...players.learner.weights import Weights
from ...studies.specs import Source
from ...studies.tables import Table, setup_of
from ...system.files import write_whole
from ...user_rules.turns import TurnState
from ..saved_code import changed_files, load_saved, saved_game, with_saved_data
from ..store.record import FileRecord, Saved, StrategyRecord, other_values
from .chunks import LONGEST_CHUNK_SECONDS, Chunk, Played, play_chunk

_IDLE_SECONDS = 60
_this_thread = threading.local()
_games: dict[object, Game] = {}
_loaded: dict[tuple[Game, str], Source] = {}
_homes: dict[str, str] = {}  # the client's folders, by their copies here


class CutOff(CardsimError):
    """No answer came, through no known fault of the chunk. It may be sent again."""


@dataclass(frozen=True)
class Parcel(Generic[Saved]):
    """A strategy, a game or a rule file, with any files of a user's own."""

    saved: Saved
    files: Mapping[str, bytes]
    home: str  # the folder that holds them on the client
    ingredients: Mapping[str, str]


@dataclass(frozen=True)
class ChunkJob:
    build: str
    built_in_game: str  # empty for a user's own
    game: str  # as the run's study has it
    hook_files: Sequence[Parcel[FileRecord]]
    strategies: Mapping[int, Parcel[StrategyRecord]]  # by index into the run's
    seed: int
    table: Table
    chunk: Chunk
    decision_seconds: float
    weights: Mapping[str, bytes]  # of the table's learners, by their keys


def build_of(game: str) -> str:
    """Two installations that agree on this play the same games."""
    state_type = find_game(game).state_type if game else TurnState
    sources = sources_digest(state_type.__module__) + folders_digest("loading", "play")
    return f"{version('cardsim')} (engine {hashlib.sha256(sources.encode()).hexdigest()[:8]})"


def refuse_other_build(ours: str, theirs: str, worker: str) -> None:
    if ours != theirs:
        raise InputError(
            f"The worker {worker} has cardsim {theirs}, but this run needs {ours}. "
            "Install the same version on it, and start it again."
        )


def _unpack(*parcels: Parcel[Saved]) -> Path:
    """Into a folder that is kept, since a Python player may need its files while it plays."""
    folder = Path(tempfile.mkdtemp()).resolve()
    for parcel in parcels:
        for name, content in parcel.files.items():
            copy = (folder / str(parcel.saved.file)).parent
            _homes[str(copy)] = parcel.home
            write_whole(copy / name, content)
    return folder


def _load_game(job: ChunkJob, worker: str) -> Game:
    files = [file.saved for file in job.hook_files]
    try:
        game = saved_game(job.game, files, _unpack(*job.hook_files))
    except InputError as error:
        raise StrategyError(f"The worker {worker} cannot load the game or its rules: {error}") from None
    for name in changed_files(files, game):
        raise InputError(f"On the worker {worker}, {name} or a value that it works out is not as it is here.")
    return game


def _load_strategy(game: Game, parcel: Parcel[StrategyRecord], worker: str) -> Source:
    name = parcel.saved.name
    try:
        source = load_saved(game, parcel.saved, _unpack(parcel))
    except InputError as error:
        raise StrategyError(
            f"The worker {worker} cannot load {name}: {error}\n"
            "A worker is sent only the files that a run keeps copies of. Anything else must be on it."
        ) from None
    if source.fingerprint == parcel.saved.fingerprint:
        return source
    machines = f"this machine and the worker {worker}"
    if cause := other_values(parcel.ingredients, source, machines):
        raise StrategyError(f"{name} may play other games on the cluster. {cause}")
    raise InputError(
        f"The worker {worker} has another version of {name}, or of a package that it uses. "
        "Install the same version on it, and start it again."
    )


def _play(job: ChunkJob, worker: str) -> Played | CardsimError:
    """Runs in the child process."""
    sources = {}
    os.environ[DECISION_LIMIT.name] = str(job.decision_seconds)
    try:
        refuse_other_build(job.build, build_of(job.built_in_game), worker)
        named = (job.game, *(file.saved for file in job.hook_files))
        game = _games[named] = _games.get(named) or _load_game(job, worker)
        for number, parcel in job.strategies.items():
            key = game, parcel.saved.fingerprint
            sources[number] = _loaded[key] = _loaded.get(key) or _load_strategy(game, parcel, worker)
        for name in job.weights.keys() - trained.keys():
            trained[name] = Weights.from_bytes(job.weights[name], "A learner's weights")
        with with_saved_data(game, [one for one in sources.values() if not one.strategy.is_ours]):
            return play_chunk(setup_of(game, job.table, sources, job.seed), job.chunk)
    except CardsimError as error:
        for copy, home in _homes.items():  # the author knows no copy
            error.args = (str(error).replace(copy, home), *error.args[1:])
        return error
    except BaseException as error:
        return CardsimError(f"The worker {worker} failed to play some games: {error!r}.")


def _end_with(worker_pid: int) -> None:
    """Left to itself, a child that is in an endless decision would outlive a worker that is killed."""
    import psutil

    def watch() -> None:
        with contextlib.suppress(psutil.Error):
            worker = psutil.Process(worker_pid)
            while worker.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the worker
    threading.Thread(target=watch, daemon=True).start()


def _new_child(folder: str) -> Any:
    from loky import ProcessPoolExecutor

    multiprocessing.current_process().daemon = False  # a worker under a nanny may otherwise have no children
    # Dask clears its own folder. Our arrays are small, and idle BLAS threads spin on the cores that play.
    environment = {"TMPDIR": folder, "OPENBLAS_NUM_THREADS": "1"}
    return ProcessPoolExecutor(
        1, timeout=_IDLE_SECONDS, initializer=_end_with, initargs=[os.getpid()], env=environment
    )


def _play_in(child: Any, job: ChunkJob, worker: Any) -> Played | CardsimError:
    task = worker.state.tasks[worker.get_current_task()]
    try:
        refuse_other_build(job.build, build_of(job.built_in_game), worker.address)
        answer: Future[Played | CardsimError] = child.submit(_play, job, worker.address)
        while not wait([answer], 2 * LONGEST_CHUNK_SECONDS).done:
            if task.state == "cancelled" or worker.status.name in ("closing", "closed"):
                return CutOff("they were called off")
        return answer.result()
    except BrokenExecutor as error:
        status = re.search(r"\{(.+)\}", str(error))  # loky gives it only in its message
        return CutOff(f"the process that played them ended{f' with {status[1]}' if status else ''}")
    except CardsimError as error:
        return error


def play_job(job: ChunkJob) -> Played | CardsimError:
    """An error is returned, since Dask logs one that is raised, with its traceback and the whole job."""
    from distributed import get_worker

    worker = get_worker()
    child = _this_thread.child = getattr(_this_thread, "child", None) or _new_child(worker.local_directory)
    outcome = _play_in(child, job, worker)
    if isinstance(outcome, CutOff | GameFault):  # it may still be in the strategy
        child.shutdown(wait=False, kill_workers=True)
        _this_thread.child = None
    return outcome
