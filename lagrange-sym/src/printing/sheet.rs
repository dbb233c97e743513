//! A derivation, laid out as text, LaTeX or Markdown.

use super::breaking::Breaker;
use super::resting::{Resting, listed};
use super::tex;
use crate::syntax::ast::{Comparison, Expr};
use crate::syntax::{Notation, Writer};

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
    Sticking,
    StickingSolved,
    Holding,
    Momenta,
    Hamiltonian,
    Hamilton,
    Conserved,
    Equilibria,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Text,
    /// Part of a document.
    Latex,
    LatexDocument,
    Markdown,
}

#[derive(Clone)]
pub struct Line {
    pub part: Part,
    pub left: Expr,
    pub right: Option<(Comparison, Expr)>,
}

#[derive(Clone)]
pub enum Phrase {
    Words(&'static str),
    Math(Line),
}

/// An equation, or a sentence with some in it.
pub struct Row {
    pub phrases: Vec<Phrase>,
    /// Whether it says more of the row above.
    pub is_indented: bool,
}

#[derive(Clone)]
pub struct Worked {
    pub lines: Vec<Line>,
    pub resting: Option<Resting>,
    pub cyclic: Vec<String>,
    pub has_impacts: bool,
    pub has_friction: bool,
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
    fn rows(&self, plain: Writer, width: usize) -> Vec<String> {
        let mut pieces = plain.terms(&self.left);
        if let Some((comparison, right)) = &self.right {
            let mut terms = plain.terms(right);
            terms[0] = format!("{} {}", plain.notation.comparison(*comparison), terms[0]);
            pieces.extend(terms);
        }
        let (mut rows, mut used): (Vec<String>, usize) = (Vec::new(), 0);
        for piece in pieces {
            let length = piece.len();
            match rows.last_mut() {
                Some(row) if used + length < width || used < width / 4 => *row += &format!(" {piece}"),
                _ => {
                    rows.push(piece);
                    used = 0;
                }
            }
            used += length + 1;
        }
        rows
    }
}

impl Row {
    pub fn of(phrases: Vec<Phrase>) -> Row {
        Row { phrases, is_indented: false }
    }

    pub fn text(&self, plain: Writer) -> String {
        let text = |phrase: &Phrase| match phrase {
            Phrase::Words(words) => (*words).into(),
            Phrase::Math(line) => line.write(plain),
        };
        self.phrases.iter().map(text).collect()
    }

    /// A line may break between them. None is wider than so many em.
    pub fn pieces(&self, latex: Writer, widest: f64) -> Vec<String> {
        let pieces = self.phrases.iter().flat_map(|phrase| super::tex::pieces(Breaker { latex, widest }, phrase));
        let mut pieces: Vec<String> = pieces.map(|piece| piece.text).collect();
        pieces.first_mut().filter(|_| self.is_indented).into_iter().for_each(|first| first.insert_str(0, "\\quad "));
        pieces
    }

    fn indented_text(&self, plain: Writer) -> String {
        let indent = if self.is_indented { "    " } else { "  " };
        let [Phrase::Math(line)] = &self.phrases[..] else { return format!("{indent}{}\n", self.text(plain)) };
        let keyword = if line.part == Part::Definitions { "let " } else { "" };
        format!("{indent}{keyword}{}\n", line.rows(plain, 96).join(&format!("\n{indent}    ")))
    }
}

impl Worked {
    pub fn writer(&self, notation: Notation) -> Writer<'_> {
        notation.by(self.independent.as_deref())
    }

    pub fn part(&self, part: Part) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(move |line| line.part == part)
    }

    /// Each section's title and rows.
    pub fn sections(&self) -> Vec<(&'static str, Vec<Row>)> {
        let sections = self.lines.chunk_by(|a, b| a.part == b.part).map(|lines| {
            let title = match lines[0].part {
                Part::Definitions => "Definitions",
                Part::Lagrangian => "The Lagrangian",
                Part::Derivatives => "Its derivatives",
                Part::Lagrange => "Lagrange's equations",
                Part::Equations if self.has_friction => "Equations of motion while friction slips",
                Part::Equations => "Equations of motion",
                Part::Constraints => "Constraints",
                Part::Reduced => "With the constraints put in",
                Part::Solved => "Accelerations on the constraints",
                Part::Forces => "Constraint forces",
                Part::FirstOrder => "First-order form",
                Part::Sticking => "Equations of motion while friction sticks",
                Part::StickingSolved => "Accelerations and forces while it sticks",
                Part::Holding => "It sticks as long as",
                Part::Momenta => "Momenta",
                Part::Hamiltonian => "Hamiltonian",
                Part::Hamilton => "Hamilton's equations",
                Part::Equilibria => "Equilibria",
                Part::Conserved if self.has_impacts => "Conserved between impacts",
                Part::Conserved => "Conserved",
            };
            (title, lines.iter().map(|line| Row::of(vec![Phrase::Math(line.clone())])).collect())
        });
        sections.chain(self.resting.iter().map(|resting| (resting.title(), resting.rows()))).collect()
    }

    /// The lines alone, without titles.
    pub fn bare(&self, notation: Notation) -> String {
        self.lines.iter().map(|line| line.write(self.writer(notation))).collect::<Vec<_>>().join("\n")
    }

    pub fn write(&self, format: Format) -> String {
        let name = |name: &String| Line { part: Part::Conserved, left: Expr::name(name), right: None };
        let cyclic = listed("", &self.cyclic.iter().map(name).collect::<Vec<_>>(), ", ");
        let mut sections = self.sections();
        sections.extend((!cyclic.is_empty()).then(|| ("Cyclic coordinates", vec![Row::of(cyclic)])));
        let section = |(title, rows): &(&str, Vec<Row>)| match format {
            Format::Text => {
                let rows = rows.iter().map(|row| row.indented_text(self.writer(Notation::Plain)));
                format!("{title}\n{}", rows.collect::<String>())
            }
            _ => tex::section(format, self.writer(Notation::Latex), title, rows),
        };
        let text = sections.iter().map(section).collect::<Vec<_>>().join("\n");
        if format == Format::LatexDocument { tex::document(&text) } else { text }
    }
}
