"""No sentence says more than its figures do."""

import json
import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from reports.model import EntrantInfo, Stopping
from reports.render.sections import sections
from reports.render.summary import summarize
from reports.render.terminal import printout
from reports.stats.analysis import Analysis
from reports.stats.tally import Tally

from . import synthetic as toy
from .test_findings import figures, rates, shown
from .test_stopping_rules import finish
from .test_variant_verdicts import tables_for


def told(*arguments, **fields):
    return " ".join(shown(*arguments, **fields).verdict)


def test_nobody_won_so_neither_seats_nor_players_are_judged():
    found = shown([toy.table()], 2000, lambda _: {"stalls": 1})
    assert found.verdict[0].startswith("Nobody won: all 4,000 games")
    assert not re.search("Going first|going first|equal|beats", " ".join(found.verdict))


def test_few_winners_make_neither_seats_nor_players_equal():
    verdict = told([toy.table()], 5000, lambda _: {"stalls": 0.995, "first_seat": 3, "strengths": [1.3, 1]})
    assert "had a winner" in verdict
    assert not re.search("hardly|equal", verdict)


def test_a_variant_that_nobody_wins_is_not_said_to_change_skill():
    tables = tables_for({"cap": {"stock": 1}}, lineups=[["good", "weak"]])
    verdict = told(tables, 500, lambda t: {"stalls": t.index, "strengths": [3, 1]})
    assert "Nobody won at table 1" in verdict and "never finish rises" in verdict
    assert not re.search("skill|first player", verdict)


@pytest.mark.parametrize(
    ("seats", "opening"),
    [
        ("abcd", "a with c beats b with d, winning"),
        ("abcc", "a with c beats b with c, winning"),
        ("abab", "a beats b, winning"),
        ("abbb", "a with b beats b with b, winning"),
        ("aabb", "Every side is a with b"),
        ("abcdbc", "a with d is the best, and beats"),
    ],
)
def test_partners_are_compared_as_sides(seats, opening):
    table = toy.partnered(seats)
    odds = [9, 1, 1, 1][: len(table.entrants)]
    first = shown([table], 400, lambda _: {"strengths": odds}).verdict[0]
    assert first.startswith(opening)
    if seats in ("abcd", "abcc"):
        assert rates(first) == pytest.approx([75, 25], abs=2.5)


def test_a_side_that_wins_has_decided_its_table():
    summary = finish(toy.partnered("abcd"), Stopping(None, 5, 10_000), strengths=[9, 1, 1, 1])
    assert summary["tables"][0]["stopped"] == "decided"


def handicap_strengths(table):
    handicaps = (table.varied.get(f"{name}.handicap", 0) for name in ("mum", "dad"))
    return {"strengths": [*(1.2 ** (8 - handicap) for handicap in handicaps), 1]}


def test_several_handicaps_give_one_table_that_is_even_for_everyone():
    tables = toy.crossed(
        [["mum", "dad", "child"]], {"mum.handicap": [0, 4, 8, 12], "dad.handicap": [0, 4, 8]}
    )
    (even,) = (sentence for sentence in shown(tables, 300, handicap_strengths).verdict if "even" in sentence)
    assert "most even with 8 extra cards for mum and 8 extra cards for dad" in even
    assert [value for value, *_ in figures(even)] == pytest.approx([33.3] * 3, abs=4)


def test_a_handicap_that_leaves_others_unequal_is_not_called_even():
    tables = toy.crossed([["mum", "dad", "child"]], {"mum.handicap": [0, 3, 12]})
    assert re.search(
        "Even there, (dad wins more|child wins less)", shown(tables, 500, handicap_strengths).verdict[0]
    )


def test_a_table_that_stalls_is_not_the_most_even():
    tables = toy.crossed([["a", "b"]], {"a.handicap": [0, 5, 10, 15]})
    stalls = {0: 0, 5: 0, 10: 0.97, 15: 1}
    verdict = told(
        tables, 500, lambda t: {"strengths": [1.5 if t.index else 4, 1], "stalls": stalls[5 * t.index]}
    )
    assert "most even with 5 extra cards for a" in verdict
    assert "never gets to even" not in verdict


@pytest.mark.parametrize(
    ("identities", "kind", "note"),
    [
        ("xx", "run", "a and b are the same strategy, so it plays against itself."),
        ("xy", "run", "The strategies of a and b share a name, but not their code."),
        ("xxy", "run", "a and b are the same strategy."),
        ("xyx", "tournament", "a and c are the same strategy."),
    ],
)
def test_copies_are_known_by_what_plays_and_not_by_its_name(identities, kind, note):
    specs = ["bot", "bot", "other"]
    entrants = [EntrantInfo(*fields) for fields in zip("abc", specs, [1] * 3, identities, strict=False)]
    groups = combinations(entrants, 2 if kind == "tournament" else len(entrants))
    tables = [toy.table("abc"[: len(group)], index=i, entrants=group) for i, group in enumerate(groups)]
    heading = shown(tables, 10, kind=kind).heading
    assert note in heading.splitlines()
    assert ("against itself" in heading) == (identities == "xx")


