"""The user's cache folder. It only saves time, so an entry that is damaged counts as missing."""

import hashlib
import os
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

import platformdirs

from ..core.errors import warn_once
from ..system.files import write_whole
from . import loader


def cache_folder() -> Path:
    return Path(os.environ.get("CARDSIM_CACHE") or platformdirs.user_cache_path("cardsim"))


@cache
def _toolchain() -> str:
    return repr((sys.version, version("numba"), version("llvmlite"), version("numpy"), loader.host()))


def _path(key: str) -> Path:
    return cache_folder() / hashlib.sha256((_toolchain() + key).encode()).hexdigest()


def _checksum(path: Path, content: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + content).hexdigest().encode()


def read(key: str) -> bytes | None:
    try:
        checksum, _, content = (path := _path(key)).read_bytes().partition(b"\n")
    except OSError:
        return None
    return content if checksum == _checksum(path, content) else None


def write(key: str, content: bytes) -> None:
    try:
        write_whole(path := _path(key), _checksum(path, content) + b"\n" + content)
    except OSError as error:
        if read(key) is None:  # else another process has kept it, and on Windows may have it open
            cause = os.strerror(error.errno or 0)
            warn_once(f"Compiled code cannot be kept ({cause}). Set CARDSIM_CACHE to a writable folder.")
