"""A user's code is known by every file that it loads and every value that it uses, and leaks none."""

import os
import pickle
import py_compile
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import simulator
from simulator.games import find_game
from simulator.players.fingerprint import fingerprint
from simulator.runs.execute import cluster_pool, cluster_worker
from simulator.runs.store.folder import read_record
from simulator.studies.games import open_game
from simulator.studies.specs import Loader

from .commands import REPOSITORY, games, lose_games, needs_posix, skipbo_file, write

HERE = "import importlib.util, os, sys\nfrom pathlib import Path\nHERE = Path(__file__).parent\n"
PLAIN = "run skipbo -s bot/mine.py -s greedy --rule stock=2 --games 4 --no-jit"
SLOPPY = "if view.turn % {} == 0:\n    return view.legal_move(0)"


def source_of(file="bot/mine.py"):
    return Loader(find_game("skipbo"), Path()).parse(file).source


def held_by(folder):
    return b"\n".join(path.read_bytes() for path in Path(folder).rglob("*") if path.is_file())


BY_PATH = "spec = importlib.util.spec_from_file_location('c', HERE / '{}')\n"
BY_PATH += "config = importlib.util.module_from_spec(spec)\nspec.loader.exec_module(config)"
IMPORTS = [
    ("bot/config.py", "import config"),
    ("bot/lib/deep/config.py", "from lib.deep import config"),
    ("bot/config.py", "config = importlib.import_module('con' + 'fig'.lower())"),
    ("bot/config.py", "sys.path.insert(0, str(HERE))\nconfig = __import__('config')"),
    ("bot/lib/config.py", "sys.path.insert(0, str(HERE / 'lib'))\nimport config"),
    ("lib/config.py", "sys.path.append(str(HERE.parent / 'lib'))\nimport config"),
    (
        "lib/config.py",
        "sys.path.append('lib')\nfrom importlib import import_module as im\nconfig = im('config')",
    ),
    ("on_path/config.py", "import config"),
    ("bot/config.py", BY_PATH.format("config.py")),
    ("lib/config.py", BY_PATH.format("../lib/config.py")),
    ("bot/config.txt", "class config:\n    exec((HERE / 'config.txt').read_text())"),
]


@pytest.mark.parametrize(("helper", "top"), IMPORTS)
def test_an_edit_takes_effect_and_the_run_resumes_however_a_helper_is_found(
    cardsim, monkeypatch, helper, top
):
    skipbo_file("bot/mine.py", "c = config\n" + SLOPPY.format("c.AT"), HERE + top)
    folders, before = [], [*sys.path]
    with monkeypatch.context() as patch:
        patch.setattr(sys, "path", [str(Path("on_path").absolute()), *sys.path])
        for text in ("AT = 9 # was\n", "AT = 9 # now\n", "AT = 1 # now\n"):
            os.utime(write(helper, text), (0, 0))
            folders.append(cardsim(f"{PLAIN} --json").json["out"])
    assert len({read_record(Path(one)).fingerprint for one in folders}) == 3 and sys.path == before
    whole = games(folders[2])
    assert not whole.equals(games(folders[1]))
    assert (b"AT = 1" in held_by(folders[2])) == helper.startswith("bot")
    shutil.rmtree("bot")
    lose_games(folders[2])
    run = Path(folders[2]).absolute()
    monkeypatch.chdir(write("else/where", "").parent)
    assert cardsim("resume --no-jit --json", run).json["new_games"] == 2 and games(run).equals(whole)


def test_bytecode_that_python_keeps_in_a_tree_of_its_own_is_no_part_of_a_strategy(monkeypatch):
    monkeypatch.setattr(sys, "pycache_prefix", str(Path("bytecode").absolute()))
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    skipbo_file("bot/mine.py", "x = config.AT", HERE + BY_PATH.format("config.py"))
    helper = write("bot/config.py", "AT = 9")
    first = source_of()
    py_compile.compile(helper.absolute())
    assert source_of().fingerprint == first.fingerprint
    assert {path.name for path in source_of().file.data.digests} == {"mine.py", "config.py"}


