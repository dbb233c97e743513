//! The instructions that plans are made of, and that every target can encode.

use lagrange_tape::{Binary, Ternary};

/// How many numbers a register holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[allow(dead_code, reason = "no target has them all")]
pub enum Width {
    One,
    Two,
    Four,
    Eight,
}

impl Width {
    pub fn numbers(self) -> usize {
        1 << self as usize
    }

    pub fn bytes(self) -> usize {
        8 * self.numbers()
    }
}

/// The function's arguments, in order.
#[derive(Clone, Copy)]
pub enum Base {
    Frame,
    Fixed,
    Out,
    Scratch,
    /// These two stand in for the beginning of the frame, where a caller has them apart.
    Positions,
    Velocities,
}

impl Base {
    pub const COUNT: usize = 6;
}

#[derive(Clone, Copy)]
pub struct Address {
    pub base: Base,
    pub offset: usize,
}

#[derive(Clone, Copy)]
pub enum Operand {
    Register(u8),
    Memory(Address),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Arithmetic(Binary),
    Fused(Ternary),
    Sqrt,
    And,
    Or,
    Xor,
    ShiftLeft(u32),
    /// The second operand where the third has its sign bit set, and else the first.
    BySign,
    /// Two operands of half the width in one register.
    Join,
    /// The first or the second of a pair of numbers.
    Half(u8),
}

impl Kind {
    pub fn commutes(self) -> bool {
        matches!(self, Kind::Arithmetic(Binary::Add | Binary::Mul))
    }
}

/// Which operand of a fused instruction is added. The other two are multiplied, and the first is overwritten.
#[derive(Clone, Copy)]
pub enum Addend {
    First,
    Second,
    Third,
}
