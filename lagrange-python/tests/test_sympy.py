"""SymPy in both directions. `LagrangesMethod` gives the expected values."""

import pickle
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import lagrangian as lg
import numpy as np
import pytest
import sympy as sp
from sympy.physics import mechanics as me

t = me.dynamicsymbols._t
m, m2, l, l2, g, k, c, R, alpha = sp.symbols("m m_2 l l_2 g k c R alpha")
x, y, z, r, theta, phi, psi, u = me.dynamicsymbols("x y z r theta phi psi u")
VALUES = {m: 1.2, m2: 0.7, l: 0.9, l2: 0.8, g: 9.81, k: 40, c: 0.3, R: 0.6, alpha: 0.5}
N = me.ReferenceFrame("N")
ORIGIN = me.Point("O")
ORIGIN.set_vel(N, 0)
FREE = x.diff() ** 2 / 2


@dataclass
class System:
    lagrangian: Any
    coords: list[Any]
    holonomic: list[Any] = field(default_factory=list)
    nonholonomic: list[Any] = field(default_factory=list)
    loads: list[Any] = field(default_factory=list)
    #: The entries of the state that the constraints leave free, where that is not all.
    free: list[Any] | None = None

    def model(self) -> lg.Model:
        forces = {q: sum(force.dot(at.vel(N).diff(q.diff(), N)) for at, force in self.loads) for q in self.coords}
        model = lg.Model.from_sympy(self.lagrangian, self.coords, self.holonomic + self.nonholonomic, forces)
        return model.replace(
            {symbol: value for symbol, value in VALUES.items() if str(symbol).replace("_", "") in model.params}
        )

    def states(self, model: lg.Model) -> list[lg.Evaluation]:
        free = self.free or [*self.coords, *(q.diff() for q in self.coords)]
        draws = np.random.default_rng(1).uniform(0.2, 1.2, (4, len(free) + 1))
        return [model.evaluate(dict(zip([t, *free], draw))) for draw in draws]


def point(position: Any) -> me.Point:
    place = ORIGIN.locatenew("P", position)
    place.set_vel(N, position.dt(N))
    return place


def particles(*masses_and_positions: tuple[Any, Any]) -> Any:
    """The Lagrangian under gravity along −y."""
    bodies = [me.Particle("P", point(position), mass) for mass, position in masses_and_positions]
    for body, (mass, position) in zip(bodies, masses_and_positions):
        body.potential_energy = mass * g * position.dot(N.y)
    return me.Lagrangian(N, *bodies)


def down(angle: Any) -> Any:
    return sp.sin(angle) * N.x - sp.cos(angle) * N.y


def around(angle: Any) -> Any:
    return sp.cos(angle) * N.x + sp.sin(angle) * N.z


def cart_double_pendulum() -> System:
    first = x * N.x + l * down(theta)
    return System(particles((2 * m, x * N.x), (m, first), (m, first + l * down(phi))), [x, theta, phi])


def rolling_disc() -> System:
    leaning = N.orientnew("Y", "Axis", [psi, N.z])
    leaning = leaning.orientnew("L", "Axis", [theta, leaning.x])
    body = leaning.orientnew("B", "Axis", [phi, leaning.y])
    centre = point(x * N.x + y * N.y + R * sp.cos(theta) * N.z)
    inertia = me.inertia(leaning, m * R**2 / 4, m * R**2 / 2, m * R**2 / 4)
    disc = me.RigidBody("D", centre, body, m, (inertia, centre))
    disc.potential_energy = m * g * R * sp.cos(theta)
    slip = centre.vel(N) + body.ang_vel_in(N).cross(-R * leaning.z)
    free = [x, y, psi, theta, phi, psi.diff(), theta.diff(), phi.diff()]
    return System(me.Lagrangian(N, disc), [x, y, psi, theta, phi], [], [slip.dot(N.x), slip.dot(N.y)], free=free)


def driven_pendulum() -> System:
    bob = point(x * N.x + l * down(theta))
    loads = [(bob, k * sp.cos(3 * t) * N.x - c * bob.vel(N))]
    return System(particles((m2, x * N.x), (m, x * N.x + l * down(theta))), [x, theta], loads=loads)


