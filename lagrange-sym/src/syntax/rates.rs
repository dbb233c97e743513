//! Rewrites Leibniz's `dx/dt`, `d²x/dt²` and `d/dt` around one token, [`Tok::Rate`]. An independent variable takes the
//! place of `t` in them.

use super::letters::{Letter, joined};
use super::lexer::hidden;
use super::token::{Bracket, Tok, Token};
use crate::builtin::Name;
use crate::{Diagnostic, Span};

pub const NOT_BY_A_NAME: &str = "`d…/d…` is a derivative only by `t` or an `independent` variable; for a partial derivative, write `∂V/∂x` or `diff(V, x)`";

fn not_by_time(time: &str) -> String {
    if time != Name::Time.text() {
        return format!("`d…/d…` is a derivative only by `{time}` here; for a partial derivative, write `∂` or `diff`");
    }
    "`d…/d…` is a derivative only by `t`; for a partial derivative, write `∂V/∂x` or `diff(V, x)`, and for a variational problem, `independent x`".into()
}

/// The power `^2` or `^(2)` at the start of the tokens (else 1), and how many tokens it takes.
pub fn order_after(tokens: &[Token]) -> (u8, usize) {
    let first: Vec<&Tok> = tokens.iter().take(4).map(|token| &token.tok).collect();
    match first[..] {
        [Tok::Sign('^'), Tok::Number(order), ..] => order.parse().map_or((1, 0), |order| (order, 2)),
        [Tok::Sign('^'), Tok::Open(_), Tok::Number(order), Tok::Close(_)] => order.parse().map_or((1, 0), |n| (n, 4)),
        _ => (1, 0),
    }
}

/// How many letters spell `dt` at the start of this word. Only in LaTeX may others follow.
fn length_of_dt(token: &Token, time: &str) -> Option<usize> {
    let Tok::Word(word) = &token.tok else { return None };
    let length = if token.latex { 2 } else { word.len() };
    let letters = word.get(..length).filter(|letters| letters.iter().all(|letter| letter.dots == 0))?;
    (letters[0].is("d") && joined(&letters[1..]) == time).then_some(length)
}

/// Whether the tokens are a differential such as `dt`, or a power of one.
pub fn is_differential(tokens: &[Token]) -> bool {
    matches!(tokens.first(), Some(Token { tok: Tok::Word(word), .. }) if word.len() == 2 && word[0].is("d"))
        && tokens.len() == 1 + order_after(&tokens[1..]).1
}

fn word(letters: &[Letter], like: &Token) -> Option<Token> {
    let span = letters.first()?.span.to(letters.last()?.span);
    Some(Token { span, ..like.with(Tok::Word(letters.to_vec())) })
}

/// `declared` tells the model's names, so that `width/dt` stays a quotient where both are among them.
pub fn rewrite(tokens: &[Token], time: &str, declared: impl Fn(&str) -> bool) -> Vec<Token> {
    let has_dt = declared(&format!("d{time}"));
    let mut out: Vec<Token> = Vec::with_capacity(tokens.len());
    let mut rest = tokens;
    while let [token, after @ ..] = rest {
        rest = after;
        let Some(dt @ Token { tok: Tok::Word(letters), .. }) = after.first().filter(|_| token.tok == Tok::Sign('/'))
        else {
            out.push(token.clone());
            continue;
        };
        let Some(own) = length_of_dt(dt, time) else {
            let span = other_derivative(out.last(), token, dt, &declared);
            out.extend(span.map(|span| token.bad(Diagnostic::at(span, not_by_time(time)))));
            out.push(token.clone());
            continue;
        };
        let (order, length) = if letters.len() == own { order_after(&after[1..]) } else { (1, 0) };
        let Some((at, d)) = numerator(&out, order, |name| has_dt && declared(name)) else {
            if !has_dt && letters.len() == own {
                let q = if time == "x" { "y" } else { "x" };
                let message = format!(
                    "this `/d{time}` lacks its numerator: write `d{q}/d{time}`, `d²{q}/d{time}²` or `(d{q}/d{time})²`"
                );
                out.push(token.bad(Diagnostic::at(dt.span, message)));
            }
            out.push(token.clone());
            continue;
        };
        let mut operand = out.split_off(at);
        let head = operand.remove(0);
        let Tok::Word(head_letters) = &head.tok else { continue };
        if order > 1 {
            operand.drain(..order_after(&operand).1);
        }
        operand.splice(..0, word(&head_letters[d + 1..], &head));
        out.extend(word(&head_letters[..d], &head));
        let start = if d == 0 { head.span } else { head_letters[d].span };
        let spaced = if d == 0 { head.spaced } else { head_letters[d].spaced };
        let whole = Token { tok: Tok::Rate(order), span: start.to(after[length].span), spaced, latex: head.latex };
        rest = &after[1 + length..];
        if operand.is_empty() {
            out.push(whole);
            rest = if rest.first().is_some_and(|next| next.tok == Tok::Rate(0)) { &rest[1..] } else { rest };
        } else {
            out.extend(hidden([vec![whole.clone()], hidden(operand, &whole)].concat(), &whole));
        }
        out.extend(word(&letters[own..], dt));
    }
    out
}

/// Where a derivative by something else than the time stands, if these three tokens are part of one.
fn other_derivative(
    above: Option<&Token>,
    bar: &Token,
    below: &Token,
    declared: impl Fn(&str) -> bool,
) -> Option<Span> {
    // Only a `\frac` of differentials has no brackets around what it spans.
    if bar.latex && bar.span.contains(below.span) {
        return Some(bar.span);
    }
    let (Tok::Word(top), Tok::Word(bottom)) = (&above?.tok, &below.tok) else { return None };
    let leads_with_d = |word: &[Letter]| word[0].is("d") && !declared(&joined(word));
    let by = joined(&bottom[1..]);
    let is_derivative = leads_with_d(top) && leads_with_d(bottom) && (declared(&by) || by == Name::Time.text());
    is_derivative.then_some(above?.span.to(below.span))
}

/// The word that has the numerator's `d`, and that letter's place in it. A word that `is_dividend` has none.
fn numerator(tokens: &[Token], order: u8, is_dividend: impl Fn(&str) -> bool) -> Option<(usize, usize)> {
    let is_word = |at: usize| matches!(tokens[at].tok, Tok::Word(_));
    let power_ends =
        |end: usize| [2, 4].into_iter().find(|&n| end > n && order_after(&tokens[end - n..end]) == (order, n));
    let mut at = tokens.len();
    let bracketed = matches!(tokens.last()?.tok, Tok::Close(kind) if kind != Bracket::Curly)
        && !(order > 1 && power_ends(at).is_some());
    if bracketed {
        let mut depth = 0;
        at = tokens.iter().rposition(|token| {
            depth += i32::from(matches!(token.tok, Tok::Close(_))) - i32::from(matches!(token.tok, Tok::Open(_)));
            depth == 0
        })?;
    }
    if order > 1 {
        at -= usize::from(is_word(at.checked_sub(1)?));
        at -= power_ends(at)? + 1;
        let Tok::Word(word) = &tokens[at].tok else { return None };
        return word.last()?.is("d").then_some((at, word.len() - 1));
    }
    at = at.checked_sub(1)?;
    let Tok::Word(word) = &tokens[at].tok else { return None };
    if word.len() > 1 && is_dividend(&joined(word)) {
        return None;
    }
    let one_letter =
        word.len().checked_sub(2).filter(|&d| word[d].is("d") && (tokens[at].latex || word[d + 1].textbook));
    Some((at, one_letter.or_else(|| word.iter().position(|letter| letter.is("d")))?))
}
