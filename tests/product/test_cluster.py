import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from distributed import Client, LocalCluster

import simulator
from simulator.play.faults import GameFault
from simulator.runs.execute import cluster_pool as cluster_module

from .commands import (
    BIN,
    finish,
    games,
    logged,
    needs_posix,
    press_ctrl_c,
    skipbo_file,
    start,
    wait_until,
    write,
)

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
# The trial before a run plays only the first table, so a worker is the first to meet this.
ENDLESS = """
n = view.turn
while view.rules.stock == 31 and n >= 0:
    n = (n * 5 + 1) % 1024
if n < 0:
    return pass_turn()
"""


class Cluster:
    """A real scheduler and two workers on loopback, in a folder that holds none of the user's files."""

    def __init__(self, folder):
        folder.mkdir()
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        note = folder / "scheduler.json"
        self.scheduler = subprocess.Popen(
            [BIN / "dask", "scheduler", "--port", "0", "--scheduler-file", note, *local],
            cwd=folder,
            env=os.environ
            | {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"},  # not 3, to spare workers
            **QUIET,
        )
        wait_until(lambda: note.exists() and note.read_text(encoding="utf-8").endswith("}"), self.scheduler)
        self.address = json.loads(note.read_text(encoding="utf-8"))["address"]
        worker = [BIN / "dask", "worker", self.address, "--nthreads", "1", "--no-nanny", *local]
        self.workers = [subprocess.Popen(worker, cwd=folder, **QUIET) for _ in range(2)]
        self.client = Client(self.address, set_as_default=False)
        self.client.wait_for_workers(2, timeout=60)

    def close(self):
        self.client.close(timeout=2)
        for process in (*self.workers, self.scheduler):
            process.kill()
            process.wait()


def players(pid):
    """The processes that play for the workers at or under `pid`."""
    return [one for one in psutil.Process(pid).children(recursive=True) if is_player(one)]


def is_player(process):
    try:
        return "LokyProcess" in " ".join(process.cmdline())
    except psutil.Error:
        return False


def is_busy(process):
    try:
        return process.cpu_percent(0.5) > 3
    except psutil.Error:
        return False


@pytest.fixture
def cluster(tmp_path):
    started = Cluster(tmp_path / "cluster")
    yield started
    started.close()


@pytest.mark.slow
def test_losing_a_worker_loses_nothing_and_losing_the_scheduler_leaves_a_run(cluster, cardsim):
    write("helpers.py", "def lapses(view):\n    return view.turn % 9 == 0\n")
    skipbo_file("mine.py", "if helpers.lapses(view):\n    return view.legal_move(0)", "import helpers")
    line = "run skipbo -s mine.py -s greedy --rule target_score=500"
    process = start(f"{line} --games 1e9 --out r --cluster {cluster.address}", hurried=True)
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
    assert "Traceback" not in outcome.err and "KilledWorker" not in outcome.err

    played, amount = logged("r"), 2 * (games("r").deal.max() + 1)
    assert cardsim(f"{line} --games {amount} --out r --json").json["new_games"] == amount - played
    cardsim(f"{line} --games {amount} --out threads")
    assert games("r").equals(games("threads"))


@pytest.mark.slow
@needs_posix("SIGSTOP")
def test_a_client_from_python_with_a_stuck_worker_and_one_of_another_version(cluster, monkeypatch, caplog):
    asked = {"game": "skipbo", "vary": {"stock": range(1, 31)}, "games": 500}
    simulator.run(**asked, out="threads")
    simulator.run(**asked, out="dask", cluster=cluster.client)
    assert games("dask").equals(games("threads"))

    skipbo_file("mine.py", "if view.turn == 40 and view.rules.stock == 31:\n    return pass_turn()")
    with pytest.raises(simulator.StrategyError, match=r"(?s)illegal move.*cardsim replay"):
        simulator.run("skipbo", "mine.py", vary={"stock": [30, 31]}, games=9, cluster=cluster.client)

    monkeypatch.setattr(cluster_module.ClusterPool, "_patience", 2)
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 1)
    cluster.workers[0].send_signal(signal.SIGSTOP)
    simulator.run(**asked, out="stuck", cluster=cluster.client)
    cluster.workers[0].send_signal(signal.SIGCONT)
    assert "seems stuck" in caplog.text
    assert games("stuck").equals(games("threads"))

    top = f"import os\nHERE = os.getpid() == {os.getpid()}\nSAME = np.ones(2)\n"
    body = "if TABLE[0] > 9 + SAME[0]:\n    return pass_turn()"
    skipbo_file("table.py", body, top + "TABLE = np.exp(np.ones(2)) + (0 if HERE else 1e-15)")
    with pytest.raises(
        simulator.StrategyError, match=r"\. `TABLE` in table.py differs .* worker tcp.*np.save"
    ):
        simulator.run("skipbo", "table.py", games=9, cluster=cluster.client)
    skipbo_file("table.py", body, top + "TABLE = np.exp(np.ones(2))\nif not HERE:\n    import not_installed")
    with pytest.raises(
        simulator.StrategyError, match=rf"worker tcp.* {Path.cwd()}/table.py, line 9.*not_inst"
    ):
        simulator.run("skipbo", "table.py", games=9, cluster=cluster.client)

    cluster.client.run(
        exec, "import simulator.runs.execute.cluster_worker as w; w.version = lambda name: '0.0.1'", {}
    )
    with pytest.raises(simulator.InputError, match=r"has cardsim 0\.0\.1"):
        simulator.run(**asked, out="refused", cluster=cluster.client)

    monkeypatch.setattr(cluster_module.ClusterPool, "_check_workers", lambda _: None)  # as if they join late
    cluster.client.run(exec, "import sys; sys.modules['simulator.runs.execute.cluster_worker'] = None", {})
    with pytest.raises(simulator.InputError, match="A worker lacks this version of cardsim"):
        simulator.run(**asked, out="refused", cluster=cluster.client)


