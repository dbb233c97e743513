use crate::answer::{
    Answer, aligned, by_name, multiplier_names, number, state_json, state_text, warn, warn_of_redundancy,
};
use crate::files;
use crate::options::{Integration, Source, constant, method_name};
use crate::progress::{Progress, is_interrupted};
use crate::table::{Cell, Table};
use lagrange_tape::{Description, short};
use lagrangian::{Error, Event, EventKind, Motion, Run, State, System};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// Events that the summary for people lists, and that JSON does.
const LISTED: usize = 12;
const MOST_IN_JSON: usize = 100_000;
const MOST_ROWS: f64 = 1e10;

/// Integrate the motion from the start
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lagrange simulate double_pendulum --until 10 --every 0.01 --out swing.csv")]
pub struct Simulate {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    integration: Integration,
    /// Write a row at this interval, not at each step
    #[arg(long, value_name = "DT", value_parser = constant, allow_hyphen_values = true)]
    every: Option<f64>,
    /// Write the motion to a .csv, .npy or .json file, or as CSV to standard output for -
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write the events to such a file: with `event … when …`, a Poincaré section
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,
    /// Also compute the largest Lyapunov exponent
    #[arg(long)]
    lyapunov: bool,
}

pub fn kind_name(kind: EventKind) -> String {
    format!("{kind:?}").to_lowercase()
}

fn columns(description: &Description) -> Vec<String> {
    [
        vec!["t".into()],
        description.state_columns(),
        multiplier_names(description),
        description.outputs.clone(),
        vec!["energy".into()],
    ]
    .concat()
}

fn cells(state: &State) -> impl Iterator<Item = Cell<'_>> {
    let middle = [state.values(), state.multipliers(), state.outputs()].into_iter().flatten().copied();
    [state.time()].into_iter().chain(middle).chain([state.energy()]).map(Cell::Number)
}

/// Takes a run's rows and events as they come, so that memory does not grow with it.
struct Recorder {
    rows: Option<Table>,
    section: Option<Table>,
    /// For the names of events and constraints, their codes in an array of numbers.
    codes: HashMap<String, usize>,
    start: f64,
    every: Option<f64>,
    /// How many rows were written, and the time of the last.
    written: (u64, f64),
    events: Vec<Event>,
    kept_events: usize,
    event_count: usize,
    spent: Duration,
}

impl Recorder {
    fn row(&mut self, state: &State) -> Result<(), Error> {
        self.written = (self.written.0 + 1, state.time());
        self.rows.as_mut().map_or(Ok(()), |table| table.row(cells(state)))
    }

    fn catch_up(&mut self, run: &mut Run) -> Result<(), Error> {
        for event in run.take_events() {
            if let Some(table) = &mut self.section {
                let code = self.codes.get(event.name()).map_or(0.0, |&code| code as f64);
                table.row(
                    [
                        Cell::Text(event.name(), code),
                        Cell::Text(&kind_name(event.kind()), f64::from(event.kind() as u8)),
                    ]
                    .into_iter()
                    .chain(cells(event.state())),
                )?;
            }
            self.event_count += 1;
            self.events
                .extend((self.events.len() < self.kept_events || event.kind() == EventKind::Stop).then_some(event));
        }
        match self.every {
            _ if self.rows.is_none() => {}
            None => self.row(&run.sample(run.time())?)?,
            Some(interval) => loop {
                // Rounding must not put a row a hair before the last one, nor 0.30000000000000004 in place of 0.3.
                let time = self.start + self.written.0 as f64 / interval.recip();
                let is_wanted = !is_interrupted() && self.rows.as_ref().is_some_and(Table::is_open);
                if time > run.time() + 1e-9 * interval || !is_wanted {
                    break;
                }
                self.row(&run.sample(time.min(run.time()))?)?;
            },
        }
        Ok(())
    }

    /// An error of writing comes first, and one of the run inside it.
    fn follow(&mut self, run: &mut Run, until: f64) -> Result<Option<Error>, Error> {
        let (progress, writes) = (Progress::start(), self.rows.is_some() || self.section.is_some());
        self.catch_up(run)?;
        let failure = loop {
            let clock = Instant::now();
            let mut outcome = Ok(true);
            for _ in 0..if writes { 1 } else { 32 } {
                outcome = outcome.and_then(|_| run.step(until));
            }
            self.spent += clock.elapsed();
            match outcome
                .and_then(|stepped| progress.reach((run.time() - self.start) / (until - self.start)).map(|()| stepped))
            {
                Ok(true) => self.catch_up(run)?,
                other => break other.err(),
            }
        };
        let rows = self.rows.take();
        self.catch_up(run)?;
        self.rows = rows;
        if run.time() - self.written.1 > 1e-9 * self.every.unwrap_or(0.0) {
            self.row(&run.state())?;
        }
        [self.rows.take(), self.section.take()].into_iter().flatten().try_for_each(Table::finish)?;
        Ok(failure)
    }

