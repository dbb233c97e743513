//! The runs of an ensemble.

use super::simulation::set_start;
use crate::fault::Result;
use crate::running::Settings;

/// How one run of an [ensemble](crate::Simulation::ensemble) differs from its simulation.
///
/// ```
/// use lagrangian::{System, Variation, lagrangian};
///
/// let spring = lagrangian! { params { k = 1 }, T = dot(x)^2/2, V = k/2*x^2, initial { x = 1 } };
/// let stiffer = [1.0, 4.0, 9.0].map(|k| Variation::new().with("k", k));
/// let ends = spring.simulate().ensemble(&stiffer, 1.0).into_iter().collect::<Result<Vec<_>, _>>()?;
/// assert!((ends[2].last().q()[0] - 3f64.cos()).abs() < 1e-8);
/// # Ok::<(), lagrangian::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Variation {
    start: Option<(Vec<f64>, Vec<f64>)>,
    values: Vec<(String, f64)>,
}

impl Variation {
    /// No difference yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts from these coordinates and velocities.
    #[must_use]
    pub fn start(mut self, q: &[f64], v: &[f64]) -> Self {
        self.start = Some((q.into(), v.into()));
        self
    }

    /// Changes a parameter, an input or one entry of the start, as [`Simulation::with`](crate::Simulation::with) does.
    #[must_use]
    pub fn with(mut self, name: &str, value: f64) -> Self {
        self.values.push((name.into(), value));
        self
    }

    pub(super) fn apply(&self, settings: &mut Settings) -> Result<()> {
        self.start.iter().try_for_each(|(q, v)| set_start(settings, q, v))?;
        self.values.iter().try_for_each(|(name, value)| settings.set(name, *value))
    }
}
