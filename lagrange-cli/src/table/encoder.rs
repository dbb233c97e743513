//! Encodes rows as CSV, NumPy or JSON.

use crate::answer::warn;
use crate::files::{Output, cannot_write, ending, is_stream, refusal};
use lagrangian::Error;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy)]
pub enum Cell<'a> {
    Number(f64),
    Count(u64),
    /// Words, and the code that stands for them in an array of numbers.
    Text(&'a str, f64),
}

enum Format {
    Csv(Box<csv::Writer<Output>>),
    Npy(BufWriter<Output>),
    Json(BufWriter<Output>),
}

pub struct Encoder {
    path: PathBuf,
    format: Format,
    columns: usize,
    rows: u64,
    digits: Vec<u8>,
}

/// Version 1.0 of the format, padded so that the number of rows can be filled in later.
fn npy_header(rows: u64, columns: usize) -> Vec<u8> {
    let description = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({rows}, {columns}), }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{description:<117}\n").as_bytes()].concat()
}

impl Encoder {
    pub fn create(path: &Path, columns: &[String], header: bool) -> Result<Encoder, Error> {
        let mut seen = std::collections::HashSet::new();
        if let Some(twice) = columns.iter().find(|&name| !seen.insert(name)) {
            warn(format_args!("two columns are named `{twice}`; to tell them apart, rename the model's"));
        }
        let ending = ending(path, &["csv", "npy", "json"])?;
        if ending == "npy" && is_stream(path) {
            return Err(refusal(path, "this format needs an ordinary file"));
        }
        let output = Output::create(path)?;
        let mut format = match ending {
            "npy" => Format::Npy(BufWriter::new(output)),
            "json" => Format::Json(BufWriter::new(output)),
            _ => Format::Csv(Box::new(csv::Writer::from_writer(output))),
        };
        match &mut format {
            Format::Csv(writer) if header => writer.write_record(columns).map_err(io::Error::other),
            Format::Csv(_) => Ok(()),
            Format::Npy(writer) => writer.write_all(&npy_header(0, columns.len())),
            Format::Json(writer) => write!(writer, "{{\"columns\":{},\"rows\":[", serde_json::json!(columns)),
        }
        .map_err(|cause| cannot_write(path, cause))?;
        Ok(Encoder { path: path.into(), format, columns: columns.len(), rows: 0, digits: Vec::new() })
    }

    pub fn output(&self) -> &Output {
        match &self.format {
            Format::Csv(writer) => writer.get_ref(),
            Format::Npy(writer) | Format::Json(writer) => writer.get_ref(),
        }
    }

    pub fn row<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) -> Result<(), Error> {
        self.rows += 1;
        self.write(cells).map_err(|cause| cannot_write(&self.path, cause))
    }

    fn write<'a>(&mut self, cells: impl IntoIterator<Item = Cell<'a>>) -> io::Result<()> {
        for (column, cell) in cells.into_iter().enumerate() {
            let (number, digits) = (cell.number(), &mut self.digits);
            digits.clear();
            match (&self.format, cell) {
                (Format::Npy(_), _) => digits.extend(number.to_le_bytes()),
                (Format::Csv(_), Cell::Text(text, _)) => digits.extend(text.bytes()),
                (Format::Csv(_), _) if !number.is_finite() => digits.extend(number.to_string().to_lowercase().bytes()),
                (_, Cell::Text(text, _)) => serde_json::to_writer(&mut *digits, text)?,
                (_, Cell::Count(count)) => serde_json::to_writer(&mut *digits, &count)?,
                _ => serde_json::to_writer(&mut *digits, &(number + 0.0))?,
            }
            match &mut self.format {
                Format::Csv(writer) => writer.write_field(&digits)?,
                Format::Npy(writer) => writer.write_all(digits)?,
                Format::Json(writer) => {
                    writer.write_all(if column > 0 {
                        &b","[..]
                    } else if self.rows > 1 {
                        b",\n["
                    } else {
                        b"\n["
                    })?;
                    writer.write_all(digits)?;
                }
            }
        }
        // The output gets text in whole rows, so that it never cuts one in two.
        match &mut self.format {
            Format::Csv(writer) => {
                writer.write_record(None::<&[u8]>).map_err(io::Error::from).and_then(|()| writer.flush())
            }
            Format::Npy(_) => Ok(()),
            Format::Json(writer) => writer.write_all(b"]").and_then(|()| writer.flush()),
        }
    }

    pub fn finish(self) -> Result<(), Error> {
        let unbuffered = |writer: BufWriter<Output>| writer.into_inner().map_err(io::IntoInnerError::into_error);
        let output = match self.format {
            Format::Csv(writer) => writer.into_inner().map_err(csv::IntoInnerError::into_error),
            Format::Json(mut writer) => writer.write_all(b"\n]}\n").and_then(|()| unbuffered(writer)),
            Format::Npy(writer) => unbuffered(writer).and_then(|mut output| {
                output.rewind()?;
                output.write_all(&npy_header(self.rows, self.columns)).map(|()| output)
            }),
        };
        output.map_err(|cause| cannot_write(&self.path, cause))?.finish()
    }
}

impl Cell<'_> {
    fn number(self) -> f64 {
        match self {
            Cell::Number(number) | Cell::Text(_, number) => number,
            Cell::Count(count) => count as f64,
        }
    }
}
