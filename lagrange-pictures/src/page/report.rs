//! One page that says all about a model.

use super::plots::{self, MOST_EVENTS};
use super::{Host, player, typeset};
use crate::markup::{escaped, prose};
use crate::scene::{Forces, Scene, states_for};
use crate::trace::{Trace, states, trace};
use lagrangian::text::{short, symbol, symbol_by};
use lagrangian::{Definition, Error, Integration, Model, State, System, Verdict, Verdicts};

/// The most parameters, and the most entries of the start, that are listed.
const MOST_ROWS: usize = 60;

/// A page with the animated scene, the verdicts, plots and the derivation, or with the verdicts of a document.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The whole file, which needs no other.
    pub html: String,
    /// Why the motion may not be what was asked for, or why a model that is not meant to run has none.
    pub warnings: Vec<String>,
    /// Why the motion is incomplete or missing, if the run failed.
    pub failure: Option<Error>,
}

/// The parts of the report that come from a run.
#[derive(Default)]
struct MotionParts {
    player: String,
    plots: String,
    tables: String,
    warnings: Vec<String>,
    failure: Option<Error>,
}

/// Integrates the model, checks its claims and writes its report. `name` becomes the heading. A model that cannot run
/// gets a report without a motion.
pub fn report(
    model: &Model,
    name: &str,
    integration: &Integration,
    mut progress: impl FnMut(f64) -> Result<(), Error>,
) -> Result<Report, Error> {
    let simulation = integration.simulation(model);
    let motion = match trace(&simulation, integration.until, plots::pairs, |share| progress(0.6 * share)) {
        Ok(Trace { interruption: Some(error), .. }) => return Err(error),
        Ok(trace) => with_motion(model, integration, trace, |share| progress(0.6 + 0.2 * share))?,
        Err(error) => without_motion(model, error),
    };
    progress(0.8)?;
    let verdicts = model.check();
    progress(0.9)?;
    let parts = [
        motion.player,
        section("Claims", &typeset::verdicts(&verdicts, Host::Report)),
        motion.plots,
        section("Derivation", &typeset::derivation(&model.worked_solution(), Host::Report)),
        section(
            "Values and accuracy",
            &format!("<div class=\"tables\">{}{}</div>", parameter_table(model), motion.tables),
        ),
        section("The model", &listing(model.text().trim())),
    ];
    let html = page(&heading(name), model.title().unwrap_or(""), &parts.join("\n"));
    Ok(Report { html, warnings: motion.warnings, failure: motion.failure })
}

/// A page with a document's verdicts, file by file. `name` becomes the heading.
pub fn document_report(verdicts: &Verdicts, name: &str) -> Report {
    let counts = verdicts.counts().into_iter().zip(Verdict::NAMES).filter(|count| count.0 > 0);
    let lead: Vec<String> = counts.map(|(count, word)| format!("{count} {word}")).collect();
    let mut body: String =
        verdicts.warnings.iter().map(|it| Host::Report.note(&format!("Warning: {}", prose(it)))).collect();
    for claims in verdicts.claims.chunk_by(|one, next| one.file == next.file) {
        body += &section(
            &escaped(&claims[0].file),
            &claims.iter().map(|it| typeset::claim(it, Host::Report)).collect::<String>(),
        );
    }
    let row = |own: &Definition| [format!("{}:{}", own.file, own.line), own.read.clone()];
    body.extend(verdicts.model_slips.iter().map(|slip| typeset::model_slip(slip, Host::Report)));
    body += &section("Definitions", &table("As they were read", verdicts.definitions.iter().map(row)));
    Report { html: page(&heading(name), &lead.join(", "), &body), warnings: verdicts.warnings.clone(), failure: None }
}

/// `heading` and `lead` are text, and `body` is HTML.
pub(super) fn page(heading: &str, lead: &str, body: &str) -> String {
    let (heading, lead, style) = (escaped(heading), escaped(lead), include_str!("page.css"));
    format!(include_str!("page.html"), heading = heading, lead = lead, style = style, body = body)
}

