"""Whether a cheap trick gains from a variant, and whether it wins: alone, against good players."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from reports.stats import quantities
from reports.stats.comparisons import RATE_THAT_MATTERS
from reports.stats.intervals import Confidence, Estimate, Sample
from reports.stats.paired import Paired
from reports.stats.quantities import Quantity
from reports.stats.tally import Tally

_CONFIDENCE = Confidence()  # these tables never stop early


@dataclass(frozen=True)
class Trial:
    """The trick is the first entrant of both tables."""

    before: Tally
    after: Tally
    tables: tuple[int, ...] = ()  # those of the comparison whose variant it tries

    @property
    def is_comparable(self) -> bool:
        """A good partner carries a poor player, so getting or losing one hides what the trick is worth."""
        return self.before.table.has_partners == self.after.table.has_partners


@dataclass(frozen=True)
class Trick:
    trial: Trial
    change: Estimate  # in its win rate, less what another number of players explains
    gains: bool
    wins: bool  # under the variant
    won_before: bool

    @property
    def strategy(self) -> str:
        return self.trial.after.table.entrants[0].label

    @property
    def before(self) -> Estimate:
        return _win_rate(self.trial.before)

    @property
    def after(self) -> Estimate:
        return _win_rate(self.trial.after)

    @property
    def fair_share(self) -> float:
        return fair_share(self.trial.after)

    @property
    def edge(self) -> Estimate:
        """Over the fair share, under the variant."""
        return _CONFIDENCE.estimate(_edge(self.trial.after))


def fair_share(tally: Tally) -> float:
    return quantities.decided(tally) / tally.table.players


def _win_rate(tally: Tally) -> Estimate:
    return _CONFIDENCE.estimate(quantities.win_rate(tally.table, 0).sample(tally))


def _edge(tally: Tally) -> Sample:
    return quantities.edge(tally.table).sample(tally)


def _clearly_up(samples: Sequence[Sample]) -> list[bool]:
    """Holm's test spends 2.5% on each direction, so gains and wins together are wrong at most 5%."""
    real = _CONFIDENCE.holm(samples)
    return [is_real and one.mean >= RATE_THAT_MATTERS for one, is_real in zip(samples, real, strict=True)]


def wins(tallies: Sequence[Tally]) -> list[bool]:
    """Whether the first entrant of each table takes more than its fair share. They are tested as a family."""
    return _clearly_up([_edge(tally) for tally in tallies])


def _change(trial: Trial, old: Quantity, new: Quantity) -> Sample:
    """A third of the games among three players is worth a half between two."""
    scale = trial.before.table.players / trial.after.table.players
    weights = {name: weight * scale for name, weight in old.weights.items()}
    old = replace(old, weights=weights, floor=old.floor * scale, ceiling=old.ceiling * scale)
    return (Paired.of(trial.after, new) - Paired.of(trial.before, old)).sample()


def _rate_change(trial: Trial) -> Sample:
    return _change(trial, *(quantities.win_rate(one.table, 0) for one in (trial.before, trial.after)))


def _edge_change(trial: Trial) -> Sample:
    return _change(trial, *(quantities.edge(one.table) for one in (trial.before, trial.after)))


def gains(trials: Sequence[Trial]) -> list[bool]:
    """Whether each trick does better under its variant. They are tested as a family.

    Fewer stalls raise everyone's win rate, and more bring everyone nearer the fair share. So both must rise.
    """
    rates, edges = (_clearly_up([*map(change, trials)]) for change in (_rate_change, _edge_change))
    return [one.is_comparable and rate and edge for one, rate, edge in zip(trials, rates, edges, strict=True)]


def judge(trials: Sequence[Trial]) -> list[Trick]:
    """Leaves out those with a table that has yet to play."""
    played = [trial for trial in trials if trial.before.deals and trial.after.deals]
    tallies = {id(tally): tally for trial in played for tally in (trial.before, trial.after)}
    won = dict(zip(tallies, wins([*tallies.values()]), strict=True))
    return [
        Trick(one, _CONFIDENCE.estimate(_rate_change(one)), gained, won[id(one.after)], won[id(one.before)])
        for one, gained in zip(played, gains(played), strict=True)
    ]
