use crate::answer::Answer;
use crate::files;
use crate::grid::Grid;
use crate::options::{Integration, Source};
use crate::table::{Cell, Table};
use lagrange_tape::short;
use lagrangian::{Error, EventKind, Motion, System};
use serde_json::json;
use std::path::PathBuf;

const MOST_THREADS: u64 = 4096;

/// Run a grid of starts and parameters, on SIMD lanes and all cores
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  lagrange sweep double_pendulum --vary theta1=-3:3:64 --vary theta2=-3:3:64 --out ends.csv"
)]
pub struct Sweep {
    #[command(flatten)]
    source: Source,
    /// A parameter, an input or an entry of the start, and its values with both ends. The last one changes fastest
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

impl Sweep {
    pub fn run(self) -> Result<Answer, Error> {
        let model = self.source.load()?;
        files::check_outputs([&self.out])?;
        let (instance, grid) = (model.instance(), Grid::parse(&self.vary, &model)?);
        let description = instance.description();
        let threads = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0).min(grid.runs) as usize);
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
            description.state_columns(),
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
                .map(|state| [&[state.time()], state.values(), &outputs(state)].concat());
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
        let (spent, interruption) = grid.run(
            &self.integration.simulation(&model).stops_only(),
            self.integration.until,
            bound(k - 1)..bound(k),
            row,
        )?;
        table.finish()?;
        let seconds = spent.as_secs_f64();
        let text = format!("{runs} runs in {} s, {failed} failed; wrote {}\n", short(seconds, 2), self.out.display());
        let failures = (failed > 0)
            .then(|| Error::failed(format!("{failed} of {runs} runs failed; the column `status` says why")));
        let json = json!({ "runs": runs, "failed": failed, "seconds": seconds });
        Ok(Answer::new(json, text).with_error(interruption.or(failures)))
    }
}
