"""Writes a design's page and its chart."""

import base64
import logging
from pathlib import Path

import jinja2

from reports.findings import design as said
from reports.render.charts.canvas import render
from reports.render.charts.design import trade_off
from reports.render.design import choice_title, grid
from reports.stats.design_answer import Answer


def write_page(answer: Answer, folder: Path) -> None:
    chart = trade_off(answer)
    png, svg, missing = render(chart)
    if missing:
        logging.getLogger("cardsim").warning("The chart's font lacks some letters, so the PNG shows boxes.")
    (folder / "figures").mkdir(exist_ok=True)
    for suffix, content in (("png", png), ("svg", svg)):
        (folder / "figures" / f"{chart.name}.{suffix}").write_bytes(content)
    loader = jinja2.PackageLoader("reports.render")
    templates = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    page = templates.get_template("design.html").render(
        run=answer.run,
        question=said.question(answer),
        verdict=said.verdict(answer),
        chart=chart,
        svg=base64.b64encode(svg).decode(),
        choices=[
            (choice_title(answer, number), said.about(answer, choice), choice.command)
            for number, choice in enumerate(answer.choices, 1)
        ],
        grid=grid(answer),
        notes=[*said.notes(answer)],
    )
    (folder / "report.html").write_text(page, encoding="utf-8", errors="replace")
