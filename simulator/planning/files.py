"""Study files: reading one, and writing a study as one."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..engine.errors import InputError, match_name
from .specs import Source
from .study import Document, Lineup, Study, parse_study

MAX_FILE_BYTES = 1_000_000
BUNDLED = Path(__file__).parent.parent / "studies"


def bundled_names() -> list[str]:
    return sorted(path.stem for path in BUNDLED.glob("*.toml"))


def find_study(name: str | Path) -> Path:
    path = Path(name).expanduser()
    if path.is_file():
        return path
    if path.suffix or len(path.parts) > 1:
        raise InputError(
            f"There is no study file {path}. The bundled studies are: {', '.join(bundled_names())}."
        )
    return BUNDLED / f"{match_name(str(name), bundled_names(), 'study')}.toml"


def read_study(name: str | Path, overrides: Document) -> Study:
    path = find_study(name)
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of 1 MB for a study file.")
    try:
        # Fractions stay as typed, so that `games = 100.000` can be told from 100.
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"), parse_float=_Typed)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            f'{path} is not valid TOML: {error}. Use straight quotes and ordinary spaces, as in games = "1M".'
        ) from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    return parse_study(overrides, document, path)


class _Typed(float):
    def __init__(self, text: str) -> None:
        self.text = text

    def __str__(self) -> str:
        return self.text


def _lineup_document(lineup: Lineup, study: Study, locate: Callable[[Source], str]) -> dict[str, Any]:
    rules = dict(lineup.rules)
    document = {
        "title": lineup.title,
        "strategies": [
            {"label": spec.label, "strategy": spec.text(locate(spec.source))} for spec in lineup.specs
        ],
        "players": rules.pop("players", None),
        "games": None if study.stops_early else lineup.games,
        "rules": rules,
        "vary": lineup.vary,
        "variants": lineup.variants,
    }
    return {key: value for key, value in document.items() if value}


def study_document(study: Study, locate: Callable[[Source], str]) -> dict[str, Any]:
    """What `parse_study` turns back into this study. `locate` names a strategy or its file."""
    document = {
        "name": study.name,
        "question": study.question or None,
        "game": study.game.name,
        "kind": study.kind,
        "seed": study.seed,
        "seats": study.seats,
        "precision": study.precision,
        "until_decided": study.until_decided or None,
        "margin": study.margin if study.until_decided else None,
        "max_games": study.max_games if study.stops_early else None,
        "seconds_per_turn": study.seconds_per_turn,
        "seconds_per_round": study.seconds_per_round,
        "target_minutes": study.target_minutes,
        "lineups": [_lineup_document(lineup, study, locate) for lineup in study.lineups],
    }
    return {key: value for key, value in document.items() if value is not None}
