"""A playtest's answer as JSON, as sheets and as a page."""

import base64
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypedDict

from reports.findings import playtest as said
from reports.render.files import ReportFiles, html
from reports.render.sheets import FIRST, STALLS, Sheet
from reports.render.summary import of_estimate
from reports.stats.intervals import Estimate
from reports.stats.playtest import HASTY, PRACTISED, Evidence, Problem
from reports.words import text
from reports.words.text import plus_minus
from reports.words.worth import WINS, words_for

_MOST_CARDS = 16  # in the sheet, which shows the best and the worst


class Page(TypedDict):
    """What the page and the terminal show besides the summary."""

    question: str
    chart: str  # as SVG, in Base64
    sheets: list[Sheet]
    notes: list[str]


def _plain(**figures: Estimate | None) -> dict[str, Any]:
    """Each as a number, with the ends of its interval apart."""
    found = {key: of_estimate("value", one) for key, one in figures.items()}
    ranges = {key: [one["low"], one["high"]] for key, one in found.items()}
    return {key: one["value"] for key, one in found.items()} | {"intervals": ranges}


def _rung(found: Evidence, name: str) -> dict[str, Any]:
    result = found.results[name,]
    together = {"worth": result.strategies[0]} if found.table.together else {}
    figures = _plain(minutes=result.mean_minutes, first_seat=result.measures.get("first_seat"), **together)
    seats = [of_estimate("value", seat) for seat in result.seats]
    return {"name": name, **of_estimate("rating", found.ladder[name]), **figures, "seats": seats}


def _problem(found: Evidence, problem: Problem) -> dict[str, str]:
    """Its command lacks the start, which names the folder."""
    flags = f"--table {problem.table} --deal {problem.deal} --seating {problem.seating}"
    return {"kind": problem.kind, "text": said.said(found, problem), "command": flags}


def summarize(found: Evidence) -> dict[str, Any]:
    moves = (
        {
            "name": name,
            **_plain(offered=one.offered, chosen=one.chosen),
            **of_estimate("ban_costs", one.ban_costs),
        }
        for name, one in found.moves.items()
    )
    return {
        "game": found.run.game,
        "seed": found.run.seed,
        "complete": True,
        "has_learned": found.is_trusted,
        "answer": said.answer(found),
        "problems": [_problem(found, problem) for problem in found.problems],
        "ladder": [_rung(found, name) for name in found.ladder],
        "decisions": _plain(**found.decisions),
        "haste": _plain(minutes=found.results[HASTY,].mean_minutes, gains=found.gain(HASTY, PRACTISED)),
        "moves": [*moves],
        "cards": [{"name": name, **of_estimate("worth", worth)} for name, worth in found.cards.items()],
        "warnings": [*found.run.warnings],
    }


def _ladder(found: Evidence) -> Iterator[Sheet]:
    table, words = found.table, words_for(found.table)
    results = {name: found.results[name,] for name in found.ladder}
    if table.together:
        strength = {name: words.cell(one.strategies[0]) for name, one in results.items()}
        title, note = text.opening(words.noun), ""
    else:
        strength = {name: words.rating_cell(one) for name, one in found.ladder.items()}
        title, note = "Rating", "A player who is rated 400 higher wins 10 times as often."
        note = "A rating is what one such player gains among trained ones." if table.payoff else note
    rows = [
        [name, strength[name], plus_minus(one.mean_minutes), STALLS[1](one)] for name, one in results.items()
    ]
    note = text.joined(note, "Lengths are among a player's equals.", by=" ")
    yield Sheet(
        "Does skill count, and how long is a game?", ["Player", title, "Minutes", STALLS[0]], rows, 1, note
    )
    if not table.together:
        seats = [f"Seat {seat}" for seat in range(table.players)]
        rows = [[name, FIRST[1](one), *map(words.cell, one.seats)] for name, one in results.items()]
        note = f"Each seat's {words.noun} among a player's equals, and what going first adds to a fair share."
        yield Sheet("How fair is it?", ["Player", FIRST[0], *seats], rows, 1, note)


