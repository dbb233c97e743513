"""Reading, deriving and checking, and what goes wrong there."""

import math
import pickle
from fractions import Fraction

import control
import lagrangian as lg
import numpy as np
import pytest
from numpy.testing import assert_allclose


def test_a_model_tells_its_names(cart, pendulum):
    assert (cart.coordinates, cart.state_names, cart.inputs, cart.outputs) == (
        ("x",),
        ("x", "x_dot"),
        ("u", "w"),
        ("push",),
    )
    assert pendulum.params == {"m": 1, "l": 1, "g": 9.81}
    with pytest.raises(TypeError):
        pendulum.params["m"] = 2


@pytest.mark.parametrize(
    "value", [0.1, 1 / 3, 1e-300, 5e-324, 1.7e308, -2.5, np.float32(0.1), np.int64(3), Fraction(2, 7)]
)
def test_a_number_arrives_to_the_last_bit(value):
    assert lg.Model("T = dot(x)^2/2, V = k*x", params={"k": value}).params["k"] == float(value)


def test_values_may_be_formulas_and_sizes():
    assert lg.example("simple_pendulum", params={"l": "pi/2"}).params["l"] == math.pi / 2
    assert lg.example("simple_pendulum", start="phi = 90°").evaluate().state["phi"] == math.pi / 2
    chain = lg.Model("const N = 2, coords { x[1...N] }, T = sum(i in 1...N, dot(x[i])^2)/2")
    assert chain.replace({"N": 3}).coordinates == ("x1", "x2", "x3")
    assert chain.simulate(2, {"dot(x[3])": 1}, {"N": 3})["x3"][-1] == pytest.approx(2)
    assert chain.coordinates == ("x1", "x2")


def test_a_pickle_needs_no_file(tmp_path):
    (tmp_path / "parts.lag").write_text("V = k/2*x^2")
    (tmp_path / "spring.lag").write_text('T = dot(x)^2/2, include "parts.lag"', encoding="utf-16")
    spring = lg.load(tmp_path / "spring.lag", {"k": 9}).replace(start={"x": 2})
    stored = pickle.dumps(spring)
    for file in tmp_path.iterdir():
        file.unlink()
    assert pickle.loads(stored).evaluate().accelerations == {"x": -18}
    assert np.array_equal(pickle.loads(stored).simulate().y, spring.simulate().y)


def test_a_derivation_is_data(spring):
    derivation = spring.derive()
    assert (derivation.equations, derivation.momenta, derivation.steps) == (
        ["ddot(x) = -k*x/m"],
        {"x": "m*dot(x)"},
        None,
    )
    assert "The Lagrangian" in [step["title"] for step in spring.derive(steps=True).steps]
    assert r"\ddot{x}" in derivation._repr_markdown_() and r"\ddot{x}" in spring._repr_latex_()


def test_verdicts_are_data_and_true_only_if_all_hold(pendulum):
    verdicts = pendulum.check("ddot(phi) = -g*sin(phi)", "expect dot(T + V) = 0")
    wrong, right = verdicts
    assert (wrong.verdict, wrong.line, wrong.fix) == ("wrong", 1, "ddot(phi) = -g*sin(phi)/l")
    point = {**pendulum.params, **wrong.counterexample}
    assert wrong.left == pytest.approx(-point["g"] / point["l"] * math.sin(point["phi"]))
    assert (right.verdict, right.needs, right.line, right.fix) == ("proved", "motion", 2, None)
    assert right and not wrong and not verdicts and pendulum.check(wrong.fix)
    assert list(verdicts.to_pandas()["verdict"]) == ["wrong", "proved"]
    assert "<math" in verdicts._repr_html_() and "<math" in wrong._repr_html_()


def test_given_claims_take_the_place_of_the_models_own():
    pendulum = lg.example("simple_pendulum")
    assert len(pendulum.check()) == pendulum.text.count("expect")
    assert [claim.verdict for claim in pendulum.check(r"$\ddot\phi = \frac{g}{l}\sin\phi$")] == ["wrong"]


def test_nothing_to_check_is_no_success(spring):
    with pytest.warns(lg.LagrangeWarning, match="no claims") as caught:
        assert not spring.check()
    assert caught[0].filename == __file__


