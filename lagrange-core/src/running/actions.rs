//! Events that set entries of the state and parameters.

use super::{EventKind, Integrator};
use crate::dynamics::Dynamics;
use crate::fault::{Fault, Result};
use crate::scale::{MET, Scale, instant};
use crate::start::{Start, start};
use lagrange_tape::{ActionInfo, Level, Quantity, Target, short};

/// What these events set, each with its value at the frame.
pub(super) fn settings(dynamics: &mut Dynamics, events: &[usize]) -> Result<Vec<(ActionInfo, f64)>> {
    let mut all: Vec<(ActionInfo, f64)> = Vec::new();
    for &event in events {
        let values = dynamics.observe(Quantity::Actions).to_vec();
        for action in &dynamics.description().events[event].actions {
            let (value, name) = (values[action.output], &dynamics.description().events[event].name);
            if !value.is_finite() {
                return Err(Fault::failed(format!("`{name}` sets a value that is not finite")).at(&action.place));
            }
            if all.iter().any(|other| other.0.target == action.target && other.1 != value) {
                let message = format!("`{name}` and another event at the same instant give this different values");
                return Err(Fault::failed(message).at(&action.place));
            }
            all.push((action.clone(), value));
        }
    }
    Ok(all)
}

/// The first constraint that the frame breaks by more than the error of a run, and by how much.
fn broken_row(dynamics: &mut Dynamics, scale: &Scale) -> Option<(usize, f64)> {
    dynamics.settle_kinks();
    let scale = scale.evened(dynamics.layout(), dynamics.mode().units());
    let (gaps, sizes, share) = (dynamics.gaps(), dynamics.gap_sizes(&scale), (100.0 * scale.tolerance()).max(MET));
    let miss = |row: usize, level: Level| match (dynamics.description().rows[row].one_sided, level) {
        (true, Level::Position) => -gaps.gap(row),
        // A velocity into a boundary is an impact.
        (true, Level::Velocity) => 0.0,
        (false, _) => gaps.at(level, row).abs(),
    };
    let all = (0..dynamics.description().rows.len()).flat_map(|row| Level::BOTH.map(|level| (row, level)));
    all.map(|(row, level)| (row, level, miss(row, level)))
        .find(|&(row, level, miss)| !(miss <= share * sizes.at(level, row)))
        .map(|(row, _, miss)| (row, miss))
}

impl Integrator<'_> {
    /// Puts the settings of these events into force, and finds the mode anew. They are among those that have just `crossed`.
    pub(super) fn act(&mut self, events: &[usize], crossed: &[usize], settings: &[(ActionInfo, f64)]) -> Result<()> {
        let instant = instant(self.at.scale.tolerance(), 0.0, 16.0 * self.at.time);
        let is_again = |(event, time): (usize, f64)| events.contains(&event) && self.at.time - time <= instant;
        if self.counts.last_action.replace((events[0], self.at.time)).is_some_and(is_again) {
            let name = &self.at.dynamics.description().events[events[0]].name;
            let message = format!(
                "`{name}` acts again and again without time passing; for a body that comes to rest on a boundary, write a one-sided `constraint` with a `restitution`"
            );
            return Err(Fault::failed(message).at(&settings[0].0.place));
        }
        let (held, dynamics) = (self.held_contacts(), &mut self.at.dynamics);
        let (mut instance, mut momenta) = (dynamics.instance().clone(), Vec::new());
        for &(ActionInfo { target, .. }, value) in settings {
            match target {
                Target::Parameter(parameter) => instance.set_value(parameter, value),
                Target::State(entry) => {
                    dynamics.frame_mut()[entry] = value;
                    momenta.extend(dynamics.carried().contains(&entry).then_some((entry, value)));
                }
            }
        }
        if instance.values() != dynamics.instance().values() {
            dynamics.set_instance(instance);
            self.guards.iter_mut().for_each(|guards| guards.follow_parameters(dynamics));
            self.control.switch_to(self.control.stepper.method(), &mut self.at)?;
        }
        let (dynamics, scale) = (&mut self.at.dynamics, &mut self.at.scale);
        scale.grow(dynamics.frame().state());
        if let Some((row, miss)) = broken_row(dynamics, scale) {
            let (description, miss) = (dynamics.description(), short(miss, 4));
            let message =
                format!("what `{}` sets breaks this constraint, by {miss}", description.events[events[0]].name);
            return Err(Fault::failed(message).at(&description.rows[row].place));
        }
        start(
            dynamics,
            &Start { leading: dynamics.frame().state().into(), is_guess: true, entries: momenta },
            Some(scale),
        )?;
        self.control.budget.note_impact();
        self.resume(crossed)?;
        for &event in events {
            if !self.at.dynamics.description().events[event].stops {
                self.record(EventKind::Crossing, |all| &all.events[event].name);
            }
        }
        self.record_releases(held);
        self.impact_at_start()
    }
}
