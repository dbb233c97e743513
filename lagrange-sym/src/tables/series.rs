//! Columns that go by their names, against the time.

use super::reading::{Line, Row, Sheet, number};
use super::spline;
use crate::source::{Diagnostic, Result, Span, refuse};
use lagrange_tape::Table;

/// In any of these, a value is likely not what the model has.
const SCALED: [&str; 12] = ["deg", "°", "degree", "degrees", "rpm", "ms", "us", "µs", "min", "mm", "cm", "km"];

pub struct Series {
    /// Of the header.
    pub span: Span,
    /// For each column that has a value, the position of its name, and its times and values in order.
    pub columns: Vec<(usize, Vec<[f64; 2]>)>,
    pub warnings: Vec<Diagnostic>,
}

/// `phi` and `rad` for `phi (rad)`, `phi [rad]` or `phi / rad`.
fn with_unit(cell: &str) -> Option<(&str, &str)> {
    let (name, unit) = match cell.strip_suffix([')', ']']) {
        Some(rest) => rest.rsplit_once(['(', '['])?,
        None => cell.split_once('/')?,
    };
    Some((name.trim(), unit.trim()))
}

/// The `#` of a header is no cell of it.
fn headings(line: &Line) -> Vec<&str> {
    line.cells.iter().filter(|cell| *cell != "#").map(|cell| cell.trim_start_matches(['#', ' '])).collect()
}

fn check_times(rows: &[Row], time: &str) -> Result<()> {
    let mut before = f64::NEG_INFINITY;
    for Row { span, cells } in rows {
        match cells[0] {
            None => refuse!(*span, "this row of the table has no `{time}`"),
            Some(now) if now < before => {
                refuse!(*span, "`{time}` goes back in this row of the table, from {before} to {now}")
            }
            Some(now) => before = now,
        }
    }
    Ok(())
}

/// `identify` gives the position of a heading among the `names`, whose first is the time.
pub fn series(text: &str, file: u32, names: &[String], identify: impl Fn(&str) -> Option<usize>) -> Result<Series> {
    let (sheet, time) = (Sheet::new(text, file), &names[0]);
    let meaning = |cell: &str| identify(cell).or_else(|| identify(with_unit(cell)?.0));
    let is_numbers = |line: &Line| line.cells.iter().filter(|cell| number(cell).is_some()).count() > 1;
    let is_header =
        |line: &Line| headings(line).len() > 1 && headings(line).into_iter().any(|cell| meaning(cell) == Some(0));
    // A logger's preamble may speak of the time too.
    let first = sheet.lines.iter().take(1_000).position(is_header);
    let later = |first: usize| (first..sheet.lines.len()).take_while(|&k| !is_numbers(&sheet.lines[k])).take(1_000);
    let Some(header) = first.map(|first| later(first).filter(|&k| is_header(&sheet.lines[k])).last().unwrap_or(first))
    else {
        let span = sheet.lines.first().map_or(Span { file, start: 0, end: 0 }, |line| line.span);
        refuse!(span, "the table needs a header that names its columns, with `{time}` and at least one more")
    };
    let (span, cells) = (sheet.lines[header].span, headings(&sheet.lines[header]));
    let below = sheet.lines.get(header + 1).filter(|line| line.cells.iter().all(|cell| number(cell).is_none()));
    let (mut used, mut warnings) = (Vec::<(usize, usize)>::new(), Vec::new());
    for (column, &cell) in cells.iter().enumerate().filter(|cell| !cell.1.is_empty()) {
        let unit = with_unit(cell)
            .map(|parts| parts.1)
            .or_else(|| Some(below?.cells.get(column)?.trim_matches(['(', ')', '[', ']'])));
        let scaled = unit.filter(|unit| unit.split('/').any(|part| SCALED.contains(&part.to_lowercase().as_str())));
        let Some(name) = meaning(cell) else {
            warnings.push(Diagnostic::at(
                span,
                format!("the column `{}` is ignored, as the model has nothing of that name", cell.escape_debug()),
            ));
            continue;
        };
        if used.iter().any(|other| other.0 == name) {
            refuse!(span, "the table has two columns for `{}`", names[name]);
        }
        let remark =
            |unit| format!("`{}` is in {unit}, and is not converted; the model must have that unit too", names[name]);
        warnings.extend(scaled.map(|unit| Diagnostic::at(span, remark(unit))));
        used.push((name, column));
    }
    used.sort_unstable();
    let first = header + 1 + usize::from(below.is_some());
    let is_long = |line: &&Line| !line.is_remark() && line.cells.iter().skip(cells.len()).any(|cell| !cell.is_empty());
    if let Some(line) = sheet.lines[first..].iter().find(is_long) {
        refuse!(
            line.span,
            "this row has more cells than the header; with decimal commas, put semicolons between the cells"
        );
    }
    let mut rows = sheet.rows(first, &used.iter().map(|entry| entry.1).collect::<Vec<_>>())?;
    rows.retain(|row| row.cells.iter().any(Option::is_some));
    check_times(&rows, time)?;
    let samples = |k: usize| rows.iter().filter_map(|row| Some([row.cells[0]?, row.cells[k]?])).collect::<Vec<_>>();
    let columns = (1..used.len()).map(|k| (used[k].0, samples(k))).filter(|column| !column.1.is_empty());
    Ok(Series { span, columns: columns.collect(), warnings })
}

/// Straight lines through the samples, if they last any time. Two at one time make a jump.
pub fn joined(name: &str, samples: &[[f64; 2]]) -> Option<Table> {
    let pieces = || samples.windows(2).filter(|pair| pair[1][0] > pair[0][0]);
    let line = |pair: &[[f64; 2]]| spline::cubics(&[pair[0][0], pair[1][0]], &[pair[0][1], pair[1][1]], true);
    let knots = [pieces().next()?[0][0]].into_iter().chain(pieces().map(|pair| pair[1][0])).collect();
    Some(Table { name: name.into(), knots, cubics: pieces().flat_map(line).collect() })
}
