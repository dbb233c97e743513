//! A derivation, laid out as text, LaTeX or Markdown.

use crate::syntax::ast::{Comparison, Expr};
use crate::syntax::{Notation, Writer, latex_name};

/// The sections, in the order of printing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Definitions,
    Lagrangian,
    Derivatives,
    Lagrange,
    Equations,
    Constraints,
    Reduced,
    Solved,
    Forces,
    FirstOrder,
    Momenta,
    Hamiltonian,
    Conserved,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Text,
    Latex,
    Markdown,
}

#[derive(Clone)]
pub struct Line {
    pub part: Part,
    pub left: Expr,
    pub right: Option<(Comparison, Expr)>,
}

#[derive(Clone)]
pub struct Worked {
    pub lines: Vec<Line>,
    pub cyclic: Vec<String>,
    pub has_impacts: bool,
    pub independent: Option<String>,
}

impl Line {
    pub fn write<'a>(&self, writer: impl Into<Writer<'a>>) -> String {
        let writer @ Writer { notation, .. } = writer.into();
        let keyword = if self.part == Part::Definitions && notation == Notation::Plain { "let " } else { "" };
        let right = self
            .right
            .as_ref()
            .map(|(comparison, right)| format!(" {} {}", notation.comparison(*comparison), writer.write(right)));
        format!("{keyword}{}{}", writer.write(&self.left), right.unwrap_or_default())
    }

    /// In rows of about this many characters of plain text. Each further row starts with an operator, and so continues.
    pub fn rows(&self, writer: Writer, width: usize) -> Vec<String> {
        let pieces = |writer: Writer| {
            let mut pieces = writer.terms(&self.left);
            if let Some((comparison, right)) = &self.right {
                let mut terms = writer.terms(right);
                terms[0] = format!("{} {}", writer.notation.comparison(*comparison), terms[0]);
                pieces.extend(terms);
            }
            pieces
        };
        let (mut rows, mut used): (Vec<String>, usize) = (Vec::new(), 0);
        for (piece, plain) in pieces(writer).into_iter().zip(pieces(writer.plain())) {
            match rows.last_mut() {
                Some(row) if used + plain.len() < width || used < width / 4 => *row += &format!(" {piece}"),
                _ => {
                    rows.push(piece);
                    used = 0;
                }
            }
            used += plain.len() + 1;
        }
        rows
    }

    /// As rows of an `aligned` environment.
    fn aligned(&self, latex: Writer) -> String {
        let mut rows = self.rows(latex, 130);
        let relation = [" = ", " \\ge "].iter().find_map(|sign| rows[0].find(sign)).filter(|&at| at < 70);
        rows[0].insert(relation.map_or(0, |at| at + 1), '&');
        rows.join(" \\\\\n  &\\quad ")
    }
}

impl Worked {
    pub fn writer(&self, notation: Notation) -> Writer<'_> {
        notation.by(self.independent.as_deref())
    }

    pub fn part(&self, part: Part) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(move |line| line.part == part)
    }

    /// Each section's title and lines.
    pub fn sections(&self) -> impl Iterator<Item = (&'static str, &[Line])> {
        self.lines.chunk_by(|a, b| a.part == b.part).map(|lines| {
            let title = match lines[0].part {
                Part::Definitions => "Definitions",
                Part::Lagrangian => "The Lagrangian",
                Part::Derivatives => "Its derivatives",
                Part::Lagrange => "Lagrange's equations",
                Part::Equations => "Equations of motion",
                Part::Constraints => "Constraints",
                Part::Reduced => "With the constraints put in",
                Part::Solved => "Accelerations on the constraints",
                Part::Forces => "Constraint forces",
                Part::FirstOrder => "First-order form",
                Part::Momenta => "Momenta",
                Part::Hamiltonian => "Hamiltonian",
                Part::Conserved if self.has_impacts => "Conserved between impacts",
                Part::Conserved => "Conserved",
            };
            (title, lines)
        })
    }

    /// The lines alone, without titles.
    pub fn bare(&self, notation: Notation) -> String {
        self.lines.iter().map(|line| line.write(self.writer(notation))).collect::<Vec<_>>().join("\n")
    }

    pub fn write(&self, format: Format) -> String {
        let writer = self.writer(if format == Format::Text { Notation::Plain } else { Notation::Latex });
        let mut blocks: Vec<String> =
            self.sections().map(|(title, lines)| section(format, writer, title, lines)).collect();
        if !self.cyclic.is_empty() {
            let math =
                || self.cyclic.iter().map(|name| format!("${}$", latex_name(name))).collect::<Vec<_>>().join(", ");
            blocks.push(match format {
                Format::Text => format!("Cyclic coordinates\n  {}\n", self.cyclic.join(", ")),
                Format::Latex => format!("\\paragraph{{Cyclic coordinates}}\n{}\n", math()),
                Format::Markdown => format!("### Cyclic coordinates\n\n{}\n", math()),
            });
        }
        blocks.join("\n")
    }
}

fn section(format: Format, writer: Writer, title: &str, lines: &[Line]) -> String {
    let aligned = || lines.iter().map(|line| line.aligned(writer)).collect::<Vec<_>>().join(" \\\\\n  ");
    match format {
        Format::Text => {
            let keyword = if lines[0].part == Part::Definitions { "let " } else { "" };
            let line = |line: &Line| format!("  {keyword}{}\n", line.rows(writer, 96).join("\n      "));
            format!("{title}\n{}", lines.iter().map(line).collect::<String>())
        }
        Format::Latex => {
            format!("\\paragraph{{{title}}}\n\\[ \\begin{{aligned}}\n  {}\n\\end{{aligned}} \\]\n", aligned())
        }
        Format::Markdown => format!("### {title}\n\n$$\n\\begin{{aligned}}\n  {}\n\\end{{aligned}}\n$$\n", aligned()),
    }
}
