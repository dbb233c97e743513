//! A stream of pieces in which the author's own commands are defined and written out.

use super::pieces::{Cursor, Kind, Piece, spelled};
use crate::{Span, limits};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// None of these is an argument: where one follows a macro, that is missing.
const ENDS: &[&str] = &["\\end", "\\]", "$", "}", "\\\\", "&"];

#[derive(Clone, Default)]
struct Macro {
    arguments: usize,
    /// Makes the first argument optional.
    default: Option<Vec<Piece>>,
    body: Vec<Piece>,
}

#[derive(Default)]
pub struct Input {
    /// The texts that are being read, the innermost last.
    pub cursors: Vec<Cursor>,
    /// What comes before them. The next piece is the last.
    pending: Vec<Piece>,
    /// By name, with the backslash. An environment has two, whose names no command can have.
    macros: FxHashMap<Rc<str>, Rc<Macro>>,
    /// The call in the text that is being written out, and how many pieces that has made.
    outermost: Option<(Piece, usize)>,
    /// All pieces that have been handled.
    pub work: usize,
}

impl Input {
    /// The next piece as it stands.
    pub fn raw(&mut self) -> Option<Piece> {
        self.work += 1;
        (self.work <= limits::DOCUMENT_PIECES).then_some(())?;
        self.pending.pop().or_else(|| self.cursors.last_mut()?.next())
    }

    pub fn put_back(&mut self, pieces: impl IntoIterator<Item = Piece, IntoIter: DoubleEndedIterator>) {
        self.pending.extend(pieces.into_iter().rev());
    }

    /// The text itself, unless a macro's pieces come first.
    pub fn cursor(&mut self) -> Option<&mut Cursor> {
        self.cursors.last_mut().filter(|_| self.pending.is_empty())
    }

    /// Stops reading, and gives the place at which the text goes on.
    pub fn finish(&mut self) -> Option<Span> {
        let unread = self.pending.last().map(|piece| piece.span).or(self.cursors.last().map(|cursor| cursor.rest));
        (self.pending, self.cursors) = Default::default();
        unread
    }

    fn after_spaces(&mut self) -> Option<Piece> {
        std::iter::from_fn(|| self.raw()).find(|piece| piece.kind != Kind::Space)
    }

    /// Takes the next piece if it is this word.
    pub fn eat(&mut self, word: &str) -> Option<Piece> {
        let piece = self.after_spaces()?;
        if piece.is(word) {
            return Some(piece);
        }
        self.put_back([piece]);
        None
    }

    /// The pieces up to and including the `closer` outside further braces. If there is none, nothing is taken.
    fn through(&mut self, closer: &str, spans_paragraphs: bool) -> Option<Vec<Piece>> {
        let (mut pieces, mut depth) = (Vec::new(), 0);
        while let Some(piece) = self.raw() {
            let (is_last, is_break) = (depth == 0 && piece.is(closer), piece.kind == Kind::Paragraph);
            depth += piece.depth_change();
            pieces.push(piece);
            if is_last {
                return Some(pieces);
            } else if depth < 0 || is_break && !spans_paragraphs {
                break;
            }
        }
        self.put_back(pieces);
        None
    }

    /// A group without its braces, or else one piece, and the place of its end.
    fn delimited(&mut self, spans_paragraphs: bool) -> Option<(Vec<Piece>, Span)> {
        let first = self.after_spaces()?;
        if !first.is("{") && !first.is_blank() && !ENDS.contains(&first.word()) {
            return Some((vec![first.clone()], first.span));
        }
        let Some(mut inner) = first.is("{").then(|| self.through("}", spans_paragraphs)).flatten() else {
            self.put_back([first]);
            return None;
        };
        let end = inner.pop()?.span;
        Some((inner, end))
    }

    pub fn argument(&mut self) -> Option<Vec<Piece>> {
        Some(self.delimited(false)?.0)
    }

    pub fn name(&mut self) -> Option<String> {
        Some(spelled(&self.argument()?).trim().into())
    }

    fn body(&mut self) -> Option<Vec<Piece>> {
        Some(self.delimited(true)?.0)
    }

    pub fn optional(&mut self) -> Option<Vec<Piece>> {
        let opener = self.eat("[")?;
        let Some(mut inner) = self.through("]", false) else {
            self.put_back([opener]);
            return None;
        };
        inner.pop();
        Some(inner)
    }

    /// The next piece that is neither a macro nor part of a definition.
    pub fn next(&mut self) -> Option<Piece> {
        loop {
            if self.pending.is_empty() {
                self.outermost = None;
            }
            let piece = self.raw()?;
            if piece.kind != Kind::Text || !piece.text.starts_with('\\') {
                return Some(piece);
            }
            let known = self.macros.get(&piece.text).cloned().or_else(|| self.environment(&piece));
            match known.map(|known| self.expand(&piece, &known)) {
                Some(Ok(())) => {}
                Some(Err(fault)) => return Some(fault),
                None if self.define(&piece) => {}
                None => return Some(piece),
            }
        }
    }

    /// The macro for this `\begin` or `\end`, if the author has defined the environment.
    fn environment(&mut self, command: &Piece) -> Option<Rc<Macro>> {
        let opener = matches!(command.word(), "\\begin" | "\\end").then(|| self.eat("{"))??;
        let name = self.through("}", false).unwrap_or_default();
        let found = self.macros.get(&*format!("{}{{{}", command.text, spelled(&name))).cloned();
        if found.is_none() {
            self.put_back([opener].into_iter().chain(name));
        }
        found
    }

