"""Robots of example-robot-data beside Pinocchio. It runs in conda-forge's environment of Pinocchio.

Usage: robots.py SPEED_BINARY LAGRANGE_BINARY ROBOTS_FOLDER [--agreement]
"""

import ctypes
import json
import re
import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import casadi as ca
import chain
import numpy as np
import pinocchio as pin
from chain import Array
from measuring import beside, ours, row, table
from pinocchio import casadi as cpin

ROBOTS = (("arm", "xarm7", False), ("quadruped", "go1", True), ("humanoid", "talos_reduced", True))
COUNT = 256
LOOP = """
void loop(void call(const double *, double *), int width, int count, const double *rows, double *out) {
    for (int i = 0; i < count; i++) call(rows + width * i, out);
}"""


class Robot:
    """One file in both programs, without what `aba` leaves out: damping, friction and mimicry."""

    def __init__(self, urdf: Path, floating: bool, folder: Path) -> None:
        tree = ElementTree.parse(urdf)
        for joint in tree.findall("joint"):
            joint[:] = [part for part in joint if part.tag not in ("dynamics", "mimic")]
        self.urdf, self.lag, self.floating = folder / urdf.name, folder / "m.lag", floating
        tree.write(self.urdf)
        self.model = pin.buildModelFromUrdf(str(self.urdf), *([pin.JointModelFreeFlyer()] if floating else []))
        self.lag.write_text(lagrange("import", self.urdf, *(["--floating"] if floating else [])))
        names = [plain(name) for name in json.loads(lagrange("eval", self.lag, "--json"))["accelerations"]]
        joints = list(zip(self.model.names, self.model.joints))[1 + floating :]
        self.size, self.joints = len(names), {names.index(plain(name)): joint.idx_v for name, joint in joints}

    def states(self, count: int) -> tuple[Array, Array, Array]:
        """Random states as our rows and as Pinocchio's, and its accelerations of the joints."""
        random, model, data = np.random.default_rng(1), self.model, self.model.createData()
        own, theirs, expected = np.zeros((count, 2, self.size)), [], []
        for state in own:
            shift, v, tau = *random.uniform(-1, 1, (2, model.nv)), np.zeros(model.nv)
            q = pin.integrate(model, pin.neutral(model), shift)
            state[:, list(self.joints)] = np.array([shift, v])[:, list(self.joints.values())]
            if self.floating:
                turn, w = q[3:6], q[6]
                state[0, :7] = *q[:3], w, *turn
                state[1, :3] = pin.XYZQUATToSE3(q[:7]).rotation @ v[:3]
                state[1, 3:7] = -turn @ v[3:6] / 2, *(w * v[3:6] + np.cross(turn, v[3:6])) / 2
            theirs.append([*q, *v, *tau])
            expected.append(pin.aba(model, data, q, v, tau)[list(self.joints.values())])
        return own.reshape(count, -1), np.array(theirs), np.array(expected)

    def error(self, accelerations: Array, expected: Array) -> float:
        return float(np.max(np.abs(accelerations[:, list(self.joints)] - expected) / (1 + np.abs(expected))))

    def generated(self, function: str, call: str, *flags: str) -> Any:
        out = self.lag.with_suffix(".c")
        lagrange("codegen", self.lag, "--lang", "c", "--only", function, "--out", out)
        source = out.read_text() + f"void call(const double *x, double *out) {{ m_{function}({call}); }}"
        return chain.compile_c(source, f"-I{out.parent}", *flags).call

    def casadi(self) -> Any:
        model = cpin.Model(self.model)
        x = ca.SX.sym("x", model.nq + 2 * model.nv)
        result = cpin.aba(model, model.createData(), *ca.vertsplit(x, [0, model.nq, model.nq + model.nv, x.numel()]))
        generator = ca.CodeGenerator("generated")
        generator.add(ca.Function("generated", [x], [ca.cse(result)]))
        call = "void call(const double *x, double *out) { casadi_f0(&x, &out, 0, 0, 0); }"
        return chain.compile_c(generator.dump() + call).call


def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name)


def lagrange(*arguments: object) -> str:
    return subprocess.run([sys.argv[2], *map(str, arguments)], check=True, capture_output=True, text=True).stdout