SYSTEMS: dict[str, Callable[[], System]] = {
    "simple_pendulum": lambda: System(particles((m, l * down(phi))), [phi]),
    "double_pendulum": lambda: System(
        particles((m, l * down(theta)), (m2, l * down(theta) + l2 * down(phi))), [theta, phi]
    ),
    "spring_pendulum": lambda: System(particles((m, r * down(phi))) - k / 2 * (r - l) ** 2, [r, phi]),
    "cone": lambda: System(particles((m, z * N.y + z * sp.tan(alpha) * around(phi))), [z, phi]),
    "hoop": lambda: System(particles((m, -r * down(theta))), [r, theta], [r - R], free=[theta, theta.diff()]),
    "bead": lambda: System(particles((m, r * down(theta))), [r, theta], [r - R], free=[theta, theta.diff()]),
    "atwood": lambda: System(particles((m, -x * N.y), (m2, -y * N.y)), [x, y], [x + y - l - c * t], free=[x, x.diff()]),
    "cylinder": lambda: System(
        particles((m, r * around(phi) + z * N.y)), [r, phi, z], [r - R], free=[phi, z, phi.diff(), z.diff()]
    ),
    "cart_double_pendulum": cart_double_pendulum,
    "rolling_disc": rolling_disc,
    "driven_pendulum": driven_pendulum,
}


def solver(matrix: Any, right: Any, coords: list[Any]) -> Callable[[lg.Evaluation], Any]:
    function = sp.lambdify([t, [*coords, *(q.diff() for q in coords)], list(VALUES)], [matrix, right], cse=True)
    return lambda at: np.linalg.solve(*function(at.t, np.asarray(at.state), list(VALUES.values()))).ravel()


def assert_close(got: Any, want: Any) -> None:
    assert np.max(np.abs(np.subtract(got, want))) <= 1e-12 * np.max(np.abs(want))


@pytest.mark.parametrize("name", SYSTEMS)
def test_both_directions_agree_with_lagranges_method(name: str) -> None:
    system = SYSTEMS[name]()
    model, coords, rows = system.model(), system.coords, len(system.holonomic + system.nonholonomic)
    method = me.LagrangesMethod(system.lagrangian, coords, system.loads, None, N, system.holonomic, system.nonholonomic)
    method.form_lagranges_equations()
    n = len(coords)
    theirs = solver(method.mass_matrix_full[n:, n:], method.forcing_full[n:, :], coords)

    equations = model.to_sympy()
    assert len(equations) == n + rows and all(isinstance(equation, sp.Eq) for equation in equations)
    orders = [0] * n + [2] * len(system.holonomic) + [1] * len(system.nonholonomic)
    residuals = sp.Matrix([(it.lhs - it.rhs).diff((t, order)) for it, order in zip(equations, orders)])
    unknowns = [*(q.diff(t, 2) for q in coords), *(me.dynamicsymbols(f"lambda{row + 1}") for row in range(rows))]
    ours = solver(residuals.jacobian(unknowns), -residuals.xreplace(dict.fromkeys(unknowns, sp.S.Zero)), coords)

    for state in system.states(model):
        accelerations = list(state.accelerations.values())
        assert_close(accelerations, theirs(state)[:n])
        assert_close([*accelerations, *state.multipliers], theirs(state))
        assert_close([*accelerations, *state.multipliers], ours(state))


def test_the_multipliers_sign_beside_lagranges_methods_two() -> None:
    lagrangian, multiplier = FREE - g * x, me.dynamicsymbols("lambda1")
    assert lg.Model.from_sympy(lagrangian, x, [x]).to_sympy()[0] == sp.Eq(x.diff(t, 2), multiplier - g)
    method = me.LagrangesMethod(lagrangian, [x], hol_coneqs=[x])
    equations, (theirs,) = method.form_lagranges_equations(), method.lam_vec
    assert method.rhs()[-1] == g
    assert equations[0] == x.diff(t, 2) + g + theirs and method.solve_multipliers() == {theirs: -g}


