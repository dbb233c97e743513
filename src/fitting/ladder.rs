//! From the model's own values to the best ones, by ever longer runs.

use super::shooting::{Estimate, Task};
use crate::Error;

/// The most entries of all nodes together, and the most samples that runs with nodes are fitted to.
const MOST_UNKNOWNS: usize = 120;
const MOST_SAMPLES: usize = 4_000;
/// Residuals within this many times the noise leave nothing to be found.
const NOISE: f64 = 1.25;
/// Of each column for each fitted value, in the first try.
const ROUGH_SAMPLES: usize = 30;
const MOST_ROUNDS: usize = 40;

fn first(task: &Task) -> Estimate {
    let rms = task.data.columns.iter().map(|column| column.spread.max(column.floor())).collect();
    Estimate {
        values: task.guesses.clone(),
        nodes: Vec::new(),
        until: task.data.span()[1],
        stride: 1,
        rms,
        has_settled: false,
    }
}

/// Fits and weighs by turns, until the weights settle.
fn settle(task: &Task, mut estimate: Estimate) -> Result<Estimate, Error> {
    for round in 0..MOST_ROUNDS {
        // A step that gains this little is about a hundredth of a standard error long.
        estimate = task.minimize(estimate, 1e-4 / task.data.count() as f64, 25)?;
        if task.reweigh(&mut estimate)? < 1e-4 && (estimate.has_settled || round > 0) {
            return Ok(estimate);
        }
    }
    Ok(Estimate { has_settled: false, ..estimate })
}

/// What the weighting makes least: the logarithm of the residuals' likelihood, with its sign turned.
fn cost(task: &Task, estimate: &Estimate) -> f64 {
    task.data.columns.iter().zip(&estimate.rms).map(|(column, rms)| column.samples.len() as f64 * rms.ln()).sum()
}

fn is_noise(task: &Task, estimate: &Estimate) -> bool {
    let limit =
        |column: &super::data::Column| (NOISE * column.noise()).min(0.3 * column.spread).max(10.0 * column.floor());
    task.data.columns.iter().zip(&estimate.rms).all(|(column, &rms)| rms <= limit(column))
}

/// A further node: what was measured there, the slopes of that, and for the rest the end of the run before it.
fn node(task: &Task, estimate: &Estimate, time: f64, reach: f64) -> Vec<f64> {
    let end = task.run(estimate, estimate.nodes.len(), false).and_then(|mut run| run.0.until(time));
    let (mut state, n) =
        (end.as_ref().map_or(task.start.values(), |motion| motion.last().values()).to_vec(), task.start.q().len());
    for column in task.data.columns.iter().filter(|column| column.entry < task.sizes.len()) {
        let Some([value, slope]) = column.line_at(time, reach) else { continue };
        state[column.entry] = value;
        if column.entry < n {
            state[column.entry + n] = slope;
        }
    }
    state
}

/// Each rung keeps every other node, and so reaches twice as far into a record that has more than its nodes can cover.
fn climb(task: &Task) -> Result<Estimate, Error> {
    let ([begin, end], width) = (task.data.span(), task.sizes.len());
    let (shortest, most) = (task.data.short_time(width), (MOST_UNKNOWNS / width).max(3));
    let (mut estimate, mut length) = (first(task), shortest);
    while 1.5 * length < end - begin {
        let affordable = task.data.order.get(MOST_SAMPLES).map_or(end, |sample| sample.0).max(begin + 3.0 * length);
        estimate.until = (begin + (most + 1) as f64 * length).min(affordable).min(end);
        loop {
            let time = begin + (estimate.nodes.len() + 1) as f64 * length;
            if time > estimate.until - length / 2.0 {
                break;
            }
            let state = node(task, &estimate, time, shortest / 4.0);
            estimate.nodes.push((time, state));
        }
        // A rung whose nodes do not fit the model is passed over.
        match task.minimize(estimate.clone(), 1e-4, 10) {
            Ok(found) => estimate = found,
            Err(error) if error.is_cancelled() => return Err(error),
            Err(_) => estimate.nodes.clear(),
        }
        task.reweigh(&mut estimate).ok();
        (estimate.nodes, length) = (estimate.nodes.into_iter().skip(1).step_by(2).collect(), 2.0 * length);
    }
    settle(task, Estimate { values: estimate.values, ..first(task) })
}

pub fn search(task: &Task) -> Result<Estimate, Error> {
    let fewest = task.data.columns.iter().map(|column| column.samples.len()).min().unwrap_or(0);
    let thinned = Estimate { stride: (fewest / (ROUGH_SAMPLES * task.names.len())).max(1), ..first(task) };
    let direct = task.minimize(thinned, 1e-4, 6).and_then(|found| {
        let mut rough = Estimate { stride: 1, ..found };
        task.reweigh(&mut rough).map(|_| rough)
    });
    match direct {
        Err(error) if error.is_cancelled() => Err(error),
        Ok(rough) if is_noise(task, &rough) => settle(task, rough),
        direct => match (direct, climb(task)) {
            (_, Err(error)) if error.is_cancelled() => Err(error),
            (Ok(rough), Ok(climbed)) if cost(task, &climbed) <= cost(task, &rough) => Ok(climbed),
            (Ok(rough), _) => settle(task, rough),
            (Err(error), climbed) => climbed.map_err(|_| error),
        },
    }
}
