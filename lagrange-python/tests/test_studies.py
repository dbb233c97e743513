"""Measures, branches, responses and periodic motions."""

import math
import pickle
from pathlib import Path

import lagrangian as lg
import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.special import ellipk

SPRING = lg.Model("""
    params { k = 1 }, inputs { u }, T = dot(x)^2/2, V = k/2*x^2, force x = u, output y = x, initial { x = 1 }
    event centre: x = 0, measure fastest = max(abs(dot(x))), measure never = max(x) when x > 2""")


def test_a_motion_and_a_sweep_have_measures_and_events():
    measures = SPRING.simulate(3, params={"k": 4}).measures
    assert measures["fastest"] == pytest.approx(2) and math.isnan(measures["never"])
    ends = SPRING.sweep({"k": [1, 4]}, 3, events=True)
    np.testing.assert_allclose(ends["fastest"], [1, 2])
    np.testing.assert_allclose(ends.events.t, np.array([2, 1, 3]) * math.pi / 4)
    assert ends.events["k"].tolist() == [1, 4, 4] and set(ends.events["event"]) == {"centre"}
    unstable = SPRING.sweep({"k": [-1, -4]}, 100, {"x": 0}, lyapunov=True)
    np.testing.assert_allclose(unstable["lyapunov"], [1, 2], rtol=0.02)


def test_a_run_goes_into_the_past():
    motion = SPRING.simulate(-3, t_eval=[-1, -2])
    np.testing.assert_allclose(motion["x_dot"], np.sin([1, 2]))
    assert motion(-2.5)["x"] == pytest.approx(math.cos(2.5))


def test_equilibria_are_held_and_followed(tmp_path):
    assert SPRING.modes(params={"k": 3}, free="u", hold={"x": 2}).free["u"] == pytest.approx(6)
    planet = lg.Model("T = (dot(r)^2 + r^2*dot(phi)^2)/2, V = -1/r, initial { r = 2, dot(phi) = 0.3 }")
    assert planet.modes(steady="phi").equilibrium["r"] == pytest.approx(1.2**2)
    arch = lg.Model("params { F = -1 }, T = dot(x)^2/2, V = x^4/4 - x^2/2 - F*x, initial { x = -1 }")
    found = pickle.loads(pickle.dumps(arch.modes_along("F", [-1, 0, 1])))
    np.testing.assert_allclose([change.value for change in found.changes], np.array([2, -2]) / 27**0.5)
    assert found.to_pandas()["stable"].tolist() == [1, 1, 0, 1, 1]
    found.plot().save(tmp_path / "arch.png")
    assert (tmp_path / "arch.png").read_bytes().startswith(b"\x89PNG")


def test_a_response_has_its_gain_and_its_plot():
    response = SPRING.linearize(response=[0.5, 2]).response
    np.testing.assert_allclose(response.gain[:, 0, 0], [4 / 3, 1 / 3])
    assert b"gain" in response.plot().content


def test_periodic_motions_are_found_and_followed():
    pendulum = lg.Model("T = dot(phi)^2/2, V = -cos(phi)")
    assert pendulum.orbit("2*pi", {"phi": 1}).period == pytest.approx(4 * ellipk(math.sin(0.5) ** 2))
    periods = [orbit.period for orbit in pendulum.orbits_along("phi", [1, 2], 6).branch]
    np.testing.assert_allclose(periods, 4 * ellipk(np.sin([0.5, 1]) ** 2))
    with pytest.raises(lg.RunError) as stalled:
        lg.example("rimless_wheel").orbits_along("slope", [0.08, 0.05], 1)
    assert len(stalled.value.branch.branch) == 1


def test_the_quarter_car_moves_as_scipy_has_it():
    distance, height = np.loadtxt(Path(__file__).parents[2] / "examples/models/road.csv", delimiter=",", skiprows=2).T

    def rates(t, y):
        strut = 15825 * (y[0] - y[1]) + 1500 * (y[2] - y[3])
        tyre = 163250 * (np.interp(200 / 9 * t, distance, height) - y[1])
        return [y[2], y[3], -strut / 250, (strut + tyre) / 37.5]

    times = np.linspace(0.5, 1.5, 20001)
    states = solve_ivp(rates, (0, 1.5), [0] * 4, t_eval=times, rtol=1e-9, atol=1e-12, max_step=1e-3).y
    accelerations = rates(times, states)[2]
    measures = lg.example("quarter_car").simulate(1.5).measures
    assert measures["jolt"] == pytest.approx(np.abs(accelerations).max(), rel=1e-4)
    assert measures["comfort"] == pytest.approx(np.mean(accelerations**2) ** 0.5, rel=1e-4)
