//! Compares the sides of claims over a recorded motion.

use super::record::{HORIZON, Record, Sample, Sampler};
use crate::backend::Instance;
use lagrange_tape::{Evidence, Inequality, MotionClaim, MotionLink};
use std::cell::LazyCell;

/// The share of the largest term by which sides may differ.
const ALLOWED: f64 = 1e-7;
/// A gap is plain to see from this share of the sides on, or of the terms until a share `AHEAD` of the time later.
const PLAIN: f64 = 1e-3;
const AHEAD: f64 = 0.05;
/// The share of the time that is set aside in finding that term, so that a pole does not excuse everything.
const PEAKS: f64 = 0.02;
/// Beyond that, a gap is the run's own error if it is this small beside its change in the twin, and real if this large.
const EXPLAINED: f64 = 1e-2;
const CONFIRMED: f64 = 4.0;
/// The sides of `>` must stay this many times further apart than equal ones may be.
const CLEAR: f64 = 100.0;
/// That change is taken from so many later samples too, as it passes through zero now and then.
const WINDOW: usize = 16;

/// A claim that is wrong among the `earlier` verdicts stays so.
pub fn verdicts(instance: &Instance, samples: f64, earlier: Vec<Evidence>) -> Vec<Evidence> {
    let (record, sampler) = (Record::of(instance, samples), Sampler::new(instance));
    let twin = LazyCell::new(|| record.twin(instance));
    let (mut offset, mut earlier) = (0, earlier.into_iter());
    let verdict = |claim: &MotionClaim| {
        let first = offset;
        offset += claim.values();
        if let Some(wrong @ Evidence::Wrong { .. }) = earlier.next() {
            return wrong;
        }
        let event = match &claim.event {
            Some(name) => match record.event(name) {
                Some(sample) => Some((&**name, sample)),
                None => {
                    let t = instance.description().time();
                    let missed = format!("`{name}` has not happened by {t} = {HORIZON}, or by the end of the run");
                    return Evidence::Undecided(record.failure.clone().unwrap_or(missed));
                }
            },
            None => None,
        };
        let until = event.map(|event| event.1.state.time()).or(record.along_until).unwrap_or(f64::INFINITY);
        let history = &record.samples[..record.samples.partition_point(|sample| sample.state.time() <= until)];
        match (Trial { history, event, sampler: &sampler, twin: &|| &twin }.judge(claim, first), &record.failure) {
            (verdict, Some(reason)) if until.is_infinite() && !matches!(verdict, Evidence::Wrong { .. }) => {
                Evidence::Undecided(reason.clone())
            }
            (verdict, _) => verdict,
        }
    };
    instance.description().claims.iter().map(verdict).collect()
}

struct Trial<'a> {
    /// The motion, as far as the claim is about it.
    history: &'a [Sample],
    event: Option<(&'a str, &'a Sample)>,
    sampler: &'a Sampler,
    twin: &'a dyn Fn() -> &'a Record,
}

/// Where the left side, the right side and their largest term lie among a sample's values.
#[derive(Clone, Copy)]
struct Sides(usize);

impl Sides {
    fn of(self, sample: &Sample) -> [f64; 2] {
        [sample.values[self.0], sample.values[self.0 + 1]]
    }

    fn gap(self, sample: &Sample) -> f64 {
        sample.values[self.0] - sample.values[self.0 + 1]
    }

    /// By how much the sides fail to be equal, or in this order.
    fn miss(self, sample: &Sample, inequality: Option<Inequality>) -> f64 {
        let [left, right] = self.of(sample);
        inequality.map(|order| order.ordered((left, right))).map_or((left - right).abs(), |(high, low)| low - high)
    }

    fn term(self, sample: &Sample) -> f64 {
        sample.values[self.0 + 2]
    }
}

