"""What each variant changes, measured against its base on the same deals."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from statistics import fmean
from typing import Literal

from reports.model import OwnMeasureInfo, Pace, RunInfo, TableInfo, Value, grouped
from reports.stats import quantities, series
from reports.stats.contest import RATIO_THAT_MATTERS, growth, log_ratio, shows_skill
from reports.stats.intervals import NEVER_VARIED, Confidence, Estimate, Unmeasured
from reports.stats.quantities import Paired, Quantity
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
_ZERO = Estimate(0.0, 0.0, 0.0)


@dataclass(frozen=True, eq=False)
class Change:
    """What a variant or a setting does to a measure: one figure for the sentence, sheet, chart and data."""

    measure: Measured
    table: TableInfo
    strategy: str | None  # whose skill or win rate; for a length, the searcher whose table measured it
    before: float  # not a number where no game has it
    after: float
    change: Estimate  # for `skill_ratio`, as a share of what it was; not a number unless it applies
    paired: Paired | None  # what `change` comes from; for `skill_ratio`, in logarithms
    threshold: float  # the smallest change that matters
    all_finish: bool  # at every table
    verdict: Verdict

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
    def unit(self) -> Literal["length", "ratio", "share", "number"]:
        if isinstance(self.measure, OwnMeasureInfo):
            return "share" if self.measure.kind == "share" else "number"
        return "length" if self.measure in LENGTHS else "ratio" if self.measure == "skill_ratio" else "share"

    @property
    def may_be_chance(self) -> bool:
        """The interval misses 0, but among so many comparisons some would."""
        return self.verdict == "unclear" and self.change.excludes_zero()


@dataclass(frozen=True, eq=False)
class Effect(Change):
    """A variant's. Its `table` is the variant's too."""

    is_skill: bool  # `strategy` is the stronger player, so that its advantage is what skill is worth
    decided: tuple[float, float]  # the share of games with a winner, before and after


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


def _quantity(measure: Measured, entrant: int, pace: Pace, table: TableInfo) -> Quantity:
    match measure:
        case OwnMeasureInfo():
            return quantities.own_mean(table, measure)
        case "minutes":
            return quantities.minutes(pace)
        case "turns" | "stalls":
            return quantities.TURNS if measure == "turns" else quantities.STALLS
        case "first_seat":
            return quantities.first_seat_advantage(table)
    return (quantities.win_rate if measure == "win_rate" else quantities.advantage)(table, entrant)


def _applies(measure: Measured, tally: Tally) -> bool:
    if isinstance(measure, OwnMeasureInfo):
        return measure in tally.table.own_measures
    if measure in LENGTHS:
        return quantities.TURNS.deals(tally) > 0
    if measure == "first_seat":
        return quantities.shows_starter(tally)
    return measure == "stalls" or quantities.decided(tally) > 0


def mean_of(measure: Measured, entrant: int, pace: Pace, tally: Tally) -> Paired | None:
    """None where the measure does not apply. For `skill_ratio`, its logarithm."""
    if measure == "skill_ratio":
        return log_ratio(tally)
    return (
        Paired.of(tally, _quantity(measure, entrant, pace, tally.table)) if _applies(measure, tally) else None
    )


def shown_change(measure: Measured, change: Paired, confidence: Confidence) -> Estimate:
    """A change in skill is shown as a share of what it was."""
    found = confidence.estimate(change.sample())
    return growth(found) if measure == "skill_ratio" else found


def matters(measure: Measured, before: float, steps: Sequence[tuple[Tally, Tally]]) -> float:
    """The smallest change worth a player's notice, from the first table of each step to the second."""
    if isinstance(measure, OwnMeasureInfo):
        # It has no known scale. Its spread between deals stands in for a mean near 0.
        means = ((tally, quantities.own_mean(tally.table, measure).weights) for tally, _ in steps)
        return OWN_THAT_MATTERS * fmean(max(abs(t.mean(own)), t.variance(own) ** 0.5) for t, own in means)
    if measure in LENGTHS:
        return LENGTH_THAT_MATTERS * before
    # Win rates shrink with the share of games that have a winner.
    rate = RATE_THAT_MATTERS * fmean(max(map(quantities.decided, step)) for step in steps)
    return {"skill_ratio": RATIO_THAT_MATTERS, "stalls": STALLS_THAT_MATTER}.get(measure, rate)


def judge(change: Estimate, is_real: bool, threshold: float) -> Verdict:
    """Size comes first: with enough games, every change is statistically significant."""
    return "negligible" if change.is_within(threshold) else "changed" if is_real else "unclear"


