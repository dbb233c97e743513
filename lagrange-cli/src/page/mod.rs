//! The report: one HTML file that needs nothing from outside.

mod derivation;

use crate::answer::{multiplier_names, number, warn};
use crate::commands::simulate::kind_name;
use crate::options::{Integration, method_name};
use crate::pictures::chart::{Chart, Series};
use crate::pictures::scene::{FINER, HOW_TO_DRAW, Mark, Point, Scene, WIDTH};
use crate::pictures::trace::{Trace, states, trace};
use crate::pictures::{escaped, symbol};
use derivation::prose;
use lagrange_tape::{Description, short};
use lagrangian::{Error, Model, State, System};
use serde_json::{Value, json};

/// The most curves of one kind, and the most events that are marked and listed.
const SHOWN: usize = 6;
const MOST_EVENTS: usize = 40;

fn table(caption: &str, rows: impl IntoIterator<Item = (String, String)>) -> String {
    let rows: String = rows
        .into_iter()
        .map(|(name, value)| format!("<tr><th scope=\"row\">{}</th><td>{}</td></tr>", escaped(&name), escaped(&value)))
        .collect();
    if rows.is_empty() { rows } else { format!("<table><caption>{caption}</caption>{rows}</table>\n") }
}

/// For each coordinate its course and its phase portrait, then the multipliers, the outputs and the energy.
fn pairs(state: &State) -> Vec<[f64; 2]> {
    let phases = state.q().iter().zip(state.v()).take(SHOWN).flat_map(|(&q, &v)| [[state.time(), q], [q, v]]);
    let others = state
        .multipliers()
        .iter()
        .take(SHOWN)
        .chain(state.outputs().iter().take(SHOWN))
        .copied()
        .chain([state.energy()]);
    phases.chain(others.map(|value| [state.time(), value])).collect()
}

fn plots(description: &Description, trace: &Trace) -> Result<String, Error> {
    let coordinates = description
        .coordinates
        .iter()
        .take(SHOWN)
        .flat_map(|name| [("t", name.clone()), (name, format!("{name}_dot"))]);
    let others = multiplier_names(description)
        .into_iter()
        .take(SHOWN)
        .chain(description.outputs.iter().take(SHOWN).cloned())
        .chain(["energy".into()]);
    let (mut courses, mut portraits) = (String::new(), String::new());
    for ((x, y), curve) in coordinates.chain(others.map(|name| ("t", name))).zip(&trace.curves) {
        let (labels, against_time) = ([symbol(x), symbol(&y)], x == "t");
        // A coordinate that a constraint holds still would get an empty portrait.
        let still = |point: &[f64; 3]| (point[1] - curve.points[0][1]).abs() <= 1e-12 * point[1].abs();
        if !against_time && curve.points.iter().all(still) {
            continue;
        }
        // An energy that is 0 but for the error of the run is drawn as that constant.
        let drift = trace.motion.energy_drift().filter(|&drift| drift < 1e-6 && y == "energy");
        let drift = drift.zip(trace.motion.exchanged_energy()).map_or(0.0, |(drift, size)| (drift + 1e-13) * size);
        let mut series = Series::of("", curve, against_time);
        if series.points.iter().all(|point| point.1.abs() <= 2.0 * drift) {
            series.points.iter_mut().for_each(|point| point.1 = 0.0);
        }
        let marks = trace
            .events
            .iter()
            .filter(|_| against_time && trace.events.len() <= MOST_EVENTS)
            .map(|event| event.time())
            .collect();
        let name = escaped(&format!("{} against {}", labels[1], labels[0]));
        let drawn = Chart { size: (440, if against_time { 230 } else { 320 }), labels, series: vec![series], marks }
            .draw(against_time)?;
        // The page's own colours take over, for dark mode.
        let svg = drawn.svg.replace("#000000", "currentColor").replace("#FFFFFF", "none");
        let cursor = if against_time {
            format!("<div class=\"cursor\" data-from=\"{:.4}\" data-to=\"{:.4}\"></div>", drawn.axis[0], drawn.axis[1])
        } else {
            String::new()
        };
        *if against_time { &mut courses } else { &mut portraits } +=
            &format!("<figure role=\"img\" aria-label=\"{name}\">{svg}{cursor}</figure>\n");
    }
    let marked = if (1..=MOST_EVENTS).contains(&trace.events.len()) {
        "<p class=\"note\">Grey lines mark the events.</p>"
    } else {
        ""
    };
    let heading = if portraits.is_empty() { "" } else { "<h2>Phase portraits</h2>" };
    Ok(format!(
        "<h2>Over time</h2>{marked}\n<div class=\"plots\">{courses}</div>\n{heading}\n<div class=\"plots\">{portraits}</div>"
    ))
}

