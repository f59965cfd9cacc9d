"""The manual works as written, and lists all that is public."""

import inspect
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import simulator
from simulator import kit, santoska, skipbo
from simulator.core.cards.facades import facades_of
from simulator.core.hook_files import DECLARED, TAKES
from simulator.core.tabletop import HookPoints, with_base_moves
from simulator.studies.files import bundled_names
from simulator.studies.games import open_game
from simulator.user_rules.turns import STEPS

from .commands import REPOSITORY

PAGES = {
    path.relative_to(REPOSITORY).as_posix(): path.read_text(encoding="utf-8")
    for pattern in ("*.md", "docs/**/*.md", "training/*.md")
    for path in sorted(REPOSITORY.glob(pattern))
}
EXAMPLES = sorted((REPOSITORY / "examples").glob("*/*.py"))
STRATEGIES = [path for path in EXAMPLES if path.parent.name in ("skipbo", "santoska")]


def page(name):
    [text] = [text for path, text in PAGES.items() if Path(path).stem == name]
    return text


def section(name, heading):
    return page(name).partition(f"# {heading}\n")[2].partition("\n#")[0]


def quoted_names(text):
    return {name for quote in re.findall(r"`([^`\n]+)`", text) for name in re.findall(r"[\w-]+", quote)}


def rows_under(name, heading):
    """The cells of each row that starts with code and is no header, up to the next heading."""
    rows = re.findall(r"^\| `.*$(?!\n\|-)", section(name, heading), re.MULTILINE)
    return [row.split("|")[1:-1] for row in rows]


def names_under(name, heading):
    """The names that head a row or an item of a list, up to the next heading."""
    heads = re.findall(r"^[|-] ((?:`[^`]+`,?\s*)+)[:|](?!.*\n\|-)", section(name, heading), re.MULTILINE)
    return quoted_names(" ".join(heads))


def members(kind):
    return {name for name in dir(kind) if name[0] != "_" and name != "STATE"}


def as_called(name, member):
    """As the manual writes it: `name(first, second=0)`, or only the name of a property."""
    if isinstance(member, property):
        return f"`{name}`"
    _, *arguments = inspect.signature(member).parameters.values()
    return f"`{name}({', '.join(str(one.replace(annotation=one.empty)) for one in arguments)})`"


def output_of(command, cardsim):
    program, *words = shlex.split(command)
    if program == "python":
        return subprocess.run([sys.executable, *words], check=True, capture_output=True, text=True).stdout
    outcome = cardsim("", *words)
    assert outcome.status == 0, outcome.err
    return outcome.out


@pytest.mark.parametrize(
    "path",
    [
        pytest.param(path, marks=[pytest.mark.slow] * (path != "README.md"))
        for path, text in PAGES.items()
        if "```console" in text
    ],
)
def test_a_page_can_be_followed(path, cardsim, monkeypatch):
    """A block with a file name is saved. In a console block, what follows a command is part of its output.

    `...` stands for any text.
    """
    commands = 0
    monkeypatch.delenv("CARDSIM_EFFORT")
    for kind, file, text in re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", PAGES[path], re.MULTILINE | re.DOTALL):
        if file:
            Path(file).write_text(text, encoding="utf-8")
        elif kind == "python":
            assert any(text in saved.read_text(encoding="utf-8") for saved in Path().glob("*.py"))
        for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:] if kind == "console" else ():
            command, _, shown = step.partition("\n")
            pattern = ".*".join(map(re.escape, shown.strip("\n").split("...")))
            output = output_of(command, cardsim)
            assert re.search(pattern, output, re.DOTALL), f"{command} printed:\n{output}"
            commands += 1
    assert commands


@pytest.mark.slow
@pytest.mark.parametrize("path", STRATEGIES, ids=lambda path: path.stem)
def test_an_example_has_no_fault_and_beats_greedy(path):
    game = path.parent.name
    simulator.check(game, path)
    [table] = simulator.run(game, [path, "greedy"], games="10k").summary["tables"]
    assert table["strategies"][0]["low"] > 0.5
    assert path.relative_to(REPOSITORY).as_posix() in page("strategies")


@pytest.mark.parametrize(("game", "title"), [(skipbo, "Skip-Bo"), (santoska, "Santoska")])
def test_the_api_page_lists_every_name_and_accessor(game, title):
    text = page("strategies")
    for_rules = names_under("rules", "A rule file")
    assert {*game.__all__} <= quoted_names(text) | for_rules
    tables = [
        text.partition(head)[2].partition("\n#")[0] for head in ("# The view in any", f"# The {title} view")
    ]
    accessors = [name for name in dir(game.View) if name[0] != "_" and name != "STATE"]
    assert sorted(re.findall(r"^\| `(\w+)[`(]", "".join(tables), re.MULTILINE)) == accessors


