//! Numbers, and calls of the language's functions and the model's own.

use super::matrices;
use super::names::Meaning;
use super::resolver::{Attempt, Locals, Resolver};
use super::switches::switching;
use super::value::{Value, transform};
use crate::algebra::{Fun, Graph, Id, Symbol, Uses, transposed};
use crate::builtin::{Function, Reduction};
use crate::source::{exceed, refuse};
use crate::syntax::ast::{Expr, Kind};
use crate::{Diagnostic, Result, Span, limits};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

/// The functions that are nodes of the graph.
#[rustfmt::skip]
pub const IN_GRAPH: &[(Function, Fun)] = &[
    (Function::Sin, Fun::Sin), (Function::Cos, Fun::Cos), (Function::Tan, Fun::Tan), (Function::Asin, Fun::Asin),
    (Function::Acos, Fun::Acos), (Function::Atan, Fun::Atan), (Function::Sinh, Fun::Sinh), (Function::Cosh, Fun::Cosh),
    (Function::Tanh, Fun::Tanh), (Function::Exp, Fun::Exp), (Function::Ln, Fun::Ln), (Function::Abs, Fun::Abs),
    (Function::Sign, Fun::Sign), (Function::Coth, Fun::Coth), (Function::Sech, Fun::Sech), (Function::Csch, Fun::Csch),
    (Function::Asinh, Fun::Asinh), (Function::Acosh, Fun::Acosh), (Function::Atanh, Fun::Atanh),
    (Function::Floor, Fun::Floor),
];

/// The exact value, and a unit of its last digit.
pub fn parse_number(text: &str, span: Span) -> Result<(RBig, RBig)> {
    let (top, bottom) = text.split_once('/').unwrap_or((text, "1"));
    let (mantissa, exponent) = top.split_once(['e', 'E']).unwrap_or((top, "0"));
    let (whole, decimals) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let most = limits::NUMBER_BITS as i64 * 3 / 10;
    let exponent =
        exponent.parse::<i64>().ok().filter(|exponent| (-most..most).contains(exponent) && (text.len() as i64) < most);
    let parts = exponent.and_then(|exponent| {
        Some((
            format!("{whole}{decimals}").parse::<IBig>().ok()?,
            bottom.parse::<UBig>().ok()?,
            exponent - decimals.len() as i64,
        ))
    });
    let Some((digits, bottom, exponent)) = parts else {
        exceed!(span, "this number passes the limit of {} bits", limits::NUMBER_BITS)
    };
    let scale = RBig::from(UBig::from(10u8).pow(exponent.unsigned_abs() as usize));
    let unit = if exponent < 0 { RBig::ONE / scale } else { scale };
    Ok((RBig::from_parts(digits, bottom) * &unit, unit))
}

/// The value, if this is a function of numbers. It must be given as many as it takes.
pub fn scalar_function(graph: &mut Graph, function: Function, arguments: &[Id]) -> Option<Id> {
    let a = arguments[0];
    Some(match function {
        Function::Sqrt => graph.pow(a, Id::HALF),
        Function::Atan2 => graph.atan2(a, arguments[1]),
        Function::Cot | Function::Sec | Function::Csc => {
            let (sine, cosine) = (graph.apply(Fun::Sin, a), graph.apply(Fun::Cos, a));
            graph.div(
                if function == Function::Cot { cosine } else { Id::ONE },
                if function == Function::Sec { cosine } else { sine },
            )
        }
        Function::Deg => {
            let (pi, share) = (graph.symbol(Symbol::Pi), graph.fraction(1, 180));
            let degree = graph.mul(share, pi);
            graph.mul(a, degree)
        }
        Function::Min | Function::Max => arguments[1..].iter().fold(a, |best, &next| {
            let lead = graph.sub(best, next);
            if function == Function::Max { graph.pick(lead, best, next) } else { graph.pick(lead, next, best) }
        }),
        _ if let Some(value) = switching(graph, function, arguments) => value,
        _ => graph.apply(IN_GRAPH.iter().find(|entry| entry.0 == function)?.1, a),
    })
}

/// Whether it differentiates its arguments by time.
fn takes_rate(function: Function) -> bool {
    use Function::*;
    matches!(function, Dot | Ddot | AngularVelocity | RotX | RotY | RotZ | RotAxis | RotQuat)
}

