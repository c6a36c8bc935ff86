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
