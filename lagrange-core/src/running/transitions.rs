//! What follows an accepted step: events are recorded, the state is projected, and the `modes` change.

use super::rank::RankMonitor;
use super::stiffness::Look;
use super::{EventKind, Integrator};
use crate::contact::begins_in_plane;
use crate::dynamics::{Dynamics, RowMode};
use crate::fault::{Fault, Result};
use crate::guards::{Crossing, Guard};
use crate::methods::Method;
use crate::scale::{HALF_DIGITS, LOST_RANK, MET, NEGLIGIBLE, instant};
use lagrange_tape::{Level, Quantity};

/// Whether an event's conditions hold at the frame.
fn conditions_hold(dynamics: &mut Dynamics, event: usize) -> bool {
    let (info, program) = (&dynamics.description().events[event], dynamics.instance().program().clone());
    if info.conditions == 0 {
        return true;
    }
    let all = &program.tape(Quantity::Conditions).body;
    let own = all.slice(&all.outputs[info.first_condition..][..info.conditions]);
    dynamics.accelerate_in_full();
    let fixed = dynamics.fixed(Quantity::Conditions).to_vec();
    own.evaluate(dynamics.frame(), &fixed).iter().all(|&value| value > 0.0)
}

impl Integrator<'_> {
    /// Ends the step at `end`, or at the first crossing that changes the mode. `is_inside` says that the step went past
    /// `end`. If it was too long, gives the fraction to try instead.
    pub(super) fn accept(&mut self, end: f64, is_last: bool, is_inside: bool) -> Result<std::result::Result<(), f64>> {
        let mut crossings = Vec::new();
        if let Some(guards) = self.guards.as_mut().filter(|guards| guards.has_suspects()) {
            let segment = self.control.segment(&mut self.at.dynamics);
            match guards.scan(&mut self.at.dynamics, segment, &self.at.scale, is_last) {
                Ok(found) => crossings = found,
                Err(fraction) => return Ok(Err(fraction)),
            }
        }
        if let Some(fraction) = self.outgrown_at(&crossings) {
            return Ok(Err(2.0 * fraction));
        }
        let (start, length, tolerance) = (self.at.time, self.control.step.length, self.at.scale.tolerance());
        let time_of = |crossing: &Crossing| start + crossing.fraction * length;
        let instant_of = |crossing: &Crossing| instant(tolerance, crossing.fraction * length, time_of(crossing));
        let (mut cut, mut stops, mut changes) = (None::<Crossing>, Vec::new(), Vec::new());
        crossings.retain(|crossing| !is_inside || time_of(crossing) <= end);
        for crossing in &crossings {
            if cut.is_some_and(|cut| time_of(crossing) > time_of(&cut) + instant_of(&cut)) {
                break;
            }
            match crossing.guard {
                Guard::Event(event) => {
                    stops.extend(self.cross(event, crossing, time_of(&cut.unwrap_or(*crossing)).min(end)))
                }
                _ => changes.push(*crossing),
            }
            cut = cut.or(Some(*crossing).filter(|_| !stops.is_empty() || !changes.is_empty()));
        }
        let fraction = cut.map_or(if is_inside { (end - start) / length } else { 1.0 }, |cut| cut.fraction);
        let time = cut.map_or(end, |cut| time_of(&cut).min(end));
        self.move_to(fraction, time)?;
        if self.at.dynamics.layout().frictions > 0 {
            changes.extend(self.changes_of_friction());
            cut = cut.or(changes.first().copied());
        }
        self.control.step.continues = cut.is_none() && !is_inside && !self.at.dynamics.mode().holds_any();
        let has_stalled = cut.is_some() && time - start <= NEGLIGIBLE * (length + time.abs());
        self.counts.stalls = if has_stalled { self.counts.stalls + 1 } else { 0 };
        let Some(cut) = cut else { return Ok(Ok(())) };
        // Steps that are all cut short must not grow without bound, or their rounding would hide what is near their start.
        if self.control.stepper.method() != Method::Gauss {
            self.control.length = self.control.length.min(length * (10.0 * fraction).max(1.0));
        }
        // A bound that comes to 0 as the run ends is never negative.
        changes.retain(|change| stops.is_empty() || !matches!(change.guard, Guard::Bound(_)));
        if !changes.is_empty() {
            let is_now = |crossing: &&Crossing| (time_of(crossing) - time).abs() <= instant_of(&cut);
            let now: Vec<Crossing> = crossings.iter().filter(is_now).copied().collect();
            self.pass_transition(&changes, &now, instant_of(&cut))?;
        }
        for event in stops {
            let dynamics = &self.at.dynamics;
            self.observers
                .events
                .record(&dynamics.description().events[event].name, EventKind::Stop, || dynamics.state());
            self.at.is_stopped = true;
        }
        Ok(Ok(()))
    }

    /// Makes these `changes` of the mode. `now` has all crossings within their `instant`.
    fn pass_transition(&mut self, changes: &[Crossing], now: &[Crossing], instant: f64) -> Result<()> {
        let of_step = crate::scale::instant(self.at.scale.tolerance(), self.control.step.length, self.at.time);
        let pending = self.guards.as_mut().map(|guards| guards.before_transition(&mut self.at.dynamics, now, of_step));
        self.change_mode(changes, instant)?;
        let event = |crossing: &Crossing| if let Guard::Event(event) = crossing.guard { Some(event) } else { None };
        self.resume(&now.iter().filter_map(event).collect::<Vec<_>>())?;
        self.guards.iter_mut().zip(pending).for_each(|(guards, pending)| guards.after_transition(pending));
        Ok(())
    }

    /// A step's error is small beside its end. Where a crossing near its start will cut it, that may be large beside the
    /// state there. Gives such a crossing's fraction.
    fn outgrown_at(&mut self, crossings: &[Crossing]) -> Option<f64> {
        let events = &self.at.dynamics.description().events;
        let cuts = |crossing: &&Crossing| !matches!(crossing.guard, Guard::Event(event) if !(events[event].stops && crossing.is_genuine));
        let (fraction, step) = (crossings.iter().find(cuts)?.fraction, &self.control.step);
        let is_apart = fraction < 0.25 && fraction * step.length > MET * (step.length + step.time.abs());
        let segment =
            self.control.segment.as_ref().filter(|_| is_apart && self.control.stepper.method() != Method::Gauss)?;
        let allowed = |entry: usize, value: f64| self.at.scale.allowed(entry, value.abs());
        let has_outgrown =
            |entry: usize| allowed(entry, step.to[entry]) > 100.0 * allowed(entry, segment.value(entry, fraction));
        (0..step.to.len()).any(has_outgrown).then_some(fraction)
    }

    /// Takes the run and its observers to this fraction of the step.
    fn move_to(&mut self, fraction: f64, time: f64) -> Result<()> {
        let (control, dynamics, mut work) = (&mut self.control, &mut self.at.dynamics, 0.0);
        if let Some(balance) = self.observers.balance.as_ref().filter(|balance| balance.is_driven()) {
            let segment = control.segment(dynamics);
            work = balance.work(dynamics, segment, fraction);
        }
        if let Some(tangent) = &mut self.observers.tangent {
            control.length = control.length.min(tangent.advance(dynamics, &control.step, fraction, &self.at.scale));
        }
        if fraction < 1.0 {
            control.segment(dynamics).place(dynamics, fraction);
            dynamics.frame_mut().set_time(time);
        } else {
            dynamics.place(time, &control.step.to);
        }
        self.keep_constraints()?;
        let length = time - self.at.time;
        self.observers.balance.iter_mut().for_each(|balance| balance.settle(&mut self.at.dynamics, work, length));
        self.at.commit();
        if self.at.dynamics.layout().frictions > 0 {
            self.excuse_held_forces(length);
        }
        Ok(())
    }

    /// Records an event's crossing if its conditions are met. Gives the event instead if it is a stop.
    fn cross(&mut self, event: usize, crossing: &Crossing, time: f64) -> Option<usize> {
        self.guards.iter_mut().for_each(|guards| guards.pass(event, crossing, time));
        let stops = self.at.dynamics.description().events[event].stops;
        (crossing.is_genuine && (stops || self.observers.events.wants(EventKind::Crossing))).then_some(())?;
        let state = self.look_back(time, |dynamics| conditions_hold(dynamics, event).then(|| dynamics.state()))?;
        if !stops {
            self.observers.events.record(
                &self.at.dynamics.description().events[event].name,
                EventKind::Crossing,
                || state,
            );
        }
        stops.then_some(event)
    }

    pub(super) fn keep_constraints(&mut self) -> Result<()> {
        let (dynamics, scale) = (&mut self.at.dynamics, &self.at.scale);
        if !dynamics.mode().holds_any()
            || !(dynamics.projection().smallest_pivot() > LOST_RANK * self.control.rank.usual())
        {
            return Ok(());
        }
        let failure = "the state cannot be brought back onto the constraints, which are singular or cannot be met here";
        let residual = dynamics.project(scale.sizes()).ok_or_else(|| Fault::failed(failure))?;
        self.observers.residual = self.observers.residual.max(residual);
        if dynamics.mode().has_redundant_rows() {
            let scale = scale.above_floors().evened(dynamics.layout(), dynamics.mode().units());
            let (gaps, sizes) = (dynamics.gaps(), dynamics.gap_sizes(&scale));
            for row in dynamics.mode().rows_that_are(RowMode::Redundant) {
                let is_left = |level| gaps.at(level, row).abs() > HALF_DIGITS * sizes.at(level, row);
                if Level::BOTH.into_iter().any(is_left)
                    && dynamics.usual_gradients()[row] > MET * dynamics.gradients_in_units().amax()
                {
                    // Contacts and slips that were in line only for a while now hold by themselves.
                    if dynamics.description().rows.get(row).is_none_or(|row| row.one_sided) {
                        dynamics.hold(&dynamics.mode().held());
                        if !dynamics.mode().rows_that_are(RowMode::Redundant).contains(&row) {
                            self.control.rank = RankMonitor::new(dynamics);
                            return self.keep_constraints();
                        }
                    }
                    let message = "this constraint seemed to follow from the others, but the motion has left it; start away from where the constraints lose rank";
                    return Err(Fault::failed(message).at(dynamics.description().place_of(row)));
                }
                self.observers.residual = self.observers.residual.max(gaps.gap(row).abs());
            }
        }
        Ok(())
    }

    /// Makes ready for steps in the frame's mode.
    pub(super) fn resume(&mut self, just_crossed: &[usize]) -> Result<()> {
        if self.at.dynamics.layout().rows > 0 {
            self.control.rank = RankMonitor::new(&mut self.at.dynamics);
            self.keep_constraints()?;
        }
        let (control, at) = (&mut self.control, &mut self.at);
        at.commit();
        at.dynamics.accelerate_carefully()?;
        self.observers.balance.iter_mut().for_each(|balance| balance.jump(&mut at.dynamics));
        self.guards.iter_mut().for_each(|guards| guards.restart(&mut at.dynamics, &at.scale, just_crossed));
        // A slip that begins in a plane turns far faster than it grows.
        if control.named == Method::Auto
            && control.stepper.method() != Method::Radau
            && begins_in_plane(&mut at.dynamics)
        {
            control.switch_to(Method::Radau, at)?;
            control.last_look = Look { time: at.time, steps: self.counts.steps, rejected: self.counts.rejected };
        }
        let (method, mode) = (control.stepper.method(), at.dynamics.mode());
        let is_stuck = !mode.stuck().is_empty() || control.named == Method::Taylor && mode.shares_in_equations();
        if is_stuck && method != Method::Dop853 {
            control.swapped_at = control.swapped_at.or((control.named != Method::Auto).then_some(at.time));
            control.length = control.length.min(control.step.length);
            control.switch_to(Method::Dop853, at)?;
        } else if !is_stuck && method != control.named && control.named != Method::Auto {
            control.length = if control.named == Method::Gauss { f64::INFINITY } else { control.length };
            control.switch_to(control.named, at)?;
        }
        Ok(())
    }
}
