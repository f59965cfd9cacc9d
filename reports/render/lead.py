"""The one sheet that goes with the answer, in the terminal and at the top of the page."""

from collections.abc import Iterable, Sequence

from reports.render import changes, sheets
from reports.render.sheets import Sheet
from reports.stats.analysis import Analysis
from reports.stats.suggestions import Suggestion, what_to_play
from reports.words import naming, settings, text

_MOST_ROWS = 12
_MOST_COLUMNS = 5
_FEW_STALLS = 0.001
_NOTHING = "nothing fits"


def sheet(analysis: Analysis) -> Sheet | None:
    if len(analysis.tournaments) == 1:
        return sheets.ranking(analysis.tournaments[0]).cut(_MOST_ROWS)
    effects = changes.effects(analysis, changes.MAIN_EFFECTS)
    return effects[0].cut(_MOST_ROWS) if effects else to_play(analysis)


def to_play(analysis: Analysis) -> Sheet | None:
    if not (choices := what_to_play(analysis)):
        return None
    kinds = {lineup: choice for (lineup, _, _), choice in sorted(choices.items())}
    counts, times = ({key[part] for key in choices} for part in (1, 2))
    columns = {minutes: f"Up to {minutes} minutes" for minutes in sorted(times)}
    lines = {count: f"{count} players" for count in sorted(counts)}
    by_time = len(times) > min(len(counts), _MOST_COLUMNS)  # the cells are wide
    if by_time:
        lines, columns = columns, lines
    rows = []
    for lineup, kind in kinds.items():
        who, last = (
            [naming.lineup_title(analysis.run, [kind.result.table])] * (len(kinds) > 1),
            [_NOTHING] * len(columns),
        )
        for line, name in lines.items():
            keys = ((lineup, column, line) if by_time else (lineup, line, column) for column in columns)
            cells = [_cell(choices.get(key)) for key in keys]
            if not by_time or cells != last:
                rows.append([*who, name, *cells])
                who, last = [""] * len(who), cells
    measured = [bool(kind.skill) for kind in kinds.values()]
    best = " or else the ".join(["most skilful"] * any(measured) + ["longest"] * (not all(measured)))
    header = [*[""] * (len(rows[0]) - len(columns)), *columns.values()]
    title = f"What to play: the {best} game that fits, on average"
    return Sheet(title, header, rows, len(header), _note(analysis, list(kinds.values()), choices.values()))


def _note(analysis: Analysis, kinds: Sequence[Suggestion], choices: Iterable[Suggestion]) -> str:
    results = analysis.results.values()
    left_out = ["settings in which over 1 game in 100 never finishes"] * any(r.is_broken for r in results)
    left_out += ["extreme settings"] * any(result.table.why_extreme for result in results)
    contests = [naming.players(kind.contest.table) for kind in kinds if kind.contest]
    in_turn = "" if len(set(contests)) == 1 else ", in that order"
    return text.joined(
        f"It leaves out {', and '.join(left_out)}." * bool(left_out),
        f"Skill is that of {', and of '.join(dict.fromkeys(contests))}{in_turn}." * (len(contests) > 1),
        "A * means that another setting that fits may have as much skill in it."
        * any(choice.is_close for choice in choices),
        by=" ",
    )


def _cell(choice: Suggestion | None) -> str:
    if choice is None:
        return _NOTHING
    result = choice.result
    stalls = f"{text.percent(result.stall_share)} unfinished; " * (result.stall_share >= _FEW_STALLS)
    rules = settings.label(result.table.words, choice.rules)
    return f"{rules} ({stalls}{text.minutes(choice.minutes)} min){'*' * choice.is_close}"
