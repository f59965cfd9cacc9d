"""Study files: reading one, and writing a study as one."""

import re
import tomllib
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..core.errors import InputError, match_name
from ..core.numerals import without_thousands
from .specs import Source, Spec
from .study import Document, Lineup, Study, parse_study
from .values import MAX_FILE_BYTES, MAX_ITEMS, MAX_KEY_PARTS, MAX_STRING, MAX_WORD, at, refuse_over

BUNDLED = Path(__file__).parent.parent / "studies"
# The closing quotes are optional, so that no text is scanned twice.
_STRING_OR_COMMENT = re.compile(
    r'"""(?:[^"\\]|\\.|"(?!""))*+"{0,5}|"(?:[^"\\\n]|\\.)*+"?'
    r"|'''(?:[^']|'(?!''))*+'{0,5}|'[^'\n]*'?|#.*?$",
    re.DOTALL | re.MULTILINE,
)
_TOO_MUCH = {
    rf"\.(?:[^.\n=,]*+\.){{{MAX_KEY_PARTS - 1}}}": f"A key may have at most {MAX_KEY_PARTS} parts",
    rf"(?<![\w-])[\w-]{{{MAX_WORD + 1}}}": f"A key or a number may have at most {MAX_WORD:,} characters",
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


def _blank(found: re.Match[str]) -> str:
    if found[0][0] != "#":
        refuse_over(len(found[0]), MAX_STRING, "characters in one pair of quotes")
    return "\n" * found[0].count("\n")


def _refuse_before_parsing(text: str, path: Path) -> None:
    """What the TOML parser would take minutes over, or read without a doubt."""
    with at(str(path)):
        bare = _STRING_OR_COMMENT.sub(_blank, text)
        refuse_over(sum(map(bare.count, ".,=")), MAX_ITEMS, "dots, commas and equals signs outside quotes")

    def refuse(found: re.Match[str], why: str) -> None:
        line = bare.count("\n", 0, found.start()) + 1
        raise InputError(f"{path}, line {line}: {why}.")

    for place in re.finditer(r"[^\t\n -~]", bare):
        if unicodedata.category(odd := place[0])[0] in "CZ":
            name = unicodedata.name(odd, "control character").lower()
            what = f"{name} (U+{ord(odd):04X})"
            refuse(place, f"There is a {what}, which may not show. Delete it, or type a space")
    for pattern, limit in _TOO_MUCH.items():
        if found := re.search(pattern, bare):
            refuse(found, limit)
    for found in re.finditer(r"\[([\d\s,]++)\]", bare):
        if mended := without_thousands(found[1], highest=0):
            refuse(
                found,
                f"This list is ambiguous, since a comma separates values. Write [{mended[:200]}] if that is "
                "what you mean. If they are separate values, put a space after every comma",
            )


def _cure(error: Exception, text: str, example: str) -> str:
    place = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1] if place else text.rstrip().rpartition("\n")[2]
    if line.lstrip().startswith("```"):
        return "Delete the lines that start with ```, which only mark code in a page."
    if re.search(r"=\s*[-+]?\d+[,.'’ ]\d|[=,\[]\s*0\d", line) and ".." not in line:
        return (
            "Write numbers with no thousands separator or leading zero, and with a point, as in 1000 or 0.5."
        )
    return f"Put text in straight quotes, as in {example}."


def read_toml(path: Path, kind: str, example: str) -> Document:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of 1 MB for a {kind} file.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    _refuse_before_parsing(text, path)
    try:
        # Fractions stay as typed, so that `games = 100.000` can be told from 100.
        return tomllib.loads(text, parse_float=_Typed)
    except RecursionError:
        raise InputError(f"{path} nests its brackets too deeply to be a {kind}.") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}. {_cure(error, text, example)}") from None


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
        "usual_minutes": study.usual_minutes,
        "target_minutes": study.target_minutes,
        "exploits": study.exploits or None,
        "lineups": [_lineup_document(lineup, study, locate) for lineup in study.lineups],
    }
    return {key: value for key, value in document.items() if value is not None}
