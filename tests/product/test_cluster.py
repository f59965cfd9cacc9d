import json
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from distributed import Client

import simulator
from simulator.runs import cluster as cluster_module

from . import commands
from .commands import BIN, finish, games, logged, skipbo_file, start, wait_until, write

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


class Cluster:
    """A real scheduler and two workers on loopback, in a folder that holds none of the user's files."""

    def __init__(self, folder):
        folder.mkdir()
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        note = folder / "scheduler.json"
        self.scheduler = subprocess.Popen(
            [BIN / "dask", "scheduler", "--port", "0", "--scheduler-file", note, *local], cwd=folder, **QUIET
        )
        wait_until(lambda: note.exists() and note.read_text().endswith("}"), self.scheduler)
        self.address = json.loads(note.read_text())["address"]
        worker = [BIN / "dask", "worker", self.address, "--nthreads", "1", "--no-nanny", *local]
        self.workers = [subprocess.Popen(worker, cwd=folder, **QUIET) for _ in range(2)]
        self.client = Client(self.address, set_as_default=False)
        self.client.wait_for_workers(2, timeout=60)

    def close(self):
        self.client.close(timeout=2)
        for process in (*self.workers, self.scheduler):
            process.kill()
            process.wait()


@pytest.fixture
def cluster(tmp_path):
    started = Cluster(tmp_path / "cluster")
    yield started
    started.close()


def test_losing_a_worker_loses_nothing_and_losing_the_scheduler_leaves_a_run(cluster):
    write("helpers.py", "def lapses(view):\n    return view.turn % 9 == 0\n")
    skipbo_file("mine.py", "if helpers.lapses(view):\n    return view.legal_move(0)", "import helpers")
    line = "run skipbo -s mine.py -s greedy --rule target_score=500"
    process = start(f"{line} --games 1e9 --out r --cluster {cluster.address}")
    wait_until(lambda: logged("r"), process)
    cluster.workers[0].kill()
    for _ in range(2):
        before = logged("r")
        wait_until(lambda before=before: logged("r") > before, process)
    cluster.client.close()
    cluster.scheduler.kill()
    outcome = finish(process)
    assert outcome.status == 1
    assert "scheduler" in outcome.err and "cardsim resume r" in outcome.err

    played, amount = logged("r"), 2 * (games("r").deal.max() + 1)
    assert commands.cardsim(f"{line} --games {amount} --out r --json").json["new_games"] == amount - played
    commands.cardsim(f"{line} --games {amount} --out threads")
    assert games("r").equals(games("threads"))


def test_a_client_from_python_with_a_stuck_worker_and_one_of_another_version(cluster, monkeypatch, caplog):
    asked = {"game": "skipbo", "vary": {"stock": range(1, 31)}, "games": 500}
    simulator.run(**asked, out="threads")
    simulator.run(**asked, out="dask", cluster=cluster.client)
    assert games("dask").equals(games("threads"))

    skipbo_file("mine.py", "if view.turn == 40 and view.rules.stock == 31:\n    return pass_turn()")
    with pytest.raises(simulator.StrategyError, match=r"(?s)illegal move.*cardsim replay"):
        simulator.run("skipbo", "mine.py", vary={"stock": [30, 31]}, games=9, cluster=cluster.client)

    monkeypatch.setattr(cluster_module, "STUCK_SECONDS", 2)
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 1)
    cluster.workers[0].send_signal(signal.SIGSTOP)
    simulator.run(**asked, out="stuck", cluster=cluster.client)
    cluster.workers[0].send_signal(signal.SIGCONT)
    assert "seems stuck" in caplog.text
    assert games("stuck").equals(games("threads"))

    cluster.client.run(exec, "import simulator.runs.worker as w; w.version = lambda name: '0.0.1'", {})
    with pytest.raises(simulator.InputError, match=r"has cardsim 0\.0\.1"):
        simulator.run(**asked, out="refused", cluster=cluster.client)


def test_an_address_that_does_not_answer(cardsim, monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.5)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        outcome = cardsim(f"run skipbo --cluster tcp://127.0.0.1:{unused.getsockname()[1]}")
    assert outcome.status == 2 and "No Dask scheduler answers" in outcome.err
    assert not Path("runs").exists()


def test_a_missing_extra(cardsim, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    outcome = cardsim("run skipbo --cluster tcp://127.0.0.1:1")
    assert outcome.status == 2 and "`dask` extra" in outcome.err