def push(force: Any, at: float = 0.6, **params: float) -> float:
    model = lg.Model.from_sympy(FREE, [x], forces={x: force}, params=params)
    return model.evaluate({x: at, x.diff(): 0.25, t: 2}).accelerations["x"]


@pytest.mark.parametrize(
    "force",
    [
        *(f(x) for f in (sp.sin, sp.cos, sp.tan, sp.cot, sp.sec, sp.csc, sp.asin, sp.acos, sp.atan, sp.acot)),
        *(f(x) for f in (sp.sinh, sp.cosh, sp.tanh, sp.coth, sp.sech, sp.csch, sp.asinh, sp.atanh, sp.asech, sp.acsch)),
        *(f(x + 1) for f in (sp.asec, sp.acsc, sp.acosh, sp.acoth, sp.exp, sp.log, sp.sqrt, sp.cbrt)),
        sp.acot(-x) + sp.atan2(x, -t) + sp.log(x, 3, evaluate=False) + x**x,
        sp.Abs(x - 1) + sp.sign(x - 1) + sp.Min(x, t, 1) + sp.Max(x, t),
        sp.pi * sp.E + sp.Rational(1, 3) + 0.1 + sp.Float("0.25", 40) + sp.Integer(10) ** 30 / (10**30 + 1),
        sp.Heaviside(x) + 2 * sp.Heaviside(-x) + 4 * sp.Heaviside(t - 1, 1),
        sp.Piecewise((1, x < 0), (2, (x >= 0.5) & (t < 1)), (x, (x > 5) | (t > 1)), (4, True)),
        sp.Derivative(sp.sin(x * t), t) + sp.Derivative(t**4, t, 2) + sp.Derivative(x**3 * t, x),
        sp.Abs(x - 1).diff(t) + sp.UnevaluatedExpr(x),
    ],
    ids=str,
)
def test_an_expression_has_sympys_value(force: Any) -> None:
    along = force.doit().subs(x, sp.Rational(1, 10) + t / 4).subs(t, sp.Symbol("t", real=True)).doit()
    assert push(force) == pytest.approx(float(along.subs(sp.Symbol("t", real=True), 2)), rel=1e-14)


def test_a_condition_on_a_parameter_is_exact_on_its_boundary() -> None:
    for condition, want in [(k > 0, 2), (k >= 0, 1), (k < 0, 2), (k <= 0, 1)]:
        assert push(sp.Piecewise((1, condition), (2, True)), k=0) == want
    assert [push(sp.Heaviside(k, *at_zero), k=0) for at_zero in ([], [0], [1])] == [0.5, 0, 1]


@pytest.mark.parametrize(
    "potential",
    [2 * x**2 * sp.Heaviside(x), sp.Piecewise((2 * x**2, x > 0), (0, True)), 2 * sp.Max(x, 0) ** 2],
    ids=str,
)
def test_a_wall_turns_a_mass_back_in_half_a_period(potential: Any) -> None:
    motion = lg.Model.from_sympy(FREE - potential, x).simulate(2 + np.pi / 2, {x: -1, x.diff(): 1})
    assert (motion.end[x], motion.end[x.diff()]) == pytest.approx((-1, -1), abs=1e-8)


def test_a_mass_at_rest_on_a_boundary_feels_the_force_there() -> None:
    for condition, want in [(x > 0, 0), (x >= 0, 2), (x < 0, 0), (x <= 0, -2)]:
        force = sp.Piecewise((1 if condition.subs(x, 1) else -1, condition), (0, True))
        assert lg.Model.from_sympy(FREE, x, forces={x: force}).simulate(2).end[x] == pytest.approx(want)


def test_a_force_may_jump() -> None:
    for right, left in [(x > 0, x <= 0), (x >= 0, x < 0)]:
        for force in [sp.Piecewise((-1, right), (1, True)), sp.Piecewise((1, left), (-1, True))]:
            motion = lg.Model.from_sympy(FREE, x, forces={x: force}).simulate(4 * np.sqrt(2 * 0.37), {x: 0.37})
            assert motion.end.y == pytest.approx([0.37, 0], abs=1e-9)


