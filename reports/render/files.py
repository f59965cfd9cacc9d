"""A report's files, among which people keep their own. Each is known by its bytes, and never by its name."""

import base64
import errno
import hashlib
import itertools
import os
from pathlib import Path

PAGE = "report.html"
DIGESTS = "report.sha256"  # of all that any report has written here
_EARLIER = "earlier/report"
_DESIGN_CHART = "figures/trade-off.svg"  # to which its page has no link
_COPYING_SECONDS = 2  # by which a copy of a folder may have put its files' times out of order


def _line(name: str, content: bytes) -> bytes:
    return os.fsencode(f"{hashlib.sha256(content).hexdigest()}  {name}")


def _has_link(folder: Path, name: str) -> bool:
    """In a folder that someone sent, a symbolic link could lead anywhere."""
    return any((folder / part).is_symlink() for part in (Path(name), *Path(name).parents[:-1]))


def _present(folder: Path) -> list[str]:
    patterns = ("report*.html", "figures/*.png", "figures/*.svg", "figures/*.css", "tables/*.csv")
    names = (path.relative_to(folder).as_posix() for pattern in patterns for path in folder.glob(pattern))
    return [name for name in names if (folder / name).is_file() and not _has_link(folder, name)]


def own_files(folder: Path) -> list[str]:
    """The files that a report wrote here and nobody has changed, as paths from the folder."""
    if not (folder / DIGESTS).is_file():
        return _without_digests(folder)
    lines = set((folder / DIGESTS).read_bytes().splitlines())
    written = {os.fsdecode(line.partition(b"  ")[2]) for line in lines}
    names = (name for name in _present(folder) if name in written)
    return [name for name in names if _line(name, (folder / name).read_bytes()) in lines]


def _without_digests(folder: Path) -> list[str]:
    """An older report has only its page to go by, which it wrote last, and which holds every chart."""
    present = _present(folder)
    page = (folder / PAGE).read_bytes() if PAGE in present else b""
    if b":root { --ink: #1f2933;" not in page or not page.rstrip().endswith(b"</html>"):
        return []
    latest = (folder / PAGE).stat().st_mtime + _COPYING_SECONDS

    def is_own(name: str) -> bool:
        path = folder / name
        is_linked = os.fsencode(f'href="{name}"') in page
        if path.suffix == ".svg":
            is_named = is_linked or name == _DESIGN_CHART
            return is_named and b'base64,%s"' % base64.b64encode(path.read_bytes()) in page
        if path.stat().st_mtime > latest:
            return False
        if path.suffix == ".png":
            chart = name.removesuffix("png") + "svg"
            return chart in present and is_own(chart) and b"Matplotlib" in path.read_bytes()
        content = path.read_bytes().removeprefix(b"\xef\xbb\xbf") if is_linked else b""
        return content.startswith((b"table,lineup,", b"variant,")) and content.endswith(b"\r\n")

    return [PAGE, *filter(is_own, present)]


def html(template: str, **fields: object) -> str:
    import jinja2  # every run needs this module, and few need a page

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("reports.render"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template(template).render(fields)


class ReportFiles:
    """Gathers the files of one report, and puts them in the place of the last one's."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._old = folder, own_files(folder)
        self._new: dict[str, bytes] = {}

    def add(self, name: str, content: bytes) -> str:
        """Returns its path from the folder, which has a number added if someone's file has that `name`."""
        stem, _, suffix = name.rpartition(".")
        names = itertools.chain([name], (f"{stem}.{number}.{suffix}" for number in itertools.count(2)))
        free = next(one for one in names if one in self._old or not os.path.lexists(self._folder / one))
        self._new[free] = content
        return free

    def write(self, page: str) -> Path:
        """Writes them all, and the page last. Returns the page."""
        # Its commands name files, whose names need not be UTF-8.
        folder, name = self._folder, self.add(PAGE, page.encode(errors="backslashreplace"))
        has_digests = (folder / DIGESTS).exists()
        # Without digests, nothing proves that the old files are unchanged.
        kept = {} if has_digests else {old: f"{_EARLIER}/{old}" for old in self._old}
        for target in (DIGESTS, *kept.values(), *self._new):
            if _has_link(folder, target):
                raise OSError(errno.ELOOP, "A symbolic link leads there. Remove the link", folder / target)
        for old, target in kept.items():
            (folder / target).parent.mkdir(parents=True, exist_ok=True)
            (folder / old).replace(folder / target)
        # Listed first, so that a report that is cut short leaves nothing that the next would not know.
        known = (folder / DIGESTS).read_bytes().splitlines() if has_digests else []
        lines = dict.fromkeys([*known, *(_line(*file) for file in self._new.items())])
        for new, content in {DIGESTS: b"\n".join(lines) + b"\n", **self._new}.items():
            _write_whole(folder / new, content)
        for old in set(self._old) - set(self._new):
            (folder / old).unlink(missing_ok=True)
        return folder / name


def _write_whole(path: Path, content: bytes) -> None:
    """A browser may be showing the report of a run that is still going, and never sees half of a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".draft-{os.urandom(8).hex()}-{path.name}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
