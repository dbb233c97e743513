//! Checks the claims that are about one motion: `along motion`, and `at` an event.

use crate::backend::Instance;
use crate::dynamics::State;
use crate::fault::{Fault, Result};
use crate::running::{EventKind, Integrator, Settings};
use lagrange_tape::{Evidence, MotionClaim, Quantity};

const HORIZON: f64 = 10.0;
const ALLOWED: f64 = 1e-7;
const MOST_STEPS: usize = 200_000;
const FEWEST_SAMPLES: f64 = 1_500.0;
const MOST_SAMPLES: usize = 6_000;

#[derive(Default)]
struct Record {
    /// States up to the first release, impact or stop.
    along: Vec<State>,
    along_is_whole: bool,
    /// The first event of each name.
    events: Vec<(String, State)>,
}

fn follow(instance: &Instance, record: &mut Record) -> Result<()> {
    let mut run =
        Integrator::new(&Settings { tolerance: 1e-13, balances_energy: false, ..Settings::new(instance.clone()) })?;
    let (end, claims) = (run.time() + HORIZON, &instance.description().claims);
    let (mut stride, mut reached) = (1, run.time());
    record.along.push(run.state());
    for count in 0..MOST_STEPS {
        let stepped = run.step(end)?;
        let events = run.events().take();
        let breaks = events.iter().any(|event| matches!(event.kind(), EventKind::Release | EventKind::Impact));
        if stepped && !record.along_is_whole && (count % stride == 0 || breaks) {
            // Steps suit the motion, not the claim, so a long one gets more samples.
            let pieces = (3.0 + (run.time() - reached) / HORIZON * FEWEST_SAMPLES).floor();
            let fractions = (1..pieces as u32).map(|piece| (f64::from(piece) - 0.07) / pieces);
            for fraction in fractions.chain([if breaks { 0.999_999 } else { 1.0 }]) {
                record.along.extend(run.sample((reached + fraction * (run.time() - reached)).min(run.time())));
            }
        }
        if record.along.len() > MOST_SAMPLES {
            (record.along, stride) = (record.along.iter().step_by(2).cloned().collect(), 2 * stride);
        }
        (record.along_is_whole, reached) = (record.along_is_whole || breaks || !stepped, run.time());
        for event in events {
            if !record.events.iter().any(|known| known.0 == event.name()) {
                record.events.push((event.name().into(), event.state().clone()));
            }
        }
        let served = |claim: &MotionClaim| {
            claim
                .event
                .as_ref()
                .map_or(record.along_is_whole, |name| record.events.iter().any(|known| known.0 == *name))
        };
        if !stepped || claims.iter().all(served) {
            return Ok(());
        }
    }
    Err(Fault::failed(format!("the motion takes more than {MOST_STEPS} steps")))
}

pub fn check_motion_claims(instance: &Instance) -> Vec<Evidence> {
    let (claims, mut record) = (&instance.description().claims, Record::default());
    if claims.is_empty() {
        return Vec::new();
    }
    let failure = follow(instance, &mut record).err().map(|error| error.message().to_owned());
    let tape = instance.program().tape(Quantity::Claims);
    let fixed = tape.prepare(instance.values());
    let sides = |state: &State| (state.clone(), tape.body.evaluate(state.frame(), &fixed));
    let along: Vec<(State, Vec<f64>)> = record.along.iter().map(sides).collect();
    let mut first = 0;
    let verdict =
        |claim: &MotionClaim| {
            let offset = first;
            first += claim.links.iter().map(|link| 2 * link.0).sum::<usize>();
            let Some(name) = &claim.event else {
                return match (judge(claim, offset, &along), &failure) {
                    (Evidence::Agrees { .. } | Evidence::Undecided(_), Some(reason)) if !record.along_is_whole => {
                        Evidence::Undecided(reason.clone())
                    }
                    (verdict, _) => verdict,
                };
            };
            match record.events.iter().find(|known| known.0 == *name) {
                Some((_, state)) => judge(claim, offset, &[sides(state)]),
                None => Evidence::Undecided(failure.clone().unwrap_or_else(|| {
                    format!("`{name}` has not happened by t = {HORIZON}, or by the end of the run")
                })),
            }
        };
    claims.iter().map(verdict).collect()
}

/// The claim's sides are among the values from `offset` on.
fn judge(claim: &MotionClaim, mut offset: usize, samples: &[(State, Vec<f64>)]) -> Evidence {
    let (mut points, mut largest) = (samples.len(), 0.0f64);
    for (link, &(components, rounding)) in claim.links.iter().enumerate() {
        for component in 0..components {
            let pairs = samples.iter().map(|(state, values)| (state, values[offset], values[offset + 1]));
            let defined: Vec<(&State, f64, f64)> =
                pairs.filter(|(_, left, right)| left.is_finite() && right.is_finite()).collect();
            let excess = |&(_, left, right): &(&State, f64, f64)| {
                (left - right).abs() / rounding.unwrap_or(ALLOWED * (1.0 + left.abs().max(right.abs())))
            };
            let worst = defined.iter().map(excess).fold(0.0, f64::max);
            // The first state at which the gap is plain to see.
            if let Some(&(state, left, right)) =
                defined.iter().find(|sample| worst > 1.0 && excess(sample) > (worst / 10.0).max(1.0))
            {
                let samples =
                    defined.iter().step_by(defined.len().div_ceil(64)).map(|sample| sample.0.frame().into()).collect();
                return Evidence::Wrong { link, component, frame: state.frame().into(), sides: [left, right], samples };
            }
            if 2 * defined.len() <= samples.len() {
                return Evidence::Undecided("its sides are not defined on most of the motion".into());
            }
            (points, largest) = (
                points.min(defined.len()),
                defined.iter().map(|(_, left, right)| (left - right).abs()).fold(largest, f64::max),
            );
            offset += 2;
        }
    }
    Evidence::Agrees { points, gap: largest }
}
