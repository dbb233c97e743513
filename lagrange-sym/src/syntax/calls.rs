//! Calls of functions, which textbooks also write without brackets.

use super::ast::{Expr, Kind};
use super::parser::Parser;
use super::statement::KEYWORDS;
use super::token::{Bracket, Tok, Token};
use crate::builtin::Function;
use crate::source::refuse;
use crate::{Result, Span};

impl Parser<'_> {
    pub fn call(&mut self, function: String, start: Span) -> Result<Expr> {
        let builtin = self.names.function(&function);
        let primes = self.primes();
        let exponent = if self.eat(Tok::Sign('^')) { Some(self.function_power(&function, start)?) } else { None };
        let arguments = match self.peek().tok {
            Tok::Open(kind) if kind != Bracket::Curly => {
                let fraction = self.written(self.peek().span).contains("frac");
                let arguments = self.bracket()?;
                let mut numeric = fraction;
                arguments[0].walk(&mut |part| numeric &= part.as_name().is_none());
                if numeric {
                    self.check_after_argument(&function, start, &arguments[0], true)?;
                }
                arguments
            }
            _ if builtin.is_some_and(Function::is_elementary) => vec![self.bare_argument(&function, start)?],
            _ if self.first_pass => return Ok(Expr::name(&function).at(start)),
            _ => refuse!(start, "`{function}` is a function, and needs its arguments in brackets"),
        };
        let kind = match builtin {
            Some(_) if primes > 0 => {
                refuse!(start.to(self.last), "a prime needs one of the model's own functions, of one argument")
            }
            Some(builtin) => Kind::Call(builtin, arguments),
            None => Kind::Apply(function, primes, arguments),
        };
        let call = self.since(start, kind);
        self.findings.dotted.extend(call.rate_of().and_then(Expr::as_name).map(String::from));
        Ok(match exponent {
            Some(exponent) => call.power(exponent).at(start.to(self.last)),
            None => call,
        })
    }

    /// The 2 of `sin²x`.
    fn function_power(&mut self, function: &str, start: Span) -> Result<Expr> {
        let negative = self.signs();
        let exponent = self.primary()?;
        if negative || matches!(exponent.kind, Kind::Sum(_)) {
            self.ambiguous(start.to(self.last), format!("1/{function}(…)"), format!("a{function}(…)"))?;
        }
        Ok(exponent)
    }

    /// One symbol with an optional number, as in `sin 2θ`.
    fn bare_argument(&mut self, function: &str, start: Span) -> Result<Expr> {
        let first = self.peek().span;
        let mut factors = Vec::new();
        if matches!(self.peek().tok, Tok::Number(_)) {
            factors.push((false, self.postfix()?));
        }
        self.split_word()?;
        let finished = factors.first().is_some_and(|(_, number)| {
            function == "sqrt" || matches!(number.kind, Kind::Call(..)) || self.peek().spaced && !self.peek().latex
        });
        if !finished && matches!(&self.peek().tok, Tok::Name(name, _) if !self.names.is_function(name)) {
            factors.push((false, self.postfix()?));
        }
        let argument = match factors.len() {
            0 if self.first_pass => return Ok(Expr::number(0)),
            0 => return self.expected(&format!("an argument of `{function}`")),
            1 => factors.remove(0).1,
            _ => self.since(first, Kind::Product(factors)),
        };
        if self.at(Tok::Sign('^')) {
            let inner = self.written(argument.span);
            self.ambiguous(
                start.to(self.peek().span),
                format!("{function}({inner})^…"),
                format!("{function}({inner}^…)"),
            )?;
        }
        let doubtful = self.peek().latex && !self.has_coordinate(&argument)
            || matches!(argument.kind, Kind::Number(_)) && function != "sqrt";
        self.check_after_argument(function, start, &argument, doubtful)?;
        Ok(argument)
    }

    /// Refuses `cos ωt`. `doubtful` says that even a space leaves it open whether the next name is in the argument.
    fn check_after_argument(&mut self, function: &str, start: Span, argument: &Expr, doubtful: bool) -> Result<()> {
        if self.starts_factor() && !KEYWORDS.iter().any(|word| self.peek().is_word(word)) {
            self.split_word()?;
        }
        match self.peek() {
            Token { tok: Tok::Name(name, 0), span, spaced, .. }
                if !self.names.is_function(name) && (!spaced || doubtful || name == "t") =>
            {
                let inner = self.written(argument.span);
                self.ambiguous(
                    start.to(*span),
                    format!("{function}({inner}*{name})"),
                    format!("{function}({inner})*{name}"),
                )
            }
            Token { tok: Tok::Open(Bracket::Round | Bracket::Square), span, spaced, .. }
                if doubtful || !spaced && !self.has_coordinate(argument) =>
            {
                let inner = self.written(argument.span);
                self.ambiguous(start.to(*span), format!("{function}({inner}*(…))"), format!("{function}({inner})*(…)"))
            }
            _ => Ok(()),
        }
    }

    fn has_coordinate(&self, expr: &Expr) -> bool {
        let mut found = false;
        expr.walk(&mut |part| found |= part.as_name().is_some_and(|name| self.names.coordinates.contains(name)));
        found
    }
}
