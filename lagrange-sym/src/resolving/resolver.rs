//! The value of an expression among a model's names.

use super::errors::Errors;
use super::functions::parse_number;
use super::letters::Letter;
use super::matrices;
use super::names::{Key, Meaning, Names, member};
use super::settings::Outside;
use super::states::Rates;
use super::value::Value;
use crate::algebra::{Fun, Graph, Id, Symbol, Uses};
use crate::builtin::{Energy, Name};
use crate::limits;
use crate::mechanism::Builder;
use crate::source::{Diagnostic, DiagnosticKind, Result, Span, exceed, refuse, suggestion};
use crate::syntax::ast::{Expr, Kind, Range};
use dashu_base::Abs;
use lagrange_tape::Table;
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// Indices of loops and arguments of a function, the innermost last.
pub type Locals = Vec<(String, Value)>;

/// Why an evaluation broke off.
pub enum Break {
    Refused(Diagnostic),
    /// This is to be evaluated first, so that long chains of definitions need no deep recursion.
    Needs(Key, Span),
}

impl From<Diagnostic> for Break {
    fn from(diagnostic: Diagnostic) -> Break {
        Break::Refused(diagnostic)
    }
}

pub type Attempt<T> = std::result::Result<T, Break>;

#[derive(Default)]
pub struct Resolver {
    pub builder: Builder,
    pub outside: Outside,
    pub names: Names,
    pub rates: Rates,
    /// Whether a name that is not declared becomes a parameter.
    pub infers_parameters: bool,
    /// The number of multipliers, once the constraints have been read.
    pub multipliers: Option<usize>,
    pub has_constraints: bool,
    pub in_claim: bool,
    /// What a `±` stands for, within the sides of a claim.
    pub sign: Option<Id>,
    /// Whether a name that is not declared is an arbitrary constant, as in a solution.
    pub has_constants: bool,
    /// Whether the expression at hand must be a constant.
    pub in_constant: bool,
    /// The roots that the claim at hand takes. It says nothing where one is not defined, even if it cancels.
    pub roots: Vec<Id>,
    /// Within the formula of a measure, but outside its forms, its condition.
    pub measuring: Option<Id>,
    /// By the place of their names.
    pub tables: Vec<(Span, Arc<Table>)>,
    pub questions: FxHashSet<String>,
    pub warnings: Vec<Diagnostic>,
    pub errors: Errors,
    pub work: usize,
    pub(super) depth: usize,
}

/// From this depth on, a definition is evaluated afresh from the top.
const SHALLOW: usize = 24;

impl Resolver {
    /// For further claims about a model that has been resolved.
    pub fn in_claim(builder: Builder, names: Names, work: usize) -> Resolver {
        let rows = builder.constraints.len();
        let (multipliers, has_constraints) = (Some(rows), rows > 0);
        Resolver { builder, names, work, multipliers, has_constraints, in_claim: true, ..Resolver::default() }
    }

    pub fn graph(&mut self) -> &mut Graph {
        self.builder.graph()
    }

    pub fn evaluate(&mut self, expr: &Expr, locals: &Locals) -> Result<Value> {
        self.settle(|resolver| resolver.value(expr, locals))
    }

    /// Repeats an attempt until the definitions that it needs have their values.
    pub fn settle(&mut self, attempt: impl Fn(&mut Resolver) -> Attempt<Value>) -> Result<Value> {
        let (mut first, mut queued): (Vec<(Key, Span)>, FxHashSet<Key>) = Default::default();
        loop {
            self.depth = 0;
            let outcome = match first.last() {
                Some((key, span)) => self.defined(key.clone(), *span),
                None => attempt(self),
            };
            let error = match outcome {
                Ok(value) if first.pop().is_none() => return Ok(self.all_in_velocities(value)),
                Ok(_) => continue,
                Err(Break::Refused(error)) => error,
                Err(Break::Needs(key, span)) if !queued.insert(key.clone()) => circular(&key, span),
                Err(Break::Needs(key, span)) => {
                    first.push((key, span));
                    continue;
                }
            };
            for (key, _) in first {
                self.names.define(key, Meaning::Failed(error.clone()));
            }
            return Err(error);
        }
    }

