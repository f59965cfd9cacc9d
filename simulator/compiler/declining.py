"""The compiler's ways of saying no, in the author's terms and at the author's line. It imports no numba."""

import hashlib
import linecache
import re
import threading
import traceback
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType

from ..core.errors import StrategyError
from ..players.dependencies import codes_in
from ..players.fingerprint import frozen_form
from ..players.places import place
from ..players.vetting import WRITE_TO_VIEW

STOP = "cardsim_stop"  # the symbol of `note_stop`
WRITTEN = "__written__"  # among the globals of a rewritten function, this names the author's own
_stops = threading.local()
_labelled: dict[str, CodeType] = {}  # the latest with each label
_CONSTANT = "a tuple or a global list, dict or array cannot be changed. Keep what changes in a Memory"
_PLAIN_WORDS = {
    r"require_move|Can't unify return type(?s:.*)Move": (
        "every path through a strategy must return a move made by one of the game's helpers"
    ),
    r"(?:lowering|setattr)[^\n]*(?:\bView|Rules)\b": WRITE_TO_VIEW,
    r"make_move": "a move takes whole numbers; use // and not / to divide",
    r"Unknown attribute '(\w+)' of type View": r"the view has no `\1`. See docs/reference/strategies.md",
    r"Unknown attribute '(\w+)' of type Tabletop": r"the table has no `\1`. See docs/reference/rules.md",
    r"Unknown attribute '(\w+)' of type (Pile|Hand)\b": r"a \2 has no `\1` here. See docs/reference/cards.md",
    r"Unknown attribute '(\w+)' of type Row\b": r"this is several zones. Say which, as in `[seat].\1`",
    r"Unknown attribute '\w+' of type _Counts": "cards go to one zone, such as state.hand[seat]",
    r"Untyped global name '(\w+)'.*\.Deck'": r"the Deck `\1` has no such card, or the name is not fixed",
    r"'(\w+)' (?:of type|was not found in) [Rr]ecord": r"the memory or state declares no `\1`",
    r"Invalid use of (?:int64|bool) with parameters": "a number is called like a function; drop the ()",
    r"Untyped global name 'GameView'": "`simulator.observe` serves only a `@strategy(jit=False)`",
    r"Untyped global name '(\w+)'.*'dict'": (
        r"the dict `\1` may hold numbers, text and lists of them, and is read where it is named: "
        "it cannot be changed or passed on"
    ),
    r"Untyped global name '(\w+)'": (
        r"`\1` is not a number, a plain function, a NumPy array, or a list or tuple of numbers"
    ),
    r"Untyped global name": "a list of dicts can be read only at a fixed place, as in TABLE[0]",
    r"NameError: (name '\w+' is not defined)": r"\1",
    r"Variable '(\w+)\S*' is not defined": r"`\1` is read above the line that sets it. Set it earlier",
    r"setitem\((?:readonly array|\w*Tuple)|'(?:append|pop|remove|add|sort)' of type \w*Tuple": _CONSTANT,
    r"Unknown attribute '(\w+)' of type Module\(<module '([\w.]+)'": r"`\2.\1` is not among what compiles",
    r"Unknown attribute '(\w+)' of type (.*)": r"«\2» has no `\1` in compiled code",
    r"UNPACK_EX": "a starred name does not compile. Use a slice",
    r"imprecise type: list": "nothing is ever put in this empty list, so its type is unknown",
    r"Cannot unify (.*) and (.*) for '([^\W\d]\w*)": r"`\3` holds «\1» on one path and «\2» on another",
    r"Can't unify return type(?s:.*?)type '(.*)'(?s:.*?)type '(.*)'": r"this returns «\1» and also «\2»",
    r">>> (?:static_)?[gs]etitem\(.*, float64": "an index must be a whole number; use // or int()",
    r">>> (\w+)\((?:View|Random|Tabletop), .*float64": r"`\1` needs a whole number; use // or int()",
    r">>> (\w+)\((?:View|Random)\b": r"`\1` takes other arguments. See docs/reference/strategies.md",
    r">>> (\w+)\(Tabletop\b": r"`\1` takes other arguments. See docs/reference/rules.md",
    r"Invalid use of getiter with parameters \((.*)\)": r"«\1» cannot be looped over",
    r">>> (\w+)\((.*)\)": r"`\1` does not work on «\2»",
}
_TYPE_WORDS = {
    r"Literal\[int\]|u?int\d+": "a whole number",
    r"float\d+": "a float",
    r"(Literal\[)?bool": "a bool",
    r"none": "None",
    r"Move": "a move",
    r"\w*Tuple": "a tuple",
    r"(reflected )?list|LiteralList": "a list",
    r"(readonly )?array": "an array",
    r"unicode_type|Literal\[str\]": "text",
    r"OptionalType": "a value that may be None",
}
_NOISE = re.compile(r"Failed in |During: |There are \d+ candidate")
# The call of a user's accessor is not to blame if the fault lies within it.
_OWN_ACCESSOR = re.compile(r">>> (\w+)\(View\b(?=(?s:.*)def \1\((?!self))")
_PLACE = re.compile(r'(?:File "|" at |Raised from )([^"\n]+?)(?:", line | \()(\d+)')


