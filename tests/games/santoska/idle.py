from simulator import santoska


@santoska.strategy
def thrower(view):
    """Never changes its grid."""
    return santoska.throw() if view.phase == santoska.HOLDING else santoska.draw()
