//! Finds the displays of a LaTeX document, and the comments that are meant for us.

use super::macros::Input;
use super::pieces::{Cursor, Kind, Piece, spelled};
use crate::syntax::{Loaded, Loader};
use crate::{Diagnostic, Result, Sources, Span, limits};
use std::path::Path;

/// Each with the number of its arguments.
#[rustfmt::skip]
const DISPLAYS: &[(&str, usize)] = &[
    ("equation", 0), ("align", 0), ("gather", 0), ("multline", 0), ("eqnarray", 0), ("displaymath", 0), ("flalign", 0),
    ("dmath", 0), ("alignat", 1), ("IEEEeqnarray", 1), ("empheq", 1),
];
const VERBATIM: &[&str] = &["verbatim", "Verbatim", "lstlisting", "minted", "comment", "filecontents"];

pub fn is_display(environment: &str) -> bool {
    DISPLAYS.iter().any(|display| display.0 == environment.trim_end_matches('*'))
}

/// What a document has beside its prose.
pub enum Part {
    Display(Vec<Piece>),
    /// The place of what follows `lag:`.
    Directive(Span),
    /// What may hide displays, such as a file that is not there.
    Unread(Diagnostic),
}

/// How a display ends.
#[derive(PartialEq)]
pub enum Closer {
    Dollars,
    Bracket,
    Environment(String),
    EndOfText,
}

