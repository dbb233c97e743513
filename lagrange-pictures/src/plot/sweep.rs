//! A measure of each run of a grid, or a value at its end.

use super::{Picture, Runs, SIZE};
use crate::chart::{Against, Chart, Series, heat_map};
use lagrangian::text::{symbol, symbol_by};
use lagrangian::{Axis, Error, Grid, Motion, SweepRow, System};
use std::ops::Range;

const MOST_RUNS: u64 = 1 << 24;
/// The cells along an axis whose values are not evenly spaced: about one to a pixel.
const FINE_CELLS: u32 = 600;

pub fn draw(runs: &Runs, grid: &Grid, progress: impl FnMut(f64) -> Result<(), Error>) -> Result<Picture, Error> {
    if grid.runs() > MOST_RUNS {
        return Err(Error::too_large(format!("a sweep's plot passes the limit of {MOST_RUNS} runs")));
    }
    // The time is at hand, and the outputs would have to be computed.
    let at_end =
        |motion: &Motion| if runs.y[0] == "t" { motion.last().time() } else { runs.pairs(motion.last())[0][1] };
    let measure = runs.model.measures().iter().position(|name| *name == runs.y[0]);
    let value = |motion: &Motion| measure.map_or_else(|| at_end(motion), |k| motion.measures()[k]);
    let mut values = vec![f64::NAN; grid.runs() as usize];
    let mut failure = None;
    let take = |rows: Vec<SweepRow>| {
        for row in rows {
            match row.result {
                Ok(motion) => values[row.run as usize] = value(&motion),
                Err(error) => failure = failure.take().or(Some(error)),
            }
        }
        Ok(())
    };
    let summary =
        grid.run(&runs.simulation.clone().stops_only(), runs.integration.until, 0..grid.runs(), take, progress)?;
    let label = symbol_by(&runs.y[0], &runs.model.independent()) + if measure.is_some() { "" } else { " at the end" };
    let svg = match grid.axes() {
        [x, y] => over_two(x, y, label, &values)?,
        axes => over_one(&axes[0], label, &values)?,
    };
    Ok(Picture { svg, warnings: summary.warnings, failure: summary.interruption.or(failure) })
}

fn over_one(axis: &Axis, label: String, values: &[f64]) -> Result<String, Error> {
    let against = Against::of_values(axis.values());
    let points = axis.values().map(|x| against.place(x)).zip(values.iter().copied());
    let series = vec![Series::dots(points.filter(|(x, y)| x.is_finite() && y.is_finite()).collect())];
    let labels = [symbol(axis.name()), label];
    Ok(Chart { size: SIZE, labels, against, series, marks: Vec::new() }.draw()?.svg)
}

fn over_two(x: &Axis, y: &Axis, label: String, values: &[f64]) -> Result<String, Error> {
    let against = [x, y].map(|axis| Against::of_values(axis.values()));
    let [x, y] = [(x, against[0]), (y, against[1])]
        .map(|(axis, own)| Axis::listed(axis.name(), axis.values().map(|value| own.place(value)).collect::<Vec<_>>()));
    let (x, y) = (&x, &y);
    let [columns, rows] = match [x, y].map(Cells::even) {
        [Some(columns), Some(rows)] => [columns, rows],
        _ => [Cells::nearest(x)?, Cells::nearest(y)?],
    };
    let line = |&row: &u64| columns.positions.iter().map(move |column| values[(column * y.count() + row) as usize]);
    let from_the_top: Vec<f64> = rows.positions.iter().rev().flat_map(line).collect();
    let labels = [symbol(x.name()), symbol(y.name()), label];
    heat_map([columns.range, rows.range], against, labels, columns.positions.len(), &from_the_top)
}

/// Cells of one size along an axis of a heat map.
struct Cells {
    range: Range<f64>,
    /// For each cell, the position on the axis that it shows.
    positions: Vec<u64>,
}

impl Cells {
    /// A cell for each value, which reaches half a step beyond it, if the values are evenly spaced.
    fn even(axis: &Axis) -> Option<Cells> {
        let from = axis.value(0);
        let to = axis.value(axis.count() - 1);
        let step = (to - from) / (axis.count() - 1).max(1) as f64;
        let slack = 1e-3 * step.abs() + 8.0 * f64::EPSILON * from.abs().max(to.abs());
        let is_even = (0..axis.count()).all(|k| (from + step * k as f64 - axis.value(k)).abs() <= slack);
        let half = if from == to { 0.5 } else { step / 2.0 };
        is_even.then(|| Cells { range: from - half..to + half, positions: (0..axis.count()).collect() })
    }

    /// Fine cells, each of which shows the value that is nearest to it.
    fn nearest(axis: &Axis) -> Result<Cells, Error> {
        let mut order: Vec<u64> = (0..axis.count()).collect();
        if order.iter().any(|&k| !axis.value(k).is_finite()) {
            return Err(Error::input(format!("a heat map needs finite values of `{}`", axis.name())));
        }
        order.sort_by(|&a, &b| axis.value(a).total_cmp(&axis.value(b)));
        order.dedup_by_key(|k| axis.value(*k));
        let values: Vec<f64> = order.iter().map(|&k| axis.value(k)).collect();
        let borders: Vec<f64> = values.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect();
        let last = values.len() - 1;
        let range = match borders[..] {
            [] => values[0] - 0.5..values[0] + 0.5,
            _ => 2.0 * values[0] - borders[0]..2.0 * values[last] - borders[last - 1],
        };
        let position = |cell: u32| {
            let middle = range.start + (range.end - range.start) * (f64::from(cell) + 0.5) / f64::from(FINE_CELLS);
            order[borders.partition_point(|&border| border < middle)]
        };
        Ok(Cells { positions: (0..FINE_CELLS).map(position).collect(), range })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uneven_values_get_cells_as_wide_as_their_gaps() {
        let axis = Axis::listed("k", [4.0, 0.0, 1.0]);
        assert!(Cells::even(&axis).is_none());
        let cells = Cells::nearest(&axis).unwrap();
        assert_eq!(cells.range, -0.5..5.5);
        let stretches: Vec<_> = cells.positions.chunk_by(u64::eq).map(|same| (same[0], same.len())).collect();
        assert_eq!(stretches, [(1, 100), (2, 200), (0, 300)]);
        assert_eq!(Cells::even(&Axis::listed("k", [3.0, 2.0, 1.0])).unwrap().range, 3.5..0.5);
    }
}
