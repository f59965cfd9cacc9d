"""The tables that the terminal and the page both show, with every cell as plain text."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from reports import naming, text
from reports.analysis import Analysis
from reports.comparisons import LENGTHS, Comparison, Effect
from reports.intervals import Estimate
from reports.model import RunInfo, TableInfo
from reports.results import TableResult
from reports.tournament import Tournament

VERDICTS = {
    "changed": "changed",
    "negligible": "no real change",
    "unclear": "too few games",
    "never_met": "never met",
    "identical": "identical",
}
EFFECT_TITLES = {
    "minutes": "Minutes",
    "turns": "Turns",
    "first_seat": "First seat",
    "stalls": "Stalls",
    "skill": "Skill",
    "win_rate": "Win rate",
}

Column = tuple[str, Callable[[TableResult], str]]


@dataclass(frozen=True)
class TextTable:
    title: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1  # how many columns at the left say what a row is, rather than give a figure

    def cut(self, most: int) -> "TextTable":
        """The first and last rows, around one that marks the gap."""
        if len(self.rows) <= most + 1:
            return self
        rows = [*self.rows[: most - most // 3], ["…"] * len(self.header), *self.rows[-(most // 3) :]]
        return TextTable(
            f"{self.title} ({most:,} of {len(self.rows):,} rows)", self.header, rows, self.labels
        )


def share(estimate: Estimate | None) -> str:
    return text.plus_minus(estimate.scaled(100), "%") if estimate else text.MISSING


def gap(estimate: Estimate | None) -> str:
    return text.plus_minus(estimate.scaled(100), signed=True) if estimate else text.MISSING


def by_table(
    analysis: Analysis, title: str, tables: Sequence[TableInfo], columns: Sequence[Column]
) -> TextTable:
    """A row for each table, which says what sets it apart from the others in the run."""
    has_variants = any(table.variant for table in tables)
    keys = naming.differing([table for table in analysis.run.tables if table.base is None])
    keys = [key for key in keys if key in naming.settings_of(analysis.base_of(tables[0]))]
    is_tournament = analysis.run.kind == "tournament"
    rows = []
    for table in tables:
        settings, result = naming.settings_of(table), analysis.results.get(table.index)
        rows.append(
            [
                str(table.index),
                *([naming.who(table)] if is_tournament else []),
                *([table.variant or naming.BASE] if has_variants else []),
                *(text.value(settings.get(key, text.MISSING)) for key in keys),
                *(cell(result) if result else text.MISSING for _, cell in columns),
            ]
        )
    labels = ["Table", *(["Players"] if is_tournament else []), *(["Variant"] if has_variants else []), *keys]
    return TextTable(title, [*labels, *(name for name, _ in columns)], rows, len(labels))


def win_rate_columns(tables: Sequence[TableInfo]) -> list[Column]:
    def cell(label: str, result: TableResult) -> str:
        labels = [entrant.label for entrant in result.table.entrants]
        return share(result.strategies[labels.index(label)] if label in labels else None)

    every = dict.fromkeys(entrant.label for table in tables for entrant in table.entrants)
    return [(label, partial(cell, label)) for label in every]


def variant_rules(analysis: Analysis) -> TextTable:
    """What each variant changes, and what the base has there."""
    rows: dict[tuple[str, str], None] = {}
    for comparison in analysis.comparisons:
        table = comparison.tables[0]
        base = analysis.base_of(table)
        before = naming.settings_of(base)
        changes = [
            f"{key}={text.value(value)}" + (f" (base {text.value(before[key])})" if key in before else "")
            for key, value in naming.changes_from(base, table).items()
        ]
        rows[comparison.variant, ", ".join(changes) or "nothing"] = None
    return TextTable("Variants", ["Variant", "What it changes"], [list(row) for row in rows], labels=2)


def effects(analysis: Analysis, measures: Sequence[str]) -> list[TextTable]:
    """A table for each set of players, in which each base is followed by its variants."""
    groups = defaultdict(list)
    for comparison in analysis.comparisons:
        groups[tuple(table.lineup for table in comparison.tables)].append(comparison)
    return [_effects(comparisons, measures) for comparisons in groups.values()]


def _effects(comparisons: Sequence[Comparison], measures: Sequence[str]) -> TextTable:
    measures = [measure for measure in measures if any(c.effect(measure) for c in comparisons)]
    keys = list(comparisons[0].tables[0].varied)
    by_base = defaultdict(list)
    for comparison in comparisons:
        by_base[comparison.tables[0].base].append(comparison)
    rows = []
    for group in by_base.values():
        varied = [text.value(value) for value in group[0].tables[0].varied.values()]
        befores = [next(filter(None, (c.effect(measure) for c in group)), None) for measure in measures]
        rows.append([naming.BASE, *varied, *map(_before, befores), ""])
        if all([e.measure for e in c.effects][-1:] == ["win_rate"] for c in group):
            group.sort(key=lambda comparison: comparison.effects[-1].change.value)
        rows += [
            [c.variant, *varied, *(_change(c.effect(m)) for m in measures), VERDICTS[c.verdict]]
            for c in group
        ]
    players = "; ".join(map(naming.who, comparisons[0].tables))
    header = ["Variant", *keys, *(EFFECT_TITLES[measure] for measure in measures), "Verdict"]
    return TextTable(f"Change from the base, rates in points ({players})", header, rows, 1 + len(keys))


def _before(effect: Effect | None) -> str:
    if effect is None:
        return text.MISSING
    if effect.measure in LENGTHS:
        return text.number(effect.before)
    if effect.measure in ("stalls", "win_rate"):
        return text.percent(effect.before)
    return text.number(100 * effect.before, signed=True)


def _change(effect: Effect | None) -> str:
    if effect is None:
        return text.MISSING
    if effect.verdict in ("identical", "never_met"):
        return "0"
    return text.plus_minus(effect.change, signed=True) if effect.measure in LENGTHS else gap(effect.change)


def standings(tournament: Tournament, intervals: bool) -> TextTable:
    """Ratings beside the matrix. Columns go by rank, since names would make it too wide."""
    rows = []
    for rank, name in enumerate(tournament.names, 1):
        rating = tournament.ratings.get(name)
        rates = [tournament.win_rates.get((name, rival)) for rival in tournament.names]
        cells = [share(r) if intervals or r is None else text.percent(r.value) for r in rates]
        rows.append(
            [f"{rank} {name}", text.plus_minus(rating, signed=True) if rating else text.MISSING, *cells]
        )
    table = tournament.tables[0]
    meeting = "against" if len(table.entrants) == 2 else "at tables with"
    place = f" ({naming.place(table)})" if naming.place(table) else ""
    header = ["Strategy", "Rating", *(f"v {rank}" for rank in range(1, len(rows) + 1))]
    return TextTable(f"Ratings, and each row's win rate {meeting} each column{place}", header, rows)


def skipped(run: RunInfo) -> TextTable:
    reasons = dict.fromkeys(
        (", ".join(filter(None, [s.variant, text.settings(s.varied)])) or f"players={s.players}", s.why)
        for s in run.skipped
    )
    return TextTable("Skipped", ["Setting", "Why"], [list(reason) for reason in reasons], labels=2)
