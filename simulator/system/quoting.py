"""Commands for the user to paste into this system's shell."""

import re
import shlex
import subprocess
import sys
from collections.abc import Iterable

_PLAIN_ON_WINDOWS = re.compile(r"[\w+=:,./\\~-]+")


def _for_windows(word: str) -> str:
    """cmd.exe knows only double quotes. The space makes Python add them round `<` and `&` too."""
    return word if _PLAIN_ON_WINDOWS.fullmatch(word) else '"' + subprocess.list2cmdline([f" {word}"])[2:]


def quoted(word: str) -> str:
    return _for_windows(word) if sys.platform == "win32" else shlex.quote(word)


def command_line(words: Iterable[str]) -> str:
    return " ".join(map(quoted, words))
