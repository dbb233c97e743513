"""Prints what probe.c does, after holding the module's functions against each other."""

import m
import numpy as np
from scipy.integrate import solve_ivp

x = m.initial()
rates, nudges = m.rhs(0, x), 1e-6 * np.eye(m.NX)
differences = (m.rhs(0, x[:, None] + nudges) - m.rhs(0, x[:, None] - nudges)) / 2e-6
np.testing.assert_allclose(m.jacobian(0, x), differences, rtol=1e-5, atol=1e-5)
accelerations = rates[m.NQ : 2 * m.NQ]
needed = m.mass_matrix(0, x) @ accelerations - m.forcing(0, x)
np.testing.assert_allclose(m.inverse_dynamics(0, x, accelerations), needed, atol=1e-9)
end = m.simulate(0.05).y[:, -1]
implicit = solve_ivp(m.rhs, (0, 0.05), x, "Radau", jac=m.jacobian, rtol=1e-8, atol=1e-8)
np.testing.assert_allclose(implicit.y[:, -1], end, rtol=1e-5, atol=1e-5)
np.testing.assert_allclose(m.step(0, 1e-3, x), m.simulate(1e-3).y[:, -1], atol=1e-7)
parts = x, rates, m.multipliers(0, x), m.energy(0, x), m.outputs(0, x), m.jacobian(0, x), end
print(*np.concatenate([np.ravel(part) for part in parts]))
