"""What each variant changes, measured against its base on the same deals."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, zip_longest
from statistics import fmean
from typing import Literal

from reports.model import OwnMeasureInfo, RunInfo, TableInfo, Value, grouped
from reports.stats import quantities, series
from reports.stats.contest import RATIO_THAT_MATTERS, growth, log_ratio, shows_skill
from reports.stats.intervals import NEVER_VARIED, Confidence, Estimate, Unmeasured
from reports.stats.quantities import OWN_THAT_MATTERS, Paired, Quantity
from reports.stats.results import TableResult
from reports.teams import contenders

Verdict = Literal["changed", "negligible", "unclear", "never_met", "identical"]
Measured = str | OwnMeasureInfo  # one of EFFECTS, or a user's measure
Step = tuple[TableResult, TableResult]  # two tables that differ only by a variant, or in one varied setting

LENGTHS = ("minutes", "turns")
_WORTHS = ("skill", "win_rate", "rival", "mean_payoff")  # like `first_seat`, in payoffs if the game has them
EFFECTS = ("stalls", *LENGTHS, "drawn_games", "first_seat", "skill_ratio", *_WORTHS)
LENGTH_THAT_MATTERS = 0.02  # of the base's length
STALLS_THAT_MATTER = 0.005
_NOTHING = Estimate(math.nan, math.nan, math.nan)
_ZERO = Estimate(0.0, 0.0, 0.0)


def _quantity(measure: Measured, entrant: int, result: TableResult) -> tuple[Quantity, bool]:
    """With whether it applies: winning means nothing with no winner, nor length where no game finished."""
    table = result.table
    match measure:
        case OwnMeasureInfo():
            return quantities.own_mean(table, measure), measure in table.own_measures
        case "minutes":
            return quantities.minutes(result.run.pace), result.finished > 0
        case "turns":
            return quantities.TURNS, result.finished > 0
        case "stalls":
            return quantities.STALLS, True
        case "drawn_games":
            return quantities.DRAWS, True
        case "mean_payoff":
            return quantities.payoff(table, None), True
        case "first_seat":
            return quantities.first_seat_advantage(table), quantities.shows_starter(result.tally)
    rate = quantities.entrant_worth if measure == "win_rate" else quantities.advantage
    return rate(table, entrant), result.decided > 0


def mean_of(measure: Measured, entrant: int, result: TableResult) -> Paired | None:
    """None where the measure does not apply. For `skill_ratio`, its logarithm."""
    if measure == "skill_ratio":
        return log_ratio(result.tally)
    quantity, applies = _quantity(measure, entrant, result)
    return Paired.of(result.tally, quantity) if applies else None


class Change:
    """What a variant or a setting does to a measure: one figure for the sentence, sheet, chart and data."""

    def __init__(
        self,
        setting: str,
        measure: Measured,
        entrant: int | None,
        steps: Sequence[Step],
        mean: Callable[[Measured, int, TableResult], Paired | None] = mean_of,
    ) -> None:
        """It is averaged over those of the `steps` at which the measure applies."""
        self.setting = setting  # the varied key, or the variant's name
        self.measure, self._entrant = measure, entrant
        found = {step: [mean(measure, entrant or 0, result) for result in step] for step in steps}
        means = {step: (old, new) for step, (old, new) in found.items() if old and new}
        self.steps = list(means or steps)
        self.table, self.confidence = self.steps[0][0].table, self.steps[0][0].confidence
        self.all_finish = not any(result.stall_share for step in self.steps for result in step)
        self.changes = [new - old for old, new in means.values()]  # for `skill_ratio`, in logarithms
        self.applies = bool(means)
        self.verdict: Verdict = "unclear"  # until it is judged, in one family of tests with its like
        self.change, self.before, self.after = _NOTHING, math.nan, math.nan
        if self.applies:
            self.change = self.shown(self.paired)
            ends = (fmean(one.mean for one in end) for end in zip(*means.values(), strict=True))
            self.before, self.after = map(math.exp, ends) if measure == "skill_ratio" else ends

    @cached_property
    def paired(self) -> Paired:
        return Paired.average(self.changes)

    def shown(self, change: Paired) -> Estimate:
        """A change in skill is shown as a share of what it was."""
        found = self.confidence.estimate(change.sample())
        return growth(found) if self.measure == "skill_ratio" else found

    @property
    def strategy(self) -> str | None:
        """Whose skill or win rate it is; for a length, the searcher whose table measured it."""
        return None if self._entrant is None else self.table.labels[self._entrant]

    @cached_property
    def threshold(self) -> float:
        """The smallest change worth a player's notice."""
        if isinstance(self.measure, OwnMeasureInfo):
            # It has no known scale. Its spread between deals stands in for a mean near 0.
            means = ((r.tally, quantities.own_mean(r.table, self.measure).weights) for r, _ in self.steps)
            return OWN_THAT_MATTERS * fmean(max(abs(t.mean(own)), t.variance(own) ** 0.5) for t, own in means)
        if self.measure in LENGTHS:
            return LENGTH_THAT_MATTERS * self.before
        if self.measure == "drawn_games":
            return quantities.RATE_THAT_MATTERS
        rate = fmean(max(quantities.matters(result.tally) for result in step) for step in self.steps)
        return {"skill_ratio": RATIO_THAT_MATTERS, "stalls": STALLS_THAT_MATTER}.get(self.measure, rate)

    @property
    def place(self) -> frozenset[object]:
        """Equal for two changes that differ only in who plays and what is measured."""
        return frozenset((settings_of(first.table), settings_of(last.table)) for first, last in self.steps)

    @property
    def key(self) -> str:
        """Unique within a comparison."""
        if isinstance(self.measure, OwnMeasureInfo):
            return self.measure.key
        if self.measure == "win_rate" and self.table.payoff:
            return "payoff"
        is_second = self.measure in ("rival", "minutes") and self.strategy
        return f"{self.measure}:{self.strategy}" if is_second else self.measure

    @property
    def unit(self) -> Literal["length", "ratio", "share", "number", "payoff"]:
        if isinstance(self.measure, OwnMeasureInfo):
            return "share" if self.measure.kind == "share" else "number"
        if self.table.payoff and self.measure in ("first_seat", *_WORTHS):
            return "payoff"
        return "length" if self.measure in LENGTHS else "ratio" if self.measure == "skill_ratio" else "share"

    @property
    def may_be_chance(self) -> bool:
        """The interval misses 0, but among so many comparisons some would."""
        return self.verdict == "unclear" and self.change.excludes_zero()


