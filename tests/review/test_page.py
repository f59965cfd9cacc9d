"""The replay page, in a real browser."""

import re
from pathlib import Path

import pytest

import simulator
from simulator.review import mistakes as reviewing
from simulator.review import page as pages
from tests.games.tables import EXAMPLES
from tests.product.commands import skipbo_file

HOSTILE = "</script><img src=x>"
PHONES = [(360, 640), pytest.param((390, 844), marks=pytest.mark.slow)]
GAMES = {
    "skipbo": ("skipbo", [{"label": HOSTILE, "strategy": "random"}, "greedy"], {"rules": {"stock": 5}}),
    "partners": ("skipbo", "greedy", {"players": 8, "rules": {"stock": 3, "teams": True}}),
    "santoska": ("santoska", [{"label": "W" * 40, "strategy": "random"}, "greedy"], {"rules": {"limit": 60}}),
    "crowd": ("santoska", "greedy", {"players": 8, "rules": {"limit": 25}}),
    "wide": ("santoska", "greedy", {"players": 3, "rules": {"levels": 3, "columns": 8, "fixed_rounds": 1}}),
    "golf": (EXAMPLES / "games/golf.py", None, {"players": 4, "rules": {"deals": 1}}),
    "pig": (EXAMPLES / "games/pig.py", None, {}),
}
# Those with the most words, and a dozen others.
FRAMES = """[...game.frames.keys()].filter((at) =>
    game.frames[at].seat === null || at % Math.ceil(last / 12) === 0 ||
    game.mistakes.some((one) => one.frame === at))"""
# For each sight and frame, what does not fit the screen.
MISFITS = """[game.seat, ALL].flatMap((sight) => {
    byId("sight").value = sight;
    layOut();
    return FRAMES.flatMap((at) => {
        show(at);
        const cut = [document.documentElement, table, ...table.children, byId("words")].filter((one, place) =>
            one.scrollWidth > one.clientWidth || (place && one.scrollHeight > one.clientHeight + 1));
        const fold = document.querySelector("nav").getBoundingClientRect().top;
        if (byId("words").getBoundingClientRect().bottom > fold) cut.push(byId("story"));
        return cut.map((one) => `${one.id || one.className || one.tagName}, sight ${sight}, frame ${at}`);
    });
})""".replace("FRAMES", FRAMES)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """Gives one of the games and its page, which are made once."""
    folder, made = tmp_path_factory.mktemp("pages"), {}

    def write(name):
        if name not in made:
            game, strategies, options = GAMES[name]
            replay = simulator.replay(
                simulator.run(game, strategies, games=1, seats="fixed", **options), deal=0
            )
            made[name] = replay, replay.write_html(folder / f"{name}.html")
        return made[name]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pages, "_CURVE_MOVES", 500_000)
        patch.setattr(reviewing, "_SIFTING_MOVES", 2_000_000)
        patch.setattr(reviewing, "_JUDGING_MOVES", 5_000_000)
        yield write


@pytest.fixture
def opened(browser, written):
    troubles = []

    def open_page(name, phone=None):
        screen = phone and {"width": phone[0], "height": phone[1]}
        page = browser.new_page(viewport=screen, has_touch=bool(phone), is_mobile=bool(phone))
        page.on("pageerror", troubles.append)
        page.on("request", lambda request: request.url.endswith(".html") or troubles.append(request.url))
        page.goto(written(name)[1].as_uri())
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert not troubles


class Finger:
    def __init__(self, page):
        self.page, self._session = page, page.context.new_cdp_session(page)

    def _middle(self, selector):
        box = self.page.locator(selector).first.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def drag(self, selector, across, down, steps=6):
        """It lifts while it moves, as in a flick."""
        x, y = self._middle(selector)
        for step in range(steps + 1):
            point = {"x": x + across * step / max(steps, 1), "y": y + down * step / max(steps, 1)}
            self._session.send(
                "Input.dispatchTouchEvent",
                {"type": "touchMove" if step else "touchStart", "touchPoints": [point]},
            )
        self._session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def tap(self, selector):
        self.drag(selector, 0, 0, steps=0)

    def scroll(self, selector):
        """From the top of the page, until it comes to rest."""
        self.page.evaluate("""async () => {
            scrollTo(0, 0);
            await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
            window.rested = new Promise((done) => (onscrollend = done));
        }""")
        self.drag(selector, -50, -150)
        return self.page.evaluate("rested.then(() => scrollY)")

    def is_at(self, frame):
        return self.page.wait_for_function(f"place === {frame}", timeout=10_000)


@pytest.mark.slow
def test_a_report_links_three_games_and_runs_no_file_of_a_users():
    rules = {"stock": 4, "copies": 8, "wilds": 6}
    run = simulator.run("skipbo", "random", rules=rules, games=60)
    page, log = simulator.report(run).read_text("utf-8"), simulator.load(run)
    links = {name: path for path, name in re.findall(r'href="(replays/.*?)">(.*?)<', page)}
    assert [*links] == ["A typical game", "The longest game", "A game that got stuck"]
    won = log[log["outcome"] == "won"]
    assert f"-deal-{won['deal'][won['turns'].idxmax()]}-" in links["The longest game"]
    assert "Nobody wins" in (run.folder / links["A game that got stuck"]).read_text("utf-8")

    skipbo_file("mine.py", "pass", "open('loaded', 'w').close()")
    run = simulator.run("skipbo", "mine.py", rules={"stock": 3}, games=10)
    Path("loaded").unlink()
    assert "To see it: <code>cardsim replay" in simulator.report(run).read_text("utf-8")
    assert not Path("loaded").exists()
    assert 'href="replays/' in run.write_report().read_text("utf-8")


