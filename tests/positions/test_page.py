"""The replay page, in a real browser."""

import json
import re
import shutil
from pathlib import Path

import pytest

import simulator
from simulator.positions import page as pages
from tests.games.tables import EXAMPLES
from tests.product.commands import skipbo_file

from .test_advice import quick_reviews  # noqa: F401

pytestmark = pytest.mark.usefixtures("quick_reviews")
HOSTILE = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(autouse=True)
def quick_curves(monkeypatch):
    monkeypatch.setattr(pages, "_CURVE_MOVES", 500_000)


def written(game, strategies, **options):
    run = simulator.run(game, strategies, games=1, seats="fixed", **options)
    replay = simulator.replay(run, deal=0)
    return replay, replay.write_html("game.html")


@pytest.fixture
def opened():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("it needs Chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser, troubles = playwright.chromium.launch(executable_path=chromium), []

        def open_page(path, **options):
            page = browser.new_page(**options)
            page.on("pageerror", troubles.append)
            page.on("dialog", troubles.append)
            page.on(
                "request", lambda request: request.url.startswith("file:") or troubles.append(request.url)
            )
            page.goto(path.resolve().as_uri())
            return page

        yield open_page
        browser.close()
    assert not troubles


def test_one_seats_sight_is_told_no_secret_and_the_curve_ends_with_the_winner():
    replay, path = written("santoska", ["greedy", "counter"], rules={"limit": 30})
    data = json.loads(re.search(r'json">(.*?)</script>', path.read_text("utf-8"))[1])
    public, whole = (
        " ".join(line for one in data["frames"] for line in one[key]) for key in ("public", "whole")
    )
    assert re.search(r"draws \d", whole)
    assert not re.search(r"draws \d", public)
    assert "draw a card" in public
    assert replay.events[-1]["winners"] >> data["seat"] & 1 == 0
    assert data["curve"][-1][1][data["seat"]] < 0.5


def test_a_report_links_three_games_and_runs_no_file_of_a_users():
    rules = {"stock": 8, "copies": 3, "wilds": 1}
    run = simulator.run("skipbo", "random", rules=rules, games=60)
    page, log = simulator.report(run).read_text("utf-8"), simulator.load(run)
    links = {name: path for path, name in re.findall(r'href="(replays/.*?)">(.*?)<', page)}
    assert [*links] == ["A typical game", "The longest game", "A game that got stuck"]
    assert f"-deal-{log['deal'][log['turns'].idxmax()]}-" in links["The longest game"]
    assert "Nobody wins" in (run.folder / links["A game that got stuck"]).read_text("utf-8")

    skipbo_file("mine.py", "pass", "open('loaded', 'w').close()")
    run = simulator.run("skipbo", "mine.py", rules={"stock": 3}, games=10)
    Path("loaded").unlink()
    assert "To see it: <code>cardsim replay" in simulator.report(run).read_text("utf-8")
    assert not Path("loaded").exists()
    assert 'href="replays/' in run.write_report().read_text("utf-8")


def test_it_steps_by_keyboard_and_switches_sight(opened):
    players = [{"label": HOSTILE, "strategy": "random"}, "greedy"]
    replay, path = written("skipbo", players, rules={"stock": 5})
    page = opened(path)
    faces = page.locator(".HAND .card:not(.down):not(.empty)")
    [first_draw, *_] = (event["cards"] for event in replay.events if event["event"] == "draw")
    assert faces.all_inner_texts() == [str(card).replace("wild", "W") for card in first_draw]
    assert HOSTILE in page.inner_text("#table")

    page.keyboard.press("ArrowDown")
    assert page.inner_text("#when") == "Turn 2"
    assert page.locator(".HAND .down").count() == 5
    assert "draws" not in page.inner_text("#words")
    page.keyboard.press("a")
    assert page.locator(".HAND .down").count() == 0
    assert "greedy draws" in page.inner_text("#words")
    page.keyboard.press("ArrowLeft")
    assert page.inner_text("#when") == "Turn 1"
    page.keyboard.press("End")
    assert "The game is won by greedy." in page.inner_text("#words")

    assert page.locator("#curve polyline").count() == 2
    assert page.locator("#curve circle").count() == page.locator("#mistakes button").count() > 0
    page.click("#mistakes button")
    assert "Better: " in page.inner_text(".costly")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("skipbo", {"players": 8, "rules": {"stock": 3, "teams": True}}),
        ("santoska", {"players": 3, "rules": {"levels": 3, "columns": 8, "limit": 60}}),
        (EXAMPLES / "games/golf.py", {"rules": {"deals": 2}}),
        (EXAMPLES / "games/pig.py", {}),
    ],
    ids=["skipbo", "santoska", "golf", "pig"],
)
def test_any_game_fits_a_phone_and_steps_by_touch(game, options, opened):
    _, path = written(game, None, **options)
    page = opened(path, viewport={"width": 360, "height": 740}, has_touch=True, is_mobile=True)
    page.tap("#on")
    assert page.input_value("#place") == "1"
    touches = page.context.new_cdp_session(page)
    for kind, points in (("Start", [{"x": 300, "y": 150}]), ("Move", [{"x": 100, "y": 150}]), ("End", [])):
        touches.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    page.wait_for_function("document.getElementById('place').value == 2")
    widths = page.evaluate("game.frames.map((_, at) => (show(at), document.documentElement.scrollWidth))")
    assert max(widths) <= 360
    assert Path("game.html").stat().st_size < 2_000_000