class Effect(Change):
    """A variant's: one step, from its base. Its `table` is the variant's too."""

    def __init__(self, measure: Measured, entrant: int | None, step: Step) -> None:
        base, variant = step
        super().__init__(variant.table.variant or "", measure, entrant, [step])
        self.table = variant.table
        self.decided = base.decided, variant.decided
        is_lead = measure in ("skill", "skill_ratio")
        # `strategy` is the stronger player, so that its advantage is what skill is worth.
        self.is_skill = is_lead and shows_skill(self.confidence, [base.tally], [variant.tally])
        if not self.applies and measure != "skill_ratio":  # either end may still have a figure
            self.before, self.after = (_quantity(measure, entrant or 0, r)[0].mean(r.tally) for r in step)


def _is_constant(change: Estimate) -> bool:
    return isinstance(change, Unmeasured) and change.why == NEVER_VARIED


class Comparison:
    """One variant at one setting of whatever is varied."""

    def __init__(self, tables: Sequence[TableInfo], effects: Sequence[Effect], is_whole: bool) -> None:
        self.tables = tables  # a self-play table, a table of rivals, or one of each
        self.effects = effects  # none from a table that has yet to play
        self.is_whole = is_whole  # every table and its base have played
        self.variant, self.changes = tables[0].variant or "", tables[0].changes or {}
        # Length is told once, in minutes, and skill once, as a ratio if it can be.
        repeats = ("turns", "skill") if self.effect("skill_ratio") else ("turns",)
        self.told = [effect for effect in effects if effect.measure not in repeats and effect.applies]
        # A constant, which no number of games could measure, holds up no verdict.
        self.deciding = [effect for effect in self.told if not _is_constant(effect.change)] or self.told

    @property
    def try_instead(self) -> str | None:
        unmet = (effect.table for effect in self.effects if effect.verdict == "never_met")
        return next((table.try_instead for table in unmet if table.try_instead), None)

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
        return Comparison(self.tables, own, is_whole=bool(own))

    def effect(self, key: str) -> Effect | None:
        return next((effect for effect in self.effects if effect.key == key), None)


def settings_of(table: TableInfo) -> frozenset[tuple[str, Value]]:
    return frozenset(table.settings.items())


def judge(change: Estimate, is_real: bool, threshold: float) -> Verdict:
    """Size comes first: with enough games, every change is statistically significant."""
    return "negligible" if change.is_within(threshold) else "changed" if is_real else "unclear"


