//! Stability by the theorems of Lagrange and Dirichlet, and of Kelvin.

use super::linear::{Definiteness, Linear, is_null};
use super::reckoner::{Reckoner, Sign};
use crate::algebra::{Id, Symbol, Uses, determinant};

/// The most coordinates whose determinant is written out.
const MOST_IN_DETERMINANT: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stability {
    Stable,
    /// Stable, but for motion along the family of equilibria that it belongs to.
    Neutral,
    Unstable,
}

/// What the forces do to the energy, over all states.
#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    /// With the potential of the forces at rest, it never grows.
    NoGain,
    /// The forces at rest have a potential, and the others are linear in the velocities with constant coefficients.
    LinearFriction,
    /// The forces at rest have a potential.
    OtherFriction,
    Unknown,
}

pub struct Finding {
    pub stability: Stability,
    /// It holds where these are above 0.
    pub conditions: Vec<Id>,
    /// It rests on these being above 0 there.
    pub grounds: Vec<Id>,
}

impl Reckoner<'_> {
    pub fn work(&mut self, lagrangian: Id, applied: &[Id], at_rest: &[(Symbol, Id)]) -> Work {
        let n = applied.len();
        let is_timeless = |this: &mut Self, id: Id| {
            let change = this.graph.partial(id, Symbol::Time);
            this.is_zero(change)
        };
        let still: Vec<Id> = applied.iter().map(|&force| self.at(force, at_rest)).collect();
        let slopes: Vec<Vec<Id>> = still.iter().map(|&force| self.graph.gradient(&[(force, Id::ONE)], 0, n)).collect();
        let has_potential = is_null(&self.part(&slopes, Id::ONE));
        if !has_potential || !applied.iter().chain([&lagrangian]).all(|&id| is_timeless(self, id)) {
            return Work::Unknown;
        }
        let mut power = Id::ZERO;
        for (i, (&force, &still)) in applied.iter().zip(&still).enumerate() {
            let (friction, velocity) = (self.graph.sub(force, still), self.graph.symbol(Symbol::Coordinate(i, 1)));
            power = self.graph.add_product(power, friction, velocity);
        }
        let power = self.simple(power);
        let slopes =
            applied.iter().flat_map(|&force| self.graph.gradient(&[(force, Id::ONE)], 1, n)).collect::<Vec<_>>();
        match self.evident(power) {
            _ if power == Id::ZERO => Work::NoGain,
            Some(sign) if sign.is_negative => Work::NoGain,
            _ if slopes.iter().all(|&slope| !self.graph.uses(slope, Uses::STATE)) => Work::LinearFriction,
            _ => Work::OtherFriction,
        }
    }

    /// For a system without constraints whose K is symmetric, in a family of equilibria with this many `free` coordinates.
    pub fn stability(&mut self, linear: &Linear, work: Work, free: usize) -> Option<Finding> {
        let Definiteness::Positive { mut conditions, zeros: 0, pivots: mut grounds } = self.definiteness(&linear.mass)
        else {
            return None;
        };
        let negative = match self.definiteness(&linear.stiffness) {
            Definiteness::Negative(negative) if is_null(&self.part(&linear.damping, Id::ONE)) => negative,
            // Gyroscopic terms can hold up an even number of negative directions.
            Definiteness::Negative(_) if linear.mass.len() <= MOST_IN_DETERMINANT => {
                Some(determinant(self.graph, &linear.stiffness)).filter(|&it| self.sign(it) == Sign::Negative)?
            }
            Definiteness::Positive { conditions: more, zeros, pivots } if zeros == free => {
                let friction = self.part(&linear.damping, Id::MINUS_ONE);
                let (further, others) = match (work, self.definiteness(&friction)) {
                    (Work::NoGain, _) => Default::default(),
                    (_, Definiteness::Negative(negative)) if friction.len() == 1 => {
                        grounds.push(self.graph.neg(negative));
                        return Some(Finding { stability: Stability::Unstable, conditions, grounds });
                    }
                    (Work::LinearFriction, Definiteness::Positive { conditions, pivots, .. })
                    | (Work::OtherFriction, Definiteness::Positive { conditions, pivots, zeros: 0 }) => {
                        (conditions, pivots)
                    }
                    _ => return None,
                };
                conditions.extend([more, further].concat());
                grounds.extend([pivots, others].concat());
                let stability = if free == 0 { Stability::Stable } else { Stability::Neutral };
                return Some(Finding { stability, conditions, grounds });
            }
            _ => return None,
        };
        grounds.push(self.graph.neg(negative));
        Some(Finding { stability: Stability::Unstable, conditions, grounds })
    }
}