def _unit(found: Evidence) -> str:
    return "payoff" if found.table.payoff else "games in 100"


def _waiting(found: Evidence) -> Sheet:
    rows = [
        ["Minutes among practised players", plus_minus(found.results[PRACTISED,].mean_minutes)],
        ["Minutes if all hurry", plus_minus(found.results[HASTY,].mean_minutes)],
        [
            f"What hurrying gains, in {_unit(found)}",
            words_for(found.table).gap_cell(found.gain(HASTY, PRACTISED)),
        ],
    ]
    note = "One who hurries is trained as long as a practised player, but to make fewer decisions."
    return Sheet("Does waiting pay?", ["", "Average"], rows, 1, note)


def _moves(found: Evidence) -> Sheet:
    gap = words_for(found.table).gap_cell
    rows = [
        [name, plus_minus(one.offered), plus_minus(one.chosen), gap(one.ban_costs), gap(one.habit_gains)]
        for name, one in found.moves.items()
        if one.offered.value
    ]
    unseen = text.listed(name for name, one in found.moves.items() if not one.offered.value)
    note = (
        f"Times for one trained player in a game. The last two are in {_unit(found)}: what a player loses "
        "who makes the move only when it must, and what one gains who makes it whenever it may, and "
        "otherwise plays at random."
    ) + f" Never offered in the watched games: {unseen}." * bool(unseen)
    header = ["Move", "Offered", "Chosen", "A ban costs", "The habit gains"]
    return Sheet("What is each move worth?", header, rows, 1, note)


def _cards(found: Evidence) -> Sheet:
    rows = [[name, words_for(found.table).gap_cell(worth)] for name, worth in found.cards.items()]
    note = f"In {_unit(found)}: what being dealt it before the first move adds, beside a card at random."
    return Sheet("What is each card worth?", ["Card", "Worth"], rows, 1, note).cut(_MOST_CARDS)


def _activity(found: Evidence) -> Sheet:
    rows = [
        ["Decisions for one player", plus_minus(found.decisions["per_game"])],
        ["Those that matter", plus_minus(found.decisions["that_matter"])],
        ["Choices in a decision", plus_minus(found.decisions["choices"])],
        ["Comebacks from last at half time", WINS.cell(found.main.measures.get("comeback"))],
        ["The longest wait, in extra turns", plus_minus(found.longest_wait)],
    ]
    note = "In a game among trained players. A decision matters if they all but rule out one of its choices."
    return Sheet("Is there enough to do?", ["", "Average"], rows, 1, note)


def _sheets(found: Evidence) -> list[Sheet]:
    sheets = [*_ladder(found), _waiting(found), _moves(found), _cards(found), _activity(found)]
    return [sheet for sheet in sheets if sheet.rows]


def _chart(found: Evidence) -> str:
    from reports.render.charts.canvas import Dots, render, warn_of_missing_letters

    words, names = words_for(found.table), [*found.ladder][::-1]
    main = found.main.strategies[0]
    levels = [
        (main if name == found.table.labels[0] else found.level(name)).scaled(words.scale) for name in names
    ]
    about = "A table of such players" if found.table.together else "One such player among trained ones"
    chart = Dots("ladder", "What skill is worth", about, names, [("", levels)], words.axis, from_zero=True)
    warn_of_missing_letters([drawn := render(chart)])
    return base64.b64encode(drawn.svg).decode()


def page_of(found: Evidence) -> Page:
    return Page(
        question=said.question(found), chart=_chart(found), sheets=_sheets(found), notes=[*said.notes(found)]
    )


def write_page(summary: Mapping[str, Any], page: Page, folder: Path) -> Path:
    return ReportFiles(folder).write(html("playtest.html", **{**summary, **page}))
