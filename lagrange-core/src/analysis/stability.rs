//! Whether an equilibrium is stable, by the first order of the forces that does not vanish.

use super::modes::skew_part;
use crate::dynamics::{Digits, Dynamics, Snapshot};
use crate::linear::{graded_null_space, grades, null_space, shortest_solution};
use crate::scale::{ASIDE, DEPENDENT, HALF_DIGITS, LOST_DIGITS, MET, NEGLIGIBLE, ROUNDING, largest};
use lagrange_tape::{Quantity, Random};
use nalgebra::{DMatrix, DVector};

/// M ÿ + C ẏ + K y = 0, where the coordinates move by `basis` y.
pub struct Quadratic {
    pub basis: DMatrix<f64>,
    /// Each coordinate's unit of equal inertia.
    pub units: DVector<f64>,
    pub mass: DMatrix<f64>,
    pub damping: DMatrix<f64>,
    pub stiffness: DMatrix<f64>,
}

/// Whether an eigenvalue lies further to the right than rounding could put it, which for a double one is much further.
fn grows(roots: &[[f64; 2]]) -> bool {
    let is_double =
        |im: f64| roots.iter().filter(|other| (other[1] - im).abs() < HALF_DIGITS.sqrt() * im.abs()).count() > 1;
    roots.iter().any(|&[re, im]| re > im.abs() * if is_double(im) { DEPENDENT } else { LOST_DIGITS })
}

/// Whether a displacement that nothing takes back pushes along a direction without any force, as a hovering craft's tilt
/// does. No eigenvalue shows that, and yet it grows as a power of the time.
fn drifts(Quadratic { mass, stiffness, .. }: &Quadratic, flat: &DMatrix<f64>) -> bool {
    let overlap = graded_null_space(&stiffness.transpose(), MET).tr_mul(mass) * flat;
    skew_part(stiffness).amax() > 0.0
        && (overlap.amax() <= NEGLIGIBLE * mass.amax() || !null_space(&overlap, MET).is_empty())
}

fn is_driven(dynamics: &Dynamics) -> bool {
    let (program, layout) = (dynamics.instance().program(), dynamics.layout());
    let tapes =
        [Quantity::Residual, Quantity::Rates, Quantity::Constraints].map(|quantity| &program.tape(quantity).body);
    let kinks = (0..layout.kinks).map(|kink| &program.slice(dynamics.description().events.len() + kink).code);
    tapes.into_iter().chain(kinks).any(|code| code.inputs().any(|entry| entry == layout.time()))
}

/// The forces in the directions in which the first order is silent.
struct Valley<'v, 'a> {
    dynamics: &'v mut Dynamics<'a>,
    rest: Snapshot,
    quadratic: &'v Quadratic,
    flat: DMatrix<f64>,
}

impl Valley<'_, '_> {
    fn force(quadratic: &Quadratic, dynamics: &mut Dynamics) -> DVector<f64> {
        let (n, mass) = (dynamics.layout().n, dynamics.mass_matrix());
        quadratic.basis.tr_mul(&(mass * DVector::from_column_slice(&dynamics.accelerate()[..n])))
    }

    /// Moves the frame by this much, and then lets the stiff directions relax, as the valley may be curved. Gives the
    /// force that is left, unless they do not come to rest.
    fn relax(&mut self, mut displacement: DVector<f64>) -> Option<DVector<f64>> {
        let (Quadratic { basis, stiffness, .. }, mut before) = (self.quadratic, f64::INFINITY);
        let (grades, distance) = (grades(stiffness), displacement.amax());
        let graded = stiffness.map_with_location(|i, _, entry| entry * grades[i]);
        for _ in 0..40 {
            self.dynamics.restore(&self.rest);
            self.dynamics
                .frame_mut()
                .iter_mut()
                .zip(&(basis * &displacement))
                .for_each(|(value, change)| *value += change);
            if self.dynamics.layout().rows > 0 {
                self.dynamics.project(&[])?;
            }
            self.dynamics.settle_kinks();
            let force = Some(Self::force(self.quadratic, self.dynamics))
                .filter(|force| largest(force.as_slice()).is_finite())?;
            let Some(step) = shortest_solution(&graded, &grades, &force.component_mul(&grades), MET) else {
                return Some(force);
            };
            if step.amax() == 0.0 || step.amax() > 0.5 * before {
                return (step.amax() < 1e-3 * distance).then_some(force);
            }
            (before, displacement) = (step.amax(), displacement + step);
        }
        None
    }

