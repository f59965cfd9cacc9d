"""The manual works as written, and lists all that is public."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import simulator
from simulator import santoska, skipbo
from simulator.planning.files import bundled_names

from .commands import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
EXAMPLES = sorted((REPOSITORY / "examples").glob("*/*.py"))


def page(name):
    [path] = [path for path in PAGES if path.stem == name]
    return path.read_text(encoding="utf-8")


def quoted_names(text):
    return {name for quote in re.findall(r"`([^`\n]+)`", text) for name in re.findall(r"[\w-]+", quote)}


def output_of(command, cardsim):
    program, *words = shlex.split(command)
    if program == "python":
        return subprocess.run([sys.executable, *words], check=True, capture_output=True, text=True).stdout
    outcome = cardsim("", *words)
    assert outcome.status == 0, outcome.err
    return outcome.out


@pytest.mark.parametrize("name", ["README", "tutorial", "strategy-api", "commands", "studies", "python"])
def test_a_page_can_be_followed(name, cardsim):
    """A block with a file name is saved. In a console block, what follows a command is part of its output."""
    commands = 0
    for kind, file, text in re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", page(name), re.MULTILINE | re.DOTALL):
        if file:
            Path(file).write_text(text, encoding="utf-8")
        elif kind == "python":
            assert any(text in path.read_text(encoding="utf-8") for path in Path().glob("*.py"))
        for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:] if kind == "console" else ():
            command, _, shown = step.partition("\n")
            assert shown.strip("\n").removesuffix("...") in output_of(command, cardsim)
            commands += 1
    assert commands


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_has_no_fault_and_beats_greedy(path):
    game = path.parent.name
    simulator.check(game, path)
    [table] = simulator.run(game, [path, "greedy"], games="10k").summary["tables"]
    assert table["strategies"][0]["low"] > 0.5
    assert path.relative_to(REPOSITORY).as_posix() in page("strategy-api")


@pytest.mark.parametrize(("game", "title"), [(skipbo, "Skip-Bo"), (santoska, "Santoska")])
def test_the_api_page_lists_every_name_and_accessor(game, title):
    text = page("strategy-api")
    assert {*game.__all__} <= quoted_names(text)
    tables = [
        text.partition(head)[2].partition("\n#")[0] for head in ("# The view in any", f"# The {title} view")
    ]
    accessors = [name for name in dir(game.View) if name[0] != "_" and name != "STATE"]
    assert sorted(re.findall(r"^\| `(\w+)[`(]", "".join(tables), re.MULTILINE)) == accessors


def test_the_python_page_lists_every_name():
    assert {*simulator.__all__} <= quoted_names(page("python"))


def test_every_command_flag_and_study_is_listed(cardsim):
    listed = quoted_names(page("commands") + page("replay"))
    commands = re.findall(r"^  (\w+)  ", cardsim("--help").out, re.MULTILINE)
    assert "tune" in commands
    for command in commands:
        flags = re.findall(r"--[a-z][\w-]+", cardsim(f"{command} --help").out.partition("Options:")[2])
        assert {command, *flags} <= listed
    assert {*bundled_names()} <= quoted_names(page("studies"))


@pytest.mark.parametrize("path", [*PAGES, REPOSITORY / "training/README.md"], ids=lambda path: path.stem)
def test_links_lead_somewhere(path):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", path.read_text(encoding="utf-8")):
        target = path.parent / file if file else path
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings], file
