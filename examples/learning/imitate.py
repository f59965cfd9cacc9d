"""Teaches a small neural network to play Santoska as `counter` does, and measures it.

pip install 'cardsim[learn]'
python examples/learning/imitate.py
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

import simulator
from simulator.santoska import Move, View

RULES = {"limit": 40}  # short matches
scaler = StandardScaler()
model = MLPClassifier((64,), learning_rate_init=0.005, tol=0.01, n_iter_no_change=2, random_state=0)


def pupil(view: View) -> Move:
    """Makes the legal move that the model likes best."""
    decision = simulator.observe(view)
    scaled = (decision.observation - scaler.mean_) / scaler.scale_
    chances = np.zeros(len(decision.action_mask))
    chances[model.classes_] = model.predict_proba([scaled])[0]
    return decision.move(np.where(decision.action_mask, chances, -1).argmax())


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)

    # 1. Watch a good player.
    teacher = simulator.run("santoska", "counter", rules=RULES, games=500, out=folder / "teacher")
    simulator.export(teacher, folder / "decisions.parquet", decisions=True)
    rows = pd.read_parquet(folder / "decisions.parquet")
    observations, actions = rows.filter(like="obs.").to_numpy(), rows["action"].to_numpy()

    # 2. Learn its moves, and keep the last games back to test on.
    held_out = rows["deal"].to_numpy() >= 450
    model.fit(scaler.fit_transform(observations[~held_out]), actions[~held_out])
    agreement = model.score(scaler.transform(observations[held_out]), actions[held_out])
    print(f"{len(rows):,} decisions. It agrees with its teacher on {agreement:.0%} of those kept back.")

    # 3. Seat it, on deals that it has never seen.
    match = simulator.run("santoska", [pupil, "greedy"], rules=RULES, games=400, seed=1, out=folder / "match")
    figures = match.summary["tables"][0]["strategies"][0]
    print("Against greedy it wins {win_rate:.0%} ({low:.0%} to {high:.0%}).".format_map(figures))
