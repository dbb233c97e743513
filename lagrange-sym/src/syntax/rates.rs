//! Rewrites Leibniz's `dx/dt`, `d²x/dt²` and `d/dt` around one token, [`Tok::Rate`].

use super::letters::{Letter, joined};
use super::lexer::hidden;
use super::token::{Bracket, Tok, Token};
use crate::Diagnostic;

pub const NOT_BY_TIME: &str =
    "`d…/d…` is a derivative only by `t`; for a partial derivative, write `∂V/∂x` or `diff(V, x)`";

/// The power `^2` or `^(2)` at the start of the tokens (else 1), and how many tokens it takes.
pub fn order_after(tokens: &[Token]) -> (u8, usize) {
    let first: Vec<&Tok> = tokens.iter().take(4).map(|token| &token.tok).collect();
    match first[..] {
        [Tok::Sign('^'), Tok::Number(order), ..] => order.parse().map_or((1, 0), |order| (order, 2)),
        [Tok::Sign('^'), Tok::Open(_), Tok::Number(order), Tok::Close(_)] => order.parse().map_or((1, 0), |n| (n, 4)),
        _ => (1, 0),
    }
}

fn starts_with_dt(token: &Token) -> bool {
    matches!(&token.tok, Tok::Word(word) if word.len() >= 2 && word[0].is("d") && word[1].is("t") && (word.len() == 2 || token.latex))
}

/// Whether the tokens are `dt`, or a power of it.
pub fn is_dt(tokens: &[Token]) -> bool {
    tokens.first().is_some_and(|first| first.plain_name().as_deref() == Some("dt"))
        && tokens.len() == 1 + order_after(&tokens[1..]).1
}

fn word(letters: &[Letter], like: &Token) -> Option<Token> {
    let span = letters.first()?.span.to(letters.last()?.span);
    Some(Token { span, ..like.with(Tok::Word(letters.to_vec())) })
}

/// `declared` tells the model's names, so that `width/dt` stays a quotient where both are among them.
pub fn rewrite(tokens: &[Token], declared: impl Fn(&str) -> bool) -> Vec<Token> {
    let mut out: Vec<Token> = Vec::with_capacity(tokens.len());
    let mut rest = tokens;
    while let [token, after @ ..] = rest {
        rest = after;
        let Some(dt @ Token { tok: Tok::Word(letters), .. }) =
            after.first().filter(|next| token.tok == Tok::Sign('/') && starts_with_dt(next))
        else {
            let differential = |token: Option<&Token>| matches!(token, Some(Token { tok: Tok::Word(word), .. }) if word.len() > 1 && word[0].is("d") && !declared(&joined(word)) && declared(&joined(&word[1..])));
            let leads_with_d = matches!(out.last(), Some(Token { tok: Tok::Word(word), .. }) if word[0].is("d") && !declared(&joined(word)));
            if token.tok == Tok::Sign('/') && leads_with_d && differential(after.first()) {
                out.push(token.bad(Diagnostic::at(out[out.len() - 1].span.to(after[0].span), NOT_BY_TIME)));
            }
            out.push(token.clone());
            continue;
        };
        let (order, length) = if letters.len() == 2 { order_after(&after[1..]) } else { (1, 0) };
        let Some((at, d)) = numerator(&out, order, &declared) else {
            if !declared("dt") && letters.len() == 2 {
                let message = "this `/dt` lacks its numerator: write `dx/dt`, `d²x/dt²` or `(dx/dt)²`";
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
        out.extend(word(&letters[2..], dt));
    }
    out
}

/// The word that has the numerator's `d`, and that letter's place in it.
fn numerator(tokens: &[Token], order: u8, declared: &impl Fn(&str) -> bool) -> Option<(usize, usize)> {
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
    if word.len() > 1 && declared("dt") && declared(&joined(word)) {
        return None;
    }
    let one_letter =
        word.len().checked_sub(2).filter(|&d| word[d].is("d") && (tokens[at].latex || word[d + 1].textbook));
    Some((at, one_letter.or_else(|| word.iter().position(|letter| letter.is("d")))?))
}
