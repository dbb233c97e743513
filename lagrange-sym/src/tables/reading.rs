//! Rows of numbers from a text. A title, a header, remarks after `#`, empty rows and empty columns are left out.

use crate::source::{Result, Span, refuse};
use csv_core::{ReadFieldResult, ReaderBuilder};

pub struct Row {
    pub span: Span,
    /// `None` for one that is empty.
    pub cells: Vec<Option<f64>>,
}

struct Line {
    span: Span,
    cells: Vec<String>,
}

/// That of the last row with a digit, as a title may have any sign in it.
fn delimiter(text: &str) -> u8 {
    let is_row = |line: &&str| line.contains(|c: char| c.is_ascii_digit()) && !line.trim_start().starts_with('#');
    let row = text.split(['\n', '\r']).rfind(is_row).unwrap_or_default().trim();
    // The commas of `0,5 1,25` are decimal, and those of `1, 2` are not.
    let is_spaced = row.contains(' ') && !row.split(' ').any(|cell| cell.starts_with(',') || cell.ends_with(','));
    match [b';', b'\t'].into_iter().find(|sign| row.as_bytes().contains(sign)) {
        Some(sign) => sign,
        None if is_spaced && !row.contains('"') => b' ',
        None => b',',
    }
}

fn lines(text: &str, file: u32, delimiter: u8) -> Vec<Line> {
    let mut reader = ReaderBuilder::new().delimiter(delimiter).build();
    let (mut all, mut cells, mut field) = (Vec::new(), Vec::new(), vec![0; text.len() + 1]);
    let (mut start, mut position, mut length) = (0, 0, 0);
    loop {
        let (result, read, written) = reader.read_field(&text.as_bytes()[position..], &mut field[length..]);
        (position, length) = (position + read, length + written);
        match result {
            ReadFieldResult::End => return all,
            ReadFieldResult::Field { record_end } => {
                let cell = String::from_utf8_lossy(&field[..std::mem::take(&mut length)]);
                cells.extend(Some(cell.trim().to_owned()).filter(|cell| delimiter != b' ' || !cell.is_empty()));
                if record_end {
                    let first = position - text[start..position].trim_start().len();
                    let span = Span { file, start: first as u32, end: position as u32 };
                    all.push(Line { span, cells: std::mem::take(&mut cells) });
                    start = position;
                }
            }
            ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => {}
        }
    }
}

/// With either decimal mark.
fn number(cell: &str) -> Option<f64> {
    cell.replace(',', ".")
        .replace('−', "-")
        .replace(['D', 'd'], "e")
        .parse()
        .ok()
        .filter(|value: &f64| value.is_finite())
}

/// `1,250` may be either.
fn may_be_thousands(cell: &str) -> bool {
    let parts = cell.trim_start_matches(['-', '−']).split_once(',');
    parts.is_some_and(|(whole, rest)| whole.len() <= 3 && !whole.starts_with('0') && rest.len() == 3)
}

/// Refuses commas that may separate thousands. Semicolons between the cells show that they do not.
fn check_commas(lines: &[Line], delimiter: u8) -> Result<()> {
    let cells = || lines.iter().flat_map(|line| line.cells.iter().map(move |cell| (line.span, cell)));
    let Some((span, first)) = cells().find(|cell| cell.1.contains(',')) else { return Ok(()) };
    if let Some((_, other)) = cells().find(|cell| cell.1.contains('.')) {
        refuse!(span, "the table has both `{first}` and `{other}`; use one decimal mark, and none between thousands");
    }
    if delimiter != b';' && cells().all(|cell| !cell.1.contains(',') || may_be_thousands(cell.1)) {
        refuse!(span, "the comma in `{first}` may be decimal, or separate thousands; write a point, or nothing");
    }
    Ok(())
}

pub fn rows(text: &str, file: u32) -> Result<Vec<Row>> {
    let delimiter = delimiter(text);
    let mut lines = lines(text, file, delimiter);
    let filled = |line: &Line| line.cells.iter().filter(|cell| !cell.is_empty()).cloned().collect::<Vec<_>>();
    lines.retain(|line| filled(line).first().is_some_and(|first| !first.starts_with('#')));
    // A row with a slip in it must not pass for a title, nor a title that begins with a year for a row.
    let mut first =
        lines.iter().position(|line| filled(line).len() > 1 && filled(line).iter().all(|cell| number(cell).is_some()));
    while let Some(above) = first.and_then(|first| first.checked_sub(1))
        && first.is_some_and(|first| filled(&lines[above]).len() <= filled(&lines[first]).len())
        && (above > 0 || filled(&lines[above]).len() > 1)
        && filled(&lines[above]).iter().any(|cell| number(cell).is_some())
        && filled(&lines[above])
            .iter()
            .all(|cell| cell.parse::<f64>().is_ok() || cell.chars().filter(|c| c.is_alphabetic()).count() < 2)
    {
        first = Some(above);
    }
    // A data frame's index has no name in the header.
    let header = first.and_then(|first| lines.get(first.checked_sub(1)?));
    let has_index = header.is_some_and(|line| line.cells.len() > 2 && line.cells[0].is_empty());
    let lines = &lines[first.unwrap_or(lines.len().saturating_sub(1))..];
    let mut is_used = Vec::new();
    for Line { span, cells } in lines {
        is_used.resize(is_used.len().max(cells.len()), false);
        for (column, cell) in cells.iter().enumerate().filter(|cell| !cell.1.is_empty()) {
            if number(cell).is_none() {
                refuse!(
                    *span,
                    "`{}` in this row of the table is not a number",
                    cell.escape_debug().take(40).collect::<String>()
                );
            }
            is_used[column] = true;
        }
    }
    check_commas(lines, delimiter)?;
    let columns: Vec<usize> = (usize::from(has_index)..is_used.len()).filter(|&column| is_used[column]).collect();
    let cells = |line: &Line| columns.iter().map(|&column| number(line.cells.get(column)?)).collect();
    Ok(lines.iter().map(|line| Row { span: line.span, cells: cells(line) }).collect())
}