/// In tenths of a pixel.
fn scene_json(scene: &Scene, start: f64, end: f64) -> Value {
    let flat = |points: &[Point]| points.concat().iter().map(|value| (10.0 * value).round() as i32).collect::<Vec<_>>();
    let marks =
        |marks: &[Mark]| marks.iter().map(|mark| json!([mark.role as u8, flat(&mark.points)])).collect::<Value>();
    json!({
        "width": WIDTH, "height": scene.height, "finer": FINER, "start": start, "end": end, "labels": scene.labels,
        "still": marks(&scene.still),
        "frames": scene.frames.iter().map(|frame| marks(frame)).collect::<Value>(),
        "trails": scene.trails.iter().map(|trail| flat(trail)).collect::<Vec<_>>(),
    })
}

struct Motion {
    player: String,
    plots: String,
    tables: String,
    failure: Option<Error>,
}

fn motion(model: &Model, integration: &Integration) -> Result<Motion, Error> {
    let (instance, simulation) = (model.instance(), integration.simulation(model));
    let (description, trace) = (instance.description(), trace(&simulation, integration.until, pairs)?);
    let (motion, end) = (&trace.motion, trace.motion.last().time());
    let states = states(
        &simulation,
        integration.until,
        end,
        ((end - trace.start) * 40.0).clamp(150.0, 400.0) as usize * FINER + 1,
    )?;
    let scene = Scene::new(description, &states, true);
    let has_arrows = scene.frames.iter().flatten().any(|mark| mark.role == crate::pictures::scene::Role::Force);
    let notes = [
        scene.labels.is_some().then_some(HOW_TO_DRAW),
        has_arrows.then_some("Green arrows are the constraints' forces."),
    ];
    let ending = trace
        .failure
        .as_ref()
        .map(|error| format!("<p class=\"wrong\">This is the motion so far: {}</p>", prose(error.message())));
    let data = scene_json(&scene, trace.start, end).to_string().replace('<', "\\u003c");
    let notes: String = notes
        .into_iter()
        .flatten()
        .map(|note| format!("<p class=\"note\">{}</p>", prose(note)))
        .chain(motion.warnings().iter().map(|warning| format!("<p class=\"note\">Warning: {}</p>", prose(warning))))
        .chain(ending)
        .collect();
    let start = states[0]
        .values()
        .iter()
        .enumerate()
        .take(60)
        .map(|(entry, &value)| (symbol(&description.state_name(entry)), short(value, 6)));
    let events = trace.events.iter().take(MOST_EVENTS).map(|event| {
        (format!("{} ({})", event.name(), kind_name(event.kind())), format!("t = {}", number(event.time())))
    });
    let run = [
        ("time", format!("{} to {}", short(trace.start, 6), short(end, 6))),
        ("method", method_name(motion.method())),
        ("tolerance", short(integration.tol, 3)),
        ("steps", motion.steps().to_string()),
        ("energy drift", short(motion.energy_drift().unwrap_or(f64::NAN), 2)),
        ("constraints met to", short(motion.constraint_residual(), 2)),
    ];
    let run =
        run.into_iter().take(if description.rows.is_empty() { 5 } else { 6 }).map(|(name, value)| (name.into(), value));
    Ok(Motion {
        player: format!(
            "{}{notes}<script type=\"application/json\" id=\"scene-data\">{data}</script>\n<script>\n{}</script>",
            include_str!("player.html"),
            include_str!("player.js")
        ),
        plots: plots(description, &trace)?,
        tables: table("Start", start) + &table("Run", run) + &table("Events", events),
        failure: trace.failure,
    })
}

/// The page, and why its motion is incomplete if it is.
pub fn write(model: &Model, name: &str, integration: &Integration) -> Result<(String, Option<Error>), Error> {
    let cannot_run = model.parameters().iter().any(|parameter| parameter.1.is_nan())
        || !model.instance().description().functions.is_empty();
    let Motion { player, plots, tables, failure } = motion(model, integration).unwrap_or_else(|error| {
        let player = format!("<p class=\"note\">There is no motion to show: {}.</p>", prose(error.message()));
        if cannot_run {
            warn(format_args!("the report has no motion: {error}"));
        }
        Motion { player, plots: String::new(), tables: String::new(), failure: (!cannot_run).then_some(error) }
    });
    let parameters = model
        .parameters()
        .into_iter()
        .take(60)
        .map(|(name, value)| (symbol(&name), if value.is_nan() { "no value".into() } else { short(value, 6) }));
    let (parameters, (claims, derivation)) = (table("Parameters", parameters), derivation::write(model));
    let text = model.compiler().sources().files[0].text.clone();
    let mut letters = name.chars().map(|c| if c == '_' { ' ' } else { c });
    let heading = escaped(&letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>());
    let html = format!(
        include_str!("page.html"),
        heading = heading,
        lead = escaped(model.title().unwrap_or("")),
        style = include_str!("page.css"),
        player = player,
        plots = plots,
        claims = claims,
        derivation = derivation,
        tables = parameters + &tables,
        source = escaped(text.trim()),
    );
    Ok((html, failure))
}
