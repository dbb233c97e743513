//! Words in a display: names, joins between equations, remarks and conditions.

use super::commands::{self, Role};
use super::pieces::{Piece, Rest, spelled, split};
use super::transcript::{After, Transcript, has_relation};
use crate::Span;
use crate::builtin::Function;

/// Words after which an equation need not hold everywhere.
const CONDITIONS: &[&str] = &["for", "if", "when", "whenever", "at", "on", "near", "provided", "assuming", "unless"];

impl Transcript {
    /// `\text` holds a name or a function where it is part of a formula. Elsewhere it parts two equations.
    pub fn words(&mut self, span: Span, words: &[Piece], rest: &mut Rest) {
        let span = words.last().map_or(span, |last| span.to(last.span));
        let text = spelled(words).replace(['{', '}'], "").replace("\\ ", " ").replace('~', " ");
        let lower = text.to_lowercase();
        let bare = lower.trim_matches(|c: char| !c.is_alphanumeric());
        let is_one_word = text.chars().all(char::is_alphanumeric);
        let next = rest.0.iter().find(|piece| !piece.is_blank() && !piece.is("&")).map_or("", Piece::word);
        let is_subject = self.after == After::Gap && !self.row_has_relation && commands::is_relation(next);
        let is_constant = ["const", "constant", "a constant", "cst", "cte", "konst"].contains(&bare);
        let follows_number =
            self.text.trim_end_matches(['\\', ',', ';', ' ', '~']).ends_with(|c: char| c.is_ascii_digit());
        let is_unit =
            follows_number && !is_join(bare) && text.trim().len() <= 5 && !text.contains('(') && !bare.is_empty();
        if (is_unit || next == "^") && !is_one_word {
            self.fault(span, "numbers have no units");
        } else if is_constant && self.after == After::Operator {
            self.put("\\text{const}", span);
        } else if self.after == After::Operator && !is_join(bare)
            || is_subject
            || is_one_word && is_symbol(&text, self.after, next)
        {
            match text.trim() {
                name if name.chars().all(char::is_alphanumeric) => self.put(&format!("\\mathrm{{{name}}}"), span),
                _ => self.fault(span, "these words stand in the place of a formula"),
            }
        } else if bare.split(|c: char| !c.is_alphabetic()).next().is_some_and(|first| CONDITIONS.contains(&first)) {
            self.condition(rest);
        } else {
            self.put(";", span);
        }
    }

    /// Upright letters are a name, unless they spell words that part two equations.
    pub fn upright(&mut self, command: &Piece, letters: &[Piece], rest: &mut Rest) {
        let text = spelled(letters).replace("\\ ", " ").replace('~', " ").replace("\\,", " ").replace("\\;", " ");
        let text = text.trim();
        if is_join(text)
            || text.contains(' ') && text.chars().all(|c| c.is_alphabetic() || c == ' ')
            || text.starts_with("const")
        {
            return self.words(command.span, letters, rest);
        }
        let span = letters.last().map_or(command.span, |last| command.span.to(last.span));
        self.fill(if command.is("\\operatorname") { "\\operatorname{#1}" } else { "\\mathrm{#1}" }, span, &[letters]);
    }

    /// Takes a bracket that has just opened if it holds a remark, or a condition as in `(x > 0)`.
    pub fn aside(&mut self, opener: &str, rest: &mut Rest) -> bool {
        let mut ahead = *rest;
        let Some(inner) = ahead.until(opener, if opener == "(" { ")" } else { "]" }) else { return false };
        let is_words = |pair: &[Piece]| {
            !pair[0].is("_") && !pair[0].is("{") && commands::role(pair[1].word()) == Some(Role::Words)
        };
        let has_words = inner.first().is_some_and(|first| is_words(&[Piece::fault(first.span, ""), first.clone()]))
            || inner.windows(2).any(is_words);
        if has_relation(inner)
            || has_words && spelled(inner).split(|c: char| !c.is_alphabetic()).any(|word| CONDITIONS.contains(&word))
        {
            self.condition(&mut Rest(&[]));
        } else if !has_words {
            return false;
        }
        *rest = ahead;
        true
    }

    /// After an equation, the rest of the row only says when that holds.
    pub fn condition(&mut self, rest: &mut Rest) {
        let start = self.rows.last().copied().unwrap_or(0);
        self.conditional.push(start..start);
        if self.row_has_relation {
            rest.0 = &rest.0[split(rest.0, "\\\\")[0].len()..];
        }
    }
}

fn is_symbol(word: &str, after: After, next: &str) -> bool {
    word.chars().count() == 1
        || Function::named(word).is_some()
        || next == "_"
        || after == After::Value && !is_join(word)
}

fn is_join(word: &str) -> bool {
    ["and", "or", "so", "hence", "thus", "where", "with", "while", "then"].contains(&word) || CONDITIONS.contains(&word)
}
