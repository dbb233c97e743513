use crate::answer::{Answer, warn};
use crate::files;
use crate::options::{Integration, Source, constant};
use crate::progress::{Progress, Stopwatch};
use crate::table::{Cell, EventTable, Table};
use lagrangian::text::{aligned, short};
use lagrangian::{Error, Evaluation, Event, EventKind, Model, Recorder, State, Summary, System, variable_name};
use std::path::PathBuf;

/// Events that the summary for people lists.
const LISTED: usize = 12;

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
    /// Also compute the end's derivatives by these parameters, inputs and entries of the start: 'm,k,x,x_dot'
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    sensitivity: Vec<String>,
}

/// Writes a run's rows and events into their files.
struct Tables<'a> {
    options: &'a Simulate,
    model: &'a Model,
    rows: Option<Table>,
    events: Option<EventTable>,
    progress: Option<Progress>,
    stopwatch: Stopwatch,
}

impl<'a> Tables<'a> {
    fn new(options: &'a Simulate, model: &'a Model) -> Tables<'a> {
        Tables { options, model, rows: None, events: None, progress: None, stopwatch: Stopwatch::start() }
    }
}

impl Recorder for Tables<'_> {
    fn begin(&mut self) -> Result<(), Error> {
        let Simulate { out, events, every, .. } = self.options;
        files::check_outputs(out.iter().chain(events))?;
        if every.is_some() && out.is_none() {
            warn("--every does nothing without --out");
        }
        self.rows = out.as_ref().map(|path| Table::create(path, &self.model.columns(), true)).transpose()?;
        self.events = events.as_ref().map(|path| EventTable::create(path, self.model, &[], true)).transpose()?;
        self.progress = Some(Progress::start());
        self.stopwatch = Stopwatch::start();
        Ok(())
    }

    fn wants_rows(&self) -> bool {
        self.rows.as_ref().is_some_and(Table::is_open)
    }

    fn row(&mut self, state: &State) -> Result<(), Error> {
        let Some(table) = &mut self.rows else { return Ok(()) };
        self.stopwatch.apart(|| table.row(state.row().map(Cell::Number)))
    }

    fn event(&mut self, event: &Event) -> Result<(), Error> {
        let Some(table) = &mut self.events else { return Ok(()) };
        self.stopwatch.apart(|| table.row(&[], event))
    }

    fn progress(&mut self, share: f64) -> Result<(), Error> {
        self.progress.as_mut().map_or(Ok(()), |progress| progress.step(share))
    }
}

fn events_text(summary: &Summary, time: &str) -> String {
    let listed = summary.events.iter().enumerate().filter(|(k, event)| *k < LISTED || event.kind == EventKind::Stop);
    let rows = listed.map(|(_, event)| vec![event.name.clone(), event.kind.to_string(), short(event.t, 9)]);
    let table: Vec<Vec<String>> = [["event", "kind", time].map(String::from).into()].into_iter().chain(rows).collect();
    match summary.event_count + 1 - table.len() {
        _ if summary.event_count == 0 => String::new(),
        0 => format!("\n{}", aligned(&table)),
        more => format!("\n{}and {more} more; --events FILE writes them all\n", aligned(&table)),
    }
}

fn measures_text(summary: &Summary) -> String {
    let row =
        |(name, &value): (&str, &f64)| vec![name.into(), if value.is_nan() { "none".into() } else { short(value, 9) }];
    let table: Vec<Vec<String>> =
        [vec!["measure".into(), "value".into()]].into_iter().chain(summary.measures.iter().map(row)).collect();
    if table.len() > 1 { format!("\n{}", aligned(&table)) } else { String::new() }
}

fn sensitivity_text(summary: &Summary) -> String {
    let Some(first) = summary.sensitivity.values().first() else { return String::new() };
    let header =
        ["derivative of".into()].into_iter().chain(summary.sensitivity.names().iter().map(|name| format!("by {name}")));
    let row = |(k, name): (usize, &String)| {
        [name.clone()]
            .into_iter()
            .chain(summary.sensitivity.values().iter().map(|own| short(own.values()[k], 9)))
            .collect()
    };
    let has_stopped = summary.events.last().is_some_and(|event| event.kind == EventKind::Stop);
    let rows = first.names().iter().enumerate().skip(usize::from(!has_stopped)).map(row);
    format!("\n{}", aligned(&[header.collect()].into_iter().chain(rows).collect::<Vec<Vec<String>>>()))
}

fn text(summary: &Summary, time: &str, seconds: f64) -> String {
    let mut text = Evaluation::at(&summary.last).to_string() + &events_text(summary, time) + &measures_text(summary);
    text += &sensitivity_text(summary);
    text += &format!("\n{} steps of {} in {} s", summary.steps, summary.method, short(seconds, 2));
    text.extend(summary.energy_drift.map(|drift| format!(", energy drift {}", short(drift, 2))));
    if !summary.multipliers.is_empty() {
        text += &format!(", constraints met to {}", short(summary.constraint_residual, 2));
    }
    if let Some((exponent, uncertainty)) = summary.lyapunov.zip(summary.lyapunov_uncertainty) {
        text += &format!("\nlargest Lyapunov exponent {} ± {}", short(exponent, 4), short(uncertainty, 2));
    }
    text + "\n"
}

impl Simulate {
    pub fn run(self) -> Result<Answer, Error> {
        let model = self.source.load()?;
        let simulation = self.integration.simulation(&model);
        let simulation = if self.lyapunov { simulation.lyapunov() } else { simulation };
        let names = self.sensitivity.iter().map(|name| variable_name(&model, name.trim()));
        let simulation =
            names.collect::<Result<Vec<_>, _>>()?.iter().fold(simulation, |own, name| own.sensitivity(name));
        let mut tables = Tables::new(&self, &model);
        let summary = Summary::recording(&simulation, self.integration.until, self.every, &mut tables)?;
        let seconds = tables.stopwatch.seconds();
        drop(tables.progress);
        tables.rows.into_iter().try_for_each(Table::finish)?;
        tables.events.into_iter().try_for_each(EventTable::finish)?;
        summary.warnings.iter().for_each(warn);
        Ok(Answer::of(&summary, text(&summary, &model.independent(), seconds))
            .with_field("seconds", seconds)
            .with_error(summary.failure))
    }
}
