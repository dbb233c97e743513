import lagrangian as lg
import numpy as np
import pytest


def test_a_ball_skids_and_then_rolls():
    ball = lg.example("skidding_ball")
    stick = ball.simulate(1).events[0]
    assert (stick.name, stick.kind) == ("grip", "stick")
    assert stick.t == pytest.approx(6 / (7 * 0.2 * 9.81), abs=1e-9)
    speeds = np.linspace(1, 2, 9)
    assert ball.sweep({"v0": speeds}, 1)["x_dot"] == pytest.approx(5 / 7 * speeds, abs=1e-9)


def test_friction_can_be_added_to_a_model(spring):
    # Each half swing loses 2 F/k, so it rests at 1 - 4 F/k after a whole one.
    motion = spring.extend("friction 0.9 along dot(x)").simulate(10)
    assert motion["x"][-1] == pytest.approx(0.1, abs=1e-9)
