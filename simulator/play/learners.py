"""Finds the weights of a table's learners: in this process, a run's folder or the cache, or by training."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ..compiler.cache import cache_folder, folders_digest
from ..core.errors import InputError
from ..players.learner.strategy import Learner
from ..players.learner.weights import Schooled, Weights, read_weights
from ..system.files import write_whole
from .batch import Setup
from .minds import Lesson, refuse_other_rules, trained
from .training import Training

FOLDER = "learners"  # in a run's
_MOST_UNFINISHED = 0.1


def learners_in(setup: Setup) -> Iterator[tuple[str, Learner]]:
    """Each with the label of the player that is it, or uses it."""
    for player in setup.players:
        used = (player.strategy, *player.strategy.helpers)
        yield from ((player.label, one) for one in used if isinstance(one, Learner))


def _cached_or_trained(learner: Learner, lesson: Lesson, jobs: int) -> Weights:
    path = cache_folder() / f"learner-{lesson.key(learner)}-{folders_digest('players', 'play')[:8]}.npz"
    with suppress(InputError):
        return read_weights(path)
    values = learner.values
    content = Training([lesson], float(values["effort"]), int(values["seed"])).run(jobs).to_bytes()  # type: ignore[arg-type]
    with suppress(OSError):
        write_whole(path, content)
    return Weights.from_bytes(content, path)


def train_learners(setup: Setup, jobs: int = 0) -> dict[str, Weights]:
    """Those that have no file of their own, by their keys."""
    found, lesson = {}, setup.lesson
    for label, learner in learners_in(setup):
        if learner.weights:
            refuse_other_rules(learner.weights, lesson, label)
        else:
            key = lesson.key(learner)
            found[key] = trained[key] = trained.get(key) or _cached_or_trained(learner, lesson, jobs)
    return found


def save_weights(folder: Path, weights: Mapping[str, Weights]) -> None:
    for key, one in weights.items():
        if not (path := folder / FOLDER / f"{key}.npz").exists():
            write_whole(path, one.content)


def recall_weights(folder: Path) -> None:
    for path in sorted(folder.glob(f"{FOLDER}/*.npz")):
        trained[path.stem] = read_weights(path)


def shortfall(about: Schooled) -> str:
    """How a training failed, if it did."""
    if about.unfinished > _MOST_UNFINISHED:
        return f"{about.unfinished:.0%} of its practice games never finish"
    return "" if about.beats_random else "it does not clearly beat random play"


def cautions(setup: Setup) -> Iterator[str]:
    for label, learner in learners_in(setup):
        if why := shortfall((learner.weights or trained[setup.lesson.key(learner)]).about):
            yield f"{label} has not learned a table's rules: {why}. Its figures are not a good player's."
