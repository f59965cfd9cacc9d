"""Chooses which settings to play next, and in the end which to measure on fresh deals.

Each round imagines many worlds that agree with the games so far, and plays the settings that would be
recommended in most of them (Thompson sampling). It plays nothing itself.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reports.stats.design import BROKEN, Aim, judged
from reports.stats.intervals import Estimate, Unmeasured

from .space import Space

CHOICES = 3
FINALISTS = CHOICES + 2
_WORLDS = 100
_SHORTLIST = 4_000  # in a larger space, a few worlds first weed out the hopeless settings
_Z = 1.96
_SAFE, _HOPEFUL = 0.85, 0.3  # chances of meeting every want on fresh deals
_TOLL = 0.5  # what a change must gain, in standard errors of the goal, so that idle ones are left out
_UNREACHABLE = 1e9

Scale = tuple[Callable[[Any], Any], Callable[[Any], Any]]
_PLAIN: Scale = (lambda value: np.clip(value, -1e9, 1e9), lambda value: value)
# Rules multiply lengths and odds, and stalls leap from nothing. On these scales all are fairly smooth.
_SCALES: dict[str, Scale] = {
    "minutes": (lambda value: np.log(np.clip(value, 1e-3, 1e9)), np.exp),
    "turns": (lambda value: np.log(np.clip(value, 1e-3, 1e9)), np.exp),
    "skill": (lambda value: np.log(np.clip(value, 1e-3, 1e3)), np.exp),
    "stalls": (lambda value: np.sqrt(np.clip(value, 0, 100)), lambda value: np.maximum(value, 0) ** 2),
}
Floats = NDArray[Any]
_REACH = 0.6  # as a share of an option's range: how far apart two values still behave alike
_FITTING_STEPS = 5


class GaussianProcess:
    """Guesses a figure at every setting from rough figures at some. No result that is shown comes from here.

    A figure is the sum of what each option does alone, what options do together, and what is peculiar to one
    setting. The games decide how large each part is.
    """

    def __init__(self, space: Space, played: NDArray[np.intp]) -> None:
        self._played = played
        self._alone: Floats = np.zeros((len(space), len(played)), np.float32)
        self._together: Floats = np.ones_like(self._alone)
        axes = list(space.gaps(played))
        for places, gaps in axes:
            scaled = gaps * 3**0.5 / _REACH
            likeness = ((1 + scaled) * np.exp(-scaled)).astype(np.float32)[places]  # Matérn's, for 3/2
            self._alone += likeness
            self._together *= likeness
        self._alone /= len(axes)

    def guess(self, known: Floats, errors: Floats, finest: float) -> tuple[Floats, Floats]:
        """A mean and a standard deviation for every setting. Any two may differ by `finest`, or more."""
        centre, scale = known.mean(), max(known.std(), finest, 1e-9)
        seen, noise = (known - centre) / scale, (errors / scale) ** 2 + 1e-9
        floor = max((finest / scale) ** 2, 1e-3)
        kernels = [self._alone[self._played], self._together[self._played], np.eye(len(known))]
        sizes = np.array([1.0, 0.3, 0.05 + floor])
        for step in range(_FITTING_STEPS + 1):
            prior = sum(size * kernel for size, kernel in zip(sizes, kernels, strict=True))
            inverse = np.linalg.inv(1 + prior + np.diag(noise))
            weights = inverse @ seen
            if step < _FITTING_STEPS:  # MacKay's fixed point, towards the likeliest sizes
                ratios = [weights @ kernel @ weights / (inverse * kernel).sum() for kernel in kernels]
                sizes = np.maximum(sizes * np.clip(ratios, 0.2, 5), floor)
        shared = 1 + float(sizes[0]) * self._alone + float(sizes[1]) * self._together
        means = (shared @ weights.astype(np.float32)).astype(float)
        whitened = shared @ np.linalg.cholesky((inverse + inverse.T) / 2).astype(np.float32)
        variances = np.maximum(1 + sizes[:2].sum() - np.einsum("ij,ij->i", whitened, whitened), 0) + sizes[2]
        means[self._played] = seen - noise * weights
        variances[self._played] = np.maximum(noise - noise**2 * inverse.diagonal(), 0)
        return centre + scale * means, scale * np.sqrt(variances)


class SettingSearch:
    def __init__(self, space: Space, aim: Aim, fresh_games: int, seed: int, has_payoff: bool = False) -> None:
        """`fresh_games` is what a finalist will play, which decides how near a bound it may lie."""
        self._space, self._aim, self._fresh_games = space, aim, fresh_games
        self._scales = _SCALES | ({"skill": _PLAIN} if has_payoff else {})  # it is then no ratio
        self._rng = np.random.default_rng(seed)
        self.measures = list(dict.fromkeys([*aim.measures, "minutes", "stalls"]))
        self.games: Counter[int] = Counter()
        # By measure and setting: the games of each round, with each part's value and error.
        self._seen: dict[str, dict[int, list[tuple[int, Floats]]]] = defaultdict(lambda: defaultdict(list))
        # By measure: each part's mean and deviation at each setting, and its error on fresh deals.
        self._beliefs: dict[str, tuple[Floats, Floats, Floats]] = {}
        self._least_error = 0.0  # of a length on fresh deals, on its scale

    def allow_for_trainings(self, length: Estimate) -> None:
        """Learners' trainings differ in the length of their games, however many deals are played."""
        value, high = _SCALES["minutes"][0]([length.value, length.high])
        self._least_error = (high - value) / _Z

    def note(self, setting: int, games: int, parts: Mapping[str, Sequence[Estimate]]) -> None:
        self.games[setting] += games
        self._beliefs = {}
        for key in (key for key in self.measures if parts[key]):
            scaled = self._scales.get(key, _PLAIN)[0](
                np.array([[one.value, one.low, one.high] for one in parts[key]])
            )
            errors = (scaled[:, 2] - scaled[:, 1]) / (2 * _Z)
            errors[[isinstance(one, Unmeasured) for one in parts[key]]] = np.nan
            self._seen[key][setting].append((games, np.stack([scaled[:, 0], errors])))

    @property
    def unmeasured(self) -> list[str]:
        """The measures that no game so far has had."""
        return [key for key in self.measures if not self._seen[key]]

    def _believe(self) -> None:
        model = cache(lambda played: GaussianProcess(self._space, np.array(played)))
        for key in (key for key in self.measures if self._seen[key] and key not in self._beliefs):
            seen = self._seen[key]
            width = max(rounds[0][1].shape[1] for rounds in seen.values())
            pooled = []
            for rounds in seen.values():
                games = sum(count for count, _ in rounds)
                value = np.sum([count * one[0] for count, one in rounds], axis=0) / games
                error = np.linalg.norm([count * one[1] for count, one in rounds], axis=0) / games
                # A smaller table has fewer players, and its last stands in for the others.
                rows = np.stack([value, error, error * (games / self._fresh_games) ** 0.5])
                pooled.append(rows.take(range(width), axis=1, mode="clip"))
            values, errors, fresh = np.transpose(pooled, (1, 2, 0))
            # What was too rare to measure in a few games is taken to be as uncertain as the settings differ.
            errors, fresh = np.nan_to_num(errors, nan=values.std()), np.nan_to_num(fresh)
            margins = np.repeat(np.median(fresh, axis=1, keepdims=True), len(self._space), axis=1)
            guesses = [
                model((*seen,)).guess(*part) for part in zip(values, errors, margins[:, 0], strict=True)
            ]
            margins[:, [*seen]] = fresh
            margins = np.maximum(margins, self._least_error * (key in ("minutes", "turns")))
            means, deviations = np.transpose(guesses, (1, 0, 2))
            self._beliefs[key] = means, deviations, margins

    def _imagine(self, among: Any, worlds: int = _WORLDS) -> tuple[Floats, Floats, Floats]:
        """By world and setting: how far fresh deals miss the wants, whether it stalls, and its cost."""
        self._believe()
        aim, shape = self._aim, (worlds, len(among))
        missed, broken = np.zeros(shape), np.zeros(shape, bool)
        cost = np.broadcast_to(self._space.changes[among], shape)
        for key in (key for key in self._beliefs if key in aim.measures or key == "stalls"):
            means, deviations, margins = (one[:, None, among] for one in self._beliefs[key])
            back, luck = self._scales.get(key, _PLAIN)[1], self._rng.standard_normal((len(means), *shape))
            drawn = means + np.hypot(deviations, margins) * luck
            for want in (want for want in aim.wants if want.measure == key):
                missed += want.shortfall(*judged(key, back(drawn - _Z * margins), back(drawn + _Z * margins)))
            if key == aim.goal:
                cost = -aim.sign * judged(key, *[back(means + deviations * luck)] * 2)[0]
                error = back(means[0] + np.median(margins)) - back(means[0])
                cost += _TOLL * error * self._space.changes[among]
            if key == "stalls" and aim.shuns_stalls:
                broken = back(drawn[0]) > BROKEN
            missed += _UNREACHABLE * np.isin(among, [*self.games.keys() - self._seen[key].keys()])
        return missed, broken, cost

    def propose(self, count: int) -> list[int]:
        among = np.arange(len(self._space))
        if not self.games:
            return sorted(self._rng.permutation(among)[:count].tolist())
        if len(among) > _SHORTLIST:
            missed, _, cost = self._imagine(among, _WORLDS // 10)
            among = np.sort(np.lexsort((cost.min(axis=0), missed.min(axis=0)))[:_SHORTLIST])
        votes: dict[int, float] = defaultdict(float)
        for missed, broken, cost in zip(*self._imagine(among), strict=True):
            order = np.lexsort((cost, self._space.is_extreme[among], broken))
            best = self._space.varied(among[order[missed[order] == 0]], CHOICES)
            for place, one in enumerate(best or among[missed.argsort(kind="stable")[:CHOICES]].tolist()):
                votes[one] += 0.5**place
        return sorted(sorted(votes, key=lambda one: -votes[one])[:count])

    def finalists(self) -> list[int]:
        """A few that should pass, and a few better ones that may. The most promising come first."""
        played = np.array(sorted(self.games))
        missed, broken, cost = self._imagine(played)
        chance, stalls, merit = (missed == 0).mean(axis=0), broken.mean(axis=0) > 0.5, np.median(cost, axis=0)

        best = np.lexsort((merit, self._space.is_extreme[played], stalls))
        safe, hopeful = (played[best[chance[best] >= needed]] for needed in (_SAFE, _HOPEFUL))
        chosen = dict.fromkeys([*self._space.varied(safe, CHOICES), *self._space.varied(hopeful, CHOICES)])
        likeliest = played[np.lexsort((merit, missed.mean(axis=0)))].tolist()
        count = min(max(len(chosen), CHOICES), FINALISTS) if len(safe) else FINALISTS
        order = {one: place for place, one in enumerate(dict.fromkeys([*hopeful.tolist(), *likeliest]))}
        return sorted([*chosen | dict.fromkeys(likeliest)][:count], key=order.__getitem__)

    def guesses(self, key: str) -> list[float]:
        """At the settings that were played."""
        self._believe()
        values = self._scales.get(key, _PLAIN)[1](self._beliefs[key][0][:, sorted(self.games)])
        return [float(one) for one in judged(key, values, values)[0]]