@pytest.mark.parametrize(
    ("body", "top"),
    [
        ("c = config\nx = c.AT", ""),
        ("x = getattr(config, 'AT')", ""),
        ("x = getattr(config, NAME)", "NAME = 'AT'"),
        ("x = read(config)", "def read(module): return module.AT"),
        ("c = config\nx = c.limit()", ""),
        ("c = config.Limits\nx = c.most", ""),
        ("for one in ALL: x = one.most", "ALL = [config.Limits()]"),
        ("c = OWN\nx = c.at", "from types import SimpleNamespace\nOWN = SimpleNamespace(at=config.AT)"),
        ("x = read()", "def make(c):\n    return lambda: c.AT\nread = make(config)"),
        ("x = read()", "def read(*, at=config.AT): return at"),
        ("x = PICK(np.ones(2))", "PICK = (np.sum, np.prod)[config.AT]"),
        ("x = other(view)", "other = builtin('planner', block=bool(config.AT))"),
    ],
)
def test_a_value_from_the_environment_counts_however_it_is_reached(monkeypatch, body, top):
    config = "import os, time\nAT = int(os.environ['AT'])\nBEGAN, FOLDER = time.time(), __file__\n"
    write("bot/config.py", config + "def limit(): return AT\nclass Limits:\n    most = AT\n")
    skipbo_file("bot/mine.py", body, f"import config\n{top}")
    found = []
    for value in "010":
        monkeypatch.setenv("AT", value)
        source = source_of()
        found.append((source.fingerprint, fingerprint(source.strategy)))
    assert found[0] == found[2] and not {*found[0]} & {*found[1]}


@pytest.mark.usefixtures("short_trials")
def test_a_game_and_its_compiled_strategy_follow_an_edit_within_one_process():
    pig = (REPOSITORY / "examples/games/pig.py").read_text(encoding="utf-8")
    write("pig.py", pig.replace("rng.below(6)", "rng.below(getattr(dice, 'SIDES'))") + "\nimport dice\n")
    prints = set()
    for sides in (6, 8):
        write("dice.py", f"SIDES = {sides}")
        prints.add(open_game("pig.py").fingerprint())
    assert len(prints) == 2
    skipbo_file("mine.py", "c = config\n" + SLOPPY.format("c.AT"), "import config")
    runs = []
    for at in (1, 9999):
        write("config.py", f"AT = {at}")
        runs.append(simulator.run("skipbo", ["mine.py", "greedy"], rules={"stock": 10}, games=100))
    rates = [run.summary["tables"][0]["strategies"][0]["win_rate"] for run in runs]
    assert rates[0] < 0.3 and rates[1] == 0.5
    assert (runs[0].folder / "strategies/0-mine/config.py").read_bytes() == b"AT = 1"


def test_a_program_that_is_moved_or_has_other_line_ends_is_the_same():
    write("bot/n.txt", "2\n")
    write("bot/config.py", HERE + "FOLDER = str(HERE)\nAT = int(open(FOLDER + '/n.txt').read())\n")
    skipbo_file("bot/mine.py", "c = config\nx = c.AT", "import config")
    for path in Path(shutil.copytree("bot", "far/away")).iterdir():
        path.write_bytes(path.read_text(encoding="utf-8").replace("\n", "\r\n").encode())
    assert source_of().fingerprint == source_of("far/away/mine.py").fingerprint


def test_two_players_find_their_own_helpers_of_one_name_and_pickle_finds_its_class():
    for name in "ab":
        write(f"{name}/lib/model.py", f"class Model:\n    name = {name!r}")
        top = f"sys.path.append('{name}/lib')\nimport model, pickle\nM = pickle.loads(b'cmodel\\nModel\\n.')"
        skipbo_file(f"{name}/bot/mine.py", "pass", HERE + top)
    found = [source_of(f"{name}/bot/mine.py").strategy.function.__globals__["M"].name for name in "ab"]
    assert found == ["a", "b"]


