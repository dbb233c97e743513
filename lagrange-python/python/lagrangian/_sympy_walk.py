"""Turns SymPy's trees into a builder's expressions, without recursion and with each shared part once."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import Any, TypeAlias

import sympy  # type: ignore[import]
from sympy.core.function import AppliedUndef  # type: ignore[import]

from ._native import Builder, Expression
from .errors import LimitError, ModelError

Node: TypeAlias = Any

#: SymPy's names, which the model language has too.
NAMES = "sin cos tan cot sec csc asin acos atan atan2 sinh cosh tanh coth sech csch asinh acosh atanh exp log"
FUNCTIONS = {getattr(sympy, name): name for name in [*NAMES.split(), "Abs", "floor", "sign", "Min", "Max"]}
#: Each is that function of 1/x.
OF_RECIPROCAL = {
    sympy.acot: "atan",
    sympy.asec: "acos",
    sympy.acsc: "asin",
    sympy.acoth: "atanh",
    sympy.asech: "acosh",
    sympy.acsch: "asinh",
}
INEQUALITIES = (sympy.GreaterThan, sympy.LessThan, sympy.StrictGreaterThan, sympy.StrictLessThan)
#: Well past the library's limit, but within what Python will write as digits.
MOST_BITS = 10_000
HIGHEST_ORDER = 64
MOST_SHOWN_PARTS = 30


def shown(node: Node) -> str:
    """Printing a large expression could take for ever."""
    parts = [node]
    for part in parts:
        parts.extend(part.args if isinstance(part, sympy.Basic) else ())
        if len(parts) > MOST_SHOWN_PARTS:
            return f"`{type(node).__name__}(…)`"
    return f"`{node}`"


def is_dynamic(node: Node, time: Node) -> bool:
    return isinstance(node, AppliedUndef) and node.args == (time,)


def is_variable(node: Node) -> bool:
    """Whether it is a symbol, or a derivative of one."""
    return isinstance(node.expr if isinstance(node, sympy.Derivative) else node, sympy.Symbol | AppliedUndef)


def digits(number: Node) -> str:
    if number.is_Float:
        # One that came from a `float` stands for its shortest decimal, as in a model's text.
        rounded = float(number)
        return repr(rounded) if math.isfinite(rounded) and sympy.Float(rounded) == number else str(number)
    if max(number.p.bit_length(), number.q.bit_length()) > MOST_BITS:
        raise LimitError("a number passes the limit of 4096 bits")
    return f"{number.p}/{number.q}"


class Walk:
    """First `visit` each expression, which finds the `symbols`. Then `build` all, with an expression for each symbol."""

    def __init__(self, time: Node, coordinates: Sequence[Node]) -> None:
        self.time, self.coordinates = time, set(coordinates)
        self.symbols: set[Node] = set()
        self.builder = Builder()
        # Operands come first. Nodes go by identity, as SymPy's hash and equality recurse, and this list keeps them alive.
        self._order: list[tuple[Node, Sequence[Node]]] = []
        self._seen: set[int] = set()
        self._built: dict[int, Expression] = {}

    def visit(self, root: Node, part: str) -> None:
        waiting: list[tuple[Node, Sequence[Node] | None]] = [(root, None)]
        while waiting:
            node, operands = waiting.pop()
            if operands is not None:
                self._order.append((node, operands))
            elif id(node) not in self._seen:
                self._seen.add(id(node))
                try:
                    operands = self._operands(node)
                except ModelError as cause:
                    raise ModelError(f"in {part}: {cause}") from None
                waiting.append((node, operands))
                waiting.extend((operand, None) for operand in reversed(operands))

    def _operands(self, node: Node) -> Sequence[Node]:
        """Refuses what the model language has not."""
        if node.is_Add or node.is_Mul or node.is_Pow or type(node) in FUNCTIONS or type(node) in OF_RECIPROCAL:
            return list(node.args)
        if isinstance(node, sympy.Symbol) or is_dynamic(node, self.time):
            self.symbols.add(node)
            return ()
        if node.is_Rational or node.is_Float or node is sympy.pi or node is sympy.E:
            return ()
        if isinstance(node, sympy.Derivative):
            return [self._differentiated(node)]
        if isinstance(node, sympy.Heaviside | sympy.UnevaluatedExpr):
            return list(node.args)
        # These come from differentiating `Abs` of symbols that SymPy does not know to be real.
        if isinstance(node, sympy.re | sympy.im | sympy.conjugate) and is_variable(node.args[0]):
            return list(node.args)
        if isinstance(node, sympy.Piecewise):
            if node.args[-1].cond is not sympy.true:
                raise ModelError(f"{shown(node)} needs a last piece with the condition `True`")
            return [part for value, condition in node.args for part in (value, *sides(condition))]
        if isinstance(node, AppliedUndef):
            raise ModelError(
                f"{shown(node)} is an unknown function, and no function of `{self.time}` alone; put in its formula"
            )
        if node.is_Atom and node.is_number:
            raise ModelError(f"{shown(node)} is not a real number that a model can have; use a fraction or a float")
        advice = (
            "; work it out first, with `.doit()`" if isinstance(node, sympy.Sum | sympy.Integral | sympy.Subs) else ""
        )
        raise ModelError(f"{shown(node)} is nothing that a model can have{advice}")

    def _differentiated(self, node: Node) -> Node:
        """What a time derivative is taken of, and what any other comes to."""
        if not all(count.is_Integer and count <= HIGHEST_ORDER for _, count in node.variable_count):
            raise ModelError(f"the order of {shown(node)} must be a whole number up to {HIGHEST_ORDER}")
        if not self._is_by_time(node):
            worked_out = node.doit()
            if isinstance(worked_out, sympy.Derivative) and not self._is_by_time(worked_out):
                raise ModelError(f"{shown(node)} cannot be worked out")
            return worked_out
        if is_dynamic(node.expr, self.time) and node.expr not in self.coordinates:
            raise ModelError(
                f"{shown(node.expr)} is differentiated, which an input cannot be; is it missing from `coords`?"
            )
        return node.expr

    def _is_by_time(self, derivative: Node) -> bool:
        return all(variable == self.time for variable, _ in derivative.variable_count)

    def build(self, symbols: Mapping[Node, Expression]) -> None:
        for node, operands in self._order:
            is_symbol = isinstance(node, sympy.Symbol | AppliedUndef)
            self._built[id(node)] = symbols[node] if is_symbol else self._made(node, [self[it] for it in operands])

    def __getitem__(self, node: Node) -> Expression:
        return self._built[id(node)]

    def _made(self, node: Node, operands: list[Expression]) -> Expression:
        builder = self.builder
        if node.is_Add:
            return builder.sum(operands)
        if node.is_Mul:
            return builder.product(operands)
        if node.is_Pow:
            return builder.power(*operands)
        if node.is_Number:
            return builder.number(digits(node))
        if node is sympy.pi:
            return builder.pi()
        if node is sympy.E:
            return builder.call("exp", [builder.number("1")])
        if isinstance(node, sympy.log) and len(operands) == 2:
            value, base = (builder.call("log", [operand]) for operand in operands)
            return builder.product([value, self._reciprocal(base)])
        if type(node) in FUNCTIONS:
            return builder.call(FUNCTIONS[type(node)], operands)
        if type(node) in OF_RECIPROCAL:
            return builder.call(OF_RECIPROCAL[type(node)], [self._reciprocal(operands[0])])
        if isinstance(node, sympy.Derivative) and self._is_by_time(node):
            return reduce(lambda inner, _: builder.rate(inner), range(node.derivative_count), operands[0])
        if isinstance(node, sympy.Heaviside):
            return self._step(*operands)
        if isinstance(node, sympy.Piecewise):
            pieces = reversed(node.args[:-1])
            return reduce(lambda rest, it: self._chosen(it.cond, self[it.expr], rest), pieces, self[node.args[-1].expr])
        return builder.number("0") if isinstance(node, sympy.im) else operands[0]

    def _reciprocal(self, value: Expression) -> Expression:
        return self.builder.power(value, self.builder.number("-1"))

    def difference(self, left: Expression, right: Expression) -> Expression:
        return self.builder.sum([left, self.builder.product([self.builder.number("-1"), right])])

    def _step(self, argument: Expression, at_zero: Expression) -> Expression:
        """(1 + s)/2 + (H₀ − ½)(1 − s²), for the argument's sign s."""
        builder = self.builder
        one, half, sign = builder.number("1"), builder.number("1/2"), builder.call("sign", [argument])
        correction = [self.difference(at_zero, half), self.difference(one, builder.product([sign, sign]))]
        return builder.sum([builder.product([half, builder.sum([one, sign])]), builder.product(correction)])

    def _chosen(self, condition: Node, then: Expression, otherwise: Expression) -> Expression:
        if isinstance(condition, sympy.And):
            return reduce(lambda inner, it: self._chosen(it, inner, otherwise), condition.args, then)
        if isinstance(condition, sympy.Or):
            return reduce(lambda inner, it: self._chosen(it, then, inner), condition.args, otherwise)
        if isinstance(condition, sympy.Not):
            return self._chosen(condition.args[0], otherwise, then)
        if condition is sympy.true or condition is sympy.false:
            return then if condition else otherwise
        greater, less = self[condition.gts], self[condition.lts]
        if isinstance(condition, sympy.StrictGreaterThan | sympy.StrictLessThan):
            return self.builder.if_positive(self.difference(greater, less), then, otherwise)
        return self.builder.if_positive(self.difference(less, greater), otherwise, then)


def sides(condition: Node) -> Iterable[Node]:
    """Those of all inequalities in a piece's condition."""
    parts = [condition]
    for part in parts:
        if isinstance(part, INEQUALITIES):
            yield from part.args
        elif isinstance(part, sympy.And | sympy.Or | sympy.Not):
            parts.extend(part.args)
        elif part is not sympy.true and part is not sympy.false:
            raise ModelError(f"a piece's condition is made of inequalities, but has {shown(part)}")
