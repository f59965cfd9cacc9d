"""`learn`: trains a learner for a table, or for several, and saves it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from reports.stats.results import MOST_UNFINISHED, NO_BETTER_THAN_RANDOM

from ..checks.preflight import prepare
from ..core.errors import InputError
from ..loading.strategies import LEARNER
from ..play.lessons import Lesson
from ..play.training import Training, train
from ..players.declarations import options_of
from ..players.learner.strategy import Schooling
from ..players.learner.weights import read_weights
from ..studies.games import Files
from ..studies.plan import make_plan
from ..studies.study import parse_study
from ..studies.tables import one_table
from ..studies.values import parse_seed
from ..system.execution import Execution
from ..system.files import WriteError, write_whole

_MOST_TABLES = 256


@dataclass(frozen=True)
class Learned:
    """What `learn` has saved."""

    file: Path
    game: str
    tables: int
    decisions: int
    has_learned: bool
    text: str

    @property
    def summary(self) -> dict[str, Any]:
        return asdict(self) | {"file": str(self.file)}


def _refuse_place(path: Path) -> None:
    if path.suffix.lower() == ".py" or ":" in path.name or "=" in path.name:
        raise InputError(f"A learner's file cannot be called {path.name}. Choose a name such as mine.npz.")
    if not path.absolute().parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    try:
        if path.exists():
            read_weights(path)
    except InputError:
        raise InputError(
            f"{path} is not a learner's file, and is left as it is. Choose another name."
        ) from None


def learn(
    game: str | Path,
    file: str | Path,
    *,
    against: str | Path | None = None,
    with_: Files = None,
    players: object = None,
    rules: Mapping[str, object] | None = None,
    vary: Mapping[str, object] | None = None,
    effort: object = 1,
    seed: object = 0,
    jobs: object = None,
) -> Learned:
    """Trains a learner by self-play, or `against` one player, and saves it in a file that `run` can seat."""
    _refuse_place(path := Path(file).expanduser())
    amount, number = options_of(Schooling)[0].parse(effort), parse_seed(seed)
    given = {"game": game, "with": with_, "players": players, "rules": rules, "vary": vary}
    plan, how = make_plan(parse_study(given | {"strategies": [LEARNER]})), Execution(jobs)
    played, first = plan.study.game, plan.tables[0]
    if len(plan.tables) > _MOST_TABLES:
        raise InputError(
            f"One learner can learn at most {_MOST_TABLES} tables, and these are {len(plan.tables):,}."
        )
    if against and played.together:
        raise InputError(
            f"{played.title} is played together, so there is nobody to beat. Leave out `against`."
        )
    sources, rival = plan.sources, None
    if against:
        table = one_table(played, [against], first.rules, first.players)
        sources, rival = (*sources, *table.sources), table.setup.players[0]
    prepare(played, sources, plan.tables, jit=True)
    lessons = [Lesson(played, one.rules, [one.entrants[0].traits] * one.players) for one in plan.tables]
    [weights] = train([Training(lessons, float(amount), number, rival)], how.jobs)  # type: ignore[arg-type]
    try:
        write_whole(path, weights.to_bytes())
    except WriteError as error:
        raise InputError(str(error)) from None
    about = weights.about
    why = "" if about.beats_random else NO_BETTER_THAN_RANDOM
    if about.unfinished > MOST_UNFINISHED:
        why = f"{about.unfinished:.0%} of its practice games never finish"
    verdict = f"It has not learned the rules: {why}." if why else "It clearly beats random play."
    text = f"Wrote {path}, after {about.decisions:,} decisions of {played.title}. {verdict}"
    return Learned(path, played.name, len(lessons), about.decisions, not why, text)
