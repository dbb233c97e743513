//! A bracket after a value that varies. It may hold what the value depends on, as in `x(t)` and `V'(x)`, another place
//! or time, as in `V(a)` and `x(t - a)`, or a factor, as in `r(1 - cos θ)`.

use super::ast::{Expr, Kind};
use super::dependence::{Defined, Variable, Variables};
use super::parser::Parser;
use super::token::{Bracket, Tok};
use crate::builtin::{Energy, Function, Name};
use crate::source::refuse;
use crate::{Diagnostic, Result, Span};

/// The name in `x`, `x[i]`, `dot(x)` or `∂V/∂x`.
fn subject(value: &Expr) -> Option<&Expr> {
    match &value.kind {
        Kind::Name(_) | Kind::Member(..) => Some(value),
        Kind::Builtin(name) => name.energy().map(|_| value),
        Kind::Call(Function::Diff, arguments) => subject(&arguments[0]),
        _ => subject(value.rate_of()?),
    }
}

/// With its subject marked as a function of time.
fn of_time(mut value: Expr, span: Span) -> Expr {
    match &mut value.kind {
        Kind::Call(_, arguments) => arguments[0] = of_time(arguments[0].clone(), span),
        _ => return Expr { span: value.span.to(span), kind: Kind::OfTime(Box::new(value)) },
    }
    value
}

/// Whether a factor would need no brackets around this.
fn is_lone(expr: &Expr) -> bool {
    expr.as_name().is_some() || matches!(expr.kind, Kind::Number(_) | Kind::Member(..))
}

/// `1 - x/a` is a pure number, and so hardly a place or a time.
fn is_one_plus_ratio(expr: &Expr) -> bool {
    let Kind::Sum(terms) = &expr.kind else { return false };
    let has_two_names =
        |term: &Expr| term.children().iter().filter(|part| part.any(|p| p.as_name().is_some())).count() > 1;
    matches!(&terms[..], [(false, one), (_, term), ..] if one.as_small_number() == Some(1) && has_two_names(term))
}

/// `t0`, `t_f` or `tau`, where `time` is `t`.
fn names_a_time(expr: &Expr, time: &str) -> bool {
    let stem = expr.as_name().and_then(|name| name.split(|c: char| c == '_' || c.is_ascii_digit()).next());
    stem == Some(time) || stem == Some("tau") && time == Name::Time.text()
}