def test_a_tournament_names_a_copy_of_its_leader_as_one():
    tables = [toy.table(entrants=(EntrantInfo("a", "bot", 1, "x"), EntrantInfo("b", "bot", 1, "x")))]
    assert "but is the same strategy as" in told(tables, 50, kind="tournament")


def test_more_games_are_not_asked_for_to_tell_copies_apart():
    entrants = (
        EntrantInfo("a", "bot", 1, "x"),
        EntrantInfo("b", "bot", 1, "x"),
        EntrantInfo("c", "other", 1, "y"),
    )
    two, three = toy.table("ab", entrants=entrants[:2]), toy.table("abc", entrants=entrants)
    assert shown([two], 50).verdict[0].endswith("are the same strategy, so neither is the better.")
    first = shown([three], 200, lambda _: {"strengths": [4, 4, 1]}).verdict[0]
    assert re.match(r"[ab] and [ab] are the same strategy\. [ab] beats c, winning", first)


def test_a_lead_that_fails_the_test_for_many_tables_may_be_chance():
    tables = [toy.table(index=index, lineup=index, mark=f"in {index}") for index in range(20)]
    verdict = shown(tables, 400, lambda _: {"strengths": [1.15, 1], "luck": 0}).verdict
    hints = [figures(sentence)[0] for sentence in verdict if "may be chance" in sentence]
    doubts = [
        figures(sentence)[0] for sentence in verdict if sentence.startswith("Not enough games to tell good")
    ]
    assert hints and all(low > 0 for _, low, _ in hints)
    assert doubts and all(low <= 0 for _, low, _ in doubts)


def test_a_variant_that_changed_no_game_gets_a_bound_that_shrinks():
    tables = tables_for({"cap": {"stock": 1}}, lineups=[["a"]])
    reaches = []
    for deals, odds in ((200, 53), (20_000, "5,207")):
        summary = summarize(Analysis(toy.run(tables), [toy.played(table, deals, dice=0) for table in tables]))
        assert f"at most 1 deal in {odds}" in summary["verdict"][0]
        effects = summary["comparisons"][0]["effects"].values()
        assert all(effect["low"] < effect["change"] == 0 < effect["high"] for effect in effects)
        reaches.append([effect["high"] for effect in effects])
    assert all(50 * many < few for few, many in zip(*reaches, strict=True))


@pytest.mark.parametrize(
    ("before", "after", "handicap", "is_skill"),
    [(2, 4, 0, True), (0.25, 0.5, 0, False), (0.5, 2, 0, False), (2, 0.5, 0, False), (2, 4, 5, False)],
)
def test_skill_is_the_stronger_players_edge_on_equal_terms(before, after, handicap, is_skill):
    entrants = (EntrantInfo("a", "a", 1), EntrantInfo("b", "b", 1, handicap=handicap))
    tables = tables_for({"v": {"stock": 1}}, lineups=["ab"], entrants=entrants)
    tallies = [toy.played(t, 1000, strengths=[after if t.index else before, 1]) for t in tables]
    found = printout(Analysis(toy.run(tables), tallies))
    assert ("Skill" in found.sheets[1].header) == ("skill" in found.verdict[0]) == is_skill
    assert ("a's win rate" in found.verdict[0]) != is_skill
    assert (
        summarize(Analysis(toy.run(tables), tallies))["comparisons"][0]["effects"]["skill"]["is_skill"]
        == is_skill
    )


def test_short_tables_are_also_judged_together():
    verdict = shown(
        toy.crossed(["ab"], {"stock": range(100)}), 5, lambda _: {"strengths": [3, 1], "luck": 0.2}
    ).verdict
    (together,) = (sentence for sentence in verdict if sentence.startswith("Averaged over these 100"))
    assert "a beats b" in together
    assert rates(together)[0] == pytest.approx(75, abs=6)


def test_tables_that_are_yet_to_play_are_not_counted_as_won():
    tables = toy.crossed(["ab"], {"stock": [10, 20, 30]})
    tallies = [toy.played(t, 300, strengths=[4, 1]) if t.index else Tally(t) for t in tables]
    verdict = summarize(Analysis(toy.run(tables, complete=False), tallies))["verdict"]
    assert "a beats b at both tables that have had a game with a winner, of 3." in verdict


def test_tables_with_other_partners_are_not_counted_as_lost():
    tables = [
        make("abcd", index=2 * stock + teams, varied={"teams": teams, "stock": stock})
        for teams, make in ((False, toy.table), (True, toy.partnered))
        for stock in (5, 6)
    ]
    verdict = told(tables, 200, lambda _: {"strengths": [9, 1, 1, 1]})
    assert "a beats b, c and d at both tables with “teams” off." in verdict
    assert "a with c beats b with d at both tables with “teams” on." in verdict


