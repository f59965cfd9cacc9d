"""Whether `design` finds what playing every setting finds: `python -m benchmarks.design [FOLDER]`.

Give a folder to keep the games, so that the sweep is played only once.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

import simulator
from reports.stats.contest import skill_ratio
from reports.stats.intervals import Confidence
from reports.stats.results import TableResult

VARY = {"levels": "2..4", "columns": "3..5", "limit": "30..70:10"}
VARY |= {"same_suit": "false,true", "exact_win": "true,false"}
SWEEP_GAMES, SHARE, SEEDS = 4_000, 10, range(1, 6)
Figures = dict[str, float]


def sweep(folder: Path) -> tuple[dict[Any, Figures], int]:
    """Every setting's figures, and the games that they took."""
    equals, rivals = (
        simulator.run("santoska", players, players=4, vary=VARY, games=SWEEP_GAMES, out=folder / name)
        for name, players in (("equals", ["counter"]), ("rivals", ["counter", "greedy"]))
    )
    found = {}
    for tally, rivalry in zip(equals._tallies, rivals._tallies, strict=True):
        result, skill = TableResult(equals._info, tally), skill_ratio(rivalry, Confidence())
        assert skill and result.mean_minutes
        found[*tally.table.varied.values()] = {
            "minutes": result.mean_minutes.value,
            "first_seat": abs(100 * result.measures["first_seat"].value),
            "stalls": 100 * result.stalls.value,
            "skill": skill.value,
            "is_extreme": bool(tally.table.why_extreme),
        }
    return found, sum(tally.games for run in (equals, rivals) for tally in run._tallies)


def main(folder: Path) -> None:
    swept, games = sweep(folder)
    half_hour = {"want": ["minutes=25..35", "first_seat<2", "stalls<1"], "most": "skill"}
    questions: list[tuple[dict[str, Any], Any, str, int]] = [
        (
            half_hour,
            lambda f: 25 <= f["minutes"] <= 35 and f["first_seat"] < 2 and f["stalls"] < 1,
            "skill",
            -1,
        ),
        ({"want": ["skill>3"], "least": "minutes"}, lambda f: f["skill"] > 3, "minutes", 1),
    ]
    print(f"The sweep: {len(swept)} settings, {games:,} games. Settings are {', '.join(VARY)}.")
    for asked, qualifies, goal, sign in questions:
        ranked = sorted(
            (key for key in swept if qualifies(swept[key])),
            key=lambda key: (swept[key]["is_extreme"], sign * swept[key][goal]),
        )
        best = ", ".join(f"{key} {swept[key][goal]:.1f}" for key in ranked[:3])
        print(f"\n{asked}\n{len(ranked)} qualify in the sweep. Its best: {best}")
        for seed in SEEDS:
            found = simulator.design(
                "santoska",
                players=4,
                vary=VARY,
                budget=games // SHARE,
                seed=seed,
                out=folder / f"{goal}-{seed}",
                progress=False,
                **asked,
            )
            first = found.recommended[0]
            key = tuple(first["settings"].values())
            place = f"number {ranked.index(key) + 1}" if key in ranked else "not qualified"
            print(
                f"seed {seed}: {key} {first['figures'][goal]['value']:.1f}, meets {first['meets']}, "
                f"{place} in the sweep, with {found.summary['games'] / games:.1%} of its games"
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
