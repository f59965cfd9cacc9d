"""A run's figures, worked out once for the summary, the terminal, the frames and the page."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from statistics import fmean

from reports.model import RunInfo, TableInfo, by_lineup, collected, differing, grouped
from reports.stats import exploits, quantities
from reports.stats.comparisons import EFFECTS, Change, Comparison, Verdict, compare, judge, settings_of
from reports.stats.contest import Contest, shows_skill, skill_ratio
from reports.stats.exploits import Exploit, Trial
from reports.stats.intervals import Confidence, Estimate
from reports.stats.quantities import pooled
from reports.stats.results import BALANCE_MEASURES, TableResult
from reports.stats.series import COMMON_MEASURES, MOVE_COUNTS
from reports.stats.tally import RESULT_COLUMNS, Tally
from reports.stats.tournaments import tournaments
from reports.stats.trends import Trend, dependences, trends

# No user's measure may have the name of ours, or of a column that they read, or of the game's `measures`.
RESERVED_KEYS = frozenset(
    [measure.key for measure in (*BALANCE_MEASURES, *COMMON_MEASURES)]
    + [*EFFECTS, *RESULT_COLUMNS, *MOVE_COUNTS, "deal", "players"]
)


class Analysis:
    def __init__(self, run: RunInfo, tallies: Sequence[Tally], trials: Sequence[Trial] = ()) -> None:
        self.run, self.confidence = run, Confidence(run.stopping)
        self.tables = {table.index: table for table in run.tables}
        self.lineups = by_lineup(run.tables)
        self.bases = {table.base for table in run.tables if table.base is not None}  # of variants
        played = {tally.table.index: tally for tally in tallies if tally.deals}
        self.results = {index: TableResult(run, played[index]) for index in sorted(played)}
        self.games = sum(tally.games for tally in played.values())
        self.unlearned = [result for result in self.results.values() if result.unlearned]
        # The tables of which something may be claimed.
        self.trusted: Analysis = self._without_unlearned(tallies, trials) if self.unlearned else self
        self.comparisons: list[Comparison] = (
            self.trusted.comparisons if self.unlearned else compare(run, self.results)
        )
        self.tournaments = tournaments(run, played)
        self.exploits = exploits.judge(trials)
        self._exploits_at = collected((at, one) for one in self.exploits for at in one.trial.tables)

    def _without_unlearned(self, tallies: Sequence[Tally], trials: Sequence[Trial]) -> "Analysis":
        left_out = {result.table.index for result in self.unlearned}
        kept = tuple(table for table in self.run.tables if not {table.index, table.base} & left_out)
        indexes = {table.index for table in kept}
        tried = (replace(one, tables=tuple(at for at in one.tables if at in indexes)) for one in trials)
        return Analysis(
            replace(self.run, tables=kept),
            [tally for tally in tallies if tally.table.index in indexes],
            [trial for trial in tried if trial.tables],
        )

    def played(self, tables: Iterable[TableInfo]) -> list[TableResult]:
        return [self.results[table.index] for table in tables if table.index in self.results]

    @cached_property
    def base_lineups(self) -> list[list[TableResult]]:
        """The tables of each line-up that have played under the base rules. A tournament has none."""
        bases = (
            r for r in self.results.values() if r.table.variant is None and self.run.kind != "tournament"
        )
        return list(grouped(bases, lambda result: result.table.lineup).values())

    @cached_property
    def differing(self) -> list[str]:
        """The settings that are not the same at all tables, variants aside."""
        return differing([table for table in self.run.tables if table.base is None])

    @cached_property
    def trends(self) -> list[Trend]:
        if self.unlearned:
            return self.trusted.trends
        return trends(self.run, self.base_lineups, any(r.stall_share for r in self.results.values()))

    @cached_property
    def depends_on_players(self) -> list[list[Change]]:
        return dependences([*self.trends, *(effect for one in self.comparisons for effect in one.told)])

    @cached_property
    def dependent(self) -> set[Change]:
        return {change for group in self.depends_on_players for change in group}

    def exploits_of(self, comparison: Comparison) -> list[Exploit]:
        found = (self._exploits_at.get(table.index, []) for table in comparison.tables)
        return next(filter(None, found), [])

    def shows_skill(self, results: Sequence[TableResult]) -> bool:
        """Whether the first strategy is the better player at these tables of one line-up."""
        rivals = [result for result in results if result.skill]
        is_beaten = any(r.contest and r.contest.leader and r.contest.has_winner for r in rivals)
        if not rivals or is_beaten or self.run.kind == "tournament":
            return False
        return shows_skill(self.confidence, [result.tally for result in rivals])

    def least_and_most(self, results: Sequence[TableResult], by_skill: bool) -> list[TableResult]:
        """Where the first strategy does worst and best. Nothing if luck could put them as far apart."""

        def read(result: TableResult) -> Estimate | None:
            if by_skill:
                return skill_ratio(result.tally, self.confidence, len(results))
            return result.estimate(quantities.entrant_worth(result.table, 0), len(results))

        found = sorted(((one, r) for r in results if (one := read(r))), key=lambda item: item[0].value)
        return [found[0][1], found[-1][1]] if found and found[0][0].high < found[-1][0].low else []

    def going_first(self, results: Sequence[TableResult]) -> tuple[Estimate, Verdict, TableResult | None]:
        """What it is worth on average over these tables, and any table that stands out."""
        advantages = {result: quantities.first_seat_advantage(result.table) for result in results}
        average = self.confidence.estimate(pooled([(r.tally, one) for r, one in advantages.items()]))
        threshold = fmean(quantities.matters(result.tally) for result in results)
        # The largest of many noisy figures is only named once it has passed the family's test.
        passed = self.confidence.holm({r: one.sample(r.tally) for r, one in advantages.items()})
        gaps = {result: abs(result.measures["first_seat"].value - average.value) for result in passed}
        most = max((one for one in gaps if gaps[one] > threshold), key=gaps.__getitem__, default=None)
        return average, judge(average, average.excludes_zero(), threshold), most

    def teams(self) -> tuple[list[list[TableResult]], Contest] | None:
        """The line-ups of a game that is played together, at the settings that all played."""
        lineups = [{settings_of(result.table): result for result in one} for one in self.base_lineups]
        if not self.run.together or len(lineups) < 2:
            return None
        common = [setting for setting in lineups[0] if all(setting in other for other in lineups)]
        groups = [[one[setting] for setting in common] for one in lineups]
        rates = [[(r.tally, quantities.worth(r.table, None)) for r in group] for group in groups]
        return (groups, Contest(rates, self.confidence, 1, 0)) if common else None

    def base_of(self, table: TableInfo) -> TableInfo:
        return table if table.base is None else self.tables.get(table.base, table)
