"""The sheets that the terminal and the page both show: rows and columns of plain text."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from reports.model import OwnMeasureInfo, RunInfo, Skipped, TableInfo, grouped, labels_at, own_measures_at
from reports.stats.analysis import Analysis
from reports.stats.comparisons import EFFECTS, LENGTHS, Comparison, Effect, Measured
from reports.stats.intervals import Estimate
from reports.stats.results import TableResult
from reports.stats.standings import Tournament
from reports.words import naming, settings, text

VERDICTS = {
    "changed": "changed",
    "negligible": "no real change",
    "unclear": "too few games",
    "never_met": "no game changed",
    "identical": "identical",
}
EFFECT_TITLES = {
    "stalls": "Never finish",
    "minutes": "Minutes",
    "turns": "Turns",
    "first_seat": "Going first",
    "skill_ratio": "Skill",
    "win_rate": "Win rate",
}
CHANCE = " (chance?)"  # marks a change whose interval misses 0, but that fails the test for so many

MAIN_EFFECTS = tuple(measure for measure in EFFECTS if measure != "turns")
MOST_PAGE_ROWS = 300

Column = tuple[str, Callable[[TableResult], str]]
FAIR_SHARE: Column = ("Fair share", lambda result: text.percent(result.fair_share))
STALLS: Column = ("Never finish", lambda result: text.percent(result.stall_share))
FIRST: Column = ("Going first", lambda result: gap(result.measures.get("first_seat")))
GAMES: Column = ("Games", lambda result: f"{result.tally.games:,}")


@dataclass(frozen=True)
class Sheet:
    title: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1  # how many columns at the left say what a row is, rather than give a figure
    note: str = ""  # how to read it

    def cut(self, most: int) -> "Sheet":
        """The first and last rows, around one that marks the gap."""
        start, end = _left_out(len(self.rows), most)
        if start == end:
            return self
        rows = [*self.rows[:start], ["…"] * len(self.header), *self.rows[end:]]
        return replace(self, title=f"{self.title} ({most:,} of {len(self.rows):,} rows)", rows=rows)


def _left_out(rows: int, most: int) -> tuple[int, int]:
    return (0, 0) if rows <= most + 1 else (most - most // 3, rows - most // 3)


def share(estimate: Estimate | None) -> str:
    return text.plus_minus(estimate.scaled(100), "%") if estimate else text.MISSING


def gap(estimate: Estimate | None) -> str:
    return text.plus_minus(estimate.scaled(100), signed=True) if estimate else text.MISSING


def minutes(result: TableResult) -> str:
    mean = result.mean_minutes
    return text.plus_minus(mean, most=0 if mean.value >= 2 else 1) if mean else text.MISSING


def turns(result: TableResult) -> str:
    return text.plus_minus(result.mean_turns, most=0) if result.mean_turns else text.MISSING


def times(ratio: Estimate | None) -> str:
    if ratio is None:
        return text.MISSING
    return text.times(ratio) if math.isinf(ratio.high) else text.plus_minus(ratio, "×", most=1)


def by_table(
    analysis: Analysis,
    title: str,
    tables: Sequence[TableInfo],
    columns: Sequence[Column],
    most: int = MOST_PAGE_ROWS,
) -> Sheet:
    """A row for each table, which says what sets it apart from the others in the run. Cut to `most`."""
    has_variants = any(table.variant for table in tables)
    first = analysis.base_of(tables[0]).settings
    keys = [key for key in analysis.differing if key in first]
    has_extremes = len({bool(table.why_extreme) for table in tables}) > 1
    is_tournament = analysis.run.kind == "tournament"
    rows: list[list[str]] = []
    start, end = _left_out(len(tables), most)
    for place, table in enumerate(tables):
        if start <= place < end:
            rows.append([])
            continue
        chosen, result = table.settings, analysis.results.get(table.index)
        rows.append(
            [
                str(table.index),
                *([naming.who(table)] if is_tournament else []),
                *([naming.variant(table)] if has_variants else []),
                *(settings.bare(chosen.get(key, text.MISSING)) for key in keys),
                *(cell(result) if result else text.MISSING for _, cell in columns),
                *(["extreme" if table.why_extreme else ""] if has_extremes else []),
            ]
        )
    labels = ["Table", *["Who plays"] * is_tournament, *["Variant"] * has_variants, *_titles(tables[0], keys)]
    header = [*labels, *(name for name, _ in columns), *["Note"] * has_extremes]
    return Sheet(title, header, rows, len(labels)).cut(most)


def _titles(table: TableInfo, keys: Sequence[str]) -> list[str]:
    return [text.opening(settings.title(table.words, key)) for key in keys]


def win_rate_columns(tables: Sequence[TableInfo]) -> list[Column]:
    def cell(label: str, result: TableResult) -> str:
        return share(result.by_label.get(label))

    return [(label, partial(cell, label)) for label in labels_at(tables)]


def variant_rules(analysis: Analysis) -> Sheet:
    """What each variant changes, and what the base has there."""
    rows: dict[tuple[str, str], None] = {}
    for comparison in analysis.comparisons:
        table = comparison.tables[0]
        base = analysis.base_of(table)
        changes = [
            settings.change(table.words, base.settings, {key: value})
            or settings.phrase(table.words, key, value)
            for key, value in naming.changes_from(base, table).items()
        ]
        rows[naming.variant(table), "; ".join(changes) or "nothing"] = None
    return Sheet("Variants", ["Variant", "What it changes"], [list(row) for row in rows], labels=2)


def effects(analysis: Analysis, measures: Sequence[str]) -> list[Sheet]:
    """A sheet for each set of players, in which each base is followed by its variants.

    Users' measures get a sheet of their own, since their titles are long.
    """
    groups = grouped(analysis.comparisons, lambda c: tuple(table.lineup for table in c.tables))
    sheets = []
    for comparisons in groups.values():
        sheets.append(_effects(analysis, comparisons, measures))
        if any(isinstance(effect.measure, OwnMeasureInfo) for c in comparisons for effect in c.effects):
            own = [comparison.of_own_measures() for comparison in comparisons]
            sheets.append(_effects(analysis, own, own_measures_at(analysis.run.tables), " in your measures"))
    return sheets


def _effects(
    analysis: Analysis, comparisons: Sequence[Comparison], wanted: Sequence[Measured], about: str = ""
) -> Sheet:
    every = [e for comparison in comparisons for e in comparison.effects if _shown(comparison, e.key)]
    measures = {e.key: effect_title(e) for shown in wanted for e in every if e.measure == shown}
    keys = list(comparisons[0].tables[0].varied)
    rows = []
    for group in grouped(comparisons, lambda comparison: comparison.tables[0].base).values():
        varied = [settings.bare(value) for value in group[0].tables[0].varied.values()]
        befores = [_before([_shown(one, measure) for one in group]) for measure in measures]
        rows.append([naming.BASE, *varied, *befores, ""])
        if all([e.measure for e in c.effects][-1:] == ["win_rate"] for c in group):
            group.sort(key=lambda comparison: comparison.effects[-1].change.value)
        for one in group:
            changes = (_change(_shown(one, measure)) for measure in measures)
            rows.append([naming.variant(one.tables[0]), *varied, *changes, _verdict(one)])
    # Only the leading table measures the game.
    players = "; ".join(map(naming.who, comparisons[0].tables[: 1 if about else None]))
    header = [
        "Variant",
        *_titles(comparisons[0].tables[0], keys),
        *measures.values(),
        "Verdict",
    ]
    return Sheet(
        f"Change from the base rules{about}, with rates in games out of 100 ({players})",
        header,
        rows,
        1 + len(keys),
    )


def _shown(comparison: Comparison, key: str) -> Effect | None:
    """Skill is shown in the one way in which it is told."""
    return None if key == "skill" and comparison.effect("skill_ratio") else comparison.effect(key)


def effect_title(effect: Effect) -> str:
    if isinstance(effect.measure, OwnMeasureInfo):
        return naming.own_title(effect.measure)
    if effect.measure in ("skill", "rival"):
        return f"{effect.strategy}'s win rate over fair share"
    if effect.measure in LENGTHS and effect.strategy:
        return f"With {effect.strategy}"
    return EFFECT_TITLES[effect.measure]


def _verdict(comparison: Comparison) -> str:
    return "may be chance" if comparison.may_be_chance else VERDICTS[comparison.verdict]


def _is_own_number(effect: Effect) -> bool:
    return isinstance(effect.measure, OwnMeasureInfo) and effect.measure.kind != "share"


def _before(effects: Sequence[Effect | None]) -> str:
    found = [e for e in effects if e and (e.applies or (e.measure in LENGTHS and not math.isnan(e.before)))]
    if not found:
        return text.MISSING
    effect = found[0]
    if effect.measure == "skill_ratio":
        return f"{text.number(effect.before)}×"
    if _is_own_number(effect):
        return text.digits(effect.before)
    if effect.measure in LENGTHS:
        return text.minutes(effect.before)
    if effect.measure in ("stalls", "win_rate") or isinstance(effect.measure, OwnMeasureInfo):
        return text.percent(effect.before)
    return text.number(100 * effect.before, signed=True)


def _change(effect: Effect | None) -> str:
    if effect is None or not effect.applies:
        return text.MISSING
    if effect.verdict == "identical":
        return "0"
    if effect.measure == "skill_ratio":
        cell = text.plus_minus(effect.change.scaled(100), "%", signed=True, most=1)
    elif _is_own_number(effect):
        cell = text.plus_minus(effect.change, signed=True, any_scale=True)
    elif effect.measure in LENGTHS:
        cell = text.plus_minus(effect.change, signed=True, most=1 if effect.before >= 2 else 2)
    else:
        cell = gap(effect.change)
    return cell + CHANCE * effect.may_be_chance


def _rating(tournament: Tournament, name: str) -> str:
    rating = tournament.ratings.get(name)
    if rating is None:
        return text.MISSING
    return text.one_sided(rating) if rating.bound else text.plus_minus(rating, signed=True, most=0)


def meeting(tournament: Tournament) -> str:
    """How a row of the matrix met a column."""
    return "against" if len(set(tournament.tables[0].sides)) == 2 else "at tables with"


def _place(tournament: Tournament) -> str:
    place = naming.place(tournament.tables[0])
    return f" ({place})" if place else ""


def standings(tournament: Tournament, intervals: bool) -> Sheet:
    """Ratings beside the matrix. Columns go by rank, since names would make it too wide."""
    rows = []
    for rank, name in enumerate(tournament.names, 1):
        rates = [tournament.win_rates.get((name, rival)) for rival in tournament.names]
        cells = [share(r) if intervals or r is None else text.percent(r.value) for r in rates]
        rows.append([f"{rank} {name}", _rating(tournament, name), *cells])
    header = ["Strategy", "Rating", *(f"v {rank}" for rank in range(1, len(rows) + 1))]
    rate = "win rate for each seat" if tournament.tables[0].has_partners else "win rate"
    title = f"Ratings, and each row's {rate} {meeting(tournament)} each column{_place(tournament)}"
    return Sheet(title, header, rows)


def ranking(tournament: Tournament) -> Sheet:
    """For a field too large for its matrix: how many rivals each met, clearly beats and clearly loses to."""
    met = Counter(name for name, _ in tournament.win_rates)
    beats, loses = (Counter(pair[side] for pair in tournament.beats) for side in (0, 1))
    rows = [
        [f"{rank} {name}", _rating(tournament, name), *(f"{count[name]:,}" for count in (met, beats, loses))]
        for rank, name in enumerate(tournament.names, 1)
    ]
    header = ["Strategy", "Rating", "Rivals met", "Clearly beats", "Clearly loses to"]
    return Sheet(f"Ratings{_place(tournament)}", header, rows)


def against_field(tournament: Tournament, name: str) -> Sheet:
    rates = tournament.win_rates
    rows = [
        [rival, share(rates.get((name, rival))), share(rates.get((rival, name))), _rating(tournament, rival)]
        for rival in tournament.rivals(name)
    ]
    header = ["Rival", f"{name} wins", "The rival wins", "Its rating"]
    return Sheet(f"{name} against the field{_place(tournament)}", header, rows)


def skipped(run: RunInfo) -> Sheet:
    def name(one: Skipped) -> str:
        return text.joined(one.variant, settings.label(run.words, one.varied or {"players": one.players}))

    reasons = dict.fromkeys((name(one), one.why) for one in run.skipped)
    return Sheet("Cannot be played", ["Setting", "Why"], [list(reason) for reason in reasons], labels=2)


def extremes(run: RunInfo) -> Sheet:
    reasons = dict.fromkeys(
        (naming.place(table) or "all", table.why_extreme) for table in run.tables if table.why_extreme
    )
    return Sheet("Extreme", ["Setting", "Why"], [list(reason) for reason in reasons], labels=2)
