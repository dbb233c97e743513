//! The runs that `--vary` asks for.

use crate::answer::warn;
use crate::options::constant;
use crate::progress::{Progress, is_interrupted};
use lagrange_sym::suggestion;
use lagrange_tape::Description;
use lagrangian::{Error, Model, Motion, Simulation, System, Variation};
use std::ops::Range;
use std::time::{Duration, Instant};

const MOST_RUNS: u64 = 1 << 40;
/// The most runs for each thread whose results are in memory at a time.
const BLOCK: u64 = 2048;

/// One direction of the grid.
pub struct Axis {
    /// The parameter, the input, or the entry of the state.
    pub name: String,
    pub is_start: bool,
    pub from: f64,
    pub to: f64,
    pub count: u64,
}

impl Axis {
    fn parse(text: &str, description: &Description) -> Result<Axis, Error> {
        let refuse = |cause: &str| Error::input(format!("in `--vary {text}`: {cause}"));
        let parts = text.split_once('=').map(|(name, range)| (name, range.split(':').collect::<Vec<_>>()));
        let Some((name, [from, to, count])) = parts.as_ref().map(|(name, range)| (name, &range[..])) else {
            return Err(refuse("expected NAME=FROM:TO:COUNT"));
        };
        let name = lagrange_sym::syntax::ascii_name(name).unwrap_or(name.to_string());
        let entry = description.state_entry(&name);
        if entry.is_none() && !description.parameters.contains(&name) && !description.inputs.contains(&name) {
            let close = suggestion(
                &name,
                description.parameters.iter().chain(&description.inputs).chain(&description.state_columns()),
            );
            return Err(refuse(&format!(
                "`{name}` is not a parameter, an input, a coordinate, a velocity or a state{close}"
            )));
        }
        Ok(Axis {
            name: entry.map_or(name, |entry| description.state_columns().swap_remove(entry)),
            is_start: entry.is_some(),
            from: constant(from).map_err(|cause| refuse(&cause))?,
            to: constant(to).map_err(|cause| refuse(&cause))?,
            count: count
                .trim()
                .parse()
                .ok()
                .filter(|&count| count > 0)
                .ok_or_else(|| refuse("the count must be a whole number from 1 on"))?,
        })
    }

    fn value(&self, position: u64) -> f64 {
        match position {
            0 => self.from,
            _ if position + 1 == self.count => self.to,
            _ => (self.from * (self.count - 1 - position) as f64 + self.to * position as f64) / (self.count - 1) as f64,
        }
    }
}

pub struct Grid {
    pub axes: Vec<Axis>,
    pub runs: u64,
}

impl Grid {
    pub fn parse(texts: &[String], model: &Model) -> Result<Grid, Error> {
        let axes = texts
            .iter()
            .map(|text| Axis::parse(text, model.instance().description()))
            .collect::<Result<Vec<_>, _>>()?;
        if let Some((_, twice)) =
            axes.iter().enumerate().find(|(k, axis)| axes[..*k].iter().any(|other| other.name == axis.name))
        {
            return Err(Error::input(format!("`{}` is varied twice", twice.name)));
        }
        let runs =
            axes.iter().try_fold(1u64, |runs, axis| runs.checked_mul(axis.count)).filter(|&runs| runs <= MOST_RUNS);
        Ok(Grid { axes, runs: runs.ok_or_else(|| Error::input("the sweep passes the limit of 2^40 runs"))? })
    }

    pub fn values(&self, mut run: u64) -> Vec<f64> {
        let mut values: Vec<f64> = self
            .axes
            .iter()
            .rev()
            .map(|axis| {
                let position = run % axis.count;
                run /= axis.count;
                axis.value(position)
            })
            .collect();
        values.reverse();
        values
    }

    pub fn variation(&self, run: u64) -> Variation {
        self.axes
            .iter()
            .zip(self.values(run))
            .fold(Variation::new(), |variation, (axis, value)| variation.with(&axis.name, value))
    }

    /// Hands over the results in order. Gives the time of the integration, and an error if it was interrupted.
    pub fn run(
        &self,
        simulation: &Simulation,
        until: f64,
        runs: Range<u64>,
        mut take: impl FnMut(u64, &Result<Motion, Error>) -> Result<(), Error>,
    ) -> Result<(Duration, Option<Error>), Error> {
        simulation.check_settings(&self.variation(0), until)?;
        let (simulation, mut doubts) =
            (simulation.clone().measure_drift().cancel_when(is_interrupted), Doubts::default());
        let (progress, threads) = (Progress::start(), rayon::current_num_threads() as u64);
        let (mut next, mut block, mut spent, mut interruption) = (runs.start, 32, Duration::ZERO, None);
        while next < runs.end && interruption.is_none() {
            let (these, clock) = (next..runs.end.min(next + block * threads), Instant::now());
            let results = simulation.ensemble(&these.clone().map(|run| self.variation(run)).collect::<Vec<_>>(), until);
            // Blocks grow as long as progress stays lively.
            (spent, block, next) = (
                spent + clock.elapsed(),
                if clock.elapsed().as_secs_f64() < 0.25 { BLOCK.min(8 * block) } else { block },
                these.end,
            );
            for (run, result) in these.zip(&results).filter(|done| !done.1.as_ref().is_err_and(Error::is_cancelled)) {
                doubts.note(run, result);
                take(run, result)?;
            }
            interruption = progress.reach((next - runs.start) as f64 / (runs.end - runs.start) as f64).err();
        }
        doubts.tell();
        Ok((spent, interruption))
    }
}

/// The warnings of many runs: how many runs have any, and those of the first.
#[derive(Default)]
pub struct Doubts {
    count: u64,
    first: Option<(u64, Vec<String>)>,
}

impl Doubts {
    pub fn note(&mut self, run: u64, result: &Result<Motion, Error>) {
        if let Some(motion) = result.as_ref().ok().filter(|motion| !motion.warnings().is_empty()) {
            self.count += 1;
            self.first.get_or_insert_with(|| (run, motion.warnings().into()));
        }
    }

    pub fn tell(self) {
        let Some((run, warnings)) = self.first else { return };
        let others =
            if self.count > 1 { format!(", the first of {} with a warning", self.count) } else { String::new() };
        warnings.iter().for_each(|warning| warn(format_args!("in run {run}{others}: {warning}")));
    }
}
