//! What follows an accepted step: events are recorded, the state is projected, and the `modes` change.

use super::actions::settings;
use super::rank::RankMonitor;
use super::stiffness::Look;
use super::{EventKind, Integrator};
use crate::contact::begins_in_plane;
use crate::dynamics::{Dynamics, RowMode};
use crate::fault::{Fault, Result};
use crate::guards::{Crossing, Guard};
use crate::methods::Method;
use crate::scale::{HALF_DIGITS, LOST_RANK, MET, NEGLIGIBLE, instant};
use lagrange_tape::{EventInfo, Level, Quantity};

/// Whether an event's condition holds at the frame.
fn condition_holds(dynamics: &mut Dynamics, event: usize) -> bool {
    if !dynamics.description().events[event].has_condition {
        return true;
    }
    let program = dynamics.instance().program().clone();
    let all = &program.tape(Quantity::Conditions).body;
    dynamics.accelerate_in_full();
    let fixed = dynamics.fixed(Quantity::Conditions).to_vec();
    dynamics.truths(|dynamics| all.slice(&[all.outputs[event]]).evaluate(dynamics.frame(), &fixed)[0] > 0.0)
}

/// Whether a step must end at this event.
fn interrupts(event: &EventInfo) -> bool {
    event.stops || !event.actions.is_empty()
}

