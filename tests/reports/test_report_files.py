"""A report replaces only what a report wrote."""

import base64
import os

import pytest

from reports.render.files import DIGESTS, ReportFiles, own_files


def report(folder, page="page", **contents):
    files = ReportFiles(folder)
    names = [files.add(f"tables/{name}.csv", content) for name, content in contents.items()]
    return [files.write(page).name, *names]


def held(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and path.name != DIGESTS)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def put(folder, contents):
    for name, content in contents.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)


def test_a_report_replaces_the_last_one_and_nothing_else(tmp_path):
    report(tmp_path, seats=b"1", ratings=b"1", matrix=b"1", tables=b"1")
    theirs = {
        "tables/games.csv": b"exported",
        "tables/copy.csv": b"1",
        "tables/seats.csv": b"edited",
        "tables/matrix.csv": b"edited",
        "figures/seats-9.png": b"drawn",
        "report.html": b"mine",
    }
    put(tmp_path, theirs)
    for content in (b"2", b"3"):
        names = report(tmp_path, seats=content, tables=content)
        assert names == ["report.2.html", "tables/seats.2.csv", "tables/tables.csv"]
        assert held(tmp_path) == theirs | dict(zip(names, [b"page", content, content], strict=True))
        assert sorted(own_files(tmp_path)) == names


def test_a_report_without_digests_is_known_by_its_page_and_is_kept(tmp_path):
    links = ["figures/a-1.svg", "figures/a-1.png", *(f"tables/{name}.csv" for name in "abc")]
    page = "<style>:root { --ink: #1f2933;" + "".join(f'<a href="{link}">' for link in links)
    page += f'<img src="data:image/svg+xml;base64,{base64.b64encode(b"<svg>").decode()}"></html>'
    csv = b"table,lineup,variant\r\n"
    old = {links[0]: b"<svg>", links[1]: b"Matplotlib", "tables/a.csv": csv, "report.html": page.encode()}
    theirs = {"tables/b.csv": b"table,deal\r\n", "tables/c.csv": csv, "tables/d.csv": csv}
    theirs |= {"figures/a-2.svg": b"<svg>", "figures/a-2.png": b"Matplotlib"}
    put(tmp_path, old | theirs)
    os.utime(tmp_path / "tables/c.csv", (0, (tmp_path / "report.html").stat().st_mtime + 60))

    report(tmp_path, a=b"new", b=b"new")
    new = {"report.html": b"page", "tables/a.csv": b"new", "tables/b.2.csv": b"new"}
    assert held(tmp_path) == theirs | new | {f"earlier/report/{name}": was for name, was in old.items()}


def test_a_link_is_not_written_through(tmp_path):
    report(tmp_path, seats=b"1")
    (tmp_path / "tables/seats.csv").replace(tmp_path / "kept.csv")
    try:
        (tmp_path / "tables/seats.csv").symlink_to(tmp_path / "kept.csv")
    except OSError:
        pytest.skip("it needs symbolic links")
    report(tmp_path, seats=b"2")
    assert (tmp_path / "tables/seats.csv").read_bytes() == b"1"


@pytest.mark.parametrize("link", [DIGESTS, "tables"])
def test_a_folder_with_links_writes_nothing_outside_itself(tmp_path, link):
    sent, outside = tmp_path / "sent", tmp_path / "outside"
    report(sent, seats=b"1")
    outside.mkdir()
    (sent / link).replace(outside / link)
    try:
        (sent / link).symlink_to(outside / link)
    except OSError:
        pytest.skip("it needs symbolic links")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    with pytest.raises(OSError, match="symbolic link"):
        report(sent, seats=b"2", ratings=b"2")
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before
    assert link == DIGESTS or own_files(sent) == ["report.html"]


def test_a_page_is_utf_8_even_if_a_folder_name_is_not(tmp_path):
    report(tmp_path, page="× --out caf\udce9")
    assert (tmp_path / "report.html").read_bytes().decode() == r"× --out caf\udce9"
