"""From kinetic and potential energy to equations of motion that are compiled, integrated and checked.

>>> import lagrangian as lg
>>> spring = lg.Model("T = m/2*dot(x)^2, V = k/2*x^2", params={"m": 1, "k": 4})
>>> print(spring.equations())
ddot(x) = -k*x/m
>>> print(round(spring.simulate(3.0, start={"x": 1})["x"][-1], 6))
0.96017
"""

from importlib import import_module

from ._native import VERSION as __version__  # noqa: F401

# The command `lagrange` imports this package too. NumPy would slow its start and take its signals in other threads, so
# a name is imported when it is first used.
_NAMES = {
    "_documents": ["ClassMarks", "Marks", "check", "mark"],
    "_model": ["Model", "example", "examples", "import_urdf", "load"],
    "_motion": ["Event", "Motion"],
    "_pictures": ["Picture"],
    "_records": ["Fit"],
    "_results": ["Derivation", "Evaluation", "Generated", "Linearization", "Modes", "Response"],
    "_studies": ["Branch", "Orbit", "Stationary"],
    "_sweep": ["Sweep"],
    "_tables": ["State", "Table"],
    "_verdicts": ["ModelSlip", "Verdict", "Verdicts"],
    "errors": ["Error", "Interrupted", "LagrangeWarning", "LimitError", "ModelError", "RunError"],
}
__all__ = [name for names in _NAMES.values() for name in names]


def __getattr__(name: str) -> object:
    for module, names in _NAMES.items():
        if name in names:
            return globals().setdefault(name, getattr(import_module(f".{module}", __name__), name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
