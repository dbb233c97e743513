"""Models from SymPy's expressions, and their equations as such. Only these calls import SymPy."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, NamedTuple

import sympy  # type: ignore[import]
from sympy.core.function import AppliedUndef  # type: ignore[import]

from . import _native
from ._settings import Values, as_lists
from ._sympy_walk import FUNCTIONS, INEQUALITIES, Node, Walk, digits, is_dynamic, shown
from .errors import ModelError, warn

CLASSES = {name.lower(): function for function, name in FUNCTIONS.items()} | {"ln": sympy.log, "sqrt": sympy.sqrt}


class Constraint(NamedTuple):
    greater: Node
    less: Node
    one_sided: bool


def entries(given: Any) -> list[Any]:
    """Of a list or a matrix, or of several within each other. Anything else is one entry."""
    if given is None:
        return []
    if isinstance(given, str | Mapping) or not isinstance(given, Iterable | sympy.MatrixBase):
        return [given]
    return [entry for part in given for entry in entries(part)]


def scalar(given: Any, part: str) -> Node:
    found = entries(given)
    if len(found) != 1:
        raise ModelError(f"{part} must be one expression, but has {len(found)}")
    try:
        node = sympy.sympify(found[0], strict=True)
    except sympy.SympifyError:
        node = None
    if not isinstance(node, sympy.Expr) or node.is_Matrix:
        raise ModelError(f"{part} must be a scalar expression of SymPy, but is a {type(found[0]).__name__}")
    return node


def time_of(coordinates: list[Any]) -> Node:
    if not coordinates:
        raise ModelError("`coords` is empty")
    first = coordinates[0]
    time = first.args[0] if isinstance(first, AppliedUndef) and first.args else None
    for coordinate in coordinates:
        if not isinstance(time, sympy.Symbol) or not is_dynamic(coordinate, time):
            raise ModelError(
                f"the coordinate {shown(coordinate)} must be a function of the time alone, which is one symbol for all;"
                " make it with `dynamicsymbols`"
            )
    return time


def distinct(symbols: list[Node]) -> None:
    seen = set()
    for symbol in symbols:
        if symbol in seen:
            raise ModelError(f"{shown(symbol)} is given twice among the time, the coordinates and the inputs")
        seen.add(symbol)


def rows(constraint: Any, part: str) -> list[Constraint]:
    if isinstance(constraint, bool | sympy.logic.boolalg.BooleanAtom):
        raise ModelError(f"{part} is just `{constraint}`; write an equation as `Eq(a, b)` or `a - b`, not with `==`")
    if isinstance(constraint, INEQUALITIES):
        return [Constraint(scalar(constraint.gts, part), scalar(constraint.lts, part), True)]
    left, right = map(entries, constraint.args if isinstance(constraint, sympy.Eq) else (constraint, 0))
    if len(left) != len(right):
        raise ModelError(f"the sides of {part} have {len(left)} and {len(right)} entries")
    return [Constraint(scalar(a, part), scalar(b, part), False) for a, b in zip(left, right)]


def generalized(forces: Any, coordinates: list[Node]) -> list[tuple[Node, Node]]:
    if not isinstance(forces, Mapping):
        raise ModelError(
            f"`forces` is a dictionary of generalized forces, as `{{q: -c*q.diff()}}`, not a {type(forces).__name__}"
        )
    known = {key: it for it in reversed(coordinates) for key in (it, it.name)}
    for key in forces.keys() - known.keys():
        raise ModelError(f"there is a force on {shown(key)}, which is not among the coordinates")
    return [(known[key], scalar(force, f"the force on `{key}`")) for key, force in forces.items()]


def from_sympy(
    lagrangian: Any, coords: Any, constraints: Any, forces: Any, params: Values, start: Values, inputs: Any
) -> tuple[_native.Model, dict[Hashable, str]]:
    """The model, and its own name for each of the user's keys."""
    coordinates, inputs = entries(coords), entries(inputs)
    time = time_of(coordinates)
    for given in inputs:
        if not isinstance(given, sympy.Symbol) and not is_dynamic(given, time):
            raise ModelError(f"the input {shown(given)} must be a symbol, or a function of `{time}` alone")
    distinct([time, *coordinates, *inputs])
    lagrangian, applied = scalar(lagrangian, "the Lagrangian"), generalized(forces, coordinates)
    held = [row for k, given in enumerate(entries(constraints), 1) for row in rows(given, f"constraint {k}")]

    walk = Walk(time, coordinates)
    walk.visit(lagrangian, "the Lagrangian")
    for coordinate, force in applied:
        walk.visit(force, f"the force on `{coordinate}`")
    for k, row in enumerate(held, 1):
        walk.visit(row.greater, f"constraint {k}")
        walk.visit(row.less, f"constraint {k}")

    builder = walk.builder
    symbols = {it: builder.coordinate(it.name) for it in coordinates} | {it: builder.input(it.name) for it in inputs}
    for symbol in sorted(walk.symbols - {time, *symbols}, key=lambda it: (it.name, sympy.srepr(it))):
        symbols[symbol] = builder.input(symbol.name) if is_dynamic(symbol, time) else builder.parameter(symbol.name)
    walk.build(symbols | {time: builder.time()})
    builder.lagrangian(walk[lagrangian])
    for coordinate, force in applied:
        builder.force(symbols[coordinate], walk[force])
    for row in held:
        add = builder.one_sided_constraint if row.one_sided else builder.constraint
        add(walk.difference(walk[row.greater], walk[row.less]))

    chosen = dict(builder.names())
    aliases = aliases_of({it: chosen[made] for it, made in symbols.items()}, time, coordinates, len(held))

    def naming(key: Hashable) -> str:
        return aliases.get(key, str(key))

    native = builder.build(as_lists(params, naming), as_lists(start, naming))
    signs = [f"assume {aliases[it]} {sign} 0" for it in symbols if (sign := declared_sign(it))]
    warn(mistaken_names(native, [time, *symbols], aliases))
    return native.with_statements(", ".join(signs)) if signs else native, aliases


