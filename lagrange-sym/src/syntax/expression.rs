//! Expressions, from the loosest binding to the tightest:
//!
//! ```text
//! sum     = ["+" | "-"] product {("+" | "-") product}
//! product = power {["*" | "/"] power}
//! power   = postfix ["^" ["-"] power]
//! postfix = primary {"'" | arguments | "°" | "." ("x" | "y" | "z" | "diff" bracket)}
//! primary = number | name | member | call | bracket | list | "|" sum "|" | derivative
//! ```

use super::ast::{Comparison, Expr, Kind, Range};
use super::derivatives::ByTime;
use super::greek;
use super::parser::{BeforeBracket, Parser};
use super::token::{Bracket, Tok, Token};
use crate::builtin::{Function, Name};
use crate::source::{exceed, refuse};
use crate::{Diagnostic, DiagnosticKind, Result, Span, limits};

impl Parser<'_> {
    pub fn expression(&mut self) -> Result<Expr> {
        let start = self.peek().span;
        let mut terms = Vec::new();
        while terms.is_empty() || matches!(self.peek().tok, Tok::Sign('+' | '-' | '±' | '∓')) {
            terms.push(self.signed(Self::product)?);
        }
        Ok(match &terms[..] {
            [(false, only)] if only.after_plus_minus().is_none() => terms.remove(0).1,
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
            Tok::Word(_) if self.ending == Some("and") && self.at_connective("or") => false,
            Tok::Word(_) => !self.ending.is_some_and(|word| self.peek().is_word(word)),
            Tok::Open(kind) => kind != Bracket::Curly,
            Tok::Sign('|') => !self.in_bars,
            Tok::Rate(order) => order > 0,
            Tok::Number(_) | Tok::Name(..) | Tok::Sign('∂' | 'đ' | '√') => true,
            _ => false,
        }
    }

    pub fn ambiguous(&self, span: Span, first: String, second: String) -> Result<()> {
        if self.surveying {
            return Ok(());
        }
        refuse!(span, "`{}` is ambiguous: write either `{first}` or `{second}`", self.written(span))
    }

    pub fn product(&mut self) -> Result<Expr> {
        self.product_under(None)
    }

    /// A product, which is all that the derivative `operator` acts on if there is one.
    pub fn product_under(&mut self, operator: Option<Span>) -> Result<Expr> {
        let start = self.peek().span;
        let (mut factors, mut derivative) = (vec![(false, self.power()?)], None);
        loop {
            derivative = self.loose_derivative.take().or(derivative);
            if let Some(product) = self.vector_product(&factors, start)? {
                return Ok(product);
            }
            let divisor = factors[factors.len() - 1].0;
            let (next, after) = (self.peek().tok.clone(), self.ahead(1).tok.clone());
            let opens_rate = matches!((next, after), (Tok::Rate(1..), _) | (Tok::Sign('*'), Tok::Rate(1..)));
            let (divides, factor) = if matches!(self.peek().tok, Tok::Sign('*' | '/')) {
                (self.take().tok == Tok::Sign('/'), self.signed_power()?)
            } else if self.starts_factor() {
                self.check_juxtaposition()?;
                let (doubtful, spaced) = (divisor && self.may_join_divisor(&factors)?, self.peek().spaced);
                let factor = self.power()?;
                let joins = doubtful && !spaced && self.joins_divisor(&factors, &factor);
                if doubtful && !joins {
                    self.check_divisor(start, &factors[factors.len() - 1].1, &factor, spaced)?;
                }
                (joins, factor)
            } else if factors.len() == 1 {
                return Ok(factors.remove(0).1);
            } else {
                return Ok(self.since(start, Kind::Product(factors)));
            };
            derivative.iter().try_for_each(|derivative| self.check_reach(derivative, &factor, divides))?;
            if let Some(operator) = operator.filter(|_| opens_rate) {
                self.check_second_rate(operator, &factors, &factor)?;
            }
            factors.push((divides, factor));
        }
    }

    fn signed_power(&mut self) -> Result<Expr> {
        let start = self.peek().span;
        let (negative, power) = self.signed(Self::power)?;
        let has_sign = negative || power.after_plus_minus().is_some();
        Ok(if has_sign { self.since(start, Kind::Sum(vec![(negative, power)])) } else { power })
    }

    pub fn power(&mut self) -> Result<Expr> {
        let (start, bracketed) = (self.peek().span, self.peek().is_bracket());
        let mut base = self.postfix()?;
        if let Some(order) = self.order_in_brackets().filter(|_| self.names.varies(&base) && !self.surveying) {
            let (span, name) = (start.to(self.ahead(5).span), self.written(base.span));
            refuse!(
                span,
                "`{}` is ambiguous: write `{name}^{order}` for a power, or primes for a derivative",
                self.written(span)
            );
        }
        if !self.eat(Tok::Sign('^')) {
            return Ok(base);
        }
        if self.names.is_document && self.names.has_components(&base) && self.eat_transpose() {
            return Ok(self.transposed(base, start));
        }
        let is_grouped = self.at(Tok::Open(Bracket::Hidden));
        let exponent = self.nested(Self::signed_power)?;
        let bare = self.written(self.last).ends_with(char::is_alphabetic) && !is_grouped
            || self.written(base.span) == "e"
                && !is_grouped
                && !self.names.knows("e")
                && self.written(self.last) != ")";
        if let (Tok::Name(..) | Tok::Word(_), false, true) = (&self.peek().tok, self.peek().spaced, bare) {
            let (b, e, next) = (self.written(base.span), self.written(exponent.span), self.written(self.peek().span));
            self.ambiguous(start.to(self.peek().span), format!("{b}^({e}*{next})"), format!("{b}^({e})*{next}"))?;
        }
        if !is_grouped && exponent.as_small_number() == Some(1) && self.at(Tok::Sign('/')) && !self.peek().spaced {
            let span = start.to(self.ahead(1).span);
            let message = format!("in `{}` the exponent is 1; put a fraction in brackets", self.written(span));
            self.findings.warnings.push(Diagnostic::at(span, message));
        }
        // `x²(t)`
        if !bracketed && matches!(exponent.kind, Kind::Number(_)) {
            base = self.with_arguments(&base, 0, start)?.unwrap_or(base);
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

    pub fn postfix(&mut self) -> Result<Expr> {
        // After a bracket, as in `(m)(g)`, or after arguments, a further bracket is a factor.
        let (start, bracketed) = (self.peek().span, self.peek().is_bracket());
        let mut takes_arguments = !bracketed;
        let mut value = self.nested(Self::primary)?;
        for count in 0..limits::NESTING {
            value = match self.peek().tok {
                Tok::Sign('\'' | '″') | Tok::Open(_) => {
                    let primes = self.primes();
                    match if takes_arguments || primes > 0 { self.with_arguments(&value, primes, start)? } else { None }
                    {
                        Some(read) => {
                            takes_arguments = false;
                            read
                        }
                        None if primes == 0 && bracketed => return self.check_instant(&value, start).map(|()| value),
                        None if primes == 0 => break,
                        None => {
                            let length = if self.at_time_in_brackets() { 3 } else { 0 };
                            if length == 0 {
                                self.check_primed_potential(&value, primes, start)?;
                            }
                            (0..length).for_each(|_| drop(self.take()));
                            self.dotted(value, primes, start)?
                        }
                    }
                }
                Tok::Sign('°') => Expr::call(Function::Deg, vec![value]).at(start.to(self.take().span)),
                Tok::Sign('@') => self.evaluated(value, start)?,
                Tok::Sign('.') => self.member(value, start)?,
                _ => break,
            };
            // Primes and methods deepen the tree without brackets.
            if count > 0 && value.is_deeper_than(limits::DEPTH) {
                exceed!(value.span, "this passes the limit of {} levels", limits::DEPTH);
            }
        }
        Ok(value)
    }

    /// `p.x`, or SymPy's `e.diff(t)`.
    fn member(&mut self, value: Expr, start: Span) -> Result<Expr> {
        self.take();
        let name = self.peek().plain_name().unwrap_or_default();
        if let Some(axis) = ["x", "y", "z"].iter().position(|axis| name == *axis) {
            self.take();
            return Ok(self.since(start, Kind::Component(Box::new(value), axis)));
        }
        if self.ahead(1).tok != Tok::Open(Bracket::Round) {
            return self.expected("a component `x`, `y` or `z`");
        }
        if Function::named(&name) != Some(Function::Diff) {
            return self.expected("a formula such as `cos(x)` or `x^2`, not a method");
        }
        self.take();
        let arguments = [vec![value], self.nested(|parser| parser.derivative_arguments(false))?].concat();
        self.derivative(arguments, ByTime::Total, start)
    }

    pub fn primary(&mut self) -> Result<Expr> {
        if let Some(pasted) = self.pasted_expression()? {
            return Ok(pasted);
        }
        if let Some(form) = self.reduction()? {
            return Ok(form);
        }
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
                2 if self.is_poisson_bracket(start) => Ok(self.since(start, Kind::Call(Function::Poisson, items))),
                _ if kind == Bracket::Square || self.surveying || self.names.is_document && function.is_empty() => {
                    Ok(self.since(start, Kind::List(items)))
                }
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
            Tok::Sign(sign @ ('∂' | 'đ')) => self.partial(sign, span),
            Tok::Rate(order) => {
                let operand = self.operand(span)?;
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
        if let Some(items) = self.parsed.take() {
            (0..2).for_each(|_| drop(self.take()));
            return Ok(items);
        }
        self.bracket_of(|parser, items| parser.expression().map(|item| items.push(item)))
    }

    /// As [`Parser::bracket`], with another way to read an item.
    pub fn bracket_of(&mut self, mut item: impl FnMut(&mut Self, &mut Vec<Expr>) -> Result<()>) -> Result<Vec<Expr>> {
        self.take();
        let outer = (std::mem::take(&mut self.in_bars), self.ending.take());
        let mut items = Vec::new();
        item(self, &mut items)?;
        while self.eat(Tok::Sign(',')) && !matches!(self.peek().tok, Tok::Close(_)) {
            item(self, &mut items)?;
        }
        (self.in_bars, self.ending) = outer;
        if matches!(
            self.peek().tok,
            Tok::Compare(Comparison::Above | Comparison::Below | Comparison::AtLeast | Comparison::AtMost)
        ) {
            refuse!(self.peek().span, "a comparison is not a value; write `if(x > 0, 1, 0)`");
        }
        if !matches!(self.peek().tok, Tok::Close(_)) {
            return self.expected("a closing bracket");
        }
        self.take();
        Ok(items)
    }

    fn name(&mut self, mut name: String, mut span: Span) -> Result<Expr> {
        let is_local = self.locals.contains(&name);
        let builtin = self.names.builtin(&name).filter(|_| !is_local && !self.names.declared.contains(&name));
        let is_value = |this: &Self| is_local || this.names.knows(&name) || this.names.in_model.contains(&name);
        let mut value = if is_local { Expr::name(&name) } else { self.names.expr(&name) }.at(span);
        if self.names.families.contains(&name) && self.eat(Tok::Open(Bracket::Square)) {
            let index = self.size()?;
            self.expect(Tok::Close(Bracket::Square), "`]`")?;
            value = self.since(span, Kind::Member(name.clone(), Box::new(index)));
        } else if let Some(index) = self.index_in_brackets().filter(|_| builtin.is_none() && !is_value(self)) {
            // Maple's `m[1]`, where there is no `m` for it to multiply.
            (0..3).for_each(|_| drop(self.take()));
            span = span.to(self.last);
            name += &index.to_string();
            value = Expr::name(&name).at(span);
        } else if let Some(index) = self.index_in_brackets().filter(|_| !self.names.varies(&value)) {
            let message = format!(
                "`{name}[{index}]` is read as `{name}*{index}`, as the model has `{name}` itself; for an index, write `{name}{index}`"
            );
            self.findings.warnings.push(Diagnostic::at(span.to(self.ahead(2).span), message));
        }
        let lone = self.ahead(1).plain_name().is_some() && matches!(self.ahead(2).tok, Tok::Close(_));
        // Square brackets multiply, unless this looks like one of Mathematica's functions.
        let is_capitalized = name.len() > 2 && name.starts_with(|c: char| c.is_ascii_uppercase());
        let may_be_call = match self.peek().tok {
            _ if self.at_time_in_brackets() => false,
            Tok::Open(Bracket::Square) => {
                lone || is_capitalized && name.chars().all(char::is_alphabetic) && greek::letter(&name).is_none()
            }
            // Editors write a factor that has a power as `k{(x - a)}^2`.
            Tok::Open(Bracket::Round) => lone || !self.written(self.peek().span).starts_with('{'),
            _ => false,
        };
        let is_hamiltonian = self.in_claim && self.names.has_hamiltonian && name == Name::H.text() && !lone;
        if !may_be_call || is_hamiltonian {
            self.note_use(name);
        } else if !is_local && builtin.is_none() {
            self.findings.before_bracket.push(BeforeBracket { name, span, lone });
        }
        Ok(value)
    }

    /// The 2 of `[2]`, if that is next.
    fn index_in_brackets(&self) -> Option<u32> {
        match [0, 1, 2].map(|count| &self.ahead(count).tok) {
            [Tok::Open(Bracket::Square), Tok::Number(index), Tok::Close(_)] => index.parse().ok(),
            _ => None,
        }
    }

    /// An expression that must be known when the model is read.
    pub fn size(&mut self) -> Result<Expr> {
        let size = self.expression()?;
        self.check_size(&size, |name| self.names.knows(name) || self.locals.iter().any(|local| local == name))?;
        Ok(size)
    }

    pub fn check_size(&self, size: &Expr, is_known: impl Fn(&str) -> bool) -> Result<()> {
        let mut stack = vec![size];
        while let Some(part) = stack.pop().filter(|_| !self.surveying) {
            match &part.kind {
                Kind::Name(name) if !is_known(name) => {
                    let message = format!(
                        "`{name}` has no value here: a size or an index is a whole number, or is given one as in `const {name} = 4`"
                    );
                    return Err(Diagnostic::at(part.span, message).of_kind(DiagnosticKind::NotConst));
                }
                Kind::Series(..) => {}
                _ => stack.extend(part.children().into_iter().rev()),
            }
        }
        Ok(())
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
        let from = self.size()?;
        let Some(to) = self.range_end()? else { return self.expected("`...`") };
        Ok(Range { variable, from, to })
    }

    /// The `...N` of a range, if that is next.
    pub fn range_end(&mut self) -> Result<Option<Expr>> {
        if self.eat(Tok::Range { inclusive: false }) {
            refuse!(self.last, "`..` is ambiguous: write `1...N` to include N, or `1...N - 1` to stop before it");
        }
        self.eat(Tok::Range { inclusive: true }).then(|| self.size()).transpose()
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
}
