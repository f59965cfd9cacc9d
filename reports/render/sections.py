"""The sections of the page: for each subject, a few words, its charts and its sheets."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from reports.findings.trends import openings
from reports.model import MeasureInfo, RunInfo, TableInfo, own_measures_at
from reports.render import changes, heading, sheets
from reports.render.charts import subjects
from reports.render.charts.canvas import Chart
from reports.render.charts.layout import Results
from reports.render.sheets import Column, Sheet
from reports.stats import comparisons, quantities
from reports.stats.analysis import Analysis
from reports.stats.results import BALANCE_MEASURES, BROKEN_SHARE, TableResult, measure_infos
from reports.stats.suggestions import what_to_play
from reports.stats.tournaments import Tournament
from reports.words import naming, settings, text
from reports.words.worth import PAYOFFS, WINS, words_for

_MOST_CHARTED_LINEUPS = 3
_MOST_OPEN_RIVALS = 9
_BALANCE = {measure.key for measure in BALANCE_MEASURES}
_MOST_MATRIX_COLUMNS = 40
_CELLS = {"gap": WINS.gap_cell, "share": WINS.cell, "payoff": PAYOFFS.cell}  # by a measure's unit

Tables = Sequence[TableInfo]


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    words: str  # with commands between backticks
    charts: list[Chart]
    sheets: list[Sheet]
    csv: tuple[str, ...]  # the frames that hold its figures
    definitions: Sequence[tuple[str, str]] = ()


def sections(analysis: Analysis) -> list[Section]:
    rest = (_trends, _tournament, _comparison, _exploits, _own, _strategies, _lengths, _seats, _design)
    is_broken = any(result.is_broken for result in analysis.results.values())
    builders = (_endings, *rest, _skipped) if is_broken else (*rest, _endings, _skipped)
    return [section for section in (build(analysis) for build in builders) if section.sheets]


def _lead_chart(analysis: Analysis, parts: Sequence[Section]) -> Chart | None:
    firsts = {part.key: part.charts[0] for part in parts if part.charts}
    trends, endings = firsts.pop("trends", None), firsts.pop("endings", None)
    if trends and any(one.measure == "minutes" for one in analysis.dependent):
        return trends
    grids = None
    if analysis.base_lineups and not analysis.comparisons:
        if timed := [one.result.table.lineup for one in what_to_play(analysis).values()]:
            return subjects.overview(analysis.run, analysis.played(analysis.lineups[timed[0]]))
        # One panel of several would hide most of a study of grids.
        grids = subjects.grids(analysis.run, analysis.base_lineups[0])
    return grids or next(iter(firsts.values()), endings)


def with_lead_chart(analysis: Analysis) -> tuple[Chart | None, list[Section]]:
    """The chart that goes with the answer, and the sections without it."""
    parts = sections(analysis)
    chart = _lead_chart(analysis, parts)
    # A section's first chart of that name shows the same.
    same = next((one for part in parts for one in part.charts if chart and one.name == chart.name), None)
    return chart, [replace(part, charts=[one for one in part.charts if one is not same]) for part in parts]


def _describing_game(analysis: Analysis) -> list[Tables]:
    """Self-play describes a game best. Other line-ups stand in where they vary something that it does not."""
    lineups = analysis.lineups.values()
    covered = {frozenset(first.varied) for first, *_ in lineups if first.is_self_play}
    return [t for t in lineups if t[0].is_self_play or frozenset(t[0].varied) not in covered]


def _charts(
    analysis: Analysis, lineups: Iterable[Tables], plot: Callable[[Analysis, Results], Iterator[Chart]]
) -> list[Chart]:
    played = [results for results in map(analysis.played, lineups) if results]
    return [chart for results in played[:_MOST_CHARTED_LINEUPS] for chart in plot(analysis, results)]


def _sheets(
    analysis: Analysis, lineups: Iterable[Tables], columns: Callable[[Tables], Sequence[Column]]
) -> list[Sheet]:
    return [
        sheets.by_table(analysis, naming.lineup_title(analysis.run, tables), tables, columns(tables))
        for tables in lineups
    ]


def _skill(analysis: Analysis, more: str = "") -> str:
    if analysis.run.payoff or analysis.run.together:
        return ""
    return f" Skill is how many times as often the better player wins as each rival does{more}."


def _trends(analysis: Analysis) -> Section:
    names = {trend: text.opening(name) for trend, name in openings(analysis).items()}
    return Section(
        "trends",
        "What each setting changes",
        "Each figure is the change from one end of a setting's range to the other, averaged over the other "
        "settings. Lengths are those of finished games, and rates are in games out of 100."
        + _skill(analysis),
        list(subjects.trends(analysis, names)),
        [changes.trends(analysis, names)] if names else [],
        ("trends",),
    )


def _standings(tournament: Tournament) -> Iterator[Sheet]:
    if tournament.challenger or len(tournament.names) > _MOST_OPEN_RIVALS:
        yield sheets.ranking(tournament)
    if not tournament.challenger and len(tournament.names) <= _MOST_MATRIX_COLUMNS:
        yield sheets.standings(tournament, intervals=True)


def _tournament(analysis: Analysis) -> Section:
    scale = (
        "Ratings work as in chess: a lead of 400 means winning 10 times as often. They average 0, leaving "
        "out strategies that hardly ever win or lose."
    )
    if analysis.run.payoff:
        scale = (
            "A rating is a strategy's average payoff less its rival's, against the rival with which that is "
            "lowest. So only a strategy that beats every other is rated above 0."
        )
    return Section(
        "tournament",
        "Tournament",
        f"{scale} One number for each strategy cannot show a cycle, in which A beats B, B beats C and "
        f"C beats A, so read them beside the {words_for(analysis.run).noun}s.",
        list(subjects.tournaments(analysis)),
        [sheet for tournament in analysis.tournaments for sheet in _standings(tournament)],
        ("ratings", "matrix"),
    )


def _least(analysis: Analysis) -> str:
    """The smallest gap that matters."""
    if analysis.run.payoff:
        return f"{quantities.OWN_THAT_MATTERS:.0%} of a payoff's spread"
    return WINS.size(quantities.RATE_THAT_MATTERS)


def _comparison(analysis: Analysis) -> Section:
    effects = changes.effects(analysis, comparisons.EFFECTS)
    own = f" For your measures the limit is {quantities.OWN_THAT_MATTERS:.0%} of the average or the spread."
    return Section(
        "variants",
        "What each variant changes",
        "Each variant plays the same deals as the base rules. “Changed” means that luck is very unlikely to "
        "explain it, even among this many comparisons; a figure that fails only that test is marked "
        "“chance?”. Lengths are those of finished games. “No real change” means that it moves the length by "
        f"under {comparisons.LENGTH_THAT_MATTERS:.0%}, {words_for(analysis.run).plural} by under "
        f"{_least(analysis)}, and unfinished games by under 1 in {1 / comparisons.STALLS_THAT_MATTER:g}."
        + (own if own_measures_at(analysis.run.tables) else "")
        + _skill(analysis),
        list(subjects.effects(analysis)),
        [*effects, changes.variant_rules(analysis)] if effects else [],
        ("comparisons",),
    )


def _exploits(analysis: Analysis) -> Section:
    worst_first = sorted(analysis.exploits, key=lambda exploit: (not exploit.wins, not exploit.gains))
    return Section(
        "tricks",
        "Does a cheap trick win?",
        "Each simple strategy takes one seat among good players, before and after the change. It “gains” if "
        f"its {words_for(analysis.run).noun} clearly rises, and “wins” if it clearly takes more than the "
        f"fair share, each by {_least(analysis)} or more, and by more than luck explains. "
        "Only these strategies were tried, so another trick may still work.",
        [],
        [sheet.cut(sheets.MOST_PAGE_ROWS) for sheet in changes.exploits(analysis, worst_first)],
        ("tricks",),
    )


def _own(analysis: Analysis) -> Section:
    return Section(
        "own",
        "Your measures and rules",
        "Averages are over all games, unfinished ones too. A move is overruled when one of your rules "
        "forbids it, and a legal move is made in its place.",
        _charts(analysis, analysis.lineups.values(), subjects.own),
        list(sheets.own_by_table(analysis)),
        ("measures", "player_measures", "strategies"),
    )


def _table(analysis: Analysis) -> Section:
    """In place of who wins, where all play together."""
    run, lineups = analysis.run, analysis.lineups.values()
    return Section(
        "strategies",
        "How well the table does",
        "All win or lose together."
        + " The table's payoff is the average of its players'." * bool(run.payoff)
        + " Games that nobody finished count too.",
        list(subjects.together(analysis)),
        _sheets(analysis, lineups, lambda _: [sheets.of_table(run), sheets.GAMES]),
        ("strategies",),
    )


def _strategies(analysis: Analysis) -> Section:
    if analysis.run.together:
        return _table(analysis)

    def columns(tables: Tables) -> list[Column]:
        skills = [sheets.SKILL] * analysis.shows_skill(analysis.played(tables))
        return [*sheets.strategy_columns(tables), sheets.FAIR_SHARE, *skills, sheets.GAMES]

    every = () if analysis.run.kind == "tournament" else analysis.lineups.values()
    lineups = [tables for tables in every if not all(table.is_self_play for table in tables)]
    return Section(
        "strategies",
        words_for(analysis.run).who,
        f"Each {words_for(analysis.run).noun} is for one player, and counts games that nobody finished too. "
        "A fair share is what each would get if all were equally good."
        + _skill(analysis, ", on one scale for any number of players: 1× is pure luck"),
        _charts(analysis, lineups, subjects.strategies),
        _sheets(analysis, lineups, columns),
        ("strategies",),
    )


def _lengths(analysis: Analysis) -> Section:
    def cell(unit: str, figure: str, result: TableResult) -> str:
        if not result.finished:
            return text.MISSING
        found = getattr(result.spreads[unit], figure)
        return text.minutes(found) if unit == "minutes" else text.number(found, int(unit == "rounds"))

    results = analysis.results.values()
    columns = [sheets.STALLS] * any(result.stall_share for result in results)
    for unit, mean in (("minutes", sheets.minutes), ("turns", sheets.turns)):
        columns += [
            (f"Average {unit}", mean),
            (f"Half end within, {unit}", partial(cell, unit, "median")),
            (f"19 in 20 end within, {unit}", partial(cell, unit, "p95")),
        ]
    if any(result.finished and result.spreads["rounds"].mean != 1 for result in results):
        columns.append(("Average rounds", partial(cell, "rounds", "mean")))
    return Section(
        "length",
        "How long a game takes",
        f"Lengths are those of finished games, and turns count every player's. {heading.pace(analysis)} "
        "For your own pace, say how long your usual game takes, with `--usual-minutes 25` after "
        "`cardsim report`: nothing is played again.",
        _charts(analysis, _describing_game(analysis), subjects.lengths),
        _sheets(analysis, analysis.lineups.values(), lambda _: columns),
        ("tables",),
    )


def _seats(analysis: Analysis) -> Section:
    def seat(index: int, result: TableResult) -> str:
        return words_for(result.table).cell(result.seats[index]) if index < len(result.seats) else ""

    def columns(tables: Tables) -> list[Column]:
        seats = range(max(table.players for table in tables))
        return [sheets.FIRST, sheets.FAIR_SHARE, *((f"Seat {one}", partial(seat, one)) for one in seats)]

    words = (
        "Going first is how many more games in 100 than a fair share are won by whoever makes the first "
        "move. That is seat 0, unless a rule says otherwise. Beside it is how often each seat wins."
    )
    if analysis.run.payoff:
        words = (
            "Going first is the average payoff of whoever makes the first move, less a fair share. "
            "That is seat 0, unless a rule says otherwise. Beside it is each seat's average payoff."
        )
    if any(table.has_fixed_seats for table in analysis.run.tables):
        noun = words_for(analysis.run).noun
        words += f" Where the seats are fixed, a seat's {noun} is also its player's, and shows neither alone."
    return Section(
        "seats",
        "Does going first matter?",
        words,
        _charts(analysis, _describing_game(analysis), subjects.seats),
        [] if analysis.run.together else _sheets(analysis, analysis.lineups.values(), columns),
        ("seats",),
    )


def _measure_column(info: MeasureInfo, title: str) -> Column:
    def cell(result: TableResult) -> str:
        found = result.measures.get(info.key) if info in measure_infos(result.table) else None
        if info.unit == "times":
            return sheets.times(found)
        if found is None or info.unit in _CELLS:
            return _CELLS.get(info.unit, WINS.cell)(found)
        if info.unit == "turns":
            pace, rounds = result.run.pace, result.measures.get(f"{info.key}_rounds")
            seconds = found.value * pace.seconds_per_turn
            seconds += rounds.value * pace.seconds_per_round if rounds else 0
            cell = f"{text.plus_minus(found, most=0)} (about {text.minutes(seconds / 60)} min)"
            return cell.replace(") (", "; ")
        return text.plus_minus(found, most=1)

    unit = "games in 100" if info.unit == "gap" else info.unit
    return title if unit in ("share", "times") or unit in title.lower() else f"{title}, {unit}", cell


def _measured(analysis: Analysis, tables: Tables) -> dict[MeasureInfo, MeasureInfo]:
    """Each measure, and how it is presented. A variant can bring its own, or another unit for one."""
    results = analysis.played(tables)
    every = (info for r in results for info in measure_infos(r.table) if info.key in r.measures)
    has_draws = any(result.outcomes["drawn"] for result in results)
    infos = [info for info in every if has_draws or info.key != "drawn_games"]
    if analysis.shows_skill(results):
        return {info: info for info in infos if info.key not in ("skill", "skill_share")}
    first = "The first player" if analysis.run.kind == "tournament" else tables[0].entrants[0].label
    title = f"{first}'s {words_for(analysis.run).noun} over fair share"
    meaning = "Below 0, it wins less than luck would give."
    shown = (info for info in infos if not info.key.startswith("skill_"))
    return {info: replace(info, title=title, help=meaning) if info.key == "skill" else info for info in shown}


def _design(analysis: Analysis) -> Section:
    def halves(tables: Tables, measured: dict[MeasureInfo, MeasureInfo]) -> Iterator[Sheet]:
        """All the measures side by side would not fit a screen."""
        for about, is_balance in (("Balance", True), ("The course of a game", False)):
            infos = [info for info in measured if (info.key in _BALANCE) == is_balance]
            columns = [_measure_column(info, measured[info].title) for info in infos]
            title = f"{about}: {naming.lineup_title(analysis.run, tables)}"
            if columns:
                yield sheets.by_table(analysis, title, tables, columns)

    lineups = [(t, _measured(analysis, t)) for t in analysis.lineups.values() if analysis.played(t)]
    meanings = ((info.title, f"{info.help.rstrip('.')}.") for _, found in lineups for info in found.values())
    return Section(
        "design",
        "For the designer",
        "Does a game drag on?"
        if analysis.run.together
        else "Is the game fair, does skill count, and does it stay open to the end?",
        [],
        [half for lineup in lineups for half in halves(*lineup)],
        ("measures",),
        list(dict.fromkeys(meanings)),
    )


def _endings(analysis: Analysis) -> Section:
    def outcome(name: str, result: TableResult) -> str:
        count = result.outcomes[name]
        return f"{count:,} ({text.percent(count / result.tally.games)})" if count else "0"

    def broken(result: TableResult) -> str:
        return "yes" if result.stalls.low > BROKEN_SHARE else "maybe" if result.is_broken else ""

    titles = {"won": "Won", "drawn": "Drawn", "lost": "Lost", "stalled": "Got stuck", "capped": "Hit a cap"}
    results = analysis.results.values()
    shown = (
        name for name in titles if name not in ("drawn", "lost") or any(r.outcomes[name] for r in results)
    )
    outcomes = ((titles[name], partial(outcome, name)) for name in shown)
    columns: list[Column] = [sheets.GAMES, *outcomes, ("Over 1 in 100 unfinished", broken)]
    stalls = sum(result.tally.games - result.finished for result in results)
    return Section(
        "endings",
        "How games ended",
        f"{f'{stalls:,} of the {analysis.games:,} games' if stalls else 'No game'} got stuck, with nobody "
        "able to move, or hit a cap on length."
        + f" Such games count in {words_for(analysis.run).noun}s, but not in lengths."
        * bool(stalls),
        _charts(analysis, analysis.lineups.values(), subjects.endings),
        _sheets(analysis, analysis.lineups.values(), lambda _: columns),
        ("tables",),
    )


def _skipped(analysis: Analysis) -> Section:
    found = [sheet for sheet in (sheets.skipped(analysis.run), sheets.extremes(analysis.run)) if sheet.rows]
    words = "What happens at an extreme is real, but may say little about any other setting."
    has_extremes = any(table.why_extreme for table in analysis.run.tables)
    kinds = text.listed(["extreme"] * has_extremes + ["impossible"] * bool(analysis.run.skipped))
    title = f"{text.opening(kinds)} settings"
    return Section("skipped", title, words * has_extremes, [], found, ("skipped",))


def options(run: RunInfo) -> Sheet:
    """Every option, with the values that it took."""
    found = [["players", text.listed(map(str, sorted({table.players for table in run.tables}))), "", ""]]
    for key, default in run.defaults.items():
        values = dict.fromkeys(settings.bare(table.rules[key]) for table in run.tables)
        found.append([key, text.listed(values, 12), settings.bare(default), run.option_help.get(key, "")])
    return Sheet("Rules", ["Name in commands", "In this run", "Usually", "Meaning"], found, labels=4)