impl Resolver {
    pub(super) fn apply(
        &mut self,
        function: &str,
        primes: u8,
        arguments: &[Expr],
        locals: &Locals,
        span: Span,
    ) -> Attempt<Value> {
        let is_own =
            matches!(self.names.get(function), Some(Meaning::Function(_) | Meaning::Arbitrary(_) | Meaning::Table(_)));
        if let Some(kind) = Reduction::named(function).filter(|_| self.measuring.is_some() || !is_own) {
            return self.reduce(kind, arguments, locals, span);
        }
        let values = arguments.iter().map(|argument| self.value(argument, locals)).collect::<Attempt<Vec<Value>>>()?;
        let meaning = self.names.get(function).cloned();
        let (counts, wanted) = match &meaning {
            Some(Meaning::Function(definition)) => {
                let count = definition.arguments.len();
                (count..=count, format!("the arguments ({})", definition.arguments.join(", ")))
            }
            _ => (1..=1, "one argument".into()),
        };
        if !counts.contains(&values.len()) {
            refuse!(span, "`{function}` takes {wanted}, but is given {}", values.len());
        }
        match meaning {
            Some(Meaning::Arbitrary(index)) => {
                let argument = values[0].scalar(arguments[0].span)?;
                Ok(Value::Scalar(self.graph().apply(Fun::Arbitrary(index, primes), argument)))
            }
            Some(Meaning::Table(_)) if primes > 3 => Ok(Value::Scalar(Id::ZERO)),
            Some(Meaning::Table(index)) => {
                let argument = values[0].scalar(arguments[0].span)?;
                self.builder.place_kink(argument, span);
                Ok(Value::Scalar(self.graph().apply(Fun::Table(index, primes), argument)))
            }
            Some(Meaning::Function(definition)) if primes == 0 => {
                let bound = definition.arguments.iter().cloned().zip(values);
                self.value(&definition.expr, &definition.locals.iter().cloned().chain(bound).collect())
            }
            Some(Meaning::Function(definition)) if values.len() == 1 && self.depth < limits::NESTING => {
                // Differentiates by a symbol that stands for the argument alone.
                let stand_in = Symbol::SampleCoefficient(usize::MAX, self.depth as u8);
                let (from, to) = (self.graph().symbol(stand_in), values[0].scalar(arguments[0].span)?);
                let bound = (definition.arguments[0].clone(), Value::Scalar(from));
                let body = self.value(&definition.expr, &definition.locals.iter().cloned().chain([bound]).collect())?;
                Ok(body.map(|part| {
                    let slope = (0..primes).fold(part, |part, _| self.graph().partial(part, stand_in));
                    self.graph().substitute(&[slope], Uses::PARAMETER, &[(from, to)].into_iter().collect())[0]
                }))
            }
            _ => refuse!(span, "a prime needs one of the model's own functions, of one argument"),
        }
    }

    pub(super) fn call(
        &mut self,
        function: Function,
        arguments: &[Expr],
        locals: &Locals,
        span: Span,
    ) -> Attempt<Value> {
        match (function, arguments.try_into()) {
            (Function::If, Ok(parts)) => return self.branch(parts, locals, span),
            (Function::Max | Function::Min, _) if arguments.len() == 1 && self.measuring.is_some() => {
                let kind = if function == Function::Max { Reduction::Max } else { Reduction::Min };
                return self.reduce(kind, arguments, locals, span);
            }
            _ => {}
        }
        let mut values =
            arguments.iter().map(|argument| self.value(argument, locals)).collect::<Attempt<Vec<Value>>>()?;
        let (counts, wanted) = function.arity();
        if !counts.contains(&values.len()) {
            let is_form = matches!(function, Function::Max | Function::Min) && values.len() == 1;
            let advice = if is_form {
                format!("; for a whole run's, write `measure peak = {function}(…)`")
            } else {
                String::new()
            };
            refuse!(span, "`{function}` takes {wanted}, but is given {}{advice}", values.len());
        }
        if matches!(function, Function::Dot | Function::Ddot) && values.len() == 1 {
            self.check_moves(&arguments[0], &values[0])?;
            self.warn_of_impulses(&values[0], function == Function::Ddot, span);
        }
        if takes_rate(function) && (function != Function::Dot || values.len() == 1) {
            values = values.into_iter().map(|value| self.all_in_velocities(value)).collect();
        }
        let before = self.builder.graph.size();
        let (value, graph) = (self.builtin(function, &values, arguments, span)?, &self.builder.graph);
        let is_own = |id: Id| id.index() >= before && !self.in_claim && !function.is_derivative();
        let own = graph.reach(&value.components(), is_own).into_iter().filter_map(|id| graph.node(id).switch());
        own.collect::<Vec<Id>>().into_iter().for_each(|condition| self.builder.place_kink(condition, span));
        Ok(value)
    }

