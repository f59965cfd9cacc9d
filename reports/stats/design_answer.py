"""What a design found, for the words and the chart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reports.model import RunInfo, TableInfo, Value
from reports.stats.design import BROKEN, Aim, Gauge
from reports.stats.intervals import Estimate
from reports.stats.results import TableResult


@dataclass(frozen=True)
class Candidate:
    settings: Mapping[str, Value]
    changes: Mapping[str, Value]  # those of the settings that are not as usual
    figures: Mapping[str, Estimate]
    results: Sequence[TableResult]  # the first gives the figures, and the last those of skill
    command: str
    exploits: Sequence[tuple[TableResult, bool]] = ()  # each one's table, and whether it clearly wins there

    @property
    def table(self) -> TableInfo:
        return self.results[0].table

    def flaws(self, aim: Aim) -> tuple[bool, bool]:
        """Whether it stalls, and whether it is extreme. Either ranks it below those that are sound."""
        return aim.shuns_stalls and self.figures["stalls"].value > BROKEN, bool(self.table.why_extreme)


@dataclass(frozen=True)
class Answer:
    run: RunInfo  # of the usual rules
    gauges: Mapping[str, Gauge]
    aim: Aim
    choices: Sequence[Candidate]  # the best first. Either all meet every want, or none does
    doubtful: Candidate | None  # it would rank above them, and may meet every want
    usual: Candidate | None  # if the usual rules can be dealt
    axes: Mapping[str, Sequence[Value]]
    fixed: Mapping[str, Value]  # what the user set for every table
    rule_files: Sequence[str]
    settings: int  # how many there were to choose from
    games: int
    # By measure, the search's estimates at the settings that it played. "" has their `dial`s.
    guesses: Mapping[str, Sequence[float]]
    dial: str | None  # the varied number with the most values. With none, changes are counted instead

    @property
    def is_met(self) -> bool:
        return self.aim.meets(self.choices[0].figures)

    @property
    def has_own_rules(self) -> bool:
        return bool(self.fixed or self.rule_files)

    @property
    def played(self) -> int:
        return len(self.guesses[""])
