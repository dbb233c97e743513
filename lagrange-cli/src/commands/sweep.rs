use crate::answer::{Answer, warn};
use crate::files;
use crate::options::{Integration, Source, axes};
use crate::progress::{Progress, Stopwatch, is_interrupted};
use crate::table::{Cell, EventTable, Table};
use lagrangian::text::short;
use lagrangian::{Error, Grid, Status, SweepRow};
use std::path::PathBuf;

const MOST_THREADS: u64 = 4096;

/// Run a grid of starts and parameters, on SIMD lanes and all cores
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  lagrange sweep double_pendulum --vary theta1=-3:3:64 --vary theta2=-3:3:64 --out ends.csv",
    mut_arg("model", |model| model.required_unless_present("vary"))
)]
pub struct Sweep {
    #[command(flatten)]
    source: Source,
    /// A parameter, an input or an entry of the start, and its values: FROM:TO:COUNT, FROM:TO:COUNT:log or 1,2,5. The last
    /// one changes fastest
    #[arg(long, value_name = "NAME=VALUES", required = true, num_args = 1..)]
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
    /// Write the events of all runs to such a file
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,
    /// Also compute each run's largest Lyapunov exponent
    #[arg(long)]
    lyapunov: bool,
}

fn shard(text: &str) -> Result<(u64, u64), &'static str> {
    let parts = text.split_once('/').and_then(|(k, n)| Some((k.trim().parse().ok()?, n.trim().parse().ok()?)));
    parts.filter(|(k, n)| (1..=*n).contains(k)).ok_or("expected K/N, with K from 1 to N")
}

fn write(table: &mut Table, events: &mut Option<EventTable>, row: &SweepRow) -> Result<(), Error> {
    let code = match row.status() {
        Status::Ok => 0.0,
        Status::Stopped(_) => 1.0,
        Status::Failed(_) => 2.0,
    };
    let status = row.status().to_string();
    let start = [Cell::Count(row.run)].into_iter().chain(row.varied.iter().copied().map(Cell::Number));
    if let Some((events, motion)) = events.as_mut().zip(row.motion()) {
        let leading: Vec<Cell> = start.clone().collect();
        motion.events().iter().try_for_each(|event| events.row(&leading, event))?;
    }
    table.row(start.chain([Cell::Text(&status, code)]).chain(row.end().map(Cell::Number)))
}

impl Sweep {
    pub fn run(mut self) -> Result<Answer, Error> {
        self.source.take_name_from(&mut self.vary)?;
        let model = self.source.load()?;
        files::check_outputs([&self.out].into_iter().chain(&self.events))?;
        let grid = Grid::new(&model, axes(&self.vary)?)?;
        let grid = if self.lyapunov { grid.lyapunov() } else { grid };
        let threads = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0).min(grid.runs()) as usize);
        threads.build_global().map_err(|cause| Error::failed(format!("cannot start the threads: {cause}")))?;
        let (shard, shards) = self.shard;
        let mut table = Table::create(&self.out, grid.columns(), shard == 1)?;
        let leading = &grid.columns()[..=grid.axes().len()];
        let mut events =
            self.events.as_ref().map(|path| EventTable::create(path, &model, leading, shard == 1)).transpose()?;
        let simulation = self.integration.simulation(&model).cancel_when(is_interrupted);
        let simulation = if events.is_some() { simulation } else { simulation.stops_only() };
        let (progress, mut stopwatch) = (Progress::start(), Stopwatch::start());
        let summary = grid.run(
            &simulation,
            self.integration.until,
            grid.shard(shard - 1, shards),
            |rows| stopwatch.apart(|| rows.into_iter().try_for_each(|row| write(&mut table, &mut events, &row))),
            |share| progress.reach(share),
        )?;
        let seconds = stopwatch.seconds();
        drop(progress);
        summary.warnings.iter().for_each(warn);
        table.finish()?;
        events.into_iter().try_for_each(EventTable::finish)?;
        let (runs, failed) = (summary.runs, summary.failed);
        let text = format!("{runs} runs in {} s, {failed} failed; wrote {}\n", short(seconds, 2), self.out.display());
        let failures = (failed > 0)
            .then(|| Error::failed(format!("{failed} of {runs} runs failed; the column `status` says why")));
        Ok(Answer::of(&summary, text).with_field("seconds", seconds).with_error(summary.interruption.or(failures)))
    }
}