def test_a_jump_in_the_energy_is_not_passed_over() -> None:
    for potential in [sp.Heaviside(x), *(sp.Piecewise((0.1, it), (0, True)) for it in (x > 0, x >= 0, x < 0, x <= 0))]:
        with pytest.raises(lg.RunError, match="jumps"):
            lg.Model.from_sympy(FREE - potential, x).simulate(3, {x: -1, x.diff(): 1})


@pytest.mark.parametrize(
    "potential",
    [sp.Piecewise(((x - 1) ** 2.5, x > 1), (0, True)), sp.Piecewise((0, 1 >= x), ((x - 1) ** (k / 2), True))],
    ids=str,
)
def test_a_piece_may_have_a_root_of_its_condition(potential: Any) -> None:
    model = lg.Model.from_sympy(FREE - potential, x, params=dict.fromkeys(potential.free_symbols - {t}, 5))
    assert [model.evaluate({x: at}).accelerations["x"] for at in (5, -4)] == pytest.approx([-20, 0])
    assert model.simulate(6, {x.diff(): 1}).end[x.diff()] == pytest.approx(-1)


def test_constraints_in_each_form() -> None:
    lagrangian = sp.Matrix([(x.diff() ** 2 + y.diff() ** 2 + z.diff() ** 2) / 2 - 3 * z])
    sides = sp.Matrix([x, y.diff()]), sp.Matrix([z, 2 * z.diff()])
    for constraints in [sides[0] - sides[1], sp.Eq(*sides), [sp.Eq(x, z), (y.diff() - 2 * z.diff(),)]]:
        model = lg.Model.from_sympy(lagrangian, sp.Matrix([x, y, z]), constraints)
        assert list(model.evaluate().accelerations.values()) == pytest.approx([-0.5, -1, -0.5])


@pytest.mark.parametrize("hoop", [r >= R, R <= r], ids=str)
def test_a_one_sided_constraint_lets_go(hoop: Any) -> None:
    model = lg.Model.from_sympy(particles((m, -r * down(theta))), [r, theta], [hoop], params={m: 1, g: 9.81, R: 2})
    leaves = model.simulate(2, {r: 2, theta: 0.1}).events[0]
    assert np.cos(leaves[theta]) == pytest.approx(2 / 3 * np.cos(0.1))
    assert model.to_sympy()[-1] == (r - R >= 0)


def test_other_dynamic_symbols_are_inputs() -> None:
    model = lg.Model.from_sympy(FREE + y * x, [x], forces={"x": u + k}, inputs=[k, u])
    assert model.inputs == ("k", "u", "y")
    motion = model.simulate(2, inputs={u: lambda time: 6 * time, k: 1, y: 3})
    assert motion.end[x] == pytest.approx(2**3 + 2 * 2**2)
    assert model.to_sympy() == [sp.Eq(x.diff(t, 2), u + k + y)]


AWKWARD = [
    r"\theta_1",
    "θ₁",
    "q_{1}",
    "x'",
    "x y",
    "t",
    "pi",
    "sin",
    "lambda",
    "lambda1",
    "L",
    "T",
    "E",
    "e",
    "1st",
    "",
]


@pytest.mark.filterwarnings("ignore:.*different symbols of one name")
def test_any_names_work_as_keys_also_after_pickling() -> None:
    time = sp.Symbol("τ", positive=True)
    coords = [sp.Function(name)(time) for name in [*AWKWARD, "x", "energy"]]
    springs = [*map(sp.Symbol, AWKWARD), sp.Symbol("x_dot"), sp.Symbol("p_x")]
    held = sp.Function("held")(time)
    lagrangian = held.diff() ** 2 + sum(q.diff() ** 2 - spring * q**2 for q, spring in zip(coords, springs)) / 2
    rates = np.arange(1, len(coords) + 1)
    built = lg.Model.from_sympy(
        lagrangian, [*coords, held], [held], params=dict(zip(springs, rates**2)), start={q.diff(): 1 for q in coords}
    )
    for model in [built, pickle.loads(pickle.dumps(built))]:
        end = pickle.loads(pickle.dumps(model.simulate(1))).end
        assert [end[q] for q in coords] == pytest.approx(np.sin(rates) / rates, abs=1e-9)
        assert [end[q.diff()] for q in coords] == pytest.approx(np.cos(rates), abs=1e-9)
        assert (end[time], end["τ"], end["x y"], end["dot(x y)"]) == (1, 1, end[coords[4]], end[coords[4].diff()])
        ends = model.sweep({springs[0]: [1, 4], coords[0].diff(): [2]}, 1, params={"p_x": 0})
        assert ends[coords[0]].ravel() == pytest.approx([2 * np.sin(1), np.sin(2)], abs=1e-9)
        assert ends[coords[-1]].ravel() == pytest.approx([1, 1])
        *equations, on_held, _ = model.to_sympy()
        assert equations == [sp.Eq(q.diff(time, 2), -spring * q) for q, spring in zip(coords, springs)]
        assert not on_held.rhs.has(*coords)


