"""Study files: reading one, and writing a study as one."""

import re
import tomllib
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..core.errors import InputError, match_name
from ..core.options import without_thousands
from .specs import Source, Spec
from .study import Document, Lineup, Study, parse_study
from .values import MAX_FILE_BYTES, MAX_KEY_PARTS, MAX_WORD

BUNDLED = Path(__file__).parent
_KEY_PART = r"""\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""  # with the dot before it
_TOO_MUCH = {
    f"(?:{_KEY_PART}){{{MAX_KEY_PARTS}}}": f"A key may have at most {MAX_KEY_PARTS} parts",
    rf"(?<![\w\\-])[\w-]{{{MAX_WORD + 1}}}": f"A key or a number may have at most {MAX_WORD:,} characters",
}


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


def _doubts(text: str) -> dict[int, str]:
    """By its place, what tomllib would take minutes over or misread, if it stands outside quotes."""
    doubts = {
        found.start(): why for pattern, why in _TOO_MUCH.items() for found in re.finditer(pattern, text)
    }
    for found in re.finditer(r"\[([\d\s,]++)\]", text):
        if plain := without_thousands(found[1], highest=0):
            doubts[found.start()] = (
                f"This list is ambiguous, since a comma separates values. Write [{plain[:200]}] if that is "
                "what you mean. If they are separate values, put a space after every comma"
            )
    return doubts


def _explained(error: ValueError, text: str, doubts: Mapping[int, str], example: str) -> str:
    """What follows the file's name."""
    place = re.search(r"at line (\d+), column (\d+)", str(error))
    lines = text.rstrip("\n").split("\n")
    number, column = (int(place[1]), int(place[2])) if place else (len(lines), 1)
    line = lines[min(number, len(lines)) - 1]
    if why := place and doubts.get(sum(len(one) + 1 for one in lines[: number - 1]) + column - 1):
        return f", line {number}: {why}."
    for odd in re.split("[\"'#]", line[column - 1 :])[0]:
        if odd != "\t" and not odd.isprintable():
            what = f"{unicodedata.name(odd, 'control character').lower()} (U+{ord(odd):04X})"
            return f", line {number}: There is a {what}, which may not show. Delete it, or type a space."
    cure = f"Put text in straight quotes, as in {example}."
    if line.lstrip().startswith("```"):
        cure = "Delete the lines that start with ```, which only mark code in a page."
    elif re.search(r"=\s*[-+]?\d+[,.'’ ]\d|[=,\[]\s*0\d", line) and ".." not in line:
        cure = (
            "Write numbers with no thousands separator or leading zero, and with a point, as in 1000 or 0.5."
        )
    return f" is not valid TOML: {error}. {cure}"


def read_toml(path: Path, kind: str, example: str) -> Document:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of 1 MB for a {kind} file.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    doubts = _doubts(text)
    try:
        if doubts:  # a question mark is an error everywhere but in quotes or a comment
            tomllib.loads("".join("?" if place in doubts else letter for place, letter in enumerate(text)))
        # Fractions stay as typed, so that `games = 100.000` can be told from 100.
        return tomllib.loads(text, parse_float=_Typed)
    except RecursionError:
        raise InputError(f"{path} nests its brackets too deeply to be a {kind}.") from None
    except ValueError as error:
        raise InputError(f"{path}{_explained(error, text, doubts, example)}") from None


def read_study(name: str | Path, overrides: Document) -> Study:
    path = find_study(name)
    return parse_study(overrides, read_toml(path, "study", 'games = "1M" or stock = "10..30"'), path)


class _Typed(float):
    def __init__(self, text: str) -> None:
        self.text = text

    def __str__(self) -> str:
        return self.text


def _lineup_document(lineup: Lineup, study: Study, locate: Callable[[Source], str]) -> dict[str, Any]:
    def entries(specs: Sequence[Spec]) -> list[dict[str, str]]:
        return [{"label": spec.label, "strategy": spec.text(locate(spec.source))} for spec in specs]

    rules, newcomers = dict(lineup.rules), len(lineup.specs) - lineup.against
    document = {
        "title": lineup.title,
        "strategies": entries(lineup.specs[:newcomers]),
        "against": entries(lineup.specs[newcomers:]),
        "players": rules.pop("players", None),
        "games": None if study.stops_early else lineup.games,
        "rules": rules,
        "vary": lineup.vary,
        "variants": lineup.variants,
    }
    return {key: value for key, value in document.items() if value}


def study_document(study: Study, locate: Callable[[Source], str]) -> dict[str, Any]:
    """What `parse_study` turns back into this study. `locate` names a strategy or its file."""
    document = vars(study) | {
        "game": study.game.name,
        "margin": study.margin if study.until_decided else None,
        "max_games": study.max_games if study.stops_early else None,
        "lineups": [_lineup_document(lineup, study, locate) for lineup in study.lineups],
        "unloadable": None,
        "learned": None,
    }
    return {key: value for key, value in document.items() if value is not None and value is not False}
