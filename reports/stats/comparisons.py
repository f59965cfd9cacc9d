"""What each variant changes, measured against its base on the same deals."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from statistics import fmean
from typing import Literal

from reports.model import OwnMeasureInfo, Pace, RunInfo, TableInfo, Value, grouped
from reports.stats import quantities, series
from reports.stats.contest import RATIO_THAT_MATTERS, growth, shift, shows_skill
from reports.stats.intervals import NEVER_VARIED, Confidence, Estimate, Sample, Unmeasured
from reports.stats.paired import Paired
from reports.stats.quantities import Quantity
from reports.stats.tally import Tally
from reports.teams import contenders

Verdict = Literal["changed", "negligible", "unclear", "never_met", "identical"]
Measured = str | OwnMeasureInfo  # one of EFFECTS, or a user's measure

LENGTHS = ("minutes", "turns")
EFFECTS = ("stalls", *LENGTHS, "first_seat", "skill_ratio", "skill", "win_rate", "rival")
LENGTH_THAT_MATTERS = 0.02  # of the base's length
RATE_THAT_MATTERS = 0.01
STALLS_THAT_MATTER = 0.005
OWN_THAT_MATTERS = 0.02  # of its mean or its spread
_NOTHING = Estimate(math.nan, math.nan, math.nan)


@dataclass(frozen=True, eq=False)
class Effect:
    """One figure and one interval, for the sentence, the sheet, the chart and the data alike."""

    measure: Measured
    table: TableInfo
    strategy: str | None  # whose skill or win rate; for a length, the searcher whose table measured it
    before: float  # not a number where no game has it
    after: float
    change: Estimate  # for `skill_ratio`, as a share of what it was; not a number unless it applies
    verdict: Verdict
    threshold: float  # the smallest change that matters
    is_skill: bool  # `strategy` is the stronger player, so that its advantage is what skill is worth
    all_finish: bool  # at both tables
    decided: tuple[float, float]  # the share of games with a winner, before and after
    paired: Paired | None = None  # what `change` comes from; for `skill_ratio`, in logarithms

    @property
    def applies(self) -> bool:
        """Winning means nothing at a table with no winner, nor length where no game finished."""
        return not math.isnan(self.change.value)

    @property
    def key(self) -> str:
        """Unique within a comparison."""
        if isinstance(self.measure, OwnMeasureInfo):
            return self.measure.key
        is_second = self.measure in ("rival", "minutes") and self.strategy
        return f"{self.measure}:{self.strategy}" if is_second else self.measure

    @property
    def may_be_chance(self) -> bool:
        return may_be_chance(self.change, self.verdict)


@dataclass(frozen=True)
class Comparison:
    """One variant at one setting of whatever is varied."""

    tables: tuple[TableInfo, ...]  # a self-play table, a table of rivals, or one of each
    effects: tuple[Effect, ...]  # none from a table that has yet to play
    is_whole: bool  # every table and its base have played

    @property
    def variant(self) -> str:
        return self.tables[0].variant or ""

    @property
    def changes(self) -> Mapping[str, Value]:
        return self.tables[0].changes or {}

    @property
    def try_instead(self) -> str | None:
        unmet = (effect.table for effect in self.effects if effect.verdict == "never_met")
        return next((table.try_instead for table in unmet if table.try_instead), None)

    @property
    def told(self) -> list[Effect]:
        """Length is told once, in minutes, and skill once, as a ratio if it can be."""
        repeats = ("turns", "skill") if self.effect("skill_ratio") else ("turns",)
        return [effect for effect in self.effects if effect.measure not in repeats and effect.applies]

    @property
    def deciding(self) -> list[Effect]:
        """A constant, which no number of games could measure, holds up no verdict."""
        told = self.told
        return [
            e for e in told if not (isinstance(e.change, Unmeasured) and e.change.why == NEVER_VARIED)
        ] or told

    @property
    def verdict(self) -> Verdict:
        verdicts = {effect.verdict for effect in self.deciding}
        if "changed" in verdicts:
            return "changed"
        if "unclear" in verdicts or not self.is_whole:
            return "unclear"
        if len(verdicts) == 1:
            return verdicts.pop()
        is_small = all(effect.change.is_within(effect.threshold) for effect in self.deciding)
        return "negligible" if is_small else "unclear"

    @property
    def may_be_chance(self) -> bool:
        return self.verdict == "unclear" and any(effect.may_be_chance for effect in self.deciding)

    def of_own_measures(self) -> "Comparison":
        """With the verdict that users' measures alone would get."""
        own = tuple(effect for effect in self.effects if isinstance(effect.measure, OwnMeasureInfo))
        return replace(self, effects=own, is_whole=bool(own))

    def effect(self, key: str) -> Effect | None:
        return next((effect for effect in self.effects if effect.key == key), None)


