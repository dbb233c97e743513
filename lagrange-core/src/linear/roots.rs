//! The solution of a system of equations that lies nearest to a given point.

use super::shortest_solution;
use super::spaces::clearly_regular;
use crate::scale::{HALF_DIGITS, MET, NEGLIGIBLE, SOFTEST};
use lagrange_tape::Random;
use nalgebra::{DMatrix, DVector};

/// Equations at a point.
pub struct Linearized {
    pub values: DVector<f64>,
    pub jacobian: DMatrix<f64>,
    /// How near to zero each value must come.
    pub tolerances: DVector<f64>,
}

/// Units in which each equation and each unknown counts alike.
struct Units {
    of_values: DVector<f64>,
    of_unknowns: DVector<f64>,
}

impl Linearized {
    pub fn is_met(&self) -> bool {
        self.values.iter().zip(&self.tolerances).all(|(value, tolerance)| value.abs() <= *tolerance)
    }

    /// A root at 0 has no size of its own, so the sizes that the unknowns have had on the way count too.
    pub fn allowing_for(mut self, sizes: &DVector<f64>) -> Self {
        self.tolerances +=
            self.jacobian.map(|slope| if slope.is_finite() { slope.abs() } else { 0.0 }) * sizes * (0.1 * NEGLIGIBLE);
        self
    }

    fn units(&self) -> Units {
        let known = &self.tolerances / MET + self.values.abs();
        let or_one = |size: f64| if size.is_normal() { size } else { 1.0 };
        let of_unknowns = DVector::from_fn(self.jacobian.ncols(), |j, _| {
            let slopes = self.jacobian.column(j);
            let shares =
                slopes.iter().zip(&known).filter(|entry| *entry.1 > 0.0).map(|(slope, size)| slope.abs() / size);
            or_one(shares.fold(0.0, f64::max).recip())
        });
        let reached = self.jacobian.abs() * &of_unknowns;
        Units {
            of_values: known.zip_map(&reached, |size, reached| if size > 0.0 { size } else { or_one(reached) }),
            of_unknowns,
        }
    }

    /// The shortest step that changes the values by this much, as far as any does. Slopes below this share are none.
    fn step(&self, units: &Units, change: &DVector<f64>, share: f64) -> Option<DVector<f64>> {
        if let Some(factors) = clearly_regular(&self.jacobian, share) {
            return Some(factors.solve(change.as_slice()));
        }
        let weighted = self.jacobian.map_with_location(|i, _, slope| slope / units.of_values[i]);
        shortest_solution(&weighted, &units.of_unknowns, &change.component_div(&units.of_values), share)
            .filter(|step| step.iter().all(|entry| entry.is_finite()))
    }
}

pub enum Nearest {
    One(DVector<f64>),
    /// Two that are equally near.
    Ambiguous(DVector<f64>, DVector<f64>),
    None,
}

type Equations<'a> = &'a mut dyn FnMut(&DVector<f64>) -> Linearized;

/// Where Gauss and Newton's method has come to.
struct Descent {
    point: DVector<f64>,
    /// The most that each unknown has been.
    sizes: DVector<f64>,
    here: Linearized,
    evaluations: usize,
}

impl Descent {
    fn new(equations: Equations, point: DVector<f64>) -> Descent {
        Descent { here: equations(&point).allowing_for(&point.abs()), sizes: point.abs(), point, evaluations: 0 }
    }

    /// Moves to a point if the misfit there is below this share of the present one.
    fn try_point(&mut self, equations: Equations, units: &Units, point: DVector<f64>, share: f64) -> bool {
        let (misfit, there) = (|at: &Linearized| at.values.component_div(&units.of_values).norm(), equations(&point));
        self.evaluations += 1;
        let is_better =
            misfit(&there) <= share * misfit(&self.here) && there.jacobian.iter().all(|slope| !slope.is_nan());
        if is_better {
            self.sizes = self.sizes.sup(&point.abs());
            (self.here, self.point) = (there.allowing_for(&self.sizes), point);
        }
        is_better
    }

    /// One step, shortened until it helps. Once the tolerances are met, it must halve the misfit.
    fn advance(&mut self, equations: Equations) -> bool {
        let own = self.here.units();
        // A slope that is only rounding misleads in units of its own, but not in the model's.
        let plain = Units { of_values: own.of_values.clone(), of_unknowns: own.of_unknowns.map(|_| 1.0) };
        let (tries, share) = if self.here.is_met() { (1, 0.5) } else { (60, 1.0 - f64::EPSILON) };
        [own, plain].iter().take(tries).any(|units| {
            let Some(step) = self.here.step(units, &-&self.here.values, MET) else { return false };
            let from = self.point.clone();
            // By halves at first, and then faster.
            let shortened = (0..tries as i32).map(|k| &from + &step * 0.5f64.powi(k + 4 * (k - 20).max(0)));
            shortened.take_while(|trial| *trial != from).any(|trial| self.try_point(equations, units, trial, share))
        })
    }

    fn finish(mut self, equations: Equations) -> Option<DVector<f64>> {
        let (mut milestone, mut stride) = (self.point.clone(), f64::INFINITY);
        for round in 1..=400 {
            // Steps that must be shortened again and again lead nowhere.
            if self.evaluations > 150 + 3 * round || !self.advance(equations) {
                break;
            }
            // A multiple root is approached ever more slowly. What does not slow down is off to infinity.
            if round % 40 == 0 {
                let latest = (&self.point - &milestone).amax();
                (latest < 0.5 * stride).then_some(())?;
                (milestone, stride) = (self.point.clone(), latest);
            }
            if self.here.is_met() {
                let zeroed = self
                    .point
                    .zip_map(&self.sizes, |value, size| if value.abs() < HALF_DIGITS * size { 0.0 } else { value });
                if zeroed != self.point {
                    self.try_point(equations, &self.here.units(), zeroed, 2.0);
                }
            }
        }
        self.here.is_met().then_some(self.point)
    }
}

