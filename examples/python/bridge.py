"""Seats a Skip-Bo player that is written in JavaScript. It needs Node.js.

    cardsim run skipbo -s bridge.py -s greedy --games 1000

For each decision it sends one line of JSON, and reads back the number of a move.
"""

import json
import subprocess
from pathlib import Path

from simulator.skipbo import PLAY_STOCK, Move, View, ends_turn, strategy

# One process serves the whole run. It ends when its input does.
player = subprocess.Popen(
    ["node", Path(__file__).with_name("player.js")], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
)


@strategy(jit=False)
def bridge(view: View) -> Move:
    """Asks player.js."""
    moves = [view.legal_move(number) for number in range(view.legal_move_count)]
    told = [
        {
            "card": move.card,
            "pile": move.target,
            "fromStock": move.kind == PLAY_STOCK,
            "ends": ends_turn(move),
        }
        for move in moves
    ]
    discards = [view.discard_top(view.me, pile) for pile in range(view.discard_piles)]
    print(json.dumps({"discards": discards, "moves": told}), file=player.stdin, flush=True)
    return moves[int(player.stdout.readline())]
