"""A design's answer as JSON, as a table and as a page."""

import base64
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from reports.findings import design as said
from reports.render.files import ReportFiles, html, own_files
from reports.render.summary import of_estimate, of_settings
from reports.stats.design import Answer, Candidate
from reports.words import text

_ALWAYS_SHOWN = ("win_rate", "minutes", "skill", "first_seat", "comeback", "stalls")
Page = Mapping[str, Any]


def _figures(choice: Candidate) -> dict[str, Any]:
    return {key: of_estimate("value", found) for key, found in choice.figures.items()}


def _recommended(answer: Answer, choice: Candidate) -> dict[str, Any]:
    unsure = (want.measure for want in answer.aim.wants if want.verdict(choice.figures) == "unsure")
    return {
        "rules": of_settings(choice.table.rules),
        "players": choice.table.players,
        "settings": of_settings(choice.table.varied),
        "meets": answer.aim.meets(choice.figures),
        "unsure": [*dict.fromkeys(unsure)],
        "figures": _figures(choice),
        "games": choice.results[0].tally.games,
        "text": said.rules_of(answer, choice),
        "also": said.kept(answer),
        "trades_away": [*said.trades(answer, choice)],
        "cautions": said.cautions(choice),
        "command": choice.command,
    }


def summarize(answer: Answer) -> dict[str, Any]:
    return {
        "recommended": [_recommended(answer, choice) for choice in answer.choices],
        "usual": answer.usual and _figures(answer.usual),
        "candidates": answer.settings,
        "played": answer.played,
        "games": answer.games,
        "verdict": said.verdict(answer),
        "warnings": list(answer.run.warnings),
    }


def _title(number: int, is_met: bool, rules: str) -> str:
    return f"Choice {number}{'' if is_met else ', a near miss'}: {rules}"


def _grid(answer: Answer) -> tuple[list[str], list[list[str]]]:
    """A header, and a row for each measure that was asked about or that anyone would ask about."""
    columns = {f"Choice {number}": choice for number, choice in enumerate(answer.choices, 1)}
    if answer.usual:
        name = "Your usual rules" if answer.has_own_rules else "Usual rules"
        players = text.counted(answer.usual.table.players, "player")
        columns[name + f", {players}" * ("players" in answer.axes)] = answer.usual
    rows = []
    has_draws = any(choice.results[0].outcomes["drawn"] for choice in columns.values())
    keys = dict.fromkeys([*answer.aim.measures, *_ALWAYS_SHOWN, *["drawn_games"] * has_draws])
    for gauge in (answer.gauges[key] for key in keys if key in answer.gauges):
        found = [choice.figures.get(gauge.key) for choice in columns.values()]
        if any(found):
            cells = [said.exactly(gauge, one, unit=False) if one else text.MISSING for one in found]
            rows.append([text.joined(gauge.title, gauge.heading_unit), *cells])
    return ["", *columns], rows


def page_of(answer: Answer) -> Page:
    """All that the page and the terminal show, as plain data, so that writing it again plays nothing."""
    from reports.render.charts.canvas import render, warn_of_missing_letters
    from reports.render.charts.design import TradeOff

    subtitle = "Each grey dot is a setting that the search played."
    chart = TradeOff("trade-off", "The trade-off", subtitle, answer)
    png, svg, _ = drawn = render(chart)
    warn_of_missing_letters([drawn])
    return {
        "question": said.question(answer),
        "chart": {"png": base64.b64encode(png).decode(), "svg": base64.b64encode(svg).decode()},
        "caption": f"{chart.title}. {chart.subtitle}",
        "doubts": [*said.doubts(answer)],
        "choices": [
            (_title(number, answer.is_met, said.rules_of(answer, one)), said.about(answer, one), one.command)
            for number, one in enumerate(answer.choices, 1)
        ],
        "grid": _grid(answer),
        "notes": [*said.notes(answer)],
    }


def _from_summary(summary: Mapping[str, Any]) -> Page:
    """For a design that was stored with its summary alone."""
    choices = [
        (_title(number, one["meets"], one["text"]), one["cautions"], one["command"])
        for number, one in enumerate(summary["recommended"], 1)
    ]
    return {"question": "Which rules to choose", "chart": {}, "choices": choices, "grid": None, "notes": []}


def write_page(summary: Mapping[str, Any], page: Page | None, folder: Path) -> Path:
    shown = page or _from_summary(summary)
    fields = {name: shown[name] for name in ("question", "chart", "choices", "grid", "notes")}
    first, *rest = map(str, summary["verdict"])
    fields |= {"caption": shown.get("caption"), "warnings": summary["warnings"]}
    written = html("design.html", **fields, verdict=first, reasons=rest)
    if not page and "report.html" in own_files(folder):
        return folder / "report.html"  # which shows more than the summary can
    files = ReportFiles(folder)
    for suffix in ("png", "svg") if shown["chart"] else ():
        files.add(f"figures/trade-off.{suffix}", base64.b64decode(shown["chart"][suffix]))
    return files.write(written)