class NotCompilable(StrategyError):
    """The code may be sound Python, but cannot be compiled with that meaning. The message names its line."""


def quoted(file: str, line: int) -> str:
    linecache.checkcache(file)
    return f"{file}, line {line}:\n    {linecache.getline(file, line).strip()}\n"


def declined(file: str, line: int, reason: str) -> NotCompilable:
    return NotCompilable(f"{quoted(file, line)}this cannot be compiled: {reason}.")


@cache
def label_of(function: FunctionType) -> str:
    """A digest of its code. Stops name their line from it, so moving a function compiles nothing again."""
    own, file = function.__code__, Path(function.__code__.co_filename).name
    names = [(one.co_names, one.co_varnames, one.co_freevars, one.co_argcount) for one in codes_in(own)]
    steps = [(one.co_code, frozen_form(one.co_consts), one.co_linetable) for one in codes_in(own)]
    label = hashlib.sha256(repr((file, own.co_qualname, names, steps)).encode()).hexdigest()
    _labelled[label] = own
    return label


def stop_text(function: FunctionType, line: int, reason: str) -> str:
    return f"{label_of(function)} {line - function.__code__.co_firstlineno} {reason}"


def note_stop(text: bytes) -> None:
    """Compiled code calls this before it stops at an operation that it cannot do as Python would."""
    _stops.text = text.decode()


def why_stopped(suspects: Iterable[FunctionType] = ()) -> str:
    """The place and cause of this thread's last such stop, if there has been one since it last asked.

    Copies of a function share its machine code, so one among the `suspects` is named first.
    """
    if not (text := vars(_stops).pop("text", "")):
        return ""
    label, offset, reason = text.split(" ", 2)
    code = next((one.__code__ for one in suspects if label_of(one) == label), _labelled[label])
    return f"{Path(code.co_filename).name}, line {code.co_firstlineno + int(offset)}: {reason}"


def _types_in_words(types: re.Match[str]) -> str:
    text = types[1]
    while (outer := re.sub(r"\([^()]*\)|<[^<>]*>", "", text)) != text:
        text = outer
    words = (
        next((words for pattern, words in _TYPE_WORDS.items() if re.match(pattern, name)), name)
        for name in text.split(", ")
    )
    return " and ".join(words)


def _reason(message: str) -> str:
    message = _OWN_ACCESSOR.sub("", message)
    for pattern, words in _PLAIN_WORDS.items():
        if found := re.search(pattern, message):
            return re.sub("«(.*?)»", _types_in_words, found.expand(words))
    opening = re.split(r'File "|There are \d+ candidate|Raised from', message)[0]
    lines = [line.strip() for line in opening.splitlines() if line.strip() and not _NOISE.match(line.strip())]
    return re.sub(r" at 0x\w+|·\d+", "", " ".join(lines[:4]))[:400].rstrip(". ")


def _place(functions: Sequence[FunctionType], message: str, error: Exception) -> str:
    """The innermost. Where numba fails without naming one, the step that failed still knows its own."""
    own = {Path(function.__code__.co_filename).resolve() for function in functions}
    steps = [frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__)]
    unnamed = [(at.filename, at.line) for step in reversed(steps) if (at := getattr(step, "loc", None))]
    for name, line in (*_PLACE.findall(message), *unnamed):
        if (path := Path(name).resolve()) in own:  # numba's may be relative
            return quoted(str(path), int(line))
    return f"{place(functions[0])}: "


def complaint(functions: Sequence[FunctionType], error: Exception) -> StrategyError:
    """`functions` are the author's, the chief one first. Plain Python would not excuse a forbidden write."""
    message = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    reason = _reason(message) or "it gives no reason. Write this line in a plainer way"
    kind = StrategyError if reason in (_CONSTANT, WRITE_TO_VIEW) else NotCompilable
    return kind(f"{_place(functions, message, error)}numba cannot compile this: {reason}.")
