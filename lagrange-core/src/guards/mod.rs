//! A *guard* is a function whose change of sign matters: that of an event, a kink, a contact or a friction. Most steps
//! are cleared by bounding all guards at once. For the rest, `search` finds the crossings of each with a `probe`, by
//! `enclosure` or by `chebyshev` fits. `sharp` sees to it that a step passes no narrow feature of the forces. `sides`
//! carries the events' signs across transitions.

pub mod chebyshev;
mod enclosure;
mod probe;
mod search;
mod sharp;
mod sides;

pub use sharp::room;

use crate::dynamics::{Dynamics, Frame, KinkMode};
use crate::methods::Segment;
use crate::scale::{MET, NEGLIGIBLE, Scale, instant};
use chebyshev::{DEGREE, point};
use enclosure::Encloser;
use lagrange_tape::{Description, Interval, Quantity, Random, Real};
use probe::Probe;
use search::{Allowance, Search};
use sharp::SharpGuard;
use sides::Latest;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guard {
    Event(usize),
    Kink(usize),
    /// A one-sided row: its multiplier while it is held, and else its gap.
    Contact(usize),
    /// A friction: its slip until that stops, the room that its bound leaves while it sticks, and the bound itself.
    Slip(usize),
    Hold(usize),
    Bound(usize),
    /// A row's multiplier, times the sign that the mode gives it.
    Sign(usize),
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Enclosed,
    /// It depends on the accelerations or the multipliers.
    Sampled,
}

#[derive(Clone, Copy)]
pub struct Crossing {
    /// Of the step, just past the root.
    pub fraction: f64,
    pub guard: Guard,
    /// The sign afterwards, or 0 where the function is undefined.
    pub side: f64,
    /// False for a jump, a pole, or the first move away from zero.
    pub is_genuine: bool,
}

#[derive(Clone)]
pub struct Guards {
    guards: Vec<Guard>,
    /// Each event's sign, or 0 while it has not left zero.
    sides: Vec<f64>,
    latest: Vec<Latest>,
    sharp: SharpGuard,
    /// The frame's bounds over the step.
    bounds: Frame<Interval>,
    /// The guards that those bounds do not keep clear of zero.
    suspects: Vec<usize>,
    encloser: Encloser,
    /// The length of each row's gradient at the last transition, if one is held.
    levers: Vec<f64>,
    /// The size of the applied forces then.
    applied: f64,
    /// The rows that have bounced off their boundary, and so may come back to it at any height.
    bouncing: Vec<usize>,
    /// For each guard, whether it may not yet have left the zero at which a transition put it.
    lingers: Vec<bool>,
    /// Whether a guard on the forces changed far faster than the motion in the last step.
    is_strained: bool,
}

/// In the order of the outputs of [`Quantity::Guards`].
pub fn all_guards(description: &Description) -> Vec<Guard> {
    let contacts = (0..description.rows.len()).filter(|&row| description.rows[row].one_sided).map(Guard::Contact);
    (0..description.events.len())
        .map(Guard::Event)
        .chain((0..description.kinks.len()).map(Guard::Kink))
        .chain(contacts)
        .chain((0..description.frictions.len()).flat_map(|k| [Guard::Slip(k), Guard::Hold(k), Guard::Bound(k)]))
        .chain(description.signed_rows.iter().copied().map(Guard::Sign))
        .collect()
}

/// With a margin, so that a guard that ends within rounding of zero is looked at.
#[inline(always)]
pub fn padded<T: Real>(bounds: Interval<T>) -> Interval<T> {
    let margin = bounds.size().high * T::splat(MET);
    Interval { low: bounds.low - margin, high: bounds.high + margin }
}

impl Guards {
    /// `None` for a model that has nothing to guard.
    pub fn new(dynamics: &mut Dynamics, scale: &Scale) -> Option<Box<Guards>> {
        let (guards, sharp) = (all_guards(dynamics.description()), SharpGuard::new(dynamics));
        if guards.is_empty() && sharp.is_idle() {
            return None;
        }
        let (sides, bounds) = (vec![0.0; dynamics.description().events.len()], Frame::new(dynamics.layout()));
        let (suspects, encloser, levers, bouncing, lingers) = Default::default();
        let mut guards = Box::new(Guards {
            guards,
            latest: vec![Latest::NONE; sides.len()],
            sides,
            sharp,
            bounds,
            suspects,
            encloser,
            levers,
            applied: 0.0,
            bouncing,
            lingers,
            is_strained: false,
        });
        guards.restart(dynamics, scale, &[]);
        Some(guards)
    }

    pub fn count(&self) -> usize {
        self.guards.len()
    }

    pub fn is_strained(&self) -> bool {
        self.is_strained
    }

    pub fn has_sharp_terms(&self) -> bool {
        !self.sharp.is_idle()
    }

    pub fn follow_parameters(&mut self, dynamics: &Dynamics) {
        self.sharp = SharpGuard::new(dynamics);
    }

