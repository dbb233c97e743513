//! What a document's reader takes for granted, and a model's text has to spell out.

use super::ast::{Expr, Item, Kind, Statement, flattened};
use super::dependence::{Variable, Variables};
use super::names::Names;
use super::parser::Parser;
use super::token::{Bracket, Tok};
use crate::builtin::{Function, Name};
use crate::source::refuse;
use crate::{Result, Span};

/// A constant with one of these letters is an angle, where another is a frequency or a wave number.
const ANGLES: &[&str] = &["alpha", "theta", "phi", "psi", "chi", "delta"];
const GAPS: &[&str] = &["\\,", "\\;", "\\:", "\\ ", "~"];

fn is_angle(name: &str) -> bool {
    ANGLES.iter().any(|angle| name.starts_with(angle))
}

impl Names {
    /// Whether this is a vector or a matrix, as far as the text shows.
    pub fn has_components(&self, expr: &Expr) -> bool {
        use Function::*;
        match &expr.kind {
            Kind::List(_)
            | Kind::Call(Cross | Diag | RotX | RotY | RotZ | RotAxis | RotQuat | AngularVelocity | Transpose, _) => {
                true
            }
            Kind::Call(Diff | Slope | Subs | Poisson, arguments) => arguments.iter().any(|it| self.has_components(it)),
            Kind::Power(base, power) => matches!(power.kind, Kind::Sum(_)) && self.has_components(base),
            Kind::Name(name) => self.vectors.contains(name),
            Kind::OfTime(_) | Kind::Sum(_) | Kind::Product(_) => {
                expr.children().iter().any(|it| self.has_components(it))
            }
            _ => expr.rate_of().is_some_and(|inner| self.has_components(inner)),
        }
    }

    /// Notes the definitions that have components.
    pub fn collect_vectors(&mut self, statements: &[Statement]) {
        for _ in 0..crate::limits::NESTING {
            let is_new = |statement: &Statement| match &statement.item {
                Item::Let(label, None, value) | Item::Conserved { label, value, .. } if self.has_components(value) => {
                    Some(label.name.clone()).filter(|name| !self.vectors.contains(name))
                }
                _ => None,
            };
            let new: Vec<String> = flattened(statements).filter_map(is_new).collect();
            if new.is_empty() {
                return;
            }
            self.vectors.extend(new);
        }
    }
}