def changed_entrant(table: TableInfo) -> int | None:
    """The entrant whose parameters are all that a variant changes, if there is one."""
    owners = {key.rpartition(".")[0] for key in table.changes or {}}
    return next((index for index, e in enumerate(table.entrants) if owners == {e.label}), None)


def compare(run: RunInfo, results: Mapping[int, TableResult]) -> list[Comparison]:
    """`results` holds the tables that have played, by index. The effects are one family of tests."""
    comparisons = []
    for group in _groups(run.tables):
        found = [
            _effects(results[table.base], results[table.index], leads=table is group[0])
            for table in group
            if table.base is not None and {table.base, table.index} <= results.keys()
        ]
        comparisons.append(Comparison(group, tuple(chain(*found)), len(found) == len(group) and all(found)))
    effects = (effect for comparison in comparisons for effect in comparison.effects)
    tested = {e: e.paired.sample() for e in effects if e.applies and e.verdict == "unclear"}
    real = set(Confidence(run.stopping).holm(tested))
    for effect in tested:
        effect.verdict = judge(effect.change, effect in real, effect.threshold)
    return comparisons


def _groups(tables: Sequence[TableInfo]) -> Iterator[tuple[TableInfo, ...]]:
    """The tables of each variant, with a self-play line-up and a line-up of rivals paired off."""
    same_variant = grouped(
        (table for table in tables if table.base is not None),
        lambda t: (t.variant, frozenset((t.changes or {}).items()), frozenset(t.varied.items())),
    )
    for group in same_variant.values():
        alone = [table for table in group if not table.has_rivals]
        rivals = [table for table in group if table.has_rivals]
        for pair in zip_longest(alone, rivals):
            yield tuple(table for table in pair if table)


def _effects(base: TableResult, variant: TableResult, leads: bool) -> list[Effect]:
    """Those that are `unclear` have yet to be judged."""
    every = (Effect(*what, (base, variant)) for what in _measured(base, variant, leads))
    effects = [one for one in every if one.measure != "skill_ratio" or (one.is_skill and one.applies)]
    if _played_alike(base, variant):
        for effect in effects:
            effect.verdict = "never_met" if variant.table.changes else "identical"
            if effect.applies and effect.verdict == "identical":
                effect.change = _ZERO
    return effects


def _played_alike(base: TableResult, variant: TableResult) -> bool:
    """A rule that moves a user's measure or overrules a move was met, even if the games ended alike."""

    def traces(result: TableResult) -> tuple[object, ...]:
        tally, table = result.tally, result.table
        own = [tally.own_digests[m] for m in base.table.logged_measures if m in variant.tally.own_digests]
        return tally.digest, tally.deals, table.seatings, table.sides, own, [*result.overruled.values()]

    return traces(base) == traces(variant)


def of_outcomes(results: Sequence[TableResult]) -> list[Measured]:
    """The measures that only some games have. Where payoffs always add up to 0, their mean says nothing."""
    table = results[0].table
    if table.together:
        return ["win_rate"]
    totals = (r.tally.largest({series.logged(table.payoff.key): 1}) for r in results if table.payoff)
    # Each seat's payoff is rounded by up to half a step.
    has_mean = any(total * series.FRACTION > table.players / 2 for total in totals)
    return [*["drawn_games"] * any(r.outcomes["drawn"] for r in results), *["mean_payoff"] * has_mean]


def _measured(old: TableResult, new: TableResult, leads: bool) -> Iterator[tuple[Measured, int | None]]:
    """Each with its entrant. The group's leading table measures the game, and rivals the players."""
    base, table, changed = old.table, new.table, changed_entrant(new.table)
    fixed_seats = table.has_fixed_seats or base.has_fixed_seats
    if leads:
        own = (measure for measure in table.own_measures if measure in base.own_measures)
        seats = ["first_seat"] * (not fixed_seats and not table.together)
        game: list[Measured] = [*of_outcomes([old, new]), *LENGTHS, *seats, "stalls", *own]
        yield from ((measure, changed if measure == "win_rate" else None) for measure in game)
    elif table.searcher:
        # Those who ignore a rule may never use it, or may be stuck on it.
        yield "minutes", table.labels.index(table.searcher)
    if not (table.has_rivals and base.has_rivals):
        return
    for measure in ("skill", "skill_ratio") if changed is None and not fixed_seats else ("win_rate",):
        yield measure, changed or 0
    # Among three or more, a rule can leave the first player alone and still move wins between the others.
    if changed is None and max(len(contenders(base)), len(contenders(table))) > 2:
        for rival in range(1, min(len(base.entrants), len(table.entrants))):
            yield "rival", rival
