//! From lecture notes and students' sheets to trees, one for each system in them:
//!
//! 1. `tex` and `markdown` find the displays and the directives, as `pieces` in which the author's `macros` are written
//!    out.
//! 2. A `transcript` has a display in the LaTeX that the parser reads, with what its `commands` and `words` come to. It is a source
//!    of its own, whose places lead back to the document.
//! 3. `entries` cuts that into equations and statements, and `spelling` tells apart the names that print does.
//! 4. `survey` finds what each side of an equation uses, `roles` which equations define something, and `draft` parses all
//!    into a tree, with its `claims`, their `doubts`, and the statements that are `supplied`.

mod claims;
mod commands;
mod doubts;
mod draft;
mod entries;
mod macros;
mod markdown;
mod pieces;
mod roles;
mod spelling;
mod supplied;
mod survey;
mod tex;
mod transcript;
mod words;

pub use draft::{Base, Draft, Drafter, Gap, Line};
pub use entries::System;
pub use roles::Rejected;

use crate::syntax::{Loaded, Loader};
use crate::{Diagnostic, Result, Sources, Span};
use std::path::Path;
use tex::{Part, Scanner};

/// Parts the two subscripts that `x_\pm` or `\omega_{1,2}` stands for.
const EITHER: &str = "EITHER";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Latex,
    Markdown,
    /// The model language, in which an equation needs no `expect` or `let`.
    Statements,
}

impl Format {
    /// By the name's ending.
    pub fn of(name: &Path) -> Format {
        match name.extension().and_then(|ending| ending.to_str()).map(str::to_lowercase).as_deref() {
            Some("tex" | "ltx" | "latex") => Format::Latex,
            Some("md" | "markdown" | "qmd" | "rmd") => Format::Markdown,
            _ => Format::Statements,
        }
    }
}

#[derive(Clone, Default)]
pub struct Document {
    pub systems: Vec<System>,
    pub warnings: Vec<Diagnostic>,
}

impl Document {
    /// One that has nothing but this cause, at its first line.
    pub fn unread(main: &Loaded, cause: &str, sources: &mut Sources) -> Document {
        let start = Span { file: sources.add(&main.name, " ", None), start: 0, end: 0 };
        let entries = vec![entries::Entry::Unread(Diagnostic::at(start, cause))];
        Document { systems: vec![System { entries, ..System::default() }], warnings: Vec::new() }
    }
}

/// Fails only past a limit. What cannot be read is an entry of its system.
pub fn read(main: &Loaded, loader: &dyn Loader, sources: &mut Sources) -> Result<Document> {
    let mut scanner = Scanner::new(loader, sources);
    match Format::of(Path::new(&main.name)) {
        Format::Latex => scanner.tex(main)?,
        Format::Markdown => scanner.markdown(main)?,
        Format::Statements => scanner.admit(main).map(|whole| scanner.parts.push(Part::Directive(whole)))?,
    }
    entries::document(scanner, main)
}