    pub fn scalar(&mut self, expr: &Expr, locals: &Locals) -> Result<Id> {
        self.evaluate(expr, locals)?.scalar(expr.span)
    }

    pub fn whole(&self, value: &Value, span: Span) -> Result<i64> {
        match self.builder.graph.as_integer(value.scalar(span)?) {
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
            exceed!(span, "this range passes the limit of {} members", limits::RANGE);
        }
        Ok(from..=to)
    }

    pub fn with_index(&mut self, locals: &Locals, variable: &str, index: i64) -> Locals {
        locals.iter().cloned().chain([(variable.into(), Value::Scalar(self.graph().fraction(index, 1)))]).collect()
    }

    pub fn spend(&mut self, work: usize, span: Span) -> Result<()> {
        self.work += work;
        if self.work > limits::EXPANSION || self.builder.graph.size() > limits::NODES {
            exceed!(span, "written out, the model passes the limit of {} parts", limits::EXPANSION);
        }
        Ok(())
    }

    pub(super) fn value(&mut self, expr: &Expr, locals: &Locals) -> Attempt<Value> {
        if self.depth > limits::DEPTH {
            exceed!(expr.span, "this passes the limit of {} levels; does a function call itself?", limits::DEPTH);
        }
        self.depth += 1;
        let value = self.compute(expr, locals)?;
        self.depth -= 1;
        self.check_size(&value, expr.span)?;
        Ok(value)
    }

    fn check_size(&mut self, value: &Value, span: Span) -> Result<()> {
        let parts = value.components();
        if parts.iter().any(|&part| self.builder.graph.number_bits(part) > limits::NUMBER_BITS) {
            exceed!(span, "a number here passes the limit of {} bits", limits::NUMBER_BITS);
        }
        self.spend(parts.len(), span)
    }

