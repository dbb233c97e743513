//! Poincaré sections.

use super::{Picture, Runs};
use crate::chart::{Against, Chart, Series};
use lagrangian::text::{suggestion, symbol_by};
use lagrangian::{Error, Grid, Motion, SweepRow, System};

const MOST_RUNS: u64 = 1_000;

pub fn draw(
    runs: &Runs,
    grid: &Grid,
    name: &str,
    progress: impl FnMut(f64) -> Result<(), Error>,
) -> Result<Picture, Error> {
    let names = [runs.model.events(), runs.model.constraints(), runs.model.frictions()].concat();
    if !names.iter().any(|other| other == name) {
        return Err(Error::input(format!("the model has no event `{name}`{}", suggestion(name, &names))));
    }
    if grid.runs() > MOST_RUNS {
        return Err(Error::too_large(format!("a section passes the limit of {MOST_RUNS} runs")));
    }
    let crossings = |motion: &Motion| {
        let events = motion.events().iter().filter(|event| event.name() == name);
        Series::dots(events.map(|event| runs.pairs(event.state())[0].into()).collect())
    };
    let mut series = Vec::new();
    let mut failure = None;
    let take = |rows: Vec<SweepRow>| {
        series.extend(rows.iter().filter_map(SweepRow::motion).map(crossings));
        failure = failure.take().or_else(|| rows.into_iter().find_map(|row| row.result.err()));
        Ok(())
    };
    let summary = grid.run(&runs.simulation, runs.until, 0..grid.runs(), take, progress)?;
    let labels = [runs.x, &runs.y[0]].map(|name| symbol_by(name, &runs.model.independent()));
    let chart = Chart { size: [640, 560], labels, against: Against::Value, series, marks: Vec::new() };
    Ok(Picture { svg: chart.draw()?.svg, warnings: summary.warnings, failure: summary.interruption.or(failure) })
}
