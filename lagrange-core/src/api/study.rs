//! What a simulation can be asked beside a run: its linear model, its equilibria and its periodic motions.

use super::{Error, Result, Simulation};
use crate::analysis::{
    Family, Followed, Linearization, Modes, Orbit, Resting, Shooting, Verdict, check_values, follow, linearize,
};
use crate::fault::{self, Fault};
use crate::running::Settings;

/// Equilibria or periodic motions that follow each other as a value varies.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Branch<T> {
    /// Each time that the branch passes a listed value: that value, and what is there.
    pub points: Vec<(f64, T)>,
    /// The same wherever the stability changes, with the verdict after that.
    pub changes: Vec<(f64, T)>,
    /// The whole way in short steps, to be drawn.
    pub path: Vec<Waypoint>,
    /// Why it ends before it leaves the range, if it does.
    pub failure: Option<Error>,
}

/// A step of a [`Branch`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Waypoint {
    /// The varied value.
    pub value: f64,
    /// The coordinates, the velocities and the first-order states.
    pub state: Vec<f64>,
    /// The values of the [`free`](Simulation::free) inputs and parameters.
    pub free: Vec<f64>,
    /// Whether it is stable, if that can be told.
    pub stable: Option<bool>,
}

impl<T> From<Followed<T>> for Branch<T> {
    fn from(Followed { points, changes, path, failure }: Followed<T>) -> Self {
        let path = path
            .into_iter()
            .map(|(value, Verdict { state, free, stable, .. })| Waypoint { value, state, free, stable })
            .collect();
        Branch { points, changes, path, failure: failure.map(Error::from) }
    }
}

impl<'a> Simulation<'a> {
    /// A closure has no derivatives, and to leave its feedback out would pass an unstable loop as stable.
    fn for_derivatives(&self) -> fault::Result<&Settings<'a>> {
        let message = "inputs from a closure cannot be linearized; write their law in the model, or leave the closure out for the open loop";
        self.checked()
            .and_then(|settings| if settings.control.is_none() { Ok(settings) } else { Err(Fault::input(message)) })
    }

    /// The Jacobians at the start, which need not be an equilibrium.
    pub fn linearize(&self) -> Result<Linearization> {
        Ok(linearize(&mut self.for_derivatives()?.started()?)?)
    }

    /// Makes [`modes`](Simulation::modes) look for a steady motion, in which this cyclic coordinate keeps the momentum that
    /// it has at the start.
    pub fn steady(mut self, coordinate: &str) -> Self {
        let (description, steady) = (self.instance().description(), &self.aims.steady);
        let entry = description.state_entry(coordinate).filter(|&entry| entry < description.coordinates.len());
        let is_new = entry.filter(|entry| !steady.contains(entry));
        self.aims.steady.extend(is_new);
        self.require(entry.is_some(), &format!("`{coordinate}` is not a coordinate, so it cannot be cyclic"))
    }

    /// Lets [`modes`](Simulation::modes) change this input or parameter, so that it can [`hold`](Simulation::hold) a position.
    pub fn free(mut self, name: &str) -> Self {
        let description = self.instance().description();
        let is_known = description.parameters.iter().chain(&description.inputs).any(|own| own == name);
        self.aims.free.retain(|own| own != name);
        self.aims.free.push(name.into());
        self.require(is_known, &format!("`{name}` is not a parameter or an input, so it cannot be free"))
    }

    /// Makes [`modes`](Simulation::modes) look for an equilibrium at which this coordinate or first-order state has this value.
    pub fn hold(mut self, name: &str, value: f64) -> Self {
        let description = self.instance().description();
        let entry = description.state_entry(name).filter(|entry| !description.layout().velocities().contains(entry));
        self.aims.held.retain(|held| Some(held.0) != entry);
        self.aims.held.extend(entry.map(|entry| (entry, value)));
        self.require(
            entry.is_some(),
            &format!("`{name}` is not a coordinate or a first-order state, so it cannot be held"),
        )
    }

    /// The equilibrium nearest the start, and the small oscillations about it.
    pub fn modes(&self) -> Result<Modes> {
        Ok(Resting::new(self.for_derivatives()?, &self.aims, None)?.modes()?)
    }

    /// Follows that equilibrium from the first of these values of a parameter or an input, round folds and straight through
    /// forks, until it leaves their range.
    ///
    /// ```
    /// use lagrangian::{System, lagrangian};
    ///
    /// let hoop = lagrangian! { params { w = 0 }, T = (dot(phi)^2 + w^2*sin(phi)^2)/2, V = -4*cos(phi) };
    /// let branch = hoop.simulate().modes_along("w", &[0.0, 5.0])?;
    /// assert!((branch.changes[0].0 - 2.0).abs() < 1e-10);
    /// # Ok::<(), lagrangian::Error>(())
    /// ```
    pub fn modes_along(&self, name: &str, values: &[f64]) -> Result<Branch<Modes>> {
        check_values(values)?;
        let mut resting = Resting::new(self.for_derivatives()?, &self.aims, Some((name, values[0])))?;
        let first = resting.find(Some(values[0]))?;
        Ok(follow(&mut resting, first, values, &|| self.is_cancelled())?.into())
    }

    /// The periodic motion near the start. If the equations depend on the time, they must repeat after this period. For any
    /// others it is a guess, and a motion that keeps its energy has that of the start.
    pub fn orbit(&self, period: f64) -> Result<Orbit> {
        let period = |_| period;
        let mut shooting = Shooting::new(self.for_derivatives()?, None, &period);
        let point = shooting.find(0.0)?;
        Ok(shooting.member(&point)?)
    }

    /// Follows that motion as [`modes_along`](Simulation::modes_along) does an equilibrium. The closure gives the period for
    /// a value. An entry of the start may be varied too, where it sets the energy.
    pub fn orbits_along(&self, name: &str, values: &[f64], period: impl Fn(f64) -> f64) -> Result<Branch<Orbit>> {
        check_values(values)?;
        let mut shooting = Shooting::new(self.for_derivatives()?, Some(name), &period);
        let first = shooting.find(values[0])?;
        Ok(follow(&mut shooting, first, values, &|| self.is_cancelled())?.into())
    }

    fn is_cancelled(&self) -> bool {
        self.checked().is_ok_and(|settings| settings.cancel.as_ref().is_some_and(|cancel| cancel()))
    }
}
