//! The report's plots.

use super::Host;
use crate::chart::{Against, Chart, Pen, Series};
use crate::curve::Curve;
use crate::markup::escaped;
use crate::trace::Trace;
use lagrangian::text::{short, symbol, symbol_by};
use lagrangian::{Error, Event, Model, Motion, State, System};

/// The most curves of one kind.
const SHOWN: usize = 6;
/// The most events that are marked and listed.
pub const MOST_EVENTS: usize = 40;

/// For each coordinate its course and its phase portrait, then the multipliers, the outputs and the energy.
pub fn pairs(state: &State) -> Vec<[f64; 2]> {
    let phases = state.q().iter().zip(state.v()).take(SHOWN).flat_map(|(&q, &v)| [[state.time(), q], [q, v]]);
    let others = state.multipliers().iter().take(SHOWN).chain(state.outputs().iter().take(SHOWN));
    phases.chain(others.copied().chain([state.energy()]).map(|value| [state.time(), value])).collect()
}

/// The names of [`pairs`], but for the energy.
fn names(model: &Model) -> Vec<[String; 2]> {
    let course = |name: String| ["t".into(), name];
    let (entries, size) = (model.state_names(), model.coordinates().len());
    let both = |i: usize| [course(entries[i].clone()), [entries[i].clone(), entries[size + i].clone()]];
    let phases = (0..size.min(SHOWN)).flat_map(both);
    let others = model.multiplier_names().into_iter().take(SHOWN).chain(model.outputs().into_iter().take(SHOWN));
    phases.chain(others.map(course)).collect()
}

/// So many that they would fill the pictures are not marked.
pub fn marked(trace: &Trace) -> &[Event] {
    if trace.event_count <= MOST_EVENTS { &trace.events } else { &[] }
}

/// Whether some multiplier is more than the run's error.
pub fn has_forces(model: &Model, trace: &Trace) -> bool {
    let (first, count) = (2 * model.coordinates().len().min(SHOWN), model.multiplier_names().len());
    count > SHOWN || trace.curves[first..][..count].iter().any(|curve| curve.bounds(1) != [0.0; 2])
}

/// An energy that is constant but for the error of the run is drawn as that constant.
fn without_drift(energy: &Curve, motion: &Motion) -> Curve {
    let drift = motion.energy_drift().filter(|&drift| drift < 1e-6);
    let error = drift.zip(motion.exchanged_energy()).map_or(0.0, |(drift, size)| (drift + 1e-8) * size);
    let ([low, high], mut energy) = (energy.bounds(1), energy.clone());
    if high - low <= (4.0 * error).max(1e-8 * high.abs()) {
        energy.flatten(1);
    }
    energy
}

fn figure(model: &Model, [x, y]: [&str; 2], curve: &Curve, events: &[Event]) -> Result<String, Error> {
    let against = Against::name(x);
    let labels = [x, y].map(|name| symbol_by(name, &model.independent()));
    let name = escaped(&format!("{} against {}", labels[1], labels[0]));
    let size = [440, if against == Against::Time { 230 } else { 320 }];
    let marks = events.iter().map(Event::time).filter(|_| against == Against::Time).collect();
    let rings = events.iter().filter_map(|event| Some((event.state().get(x)?, event.state().get(y)?)));
    let rings = Series { pen: Pen::Rings, ..Series::dots(rings.filter(|_| against != Against::Time).collect()) };
    let drawn = Chart { size, labels, against, series: vec![Series::of("", curve, against), rings], marks }.draw()?;
    // The page's own colours take over, for dark mode.
    let svg = drawn.svg.replace("#000000", "currentColor").replace("#FFFFFF", "none");
    let [from, to] = drawn.axis;
    let cursor = match against {
        Against::Time => format!("<div class=\"cursor\" data-from=\"{from:.4}\" data-to=\"{to:.4}\"></div>"),
        _ => String::new(),
    };
    Ok(format!("<figure role=\"img\" aria-label=\"{name}\">{svg}{cursor}</figure>\n"))
}

/// What the marks mean, and what is left out.
fn notes(model: &Model, trace: &Trace) -> Vec<String> {
    let named = |event: &Event| format!("{} ({}) at {}", event.name(), event.kind(), short(event.time(), 4));
    let first = trace.events.iter().take(SHOWN).map(named).collect::<Vec<_>>().join(", ");
    let events = match trace.event_count {
        0 => None,
        1..=SHOWN => Some(format!("Grey lines and rings mark the events: {first}.")),
        count if count <= MOST_EVENTS => Some(format!("Grey lines and rings mark the events: {first}, and more.")),
        count => Some(format!("The {count} events are too many to mark.")),
    };
    let kinds =
        [("coordinates", model.coordinates()), ("multipliers", model.multiplier_names()), ("outputs", model.outputs())];
    let long = kinds.into_iter().filter(|kind| kind.1.len() > SHOWN);
    long.map(|(kind, names)| format!("Only the first {SHOWN} of the {} {kind} are plotted.", names.len()))
        .chain(events)
        .collect()
}

/// The trace is one of [`pairs`].
pub fn html(model: &Model, trace: &Trace) -> Result<String, Error> {
    let marked = marked(trace);
    let mut courses = String::new();
    let mut portraits = String::new();
    for ([x, y], curve) in names(model).iter().zip(&trace.curves) {
        match Against::name(x) {
            Against::Time => courses += &figure(model, [x, y], curve, marked)?,
            // A coordinate that stands still would get an empty portrait.
            _ if curve.bounds(0)[0] == curve.bounds(0)[1] => {}
            _ => portraits += &figure(model, [x, y], curve, marked)?,
        }
    }
    if let Some(energy) = trace.curves.last() {
        courses += &figure(model, ["t", "energy"], &without_drift(energy, &trace.summary), marked)?;
    }
    let note: String = notes(model, trace).iter().map(|note| Host::Report.note(&escaped(note))).collect();
    let heading = if portraits.is_empty() { "" } else { "<h2>Phase portraits</h2>" };
    let time = if model.independent() == "t" { "time".into() } else { escaped(&symbol(&model.independent())) };
    Ok(format!(
        "<h2>Over {time}</h2>{note}\n<div class=\"plots\">{courses}</div>\n{heading}\n<div class=\"plots\">{portraits}</div>"
    ))
}
