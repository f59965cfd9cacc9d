"""The handicaps that make a game even for everyone at the table."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from reports.findings.clauses import Paragraph
from reports.stats.analysis import Analysis
from reports.stats.contest import FEW_WINNERS, margin_of
from reports.stats.results import TableResult
from reports.stats.trends import handicapped
from reports.words import naming, text
from reports.words.worth import words_for

_MOST_SETTINGS = 8
_MOST_OTHERS = 4


class _Rung:
    """One table of a ladder of handicaps."""

    def __init__(self, result: TableResult) -> None:
        self.result = result
        self.values = tuple(float(str(result.table.varied[key])) for key in handicapped(result.table))
        self.name = "/".join(map(text.value, self.values))
        # Each entrant's, in the games with a winner: stalls even nothing.
        self.advantages = [one.scaled(1 / result.decided) for one in result.advantages]
        self.unevenness = max(abs(one.value) for one in self.advantages)
        self.least_unevenness = max(max(one.low, -one.high, 0) for one in self.advantages)


def findings(analysis: Analysis) -> Iterator[Paragraph]:
    ladders = defaultdict(list)
    for table in analysis.run.tables:
        if owners := handicapped(table):
            rest = tuple(item for item in table.varied.items() if item[0] not in owners)
            ladders[naming.who(table), table.lineup, table.variant, rest].append(table)
    rungs = [([_Rung(r) for r in analysis.played(one) if r.contest], len(one)) for one in ladders.values()]
    rungs = [(found, planned) for found, planned in rungs if len(found) > 1]
    for found, planned in rungs[:_MOST_SETTINGS]:
        yield list(_most_even(analysis, sorted(found, key=lambda rung: rung.values), planned))
    if len(rungs) > _MOST_SETTINGS:
        yield [f"The tables have the handicaps for {len(rungs) - _MOST_SETTINGS:,} more settings."]


def _most_even(analysis: Analysis, rungs: Sequence[_Rung], planned: int) -> Iterator[str]:
    # A few lucky wins can look even, so a table with few winners is the last resort.
    ranked = sorted(rungs, key=lambda rung: (rung.result.decided < FEW_WINNERS, rung.unevenness))
    best, result, table = ranked[0], ranked[0].result, ranked[0].result.table
    owners = handicapped(table)
    rest = {key: value for key, value in table.varied.items() if key not in owners}
    players = (
        naming.who(table) if analysis.run.kind == "tournament" else naming.who_if_needed(analysis, table)
    )
    scope = text.joined(
        players and f"for {players}", (rules := naming.rules_of(table, rest)) and f"with {rules}"
    )
    opening = f"{text.opening(scope)}, the game" if scope else "The game"
    shown = owners.values() if len(table.entrants) == 2 else range(len(table.entrants))
    words, fair = words_for(table), result.fair_share
    rates = (f"{table.labels[one]} {words.verb} {words.level(result.strategies[one], fair)}" for one in shown)
    yield (
        f"{opening} is most even{naming.at(table, {key: table.varied[key] for key in owners})}: "
        f"{', '.join(rates)}, and a fair share is {words.exactly(fair).replace('.0%', '%')}."
    )
    if len(rungs) < planned:
        yield f"Only {len(rungs):,} of the {planned:,} tables have had a game with a winner."
    if not best.least_unevenness or all(
        one.is_within(margin_of(result.tally, None)) for one in best.advantages
    ):
        if also := [rung.name for rung in ranked[1:] if not rung.least_unevenness]:
            yield f"It may also be even at a handicap of {text.listed(also, _MOST_OTHERS)}."
        return
    if close := [rung.name for rung in ranked[1:] if rung.least_unevenness <= best.unevenness]:
        yield f"It may be as even at a handicap of {text.listed(close, _MOST_OTHERS)}."
    if advice := _advice(rungs, best, owners, is_whole=len(rungs) == planned):
        yield advice


def _advice(rungs: Sequence[_Rung], best: _Rung, owners: Mapping[str, int], is_whole: bool) -> str:
    """For a best table that is clearly not even."""
    entrants = best.result.table.entrants
    if len(entrants) > 2 or len(owners) > 1:
        clear = [
            (e.label, one) for e, one in zip(entrants, best.advantages, strict=True) if one.excludes_zero()
        ]
        label, advantage = max(clear, key=lambda item: abs(item[1].value))
        return f"Even there, {label} wins {'more' if advantage.value > 0 else 'less'} than a fair share."
    (entrant,) = owners.values()
    clear_rungs = [rung for rung in rungs if rung.advantages[entrant].excludes_zero()]
    for below, above in pairwise(clear_rungs):
        if below.advantages[entrant].value * above.advantages[entrant].value < 0:
            return f"The even handicap lies between {below.name} and {above.name}."
    if len(clear_rungs) < len(rungs) or not is_whole:
        return ""
    is_ahead, label = best.advantages[entrant].value > 0, entrants[entrant].label
    words = f"The range never gets to even, and {label} "
    much, little = ("much", "little") if best.result.table.payoff else ("often", "rarely")
    words += f"still wins too {much}" if is_ahead else f"wins too {little}"
    if best is not rungs[-1 if is_ahead else 0]:
        return f"{words}."
    if best.values[0] < 0:  # where `larger` and `smaller` could each be read both ways
        return f"{words}: try a handicap {'above' if is_ahead else 'below'} {best.name}."
    if is_ahead:
        return f"{words}: try a larger handicap."
    cure = "try a smaller handicap, or give one" if best.values[0] else "give a handicap"
    return f"{words}: {cure} to the other side."