impl Parser<'_> {
    /// After the `·` or `×` of a product whose factors so far are these: the product of two vectors, if it is one.
    pub fn vector_product(&mut self, factors: &[(bool, Expr)], start: Span) -> Result<Option<Expr>> {
        let function = match self.written(self.peek().span) {
            "\\cdot" | "·" | "⋅" => Function::Dot,
            "\\times" | "×" => Function::Cross,
            _ => return Ok(None),
        };
        if !self.names.is_document || !factors.iter().any(|factor| self.names.has_components(&factor.1)) {
            return Ok(None);
        }
        let left = self.since(start, Kind::Product(factors.to_vec()));
        self.take();
        let right = self.nested(Self::product)?;
        Ok(Some(match self.names.has_components(&right) {
            true => self.since(start, Kind::Call(function, vec![left, right])),
            false => self.since(start, Kind::Product(vec![(false, left), (false, right)])),
        }))
    }

    /// Whether the pair that this opens is `[q, H]`, as older books write it.
    pub fn is_poisson_bracket(&self, opener: Span) -> bool {
        let names = self.names;
        let is_of_phase_space = |name: &String| name == Name::H.text() || name.starts_with('p') && names.moves(name);
        let is_printed =
            names.is_document && self.in_claim && self.text.starts_with('$') && self.written(opener).ends_with('[');
        is_printed && names.used.iter().any(is_of_phase_space)
    }

    /// Takes the `T` of a transpose, after its `^`.
    pub fn eat_transpose(&mut self) -> bool {
        let is_letter = self.ahead(1).plain_name().is_some_and(|name| name == "T" || name == "T_vec");
        let is_next = self.at(Tok::Open(Bracket::Hidden)) && is_letter && matches!(self.ahead(2).tok, Tok::Close(_));
        (0..if is_next { 3 } else { 0 }).for_each(|_| drop(self.take()));
        is_next
    }

    /// A list within the line is a vector already, and its `T` says that it stands for a column.
    pub fn transposed(&self, base: Expr, start: Span) -> Expr {
        let is_in_line = matches!(&base.kind, Kind::List(parts) if !parts.iter().any(|part| self.names.has_components(part)))
            && !self.written(base.span).contains('⟨');
        if is_in_line { base } else { self.since(start, Kind::Call(Function::Transpose, vec![base])) }
    }

    /// Whether a factor belongs to a divisor that begins with a number, as in `p²/2m`. In `1/2m` and `m/2ẋ²` it may not.
    pub fn joins_divisor(&self, factors: &[(bool, Expr)], factor: &Expr) -> bool {
        let is_number = |part: &(bool, Expr)| matches!(part.1.kind, Kind::Number(_));
        let (above, below) = factors.split_at(factors.iter().rposition(|factor| !factor.0).map_or(0, |last| last + 1));
        let goes_on = !factor.any(Expr::is_call) && (below.len() > 1 || !self.names.varies(factor));
        self.names.is_document && below.first().is_some_and(is_number) && !above.iter().all(is_number) && goes_on
    }

    /// After a value: the bar of `|_{x = 0}`, which stands as `@(x, 0)`.
    pub fn evaluated(&mut self, value: Expr, start: Span) -> Result<Expr> {
        self.take();
        let mut arguments = self.nested(Self::bracket)?;
        if let (Kind::Call(Function::Diff | Function::Slope, own), 1) = (&value.kind, arguments.len())
            && (self.names.coordinates.len() == 1 || matches!(value.kind, Kind::Call(Function::Slope, _)))
        {
            arguments.insert(0, own[1].clone());
        }
        if !arguments.len().is_multiple_of(2) || self.at(Tok::Sign('^')) {
            refuse!(start.to(self.last), "say where this is taken, as in `|_{{x = 0}}`");
        }
        Ok(self.since(start, Kind::Call(Function::Subs, [vec![value], arguments].concat())))
    }

    /// Refuses `d/dx f|₀`, whose bar is meant for the derivative.
    pub fn check_evaluated(&self, operand: Expr, operator: Span) -> Result<Expr> {
        if self.names.is_document
            && matches!(operand.kind, Kind::Call(Function::Subs, _) | Kind::Product(_))
            && self.written(operand.span).contains('@')
        {
            refuse!(operator.to(self.last), "put `\\left.` before all that is taken at this place");
        }
        Ok(operand)
    }

    /// `V(a)` and `V''(a)` of a definition that is written as `V(x) = …`.
    pub fn at_other_arguments(&mut self, value: &Expr, primes: u8, start: Span) -> Result<Option<Expr>> {
        let angle = self.angle_of_orbit(value).map(|angle| vec![angle]);
        let own = value.as_name().and_then(|name| self.names.arguments.get(name)).or(angle.as_ref());
        let Some(own) = own.filter(|own| self.at(Tok::Open(Bracket::Round)) && (primes == 0 || own.len() == 1)) else {
            return Ok(None);
        };
        let arguments = self.nested(Self::bracket)?;
        let (whole, names) = (start.to(self.last), self.names);
        let variable = |name: &String| names.expr(name).at(whole);
        let slope = |inner: Expr, _| Expr::call(Function::Slope, vec![inner, variable(&own[0])]).at(whole);
        let value = (0..primes).fold(value.clone(), slope);
        let is_own = |(argument, own): &(Expr, &String)| argument.rate_of().unwrap_or(argument).as_name() == Some(own);
        if arguments.len() != own.len() {
            refuse!(whole, "this is defined with the arguments ({})", own.join(", "));
        }
        let others = arguments.into_iter().zip(own).filter(|pair| !is_own(pair));
        let others: Vec<Expr> = others.flat_map(|(argument, own)| [variable(own), argument]).collect();
        Ok(Some(
            if others.is_empty() { value } else { Expr::call(Function::Subs, [vec![value], others].concat()) }
                .at(whole),
        ))
    }

    /// The φ of a `u(φ)` that is next, where `u` moves and has no angle in it: it is taken along the orbit.
    fn angle_of_orbit(&self, value: &Expr) -> Option<String> {
        let (names, angle) = (self.names, self.ahead(1).plain_name()?);
        let has_angle = |variables: &Variables| {
            names.coordinates.iter().any(|own| is_angle(own) && variables.has(&Variable::Named(own.clone())))
        };
        let is_radial = value.as_name().is_some_and(|own| !is_angle(own))
            && names.varies(value)
            && !names.variables_of(value).is_some_and(has_angle);
        let is_alone = matches!(self.ahead(2).tok, Tok::Close(_)) && names.coordinates.contains(&angle);
        (names.is_document && is_radial && is_alone && is_angle(&angle)).then_some(angle)
    }

    /// A function without its bracket has the arguments that it is written with elsewhere.
    pub fn usual_call(&self, function: &str, primes: u8, start: Span) -> Option<Expr> {
        let argument = |name: &String| self.names.expr(name).at(start);
        let arguments = self.names.arguments.get(function)?.iter().map(argument).collect();
        Some(self.since(start, Kind::Apply(function.into(), primes, arguments)))
    }

    fn has_gap(&self) -> bool {
        let next = self.peek().span;
        let between = self.written(Span { start: self.last.end.min(next.start), end: next.start, ..next });
        GAPS.iter().any(|gap| between.contains(gap))
    }

    /// An argument without brackets goes on over constants to one variable, as in `cos ωt` and `sin 2kx`. Gives `None`
    /// where this one has to be judged as in a model.
    pub fn whole_argument(&mut self, first: &Expr, function: Function) -> Result<Option<Expr>> {
        let (names, mut factors) = (self.names, vec![(false, first.clone())]);
        while (names.is_document || self.in_solution) && function.is_elementary() && function != Function::Sqrt {
            let argument = super::ast::product(factors.clone()).at(first.span.to(self.last));
            self.split_word()?;
            let (next, is_raised) = (self.peek().tok.clone(), self.ahead(1).tok == Tok::Sign('^'));
            let name = if let Tok::Name(name, 0) = &next { Some(name.as_str()) } else { None };
            let is_time = name == Some(names.time());
            let is_number = !argument.any(|part| part.as_name().is_some() && !part.is(Name::Pi));
            let is_whole = names.varies(&argument) || argument.any(|part| part.as_name().is_some_and(is_angle));
            let is_factor = name.is_some_and(|name| !names.is_function(name));
            match next {
                Tok::Sign('/' | '^') => return Ok(None),
                _ if is_whole && is_time && !is_raised && !self.has_gap() => return Ok(None),
                _ if is_whole => return Ok(Some(argument)),
                _ if is_factor && !is_raised && (is_time || !self.has_gap()) => factors.push((false, self.postfix()?)),
                Tok::Open(Bracket::Round)
                    if !is_number && self.ahead(1).plain_name().is_some_and(|it| it == names.time()) =>
                {
                    factors.push((false, self.primary()?))
                }
                _ if factors.len() > 1 && (is_factor || matches!(next, Tok::Open(_))) => {
                    refuse!(
                        argument.span.to(self.peek().span),
                        "it is not clear where this argument ends; put it in brackets"
                    )
                }
                _ => return Ok(Some(argument).filter(|_| factors.len() > 1 || self.has_gap() && !is_number)),
            }
        }
        Ok(None)
    }
}
