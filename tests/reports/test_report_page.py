import codecs
import csv
import logging
import re
from dataclasses import replace
from html.parser import HTMLParser
from itertools import combinations
from xml.etree import ElementTree

import pandas as pd
import pytest

from reports.model import RatioMeasure, Skipped
from reports.render.files import ReportFiles
from reports.render.frames import frames
from reports.render.page import write_report
from reports.render.sections import sections
from reports.render.summary import summarize
from reports.stats.analysis import Analysis
from reports.stats.tally import Tally
from reports.words.text import spreadsheet_safe

from . import synthetic as toy

AWKWARD = ["=1+1", "$\\frac{$<b>x", "../名\x07"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data


def tallies_of(run, deals=40):
    return [toy.played(table, deals, stalls=0.05) for table in run.tables]


def chart_text(folder):
    return [
        text for path in folder.glob("figures/*.svg") for text in ElementTree.parse(path).getroot().itertext()
    ]


def test_a_grid_study_gives_an_offline_page_whose_links_all_work(tmp_path):
    tables = toy.crossed([["a", "b"]], {"levels": [2, 3], "columns": [3, 4]})[:3]
    skipped = Skipped(toy.DEFAULTS, 2, 0, {"levels": 3, "columns": 4}, None, "needs 99 cards")
    run = toy.run(tables, skipped=(skipped,), question="Which grid?")
    stale = ReportFiles(tmp_path)
    stale.add("figures/old.png", b"old")
    stale.write("")
    page = Page(write_report(Analysis(run, tallies_of(run)), tmp_path))

    for words in (
        "Which grid?",
        "needs 99 cards",
        run.command,
        *summarize(Analysis(run, tallies_of(run)))["verdict"],
    ):
        assert words in page.text
    opening = (tmp_path / "report.html").read_text(encoding="utf-8").partition("</section>")[0]
    assert 1 <= opening.count("<li>") <= 5 and opening.count("<img") == 1 and "by-grid-1.png" in opening
    linked = {link for link in page.links if not link.startswith(("#", "data:"))}
    files = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*") if path.is_file()}
    assert files == linked | {"report.html", "report.sha256"}
    assert {"figures/length-grid-1.svg", "figures/seats-1.png", "tables/skipped.csv"} <= linked
    assert (tmp_path / "figures/seats-1.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "tables/tables.csv").read_bytes().startswith(b"table,")
    assert pd.read_csv(tmp_path / "tables/tables.csv")["levels"].tolist() == [2, 2, 3]


def test_names_stay_text_everywhere(tmp_path):
    base = toy.table(AWKWARD, title="<i>")
    variant = replace(base, index=1, variant="@<script>$x$", base=0, changes={"=1+1.slip": 0.1})
    run = toy.run([base, variant], name="<script>alert(1)</script>")
    page = Page(write_report(Analysis(run, tallies_of(run)), tmp_path))

    assert not page.tags & {"script", "b", "i"}
    assert run.name in page.text
    assert {AWKWARD[1], "@<script>$x$"} <= set(chart_text(tmp_path))
    assert all(re.fullmatch(r"[a-z0-9.-]+", path.name) for path in tmp_path.rglob("*"))
    with (tmp_path / "tables/strategies.csv").open(encoding="utf-8", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert {"'=1+1", "'=1+1.slip", "'@<script>$x$"} <= set(cells)
    assert not any(cell.startswith(("=", "@")) for cell in cells)


@pytest.mark.parametrize("name", ["=SUM(A1)", "+1", "-x", "@x", "\tx", " =x"])
def test_a_formula_is_defused(name):
    assert spreadsheet_safe(name) == f"'{name}"


def test_an_ordinary_name_is_left_alone():
    assert spreadsheet_safe("planner:slip=0.1") == "planner:slip=0.1"


def test_a_tournament_page_has_its_matrix_and_ratings(tmp_path):
    run = toy.run(
        [toy.table(pair, index=i) for i, pair in enumerate(combinations("abc", 2))], kind="tournament"
    )
    write_report(Analysis(run, tallies_of(run)), tmp_path)
    assert {"Head to head", "Ratings"} <= set(chart_text(tmp_path))
    assert pd.read_csv(tmp_path / "tables/ratings.csv")["rating"].sum() == pytest.approx(0, abs=1e-6)


@pytest.mark.slow
def test_a_large_tournament_has_a_page_and_one_warning_of_missing_letters(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("cardsim"), "handlers", [caplog.handler])
    monkeypatch.setattr(logging.getLogger("cardsim"), "propagate", False)
    names = ["Žofie", "太郎", *"abcdefgh"]
    run = toy.run(
        [toy.table(pair, index=i) for i, pair in enumerate(combinations(names, 2))], kind="tournament"
    )
    page = Page(write_report(Analysis(run, tallies_of(run, 5)), tmp_path, excel=True))
    assert "Clearly beats" in page.text and "rival's rank" in chart_text(tmp_path)
    (warning,) = caplog.messages
    assert "太 and 郎" in warning and "Ž" not in warning
    assert (tmp_path / "tables/ratings.csv").read_bytes().startswith(codecs.BOM_UTF8 + b"variant,")


def test_time_sat_out_counts_the_rounds_too():
    def constant(key, unit, amount):
        return RatioMeasure(key, key, "", unit, lambda g: 0 * g["deal"] + amount, lambda g: g["rounds"] > 0)

    run = toy.run([toy.table(measures=(constant("out", "turns", 20), constant("out_rounds", "rounds", 3)))])
    (design,) = (part for part in sections(Analysis(run, tallies_of(run))) if part.key == "design")
    assert "20 (never varied; about 8 min)" in design.sheets[1].rows[0]


@pytest.mark.parametrize(
    ("odds", "title"), [(3, "Skill"), (1 / 3, "a's win rate over fair share, games in 100")]
)
def test_the_page_speaks_of_skill_only_for_the_stronger_player(odds, title):
    table = toy.table("ab")
    parts = sections(Analysis(toy.run([table]), [toy.played(table, 300, strengths=[odds, 1])]))
    (header,) = (part.sheets[0].header for part in parts if part.key == "design")
    assert header[2] == title
    assert ("Skill" in header) == (odds > 1)


@pytest.mark.parametrize("deals", [0, 1])
def test_a_run_that_has_hardly_begun_has_a_page_that_says_so(tmp_path, deals):
    run = toy.run(toy.crossed([["a", "b"]], {"stock": [10, 20, 30]}), complete=False)
    tallies = [toy.played(t, deals) if deals and t.index else Tally(t) for t in run.tables]
    page = Page(write_report(Analysis(run, tallies), tmp_path))
    assert "unfinished" in page.text
    assert not re.search(r"\b(nan|inf|None)\b", page.text)


def test_the_charts_of_a_large_study_are_few_and_say_what_they_leave_out():
    run = toy.run(toy.crossed([["a"]], {"stock": range(1, 21), "levels": [2, 3], "a.slip": range(10)}))
    charts = [chart for section in sections(Analysis(run, tallies_of(run, 5))) for chart in section.charts]
    assert len(charts) < 20
    assert all(re.search(r"\d+ of (400 tables|10 settings)", chart.subtitle) for chart in charts)


def test_frames_agree_with_the_summary():
    run = toy.run(toy.crossed([["a", "b"]], {"players": [2, 3]}))
    found, summary = frames(Analysis(run, tallies_of(run))), summarize(Analysis(run, tallies_of(run)))
    assert list(found) == ["tables", "seats", "strategies", "measures", "trends"]
    for name in ("seats", "strategies"):
        expected = pd.DataFrame([entry for table in summary["tables"] for entry in table[name]])
        columns = ["win_rate", "low", "high"]
        pd.testing.assert_frame_equal(found[name][columns], expected[columns])
    assert found["tables"]["turns_p95"].tolist() == [table["turns"]["p95"] for table in summary["tables"]]