pub struct Scanner<'a> {
    pub input: Input,
    pub sources: &'a mut Sources,
    pub loader: &'a dyn Loader,
    /// The files that are being read, the main one first.
    open: Vec<Loaded>,
    size: usize,
    in_preamble: bool,
    pub parts: Vec<Part>,
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Scanner<'a> {
    pub fn new(loader: &'a dyn Loader, sources: &'a mut Sources) -> Scanner<'a> {
        let (input, open, parts, warnings) = Default::default();
        Scanner { input, sources, loader, open, size: 0, in_preamble: false, parts, warnings }
    }

    /// Adds a text to the sources, and gives all of it as a span.
    pub fn admit(&mut self, text: &Loaded) -> Result<Span> {
        self.size += text.text.len();
        if text.text.len() > limits::TEXT || self.size > limits::DOCUMENT {
            let (name, one, all) = (&text.name, limits::TEXT, limits::DOCUMENT);
            return Err(Diagnostic::too_large(format!(
                "with `{name}`, the document passes the limit of {one} bytes in one file or {all} in all"
            )));
        }
        let file = self.sources.add(&text.name, &text.text, text.path.clone());
        Ok(Span { file, start: 0, end: text.text.len() as u32 })
    }

    fn enter(&mut self, text: Loaded) -> Result<()> {
        let whole = self.admit(&text)?;
        self.input.cursors.push(Cursor::new(text.text.as_str().into(), whole));
        self.open.push(text);
        Ok(())
    }

    /// The next piece, also after the end of an inner file.
    fn next(&mut self) -> Option<Piece> {
        loop {
            match self.input.next() {
                None if self.open.len() > 1 => drop((self.open.pop(), self.input.cursors.pop())),
                next => return next,
            }
        }
    }

    pub fn check_work(&self) -> Result<()> {
        if self.input.work > limits::DOCUMENT_PIECES {
            let limit = limits::DOCUMENT_PIECES;
            return Err(Diagnostic::too_large(format!("written out, the document passes the limit of {limit} pieces")));
        }
        Ok(())
    }

    pub fn tex(&mut self, main: &Loaded) -> Result<()> {
        self.enter(main.clone())?;
        let mut is_inline = false;
        while let Some(piece) = self.next() {
            match (piece.kind, piece.word()) {
                (Kind::Directive, _) => self.parts.push(Part::Directive(piece.span)),
                (Kind::Runaway, _) => self.parts.push(Part::Unread(Diagnostic::at(piece.span, &*piece.text))),
                (Kind::Paragraph, _) => is_inline = false,
                (_, "$") if !is_inline && self.second_dollar() => self.display(piece.span, &Closer::Dollars),
                (_, "$") => is_inline = !is_inline,
                (_, "\\[") => self.display(piece.span, &Closer::Bracket),
                (_, "\\begin") => self.environment(piece.span),
                (_, "\\end") if self.input.name().is_some_and(|name| name == "document") && self.open.len() == 1 => {
                    break;
                }
                (_, "\\endinput") => self.input.cursor().into_iter().for_each(|text| text.rest.start = text.rest.end),
                (_, "\\documentclass") => self.in_preamble = true,
                (_, "\\iffalse") => self.skip_branch(),
                (_, "\\verb" | "\\lstinline" | "\\url" | "\\href") => {
                    self.input.cursor().into_iter().for_each(Cursor::skip_verbatim)
                }
                (_, "\\input" | "\\include" | "\\subfile") => self.include(piece.span)?,
                (_, "\\usepackage" | "\\RequirePackage") => self.packages()?,
                _ => {}
            }
        }
        self.check_work()
    }

    fn second_dollar(&mut self) -> bool {
        let next = self.input.raw();
        let is_dollar = next.as_ref().is_some_and(|next| next.is("$"));
        self.input.put_back(next.filter(|_| !is_dollar));
        is_dollar
    }

    /// After a `\begin`.
    pub fn environment(&mut self, opener: Span) {
        let name = self.input.name().unwrap_or_default();
        let stem = name.trim_end_matches('*');
        self.in_preamble &= name != "document";
        if VERBATIM.contains(&stem) {
            self.input.cursor().into_iter().for_each(|text| text.skip_past(&format!("\\end{{{name}}}")));
        } else if let Some(&(_, arguments)) = DISPLAYS.iter().find(|display| display.0 == stem) {
            (0..arguments).for_each(|_| drop((self.input.optional(), self.input.argument())));
            self.display(opener, &Closer::Environment(name));
        }
    }

    /// A directive within a display parts it in two, so that it can apply to the rows after it.
    pub fn display(&mut self, opener: Span, closer: &Closer) {
        let (mut pieces, mut depth) = (Vec::new(), 0);
        let is_closed = loop {
            let Some(piece) = self.input.next() else { break *closer == Closer::EndOfText };
            depth += piece.depth_change();
            match (piece.kind, piece.word(), closer) {
                (Kind::Directive, ..) => {
                    self.parts.extend([Part::Display(std::mem::take(&mut pieces)), Part::Directive(piece.span)]);
                }
                (_, "\\iffalse", _) => self.skip_branch(),
                (_, "\\]", Closer::Bracket) => break true,
                // In `\text{$a$$b$}` there is no end.
                (_, "$", Closer::Dollars) if (depth <= 0 || !has_open_dollar(&pieces)) && self.second_dollar() => {
                    break true;
                }
                (Kind::Paragraph, _, Closer::Dollars) => break false,
                (_, "\\[" | "\\section" | "\\subsection", _) if *closer != Closer::EndOfText => {
                    self.input.put_back([piece]);
                    break false;
                }
                (_, "\\begin" | "\\end", _) => {
                    let (name, is_end) = (self.input.argument().unwrap_or_default(), piece.is("\\end"));
                    let spelling = spelled(&name);
                    let brace = |text: &str| Piece { text: text.into(), ..piece.clone() };
                    let whole = [vec![piece.clone(), brace("{")], name, vec![brace("}")]].concat();
                    if is_end && *closer == Closer::Environment(spelling.clone()) {
                        break true;
                    } else if *closer != Closer::EndOfText && (is_display(&spelling) || spelling == "document") {
                        self.input.put_back(whole);
                        break false;
                    }
                    pieces.extend(whole);
                }
                _ => pieces.push(piece),
            }
        };
        self.parts.push(Part::Display(if is_closed { pieces } else { never_closed(opener) }));
    }

    /// Passes over all up to the `\else` or `\fi` of a condition that is false.
    fn skip_branch(&mut self) {
        let mut depth = 0;
        while let Some(piece) = self.input.raw() {
            match piece.word() {
                "\\fi" | "\\else" if depth == 0 => return,
                "\\fi" => depth -= 1,
                "\\iff" | "\\ifthenelse" => {}
                word => depth += i32::from(word.starts_with("\\if")),
            }
        }
    }

    /// TeX looks beside the main file, and some packages beside the one that asks.
    fn load(&self, name: &str) -> std::io::Result<Loaded> {
        let load = |from: Option<&Loaded>| self.loader.load(Path::new(name), from);
        let text = load(self.open.first()).or_else(|cause| load(self.open.last()).map_err(|_| cause))?;
        match self.open.iter().any(|open| open.identity == text.identity) || self.open.len() >= limits::NESTING {
            true => Err(std::io::Error::other("it includes itself, or is nested too deeply")),
            false => Ok(text),
        }
    }

    fn include(&mut self, span: Span) -> Result<()> {
        let (mut name, mut last) = (String::new(), span);
        if let Some(opener) = self.input.eat("{") {
            self.input.put_back([opener]);
            while let Some(piece) = self.input.next().filter(|piece| !piece.is("}") && piece.kind != Kind::Paragraph) {
                name += &spelled(std::slice::from_ref(&piece));
                last = piece.span;
            }
        } else {
            name.extend(std::iter::from_fn(|| self.input.next().filter(|it| !it.is_blank())).map(|it| spelled(&[it])));
        }
        let name = name.trim_matches(['{', '"', ' ']);
        let with_ending = if name.ends_with(".tex") { name.into() } else { format!("{name}.tex") };
        match self.load(&with_ending).or_else(|cause| self.load(name).map_err(|_| cause)) {
            Ok(text) => return self.enter(text),
            Err(cause) => {
                let error = Diagnostic::at(span.to(last), format!("cannot read `{with_ending}`: {cause}"));
                // A preamble has no displays, and may read from TeX's own folders.
                if self.in_preamble { self.warnings.push(error) } else { self.parts.push(Part::Unread(error)) }
            }
        }
        Ok(())
    }

    /// Reads those that lie beside the document, for their macros.
    fn packages(&mut self) -> Result<()> {
        let (_, names) = (self.input.optional(), self.input.name().unwrap_or_default());
        let own: Vec<Loaded> = names.rsplit(',').flat_map(|name| self.load(&format!("{}.sty", name.trim()))).collect();
        own.into_iter().try_for_each(|package| self.enter(package))
    }
}

pub fn never_closed(opener: Span) -> Vec<Piece> {
    vec![Piece::fault(opener, "this display is never closed")]
}

fn has_open_dollar(pieces: &[Piece]) -> bool {
    pieces.iter().rev().take(256).filter(|piece| piece.is("$")).count() % 2 == 1
}
