//! The letters of a word, and the name that they spell.

use super::greek;
use crate::Span;
use crate::builtin::Name;
use unicode_normalization::UnicodeNormalization;

/// Shapes of one letter spell one name, so a model that has two of them may mean two things.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Shape {
    #[default]
    Plain,
    /// `ϑ` or `\varphi`.
    Variant,
    /// `ℓ`, `\mathcal E`, and the other ornate alphabets.
    Script,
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
    /// Set by `\operatorname`, as only a function is.
    pub operator: bool,
    pub shape: Shape,
    pub spaced: bool,
    pub span: Span,
}

impl Letter {
    pub fn is(&self, text: &str) -> bool {
        self.text == text && self.subscript.is_empty() && self.dots == 0
    }

    pub fn is_greek(&self) -> bool {
        greek::letter(&self.text).is_some()
    }

    /// The same letter with its dots as an accent, as in `ö` or `ż`, if some alphabet has that.
    pub fn accented(&self) -> Option<Letter> {
        let mark = match self.dots {
            1 => '\u{307}',
            2 => '\u{308}',
            _ => return None,
        };
        let text: String = self.text.chars().chain([mark]).nfc().collect();
        let is_letter = self.textbook && text.chars().count() == 1 && text.chars().all(|c| c < '\u{250}');
        is_letter.then(|| Letter { text, dots: 0, textbook: false, ..self.clone() })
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

pub fn with_accents(letters: &[Letter]) -> Vec<Letter> {
    letters.iter().map(|letter| letter.accented().unwrap_or_else(|| letter.clone())).collect()
}

/// Unicode's compatibility decomposition, except where that would lose what the letter means.
fn folded(written: char) -> Vec<char> {
    match written {
        'ℒ' | '𝓛' => Name::ScriptL.text().chars().collect(),
        'ℯ' | 'ⅇ' => Name::Euler.text().chars().collect(),
        'ϖ' | '𝜛' | '𝛡' | '𝝕' | '𝞏' | '𝟉' => vec!['ϖ'],
        _ => written.nfkd().collect(),
    }
}

fn shape(written: char) -> Shape {
    match written {
        'ℒ' | '𝓛' | 'ℯ' | 'ⅇ' | 'ⅆ' | 'ℎ' | 'ℏ' | '\u{2126}' | '\u{212a}' | '\u{212b}' => Shape::Plain,
        'ϐ' | 'ϑ' | 'ϕ' | 'ϰ' | 'ϱ' | 'ϵ' | 'ς' | 'ɸ' | '𝜍' | '𝜖'..='𝜚' => Shape::Variant,
        '\u{2100}'..='\u{214f}' | '\u{1d49c}'..='\u{1d59f}' => Shape::Script,
        _ => Shape::Plain,
    }
}

fn is_bold(written: char) -> bool {
    matches!(written, '𝐀'..='𝐳' | '𝑨'..='𝒛' | '𝚨'..='𝛡' | '𝜜'..='𝝕')
}

/// Each character with its place. Mathematica's `\[Theta]` is one.
fn characters(word: &str) -> impl Iterator<Item = (usize, usize, char)> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let rest = &word[start..];
        let escape = rest.strip_prefix("\\[").and_then(|rest| rest.split_once(']')).map(|parts| parts.0);
        let (length, letter) = match escape {
            Some(name) => (name.len() + 3, greek::escaped(name)?),
            None => rest.chars().next().map(|c| (c.len_utf8(), c))?,
        };
        start += length;
        Some((start - length, start, letter))
    })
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
    for (start, end, written) in characters(stem) {
        let place = Span { start: span.start + start as u32, end: span.start + end as u32, ..span };
        let lowered = matches!(written, '₀'..='ₜ' | 'ᵢ'..='ᵪ' | 'ⱼ');
        for c in folded(written) {
            let text = greek::name(c).map_or_else(|| c.to_string(), String::from);
            match letters.last_mut() {
                // The accent of `x_höhe` is no dot on the `x`.
                Some(last) if after_underscore && c != '_' && written.is_alphabetic() => last.subscript += &text,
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
                    let (textbook, vector) = (greek::name(c).is_some(), is_bold(written));
                    letters.push(Letter { text, textbook, vector, span: place, ..Letter::default() });
                }
            }
        }
        if let Some(last) = letters.last_mut() {
            last.span.end = place.end;
            if shape(written) != Shape::Plain {
                last.shape = shape(written);
            }
        }
    }
    if let Some(last) = letters.last_mut() {
        last.dots = last.dots.saturating_add(dots);
        last.span.end = span.end;
    }
    letters
}
