//! The model's names, and the value of an expression among them.

use super::Parameter;
use super::functions::parse_number;
use super::states::FirstOrder;
use super::value::Value;
use crate::algebra::{Fun, Graph, Id, Symbol, Uses};
use crate::builtin::{Energy, Name};
use crate::source::{refuse, suggestion};
use crate::syntax::ast::{Expr, Kind, Range};
use crate::{Diagnostic, DiagnosticKind, Result, Span, limits};
use dashu_base::Abs;
use lagrange_tape::Layout;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// Indices of loops and arguments of a function, the innermost last.
pub type Locals = Vec<(String, Value)>;

#[derive(Clone)]
pub struct Definition {
    pub expr: Expr,
    pub locals: Locals,
    pub arguments: Vec<String>,
}

#[derive(Clone)]
pub enum Meaning {
    Known(Value),
    /// A `let` or an energy that has not been needed yet.
    Waiting(Arc<Definition>),
    /// One whose value is being worked out.
    Open,
    Function(Arc<Definition>),
    Arbitrary(u32),
}

/// Why an evaluation broke off.
pub enum Break {
    Refused(Diagnostic),
    /// This name is to be evaluated first, so that long chains of definitions need no deep recursion.
    Needs(String, Span),
}

impl From<Diagnostic> for Break {
    fn from(diagnostic: Diagnostic) -> Break {
        Break::Refused(diagnostic)
    }
}

pub type Attempt<T> = std::result::Result<T, Break>;

#[derive(Clone, Default)]
pub struct Context {
    pub graph: Graph,
    pub coordinates: Vec<String>,
    pub states: Vec<FirstOrder>,
    /// What the rates make of those derivatives of states that were needed so far.
    pub(super) derivatives: FxHashMap<Id, Id>,
    pub parameters: Vec<Parameter>,
    pub inputs: Vec<String>,
    pub functions: Vec<String>,
    /// An energy is here as `=T`, since `T` itself may be declared as something else.
    pub names: FxHashMap<String, Meaning>,
    /// Whether a name that is not declared becomes a parameter.
    pub infers_parameters: bool,
    /// The number of multipliers, once the constraints have been read.
    pub multipliers: Option<usize>,
    pub has_constraints: bool,
    pub in_claim: bool,
    /// Where each kink was written, by its condition.
    pub kinks: FxHashMap<Id, Span>,
    /// The roots that the claim at hand takes. It says nothing where one is not defined, even if it cancels.
    pub roots: Vec<Id>,
    pub warnings: Vec<Diagnostic>,
    pub work: usize,
    pub(super) depth: usize,
}

/// From this depth on, a definition is evaluated afresh from the top.
const SHALLOW: usize = 24;

impl Context {
    /// That of a frame without constraints or kinks.
    pub(super) fn layout(&self) -> Layout {
        Layout { n: self.coordinates.len(), states: self.states.len(), inputs: self.inputs.len(), rows: 0, kinks: 0 }
    }

    pub fn evaluate(&mut self, expr: &Expr, locals: &Locals) -> Result<Value> {
        let (mut first, mut queued): (Vec<(String, Span)>, FxHashSet<String>) = Default::default();
        loop {
            self.depth = 0;
            let attempt = match first.last() {
                Some((name, span)) => self.lookup(name, *span),
                None => self.value(expr, locals),
            };
            match attempt {
                Ok(value) if first.pop().is_none() => return Ok(value),
                Ok(_) => {}
                Err(Break::Refused(diagnostic)) => return Err(diagnostic),
                Err(Break::Needs(name, span)) if !queued.insert(name.clone()) => return Err(circular(&name, span)),
                Err(Break::Needs(name, span)) => first.push((name, span)),
            }
        }
    }

    pub fn scalar(&mut self, expr: &Expr, locals: &Locals) -> Result<Id> {
        self.evaluate(expr, locals)?.scalar(expr.span)
    }

    pub fn whole(&self, value: &Value, span: Span) -> Result<i64> {
        match self.graph.as_integer(value.scalar(span)?) {
            Some(whole) if whole.abs() < 1 << 40 => Ok(whole),
            _ => refuse!(
                span,
                "this must be a whole number that is fixed when the model is read, below the limit of 2^40"
            ),
        }
    }

    /// The whole numbers from one value to another.
    pub fn indices(&self, from: &Value, to: &Value, span: Span) -> Result<std::ops::RangeInclusive<i64>> {
        let (from, to) = (self.whole(from, span)?, self.whole(to, span)?);
        if to - from >= limits::RANGE as i64 {
            refuse!(span, "this range passes the limit of {} members", limits::RANGE);
        }
        Ok(from..=to)
    }