fn with_motion(
    model: &Model,
    integration: &Integration,
    trace: Trace,
    progress: impl FnMut(f64) -> Result<(), Error>,
) -> Result<MotionParts, Error> {
    let end = trace.summary.last().time();
    let frames = ((end - trace.start) * 40.0).clamp(150.0, 400.0) as usize;
    let states = states(&integration.simulation(model), integration.until, end, states_for(frames), progress)?;
    let scene = Scene::new(model, &states, [trace.start, end], Forces::Shown);
    let mut caption: String = scene.note().map(|note| Host::Report.note(&prose(note))).unwrap_or_default();
    for warning in trace.summary.warnings() {
        caption += &Host::Report.note(&format!("Warning: {}", prose(warning)));
    }
    if let Some(error) = &trace.failure {
        caption += &Host::Report.paragraph("wrong", &format!("This is the motion so far: {}", prose(error.message())));
    }
    Ok(MotionParts {
        player: player::html(&scene, &caption),
        plots: plots::html(model, &trace)?,
        tables: start_table(model, &states[0]) + &run_table(model, integration, &trace) + &event_table(model, &trace),
        warnings: trace.warnings(),
        failure: trace.failure,
    })
}

fn without_motion(model: &Model, error: Error) -> MotionParts {
    let player = Host::Report.note(&format!("There is no motion to show: {}.", prose(error.message())));
    let is_symbolic = model.parameters().iter().any(|(_, value)| value.is_nan()) || !model.functions().is_empty();
    if is_symbolic {
        MotionParts { player, warnings: vec![format!("the report has no motion: {error}")], ..MotionParts::default() }
    } else {
        MotionParts { player, failure: Some(error), ..MotionParts::default() }
    }
}

/// `Double pendulum` for `double_pendulum`.
fn heading(name: &str) -> String {
    let mut letters = name.chars().map(|c| if c == '_' { ' ' } else { c });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

fn section(title: &str, html: &str) -> String {
    if html.is_empty() { String::new() } else { format!("<h2>{title}</h2>\n{html}") }
}

fn listing(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("<pre>{}</pre>\n", escaped(text)) }
}

fn table(caption: &str, rows: impl IntoIterator<Item = [String; 2]>) -> String {
    let row = |[name, value]: [String; 2]| {
        format!("<tr><th scope=\"row\">{}</th><td>{}</td></tr>", escaped(&name), escaped(&value))
    };
    let rows: String = rows.into_iter().map(row).collect();
    if rows.is_empty() { rows } else { format!("<table><caption>{caption}</caption>{rows}</table>\n") }
}

fn parameter_table(model: &Model) -> String {
    let row = |(name, value): (String, f64)| {
        [symbol(&name), if value.is_nan() { "no value".into() } else { short(value, 6) }]
    };
    table("Parameters", model.parameters().into_iter().take(MOST_ROWS).map(row))
}

fn start_table(model: &Model, start: &State) -> String {
    let (coordinates, time) = (model.coordinates(), model.independent());
    let velocities = coordinates.iter().map(|name| symbol_by(&format!("dot({name})"), &time)).collect();
    let symbols = |names: Vec<String>| names.iter().map(|name| symbol(name)).collect::<Vec<_>>();
    let entries = [symbols(coordinates), velocities, symbols(model.states())].concat().into_iter().zip(start.values());
    table("Start", entries.take(MOST_ROWS).map(|(name, &value)| [name, short(value, 6)]))
}

fn run_table(model: &Model, integration: &Integration, trace: &Trace) -> String {
    let motion = &trace.summary;
    let time = symbol(&model.independent());
    let mut rows = vec![
        (
            if time == "t" { "time" } else { &time },
            format!("{} to {}", short(trace.start, 6), short(motion.last().time(), 6)),
        ),
        ("method", motion.method().to_string()),
        ("tolerance", short(integration.tolerance, 3)),
        ("steps", motion.steps().to_string()),
        ("energy drift", short(motion.energy_drift().unwrap_or(f64::NAN), 2)),
    ];
    if !model.constraints().is_empty() {
        rows.push(("constraints met to", short(motion.constraint_residual(), 2)));
    }
    table("Run", rows.into_iter().map(|(name, value)| [name.into(), value]))
}

fn event_table(model: &Model, trace: &Trace) -> String {
    let t = symbol(&model.independent());
    let events = trace.events.iter().take(MOST_EVENTS);
    table(
        "Events",
        events
            .map(|event| [format!("{} ({})", event.name(), event.kind()), format!("{t} = {}", short(event.time(), 9))]),
    )
}
