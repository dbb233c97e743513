//! The tokens that all notations share.

use super::ast::Comparison;
use super::letters::{Letter, joined};
use crate::{Diagnostic, Span, limits};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bracket {
    Round,
    Square,
    /// Of a block.
    Curly,
    /// LaTeX's braces, and those that the translation adds.
    Hidden,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Tok {
    Number(String),
    /// Letters that may yet be split into several names.
    Word(Vec<Letter>),
    /// One name, with the number of its dots.
    Name(String, u8),
    Text(String),
    /// One of `+ - ± ∓ * / ^ , ; : . ' ° ∂ √ | & $ →`.
    /// A document also has `đ` for the `d` of dA/dB, and `@` for `|_`.
    Sign(char),
    Compare(Comparison),
    /// `:=`
    Define,
    /// `...`, or the ambiguous `..`.
    Range {
        inclusive: bool,
    },
    Open(Bracket),
    Close(Bracket),
    /// The operator `d/dt`, of this order.
    Rate(u8),
    Newline,
    /// A further equation in the same LaTeX.
    Row,
    /// Words within LaTeX.
    Remark,
    /// What could not be read. It spoils the statement that it stands in.
    Bad(Box<Diagnostic>),
    End,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub tok: Tok,
    pub span: Span,
    /// Whether white space comes before it.
    pub spaced: bool,
    pub latex: bool,
}

impl Token {
    /// Another token at the same place.
    pub fn with(&self, tok: Tok) -> Token {
        Token { tok, span: self.span, spaced: self.spaced, latex: self.latex }
    }

    pub fn bad(&self, error: Diagnostic) -> Token {
        self.with(Tok::Bad(Box::new(error)))
    }

    /// Whether it opens a bracket that shows in print.
    pub fn is_bracket(&self) -> bool {
        matches!(self.tok, Tok::Open(Bracket::Round | Bracket::Square))
    }

    pub fn depth_change(&self) -> i32 {
        i32::from(matches!(self.tok, Tok::Open(_))) - i32::from(matches!(self.tok, Tok::Close(_)))
    }

    /// The name, if this is a word or name without dots.
    pub fn plain_name(&self) -> Option<String> {
        match &self.tok {
            Tok::Word(letters) if letters.iter().all(|letter| letter.dots == 0) => Some(joined(letters)),
            Tok::Name(name, 0) => Some(name.clone()),
            _ => None,
        }
    }

    pub fn is_word(&self, word: &str) -> bool {
        !self.latex && self.plain_name().is_some_and(|name| name == word)
    }
}

/// Appends a token, running letters together into one word.
pub fn append(out: &mut Vec<Token>, mut token: Token) {
    if let Tok::Word(more) = &mut token.tok {
        more[0].spaced = token.spaced;
        if let Some(Token { tok: Tok::Word(word), span, .. }) = out.last_mut()
            && word.len() < limits::WORD
        {
            word.append(more);
            *span = span.to(token.span);
            return;
        }
    }
    out.push(token);
}

pub fn only_letter(tokens: &mut [Token]) -> Option<&mut Letter> {
    match tokens {
        [Token { tok: Tok::Word(word), .. }] if word.len() == 1 => word.first_mut(),
        _ => None,
    }
}

pub fn is_one_bracket(tokens: &[Token]) -> bool {
    let mut depth = 0;
    let closer = tokens.iter().position(|token| {
        depth += token.depth_change();
        depth == 0
    });
    closer.is_some_and(|closer| closer + 1 == tokens.len() && tokens[0].is_bracket())
}

/// Whether the tokens are one letter to the power of one number.
pub fn is_power_of_letter(tokens: &[Token]) -> bool {
    let toks: Vec<&Tok> = tokens.iter().take(6).map(|token| &token.tok).collect();
    matches!(toks[..], [Tok::Word(word), Tok::Sign('^'), Tok::Open(_), Tok::Number(_), Tok::Close(_)] if word.len() == 1)
}
