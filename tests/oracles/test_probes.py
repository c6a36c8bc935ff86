import functools
from decimal import Decimal

import facetry as ft
import pytest
from facetry.oracles.calling import BlackBox
from facetry.oracles.constants import constants

SPACE = ft.Space({"x": (-(10**7), 10**7), "y": (0, 10**7)})
MAGIC = 48213
SETTINGS = {"codes": [{"magic": 48213}]}


def helper(value):
    return value == MAGIC


def closing_over(magic):
    return lambda x, y: x == magic


@functools.cache
def decorated(x, y):
    return x == 48213


class Policy:
    def __init__(self):
        self.magic = 48213

    def matches(self, value):
        return value == self.magic

    def __call__(self, x, y):
        return self.matches(x)


@pytest.mark.parametrize(
    "function",
    [
        lambda x, y: x == 48213,
        lambda first, second: 48212 < first < 48214,
        lambda x, y, magic=48213: x == magic,
        lambda x, y: helper(x),
        lambda x, y: any(x == entry["magic"] for entry in SETTINGS["codes"]),
        lambda x, y: str(x) == "48213",
        closing_over(48213),
        decorated,
        Policy(),
        Policy().__call__,
        functools.partial(lambda magic, x, y: x == magic, 48213),
    ],
)
def test_a_constant_is_found_wherever_it_is_kept(function):
    assert str(ft.learn(function, SPACE).rule) == "x == 48213"


@pytest.mark.parametrize(
    ("function", "inside", "atoms"),
    [
        (lambda x, y: x == -5150 and y == 777, (-5150, 777), 2),
        (lambda x, y: (x, y) in {(31337, 4242)}, (31337, 4242), 2),
        (lambda x, y: x - y == 1234, (5_001_234, 5_000_000), 1),
        (lambda x, y: x > 0 or (y == 999 and x < -9_000_000), (-9_500_000, 999), 3),
    ],
)
def test_constants_are_combined(function, inside, atoms):
    rule = ft.learn(function, SPACE).rule
    assert rule(*inside) and not rule(inside[0], inside[1] + 1) and len(rule.atoms) == atoms


def test_constants_are_in_the_users_units():
    space = {"price": (0, 10**5, "0.01"), "region": ["n", "s", "e"], "member": bool}
    rule = ft.learn(lambda price, region, member: member and region == "s" and price == 19.99, space).rule
    assert rule(Decimal("19.99"), "s", True) and not rule(20, "s", True) and not rule("19.99", "e", True)


def test_a_model_gets_the_corners():
    class Corner:
        def predict(self, points):
            return points[:, 1] - points[:, 0] > 2 * 10**7 - 50

    rule = ft.learn(Corner(), SPACE).rule
    assert rule(49 - 10**7, 10**7) and not rule(50 - 10**7, 10**7)


def test_moduli_are_listed():
    week = 7
    box = BlackBox(lambda x, y: x % week == 3 and (y % 100 > 5 or y & 7 == 0), SPACE)
    assert constants(box).moduli == [7, 100, 8]


def test_a_log_of_calls_is_no_constant():
    log, counts = [], {}

    def logged(x, y):
        log.append((x, y))
        counts[x] = y
        return x > 99

    logged(1234, 5678)
    assert list(constants(BlackBox(logged, SPACE)).numbers) == [99]