    /// The force within the flat directions at the least distance along this one at which it is more than rounding. That is
    /// its first order that does not vanish. `None` where there is no force.
    fn first_force(&mut self, direction: &DVector<f64>) -> Option<DVector<f64>> {
        let (along, origin) = (&self.flat * direction, self.rest.frame().coordinates());
        let moves = (&self.quadratic.basis * &along).abs();
        let visible = origin
            .iter()
            .zip(&moves)
            .filter(|entry| *entry.1 > 0.0)
            .map(|(value, moves)| 1e4 * ROUNDING * value.abs() / moves);
        let (least, mut has_relaxed) = (visible.fold(f64::INFINITY, f64::min).max(ASIDE.sqrt() / moves.max()), false);
        for distance in (0..40).map(|power| least * 30f64.powi(power)) {
            let Some(whole) = self.relax(&along * distance) else {
                // Close by, the stiff directions' rounding may be all that moves.
                if has_relaxed { return None } else { continue }
            };
            let force = self.flat.tr_mul(&whole);
            let noise = |seed: u64| {
                (self.flat.tr_mul(&Self::force(self.quadratic, &mut self.dynamics.perturbed(seed))) - &force).amax()
            };
            if whole.amax() == 0.0 && has_relaxed {
                return None;
            } else if force.amax() > NEGLIGIBLE * whole.amax() && (0..3).all(|seed| force.amax() > 10.0 * noise(seed)) {
                return Some(force.clone() / force.amax());
            }
            has_relaxed = true;
        }
        None
    }

    fn verdict(mut self) -> Result<bool, &'static str> {
        let (count, mut random) = (self.flat.ncols(), Random::new(1));
        let axes = (0..count.min(12)).map(|k| DVector::from_fn(count, |i, _| f64::from(i == k)));
        let others =
            (0..if count > 1 { 12 } else { 0 }).map(|_| DVector::from_fn(count, |_, _| random.between(-1.0, 1.0)));
        let (mut is_restored, mut forces) = (true, Vec::new());
        let is_plain = skew_part(&self.quadratic.damping).amax() == 0.0;
        for direction in axes.chain(others).flat_map(|direction| [-&direction, direction]) {
            let Some(force) = self.first_force(&direction) else { continue };
            let outward = force.dot(&direction) / (force.norm() * direction.norm());
            // A gyroscopic force can hold what a potential would drive away, if it has two directions to turn in.
            if outward > HALF_DIGITS.sqrt() && (is_plain || count == 1) {
                return Ok(false);
            }
            is_restored &= outward <= HALF_DIGITS.sqrt();
            forces.push(force.normalize());
        }
        // Between several directions, any number of samples could miss a way down.
        let is_along_one = forces.iter().all(|force| force.dot(&forces[0]).abs() > 1.0 - HALF_DIGITS);
        if is_restored && is_along_one {
            Ok(true)
        } else {
            Err("its stability cannot be told: the forces vanish to first order in several directions")
        }
    }
}

/// Whether forces without a potential feed an oscillation that the first order neither damps nor feeds.
fn is_fed(dynamics: &mut Dynamics, quadratic: &Quadratic) -> bool {
    let (layout, rest, mut random) = (dynamics.layout(), dynamics.snapshot(), Random::new(2));
    let mut power = |velocities: &DVector<f64>| {
        dynamics.restore(&rest);
        dynamics.frame_mut()[layout.velocities()].copy_from_slice(velocities.as_slice());
        dynamics.settle_kinks();
        dynamics.accelerate();
        dynamics.get(Quantity::Power)[0]
    };
    let count = quadratic.basis.ncols();
    let axes = (0..count.min(12)).map(|k| DVector::from_fn(count, |i, _| f64::from(i == k)));
    axes.chain([DVector::from_fn(count, |_, _| random.between(-1.0, 1.0))]).any(|direction| {
        let velocities = (&quadratic.basis * direction).normalize();
        let mut net = (0..20)
            .map(|step| ASIDE.sqrt() * 1e3f64.powi(step))
            .map(|speed| [speed, -speed].map(|speed| power(&(&velocities * speed))));
        net.find(|[forth, back]| (forth + back).abs() > HALF_DIGITS * forth.abs())
            .is_some_and(|[forth, back]| forth + back > 0.0)
    })
}

/// Or else why it cannot be told. The frame is at the equilibrium.
pub fn is_stable(
    dynamics: &mut Dynamics,
    quadratic: &Quadratic,
    eigenvalues: &[[f64; 2]],
) -> Result<bool, &'static str> {
    if is_driven(dynamics) {
        return Err(
            "its stability cannot be told: the equations depend on the time, which is frozen at the start here, and that cannot show a resonance",
        );
    } else if grows(eigenvalues) {
        return Ok(false);
    } else if quadratic.mass.is_empty() && dynamics.layout().states == 0 || eigenvalues.iter().all(|root| root[0] < 0.0)
    {
        return Ok(true);
    } else if dynamics.layout().states > 0 {
        return Err(
            "its stability cannot be told: a motion of the first-order states and the coordinates neither grows nor decays to first order",
        );
    }
    dynamics.set_digits(Digits::Checked);
    let (rest, flat) = (dynamics.snapshot(), graded_null_space(&quadratic.stiffness, MET));
    if !flat.is_empty()
        && (drifts(quadratic, &flat) || !Valley { dynamics, rest: rest.clone(), quadratic, flat }.verdict()?)
    {
        return Ok(false);
    }
    dynamics.restore(&rest);
    if !dynamics.instance().program().vanishes(Quantity::Power) && is_fed(dynamics, quadratic) {
        return Err(
            "its stability cannot be told: the first order neither damps nor feeds a motion, and a higher one does work on it",
        );
    }
    Ok(true)
}
