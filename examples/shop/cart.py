from tax import Country, with_tax


class Cart:
    def __init__(self, prices: list[int]) -> None:
        self.prices = prices

    def total(self, country: Country) -> int:
        return with_tax(sum(self.prices), country)
