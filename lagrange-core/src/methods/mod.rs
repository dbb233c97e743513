//! Integration methods behind one interface: try a step, and give the polynomial of the step just taken.

pub mod dop853;
mod gauss;
mod radau;
mod series;
mod tableau;
mod taylor;

pub use series::series;
pub use taylor::Taylor;

use crate::dynamics::{Dynamics, largest};
use crate::{Error, Result};

/// How a motion is integrated. From the moment that dry friction sticks, a run goes on with [`Dop853`](Method::Dop853).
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
    /// the largest step, which must be given. It takes no constraints.
    Gauss,
}

/// Below this size, a system counts as tiny in its units, and tolerances shrink with it.
pub const SMALL: f64 = 1e-3;

#[derive(Clone)]
pub struct Tolerance {
    pub relative: f64,
    /// For each entry of the state.
    pub absolute: Vec<f64>,
}

impl Tolerance {
    /// The error allowed in an entry of this size.
    #[inline]
    pub fn of(&self, entry: usize, size: f64) -> f64 {
        self.absolute[entry] + self.relative * size.abs()
    }

    /// Lets the absolute tolerance shrink with a motion that is far below 1 in its units, as it would else be lost.
    /// `smallness` is the largest entry of the state so far, and becomes `None` once that is no longer small.
    #[inline]
    pub fn follow(&mut self, smallness: &mut Option<f64>, state: &[f64]) {
        if let Some(before) = *smallness {
            let size = largest(state).max(before);
            // The floor keeps the rounding of forces that cancel from stopping a run.
            self.absolute.fill((self.relative * (size / SMALL).min(1.0)).max(1e-19));
            *smallness = Some(size).filter(|&size| size < SMALL);
        }
    }

    /// The root mean square of errors over what is allowed.
    pub fn norm(&self, errors: impl IntoIterator<Item = f64>, state: &[f64]) -> f64 {
        let squares =
            errors.into_iter().zip(state).enumerate().map(|(i, (error, &size))| (error / self.of(i, size)).powi(2));
        (squares.sum::<f64>() / state.len() as f64).sqrt()
    }
}

/// A step to be tried, or the one that was just taken.
#[derive(Clone, Default)]
pub struct Step {
    pub time: f64,
    pub length: f64,
    pub from: Vec<f64>,
    pub to: Vec<f64>,
    /// Whether it starts just where the last accepted one ended, in the same mode.
    pub continues: bool,
}

pub trait Stepper: Send + Sync {
    /// Writes the step's end, perhaps after shortening it. Gives whether it is accepted, and the length to try next.
    fn attempt(&mut self, dynamics: &mut Dynamics, step: &mut Step, tolerance: &Tolerance) -> (bool, f64);

    /// The accepted step's state as a polynomial in the share of the step: all entries' constant terms, then all linear
    /// ones, and so on.
    fn polynomial(&mut self, dynamics: &mut Dynamics, step: &Step) -> Vec<f64>;
}

impl Method {
    /// The method that a run starts with.
    pub(crate) fn first(self, dynamics: &mut Dynamics, tolerance: f64) -> Method {
        match self {
            Method::Auto if taylor::is_faster(dynamics, tolerance) => Method::Taylor,
            Method::Auto => Method::Dop853,
            chosen => chosen,
        }
    }

    pub(crate) fn stepper(self, dynamics: &mut Dynamics, tolerance: f64) -> Result<Box<dyn Stepper>> {
        Ok(match self {
            Method::Auto | Method::Dop853 => Box::new(dop853::Dop853::new(dynamics.layout.n)),
            Method::Radau => Box::new(radau::Radau::new()),
            Method::Taylor => Box::new(taylor::Taylor::new(dynamics, tolerance)?),
            Method::Gauss if dynamics.layout.rows > 0 => {
                let error =
                    Error::input("the symplectic method takes no constraints, as projecting onto them would spoil it");
                return Err(error.at(&dynamics.description().rows[0].place));
            }
            Method::Gauss => Box::new(gauss::Gauss::new()),
        })
    }
}

/// A first step after Hairer, Nørsett and Wanner, section II.4. The frame holds the state and its accelerations.
pub fn first_length(dynamics: &mut Dynamics, state: &[f64], tolerance: &Tolerance) -> f64 {
    let (n, time) = (dynamics.layout.n, dynamics.time());
    let slope: Vec<f64> = state[n..].iter().chain(&dynamics.frame[dynamics.layout.unknowns()][..n]).copied().collect();
    let (size, speed) = (tolerance.norm(state.iter().copied(), state), tolerance.norm(slope.iter().copied(), state));
    let floor = 1e-12 * time.abs();
    let probe = (if size < 1e-5 || speed < 1e-5 { 1e-6 } else { 0.01 * size / speed }).max(floor);
    let ahead: Vec<f64> = state.iter().zip(&slope).map(|(value, slope)| value + probe * slope).collect();
    dynamics.place(time + probe, &ahead);
    let changes = ahead[n..].iter().chain(dynamics.accelerate()).zip(&slope).map(|(later, now)| later - now);
    let bend = tolerance.norm(changes, state) / probe;
    dynamics.place(time, state);
    (0.01 / speed.max(bend)).sqrt().sqrt().sqrt().min(100.0 * probe).max(floor).max(1e-100)
}

/// The coefficients of the polynomial that has these values at these points, lowest first.
pub fn interpolate(points: &[f64], values: &[f64]) -> Vec<f64> {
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

/// Lays out one polynomial for each entry as [`Stepper::polynomial`] gives them.
fn by_power(entries: usize, terms: usize, polynomial: impl Fn(usize) -> Vec<f64>) -> Vec<f64> {
    let mut out = vec![0.0; entries * terms];
    for entry in 0..entries {
        polynomial(entry).into_iter().enumerate().for_each(|(power, value)| out[power * entries + entry] = value);
    }
    out
}
