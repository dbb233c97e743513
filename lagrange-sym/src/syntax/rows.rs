//! Tells the statements in one piece of LaTeX from what only lays them out.

use super::lexer::{check_repeated_sign, continues, has_comparison};
use super::token::{Bracket, Tok, Token};
use crate::Result;

/// A wide gap, which stands as a line break so far, sets off an equation's number or a further equation. Any other is layout.
fn without_gaps(tokens: Vec<Token>) -> Vec<Token> {
    let mut out: Vec<Token> = Vec::new();
    for row in tokens.split_inclusive(|token| token.tok == Tok::Row) {
        let (start, mut rest) = (out.len(), row);
        let mut comparisons = row.iter().filter(|token| matches!(token.tok, Tok::Compare(_))).count();
        let all = comparisons;
        while let [token, after @ ..] = rest {
            rest = after;
            let finished = out.len() > start
                && out.last().is_some_and(|last| !continues(last) && !matches!(last.tok, Tok::Open(_)));
            let inside =
                after.iter().skip(1).take_while(|token| matches!(token.tok, Tok::Number(_) | Tok::Sign('.'))).count();
            let ends = |from: usize| {
                after.iter().skip(from).take(3).all(|token| matches!(token.tok, Tok::Row | Tok::Sign('.' | ',')))
            };
            match (&token.tok, after.first().map(|next| &next.tok)) {
                (Tok::Newline, Some(Tok::Open(Bracket::Round))) if finished && inside > 0 && ends(inside + 2) => {
                    rest = &after[(inside + 2).min(after.len())..]
                }
                (Tok::Newline, Some(next)) if finished && (1..all).contains(&comparisons) && *next != Tok::Newline => {
                    out.extend((!continues(&after[0])).then(|| token.with(Tok::Row)));
                }
                (Tok::Newline, _) => {}
                _ => {
                    comparisons -= usize::from(matches!(token.tok, Tok::Compare(_)));
                    out.push(token.clone());
                }
            }
        }
    }
    out
}

/// Drops closing punctuation, and keeps a row break or a comma only where it starts a further statement.
pub fn rows(tokens: Vec<Token>) -> Result<Vec<Token>> {
    let tokens = without_gaps(tokens);
    let equations = has_comparison(&tokens);
    let mut out: Vec<Token> = Vec::new();
    let (mut depth, mut pending) = (0, None::<Token>);
    for token in tokens {
        match token.tok {
            Tok::Row => pending = Some(token),
            Tok::Sign(',' | ';' | '.') if depth == 0 && equations => pending = Some(token.with(Tok::Row)),
            _ => {
                pending.as_ref().map_or(Ok(()), |_| check_repeated_sign(out.last(), &token))?;
                let unfinished = out.last().is_none_or(continues);
                out.extend(pending.take().filter(|_| depth == 0 && !unfinished && !continues(&token)));
                depth += i32::from(matches!(token.tok, Tok::Open(_))) - i32::from(matches!(token.tok, Tok::Close(_)));
                out.push(token);
            }
        }
    }
    out.pop_if(|last| matches!(last.tok, Tok::Sign(',' | '.')));
    Ok(out)
}
