"""Friction and impacts beside MuJoCo, against closed forms. Each body has unit mass, and moves in a plane."""

import math
from dataclasses import dataclass
from functools import partial
from itertools import product

import chain
import mujoco
import numpy as np
from chain import Array
from measuring import MODELS, beside, ours, row, table
from scipy.optimize import brentq

G = 9.81
# The radius of a point that touches.
TIP = 1e-6
# The steps, the friction cone, the integrator, and the steps in which a contact relaxes.
Settings = tuple[int, str, str, int]


@dataclass
class Case:
    name: str
    until: float
    start: list[float]
    end: list[float]
    friction: float
    # A sphere of this radius touches the floor, at this offset along the body from its centre.
    radius: float = TIP
    offset: float = 0
    inertia: float | None = None
    slope: float = 0
    restitution: float = 0

    def error(self, state: Array) -> float:
        return float(np.max(np.abs(state - self.end) / (1 + np.abs(self.end))))


def skidding_ball() -> Case:
    radius, mu, speed, until = 0.11, 0.2, 8.0, 3.0
    skid, rolling = 2 * speed / (7 * mu * G), 5 / 7 * speed
    x = (speed + rolling) / 2 * skid + rolling * (until - skid)
    end = [x, radius, -rolling * (until - skid / 2) / radius, rolling, 0, -rolling / radius]
    return Case("skidding_ball", until, [0, radius, 0, speed, 0, 0], end, mu, radius, inertia=0.4 * radius**2)


def rough_slope() -> Case:
    slope, mu, until = 0.5, 0.3, 2.0
    pull = G * (math.sin(slope) - mu * math.cos(slope))
    return Case("rough_slope", until, [0, 0, 0, 0], [pull * until**2 / 2, 0, pull * until, 0], mu, slope=slope)


def bouncing_rod() -> Case:
    """Its lower end slides throughout the impact."""
    half, mu, e, drop, speed, until = 0.5, 0.2, 0.5, 0.05, 2.0, 0.17
    inertia, across, up = half**2 / 3, half * math.cos(1), half * math.sin(1)
    fall = math.sqrt(2 * drop / G)
    impulse = (1 + e) * G * fall / (1 + across * (across + mu * up) / inertia)
    vx, vy, spin, flight = (
        speed - mu * impulse,
        impulse - G * fall,
        -(across + mu * up) * impulse / inertia,
        until - fall,
    )
    place = [speed * fall + vx * flight, up + vy * flight - G * flight**2 / 2, 1 + spin * flight]
    start, end = [0, up + drop, 1, speed, 0, 0], [*place, vx, vy - G * flight, spin]
    return Case("bouncing_rod", until, start, end, mu, offset=-half, inertia=inertia, restitution=e)


def simulate(model: mujoco.MjModel, data: mujoco.MjData, case: Case, steps: int) -> Array:
    mujoco.mj_resetData(model, data)
    data.qpos[:], data.qvel[:] = np.split(np.array(case.start), 2)
    mujoco.mj_step(model, data, steps)
    return np.concatenate([data.qpos, data.qvel])


def peer(case: Case, settings: Settings, damping: float) -> partial[Array]:
    """MuJoCo's contacts are soft. They have this ratio of damping."""
    steps, cone, integrator, contact_steps = settings
    step, inertia = case.until / steps, case.inertia or 1
    model = mujoco.MjModel.from_xml_string(f"""<mujoco>
        <option timestep="{step}" cone="{cone}" integrator="{integrator}"
            gravity="{G * math.sin(case.slope)} 0 {-G * math.cos(case.slope)}"/>
        <default><geom friction="{case.friction} 0 0" solref="{contact_steps * step} {damping}"/></default>
        <worldbody><geom type="plane" size="0 0 1" pos="0 0 {-TIP if case.radius == TIP else 0}"/><body>
            <inertial pos="0 0 0" mass="1" diaginertia="{inertia} {inertia} {inertia}"/>
            <joint type="slide" axis="1 0 0"/><joint type="slide" axis="0 0 1"/>
            {'<joint type="hinge" axis="0 -1 0"/>' if case.inertia else ""}
            <geom type="sphere" size="{case.radius}" pos="{case.offset} 0 0"/>
        </body></worldbody></mujoco>""")
    return partial(simulate, model, mujoco.MjData(model), case, steps)


def damping_for(case: Case, settings: Settings) -> float:
    """MuJoCo has no restitution, so it gets the damping that gives the right vertical speed at the end."""
    if case.restitution == 0:
        return 1

    def miss(damping: float) -> float:
        return float(peer(case, settings, damping)()[4] - case.end[4])

    return brentq(miss, 0.05, 1, xtol=1e-5) if miss(0.05) * miss(1) < 0 else 1


def best_of_peer(case: Case) -> tuple[float, float]:
    """The error and time of its quickest setting that reaches 1e-3, or else of its most exact."""
    tried = []
    for steps in (round(2 ** (power / 2)) for power in range(8, 33)):
        for cone, integrator, contact_steps in product(("pyramidal", "elliptic"), ("Euler", "RK4"), (2, 8, 32)):
            settings = steps, cone, integrator, contact_steps
            run = peer(case, settings, damping_for(case, settings))
            tried.append((case.error(run()), run))
        if reached := [(error, chain.best_of(run)[1]) for error, run in tried if error <= 1e-3]:
            return min(reached, key=lambda result: result[1])
    error, run = min(tried, key=lambda result: result[0])
    return error, chain.best_of(run)[1]


def compare() -> None:
    table("Friction and impacts, µs", "motion", "lagrange", "its error", "MuJoCo", "its error")
    for case in skidding_ball(), rough_slope(), bouncing_rod():
        own, ends = ours(np.array([case.start]), "integrate", MODELS / f"{case.name}.lag", "", case.until, 1e-10)
        assert case.error(ends[0]) < 1e-9
        error, seconds = best_of_peer(case)
        row(
            case.name.replace("_", " "),
            own * 1e6,
            f"{case.error(ends[0]):.0e}",
            beside(seconds, own, 1e-6),
            f"{error:.0e}",
        )
