//! From a builder's steps to a mechanism, in one loop.

use super::steps::{Force, Kind, Step, Steps};
use crate::Function;
use lagrange_sym::algebra::{Edge, Fun, Id, Node, Symbol, Uses};
use lagrange_sym::mechanism::{Builder, Energies, Relation};
use lagrange_sym::resolving::{parse_number, scalar_function};
use lagrange_sym::{Diagnostic, Result, Span, limits};
use std::collections::HashMap;

struct Assembly {
    builder: Builder,
    /// One for each step so far.
    values: Vec<Id>,
    names: std::vec::IntoIter<String>,
    work: usize,
}

impl Steps {
    /// The mechanism, to which statements may still be added.
    pub(crate) fn assemble(&self) -> Result<Builder> {
        let mut assembly =
            Assembly { builder: Builder::default(), values: Vec::new(), names: self.names().into_iter(), work: 0 };
        for step in &self.expressions {
            let value = assembly.value(step)?;
            assembly.values.push(value);
        }
        let lagrangian = self.lagrangian.ok_or_else(|| Diagnostic::new("the model has no Lagrangian"))?;
        let lagrangian = assembly.operand(lagrangian)?;
        assembly.builder.energies(Energies::Lagrangian(lagrangian)).map_err(within("the Lagrangian"))?;
        self.forces.iter().try_for_each(|force| assembly.force(force))?;
        for (number, row) in (1..).zip(&self.constraints) {
            let function = assembly.operand(row.function)?;
            let relation = if row.one_sided { Relation::AtLeast } else { Relation::Equal };
            assembly.builder.constraint(None, &[function], relation).map_err(within(format!("constraint {number}")))?;
        }
        Ok(assembly.builder)
    }
}

/// Names the part that an error is about, as there is no place to show.
fn within(part: impl std::fmt::Display) -> impl FnOnce(Diagnostic) -> Diagnostic {
    move |error| Diagnostic { message: format!("in {part}: {}", error.message), ..error }
}

impl Assembly {
    fn operand(&self, position: usize) -> Result<Id> {
        self.values.get(position).copied().ok_or_else(|| Diagnostic::new("the recipe is damaged: a step is missing"))
    }

    fn value(&mut self, step: &Step) -> Result<Id> {
        let value = match *step {
            Step::Symbol(kind, _) => {
                let name = self.names.next().unwrap_or_default();
                match kind {
                    Kind::Coordinate => self.builder.coordinate(&name)?,
                    Kind::Parameter => self.builder.parameter(&name, None)?,
                    Kind::Input => self.builder.input(&name)?,
                }
            }
            Step::Time => self.builder.graph().symbol(Symbol::Time),
            Step::Pi => self.builder.graph().symbol(Symbol::Pi),
            Step::Number(ref digits) => self.number(digits)?,
            Step::Sum(ref terms) => self.fold(terms, Id::ZERO, |builder, a, b| builder.graph().add(a, b))?,
            Step::Product(ref factors) => self.fold(factors, Id::ONE, |builder, a, b| builder.graph().mul(a, b))?,
            Step::Power { base, exponent } => self.power(self.operand(base)?, self.operand(exponent)?)?,
            Step::Call(function, ref arguments) => self.call(function, arguments)?,
            Step::IfPositive { condition, then, otherwise } => {
                let condition = self.operand(condition)?;
                let opposite = self.builder.graph().neg(condition);
                let then = self.extended(self.operand(then)?, condition);
                let otherwise = self.extended(self.operand(otherwise)?, opposite);
                self.builder.graph().choice(Edge::Open, condition, then, otherwise)
            }
            Step::Rate(of) => {
                let of = self.operand(of)?;
                self.builder.graph().rate(of)
            }
        };
        self.checked(value)
    }

    fn checked(&mut self, value: Id) -> Result<Id> {
        self.work += 1;
        let graph = &self.builder.graph;
        let exponent = graph.as_power(graph.split(value).1).1;
        if graph.number_bits(value).max(graph.number_bits(exponent)) > limits::NUMBER_BITS {
            return Err(Diagnostic::too_large(format!("a number passes the limit of {} bits", limits::NUMBER_BITS)));
        }
        if self.work > limits::EXPANSION || graph.size() > limits::NODES {
            return Err(Diagnostic::too_large(format!("the model passes the limit of {} parts", limits::EXPANSION)));
        }
        Ok(value)
    }