    fn expand(&mut self, call: &Piece, definition: &Macro) -> Result<(), Piece> {
        let (mut arguments, mut span) = (Vec::new(), call.span);
        if let Some(default) = &definition.default {
            arguments.push(self.optional().unwrap_or_else(|| placed(default, span).collect()));
        }
        while arguments.len() < definition.arguments {
            let Some((argument, end)) = self.delimited(false) else {
                self.put_back(arguments.concat());
                return Err(Piece::fault(span, format!("an argument of `{}` is missing or never closed", call.text)));
            };
            arguments.push(argument);
            span = span.to(end);
        }
        let (outermost, made) = self.outermost.get_or_insert_with(|| (call.clone(), 0));
        let (mut body, mut written) = (placed(&definition.body, span), Vec::new());
        while let Some(piece) = body.next().filter(|_| *made + written.len() <= limits::MACRO) {
            let number = piece.is("#").then(|| body.next()).flatten();
            match number.as_ref().and_then(|number| number.text.parse::<usize>().ok()?.checked_sub(1)) {
                Some(index) => written.extend(arguments.get(index).into_iter().flatten().cloned()),
                None => written.push(number.unwrap_or(piece)),
            }
        }
        *made += 1 + written.len();
        if *made <= limits::MACRO {
            self.put_back(written);
            return Ok(());
        }
        let cause = format!("`{}` expands without end, or past the limit of {} pieces", outermost.text, limits::MACRO);
        let fault = Piece { kind: Kind::Runaway, ..Piece::fault(outermost.span, cause) };
        if let Some(endless) = self.macros.get_mut(&outermost.text).filter(|known| known.arguments == 0) {
            *endless = Rc::new(Macro { body: vec![fault.clone()], ..Macro::default() });
        }
        // What was read ahead in the text stays.
        self.pending.retain(|piece| piece.span.file == fault.span.file && piece.span.start >= fault.span.end);
        Err(fault)
    }

    /// Says whether this command begins a definition, and takes that if so.
    pub fn define(&mut self, command: &Piece) -> bool {
        let read = match command.word() {
            "\\newcommand" | "\\renewcommand" | "\\providecommand" | "\\DeclareRobustCommand" => Input::new_command,
            "\\newenvironment" | "\\renewenvironment" => Input::new_environment,
            "\\def" | "\\gdef" | "\\edef" | "\\xdef" => Input::def,
            "\\let" => Input::alias,
            "\\DeclareMathOperator" => Input::operator,
            "\\DeclarePairedDelimiter" => Input::delimiters,
            _ => return false,
        };
        self.eat("*");
        let Some(name) = self.name() else { return true };
        let is_kept = command.is("\\providecommand") && self.macros.contains_key(&*name);
        let key = if command.text.ends_with("environment") { format!("\\begin{{{name}}}") } else { name.clone() };
        match read(self, &name) {
            _ if is_kept => None,
            Some(definition) => self.macros.insert(key.into(), Rc::new(definition)),
            None => {
                let fault = Piece::fault(command.span, format!("the definition of `{name}` is not understood"));
                self.macros.insert(key.into(), Rc::new(Macro { body: vec![fault], ..Macro::default() }))
            }
        };
        true
    }

    fn new_command(&mut self, _: &str) -> Option<Macro> {
        let count = self.optional().map_or(Some(0), |count| spelled(&count).trim().parse::<u8>().ok());
        let (default, body) = (self.optional(), self.body()?);
        Some(Macro { arguments: count?.into(), default, body })
    }

    fn new_environment(&mut self, name: &str) -> Option<Macro> {
        let begin = self.new_command(name);
        let end = Macro { body: self.body()?, ..Macro::default() };
        self.macros.insert(format!("\\end{{{name}}}").into(), Rc::new(end));
        begin
    }

    fn def(&mut self, _: &str) -> Option<Macro> {
        let mut pattern = self.through("{", false)?;
        self.put_back(pattern.pop());
        let (pattern, body) = (spelled(&pattern).replace(' ', ""), self.body()?);
        let arguments = pattern.len() / 2;
        "#1#2#3#4#5#6#7#8#9".starts_with(&pattern).then_some(Macro { arguments, default: None, body })
    }

    fn alias(&mut self, _: &str) -> Option<Macro> {
        self.eat("=");
        let other = self.after_spaces()?;
        let own = self.macros.get(&other.text).map(|known| Macro::clone(known));
        Some(own.unwrap_or(Macro { body: vec![Piece { kind: Kind::Primitive, ..other }], ..Macro::default() }))
    }

    fn operator(&mut self, _: &str) -> Option<Macro> {
        let body = [words(&["\\operatorname", "{"]), self.body()?, words(&["}"])].concat();
        Some(Macro { body, ..Macro::default() })
    }

    fn delimiters(&mut self, _: &str) -> Option<Macro> {
        let body = [self.body()?, words(&["#", "1"]), self.body()?].concat();
        Some(Macro { arguments: 1, default: None, body })
    }
}

fn words(words: &[&str]) -> Vec<Piece> {
    words.iter().map(|&word| Piece { kind: Kind::Text, text: word.into(), span: Span::default() }).collect()
}

fn placed(pieces: &[Piece], span: Span) -> impl Iterator<Item = Piece> {
    pieces.iter().map(move |piece| Piece { span, ..piece.clone() })
}
