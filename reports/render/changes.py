"""The sheets of changes: what each variant and each setting does, and what the exploits gain."""

import math
from collections.abc import Callable, Iterator, Sequence

from reports.findings.clauses import names_of
from reports.model import OwnMeasureInfo, grouped, own_measures_at
from reports.render.sheets import Sheet, setting_titles
from reports.stats.analysis import Analysis
from reports.stats.comparisons import EFFECTS, Change, Comparison, Effect, Measured
from reports.stats.exploits import Exploit
from reports.stats.trends import Trend
from reports.words import naming, settings, text
from reports.words.worth import PAYOFFS, WINS, words_for

_VERDICTS = {
    "changed": "changed",
    "negligible": "no real change",
    "unclear": "too few games",
    "never_met": "no game changed",
    "identical": "identical",
}
_LEVELS: dict[str, Callable[[float], str]] = {
    "ratio": lambda ratio: f"{text.number(ratio)}×",
    "payoff": PAYOFFS.exactly,
    "number": text.digits,
    "length": text.minutes,
    "share": text.percent,
}
CHANCE = " (chance?)"  # marks a change whose interval misses 0, but that fails the test for so many
MAIN_EFFECTS = tuple(measure for measure in EFFECTS if measure != "turns")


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
    measures = {e.key: names_of(e).title for shown in wanted for e in every if e.measure == shown}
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
    header = ["Variant", *setting_titles(comparisons[0].tables[0], keys), *measures.values(), "Verdict"]
    rates = "payoffs for one game, and rates" if analysis.run.payoff and not about else "rates"
    title = f"Change from the base rules{about}, with {rates} in games out of 100 ({players})"
    return Sheet(title, header, rows, 1 + len(keys))


def _shown(comparison: Comparison, key: str) -> Effect | None:
    """Skill is shown in the one way in which it is told."""
    return None if key == "skill" and comparison.effect("skill_ratio") else comparison.effect(key)


def _verdict(comparison: Comparison) -> str:
    return "may be chance" if comparison.may_be_chance else _VERDICTS[comparison.verdict]


def _before(effects: Sequence[Effect | None]) -> str:
    found = [e for e in effects if e and (e.applies or (e.unit == "length" and not math.isnan(e.before)))]
    if not found:
        return text.MISSING
    effect = found[0]
    if effect.unit == "share" and effect.measure in ("first_seat", "skill", "rival"):
        return text.number(100 * effect.before, signed=True)
    return _LEVELS[effect.unit](effect.before)


def _change(effect: Change | None) -> str:
    if effect is None or not effect.applies:
        return text.MISSING
    if effect.verdict == "identical":
        return "0"
    if effect.unit == "ratio":
        cell = text.plus_minus(effect.change.scaled(100), "%", signed=True, most=1)
    elif effect.unit in ("number", "payoff"):
        cell = text.plus_minus(effect.change, signed=True, any_scale=True)
    elif effect.unit == "length":
        cell = text.plus_minus(effect.change, signed=True, most=1 if effect.before >= 2 else 2)
    else:
        cell = WINS.gap_cell(effect.change)
    return cell + CHANCE * effect.may_be_chance


def _trend_title(trend: Trend) -> str:
    return names_of(trend).noun if trend.measure == "win_rate" and trend.strategy else names_of(trend).title


def trends(analysis: Analysis, names: dict[Trend, str]) -> Sheet:
    has_dependent = not analysis.dependent.isdisjoint(names)
    titles = list(dict.fromkeys(map(_trend_title, names)))

    def row(name: str, trends: Sequence[Trend]) -> list[str]:
        cells = {_trend_title(trend): _change(trend) for trend in trends}
        depending = ", ".join(_trend_title(trend) for trend in trends if trend in analysis.dependent)
        figures = (cells.get(title, "") for title in titles)
        return [name, naming.who(trends[0].table), *figures, *[depending] * has_dependent]

    rows = [
        row(name, trends)
        for name, same in grouped(names, names.__getitem__).items()
        for trends in grouped(same, lambda trend: trend.table.lineup).values()
    ]
    header = ["Change", "Who plays", *titles, *["Depends on who plays"] * has_dependent]
    return Sheet("Average changes", header, rows, labels=2)


def _exploit_verdict(exploit: Exploit) -> str:
    if exploit.gains:
        return "gains, and wins" if exploit.wins else "gains"
    if exploit.wins:
        return "wins"
    return "no clear gain" if exploit.trial.is_comparable else "partners differ"


def exploits(analysis: Analysis, shown: Sequence[Exploit]) -> Iterator[Sheet]:
    if not shown:
        return
    words = words_for(analysis.run)
    rows = [
        [
            naming.tried_variant(analysis, exploit, quoted=False),
            exploit.strategy,
            words.exactly(exploit.before.value),
            words.cell(exploit.after),
            words.gap_cell(exploit.change),
            words.exactly(exploit.fair_share),
            _exploit_verdict(exploit),
        ]
        for exploit in shown
    ]
    title = f"Cheap tricks, each in one seat among {shown[0].opponent} players"
    if analysis.run.payoff:
        title += "; the change is in its lead over the fair share"
    elif any(exploit.trial.before.table.players != exploit.trial.after.table.players for exploit in shown):
        title += "; the change allows for the number of players"
    yield Sheet(title, ["Variant", "Trick", "Before", "After", "Change", "Fair share", "Verdict"], rows, 2)