def test_an_error_shows_each_place():
    with pytest.raises(lg.ModelError) as caught:
        lg.Model("params { m = 1 }\nT = m*dot(x)^2\nV = k*x\nforce x = c")
    error = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(error, ValueError) and (error.line, error.column, error.message) == (3, 5, "unknown name `k`")
    assert [mistake.line for mistake in error.errors] == [3, 4]
    assert "3 | V = k*x\n  |     ^" in str(error)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda model: lg.load("nowhere.lag"), "cannot read `nowhere.lag`"),
        (lambda model: lg.Model("spring.lag"), "`load`"),
        (lambda model: lg.example("hop"), "did you mean `hoop`"),
        (lambda model: model.simulate(params={"stiffness": 1}), "`stiffness`"),
        (lambda model: model.simulate(params={"x": 1}), "changed with `start`"),
        (lambda model: model.simulate(start={"k": 1}), "not a coordinate"),
        (lambda model: model.simulate(params={"k": math.nan}), "`k` needs one finite number"),
        (lambda model: model.simulate(params={"k": [1, 2]}), "`k` needs one finite number"),
        (lambda model: model.simulate(params={"k": math.sin}), "`k` needs one finite number"),
        (lambda model: model.simulate(start=[1, 2, 3]), r"\[x, x_dot\]"),
        (lambda model: model.simulate(inputs={"k": math.sin}), "no input `k`"),
        (lambda model: model.simulate(method="RK45"), "dop853"),
        (lambda model: model.simulate(math.inf), "must be a finite time"),
        (lambda model: model.simulate(1, t_eval=[0, 2]), "t_eval has t = 2"),
        (lambda model: model.simulate(1)["y"], "x, x_dot"),
        (lambda model: model.sweep({"k": 2}), "flat list"),
        (lambda model: model.sweep({"k": []}), "no values"),
        (lambda model: model.sweep({"kk": [1]}), "`kk` is not a parameter"),
        (lambda model: model.sweep({"dot(x)": [1], "x_dot": [2]}), "given twice"),
        (lambda model: model.rhs(0, [1, 2, 3]), r"\[x, x_dot\]"),
        (lambda model: model.simulate(1, t_eval=[1, 0]), "must rise"),
        (lambda model: model.simulate([0, 1, 2]), "t_eval"),
        (lambda model: model.simulate((1, 2), {"t": 0}), "begins at t = 1"),
        (lambda model: model.simulate(start={"x_dot": 1, "dot(x)": 2}), "given twice"),
        (lambda model: model.simulate(start=lg.example("cart_pole").simulate(0).end), "`theta`"),
        (lambda model: model.simulate(atol=[1e-6, 1e-6]), r"one for each of \[x\]"),
        (lambda model: model.sweep({"k": [1]}, params={"k": 2}), "both swept and given"),
        (lambda model: model.sweep({"x": [1]}, start={"x": 2}), "both swept and given"),
        (lambda model: model.check(3), "expected a text"),
        (lambda model: model.codegen("fortran"), "c, rust and python"),
    ],
)
def test_bad_input_names_its_cause(spring, call, words):
    with pytest.raises(lg.ModelError, match=words):
        call(spring)


def test_a_limit_has_its_own_class(spring):
    with pytest.raises(lg.LimitError):
        lg.Model("T = dot(x)^2, V = " + "(" * 1000 + "x" + ")" * 1000)
    with pytest.raises(lg.LimitError, match="8 GiB"):
        spring.sweep({name: np.arange(1, 2000) for name in ("m", "k", "x")})


def test_a_linearization_goes_into_control():
    linear = lg.example("cart_pole").linearize({"theta": 0}, {"c": 0})
    # M = 1, m = 0.2, L = 0.5
    assert_allclose(linear.A[2:, 1], [-0.2 * 9.81, 1.2 * 9.81 / 0.5])
    assert_allclose(linear.B[:, 0], [0, 0, 1, -2])
    system = control.ss(*linear)
    assert (system.nstates, system.ninputs, system.noutputs) == (4, 1, 4)
    assert max(system.poles().real) == pytest.approx(math.sqrt(1.2 * 9.81 / 0.5)) == linear.eigenvalues[0]


def test_a_linearization_without_inputs_goes_into_control_too(spring):
    assert_allclose(sorted(control.ss(*spring.linearize()).poles().imag), [-2, 2])


def test_modes(spring):
    modes = spring.modes(params={"k": 9})
    assert modes.stable and modes.equilibrium["x"] == pytest.approx(0, abs=1e-12)
    assert_allclose(modes.frequencies, [3])
    assert modes.shapes.shape == (1, 1)


def test_generated_code_runs(spring):
    solver = {}
    exec(spring.codegen("python").source, solver)  # noqa: S102
    assert "rhs" in solver and "spring_" in spring.codegen("c", "spring").header