@cache
def peer() -> ctypes.CDLL:
    flags = f"-I{sys.prefix}/include -I{sys.prefix}/include/eigen3 -I{sys.prefix}/include/urdfdom_headers -DNDEBUG"
    # The parser is compiled already, so the layout of Eigen's types must stay.
    flags += " -std=c++17 -w -DEIGEN_MAX_ALIGN_BYTES=16 -DBOOST_MPL_LIMIT_LIST_SIZE=30 -DBOOST_MPL_LIMIT_VECTOR_SIZE=30"
    flags += " -DBOOST_MPL_CFG_NO_PREPROCESSED_HEADERS -Wl,--no-as-needed,-Bsymbolic"
    flags += f" -L{sys.prefix}/lib -lpinocchio_parsers -lpinocchio_default -lstdc++"
    return chain.compile_c((chain.HERE / "pinocchio.cpp").read_text(), *flags.split(), cpp=True)


def time_peer(algorithm: int, rows: Array) -> float:
    return chain.best_of(partial(peer().run, algorithm, len(rows), chain.pointer(rows)))[1] / len(rows)


def time_call(call: Any, rows: Array) -> tuple[float, Array]:
    """Also the result for the last row."""
    out = np.zeros(20_000)
    job = partial(chain.compile_c(LOOP).loop, call, rows.shape[1], len(rows), chain.pointer(rows), chain.pointer(out))
    return chain.best_of(job)[1] / len(rows), out


def speed(folder: Path) -> None:
    columns = "JIT", "`aba`", "generated C", "`aba`", "CasADi's C", "inverse", "`rnea`", "Jacobians", "Pinocchio's"
    table("Robots, ns", "robot", *columns, "from the file, ms")
    for name, file, floating in ROBOTS:
        robot = Robot(next(Path(sys.argv[3]).rglob(f"{file}.urdf")), floating, folder)
        (own, theirs, expected), n = robot.states(COUNT), robot.size
        peer().load(str(robot.urdf).encode(), floating)
        calls = [
            robot.generated("rhs", "0, x, 0, 0, out"),
            robot.generated("inverse_dynamics", "0, x, x + M_NQ, 0, 0, out"),
        ]
        # A compiler takes too long over the others' Jacobians.
        calls += [] if floating else [robot.generated("jacobian", "0, x, 0, 0, out, out + M_NX * M_NX")]
        jobs = [partial(ours, own, "evaluate", robot.lag, ""), partial(time_call, robot.casadi(), theirs)]
        jobs += [partial(time_call, call, own) for call in calls]
        assert robot.error(jobs[0]()[1], expected) < 1e-9
        assert robot.error(jobs[2]()[1][None, n : 2 * n], expected[-1:]) < 1e-9
        # In turns, as the machine's speed drifts.
        rounds = [[time_peer(k, theirs) for k in range(4)] + [job()[0] for job in jobs] for _ in range(5)]
        local, world, rnea, derivatives, jit, casadi, c, inverse, *slopes = np.min(rounds, axis=0)
        cells = [(jit, min(local, world)), (c, min(local, world), casadi), (inverse, rnea)]
        cells += [(time, derivatives) for time in slopes]
        texts = [[f"{time * 1e9:.0f}", *(beside(other, time, 1e-9) for other in others)] for time, *others in cells]
        texts += [] if slopes else [["", f"{derivatives * 1e9:.0f}"]]
        row(name, *(text for cell in texts for text in cell), ours(own[:1], "derive", robot.lag, "")[0] * 1e3)


def agreement(folder: Path) -> None:
    table("Largest error of the joints' accelerations", "robot", "fixed base", "free base")
    for urdf in sorted(Path(sys.argv[3]).rglob("*.urdf")):
        cells: list[object] = []
        for floating in (False, True):
            try:
                robot = Robot(urdf, floating, folder)
                own, _, expected = robot.states(8)
                cells.append(robot.error(ours(own, "evaluate", robot.lag, "")[1], expected) if robot.joints else "")
            except subprocess.CalledProcessError as refusal:
                cells.append((refusal.stderr or "not evaluated").strip().splitlines()[0])
            except (ValueError, ElementTree.ParseError) as refusal:
                cells.append(f"no comparison: {refusal}")
        row(urdf.stem, *cells)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        (agreement if "--agreement" in sys.argv else speed)(Path(scratch))
