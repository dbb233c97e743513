"""Systems other than the plane chain, written for CasADi as their model files are for lagrange."""

from itertools import combinations

import casadi as ca
from chain import Expr

UP = ca.DM([0, 0, 1])


def accelerations(x: Expr, p: Expr, lagrangian: Expr, rates: Expr = None) -> Expr:
    """(x, p) -> acceleration. `rates` are the constraints at the level of velocities."""
    q, v = ca.vertsplit(x, x.numel() // 2)
    mass: Expr
    mass, momenta = ca.hessian(lagrangian, v)
    force = ca.gradient(lagrangian, q) - ca.jtimes(momenta, q, v)
    if rates is not None:
        rows = ca.jacobian(rates, v)
        mass = ca.blockcat(mass, rows.T, rows, ca.SX(rates.numel(), rates.numel()))
        force = ca.vertcat(force, -ca.jtimes(rates, q, v))
    solution = ca.ldl_solve(force, *ca.ldl(mass, False))
    return ca.Function("generated", [x, p], [ca.cse(solution[: q.numel()])])


def spatial_chain(n: int = 5) -> Expr:
    x, p = ca.SX.sym("x", 4 * n), ca.SX.sym("p", 2 * n + 1)
    position: Expr = 0
    lagrangian: Expr = 0
    for i in range(n):
        theta, phi = x[i], x[n + i]
        position += p[n + i] * ca.vertcat(ca.sin(theta) * ca.cos(phi), ca.sin(theta) * ca.sin(phi), -ca.cos(theta))
        velocity = ca.jtimes(position, x[: 2 * n], x[2 * n :])
        lagrangian += p[i] * (ca.sumsqr(velocity) / 2 - p[2 * n] * ca.dot(position, UP))
    return accelerations(x, p, lagrangian)


def seven_bodies(n: int = 7) -> Expr:
    x, p = ca.SX.sym("x", 6 * n), ca.SX.sym("p", n + 1)
    positions = [x[i : 3 * n : n] for i in range(n)]
    kinetic = sum(p[i] / 2 * ca.sumsqr(x[3 * n + i :: n]) for i in range(n))
    pairs = combinations(range(n), 2)
    potential = -sum(p[n] * p[i] * p[j] / ca.norm_2(positions[i] - positions[j]) for i, j in pairs)
    return accelerations(x, p, kinetic - potential)


def bicycle() -> Expr:
    x, p = ca.SX.sym("x", 16), ca.SX.sym("p", 27)
    q, v = x[:8], x[8:]
    _, w, c, lam, g, rR, mR, IRxx, IRyy = ca.vertsplit(p[:9])
    xB, zB, mB, IBxx, IByy, IBzz, IBxz = ca.vertsplit(p[9:16])
    xH, zH, mH, IHxx, IHyy, IHzz, IHxz = ca.vertsplit(p[16:23])
    rF, mF, IFxx, IFyy = ca.vertsplit(p[23:])
    psi, phi, theta, delta = ca.vertsplit(q[2:6])
    sin, cos, cross, dot, ez = ca.sin, ca.cos, ca.cross, ca.dot, UP

    def rate(position: Expr) -> Expr:
        return ca.jtimes(position, q, v)

    def frame(spin: Expr, axes: list[Expr], xx: Expr, yy: Expr, zz: Expr, xz: Expr) -> Expr:
        a, b, c = (dot(spin, axis) for axis in axes)
        return xx * a**2 + yy * b**2 + zz * c**2 + 2 * xz * a * c

    ahead = ca.vertcat(cos(psi), sin(psi), 0)
    b2 = cos(phi) * cross(ez, ahead) + sin(phi) * ez
    down = cross(ahead, b2)
    b1 = cos(theta) * ahead - sin(theta) * down
    b3 = cross(b1, b2)
    axis = sin(lam) * b1 + cos(lam) * b3
    f2 = cos(delta) * b2 - sin(delta) * cross(b2, axis)
    f1 = cos(lam) * cross(f2, axis) + sin(lam) * axis
    f3 = cross(f1, f2)
    pR = ca.vertcat(q[0], q[1], 0) - rR * down
    pS = pR + (w + c) * b1 + rR * b3
    pB, pH, pF = pR + xB * b1 + (zB + rR) * b3, pS + (xH - w - c) * f1 + zH * f3, pS - c * f1 - rF * f3
    drop = ez - dot(ez, f2) * f2
    spoke = rF / ca.norm_2(drop) * drop
    wB = v[2] * ez + v[3] * ahead + v[4] * b2
    wH = wB + v[5] * axis
    wR, wF = wB + v[6] * b2, wH + v[7] * f2
    bodies = [(mR, pR), (mB, pB), (mH, pH), (mF, pF)]
    twice = sum(mass * (ca.sumsqr(rate(centre)) + 2 * g * centre[2]) for mass, centre in bodies)
    twice += IRxx * ca.sumsqr(wR) + (IRyy - IRxx) * dot(wR, b2) ** 2
    twice += IFxx * ca.sumsqr(wF) + (IFyy - IFxx) * dot(wF, f2) ** 2
    twice += frame(wB, [b1, b2, b3], IBxx, IByy, IBzz, IBxz) + frame(wH, [f1, f2, f3], IHxx, IHyy, IHzz, IHxz)
    rear, front = rate(pR) + cross(wR, rR * down), rate(pF) + cross(wF, spoke)
    return accelerations(x, p, twice / 2, ca.vertcat(rate((pF + spoke)[2]), rear[:2], front[:2]))
