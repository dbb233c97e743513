//! The report's plots.

use super::Host;
use crate::chart::{Against, Chart, Series};
use crate::curve::{Curve, Sample};
use crate::markup::escaped;
use crate::trace::Trace;
use lagrangian::text::{symbol, symbol_by};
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

/// A coordinate that a constraint holds still would get an empty portrait.
fn is_still(portrait: &Curve) -> bool {
    portrait.samples.iter().all(|sample| (sample.x - portrait.samples[0].x).abs() <= 1e-12 * sample.x.abs())
}

/// An energy that is 0 but for the error of the run is drawn as that constant.
fn without_drift(energy: &Curve, motion: &Motion) -> Curve {
    let drift = motion.energy_drift().filter(|&drift| drift < 1e-6);
    let error = drift.zip(motion.exchanged_energy()).map_or(0.0, |(drift, size)| (drift + 1e-13) * size);
    let is_zero = energy.samples.iter().all(|sample| sample.y.abs() <= 2.0 * error);
    let samples = energy.samples.iter().map(|&sample| if is_zero { Sample { y: 0.0, ..sample } } else { sample });
    Curve { samples: samples.collect(), ..*energy }
}

fn figure(model: &Model, [x, y]: [&str; 2], curve: &Curve, events: &[Event]) -> Result<String, Error> {
    let against = Against::name(x);
    let labels = [x, y].map(|name| symbol_by(name, &model.independent()));
    let name = escaped(&format!("{} against {}", labels[1], labels[0]));
    let size = [440, if against == Against::Time { 230 } else { 320 }];
    let marks = events.iter().map(Event::time).collect();
    let drawn = Chart { size, labels, against, series: vec![Series::of("", curve, against)], marks }.draw()?;
    // The page's own colours take over, for dark mode.
    let svg = drawn.svg.replace("#000000", "currentColor").replace("#FFFFFF", "none");
    let [from, to] = drawn.axis;
    let cursor = match against {
        Against::Time => format!("<div class=\"cursor\" data-from=\"{from:.4}\" data-to=\"{to:.4}\"></div>"),
        _ => String::new(),
    };
    Ok(format!("<figure role=\"img\" aria-label=\"{name}\">{svg}{cursor}</figure>\n"))
}

/// The trace is one of [`pairs`].
pub fn html(model: &Model, trace: &Trace) -> Result<String, Error> {
    let marked = if trace.events.len() <= MOST_EVENTS { &trace.events[..] } else { &[] };
    let mut courses = String::new();
    let mut portraits = String::new();
    for ([x, y], curve) in names(model).iter().zip(&trace.curves) {
        match Against::name(x) {
            Against::Time => courses += &figure(model, [x, y], curve, marked)?,
            _ if is_still(curve) => {}
            _ => portraits += &figure(model, [x, y], curve, &[])?,
        }
    }
    if let Some(energy) = trace.curves.last() {
        courses += &figure(model, ["t", "energy"], &without_drift(energy, &trace.summary), marked)?;
    }
    let note = if marked.is_empty() { String::new() } else { Host::Report.note("Grey lines mark the events.") };
    let heading = if portraits.is_empty() { "" } else { "<h2>Phase portraits</h2>" };
    let time = if model.independent() == "t" { "time".into() } else { escaped(&symbol(&model.independent())) };
    Ok(format!(
        "<h2>Over {time}</h2>{note}\n<div class=\"plots\">{courses}</div>\n{heading}\n<div class=\"plots\">{portraits}</div>"
    ))
}
