//! Whether an equilibrium is stable, by the first order of the forces that does not vanish.

use super::equilibrium::{has_idle_contact, sides, unbalanced_forces};
use super::linearize::{nudged, reduced, without_rounding};
use super::modes::skew_part;
use super::symmetry::is_driven;
use crate::contact::is_on_the_verge;
use crate::dynamics::{Digits, Dynamics, Snapshot};
use crate::linear::{graded_null_space, grades, negative_count, null_space, pseudo_inverse, range};
use crate::scale::{ASIDE, DEPENDENT, HALF_DIGITS, LEAST, LOST_DIGITS, MET, NEGLIGIBLE, ROUNDING, largest};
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

/// A force counts once it is so many times its rounding.
const CLEAR: f64 = 30.0;

const TOO_SOFT: &str = "the forces in one direction are lost in the rounding of far greater ones";

/// Or else why it cannot be told.
type Verdict = Result<bool, &'static str>;

fn is_double(roots: &[[f64; 2]], im: f64) -> bool {
    roots.iter().filter(|other| (other[1] - im).abs() < HALF_DIGITS.sqrt() * im.abs()).count() > 1
}

/// Whether an eigenvalue lies further to the right than rounding could put it, which for a double one is much further.
fn grows(roots: &[[f64; 2]]) -> bool {
    roots.iter().any(|&[re, im]| re > im.abs() * if is_double(roots, im) { DEPENDENT } else { LOST_DIGITS })
}

/// Whether a displacement that nothing takes back pushes along a direction without any force, as a hovering craft's tilt
/// does. No eigenvalue shows that, and yet it grows as a power of the time.
fn drifts(Quadratic { mass, stiffness, .. }: &Quadratic, flat: &DMatrix<f64>) -> bool {
    let overlap = graded_null_space(&stiffness.transpose(), MET).tr_mul(mass) * flat;
    skew_part(stiffness).amax() > 0.0
        && (overlap.amax() <= NEGLIGIBLE * mass.amax() || !null_space(&overlap, MET).is_empty())
}

/// The forces in the directions in which the first order is silent.
struct Valley<'v, 'a> {
    dynamics: &'v mut Dynamics<'a>,
    rest: Snapshot,
    quadratic: &'v Quadratic,
    flat: DMatrix<f64>,
    /// How far a force moves the stiff directions.
    compliance: DMatrix<f64>,
}

impl<'v, 'a> Valley<'v, 'a> {
    fn new(dynamics: &'v mut Dynamics<'a>, quadratic: &'v Quadratic, flat: DMatrix<f64>) -> Self {
        let grades = grades(&quadratic.stiffness);
        let graded = |matrix: &DMatrix<f64>| matrix.map_with_location(|i, j, entry| grades[i] * entry * grades[j]);
        let mut compliance = DMatrix::zeros(flat.nrows(), flat.nrows());
        if !flat.is_square() {
            let along = range(&flat, flat.ncols());
            compliance = graded(&pseudo_inverse(&graded(&quadratic.stiffness), MET));
            compliance -= &along * along.tr_mul(&compliance);
        }
        Valley { rest: dynamics.snapshot(), dynamics, quadratic, flat, compliance }
    }

    fn force(quadratic: &Quadratic, dynamics: &mut Dynamics) -> DVector<f64> {
        if dynamics.layout().rows > 0 {
            dynamics.accelerate();
        }
        quadratic.basis.tr_mul(&unbalanced_forces(dynamics))
    }

