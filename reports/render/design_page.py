"""A design's page. All that it shows is kept as plain data, so that writing it again plays nothing."""

import base64
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from reports.findings import design as said
from reports.render.design import choice_title, grid
from reports.render.files import ReportFiles, own_files
from reports.stats.design_answer import Answer

Page = Mapping[str, Any]


def page_of(answer: Answer) -> Page:
    from reports.render.charts.canvas import render
    from reports.render.charts.design import trade_off

    chart = trade_off(answer)
    png, svg, missing = render(chart)
    if missing:
        logging.getLogger("cardsim").warning("The chart's font lacks some letters, so the PNG shows boxes.")
    return {
        "question": said.question(answer),
        "chart": {"png": base64.b64encode(png).decode(), "svg": base64.b64encode(svg).decode()},
        "caption": f"{chart.title}. {chart.subtitle}",
        "choices": [
            (choice_title(answer, number), said.about(answer, choice), choice.command)
            for number, choice in enumerate(answer.choices, 1)
        ],
        "grid": grid(answer),
        "notes": [*said.notes(answer)],
    }


def _from_summary(summary: Mapping[str, Any]) -> Page:
    """For a design that was stored with its summary alone."""
    choices = [
        (
            f"Choice {number}{'' if one['meets'] else ', a near miss'}: {one['text']}",
            one["cautions"],
            one["command"],
        )
        for number, one in enumerate(summary["recommended"], 1)
    ]
    return {"question": "Which rules to choose", "chart": {}, "choices": choices, "grid": None, "notes": []}


def write_page(summary: Mapping[str, Any], page: Page | None, folder: Path) -> Path:
    loader = jinja2.PackageLoader("reports.render")
    templates = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    shown = page or _from_summary(summary)
    fields = {name: shown[name] for name in ("question", "chart", "choices", "grid", "notes")}
    first, *rest = map(str, summary["verdict"])
    html = templates.get_template("design.html").render(
        fields, caption=shown.get("caption"), verdict=first, reasons=rest, warnings=summary["warnings"]
    )
    if not page and "report.html" in own_files(folder):
        return folder / "report.html"  # which shows more than the summary can
    files = ReportFiles(folder)
    for suffix in ("png", "svg") if shown["chart"] else ():
        files.add(f"figures/trade-off.{suffix}", base64.b64decode(shown["chart"][suffix]))
    return files.write(html)
