"""Runs, their tables and pictures, and SciPy's solvers."""

import math
import pickle
from functools import partial

import lagrangian as lg
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp
from scipy.special import ellipj


def swing(t, amplitude, length):
    """The pendulum's closed form, from rest."""
    k = math.sin(amplitude / 2)
    _, cn, dn, _ = ellipj(math.sqrt(9.81 / length) * np.asarray(t), k * k)
    return 2 * np.arcsin(k * cn / dn)


def test_a_motion_at_its_steps_and_between_them(pendulum):
    motion = pendulum.simulate(10, start={"phi": 1.0}, params={"l": 2})
    assert (motion.t[0], motion.t[-1], motion.events, list(motion)) == (0, 10, [], ["t", "phi", "phi_dot", "energy"])
    assert_allclose(motion["phi"], swing(motion.t, 1, 2), atol=1e-8)
    assert_allclose(motion["energy"], -2 * 9.81 * math.cos(1), atol=1e-7)
    assert motion(2.5)["phi"] == pytest.approx(swing(2.5, 1, 2), abs=1e-8)
    times = np.linspace(0, 10, 12).reshape(3, 4)
    assert_allclose(motion(times)["φ"], swing(times, 1, 2), atol=1e-8)
    assert np.array_equal(motion.y, [motion["phi"], motion["dot(phi)"]])
    assert motion.to_pandas().shape == (motion.steps + 1, 4)
    assert pendulum.params["l"] == 1


def test_a_start_may_be_a_whole_state_or_an_end(spring):
    first = spring.simulate(1, [0, 2])
    second = spring.simulate(3, first.end, t_eval=[1, 2, 3])
    assert_allclose(second["x"], np.sin(2 * np.array([1, 2, 3])), atol=1e-8)


def test_a_start_with_names_goes_by_them(spring):
    assert list(spring.evaluate(pd.Series({"x_dot": 3, "x": 2})).state) == [2, 3]
    row = spring.simulate((1, 2)).to_pandas().iloc[-1]
    assert spring.simulate(4, row).end["x"] == pytest.approx(math.cos(6), abs=1e-8)
    assert spring.replace(start=row).evaluate().t == 2
    one, other = (lg.Model(f"coords {{ {names} }}, T = dot(x)^2 + dot(y)^2") for names in ("x, y", "y, x"))
    assert list(other.evaluate(one.evaluate([1, 2, 3, 4]).state).state) == [2, 1, 4, 3]


@pytest.mark.parametrize("height", np.linspace(0.5, 2, 8))
def test_a_run_goes_on_from_rest_on_a_contact_and_from_an_impact(height):
    ball = lg.Model("T = dot(y)^2/2, V = 9.81*y, constraint floor: 0.3*y >= 0, restitution floor = 0.8")
    motion = ball.simulate(10, {"y": height})
    assert ball.simulate(12, motion.end).end["y"] == pytest.approx(0, abs=1e-12)
    fall = math.sqrt(2 * height / 9.81)
    assert ball.simulate(1.8 * fall, motion.events[0].state).end["y"] == pytest.approx(0.64 * height)


def test_a_run_with_t_eval_keeps_only_those_times_and_can_still_be_sampled(spring):
    motion = spring.simulate(10, t_eval=[0, 5, 5])
    assert_allclose(motion["x"], np.cos([0, 10, 10]), atol=1e-8)
    assert motion.end["x"] == pytest.approx(math.cos(20), abs=1e-8) and "_dense" not in vars(motion)
    assert motion(5)["x"] == motion["x"][1]


def test_a_motion_is_never_sampled_from_a_function_that_has_changed(cart):
    push = [0]
    motion = cart.simulate(1, inputs={"u": partial(first_of, push)}, t_eval=[1])
    push[0] = 4
    assert motion(1)["x"] == pytest.approx(0.5)
    with pytest.raises(lg.RunError, match="function changed"):
        pickle.loads(pickle.dumps(motion))(1)


def first_of(values, t):
    return values[0]


def test_a_value_replaces_an_inputs_formula(cart):
    pushed = cart.replace({"u": "10*t"})
    assert pushed.simulate(1).end["push"] == 11
    for value in (2, "2", lambda t: 2, lambda t, state=None: len(state)):
        assert pushed.simulate(1, inputs={"u": value}).end["push"] == 3
    assert pushed.sweep({"u": [2]}, 1)["push"] == [3]
    assert [pushed.rhs(1, [0, 0])[1], pushed.rhs(1, [0, 0], [2, 1])[1]] == [11, 3]


def test_events_of_a_bouncing_ball():
    motion = lg.example("bouncing_ball").simulate(2)
    fall = math.sqrt(2 * 2 / 9.81)
    impact = motion.events[0]
    assert (impact.name, impact.kind, impact.t) == ("floor", "impact", pytest.approx(fall))
    assert impact["dot(y)"] == pytest.approx(0.8 * 9.81 * fall)
    assert_allclose(motion.at_events("apex")["y"], [2 * 0.8**2])
    assert list(motion.at_events().to_pandas()["kind"]) == ["impact", "crossing", "impact"]