def matters(measure: str, before: float, decided: float) -> float:
    """The smallest change worth a player's notice. Win rates shrink with the share of games `decided`."""
    if measure in LENGTHS:
        return LENGTH_THAT_MATTERS * before
    if measure == "skill_ratio":
        return RATIO_THAT_MATTERS
    return STALLS_THAT_MATTER if measure == "stalls" else RATE_THAT_MATTERS * decided


def own_matters(measure: OwnMeasureInfo, tallies: Sequence[Tally]) -> float:
    """A user's measure has no known scale. Its spread between deals stands in for a mean near 0."""
    means = ((tally, quantities.own_mean(tally.table, measure).weights) for tally in tallies)
    return OWN_THAT_MATTERS * fmean(max(abs(t.mean(own)), t.variance(own) ** 0.5) for t, own in means)


def judge(change: Estimate, is_real: bool, threshold: float) -> Verdict:
    """Size comes first: with enough games, every change is statistically significant."""
    return "negligible" if change.is_within(threshold) else "changed" if is_real else "unclear"


def may_be_chance(change: Estimate, verdict: Verdict) -> bool:
    """The interval misses 0, but among so many comparisons some would."""
    return verdict == "unclear" and change.excludes_zero()


def changed_entrant(table: TableInfo) -> int | None:
    """The entrant whose parameters are all that a variant changes, if there is one."""
    owners = {key.rpartition(".")[0] for key in table.changes or {}}
    return next((index for index, e in enumerate(table.entrants) if owners == {e.label}), None)


def compare(run: RunInfo, tallies: Mapping[int, Tally]) -> list[Comparison]:
    """`tallies` holds the tables that have played, by index."""
    groups, confidence = list(_groups(run.tables)), Confidence(run.stopping)
    found = [one for group in groups for one in _effects(group, tallies, run.pace, confidence)]
    real = iter(confidence.holm([sample for _, sample in found if sample]))
    effects = defaultdict(list)
    for effect, sample in found:
        verdict = judge(effect.change, next(real), effect.threshold) if sample else effect.verdict
        effects[effect.table.index].append(replace(effect, verdict=verdict))
    return [
        Comparison(
            group,
            tuple(effect for table in group for effect in effects[table.index]),
            is_whole=all(effects[table.index] for table in group),
        )
        for group in groups
    ]


def _groups(tables: Sequence[TableInfo]) -> Iterator[tuple[TableInfo, ...]]:
    """The tables of each variant, with a self-play line-up and a line-up of rivals paired off."""
    same_variant = grouped(
        (table for table in tables if table.base is not None),
        lambda t: (t.variant, frozenset((t.changes or {}).items()), frozenset(t.varied.items())),
    )
    for group in same_variant.values():
        alone = [table for table in group if table.is_self_play]
        rivals = [table for table in group if not table.is_self_play]
        for pair in zip_longest(alone, rivals):
            yield tuple(table for table in pair if table)