    pub fn with_index(&mut self, locals: &Locals, variable: &str, index: i64) -> Locals {
        locals.iter().cloned().chain([(variable.into(), Value::Scalar(self.graph.fraction(index, 1)))]).collect()
    }

    pub fn spend(&mut self, work: usize, span: Span) -> Result<()> {
        self.work += work;
        if self.work > limits::EXPANSION || self.graph.size() > limits::NODES {
            refuse!(span, "written out, the model passes the limit of {} parts", limits::EXPANSION);
        }
        Ok(())
    }

    pub(super) fn value(&mut self, expr: &Expr, locals: &Locals) -> Attempt<Value> {
        if self.depth > limits::DEPTH {
            refuse!(expr.span, "this passes the limit of {} levels; does a function call itself?", limits::DEPTH);
        }
        self.depth += 1;
        let value = self.compute(expr, locals)?;
        self.depth -= 1;
        self.check_size(&value, expr.span)?;
        Ok(value)
    }

    fn check_size(&mut self, value: &Value, span: Span) -> Result<()> {
        let parts = value.components();
        if parts.iter().any(|&part| self.graph.number_bits(part) > limits::NUMBER_BITS) {
            refuse!(span, "a number here passes the limit of {} bits", limits::NUMBER_BITS);
        }
        self.spend(parts.len(), span)
    }

    fn compute(&mut self, expr: &Expr, locals: &Locals) -> Attempt<Value> {
        let span = expr.span;
        Ok(match &expr.kind {
            Kind::Number(text) => Value::Scalar(self.graph.number(parse_number(text, span)?.0)),
            Kind::Name(name) => match locals.iter().rfind(|local| local.0 == *name) {
                Some(local) => local.1.clone(),
                None => self.lookup(name, span)?,
            },
            Kind::Member(family, index) => {
                let index = self.value(index, locals).and_then(|value| Ok(self.whole(&value, index.span)?))?;
                let name = member(family, index);
                if !self.names.contains_key(&name) {
                    refuse!(span, "the index is out of range: `{family}[{index}]` was never introduced");
                }
                self.lookup(&name, span)?
            }
            Kind::OfTime(inner) => {
                let value = self.value(inner, locals)?;
                if !value.components().iter().any(|&part| self.graph.uses(part, Uses::VARYING)) {
                    let name = inner.as_name().unwrap_or("it");
                    refuse!(
                        span,
                        "`{name}(t)` is ambiguous, as `{name}` is constant: write `{name}*t`, or define it with `let` or in `coords`"
                    );
                }
                value
            }
            Kind::Sum(terms) => self.sum(terms, locals)?,
            Kind::Product(factors) => self.product(factors, locals)?,
            Kind::Power(base, exponent) => self.power(base, exponent, locals)?,
            Kind::Builtin(name) => self.builtin_name(*name, span)?,
            Kind::Call(function, arguments) => self.call(*function, arguments, locals, span)?,
            Kind::Apply(function, primes, arguments) => self.apply(function, *primes, arguments, locals, span)?,
            Kind::List(items) => self.list(items, locals)?,
            Kind::Component(inner, axis) => match self.value(inner, locals)? {
                Value::Vector(parts) if *axis < parts.len() => Value::Scalar(parts[*axis]),
                other => refuse!(span, "{} has no component `{}`", other.describe(), ["x", "y", "z"][*axis]),
            },
            Kind::Series(range, term) => self.series(range, term, locals)?,
        })
    }

    fn sum(&mut self, terms: &[(bool, Expr)], locals: &Locals) -> Attempt<Value> {
        let mut total = Value::Scalar(Id::ZERO);
        for (minus, term) in terms {
            let value = self.value(term, locals)?;
            let value = if *minus { value.map(|part| self.graph.neg(part)) } else { value };
            total = total.plus(&value, &mut self.graph, terms[0].1.span.to(term.span))?;
            self.check_size(&total, term.span)?;
        }
        Ok(total)
    }

