"""Writes the report: one page that works offline, with its charts and tables as files beside it."""

import base64
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from reports.findings import cautions, verdict
from reports.model import ShownGame
from reports.render import heading, sections
from reports.render.charts.canvas import Chart, warn_of_missing_letters
from reports.render.charts.drawing import drawing
from reports.render.files import ReportFiles, html
from reports.render.sheets import MOST_PAGE_ROWS
from reports.stats.analysis import Analysis

_TALL_CHART = 6  # inches
# The page shows its links only if it finds this in its folder, so a page that is sent alone has none.
_LINKS_STYLE = b"html .with-folder { display: revert; }\nhtml .without-folder { display: none; }\n"


def write_report(
    analysis: Analysis,
    folder: Path,
    excel: bool = False,
    show_games: Callable[[], Sequence[ShownGame]] = tuple,
    cores: int = 1,
) -> Path:
    """With `excel`, each CSV file begins with the byte order mark by which Excel knows UTF-8.

    `show_games` writes the pages of the games to step through, and is called while the charts are drawn.
    """
    chart, parts = sections.with_lead_chart(analysis)
    charts = {part.key: part.charts for part in parts} | {"answer": [chart] if chart else []}
    with drawing([chart for group in charts.values() for chart in group], cores) as finish:
        from reports.render.frames import as_csv, frames  # pandas loads while the charts are drawn

        csv_files = {name: as_csv(frame, excel) for name, frame in frames(analysis).items()}
        shown_games, drawn = show_games(), finish()
    warn_of_missing_letters(drawn)
    files, waiting, uses = ReportFiles(folder), iter(drawn), Counter[str]()

    def picture(chart: Chart) -> dict[str, object]:
        uses[chart.name] += 1
        name, (png, svg, _) = f"figures/{chart.name}-{uses[chart.name]}", next(waiting)
        return {
            "png": files.add(f"{name}.png", png),
            "svg": files.add(f"{name}.svg", svg),
            "description": f"{chart.title}. {chart.subtitle}",
            "svg_base64": base64.b64encode(svg).decode(),
            "is_tall": chart.height > _TALL_CHART,
        }

    page = html(
        "report.html",
        run=analysis.run,
        title=heading.title(analysis),
        shown_games=shown_games,
        most_rows=MOST_PAGE_ROWS,
        players=heading.players(analysis),
        size=heading.size(analysis),
        notes=heading.notes(analysis),
        pace=heading.pace(analysis),
        verdict=verdict(analysis),
        lead=heading.lead_sheet(analysis),
        warnings=cautions.warnings(analysis, beside_answer=True),
        sections=parts,
        pictures={key: [*map(picture, group)] for key, group in charts.items()},
        csv_files={name: files.add(f"tables/{name}.csv", content) for name, content in csv_files.items()},
        links_style=files.add("figures/links.css", _LINKS_STYLE),
        options=sections.options(analysis.run),
    )
    return files.write(page)
