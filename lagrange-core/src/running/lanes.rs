//! Runs on SIMD lanes. Each lane has its own time, step and scale, and takes the next run when it is done.
//!
//! The lanes take only uneventful steps. Where a crossing or a sharp feature may be near, or anything else is unusual,
//! that lane's own [`Integrator`] takes the step instead. What decides this is the lane's own data, so no run depends on
//! its neighbours.

use super::balance::Accounts;
use super::control::TROUBLE;
use super::ensemble::Queue;
use super::lane_measures::{LaneMeasures, LaneStep};
use super::measures::Tally;
use super::stiffness::LOOK_INTERVAL;
use super::{Integrator, Settings};
use crate::backend::{Kernel, Lanes, accelerated};
use crate::dynamics::{Frame, Projection, StateVector};
use crate::guards::{Guard, all_guards, padded, room};
use crate::methods::Method;
use crate::methods::dop853::{Field, Stages, weight};
use crate::scale::{LEAST, MET, NEGLIGIBLE, Scale};
use lagrange_tape::{Interval, Quantity, Real, Sharpness, Unary};

/// The right-hand side on lanes. Where it is asked to, it also follows the unknowns' ranges, the work and the forms of
/// measures over the stages.
pub struct LaneField {
    pub frame: Frame<Lanes>,
    accelerations: Kernel<Lanes>,
    ranges: Vec<Interval<Lanes>>,
    power: Option<Kernel<Lanes>>,
    mean_power: Lanes,
    forms: Option<Kernel<Lanes>>,
    forms_need_unknowns: bool,
    /// Their outputs at each stage.
    pub measured: Vec<[Lanes; 16]>,
}

impl Field<Lanes> for LaneField {
    #[inline(always)]
    fn parts(&mut self) -> (&mut [Lanes], &[Lanes]) {
        (&mut self.frame, self.accelerations.out())
    }

    #[inline(always)]
    fn evaluate(&mut self, stage: usize) {
        self.accelerations.call(&self.frame);
        if !self.ranges.is_empty() || self.power.is_some() || self.forms_need_unknowns {
            self.observe(weight(stage));
        }
        if let Some(forms) = self.forms.as_mut().filter(|_| weight(stage) != 0.0 || stage == 12) {
            for (stages, &value) in self.measured.iter_mut().zip(forms.call(&self.frame)) {
                stages[stage] = value;
            }
        }
    }
}

impl LaneField {
    /// The forms at the frame's state and time.
    #[inline(always)]
    pub fn forms_here(&mut self) -> &[Lanes] {
        if self.forms_need_unknowns {
            self.evaluate(15);
        }
        self.forms.as_mut().map_or(&[], |forms| forms.call(&self.frame))
    }

    #[inline(never)]
    fn observe(&mut self, weight: f64) {
        accelerated(
            #[inline(always)]
            || {
                let unknowns = self.frame.unknowns_mut();
                unknowns.copy_from_slice(&self.accelerations.out()[..unknowns.len()]);
                for (range, &value) in self.ranges.iter_mut().zip(&*unknowns) {
                    *range = range.including(value);
                }
                if let Some(power) = self.power.as_mut().filter(|_| weight != 0.0) {
                    self.mean_power = power.call(&self.frame)[0].fma(Lanes::splat(weight), self.mean_power);
                }
            },
        );
    }
}

/// What lanes change of a run. A run leaves for its lane and comes back through this alone.
struct Checkpoint<T> {
    time: T,
    state: StateVector<T>,
    scale: Scale<T>,
    length: T,
    steps: T,
    rejected: T,
    residual: T,
    accounts: Accounts<T>,
    tallies: Vec<Tally<T>>,
}

impl<T: Real> Checkpoint<T> {
    fn values(&mut self) -> impl Iterator<Item = &mut T> {
        let own = [&mut self.time, &mut self.length, &mut self.steps, &mut self.rejected, &mut self.residual];
        let tallies = self.tallies.iter_mut().flat_map(Tally::fields);
        own.into_iter().chain(&mut self.state).chain(self.scale.entries()).chain(self.accounts.fields()).chain(tallies)
    }
}