impl Trial<'_> {
    fn samples(&self) -> &[Sample] {
        self.event.map_or(self.history, |event| std::slice::from_ref(event.1))
    }

    /// The claim's values are those from `offset` on.
    fn judge(&self, claim: &MotionClaim, offset: usize) -> Evidence {
        let (samples, mut doubt) = (self.samples(), None);
        let (mut points, mut largest) = (samples.len(), 0.0f64);
        let links = claim.links.iter().enumerate();
        let components = links.flat_map(|(link, &own)| (0..own.components).map(move |k| (link, k, own)));
        for (position, (link, component, MotionLink { rounding, inequality, .. })) in components.enumerate() {
            let sides = Sides(offset + MotionClaim::VALUES_OF_A_COMPONENT * position);
            let defined: Vec<usize> = (0..samples.len()).filter(|&k| sides.gap(&samples[k]).is_finite()).collect();
            let allowed = rounding.map_or_else(|| self.allowances(sides), |allowed| vec![allowed; samples.len()]);
            let excess = |k: usize| sides.miss(&samples[k], inequality) - allowed[k];
            let outlasts_rounding = |&k: &usize| {
                let bounds = self.sampler.bounds(&samples[k].state);
                (bounds[sides.0] - bounds[sides.0 + 1]).size().low > allowed[k]
            };
            let apart: Vec<usize> = defined.iter().copied().filter(|&k| excess(k) > 0.0).collect();
            let noise = if apart.is_empty() { Vec::new() } else { self.noise(sides) };
            let (beyond, rounded): (Vec<usize>, Vec<usize>) =
                apart.into_iter().partition(|k| !noise[*k].is_nan() && outlasts_rounding(k));
            let real = || beyond.iter().copied().filter(|&k| excess(k) > CONFIRMED * noise[k]);
            let worst = real().map(excess).fold(0.0, f64::max);
            // The first state at which the gap is plain to see.
            let is_strict = inequality.is_some_and(|inequality| inequality.is_strict);
            // Only the start is known well enough to show that the sides meet.
            let meets = is_strict && self.event.is_none() && samples.first().is_some_and(|own| sides.gap(own) == 0.0);
            if let Some(sample) = real().find(|&k| excess(k) > worst / 10.0).or(meets.then_some(0)).map(|k| &samples[k])
            {
                let some = defined.iter().step_by(defined.len().div_ceil(64)).map(|&k| samples[k].state.frame().into());
                let (frame, sides) = (sample.state.frame().into(), sides.of(sample));
                return Evidence::Wrong { link, component, frame, sides, samples: some.collect() };
            }
            let may_meet = |k: &&usize| is_strict && -excess(**k) <= CLEAR * allowed[**k];
            let unexplained = |k: &&usize| !samples[**k].is_at_zero && excess(**k) > EXPLAINED * noise[**k].max(0.0);
            // Where nearly all is lost to rounding, only the twin can show that the gap is the run's own.
            let lost = if 10 * rounded.len() > 9 * defined.len() { &rounded[..] } else { &[] };
            if 2 * defined.len() <= samples.len() {
                doubt = Some(Evidence::Undecided("its sides are not defined on most of the motion".into()));
            } else if let Some(&k) = beyond.iter().chain(lost).find(unexplained).or(defined.iter().find(may_meet)) {
                doubt = doubt.or(Some(Evidence::Blurred(samples[k].state.frame().into())));
            }
            points = points.min(defined.len());
            largest = defined.iter().map(|&k| sides.miss(&samples[k], inequality)).fold(largest, f64::max);
        }
        doubt.unwrap_or(Evidence::Agrees { points, gap: largest, units: Vec::new() })
    }

    /// How far the sides may differ at each sample.
    fn allowances(&self, sides: Sides) -> Vec<f64> {
        let largest = self.lasting(self.history.iter().map(|sample| sides.term(sample)));
        // Large terms that cancel do not excuse sides that are plainly unlike.
        let [left, right] = [0, 1].map(|k| self.lasting(self.history.iter().map(|sample| sides.of(sample)[k].abs())));
        let plain = if left.min(right) > PLAIN * left.max(right) { PLAIN * left.max(right) } else { f64::INFINITY };
        let Some((first, last)) = self.history.first().zip(self.history.last()).filter(|_| self.event.is_none()) else {
            return self.samples().iter().map(|own| plain.min(ALLOWED * largest.max(sides.term(own)))).collect();
        };
        // Nor does what a term grows to much later.
        let (ahead, mut later, mut so_far) =
            (AHEAD * (last.state.time() - first.state.time()), self.history.iter().peekable(), 0.0f64);
        let allowance = |own: &Sample| {
            while let Some(next) = later.next_if(|next| next.state.time() <= own.state.time() + ahead) {
                so_far = so_far.max(sides.term(next));
            }
            plain.min(PLAIN * so_far).min(ALLOWED * largest.max(sides.term(own)))
        };
        self.history.iter().map(allowance).collect()
    }

    /// The largest of the history's values, but for brief peaks.
    fn lasting(&self, values: impl Iterator<Item = f64>) -> f64 {
        let durations = self.history.windows(2).map(|pair| pair[1].state.time() - pair[0].state.time());
        let mut timed: Vec<(f64, f64)> = values.zip(durations).filter(|entry| entry.0.is_finite()).collect();
        timed.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut spare = PEAKS * timed.iter().map(|entry| entry.1).sum::<f64>();
        let lasts = |entry: &(f64, f64)| {
            spare -= entry.1;
            spare < 0.0
        };
        timed.into_iter().find(lasts).map_or(0.0, |entry| entry.0)
    }

    /// For each sample, how far the gap has been from the twin's until about then. Not a number where that has none.
    fn noise(&self, sides: Sides) -> Vec<f64> {
        let twin = (self.twin)();
        let change = |(own, other): (&Sample, &Sample)| (sides.gap(own) - sides.gap(other)).abs();
        let changes = self.history.iter().zip(&twin.samples).map(change);
        if let Some((name, own)) = self.event {
            let apart = |other: &&Sample| (other.state.time() - own.state.time()).abs();
            let namesakes = twin.events.iter().filter(|event| event.0 == name).map(|event| &event.1);
            let nearest = namesakes.min_by(|a, b| apart(a).total_cmp(&apart(b)));
            return vec![self.lasting(changes).max(nearest.map_or(0.0, |other| change((own, other))))];
        }
        // Beside a jump or a pole the two runs differ widely, which says nothing of other times.
        let own: Vec<f64> = changes.collect();
        let ordinary = own
            .iter()
            .zip(self.history)
            .map(|(&change, sample)| if sample.is_at_zero || !change.is_finite() { 0.0 } else { change });
        let ordinary: Vec<f64> = ordinary.collect();
        let lasting = |k: usize| ordinary.get(k..k + 2).map_or(0.0, |pair| pair[0].min(pair[1]));
        let mut most = (0..WINDOW).map(lasting).fold(0.0, f64::max);
        let until_then = |k: usize| {
            most = most.max(lasting(k + WINDOW));
            own.get(k).map_or(most, |&own| if own < most { most } else { own })
        };
        (0..self.history.len()).map(until_then).collect()
    }
}
