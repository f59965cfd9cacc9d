"""An address is matched to the loan of the memory that holds it."""

from simulator.core.primitives.loans import Loan, loan_at

FAR = 1 << 60  # from any real memory


class Owner:
    pass


def test_a_loan_holds_its_own_addresses_for_as_long_as_its_owner_lives():
    owners = [Owner(), Owner()]
    large, small = map(Loan, owners)
    large.add(FAR - 1, 1_000_000)
    small.add(FAR + 999_999, 8)
    addresses = [FAR + offset for offset in (-2, -1, 500_000, 999_998, 999_999, 1_000_006, 1_000_007)]
    assert [*map(loan_at, addresses)] == [None, large, large, large, small, small, None]
    del owners[0]
    assert [*map(loan_at, addresses)] == [None, None, None, None, small, small, None]
