//! Quantities along one motion.

use super::{Picture, Runs, SIZE, shown};
use crate::chart::Pen;
use crate::chart::{Against, Chart, Series};
use crate::curve::Curve;
use crate::trace::{curves, trace};
use lagrangian::text::{suggestion, symbol_by};
use lagrangian::{Error, Event, Model, Motion, State, System};

const MOST_MARKED_EVENTS: usize = 60;

fn chart(model: &Model, x: &str, y: &[String], curves: &[Curve], events: &[Event]) -> Chart {
    let (against, time) = (Against::name(x), model.independent());
    let names: Vec<String> = y.iter().map(|name| symbol_by(name, &time)).collect();
    let series = curves.iter().zip(&names).map(|(curve, name)| Series::of(name, curve, against)).collect();
    let has_marks = against == Against::Time && events.len() <= MOST_MARKED_EVENTS;
    let marks = events.iter().filter(|_| has_marks).map(Event::time).collect();
    Chart { size: SIZE, labels: [symbol_by(x, &time), names.join(", ")], against, series, marks }
}

pub fn draw(runs: &Runs, progress: impl FnMut(f64) -> Result<(), Error>) -> Result<Picture, Error> {
    let mut trace = trace(&runs.simulation, runs.integration.until, |state| runs.pairs(state), progress)?;
    trace.without_noise(&runs.simulation, runs.integration, |state| runs.pairs(state), |_| false)?;
    let svg = chart(&runs.model, runs.x, &runs.y, &trace.curves, &trace.events).draw()?.svg;
    Ok(Picture { svg, warnings: trace.warnings(), failure: trace.interruption.or(trace.failure) })
}

/// A column of a motion's table.
enum Column<'a> {
    /// An entry of the state, or an output.
    Named(&'a str),
    Time,
    Multiplier(usize),
    Energy,
}

impl Column<'_> {
    /// `state` is any of the motion.
    fn find<'a>(name: &'a str, model: &Model, state: &State) -> Result<Column<'a>, Error> {
        let multipliers = model.multiplier_names();
        match (name, multipliers.iter().position(|other| other == name)) {
            ("t", _) => Ok(Column::Time),
            _ if state.get(name).is_some() => Ok(Column::Named(name)),
            ("energy", _) => Ok(Column::Energy),
            (_, Some(row)) => Ok(Column::Multiplier(row)),
            _ => {
                let names = [model.state_names(), model.outputs(), multipliers, vec!["energy".into()]].concat();
                Err(Error::input(format!("the motion has no column `{name}`{}", suggestion(name, &names))))
            }
        }
    }

    fn at(&self, state: &State) -> f64 {
        match *self {
            Column::Named(name) => state.get(name).unwrap_or(f64::NAN),
            Column::Time => state.time(),
            Column::Multiplier(row) => state.multipliers().get(row).copied().unwrap_or(f64::NAN),
            Column::Energy => state.energy(),
        }
    }
}

/// Plots columns of a motion of this model that was kept whole: `t`, `energy`, a multiplier, or what
/// [`State::get`] takes. Without a `y`, it plots the first six coordinates. The motion's warnings are not repeated.
pub fn plot_motion(model: &Model, motion: &Motion, x: &str, y: &[&str]) -> Result<Picture, Error> {
    let y = shown(model, y)?;
    let across = Column::find(x, model, motion.last())?;
    let columns = y.iter().map(|name| Column::find(name, model, motion.last())).collect::<Result<Vec<_>, _>>()?;
    let curves = curves(motion, |state| columns.iter().map(|column| [across.at(state), column.at(state)]).collect())?;
    let mut chart = chart(model, x, &y, &curves, motion.events());
    // One state makes no line, and the events that led to it lie outside the picture.
    if motion.states().len() == 1 {
        chart.marks.clear();
        for series in &mut chart.series {
            series.pen = Pen::Dots;
        }
    }
    Ok(Picture { svg: chart.draw()?.svg, warnings: Vec::new(), failure: None })
}
