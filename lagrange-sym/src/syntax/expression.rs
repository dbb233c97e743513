//! Expressions, from the loosest binding to the tightest:
//!
//! ```text
//! sum     = ["+" | "-"] product {("+" | "-") product}
//! product = power {["*" | "/"] power}
//! power   = postfix ["^" ["-"] power]
//! postfix = primary {"'" | "°" | "." ("x" | "y" | "z")}
//! primary = number | name | member | call | bracket | list | "|" sum "|" | derivative
//! ```

use super::ast::{Comparison, Expr, Kind, Range};
use super::parser::{BeforeBracket, Parser};
use super::rates::order_after;
use super::token::{Bracket, Tok, Token};
use crate::builtin::{Function, Name};
use crate::source::{exceed, refuse};
use crate::{Result, Span, limits};

const HIGHEST_DERIVATIVE: u8 = 8;

impl Parser<'_> {
    pub fn expression(&mut self) -> Result<Expr> {
        let start = self.peek().span;
        let mut terms = Vec::new();
        while terms.is_empty() || matches!(self.peek().tok, Tok::Sign('+' | '-')) {
            terms.push((self.signs(), self.product()?));
        }
        Ok(match terms[..] {
            [(false, _)] => terms.remove(0).1,
            _ => self.since(start, Kind::Sum(terms)),
        })
    }

    pub fn since(&self, start: Span, kind: Kind) -> Expr {
        Expr { kind, span: start.to(self.last) }
    }

    /// Takes any signs, and says whether they negate.
    pub fn signs(&mut self) -> bool {
        let mut negative = false;
        while matches!(self.peek().tok, Tok::Sign('+' | '-')) {
            negative ^= self.take().tok == Tok::Sign('-');
        }
        negative
    }

    pub fn starts_factor(&self) -> bool {
        match self.peek().tok {
            Tok::Word(_) => !(self.in_condition && self.peek().is_word("and")),
            Tok::Open(kind) => kind != Bracket::Curly,
            Tok::Sign('|') => !self.in_bars,
            Tok::Rate(order) => order > 0,
            Tok::Number(_) | Tok::Name(..) | Tok::Sign('∂' | '√') => true,
            _ => false,
        }
    }

    pub fn ambiguous(&self, span: Span, first: String, second: String) -> Result<()> {
        if self.first_pass {
            return Ok(());
        }
        refuse!(span, "`{}` is ambiguous: write either `{first}` or `{second}`", self.written(span))
    }

    fn product(&mut self) -> Result<Expr> {
        let start = self.peek().span;
        let mut factors = vec![(false, self.power()?)];
        loop {
            let (divisor, before) = (factors[factors.len() - 1].0, factors[factors.len() - 1].1.span);
            if matches!(self.peek().tok, Tok::Sign('*' | '/')) {
                factors.push((self.take().tok == Tok::Sign('/'), self.signed_power()?));
            } else if self.starts_factor() {
                self.check_juxtaposition()?;
                // The space after a LaTeX command only ends its name.
                let glued = !self.peek().spaced
                    || self.peek().latex
                        && self.written(before).starts_with('\\')
                        && !self.written(before).ends_with('}');
                let factor = self.power()?;
                if divisor && glued {
                    let head = self.written(Span { end: before.start.max(start.start), ..start });
                    let (a, b) = (self.written(before), self.written(factor.span));
                    self.ambiguous(start.to(self.last), format!("{head}({a}*{b})"), format!("{head}{a}*{b}"))?;
                }
                factors.push((false, factor));
            } else {
                return Ok(if factors.len() == 1 {
                    factors.remove(0).1
                } else {
                    self.since(start, Kind::Product(factors))
                });
            }
        }
    }

    fn signed_power(&mut self) -> Result<Expr> {
        let start = self.peek().span;
        let (negative, power) = (self.signs(), self.power()?);
        Ok(if negative { self.since(start, Kind::Sum(vec![(true, power)])) } else { power })
    }

    fn power(&mut self) -> Result<Expr> {
        let start = self.peek().span;
        let base = self.postfix()?;
        if !self.eat(Tok::Sign('^')) {
            return Ok(base);
        }
        let exponent = self.nested(Self::signed_power)?;
        let bare = self.written(self.last).ends_with(char::is_alphabetic) && !self.written(self.last).starts_with('^');
        if let (Tok::Name(..), false, true) = (&self.peek().tok, self.peek().spaced, bare) {
            let (b, e, next) = (self.written(base.span), self.written(exponent.span), self.written(self.peek().span));
            self.ambiguous(start.to(self.peek().span), format!("{b}^({e}*{next})"), format!("{b}^({e})*{next}"))?;
        }
        Ok(self.since(start, Kind::Power(Box::new(base), Box::new(exponent))))
    }

    pub fn primes(&mut self) -> u8 {
        let mut count = 0u8;
        while let Tok::Sign(prime @ ('\'' | '″')) = self.peek().tok {
            self.take();
            count = count.saturating_add(if prime == '″' { 2 } else { 1 });
        }
        count
    }

    fn dotted(&mut self, inner: Expr, order: u8, start: Span) -> Result<Expr> {
        if order > HIGHEST_DERIVATIVE {
            exceed!(start.to(self.last), "this derivative passes the limit of order {HIGHEST_DERIVATIVE}");
        }
        if order == 0 {
            return Ok(inner);
        }
        self.findings.dotted.extend(inner.as_name().map(String::from));
        Ok(inner.dotted(order).at(start.to(self.last)))
    }

    pub fn postfix(&mut self) -> Result<Expr> {
        let start = self.peek().span;
        let mut value = self.nested(Self::primary)?;
        for _ in 0..limits::NESTING {
            value = match self.peek().tok {
                Tok::Sign('\'' | '″') => {
                    let order = self.primes();
                    self.eat_of_time();
                    self.dotted(value, order, start)?
                }
                Tok::Sign('°') => Expr::call(Function::Deg, vec![value]).at(start.to(self.take().span)),
                Tok::Sign('.') => {
                    self.take();
                    let axis =
                        ["x", "y", "z"].iter().position(|axis| self.peek().plain_name().as_deref() == Some(axis));
                    let Some(axis) = axis else {
                        let is_method = self.ahead(1).tok == Tok::Open(Bracket::Round);
                        return self.expected(if is_method {
                            "a formula such as `cos(x)` or `x^2`, not a method"
                        } else {
                            "a component `x`, `y` or `z`"
                        });
                    };
                    self.take();
                    self.since(start, Kind::Component(Box::new(value), axis))
                }
                _ => break,
            };
        }
        Ok(value)
    }

    fn eat_of_time(&mut self) -> bool {
        let found = self.at(Tok::Open(Bracket::Round))
            && self.ahead(1).plain_name().as_deref() == Some("t")
            && self.ahead(2).tok == Tok::Close(Bracket::Round);
        if found {
            (0..3).for_each(|_| drop(self.take()));
        }
        found
    }

    pub fn primary(&mut self) -> Result<Expr> {
        self.split_word()?;
        if !self.starts_factor() && !self.at(Tok::Sign('|')) {
            return self.expected("an expression");
        }
        if let Tok::Open(kind) = self.peek().tok {
            let (start, before) = (self.peek().span, self.last);
            let mut items = self.bracket()?;
            let called = self.findings.before_bracket.iter().rfind(|name| items.len() > 1 && name.span == before);
            let function =
                called.map(|called| called.name.as_str()).filter(|name| !self.names.knows(name)).unwrap_or("");
            return match items.len() {
                1 => Ok(items.remove(0).at(start.to(self.last))),
                _ if kind == Bracket::Square || self.first_pass => Ok(self.since(start, Kind::List(items))),
                _ if !function.is_empty() => Err(self.names.unknown_function(function, before)),
                _ => refuse!(start.to(self.last), "a vector takes square brackets, and a decimal takes a point"),
            };
        }
        let Token { tok, span, .. } = self.take();
        match tok {
            Tok::Number(text) => Ok(self.since(span, Kind::Number(text))),
            Tok::Name(name, 0)
                if name == "sum" && self.at(Tok::Open(Bracket::Round)) && !self.locals.contains(&name) =>
            {
                self.series(span)
            }
            Tok::Name(name, 0) if self.names.is_function(&name) && !self.locals.contains(&name) => {
                self.call(name, span)
            }
            Tok::Name(name, dots) => {
                let value = self.name(name, span)?;
                self.dotted(value, dots, span)
            }
            Tok::Sign('√') => self.call("sqrt".into(), span),
            Tok::Sign('∂') => self.partial(span),
            Tok::Rate(order) => {
                let operand = self.operand()?;
                self.dotted(operand, order, span)
            }
            _ => {
                let outer = std::mem::replace(&mut self.in_bars, true);
                let inner = self.expression()?;
                self.in_bars = outer;
                self.expect(Tok::Sign('|'), "a closing `|`")?;
                Ok(Expr::call(Function::Abs, vec![inner]).at(span.to(self.last)))
            }
        }
    }

    /// The items in the bracket that is next.
    pub fn bracket(&mut self) -> Result<Vec<Expr>> {
        self.take();
        let outer = (std::mem::take(&mut self.in_bars), std::mem::take(&mut self.in_condition));
        let mut items = vec![self.expression()?];
        while self.eat(Tok::Sign(',')) && !matches!(self.peek().tok, Tok::Close(_)) {
            items.push(self.expression()?);
        }
        (self.in_bars, self.in_condition) = outer;
        if matches!(
            self.peek().tok,
            Tok::Compare(Comparison::Above | Comparison::Below | Comparison::AtLeast | Comparison::AtMost)
        ) {
            refuse!(self.peek().span, "a comparison is not a value; a step at x = 0 is `(1 + sign(x))/2`");
        }
        if !matches!(self.peek().tok, Tok::Close(_)) {
            return self.expected("a closing bracket");
        }
        self.take();
        Ok(items)
    }

    fn name(&mut self, name: String, span: Span) -> Result<Expr> {
        let is_taken = self.names.declared.contains(&name) || self.locals.contains(&name);
        let builtin = Name::named(&name).filter(|_| !is_taken);
        let mut value = builtin.map_or_else(|| Expr::name(&name), Expr::builtin).at(span);
        if self.names.families.contains(&name) && self.eat(Tok::Open(Bracket::Square)) {
            let index = self.expression()?;
            self.expect(Tok::Close(Bracket::Square), "`]`")?;
            value = self.since(span, Kind::Member(name.clone(), Box::new(index)));
        }
        if self.eat_of_time() {
            self.note_use(name);
            return Ok(self.since(span, Kind::OfTime(Box::new(value))));
        }
        let number_in_brackets = matches!((&self.ahead(1).tok, &self.ahead(2).tok), (Tok::Number(_), Tok::Close(_)));
        if !self.at(Tok::Open(Bracket::Round)) {
            self.note_use(name);
        } else if number_in_brackets && self.names.coordinates.contains(&name) {
            let number = self.written(self.ahead(1).span);
            let whole = span.to(self.ahead(2).span);
            if !self.first_pass {
                refuse!(
                    whole,
                    "`{name}({number})` is ambiguous: write `{name}*{number}` for a product, or use a parameter for the value at that time"
                )
            }
        } else if !self.locals.contains(&name) {
            let lone = self.ahead(1).plain_name().is_some() && matches!(self.ahead(2).tok, Tok::Close(_));
            self.findings.before_bracket.push(BeforeBracket { name, span, lone });
        }
        Ok(value)
    }

    fn note_use(&mut self, name: String) {
        self.findings.in_model.extend((!self.in_claim).then(|| name.clone()));
        self.findings.used.insert(name);
    }

    pub fn range(&mut self) -> Result<Range> {
        let Some(variable) = self.peek().plain_name() else { return self.expected("the name of an index") };
        self.take();
        if !self.eat_word("in") {
            return self.expected("`in`");
        }
        let from = self.expression()?;
        let Some(to) = self.range_end()? else { return self.expected("`...`") };
        Ok(Range { variable, from, to })
    }

    /// The `...N` of a range, if that is next.
    pub fn range_end(&mut self) -> Result<Option<Expr>> {
        if self.eat(Tok::Range { inclusive: false }) {
            refuse!(self.last, "`..` is ambiguous: write `1...N` to include N, or `1...N - 1` to stop before it");
        }
        self.eat(Tok::Range { inclusive: true }).then(|| self.expression()).transpose()
    }

    pub fn series(&mut self, start: Span) -> Result<Expr> {
        self.expect(Tok::Open(Bracket::Round), "`(i in 1...N, …)`")?;
        let range = self.range()?;
        self.expect(Tok::Sign(','), "`,`")?;
        self.locals.push(range.variable.clone());
        let term = self.expression()?;
        self.locals.pop();
        self.expect(Tok::Close(Bracket::Round), "`)`")?;
        Ok(self.since(start, Kind::Series(Box::new(range), Box::new(term))))
    }

    /// What `d/dt` or `∂/∂x` acts on: a bracket, or else the rest of the term.
    fn operand(&mut self) -> Result<Expr> {
        let next = self.peek();
        let fraction = self.written(next.span).contains("frac");
        if matches!(next.tok, Tok::Open(_)) && !fraction { self.power() } else { self.product() }
    }

    fn order(&mut self) -> u8 {
        let next: Vec<Token> = self.rest.iter().rev().take(4).cloned().collect();
        let (order, length) = order_after(&next);
        (0..length).for_each(|_| drop(self.take()));
        order.min(HIGHEST_DERIVATIVE)
    }

    /// After the first `∂` of `∂L/∂x`, `∂²L/∂x∂y` or `∂/∂x`.
    fn partial(&mut self, start: Span) -> Result<Expr> {
        let order = usize::from(self.order());
        let inner = if self.at(Tok::Sign('/')) { None } else { Some(self.postfix()?) };
        self.expect(Tok::Sign('/'), "`/∂`")?;
        let mut variables = Vec::new();
        while variables.len() < order {
            self.expect(Tok::Sign('∂'), "`∂`")?;
            let variable = self.postfix()?;
            variables.extend(std::iter::repeat_n(variable, self.order().into()));
        }
        if variables.len() != order {
            refuse!(start.to(self.last), "the orders above and below differ in this derivative");
        }
        self.eat(Tok::Rate(0));
        let inner = inner.map_or_else(|| self.operand(), Ok)?;
        Ok(variables
            .into_iter()
            .fold(inner, |inner, by| Expr::call(Function::Diff, vec![inner, by]).at(start.to(self.last))))
    }
}
