//! The marks of one sheet.

use std::fmt;

/// What `lagrange mark` finds in a sheet, from [`Model::mark`](crate::Model::mark). Nothing in it gives a solution away.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Marks {
    /// Its name.
    pub sheet: String,
    /// One for each question, in the problem's order.
    pub answers: Vec<Answer>,
    /// The first line that is wrong or unread, from 1.
    pub first_slip: Option<usize>,
    /// All that are more than a definition, in reading order.
    pub lines: Vec<MarkedLine>,
    /// What could not be followed, such as an `\input`.
    pub warnings: Vec<String>,
}

/// What a sheet has for one question.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Answer {
    /// Its name.
    pub question: String,
    /// That of the last line that answers it.
    pub mark: Mark,
    /// That line, from 1.
    pub line: Option<usize>,
}

/// One equation of a sheet.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct MarkedLine {
    /// Counts from 1.
    pub line: usize,
    /// Whether it holds.
    pub mark: Mark,
    /// Why it is unread or undecided.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub reason: Option<String>,
    /// As it stands in the sheet.
    pub written: String,
    /// As it was read, in pieces of LaTeX between which a line may break. It is empty for one that is unread.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub latex: Vec<String>,
}

/// It prints as one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Mark {
    /// It holds for the problem.
    Right,
    /// It does not, but it holds for the sheet's own wrong energies.
    Follows,
    /// It holds for neither.
    Wrong,
    /// No line answers the question.
    Missing,
    /// It could be neither confirmed nor refuted, and needs a teacher's eye.
    Undecided,
    /// The line cannot be read, and so answers nothing.
    Unread,
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Mark::Right => "right",
            Mark::Follows => "follows",
            Mark::Wrong => "wrong",
            Mark::Missing => "missing",
            Mark::Undecided => "undecided",
            Mark::Unread => "unread",
        })
    }
}
