"""Reads the output of `lagrange linearize --json`, and prints the gains of an LQR controller as C."""

import json
import sys

import numpy as np
from scipy.linalg import solve_continuous_are

plant = json.load(sys.stdin)
a, b = np.array(plant["A"]), np.array(plant["B"])
state_cost, force_cost = np.diag([1.0, 10.0, 1.0, 1.0]), np.eye(1)
gains = np.linalg.solve(force_cost, b.T @ solve_continuous_are(a, b, state_cost, force_cost))
print(f"static const double gains[] = {{{', '.join(map(str, gains[0]))}}};")
