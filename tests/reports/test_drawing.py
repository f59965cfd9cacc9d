"""Charts come out the same, in order, whichever process draws them."""

import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from reports.render.charts import drawing
from reports.render.charts.canvas import Chart, render


@dataclass(frozen=True)
class Line(Chart):
    end: int
    marks: Path

    def draw(self, axes):
        (self.marks / str(os.getpid())).touch()
        axes.plot([0, self.end])


@pytest.fixture
def charts(tmp_path, monkeypatch):
    monkeypatch.setattr(drawing, "_FEWEST_CHARTS", 2)
    return [Line("line", "A line", "", end, tmp_path) for end in (1, 2)]


def test_a_second_process_draws_the_same_files(charts, tmp_path):
    with drawing.drawing(charts, cores=2) as finish:
        for _ in range(600):
            if any(tmp_path.iterdir()):
                break
            time.sleep(0.1)
        drawn = finish()
    assert {path.name for path in tmp_path.iterdir()} - {str(os.getpid())}
    assert drawn == [render(chart) for chart in charts]


def test_all_are_drawn_if_no_process_starts(charts, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    with drawing.drawing(charts, cores=2) as finish:
        assert finish() == [render(chart) for chart in charts]
