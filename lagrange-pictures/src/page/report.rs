//! One page that says all about a model.

use super::plots::{self, MOST_EVENTS};
use super::{Host, player, typeset};
use crate::markup::{escaped, prose};
use crate::scene::{Forces, Scene};
use crate::trace::{Trace, states, trace};
use base64::Engine;
use lagrangian::text::{short, symbol, symbol_by};
use lagrangian::{Definition, Error, Event, Integration, Model, State, System, Verdicts};

/// The most parameters, and the most entries of the start, that are listed.
const MOST_ROWS: usize = 60;
/// In all frames of the scene.
const MOST_POINTS: usize = 150_000;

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
    let class = if verdicts.all_hold() { "proved" } else { "wrong" };
    let counts = format!("<a href=\"#claims\">Claims</a>: {}", typeset::counts(&verdicts));
    let parts = [
        if verdicts.claims.is_empty() { String::new() } else { Host::Report.paragraph(class, &counts) },
        motion.player,
        "<span id=\"claims\"></span>".into(),
        section("Claims", &typeset::verdicts(&verdicts, Host::Report)),
        motion.plots,
        section("Derivation", &typeset::derivation(&model.worked_solution(), Host::Report)),
        section(
            "Values and accuracy",
            &format!("<div class=\"tables\">{}{}</div>", parameter_table(model), motion.tables),
        ),
        section("The model", &model.files().iter().map(|file| listing(&file.name, &file.text)).collect::<String>()),
    ];
    let html = page(&heading(name), model.title().unwrap_or(""), &parts.join("\n"));
    Ok(Report { html, warnings: motion.warnings, failure: motion.failure })
}

/// A page with a document's verdicts, file by file. `name` becomes the heading.
pub fn document_report(verdicts: &Verdicts, name: &str) -> Report {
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
    Report {
        html: page(&heading(name), &typeset::counts(verdicts), &body),
        warnings: verdicts.warnings.clone(),
        failure: None,
    }
}

/// `heading` and `lead` are text, and `body` is HTML.
pub(super) fn page(heading: &str, lead: &str, body: &str) -> String {
    let font = base64::engine::general_purpose::STANDARD.encode(include_bytes!("../../font/lagrange-math.woff2"));
    let font = format!("@font-face {{ font-family: \"Lagrange Math\"; src: url(data:font/woff2;base64,{font}); }}\n");
    let (heading, lead, style) = (escaped(heading), escaped(lead), font + include_str!("page.css"));
    format!(include_str!("page.html"), heading = heading, lead = lead, style = style, body = body)
}

fn with_motion(
    model: &Model,
    integration: &Integration,
    mut trace: Trace,
    mut progress: impl FnMut(f64) -> Result<(), Error>,
) -> Result<MotionParts, Error> {
    let end = trace.summary.last().time();
    let frames = ((end - trace.start) * 40.0).clamp(150.0, 400.0) as usize;
    let (simulation, energy) = (integration.simulation(model), trace.curves.len() - 1);
    trace.without_noise(&simulation, integration, plots::pairs, |curve| curve == energy)?;
    let probed = |times: &[f64]| states(&simulation, integration.until, times, |_| progress(0.0));
    let timing = player::timing(model, [trace.start, end], frames, MOST_POINTS, probed)?;
    let (states, marked) = (states(&simulation, integration.until, &timing.times, progress)?, plots::marked(&trace));
    let forces = if plots::has_forces(model, &trace) { Forces::Shown } else { Forces::Hidden };
    let scene = Scene::new(model, &states, marked, forces);
    let mut caption = player::notes(&scene, &timing, Host::Report);
    for warning in trace.summary.warnings() {
        caption += &Host::Report.note(&format!("Warning: {}", prose(warning)));
    }
    if let Some(error) = &trace.failure {
        caption += &Host::Report.paragraph("wrong", &format!("This is the motion so far: {}", prose(error.message())));
    }
    Ok(MotionParts {
        player: player::html(model, &scene, end, marked, &caption),
        plots: plots::html(model, &trace)?,
        tables: input_table(model, &states[0])
            + &start_table(model, &states[0])
            + &run_table(model, integration, &trace)
            + &event_table(model, &trace),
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

/// `Double pendulum` for `double_pendulum`. A capital Greek letter would be another symbol.
fn heading(name: &str) -> String {
    let mut letters = name.chars().map(|c| if c == '_' { ' ' } else { c });
    let capital =
        |first: char| if ('α'..='ϖ').contains(&first) { first.into() } else { first.to_uppercase().to_string() };
    letters.next().map_or(String::new(), capital) + &letters.collect::<String>()
}

fn section(title: &str, html: &str) -> String {
    if html.is_empty() { String::new() } else { format!("<h2>{title}</h2>\n{html}") }
}

fn listing(name: &str, text: &str) -> String {
    let lines: String = text.trim_end().lines().map(|line| format!("<li>{}</li>", escaped(line))).collect();
    format!("{}<ol class=\"listing\">{lines}</ol>\n", Host::Report.heading(&escaped(name)))
}

/// The first of so many rows, and how many are left out.
fn cut_short(rows: impl Iterator<Item = [String; 2]>, count: usize, most: usize) -> impl Iterator<Item = [String; 2]> {
    rows.take(most).chain((count > most).then(|| [format!("and {} more", count - most), String::new()]))
}

fn input_table(model: &Model, start: &State) -> String {
    let (names, formulas) = (model.inputs(), model.inputs_with_formulas());
    let row = |(name, &value): (&String, &f64)| match formulas.contains(name) {
        true => [symbol(name), "follows a formula or a table".into()],
        false => [symbol(name), short(value, 6)],
    };
    table("Inputs", cut_short(names.iter().zip(start.inputs()).map(row), names.len(), MOST_ROWS))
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
    table("Parameters", cut_short(model.parameters().into_iter().map(row), model.parameters().len(), MOST_ROWS))
}

fn start_table(model: &Model, start: &State) -> String {
    let (coordinates, time) = (model.coordinates(), model.independent());
    let velocities = coordinates.iter().map(|name| symbol_by(&format!("dot({name})"), &time)).collect();
    let symbols = |names: Vec<String>| names.iter().map(|name| symbol(name)).collect::<Vec<_>>();
    let entries = [symbols(coordinates), velocities, symbols(model.states())].concat().into_iter().zip(start.values());
    table("Start", cut_short(entries.map(|(name, &value)| [name, short(value, 6)]), start.values().len(), MOST_ROWS))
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
    let row =
        |event: &Event| [format!("{} ({})", event.name(), event.kind()), format!("{t} = {}", short(event.time(), 9))];
    table("Events", cut_short(trace.events.iter().map(row), trace.event_count, MOST_EVENTS))
}
