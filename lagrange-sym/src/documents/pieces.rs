//! TeX's own tokens: a command, a character or a space.

use crate::Span;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// A command or a character.
    Text,
    /// A command that `\let` has saved from being redefined.
    Primitive,
    Space,
    /// An empty line.
    Paragraph,
    /// What follows `% lag:`.
    Directive,
    /// What could not be expanded. Its text is the cause.
    Fault,
    /// The same for a macro that never ends.
    Runaway,
}

#[derive(Clone, Debug)]
pub struct Piece {
    pub kind: Kind,
    pub text: Rc<str>,
    /// A piece from a macro's body has the place of the call.
    pub span: Span,
}

impl Piece {
    pub fn fault(span: Span, cause: impl Into<Rc<str>>) -> Piece {
        Piece { kind: Kind::Fault, text: cause.into(), span }
    }

    /// The command with its backslash, or the character. Anything else has none.
    pub fn word(&self) -> &str {
        if matches!(self.kind, Kind::Text | Kind::Primitive) { &self.text } else { "" }
    }

    pub fn is(&self, word: &str) -> bool {
        self.word() == word
    }

    pub fn is_blank(&self) -> bool {
        matches!(self.kind, Kind::Space | Kind::Paragraph)
    }

    pub fn depth_change(&self) -> i32 {
        i32::from(self.is("{")) - i32::from(self.is("}"))
    }
}

pub fn spelled(pieces: &[Piece]) -> String {
    pieces.iter().map(|piece| if piece.is_blank() { " " } else { piece.word() }).collect()
}

/// The statements of a comment that is meant for us, given the text after its opening mark.
pub fn directive(comment: &str) -> Option<&str> {
    let comment = comment.trim_start_matches(|c: char| c == '%' || c.is_whitespace());
    let rest = comment.get(3..).filter(|_| comment[..3].eq_ignore_ascii_case("lag"))?;
    rest.trim_start().strip_prefix(':')
}

/// Cuts a stretch of a text into pieces.
pub struct Cursor {
    text: Rc<str>,
    pub rest: Span,
    /// Whether each line begins with the `>` of a quotation in Markdown.
    pub is_quoted: bool,
}

impl Cursor {
    pub fn new(text: Rc<str>, rest: Span) -> Cursor {
        Cursor { text, rest, is_quoted: false }
    }

    fn ahead(&self) -> &str {
        &self.text[self.rest.range()]
    }

    fn take(&mut self, kind: Kind, length: usize) -> Piece {
        let span = Span { end: self.rest.start + length as u32, ..self.rest };
        self.rest.start = span.end;
        Piece { kind, text: self.text[span.range()].into(), span }
    }

    /// Passes over all up to and including this text, whatever it holds.
    pub fn skip_past(&mut self, end: &str) {
        self.rest.start += self.ahead().find(end).map_or(self.ahead().len(), |at| at + end.len()) as u32;
    }

    /// Passes over the `|…|` after `\verb`.
    pub fn skip_verbatim(&mut self) {
        let line = self.ahead().lines().next().unwrap_or("");
        let text = line.trim_start_matches('*');
        let Some(mark) = text.chars().next() else { return };
        let inner = &text[mark.len_utf8()..];
        let closer = if mark == '{' { '}' } else { mark };
        let after = inner.split_once(closer).map_or(text, |parts| parts.1);
        self.rest.start += (line.len() - after.len()) as u32;
    }

    fn blank(&mut self) -> Piece {
        let (ahead, mut is_margin) = (self.ahead(), false);
        let is_part = |c: char| {
            is_margin |= self.is_quoted && matches!(c, '\n' | '\r');
            c.is_whitespace() || c == '>' && is_margin
        };
        let blank = &ahead[..ahead.len() - ahead.trim_start_matches(is_part).len()];
        let breaks = blank.matches('\n').count().max(blank.matches('\r').count());
        self.take(if breaks > 1 { Kind::Paragraph } else { Kind::Space }, blank.len())
    }
}

impl Iterator for Cursor {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
        while let Some(comment) = self.ahead().strip_prefix('%') {
            let comment = comment.split(['\n', '\r']).next().unwrap_or("");
            let (length, statements) = (1 + comment.len(), directive(comment).map(str::len));
            self.rest.start += (length - statements.unwrap_or(0)) as u32;
            if let Some(length) = statements {
                return Some(self.take(Kind::Directive, length));
            }
        }
        let mut characters = self.ahead().chars();
        let length = match characters.next()? {
            '\\' => match characters.clone().take_while(char::is_ascii_alphabetic).count() {
                0 => 1 + characters.next().map_or(0, char::len_utf8),
                letters => 1 + letters,
            },
            first if first.is_whitespace() => return Some(self.blank()),
            first => first.len_utf8(),
        };
        Some(self.take(Kind::Text, length))
    }
}

/// Takes commands' arguments from the front of some pieces.
#[derive(Clone, Copy)]
pub struct Rest<'a>(pub &'a [Piece]);

impl<'a> Rest<'a> {
    /// The next piece that is no space.
    pub fn peek(&self) -> Option<&'a Piece> {
        self.0.iter().find(|piece| !piece.is_blank())
    }

    pub fn at(&self, word: &str) -> bool {
        self.peek().is_some_and(|next| next.is(word))
    }

    pub fn take(&mut self) -> Option<&'a Piece> {
        let at = self.0.iter().position(|piece| !piece.is_blank())?;
        let piece = &self.0[at];
        self.0 = &self.0[at + 1..];
        Some(piece)
    }

    pub fn eat(&mut self, word: &str) -> bool {
        self.at(word) && self.take().is_some()
    }

    /// All before the `closer` that matches an `opener` just taken.
    pub fn until(&mut self, opener: &str, closer: &str) -> Option<&'a [Piece]> {
        let mut depth = 1;
        let end = self.0.iter().position(|piece| {
            depth += i32::from(piece.is(opener)) - i32::from(piece.is(closer));
            depth == 0
        })?;
        let inner = &self.0[..end];
        self.0 = &self.0[end + 1..];
        Some(inner)
    }

    /// What stands between these brackets, if they are next.
    pub fn between(&mut self, opener: &str, closer: &str) -> Option<&'a [Piece]> {
        let mut ahead = *self;
        let inner = ahead.eat(opener).then(|| ahead.until(opener, closer))??;
        *self = ahead;
        Some(inner)
    }

    pub fn group(&mut self) -> Option<&'a [Piece]> {
        self.between("{", "}")
    }

    /// A group, or else one piece.
    pub fn argument(&mut self) -> Option<&'a [Piece]> {
        match self.peek()?.word() {
            "{" => self.group(),
            "}" | "&" | "\\\\" => None,
            _ => self.take().map(std::slice::from_ref),
        }
    }
}

/// Cuts at each separator that stands outside all braces.
pub fn split<'a>(pieces: &'a [Piece], separator: &str) -> Vec<&'a [Piece]> {
    let mut depth = 0;
    let is_cut = |piece: &Piece| {
        depth += piece.depth_change();
        depth == 0 && piece.is(separator)
    };
    pieces.split(is_cut).collect()
}
