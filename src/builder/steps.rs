//! What a builder has been told, as plain data. An operand is the position of an earlier step.

use crate::Function;

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Kind {
    Coordinate,
    Parameter,
    Input,
}

#[derive(Clone, Debug, PartialEq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Step {
    /// With the name that was wished for.
    Symbol(Kind, String),
    Time,
    Pi,
    Number(String),
    Sum(Vec<usize>),
    Product(Vec<usize>),
    Power {
        base: usize,
        exponent: usize,
    },
    Call(Function, Vec<usize>),
    IfPositive {
        condition: usize,
        then: usize,
        otherwise: usize,
    },
    Rate(usize),
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Force {
    pub coordinate: usize,
    pub value: usize,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Constraint {
    pub function: usize,
    pub one_sided: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Steps {
    pub(super) expressions: Vec<Step>,
    pub(super) lagrangian: Option<usize>,
    pub(super) forces: Vec<Force>,
    pub(super) constraints: Vec<Constraint>,
}

pub struct Wish<'a> {
    pub position: usize,
    pub kind: Kind,
    pub name: &'a str,
}

impl Steps {
    pub(super) fn symbols(&self) -> impl Iterator<Item = Wish<'_>> {
        self.expressions.iter().enumerate().filter_map(|(position, step)| match step {
            Step::Symbol(kind, name) => Some(Wish { position, kind: *kind, name }),
            _ => None,
        })
    }
}