@pytest.mark.parametrize(
    ("late", "is_saved"),
    [
        ("from rare import AT", True),
        ("AT = importlib.import_module('rare').AT", True),
        ("AT = importlib.import_module('RARE'.lower()).AT", False),
        ("AT = int((HERE / 'rare.txt').read_text())", False),
    ],
)
def test_what_only_a_rare_branch_needs_is_found_on_resuming(cardsim, monkeypatch, late, is_saved):
    write("bot/rare.py", "from rarer import AT")
    write("bot/rarer.py", "AT = 99999")
    write("bot/rare.txt", "99999")
    file = skipbo_file("bot/mine.py", f"if os.environ['RARE']:\n    {late}\n    assert AT == 99999", HERE)
    write(file, file.read_text(encoding="utf-8").replace("@strategy", "@strategy(jit=False)"))
    monkeypatch.setenv("RARE", "")
    cardsim(f"{PLAIN} --out r")
    lose_games("r")
    if is_saved:
        shutil.rmtree("bot")
    monkeypatch.setenv("RARE", "yes")
    assert cardsim("resume r --no-jit --json").json["new_games"] == 2


def test_a_cache_that_a_player_writes_does_not_stop_it_resuming(cardsim):
    top = "CACHE = HERE / 'cache'\nCACHE.read_text() if CACHE.exists() else CACHE.write_text('1')"
    skipbo_file("bot/mine.py", "pass", HERE + top)
    cardsim(f"{PLAIN} --out r")
    assert not [*Path("r").rglob("cache")]
    assert cardsim("resume r --no-jit").status == 0


SECRETS = [
    "bot/.env",
    "home/token.txt",
    "bot/.keys/key.txt",
    "bot/shut.txt",
    "bot/shut/key.txt",
    "bot/link.txt",
]


@needs_posix("modes")
@pytest.mark.parametrize("secret", [*SECRETS, "bot/shut.py"])
def test_a_secret_is_never_copied_or_sent_and_is_needed_in_place(cardsim, monkeypatch, tmp_path, secret):
    monkeypatch.setenv("HOME", str(tmp_path))
    path = write("home/target" if "link" in secret else secret, "KEY = 'hunter2'")
    read = "from shut import KEY" if secret.endswith(".py") else f"KEY = (HERE / '../{secret}').read_text()"
    skipbo_file("bot/mine.py", "x = len(KEY)", HERE + read)
    if "link" in secret:
        Path(secret).symlink_to(path.absolute())
    for shut in Path("bot").glob("shut*"):
        shut.chmod(0o700)
    assert "is not copied" in cardsim(f"{PLAIN} --out r").err
    parcel = cluster_pool._parcel(read_record(Path("r")).strategies[0], source_of())
    assert b"hunter2" not in held_by("r") + pickle.dumps(parcel) and bytes(tmp_path) not in held_by("r")
    loaded = cluster_worker._load_strategy(find_game("skipbo"), parcel, "w")
    assert loaded.fingerprint == parcel.saved.fingerprint
    lose_games("r")
    assert cardsim("resume r --no-jit").status == 0 and b"hunter2" not in held_by("r")
    for harm, words in ((lambda: write(path, "KEY = 'other'"), "has changed"), (path.unlink, "is missing")):
        harm()
        for line in ("resume r", "replay r --deal 0"):
            outcome = cardsim(f"{line} --no-jit")
            assert outcome.status == 2 and f"{secret} {words}" in outcome.err


@needs_posix("umask")
def test_a_strict_umask_makes_no_file_a_secret():
    script = "import os; os.umask(0o077); from simulator.cli.main import main; main()"
    write("bot/n.txt", "2").chmod(0o600)
    skipbo_file("bot/mine.py", "pass", HERE + "open(HERE / 'n.txt').close()").chmod(0o600)
    subprocess.run(
        [sys.executable, "-c", script, *PLAIN.split(), "--out", "r"], check=True, capture_output=True
    )
    assert Path("r/strategies/0-mine/n.txt").stat().st_mode & 0o077 == 0
    shutil.rmtree("bot")
    assert simulator.replay("r", deal=0, jit=False).events[-1]["event"] == "result"
