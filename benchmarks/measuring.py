"""Runs a command, and says what it cost."""

import argparse
import contextlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

BIN = Path(sys.executable).parent


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float
    output: str

    @property
    def json(self) -> Any:
        return json.loads(self.output)


def measure(words: list[Any], env: Mapping[str, str] | None = None) -> Cost:
    """The whole process, from its start to its exit."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(words, stdout=out, stderr=errors, env={**os.environ, **(env or {})})
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        out.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{shlex.join(map(str, words))} failed:\n{errors.read()}")
        peak_mb = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
        return Cost(seconds, usage.ru_utime + usage.ru_stime, peak_mb, out.read())


def cardsim(line: str, env: Mapping[str, str] | None = None) -> Cost:
    return measure([BIN / "cardsim", *shlex.split(line)], env)


def fresh_run(line: str, env: Mapping[str, str] | None = None) -> Cost:
    """`cardsim run` into a new folder, so that every game is played and logged."""
    with tempfile.TemporaryDirectory(dir=".") as folder:
        return cardsim(f"run {line} --json --out {folder}", env)


def summary(ratios: list[float]) -> str:
    return f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


def show(name: str, figures: str) -> None:
    print(f"  {name:<44}{figures}", flush=True)


def run_sections(sections: Mapping[str, Callable[[], None]], description: str | None) -> None:
    """Runs the sections named on the command line, or all, in a scratch folder."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of: {', '.join(sections)}")
    chosen = parser.parse_args().sections or list(sections)
    for name in {*chosen} - {*sections}:
        parser.error(f"there is no section {name!r}")
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for name in chosen:
            print(f"\n{sections[name].__doc__}", flush=True)
            sections[name]()
