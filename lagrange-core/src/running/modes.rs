//! What the crossings of one instant do to the mode, and the events that tell of it.

use super::{EventKind, Integrator};
use crate::contact::{Contacts, Impact, Occasion, changed_frictions, chatter, impact, negative_bound, settle};
use crate::dynamics::{Grip, KinkMode};
use crate::fault::{Fault, Result};
use crate::guards::{Crossing, Guard};
use crate::scale::MET;
use lagrange_tape::{Description, Level};

pub const GAP_JUMPS: &str = "the gap of this constraint jumps here, so the motion would have to leap; give a step a slope, or its face a constraint of its own";

impl Integrator<'_> {
    /// A start that moves into a boundary is an impact.
    pub(super) fn impact_at_start(&mut self) -> Result<()> {
        let dynamics = &mut self.at.dynamics;
        if dynamics.layout().rows == 0 || dynamics.one_sided().is_empty() {
            return Ok(());
        }
        let contacts = Contacts::new(dynamics, &self.at.scale);
        if contacts.touching(dynamics, 0.0).into_iter().any(|row| contacts.approaches(row)) {
            self.collide(0.0)?;
            self.resume(&[])?;
        }
        Ok(())
    }

    /// Those that no guard shows, as crossings at the frame.
    pub(super) fn changes_of_friction(&mut self) -> Vec<Crossing> {
        let crossing = |k: usize| Crossing { fraction: 1.0, guard: Guard::Slip(k), side: -1.0, is_genuine: true };
        changed_frictions(&mut self.at.dynamics, &self.at.scale).into_iter().map(crossing).collect()
    }

    /// Why the mode changes without time passing.
    fn endless(&self, guard: Guard) -> Fault {
        let description = self.at.dynamics.description();
        let on_row = |row: usize| description.frictions.iter().position(|friction| friction.normals.contains(&row));
        let of_friction = |k: usize| chatter(&self.at.dynamics, k);
        match guard {
            Guard::Kink(kink) => {
                Fault::failed("the motion sticks on this kink, and no force between its two sides keeps it there")
                    .at(&description.kinks[kink])
            }
            Guard::Slip(k) | Guard::Hold(k) | Guard::Bound(k) => of_friction(k),
            Guard::Contact(row) | Guard::Sign(row) => on_row(row).map_or_else(
                || Fault::failed("this constraint is hit and left without end").at(&description.rows[row].place),
                of_friction,
            ),
            Guard::Event(_) => Fault::failed("events follow each other without end"),
        }
    }

    fn moment(&self) -> f64 {
        self.at.scale.tolerance().min(1e-8) * self.control.step.length
    }

    pub(super) fn change_mode(&mut self, changes: &[Crossing], instant: f64) -> Result<()> {
        if self.counts.stalls > 20 + 4 * self.guards.as_ref().map_or(0, |guards| guards.count()) {
            return Err(self.endless(changes[0].guard));
        }
        let (dynamics, moment, mut held) = (&self.at.dynamics, self.moment(), self.held_contacts());
        let grips: Vec<Grip> = (0..dynamics.layout().frictions).map(|k| dynamics.grip(k)).collect();
        let share = self.counts.stalls.checked_sub(2).map_or(0.0, |more| 1e-9 * 4f64.powi((more % 11) as i32));
        let mut occasion = Occasion { ahead: share * self.control.step.length, moment, ..Occasion::default() };
        let before = self.at.dynamics.mode().clone();
        let (mut released, mut is_hit, mut negative, mut passed) = (Vec::new(), false, None, Vec::new());
        for change in changes {
            match change.guard {
                Guard::Kink(kink) if self.at.dynamics.mode().kink(kink) == KinkMode::Stuck => {
                    occasion.strained_kinks.push(kink)
                }
                Guard::Kink(kink) => {
                    self.pass_kink(kink, change.side)?;
                    passed.push(kink);
                }
                Guard::Contact(row) if held.contains(&row) => released.push(row),
                Guard::Contact(row) if !change.is_genuine => {
                    return Err(Fault::failed(GAP_JUMPS).at(&self.at.dynamics.description().rows[row].place));
                }
                Guard::Contact(_) | Guard::Event(_) => is_hit = true,
                Guard::Slip(k) => occasion.stopped.push(k),
                Guard::Hold(k) => occasion.strained.push(k),
                Guard::Bound(k) => negative = Some(k),
                Guard::Sign(row) => self.at.dynamics.set_side(row, -self.at.dynamics.mode().side(row)),
            }
        }
        // A bound that only comes to 0 does so at a release, a change of sign or a kink.
        let turns = changes.iter().any(|change| matches!(change.guard, Guard::Sign(_) | Guard::Kink(_)));
        if let Some(k) = negative.filter(|_| released.is_empty() && !turns) {
            return Err(negative_bound(&self.at.dynamics, k));
        }
        self.at.dynamics.return_to_tables();
        self.at.dynamics.check_tables().inspect_err(|_| self.at.dynamics.set_mode(&before))?;
        let mut struck = Vec::new();
        if is_hit {
            struck = self.collide(instant)?;
        } else {
            let is_driven_back = self.is_driven_back(&passed);
            if is_driven_back && passed.len() == changes.len() && self.takes_back(&passed, &before) {
                return Ok(());
            }
            if is_driven_back || !occasion.strained_kinks.is_empty() {
                occasion.kinks = self.kinks_to_hold(passed);
            }
            let causes = [&released, &occasion.stopped, &occasion.strained, &occasion.kinks, &occasion.strained_kinks];
            if causes.iter().any(|cause| !cause.is_empty()) {
                let (dynamics, scale) = (&mut self.at.dynamics, &self.at.scale);
                if dynamics.layout().rows > 0 {
                    let contacts = Contacts::new(dynamics, scale);
                    occasion.contacts = contacts.resting(dynamics);
                    occasion.contacts.retain(|row| held.contains(row) || !contacts.approaches(*row));
                    occasion.contacts.retain(|row| share > 0.0 || !released.contains(row));
                }
                dynamics.accelerate();
                settle(dynamics, scale, &occasion)?;
            }
        }
        // What changes at the very start was never otherwise.
        if self.counts.steps == 0 && self.counts.stalls > 0 {
            return Ok(());
        }
        if !is_hit && released.is_empty() {
            self.record_grips(&grips)?;
        }
        held.retain(|row| !struck.contains(row));
        self.record_releases(held);
        Ok(())
    }

    pub(super) fn held_contacts(&self) -> Vec<usize> {
        self.at.dynamics.one_sided().into_iter().filter(|&row| self.at.dynamics.mode().is_held(row)).collect()
    }

    /// Of those among these contacts that are no longer held.
    pub(super) fn record_releases(&mut self, mut held: Vec<usize>) {
        held.retain(|&row| !self.at.dynamics.mode().is_held(row));
        held.into_iter().for_each(|row| self.record(EventKind::Release, |all| &all.rows[row].name));
    }

    /// An event at the frame.
    pub(super) fn record(&mut self, kind: EventKind, name: impl Fn(&Description) -> &String) {
        let (instance, dynamics) = (self.at.dynamics.instance().clone(), &mut self.at.dynamics);
        let name = name(instance.description());
        self.observers.measures.iter_mut().for_each(|measures| measures.count(dynamics, name));
        self.observers.events.record(name, kind, || dynamics.state());
    }

    fn record_grips(&mut self, before: &[Grip]) -> Result<()> {
        for (k, &before) in before.iter().enumerate() {
            let kind = match (before, self.at.dynamics.grip(k)) {
                (Grip::Slipping, Grip::Stuck) => EventKind::Stick,
                (Grip::Stuck, Grip::Slipping) => EventKind::Slip,
                _ => continue,
            };
            self.keep_constraints()?;
            self.record(kind, |all| &all.frictions[k].name);
        }
        Ok(())
    }

    /// Rows that will touch within this `instant` take part. Gives those that were struck.
    fn collide(&mut self, instant: f64) -> Result<Vec<usize>> {
        let (moment, dynamics, scale) = (self.moment(), &mut self.at.dynamics, &self.at.scale);
        let contacts = Contacts::new(dynamics, scale);
        let (gaps, mut touching) = (contacts.gaps(), contacts.touching(dynamics, instant));
        // The row that was found crossing may be off its boundary by the error of the interpolant.
        let is_near = |&row: &usize| {
            gaps.gap(row) < 10.0 * scale.tolerance() * contacts.size(Level::Position, row) && gaps.rate(row) < 0.0
        };
        let near: Vec<usize> =
            dynamics.one_sided().into_iter().filter(|row| !touching.contains(row)).filter(is_near).collect();
        touching.extend(near);
        for kink in dynamics.mode().holding_kinks() {
            dynamics.set_kink(kink, KinkMode::Side(0.0));
        }
        if let Some(variations) = &mut self.observers.variations {
            variations.jump(dynamics, |moved| impact(moved, scale, &touching, moment).map(drop));
        }
        let Impact { struck, flight } = impact(dynamics, scale, &touching, moment)?;
        self.control.budget.note_impact();
        if !self.control.length.is_nan() {
            self.control.length = self.control.length.min(2.0 * flight).max(MET * self.at.time.abs());
        }
        self.keep_constraints()?;
        let (after, mode) = (Contacts::new(&mut self.at.dynamics, &self.at.scale), self.at.dynamics.mode());
        let flying = || touching.iter().copied().filter(|&row| !mode.is_held(row) && after.leaves(row));
        self.guards.iter_mut().for_each(|guards| guards.note_bounces(&touching, flying()));
        struck.iter().for_each(|&row| self.record(EventKind::Impact, |all| &all.rows[row].name));
        Ok(struck)
    }
}
