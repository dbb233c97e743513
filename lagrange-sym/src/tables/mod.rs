//! Tables of numbers: `reading` takes them as people save them, `spline` makes a function of two columns, and
//! `series` finds columns by their names.

mod reading;
mod series;
mod spline;

pub use series::{Series, joined, series};

use crate::source::{Result, Span, refuse};
use lagrange_tape::Table;
use reading::{Row, Sheet};

/// The function through the rows of a text, which is this `file` of the sources.
pub fn function(name: &str, text: &str, file: u32, is_linear: bool) -> Result<Table> {
    let rows = Sheet::new(text, file).all_rows()?;
    let point = |row: &Row| match row.cells[..] {
        [Some(x), Some(y)] => Ok((x, y)),
        [_] | [_, _] => refuse!(row.span, "a row of the table `{name}` needs two numbers"),
        _ => refuse!(row.span, "the table `{name}` must have two columns, but has {}", row.cells.len()),
    };
    let mut points = rows.iter().map(point).collect::<Result<Vec<(f64, f64)>>>()?;
    if points.len() < 2 {
        let span = rows.first().map_or(Span { file, start: 0, end: 0 }, |row| row.span);
        refuse!(span, "the table `{name}` needs at least two rows of two numbers");
    }
    let is_falling = points[points.len() - 1].0 < points[0].0;
    let goes_on = |k: usize| if is_falling { points[k].0 < points[k - 1].0 } else { points[k].0 > points[k - 1].0 };
    if let Some(k) = (1..points.len()).find(|&k| !goes_on(k)) {
        let way = if is_falling { "fall" } else { "rise" };
        refuse!(rows[k].span, "the first column of the table `{name}` must {way} from row to row, but does not here");
    }
    if is_falling {
        points.reverse();
    }
    let (knots, values): (Vec<f64>, Vec<f64>) = points.into_iter().unzip();
    let cubics = spline::cubics(&knots, &values, is_linear);
    if !cubics.as_flattened().iter().all(|coefficient| coefficient.is_finite()) {
        refuse!(rows[0].span, "the slopes of the table `{name}` pass the range of numbers");
    }
    Ok(Table { name: name.into(), knots, cubics })
}
