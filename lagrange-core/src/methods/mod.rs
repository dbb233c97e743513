//! Each method tries a step, and gives the polynomial of the step just taken, which makes its `segment`.

pub mod dop853;
mod gauss;
mod radau;
mod segment;
mod tableau;
mod taylor;

pub use segment::Segment;
pub use taylor::Taylor;

use crate::dynamics::{Dynamics, Frame, StateVector};
use crate::fault::{Fault, Result};
use crate::scale::{MET, Scale};
use lagrange_tape::{Interval, Layout};

/// How a motion is integrated. While a force with `sign` sticks, or a branch has no series, a run takes [`Dop853`](Method::Dop853), and its
/// [warnings](crate::Motion::warnings) say so if another method was named.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The faster of [`Dop853`](Method::Dop853) and [`Taylor`](Method::Taylor), and [`Radau`](Method::Radau) while the
    /// motion is stiff.
    #[default]
    Auto,
    /// Dormand and Prince's explicit method of order 8.
    Dop853,
    /// Taylor's method, with an order to suit the tolerance. It cannot take inputs from a closure.
    Taylor,
    /// The implicit Radau IIA method of order 5, for stiff systems.
    Radau,
    /// The symplectic Gauss–Legendre method of order 6, whose energy error stays bounded in long runs. Its fixed step is
    /// the largest step, which must be given. It takes no constraints and no first-order states.
    Gauss,
}

impl Method {
    const ALL: [Method; 5] = [Method::Auto, Method::Dop853, Method::Taylor, Method::Radau, Method::Gauss];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Method::Auto => "auto",
            Method::Dop853 => "dop853",
            Method::Taylor => "taylor",
            Method::Radau => "radau",
            Method::Gauss => "gauss",
        }
    }

    pub(crate) fn named(name: &str) -> Result<Method> {
        Method::ALL.into_iter().find(|method| method.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names = Method::ALL.map(Method::name).join(", ");
            Fault::input(format!("there is no method `{name}`; the methods are {names}"))
        })
    }
}

/// In lower case, as `parse` reads it.
impl std::fmt::Display for Method {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(self.name())
    }
}

/// A step to be tried, or the one that was just taken.
#[derive(Clone, Default)]
pub struct Step {
    pub time: f64,
    pub length: f64,
    pub from: StateVector,
    pub to: StateVector,
    /// Whether it starts just where the last accepted one ended, in the same mode.
    pub continues: bool,
    /// Whether a method of fixed steps must estimate its error, as the others do.
    pub is_controlled: bool,
}

pub struct Attempt {
    pub is_accepted: bool,
    pub next_length: f64,
    /// Of the right-hand side, or of its series.
    pub evaluations: u64,
}

impl Attempt {
    fn rejected(next_length: f64, evaluations: u64) -> Attempt {
        Attempt { is_accepted: false, next_length, evaluations }
    }
}

#[derive(Clone)]
pub enum Stepper {
    Dop853(dop853::Dop853),
    Taylor(Taylor),
    Radau(Box<radau::Radau>),
    Gauss(gauss::Gauss),
}

impl Stepper {
    /// `Auto` gives the faster of the explicit methods.
    pub fn new(method: Method, dynamics: &mut Dynamics, tolerance: f64) -> Result<Stepper> {
        let description = dynamics.description();
        Ok(match method {
            Method::Gauss if !description.rows.is_empty() => {
                let message = "the symplectic method takes no constraints, as projecting onto them would spoil it";
                return Err(Fault::input(message).at(&description.rows[0].place));
            }
            Method::Gauss if !description.frictions.is_empty() => {
                let message = "the symplectic method takes no friction, which is a constraint while it sticks";
                return Err(Fault::input(message).at(&description.frictions[0].place));
            }
            Method::Gauss if description.carried() > 0 => {
                let message = "the symplectic method gauss needs a Hamiltonian that is quadratic in the momenta; choose another method";
                return Err(Fault::input(message));
            }
            Method::Gauss if !description.states.is_empty() => {
                return Err(Fault::input(format!(
                    "the symplectic method gauss takes no first-order state such as `{}`, as that has no momentum; choose another method",
                    description.states[0]
                )));
            }
            Method::Gauss => Stepper::Gauss(gauss::Gauss::new()),
            Method::Radau => Stepper::Radau(Box::new(radau::Radau::new())),
            Method::Taylor => Stepper::Taylor(Taylor::new(dynamics, tolerance)?),
            Method::Auto if taylor::is_faster(dynamics, tolerance) => {
                Stepper::Taylor(Taylor::new(dynamics, tolerance)?)
            }
            Method::Auto | Method::Dop853 => Stepper::Dop853(dop853::Dop853::new(dynamics.layout())),
        })
    }

