//! Calls of functions, which textbooks also write without brackets.

use super::ast::{Expr, Kind};
use super::derivatives::ByTime;
use super::parser::Parser;
use super::statement::KEYWORDS;
use super::token::{Bracket, Tok, Token};
use crate::builtin::{Function, Name};
use crate::source::refuse;
use crate::{Result, Span};

/// How sure it is that an argument without brackets ends where it seems to.
#[derive(Clone, Copy, PartialEq)]
enum End {
    /// Only the time, after a constant, could still belong to it.
    Marked,
    /// A name that touches it could belong to it.
    Open,
    /// Even a space leaves it open.
    Doubtful,
}

impl Parser<'_> {
    /// After a function's name, which is given as it was spelled.
    pub fn call(&mut self, spelling: String, start: Span) -> Result<Expr> {
        let mut builtin = self.names.function(&spelling);
        let mut primes = self.primes();
        let mut exponent = None;
        if builtin.is_none()
            && let Some(order) = self.order_in_brackets()
        {
            primes = primes.saturating_add(order);
            (0..6).for_each(|_| drop(self.take()));
        } else if self.eat(Tok::Sign('^')) {
            exponent = self.function_power(&spelling, &mut builtin, start)?;
        } else if builtin.is_some_and(Function::is_elementary) {
            exponent = self.power_in_square_brackets();
        }
        if primes > 0 && builtin.is_some() {
            refuse!(start.to(self.last), "a prime needs one of the model's own functions, of one argument");
        }
        let in_brackets = matches!(self.peek().tok, Tok::Open(kind) if kind != Bracket::Curly);
        let call = match builtin {
            Some(Function::Diff) if in_brackets => {
                let arguments = self.derivative_arguments(true)?;
                self.derivative(arguments, ByTime::AsWritten, start)?
            }
            // Where the model has taken the name, the survey does not know yet.
            Some(Function::If) if in_brackets && (!self.surveying || self.has_list_at(0)) => {
                let arguments = self.branches()?;
                self.since(start, Kind::Call(Function::If, arguments))
            }
            Some(function) if in_brackets => {
                let arguments = self.arguments(&spelling, start)?;
                let (function, arguments) = function.given(&spelling, arguments);
                let call = self.since(start, Kind::Call(function, arguments));
                self.findings.dotted.extend(call.rate_of().and_then(Expr::as_name).map(String::from));
                call
            }
            None if in_brackets => {
                let arguments = self.arguments(&spelling, start)?;
                self.since(start, Kind::Apply(spelling, primes, arguments))
            }
            Some(Function::Det) if self.starts_factor() => {
                let matrix = self.postfix()?;
                self.since(start, Kind::Call(Function::Det, vec![matrix]))
            }
            None if let Some(call) = self.usual_call(&spelling, primes, start) => call,
            Some(function) if function.is_elementary() => {
                let argument = self.bare_argument(function, start)?;
                self.since(start, Kind::Call(function, vec![argument]))
            }
            _ if self.surveying => return Ok(Expr::name(&spelling).at(start)),
            _ => refuse!(start, "`{spelling}` is a function, and needs its arguments in brackets"),
        };
        Ok(match exponent {
            Some(exponent) => call.power(exponent).at(start.to(self.last)),
            None => call,
        })
    }

    /// The 2 of `^{(2)}` or `⁽²⁾`, if that is next.
    pub fn order_in_brackets(&self) -> Option<u8> {
        use Tok::{Close, Number, Open, Sign};
        match [0, 1, 2, 3, 4, 5].map(|count| &self.ahead(count).tok) {
            [Sign('^'), Open(Bracket::Hidden), Open(Bracket::Round), Number(order), Close(_), Close(_)] => {
                order.parse().ok()
            }
            _ => None,
        }
    }

    /// The 2 of `sin²x`. The −1 of `tan⁻¹x` makes the function its inverse instead.
    fn function_power(&mut self, name: &str, builtin: &mut Option<Function>, start: Span) -> Result<Option<Expr>> {
        let bracketed = self.peek().is_bracket() || self.at(Tok::Open(Bracket::Hidden)) && self.ahead(1).is_bracket();
        let (negative, exponent) = (self.signs(), self.primary()?);
        let (negative, size) = match &exponent.kind {
            Kind::Sum(terms) if terms.len() == 1 => (!negative, &terms[0].1),
            _ => (negative, &exponent),
        };
        let (span, power) = (start.to(self.last), super::Notation::Plain.write(size));
        match builtin.and_then(Function::inverse) {
            Some(inverse) if negative && size.as_small_number() == Some(1) => {
                *builtin = Some(inverse);
                return Ok(None);
            }
            _ if negative => refuse!(
                span,
                "`{}` is ambiguous: write `1/{name}(…)^{power}` for a power, or else the inverse function by its own name",
                self.written(span)
            ),
            _ if bracketed && builtin.is_none() => {
                self.ambiguous(span, format!("{name}(…)^({power})"), format!("{name}''(…)"))?
            }
            _ => {}
        }
        Ok(Some(size.clone()))
    }

    /// The 2 of `\cos[2](x)`, as LaTeX's package `physics` has it.
    fn power_in_square_brackets(&mut self) -> Option<Expr> {
        use Tok::{Close, Number, Open};
        let [Open(Bracket::Square), Number(power), Close(_), Open(Bracket::Round)] =
            [0, 1, 2, 3].map(|count| &self.ahead(count).tok)
        else {
            return None;
        };
        let power = self.peek().latex.then(|| Expr::number(power).at(self.ahead(1).span))?;
        (0..3).for_each(|_| drop(self.take()));
        Some(power)
    }

    /// Those in the bracket that is next, which may be one that print does not show.
    fn arguments(&mut self, function: &str, start: Span) -> Result<Vec<Expr>> {
        let (opener, is_construct) = (self.peek().clone(), self.opens_construct());
        let unseen = opener.latex && opener.tok == Tok::Open(Bracket::Hidden) && !self.ahead(1).is_bracket();
        let arguments = self.bracket()?;
        if let Some(function) = self.names.function(function).filter(|_| opener.span != start && is_construct)
            && let Some(whole) = self.whole_argument(&arguments[0], function)?
        {
            return Ok(vec![whole]);
        }
        let (argument, is_constant) = (&arguments[0], !self.names.varies(&arguments[0]));
        // The bracket that `\sqrt` is given has the place of the whole root.
        if opener.span != start && (is_construct || unseen) {
            let is_loose = if is_construct { is_constant } else { self.is_odd_angle(function, argument) };
            let end = if is_loose { End::Doubtful } else { End::Marked };
            self.check_after_argument(function, start, argument, end)?;
        }
        let is_short = argument.children().is_empty() && is_constant;
        if opener.latex && opener.tok == Tok::Open(Bracket::Square) && is_short && self.starts_factor() {
            let inner = super::Notation::Plain.write(argument);
            self.ambiguous(start.to(self.last), format!("{function}(…)^{inner}"), format!("{function}({inner})*…"))?;
        }
        Ok(arguments)
    }

    /// One symbol with an optional number, as in `sin 2θ`, or a value between bars.
    fn bare_argument(&mut self, function: Function, start: Span) -> Result<Expr> {
        if self.at(Tok::Sign('|')) && !self.in_bars {
            return self.nested(Self::primary);
        }
        let first = self.peek().span;
        let mut factors = Vec::new();
        if matches!(self.peek().tok, Tok::Number(_)) {
            factors.push((false, self.postfix()?));
        }
        self.split_word()?;
        let is_root = function == Function::Sqrt;
        let finished = factors
            .first()
            .is_some_and(|(_, number)| is_root || number.is_call() || self.peek().spaced && !self.peek().latex);
        if !finished && matches!(&self.peek().tok, Tok::Name(name, _) if !self.names.is_function(name)) {
            factors.push((false, self.postfix()?));
        }
        let argument = match factors.len() {
            0 if self.surveying => return Ok(Expr::number(0)),
            0 => return self.expected(&format!("an argument of `{function}`")),
            1 => factors.remove(0).1,
            _ => self.since(first, Kind::Product(factors)),
        };
        if let Some(whole) = self.whole_argument(&argument, function)? {
            return Ok(whole);
        }
        let (inner, is_number) = (self.written(argument.span), matches!(argument.kind, Kind::Number(_)));
        let (next, after) = (self.peek(), self.ahead(1));
        if next.tok == Tok::Sign('^') {
            self.ambiguous(start.to(next.span), format!("{function}({inner})^…"), format!("{function}({inner}^…)"))?;
        }
        if let Tok::Sign(sign @ ('*' | '/')) = next.tok
            && (self.is_odd_angle(function.name(), &argument)
                || sign == '/' && (next.latex || !next.spaced) && self.may_cover_divisor(function, &argument, after))
        {
            let other = self.written(after.span);
            let within = format!("{function}({inner}{sign}{other})");
            self.ambiguous(start.to(after.span), within, format!("{function}({inner}){sign}{other}"))?;
        }
        let doubtful = next.latex && !self.has_coordinate(&argument) || is_number && !is_root;
        self.check_after_argument(function.name(), start, &argument, if doubtful { End::Doubtful } else { End::Open })?;
        Ok(argument)
    }

    /// Whether this is the `2` or `2π` after a sine, which is hardly ever the whole angle.
    fn is_odd_angle(&self, function: &str, argument: &Expr) -> bool {
        let is_number = |part: &Expr| matches!(part.kind, Kind::Number(_)) || part.is(Name::Pi);
        let is_plain = match &argument.kind {
            Kind::Product(factors) => factors.iter().all(|(divides, factor)| !divides && is_number(factor)),
            _ => is_number(argument),
        };
        is_plain && self.names.function(function).is_some_and(Function::takes_angle)
    }

    /// `sin θ/2`, `√k/m`, `ln r/a` and `cos t/τ`, but not `g sin θ/l`, `√3/2` or `ln r/r`.
    fn may_cover_divisor(&self, function: Function, argument: &Expr, divisor: &Token) -> bool {
        let is_number = matches!(argument.kind, Kind::Number(_));
        // The word is not yet cut, and may be `coshx`.
        let is_call =
            |word: &str| (1..=word.len()).filter_map(|end| word.get(..end)).any(|head| self.names.is_function(head));
        let is_scale = divisor
            .plain_name()
            .is_some_and(|name| !is_call(&name) && !argument.any(|part| part.as_name() == Some(&name)));
        let has_unit = !is_number && !function.takes_angle() || argument.any(|part| part.is(Name::Time));
        match function {
            _ if argument.is_call() => false,
            Function::Sqrt => !is_number,
            _ => matches!(divisor.tok, Tok::Number(_)) || is_scale && has_unit,
        }
    }

    /// Refuses `cos ωt`.
    fn check_after_argument(&mut self, function: &str, start: Span, argument: &Expr, end: End) -> Result<()> {
        if self.starts_factor() && !KEYWORDS.iter().any(|word| self.peek().is_word(word)) {
            self.split_word()?;
        }
        let Token { tok, span, spaced, .. } = self.peek();
        let next = match tok {
            Tok::Name(name, 0) if !self.names.is_function(name) => {
                let is_time = name == self.names.time();
                let belongs = match end {
                    End::Marked => is_time && !self.names.varies(argument),
                    End::Open => is_time || !spaced,
                    End::Doubtful => true,
                };
                belongs.then_some(name.as_str())
            }
            Tok::Open(Bracket::Round | Bracket::Square) => {
                let touches = end == End::Open && !spaced && !self.has_coordinate(argument);
                (end == End::Doubtful || touches).then_some("(…)")
            }
            Tok::Open(_)
                if self.opens_construct() && !matches!(self.ahead(1).tok, Tok::Rate(_) | Tok::Sign('∂' | 'đ')) =>
            {
                (end == End::Doubtful).then_some("(…)")
            }
            _ => None,
        };
        let (Some(next), inner) = (next, self.written(argument.span)) else { return Ok(()) };
        self.ambiguous(start.to(*span), format!("{function}({inner}*{next})"), format!("{function}({inner})*{next}"))
    }

    /// An independent variable counts, as the θ of a path on a sphere.
    fn has_coordinate(&self, expr: &Expr) -> bool {
        let is_listed = |part: &Expr| part.as_name().is_some_and(|name| self.names.coordinates.contains(name));
        expr.any(|part| is_listed(part) || matches!(part.kind, Kind::Independent(_)))
    }
}
