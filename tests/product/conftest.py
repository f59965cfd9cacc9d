import math
import sys
from functools import cache

import pytest
import typer

from simulator.cli.main import exit_status

from .commands import Outcome

# Typer would build every command anew for each call, which takes longer than a small run.
typer.main.get_command = cache(typer.main.get_command)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cardsim(monkeypatch, capsys, caplog):
    """Runs a command in this process, which is quicker than `commands.cardsim`."""

    def run(line, *more):
        monkeypatch.setattr(sys, "argv", ["cardsim", *line.split(), *map(str, more)])
        caplog.clear()
        with caplog.at_level("INFO", "cardsim"):
            status = exit_status()
        out, err = capsys.readouterr()
        return Outcome(status, out, "\n".join([*caplog.messages, err]))

    return run


@pytest.fixture
def no_pictures(monkeypatch):
    """For a test of a report's words and numbers. Its charts are made, but their files are empty."""
    from matplotlib.figure import Figure

    from reports.render.charts import canvas, drawing

    def render(chart):
        chart.draw(Figure().add_subplot())
        return canvas.Drawn(b"", b"", set())

    monkeypatch.setattr(drawing, "render", render)
    monkeypatch.setattr(drawing, "_FEWEST_CHARTS", math.inf)


@pytest.fixture
def bare_reports(no_pictures, monkeypatch):
    """With no pages of single games either."""
    monkeypatch.setattr("simulator.runs.replay._MOST_TURNS", -1)


@pytest.fixture
def short_trials(monkeypatch):
    """For a test that runs users' compiled code, and is not about its comparison with Python."""
    monkeypatch.setattr("simulator.checks.trials.DEALS", 3)
    for module in ("rules", "strategies"):
        monkeypatch.setattr(f"simulator.checks.{module}.SECONDS", 0.1)
