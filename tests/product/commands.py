"""Running the real command, and reading what it leaves."""

import json
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path
from typing import NamedTuple

import pandas as pd

BIN = Path(sys.executable).parent
REPOSITORY = Path(__file__).parents[2]


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


def start(line, *more, env=None, **options):
    words = [BIN / "cardsim", *line.split(), *map(str, more)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(words, env=os.environ | (env or {}), **pipes | options)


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
        time.sleep(0.02)


def logged(folder):
    return len(games(folder)) if (Path(folder) / "log.json").exists() else 0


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
