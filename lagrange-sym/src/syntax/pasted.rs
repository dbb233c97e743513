//! What Mathematica, Maple and SymPy write in ways of their own.

use super::ast::{Chain, Comparison, Expr, Kind};
use super::derivatives::{ByTime, HIGHEST_ORDER};
use super::letters::joined;
use super::names::Names;
use super::parser::Parser;
use super::token::{Bracket, Tok, Token};
use crate::builtin::{Form, Name};
use crate::source::refuse;
use crate::{Result, Span};

/// What Python programs put before `sin` or `pi`.
const MODULES: &[&str] = &["sympy", "sp", "sym", "sm", "smp", "numpy", "np", "math"];

/// The tokens that stand for those at the start, and how many they replace.
fn replacement(tokens: &[Token], names: &Names) -> Option<(Vec<Token>, usize)> {
    use Tok::{Close, Number, Open, Sign, Word};
    let word = tokens[0].plain_name().filter(|word| !tokens[0].latex && !names.declares(word))?;
    let primed = |name: &Token, order: u8, length: usize| {
        let name = Token { spaced: tokens[0].spaced, ..name.clone() };
        let prime = Token { spaced: false, ..tokens[length - 1].with(Sign('\'')) };
        Some(([name].into_iter().chain(std::iter::repeat_n(prime, order.into())).collect(), length))
    };
    let next: Vec<&Tok> = tokens[1..].iter().take(6).map(|token| &token.tok).collect();
    match (names.form(&word), &next[..]) {
        (None, [Sign('.'), Word(member), ..]) if MODULES.contains(&word.as_str()) => {
            let renamed = |name: &str| primed(&tokens[2].with(Tok::Name(name.into(), 0)), 0, 3);
            match joined(member).as_str() {
                "e" | "E" => renamed(Name::Euler.text()),
                "diff" if names.form("Derivative").is_some() => renamed("Derivative"),
                _ => primed(&tokens[2], 0, 3).filter(|_| member.len() > 1),
            }
        }
        // `D(x)(t)` and `Derivative[2][x][t]`
        (Some(Form::D), [Open(Bracket::Round), Word(_), Close(_), Open(Bracket::Round), ..]) => {
            primed(&tokens[2], 1, 4)
        }
        (Some(Form::Derivative), [Open(_), Number(order), Close(_), Open(_), Word(_), Close(_)]) => {
            primed(&tokens[5], order.parse::<u8>().ok()?.min(HIGHEST_ORDER + 1), 7)
        }
        (Some(Form::Subscript), [Open(_), Word(letters), Sign(','), index, Close(_), ..]) => {
            let (mut letters, span) = (letters.clone(), tokens[0].span.to(tokens[5].span));
            letters.last_mut()?.subscript += &match index {
                Number(digits) => digits.parse::<u32>().ok()?.to_string(),
                Word(index) => joined(index),
                _ => return None,
            };
            letters.iter_mut().for_each(|letter| letter.span = span);
            Some((vec![Token { span, ..tokens[0].with(Word(letters)) }], 6))
        }
        _ => None,
    }
}

/// Rewrites the forms that only spell a name or its primes.
pub fn rewrite(mut tokens: &[Token], names: &Names) -> Vec<Token> {
    let mut out = Vec::with_capacity(tokens.len());
    while let Some(first) = tokens.first() {
        let (new, length) = replacement(tokens, names).unwrap_or_else(|| (vec![first.clone()], 1));
        out.extend(new);
        tokens = &tokens[length..];
    }
    out
}

impl Parser<'_> {
    /// Takes the name of a form, if that is next and has several arguments.
    fn take_form(&mut self, wanted: impl Fn(Form) -> bool) -> Option<Form> {
        let word = self.peek().plain_name().filter(|word| !self.peek().latex && !self.locals.contains(word))?;
        let form = self.names.form(&word).filter(|&form| wanted(form) && self.has_list_at(1))?;
        self.take();
        Some(form)
    }

    fn pair(&mut self, start: Span) -> Result<[Expr; 2]> {
        match self.bracket()?.try_into() {
            Ok(pair) => Ok(pair),
            Err(_) => refuse!(start.to(self.last), "`{}` takes two arguments", self.written(start)),
        }
    }

    pub fn pasted_expression(&mut self) -> Result<Option<Expr>> {
        let start = self.peek().span;
        match self.take_form(|form| form != Form::Subscript) {
            None => Ok(None),
            Some(Form::Rational) => {
                let [above, below] = self.pair(start)?;
                Ok(Some(self.since(start, Kind::Product(vec![(false, above), (true, below)]))))
            }
            Some(Form::Equation) => {
                refuse!(start, "an equation is not a value; it can follow `expect` or `constraint`")
            }
            Some(_) => {
                let arguments = self.derivative_arguments(true)?;
                self.derivative(arguments, ByTime::Total, start).map(Some)
            }
        }
    }

    /// `Eq(a, b)`
    pub fn pasted_equation(&mut self) -> Result<Option<Chain>> {
        let start = self.peek().span;
        if self.take_form(|form| form == Form::Equation).is_none() {
            return Ok(None);
        }
        let sides = self.pair(start)?.into();
        Ok(Some(Chain { sides, comparisons: vec![Comparison::Equal], span: start.to(self.last) }))
    }
}
