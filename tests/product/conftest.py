import sys

import pytest

from simulator.cli.main import exit_status

from .commands import Outcome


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
