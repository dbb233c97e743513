//! Claims that come apart from their model, in a text of their own.

use super::ast::{Chain, Item, Statement};
use super::parser::Parser;
use super::statement::{KEYWORDS, SOFT_KEYWORDS};
use super::token::{Bracket, Tok};
use crate::source::refuse;
use crate::{Result, Span};

/// The statements that such a text may have beside its claims.
pub const HELPERS: &[&str] = &["expect", "let", "assume", "for", "functions"];

impl Parser<'_> {
    /// Whether the next statement is a claim without `expect`.
    pub fn at_bare_claim(&self) -> bool {
        let conserves = self.peek().is_word("conserved") && !self.names.knows("conserved");
        self.has_only_claims
            && !conserves
            && !HELPERS.iter().any(|word| self.peek().is_word(word))
            && !self.at_definition()
    }

    pub fn bare_claim(&mut self) -> Result<Item> {
        let is_keyword = KEYWORDS.iter().any(|word| self.peek().is_word(word) && !self.names.knows(word));
        let opens_block = self.ahead(1).tok == Tok::Open(Bracket::Curly);
        if is_keyword || opens_block && SOFT_KEYWORDS.iter().any(|word| self.peek().is_word(word)) {
            let span = self.peek().span;
            let word = self.written(span);
            refuse!(span, "`{word}` belongs in the model; beside claims there can be `let` and `assume`");
        }
        let (scope, chain) = self.scoped_claim()?;
        self.check_line_breaks(&chain)?;
        Ok(Item::Claim(scope, chain))
    }

    /// A line that begins with a sign continues the one before. Without `expect`, it may as well be the next claim.
    fn check_line_breaks(&self, chain: &Chain) -> Result<()> {
        for sides in chain.sides[1..].windows(2) {
            let next = sides[1].span;
            let stretch = Span { end: next.start.max(sides[0].span.start), ..sides[0].span };
            let Some((_, line)) = self.written(stretch).rsplit_once(['\n', '\r']) else { continue };
            let line = line.trim_start();
            if line.starts_with(['+', '-', '−', '–', '±', '∓']) {
                refuse!(
                    Span { start: stretch.end - line.len() as u32, ..next },
                    "this may be a claim of its own or continue the line before; write `expect` before each claim"
                );
            }
        }
        Ok(())
    }
}

/// Takes out the claims that stand in texts before this one, and gives their places.
pub fn take_claims(statements: &mut Vec<Statement>, file: u32) -> Vec<Span> {
    let mut taken = Vec::new();
    statements.retain_mut(|statement| match &mut statement.item {
        Item::Claim(..) if statement.span.file < file => {
            taken.push(statement.span);
            false
        }
        Item::Conserved { is_claimed, .. } if statement.span.file < file => {
            *is_claimed = false;
            true
        }
        Item::For(_, body) => {
            taken.extend(take_claims(body, file));
            true
        }
        _ => true,
    });
    taken
}