@pytest.mark.filterwarnings("ignore:.*different symbols of one name")
def test_two_symbols_of_one_name_stay_apart() -> None:
    twins = [sp.Symbol("a"), sp.Symbol("a", positive=True), sp.Dummy("a")]
    model = lg.Model.from_sympy(FREE + (twins[0] + 10 * twins[1] + 100 * twins[2]) * x, x)
    assert model.evaluate(params=dict(zip(twins, [1, 2, 3]))).accelerations[x] == 321
    assert [model.replace(dict(zip(twins, [1, 2, 3]))).params[twin] for twin in twins] == [1, 2, 3]


@pytest.mark.parametrize(
    "potential", [me.dynamicsymbols("x", real=True), sp.Symbol("t", real=True) * x, sp.Mul(x, *sp.symbols("k_1 k1"))]
)
def test_symbols_of_one_name_get_a_warning(potential: Any) -> None:
    with pytest.warns(lg.LagrangeWarning, match="different symbols of one name"):
        lg.Model.from_sympy(FREE - potential, [x])


def test_a_symbols_sign_is_the_declared_one() -> None:
    negative, real = sp.Symbol("k", negative=True), sp.Symbol("k", real=True)
    verdicts = lg.Model.from_sympy(FREE - negative * x, [x]).check("ddot(x) = abs(k)", "ddot(x) = -abs(k)")
    assert [claim.verdict for claim in verdicts] == ["proved", "wrong"]
    assert lg.Model.from_sympy(FREE + abs(real) * x, [x]).to_sympy()[0].rhs.subs(real, -2) == 2


def test_expressions_serve_as_values_and_claims() -> None:
    q, gain = me.dynamicsymbols(r"\theta_1"), sp.Symbol("k'")
    model = lg.Model.from_sympy(q.diff() ** 2 / 2 - gain * q**2 / 2, [q], forces={q: u}, params={gain: 1})
    motion = model.simulate(2, {q: gain}, inputs={u: -(1 / 3) * 9 * q + 0 * sp.E**t})
    assert motion.end[q] == pytest.approx(np.cos(4), abs=1e-8)
    assert model.check(model.to_sympy()) and not model.check(sp.Eq(q.diff(t, 2), u + gain * q))


def test_claims_about_a_model_from_sympy() -> None:
    angle = me.dynamicsymbols(r"\theta_1")
    model = lg.Model.from_sympy(particles((m, r * down(angle))), [r, angle], [r - l])
    claims = [
        "p_theta1 = m*r^2*dot(θ₁)",
        r"$\lambda = -m g\cos\theta_1 - m l\dot\theta_1^2$",
        "ddot(theta1) = -g*sin(theta1)",
    ]
    first, second, third = model.check(claims)
    assert first and second and third.verdict == "wrong"
    assert model.check(third.fix)[0]


def test_a_model_from_sympy_takes_further_statements() -> None:
    model = lg.Model.from_sympy(FREE + g * x, x, params={g: 2}).extend("stop far: x = 9")
    assert model.simulate().end[t] == pytest.approx(3)


