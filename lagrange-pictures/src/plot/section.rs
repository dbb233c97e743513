//! Poincaré sections, and their bifurcation diagrams.

use super::{Picture, Runs, SIZE};
use crate::chart::{Against, Chart, Series};
use lagrangian::text::{suggestion, symbol_by};
use lagrangian::{Error, Grid, SweepRow, System};

const MOST_RUNS: u64 = 10_000;

/// A diagram has the varied value across.
pub fn draw(
    runs: &Runs,
    grid: &Grid,
    name: &str,
    is_diagram: bool,
    progress: impl FnMut(f64) -> Result<(), Error>,
) -> Result<Picture, Error> {
    let names = [runs.model.events(), runs.model.constraints(), runs.model.frictions()].concat();
    if !names.iter().any(|other| other == name) {
        return Err(Error::input(format!("the model has no event `{name}`{}", suggestion(name, &names))));
    }
    if grid.runs() > MOST_RUNS {
        return Err(Error::too_large(format!("a section passes the limit of {MOST_RUNS} runs")));
    }
    let against = if is_diagram { Against::of_values(grid.axes()[0].values()) } else { Against::Value };
    let crossings = |row: &SweepRow| {
        let events = row.motion()?.events().iter().filter(|event| event.name() == name);
        let place = |[x, y]: [f64; 2]| (if is_diagram { against.place(row.varied[0]) } else { x }, y);
        Some(Series::dots(events.map(|event| place(runs.pairs(event.state())[0])).collect()))
    };
    let mut series = Vec::new();
    let mut failure = None;
    let take = |rows: Vec<SweepRow>| {
        series.extend(rows.iter().filter_map(crossings));
        failure = failure.take().or_else(|| rows.into_iter().find_map(|row| row.result.err()));
        Ok(())
    };
    let summary = grid.run(&runs.simulation, runs.integration.until, 0..grid.runs(), take, progress)?;
    let mut warnings = summary.warnings;
    warnings.extend(
        series
            .iter()
            .all(|own: &Series| own.points.is_empty())
            .then(|| format!("`{name}` never happens before the end, so the section is empty")),
    );
    let (x, size) = if is_diagram { (grid.axes()[0].name(), SIZE) } else { (runs.x, [640, 560]) };
    if is_diagram {
        series = vec![Series::dots(series.into_iter().flat_map(|own| own.points).collect())];
    }
    let labels = [x, &runs.y[0]].map(|name| symbol_by(name, &runs.model.independent()));
    let chart = Chart { size, labels, against, series, marks: Vec::new() };
    Ok(Picture { svg: chart.draw()?.svg, warnings, failure: summary.interruption.or(failure) })
}