def _effects(
    group: Sequence[TableInfo], tallies: Mapping[int, Tally], pace: Pace, confidence: Confidence
) -> Iterator[tuple[Effect, Sample | None]]:
    """An effect that comes with its sample has yet to be judged, along with all the others."""
    for table in group:
        if table.base is None or table.index not in tallies or table.base not in tallies:
            continue
        variant, base = tallies[table.index], tallies[table.base]
        is_same = _played_alike(base, variant)
        verdict: Verdict = "unclear" if not is_same else "never_met" if table.changes else "identical"
        decided = quantities.decided(base), quantities.decided(variant)
        all_finish = not (base.total(series.STALLS) or variant.total(series.STALLS))
        for measure, strategy, old, new in _measured(base.table, table, pace, leads=table is group[0]):
            before, after = old.mean(base), new.mean(variant)
            is_skill = measure == "skill" and shows_skill(confidence, [base], [variant])
            threshold = (
                matters(measure, before, max(decided))
                if isinstance(measure, str)
                else own_matters(measure, [base])
            )
            effect = Effect(
                measure,
                table,
                strategy,
                before,
                after,
                _NOTHING,
                verdict,
                threshold,
                is_skill,
                all_finish,
                decided,
            )
            if not all(_applies(measure, tally) for tally in (base, variant)):
                yield effect, None
                continue
            found = [(effect, Paired.of(variant, new) - Paired.of(base, old))]
            if is_skill and (moved := shift([base], [variant])):
                before, after = moved.ends
                ratio = replace(
                    effect, measure="skill_ratio", before=before, after=after, threshold=RATIO_THAT_MATTERS
                )
                found.append((ratio, moved.after - moved.before))
            for effect, difference in found:
                sample = difference.sample()
                change = Estimate(0.0, 0.0, 0.0) if verdict == "identical" else confidence.estimate(sample)
                change = growth(change) if effect.measure == "skill_ratio" else change
                yield replace(effect, change=change, paired=difference), None if is_same else sample


def _applies(measure: Measured, tally: Tally) -> bool:
    if measure in LENGTHS:
        return quantities.TURNS.deals(tally) > 0
    if measure == "first_seat":
        return quantities.shows_starter(tally)
    return isinstance(measure, OwnMeasureInfo) or measure == "stalls" or quantities.decided(tally) > 0


def _played_alike(base: Tally, variant: Tally) -> bool:
    """A rule that moves a user's measure or overrules a move was met, even if the games ended alike."""

    def traces(tally: Tally) -> tuple[object, ...]:
        table = tally.table
        own = {m: tally.own_digests[m] for m in base.own_digests if m in variant.own_digests}
        overruled = [quantities.overruled(tally, entrant) for entrant in range(len(table.entrants))]
        return tally.digest, tally.deals, table.seatings, table.sides, own, overruled

    return traces(base) == traces(variant)


def _measured(
    base: TableInfo, table: TableInfo, pace: Pace, leads: bool
) -> Iterator[tuple[Measured, str | None, Quantity, Quantity]]:
    """The group's leading table measures the game; a table of rivals measures the players."""
    fixed_seats = table.has_fixed_seats or base.has_fixed_seats
    if leads:
        yield "minutes", None, quantities.minutes(pace), quantities.minutes(pace)
        yield "turns", None, quantities.TURNS, quantities.TURNS
        if not fixed_seats:
            advantage = quantities.first_seat_advantage
            yield "first_seat", None, advantage(base), advantage(table)
        yield "stalls", None, quantities.STALLS, quantities.STALLS
        for own in (measure for measure in table.own_measures if measure in base.own_measures):
            yield own, None, quantities.own_mean(base, own), quantities.own_mean(table, own)
    elif table.searcher:
        # Those who ignore a rule may never use it, or may be stuck on it.
        yield "minutes", table.searcher, quantities.minutes(pace), quantities.minutes(pace)
    if table.is_self_play or base.is_self_play:
        return
    changed = changed_entrant(table)
    entrant = changed or 0
    label = table.entrants[entrant].label
    if changed is None and not fixed_seats:
        yield "skill", label, quantities.advantage(base), quantities.advantage(table)
    else:
        yield "win_rate", label, quantities.win_rate(base, entrant), quantities.win_rate(table, entrant)
    # Among three or more, a rule can leave the first player alone and still move wins between the others.
    if changed is None and max(len(contenders(base)), len(contenders(table))) > 2:
        for rival in range(1, min(len(base.entrants), len(table.entrants))):
            yield (
                "rival",
                table.entrants[rival].label,
                quantities.advantage(base, rival),
                quantities.advantage(table, rival),
            )
