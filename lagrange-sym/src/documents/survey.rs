//! What can be told of an equation before the names of its system are settled.

use super::entries::{Equation, span_of};
use crate::builtin::Function;
use crate::source::refuse;
use crate::syntax::ast::{Comparison, Expr, Kind, Scope, product};
use crate::syntax::letters::joined;
use crate::syntax::names::Names;
use crate::syntax::parser::{Findings, Parser};
use crate::syntax::token::{Bracket, Tok, Token};
use crate::{Diagnostic, Result, Sources, Span};
use std::collections::BTreeSet;

/// Parses tokens that are all one `part`.
pub struct Pass<'a> {
    pub sources: &'a Sources,
    pub names: &'a Names,
    pub surveying: bool,
    pub findings: Findings,
}

impl<'a> Pass<'a> {
    pub fn new(sources: &'a Sources, names: &'a Names, surveying: bool) -> Pass<'a> {
        Pass { sources, names, surveying, findings: Findings::default() }
    }

    pub fn parse<T>(&mut self, tokens: &[Token], part: impl FnOnce(&mut Parser) -> Result<T>) -> Result<T> {
        let span = tokens.last().map_or(Span::default(), |last| last.span);
        let all = [tokens, &[Token { tok: Tok::End, span, spaced: true, latex: false }]].concat();
        let text = &self.sources.files[span.file as usize].text;
        let mut parser = Parser::new(&all, text, self.names, self.surveying, &mut self.findings);
        let parsed = part(&mut parser);
        let parsed = parsed.and_then(|it| if parser.at(Tok::End) { Ok(it) } else { parser.expected("an operator") });
        if !self.surveying {
            self.findings.check_calls(self.names, self.sources);
            let is_scalar = |bold: &&(String, Span)| !self.names.vectors.contains(&bold.0);
            let scalar = self.findings.vectors.iter().find(is_scalar).map(|(_, span)| {
                let written = self.sources.text(*span);
                Diagnostic::at(*span, format!("`{written}` is written as a vector, but nothing gives its components"))
            });
            self.findings.faults.errors.extend(scalar);
        }
        let bad = tokens.iter().find_map(|token| if let Tok::Bad(error) = &token.tok { Some(&**error) } else { None });
        match bad.or(self.findings.faults.errors.first()).cloned() {
            Some(error) if !self.surveying => Err(error),
            _ => parsed,
        }
    }
}

/// A side that could give one name its value: `x`, `V(r)`, `ω²`, `2β` or `cos θ₀`.
pub struct Head {
    pub name: String,
    pub span: Span,
    /// The names in the bracket after it.
    pub arguments: Vec<String>,
    pub is_bold: bool,
    /// `None` for the name alone.
    shape: Option<Expr>,
}

impl Head {
    pub fn is_alone(&self) -> bool {
        self.shape.is_none()
    }

    /// What the name is, if the side has this value.
    pub fn solved(&self, value: Expr) -> Expr {
        let span = value.span;
        self.shape.as_ref().and_then(|shape| solved(shape, value.clone())).map_or(value, |found| found.1.at(span))
    }
}

fn solved(side: &Expr, value: Expr) -> Option<(&Expr, Expr)> {
    let is_number = |factor: &&(bool, Expr)| matches!(factor.1.kind, Kind::Number(_));
    let call = |function: Function| Expr::call(function, vec![value.clone()]).at(value.span);
    match &side.kind {
        Kind::Name(_) | Kind::Builtin(_) => Some((side, value)),
        Kind::Power(base, exponent) if exponent.as_small_number() == Some(2) => solved(base, call(Function::Sqrt)),
        Kind::Power(base, exponent) if exponent.as_small_number() == Some(3) => {
            let third = product(vec![(false, Expr::number(1)), (true, Expr::number(3))]).at(value.span);
            solved(base, value.clone().power(third).at(value.span))
        }
        Kind::Call(Function::Cos, angle) => solved(&angle[0], call(Function::Acos)),
        Kind::Product(factors) => {
            let [(divides, own)] = factors.iter().filter(|factor| !is_number(factor)).collect::<Vec<_>>()[..] else {
                return None;
            };
            let numbers = factors.iter().filter(is_number).map(|(below, number)| (below == divides, number.clone()));
            let span = value.span;
            solved(own, product([(*divides, value)].into_iter().chain(numbers).collect()).at(span))
        }
        _ => None,
    }
}