def test_deep_and_shared_expressions_are_walked_once() -> None:
    potential = x
    for _ in range(3000):
        potential = sp.Add(x, sp.Mul(potential, sp.Add(x, potential, evaluate=False), evaluate=False), evaluate=False)
    model = lg.Model.from_sympy(sp.Add(FREE, potential, evaluate=False), x)
    # It tends to (1 − x − √(1 − 6x + x²))/2.
    assert model.evaluate({x: 0.1}).accelerations["x"] == pytest.approx((2.9 / np.sqrt(0.41) - 1) / 2)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((FREE + sp.gamma(x), [x]), "in the Lagrangian: `gamma(x(t))` is nothing"),
        ((FREE + sp.I * x, [x]), "`I` is not a real number"),
        ((FREE + sp.oo * x, [x]), "`oo` is not a real number"),
        ((FREE + sp.Function("U")(x), [x]), "`U(x(t))` is an unknown function"),
        ((FREE + sp.Integral(x, t), [x]), ".doit()"),
        ((FREE + sp.Derivative(sp.Function("U")(x), x), [x]), "cannot be worked out"),
        ((FREE + y.diff() ** 2, [x]), "`y(t)` is differentiated"),
        ((FREE + x.diff(t, 2) * x, [x]), "in the Lagrangian: an energy cannot depend on an acceleration"),
        ((FREE + sp.Piecewise((x, x > 0)), [x]), "needs a last piece"),
        ((FREE + sp.Piecewise((x, sp.Eq(k, 0)), (0, True)), [x]), "has `Eq(k, 0)`"),
        (("x", [x]), "but is a str"),
        ((sp.eye(2), [x]), "must be one expression"),
        ((FREE * N.x, [x]), "but is a Vector"),
        ((FREE, [k]), "the coordinate `k` must be a function of the time"),
        ((FREE, [x, sp.Function("y")(k)]), "the coordinate `y(k)`"),
        ((FREE, [x, x]), "`x(t)` is given twice"),
        ((FREE, []), "`coords` is empty"),
        ((FREE, [x], [x == 1]), "not with `==`"),
        ((FREE, [x], [sp.Ne(x, 1)]), "constraint 1 must be"),
        ((FREE, [x], [x - 1, x.diff() ** 2]), "in constraint 2: a constraint on velocities must be linear"),
        ((FREE, [x], (), {y: 1}), "a force on `y(t)`"),
        ((FREE, [x], (), [(ORIGIN, N.x)]), "generalized forces"),
        ((FREE, [x], (), {x: sp.erf(t)}), "in the force on `x(t)`: `erf(t)`"),
        ((FREE, [x], (), {}, {k: 1}), "no parameter, constant or input `k`"),
    ],
)
def test_what_cannot_be_held_is_named(arguments: tuple[Any, ...], words: str) -> None:
    with pytest.raises(lg.ModelError) as caught:
        lg.Model.from_sympy(*arguments)
    assert words in str(caught.value)


def test_limits_hold() -> None:
    for potential in [x**10001, sp.Integer(7) ** 2000 * x, sp.Integer(7) ** 20000 * x]:
        with pytest.raises(lg.LimitError):
            lg.Model.from_sympy(FREE - potential, x)


def test_a_text_model_gives_dynamic_symbols() -> None:
    model = lg.example("simple_pendulum")
    assert model.to_sympy() == [sp.Eq(phi.diff(t, 2), -g * sp.sin(phi) / l)]
    assert model.evaluate({phi: 0.5, phi.diff(): 2}, {l: 3}).state[phi.diff()] == 2

    text = "functions { U }, states { z }, T = dot(x)^2/2, V = U(x) + max(x, 0)^2 + abs(x), rate z = pi*t - ln(z)"
    motion, rate = lg.Model(text).to_sympy()
    force = -sp.Function("U")(x).diff(x) - 2 * sp.Max(x, 0) - sp.sign(x)
    assert [(motion.rhs - force).subs(sp.Function("U")(x), x**3).doit().subs(x, at) for at in (-2, 3)] == [0, 0]
    assert rate == sp.Eq(z.diff(), sp.pi * t - sp.log(z))


def test_other_models_do_not_import_sympy() -> None:
    script = "import pickle, sys; pickle.load(sys.stdin.buffer).simulate(1)['phi']; assert 'sympy' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], input=pickle.dumps(lg.example("simple_pendulum")), check=True)