    #[inline]
    pub fn method(&self) -> Method {
        match self {
            Stepper::Dop853(_) => Method::Dop853,
            Stepper::Taylor(_) => Method::Taylor,
            Stepper::Radau(_) => Method::Radau,
            Stepper::Gauss(_) => Method::Gauss,
        }
    }

    /// Writes the step's end, perhaps after shortening it.
    #[inline]
    pub fn attempt(&mut self, dynamics: &mut Dynamics, step: &mut Step, scale: &Scale) -> Attempt {
        match self {
            Stepper::Dop853(method) => method.attempt(dynamics, step, scale),
            Stepper::Taylor(method) => method.attempt(dynamics, step, scale),
            Stepper::Radau(method) => method.attempt(dynamics, step, scale),
            Stepper::Gauss(method) => method.attempt(dynamics, step, scale),
        }
    }

    /// The accepted step's state as a polynomial in the fraction of the step: all entries' constant terms, then all
    /// linear ones, and so on.
    pub fn polynomial(&mut self, dynamics: &mut Dynamics, step: &Step) -> Vec<f64> {
        match self {
            Stepper::Dop853(method) => method.polynomial(dynamics, step),
            Stepper::Taylor(method) => method.polynomial(dynamics.layout(), step),
            Stepper::Radau(method) => method.polynomial(step),
            Stepper::Gauss(_) => gauss::polynomial(dynamics, step),
        }
    }

    /// Writes bounds of the state and the time over an accepted step. DOP853 has them without its polynomial, and the
    /// others have none.
    pub fn enclose(&self, layout: Layout, step: &Step, bounds: &mut [Interval]) {
        match self {
            Stepper::Dop853(method) => method.enclose(step, bounds),
            _ => bounds[layout.state()].fill(Interval::unbounded()),
        }
        bounds[layout.time()] = Interval { low: step.time, high: step.time + step.length };
    }

    /// As much of these errors in the accelerations and first-order rates as the method feels.
    pub fn damped(&self, errors: Vec<f64>) -> Vec<f64> {
        if let Stepper::Radau(method) = self { method.damped(errors) } else { errors }
    }

    /// What an error in the accelerations and first-order rates does to the state within a step of this length.
    pub fn response(&self, n: usize, errors: Vec<f64>, length: f64) -> Vec<f64> {
        let felt = self.damped(errors);
        felt[..n].iter().map(|error| error * length * length).chain(felt.iter().map(|error| error * length)).collect()
    }
}

impl Method {
    /// A length for the first step. The frame holds the state and its rates, and `span` is how long the run may last.
    pub(crate) fn first_length(self, frame: &Frame, scale: &Scale, span: f64) -> f64 {
        let layout = frame.layout();
        let changing = scale.sizes().iter().zip(frame.state_rates()).map(|(size, rate)| size / rate.abs());
        let falling = layout.coordinates().map(|i| (scale.size(i) / frame.accelerations()[i].abs()).sqrt());
        let mut times: Vec<f64> = changing.chain(falling).filter(|time| time.is_normal()).collect();
        let share = if self == Method::Taylor { 0.25 } else { 0.5 * scale.tolerance().sqrt().sqrt().sqrt() };
        let own = match times.len() {
            // Nothing tells a time yet, and steps grow quickly.
            0 => Some(1e-6 * span).filter(|length| length.is_finite()).unwrap_or(1e-100),
            count => share * *times.select_nth_unstable_by(count / 2, f64::total_cmp).1,
        };
        // An odd share of the span, so that the step does not end on a round time, where a periodic force may vanish.
        own.min(span / 7.3).max(MET * frame.time().abs())
    }
}

/// The coefficients of the polynomial that has these values at these points, lowest first.
fn interpolate(points: &[f64], values: &[f64]) -> Vec<f64> {
    let mut c = values.to_vec();
    for k in 1..c.len() {
        (k..c.len()).rev().for_each(|i| c[i] = (c[i] - c[i - 1]) / (points[i] - points[i - k]));
    }
    for k in (0..c.len() - 1).rev() {
        (k..c.len() - 1).for_each(|i| c[i] -= points[k] * c[i + 1]);
    }
    c
}

/// The weights of collocation at these points: entry j integrates the j-th Lagrange polynomial from 0 to `upper`.
fn collocation_weights(points: [f64; 3], upper: f64) -> [f64; 3] {
    [0, 1, 2].map(|j| {
        let basis = interpolate(&points, &[0, 1, 2].map(|k| f64::from(k == j)));
        upper * (basis[0] + upper * (basis[1] / 2.0 + upper * basis[2] / 3.0))
    })
}
