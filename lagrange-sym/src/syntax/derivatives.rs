//! Derivatives that are written with `d/dt`, `∂`, or a list of variables.

use super::ast::{Expr, Kind, product};
use super::parser::Parser;
use super::rates::order_after;
use super::token::{Tok, Token};
use crate::builtin::{Function, Name};
use crate::source::{exceed, refuse};
use crate::{Result, Span};

pub const HIGHEST_ORDER: u8 = 8;

/// A derivative of a bracket that is there for another reason, and so does not show that the derivative ends with it.
#[derive(Clone)]
pub struct LooseDerivative {
    operator: Span,
    operand: Expr,
}

/// What a derivative by `t` holds fixed.
#[derive(Clone, Copy, PartialEq)]
pub enum ByTime {
    Total,
    /// Total if the coordinates are written as functions of the time, as in `diff(x(t)^2, t)`.
    AsWritten,
}

impl Parser<'_> {
    pub fn dotted(&mut self, inner: Expr, order: u8, start: Span) -> Result<Expr> {
        if order > HIGHEST_ORDER {
            exceed!(start.to(self.last), "this derivative passes the limit of order {HIGHEST_ORDER}");
        }
        if order == 0 {
            return Ok(inner);
        }
        self.findings.dotted.extend(inner.as_name().map(String::from));
        Ok(inner.dotted(order).at(start.to(self.last)))
    }

    /// What `d/dt` or `∂/∂x` acts on: a bracket, or else the rest of the term.
    pub fn operand(&mut self, operator: Span) -> Result<Expr> {
        if !matches!(self.peek().tok, Tok::Open(_)) || self.opens_construct() {
            let operand = self.nested(|parser| parser.product_under(Some(operator)))?;
            return self.check_evaluated(operand, operator);
        }
        let operand = self.nested(Self::power).and_then(|operand| self.check_evaluated(operand, operator))?;
        let needs_brackets = match &operand.kind {
            Kind::Sum(terms) => terms.len() > 1,
            Kind::Power(base, _) => base.span.start == operand.span.start,
            // A coefficient, as in `(m r²) φ̇`.
            Kind::Product(_) => !operand.any(|part| part.rate_of().is_some()),
            _ => false,
        };
        let is_constant = operand.as_name().is_none() && !self.names.varies(&operand);
        let goes_on = self.starts_factor() || self.peek().latex && matches!(self.peek().tok, Tok::Sign('*' | '/'));
        if goes_on && (needs_brackets || is_constant) {
            self.loose_derivative = Some(LooseDerivative { operator, operand: operand.clone() });
        }
        Ok(operand)
    }

    /// Refuses `d/dt (M + m) ẋ`, at the factor that a derivative may or may not cover.
    pub fn check_reach(&self, derivative: &LooseDerivative, factor: &Expr, divides: bool) -> Result<()> {
        if !self.names.varies(factor) {
            return Ok(());
        }
        let times = |left: Expr| Expr::new(Kind::Product(vec![(false, left), (divides, factor.clone())]));
        let covering = self.names.plain(&times(derivative.operand.clone()));
        let (operator, operand) = (self.written(derivative.operator), self.names.plain(&derivative.operand));
        let ending = self.names.plain(&times(Expr::name(&format!("({operator}({operand}))"))));
        self.ambiguous(derivative.operator.to(factor.span), format!("{operator}({covering})"), ending)
    }

    /// Refuses `d/dt x d/dt y`, which is how SymPy prints the product of two rates.
    pub fn check_second_rate(&self, operator: Span, before: &[(bool, Expr)], rate: &Expr) -> Result<()> {
        if !before.iter().any(|factor| self.names.varies(&factor.1)) {
            return Ok(());
        }
        let (first, second) = (self.names.plain(&product(before.to_vec())), self.names.plain(rate));
        let (span, operator) = (operator.to(rate.span), self.written(operator));
        self.ambiguous(span, format!("{operator}({first}*{second})"), format!("({operator}({first}))*{second}"))
    }

    fn order(&mut self) -> u8 {
        let next: Vec<Token> = self.rest.iter().rev().take(4).cloned().collect();
        let (order, length) = order_after(&next);
        (0..length).for_each(|_| drop(self.take()));
        order.min(HIGHEST_ORDER)
    }

    /// After the first `∂` of `∂L/∂x`, `∂²L/∂x∂y` or `∂/∂x`, or the same with another `sign`.
    pub fn partial(&mut self, sign: char, start: Span) -> Result<Expr> {
        let order = usize::from(self.order());
        let inner = if self.at(Tok::Sign('/')) { None } else { Some(self.postfix()?) };
        self.expect(Tok::Sign('/'), "`/∂`")?;
        let mut variables = Vec::new();
        while variables.len() < order {
            self.expect(Tok::Sign(sign), "`∂`")?;
            // In `∂/∂x(…)` the bracket is the operand.
            let variable = if inner.is_some() { self.postfix()? } else { self.variable_alone()? };
            variables.extend(std::iter::repeat_n(variable, self.order().into()));
        }
        if variables.len() != order {
            refuse!(start.to(self.last), "the orders above and below differ in this derivative");
        }
        self.eat(Tok::Rate(0));
        let inner = inner.map_or_else(|| self.operand(start.to(self.last)), Ok)?;
        if sign != '∂' && variables.iter().all(|by| by.is(Name::Time)) {
            return self.dotted(inner, order as u8, start);
        }
        let function = if sign == '∂' { Function::Diff } else { Function::Slope };
        let by = |inner: Expr, by: Expr| Expr::call(function, vec![inner, by]).at(start.to(self.last));
        Ok(variables.into_iter().fold(inner, by))
    }

    fn variable_alone(&mut self) -> Result<Expr> {
        let start = self.peek().span;
        let (variable, primes) = (self.nested(Self::primary)?, self.primes());
        self.dotted(variable, primes, start)
    }

    /// The bracket that is next, with each variable's order after it: `(t, 2)`, `{t, 2}` and `t$2` become `t, 2`.
    pub fn derivative_arguments(&mut self, first_is_operand: bool) -> Result<Vec<Expr>> {
        let mut is_operand = first_is_operand;
        self.bracket_of(|parser, items| {
            if !std::mem::take(&mut is_operand) && parser.has_list_at(0) {
                items.extend(parser.bracket()?);
                return Ok(());
            }
            items.push(parser.expression()?);
            if parser.eat(Tok::Sign('$')) {
                items.push(parser.primary()?);
            }
            Ok(())
        })
    }

    /// The derivative of the first argument by the others.
    pub fn derivative(&mut self, arguments: Vec<Expr>, by_time: ByTime, start: Span) -> Result<Expr> {
        let span = start.to(self.last);
        let names = self.names;
        let is_total = by_time == ByTime::Total
            || arguments[0].any(|part| matches!(part.kind, Kind::OfTime(_)) || names.is_written_of_time(part));
        let has_time = arguments[1..].iter().any(|by| by.is(Name::Time));
        if has_time && !is_total && !self.surveying && arguments[0].any(|part| names.is_defined_of_time(part)) {
            let operand = self.written(arguments[0].span);
            refuse!(
                span,
                "`{}` is ambiguous: write `dot({operand})` for the total derivative, or `∂({operand})/∂{}` for the partial one",
                self.written(span),
                names.time()
            );
        }
        if !is_total || !has_time || !Function::Diff.arity().0.contains(&arguments.len()) {
            let call = Expr::call(Function::Diff, arguments).at(span);
            self.findings.dotted.extend(call.rate_of().and_then(Expr::as_name).map(String::from));
            return Ok(call);
        }
        let mut value = arguments[0].clone();
        if names.is_coordinate(&value) && !self.locals.iter().any(|local| value.as_name() == Some(local)) {
            value = Expr { span: value.span, kind: Kind::OfTime(Box::new(value)) };
        }
        let mut rest = arguments.into_iter().skip(1).peekable();
        while let Some(by) = rest.next() {
            let order = rest.next_if(|next| matches!(next.kind, Kind::Number(_)));
            value = match order.as_ref().map_or(Some(1), Expr::as_small_number) {
                Some(order @ 1..) if by.is(Name::Time) => self.dotted(value, order, start)?,
                _ => Expr::call(Function::Diff, [value, by].into_iter().chain(order).collect()).at(span),
            };
        }
        Ok(value)
    }
}