    fn compute(&mut self, expr: &Expr, locals: &Locals) -> Attempt<Value> {
        let span = expr.span;
        Ok(match &expr.kind {
            Kind::Number(text) => Value::Scalar(self.graph().number(parse_number(text, span)?.0)),
            Kind::Name(name) => match locals.iter().rfind(|local| local.0 == *name) {
                Some(local) => local.1.clone(),
                None => self.lookup(name, span)?,
            },
            Kind::Member(family, index) => {
                let index = self.value(index, locals).and_then(|value| Ok(self.whole(&value, index.span)?))?;
                let name = member(family, index);
                if !self.names.has(&name) && self.canonical_name(&name, span)?.is_none() {
                    refuse!(span, "the index is out of range: `{family}[{index}]` was never introduced");
                }
                self.lookup(&name, span)?
            }
            Kind::OfTime(inner) => {
                let value = self.value(inner, locals)?;
                if !value.components().iter().any(|&part| self.builder.graph.uses(part, Uses::VARYING)) {
                    let (name, t) = (inner.as_name().unwrap_or("it"), self.builder.time());
                    refuse!(
                        span,
                        "`{name}({t})` is ambiguous, as `{name}` is constant: write `{name}*{t}`, or define it with `let` or in `coords`"
                    );
                }
                value
            }
            Kind::Sum(terms) => self.sum(terms, locals)?,
            Kind::Product(factors) => self.product(factors, locals)?,
            Kind::Power(base, exponent) => self.power(base, exponent, locals)?,
            Kind::Builtin(name) => self.builtin_name(*name, span)?,
            Kind::Independent(_) => self.builtin_name(Name::Time, span)?,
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
            let value = if *minus { value.scaled(Id::MINUS_ONE, self.graph()) } else { value };
            total = total.plus(&value, self.graph(), terms[0].1.span.to(term.span))?;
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
                    bottom => value = Value::Scalar(self.graph().recip(bottom)),
                }
            }
            if let (Value::Matrix(matrix), 1..) = (&product, position) {
                self.spend(matrix.rows.len() * value.components().len(), factor.span)?;
            }
            let span = factors[0].1.span.to(factor.span);
            product = if position == 0 { value } else { product.times(&value, self.graph(), span)? };
            self.check_size(&product, span)?;
        }
        Ok(product)
    }

    fn power(&mut self, base: &Expr, exponent: &Expr, locals: &Locals) -> Attempt<Value> {
        let span = base.span.to(exponent.span);
        let power = self.value(exponent, locals)?.scalar(exponent.span)?;
        let number = self.builder.graph.as_number(power);
        if number.is_some_and(|number| number.clone().abs() > limits::EXPONENT.into()) {
            exceed!(exponent.span, "this exponent passes the limit of {}", limits::EXPONENT);
        }
        let negative = number.is_some() && self.builder.graph.has_minus(power);
        let name = base.as_name().filter(|name| !locals.iter().any(|local| local.0 == *name));
        if base.is(Name::Euler) || name.is_some_and(|name| self.is_euler(name, power, base.span)) {
            return Ok(Value::Scalar(self.graph().apply(Fun::Exp, power)));
        }
        if let Some(name) = name {
            self.note_own_e(name, power, base.span);
        }
        Ok(Value::Scalar(match self.value(base, locals)? {
            Value::Scalar(Id::ZERO) if negative => refuse!(span, "this divides by zero"),
            Value::Scalar(base) => self.raise(base, power),
            Value::Vector(parts) if power == Id::TWO => self.graph().scalar_product(&parts, &parts),
            matrix @ Value::Matrix(_) => return Ok(matrices::power(self.graph(), &matrix, power, span)?),
            other => refuse!(span, "{} has no such power; only the square of a vector is defined", other.describe()),
        }))
    }

    pub(super) fn raise(&mut self, base: Id, exponent: Id) -> Id {
        let power = self.graph().pow(base, exponent);
        self.roots.extend((self.in_claim && self.builder.graph.as_integer(exponent).is_none()).then_some(power));
        power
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
            total = total.plus(&self.value(term, &locals)?, self.graph(), term.span)?;
            self.check_size(&total, term.span)?;
        }
        Ok(total)
    }

    fn lookup(&mut self, name: &str, span: Span) -> Attempt<Value> {
        let value = match self.names.get(name) {
            Some(Meaning::Known(value)) => value.clone(),
            Some(Meaning::Waiting(_) | Meaning::Open | Meaning::Failed(_)) => {
                self.defined(Key::Name(name.into()), span)?
            }
            Some(&Meaning::Measure(Some(formula))) if self.measuring.is_some() => return Ok(Value::Scalar(formula)),
            Some(Meaning::Measure(_)) => {
                refuse!(
                    span,
                    "`{name}` is a measure of the whole run, so only the formula of a later measure can use it"
                )
            }
            Some(_) => refuse!(span, "`{name}` is a function, and needs its arguments in brackets"),
            None => return self.undeclared(name, span),
        };
        Ok(self.as_held(name, value, span)?)
    }

    /// The value of a `let` or an energy, which is worked out once.
    fn defined(&mut self, key: Key, span: Span) -> Attempt<Value> {
        let definition = match self.names.meaning(&key) {
            Some(Meaning::Known(value)) => return Ok(value.clone()),
            Some(Meaning::Waiting(_)) if self.depth > SHALLOW => return Err(Break::Needs(key, span)),
            Some(Meaning::Waiting(definition)) => definition.clone(),
            Some(Meaning::Failed(error)) => return Err(error.clone().into()),
            _ => return Err(circular(&key, span).into()),
        };
        self.names.define(key.clone(), Meaning::Open);
        let outer = (std::mem::take(&mut self.in_claim), self.measuring.take());
        let value = self.value(&definition.expr, &definition.locals);
        (self.in_claim, self.measuring) = outer;
        let meaning = match &value {
            Ok(value) => Meaning::Known(value.clone()),
            Err(Break::Refused(error)) => Meaning::Failed(error.clone()),
            Err(Break::Needs(..)) => Meaning::Waiting(definition),
        };
        self.names.define(key, meaning);
        value
    }

    fn builtin_name(&mut self, name: Name, span: Span) -> Attempt<Value> {
        Ok(Value::Scalar(match name {
            Name::Time => self.graph().symbol(Symbol::Time),
            Name::Pi => self.graph().symbol(Symbol::Pi),
            Name::Hole => self.graph().symbol(Symbol::Hole),
            Name::Euler => self.graph().apply(Fun::Exp, Id::ONE),
            Name::PlusMinus => self.plus_or_minus(span)?,
            Name::Unread => refuse!(span, "this could not be read"),
            Name::Const => refuse!(span, "`const` can only be the last side of a claim"),
            Name::T | Name::V | Name::U | Name::L | Name::ScriptL | Name::H => return self.energy(name, span),
        }))
    }

    fn undeclared(&mut self, name: &str, span: Span) -> Attempt<Value> {
        let numbered = name.strip_prefix("lambda").and_then(|digits| digits.parse::<usize>().ok());
        if let Some(value) =
            self.canonical_name(name, span)?.or_else(|| self.letter_value(name, span).map(Value::Scalar))
        {
            return Ok(value);
        }
        if let Some(error) = self.errors.of_constraint.as_ref().filter(|_| name == "lambda" || numbered.is_some()) {
            return Err(error.clone().into());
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
            _ if self.has_constants && self.in_claim => return Ok(self.arbitrary_constant(name, span)),
            _ if self.infers_parameters => return Ok(self.add_parameter(name, span, None)?),
            _ if self.names.letters.may_be_euler(name) => {
                let error = self.unknown(name, span);
                self.errors.push(error);
                return self.builtin_name(Name::Euler, span);
            }
            _ => return Err(self.unknown(name, span).into()),
        };
        Ok(Value::Scalar(self.graph().symbol(symbol)))
    }

    fn unknown(&mut self, name: &str, span: Span) -> Diagnostic {
        let rate = name.strip_suffix("dot").filter(|stem| self.builder.coordinates.iter().any(|other| other == stem));
        self.errors.about(name, || {
            let advice = match rate {
                _ if Letter::named(name) == Some(Letter::SmallE) => "; Euler's number is `exp(1)`".into(),
                _ if self.in_constant => format!("; {CONSTANT_RULE}"),
                Some(stem) => format!("; did you mean `dot({stem})`?"),
                None => suggestion(name, &self.builder.names),
            };
            Diagnostic::at(span, format!("unknown name `{name}`{advice}")).of_kind(DiagnosticKind::UnknownName)
        })
    }

    pub fn add_parameter(&mut self, name: &str, span: Span, default: Option<Id>) -> Result<Value> {
        let value = Value::Scalar(self.builder.at(span).parameter(name, default)?);
        self.names.define(Key::Name(name.into()), Meaning::Known(value.clone()));
        Ok(value)
    }

    /// What `T`, `V`, `U`, `L` or `H` stands for as an energy.
    pub fn energy(&mut self, name: Name, span: Span) -> Attempt<Value> {
        let energy = name.energy().unwrap_or(Energy::Lagrangian);
        let main = if self.names.gives(Energy::Hamiltonian) { Name::H } else { Name::L };
        match (energy, main == Name::L && self.names.gives(Energy::Kinetic)) {
            _ if self.names.gives(energy) => self.defined(Key::Energy(energy), span),
            (Energy::Hamiltonian, _) => self.hamiltonian_of_lagrangian(span).map(Value::Scalar),
            (Energy::Potential, true) => Ok(Value::Scalar(Id::ZERO)),
            (Energy::Lagrangian, true) => {
                let kinetic = self.energy(Name::T, span)?.scalar(span)?;
                let potential = self.energy(Name::V, span)?.scalar(span)?;
                Ok(Value::Scalar(self.graph().sub(kinetic, potential)))
            }
            _ => {
                let message = format!(
                    "`{name}` is not defined, as the model gives only `{main}`; to use it as a parameter, declare it in `params`"
                );
                Err(self.errors.about(name.text(), || Diagnostic::at(span, message)).into())
            }
        }
    }
}

/// What to say of an expression that is not constant, but must be.
pub const CONSTANT_RULE: &str = "this must be a constant expression; for a value that follows from others, use `let`";

fn circular(key: &Key, span: Span) -> Diagnostic {
    match key {
        Key::Energy(_) => Diagnostic::at(
            span,
            "an energy is defined by itself here; to use this letter for a parameter, declare it in `params`",
        ),
        Key::Name(name) => Diagnostic::at(span, format!("`{name}` is defined by itself, in a cycle")),
    }
}
