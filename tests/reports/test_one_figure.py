"""A sentence, its sheet, its chart, the frames and the JSON give the same figure and the same verdict."""

import re

import numpy as np
import pytest

from reports.findings import variants
from reports.render import changes
from reports.render.charts import subjects
from reports.render.frames import frames
from reports.render.summary import summarize
from reports.stats.analysis import Analysis
from reports.stats.intervals import Estimate
from reports.words import text

from . import synthetic as toy
from .test_variant_verdicts import tables_for

# By an effect's key: its column, its chart, what the chart's axis multiplies it by, and its words if clear.
PLACES = {
    "stalls": ("Never finish", "change-stalls", 100, "never finish (rises|falls)"),
    "minutes": ("Minutes", "change-minutes", 1, "game is about"),
    "first_seat": ("Going first", "change-first-seat", 100, "advantage (rises|falls)"),
    "skill_ratio": ("Skill", "change-skill", 100, "skill counts for"),
    "skill": ("a's win rate over fair share", "change-skill", 100, "a's win rate relative"),
    "rival:b": ("b's win rate over fair share", "change-rival", 100, "b's win rate relative"),
    "rival:c": ("c's win rate over fair share", "change-rival", 100, "c's win rate relative"),
}


def read(cell):
    """Its value, and whether a reader would take it for a clear change."""
    value, *rest = (float(one.replace(",", "")) for one in re.findall(r"[-+]?[\d.,]+", cell))
    return value, "chance?" not in cell and (rest[0] * rest[1] > 0 if rest[1:] else abs(value) > rest[0])


@pytest.mark.parametrize("seed", range(3))
def test_every_effect_is_the_same_wherever_it_is_shown(seed):
    rng, seen = np.random.default_rng(seed), set()
    for labels in ("ab", "abc") * 4:
        tables = tables_for({f"v{n}": {"stock": n} for n in range(3)}, lineups=[labels])
        tallies = [
            toy.played(
                table,
                300,
                strengths=[rng.choice([0.9, 3, 3.5, 4, 5]), rng.choice([1, 1.2]), 1][: len(labels)],
                turns=rng.choice([60, 62, 70]),
                stalls=rng.choice([0.01, 0.03, 0.3]),
                first_seat=rng.choice([1, 1.3, 2]),
            )
            for table in tables
        ]
        analysis = Analysis(toy.run(tables), tallies)
        (sheet,) = changes.effects(analysis, changes.MAIN_EFFECTS)
        frame = frames(analysis)["comparisons"].set_index(["variant", "measure"])
        charts, sentences = (
            list(subjects.effects(analysis)),
            list(variants.findings(analysis, analysis.comparisons)),
        )
        for found, row in zip(summarize(analysis)["comparisons"], sheet.rows[1:], strict=True):
            cells, effects = dict(zip(sheet.header, row, strict=True)), found["effects"]
            sentence = next(one for one in sentences if f"“{found['variant']}”" in one).partition(";")[0]
            for key in sorted(effects.keys() - {"turns", "skill" if "skill_ratio" in effects else ""}):
                (column, chart, scale, words), effect = PLACES[key], effects[key]
                figures = [effect[name] for name in ("change", "low", "high")]
                assert list(frame.loc[(found["variant"], key), ["change", "low", "high"]]) == figures
                drawn = [e for c in charts if c.name == chart for e in c.series[0][1]]
                assert Estimate(*figures).scaled(scale) in drawn
                value, is_clear = read(cells[column])
                assert value == pytest.approx(scale * effect["change"], abs=0.5)
                if effect["verdict"] != "negligible":
                    assert is_clear == bool(re.search(words, sentence)) == (effect["verdict"] == "changed")
                seen.add((key, "chance?" if "chance?" in cells[column] else is_clear))
    assert {("skill_ratio", True), ("skill_ratio", False)} <= seen
    assert "chance?" in {kind for _, kind in seen}


def test_a_clear_change_with_a_lopsided_interval_shows_its_ends():
    assert text.plus_minus(Estimate(50, 10, 105), "%", signed=True) == "+50% (+10 to +105)"
    assert text.plus_minus(Estimate(50, -10, 105), "%", signed=True) == "+50% ±60"


def test_what_happened_is_never_shown_as_0():
    assert text.plus_minus(Estimate(0.004, 0.001, 0.01), "%") == "0.004% ±0.006"