impl Integrator<'_> {
    /// Ends the step at `end`, or at the first crossing that changes the mode. `is_inside` says that the step went past
    /// `end`. If it was too long, gives the fraction to try instead.
    pub(super) fn accept(&mut self, end: f64, is_last: bool, is_inside: bool) -> Result<std::result::Result<(), f64>> {
        let mut crossings = Vec::new();
        if self.guards.as_ref().is_some_and(|guards| guards.has_suspects()) {
            self.segment();
        }
        // The polynomial may take samples of its own, and meet there what the step has missed.
        if self.control.segment.as_ref().is_some_and(|segment| !segment.is_finite()) {
            return Ok(Err(0.25));
        }
        self.review_dips();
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
        let (mut cut, mut events, mut changes, mut marks) = (None::<Crossing>, Vec::new(), Vec::new(), Vec::new());
        crossings.retain(|crossing| !is_inside || time_of(crossing) <= end);
        for crossing in &crossings {
            if cut.is_some_and(|cut| time_of(crossing) > time_of(&cut) + instant_of(&cut)) {
                break;
            }
            match crossing.guard {
                Guard::Event(event) => {
                    marks
                        .extend((!self.at.dynamics.description().events[event].is_listed).then_some(crossing.fraction));
                    events.extend(self.cross(event, crossing, time_of(&cut.unwrap_or(*crossing)).min(end)))
                }
                _ => changes.push(*crossing),
            }
            cut = cut.or(Some(*crossing).filter(|_| !events.is_empty() || !changes.is_empty()));
        }
        let fraction = cut.map_or(if is_inside { (end - start) / length } else { 1.0 }, |cut| cut.fraction);
        let time = cut.map_or(end, |cut| time_of(&cut).min(end));
        self.move_to(fraction, time, &marks)?;
        if self.at.dynamics.layout().frictions > 0 {
            changes.extend(self.changes_of_friction());
            cut = cut.or(changes.first().copied());
        }
        self.control.step.continues = cut.is_none()
            && !is_inside
            && !self.at.dynamics.mode().holds_any()
            && self.at.state == self.control.step.to;
        let has_stalled = cut.is_some() && time - start <= NEGLIGIBLE * (length + time.abs());
        self.counts.stalls = if has_stalled { self.counts.stalls + 1 } else { 0 };
        let Some(cut) = cut else { return Ok(Ok(())) };
        // Steps that are all cut short must not grow without bound, or their rounding would hide what is near their start.
        if self.control.stepper.method() != Method::Gauss {
            self.control.length = self.control.length.min(length * (10.0 * fraction).max(1.0));
        }
        let all = &self.at.dynamics.description().events;
        let stops: Vec<usize> = events.iter().copied().filter(|&event| all[event].stops).collect();
        events.retain(|&event| !all[event].actions.is_empty());
        // A bound that comes to 0 as the run ends is never negative.
        changes.retain(|change| stops.is_empty() || !matches!(change.guard, Guard::Bound(_)));
        if !changes.is_empty() || !events.is_empty() {
            let is_now = |crossing: &&Crossing| (time_of(crossing) - time).abs() <= instant_of(&cut);
            let now: Vec<Crossing> = crossings.iter().filter(is_now).copied().collect();
            // Where the run ends, it leaves no table's range.
            let is_over = !stops.is_empty() || is_last && time == end;
            changes.retain(|change| {
                !(is_over
                    && matches!(change.guard, Guard::Kink(kink) if kink >= self.at.dynamics.layout().first_stair()))
            });
            self.pass_transition(&changes, &events, &now, instant_of(&cut))?;
        }
        if let (Some(variations), Some(&stop)) = (&mut self.observers.variations, stops.first()) {
            // A transition at the same instant has found how much later that comes.
            if changes.is_empty() && events.is_empty() {
                variations.find_delays(&mut self.at.dynamics, Guard::Event(stop));
            }
            variations.shift(&mut self.at.dynamics, 1.0);
        }
        for event in stops {
            self.record(EventKind::Stop, |all| &all.events[event].name);
            self.at.is_stopped = true;
        }
        Ok(Ok(()))
    }

    /// Makes these `changes` of the mode, and lets the `acting` events set their values. `now` has all crossings within
    /// their `instant`.
    pub(super) fn pass_transition(
        &mut self,
        changes: &[Crossing],
        acting: &[usize],
        now: &[Crossing],
        instant: f64,
    ) -> Result<()> {
        self.counts.transitions += 1;
        let of_step = crate::scale::instant(self.at.scale.tolerance(), self.control.step.length, self.at.time);
        let pending = self.guards.as_mut().map(|guards| guards.before_transition(&mut self.at.dynamics, now, of_step));
        let dynamics = &mut self.at.dynamics;
        let settings = settings(dynamics, acting)?;
        let before = if acting.is_empty() { Vec::new() } else { dynamics.get(Quantity::Guards).to_vec() };
        let derivatives = self.observers.variations.as_mut().map(|variations| {
            // What follows at once upon a transition is delayed with it.
            let cause = acting.first().map(|&event| Guard::Event(event)).or(changes.first().map(|change| change.guard));
            cause
                .into_iter()
                .filter(|_| self.counts.stalls == 0)
                .for_each(|guard| variations.find_delays(dynamics, guard));
            variations.shift(dynamics, 1.0);
            if acting.is_empty() { Vec::new() } else { variations.of_actions(dynamics) }
        });
        if !changes.is_empty() {
            self.change_mode(changes, instant)?;
        }
        let event = |crossing: &Crossing| if let Guard::Event(event) = crossing.guard { Some(event) } else { None };
        let crossed: Vec<usize> = now.iter().filter_map(event).collect();
        self.observers
            .variations
            .iter_mut()
            .zip(derivatives)
            .for_each(|(own, derivatives)| own.act(&settings, derivatives));
        if acting.is_empty() {
            self.resume(&crossed)?;
        } else {
            self.act(acting, &crossed, &settings)?;
        }
        let at = &mut self.at;
        self.observers.variations.iter_mut().for_each(|variations| variations.shift(&mut at.dynamics, -1.0));
        if let Some((guards, pending)) = self.guards.as_mut().zip(pending) {
            guards.after_transition(pending);
            if !acting.is_empty() {
                guards.after_actions(&mut at.dynamics, &at.scale, acting, &before);
            }
        }
        Ok(())
    }

    /// A step's error is small beside its end. Where a crossing near its start will cut it, that may be large beside the
    /// state there. Gives such a crossing's fraction.
    fn outgrown_at(&mut self, crossings: &[Crossing]) -> Option<f64> {
        let events = &self.at.dynamics.description().events;
        let cuts = |crossing: &&Crossing| !matches!(crossing.guard, Guard::Event(event) if !(interrupts(&events[event]) && crossing.is_genuine));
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
    fn move_to(&mut self, fraction: f64, time: f64, marks: &[f64]) -> Result<()> {
        let (control, dynamics, mut work) = (&mut self.control, &mut self.at.dynamics, 0.0);
        if let Some(balance) = self.observers.balance.as_ref().filter(|balance| balance.is_driven()) {
            let segment = control.segment(dynamics);
            work = balance.work(dynamics, segment, fraction);
        }
        if let Some(measures) = &mut self.observers.measures {
            let segment = control.segment(dynamics);
            measures.follow(dynamics, segment, marks, fraction);
        }
        if let Some(variations) = &mut self.observers.variations {
            // Its polynomial needs the frame as the step has left it.
            control.segment(dynamics);
            variations.follow_scale(&self.at.scale, &control.step);
            variations.advance(dynamics, &control.step, fraction * control.step.length, self.at.scale.tolerance())?;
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

    /// Records an event's crossing if its condition is met. Gives the event instead if the step must end there.
    fn cross(&mut self, event: usize, crossing: &Crossing, time: f64) -> Option<usize> {
        self.guards.iter_mut().for_each(|guards| guards.pass(event, crossing, time));
        let (instance, mut measures) = (self.at.dynamics.instance().clone(), self.observers.measures.take());
        let info = &instance.description().events[event];
        let is_counted = measures.as_ref().is_some_and(|measures| measures.counts(&self.at.dynamics, &info.name));
        let matters =
            interrupts(info) || is_counted || info.is_listed && self.observers.events.wants(EventKind::Crossing);
        let look = |dynamics: &mut Dynamics| {
            condition_holds(dynamics, event).then_some(())?;
            measures.iter_mut().filter(|_| !interrupts(info)).for_each(|measures| measures.count(dynamics, &info.name));
            Some(dynamics.state())
        };
        let state = (crossing.is_genuine && matters).then(|| self.look_back(time, look)).flatten();
        self.observers.measures = measures;
        let state = state?;
        if !interrupts(info) {
            self.observers.events.record(&info.name, EventKind::Crossing, || state);
        }
        interrupts(info).then_some(event)
    }

    pub(super) fn keep_constraints(&mut self) -> Result<()> {
        let (dynamics, scale) = (&mut self.at.dynamics, &self.at.scale);
        if !dynamics.mode().stuck().is_empty() {
            dynamics.keep_on_kinks();
        }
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
        }
        self.keep_constraints()?;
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
            control.length = control.length.min(control.step.length);
            control.give_way("dry friction that sticks", at)?;
        } else if !is_stuck && method != control.named && control.named != Method::Auto {
            control.length = if control.named == Method::Gauss { f64::INFINITY } else { control.length };
            control.switch_to(control.named, at)?;
        }
        Ok(())
    }
}
