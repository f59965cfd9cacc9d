"""Writes the report: one page that works offline, with its charts and tables as files beside it."""

import base64
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import jinja2

from reports.findings import cautions, verdict
from reports.model import RunInfo, ShownGame
from reports.render import heading, lead, sections, trends
from reports.render.charts.canvas import Chart, Drawn
from reports.render.charts.drawing import drawing
from reports.render.files import ReportFiles
from reports.render.sheets import MOST_PAGE_ROWS
from reports.stats.analysis import Analysis, analyse
from reports.stats.exploits import Trial
from reports.stats.tally import Tally
from reports.words.text import listed, spreadsheet_safe

if TYPE_CHECKING:
    from pandas import DataFrame

_TALL_CHART = 6  # inches
_MOST_LETTERS = 8
# The page shows its links only if it finds this in its folder, so a page that is sent alone has none.
_LINKS_STYLE = b"html .with-folder { display: revert; }\nhtml .without-folder { display: none; }\n"


@dataclass(frozen=True)
class _Picture:
    png: str  # paths from the run folder
    svg: str
    description: str
    svg_base64: str
    is_tall: bool
    missing_letters: set[str]


def write_report(
    run: RunInfo,
    tallies: Sequence[Tally],
    folder: Path,
    excel: bool = False,
    trials: Sequence[Trial] = (),
    show_games: Callable[[], Sequence[ShownGame]] = tuple,
    cores: int = 1,
) -> Path:
    """With `excel`, each CSV file begins with the byte order mark by which Excel knows UTF-8.

    `show_games` writes the pages of the games to step through, and is called while the charts are drawn.
    """
    analysis = analyse(run, tallies, trials)
    chart, parts = _lead_chart_and_sections(analysis)
    charts = {part.key: part.charts for part in parts} | {"answer": [chart] if chart else []}
    with drawing([chart for group in charts.values() for chart in group], cores) as finish:
        shown_games, csv_files = show_games(), _csv_files(analysis, excel)
        drawn = iter(finish())
    files = ReportFiles(folder)
    uses: Counter[str] = Counter()
    pictures = {
        key: [_picture(chart, next(drawn), uses, files) for chart in group] for key, group in charts.items()
    }
    _warn_of_missing_letters(picture for group in pictures.values() for picture in group)

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("reports.render"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("report.html").render(
        run=run,
        title=heading.title(analysis),
        shown_games=shown_games,
        most_rows=MOST_PAGE_ROWS,
        players=heading.players(analysis),
        size=heading.size(analysis),
        notes=heading.notes(analysis),
        pace=heading.pace(analysis),
        verdict=verdict(analysis),
        lead=lead.sheet(analysis),
        warnings=cautions.warnings(analysis),
        sections=parts,
        pictures=pictures,
        csv_files={name: files.add(f"tables/{name}.csv", content) for name, content in csv_files.items()},
        links_style=files.add("figures/links.css", _LINKS_STYLE),
        options=sections.options(run),
    )
    return files.write(page)


def _lead_chart_and_sections(analysis: Analysis) -> tuple[Chart | None, list[sections.Section]]:
    changes, parts = trends.section(analysis), sections.sections(analysis)
    chart: Chart | None
    if changes.charts and any(one.measure == "minutes" for one in analysis.depends_on_players):
        chart, changes = changes.charts[0], replace(changes, charts=[])
    else:
        chart, parts = sections.with_lead_chart(analysis, parts)
    if changes.sheets:
        parts.insert(parts[0].key == "endings", changes)
    return chart, parts


def _picture(chart: Chart, drawn: Drawn, uses: Counter[str], files: ReportFiles) -> _Picture:
    uses[chart.name] += 1
    name = f"figures/{chart.name}-{uses[chart.name]}"
    return _Picture(
        files.add(f"{name}.png", drawn.png),
        files.add(f"{name}.svg", drawn.svg),
        f"{chart.title}. {chart.subtitle}",
        base64.b64encode(drawn.svg).decode(),
        chart.height > _TALL_CHART,
        drawn.missing_letters,
    )


def _warn_of_missing_letters(pictures: Iterable[_Picture]) -> None:
    if letters := sorted({letter for picture in pictures for letter in picture.missing_letters}):
        logging.getLogger("cardsim").warning(
            "The charts' font cannot draw %s, so the PNG files show boxes there. The page and the SVG files "
            "use your own fonts. For PNG files, give labels in other letters.",
            listed(letters, _MOST_LETTERS),
        )


def _csv_files(analysis: Analysis, excel: bool) -> dict[str, bytes]:
    from reports.render.frames import frames_of  # pandas loads while the charts are drawn

    return {name: _csv(frame, excel) for name, frame in frames_of(analysis).items()}


def _csv(frame: "DataFrame", excel: bool) -> bytes:
    safe = frame.rename(columns=spreadsheet_safe)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = [spreadsheet_safe(cell) if isinstance(cell, str) else cell for cell in safe[column]]
    # With this line ending, a name that holds either of its characters is quoted.
    return safe.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig" if excel else "utf-8")