def test_a_variant_that_moves_wins_between_the_other_players_is_a_change():
    tables = tables_for({"v": {"stock": 1}}, lineups=["abc"])
    tallies = [toy.played(t, 2000, strengths=[2, 3, 1] if t.index else [2, 2, 2]) for t in tables]
    summary, found = (
        summarize(Analysis(toy.run(tables), tallies)),
        printout(Analysis(toy.run(tables), tallies)),
    )
    effects = summary["comparisons"][0]["effects"]
    changes = [effects[key]["change"] for key in ("skill", "rival:b", "rival:c")]
    assert changes == pytest.approx([0, 1 / 6, -1 / 6], abs=0.02)
    assert re.match("With “v”, b's win rate [^,]* rises .* c's win rate [^,]* falls", found.verdict[0])
    assert "c's win rate over fair share" in found.sheets[1].header


@pytest.mark.parametrize(("stalled", "verb"), [(1, "may never"), (10, "never")])
def test_one_stall_in_a_few_games_does_not_prove_a_table_broken(stalled, verb):
    table = toy.table(["a"])
    log = toy.play(table, 50)
    log["outcome"][:stalled] = 1
    (warning,) = printout(Analysis(toy.run([table]), [toy.tally_of(table, log)])).warnings
    assert warning.startswith(f"Too many games {verb} finish")


def test_the_nearest_length_says_when_a_broken_table_was_nearer():
    tables = toy.crossed(["a"], {"stock": [10, 20]})
    verdict = told(
        tables, 200, lambda t: {"turns": 20 + 40 * t.index, "stalls": t.index / 2}, target_minutes=30
    )
    assert "aside rules under which games get stuck, a game is nearest to 30 minutes with 10-card" in verdict


def test_a_table_that_nobody_won_is_not_said_to_stop_with_level_leaders():
    tables = [toy.table()]
    heading = shown(tables, 256, lambda _: {"stalls": 1}, stopping=Stopping(None, 10, 10_000)).heading
    assert "1 table stopped with no game won." in heading


def test_one_game_in_twenty_is_not_said_to_pass_a_cap():
    table = toy.table(["a"])
    log = toy.play(table, 500)
    capped = toy.tally_of(
        table, log | {"turns": log["turns"].clip(max=60), "rounds": log["rounds"].clip(max=1)}
    )
    assert "1 in 20" in told([table], 500)
    assert "1 in 20" not in " ".join(printout(Analysis(toy.run([table]), [capped])).verdict)


def random_study(rng):
    lineups = ["a", "ab", "abc", "abcd", "abcc", "aabb"]
    seats, kind = rng.choice(lineups), rng.choice(["run", "compare", "tournament"])
    groups = (
        ["".join(g) for g in combinations("abcd", rng.integers(2, 5))] if kind == "tournament" else [seats]
    )
    key = rng.choice(["stock", "a.handicap", "levels"])
    tables = []
    for group in groups[: rng.integers(1, 8)]:
        for value in range(rng.integers(1, 4)):
            make = toy.partnered if len(group) == 4 else toy.table
            base = make(group, index=2 * len(tables), varied={key: value})
            changes = [{"refill": False}, {"a.slip": 0.1}, {"columns": 9}] if kind == "compare" else []
            tables += [base] + [
                replace(base, index=base.index + 2 * n, variant=f"v{n}", base=base.index, changes=change)
                for n, change in enumerate(changes, 1)
            ]
    return toy.run(tables, kind=kind, target_minutes=rng.choice([None, 15]))


@pytest.mark.parametrize("seed", range(4))
def test_odd_studies_give_strict_json_and_sentences_that_agree_with_their_intervals(seed):
    rng = np.random.default_rng(seed)
    for _ in range(20):
        run, deals = random_study(rng), rng.choice([1, 3, 60, 300])
        tallies = [
            toy.played(
                table,
                deals,
                rng.integers(100),
                strengths=rng.choice([1, 1, 1.2, 1.2, 1e-30], len(table.entrants)).tolist(),
                stalls=rng.choice([0, 0, 0, 0.9, 1]),
                turns=rng.choice([60, 62]),
            )
            if rng.random() < 0.9
            else Tally(table)
            for table in run.tables
        ]
        analysis = Analysis(run, tallies)
        json.dumps(summarize(Analysis(run, tallies)), allow_nan=False)
        found = printout(Analysis(run, tallies))
        assert not re.search(
            r"\b(nan|inf|None)\b", repr((found, [part.sheets for part in sections(analysis)]))
        )
        for sentence in found.verdict:
            if doubt := re.search(r"(Not enough games|no clear effect).*?\)", sentence):
                assert all(low <= 0 <= high for _, low, high in figures(doubt[0])), sentence
