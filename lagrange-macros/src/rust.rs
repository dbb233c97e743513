//! Rust that has no meaning in a model, or another one than its author has in mind.

use proc_macro2::{Delimiter, TokenTree};

fn is(token: Option<&TokenTree>, text: &str) -> bool {
    token.is_some_and(|token| !matches!(token, TokenTree::Group(_)) && token.to_string() == text)
}

fn is_block(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

/// Whether a block follows in this statement. Without one, `if` and `match` are names like any other.
fn has_block(after: &[TokenTree]) -> bool {
    let is_operand = matches!(after.first(), Some(TokenTree::Ident(_) | TokenTree::Literal(_) | TokenTree::Group(_)));
    let mut statement = after.iter().take_while(|token| !is(Some(token), ",") && !is(Some(token), ";"));
    is_operand && statement.any(is_block)
}

/// After a `|` that begins a value. `|x| - 1` and `|x|*k` are absolute values, and `|x| k*x` would be one too.
fn is_closure(after: &[TokenTree]) -> bool {
    match after {
        [TokenTree::Ident(_), bar, body, ..] if is(Some(bar), "|") => !matches!(body, TokenTree::Punct(_)),
        [TokenTree::Ident(_), next, ..] => is(Some(next), ",") || is(Some(next), ":"),
        _ => false,
    }
}

/// What is wrong with the token at this position, if it begins such Rust.
pub fn objection(tokens: &[TokenTree], position: usize) -> Option<&'static str> {
    let (before, after) = (&tokens[..position], &tokens[position + 1..]);
    if matches!(tokens[position], TokenTree::Group(_)) {
        return None;
    }
    let begins_value = is(before.last(), "=") || is(before.last(), "move");
    Some(match tokens[position].to_string().as_str() {
        ":" if is(after.first(), ":") => {
            "a model has no Rust paths; write `cos(x)` and `pi`, or bind the value with `let` first"
        }
        "as" if is(after.first(), "f64") => "a model has no casts; bind the value as an `f64` with `let` first",
        "#" => "in the macro a comment starts with `//`, and attributes go before `struct`",
        "if" | "match" if has_block(after) => {
            "a model has no `if` or `match`; write a force that switches with `min`, `max` or `sign`, and choose a parameter's value before the macro"
        }
        "|" if begins_value && is_closure(after) => {
            "a model has no closures; define a function as `let f(s) = …`, or write `abs(x)` for an absolute value"
        }
        _ => return None,
    })
}
