//! The shape of a family of coordinates, such as a beam's deflections.

use super::{Picture, SIZE};
use crate::chart::{Against, Chart, Pen, Series};
use crate::trace::{even_times, states, trace};
use lagrangian::text::{short, symbol};
use lagrangian::{Error, Integration, Model, System};

const TIMES: usize = 5;

/// Each member's position among the coordinates, and its index.
fn members(model: &Model, family: &str) -> Result<Vec<(usize, f64)>, Error> {
    let is_of_family = |name: &str| symbol(name.trim_end_matches('_')) == symbol(family);
    let member = |(position, name): (usize, &String)| {
        let (stem, index) = name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        Some((position, index.parse().ok().filter(|_| is_of_family(stem))?))
    };
    let mut members: Vec<(usize, f64)> = model.coordinates().iter().enumerate().filter_map(member).collect();
    members.sort_by(|a, b| a.1.total_cmp(&b.1));
    if members.len() < 2 {
        return Err(Error::input(format!(
            "`{family}` is no family of coordinates, as `coords {{ {family}[1...N] }}` would declare"
        )));
    }
    Ok(members)
}

fn drawn(members: &[(usize, f64)], y: String, shapes: Vec<(String, &[f64])>) -> Result<String, Error> {
    let series = |(label, values): (String, &[f64])| {
        let points = members.iter().map(|&(position, index)| (index, values[position])).collect();
        Series { label, points, pen: Pen::Solid, colour: None }
    };
    let series = shapes.into_iter().map(series).collect();
    Ok(Chart { size: SIZE, labels: ["index".into(), y], against: Against::Value, series, marks: Vec::new() }
        .draw()?
        .svg)
}

/// Plots a family of coordinates against their index, at five even times of a run.
pub fn plot_profile(model: &Model, family: &str, integration: &Integration) -> Result<Picture, Error> {
    let (members, simulation) = (members(model, family)?, integration.simulation(model));
    let trace = trace(&simulation, integration.until, |_| Vec::new(), |_| Ok(()))?;
    let times: Vec<f64> = even_times([trace.start, trace.summary.last().time()], TIMES).collect();
    let (states, t) = (states(&simulation, integration.until, &times, |_| Ok(()))?, symbol(&model.independent()));
    let shapes = states.iter().map(|state| (format!("{t} = {}", short(state.time(), 4)), state.q())).collect();
    Ok(Picture { svg: drawn(&members, symbol(family), shapes)?, warnings: trace.warnings(), failure: trace.failure })
}

/// The same for a normal mode of the nearest equilibrium. They count from 1, by rising frequency.
pub fn plot_mode(model: &Model, family: &str, mode: usize) -> Result<Picture, Error> {
    let (members, modes) = (members(model, family)?, model.simulate().modes()?);
    let Some(shape) = mode.checked_sub(1).and_then(|k| modes.shapes.get(k)) else {
        return Err(Error::input(format!(
            "there is no mode {mode}; the equilibrium has {}, counted from 1",
            modes.shapes.len()
        )));
    };
    let label = format!("{} in mode {mode}, at {} rad/s", symbol(family), short(modes.frequencies[mode - 1], 5));
    let svg = drawn(&members, label, vec![(String::new(), shape)])?;
    Ok(Picture { svg, warnings: modes.linearization.warnings, failure: None })
}
