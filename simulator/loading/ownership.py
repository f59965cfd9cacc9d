"""Which files are a user's own, and which of those may be copied into a run folder and passed on."""

import os
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from ..core.errors import InputError

MAX_FILE_BYTES = 10_000_000
_SYSTEM_FOLDERS: tuple[str | Path, ...] = (
    *("/proc", "/sys", "/dev", "/etc", "/usr/share", "/usr/lib", "/System", "/Library", "/private/etc"),
    os.environ.get("SYSTEMROOT", "C:/Windows"),
    Path(os.__file__).parent,
    *(Path(prefix, name) for prefix in (sys.prefix, sys.base_prefix) for name in ("lib", "share", "ssl")),
)
_CARDSIM = [Path(__file__).parents[2] / name for name in ("simulator", "strategies", "reports")]


@cache
def _holds_packages(folder: Path) -> bool:
    """As one does that `pip install --target` has filled."""
    return any(folder.glob("*.dist-info"))


def is_installed(path: Path) -> bool:
    """Whether it is the system's, Python's or an installed package's."""
    return (
        not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
        or any(map(path.is_relative_to, (*_SYSTEM_FOLDERS, *_CARDSIM)))
        or any(_holds_packages(folder) for folder in path.parents if str(folder) in sys.path)
    )


@cache
def _umask() -> int:
    os.umask(mask := os.umask(0o077))
    return mask


def is_private(path: Path) -> bool:
    """Whether fewer may read it than a new file. Under a strict umask, being unreadable says nothing."""
    return bool(0o044 & ~_umask() & ~path.stat().st_mode)


def may_be_copied(path: Path, folder: Path) -> bool:
    """`folder` is resolved. A link must pass both by its name and by where it leads."""

    def is_open(one: Path) -> bool:
        steps = [step for step in (one, *one.parents) if folder in step.parents]
        return bool(steps) and not any(step.name.startswith(".") or _is_shut(step) for step in steps)

    return is_open(path) and is_open(path.resolve()) and path.stat().st_size <= MAX_FILE_BYTES


def _is_shut(path: Path) -> bool:
    return is_private(path) or bool(getattr(path.stat(), "st_file_attributes", 0) & 2)  # hidden, on Windows


def refuse_shadowing() -> None:
    """A user's own `strategies.py` or `reports.py` may hide our package of that name."""
    home = Path(__file__).resolve().parents[2]
    for name in ("strategies", "reports"):
        spec = find_spec(name)
        if spec and spec.origin and Path(spec.origin).resolve().parent != home / name:
            raise InputError(
                f"{spec.origin} hides cardsim's own package {name!r}. "
                "Rename it, or start Python from another folder."
            )
