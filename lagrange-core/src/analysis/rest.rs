//! Equilibria with further aims: momenta that are kept, and positions that free values hold. They are also followed as a
//! value varies.

use super::continuation::{Family, Verdict, margins};
use super::equilibrium::{entries, find_equilibrium, imbalance, is_allowed, is_held_by_friction};
use super::modes::{Modes, modes_here, passed_stops};
use super::symmetry::check_cyclic;
use crate::dynamics::{Digits, Dynamics};
use crate::fault::{Fault, Result};
use crate::linear::{Linearized, Nearest, nearest, polish};
use crate::running::Settings;
use crate::scale::{HALF_DIGITS, SINGULAR};
use lagrange_tape::{Quantity, short};
use nalgebra::DVector;

#[derive(Clone, Default)]
pub struct Aims {
    /// Cyclic coordinates.
    pub steady: Vec<usize>,
    /// Parameters and inputs.
    pub free: Vec<String>,
    /// Entries of the state, with their values.
    pub held: Vec<(usize, f64)>,
}

/// A *point* has the entries that move, then the free values, and then any that is varied.
pub struct Resting<'a> {
    settings: Settings<'a>,
    aims: Aims,
    /// The free names, and the varied one.
    names: Vec<String>,
    dynamics: Dynamics<'a>,
    /// Among the entries of an equilibrium.
    moving: Vec<usize>,
}

impl<'a> Resting<'a> {
    /// `varied` has the first value.
    pub fn new(settings: &Settings<'a>, aims: &Aims, varied: Option<(&str, f64)>) -> Result<Self> {
        let (mut settings, mut aims, description) = (settings.clone(), aims.clone(), settings.instance.description());
        if aims.free.is_empty() != aims.held.is_empty() {
            return Err(Fault::input("a position is held by a free input or parameter, so both must be named"));
        }
        if let Some((name, value)) = varied {
            let (entry, is_steady) = (description.state_entry(name), !aims.steady.is_empty());
            match aims.held.iter_mut().find(|held| Some(held.0) == entry) {
                Some(held) => held.1 = value,
                None if aims.free.iter().any(|free| free == name) => {
                    return Err(Fault::input(format!("`{name}` is both free and varied")));
                }
                None if entry.is_some() && !is_steady => {
                    return Err(Fault::input(format!(
                        "an equilibrium does not follow the start's `{name}`; vary a parameter or an input"
                    )));
                }
                None => settings.set(name, value)?,
            }
        }
        let mut dynamics = settings.started()?;
        aims.steady.iter().try_for_each(|&coordinate| check_cyclic(&dynamics, coordinate))?;
        let steady = dynamics.momenta_of(&aims.steady);
        dynamics.set_steady(steady);
        let (all, names) = (entries(&dynamics), aims.free.iter().cloned().chain(varied.map(|varied| varied.0.into())));
        let moving = (0..all.len()).filter(|&k| aims.held.iter().all(|held| held.0 != all[k])).collect();
        Ok(Resting { names: names.collect(), settings, aims, dynamics, moving })
    }

    /// That of a parameter or an input.
    fn value(&self, name: &str) -> f64 {
        let (description, frame) = (self.dynamics.description(), self.dynamics.frame());
        let parameters = description.parameters.iter().zip(self.dynamics.instance().values().iter());
        parameters
            .chain(description.inputs.iter().zip(frame.inputs()))
            .find(|own| own.0 == name)
            .map_or(f64::NAN, |own| *own.1)
    }

    /// The frame's, with this varied value.
    fn point(&self, varied: Option<f64>) -> DVector<f64> {
        let (all, frame) = (entries(&self.dynamics), self.dynamics.frame());
        let values = self.aims.free.iter().map(|name| self.value(name)).chain(varied);
        self.moving.iter().map(|&k| frame[all[k]]).chain(values).collect::<Vec<f64>>().into()
    }

