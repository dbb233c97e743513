use crate::answer::{Answer, state_names};
use crate::options::{Integration, Source, constant};
use crate::progress::Progress;
use crate::table::{Cell, Table};
use lagrange_sym::suggestion;
use lagrange_tape::{Description, short};
use lagrangian::{Error, EventKind, Model, Motion, Simulation, System, Variation};
use serde_json::json;
use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, Instant};

const MOST_RUNS: u64 = 1 << 40;
const MOST_THREADS: u64 = 4096;
/// The most runs for each thread whose results are in memory at a time.
const BLOCK: u64 = 2048;

/// Run a grid of starts and parameters, on SIMD lanes and all cores
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  lagrange sweep double_pendulum --vary theta1=-3:3:64 --vary theta2=-3:3:64 --out ends.csv"
)]
pub struct Sweep {
    #[command(flatten)]
    source: Source,
    /// A parameter or an entry of the start, and its values with both ends. The last one changes fastest
    #[arg(long, value_name = "NAME=FROM:TO:COUNT", required = true, num_args = 1..)]
    vary: Vec<String>,
    #[command(flatten)]
    integration: Integration,
    /// How many threads to use, in place of one for each core
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MOST_THREADS))]
    threads: Option<u64>,
    /// Do only the K-th of N consecutive blocks of the runs. Only the first has the CSV header
    #[arg(long, value_name = "K/N", default_value = "1/1", value_parser = shard)]
    shard: (u64, u64),
    /// The .csv, .npy or .json file for the rows, or - for CSV on standard output
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

fn shard(text: &str) -> Result<(u64, u64), &'static str> {
    let parts = text.split_once('/').and_then(|(k, n)| Some((k.trim().parse().ok()?, n.trim().parse().ok()?)));
    parts.filter(|(k, n)| (1..=*n).contains(k)).ok_or("expected K/N, with K from 1 to N")
}

/// One direction of the grid.
pub struct Axis {
    /// The parameter, or the entry of the state.
    pub name: String,
    is_start: bool,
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
        if entry.is_none() && !description.parameters.contains(&name) {
            let close = suggestion(&name, description.parameters.iter().chain(&state_names(description)));
            return Err(refuse(&format!("`{name}` is not a parameter, a coordinate or a velocity{close}")));
        }
        Ok(Axis {
            name: entry.map_or(name, |entry| state_names(description).swap_remove(entry)),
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
        let (progress, threads) = (Progress::start(), rayon::current_num_threads() as u64);
        let (mut next, mut block, mut spent) = (runs.start, 32, Duration::ZERO);
        while next < runs.end {
            let (these, clock) = (next..runs.end.min(next + block * threads), Instant::now());
            let results = simulation.ensemble(&these.clone().map(|run| self.variation(run)).collect::<Vec<_>>(), until);
            // Blocks grow as long as progress and Ctrl-C stay lively.
            (spent, block, next) = (
                spent + clock.elapsed(),
                if clock.elapsed().as_secs_f64() < 0.25 { BLOCK.min(8 * block) } else { block },
                these.end,
            );
            these.zip(&results).try_for_each(|(run, result)| take(run, result))?;
            if let Err(interruption) = progress.reach((next - runs.start) as f64 / (runs.end - runs.start) as f64) {
                return Ok((spent, Some(interruption)));
            }
        }
        Ok((spent, None))
    }
}

impl Sweep {
    pub fn run(self) -> Result<Answer, Error> {
        let model = self.source.load()?;
        let (instance, grid) = (model.instance(), Grid::parse(&self.vary, &model)?);
        let description = instance.description();
        let threads = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0) as usize);
        threads.build_global().map_err(|cause| Error::failed(format!("cannot start the threads: {cause}")))?;
        let varied = grid
            .axes
            .iter()
            .map(|axis| if axis.is_start { format!("{}_start", axis.name) } else { axis.name.clone() })
            .collect();
        let columns = [
            vec!["run".into()],
            varied,
            vec!["status".into(), "t".into()],
            state_names(description),
            description.outputs.clone(),
        ]
        .concat();
        let (mut table, (k, shards)) = (Table::create(&self.out, &columns, self.shard.0 == 1)?, self.shard);
        let bound = |k: u64| (u128::from(grid.runs) * u128::from(k) / u128::from(shards)) as u64;
        let (mut runs, mut failed) = (0u64, 0u64);
        let row = |run: u64, result: &Result<Motion, Error>| {
            let (status, code) = match result
                .as_ref()
                .map(|motion| motion.events().last().filter(|event| event.kind() == EventKind::Stop))
            {
                Ok(None) => ("ok".into(), 0.0),
                Ok(Some(stop)) => (format!("stopped: {}", stop.name()), 1.0),
                Err(error) => (format!("failed: {}", error.message()), 2.0),
            };
            (runs, failed) = (runs + 1, failed + u64::from(result.is_err()));
            let outputs = |state: &lagrangian::State| {
                if description.outputs.is_empty() { Vec::new() } else { state.outputs().into() }
            };
            let end = result
                .as_ref()
                .map_or_else(Error::motion, Some)
                .map(Motion::last)
                .map(|state| [&[state.time()], state.q(), state.v(), &outputs(state)].concat());
            let end = end.into_iter().flatten().chain(std::iter::repeat(f64::NAN)).map(Cell::Number);
            let start = grid.values(run).into_iter().map(Cell::Number);
            table.row(
                [Cell::Count(run)]
                    .into_iter()
                    .chain(start)
                    .chain([Cell::Text(&status, code)])
                    .chain(end)
                    .take(columns.len()),
            )
        };
        let (spent, interruption) =
            grid.run(&self.integration.simulation(&model), self.integration.until, bound(k - 1)..bound(k), row)?;
        table.finish()?;
        let seconds = spent.as_secs_f64();
        let text = format!("{runs} runs in {} s, {failed} failed; wrote {}\n", short(seconds, 2), self.out.display());
        let failures = (failed > 0)
            .then(|| Error::failed(format!("{failed} of {runs} runs failed; the column `status` says why")));
        let mut answer = Answer::new(json!({ "runs": runs, "failed": failed, "seconds": seconds }), text)
            .with_error(interruption.or(failures));
        answer.silent = self.out.as_os_str() == "-";
        Ok(answer)
    }
}