impl Parser<'_> {
    /// Whether `(t)` or `[t]` is next.
    pub fn at_time_in_brackets(&self) -> bool {
        self.peek().is_bracket()
            && self.ahead(1).plain_name().is_some_and(|name| name == self.names.time())
            && matches!(self.ahead(2).tok, Tok::Close(_))
    }

    /// Takes the bracket after a value and its primes if it holds arguments, and gives what they mean together. A
    /// bracket that is a factor is left.
    pub fn with_arguments(&mut self, value: &Expr, primes: u8, start: Span) -> Result<Option<Expr>> {
        let Some(name) = subject(value).filter(|_| self.peek().is_bracket()) else { return Ok(None) };
        if let Some(read) = self.at_other_arguments(value, primes, start)? {
            return Ok(Some(read));
        }
        if self.at_time_in_brackets() {
            (0..3).for_each(|_| drop(self.take()));
            return self.dotted(of_time(value.clone(), self.last), primes, start).map(Some);
        }
        let is_local = name.as_name().is_some_and(|name| self.locals.iter().any(|local| local == name));
        let (names, opener, before) = (self.names, self.peek().clone(), self.last);
        let (moves, variables) = (names.variable(name).is_some(), names.variables_of(name));
        if is_local || !moves && variables.is_none() && primes == 0 {
            return Ok(None);
        }
        self.check_equation_number()?;
        let arguments = self.nested(Self::bracket)?;
        let whole = start.to(self.last);
        let is_energy = value.as_builtin().is_some();
        let may_be_vector = opener.tok == Tok::Open(Bracket::Square) && arguments.len() > 1 && !is_energy;
        if let Some(variables) = variables.filter(|_| !may_be_vector)
            && let Some(read) = self.at_own_variables(value, primes, variables, &arguments)
        {
            self.check_same_arguments(name, &arguments, whole)?;
            return Ok(Some(read.at(whole)));
        }
        let is_own = |argument: &Expr| variables.zip(names.variable(argument)).is_some_and(|(all, one)| all.has(&one));
        let doubtful = match &arguments[..] {
            [argument] if is_lone(argument) => true,
            [_] if opener.spaced && !opener.latex || !moves && variables.is_none() => false,
            [argument] => is_energy || self.looks_like_a_place(name, argument, variables),
            _ => !may_be_vector || arguments.iter().all(is_own),
        };
        if !doubtful {
            if let [argument] = &arguments[..]
                && (opener.latex || !opener.spaced)
                && self.may_be_a_fixed_place(name, argument)
            {
                let (written, factor) = (self.written(whole), self.names.plain(&value.clone().dotted(primes)));
                let inner = self.names.plain(argument);
                let message = format!(
                    "`{written}` is read as a product, not as a value at `{inner}`; write `{factor}*({inner})` if that is meant"
                );
                self.findings.warnings.push(Diagnostic::at(whole, message));
            }
            self.put_back(opener, arguments, before);
            return Ok(None);
        }
        if self.surveying {
            return Ok(Some(value.clone()));
        }
        let plain = |expr: &Expr| names.plain(expr);
        let (subject, factor) = (plain(name), plain(&value.clone().dotted(primes)));
        let inner = arguments.iter().map(plain).collect::<Vec<_>>().join(", ");
        let product = match &arguments[..] {
            [argument] if is_lone(argument) => format!("write `{factor}*{inner}` for a product"),
            [_] => format!("write `{factor}*({inner})` for a product"),
            _ => format!("write `{factor}*[{inner}]` for a product"),
        };
        let other = match variables {
            None if moves && self.in_start => format!("leave out `({inner})` for the value at the start"),
            None if moves => format!("use a parameter for a value of `{subject}` other than its present one"),
            None if !names.knows(&subject) => return Err(names.unknown_function(&subject, name.span)),
            _ => format!("define a function, as in `let f(s) = …`, to take `{subject}` at `{inner}`"),
        };
        refuse!(whole, "`{}` is ambiguous: {product}, or {other}", self.written(whole))
    }

    /// Refuses `(dx/dt)(0)` and `(T + V)(t)`.
    pub fn check_instant(&self, value: &Expr, start: Span) -> Result<()> {
        let is_zero = self.ahead(1).tok == Tok::Number("0".into()) && matches!(self.ahead(2).tok, Tok::Close(_));
        let is_instant = self.at_time_in_brackets() || self.peek().is_bracket() && is_zero;
        if is_instant && !self.surveying && self.names.varies(value) {
            let (whole, time) = (start.to(self.ahead(2).span), self.written(self.ahead(1).span));
            refuse!(
                whole,
                "`{}` is ambiguous: write `*{time}` for a product, leave out `({time})` for the present value, or use a parameter for another",
                self.written(whole)
            );
        }
        Ok(())
    }

    /// `V(x, y)` is `V`, and `V'(x)` its slope, where those are what it depends on.
    fn at_own_variables(&self, value: &Expr, primes: u8, variables: &Variables, arguments: &[Expr]) -> Option<Expr> {
        let variable = |argument: &Expr| {
            let name = argument.rate_of().unwrap_or(argument).as_name()?;
            let is_local = self.locals.iter().any(|local| local == name);
            self.names.variable(argument.rate_of().unwrap_or(argument)).filter(|_| !is_local)
        };
        let given: Vec<Variable> = arguments.iter().map(variable).collect::<Option<_>>()?;
        let has_velocity = arguments.iter().any(|argument| argument.rate_of().is_some());
        match (primes, arguments) {
            _ if value.is_call() || has_velocity && !variables.has(&Variable::Rate) => None,
            (0, _) => given.iter().any(|variable| variables.has(variable)).then(|| value.clone()),
            (_, [by]) if variables.0 == given && by.as_name().is_some_and(|by| self.names.coordinates.contains(by)) => {
                let slope = |inner: Expr, _| Expr::call(Function::Diff, vec![inner, by.clone()]).at(value.span);
                Some((0..primes).fold(value.clone(), slope))
            }
            _ => None,
        }
    }

    /// `V(x)` and `V(y)` cannot both be just `V`.
    pub fn check_same_arguments(&mut self, name: &Expr, arguments: &[Expr], span: Span) -> Result<()> {
        let Some(defined): Option<Defined> = self.names.defined(name) else { return Ok(()) };
        let list = arguments.iter().map(|argument| self.names.plain(argument)).collect::<Vec<_>>().join(", ");
        let (first, name) = (self.findings.arguments.entry(defined).or_insert(list.clone()), self.names.plain(name));
        if *first != list && !self.surveying {
            refuse!(
                span,
                "`{name}` is one value, but is written both `{name}({first})` and `{name}({list})`; leave out the brackets, or define a function, as in `let f(s) = …`"
            );
        }
        Ok(())
    }

    /// Whether a constant that is more likely a factor could be a place too: `F(a + b)`, where `F` is a function of one
    /// variable, and `x(2a)`, where a factor would need no brackets.
    fn may_be_a_fixed_place(&self, name: &Expr, argument: &Expr) -> bool {
        let is_sum = matches!(&argument.kind, Kind::Sum(terms) if terms.len() > 1);
        let fits = match self.names.variables_of(name) {
            Some(variables) => variables.0.len() == 1 && !is_one_plus_ratio(argument),
            None => !is_sum && self.names.variable(name).is_some(),
        };
        fits && !self.names.varies(argument)
    }

    /// Refuses `V'`, where a prime is more often the slope than the rate.
    pub fn check_primed_potential(&self, value: &Expr, primes: u8, start: Span) -> Result<()> {
        let is_potential = value.as_builtin().and_then(Name::energy) == Some(Energy::Potential);
        match self.names.variables_of(value).map(|variables| &variables.0[..]) {
            Some([Variable::Named(by)]) if is_potential && !matches!(value.kind, Kind::OfTime(_)) => {
                let slope = |inner: Expr, _| Expr::call(Function::Diff, vec![inner, Expr::name(by)]);
                let [slope, rate] = [(0..primes).fold(value.clone(), slope), value.clone().dotted(primes)];
                self.ambiguous(start.to(self.last), self.names.plain(&slope), self.names.plain(&rate))
            }
            _ => Ok(()),
        }
    }

    /// Whether a formula in brackets could well be where, or when, a value is taken. `variables` are those of a
    /// definition; any other value varies with the time alone.
    fn looks_like_a_place(&self, name: &Expr, argument: &Expr, variables: Option<&Variables>) -> bool {
        let names = self.names;
        let is_foreign = |part: &Expr| match names.variable(part) {
            Some(Variable::Time) => false,
            Some(variable) => !variables.is_some_and(|variables| variables.has(&variable)),
            None => names.variables_of(part).is_some() || part.is_call() && names.varies(part),
        };
        if is_one_plus_ratio(argument) || argument.any(|part| is_foreign(part) || part.kind == name.kind) {
            return false;
        }
        let is_sum = matches!(&argument.kind, Kind::Sum(terms) if terms.len() > 1);
        let is_instant = argument.any(|part| part.is(Name::Pi)) || !argument.any(|part| part.as_name().is_some());
        names.varies(argument)
            || argument.any(|part| names_a_time(part, names.time()))
            || !is_sum && (variables.is_some() || is_instant)
    }
}