pub struct Side {
    /// The sign before it, unless it is the first.
    pub link: Option<Token>,
    pub tokens: Vec<Token>,
    pub span: Span,
    pub head: Option<Head>,
    pub uses: BTreeSet<String>,
    /// Those that stand under a time derivative by themselves.
    pub dotted: Vec<String>,
    /// Each name that stands before a bracket with one name in it, and that one.
    pub calls: Vec<(String, String)>,
    /// The highest order of its time derivatives.
    pub order: u8,
}

impl Side {
    fn new(link: Option<Token>, tokens: &[Token], sources: &Sources, names: &Names) -> Side {
        let mut pass = Pass::new(sources, names, true);
        let expr = pass.parse(tokens, |parser| parser.expression()).ok();
        let Findings { used, dotted, before_bracket, .. } = pass.findings;
        let mut uses: BTreeSet<String> = used.into_iter().chain(before_bracket.into_iter().map(|it| it.name)).collect();
        expr.iter()
            .for_each(|expr| expr.walk(&mut |part| uses.extend(part.as_builtin().map(|name| name.text().into()))));
        // What could not be parsed has its letters all the same.
        uses.extend(tokens.iter().filter(|token| token.latex && expr.is_none()).flat_map(letters));
        let has = |test: &dyn Fn(&Expr) -> bool| expr.as_ref().is_some_and(|expr| expr.any(test));
        let is_second = |part: &Expr| matches!(part.kind, Kind::Call(Function::Ddot, _));
        let order = u8::from(!dotted.is_empty() || has(&|part| part.rate_of().is_some())) + u8::from(has(&is_second));
        let call = |four: &[Token]| match four {
            [name, open, argument, Token { tok: Tok::Close(_), .. }] if open.is_bracket() => {
                letters(name).pop().zip(Some(letters(argument)).filter(|all| all.len() == 1)?.pop())
            }
            _ => None,
        };
        let (calls, head) = (tokens.windows(4).filter_map(call).collect(), head(tokens, expr.as_ref()));
        Side { link, tokens: tokens.to_vec(), span: span_of(tokens), head, uses, dotted, calls, order }
    }

    pub fn name(&self) -> Option<&str> {
        self.head.as_ref().map(|head| head.name.as_str())
    }

    pub fn is_const(&self) -> bool {
        matches!(self.name(), Some("const" | "constant"))
    }

    pub fn follows(&self, comparison: Comparison) -> bool {
        self.link.as_ref().is_some_and(|link| link.tok == Tok::Compare(comparison))
    }
}

/// The names in a word. Only in LaTeX is each letter one.
fn letters(token: &Token) -> Vec<String> {
    match &token.tok {
        Tok::Word(word) if token.latex => word.chunks(1).map(joined).collect(),
        Tok::Word(word) => vec![joined(word)],
        _ => Vec::new(),
    }
}

fn head(tokens: &[Token], expr: Option<&Expr>) -> Option<Head> {
    let is_bold = matches!(tokens.first(), Some(Token { tok: Tok::Word(word), .. }) if word[0].vector);
    if let [name, open, inner @ .., Token { tok: Tok::Close(_), .. }] = tokens
        && open.is_bracket()
        && let ([own], Some(_)) = (&letters(name)[..], name.plain_name())
        && Function::named(own).is_none()
    {
        let argument = |tokens: &[Token]| match tokens {
            [word] | [word, Token { tok: Tok::Sign('\''), .. }] => {
                Some(letters(word)).filter(|it| it.len() == 1)?.pop()
            }
            _ => None,
        };
        let items = inner.split(|token| matches!(token.tok, Tok::Sign(',' | ';')));
        let arguments = items.map(argument).collect::<Option<_>>()?;
        return Some(Head { name: own.clone(), span: name.span, arguments, is_bold, shape: None });
    }
    let (name, _) = solved(expr?, Expr::number(1))?;
    let shape = expr.filter(|expr| expr.as_name().is_none()).cloned();
    Some(Head { name: name.as_name()?.into(), span: name.span, arguments: Vec::new(), is_bold, shape })
}