    /// Takes the events' signs from the frame, as after a jump. Those that have `just_crossed` sit at zero, where rounding
    /// must not make them cross again.
    pub fn restart(&mut self, dynamics: &mut Dynamics, scale: &Scale, just_crossed: &[usize]) {
        self.lingers = vec![true; self.guards.len()];
        if dynamics.mode().holds_any() && self.guards.last().is_some_and(|&last| last >= Guard::Contact(0)) {
            (self.levers, self.applied) = (dynamics.levers(), dynamics.applied_size(scale));
        }
        self.take_sides(dynamics, just_crossed);
    }

    /// The sign that a guard should have.
    pub fn side(&self, dynamics: &Dynamics, guard: Guard) -> f64 {
        match guard {
            Guard::Event(event) => self.sides[event],
            Guard::Kink(kink) => {
                if let KinkMode::Side(side) = dynamics.mode().kink(kink) {
                    side
                } else {
                    1.0
                }
            }
            _ => 1.0,
        }
    }

    /// The suspects among the kinks that may dip beyond zero, with their sides.
    pub fn lingering_kinks(&self, dynamics: &Dynamics) -> Vec<(usize, f64)> {
        let lingering = |&index: &usize| match self.guards[index] {
            guard @ Guard::Kink(kink) if self.lingers[index] && self.kind(dynamics, index) == Kind::Enclosed => {
                Some((kink, self.side(dynamics, guard)))
            }
            _ => None,
        };
        self.suspects.iter().filter_map(lingering).collect()
    }

    pub fn allow_no_dip(&mut self, kink: usize) {
        self.lingers[self.sides.len() + kink] = false;
    }

    /// Of these rows, which have touched their boundary, the `flying` ones have bounced off it.
    pub fn note_bounces(&mut self, touching: &[usize], flying: impl Iterator<Item = usize>) {
        self.bouncing.retain(|row| !touching.contains(row));
        self.bouncing.extend(flying);
    }

    fn kind(&self, dynamics: &Dynamics, index: usize) -> Kind {
        let is_sampled = match self.guards[index] {
            Guard::Event(_) | Guard::Slip(_) | Guard::Bound(_) | Guard::Sign(_) => {
                dynamics.instance().program().guards_on_forces().binary_search(&index).is_ok()
            }
            Guard::Hold(friction) => dynamics.mode().is_held(dynamics.description().frictions[friction].first_row),
            Guard::Kink(kink) => dynamics.mode().kink(kink) == KinkMode::Stuck,
            Guard::Contact(row) => dynamics.mode().is_held(row),
        };
        if is_sampled { Kind::Sampled } else { Kind::Enclosed }
    }

    /// Bounds all guards and sharp terms at once. `enclose` writes the bounds of the state, the time and the inputs. Gives
    /// no less than the step's strain.
    pub fn screen(&mut self, dynamics: &mut Dynamics, enclose: impl FnOnce(&mut [Interval])) -> f64 {
        self.bounds
            .iter_mut()
            .zip(dynamics.frame().iter())
            .for_each(|(bounds, &value)| *bounds = Interval::point(value));
        enclose(&mut self.bounds);
        let strain = self.sharp.rough_strain(dynamics, &self.bounds);
        self.bounds[..=dynamics.layout().time()].iter_mut().for_each(|bounds| *bounds = padded(*bounds));
        self.suspects.clear();
        if !self.guards.is_empty() {
            dynamics.bounds(Quantity::Guards).call(&self.bounds);
        }
        for (index, &guard) in self.guards.iter().enumerate() {
            let (side, bounds) = (self.side(dynamics, guard), dynamics.bounds(Quantity::Guards).out()[index]);
            let is_clear = side * bounds.low > 0.0 && side * bounds.high > 0.0
                || matches!(guard, Guard::Kink(kink) if matches!(dynamics.mode().kink(kink), KinkMode::Implied(_)))
                || matches!(guard, Guard::Slip(friction) if dynamics.is_pinned(friction));
            if !is_clear || self.kind(dynamics, index) == Kind::Sampled {
                self.suspects.push(index);
            } else {
                self.lingers[index] = false;
            }
        }
        self.is_strained = false;
        strain
    }

    pub fn has_suspects(&self) -> bool {
        !self.suspects.is_empty()
    }

    /// The strain of the sharp terms up to this fraction of the step.
    pub fn strain(&mut self, dynamics: &Dynamics, segment: &Segment, fraction: f64) -> f64 {
        self.sharp.strain(&mut self.encloser, dynamics, segment, fraction)
    }

