"""Writes the files of a new game version. Of a version that has them, it rewrites only the wording.

It also pins each built-in strategy that has no line in `built-ins.json`. An entry of a `released.json`
is vouched for again if its pinned games are still played, and is otherwise dropped.
"""

import json

from simulator.engine.loading.catalogue import installed_strategy
from simulator.engine.players.fingerprint import fingerprint
from simulator.engine.players.released import as_released, file_for
from simulator.games import find_game

from . import BUILT_INS, BUILT_INS_FILE, LOGS, built_in_digests, digest, jsonl, path, text

for game, tables in LOGS.items():
    if not path(game, ".json").exists():
        columns = list(find_game(game).columns)
        digests = {name: digest(table, columns) for name, table in tables.items()}
        path(game, ".json").write_text(
            json.dumps({"columns": columns, "digests": digests}, indent=2) + "\n", encoding="utf-8"
        )
        path(game, ".jsonl").write_text(jsonl(game), encoding="utf-8")
    path(game, ".txt").write_text(text(game), encoding="utf-8")

pinned = json.loads(BUILT_INS_FILE.read_text(encoding="utf-8"))
lines = {
    f"{game} {name}": pinned.get(f"{game} {name}") or built_in_digests(game, name) for game, name in BUILT_INS
}
BUILT_INS_FILE.write_text(json.dumps(lines, indent=2) + "\n", encoding="utf-8")

for game, name in BUILT_INS:
    strategy = installed_strategy(find_game(game), name)
    if as_released(strategy.function):
        entries = json.loads(file_for(strategy.function).read_bytes())
        entries[name]["vouches_for"] = fingerprint(strategy)
        if built_in_digests(game, name) != pinned.get(f"{game} {name}"):
            del entries[name]
        file_for(strategy.function).write_bytes(json.dumps(entries, indent=1).encode() + b"\n")
