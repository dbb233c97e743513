//! Runs on SIMD lanes. Each SIMD lane has its own time and step, and takes the next run when it is done.
//!
//! The lanes take only uneventful steps. Where a crossing may be near, or anything else is unusual, that lane's own
//! [`Run`] takes the step instead. What decides this is the lane's own data, so no run depends on its neighbours.

use super::ensemble::Queue;
use super::pace::{has_bumps, longest_step};
use super::rank::WEAK;
use super::stiffness::STIFFNESS_INTERVAL;
use super::watch::{BUMP_REACH, BUMP_STRIDE, Watcher};
use super::{Run, Simulation};
use crate::Method;
use crate::dynamics::REDUNDANT;
use crate::kernel::Kernel;
use crate::methods::Tolerance;
use crate::methods::dop853::{Field, Stages};
use crate::simd::{Lanes, accelerated};
use lagrange_tape::{Layout, Quantity, Real, Unary};

/// The right-hand side on lanes, which also notes the range of each watched function over the stages.
struct Screen {
    layout: Layout,
    frame: Vec<Lanes>,
    accelerations: Kernel<Lanes>,
    watched: Kernel<Lanes>,
    watchers: Vec<Watcher>,
    /// The least and the greatest value of each watcher.
    ranges: Vec<(Lanes, Lanes)>,
}

impl Field<Lanes> for Screen {
    #[inline(always)]
    fn parts(&mut self) -> (&mut [Lanes], &[Lanes]) {
        (&mut self.frame, &self.accelerations.out)
    }

    #[inline(always)]
    fn evaluate(&mut self) {
        self.accelerations.call(&self.frame);
        if !self.watchers.is_empty() {
            self.note();
        }
    }
}

impl Screen {
    #[inline(never)]
    fn note(&mut self) {
        accelerated(
            #[inline(always)]
            || {
                let (layout, unknowns) = (self.layout, self.layout.unknowns());
                self.frame[unknowns.clone()].copy_from_slice(&self.accelerations.out[..unknowns.len()]);
                for ((range, &value), watcher) in
                    self.ranges.iter_mut().zip(self.watched.call(&self.frame)).zip(&self.watchers)
                {
                    let value = match *watcher {
                        Watcher::Contact(row) => self.frame[layout.masks().start + row]
                            .pick(self.frame[layout.multipliers().start + row], value),
                        _ => value,
                    };
                    *range = (range.0.lesser(value), range.1.greater(value));
                }
            },
        );
    }
}

