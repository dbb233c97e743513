//! Marks students' sheets against a problem.

use crate::checking::motion_evidence;
use crate::document::worded;
use crate::model::located;
use crate::{Answer, Document, Error, Mark, MarkedLine, Marks, Model, Verdict};
use lagrange_sym::reviewing::{self, Given};
use lagrange_sym::{Equations, Sources};
use rayon::prelude::*;

/// Sheets between two reports of progress.
const BLOCK: usize = 32;

impl Model {
    /// The names of its `question`s, in order.
    pub fn questions(&self) -> Vec<String> {
        let questions = reviewing::questions(&self.compiler().equations().reading.syntax);
        questions.into_iter().map(|question| question.0.into()).collect()
    }

    /// Marks a sheet, which cannot change this model. [`Reader::sheet`](crate::Reader::sheet) reads one.
    ///
    /// ```
    /// use lagrangian::{Mark, Model};
    ///
    /// let problem: Model = "T = m/2*dot(x)^2, V = k/2*x^2, question energy: V, question motion: ddot(x)".parse()?;
    /// let marks = problem.mark(&Model::reader().document_text("anna.md", r"$$V = kx^2$$ $$m\ddot x = -2kx$$")?)?;
    /// assert_eq!([marks.answers[0].mark, marks.answers[1].mark], [Mark::Wrong, Mark::Follows]);
    /// # Ok::<(), lagrangian::Error>(())
    /// ```
    pub fn mark(&self, sheet: &Document) -> Result<Marks, Error> {
        let missing = |question: String| Answer { question, mark: Mark::Missing, line: None };
        let (mut answers, mut lines): (Vec<Answer>, Vec<MarkedLine>) =
            (self.questions().into_iter().map(missing).collect(), Vec::new());
        if answers.is_empty() {
            return Err(Error::input(format!(
                "{} has no questions; write one as `question motion: ddot(x)`",
                self.name()
            )));
        }
        let mut sources = Sources::clone(&sheet.sources);
        let (problem, settings) = self.recipe().read(&mut sources)?;
        let (given, places) =
            (Given { reading: &problem.reading, settings: &settings, is_fixed: true }, sources.clone());
        let integrate = |equations: &Equations| motion_evidence(equations, &places, self.has_jit());
        for system in &sheet.read.systems {
            let (review, marked) = reviewing::mark(system, given, &mut sources, &integrate);
            for own in marked {
                let claim = worded(&review, &sources, &own.finding);
                let (mark, reason) = match claim.verdict {
                    Verdict::Proved { .. } | Verdict::Agrees { .. } => (Mark::Right, None),
                    Verdict::Wrong(_) => (if own.follows { Mark::Follows } else { Mark::Wrong }, None),
                    Verdict::Undecided { reason } => (Mark::Undecided, Some(reason)),
                    Verdict::Unread { reason } => (Mark::Unread, Some(reason)),
                };
                own.answers.into_iter().for_each(|k| (answers[k].mark, answers[k].line) = (mark, Some(claim.line)));
                let written = sources.as_written(own.finding.whole).into();
                lines.push(MarkedLine { line: claim.line, mark, reason, written, latex: claim.latex });
            }
        }
        let first_slip = lines.iter().find(|line| matches!(line.mark, Mark::Wrong | Mark::Follows | Mark::Unread));
        Ok(Marks {
            sheet: sheet.name().into(),
            first_slip: first_slip.map(|line| line.line),
            warnings: sheet.read.warnings.iter().map(|warning| located(warning, &sources).to_string()).collect(),
            answers,
            lines,
        })
    }

    /// The same for a class, on all threads of the current pool. It tells `progress` the share that is done, and an error
    /// of that ends the work.
    pub fn mark_all(
        &self,
        sheets: &[Document],
        mut progress: impl FnMut(f64) -> Result<(), Error>,
    ) -> Result<Vec<Marks>, Error> {
        let mut all = Vec::new();
        for block in sheets.chunks(BLOCK) {
            all.extend(block.par_iter().map(|sheet| self.mark(sheet)).collect::<Result<Vec<Marks>, Error>>()?);
            progress(all.len() as f64 / sheets.len() as f64)?;
        }
        Ok(all)
    }
}