fn descend(equations: Equations, point: DVector<f64>) -> Option<DVector<f64>> {
    Descent::new(equations, point).finish(equations)
}

/// A root made exact by finer equations. `sizes` are those that the unknowns had before.
pub fn polish(equations: Equations, root: DVector<f64>, sizes: &DVector<f64>) -> Option<DVector<f64>> {
    let mut descent = Descent::new(equations, root);
    descent.sizes = descent.sizes.sup(sizes);
    descent.here = descent.here.allowing_for(&descent.sizes);
    let root = descent.finish(equations)?;
    leap(equations, root.clone(), sizes).or(Some(root))
}

/// Newton's method with whole steps, judged by their lengths. In a narrow valley the misfit is all that of the steep
/// sides: it hides the slope along the floor, and grows with any step that cuts a bend.
pub fn leap(equations: Equations, mut point: DVector<f64>, sizes: &DVector<f64>) -> Option<DVector<f64>> {
    let (mut root, mut shortest, mut idle) = (None, f64::INFINITY, 0);
    for _ in 0..40 {
        let sizes = sizes.sup(&point.abs());
        let here = equations(&point).allowing_for(&sizes);
        let step = here.step(&here.units(), &-&here.values, SOFTEST);
        let length = step.as_ref().map_or(0.0, DVector::amax);
        idle += 1;
        if here.is_met() && length < 0.5 * shortest {
            (root, shortest, idle) = (Some(point.clone()), length, 0);
        }
        let moves = |step: &DVector<f64>| step.iter().zip(&sizes).any(|(step, size)| step.abs() > NEGLIGIBLE * size);
        let Some(step) = step.filter(|step| root.is_none() || idle < 6 && moves(step)) else { break };
        point += step;
    }
    root
}

/// Moves a root along the solutions until it is nearest to the target.
fn slide(equations: Equations, mut root: DVector<f64>, target: &DVector<f64>) -> DVector<f64> {
    let mut share = 1.0;
    for _ in 0..200 {
        let (here, towards) = (equations(&root), target - &root);
        let here = here.allowing_for(&towards.abs());
        let Some(across) = here.step(&here.units(), &(&here.jacobian * &towards), MET) else { break };
        let along = &towards - across;
        if share < 1e-3 || share * along.amax() <= NEGLIGIBLE * (towards.amax() + root.amax()) {
            break;
        }
        let is_nearer = |moved: &DVector<f64>| (target - moved).norm() <= towards.norm() * (1.0 + 2.0 * f64::EPSILON);
        match descend(equations, &root + share * &along).filter(is_nearer) {
            Some(moved) => root = moved,
            None => share /= 2.0,
        }
    }
    root
}

/// Whether the slopes are the same at the target, at the root, and off to a side.
fn is_linear(equations: Equations, target: &DVector<f64>, root: &DVector<f64>) -> bool {
    let (mut random, reach) = (Random::new(5), (root - target).amax());
    let aside = root.map(|value| value + reach * random.between(0.1, 0.2));
    let slopes = equations(root).jacobian;
    equations(&aside).jacobian == slopes && equations(target).jacobian == slopes
}

pub fn nearest(equations: Equations, target: &DVector<f64>) -> Nearest {
    let mut found = Vec::new();
    if let Some(root) = descend(equations, target.clone()) {
        // Linear equations have no other solution to look for, and none can beat one that is there already.
        if (&root - target).amax() <= 1e-6 * target.amax() || is_linear(equations, target, &root) {
            return Nearest::One(root);
        }
        found.push(slide(equations, root, target));
    }
    // Without a root or a value to tell a size, any will do: Newton's method finds its way from there.
    let blind = target.map(|value| if value == 0.0 { 1.0 } else { 2.0 * value.abs() });
    let mut random = Random::new(7);
    // Other starts look for nearer roots, as far as the size of the system allows.
    for round in 0..(1800 / target.len().max(12).pow(2)).max(usize::from(found.is_empty())) {
        let least = found.iter().map(|root| (root - target).amax()).reduce(f64::min);
        let reach = least.map_or(blind.clone(), |distance| blind.map(|_| distance));
        let offset = reach.map(|reach| random.between(-1.0, 1.0) * reach * [0.1, 0.5, 1.0][round % 3]);
        for start in [target + &offset, target - &offset] {
            let root = descend(equations, start).map(|root| slide(equations, root, target));
            found.extend(root);
        }
    }
    let distance = |root: &DVector<f64>| (root - target).norm();
    let Some(best) =
        found.iter().reduce(|best, root| if distance(root) < distance(best) * (1.0 - MET) { root } else { best })
    else {
        return Nearest::None;
    };
    let rivals = |other: &&DVector<f64>| {
        distance(other) < distance(best) * (1.0 + 0.1 * HALF_DIGITS)
            && (*other - best).norm() > HALF_DIGITS.sqrt() * distance(best)
    };
    match found.iter().find(rivals) {
        Some(other) => Nearest::Ambiguous(best.clone(), other.clone()),
        None => Nearest::One(best.clone()),
    }
}