    /// The crossings of the suspects in order, at least up to the first of a kink or a contact. `is_last` says that the run
    /// is to end with this step, and may be taken up by another. If the step is too long to search, gives the fraction
    /// that is not.
    pub fn scan(
        &mut self,
        dynamics: &mut Dynamics,
        segment: &Segment,
        scale: &Scale,
        is_last: bool,
    ) -> Result<Vec<Crossing>, f64> {
        let (program, fixed) =
            (dynamics.instance().program().clone(), dynamics.bounds(Quantity::Guards).fixed().to_vec());
        // Kinks and contacts go first, as their crossings cut the search short for the others.
        let mut suspects: Vec<(usize, Kind, f64)> = self
            .suspects
            .iter()
            .rev()
            .map(|&i| (i, self.kind(dynamics, i), self.side(dynamics, self.guards[i])))
            .collect();
        // In a random order few of them are the earliest so far, and only those need their roots found.
        let (cutting, mut random) = (suspects.partition_point(|suspect| suspect.0 >= self.sides.len()), Random::new(1));
        (1..cutting).for_each(|k| suspects.swap(k, random.between(0.0, (k + 1) as f64) as usize));
        let Some(&(index, kind, _)) = suspects.first() else { return Ok(Vec::new()) };
        let (encloser, levers, slice) = (&mut self.encloser, &self.levers[..], program.slice(index));
        let mut probe = Probe {
            dynamics,
            encloser,
            segment,
            scale,
            fixed: &fixed,
            levers,
            applied: self.applied,
            slice,
            guard: self.guards[index],
            kind,
        };
        let mut samples = vec![[0.0; DEGREE + 1]; suspects.len()];
        for k in (0..=DEGREE).filter(|_| suspects.iter().any(|suspect| suspect.1 == Kind::Sampled)) {
            segment.place(probe.dynamics, point(k));
            probe.dynamics.accelerate_in_full();
            for (values, &(index, kind, _)) in
                samples.iter_mut().zip(&suspects).filter(|entry| entry.1.1 == Kind::Sampled)
            {
                (probe.slice, probe.guard, probe.kind) = (program.slice(index), self.guards[index], kind);
                values[k] = probe.solved_value(point(k));
            }
        }
        let (mut found, mut horizon) = (Vec::<Crossing>::new(), 1.0f64);
        for (&(index, kind, side), values) in suspects.iter().zip(samples) {
            let (guard, known) = (self.guards[index], found.len());
            (probe.slice, probe.guard, probe.kind) = (program.slice(index), guard, kind);
            let samples = (kind == Kind::Sampled).then_some(values);
            let first = samples.map_or_else(|| probe.value(0.0), |values| values[0]);
            let bounces = matches!(guard, Guard::Contact(row) if self.bouncing.contains(&row));
            let allowance = allowance(&mut probe, side, first, bounces, &mut self.lingers[index]);
            let pieces = Search::new(&mut probe, side, allowance, horizon, &mut found).run(first, samples)?;
            self.is_strained |= kind == Kind::Sampled && pieces > 3;
            if let Some(crossing) = found.get(known).filter(|_| !matches!(guard, Guard::Event(_))) {
                let margin = instant(scale.tolerance(), segment.length(), segment.time_at(1.0)) / segment.length();
                horizon = horizon.min(crossing.fraction + 2.0 * margin);
            }
            let (since, side) =
                found[known..].last().map_or((0.0, side), |crossing| (crossing.fraction, crossing.side));
            let may_arrive = matches!(guard, Guard::Event(_))
                || matches!(guard, Guard::Contact(_) | Guard::Slip(_)) && found.len() == known;
            if is_last && may_arrive && arrives(&mut probe, side, since) {
                found.push(Crossing { fraction: 1.0, guard, side: -side, is_genuine: true });
            }
        }
        for crossing in &mut found {
            crossing.is_genuine &= !self.repeats(crossing, segment.time_at(crossing.fraction));
        }
        found.sort_by(|a, b| a.fraction.total_cmp(&b.fraction).then(a.guard.cmp(&b.guard)));
        Ok(found)
    }
}

/// Whether a guard ends so near zero that a run from there would take it for its start, and record nothing. It has been
/// on this side `since` that fraction.
fn arrives(probe: &mut Probe, side: f64, since: f64) -> bool {
    let share = if matches!(probe.guard, Guard::Event(_)) { NEGLIGIBLE } else { MET };
    let rounding = probe.uncertainty_by(1.0, |_, value| share * value.abs());
    probe.value(1.0).abs() <= rounding
        && [since, since.midpoint(1.0)].into_iter().any(|fraction| side * probe.value(fraction) > 1e3 * rounding)
}

fn allowance(probe: &mut Probe, side: f64, first: f64, bounces: bool, lingers: &mut bool) -> Allowance {
    if probe.kind == Kind::Sampled || matches!(probe.guard, Guard::Event(_)) {
        return Allowance::default();
    }
    // Rounding, or the projection onto other rows, can start a function beyond zero. It then crosses where it began.
    let (tolerance, size) = (probe.scale.tolerance(), probe.uncertainty(0.0, NEGLIGIBLE) / NEGLIGIBLE);
    let depth = (-side * first).max(0.0).min(100.0 * tolerance.max(MET) * size);
    // A kink or a gap that has just left zero may dip by the error of integration.
    let (zero, dip) = (-side * depth, 0.1 * tolerance * size);
    *lingers &= first.abs() <= 10.0 * dip + NEGLIGIBLE * size;
    match *lingers {
        _ if bounces => Allowance { zero, slack: 0.1 * NEGLIGIBLE * size, share: 0.0 },
        true => Allowance { zero, slack: (dip - depth).max(NEGLIGIBLE * size), share: 0.1 * tolerance },
        false => Allowance { zero, ..Allowance::default() },
    }
}