    /// Moves the frame by this much, and then lets the stiff directions relax, as the valley may be curved. Gives the
    /// force that is left, unless they do not come to rest within a small share of the `distance`.
    fn relax(&mut self, mut displacement: DVector<f64>, distance: f64) -> Option<DVector<f64>> {
        let (basis, mut before) = (&self.quadratic.basis, f64::INFINITY);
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
            self.dynamics.keep_momenta();
            let force = Some(Self::force(self.quadratic, self.dynamics))
                .filter(|force| largest(force.as_slice()).is_finite())?;
            let step = &self.compliance * &force;
            if step.amax() == 0.0 || step.amax() > 0.5 * before {
                return (step.amax() < 1e-3 * distance).then_some(force);
            }
            (before, displacement) = (step.amax(), displacement + step);
        }
        None
    }

    /// The force within the flat directions at the least distance along this one at which it is more than rounding. That is
    /// its first order that does not vanish. `None` where there is no force.
    fn first_force(&mut self, direction: &DVector<f64>) -> Result<Option<DVector<f64>>, &'static str> {
        let (along, origin) = (&self.flat * direction, self.rest.frame().coordinates());
        let moves = (&self.quadratic.basis * &along).abs();
        let visible = origin
            .iter()
            .zip(&moves)
            .filter(|entry| *entry.1 > 0.0)
            .map(|(value, moves)| 1e4 * ROUNDING * value.abs() / moves);
        let least = visible.fold(f64::INFINITY, f64::min).max(ASIDE.sqrt() / moves.max());
        let (mut first_sides, mut faint) = (None, 0);
        for distance in (0..40).map(|power| least * 30f64.powi(power)) {
            let Some(whole) = self.relax(&along * distance, along.amax() * distance) else {
                // Close by, the stiff directions' rounding may be all that moves.
                if first_sides.is_some() { break } else { continue }
            };
            // A force of high order is too small for `f64` close by. But one beyond a kink has no say here.
            if *first_sides.get_or_insert_with(|| sides(self.dynamics)) != sides(self.dynamics) {
                break;
            }
            let clarity = self.clarity(&whole);
            if clarity > CLEAR {
                let force = self.flat.tr_mul(&whole);
                return Ok(Some(&force / force.amax()));
            }
            faint = if clarity > 1.0 { faint + 1 } else { 0 };
            if faint > 2 || self.has_sunk() {
                return Err(TOO_SOFT);
            }
        }
        Ok(None)
    }

    /// Whether the frame's energy is clearly below that of the rest. A stiff direction's rounding hides a soft force long
    /// before it hides that, as it counts in the energy only by its square.
    fn has_sunk(&mut self) -> bool {
        let is_free = self.dynamics.layout().rows == 0 && self.dynamics.instance().program().vanishes(Quantity::Power);
        if !is_free || self.flat.is_square() {
            return false;
        }
        let with_noise = |at: &mut Dynamics| {
            let energy = at.get_checked(Quantity::Balance)[0];
            let change = |seed: u64| (nudged(at, seed).get_checked(Quantity::Balance)[0] - energy).abs();
            (energy, (0..3).map(change).fold(LOST_DIGITS * energy.abs(), f64::max))
        };
        let (here, noise) = with_noise(self.dynamics);
        let mut resting = self.dynamics.clone();
        resting.restore(&self.rest);
        let (rest, rest_noise) = with_noise(&mut resting);
        rest - here > CLEAR * (noise + rest_noise)
    }

    /// How many times the frame's force within the flat directions exceeds what rounding can change in it.
    fn clarity(&mut self, whole: &DVector<f64>) -> f64 {
        let force = self.flat.tr_mul(whole);
        if force.amax() <= LEAST + NEGLIGIBLE * whole.amax() {
            return 0.0;
        }
        let noise = |seed: u64| {
            (self.flat.tr_mul(&Self::force(self.quadratic, &mut nudged(self.dynamics, seed))) - &force).amax()
        };
        force.amax() / (0..3).map(noise).fold(0.0, f64::max)
    }

    fn verdict(mut self) -> Verdict {
        let (count, mut random) = (self.flat.ncols(), Random::new(1));
        let axes = (0..count.min(12)).map(|k| DVector::from_fn(count, |i, _| f64::from(i == k)));
        let others =
            (0..if count > 1 { 12 } else { 0 }).map(|_| DVector::from_fn(count, |_, _| random.between(-1.0, 1.0)));
        let (mut is_restored, mut forces) = (true, Vec::new());
        let is_plain = skew_part(&self.quadratic.damping).amax() == 0.0;
        let left = self.relax(DVector::zeros(self.flat.nrows()), f64::INFINITY);
        if !self.flat.is_square() && left.is_some_and(|force| self.clarity(&force) > CLEAR) {
            return Err(TOO_SOFT);
        }
        for direction in axes.chain(others).flat_map(|direction| [-&direction, direction]) {
            let Some(force) = self.first_force(&direction)? else { continue };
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
            Err("the forces vanish to first order, or have a kink, in several directions")
        }
    }
}

