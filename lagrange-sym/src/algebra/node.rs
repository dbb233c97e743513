//! What the graph is made of.

use lagrange_tape::{Entry, Layout};
use std::ops::BitOr;

/// A node of a graph. The default is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(pub(super) u32);

impl Id {
    pub const ZERO: Id = Id(0);
    pub const ONE: Id = Id(1);
    pub const MINUS_ONE: Id = Id(2);
    pub const TWO: Id = Id(3);
    pub const HALF: Id = Id(4);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A `u8` is the order of a time derivative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Symbol {
    Pi,
    Parameter(usize),
    Time,
    Input(usize, u8),
    Coordinate(usize, u8),
    FirstOrder(usize, u8),
    Multiplier(usize, u8),
    /// Whether this constraint row is held.
    Mask(usize),
    /// An entry of a frame's [sides](Layout::sides).
    Side(usize),
    /// An entry of its [pieces](Layout::pieces).
    Piece(usize),
    /// The unit in which a projection measures this coordinate.
    Unit(usize),
    /// A number that follows the frame: an argument of a generated function, or the result of a measure's form.
    Argument(usize),
    /// The momentum of this coordinate, in a Hamiltonian.
    Momentum(usize),
    /// A constant that is being solved for.
    Hole,
    /// One of the numbers that make an arbitrary function a definite one at a sample.
    SampleCoefficient(usize, u8),
}

impl Symbol {
    pub fn of_entry(layout: Layout, entry: usize) -> Symbol {
        match layout.entry(entry) {
            Entry::Coordinate(i) => Symbol::Coordinate(i, 0),
            Entry::Velocity(i) => Symbol::Coordinate(i, 1),
            Entry::FirstOrder(i) => Symbol::FirstOrder(i, 0),
        }
    }

    /// Its entry of the state, if it is one.
    pub fn entry(self, layout: Layout) -> Option<usize> {
        self.slot(layout).filter(|slot| layout.state().contains(slot))
    }