    fn product(&mut self, factors: &[(bool, Expr)], locals: &Locals) -> Attempt<Value> {
        let mut product = Value::Scalar(Id::ONE);
        for (position, (divisor, factor)) in factors.iter().enumerate() {
            let mut value = self.value(factor, locals)?;
            if *divisor {
                match value.scalar(factor.span)? {
                    Id::ZERO => refuse!(factor.span, "this divides by zero"),
                    bottom => value = Value::Scalar(self.graph.recip(bottom)),
                }
            }
            if let (Value::Matrix(matrix), 1..) = (&product, position) {
                self.spend(matrix.rows.len() * value.components().len(), factor.span)?;
            }
            let span = factors[0].1.span.to(factor.span);
            product = if position == 0 { value } else { product.times(&value, &mut self.graph, span)? };
            self.check_size(&product, span)?;
        }
        Ok(product)
    }

    fn power(&mut self, base: &Expr, exponent: &Expr, locals: &Locals) -> Attempt<Value> {
        let span = base.span.to(exponent.span);
        let power = self.value(exponent, locals)?.scalar(exponent.span)?;
        let number = self.graph.as_number(power);
        if number.is_some_and(|number| number.clone().abs() > limits::EXPONENT.into()) {
            refuse!(exponent.span, "this exponent passes the limit of {}", limits::EXPONENT);
        }
        let undeclared_e = self.is_undeclared("e") && !locals.iter().any(|local| local.0 == "e");
        if base.is(Name::Euler) || base.as_name() == Some("e") && undeclared_e && number.is_none() {
            return Ok(Value::Scalar(self.graph.apply(Fun::Exp, power)));
        }
        let negative = number.is_some() && self.graph.has_minus(power);
        Ok(Value::Scalar(match self.value(base, locals)? {
            Value::Scalar(Id::ZERO) if negative => refuse!(span, "this divides by zero"),
            Value::Scalar(base) => self.raise(base, power),
            Value::Vector(parts) if power == Id::TWO => self.graph.dot(&parts, &parts),
            other => refuse!(span, "{} has no such power; only the square of a vector is defined", other.describe()),
        }))
    }

    pub(super) fn raise(&mut self, base: Id, exponent: Id) -> Id {
        let power = self.graph.pow(base, exponent);
        self.roots.extend((self.in_claim && self.graph.as_integer(exponent).is_none()).then_some(power));
        power
    }

    fn is_undeclared(&self, name: &str) -> bool {
        !self.names.contains_key(name)
            || self.infers_parameters && self.parameters.iter().any(|other| other.name == name)
    }

    fn list(&mut self, items: &[Expr], locals: &Locals) -> Attempt<Value> {
        let values = items.iter().map(|item| self.value(item, locals)).collect::<Attempt<Vec<Value>>>()?;
        for (value, item) in values.iter().zip(items) {
            if matches!(value, Value::Matrix(_)) || value.describe() != values[0].describe() {
                refuse!(item.span, "this is {}, but a list holds scalars, or rows of one size", value.describe());
            }
        }
        let rows: Vec<Vec<Id>> = values.iter().map(Value::components).collect();
        Ok(if matches!(values[0], Value::Scalar(_)) { Value::Vector(rows.concat()) } else { Value::matrix(rows) })
    }

    fn series(&mut self, range: &Range, term: &Expr, locals: &Locals) -> Attempt<Value> {
        let (from, to) = (self.value(&range.from, locals)?, self.value(&range.to, locals)?);
        let mut total = Value::Scalar(Id::ZERO);
        for index in self.indices(&from, &to, range.from.span.to(range.to.span))? {
            let locals = self.with_index(locals, &range.variable, index);
            total = total.plus(&self.value(term, &locals)?, &mut self.graph, term.span)?;
            self.check_size(&total, term.span)?;
        }
        Ok(total)
    }

    fn lookup(&mut self, name: &str, span: Span) -> Attempt<Value> {
        let definition = match self.names.get(name) {
            Some(Meaning::Known(value)) => return Ok(value.clone()),
            Some(Meaning::Waiting(_)) if self.depth > SHALLOW => return Err(Break::Needs(name.into(), span)),
            Some(Meaning::Waiting(definition)) => definition.clone(),
            Some(Meaning::Open) => return Err(circular(name, span).into()),
            Some(_) => refuse!(span, "`{name}` is a function, and needs its arguments in brackets"),
            None => return self.undeclared(name, span),
        };
        self.names.insert(name.into(), Meaning::Open);
        let in_claim = std::mem::take(&mut self.in_claim);
        let value = self.value(&definition.expr, &definition.locals);
        self.in_claim = in_claim;
        self.names.insert(
            name.into(),
            value.as_ref().map_or(Meaning::Waiting(definition), |value| Meaning::Known(value.clone())),
        );
        value
    }

