"""Writes the files of a new game version. Of a version that has them, it rewrites only the wording.

It also pins each version of a built-in strategy that has no line in `built-ins.json`.
"""

import json

from simulator.games import find_game

from . import BUILT_INS, BUILT_INS_FILE, LOGS, built_in_digests, built_in_key, digest, jsonl, path, text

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
lines = {built_in_key(*one): pinned.get(built_in_key(*one)) or built_in_digests(*one) for one in BUILT_INS}
BUILT_INS_FILE.write_text(json.dumps(lines, indent=2) + "\n", encoding="utf-8")
