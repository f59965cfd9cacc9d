"""Skip-Bo: there is one stock, in the middle. Whoever plays most of it wins."""

from simulator.skipbo import Options, Tabletop, option, rule


class Sharing(Options):
    shared_stock: bool = option(
        False, "Everyone plays from one stock", says=("one shared stock", "a stock each")
    )


@rule.after_deal
def pool_the_stocks(table: Tabletop, options: Sharing) -> None:
    if options.shared_stock:
        table.share_stock()
