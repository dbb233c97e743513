"""Long calls leave the GIL, show progress and answer Ctrl-C."""

import math
import signal
import threading

import lagrangian as lg
import numpy as np
import pytest
from lagrangian import _progress
from numpy.testing import assert_allclose

# Each would take minutes.
ENDLESS = {
    "motion": lambda model, progress: model.simulate(1e4, max_step=1e-4, method="radau", progress=progress),
    "sweep": lambda model, progress: model.sweep(
        {"k": np.linspace(1, 2, 100_000)}, 1e3, max_step=0.1, progress=progress
    ),
}


def press_ctrl_c(_share):
    signal.raise_signal(signal.SIGINT)


def test_ctrl_c_keeps_the_motion_so_far(spring):
    with pytest.raises(KeyboardInterrupt) as caught:
        ENDLESS["motion"](spring, press_ctrl_c)
    motion = caught.value.motion
    assert 0 < motion.t[-1] < 1e4
    assert_allclose(motion["x"], np.cos(2 * motion.t), atol=1e-7)


def test_ctrl_c_keeps_the_runs_so_far(spring):
    with pytest.raises(lg.Interrupted) as caught:
        ENDLESS["sweep"](spring, press_ctrl_c)
    ends = caught.value.sweep
    assert (ends.status[0], ends.status[-1]) == ("ok", "not run") and math.isnan(ends["x"][-1])
    assert ends["x"][0] == pytest.approx(math.cos(1e3), abs=1e-6)


@pytest.mark.parametrize("call", ENDLESS.values(), ids=ENDLESS)
def test_another_thread_runs_meanwhile_and_can_interrupt(spring, call):
    timer = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])
    timer.start()
    with pytest.raises(lg.Interrupted):
        call(spring, False)
    timer.join()


def test_progress_rises_to_one(spring):
    shares = []
    spring.sweep({"k": np.linspace(1, 2, 20_000)}, 100, progress=shares.append)
    assert shares == sorted(shares) and 0 <= shares[0] and shares[-1] == 1


def test_the_bar_is_shown_only_for_a_long_call_and_then_erased(spring, capsys, monkeypatch):
    spring.simulate(1, progress=True)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(_progress, "SECONDS_BEFORE_SHOWN", 0)
    with _progress.shown(True) as show:
        show(0.5)
    _, bar, _, erased, _ = capsys.readouterr().err.split("\r")
    assert "50%" in bar and erased == " " * len(bar)
