"""What runs on a Dask worker. It needs cardsim installed, and nothing on its disk."""

import hashlib
import tempfile
import threading
from collections.abc import Mapping
from concurrent.futures import wait
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from ...compiler.cache import folders_digest, sources_digest
from ...core.errors import CardsimError, InputError, StrategyError
from ...core.game import Game
from ...games import find_game
from ...play.faults import GameFault
from ...play.watch import DECISION_LIMIT
from ...studies.specs import Source
from ...studies.tables import Table, setup_of
from ...user_rules.turns import TurnState
from ..saved_code import changed_files, load_saved, saved_game, with_saved_data
from ..store.ingredients import other_values
from ..store.record import FileRecord, StrategyRecord
from .chunks import LONGEST_CHUNK_SECONDS, Chunk, Played, play_chunk
from .cluster_child import CutOff, child_with

_games: dict[object, Game] = {}
_loaded: dict[tuple[Game, str], Source] = {}
_loading = threading.Lock()


@dataclass(frozen=True)
class Parcel:
    """A strategy, with the files of a user's own."""

    saved: StrategyRecord
    ingredients: Mapping[str, str]
    files: Mapping[str, bytes]
    home: str  # the folder that holds them on the client


@dataclass(frozen=True)
class FileParcel:
    saved: FileRecord
    files: Mapping[str, bytes]
    home: str


@dataclass(frozen=True)
class GameParcel:
    built_in: str  # empty for a user's own
    name: str  # as the run's study has it
    hook_files: tuple[FileParcel, ...]


@dataclass(frozen=True)
class Job:
    build: str
    game: GameParcel
    seed: int
    table: Table
    parcels: Mapping[int, Parcel]  # by index into the run's strategies
    chunk: Chunk
    decision_seconds: float


def build_of(game: str) -> str:
    """Two installations that agree on this play the same games."""
    state_type = find_game(game).state_type if game else TurnState
    sources = sources_digest(state_type.__module__) + folders_digest("loading", "play")
    return f"{version('cardsim')} (engine {hashlib.sha256(sources.encode()).hexdigest()[:8]})"


def refuse_other_build(ours: str, theirs: str, worker: str) -> None:
    if ours != theirs:
        raise InputError(
            f"{worker} has cardsim {theirs}, but this run needs {ours}. "
            "Install the same version on it, and start it again."
        )


def _write(parcel: Parcel | FileParcel, folder: str) -> Path:
    copy = (Path(folder).resolve() / str(parcel.saved.file)).parent
    for file, content in parcel.files.items():
        (copy / file).parent.mkdir(parents=True, exist_ok=True)
        (copy / file).write_bytes(content)
    return copy


def _unpack_game(parcel: GameParcel, worker: str) -> Game:
    files = [file.saved for file in parcel.hook_files]
    with tempfile.TemporaryDirectory() as folder:
        for file in parcel.hook_files:
            _write(file, folder)
        try:
            game = saved_game(parcel.name, files, Path(folder).resolve())
        except InputError as error:
            raise StrategyError(f"The worker {worker} cannot load the game or its rules: {error}") from None
    for name in changed_files(files, game):
        raise InputError(f"On the worker {worker}, {name} or a value that it works out is not as it is here.")
    return game


def _unpack(game: Game, parcel: Parcel, worker: str) -> Source:
    name = parcel.saved.name
    folder = tempfile.mkdtemp()  # a Python player may need its files while it plays
    copy = _write(parcel, folder)
    try:
        source = load_saved(game, parcel.saved, Path(folder))
    except InputError as error:
        raise StrategyError(
            f"The worker {worker} cannot load {name}: {str(error).replace(str(copy), parcel.home)}\n"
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


def _play(order: tuple[Job, str]) -> Played | CardsimError:
    """Runs in the worker's child process."""
    (job, worker), sources, homes = order, {}, {}
    try:
        refuse_other_build(job.build, build_of(job.game.built_in), f"The worker {worker}")
        with _loading:
            named = (job.game.name, *(file.saved for file in job.game.hook_files))
            game = _games[named] = _games.get(named) or _unpack_game(job.game, worker)
            homes = {file.path: one.home for file, one in zip(game.files, job.game.hook_files, strict=True)}
            for number, parcel in job.parcels.items():
                key = game, parcel.saved.fingerprint
                sources[number] = source = _loaded[key] = _loaded.get(key) or _unpack(game, parcel, worker)
                homes[source.file.path if source.file else None] = parcel.home
        with with_saved_data(source for source in sources.values() if not source.strategy.is_ours):
            return play_chunk(setup_of(game, job.table, sources, job.seed), job.chunk)
    except CardsimError as error:
        message = str(error)
        for copy, home in homes.items():
            message = message.replace(str(copy.parent), home) if copy else message  # the author knows no copy
        error.args = (message, *error.args[1:])
        return error
    except BaseException as error:
        return CardsimError(f"The worker {worker} failed to play some games: {error!r}.")


def play_job(job: Job) -> Played | CardsimError:
    """An error is returned, since Dask logs one that is raised, with its traceback and the whole job."""
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    # Our arrays are small, and idle BLAS threads spin on the cores that play.
    environment = {DECISION_LIMIT.name: str(job.decision_seconds), "OPENBLAS_NUM_THREADS": "1"}
    environment["TMPDIR"] = worker.local_directory  # which Dask clears
    try:
        refuse_other_build(job.build, build_of(job.game.built_in), f"The worker {worker.address}")
        with child_with(environment) as child:
            answer = child.submit(_play, (job, worker.address))
            while not wait([answer], 2 * LONGEST_CHUNK_SECONDS).done:
                if task.state == "cancelled" or worker.status.name in ("closing", "closed"):
                    child.retired = True
                    return CutOff("they were called off")
            outcome: Played | CardsimError = answer.result()
            if isinstance(outcome, GameFault):  # it may have left a thread in the strategy
                child.retired = True
            return outcome
    except CardsimError as error:
        return error
