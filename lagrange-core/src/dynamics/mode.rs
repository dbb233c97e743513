//! All that is constant within a step, and changes only at a transition.

use super::Frame;
use crate::scale::LEAST;
use lagrange_tape::Layout;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowMode {
    Free,
    Active,
    /// Held, but implied by the active rows.
    Redundant,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KinkMode {
    /// −1 or 1, or 0 until the motion has left the kink that it starts on.
    Side(f64),
    /// Its sign lies between −1 and 1, as it takes to stay there, and is solved for with the accelerations.
    Stuck,
    /// Other kinks and rows keep the motion on it, and it has this sign.
    Implied(f64),
    /// That of a stair, by its number.
    Piece(f64),
}

/// The sign halfway between a kink's sides. That of exactly 0 is the kink itself, where a switch takes one of its branches.
pub const HALFWAY: f64 = LEAST;

/// Redundant rows have the multipliers that are nearest to their `base`. A change is dearer in one that has less `room`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Share {
    pub base: f64,
    pub room: f64,
}

/// What a friction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grip {
    /// None of the contacts that it needs is held.
    Idle,
    Stuck,
    Slipping,
}

/// How far the results of tapes are trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Digits {
    Plain,
    /// What is not finite is evaluated again with more digits and range.
    WhereUndefined,
    /// So is all that may have lost its digits.
    Checked,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mode {
    pub(super) rows: Vec<RowMode>,
    pub(super) kinks: Vec<KinkMode>,
    /// Those among the kinks, in the order in which they stuck.
    pub(super) stuck: Vec<usize>,
    /// See [`Layout::pieces`] and [`Layout::sides`].
    pub(super) pieces: Vec<f64>,
    pub(super) sides: Vec<f64>,
    /// For each row, where the equations share the force of redundant ones.
    pub(super) shares: Option<Vec<Share>>,
    /// Each coordinate's unit, in which the rows' independence and the distance from them are measured.
    pub(super) units: Vec<f64>,
    /// Whether the accelerations need the solution with pivoting.
    pub(super) pivots: bool,
    pub(super) digits: Digits,
}

impl Mode {
    pub(super) fn new(layout: Layout) -> Mode {
        Mode {
            rows: vec![RowMode::Free; layout.rows],
            kinks: vec![KinkMode::Side(0.0); layout.kinks],
            stuck: Vec::new(),
            pieces: vec![0.0; layout.pieces().len()],
            sides: vec![0.0; layout.sides().len()],
            shares: None,
            units: vec![1.0; layout.n],
            pivots: false,
            digits: Digits::Plain,
        }
    }

    pub fn is_held(&self, row: usize) -> bool {
        self.rows[row] != RowMode::Free
    }

    pub fn rows_that_are(&self, wanted: RowMode) -> Vec<usize> {
        (0..self.rows.len()).filter(|&row| self.rows[row] == wanted).collect()
    }

    pub fn held(&self) -> Vec<usize> {
        (0..self.rows.len()).filter(|&row| self.is_held(row)).collect()
    }

    pub fn has_redundant_rows(&self) -> bool {
        self.rows.contains(&RowMode::Redundant)
    }

    pub fn kink(&self, kink: usize) -> KinkMode {
        self.kinks[kink]
    }

    pub fn stuck(&self) -> &[usize] {
        &self.stuck
    }

    /// The stuck ones, and those that they imply.
    pub fn holding_kinks(&self) -> Vec<usize> {
        (0..self.kinks.len())
            .filter(|&kink| matches!(self.kinks[kink], KinkMode::Stuck | KinkMode::Implied(_)))
            .collect()
    }

    pub fn side(&self, row: usize) -> f64 {
        self.sides[row]
    }

    pub fn holds_any(&self) -> bool {
        self.rows.iter().any(|&row| row != RowMode::Free)
    }

    pub fn shares_in_equations(&self) -> bool {
        self.shares.is_some()
    }

    /// The kinks that the state lies on, with neither side chosen.
    pub fn undecided_kinks(&self) -> Vec<usize> {
        (0..self.kinks.len()).filter(|&kink| self.kinks[kink] == KinkMode::Side(0.0)).collect()
    }

    pub fn units(&self) -> &[f64] {
        &self.units
    }

    pub fn pivots(&self) -> bool {
        self.pivots || self.shares.is_some()
    }

    pub fn digits(&self) -> Digits {
        self.digits
    }

    pub(super) fn write(&self, frame: &mut Frame) {
        let layout = frame.layout();
        layout.masks().zip(&self.rows).for_each(|(entry, row)| frame[entry] = row.mask());
        layout.signs().zip(&self.kinks).for_each(|(entry, kink)| frame[entry] = kink.sign());
        frame[layout.pieces()].copy_from_slice(&self.pieces);
        frame[layout.sides()].copy_from_slice(&self.sides);
        frame[layout.units()].copy_from_slice(&self.units[..layout.units().len()]);
    }
}

impl RowMode {
    /// Kernels see only whether it is positive.
    pub(super) fn mask(self) -> f64 {
        match self {
            RowMode::Free => 0.0,
            RowMode::Active => 1.0,
            RowMode::Redundant => -1.0,
        }
    }
}

impl KinkMode {
    pub(super) fn sign(self) -> f64 {
        match self {
            KinkMode::Stuck | KinkMode::Implied(0.0) => HALFWAY,
            KinkMode::Side(sign) | KinkMode::Implied(sign) | KinkMode::Piece(sign) => sign,
        }
    }
}
