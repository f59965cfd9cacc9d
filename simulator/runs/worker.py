"""What runs on a Dask worker. It needs cardsim installed, and nothing on its disk."""

import tempfile
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from ..engine.errors import InputError
from ..engine.game import Game
from ..engine.native import engine_digest
from ..games import find_game
from ..planning.plan import Table
from ..planning.specs import Source
from .pools import play_chunk
from .record import StrategyRecord
from .schedule import Chunk, Played
from .setups import load_saved, setup_of

_loaded: dict[str, Source] = {}
_loading = threading.Lock()


@dataclass(frozen=True)
class Parcel:
    """A strategy, with the files of a user's own."""

    saved: StrategyRecord
    files: Mapping[str, bytes]


@dataclass(frozen=True)
class Job:
    build: str
    game: str
    seed: int
    table: Table
    parcels: Mapping[int, Parcel]  # by index into the run's strategies
    chunk: Chunk


def build_of(game: str) -> str:
    """Two installations that agree on this play the same games."""
    return f"{version('cardsim')} (engine {engine_digest(game)[:8]})"


def refuse_other_build(ours: str, theirs: str, worker: str) -> None:
    if ours != theirs:
        raise InputError(
            f"{worker} has cardsim {theirs}, but this run needs {ours}. Install the same version on it."
        )


def _unpack(game: Game, parcel: Parcel) -> Source:
    with tempfile.TemporaryDirectory() as folder:
        for name, content in parcel.files.items():
            path = (Path(folder) / str(parcel.saved.file)).parent / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        source = load_saved(game, parcel.saved, Path(folder))
    if source.fingerprint != parcel.saved.fingerprint:
        raise InputError(
            f"A worker has another version of {parcel.saved.name}. Install the same version on it."
        )
    return source


def play_job(job: Job) -> Played:
    refuse_other_build(job.build, build_of(job.game), "A worker")
    game, sources = find_game(job.game), {}
    with _loading:
        for number, parcel in job.parcels.items():
            key = parcel.saved.fingerprint
            sources[number] = _loaded[key] = _loaded.get(key) or _unpack(game, parcel)
    return play_chunk(setup_of(game, job.table, sources, job.seed), job.chunk)