    /// Puts a point's values into force, and gives all entries of its equilibrium.
    fn apply(&mut self, point: &DVector<f64>) -> Result<DVector<f64>> {
        let mut settings = self.settings.clone();
        for (name, &value) in self.names.iter().zip(point.iter().skip(self.moving.len())) {
            let entry = settings.instance.description().state_entry(name);
            match self.aims.held.iter_mut().find(|held| Some(held.0) == entry) {
                Some(held) => held.1 = value,
                None => settings.set(name, value)?,
            }
        }
        if settings.instance.values() != self.dynamics.instance().values() {
            self.dynamics.set_instance(settings.instance.clone());
        }
        settings.inputs.iter().for_each(|&(i, value)| self.dynamics.frame_mut().inputs_mut()[i] = value);
        if !self.aims.steady.is_empty() {
            self.dynamics.set_steady(settings.started()?.momenta_of(&self.aims.steady));
        }
        let (all, frame) = (entries(&self.dynamics), self.dynamics.frame_mut());
        self.aims.held.iter().for_each(|&(entry, value)| frame[entry] = value);
        self.moving.iter().zip(point).for_each(|(&k, &value)| frame[all[k]] = value);
        Ok(all.iter().map(|&entry| frame[entry]).collect::<Vec<f64>>().into())
    }

    fn imbalance(&mut self, point: &DVector<f64>) -> Linearized {
        let applied = self.apply(point);
        let all = applied.unwrap_or_else(|_| DVector::repeat(entries(&self.dynamics).len(), f64::NAN));
        imbalance(&mut self.dynamics, &all)
    }

    /// The slopes by the first `count` values are difference quotients, which lead to an exact root all the same.
    fn linearized(&mut self, point: &DVector<f64>, count: usize, units: &DVector<f64>) -> Linearized {
        let first = self.moving.len();
        let slope = |j: usize| {
            let nudge = 1e-6 * if point[j] == 0.0 { units[j] } else { point[j].abs().max(1e-3 * units[j]) };
            let [above, below] = [nudge, -nudge].map(|nudge| {
                let mut moved = point.clone();
                moved[j] += nudge;
                self.imbalance(&moved)
            });
            let change = above.values - below.values;
            change.zip_map(
                &above.tolerances,
                |change, rounding| if change.abs() > rounding / 16.0 { change / (2.0 * nudge) } else { 0.0 },
            )
        };
        let slopes: Vec<DVector<f64>> = (first..first + count).map(slope).collect();
        let mut here = self.imbalance(point);
        here.jacobian = here.jacobian.select_columns(&self.moving).resize_horizontally(point.len(), 0.0);
        slopes.iter().zip(first..).for_each(|(slope, j)| here.jacobian.set_column(j, slope));
        here
    }

    /// Moves the frame to the nearest equilibrium that meets the aims, with this varied value. Gives its point.
    pub fn find(&mut self, varied: Option<f64>) -> Result<DVector<f64>> {
        if !self.aims.free.is_empty() {
            let (velocities, from) = (self.dynamics.layout().velocities(), self.point(varied));
            let (count, units) = (self.aims.free.len(), from.map(|value| if value == 0.0 { 1.0 } else { value.abs() }));
            self.dynamics.frame_mut()[velocities].fill(0.0);
            self.dynamics.set_digits(Digits::WhereUndefined);
            let (start, whole) = (from.rows(0, self.moving.len() + count).into(), |part: &DVector<f64>| {
                part.iter().copied().chain(varied).collect::<Vec<f64>>().into()
            });
            let mut equations = |part: &DVector<f64>| {
                let here = self.linearized(&whole(part), count, &units);
                Linearized { jacobian: here.jacobian.columns(0, part.len()).into(), ..here }
            };
            let (Nearest::One(root) | Nearest::Ambiguous(root, _)) = nearest(&mut equations, &start) else {
                return Err(self.unheld());
            };
            let root = polish(&mut equations, root.clone(), &start.abs()).unwrap_or(root);
            self.imbalance(&whole(&root));
        }
        find_equilibrium(&mut self.dynamics)
            .map_err(|fault| if self.aims.free.is_empty() { fault } else { self.unheld() })?;
        let has_moved = |&(entry, value): &(usize, f64)| {
            (self.dynamics.frame()[entry] - value).abs() > HALF_DIGITS * value.abs().max(HALF_DIGITS)
        };
        if self.aims.held.iter().any(has_moved) { Err(self.unheld()) } else { Ok(self.point(varied)) }
    }