    /// The rate of a parameter by itself is 0, and is hardly ever meant: `m'` may be another mass, and `y` a coordinate.
    fn check_moves(&mut self, argument: &Expr, value: &Value) -> Result<()> {
        let symbol = value.scalar(argument.span).ok().and_then(|id| self.builder.graph.as_symbol(id));
        let (Some(name), Some(Symbol::Parameter(i))) = (argument.as_name(), symbol) else { return Ok(()) };
        if self.builder.parameters[i].name == name {
            let message = format!(
                "`{name}` is a constant parameter, so its rate is 0; if it varies, list it in `coords` or define it with `let`"
            );
            if self.infers_parameters || self.has_constants || self.errors.is_screening {
                return Err(self.errors.about(name, || Diagnostic::at(argument.span, message)));
            }
            self.warnings.push(Diagnostic::at(argument.span, message));
        }
        Ok(())
    }

    fn builtin(&mut self, function: Function, values: &[Value], arguments: &[Expr], span: Span) -> Result<Value> {
        let graph = self.graph();
        let scalars = || {
            values
                .iter()
                .zip(arguments)
                .map(|(value, argument)| value.scalar(argument.span))
                .collect::<Result<Vec<Id>>>()
        };
        Ok(Value::Scalar(match (function, values) {
            (Function::Dot, [value]) => return Ok(value.rate(graph)),
            (Function::Ddot, [value]) => return Ok(value.rate(graph).rate(graph)),
            (Function::Diff, _) => return self.partial(values, arguments),
            (Function::Poisson, [first, second]) => return self.poisson(first, second, span),
            (Function::Dot, [Value::Vector(a), Value::Vector(b)]) if a.len() == b.len() => graph.scalar_product(a, b),
            (Function::Cross, [Value::Vector(a), Value::Vector(b)]) if a.len() == b.len() && a.len() <= 3 => {
                let [in_space, other] =
                    [a, b].map(|parts| [0, 1, 2].map(|i| parts.get(i).copied().unwrap_or(Id::ZERO)));
                let product = graph.cross(in_space, other);
                if a.len() == 3 {
                    return Ok(Value::Vector(product.into()));
                }
                product[2]
            }
            (Function::Dot, [a @ Value::Matrix(_), b]) => return a.times(b, graph, span),
            (Function::Dot | Function::Cross, [a, b]) => {
                refuse!(
                    span,
                    "`{function}` needs two vectors of one size, but is given {} and {}",
                    a.describe(),
                    b.describe()
                )
            }
            (Function::Norm | Function::Abs, [Value::Vector(parts)]) => {
                let square = graph.scalar_product(parts, parts);
                graph.pow(square, Id::HALF)
            }
            (Function::Norm, [Value::Scalar(a)]) => graph.apply(Fun::Abs, *a),
            (Function::Abs, [matrix @ Value::Matrix(_)]) | (Function::Det, [matrix]) => {
                matrices::determinant(graph, matrix, span)?
            }
            (Function::Above | Function::AtLeast | Function::Below | Function::AtMost, [left, right]) => {
                self.compare(function, left, right, span)?
            }
            (Function::Mod, [_, Value::Scalar(Id::ZERO)]) => refuse!(span, "this divides by zero"),
            (Function::Subs, _) => return self.substituted(values, arguments, span),
            (Function::Slope, _) => return self.slope(values, arguments, span),
            (Function::Transpose, [Value::Matrix(matrix)]) => return Ok(Value::matrix(transposed(&matrix.rows))),
            (Function::Transpose, [Value::Vector(parts)]) => return Ok(Value::matrix(vec![parts.clone()])),
            (Function::AngularVelocity, [Value::Matrix(frame)]) if let Some(spin) = graph.spin(&frame.rows) => {
                return Ok(Value::Vector(spin.into()));
            }
            (Function::AngularVelocity, [Value::Matrix(frame)])
                if frame.rows.len() == 3 && frame.rows[0].len() == 3 =>
            {
                let axes = transposed(&frame.rows);
                let mut about = |i: usize, j: usize| {
                    let turning: Vec<Id> = axes[j].iter().map(|&part| graph.rate(part)).collect();
                    transform(graph, &axes[i..=i], &turning)[0]
                };
                return Ok(Value::Vector(vec![about(2, 1), about(0, 2), about(1, 0)]));
            }
            (Function::Transpose, [other]) => {
                refuse!(span, "`transpose` needs a matrix or a vector, but is given {}", other.describe())
            }
            (Function::AngularVelocity, [other]) => {
                refuse!(span, "`angular_velocity` needs a 3×3 matrix, but is given {}", other.describe())
            }
            (Function::Diag, _) => {
                let entries = scalars()?;
                let row = |i: usize| (0..entries.len()).map(|j| if i == j { entries[i] } else { Id::ZERO }).collect();
                return Ok(Value::matrix((0..entries.len()).map(row).collect()));
            }
            (Function::RotX | Function::RotY | Function::RotZ, _) => {
                let axis = function as usize - Function::RotX as usize;
                let axis = [0, 1, 2].map(|i| if i == axis { Id::ONE } else { Id::ZERO });
                return Ok(Value::rotation(graph.rotation_about(axis, scalars()?[0])));
            }
            (Function::RotAxis, [axis, angle]) => {
                let (axis, square) = match axis {
                    Value::Vector(parts) if parts.len() == 3 => {
                        ([parts[0], parts[1], parts[2]], graph.dot(parts, parts))
                    }
                    other => refuse!(arguments[0].span, "this is {}, but an axis has 3 components", other.describe()),
                };
                if square == Id::ZERO {
                    refuse!(arguments[0].span, "this axis has no length");
                }
                let length = graph.pow(square, Id::HALF);
                let axis = axis.map(|part| graph.div(part, length));
                return Ok(Value::rotation(graph.rotation_about(axis, angle.scalar(arguments[1].span)?)));
            }
            (Function::RotQuat, _) => {
                let parts = scalars()?.try_into().ok().filter(|parts| *parts != [Id::ZERO; 4]);
                let Some(parts) = parts else { refuse!(span, "this quaternion has no length") };
                return Ok(Value::rotation(graph.rotation_by_quaternion(parts)));
            }
            (Function::Sqrt, _) => self.raise(scalars()?[0], Id::HALF),
            _ => scalar_function(graph, function, &scalars()?)
                .ok_or_else(|| Diagnostic::at(span, format!("unknown function `{function}`")))?,
        }))
    }