/// Puts the frame at a displacement from the rest, with a velocity.
fn disturb(dynamics: &mut Dynamics, rest: &Snapshot, displacement: &DVector<f64>, velocities: &DVector<f64>) {
    dynamics.restore(rest);
    dynamics.set_digits(Digits::WhereUndefined);
    let changes = displacement.iter().chain(velocities);
    dynamics.frame_mut().iter_mut().zip(changes).for_each(|(value, change)| *value += change);
    dynamics.settle_kinks();
    dynamics.keep_momenta();
    dynamics.accelerate();
}

/// Factors that span the sizes of any units, rising.
fn sizes() -> impl Iterator<Item = f64> {
    (0..20).map(|step| ASIDE.sqrt() * 1e3f64.powi(step))
}

/// Whether the forces of the velocities do work on a small motion, as it passes the rest or as it turns.
fn is_fed(dynamics: &mut Dynamics, rest: &Snapshot, quadratic: &Quadratic) -> bool {
    let (count, mut random) = (quadratic.basis.ncols(), Random::new(2));
    let mut any = || DVector::from_fn(count, |_, _| random.between(-1.0, 1.0));
    let rate = Some((quadratic.stiffness.amax() / quadratic.mass.amax()).sqrt()).filter(|rate| rate.is_normal());
    let axes = (0..count.min(12)).map(|k| DVector::from_fn(count, |i, _| f64::from(i == k)));
    let directions: Vec<_> = axes.chain([any(), any(), any()]).collect();
    let aside = (&quadratic.basis * any()).normalize() / rate.unwrap_or(1.0);
    let mut feeds = |velocities: &DVector<f64>, displacement: DVector<f64>| {
        let mut power = |size: f64, sense: f64| {
            disturb(dynamics, rest, &(&displacement * size), &(velocities * (size * sense)));
            dynamics.get_checked(Quantity::Power)[0]
        };
        let mut net = sizes().map(|size| [power(size, 1.0), power(size, -1.0)]);
        net.find(|[forth, back]| (forth + back).abs() > HALF_DIGITS * forth.abs())
            .is_some_and(|[forth, back]| forth + back > 0.0)
    };
    directions.into_iter().any(|direction| {
        let velocities = (&quadratic.basis * direction).normalize();
        [0.0, 1e3, -1e3].into_iter().any(|reach| feeds(&velocities, &aside * reach))
    })
}

/// Whether the forces of the positions lack a potential beside the rest, so that they do work around a loop.
fn circulates(dynamics: &mut Dynamics, rest: &Snapshot, Quadratic { basis, .. }: &Quadratic) -> bool {
    let (layout, mut random) = (dynamics.layout(), Random::new(3));
    let aside = (basis * DVector::from_fn(basis.ncols(), |_, _| random.between(-1.0, 1.0))).normalize();
    let curl = |at: &mut Dynamics| {
        Ok(skew_part(&at.jacobian(Quantity::Residual, layout.coordinates()).rows(0, layout.n).into()))
    };
    basis.ncols() > 1
        && sizes().step_by(2).any(|size| {
            disturb(dynamics, rest, &(&aside * size), &DVector::zeros(layout.n));
            unbalanced_forces(dynamics);
            without_rounding(dynamics, curl).is_ok_and(|curl| curl.amax() > 0.0 && reduced(&curl, basis).amax() > 0.0)
        })
}

/// For each kink that the frame lies on, whether it is one of the velocities, as dry friction's.
fn kinks_of_velocities(dynamics: &mut Dynamics) -> Vec<bool> {
    let (kinks, first) = (dynamics.mode().undecided_kinks(), dynamics.description().events.len());
    let slopes = dynamics.jacobian(Quantity::Guards, dynamics.layout().velocities());
    kinks.into_iter().map(|kink| slopes.row(first + kink).amax() > 0.0).collect()
}

