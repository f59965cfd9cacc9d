"""Tells whether `study.json` is as it was written. An edit would give old games new labels."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from ...studies.tables import Table

# These say nothing of the games, so they may be edited.
_FREE_KEYS = ("name", "question", "seconds_per_turn", "seconds_per_round", "usual_minutes", "target_minutes")


def checksum(data: Mapping[str, Any]) -> str:
    """Of the parsed file, so that its layout does not matter."""
    study = {key: value for key, value in data["study"].items() if key not in _FREE_KEYS}
    text = json.dumps({**data, "study": study, "checksum": None}, default=vars, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


def _plain(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value


def follows_from(table: Table, study: Mapping[str, Any]) -> bool:
    """For a record with no checksum: whether its `study` section says what this table does."""
    lineup = study["lineups"][table.lineup]
    variant = {} if table.variant is None else lineup["variants"][table.variant]
    asked = {"players": lineup.get("players", table.players), **lineup.get("rules", {})}
    asked |= {**table.varied, **variant}
    played = {"players": table.players, **table.rules}
    return (
        all(_plain(played.get(key, value)) == _plain(value) for key, value in asked.items())
        and all(_plain(value) in lineup["vary"][key] for key, value in table.varied.items())
        and {one.label for one in table.entrants} <= {one["label"] for one in lineup["strategies"]}
        and table.deals == -(-(study.get("max_games") or lineup["games"]) // len(table.seatings))
    )