    fn fold(&mut self, operands: &[usize], neutral: Id, join: fn(&mut Builder, Id, Id) -> Id) -> Result<Id> {
        operands.iter().try_fold(neutral, |total, &position| {
            let next = self.operand(position)?;
            let total = join(&mut self.builder, total, next);
            self.checked(total)
        })
    }

    fn number(&mut self, digits: &str) -> Result<Id> {
        if !is_number(digits) {
            return Err(Diagnostic::new(format!("`{:.40}` is not a finite number", digits.escape_debug().to_string())));
        }
        let too_long = |_| Diagnostic::too_large(format!("a number passes the limit of {} bits", limits::NUMBER_BITS));
        let (number, _) = parse_number(digits, Span::default()).map_err(too_long)?;
        Ok(self.builder.graph().number(number))
    }

    fn power(&mut self, base: Id, exponent: Id) -> Result<Id> {
        let graph = self.builder.graph();
        let number = graph.as_number(exponent).map_or(0.0, |number| number.to_f64().value());
        if number.abs() > limits::EXPONENT as f64 {
            return Err(Diagnostic::too_large(format!("an exponent passes the limit of {}", limits::EXPONENT)));
        }
        if base == Id::ZERO && number < 0.0 {
            return Err(Diagnostic::new("an expression divides by zero"));
        }
        Ok(graph.pow(base, exponent))
    }

    fn call(&mut self, function: Function, arguments: &[usize]) -> Result<Id> {
        let function = function.builtin();
        let arguments = arguments.iter().map(|&position| self.operand(position)).collect::<Result<Vec<Id>>>()?;
        let (counts, wanted) = function.arity();
        // Only a text has a limit on the arguments of `min` and `max`.
        let count = if counts.start() == counts.end() { arguments.len() } else { arguments.len().min(*counts.end()) };
        self.work += arguments.len();
        let value = counts.contains(&count).then(|| scalar_function(self.builder.graph(), function, &arguments));
        value
            .flatten()
            .ok_or_else(|| Diagnostic::new(format!("`{function}` takes {wanted}, but is given {}", arguments.len())))
    }

    /// A branch that is taken where `bound` is not negative, with the roots of that defined on the other side too.
    /// A step up to the kink evaluates it there.
    fn extended(&mut self, branch: Id, bound: Id) -> Id {
        let graph = self.builder.graph();
        let (rest, mut roots) = (graph.split(bound).1, HashMap::default());
        let later = graph.reach(&[branch], |id| id > rest);
        self.work += later.len();
        for id in later {
            if let Node::Pow(base, exponent) = graph.node(id)
                && graph.as_integer(exponent).is_none()
                && (graph.split(base).1, graph.has_minus(base)) == (rest, graph.has_minus(bound))
            {
                let size = graph.apply(Fun::Abs, base);
                roots.insert(id, graph.pow(size, exponent));
            }
        }
        if roots.is_empty() {
            return branch;
        }
        self.work += graph.reach(&[branch], |_| true).len();
        graph.substitute(&[branch], Uses::ANYTHING, &roots)[0]
    }

    fn force(&mut self, force: &Force) -> Result<()> {
        let (coordinate, value) = (self.operand(force.coordinate)?, self.operand(force.value)?);
        let Some(Symbol::Coordinate(index, 0)) = self.builder.graph.as_symbol(coordinate) else {
            return Err(Diagnostic::new("a generalized force acts on a coordinate, but one is given something else"));
        };
        let part = format!("the force on `{}`", self.builder.coordinates[index]);
        self.builder.force(&[coordinate], &[value]).map_err(within(part))
    }
}

/// Whether it is like `-12`, `3/4` or `6.674e-11`.
fn is_number(text: &str) -> bool {
    let is_whole = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_signed = |part: &str| is_whole(part.strip_prefix(['-', '+']).unwrap_or(part));
    let (top, bottom) = text.split_once('/').unwrap_or((text, "1"));
    let (mantissa, exponent) = top.split_once(['e', 'E']).unwrap_or((top, "0"));
    let (whole, decimals) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    let divides = is_whole(bottom) && bottom.bytes().any(|digit| digit != b'0');
    is_signed(whole) && is_whole(decimals) && is_signed(exponent) && divides
}