    fn summary(&self, description: &Description, motion: &Motion) -> String {
        let event = |event: &Event| vec![event.name().into(), kind_name(event.kind()), number(event.time())];
        let mut text = state_text(description, motion.last());
        if !self.events.is_empty() {
            let rows: Vec<Vec<String>> = [["event", "kind", "t"].map(String::from).into()]
                .into_iter()
                .chain(self.events.iter().map(event))
                .collect();
            text += &format!("\n{}", aligned(&rows));
        }
        if self.event_count > self.events.len() {
            text += &format!("and {} more; --events FILE writes them all\n", self.event_count - self.events.len());
        }
        text += &format!(
            "\n{} steps of {} in {} s",
            motion.steps(),
            method_name(motion.method()),
            short(self.spent.as_secs_f64(), 2)
        );
        text += &motion.energy_drift().map_or(String::new(), |drift| format!(", energy drift {}", short(drift, 2)));
        if !description.rows.is_empty() {
            text += &format!(", constraints met to {}", short(motion.constraint_residual(), 2));
        }
        text + &motion.lyapunov_estimate().map_or("\n".into(), |estimate| {
            format!(
                "\nlargest Lyapunov exponent {} ± {}\n",
                short(estimate.exponent, 4),
                short(estimate.uncertainty, 2)
            )
        })
    }
}

impl Simulate {
    pub fn run(self, as_json: bool) -> Result<Answer, Error> {
        let (model, until) = (self.source.load()?, self.integration.until);
        let (instance, simulation) = (model.instance(), self.integration.simulation(&model));
        let (description, mut run) =
            (instance.description(), if self.lyapunov { simulation.lyapunov() } else { simulation }.run()?);
        run.check_end(until)?;
        if self.every.is_some_and(|interval| !(interval > 0.0 && (until - run.time()) / interval < MOST_ROWS)) {
            return Err(Error::input(format!(
                "--every must be positive, and stay under the limit of {MOST_ROWS:e} rows"
            )));
        }
        files::check_outputs(self.out.iter().chain(&self.events))?;
        if self.every.is_some() && self.out.is_none() {
            warn("--every does nothing without --out");
        }
        warn_of_redundancy(&run.state());
        let mut recorder = Recorder {
            rows: self.out.as_ref().map(|path| Table::create(path, &columns(description), true)).transpose()?,
            section: self
                .events
                .as_ref()
                .map(|path| {
                    Table::create(path, &[vec!["event".into(), "kind".into()], columns(description)].concat(), true)
                })
                .transpose()?,
            codes: description
                .events
                .iter()
                .map(|event| event.name.clone())
                .chain(description.rows.iter().map(|row| row.name.clone()))
                .enumerate()
                .fold(HashMap::new(), |mut codes, (code, name)| {
                    codes.entry(name).or_insert(code);
                    codes
                }),
            start: run.time(),
            every: self.every,
            written: (0, run.time()),
            events: Vec::new(),
            kept_events: if as_json { MOST_IN_JSON } else { LISTED },
            event_count: 0,
            spent: Duration::ZERO,
        };
        let failure = recorder.follow(&mut run, until)?;
        let motion = run.summary();
        if failure.is_none() {
            motion.warnings().iter().for_each(warn);
        }
        let event = |event: &Event| json!({ "name": event.name(), "kind": kind_name(event.kind()), "t": event.time(), "state": state_json(description, event.state()) });
        let json = json!({
            "t": motion.last().time(),
            "state": state_json(description, motion.last()),
            "outputs": by_name(&description.outputs, motion.last().outputs()),
            "multipliers": motion.last().multipliers(),
            "energy": motion.last().energy(),
            "events": recorder.events.iter().map(event).collect::<Value>(),
            "event_count": recorder.event_count,
            "energy_drift": motion.energy_drift(),
            "constraint_residual": motion.constraint_residual(),
            "lyapunov": motion.lyapunov(),
            "lyapunov_uncertainty": motion.lyapunov_estimate().map(|estimate| estimate.uncertainty),
            "method": method_name(motion.method()),
            "steps": motion.steps(),
            "rejected_steps": motion.rejected_steps(),
            "evaluations": motion.evaluations(),
            "seconds": recorder.spent.as_secs_f64(),
        });
        Ok(Answer::new(json, recorder.summary(description, &motion)).with_error(failure))
    }
}
