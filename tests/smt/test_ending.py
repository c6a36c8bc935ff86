import signal

import facetry as ft
import pytest
import z3
from smtlib_samples import frobenius


@pytest.fixture(autouse=True)
def usual_handler():
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


def test_ctrl_c_in_a_finaliser_of_z3_is_not_lost(monkeypatch):
    finalise = z3.Statistics.__del__

    def interrupted(self):
        monkeypatch.undo()
        finalise(self)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(z3.Statistics, "__del__", interrupted)
    with pytest.raises(KeyboardInterrupt) as caught:
        ft.simplify(frobenius(3, 5))
    assert caught.value.result.status == "stopped"
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_the_time_limit_ends_the_reading():
    doubling = "".join(
        f"(define-fun f{i + 1} ((a Int)) Int (+ (f{i} (* 2 a)) (f{i} (+ 1 (* 2 a)))))" for i in range(40)
    )
    text = f"(declare-const x Int) (define-fun f0 ((a Int)) Int a) {doubling} (assert (> (f40 x) 3))"
    result = ft.simplify(text, timeout=0)
    assert result.status == "stopped"
    assert "while the formula was being read" in result.evidence
    with pytest.raises(ft.FacetryError, match="no proof"):
        result.obligation()


@pytest.mark.parametrize("step", ["(div (+ y (* 3 {})) 2)", "(abs (- {} 3))"])
def test_the_time_limit_ends_the_work_on_a_deep_term(step):
    before, after = step.split("{}")
    text = f"(declare-const x Int) (declare-const y Int) (assert (> {before * 5000}x{after * 5000} 3))"
    assert ft.simplify(text, timeout=0.7).status == "stopped"
