//! Cells and numbers from a text. A title, remarks after `#`, empty rows and empty columns are left out.

use crate::source::{Result, Span, refuse};
use csv_core::{ReadFieldResult, ReaderBuilder};

pub struct Row {
    pub span: Span,
    /// `None` for one that is empty.
    pub cells: Vec<Option<f64>>,
}

pub struct Line {
    pub span: Span,
    pub cells: Vec<String>,
}

pub struct Sheet {
    /// None is empty.
    pub lines: Vec<Line>,
    delimiter: u8,
}

/// That of the last row with a digit, as a title may have any sign in it.
fn delimiter(text: &str) -> u8 {
    let is_row = |line: &&str| line.contains(|c: char| c.is_ascii_digit()) && !line.trim_start().starts_with('#');
    let row = text.split(['\n', '\r']).rfind(is_row).unwrap_or_default().trim_matches(' ');
    // The commas of `0,5 1,25` are decimal, and those of `1, 2` and `1,2,lid open` are not.
    let is_spaced = row.contains(' ')
        && row.split_whitespace().all(|cell| {
            !cell.contains(',') || number(cell).is_some() && !cell.starts_with(',') && !cell.ends_with(',')
        });
    match [b';', b'\t'].into_iter().find(|sign| row.as_bytes().contains(sign)) {
        Some(sign) => sign,
        None if is_spaced && !row.contains('"') => b' ',
        None => b',',
    }
}

/// With either decimal mark, and with Fortran's letter for the exponent.
pub fn number(cell: &str) -> Option<f64> {
    let respelled = || cell.replace(',', ".").replace('−', "-").replace(['D', 'd'], "e").parse().ok();
    cell.parse().ok().or_else(respelled).filter(|value: &f64| value.is_finite())
}

/// `1,250` may be either.
fn may_be_thousands(cell: &str) -> bool {
    let parts = cell.trim_start_matches(['-', '−']).split_once(',');
    parts.is_some_and(|(whole, rest)| whole.len() <= 3 && !whole.starts_with('0') && rest.len() == 3)
}

impl Line {
    fn filled(&self) -> impl Iterator<Item = &str> + Clone {
        self.cells.iter().map(String::as_str).filter(|cell| !cell.is_empty())
    }

    /// A spreadsheet's error, such as `#N/A` before numbers, is none.
    pub fn is_remark(&self) -> bool {
        let is_error = |first: &str| {
            first[1..].starts_with(char::is_uppercase)
                && self.filled().count() > 1
                && self.filled().skip(1).all(|cell| number(cell).is_some())
                && first.contains(['!', '?', '/'])
        };
        self.filled().next().is_some_and(|first| first.starts_with('#') && !is_error(first))
    }
}

impl Sheet {
    pub fn new(text: &str, file: u32) -> Sheet {
        let delimiter = delimiter(text);
        let mut reader = ReaderBuilder::new().delimiter(delimiter).build();
        let (mut lines, mut cells, mut field) = (Vec::<Line>::new(), Vec::new(), vec![0; text.len() + 1]);
        let (mut start, mut position, mut length) = (0, 0, 0);
        loop {
            let (result, read, written) = reader.read_field(&text.as_bytes()[position..], &mut field[length..]);
            (position, length) = (position + read, length + written);
            match result {
                ReadFieldResult::End => break,
                ReadFieldResult::Field { record_end } => {
                    let cell = String::from_utf8_lossy(&field[..std::mem::take(&mut length)]);
                    cells.extend(Some(cell.trim().to_owned()).filter(|cell| delimiter != b' ' || !cell.is_empty()));
                    if record_end {
                        let first = position - text[start..position].trim_start().len();
                        let span = Span { file, start: first as u32, end: position as u32 };
                        lines.push(Line { span, cells: std::mem::take(&mut cells) });
                        start = position;
                    }
                }
                ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => {}
            }
        }
        lines.retain(|line| line.filled().next().is_some());
        Sheet { lines, delimiter }
    }

    /// Refuses commas that may separate thousands. Semicolons between the cells show that they do not.
    fn check_commas<'a>(&self, cells: impl Iterator<Item = (Span, &'a String)> + Clone) -> Result<()> {
        let Some((span, first)) = cells.clone().find(|cell| cell.1.contains(',')) else { return Ok(()) };
        if let Some((_, other)) = cells.clone().find(|cell| cell.1.contains('.')) {
            refuse!(
                span,
                "the table has both `{first}` and `{other}`; use one decimal mark, and none between thousands"
            );
        }
        if self.delimiter != b';' && cells.into_iter().all(|cell| !cell.1.contains(',') || may_be_thousands(cell.1)) {
            refuse!(span, "the comma in `{first}` may be decimal, or separate thousands; write a point, or nothing");
        }
        Ok(())
    }

    /// The numbers in these columns, from this line on.
    pub fn rows(&self, first: usize, columns: &[usize]) -> Result<Vec<Row>> {
        let lines = self.lines[first..].iter().filter(|line| !line.is_remark());
        let value = |line: &Line, column: usize| match line.cells.get(column).filter(|cell| !cell.is_empty()) {
            Some(cell) if number(cell).is_none() => {
                let shown: String = cell.escape_debug().take(40).collect();
                let advice =
                    if cell.eq_ignore_ascii_case("nan") { "; leave the cell of a missing value empty" } else { "" };
                refuse!(line.span, "`{shown}` in this row of the table is not a number{advice}")
            }
            cell => Ok(cell.and_then(|cell| number(cell))),
        };
        let row = |line: &Line| {
            Ok(Row {
                span: line.span,
                cells: columns.iter().map(|&column| value(line, column)).collect::<Result<_>>()?,
            })
        };
        let rows = lines.clone().map(row).collect::<Result<Vec<Row>>>()?;
        self.check_commas(
            lines.flat_map(|line| columns.iter().filter_map(|&k| Some((line.span, line.cells.get(k)?)))),
        )?;
        Ok(rows)
    }

    /// All its numbers, for a table that needs no header.
    pub fn all_rows(mut self) -> Result<Vec<Row>> {
        self.lines.retain(|line| !line.is_remark());
        let (lines, width) = (&self.lines, |line: &Line| line.filled().count());
        let mut first =
            lines.iter().position(|line| width(line) > 1 && line.filled().all(|cell| number(cell).is_some()));
        // A row with a slip in it must not pass for a title, nor a title that begins with a year for a row.
        let is_no_word =
            |cell: &str| cell.parse::<f64>().is_ok() || cell.chars().filter(|c| c.is_alphabetic()).count() < 2;
        while let Some(above) = first.and_then(|first| first.checked_sub(1))
            && width(&lines[above]) <= width(&lines[above + 1])
            && (above > 0 || width(&lines[above]) > 1)
            && lines[above].filled().any(|cell| number(cell).is_some())
            && lines[above].filled().all(is_no_word)
        {
            first = Some(above);
        }
        // A data frame's index has no name in the header.
        let header = first.and_then(|first| lines.get(first.checked_sub(1)?));
        let has_index = header.is_some_and(|line| line.cells.len() > 2 && line.cells[0].is_empty());
        let first = first.unwrap_or(lines.len().saturating_sub(1));
        let used = lines[first..].iter().flat_map(|line| (0..line.cells.len()).filter(|&k| !line.cells[k].is_empty()));
        let columns: std::collections::BTreeSet<usize> = used.filter(|&k| k >= usize::from(has_index)).collect();
        // More than a few are refused anyway.
        self.rows(first, &columns.into_iter().take(100).collect::<Vec<_>>())
    }
}
