//! What follows an accepted step: events are recorded, the state is projected, and the mode changes.

use super::rank::{LOST, Rank};
use super::segment::Segment;
use super::watch::{Crossing, Watcher};
use super::{Event, EventKind, Run};
use crate::dynamics::{Dynamics, FREE, REDUNDANT, largest};
use crate::{Error, Method, Result};
use lagrange_tape::Quantity;

/// Events that have not been taken from a run.
pub const MOST_EVENTS: usize = 2_000_000;

impl Run<'_> {
    /// Times closer than this are one instant.
    fn instant(&self) -> f64 {
        (10.0 * self.tolerance.relative).clamp(1e-13, 1e-9) * self.step.length.min(1.0)
            + 4.0 * f64::EPSILON * self.time.abs()
    }

    /// Ends the step at `end`, or at the first crossing that changes the mode. `inside` says that the step went past
    /// `end`. False if the step was too long to watch.
    pub(super) fn conclude(&mut self, end: f64, inside: bool) -> Result<bool> {
        let mut crossings = Vec::new();
        if !self.watch.is_idle() {
            let scanned =
                self.with_segment(|run, segment| run.watch.scan(&mut run.dynamics, segment, run.tolerance.relative));
            let Some(found) = scanned else { return Ok(false) };
            crossings = found;
        }
        let (start, length) = (self.time, self.step.length);
        let time_of = |crossing: &Crossing| start + crossing.share * length;
        crossings.retain(|crossing| !inside || time_of(crossing) <= end);
        let (mut cut, mut stops, mut changes) = (None, Vec::new(), Vec::new());
        for crossing in &crossings {
            if cut.is_some_and(|cut| time_of(crossing) > time_of(&cut) + self.instant()) {
                break;
            }
            match crossing.watcher {
                Watcher::Event(i) => stops.extend(self.cross(i, crossing, time_of(&cut.unwrap_or(*crossing)).min(end))),
                _ => changes.push(*crossing),
            }
            cut = cut.or(Some(*crossing).filter(|_| !stops.is_empty() || !changes.is_empty()));
        }
        let share = cut.map_or(if inside { (end - start) / length } else { 1.0 }, |cut| cut.share);
        // Steps that are all cut short must not grow without bound, or their rounding would hide what is near their start.
        if cut.is_some() {
            self.length = self.length.min(length * (10.0 * share).max(1.0));
        }
        if self.ledger.as_ref().is_some_and(|ledger| ledger.is_driven()) {
            self.with_segment(|run, segment| {
                run.ledger.iter_mut().for_each(|ledger| ledger.add_work(&mut run.dynamics, segment, share))
            });
        }
        if let Some(tangent) = &mut self.tangent {
            self.length = self.length.min(tangent.advance(&mut self.dynamics, &self.step, share));
        }
        if share < 1.0 {
            self.with_segment(|run, segment: &Segment| segment.place(&mut run.dynamics, share));
        } else {
            self.dynamics.place(end, &self.step.to);
        }
        let time = cut.map_or(end, |cut| time_of(&cut).min(end));
        self.dynamics.frame[self.dynamics.layout.time()] = time;
        self.keep_constraints()?;
        self.ledger.iter_mut().for_each(|ledger| ledger.balance(&mut self.dynamics));
        self.step.continues = cut.is_none() && !inside && self.dynamics.layout.rows == 0;
        self.watch.stalls =
            if cut.is_some() && time - start <= 1e-13 * (length + time.abs()) { self.watch.stalls + 1 } else { 0 };
        self.commit();
        if !changes.is_empty() {
            self.change_mode(&changes)?;
        }
        for i in stops {
            self.record(self.dynamics.description().events[i].name.clone(), EventKind::Stop);
            self.stopped = true;
        }
        Ok(true)
    }

    /// Takes the frame's time and state as the run's.
    fn commit(&mut self) {
        self.time = self.dynamics.time();
        self.state.copy_from_slice(self.dynamics.state());
    }

    fn record(&mut self, name: String, kind: EventKind) {
        self.events.push(Event { name, kind, state: self.dynamics.snapshot() });
    }

    /// Records an event's crossing if its conditions are met. Gives the event instead if it is a stop.
    fn cross(&mut self, i: usize, crossing: &Crossing, time: f64) -> Option<usize> {
        self.watch.sides[i] = crossing.side;
        let events = &self.dynamics.description().events;
        let (first, trigger) = (events[..i].iter().map(|event| event.conditions).sum::<usize>(), events[i].clone());
        let met = |dynamics: &mut Dynamics| {
            let holds = trigger.conditions == 0
                || dynamics.observe(Quantity::Conditions)[first..][..trigger.conditions]
                    .iter()
                    .all(|&value| value > 0.0);
            holds.then(|| dynamics.snapshot())
        };
        let state = crossing.genuine.then(|| self.look_back(time, met))??;
        if !trigger.stops {
            self.events.push(Event { name: trigger.name, kind: EventKind::Crossing, state });
        }
        trigger.stops.then_some(i)
    }

    fn keep_constraints(&mut self) -> Result<()> {
        let dynamics = &mut self.dynamics;
        if dynamics.layout.rows == 0 || !(dynamics.strength() > LOST * self.rank.usual) {
            return Ok(());
        }
        let projected = dynamics.project();
        if !projected.converged {
            return Err(Error::failed(
                "the state cannot be brought back onto the constraints, which are singular or cannot be met here",
            ));
        }
        self.residual = self.residual.max(projected.residual);
        if dynamics.masks().contains(&REDUNDANT) {
            let gaps = dynamics.gaps();
            for row in dynamics.rows(|mask| mask == REDUNDANT) {
                if (0..2).any(|level| gaps.at_level(level, row).abs() > 1e-8 * gaps.size(level, row)) {
                    let message = "this constraint seemed to follow from the others, but the motion has left it; start away from where the constraints lose rank";
                    return Err(Error::failed(message).at(&dynamics.description().rows[row].place));
                }
                self.residual = self.residual.max(gaps.gap(row).abs());
            }
        }
        Ok(())
    }

    /// A start that moves into a boundary is an impact.
    pub(super) fn impact_at_start(&mut self) -> Result<()> {
        if self.dynamics.one_sided().is_empty() {
            return Ok(());
        }
        let contacts = self.dynamics.contacts();
        if self.dynamics.touching(&contacts, 0.0).into_iter().any(|row| contacts.approaches(row)) {
            self.collide()?;
            self.resume()?;
        }
        Ok(())
    }

    fn change_mode(&mut self, changes: &[Crossing]) -> Result<()> {
        let held = self.dynamics.rows(|mask| mask != FREE);
        self.dynamics.unit = self.dynamics.unit.max(self.dynamics.fitting_unit());
        if self.watch.stalls > 20 + 4 * self.watch.watchers.len() {
            let description = self.dynamics.description();
            return Err(match changes[0].watcher {
                Watcher::Kink(k) => {
                    Error::failed("the motion sticks on this kink, and no force between its two sides keeps it there")
                        .at(&description.kinks[k])
                }
                Watcher::Contact(row) => {
                    Error::failed("this constraint is hit and left without end").at(&description.rows[row].place)
                }
                _ => Error::failed("events follow each other without end"),
            });
        }
        let (mut released, mut hit) = (Vec::new(), false);
        for change in changes {
            match change.watcher {
                Watcher::Kink(k) => self.pass_kink(k, change.side)?,
                Watcher::Contact(row) if held.contains(&row) => released.push(row),
                _ => hit = true,
            }
        }
        if hit {
            self.collide()?;
        } else if !released.is_empty() {
            let others: Vec<usize> = self
                .dynamics
                .one_sided()
                .into_iter()
                .filter(|row| held.contains(row) && !released.contains(row))
                .collect();
            self.dynamics.settle_contacts(&others)?;
        }
        // What lets go at the very start was never held.
        let begun = self.steps > 0 || self.watch.stalls == 0;
        for row in held.into_iter().filter(|_| begun) {
            if self.dynamics.masks()[row] == FREE {
                self.record(self.dynamics.description().rows[row].name.clone(), EventKind::Release);
            }
        }
        self.resume()
    }

    /// Makes ready for steps in the new mode.
    fn resume(&mut self) -> Result<()> {
        if self.dynamics.layout.rows > 0 {
            self.rank = Rank::new(&mut self.dynamics);
            self.keep_constraints()?;
        }
        self.commit();
        self.dynamics.accelerate_carefully()?;
        self.ledger.iter_mut().for_each(|ledger| ledger.jump(&mut self.dynamics));
        let sides = self.watch.sides.clone();
        self.watch.restart(&mut self.dynamics);
        // An event that has just been recorded sits at zero, where rounding must not make it cross again.
        for event in self
            .events
            .iter()
            .rev()
            .take_while(|event| event.time() >= self.time - 1e-9)
            .filter(|event| event.kind == EventKind::Crossing)
        {
            let position = self.dynamics.description().events.iter().position(|trigger| trigger.name == event.name);
            position
                .into_iter()
                .for_each(|i| self.watch.sides[i] = if self.watch.sides[i] == sides[i] { sides[i] } else { 0.0 });
        }
        if !self.dynamics.stuck.is_empty() && self.method != Method::Dop853 {
            self.switch_to(Method::Dop853)?;
            self.length = self.length.min(self.step.length);
        }
        Ok(())
    }

    fn collide(&mut self) -> Result<()> {
        let contacts = self.dynamics.contacts();
        let (gaps, mut touching) = (&contacts.gaps, self.dynamics.touching(&contacts, self.instant()));
        // The row that was found crossing may be off its boundary by the error of the interpolant.
        let nearest = self.dynamics.one_sided().into_iter().filter(|&row| {
            !touching.contains(&row)
                && gaps.gap(row) < 10.0 * self.tolerance.relative * contacts.scale(0, row)
                && gaps.rate(row) < 0.0
        });
        touching.extend(nearest.collect::<Vec<_>>());
        let struck: Vec<usize> = touching
            .iter()
            .copied()
            .filter(|&row| self.dynamics.masks()[row] == FREE && contacts.approaches(row))
            .collect();
        self.dynamics.stuck.clear();
        self.length = self.length.min(2.0 * self.dynamics.impact(&touching)?).max(1e-12 * self.time.abs());
        self.keep_constraints()?;
        self.watch.bouncing.retain(|row| !touching.contains(row));
        let after = self.dynamics.contacts();
        let flies = |&row: &usize| self.dynamics.masks()[row] == FREE && after.leaves(row);
        self.watch.bouncing.extend(touching.into_iter().filter(flies));
        for row in struck {
            self.record(self.dynamics.description().rows[row].name.clone(), EventKind::Impact);
        }
        Ok(())
    }

    /// Changes a kink's sign, or sticks on it where the motion would at once be driven back.
    fn pass_kink(&mut self, k: usize, side: f64) -> Result<()> {
        let (dynamics, n) = (&mut self.dynamics, self.state.len() / 2);
        let (entry, watched) = (dynamics.layout.signs().start + k, dynamics.description().events.len() + k);
        if dynamics.stuck.contains(&k) {
            dynamics.accelerate();
            dynamics.stuck.retain(|&other| other != k);
            dynamics.frame[entry] = dynamics.frame[entry].signum();
            return Ok(());
        }
        let survey = |dynamics: &mut Dynamics| {
            let gaps = dynamics.gaps();
            let held: Vec<f64> = dynamics.rows(|mask| mask != FREE).into_iter().map(|row| gaps.rate(row)).collect();
            (
                [&dynamics.get(Quantity::Momenta)[..n], &held].concat(),
                dynamics.get(Quantity::Energy).to_vec(),
                dynamics.accelerate().to_vec(),
            )
        };
        let (before, was_zero) = (survey(dynamics), dynamics.frame[entry] == 0.0);
        dynamics.frame[entry] = side;
        let after = survey(dynamics);
        let jumps = |a: &[f64], b: &[f64]| {
            a.iter().zip(b).any(|(x, y)| (x - y).abs() > (1e-8 + 100.0 * self.tolerance.relative) * (1.0 + largest(a)))
        };
        let in_space = dynamics.jacobian(Quantity::Watched, 0..2 * n).row(watched).amax() > 0.0;
        let place = dynamics.description().kinks[k].clone();
        if !was_zero && (jumps(&before.0, &after.0) || in_space && jumps(&before.1, &after.1)) {
            return Err(Error::failed(
                "the energy, a momentum or a constraint's direction jumps at this kink, which would take an impulse",
            )
            .at(&place));
        }
        if self.tangent.is_some() && in_space && jumps(&before.2, &after.2) {
            return Err(Error::failed("the tangent equations do not hold across this jump in the forces").at(&place));
        }
        if side * dynamics.rate(Quantity::Watched)[watched] < 0.0 {
            dynamics.stuck.push(k);
            dynamics.frame[entry] = 0.0;
            if !(largest(dynamics.accelerate()).is_finite() && dynamics.frame[entry].abs() <= 1.0) {
                dynamics.stuck.pop();
                dynamics.frame[entry] =
                    if dynamics.frame[entry].abs() > 1.0 { dynamics.frame[entry].signum() } else { side };
            }
        }
        Ok(())
    }
}
