//! Text to tokens with matched brackets, and with line breaks only where they end a statement.

use super::ast::Comparison;
use super::latex;
use super::token::{Bracket, Tok, Token, letters};
use crate::source::{exceed, refuse};
use crate::{Diagnostic, Result, Span, limits};
use pest::Parser;
use pest::iterators::Pair;
use unicode_normalization::UnicodeNormalization;

#[derive(pest_derive::Parser)]
#[grammar = "syntax/tokens.pest"]
struct Grammar;

/// The macro puts these around the text of a string literal.
pub const QUOTE_START: char = '⟦';
pub const QUOTE_END: char = '⟧';

pub fn span_of(pair: &Pair<Rule>, file: u32) -> Span {
    Span { file, start: pair.as_span().start() as u32, end: pair.as_span().end() as u32 }
}

pub fn tokens(text: &str, file: u32) -> Result<Vec<Token>> {
    let pairs = Grammar::parse(Rule::text, text).map_err(|error| Diagnostic::new(error.to_string()))?;
    let mut out: Vec<Token> = Vec::new();
    let (mut end, mut quote, mut after_equation) = (0, None, false);
    for pair in pairs {
        let (span, written) = (span_of(&pair, file), pair.as_str());
        let here = Token { tok: Tok::End, span, spaced: span.start > end, latex: false };
        let follows_equation = std::mem::take(&mut after_equation);
        end = span.end;
        match pair.as_rule() {
            Rule::newline => out.push(here.with(Tok::Newline)),
            Rule::string => out.push(here.with(Tok::Text(written.trim_matches(['"', '“', '”']).into()))),
            Rule::ellipsis => out.push(here.with(Tok::Range { inclusive: written != ".." })),
            Rule::number => out.push(here.with(Tok::Number(written.replace('−', "-")))),
            Rule::raised => out.extend(raised(written, &here)),
            Rule::word if written.len() > limits::WORD => {
                exceed!(span, "this word passes the limit of {} bytes", limits::WORD)
            }
            Rule::word => out.push(here.with(Tok::Word(letters(written, span)))),
            Rule::math => {
                let inner = latex::translate(pair, file)?;
                after_equation = has_comparison(&inner);
                if follows_equation && after_equation && !inner.first().is_some_and(continues) {
                    out.push(here.with(Tok::Row));
                }
                out.extend(fragment(inner, &here));
            }
            Rule::symbol if written.starts_with(QUOTE_START) => quote = Some((out.len(), here)),
            Rule::symbol if written.starts_with(QUOTE_END) && quote.is_some() => {
                if let Some((first, opening)) = quote.take() {
                    let inner = out.split_off(first);
                    out.extend(fragment(inner, &Token { span: opening.span.to(span), ..opening }));
                }
            }
            Rule::symbol => out.push(here.with(symbol(written, span)?)),
            _ => {}
        }
    }
    check_brackets(&out, text)?;
    let mut out = join_lines(out)?;
    let last = out.iter().rfind(|token| token.tok != Tok::Newline);
    let span = last.map_or(Span { file, start: 0, end: 0 }, |token| token.span);
    out.push(Token { tok: Tok::End, span, spaced: true, latex: false });
    Ok(out)
}

pub fn has_comparison(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| matches!(token.tok, Tok::Compare(_)))
}

/// Whether a line or row that starts with this token belongs to the one before.
pub fn continues(token: &Token) -> bool {
    matches!(token.tok, Tok::Sign('+' | '-' | '*' | '/' | '^') | Tok::Compare(_))
}

/// An expression in LaTeX or a string is bracketed, so that it stays whole; anything more stands as it is.
fn fragment(mut inner: Vec<Token>, whole: &Token) -> Vec<Token> {
    let more = |token: &Token| matches!(token.tok, Tok::Compare(_) | Tok::Open(Bracket::Curly) | Tok::Text(_));
    let one_name = matches!(inner[..], [Token { tok: Tok::Word(_), .. }]);
    if let Some(first) = inner.first_mut() {
        first.spaced = true;
    }
    if inner.is_empty() || one_name || inner.iter().any(more) {
        return inner;
    }
    hidden(inner, whole)
}

/// The tokens in brackets that the user did not write.
pub fn hidden(inner: Vec<Token>, whole: &Token) -> Vec<Token> {
    let close = Token { spaced: false, ..whole.with(Tok::Close(Bracket::Hidden)) };
    [whole.with(Tok::Open(Bracket::Hidden))].into_iter().chain(inner).chain([close]).collect()
}

/// `²` as `^(2)`.
pub fn raised(written: &str, here: &Token) -> Vec<Token> {
    let plain: String = written.nfkd().collect();
    let size = plain.trim_start_matches(['−', '+']);
    let exponent = if size.contains('n') { Tok::Name(size.into(), 0) } else { Tok::Number(size.into()) };
    let sign = plain.starts_with('−').then(|| here.with(Tok::Sign('-')));
    [here.with(Tok::Sign('^'))]
        .into_iter()
        .chain(hidden(sign.into_iter().chain([here.with(exponent)]).collect(), here))
        .collect()
}

