"""The one sheet that goes with the answer, in the terminal and at the top of the page."""

from reports.findings.choices import Choice, what_to_play
from reports.render import sheets
from reports.render.sheets import Sheet
from reports.stats.analysis import Analysis
from reports.words import settings, text

_MOST_ROWS = 12
_MOST_COLUMNS = 5


def sheet(analysis: Analysis) -> Sheet | None:
    if len(analysis.tournaments) == 1:
        (tournament,) = analysis.tournaments
        is_field = len(tournament.newcomers) == 1
        found = (
            sheets.against_field(tournament, *tournament.newcomers)
            if is_field
            else sheets.ranking(tournament)
        )
        return found.cut(_MOST_ROWS)
    changes = sheets.effects(analysis, sheets.MAIN_EFFECTS)
    return changes[0].cut(_MOST_ROWS) if changes else to_play(analysis)


def to_play(analysis: Analysis) -> Sheet | None:
    if not (choices := what_to_play(analysis)):
        return None
    counts, times = (sorted({key[part] for key in choices}) for part in (0, 1))
    rows = [
        ["", *(f"Up to {minutes} minutes" for minutes in times)],
        *(
            [f"{count} players", *(_cell(choices.get((count, minutes))) for minutes in times)]
            for count in counts
        ),
    ]
    if len(times) > min(len(counts), _MOST_COLUMNS):  # the cells are wide
        rows = [list(row) for row in zip(*rows, strict=True)]
    has_skill = any(choice.skill for choice in choices.values())
    title = f"What to play: the {'most skilful' if has_skill else 'longest'} game that fits, on average"
    results = analysis.results.values()
    note = text.joined(
        "Extreme settings, and those in which over 1 game in 100 never finishes, are left out."
        if any(result.table.edge or result.is_broken for result in results)
        else "",
        "A * means that another setting that fits may have as much skill in it."
        * any(c.is_close for c in choices.values()),
        by=" ",
    )
    return Sheet(title, rows[0], rows[1:], len(rows[0]), note)


def _cell(choice: Choice | None) -> str:
    if choice is None:
        return "nothing fits"
    rules = settings.label(choice.result.table.words, choice.rules)
    return f"{rules} ({text.minutes(choice.result.minutes.mean)} min){'*' * choice.is_close}"