    fn unheld(&self) -> Fault {
        let place = |&(entry, value): &(usize, f64)| {
            format!("{} = {}", self.dynamics.description().state_name(entry), short(value, 9))
        };
        let places: Vec<String> = self.aims.held.iter().map(place).collect();
        Fault::failed(format!(
            "no value of `{}` was found that holds an equilibrium at {}",
            self.aims.free.join("`, `"),
            places.join(", ")
        ))
    }

    /// At the frame.
    fn modes_here(&self) -> Result<Modes> {
        let mut modes = modes_here(self.dynamics.clone())?;
        modes.free = self.aims.free.iter().map(|name| (name.clone(), self.value(name))).collect();
        let parameters = self.dynamics.description().parameters.iter().zip(self.settings.instance.values().iter());
        for (name, _) in
            parameters.filter(|&(name, default)| self.aims.free.contains(name) && default * self.value(name) < 0.0)
        {
            modes.linearization.warnings.push(format!("this takes `{name}` of the other sign than its default"));
        }
        Ok(modes)
    }

    /// Those of the equilibrium that is nearest to the start.
    pub fn modes(mut self) -> Result<Modes> {
        let before = self.dynamics.get(Quantity::Guards).to_vec();
        self.find(None)?;
        let mut modes = self.modes_here()?;
        modes.linearization.warnings.extend(passed_stops(&mut self.dynamics, &before));
        Ok(modes)
    }
}

impl Family for Resting<'_> {
    type Member = Modes;
    const NOTHING: f64 = SINGULAR;

    fn sizes(&self, point: &DVector<f64>) -> DVector<f64> {
        point.abs()
    }

    fn equations(&mut self, point: &DVector<f64>, units: &DVector<f64>, varies: bool) -> Option<Linearized> {
        self.dynamics.set_digits(Digits::Checked);
        let mut here = self
            .linearized(point, self.names.len() - usize::from(!varies), units)
            .allowing_for(&(point.abs() + units * 1e-3));
        for (i, mut row) in here.jacobian.row_iter_mut().enumerate() {
            // Slopes far below an equation's terms may be all rounding.
            let weight = row.component_mul(&units.transpose()).amax().max(1e6 * here.tolerances[i]);
            if weight > 0.0 {
                row /= weight;
                (here.values[i], here.tolerances[i]) = (here.values[i] / weight, here.tolerances[i] / weight);
            }
        }
        Some(here)
    }

    fn judge(&mut self, point: &DVector<f64>) -> Option<Verdict> {
        let Modes { linearization, stable, decided, free, .. } = self.member(point).ok()?;
        let roots = linearization.eigenvalues.iter().filter(|root| **root != [0.0; 2]).map(|&root| (root[0], root));
        Some(Verdict {
            stable: decided.then_some(stable),
            margins: margins(roots.collect()),
            state: linearization.state.values().into(),
            free: free.into_iter().map(|free| free.1).collect(),
        })
    }

    fn member(&mut self, point: &DVector<f64>) -> Result<Modes> {
        let all = self.apply(point)?;
        imbalance(&mut self.dynamics, &all);
        let sizes = self.dynamics.frame().state().to_vec();
        if !is_allowed(&mut self.dynamics, &sizes)
            || self.dynamics.layout().frictions > 0 && !is_held_by_friction(&mut self.dynamics, &all, &sizes)
        {
            return Err(Fault::failed("a contact or a friction cannot hold this equilibrium"));
        }
        self.dynamics.accelerate();
        self.modes_here()
    }

    fn set_verdict(modes: &mut Modes, stable: bool) {
        (modes.stable, modes.decided) = (stable, true);
    }

    fn rejoin(&mut self, point: &DVector<f64>, units: &DVector<f64>) -> Option<DVector<f64>> {
        self.imbalance(point);
        let found = self.find(Some(point[point.len() - 1])).ok()?;
        ((&found - point).component_div(units).amax() < 1e-3).then_some(found)
    }
}
