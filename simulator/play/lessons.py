"""What a learner must learn for a table, and the keys by which its weights are known."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from ..core.errors import InputError
from ..core.game import Game, Rules
from ..core.options import SLIP, Value, show
from ..loading.strategies import installed_strategy
from ..players.learner.strategy import VERSION, Learner
from ..players.learner.weights import Weights
from ..players.strategy import Strategy
from ..user_rules.attach import file_identity

trained: dict[str, Weights] = {}  # by `Lesson.keys`
_together: dict[str, list["Lesson"]] = {}  # by `Lesson.learned_with`
_MOST_TOGETHER = 128


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def rival_of(learner: Learner, game: Game) -> Strategy | None:
    return installed_strategy(game, game.good_strategy) if learner.values["best_reply"] else None


@dataclass(frozen=True)
class Lesson:
    """All of a table that a learner must learn."""

    game: Game
    rules: Rules
    traits: Sequence[Mapping[str, Value]]  # of each seat
    learned_with: str = ""  # from `learn_together`, unless it is learned alone
    trainings: int = 0  # the fewest

    @property
    def code(self) -> str:
        """Rule files that only measure change nothing."""
        game = self.game
        files = [
            file_identity(one) for one in game.files if one is game.file or one.name in game.house_options
        ]
        return hashlib.sha256(repr((game.name, game.version, files)).encode()).hexdigest()

    @property
    def settings(self) -> dict[str, str]:
        return {"players": str(len(self.traits))} | {name: show(value) for name, value in self.rules.items()}

    @property
    def seats(self) -> list[tuple[tuple[str, Value], ...]]:
        """Each one's traits but for slips, in an order that owes nothing to the seating."""
        return sorted((*sorted({**one, SLIP.name: 0.0}.items()),) for one in self.traits)

    @property
    def digest(self) -> str:
        return _digest(sorted(self.settings.items()), self.seats)

    def keys(self, learner: Learner) -> list[str]:
        """One for each training."""
        values, rival = learner.values, rival_of(learner, self.game)
        learned = VERSION, self.code, self.learned_with or self.digest, rival and rival.version
        digest = _digest(learned, values["seed"], *(float(str(values[key])) for key in ("effort", "haste")))
        return [f"{digest}-{number}" for number in range(max(self.trainings, int(str(values["trainings"]))))]

    def weights(self, learner: Learner) -> list[Weights]:
        return [learner.weights] if learner.weights else [trained[key] for key in self.keys(learner)]

    def with_the_rest(self) -> list["Lesson"]:
        """All that one training covers."""
        if self.learned_with and self.learned_with not in _together:
            raise InputError(
                "The run's `learners` folder lacks a file. Give the command that began it again."
            )
        return [replace(one, game=self.game) for one in _together.get(self.learned_with, [self])]


def learn_together(lessons: Iterable[Lesson]) -> str:
    """Gives their `learned_with`. Of very many it takes a sample, from which the others follow."""
    distinct = {one.digest: one for one in lessons}
    chosen = sorted(distinct)[:_MOST_TOGETHER]
    if len(chosen) < 2:
        return ""
    _together[_digest(chosen)] = [distinct[one] for one in chosen]
    return _digest(chosen)


def refuse_other_rules(weights: Weights, lesson: Lesson, name: object) -> None:
    about, settings, cure = weights.about, lesson.settings, "Train another with `cardsim learn`."
    if about.code != lesson.code:
        same = about.title == lesson.game.title
        what = "other rule files, or another version of the game's file" if same else about.title
        raise InputError(f"{name} has learned {what}. {cure}")
    for key, value in settings.items() if settings not in about.tables else ():
        if value not in (learned := dict.fromkeys(str(table.get(key)) for table in about.tables)):
            raise InputError(
                f"{name} has learned {key}={','.join(learned)}, and this table has {value}. {cure}"
            )
