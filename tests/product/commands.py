"""Running the real command, and reading what it leaves."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import sysconfig
import textwrap
import time
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pytest

from simulator.runs.store import log

WINDOWS = sys.platform == "win32"
BIN = Path(sysconfig.get_path("scripts"))
REPOSITORY = Path(__file__).parents[2]
# The command with shorter chunks and waits, so that a test need not play for seconds to see a few writes.
HURRIED = """
from simulator.cli.main import main
from simulator.system import progress
from simulator.runs.execute import chunks
from simulator.runs.store import log

log.FLUSH_SECONDS /= 10
chunks.CHUNK_SECONDS /= 10
progress._PLAIN_LINE_SECONDS /= 10
progress._WAITING_SECONDS /= 10
main()
"""
# Windows sends Ctrl-C to a whole console, so this joins that of the process.
CTRL_C = """
import ctypes, sys
system = ctypes.windll.kernel32
system.FreeConsole()
assert system.AttachConsole(int(sys.argv[1]))
system.SetConsoleCtrlHandler(None, True)
assert system.GenerateConsoleCtrlEvent(0, 0)
"""


def needs_posix(what):
    return pytest.mark.skipif(WINDOWS, reason=f"Windows has no {what}")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


def start(line, *more, env=None, hurried=False, **options):
    program = [sys.executable, "-P", "-c", HURRIED] if hurried else [BIN / "cardsim"]
    words = [*program, *line.split(), *map(str, more)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    if options.get("text", True):
        options.setdefault("encoding", "utf-8")
    options["creationflags"] = subprocess.CREATE_NO_WINDOW if WINDOWS else 0  # a console of its own
    return subprocess.Popen(words, env=os.environ | (env or {}), **pipes | options)


def press_ctrl_c(process):
    if WINDOWS:
        subprocess.run([sys.executable, "-c", CTRL_C, str(process.pid)], check=True)
    else:
        process.send_signal(signal.SIGINT)


def words_of(line):
    """Of a command that cardsim has printed."""
    return shlex.split(line.replace("\\", "\\\\") if WINDOWS else line)


def finish(process):
    try:
        out, err = process.communicate(timeout=200)
    finally:
        process.kill()
    return Outcome(process.returncode, out, err)


def cardsim(line, *more, **options):
    return finish(start(line, *more, **options))


def games(folder):
    frame = pd.read_parquet(Path(folder) / "games").astype({"outcome": str})
    return frame.sort_values(["table", "deal", "seating"], ignore_index=True)


def wait_until(condition, process):
    deadline = time.monotonic() + 150
    while not condition():
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.05)


def logged(folder):
    if not (Path(folder) / "log.json").exists():
        return 0
    return len(pd.read_parquet(Path(folder) / "games", columns=["seating"]))


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text), encoding="utf-8")
    return path


def skipbo_file(path, body, top="", arguments="view"):
    """A strategy that runs `body` and then plays like greedy. With no `top`, the body starts on line 7."""
    lines = textwrap.indent(textwrap.dedent(body).strip(), "    ")
    return write(
        path,
        "import numpy as np\nfrom simulator.skipbo import *\ngreedy = builtin('greedy')\n"
        f"{textwrap.dedent(top).strip()}\n@strategy\ndef mine({arguments}):\n"
        f"{lines}\n    return greedy(view)\n",
    )


def lose_games(folder, kept=1):
    """Leaves a run with its first deals only."""
    games = log.Log(
        Path(folder), json.loads(Path(folder, "study.json").read_text(encoding="utf-8"))["fingerprint"]
    )
    firsts = [stretch.within(range(kept)) for stretch in games if stretch.deals.start == 0]
    shutil.rmtree(games.games)
    games.index.unlink()
    games.sound = []
    writer = log.LogWriter(games, firsts[0].within(range(0)).columns)
    for first in firsts:
        writer.add(first)
    writer.flush()