    /// `diff(e, x)`, `diff(e, x, y)`, `diff(e, x, 2)` or the gradient `diff(e, [x, y])`.
    pub(super) fn partial(&mut self, values: &[Value], arguments: &[Expr]) -> Result<Value> {
        if let [operand @ Value::Scalar(_), Value::Vector(variables)] = values {
            let by = |&variable: &Id| {
                self.partial(&[operand.clone(), Value::Scalar(variable)], arguments)?.scalar(arguments[0].span)
            };
            return variables.iter().map(by).collect::<Result<_>>().map(Value::Vector);
        }
        let mut variables: Vec<(Symbol, Span)> = Vec::new();
        for (value, argument) in values.iter().zip(arguments).skip(1) {
            let id = value.scalar(argument.span)?;
            match (self.builder.graph.as_symbol(id), self.builder.graph.as_integer(id), variables.last()) {
                (Some(symbol), ..) if symbol != Symbol::Pi => variables.push((symbol, argument.span)),
                (_, Some(order @ 1..=8), Some(&last)) => variables.extend((1..order).map(|_| last)),
                _ => refuse!(
                    argument.span,
                    "a partial derivative is by a coordinate, a velocity, a momentum, a parameter or `{}`",
                    self.builder.time()
                ),
            }
        }
        let mut value = self.as_operand(values[0].clone(), &arguments[0], variables[0].0)?;
        // What only comes to a coordinate, as ∂L/∂ẋ does for a unit mass, is not written as one.
        let mut named = arguments[0].rate_of().is_some()
            || !matches!(arguments[0].kind, Kind::Call(..) | Kind::Apply(..) | Kind::Product(_) | Kind::Sum(_));
        for (symbol, span) in variables {
            let whole = arguments[0].span.to(span);
            value = value.try_map(|part| self.in_held_variables(part, symbol, whole))?;
            let graph = self.builder.graph();
            named &= symbol == Symbol::Time;
            let coordinate = named
                && matches!(value, Value::Scalar(id) if matches!(graph.as_symbol(id), Some(Symbol::Coordinate(..) | Symbol::FirstOrder(..))));
            let moves = value.components().iter().any(|&part| graph.uses(part, Uses::STATE | Uses::FORCE));
            if symbol == Symbol::Time && moves && !coordinate && !self.in_claim {
                refuse!(
                    arguments[0].span.to(span),
                    "this is ambiguous: `diff(e, {})` may mean the total derivative `dot(e)`, or the partial one",
                    self.builder.time()
                );
            }
            value = value.try_map(|part| {
                if coordinate { Ok(self.graph().rate(part)) } else { self.held_slope(part, symbol, whole) }
            })?;
            self.spend(0, span)?;
        }
        Ok(value)
    }
}
