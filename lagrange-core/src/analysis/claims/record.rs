//! The values of the claims' sides over a motion, and over a slightly disturbed twin of it.

use crate::backend::Instance;
use crate::dynamics::State;
use crate::fault::{Fault, Result};
use crate::running::{EventKind, Integrator, Settings};
use crate::start::Start;
use lagrange_tape::{Interval, MotionClaim, Quantity, Random, Tape};

pub const HORIZON: f64 = 10.0;
const TOLERANCE: f64 = 1e-13;
/// The twin's tolerance, and the share by which its start and parameters differ.
const DISTURBANCE: f64 = 1e-10;
const MOST_STEPS: usize = 200_000;
const MOST_SAMPLES: usize = 6_000;
const MOST_ZEROS: usize = 1_000;
/// How far beside a zero is sampled, as a share of the time between other samples.
const BESIDE: f64 = 1e-5;

#[derive(Clone)]
pub struct Sample {
    pub state: State,
    /// Those of [`Quantity::Claims`].
    pub values: Vec<f64>,
    /// Whether it lies beside a zero of one of the claims' parts, where something narrow may be.
    pub is_at_zero: bool,
}

pub struct Sampler {
    tape: Tape,
    fixed: Vec<f64>,
    fixed_bounds: Vec<Interval>,
    reads_unknowns: bool,
}

fn blurred(value: f64, share: f64) -> Interval {
    Interval::around(value, share * value.abs())
}

impl Sampler {
    pub fn new(instance: &Instance) -> Sampler {
        let tape = instance.program().tape(Quantity::Claims).clone();
        let layout = instance.layout();
        let is_known = |entry: usize| layout.state().contains(&entry) || entry == layout.time();
        let reads_unknowns = !tape.body.inputs().all(is_known);
        let parameters: Vec<Interval> = instance.values().iter().map(|&value| blurred(value, f64::EPSILON)).collect();
        Sampler {
            fixed: tape.prepare(instance.values()),
            fixed_bounds: tape.setup.evaluate(&[], &parameters),
            tape,
            reads_unknowns,
        }
    }

    fn frame<'s>(&self, state: &'s State) -> &'s [f64] {
        if self.reads_unknowns { state.frame() } else { state.bare_frame() }
    }

    /// The values for all states that the run cannot tell from this one.
    pub fn bounds(&self, state: &State) -> Vec<Interval> {
        let layout = state.instance().layout();
        let error = |entry: usize| {
            if layout.state().contains(&entry) || layout.unknowns().contains(&entry) { 100.0 * TOLERANCE } else { 0.0 }
        };
        let frame: Vec<Interval> =
            self.frame(state).iter().enumerate().map(|(entry, &value)| blurred(value, error(entry))).collect();
        self.tape.body.evaluate(&frame, &self.fixed_bounds)
    }

    fn of(&self, state: State) -> Sample {
        Sample { values: self.tape.body.evaluate(self.frame(&state), &self.fixed), state, is_at_zero: false }
    }

    /// Just before and after the zero between two samples of one step. On it, the side of a jump is a matter of rounding.
    fn beside_zero(&self, run: &mut Integrator, part: usize, first: &Sample, last: f64) -> Vec<Sample> {
        let (mut from, mut to) = (first.state.time(), last);
        let margin = BESIDE * (to - from);
        while to - from > margin / 8.0 && from < (from + to) / 2.0 && (from + to) / 2.0 < to {
            let middle = (from + to) / 2.0;
            match run.sample(middle).map(|state| self.of(state)) {
                Ok(sample) if sample.values[part] * first.values[part] > 0.0 => from = middle,
                _ => to = middle,
            }
        }
        let times = [from - margin, to + margin].into_iter().filter(|time| (first.state.time()..last).contains(time));
        times.filter_map(|time| Some(Sample { is_at_zero: true, ..self.of(run.sample(time).ok()?) })).collect()
    }
}

#[derive(Default)]
pub struct Record {
    /// In the order of time.
    pub samples: Vec<Sample>,
    /// The time of the first release, impact or stop, or of the end, once that is reached.
    pub along_until: Option<f64>,
    /// The first event of each name. A twin has them all.
    pub events: Vec<(String, Sample)>,
    pub failure: Option<String>,
}

impl Record {
    /// With at least this many samples, if it lasts to the horizon.
    pub fn of(instance: &Instance, samples: f64) -> Record {
        let mut record = Record::default();
        record.failure = record.follow(instance, samples).err().map(|fault| fault.message().to_owned());
        record
    }

    pub fn event(&self, name: &str) -> Option<&Sample> {
        self.events.iter().find(|known| known.0 == name).map(|known| &known.1)
    }