@pytest.mark.slow
@needs_posix("SIGKILL")
def test_an_endless_decision_outlives_neither_its_worker_nor_its_run(cluster):
    def stuck_one():
        """Once the first table is logged, the only task left is the endless one."""
        wait_until(lambda: logged("r") and any(cluster.client.processing().values()), process)
        [address] = [worker for worker, keys in cluster.client.processing().items() if keys]
        pid = cluster.client.run(os.getpid)[address]
        wait_until(lambda: players(pid), process)
        return pid, *players(pid)

    skipbo_file("mine.py", ENDLESS)
    line = f"run skipbo -s mine.py --vary stock=30,31 --games 1 --out r --cluster {cluster.address}"
    process = start(line, env={"CARDSIM_DECISION_SECONDS": "100"}, hurried=True)
    pid, player = stuck_one()
    os.kill(pid, signal.SIGKILL)
    wait_until(lambda: not is_player(player), process)
    assert any("cut off: each worker that took them was lost" in line for line in process.stderr)

    _, player = stuck_one()
    player.kill()
    assert any("cut off: the process that played them ended with SIGKILL" in line for line in process.stderr)

    _, player = stuck_one()
    assert any("1 of 2 games, waiting" in line for line in process.stderr)
    process.kill()
    finish(process)
    wait_until(lambda: not is_player(player), cluster.scheduler)


@pytest.mark.slow
def test_an_adaptive_cluster_grows_from_nothing_and_applies_the_clients_time_limit(monkeypatch):
    local = {"host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(0, threads_per_worker=1, **local) as adaptive, Client(adaptive) as client:
        adapting = adaptive.adapt(minimum=0, maximum=2, interval="200ms", wait_count=1000)
        process = start(f"run skipbo --games 1e9 --out r --cluster {adaptive.scheduler_address}")
        try:
            wait_until(lambda: len(client.nthreads()) == 2 and logged("r"), process)
            assert len(adaptive.scheduler.tasks) < 60
        finally:
            press_ctrl_c(process)
            assert finish(process).status == 130
        adapting.stop()

        monkeypatch.setenv("CARDSIM_DECISION_SECONDS", "0.5")  # the workers began without it
        skipbo_file("mine.py", ENDLESS)
        outcomes, submit = [], cluster_module.ClusterPool.submit
        monkeypatch.setattr(
            cluster_module.ClusterPool,
            "submit",
            lambda *given: outcomes.append(submit(*given)) or outcomes[-1],
        )
        with pytest.raises(
            simulator.StrategyError,
            match=rf"{re.escape(str(Path('mine.py').resolve()))}, line .* limit of 0.5 s",
        ):
            simulator.run("skipbo", "mine.py", vary={"stock": [30, 31]}, games=1, cluster=client)
        assert isinstance(outcomes[-1].exception(), GameFault)
        deadline = time.monotonic() + 30
        while adaptive.scheduler.tasks or any(map(is_busy, players(os.getpid()))):
            assert time.monotonic() < deadline
            time.sleep(0.02)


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


@pytest.mark.slow
def test_workers_play_with_the_weights_that_they_are_sent(cluster, monkeypatch):
    """They would train other ones, since only this process cuts the training short."""
    monkeypatch.setattr("simulator.play.training.DECISIONS", 100_000)
    monkeypatch.setattr("simulator.play.learners.cache_folder", Path)
    asked = {"game": "skipbo", "strategies": ["learner:seed=77,effort=0.1", "greedy"], "games": 500}
    simulator.run(**asked, out="workers", cluster=cluster.client)
    simulator.run(**asked, out="threads")
    assert games("workers").equals(games("threads"))