impl Integrator<'_> {
    /// Lends the run's values, and takes them back as they are then.
    fn with_checkpoint(&mut self, visit: impl FnOnce(&mut Checkpoint<f64>)) {
        let (at, counts, observers) = (&mut self.at, &mut self.counts, &mut self.observers);
        let mut own = Checkpoint {
            time: at.time,
            state: std::mem::take(&mut at.state),
            scale: std::mem::replace(&mut at.scale, Scale::of(&[])),
            length: self.control.length,
            steps: counts.steps as f64,
            rejected: counts.rejected as f64,
            residual: observers.residual,
            accounts: observers.balance.as_ref().map_or(Accounts::new(), |balance| balance.accounts),
            tallies: observers.measures.as_mut().map_or(Vec::new(), |measures| std::mem::take(&mut measures.tallies)),
        };
        visit(&mut own);
        counts.evaluations += 12 * (own.steps as u64 + own.rejected as u64 - counts.steps - counts.rejected);
        (at.time, at.state, at.scale, self.control.length) = (own.time, own.state, own.scale, own.length);
        (counts.steps, counts.rejected, observers.residual) = (own.steps as u64, own.rejected as u64, own.residual);
        observers.balance.iter_mut().for_each(|balance| balance.accounts = own.accounts);
        if let Some(measures) = &mut observers.measures {
            measures.tallies = own.tallies;
        }
    }

    /// Whether its next step is no work for lanes, though a later one may be.
    fn needs_care(&mut self) -> bool {
        let is_strained = self.guards.as_ref().is_some_and(|guards| guards.is_strained());
        is_strained
            || (0..self.at.dynamics.layout().frictions).any(|k| self.at.dynamics.is_unguarded(k))
            || self.control.rank.needs_care()
            || self.control.rounding.is_noisy()
            || self.at.dynamics.direct().is_none()
    }
}