    fn follow(&mut self, instance: &Instance, samples: f64) -> Result<()> {
        let settings = Settings { tolerance: TOLERANCE, balances_energy: false, ..Settings::new(instance.clone()) };
        let (mut run, sampler, claims) =
            (Integrator::new(&settings)?, Sampler::new(instance), &instance.description().claims);
        let parts: usize = claims.iter().map(MotionClaim::values).sum();
        let (end, mut stride, mut zeros) = (run.time() + HORIZON, 1, 0);
        self.samples.push(sampler.of(run.state()));
        for count in 0..MOST_STEPS {
            let from = run.time();
            let stepped = run.step(end)?;
            let events = run.events().take();
            let breaks = events.iter().any(|event| matches!(event.kind(), EventKind::Release | EventKind::Impact));
            if stepped && (count % stride == 0 || breaks) {
                // Steps suit the motion, not the claim, so a long one gets more samples.
                let pieces = (3.0 + (run.time() - from) / HORIZON * samples).floor();
                let fractions = (1..pieces as u32).map(|piece| (f64::from(piece) - 0.07) / pieces);
                for fraction in fractions.chain([if breaks { 0.999_999 } else { 1.0 }]) {
                    let time = (from + fraction * (run.time() - from)).min(run.time());
                    let Ok(next) = run.sample(time).map(|state| sampler.of(state)) else { continue };
                    if let Some(last) = self.samples.last().filter(|last| last.state.time() >= from).cloned() {
                        let crossing = (parts..next.values.len()).filter(|&k| last.values[k] * next.values[k] < 0.0);
                        let found = crossing
                            .take(MOST_ZEROS.saturating_sub(zeros))
                            .flat_map(|k| sampler.beside_zero(&mut run, k, &last, time));
                        let before = self.samples.len();
                        self.samples.extend(found);
                        self.samples[before..].sort_by(|a, b| a.state.time().total_cmp(&b.state.time()));
                        zeros += self.samples.len() - before;
                    }
                    self.samples.push(next);
                }
            }
            if self.samples.len() > MOST_SAMPLES {
                let mut is_odd = false;
                self.samples.retain(|sample| {
                    is_odd = !is_odd;
                    is_odd || sample.is_at_zero
                });
                stride *= 2;
            }
            self.along_until = self.along_until.or((breaks || !stepped).then(|| run.time()));
            for event in events {
                if self.event(event.name()).is_none() {
                    self.events.push((event.name().into(), sampler.of(event.state().clone())));
                }
            }
            let is_served = |claim: &MotionClaim| {
                claim.event.as_ref().map_or(self.along_until.is_some(), |name| self.event(name).is_some())
            };
            if !stepped || claims.iter().all(is_served) {
                return Ok(());
            }
        }
        Err(Fault::failed(format!("the motion takes more than {MOST_STEPS} steps; end it sooner with a `stop`")))
    }

    /// A run with a thousand times the error, sampled at the same times for as long as it lasts. It shows how much
    /// of a gap is the run's own.
    pub fn twin(&self, instance: &Instance) -> Record {
        let mut twin = Record::default();
        twin.failure = twin.repeat(self, instance).err().map(|fault| fault.message().to_owned());
        twin
    }

    fn repeat(&mut self, first: &Record, instance: &Instance) -> Result<()> {
        let (Some(start), Some(last)) = (first.samples.first(), first.samples.last()) else { return Ok(()) };
        let settings = disturbed(instance, &start.state);
        let (mut run, sampler) = (Integrator::new(&settings)?, Sampler::new(&settings.instance));
        let times = first.events.iter().map(|event| event.1.state.time());
        let span = times.fold(last.state.time(), f64::max) - run.time();
        let end = run.time() + span * (1.0 + 1e-3);
        self.samples.push(sampler.of(run.state()));
        for _ in 0..MOST_STEPS {
            if !run.step(end)? {
                break;
            }
            let events = run.events().take().into_iter().take(MOST_SAMPLES.saturating_sub(self.events.len()));
            self.events.extend(events.map(|event| (event.name().into(), sampler.of(event.state().clone()))));
            while let Some(time) = first.samples.get(self.samples.len()).map(|sample| sample.state.time())
                && time <= run.time()
                && let Ok(state) = run.sample(time)
            {
                self.samples.push(sampler.of(state));
            }
        }
        Ok(())
    }
}

/// What lies on a one-sided constraint is left as it is, since the least change could lift it off.
fn disturbed(instance: &Instance, start: &State) -> Settings<'static> {
    let (mut random, mut other) = (Random::new(0), instance.clone());
    let mut shaken = |value: f64| value * (1.0 + DISTURBANCE * random.between(0.3, 1.0) * random.choose(&[1.0, -1.0]));
    let contacts = || instance.description().rows.iter().filter(|row| row.one_sided);
    for (i, &value) in instance.values().iter().enumerate().filter(|_| contacts().next().is_none()) {
        other.set_value(i, shaken(value));
    }
    let entry = |(entry, &value): (usize, &f64)| {
        if contacts().any(|row| row.tied.contains(&entry)) { value } else { shaken(value) }
    };
    let start =
        Start { leading: start.values().iter().enumerate().map(entry).collect(), is_guess: true, entries: Vec::new() };
    Settings { tolerance: DISTURBANCE, balances_energy: false, start, ..Settings::new(other) }
}