pub struct Crew<'a> {
    runs: [Option<(usize, Run<'a>)>; Lanes::WIDTH],
    screen: Screen,
    projection: Kernel<Lanes>,
    stages: Stages<Lanes>,
    tolerance: Tolerance,
    max_step: f64,
    state: Vec<Lanes>,
    time: Lanes,
    length: Lanes,
    /// The most that the next step may grow: 1 just after a rejected one.
    growth: Lanes,
    steps: Lanes,
    /// The count of steps at which the run looks for stiffness.
    check_at: Lanes,
    residual: Lanes,
    usual_strength: Lanes,
    /// The sign that each watcher should have.
    sides: Vec<Lanes>,
    /// The parameters that each lane's kernels are prepared for.
    prepared: [Vec<f64>; Lanes::WIDTH],
}

impl<'a> Crew<'a> {
    pub fn new(simulation: &Simulation<'a>, until: f64) -> Self {
        let (instance, zero) = (&simulation.instance, Lanes::splat(0.0));
        let kernel = |quantity| Kernel::new(instance.program.routine(quantity), &instance.parameters);
        let (layout, watchers) = (instance.program.layout, super::watch::watchers(instance.description()));
        let count = watchers.len();
        let (accelerations, watched) = (kernel(Quantity::Accelerations), kernel(Quantity::Watched));
        Crew {
            runs: Default::default(),
            screen: Screen {
                layout,
                frame: vec![zero; layout.size()],
                accelerations,
                watched,
                watchers,
                ranges: vec![(zero, zero); count],
            },
            projection: kernel(Quantity::Projection),
            stages: Stages::new(layout.n),
            tolerance: simulation.tolerances(),
            max_step: simulation.max_step.min(longest_step(has_bumps(instance), simulation.begins(), until)),
            state: vec![zero; 2 * layout.n],
            time: zero,
            length: zero,
            growth: zero,
            steps: zero,
            check_at: zero,
            residual: zero,
            usual_strength: zero,
            sides: vec![zero; count],
            prepared: std::array::from_fn(|_| instance.parameters.to_vec()),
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
        let (one, zero, end, n) = (Lanes::splat(1.0), Lanes::splat(0.0), Lanes::splat(until), self.screen.layout.n);
        let special = !self.screen.watchers.is_empty() || self.screen.layout.rows > 0;
        loop {
            let arrival = (self.time + self.length.lesser(Lanes::splat(self.max_step))).lesser(end);
            let length = arrival - self.time;
            if special {
                self.screen.ranges.fill((Lanes::splat(f64::INFINITY), Lanes::splat(f64::NEG_INFINITY)));
                self.stages.begin(&mut self.screen, self.time, &self.state);
            }
            self.stages.advance(&mut self.screen, self.time, length, &self.state);
            let (error, factor) = self.stages.judge(length, &self.state, &self.screen.frame, &self.tolerance);
            let accepted = one - error;
            let calm = if special { self.calm(accepted) } else { one };
            let taken = accepted.pick(calm, zero);
            for (i, slopes) in self.stages.0.iter_mut().enumerate() {
                self.state[i] = taken.pick(self.screen.frame[i], self.state[i]);
                self.state[n + i] = taken.pick(self.screen.frame[n + i], self.state[n + i]);
                slopes.velocity[0] = self.state[n + i];
                slopes.acceleration[0] = taken.pick(slopes.acceleration[12], slopes.acceleration[0]);
            }
            (self.time, self.steps) = (taken.pick(arrival, self.time), self.steps + taken);
            self.length = accepted.pick(calm, one).pick(length * factor.lesser(self.growth), length);
            self.growth = accepted.pick(Lanes::splat(10.0), one);
            let floor = self.time.unary(Unary::Abs).fma(Lanes::splat(1e-13), Lanes::splat(1e-100));
            let doubtful = accepted.above(zero) & !calm.above(zero) | !self.length.above(floor);
            let waiting = busy & (doubtful | !end.above(self.time) | !self.check_at.above(self.steps));
            if waiting != 0 {
                return waiting;
            }
        }
    }

    /// Projects the step's end. Gives 1 in the lanes where that went well and no watcher came near zero, and else 0.
    #[inline(always)]
    fn calm(&mut self, accepted: Lanes) -> Lanes {
        let (mut calm, zero, n) = (Lanes::splat(1.0), Lanes::splat(0.0), self.screen.layout.n);
        for ((&(least, greatest), &side), &watcher) in
            self.screen.ranges.iter().zip(&self.sides).zip(&self.screen.watchers)
        {
            let margin = (greatest - least) * Lanes::splat(0.5);
            let room = match watcher {
                Watcher::Bump => {
                    (least.greater(-greatest) - Lanes::splat(BUMP_REACH)).greater(Lanes::splat(BUMP_STRIDE / 4.0))
                }
                _ => (side * least).lesser(side * greatest),
            };
            calm = (room - margin).pick(calm, zero);
        }
        if self.screen.layout.rows > 0 {
            for _ in 0..3 {
                let step = self.projection.call(&self.screen.frame);
                (0..2 * n).for_each(
                    #[inline(always)]
                    |i| self.screen.frame[i] = self.screen.frame[i] + step[i],
                );
            }
            let last = &self.projection.out;
            for (value, change) in self.screen.frame.iter().zip(&last[..2 * n]) {
                let rounding = value.unary(Unary::Abs).fma(Lanes::splat(1e-12), Lanes::splat(1e-12));
                calm = (rounding - change.unary(Unary::Abs)).pick(calm, zero);
            }
            calm = (last[2 * n + 2] - self.usual_strength * Lanes::splat(2.0 * WEAK)).pick(calm, zero);
            self.residual = accepted.pick(calm, zero).pick(self.residual.greater(last[2 * n + 1]), self.residual);
        }
        calm
    }

    /// Gives a lane the next run that suits it.
    fn fill(&mut self, lane: usize, queue: &mut Queue<'_, 'a>) {
        while self.runs[lane].is_none() {
            let Some(next) = queue.begin() else { return };
            self.load(lane, next, queue);
        }
    }

    /// Hands a lane's state to its run for one step, or to be finished.
    fn serve(&mut self, lane: usize, queue: &mut Queue<'_, 'a>) {
        let Some((index, mut run)) = self.runs[lane].take() else { return };
        run.state.iter_mut().zip(&self.state).for_each(|(value, lanes)| *value = lanes.get(lane));
        (run.time, run.length, run.residual) = (self.time.get(lane), self.length.get(lane), self.residual.get(lane));
        (run.steps, run.step.continues) = (self.steps.get(lane) as u64, false);
        if run.dynamics.layout.rows > 0 {
            run.dynamics.place(run.time, &run.state);
            run.rank.strength = run.dynamics.strength();
        }
        // A failure stays with the run, and ends it when it is loaded. A lane's few samples could miss a fast function.
        let needs_care = |run: &Run| run.watch.strained || run.rank.strength < 2.0 * WEAK * run.rank.usual;
        while run.step(queue.until).unwrap_or(false) && needs_care(&run) {}
        self.load(lane, (index, run), queue);
        self.fill(lane, queue);
    }

    /// Puts a run on a lane, or finishes it there and then if lanes cannot carry it.
    fn load(&mut self, lane: usize, (index, mut run): (usize, Run<'a>), queue: &mut Queue<'_, 'a>) {
        // Lanes share one tolerance.
        while run.smallness.is_some() && run.step(queue.until).unwrap_or(false) {}
        let dynamics = &mut run.dynamics;
        let suits =
            run.method == Method::Dop853 && dynamics.direct().is_some() && !dynamics.masks().contains(&REDUNDANT);
        if !suits || run.is_over(queue.until) {
            return queue.done.push((index, run.until(queue.until)));
        }
        let (dynamics, n) = (&mut run.dynamics, self.screen.layout.n);
        if self.prepared[lane] != *dynamics.instance.parameters {
            self.prepared[lane] = dynamics.instance.parameters.to_vec();
            for kernel in [&mut self.screen.accelerations, &mut self.screen.watched, &mut self.projection] {
                kernel.prepare_lane(lane, &self.prepared[lane]);
            }
        }
        dynamics.place(run.time, &run.state);
        for (i, (slopes, &acceleration)) in self.stages.0.iter_mut().zip(dynamics.accelerate()).enumerate() {
            slopes.velocity[0].set(lane, run.state[n + i]);
            slopes.acceleration[0].set(lane, acceleration);
        }
        self.screen.frame.iter_mut().zip(&dynamics.frame).for_each(|(lanes, &value)| lanes.set(lane, value));
        self.state.iter_mut().zip(&run.state).for_each(|(lanes, &value)| lanes.set(lane, value));
        self.sides
            .iter_mut()
            .zip(&run.watch.watchers)
            .for_each(|(lanes, &watcher)| lanes.set(lane, run.watch.side(dynamics, watcher)));
        let check_at = (run.steps + 1).next_multiple_of(8 * STIFFNESS_INTERVAL);
        for (lanes, value) in [
            (&mut self.time, run.time),
            (&mut self.length, run.length),
            (&mut self.growth, 10.0),
            (&mut self.steps, run.steps as f64),
            (&mut self.check_at, check_at as f64),
            (&mut self.residual, run.residual),
            (&mut self.usual_strength, run.rank.usual),
        ] {
            lanes.set(lane, value);
        }
        self.runs[lane] = Some((index, run));
    }
}
