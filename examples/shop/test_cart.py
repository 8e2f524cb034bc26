import unittest

from cart import Cart
from tax import Country


class CartTest(unittest.TestCase):
    def test_total(self) -> None:
        self.assertEqual(Cart([60, 40]).total(Country(rate=20)), 120)