def declared_sign(symbol: Node) -> str | None:
    signs = {">": symbol.is_positive, "<": symbol.is_negative, ">=": symbol.is_nonnegative, "<=": symbol.is_nonpositive}
    return next((sign for sign, holds in signs.items() if holds), None)


def mistaken_names(native: _native.Model, symbols: list[Node], names: Mapping[Hashable, str]) -> Iterable[str]:
    """Symbols that differ only in their assumptions are a common slip, and so is `k_1` beside `k1` in a claim."""
    by_name = {names[it]: it for it in symbols}
    for symbol in symbols[1:]:
        other = symbols[0] if symbol.name == symbols[0].name else by_name.get(native.variable(symbol.name) or "")
        if other is not None and other is not symbol:
            yield (
                f"`{sympy.srepr(symbol)}` and `{sympy.srepr(other)}` are different symbols of one name;"
                f" in the model they are `{names[symbol]}` and `{names[other]}`"
            )


def formula(expression: Node, naming: Callable[[Hashable], str]) -> str:
    """A value or a claim in the model language, with the model's own names."""
    if isinstance(expression, sympy.Eq):
        return f"{formula(expression.lhs, naming)} = {formula(expression.rhs, naming)}"
    written = {it: naming(it) for it in expression.atoms(sympy.Symbol, AppliedUndef)}
    written |= {it: f"({digits(it)})" for it in expression.atoms(sympy.Float)} | {sympy.E: "exp(1)"}
    for it in expression.atoms(sympy.Derivative):
        if not all(naming(variable) == "t" for variable in it.variables):
            raise ModelError(f"{shown(it)} is no derivative by the time; work it out first, with `.doit()`")
        written[it] = "dot(" * it.derivative_count + formula(it.expr, naming) + ")" * it.derivative_count
    return str(expression.xreplace({part: sympy.Symbol(text) for part, text in written.items()}))


