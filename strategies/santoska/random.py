from simulator.santoska import Move, Random, View, strategy


@strategy
def random(view: View, rng: Random) -> Move:
    """Makes any legal move, each as likely as the next."""
    return view.legal_move(rng.below(view.legal_move_count))
