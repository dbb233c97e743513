//! Conditions, of `when` and of `if`:
//!
//! ```text
//! condition = all {"or" all}
//! all       = test {"and" test}
//! test      = "not" test | "(" condition ")" | sum inequality sum {inequality sum}
//! ```

use super::ast::{Comparison, Expr, Kind};
use super::parser::Parser;
use super::token::{Bracket, Tok};
use crate::builtin::Function;
use crate::source::refuse;
use crate::{Result, Span};

impl Parser<'_> {
    pub fn condition(&mut self) -> Result<Expr> {
        let outer = self.ending.replace("and");
        let all = |parser: &mut Self| parser.joined(Function::And, |parser| parser.eat_word("and"), Self::test);
        let condition = self.joined(Function::Or, |parser| parser.at_connective("or") && parser.eat_word("or"), all);
        self.ending = outer;
        condition
    }

    /// `or` and `not` give way to a model that has such a name.
    pub fn at_connective(&self, word: &str) -> bool {
        self.peek().is_word(word) && !self.names.declares(word) && !self.names.values.contains(word)
    }

    fn joined(
        &mut self,
        function: Function,
        goes_on: impl Fn(&mut Self) -> bool,
        part: impl Fn(&mut Self) -> Result<Expr>,
    ) -> Result<Expr> {
        let (start, mut parts) = (self.peek().span, vec![part(self)?]);
        while goes_on(self) {
            parts.push(part(self)?);
        }
        Ok(self.together(function, parts, start))
    }

    fn together(&self, function: Function, mut parts: Vec<Expr>, start: Span) -> Expr {
        if parts.len() == 1 { parts.remove(0) } else { self.since(start, Kind::Call(function, parts)) }
    }

    fn test(&mut self) -> Result<Expr> {
        let start = self.peek().span;
        if self.at_connective("not") {
            self.take();
            let inner = self.nested(Self::test)?;
            return Ok(self.since(start, Kind::Call(Function::Not, vec![inner])));
        }
        if self.at_bracketed_condition() {
            self.take();
            let inner = self.nested(Self::condition)?;
            return self.expect(Tok::Close(Bracket::Round), "`)`").map(|()| inner);
        }
        let (mut left, mut links) = (self.expression()?, Vec::new());
        while let Tok::Compare(comparison) = self.peek().tok {
            self.take();
            let right = self.expression()?;
            let function = match comparison {
                Comparison::Above => Function::Above,
                Comparison::AtLeast => Function::AtLeast,
                Comparison::Below => Function::Below,
                Comparison::AtMost => Function::AtMost,
                _ => refuse!(start.to(self.last), "this must be an inequality, with `>` or `<`"),
            };
            let span = left.span;
            links
                .push(self.since(span, Kind::Call(function, vec![std::mem::replace(&mut left, right.clone()), right])));
        }
        if links.is_empty() {
            refuse!(left.span, "a condition is an inequality, such as `x > 0`");
        }
        Ok(self.together(Function::And, links, start))
    }

    /// Whether the bracket that is next has a comparison of its own, and so is no part of a sum.
    fn at_bracketed_condition(&self) -> bool {
        let (mut depth, mut depth_of_if) = (0, None);
        for token in self.rest.iter().rev().take_while(|_| self.at(Tok::Open(Bracket::Round))) {
            depth += token.depth_change();
            match token.tok {
                _ if depth == 0 => break,
                Tok::Compare(_) if depth_of_if.is_none() => return true,
                Tok::Close(_) if depth_of_if == Some(depth) => depth_of_if = None,
                _ if token.is_word("if") && self.names.is_function("if") => depth_of_if = depth_of_if.or(Some(depth)),
                _ => {}
            }
        }
        false
    }

    /// Those of `if`, in the bracket that is next.
    pub fn branches(&mut self) -> Result<Vec<Expr>> {
        self.bracket_of(|parser, items| {
            let item = if items.is_empty() { parser.condition() } else { parser.expression() };
            item.map(|item| items.push(item))
        })
    }
}
