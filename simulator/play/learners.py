"""Finds the weights of a table's learners: in this process, a run's folder or the cache, or by training."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..compiler.keys import folders_digest
from ..compiler.store import cache_folder
from ..core.errors import InputError
from ..players.learner.strategy import Learner, learners_in
from ..players.learner.weights import Weights, read_weights
from ..system.files import write_whole
from .batch import Player, Setup
from .lessons import Lesson, refuse_other_rules, rival_of, trained
from .training import Training, train

FOLDER = "learners"  # in a run's
_SEED_BITS = 57  # a training's number lies above them


def _cached(key: str) -> Path:
    return cache_folder() / f"learner-{key}-{folders_digest('players', 'play')[:8]}.npz"


def is_cached(key: str) -> bool:
    return _cached(key).exists()


def _train_missing(learner: Learner, lesson: Lesson, jobs: int) -> None:
    keys, rival = lesson.keys(learner), rival_of(learner, lesson.game)
    for key in {*keys} - trained.keys():
        with suppress(InputError):
            trained[key] = read_weights(_cached(key))
    if missing := {key: number for number, key in enumerate(keys) if key not in trained}:
        values: Any = learner.values
        lessons, player = lesson.with_the_rest(), Player(rival.name, rival, {}) if rival else None
        seeds = (values["seed"] + (number << _SEED_BITS) for number in missing.values())
        trainings = [Training(lessons, values["effort"], seed, player, values["haste"]) for seed in seeds]
        for key, weights in zip(missing, train(trainings, jobs), strict=True):
            trained[key] = Weights.from_bytes(weights.to_bytes(), _cached(key))
            with suppress(OSError):
                write_whole(_cached(key), trained[key].content)


def train_learners(setup: Setup, jobs: int = 0) -> dict[str, Weights]:
    """Those that have no file of their own, by their keys."""
    found, lesson = dict[str, Weights](), setup.lesson
    for player in setup.players:
        for learner in learners_in(player.strategy):
            if learner.weights:
                refuse_other_rules(learner.weights, lesson, player.label)
            else:
                _train_missing(learner, lesson, jobs)
                found |= {key: trained[key] for key in lesson.keys(learner)}
    return found


def save_weights(folder: Path, weights: Mapping[str, Weights]) -> None:
    for key, one in weights.items():
        if not (path := folder / FOLDER / f"{key}.npz").exists():
            write_whole(path, one.content)


def recall_weights(folder: Path) -> None:
    for path in sorted(folder.glob(f"{FOLDER}/*.npz")):
        trained[path.stem] = read_weights(path)


def no_better_than_random(setup: Setup) -> Iterator[str]:
    """The labels of the learners of which that is so in half their trainings, or more."""
    for player in setup.players:
        trainings = [one for learner in learners_in(player.strategy) for one in setup.lesson.weights(learner)]
        if trainings and 2 * sum(one.about.beats_random for one in trainings) <= len(trainings):
            yield player.label
