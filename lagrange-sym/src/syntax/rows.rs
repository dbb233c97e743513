//! Tells the statements in one piece of LaTeX from what only lays them out.

use super::ast::Comparison;
use super::lexer::{check_repeated_sign, continues, has_comparison};
use super::token::{Bracket, Tok, Token};
use crate::source::refuse;
use crate::{Result, Span};

/// The tokens between two breaks, and what the break before them consists of.
#[derive(Default)]
struct Cell {
    tokens: Vec<Token>,
    /// The last token of the break.
    after: Option<Token>,
    new_row: bool,
    punctuated: bool,
    /// Whether the break has an `&` in this cell's row.
    aligned: bool,
    in_brackets: bool,
}

impl Cell {
    fn is_remark(&self) -> bool {
        self.tokens.first().is_some_and(|first| first.tok == Tok::Remark)
    }

    /// Whether this is an equation's number, such as `(7.11)`.
    fn is_number(&self) -> bool {
        let is_digits = |token: &Token| matches!(token.tok, Tok::Number(_) | Tok::Sign('.'));
        matches!(&self.tokens[..], [open, inner @ .., close] if open.tok == Tok::Open(Bracket::Round)
            && close.tok == Tok::Close(Bracket::Round) && !inner.is_empty() && inner.iter().all(is_digits))
    }
}

/// A wide gap stands as a line break so far.
fn cells(tokens: Vec<Token>) -> Vec<Cell> {
    let equations = has_comparison(&tokens);
    // A bracket without a partner must not swallow the rows after it.
    let is_balanced = tokens.iter().map(Token::depth_change).sum::<i32>() == 0;
    let (mut cells, mut cell, mut depth) = (Vec::new(), Cell::default(), 0);
    for token in tokens {
        if token.tok == Tok::Row && !is_balanced {
            depth = 0;
        }
        let punctuation = matches!(token.tok, Tok::Sign(',' | ';' | '.')) && depth == 0 && equations;
        let is_break = punctuation || matches!(token.tok, Tok::Row | Tok::Newline | Tok::Sign('&'));
        if !cell.tokens.is_empty() && (is_break || token.tok == Tok::Remark || cell.is_remark()) {
            cells.push(std::mem::replace(&mut cell, Cell { in_brackets: depth > 0, ..Cell::default() }));
        }
        if is_break {
            cell.new_row |= token.tok == Tok::Row;
            cell.punctuated |= punctuation;
            cell.aligned = token.tok == Tok::Sign('&') || cell.aligned && token.tok != Tok::Row;
            cell.after = Some(token);
        } else {
            depth += token.depth_change();
            cell.tokens.push(token);
        }
    }
    cell.tokens.pop_if(|last| matches!(last.tok, Tok::Sign(',' | '.')));
    cells.extend((!cell.tokens.is_empty()).then_some(cell));
    cells
}

/// Drops remarks and equations' numbers from the end of a row.
fn without_asides(row: &mut Vec<Cell>) -> Result<()> {
    let is_aside = |cell: &Cell| cell.is_remark() || cell.is_number() && !cell.new_row;
    while let [.., before, last] = &row[..]
        && is_aside(last)
        && !before.tokens.last().is_some_and(|token| continues(token) || matches!(token.tok, Tok::Open(_)))
    {
        row.pop();
    }
    if row.iter().all(Cell::is_remark) {
        row.clear();
    }
    match row.iter().find(|cell| cell.is_remark()) {
        Some(remark) => refuse!(
            remark.tokens[0].span,
            "words are read only as a remark at the end of a row; take these away with what belongs to them, and write a condition as `expect given {{ … }}:`"
        ),
        None => Ok(()),
    }
}

/// Where a cell's first comparison stands.
#[derive(Clone, Copy, PartialEq)]
enum Relation {
    /// Beside an `&`.
    Aligned,
    Loose,
}

/// For each cell, the first comparison from there to the end of the row or the next punctuation.
fn relations(row: &[Cell]) -> Vec<Option<Relation>> {
    let mut found = vec![None; row.len()];
    for (k, cell) in row.iter().enumerate().rev() {
        let next = row.get(k + 1);
        found[k] = match cell.tokens.iter().position(|token| matches!(token.tok, Tok::Compare(_))) {
            Some(0) if cell.aligned => Some(Relation::Aligned),
            Some(at) if at + 1 == cell.tokens.len() && next.is_some_and(|next| next.aligned) => Some(Relation::Aligned),
            Some(_) => Some(Relation::Loose),
            None => next.filter(|next| !next.punctuated).and_then(|_| found[k + 1]),
        };
    }
    found
}

pub fn signed_equation<T>(sign: Span) -> Result<T> {
    refuse!(
        sign,
        "this sign is ambiguous: put a `,` before it if a further equation begins here, or join it to the formula before if that goes on"
    )
}

/// Whether a cell that follows a finished formula begins a further statement. `before` is the comparison of the
/// statement so far, and `own` the one that lies ahead.
fn begins_statement(cell: &Cell, before: Option<Relation>, own: Option<Relation>) -> Result<bool> {
    let first = &cell.tokens[0];
    let two_equations = before.is_some() && own.is_some();
    if !continues(first) {
        return Ok(cell.new_row || cell.punctuated || two_equations);
    }
    if !two_equations || !matches!(first.tok, Tok::Sign('+' | '-' | '±' | '∓')) {
        return Ok(false);
    }
    let indented = cell.new_row && cell.aligned;
    match own {
        Some(Relation::Loose) if indented && before == Some(Relation::Aligned) && !cell.punctuated => Ok(false),
        Some(Relation::Aligned) if !indented => Ok(true),
        _ if cell.punctuated => Ok(true),
        _ => signed_equation(first.span),
    }
}

/// Drops the layout, and leaves a [`Tok::Row`] where a further statement begins. What is in doubt spoils its statement.
pub fn rows(tokens: Vec<Token>) -> Vec<Token> {
    let (mut out, mut before): (Vec<Token>, Option<Relation>) = (Vec::new(), None);
    let mut cells = cells(tokens).into_iter().peekable();
    while let Some(first) = cells.next() {
        let mut row: Vec<Cell> =
            [first].into_iter().chain(std::iter::from_fn(|| cells.next_if(|cell| !cell.new_row))).collect();
        let mut error = without_asides(&mut row).err();
        for (own, cell) in relations(&row).into_iter().zip(row) {
            if cell.new_row || cell.punctuated {
                error = error.or(check_repeated_sign(out.last(), &cell.tokens[0]).err());
            }
            // A row with an equation of its own does not finish one that has broken off.
            let stands_alone = cell.new_row && before.is_some() && !continues(&cell.tokens[0]);
            let finished = !cell.in_brackets
                && out.last().is_some_and(|last| match last.tok {
                    Tok::Compare(Comparison::Equal | Comparison::About) => false,
                    Tok::Compare(_) => stands_alone && own.is_some(),
                    _ => !continues(last) || stands_alone && own == Some(Relation::Aligned),
                });
            match if finished { begins_statement(&cell, before, own) } else { Ok(false) } {
                Ok(true) => {
                    out.extend(cell.after.map(|token| token.with(Tok::Row)));
                    before = None;
                }
                begins => error = error.or(begins.err()),
            }
            out.extend(error.take().map(|error| cell.tokens[0].bad(error)));
            before = own.filter(|_| has_comparison(&cell.tokens)).or(before);
            out.extend(cell.tokens);
        }
    }
    out
}
