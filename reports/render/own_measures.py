"""Users' own measures, and the moves that their rules overruled, as the terminal and the page show them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from reports.model import OwnMeasureInfo, TableInfo, labels_at, own_measures_at
from reports.render import sheets
from reports.render.sheets import Column, Sheet
from reports.stats.analysis import Analysis
from reports.stats.intervals import Estimate
from reports.stats.results import OwnFigures, TableResult
from reports.words import naming, text

Reader = Callable[[TableResult], Estimate | None]  # gives a share in percent

_MOST_LABELS = 8


def _read(
    measure: OwnMeasureInfo, pick: Callable[[OwnFigures], Estimate | None], result: TableResult
) -> Estimate | None:
    found = pick(result.own[measure]) if measure in result.own else None
    return found and found.scaled(100 if measure.kind == "share" else 1)


def mean(measure: OwnMeasureInfo) -> Reader:
    return partial(_read, measure, lambda figures: figures.mean)


def of_strategy(measure: OwnMeasureInfo, label: str) -> Reader:
    return partial(_read, measure, lambda figures: figures.by_label.get(label))


def _of_seat(measure: OwnMeasureInfo, seat: int) -> Reader:
    return partial(_read, measure, lambda figures: figures.by_seat.get(seat))


def rivals(tables: Sequence[TableInfo]) -> list[str]:
    """The strategies to show apart: none in self-play, or in a field too large for a sheet or a chart."""
    labels = labels_at(tables)
    return labels if 1 < len(labels) <= _MOST_LABELS else []


def breakdown(measure: OwnMeasureInfo, tables: Sequence[TableInfo]) -> list[tuple[str, Reader]]:
    if not measure.per_seat:
        return [("All games", mean(measure))]
    return [
        ("All players", mean(measure)),
        *((label, of_strategy(measure, label)) for label in rivals(tables)),
        *((f"Seat {seat}", _of_seat(measure, seat)) for seat in range(max(t.players for t in tables))),
    ]


def _column(measure: OwnMeasureInfo, name: str, read: Reader) -> Column:
    def cell(result: TableResult) -> str:
        found, unit = read(result), "%" if measure.kind == "share" else ""
        return text.plus_minus(found, unit, any_scale=not unit) if found else text.MISSING

    return name, cell


def _overruled(label: str, result: TableResult) -> str:
    return text.percent(result.overruled[label]) if label in result.overruled else text.MISSING


def columns(analysis: Analysis, tables: Sequence[TableInfo]) -> Iterator[tuple[str, list[Column]]]:
    """The title and the columns of each sheet for a line-up."""
    measures = own_measures_at(tables)
    if of_games := [_column(m, m.title, mean(m)) for m in measures if not m.per_seat]:
        yield "Your measures, average for a game", of_games
    for measure in (measure for measure in measures if measure.per_seat):
        parts = [_column(measure, *part) for part in breakdown(measure, tables)]
        yield f"{measure.title}, average for one player in one game", parts
    results = analysis.played(tables)
    if labels := dict.fromkeys(label for r in results for label, share in r.overruled.items() if share):
        yield "Moves overruled", [(label, partial(_overruled, label)) for label in labels]


def by_table(analysis: Analysis, most: int = sheets.MOST_PAGE_ROWS) -> Iterator[Sheet]:
    for tables in analysis.lineups.values():
        for title, found in columns(analysis, tables):
            lineup = naming.lineup_title(analysis.run, tables)
            yield sheets.by_table(analysis, f"{title}: {lineup}", tables, found, most)
