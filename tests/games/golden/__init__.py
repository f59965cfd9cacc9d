"""Games pinned for each version of the rules kernels. `python -m tests.games.golden` writes the files."""

import hashlib
import json
from pathlib import Path

from simulator.games import find_game
from simulator.loading.strategies import LEARNER, SEARCHER, installed_names, installed_strategy

from ..tables import Table, rows_of

GREEDY, MIXED = ["greedy"] * 2, ["greedy", "random"]
NAMES = ["Ada", "Ben"]
DEALS = range(200)

REPLAYS = {
    "skipbo": Table(
        "skipbo", GREEDY, {"stock": 7, "hand": 3, "top_rank": 6, "copies": 4, "wilds": 3}, [{}, {"slip": 0.2}]
    ),
    "santoska": Table(
        "santoska",
        GREEDY,
        {"limit": 20, "columns": 2, "stopper_penalty": 5},
        [{"forget": 0.1}, {"slip": 0.2}],
    ),
}

LOGS = {
    "skipbo": {
        "usual": Table("skipbo", GREEDY),
        "random": Table("skipbo", ["random"] * 3, {"stock": 10}, seed=2**62),
        "six": Table("skipbo", GREEDY * 3, {"stall_winner": "smallest_stock", "stock": 22}),
        "strict": Table(
            "skipbo", MIXED, {"discard_wilds": False, "wild_on_wild": False, "forced_ones": True}
        ),
        "partners": Table("skipbo", GREEDY + MIXED, {"teams": True, "stock": 8, "target_score": 200}),
        "piles": Table(
            "skipbo",
            MIXED,
            {"hand": 7, "build_piles": 2, "discard_piles": 6, "top_rank": 9, "copies": 10, "wilds": 5}
            | {"refill": False, "recycle": "at_once", "max_turns": 60},
        ),
        "traits": Table("skipbo", GREEDY, traits=[{"slip": 0.1}, {"handicap": 7}]),
    },
    "santoska": {
        "usual": Table("santoska", GREEDY),
        "random": Table("santoska", ["random"] * 3, seed=2**62),
        "eight": Table("santoska", GREEDY * 4, {"levels": 3, "same_suit": True}),
        "slow calls": Table(
            "santoska", MIXED, {"arriba_costs_turn": True, "stop_costs_turn": True, "max_turns": 12}
        ),
        "quick stop": Table(
            "santoska", MIXED * 2, {"stop_anywhere": True, "last_turn": False, "stopper_penalty": 10}
        ),
        "deck": Table(
            "santoska",
            GREEDY * 2,
            {"levels": 4, "columns": 5, "values": tuple(range(13)), "copies": 6, "santos": 12}
            | {"limit": 200, "exact_win": False, "elimination": False, "max_rounds": 8},
        ),
        "traits": Table(
            "santoska",
            GREEDY * 2,
            traits=[
                {"slip": 0.1},
                {"forget": 0.1, "slip": 0.05},
                {"span": 3},
                {"handicap": 20, "span": 9, "forget": 0.02},
            ],
        ),
    },
}

# The players and rules with which each built-in meets greedy. They reach all of champion's scorers.
CONTESTS = {
    "skipbo": [(2, {}), (3, {"stock": 10}), (4, {"stock": 8, "teams": True, "hand": 6})],
    "santoska": [(2, {}), (4, {"levels": 3, "same_suit": True})],
}
# The learner is pinned by its weights, in its own tests.
BUILT_INS = [
    (game, name) for game in CONTESTS for name in installed_names(find_game(game)) if name != LEARNER
]
BUILT_INS_FILE = Path(__file__).with_name("built-ins.json")


def path(game, suffix):
    return Path(__file__).with_name(f"{game}-v{find_game(game).version}{suffix}")


def digest(table, columns, deals=DEALS):
    """Of the named columns alone, so that the log may gain others."""
    rows = [[row[name] for name in columns] for row in rows_of(table.log(deals))]
    return hashlib.sha256(json.dumps(rows).encode()).hexdigest()[:16]


def built_in_key(game, name):
    return f"{game} {name} v{installed_strategy(find_game(game), name).version}"


def built_in_digests(game, name):
    columns = json.loads(path(game, ".json").read_text(encoding="utf-8"))["columns"]
    deals = range(2) if name == SEARCHER else DEALS
    tables = (Table(game, [name] + ["greedy"] * (players - 1), rules) for players, rules in CONTESTS[game])
    return " ".join(digest(table, columns, deals) for table in tables)


def jsonl(game):
    return "".join(json.dumps(event) + "\n" for event in REPLAYS[game].record()[0])


def text(game):
    return "".join(line + "\n" for line in REPLAYS[game].story(names=NAMES).lines())
