from dataclasses import dataclass


@dataclass
class Country:
    rate: int


def with_tax(cents: int, country: Country) -> int:
    return cents + cents * country.rate // 100
