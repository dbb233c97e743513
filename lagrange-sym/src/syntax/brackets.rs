//! Pairs the brackets. One without a partner becomes an error, so that those that remain are balanced.

use super::token::{Bracket, Tok, Token};
use crate::{Diagnostic, DiagnosticKind, limits};

struct Opened {
    position: usize,
    written: Bracket,
    /// Braces within a formula are Mathematica's list, and are read as square brackets.
    read: Bracket,
}

const NEVER_CLOSED: &str = "this bracket is never closed";

fn spoil(token: &mut Token, message: impl Into<String>) {
    *token = token.bad(Diagnostic::at(token.span, message));
}

pub fn pair(tokens: &mut [Token], text: &str) {
    let mut open: Vec<Opened> = Vec::new();
    for position in 0..tokens.len() {
        match tokens[position].tok {
            Tok::Open(_) if open.len() >= limits::NESTING => {
                let message = format!("brackets are nested past the limit of {}", limits::NESTING);
                let error = Diagnostic::at(tokens[position].span, message).of_kind(DiagnosticKind::Limit);
                tokens[position] = tokens[position].bad(error);
            }
            Tok::Open(written) => {
                let is_list = written == Bracket::Curly && begins_value(&tokens[..position], &open);
                let read = if is_list { Bracket::Square } else { written };
                while let Some(unclosed) = open.pop_if(|last| read == Bracket::Curly && last.read != Bracket::Curly) {
                    spoil(&mut tokens[unclosed.position], NEVER_CLOSED);
                }
                tokens[position].tok = Tok::Open(read);
                open.push(Opened { position, written, read });
            }
            Tok::Close(kind) => close(tokens, position, kind, &mut open, text),
            _ => {}
        }
    }
    open.into_iter().for_each(|unclosed| spoil(&mut tokens[unclosed.position], NEVER_CLOSED));
}

fn begins_value(before: &[Token], open: &[Opened]) -> bool {
    let in_formula = open.last().is_some_and(|last| last.read != Bracket::Curly);
    match before.last().map(|token| &token.tok) {
        Some(Tok::Compare(_) | Tok::Define) => true,
        Some(Tok::Sign(',') | Tok::Open(_)) => in_formula,
        _ => false,
    }
}

fn close(tokens: &mut [Token], position: usize, kind: Bracket, open: &mut Vec<Opened>, text: &str) {
    let is_visible = |kind: Bracket| matches!(kind, Bracket::Round | Bracket::Square);
    while let Some(unclosed) = open.pop_if(|last| is_visible(last.written) && !is_visible(kind)) {
        spoil(&mut tokens[unclosed.position], NEVER_CLOSED);
    }
    match open.pop_if(|last| last.written == kind || is_visible(last.read)) {
        Some(opener) if opener.written == kind => tokens[position].tok = Tok::Close(opener.read),
        Some(opener) => {
            let [first, last] = [opener.position, position].map(|at| tokens[at].span).map(|span| &text[span.range()]);
            spoil(&mut tokens[position], format!("the bracket `{first}` is closed by `{last}`"));
            tokens[opener.position].tok = tokens[position].tok.clone();
        }
        None => spoil(&mut tokens[position], "this closing bracket has no opening one"),
    }
}