def test_a_failed_run_keeps_its_motion():
    with pytest.raises(lg.RunError) as caught:
        lg.Model("T = dot(x)^2/2, V = -x^4/2").simulate(2, [1, 1], t_eval=[0.5, 0.75, 1.5])
    assert_allclose(pickle.loads(pickle.dumps(caught.value)).motion["x"], [2, 4], rtol=1e-8)


def test_a_pickled_motion_can_still_be_sampled(spring):
    motion = spring.simulate(2, params={"k": 9})
    again = pickle.loads(pickle.dumps(motion))
    assert again.to_pandas().equals(motion.to_pandas())
    assert again(0.7)["x"] == motion(0.7)["x"]


@pytest.mark.parametrize(
    "law", [lambda t, state: -4 * state["x"], lambda t, state: np.array([[-4.0, 0.0]]) @ state, "-4*x"]
)
def test_an_input_may_be_a_function_of_the_state(cart, law):
    motion = cart.simulate(3, inputs={"u": law, "w": 8})
    assert_allclose(motion["x"], 2 - 2 * np.cos(2 * motion.t), atol=1e-8)
    assert motion(1.234)["push"] == pytest.approx(8 * math.cos(2 * 1.234), abs=1e-7)


@pytest.mark.parametrize("law", [math.cos, np.cos, lambda t: np.cos(t), lambda t, state: np.cos(t)])
def test_an_input_may_be_a_function_of_time(cart, law):
    assert cart.simulate(3, inputs={"u": law}).end["x"] == pytest.approx(1 - math.cos(3) + 4.5, abs=1e-8)


@pytest.mark.parametrize("begin", [0.5, 3.1, 7.77, 9])
def test_a_pulse_from_a_function_is_not_passed_over(cart, begin):
    motion = cart.simulate(10, inputs={"u": lambda t: 100.0 * (begin < t < begin + 0.01), "w": 0})
    assert motion.end["dot(x)"] == pytest.approx(1, abs=1e-6)


def test_an_inputs_exception_comes_through_with_the_motion_so_far(cart):
    def law(t):
        return 1 if t < 1 else 1 / 0

    with pytest.raises(ZeroDivisionError) as caught:
        cart.simulate(3, inputs={"u": law}, max_step=0.1)
    motion = caught.value.motion
    assert 0.8 < motion.t[-1] < 1
    assert_allclose(motion["x"], motion.t**2, atol=1e-12)


def test_scipy_takes_the_equations(pendulum):
    solution = solve_ivp(pendulum.rhs, (0, 10), [1, 0], jac=pendulum.jacobian, method="Radau", rtol=1e-10, atol=1e-12)
    assert_allclose(solution.y[0], swing(solution.t, 1, 1), atol=1e-7)
    assert_allclose(pendulum.jacobian(0, [1, 0]), [[0, 1], [-9.81 * math.cos(1), 0]])
    assert_allclose(pendulum.rhs(0, np.array([1.0, 7.0, 2.0])[::2]), [2, -9.81 * math.sin(1)])


def test_inputs_of_rhs_hold_for_one_call(cart):
    assert [cart.rhs(0, [0, 3], [2, 5])[1], cart.rhs(0, [0, 3])[1]] == [7, 1]


def test_the_jacobian_is_that_of_rhs_with_constraints_and_states():
    model = lg.Model(
        "states { z }, T = (dot(x)^2 + dot(y)^2)/2, V = y, constraint x^2 + y^2 = 1, force x = z, rate z = x*dot(y) - z"
    )
    state = np.array([0.6, -0.8, 0.4, 0.3, 0.7])
    differences = [(model.rhs(0, state + step) - model.rhs(0, state - step)) / 2e-6 for step in 1e-6 * np.eye(5)]
    assert_allclose(model.jacobian(0, state), np.transpose(differences), atol=1e-8)


def test_rhs_says_that_it_has_no_impacts():
    with pytest.warns(lg.LagrangeWarning, match="pass through `floor`"):
        assert_allclose(lg.example("bouncing_ball").rhs(0, [0, 1, 2, 3]), [2, 3, 0, -9.81])


def test_pictures(tmp_path):
    hoop = lg.example("hoop")
    motion = hoop.simulate()
    assert "<iframe" in motion._repr_html_()
    pictures = {"a.svg": b"<svg", "a.png": b"\x89PNG", "a.gif": b"GIF89a", "a.html": b"<!doctype html>"}
    plot = motion.plot("lambda1", x="theta")
    for (name, beginning), picture in zip(pictures.items(), [plot, plot, motion.animate(0.2), hoop.report()]):
        picture.save(tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(beginning)
    with pytest.raises(lg.ModelError, match="must end in .svg or .png"):
        plot.save(tmp_path / "a.gif")
    assert sorted(file.name for file in tmp_path.iterdir()) == sorted(pictures)
