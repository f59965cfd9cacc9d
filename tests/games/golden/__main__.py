"""Writes the files of a new game version. Of a version that has them, it rewrites only the wording."""

import json

from simulator.games import find_game

from . import LOGS, digest, jsonl, path, text

for game, tables in LOGS.items():
    if not path(game, ".json").exists():
        columns = list(find_game(game).columns)
        digests = {name: digest(table, columns) for name, table in tables.items()}
        path(game, ".json").write_text(json.dumps({"columns": columns, "digests": digests}, indent=2) + "\n")
        path(game, ".jsonl").write_text(jsonl(game))
    path(game, ".txt").write_text(text(game))