pub fn symbol(written: &str, span: Span) -> Result<Tok> {
    let plain: String = written.nfkd().collect();
    let first = written.chars().next().unwrap_or(' ');
    Ok(match written {
        "+" | "*" | "/" | "^" | "," | ";" | ":" | "." | "°" | "∂" | "√" | "|" => Tok::Sign(first),
        "-" | "−" | "–" | "‐" | "‑" | "‒" => Tok::Sign('-'),
        "·" | "⋅" | "×" | "∗" | "∙" | "•" => Tok::Sign('*'),
        "÷" | "∕" | "⁄" => Tok::Sign('/'),
        "**" => Tok::Sign('^'),
        "º" | "˚" => Tok::Sign('°'),
        "'" | "′" | "’" | "ʹ" | "ʼ" => Tok::Sign('\''),
        "″" => Tok::Sign('″'),
        "=" | "==" => Tok::Compare(Comparison::Equal),
        "~=" | "≈" | "≃" => Tok::Compare(Comparison::About),
        ">=" | "≥" | "⩾" => Tok::Compare(Comparison::AtLeast),
        "<=" | "≤" | "⩽" => Tok::Compare(Comparison::AtMost),
        ">" => Tok::Compare(Comparison::Above),
        "<" => Tok::Compare(Comparison::Below),
        "(" => Tok::Open(Bracket::Round),
        ")" => Tok::Close(Bracket::Round),
        "[" => Tok::Open(Bracket::Square),
        "]" => Tok::Close(Bracket::Square),
        "{" => Tok::Open(Bracket::Curly),
        "}" => Tok::Close(Bracket::Curly),
        _ if plain.contains('⁄') && !plain.ends_with('⁄') => Tok::Number(plain.replace('⁄', "/")),
        "\"" | "“" | "”" => refuse!(span, "this quotation mark is not closed"),
        "\\" => refuse!(span, "unexpected `\\`: LaTeX must stand between `$…$` or `\\[…\\]`"),
        "˙" | "¨" => refuse!(span, "this dot has come apart from its letter; write `dot(x)` or `ddot(x)`"),
        "\u{fffd}" | "\0" => {
            refuse!(span, "this is not text in UTF-8, or in UTF-16 with a byte-order mark; save it as UTF-8")
        }
        _ => refuse!(span, "unexpected character `{}`", written.escape_debug()),
    })
}

fn check_brackets(tokens: &[Token], text: &str) -> Result<()> {
    let shown = |token: &Token| &text[token.span.start as usize..token.span.end as usize];
    let mut open: Vec<(Bracket, &Token)> = Vec::new();
    for token in tokens {
        match (&token.tok, open.last()) {
            (Tok::Open(Bracket::Curly), Some(&(kind, _))) if kind != Bracket::Curly => break,
            (Tok::Open(_), _) if open.len() >= limits::NESTING => {
                exceed!(token.span, "brackets are nested past the limit of {}", limits::NESTING)
            }
            (Tok::Open(kind), _) => open.push((*kind, token)),
            (Tok::Close(kind), Some((opened, _))) if kind == opened => drop(open.pop()),
            (Tok::Close(Bracket::Hidden | Bracket::Curly), Some((Bracket::Round | Bracket::Square, _))) => break,
            (Tok::Close(_), Some((Bracket::Round | Bracket::Square, opener))) => {
                refuse!(token.span, "the bracket `{}` is closed by `{}`", shown(opener), shown(token))
            }
            (Tok::Close(_), _) => refuse!(token.span, "this closing bracket has no opening one"),
            _ => {}
        }
    }
    match open.last() {
        Some((_, opener)) => refuse!(opener.span, "this bracket is never closed"),
        None => Ok(()),
    }
}

/// Some books repeat a sign after a line break, and mean it once.
pub fn check_repeated_sign(before: Option<&Token>, after: &Token) -> Result<()> {
    if after.tok == Tok::Sign('-') && before.is_some_and(|before| before.tok == after.tok) {
        refuse!(after.span, "a `-` on both sides of a line break is ambiguous: write it once, or write `+`");
    }
    Ok(())
}

fn join_lines(tokens: Vec<Token>) -> Result<Vec<Token>> {
    let mut out: Vec<Token> = Vec::with_capacity(tokens.len());
    let (mut depth, mut line_break) = (0, None);
    for mut token in tokens {
        if token.tok == Tok::Newline {
            line_break.get_or_insert(token);
            continue;
        }
        if let Some(line_break) = line_break.take() {
            let unfinished = out.last().is_some_and(|last| continues(last) || last.tok == Tok::Sign(':'));
            token.spaced = true;
            check_repeated_sign(out.last(), &token)?;
            if depth == 0 && !unfinished && !continues(&token) && token.tok != Tok::Open(Bracket::Curly) {
                out.push(line_break);
            }
        }
        match token.tok {
            Tok::Open(kind) if kind != Bracket::Curly => depth += 1,
            Tok::Close(kind) if kind != Bracket::Curly => depth -= 1,
            _ => {}
        }
        out.push(token);
    }
    Ok(out)
}