def aliases_of(names: Mapping[Node, str], time: Node, coordinates: list[Node], rows: int) -> dict[Hashable, str]:
    """The symbols, the velocities, and their names as the user spelled them."""
    own = {**names, time: "t"} | {it.diff(time): f"{names[it]}_dot" for it in coordinates}
    spelled = [(it.name, own[it]) for it in (*names, time)]
    spelled += [(form.format(it.name), f"{names[it]}_dot") for it in coordinates for form in ("{}_dot", "dot({})")]
    # A name of the model keeps its meaning, so that no key means two things.
    taken = {*own.values(), "energy", *(f"lambda{k + 1}" for k in range(rows))}
    return own | {spelling: name for spelling, name in reversed(spelled) if spelling not in taken}


class Symbols:
    """The user's symbol for each name of a model, and else a new one."""

    def __init__(self, aliases: Mapping[Hashable, str]) -> None:
        self.known: dict[str, Node] = {name: key for key, name in aliases.items() if isinstance(key, sympy.Basic)}
        self.time = self.known.get("t", sympy.Symbol("t"))
        self.spellings = {it.name for it in self.known.values() if not isinstance(it, sympy.Derivative)}

    def unused(self, name: str) -> str:
        while name in self.spellings:
            name += "_"
        return name

    def parameter(self, name: str) -> Node:
        return self.known[name] if name in self.known else sympy.Symbol(self.unused(name))

    def variable(self, name: str) -> Node:
        return self.known[name] if name in self.known else self.of_time(name)

    def of_time(self, name: str) -> Node:
        return sympy.Function(self.unused(name))(self.time)


def expression(node: Any, at: Callable[[int], Node], symbols: Symbols) -> Node:
    match node:
        case "pi":
            return sympy.pi
        case "time":
            return symbols.time
        case {"number": {"numerator": numerator, "denominator": denominator}}:
            return sympy.Rational(int(numerator), int(denominator))
        case {"parameter": name}:
            return symbols.parameter(name)
        case {"variable": {"name": name, "order": order}}:
            return symbols.variable(name).diff((symbols.time, order))
        case {"multiplier": row}:
            return symbols.of_time(f"lambda{row + 1}")
        case {"sum": terms}:
            return sympy.Add(*map(at, terms))
        case {"product": factors}:
            return sympy.Mul(*map(at, factors))
        case {"power": {"base": base, "exponent": exponent}}:
            return at(base) ** at(exponent)
        case {"call": (function, arguments)}:
            return CLASSES[function](*map(at, arguments))
        case {"arbitrary": {"name": name, "order": order, "argument": argument}}:
            place = sympy.Dummy("xi")
            return sympy.Function(symbols.unused(name))(place).diff((place, order)).subs(place, at(argument))
        case {"if_positive": {"condition": condition, "then": then, "otherwise": otherwise}}:
            return sympy.Piecewise((at(then), at(condition) > 0), (at(otherwise), True))
        case {"if_negative": {"condition": condition, "then": then, "otherwise": otherwise}}:
            return sympy.Piecewise((at(then), at(condition) < 0), (at(otherwise), True))
    raise NotImplementedError(f"SymPy's form of {node} is not known")


def to_sympy(native: _native.Model, aliases: Mapping[Hashable, str]) -> list[Any]:
    symbolic, symbols = native.symbolic(), Symbols(aliases)
    made: list[Node] = []
    for node in symbolic["nodes"]:
        made.append(expression(node, made.__getitem__, symbols))
    sides = symbolic["motion"] + symbolic["rates"]
    return [sympy.Eq(made[it["left"]], made[it["right"]], evaluate=False) for it in sides] + [
        (sympy.Ge if row["one_sided"] else sympy.Eq)(made[row["function"]], 0, evaluate=False)
        for row in symbolic["constraints"]
    ]