def changed_entrant(table: TableInfo) -> int | None:
    """The entrant whose parameters are all that a variant changes, if there is one."""
    owners = {key.rpartition(".")[0] for key in table.changes or {}}
    return next((index for index, e in enumerate(table.entrants) if owners == {e.label}), None)


def compare(run: RunInfo, tallies: Mapping[int, Tally]) -> list[Comparison]:
    """`tallies` holds the tables that have played, by index. The effects are one family of tests."""
    groups, confidence = list(_groups(run.tables)), Confidence(run.stopping)
    found = {
        table.index: list(_effects(tallies[table.base], tallies[table.index], run, leads=table is group[0]))
        for group in groups
        for table in group
        if table.base is not None and {table.base, table.index} <= tallies.keys()
    }
    tested = {e: e.paired.sample() for e in chain(*found.values()) if e.paired and e.verdict == "unclear"}
    judged = {
        effect: replace(effect, verdict=judge(effect.change, is_real, effect.threshold))
        for effect, is_real in zip(tested, confidence.holm([*tested.values()]), strict=True)
    }
    return [
        Comparison(
            group,
            tuple(judged.get(effect, effect) for table in group for effect in found.get(table.index, ())),
            is_whole=all(found.get(table.index) for table in group),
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


def _effects(base: Tally, variant: Tally, run: RunInfo, leads: bool) -> Iterator[Effect]:
    """Those that are `unclear` have yet to be judged."""
    table, ends, confidence = variant.table, (base, variant), Confidence(run.stopping)
    verdict: Verdict = "unclear"
    if _played_alike(base, variant):
        verdict = "never_met" if table.changes else "identical"
    all_finish = not (base.total(series.STALLS) or variant.total(series.STALLS))
    decided = quantities.decided(base), quantities.decided(variant)
    for measure, entrant, strategy in _measured(base.table, table, leads):
        is_skill = measure in ("skill", "skill_ratio") and shows_skill(confidence, [base], [variant])
        old, new = (mean_of(measure, entrant, run.pace, tally) for tally in ends)
        if measure != "skill_ratio":
            before, after = (_quantity(measure, entrant, run.pace, t.table).mean(t) for t in ends)
        elif is_skill and old and new:
            before, after = math.exp(old.mean), math.exp(new.mean)
        else:
            continue
        paired, change = new - old if old and new else None, _NOTHING
        if paired:
            change = _ZERO if verdict == "identical" else shown_change(measure, paired, confidence)
        figures = before, after, change, paired, matters(measure, before, [ends])
        yield Effect(measure, table, strategy, *figures, all_finish, verdict, is_skill, decided)


def _played_alike(base: Tally, variant: Tally) -> bool:
    """A rule that moves a user's measure or overrules a move was met, even if the games ended alike."""

    def traces(tally: Tally) -> tuple[object, ...]:
        table = tally.table
        own = {m: tally.own_digests[m] for m in base.own_digests if m in variant.own_digests}
        overruled = [quantities.overruled(tally, entrant) for entrant in range(len(table.entrants))]
        return tally.digest, tally.deals, table.seatings, table.sides, own, overruled

    return traces(base) == traces(variant)


def _measured(base: TableInfo, table: TableInfo, leads: bool) -> Iterator[tuple[Measured, int, str | None]]:
    """With an entrant and its label. The group's leading table measures the game, and rivals the players."""
    fixed_seats = table.has_fixed_seats or base.has_fixed_seats
    if leads:
        own = (measure for measure in table.own_measures if measure in base.own_measures)
        game: list[Measured] = [*LENGTHS, *["first_seat"] * (not fixed_seats), "stalls", *own]
        yield from ((measure, 0, None) for measure in game)
    elif table.searcher:
        # Those who ignore a rule may never use it, or may be stuck on it.
        yield "minutes", 0, table.searcher
    if table.is_self_play or base.is_self_play:
        return
    changed = changed_entrant(table)
    for measure in ("skill", "skill_ratio") if changed is None and not fixed_seats else ("win_rate",):
        yield measure, changed or 0, table.labels[changed or 0]
    # Among three or more, a rule can leave the first player alone and still move wins between the others.
    if changed is None and max(len(contenders(base)), len(contenders(table))) > 2:
        for rival in range(1, min(len(base.entrants), len(table.entrants))):
            yield "rival", rival, table.labels[rival]
