import functools
from decimal import Decimal

import facetry as ft
import numpy as np
import pytest
from facetry.oracles.calling import BlackBox

SPACE = ft.Space({"a": (0, 9), "b": (0, 9)})


class Model:
    def __init__(self, answer=lambda points: np.zeros(len(points))):
        self.answer = answer

    def predict(self, points):
        self.given = points
        return self.answer(points)


@pytest.mark.parametrize(
    "function",
    [
        lambda a, b: a > b,
        lambda b, a: a > b,
        lambda b, a, /: a > b,
        lambda first, second: first > second,
        lambda *point: point[0] > point[1],
        lambda **named: named["a"] > named["b"],
        lambda *, b, a: a > b,
        lambda margin=0, b=0, a=0: a > b + margin,
        functools.partial(lambda margin, b, a: a > b + margin, 0),
        np.greater,
    ],
)
def test_functions_are_called_by_name_or_in_order(function):
    assert BlackBox(function, SPACE).labels([(2, 1), (1, 2)]) == [True, False]


def test_a_function_of_the_wrong_arity_is_refused():
    with pytest.raises(ft.InputTypeError, match=r"takes \(point\).*each of \(a, b\)"):
        BlackBox(lambda point: True, SPACE)


def test_decimals_are_exact_and_mix_with_floats():
    space = ft.Space({"price": (0, 1, "0.1")})
    for function in (
        lambda p: p >= 0.3,
        lambda p: 0.1 + 0.9 * (p * 1) >= 0.37,
        lambda p: p >= Decimal("0.3"),
    ):
        assert BlackBox(function, space).labels([(2,), (3,)]) == [False, True]


@pytest.mark.parametrize(
    ("domains", "codes", "dtype", "values"),
    [
        ([(0, 9), (0, 2**63 - 1)], (1, 2**63 - 1), np.int64, [1, 2**63 - 1]),
        ([(0, 9), (0, 2**63)], (1, 2**63), object, [1, 2**63]),
        ([bool, [7, 30], (0, 100, 5)], (1, 1, 3), np.int64, [1, 30, 15]),
        ([(0, 9), (0, 1, "0.01")], (1, 7), np.float64, [1, 0.07]),
        ([(0, 2**60), (0, 1, "0.01")], (2**60 - 1, 7), object, [2**60 - 1, 0.07]),
        ([(0, None, "0.01")], (10**20 + 1,), object, [Decimal("1000000000000000000.01")]),
        ([bool, ["n", "s"]], (1, 1), object, [True, "s"]),
        ([float, float], (0.25, 0.5), np.float64, [0.25, 0.5]),
    ],
)
def test_predict_gets_an_array_that_holds_the_values(domains, codes, dtype, values):
    model = Model()
    BlackBox(model, ft.Space(dict(zip("abc", domains, strict=False)))).labels([codes])
    assert model.given.dtype == dtype and model.given.tolist() == [values]


def test_a_model_with_feature_names_gets_a_frame_in_its_own_order():
    model = Model()
    model.feature_names_in_ = np.array(["region", "age"], dtype=object)
    BlackBox(model, ft.Space({"age": (0, 99), "region": ["n", "s"]})).labels([(30, 1)])
    assert [(name, list(model.given[name])) for name in model.given.columns] == [
        ("region", ["s"]),
        ("age", [30]),
    ]
    with pytest.raises(ft.InputError, match="fitted on region"):
        BlackBox(model, ft.Space({"age": (0, 99)}))


@pytest.mark.parametrize(
    ("answers", "positive", "choice"),
    [
        ([True, np.False_], None, ""),
        ([1, 0.0], None, "The label 1 counts as true."),
        ([" YES", "no"], None, "The label ' YES' counts as true."),
        ([np.array([1]), "False"], None, "The label 1 counts as true."),
        (["Approve", "refer"], "approve", "The label 'approve' counts as true."),
        ([2, 1], "2", "The label '2' counts as true."),
        ([False, True], "false", "The label 'false' counts as true."),
    ],
)
def test_labels(answers, positive, choice):
    for oracle in (lambda a, b: answers[a], Model(lambda points: answers)):
        box = BlackBox(oracle, SPACE, positive)
        assert (box.labels([(0, 0), (1, 0)]), box.reader.choice()) == ([True, False], choice)


@pytest.mark.parametrize("answer", [None, 0.7, 2, "maybe", float("nan"), [True]])
def test_an_answer_that_is_no_label_names_its_point(answer):
    for oracle in (lambda a, b: answer if a else True, Model(lambda points: [True, answer])):
        with pytest.raises(ft.OracleError, match=r"at \(a=1, b=5\) the oracle returned"):
            BlackBox(oracle, SPACE).labels([(0, 0), (1, 5)])


def test_an_oracle_that_raises_names_its_point():
    for oracle in (
        lambda a, b: 1 / (a - 6) > 0,
        Model(lambda points: [1 / (a - 6) > 0 for a, _ in points.tolist()]),
    ):
        with pytest.raises(
            ft.OracleError, match=r"at \(a=6, b=3\) the oracle raised ZeroDivisionError"
        ) as caught:
            BlackBox(oracle, SPACE).labels([(a, 3) for a in range(10)])
        assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_predict_must_answer_for_each_point():
    with pytest.raises(ft.OracleError, match="4 values for 2 points"):
        BlackBox(Model(lambda points: points), SPACE).labels([(0, 0), (1, 1)])