def test_it_steps_by_keyboard_and_switches_sight(opened, written):
    page, (replay, _) = opened("skipbo"), written("skipbo")
    faces = page.locator(".HAND .card:not(.down):not(.empty)")
    [first_draw, *_] = (event["cards"] for event in replay.events if event["event"] == "draw")
    assert faces.all_inner_texts() == [str(card).replace("wild", "W") for card in first_draw]
    assert HOSTILE in page.inner_text("#table")

    page.keyboard.press("ArrowDown")
    assert page.inner_text("#when") == "Turn 2"
    assert page.locator(".moving .HAND").inner_text().split() == ["hand", "×5"]
    assert "greedy draws 5 cards." in page.inner_text("#words")
    page.keyboard.press("a")
    assert page.locator(".HAND .down").count() == 0
    assert "and holds" in page.inner_text("#words")
    page.keyboard.press("ArrowLeft")
    assert page.inner_text("#when") == "Turn 1"
    page.keyboard.press("End")
    assert "The game is won by greedy." in page.inner_text("#words")
    assert page.locator("#legend strong").all_inner_texts() == [f"{HOSTILE} 0%", "greedy 100%"]


def test_costly_moves_and_chances_are_only_in_the_sight_that_they_rest_on(opened):
    page = opened("skipbo")
    assert page.locator("#curve polyline").count() == 2
    assert page.locator("#curve circle").count() == page.locator("#mistakes button").count() > 0
    page.click("#mistakes button")
    assert re.search(r"Better: .*\nChance: .*% to win after the move played", page.inner_text(".costly"))

    page.select_option("#sight", label="what greedy knows")
    assert not re.search(r"Better|%|decisions", page.inner_text("body"))
    assert not page.is_visible("#curve")


def test_turns_stop_at_each_rounds_scores_and_pale_cards_are_explained(opened, written):
    page, (replay, _) = opened("santoska"), written("santoska")
    for event in [event for event in replay.events if event["event"] == "round_end"][:2]:
        page.evaluate("do byId('turn-on').click(); while (game.frames[place].seat !== null)")
        assert page.inner_text("#when") == f"End of round {event['round']}"
        assert f"greedy scores {event['scores'][1]}" in page.inner_text("#words")
        assert page.locator(".GRID .down").count() == 0
    page.keyboard.press("Home")
    page.keyboard.press("a")
    assert page.locator(".pale").count() == 6
    assert "A pale card" in page.inner_text("#table")


@pytest.mark.parametrize("name", ["santoska", "partners"])
def test_the_chances_add_up(opened, name):
    legends = opened(name).evaluate(
        "game.frames.map((_, at) => ((place = at), drawChances(), byId('legend').textContent))"
    )
    assert {sum(map(int, re.findall(r"(\d+)%", legend))) for legend in legends} == {100}


@pytest.mark.parametrize("phone", PHONES, ids=str)
@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.slow] * (name in ("crowd", "wide", "golf", "pig")))
        for name in GAMES
    ],
)
def test_the_table_and_its_words_fit_one_screen_of_a_phone(opened, written, name, phone):
    assert opened(name, phone).evaluate(MISFITS) == []
    assert written(name)[1].stat().st_size < 1_000_000


@pytest.mark.slow
@pytest.mark.parametrize("phone", PHONES, ids=str)
def test_a_scroll_never_steps_and_the_next_tap_counts_once(opened, phone):
    finger = Finger(page := opened("skipbo", phone))
    for frame, start in enumerate(["#table", "#story", "#place"], 1):
        assert finger.scroll(start) > 50
        finger.tap("#on")
        finger.is_at(frame)

    finger.scroll("#table")
    page.evaluate("scrollTo(0, 0)")
    finger.tap("#table")  # which is no swipe
    finger.drag("#table", -120, 10)
    finger.is_at(4)
    finger.tap("#on")
    finger.is_at(5)
    finger.drag("#table", 120, -10)
    finger.is_at(4)
    finger.drag("#table", -50, -150)  # a flick, which still scrolls as the next tap comes
    finger.tap("#back")
    finger.is_at(3)

    page.tap("#mistakes button")
    assert page.evaluate("scrollY") == 0
    assert page.is_visible(".costly")


def test_a_game_that_would_give_a_secret_away_has_no_chances(browser):
    game = Path(__file__).parents[1] / "product/secret_games/guess.py"
    run = simulator.run(game, "random", games=1, jit=False)
    path = simulator.replay(run, deal=0, jit=False).write_html("guess.html")
    page, troubles = browser.new_page(), []
    page.on("pageerror", troubles.append)
    page.goto(path.resolve().as_uri())
    page.keyboard.press("End")
    assert "Deck.cards" in page.inner_text("#withheld")
    assert not (page.is_visible("#curve") or troubles)
    page.close()
