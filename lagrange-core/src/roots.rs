//! The solution of a system of equations that lies nearest to a given point.

use lagrange_tape::Random;
use nalgebra::{DMatrix, DVector};

/// Equations at a point.
pub struct Local {
    pub values: DVector<f64>,
    pub jacobian: DMatrix<f64>,
    /// How near to zero each value must come.
    pub tolerances: DVector<f64>,
}

impl Local {
    pub fn is_met(&self) -> bool {
        self.values.iter().zip(&self.tolerances).all(|(value, tolerance)| value.abs() <= *tolerance)
    }

    /// The shortest step that changes the values by this much, as far as any does.
    fn step(&self, change: &DVector<f64>) -> Option<DVector<f64>> {
        let weighted =
            DMatrix::from_fn(change.len(), self.jacobian.ncols(), |i, j| self.jacobian[(i, j)] / self.tolerances[i]);
        if weighted.is_empty() || !weighted.iter().chain(change).all(|entry| entry.is_finite()) {
            return None;
        }
        let scale = weighted.amax().max(f64::MIN_POSITIVE);
        let parts = (weighted / scale).try_svd(true, true, f64::EPSILON, 10_000)?;
        parts.solve(&(change.component_div(&self.tolerances) / scale), 1e-12).ok()
    }
}

pub enum Nearest {
    One(DVector<f64>),
    /// Two that are equally near.
    Ambiguous(DVector<f64>, DVector<f64>),
    None,
}

type Equations<'a> = &'a mut dyn FnMut(&DVector<f64>) -> Local;

/// Gauss–Newton with halved steps. Gives a root, and how many steps it took to meet the tolerances.
fn descend(equations: Equations, mut point: DVector<f64>) -> Option<(DVector<f64>, usize)> {
    let mut local = equations(&point);
    let mut count = 0;
    for _ in 0..80 {
        let misfit = |other: &Local| other.values.component_div(&local.tolerances).norm();
        let Some(step) = local.step(&-&local.values).filter(|step| step.amax() > 2e-16 * point.amax()) else {
            return local.is_met().then_some((point, count));
        };
        let tries = if local.is_met() { 1 } else { 24 };
        count += usize::from(tries > 1);
        let mut trials =
            (0..tries).map(|halved| &point + &step * 0.5f64.powi(halved)).map(|trial| (equations(&trial), trial));
        match trials.find(|(trial, _)| misfit(trial) < misfit(&local) * if tries == 1 { 0.5 } else { 1.0 }) {
            Some(better) => (local, point) = better,
            None => return local.is_met().then_some((point, count)),
        }
    }
    // Still creeping: towards a multiple root, or off to infinity.
    let step = local.step(&-&local.values)?;
    (local.is_met() && step.amax() < 1e-9 * (1.0 + point.amax())).then_some((point, 80))
}

/// Moves a root along the solutions until it is nearest to the target.
fn slide(equations: Equations, mut root: DVector<f64>, target: &DVector<f64>) -> DVector<f64> {
    let mut share = 1.0;
    for _ in 0..200 {
        let (local, towards) = (equations(&root), target - &root);
        let Some(along) = local.step(&(&local.jacobian * &towards)).map(|across| &towards - across) else { break };
        if share < 1e-3 || share * along.amax() <= 1e-13 * (towards.amax() + root.amax()) {
            break;
        }
        match descend(equations, &root + share * &along)
            .filter(|(moved, _)| (target - moved).norm() <= towards.norm() * (1.0 + 4e-16))
        {
            Some((moved, _)) => root = moved,
            None => share /= 2.0,
        }
    }
    root
}

/// One step may also reach a root by luck, so the slopes are compared with those off to a side.
fn is_linear(equations: Equations, target: &DVector<f64>, root: &DVector<f64>) -> bool {
    let (mut random, reach) = (Random::new(5), (root - target).amax());
    let aside = root.map(|value| value + reach * random.between(0.1, 0.2));
    equations(&aside).jacobian == equations(root).jacobian
}

pub fn nearest(equations: Equations, target: &DVector<f64>) -> Nearest {
    let mut found = Vec::new();
    if let Some((root, steps)) = descend(equations, target.clone()) {
        // Linear equations have no other solution to look for, and none can beat one that is there already.
        if (&root - target).amax() <= 1e-6 * target.amax() || steps <= 1 && is_linear(equations, target, &root) {
            return Nearest::One(root);
        }
        found.push(slide(equations, root, target));
    }
    let reach = found.first().map_or(1.0 + target.amax(), |root| (root - target).amax());
    let mut random = Random::new(7);
    // Other starts look for nearer roots, as far as the size of the system allows.
    for round in 0..(1200 / target.len().max(12).pow(2)).max(usize::from(found.is_empty())) {
        let offset = DVector::from_fn(target.len(), |_, _| random.between(-1.0, 1.0) * reach * [0.1, 1.0][round % 2]);
        for start in [target + &offset, target - &offset] {
            let root = descend(equations, start).map(|(root, _)| slide(equations, root, target));
            found.extend(root);
        }
    }
    let distance = |root: &DVector<f64>| (root - target).norm();
    let Some(best) =
        found.iter().reduce(|best, root| if distance(root) < distance(best) * (1.0 - 1e-12) { root } else { best })
    else {
        return Nearest::None;
    };
    match found
        .iter()
        .find(|&other| distance(other) < distance(best) * (1.0 + 1e-9) && (other - best).norm() > 1e-4 * distance(best))
    {
        Some(other) => Nearest::Ambiguous(best.clone(), other.clone()),
        None => Nearest::One(best.clone()),
    }
}
