"""Findings that several line-ups have each measured, and that may depend on who plays."""

from collections.abc import Iterable, Iterator, Mapping

from reports.findings.clauses import clause, listed, subject
from reports.findings.variants import effect_clause
from reports.model import TableInfo, grouped
from reports.stats.analysis import Analysis
from reports.stats.comparisons import Comparison, Effect
from reports.stats.trends import setting
from reports.words import naming, settings, text

DEPENDS = "it depends on who plays"
_MOST_NAMES = 8


def among(table: TableInfo) -> str:
    """Whose figures follow."""
    if not table.is_self_play:
        return f"for {naming.who(table)}"
    return f"among {naming.who(table)} ({table.labels[0]})" if table.title else f"for {naming.who(table)}"


def sentence(opening: str, clauses: Mapping[str, list[str]], depends: bool) -> str:
    """`clauses` are by whose they are. Those who find the same share their words."""
    alike = grouped(clauses, lambda whose: listed(clauses[whose]))
    parts = "; ".join(f"{text.listed(names)}, {words}" for words, names in alike.items())
    return f"{opening}{f', {DEPENDS}' * depends}: {parts}."


def variants(analysis: Analysis) -> tuple[list[str], list[Comparison]]:
    """A sentence for each variant whose effect depends on who plays, and the comparisons that are left."""
    compared = grouped(analysis.comparisons, lambda one: (one.variant, setting(one.tables[0])))
    sentences, told = [], set()
    for same in compared.values():
        if not (same := [one for one in same if analysis.dependent.intersection(one.effects)]):
            continue
        effects = (e for one in same for e in one.told if e in analysis.dependent or e.verdict == "changed")
        by_players = grouped(sorted(effects, key=lambda e: e.measure != "stalls"), lambda e: among(e.table))
        name = max((naming.rules_of(one.tables[0]) for one in same), key=len)
        clauses = {whose: [*map(_clause, found)] for whose, found in by_players.items()}
        sentences.append(sentence(f"With {name}", clauses, depends=True))
        told |= {one.tables[0].index for one in same}
    return sentences, [one for one in analysis.comparisons if one.tables[0].index not in told]


def _clause(effect: Effect) -> str:
    if effect.verdict == "changed":
        return effect_clause(effect)
    if effect.verdict == "never_met":
        return "every game ended as under the base rules"
    what = subject(effect.measure, effect.table, None, effect.all_finish)
    return clause(effect.measure, what, effect.change, effect.verdict)


def overflow(analysis: Analysis, left_out: Iterable[str]) -> Iterator[str]:
    """For an answer that has no room for every finding that depends on who plays."""
    if any(DEPENDS in one for one in left_out):
        names = dict.fromkeys(
            naming.variant(table, quoted=True) if table.variant else settings.title(table.words, one.setting)
            for one in analysis.depends_on_players
            for table in [one.findings[0].table]
        )
        each = "each of " * (len(names) > 1)
        yield f"For {each}{text.listed(names, _MOST_NAMES)}, {DEPENDS}, and the further findings say how."