    fn builtin_name(&mut self, name: Name, span: Span) -> Attempt<Value> {
        Ok(Value::Scalar(match name {
            Name::Time => self.graph.symbol(Symbol::Time),
            Name::Pi => self.graph.symbol(Symbol::Pi),
            Name::Hole => self.graph.symbol(Symbol::Hole),
            Name::Euler => self.graph.apply(Fun::Exp, Id::ONE),
            Name::Const => refuse!(span, "`const` can only be the last side of a claim"),
            Name::T | Name::V | Name::U | Name::L | Name::ScriptL => return self.energy(name, span),
        }))
    }

    fn undeclared(&mut self, name: &str, span: Span) -> Attempt<Value> {
        let numbered = name.strip_prefix("lambda").and_then(|digits| digits.parse::<usize>().ok());
        // Once the equations are known, `p_x` is the momentum that the derivation prints.
        let moving = name.strip_prefix("p_").and_then(|name| self.coordinates.iter().position(|other| other == name));
        if let Some((i, _)) = moving.zip(self.multipliers) {
            let lagrangian = self.energy(Name::L, span)?.scalar(span)?;
            return Ok(Value::Scalar(self.graph.partial(lagrangian, Symbol::Coordinate(i, 1))));
        }
        let symbol = match (name, numbered, self.multipliers) {
            ("lambda", _, Some(1)) => Symbol::Multiplier(0, 0),
            ("lambda", _, Some(count @ 2..)) => {
                refuse!(span, "`lambda` is ambiguous: write one of `lambda1` to `lambda{count}`")
            }
            (_, Some(k), Some(count @ 1..)) if k == 0 || k > count => {
                refuse!(span, "there is no `{name}`: the multipliers are numbered from 1 to {count}")
            }
            (_, Some(k @ 1..), _) if self.has_constraints => Symbol::Multiplier(k - 1, 0),
            _ if self.infers_parameters => return Ok(self.add_parameter(name, span, None)),
            _ => return Err(self.unknown(name, span).into()),
        };
        Ok(Value::Scalar(self.graph.symbol(symbol)))
    }

    pub fn unknown(&self, name: &str, span: Span) -> Diagnostic {
        let rate = name.strip_suffix("dot").filter(|stem| self.coordinates.iter().any(|other| other == stem));
        let advice = rate.map_or_else(
            || suggestion(name, self.names.keys().filter(|other| !other.starts_with('='))),
            |stem| format!("; did you mean `dot({stem})`?"),
        );
        Diagnostic::at(span, format!("unknown name `{name}`{advice}")).of_kind(DiagnosticKind::UnknownName)
    }

    pub fn add_parameter(&mut self, name: &str, span: Span, default: Option<Id>) -> Value {
        let value = Value::Scalar(self.graph.symbol(Symbol::Parameter(self.parameters.len())));
        self.parameters.push(Parameter { name: name.into(), span, default });
        self.names.insert(name.into(), Meaning::Known(value.clone()));
        value
    }

    /// What `T`, `V`, `U` or `L` stands for as an energy.
    fn energy(&mut self, name: Name, span: Span) -> Attempt<Value> {
        let energy = name.energy().unwrap_or(Energy::Lagrangian);
        let key = energy_key(energy);
        match (energy, self.names.contains_key(key), self.names.contains_key("=T")) {
            (_, true, _) => self.lookup(key, span),
            (Energy::Potential, _, true) => Ok(Value::Scalar(Id::ZERO)),
            (Energy::Lagrangian, _, true) => {
                let (kinetic, potential) =
                    (self.energy(Name::T, span)?.scalar(span)?, self.energy(Name::V, span)?.scalar(span)?);
                Ok(Value::Scalar(self.graph.sub(kinetic, potential)))
            }
            _ => refuse!(
                span,
                "`{name}` is not defined, as the model gives only `L`; to use it as a parameter, declare it in `params`"
            ),
        }
    }
}

pub fn energy_key(energy: Energy) -> &'static str {
    match energy {
        Energy::Kinetic => "=T",
        Energy::Lagrangian => "=L",
        Energy::Potential => "=V",
    }
}

/// `theta[3]` is `theta3`.
pub fn member(family: &str, index: i64) -> String {
    if index < 0 { format!("{family}_minus{}", -index) } else { format!("{family}{index}") }
}

fn circular(name: &str, span: Span) -> Diagnostic {
    match name.strip_prefix('=') {
        Some(_) => Diagnostic::at(
            span,
            "an energy is defined by itself here; to use this letter for a parameter, declare it in `params`",
        ),
        None => Diagnostic::at(span, format!("`{name}` is defined by itself, in a cycle")),
    }
}
