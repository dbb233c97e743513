//! Two shapes of a letter spell one name. Where a model has both, it may mean two things by them.

use super::letters::{Letter, Shape};
use super::parser::{Findings, Parser};
use crate::builtin::Name;
use crate::source::refuse;
use crate::{Diagnostic, Result, Sources, Span};
use std::collections::BTreeMap;

/// The first place of each name in each shape, in LaTeX and outside it.
#[derive(Default)]
pub struct Shapes(BTreeMap<String, Vec<Sighting>>);

struct Sighting {
    shape: Shape,
    latex: bool,
    span: Span,
}

impl Parser<'_> {
    /// Notes a name that is written as one letter.
    pub fn note_shape(&mut self, name: &str, letter: &Letter, latex: bool) -> Result<()> {
        let (shape, span) = (letter.shape, letter.span);
        let is_fixed = matches!(Name::named(name), Some(Name::Time | Name::Pi)) && self.names.builtin(name).is_some();
        if shape == Shape::Script && is_fixed {
            refuse!(span, "`{}` is ambiguous: write either `{name}` or another name", self.written(span));
        }
        let sightings = self.findings.shapes.0.entry(name.into()).or_default();
        if !sightings.iter().any(|seen| (seen.shape, seen.latex) == (shape, latex)) {
            sightings.push(Sighting { shape, latex, span });
        }
        Ok(())
    }
}

impl Findings {
    /// A script letter beside the plain one is an error. Where one of them is in LaTeX and the other is not, the
    /// keyboard may be why, and the variants of a Greek letter are often mixed; those get a warning.
    pub fn check_shapes(&mut self, sources: &Sources) {
        for sightings in self.shapes.0.values() {
            let pairs =
                sightings.iter().enumerate().flat_map(|(k, later)| sightings[..k].iter().map(move |a| (a, later)));
            let is_script = |(a, b): &(&Sighting, &Sighting)| a.shape == Shape::Script || b.shape == Shape::Script;
            let clash = pairs
                .filter(|pair| pair.0.shape != pair.1.shape && (pair.0.latex == pair.1.latex || is_script(pair)))
                .max_by_key(|(a, b)| a.latex == b.latex);
            let Some((first, later)) = clash else { continue };
            let (one, other) = (sources.text(first.span), sources.text(later.span));
            if is_script(&(first, later)) && first.latex == later.latex {
                let message = format!(
                    "`{other}` beside `{one}` is ambiguous: write both alike if they are one quantity, or rename one"
                );
                self.faults.errors.push(Diagnostic::at(later.span, message));
            } else {
                let message = format!("`{one}` and `{other}` are one name; if they differ, rename one");
                self.warnings.push(Diagnostic::at(later.span, message));
            }
        }
    }
}
