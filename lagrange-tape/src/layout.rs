//! Where each value stands in a *frame*, the one array that every tape reads.

use crate::Pieces;
use nanoserde::{DeBin, SerBin};
use std::ops::Range;

/// The order is: the state (coordinates, velocities, first-order states), the time, the inputs, the mode (a mask for each
/// row, a sign for each kink, a piece for each stair, with friction its sides, and with rows a unit for each coordinate), and the unknowns
/// (accelerations, first-order rates, multipliers).
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// The number of coordinates.
    pub n: usize,
    /// The number of first-order states.
    pub states: usize,
    pub inputs: usize,
    /// The constraints, and then the components of the frictions' slips.
    pub rows: usize,
    pub frictions: usize,
    pub kinks: usize,
    /// How many of the last kinks are *stairs*: floors and tables, whose sign is the number of a piece.
    pub stairs: usize,
}

/// What an entry of the state is, and its position among its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    Coordinate(usize),
    Velocity(usize),
    FirstOrder(usize),
}

/// A constraint holds at two levels: its gap vanishes, and so does its rate. First-order states go with the velocities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum Level {
    Position,
    Velocity,
}

impl Level {
    pub const BOTH: [Level; 2] = [Level::Position, Level::Velocity];
}

#[inline]
fn after(before: Range<usize>, count: usize) -> Range<usize> {
    before.end..before.end + count
}

impl Layout {
    #[inline]
    pub fn coordinates(self) -> Range<usize> {
        0..self.n
    }

    #[inline]
    pub fn velocities(self) -> Range<usize> {
        after(self.coordinates(), self.n)
    }

    #[inline]
    pub fn first_order(self) -> Range<usize> {
        after(self.velocities(), self.states)
    }

    #[inline]
    pub fn state(self) -> Range<usize> {
        0..self.first_order().end
    }

    /// The coordinates, or the rest of the state.
    #[inline]
    pub fn level(self, level: Level) -> Range<usize> {
        match level {
            Level::Position => self.coordinates(),
            Level::Velocity => self.n..self.state().end,
        }
    }

    pub fn entry(self, entry: usize) -> Entry {
        match entry {
            _ if entry < self.n => Entry::Coordinate(entry),
            _ if entry < self.velocities().end => Entry::Velocity(entry - self.n),
            _ => Entry::FirstOrder(entry - self.velocities().end),
        }
    }

    #[inline]
    pub fn time(self) -> usize {
        self.state().end
    }

    #[inline]
    pub fn inputs(self) -> Range<usize> {
        after(0..self.time() + 1, self.inputs)
    }

    #[inline]
    pub fn masks(self) -> Range<usize> {
        after(self.inputs(), self.rows)
    }

    #[inline]
    pub fn signs(self) -> Range<usize> {
        after(self.masks(), self.kinks)
    }

    /// A [`crate::Piece`] for each stair.
    #[inline]
    pub fn pieces(self) -> Range<usize> {
        after(self.signs(), Pieces::NUMBERS * self.stairs)
    }

    pub fn piece(self, stair: usize) -> Range<usize> {
        after(0..self.pieces().start + Pieces::NUMBERS * stair, Pieces::NUMBERS)
    }

    /// The kink that is the first stair.
    pub fn first_stair(self) -> usize {
        self.kinks - self.stairs
    }

    /// With friction, one for each row: a multiplier's sign, or the direction of a slip that is not held. In a plane, that is
    /// a faint velocity, which gives a slip of 0 its direction. Then one for each friction, which is 1 while it slips and 2 while
    /// it is pinned: other rows keep it from slipping, and it helps them with all that it can hold.
    #[inline]
    pub fn sides(self) -> Range<usize> {
        after(self.pieces(), if self.frictions > 0 { self.rows + self.frictions } else { 0 })
    }

    /// The units in which a projection onto the constraints is the shortest step.
    #[inline]
    pub fn units(self) -> Range<usize> {
        after(self.sides(), if self.rows > 0 { self.n } else { 0 })
    }

    #[inline]
    pub fn accelerations(self) -> Range<usize> {
        after(self.units(), self.n)
    }

    /// Those of the first-order states.
    #[inline]
    pub fn rates(self) -> Range<usize> {
        after(self.accelerations(), self.states)
    }

    #[inline]
    pub fn multipliers(self) -> Range<usize> {
        after(self.rates(), self.rows)
    }

    /// All that follows from the entries before it, in the order of [`crate::Quantity::Accelerations`].
    #[inline]
    pub fn unknowns(self) -> Range<usize> {
        self.accelerations().start..self.multipliers().end
    }

    /// Where an entry of the state has its time derivative.
    #[inline]
    pub fn rate_of(self, entry: usize) -> usize {
        if entry < self.n { self.n + entry } else { self.accelerations().start + entry - self.n }
    }

    #[inline]
    pub fn size(self) -> usize {
        self.unknowns().end
    }
}
