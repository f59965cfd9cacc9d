"""The opening of the terminal result and of the page: what was played, and the sheet beside the answer."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from reports.findings.cautions import stopping_note
from reports.model import by_lineup, grouped
from reports.render import changes, sheets
from reports.render.sheets import Sheet
from reports.stats.analysis import Analysis
from reports.stats.suggestions import Suggestion, what_to_play
from reports.words import naming, settings, text

_MOST_LINEUPS = 12
_MOST_ALIASES = 40
_MOST_COPIES = 6
_MOST_VARIANTS = 4
_MOST_ROWS = 12
_MOST_COLUMNS = 5
_FEW_STALLS = 0.001
_NOTHING = "nothing fits"


def players(analysis: Analysis) -> str:
    run = analysis.run
    named = dict.fromkeys(naming.lineup_players(run, tables) for tables in analysis.lineups.values())
    return _few(list(named), _MOST_LINEUPS)


def title(analysis: Analysis) -> str:
    """The study's question, or else its name, or what it compares. Empty if the players say it all."""
    run = analysis.run
    variants = dict.fromkeys(naming.variant(table, quoted=True) for table in run.tables if table.variant)
    each = "each of " * (len(variants) > 1)
    compared = f"What changes with {each}{text.listed(variants, _MOST_VARIANTS)}?" if variants else ""
    return run.question or text.joined(run.name * (run.name != run.game), compared, by=": ")


def _few(phrases: Sequence[str], most: int) -> str:
    return "; ".join([*phrases[:most], *([f"and {len(phrases) - most:,} more"] if phrases[most:] else [])])


def size(analysis: Analysis) -> str:
    counts = {table.players for table in analysis.run.tables}
    games = text.counted(analysis.games, "game")
    return f"{text.counted(counts.pop(), 'player')}, {games}" if len(counts) == 1 else games


def pace(analysis: Analysis) -> str:
    run, pace = analysis.run, analysis.run.pace
    show = text.minutes if pace.usual_minutes else "{:g}".format
    turn, dealing = show(pace.seconds_per_turn), show(pace.seconds_per_round)
    seconds = f"{turn} seconds a turn" + f", and {dealing} to deal and score" * (pace.seconds_per_round > 0)
    if run.usual_table is None:
        return f"Minutes assume {seconds}."
    if pace.usual_minutes is None:
        return f"No game under your usual rules finished, so minutes assume {seconds}."
    table = analysis.tables[run.usual_table]
    players = "" if run.kind == "tournament" else naming.who_if_needed(analysis, table)
    usual = f"Your usual game{naming.at(table)}{players and f' ({players})'}"
    return f"{usual} takes {pace.usual_minutes:g} minutes, which makes {seconds}."


def _aliases(analysis: Analysis) -> Iterator[str]:
    """What plays under each label, unless the line-up's name already says so."""
    run = analysis.run
    lineups = by_lineup(table for table in run.tables if table.base is None)
    specs = {lineup: naming.common_specs(tables) for lineup, tables in lineups.items()}
    uses = Counter(label for label, _ in {item for found in specs.values() for item in found.items()})
    for lineup, tables in lineups.items():
        for label, spec in specs[lineup].items():
            if spec == label or (spec.startswith(f"{label}:") and run.kind != "tournament"):
                continue
            is_reused = uses[label] > 1
            place = f" at table {tables[0].index} and its line-up" if is_reused else ""
            yield f"{label} is {naming.strategy(run.words, spec)}{place}"


def _copies(analysis: Analysis) -> Iterator[str]:
    """Labels under which the same strategy plays throughout a line-up, and those that only seem to."""
    for tables in analysis.lineups.values():
        plays: dict[str, set[tuple[object, ...]]] = defaultdict(set)
        named = defaultdict(set)
        for table in tables:
            for entrant in table.entrants:
                setting = (table.variant, *table.varied.values())
                plays[entrant.label].add((setting, entrant.identity or entrant.label))
                named[entrant.label].add((setting, entrant.spec))
        copies = _alike(plays)
        for labels in copies:
            is_all = len(labels) == len(plays) and not analysis.run.together
            yield f"{text.listed(labels)} are the same strategy{', so it plays against itself' * is_all}."
        for labels in _alike(named):
            if not any(set(labels) <= set(same) for same in copies):
                yield f"The strategies of {text.listed(labels)} share a name, but not their code."


def _alike(features: Mapping[str, Iterable[object]]) -> list[list[str]]:
    groups = grouped(features, lambda label: frozenset(features[label]))
    return [labels for labels in groups.values() if len(labels) > 1]


def notes(analysis: Analysis) -> list[str]:
    """All else that a reader needs in order to know what the figures are of."""
    run = analysis.run
    aliases = dict.fromkeys(_aliases(analysis))
    house_rules = naming.house_rules(run)
    lines = [
        f"Players: {_few(list(aliases), _MOST_ALIASES)}." if aliases else "",
        *list(dict.fromkeys(_copies(analysis)))[:_MOST_COPIES],
        f"Rules: {settings.label(run.words, house_rules)}." if house_rules else "",
        naming.partnerships(run.tables),
        stopping_note(analysis),
    ]
    return [line for line in lines if line]


def lead_sheet(analysis: Analysis) -> Sheet | None:
    if len(analysis.tournaments) == 1:
        return sheets.ranking(analysis.tournaments[0]).cut(_MOST_ROWS)
    effects = changes.effects(analysis, changes.MAIN_EFFECTS)
    return effects[0].cut(_MOST_ROWS) if effects else _to_play(analysis)


def _to_play(analysis: Analysis) -> Sheet | None:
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
