"""The check for cheap tricks, as the terminal and the page show it."""

from collections.abc import Iterator, Sequence

from reports.render.sheets import Sheet, gap, share
from reports.stats.analysis import Analysis
from reports.stats.tricks import Trick
from reports.words import naming, text


def _verdict(trick: Trick) -> str:
    if trick.gains:
        return "gains, and wins" if trick.wins else "gains"
    if trick.wins:
        return "wins"
    return "no clear gain" if trick.trial.is_comparable else "partners differ"


def sheets(analysis: Analysis, shown: Sequence[Trick]) -> Iterator[Sheet]:
    if not shown:
        return
    rows = [
        [
            naming.tried_variant(analysis, trick, quoted=False),
            trick.strategy,
            text.percent(trick.before.value),
            share(trick.after),
            gap(trick.change),
            text.percent(trick.fair_share),
            _verdict(trick),
        ]
        for trick in shown
    ]
    title = f"Cheap tricks, each in one seat among {shown[0].trial.after.table.entrants[-1].label} players"
    if any(trick.trial.before.table.players != trick.trial.after.table.players for trick in shown):
        title += "; the change allows for the number of players"
    yield Sheet(title, ["Variant", "Trick", "Before", "After", "Change", "Fair share", "Verdict"], rows, 2)