    /// Where a frame has its value.
    pub fn slot(self, layout: Layout) -> Option<usize> {
        Some(match self {
            Symbol::Coordinate(i, 0) => layout.coordinates().start + i,
            Symbol::Coordinate(i, 1) => layout.velocities().start + i,
            Symbol::Coordinate(i, 2) => layout.accelerations().start + i,
            Symbol::FirstOrder(i, 0) => layout.first_order().start + i,
            Symbol::FirstOrder(i, 1) => layout.rates().start + i,
            Symbol::Multiplier(i, 0) => layout.multipliers().start + i,
            Symbol::Time => layout.time(),
            Symbol::Input(i, 0) => layout.inputs().start + i,
            Symbol::Mask(i) => layout.masks().start + i,
            Symbol::Side(i) => layout.sides().start + i,
            Symbol::Piece(i) => layout.pieces().start + i,
            Symbol::Unit(i) => layout.units().start + i,
            Symbol::Argument(i) => layout.size() + i,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fun {
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Coth,
    Sech,
    Csch,
    Asinh,
    Acosh,
    Atanh,
    Exp,
    Ln,
    Abs,
    Sign,
    /// One of the model's `functions`, and the order of its derivative.
    Arbitrary(u32, u8),
    Floor,
    /// One of the graph's tables, and the order of its derivative.
    Table(u16, u8),
}

/// What a choice between two branches takes where its condition is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edge {
    /// Either, as for the corner of a `max`. Both branches are defined on both sides.
    Corner,
    /// The second branch.
    Open,
    /// The first.
    Closed,
}

/// A function that comes in pieces: its argument, and its table, or none for a floor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Stair {
    pub argument: Id,
    pub table: Option<u16>,
}

impl Fun {
    /// The function that this is 1 over. Such a one is a node of its own, so that its slope is no quotient of overflows.
    pub fn reciprocal(self) -> Option<Fun> {
        match self {
            Fun::Coth => Some(Fun::Tanh),
            Fun::Sech => Some(Fun::Cosh),
            Fun::Csch => Some(Fun::Sinh),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// Indexes the graph's numbers.
    Number(u32),
    Symbol(Symbol),
    Add(Id, Id),
    /// A number can only be the first operand, and then the second has no numeric factor.
    Mul(Id, Id),
    Pow(Id, Id),
    Apply(Fun, Id),
    Atan2(Id, Id),
    /// `if a > 0 { b } else { c }`, apart from the edge.
    Pick(Id, Id, Id, Edge),
    /// A minimum for bookkeeping, which is neither differentiated nor printed.
    Least(Id, Id),
}

impl Node {
    pub fn operands(self) -> impl DoubleEndedIterator<Item = Id> {
        let (all, count) = match self {
            Node::Number(_) | Node::Symbol(_) => ([Id::ZERO; 3], 0),
            Node::Apply(_, a) => ([a; 3], 1),
            Node::Add(a, b) | Node::Mul(a, b) | Node::Pow(a, b) | Node::Atan2(a, b) | Node::Least(a, b) => {
                ([a, b, b], 2)
            }
            Node::Pick(a, b, c, _) => ([a, b, c], 3),
        };
        all.into_iter().take(count)
    }

    /// The expression whose sign decides this node's branch.
    pub fn kink(self) -> Option<Id> {
        match self {
            Node::Apply(Fun::Abs | Fun::Sign, a) | Node::Pick(a, ..) => Some(a),
            _ => None,
        }
    }

    pub fn stair(self) -> Option<Stair> {
        match self {
            Node::Apply(Fun::Floor, argument) => Some(Stair { argument, table: None }),
            Node::Apply(Fun::Table(table, _), argument) => Some(Stair { argument, table: Some(table) }),
            _ => None,
        }
    }

    /// The expression that decides this node's branch or piece.
    pub fn switch(self) -> Option<Id> {
        self.kink().or(self.stair().map(|stair| stair.argument))
    }
}

/// The kinds of thing that an expression depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Uses(pub(super) u16);

impl Uses {
    pub const POSITION: Uses = Uses(1);
    pub const VELOCITY: Uses = Uses(2);
    /// An acceleration, a multiplier or a first-order rate, or a derivative of one.
    pub const FORCE: Uses = Uses(4);
    pub const TIME: Uses = Uses(8);
    pub const INPUT: Uses = Uses(16);
    pub const PARAMETER: Uses = Uses(32);
    pub const MASK: Uses = Uses(64);
    /// A derivative that a run does not have: of an input, an acceleration or a multiplier.
    pub const HIGHER: Uses = Uses(128);
    pub const KINK: Uses = Uses(256);
    pub const ARBITRARY: Uses = Uses(512);
    pub const FIRST_ORDER: Uses = Uses(1024);
    /// A derivative of a first-order state.
    pub const RATE: Uses = Uses(2048);
    pub const MOMENTUM: Uses = Uses(4096);
    /// An operation on something that varies, which is not finite everywhere.
    pub const PARTIAL: Uses = Uses(8192);
    pub const STATE: Uses = Uses(1 | 2 | 1024);
    /// All that the equations of motion cannot be built from.
    pub const UNSOLVED: Uses = Uses(4 | 128 | 2048);
    /// All that changes during a run.
    pub const VARYING: Uses = Uses(1 | 2 | 4 | 8 | 16 | 64 | 1024);
    pub const ANYTHING: Uses = Uses(u16::MAX);

    pub fn of(symbol: Symbol) -> Uses {
        match symbol {
            Symbol::Pi => Uses(0),
            Symbol::Parameter(_) | Symbol::Hole | Symbol::SampleCoefficient(..) => Uses::PARAMETER,
            Symbol::Time => Uses::TIME,
            Symbol::Input(_, 0) => Uses::INPUT,
            Symbol::Input(..) => Uses::INPUT | Uses::HIGHER,
            Symbol::Coordinate(_, 0) => Uses::POSITION,
            Symbol::Coordinate(_, 1) => Uses::VELOCITY,
            Symbol::Momentum(_) => Uses::VELOCITY | Uses::MOMENTUM,
            Symbol::Coordinate(_, 2) | Symbol::Multiplier(_, 0) => Uses::FORCE,
            Symbol::Coordinate(..) | Symbol::Multiplier(..) => Uses::FORCE | Uses::HIGHER,
            Symbol::FirstOrder(_, 0) => Uses::FIRST_ORDER,
            Symbol::FirstOrder(_, 1) => Uses::FORCE | Uses::RATE,
            Symbol::FirstOrder(..) => Uses::FORCE | Uses::RATE | Uses::HIGHER,
            Symbol::Mask(_) | Symbol::Side(_) | Symbol::Piece(_) | Symbol::Unit(_) | Symbol::Argument(_) => Uses::MASK,
        }
    }
}

impl BitOr for Uses {
    type Output = Uses;
    fn bitor(self, other: Uses) -> Uses {
        Uses(self.0 | other.0)
    }
}
