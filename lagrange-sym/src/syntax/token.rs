//! The tokens that all notations share.

use super::ast::Comparison;
use super::greek;
use crate::Span;
use unicode_normalization::UnicodeNormalization;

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
    /// One of `+ - * / ^ , ; : . ' ° ∂ √ |`.
    Sign(char),
    Compare(Comparison),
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

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Letter {
    /// A Greek letter is spelled out.
    pub text: String,
    pub subscript: String,
    pub dots: u8,
    /// Greek, dotted or with a printed subscript: beside it, each letter is a symbol.
    pub textbook: bool,
    /// With an arrow, or in bold.
    pub vector: bool,
    pub spaced: bool,
    pub span: Span,
}

impl Letter {
    pub fn is(&self, text: &str) -> bool {
        self.text == text && self.subscript.is_empty() && self.dots == 0
    }
}

/// The one name that these letters spell: `θ₁` and `theta_1` are both `theta1`.
pub fn joined(letters: &[Letter]) -> String {
    let mut name = String::new();
    for Letter { text, subscript, .. } in letters {
        name += text;
        if subscript.starts_with(|c: char| !c.is_ascii_digit()) {
            name.push('_');
        }
        name += subscript;
    }
    if name.is_ascii() { name } else { name.nfc().collect() }
}

/// Reads a word, which starts with a letter.
pub fn letters(word: &str, span: Span) -> Vec<Letter> {
    let (stem, dots) = match (word.strip_suffix("_dot"), word.strip_suffix("_ddot")) {
        (Some(stem), _) => (stem, 1),
        (_, Some(stem)) => (stem, 2),
        _ => (word, 0),
    };
    let mut letters: Vec<Letter> = Vec::new();
    let mut after_underscore = false;
    for (offset, written) in stem.char_indices() {
        let start = span.start + offset as u32;
        let lowered = matches!(written, '₀'..='ₜ' | 'ᵢ'..='ᵪ' | 'ⱼ');
        let plain: Vec<char> = if matches!(written, 'ℒ' | '𝓛') { vec!['ℒ'] } else { written.nfkd().collect() };
        for c in plain {
            let text = greek::name(c).map_or_else(|| c.to_string(), String::from);
            match letters.last_mut() {
                Some(last) if matches!(c, '\u{307}' | '\u{308}' | '\u{20db}') => {
                    let more = if c == '\u{20db}' { 3 } else { c as u32 - 0x306 };
                    last.dots = last.dots.saturating_add(more as u8);
                    last.textbook = true;
                }
                Some(last) if c == '_' => {
                    after_underscore = true;
                    last.subscript += if last.subscript.is_empty() { "" } else { "_" };
                }
                Some(last) if lowered || c.is_ascii_digit() => {
                    after_underscore &= !last.subscript.is_empty();
                    last.subscript += &text;
                    last.textbook |= lowered;
                }
                Some(last) if after_underscore => last.subscript += &text,
                Some(last) if !c.is_alphabetic() => last.text.push(c),
                _ => {
                    let textbook = greek::name(c).is_some();
                    letters.push(Letter { text, textbook, span: Span { start, ..span }, ..Letter::default() });
                }
            }
        }
        if let Some(last) = letters.last_mut() {
            last.span.end = start + written.len_utf8() as u32;
        }
    }
    if let Some(last) = letters.last_mut() {
        last.dots = last.dots.saturating_add(dots);
        last.span.end = span.end;
    }
    letters
}