def test_every_member_of_a_world_is_listed():
    listed = {row[0].strip() for row in rows_under("strategies", "Looking ahead")}
    expected = {as_called(name, getattr(kit.World, name)) for name in members(kit.World)}
    assert listed == expected | {"`current_view`", "`view_of(seat)`"}


def test_every_name_of_the_kit_is_listed():
    listed = names_under("rules", "A game's file")
    assert {*kit.__all__, *inspect.signature(kit.Game).parameters} <= listed | quoted_names(page("cards"))
    for _, zone in facades_of(open_game(REPOSITORY / "examples/games/hearts.py").zones, True):
        assert members(getattr(zone, "ITEM", None) or zone) - {"ITEM"} <= quoted_names(page("cards"))
    scene = names_under("rules", "The scene")
    assert {*kit.Layout.__members__, *kit.Zone._fields} <= scene
    assert members(kit.Random) <= quoted_names(page("strategies"))


def test_every_hook_is_listed_with_what_it_may_take():
    rules, games = (
        {row[0].strip(" `"): quoted_names(row[1]) for row in rows_under("rules", heading)}
        for heading in ("Hooks", "Hooks of a game")
    )
    assert rules | games == {kind: {*arguments} for kind, arguments in TAKES.items() if kind != "when"}
    assert {*rules} == members(kit.rule)
    assert {*games, "strategy"} == members(kit.Game("Any", kit.State)) - {*rules}
    assert names_under("rules", "Arguments") == {"table", *DECLARED}.union(*TAKES.values())


@pytest.mark.parametrize(
    ("game", "heading"),
    [(kit, "The table in any game"), (skipbo, "The Skip-Bo table"), (santoska, "The Santoska table")],
    ids=["any", "skipbo", "santoska"],
)
def test_every_member_of_a_table_is_listed_with_its_arguments(game, heading):
    table = with_base_moves(HookPoints(game.Tabletop, None, None, None, None), STEPS)
    in_any_view = names_under("strategies", "The view in any game")
    known = in_any_view if game is kit else {*members(game.View), *members(kit.Tabletop), "make"}
    expected = [as_called(name, getattr(table, name)) for name in members(table) - known]
    assert sorted(row[0].strip() for row in rows_under("rules", heading)) == sorted(expected)


@pytest.mark.parametrize("name", ["rules", "games"])
def test_every_example_rule_and_game_is_listed(name):
    listed = re.findall(rf"/examples/{name}/(\w+)\.py\)", section("rules", "Examples"))
    assert sorted(listed) == sorted(path.stem for path in EXAMPLES if path.parent.name == name)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "kind"),
    [
        ("skipbo", "rule"),
        ("santoska", "rule"),
        ("duel.py", "rule"),
        ("duel.py", "strategy"),
        ("game", "strategy"),
    ],
)
def test_the_commands_at_the_top_of_a_starter_work(game, kind, cardsim):
    simulator.new("game", "duel.py")
    opening = simulator.new(game, "mine.py", kind).read_text(encoding="utf-8").split('"""')[1]
    commands = re.findall(r"^    (cardsim(?: \S+)+)", opening, re.MULTILINE)
    assert len(commands) >= 2
    for command in commands:
        output_of(command + " --games 1k" * (command.split()[1] in ("run", "compare")), cardsim)


def test_the_python_page_lists_every_name():
    assert {*simulator.__all__} <= quoted_names(page("python"))


def test_every_command_flag_and_study_is_listed(cardsim):
    listed = quoted_names(page("commands") + page("replay") + page("advice"))
    commands = re.findall(r"^  (\w+)  ", cardsim("--help").out, re.MULTILINE)
    assert "tune" in commands
    for command in commands:
        flags = re.findall(r"--[a-z][\w-]+", cardsim(f"{command} --help").out.partition("Options:")[2])
        assert {command, *flags} <= listed
    assert {*bundled_names()} <= quoted_names(section("commands", "Study files"))


def anchors(text):
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("path", PAGES)
def test_links_lead_to_one_place(path):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", PAGES[path]):
        target = (REPOSITORY / path).parent / file if file else REPOSITORY / path
        assert target.exists(), file
        if anchor:
            assert anchors(target.read_text(encoding="utf-8")).count(anchor) == 1, f"{file}#{anchor}"


def test_the_index_leads_to_every_page():
    linked = {f"docs/{file}" for file in re.findall(r"\]\(([^)#]+)", PAGES["docs/README.md"])}
    assert {path for path in PAGES if path.startswith("docs/")} - linked == {"docs/README.md"}


def test_the_pages_that_the_source_names_exist():
    folders = ("simulator", "strategies", "reports", "examples", "benchmarks", "training", "tests")
    patterns = [
        "Makefile",
        *(f"{folder}/**/*.{kind}" for folder in folders for kind in ("py", "txt", "toml")),
    ]
    text = "".join(path.read_text(encoding="utf-8") for one in patterns for path in REPOSITORY.glob(one))
    named = {*re.findall(r"docs/[\w/-]+\.md", text)}
    assert named
    assert named <= {*PAGES}