pub struct LaneBatch<'a> {
    runs: [Option<(usize, Integrator<'a>)>; Lanes::WIDTH],
    at: Checkpoint<Lanes>,
    field: LaneField,
    stages: Stages<Lanes>,
    projection: Kernel<Lanes>,
    balance: Option<Kernel<Lanes>>,
    measures: Option<LaneMeasures>,
    guards: Vec<Guard>,
    guard_bounds: Kernel<Interval<Lanes>>,
    sharp: Vec<(Kernel<Interval<Lanes>>, Vec<Sharpness>)>,
    /// The frame's bounds over a step.
    bounds: Frame<Interval<Lanes>>,
    /// The sign that each guard should have.
    sides: Vec<Lanes>,
    max_step: f64,
    /// Rejected steps in a row.
    rejections: Lanes,
    /// The count of steps at which the run looks around.
    look_at: Lanes,
    careful_below: Lanes,
    /// The parameters that each lane's kernels are prepared for.
    prepared: [Vec<f64>; Lanes::WIDTH],
}

impl<'a> LaneBatch<'a> {
    pub fn new(settings: &Settings) -> Self {
        let (instance, zero) = (&settings.running(), Lanes::splat(0.0));
        let forms = &instance.description().forms;
        let (layout, program, guards) = (instance.layout(), instance.program(), all_guards(instance.description()));
        let is_on_forces =
            !program.guards_on_forces().is_empty() || guards.iter().any(|guard| matches!(guard, Guard::Contact(_)));
        let scale =
            Scale::new(&vec![0.0; layout.state().len()], settings.tolerance, settings.absolute.as_deref()).splat();
        let (state, accounts) = (vec![zero; layout.state().len()], Accounts::new());
        LaneBatch {
            runs: Default::default(),
            at: Checkpoint {
                time: zero,
                state,
                scale,
                length: zero,
                steps: zero,
                rejected: zero,
                residual: zero,
                accounts,
                tallies: forms.iter().map(Tally::new).collect(),
            },
            field: LaneField {
                frame: Frame::new(layout),
                accelerations: instance.kernel(Quantity::Accelerations),
                ranges: vec![Interval::point(zero); if is_on_forces { layout.unknowns().len() } else { 0 }],
                power: (settings.balances_energy && !program.vanishes(Quantity::Power))
                    .then(|| instance.kernel(Quantity::Power)),
                mean_power: zero,
                forms: (!forms.is_empty()).then(|| instance.kernel(Quantity::Forms)),
                forms_need_unknowns: !forms.is_empty() && program.reads_unknowns(Quantity::Forms),
                measured: vec![[zero; 16]; 2 * forms.len()],
            },
            stages: Stages::new(layout),
            projection: instance.kernel(Quantity::Projection),
            balance: settings.balances_energy.then(|| instance.kernel(Quantity::Balance)),
            measures: (!forms.is_empty())
                .then(|| LaneMeasures::new(forms, settings.tolerance.max(NEGLIGIBLE), layout.state().len())),
            sides: vec![zero; guards.len()],
            guards,
            guard_bounds: instance.kernel(Quantity::Guards),
            sharp: program
                .sharp()
                .iter()
                .map(|(routine, kinds)| (Kernel::new(routine, instance.values()), kinds.clone()))
                .collect(),
            bounds: Frame::new(layout),
            max_step: settings.max_step,
            rejections: zero,
            look_at: zero,
            careful_below: zero,
            prepared: std::array::from_fn(|_| instance.values().to_vec()),
        }
    }

    /// Takes runs until the queue has no more.
    pub fn work(&mut self, queue: &mut Queue<'_, 'a>) {
        let until = queue.until;
        (0..Lanes::WIDTH).for_each(|lane| self.fill(lane, queue));
        while self.runs.iter().any(Option::is_some) {
            let waiting = accelerated(
                #[inline(always)]
                || self.advance(until),
            );
            (0..Lanes::WIDTH).filter(|lane| waiting >> lane & 1 == 1).for_each(|lane| self.serve(lane, queue));
        }
    }

    /// Steps all lanes until some need their run, and gives those.
    #[inline(always)]
    fn advance(&mut self, until: f64) -> u32 {
        let busy: u32 = self.runs.iter().enumerate().map(|(lane, run)| u32::from(run.is_some()) << lane).sum();
        let (one, zero, end, layout) =
            (Lanes::splat(1.0), Lanes::splat(0.0), Lanes::splat(until), self.bounds.layout());
        let begins_anew = layout.rows > 0 || !self.field.ranges.is_empty() || self.field.power.is_some();
        let is_watched = begins_anew
            || !self.guards.is_empty()
            || !self.sharp.is_empty()
            || self.balance.is_some()
            || self.measures.is_some();
        loop {
            let arrival = (self.at.time + self.at.length.lesser(Lanes::splat(self.max_step))).lesser(end);
            let length = arrival - self.at.time;
            if begins_anew {
                self.field
                    .ranges
                    .fill(Interval { low: Lanes::splat(f64::INFINITY), high: Lanes::splat(f64::NEG_INFINITY) });
                self.field.mean_power = zero;
                self.stages.begin(&mut self.field, self.at.time, &self.at.state);
            }
            self.stages.advance(&mut self.field, self.at.time, length, &self.at.state);
            let (error, factor) = self.stages.judge(length, &self.at.state, &self.field.frame, &self.at.scale);
            let accepted = (one - error).pick(one, zero);
            let taken = if is_watched { self.uneventful(accepted, length) } else { accepted };
            let (at, frame) = (&mut self.at, &self.field.frame);
            self.stages.restart(
                #[inline(always)]
                |entry, first, last| {
                    (*first, at.state[entry]) = (taken.pick(last, *first), taken.pick(frame[entry], at.state[entry]))
                },
            );
            at.scale.grow(&at.state);
            (at.time, at.steps, at.rejected) =
                (taken.pick(arrival, at.time), at.steps + taken, at.rejected + (one - accepted));
            let eventful = accepted - taken;
            at.length = eventful.pick(length, length * self.rejections.pick(factor.lesser(one), factor));
            self.rejections = accepted.pick(zero, self.rejections + one);
            let floor = at.time.unary(Unary::Abs).fma(Lanes::splat(NEGLIGIBLE), Lanes::splat(LEAST));
            let is_troubled = self.rejections.above(Lanes::splat(f64::from(TROUBLE) - 0.5)) | !at.length.above(floor);
            let is_troubled = is_troubled | at.scale.any_fade(&at.state, layout.n).above(zero);
            let waiting =
                busy & (eventful.above(zero) | is_troubled | !end.above(at.time) | !self.look_at.above(at.steps));
            if waiting != 0 {
                return waiting;
            }
        }
    }

    /// Of the lanes that are 1 in `accepted`, keeps those at 1 whose step needs nothing from their run. Projects their end,
    /// and takes it into their figures.
    #[inline(always)]
    fn uneventful(&mut self, accepted: Lanes, length: Lanes) -> Lanes {
        let (mut taken, zero, layout) = (accepted, Lanes::splat(0.0), self.bounds.layout());
        if !self.guards.is_empty() || !self.sharp.is_empty() {
            taken = self.is_clear(length).pick(taken, zero);
        }
        let mut residual = self.at.residual;
        if layout.rows > 0 {
            for _ in 0..3 {
                let step = Projection(self.projection.call(&self.field.frame)).step();
                for (value, &change) in self.field.frame.iter_mut().zip(step) {
                    *value = *value + change;
                }
            }
            let last = Projection(self.projection.out());
            for entries in [layout.coordinates(), layout.velocities()] {
                let (mut extent, mut distance) = (Lanes::splat(LEAST), zero);
                for (entry, &unit) in entries.zip(&self.field.frame[layout.units()]) {
                    extent = (self.at.scale.size(entry).greater(self.field.frame[entry].unary(Unary::Abs)) / unit)
                        .greater(extent);
                    distance = distance + last.step()[entry].unary(Unary::Abs) / unit;
                }
                taken = (extent * Lanes::splat(MET) - distance).pick(taken, zero);
            }
            taken = (last.smallest_pivot() - self.careful_below).pick(taken, zero);
            residual = residual.greater(last.largest_gap());
        }
        let work = self.field.mean_power * length;
        let mut accounts = self.balance.as_mut().map(
            #[inline(always)]
            |balance| self.at.accounts.after(work, length, balance.call(&self.field.frame)),
        );
        if let Some(after) = accounts {
            taken = after.doubt().pick(zero, taken);
        }
        if let Some(measures) = &mut self.measures {
            let (field, stages) = (&mut self.field, &mut self.stages);
            let step = LaneStep { field, stages, time: self.at.time, length, from: &self.at.state };
            taken = measures.prepare(&self.at.tallies, step, taken);
            measures.commit(&mut self.at.tallies, &mut self.field, taken);
        }
        if let Some(after) = &mut accounts {
            for (own, new) in self.at.accounts.fields().into_iter().zip(after.fields()) {
                *own = taken.pick(*new, *own);
            }
        }
        self.at.residual = taken.pick(residual, self.at.residual);
        taken
    }

    /// Positive where the step's bounds keep each guard on its side and resolve each sharp term.
    #[inline(always)]
    fn is_clear(&mut self, length: Lanes) -> Lanes {
        let (mut clear, zero, layout) = (Lanes::splat(1.0), Lanes::splat(0.0), self.bounds.layout());
        self.stages.enclose(length, &self.at.state, &self.field.frame, &mut self.bounds);
        self.bounds[layout.time()] = Interval { low: self.at.time, high: self.at.time + length };
        for bounds in &mut self.bounds[..=layout.time()] {
            *bounds = padded(*bounds);
        }
        // The unknowns are only sampled, so they get a margin.
        for (bounds, range) in self.bounds.unknowns_mut().iter_mut().zip(&self.field.ranges) {
            let margin = range.width() * Lanes::splat(0.5);
            *bounds = Interval { low: range.low - margin, high: range.high + margin };
        }
        for (kernel, kinds) in &mut self.sharp {
            for (&bounds, &kind) in kernel.call(&self.bounds).iter().zip(&*kinds) {
                clear = room(kind, bounds).pick(clear, zero);
            }
        }
        for ((&own, &side), guard) in self.guard_bounds.call(&self.bounds).iter().zip(&self.sides).zip(&self.guards) {
            let bounds = match *guard {
                Guard::Contact(row) => {
                    self.bounds[layout.masks().start + row].pick(self.bounds[layout.multipliers().start + row], own)
                }
                _ => own,
            };
            clear = (side * bounds.low).pick((side * bounds.high).pick(clear, zero), zero);
        }
        clear
    }

    /// Gives a lane the next run that suits it.
    fn fill(&mut self, lane: usize, queue: &mut Queue<'_, 'a>) {
        while self.runs[lane].is_none() {
            let Some((index, mut run)) = queue.next_run() else { return };
            run.control.choose_first_length(&mut run.at, queue.until);
            self.load(lane, index, run, queue);
        }
    }

    /// Hands a lane's state to its run for one step, or to be finished.
    fn serve(&mut self, lane: usize, queue: &mut Queue<'_, 'a>) {
        let Some((index, mut run)) = self.runs[lane].take() else { return };
        run.with_checkpoint(|own| own.values().zip(self.at.values()).for_each(|(own, lanes)| *own = lanes.get(lane)));
        run.control.step.continues = false;
        if run.at.dynamics.layout().rows > 0 {
            run.at.return_to();
            run.control.rank.catch_up(&mut run.at.dynamics);
        }
        if self.rejections.get(lane) >= f64::from(TROUBLE) {
            run.look_into_trouble(run.control.length);
        }
        if run.step(queue.until).unwrap_or(false) {
            self.load(lane, index, run, queue);
        } else {
            queue.finish(index, run);
        }
        self.fill(lane, queue);
    }

    /// Puts a run on a lane, or finishes it there and then if lanes cannot carry it.
    fn load(&mut self, lane: usize, index: usize, mut run: Integrator<'a>, queue: &mut Queue<'_, 'a>) {
        while run.needs_care() && run.step(queue.until).unwrap_or(false) {}
        let is_weak = run.observers.balance.as_ref().is_some_and(|balance| balance.is_weak());
        let suits =
            run.control.stepper.method() == Method::Dop853 && !is_weak && !run.at.dynamics.mode().has_redundant_rows();
        if !suits || run.needs_care() || run.is_over(queue.until) {
            return queue.finish(index, run);
        }
        self.prepare(lane, run.at.dynamics.instance().values());
        run.at.return_to();
        run.at.dynamics.accelerate();
        if self.measures.is_some() {
            let values = run.at.dynamics.get(Quantity::Forms);
            self.field.measured.iter_mut().zip(values).for_each(|(stages, &value)| stages[0].set(lane, value));
        }
        let (frame, layout) = (run.at.dynamics.frame(), self.bounds.layout());
        self.stages.restart(|entry, first, _| first.set(lane, frame[layout.rate_of(entry)]));
        for entry in layout.inputs().start..layout.unknowns().start {
            self.field.frame[entry].set(lane, frame[entry]);
            self.bounds[entry] = Interval::point(self.field.frame[entry]);
        }
        for (side, &guard) in self.sides.iter_mut().zip(&self.guards) {
            side.set(lane, run.guards.as_ref().map_or(0.0, |guards| guards.side(&run.at.dynamics, guard)));
        }
        self.rejections.set(lane, 0.0);
        self.look_at.set(lane, (run.counts.steps + 1).next_multiple_of(8 * LOOK_INTERVAL) as f64);
        self.careful_below.set(lane, run.control.rank.careful_below());
        run.with_checkpoint(|own| own.values().zip(self.at.values()).for_each(|(own, lanes)| lanes.set(lane, *own)));
        self.runs[lane] = Some((index, run));
    }

    fn prepare(&mut self, lane: usize, parameters: &[f64]) {
        if self.prepared[lane] == parameters {
            return;
        }
        self.prepared[lane] = parameters.into();
        for kernel in [&mut self.field.accelerations, &mut self.projection]
            .into_iter()
            .chain(&mut self.field.power)
            .chain(&mut self.field.forms)
            .chain(&mut self.balance)
        {
            kernel.prepare_lane(parameters, |lanes, value| lanes.set(lane, value));
        }
        for kernel in self.sharp.iter_mut().map(|part| &mut part.0).chain([&mut self.guard_bounds]) {
            kernel.prepare_lane(parameters, |bounds, value| {
                [&mut bounds.low, &mut bounds.high].into_iter().for_each(|lanes| lanes.set(lane, value))
            });
        }
    }
}
