import signal

import lagrangian as lg
import pytest

# A shell's background job inherits an ignored Ctrl-C.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def pendulum():
    return lg.Model("T = m/2*l^2*dot(phi)^2, V = -m*g*l*cos(phi)", params={"m": 1, "l": 1, "g": 9.81})


@pytest.fixture
def spring():
    return lg.Model("params { m = 1, k = 4 }, T = m/2*dot(x)^2, V = k/2*x^2, initial { x = 1 }")


@pytest.fixture
def cart():
    return lg.Model("inputs { u, w = 1 }, T = dot(x)^2/2, force x = u + w, output push = u + w")