/// Where no equation gives the kinetic energy, the `T - V` of `L = T - V = …` only says what a Lagrangian is.
pub fn drop_general_forms(surveys: &mut [Survey], names: &Names) {
    let is_kinetic = |name: &str| matches!(name, "T" | "K");
    let heads = || surveys.iter().flat_map(|survey| survey.sides.first()?.name());
    if heads().any(is_kinetic) || names.declares("T") || names.declares("K") {
        return;
    }
    let is_general = |side: &Side| {
        side.uses.iter().any(|name| is_kinetic(name))
            && side.uses.iter().all(|name| matches!(&**name, "T" | "K" | "V" | "U"))
    };
    for survey in surveys.iter_mut().filter(|survey| survey.sides.len() > 2 && is_general(&survey.sides[1])) {
        survey.sides.remove(1);
    }
}

pub struct Survey<'a> {
    pub equation: &'a Equation,
    pub sides: Vec<Side>,
    /// As far as the survey can read it.
    pub scope: Scope,
    /// The highest power that a remainder such as `O(θ⁴)` leaves.
    pub order: Option<u8>,
    /// What keeps all of it from being read.
    pub problem: Option<Diagnostic>,
}

impl<'a> Survey<'a> {
    pub fn new(equation: &'a Equation, sources: &Sources, names: &Names) -> Survey<'a> {
        let mut survey = Survey { equation, sides: Vec::new(), scope: Scope::Always, order: None, problem: None };
        if !equation.prefix.is_empty() {
            let scope = Pass::new(sources, names, true).parse(&equation.prefix, |parser| parser.scope());
            survey.scope = scope.unwrap_or(Scope::Identically);
        }
        let (mut depth, mut link) = (0, None);
        let mut is_link = |token: &Token| {
            depth += token.depth_change();
            depth == 0 && matches!(token.tok, Tok::Compare(_))
        };
        let mut rest = &equation.tokens[..];
        loop {
            let (tokens, after) = rest.split_at(rest.iter().position(&mut is_link).unwrap_or(rest.len()));
            // Some repeat a sign after a line break.
            let is_repeated = tokens.is_empty()
                && link.as_ref().zip(after.first()).is_some_and(|(one, next): (&Token, _)| one.tok == next.tok);
            match survey.without_remainder(tokens, link.as_ref().or(after.first())) {
                _ if is_repeated => {}
                Ok(tokens) => survey.sides.push(Side::new(link, tokens, sources, names)),
                Err(error) => drop(survey.problem.get_or_insert(error)),
            }
            let Some((next, after)) = after.split_first() else { return survey };
            let is_exact = next.tok == Tok::Compare(Comparison::About) && survey.is_near();
            (link, rest) =
                (Some(if is_exact { next.with(Tok::Compare(Comparison::Equal)) } else { next.clone() }), after);
        }
    }

    pub fn is_near(&self) -> bool {
        match &self.scope {
            Scope::Solution(inner) => matches!(**inner, Scope::Near(..)),
            scope => matches!(scope, Scope::Near(..)),
        }
    }

    pub fn has_prefix(&self) -> bool {
        !self.equation.prefix.is_empty()
    }

    /// A side without its `+ O(…)`. `link` is a sign beside it.
    fn without_remainder<'t>(&mut self, tokens: &'t [Token], link: Option<&Token>) -> Result<&'t [Token]> {
        if let Some(link) = link.filter(|_| tokens.is_empty()) {
            refuse!(link.span, "a side of this is missing");
        }
        let mut depth = 0;
        let opener = tokens.iter().rposition(|token| {
            depth += token.depth_change();
            depth == 0
        });
        let (before, inner) = tokens.split_at(opener.unwrap_or(0));
        let ([rest @ .., Token { tok: Tok::Sign('+' | '-'), .. }, name], [open, inner @ .., _]) = (before, inner)
        else {
            return Ok(tokens);
        };
        if rest.is_empty()
            || open.tok != Tok::Open(Bracket::Round)
            || name.plain_name().is_none_or(|name| name != "O" && name != "o")
        {
            return Ok(tokens);
        } else if !self.is_near() {
            refuse!(name.span, "a series needs the state that it is taken about: put `lag: near {{ … }}:` before it");
        }
        let power = |term: &[Token]| match term {
            [Token { tok: Tok::Number(order), .. }] => order.parse::<u8>().ok(),
            [.., Token { tok: Tok::Sign('^'), .. }, _, Token { tok: Tok::Number(power), .. }, _] => power.parse().ok(),
            _ => Some(1).filter(|_| term.len() == 1),
        };
        self.order = inner
            .split(|token| token.tok == Tok::Sign(','))
            .map(power)
            .min()
            .flatten()
            .and_then(|n| n.checked_sub(u8::from(name.plain_name().is_some_and(|name| name == "O"))));
        Ok(rest)
    }
}
