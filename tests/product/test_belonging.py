"""A result belongs to the command and the files that it is shown for."""

import pytest

import simulator
from simulator.runs import session


def test_a_kept_warning_is_shown_once_wherever_the_run_is(cardsim, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(session.Session, "_try_suspects", lambda self: self.keep_warning("Mind <this>."))
        for games in (10, 20):
            assert cardsim(f"run skipbo --games {games} --out r").err.count("Mind <this>.") == 1
    for line in ("run skipbo --games 30 --out r", "resume r", "report r"):
        assert cardsim(f"{line} --json").json["warnings"].count("Mind <this>.") == 1
    assert "Mind &lt;this&gt;." in simulator.report("r").read_text()


def test_a_run_stands_for_its_folder():
    run = simulator.run("skipbo", games=10)
    assert len(simulator.load(run)) == simulator.export(run, "games.csv") == 10
    assert simulator.open_run(run).folder == simulator.resume(run).folder == run.folder
    assert simulator.replay(run, deal=3).mismatch is None
    with pytest.raises(simulator.InputError, match="Give a Run"):
        simulator.load(run.summary)