/// The verdict on a first order whose energy is not least at the rest, though none of its eigenvalues grows.
fn without_minimum(Quadratic { damping, stiffness, .. }: &Quadratic, falling: usize, roots: &[[f64; 2]]) -> Verdict {
    let (turning, has_potential) = (skew_part(damping).amax(), skew_part(stiffness).amax() == 0.0);
    if has_potential && (turning == 0.0 || falling % 2 == 1) {
        // Damping may slow the fall until no eigenvalue shows it. Gyroscopic forces hold directions only in pairs.
        Ok(false)
    } else if has_potential && (damping + damping.transpose()).amax() > MET * turning {
        Err("gyroscopic forces hold it, and damping may wear that down")
    } else if roots.iter().any(|&[re, im]| re > -DEPENDENT * im.abs() && is_double(roots, im)) {
        Err("the energy is not least here, and two of the frequencies meet")
    } else {
        Ok(true)
    }
}

/// Where the eigenvalues do not tell, the energy does: a rest is stable if that is least there, and nothing adds to it.
fn by_energy(dynamics: &mut Dynamics, quadratic: &Quadratic, eigenvalues: &[[f64; 2]], is_smooth: bool) -> Verdict {
    let Quadratic { mass, stiffness, .. } = quadratic;
    let falling = negative_count(&((stiffness + stiffness.transpose()) / 2.0), mass)
        .ok_or("no motion grows to first order, but the kinetic energy is not positive")?;
    let (rest, has_potential) = (dynamics.snapshot(), skew_part(stiffness).amax() == 0.0);
    let kinks = kinks_of_velocities(dynamics);
    let has_friction = !is_smooth && kinks.contains(&true);
    let has_stiffness = is_smooth || has_friction && !kinks.contains(&false);
    let falls = if has_friction { Err("the energy is not least here, but friction may hold it") } else { Ok(false) };
    if has_stiffness && (falling > 0 || !has_potential) && !without_minimum(quadratic, falling, eigenvalues)? {
        return falls;
    }
    // On a kink, the first order is silent in every direction.
    let all = DMatrix::identity(mass.nrows(), mass.nrows());
    let flat = if has_stiffness { graded_null_space(stiffness, MET) } else { all };
    if has_stiffness && !flat.is_empty() && drifts(quadratic, &flat) {
        return falls;
    }
    let (count, is_worked_on) = (flat.ncols(), !dynamics.instance().program().vanishes(Quantity::Power));
    if !dynamics.carried().is_empty() && (count > 0 || is_worked_on) {
        return Err(
            "the first order does not tell, and higher ones need a Hamiltonian that is quadratic in the momenta",
        );
    }
    let is_restored = count == 0 || Valley::new(dynamics, quadratic, flat).verdict()?;
    if is_worked_on && has_potential && (is_restored || count > 1) && circulates(dynamics, &rest, quadratic) {
        Err("forces of a higher order have no potential")
    } else if !is_restored {
        falls
    } else if is_worked_on && is_fed(dynamics, &rest, quadratic) {
        Err("the first order neither damps nor feeds a motion, and a higher one does work on it")
    } else if has_friction && !has_potential {
        Err("the forces have a kink, and no potential")
    } else {
        Ok(true)
    }
}

/// The frame is at the equilibrium. The eigenvalues count only where the forces are smooth.
pub fn is_stable(dynamics: &mut Dynamics, quadratic: &Quadratic, eigenvalues: &[[f64; 2]], is_smooth: bool) -> Verdict {
    if is_driven(dynamics) {
        return Err(
            "the equations depend on the time, which is frozen at the start here, and that cannot show a resonance",
        );
    }
    if is_on_the_verge(dynamics) {
        return Err("friction holds it with all the force that it has, so the least push makes it slip");
    }
    dynamics.set_digits(Digits::Checked);
    let (has_states, touches) = (dynamics.layout().states > dynamics.carried().len(), has_idle_contact(dynamics));
    // A stiffness that is nearly none may be what is left of a higher order, as the rest is only known to rounding.
    let decays = is_smooth
        && eigenvalues.iter().all(|root| root[0] < 0.0)
        && (has_states || graded_null_space(&quadratic.stiffness, MET).is_empty());
    let is_stable = if is_smooth && grows(eigenvalues) {
        false
    } else if quadratic.mass.is_empty() && !has_states || decays {
        true
    } else if has_states {
        return Err("a motion of the first-order states and the coordinates neither grows nor decays to first order");
    } else {
        by_energy(dynamics, quadratic, eigenvalues, is_smooth)?
    };
    if touches && !is_stable {
        Err("a contact touches without a force, and may bar the way down")
    } else {
        Ok(is_stable)
    }
}
