//! Measurements and inputs against the time.

use crate::reader::unreadable;
use crate::{Error, Files, Loaded, Loader, Model};
use std::path::Path;

/// A table with a header, such as a log of measurements. One column is the time, and the others have the names of a model's
/// inputs, coordinates, velocities (`x_dot`), first-order states or outputs. Cells may be empty.
///
/// ```
/// use lagrangian::{Model, Record, System};
///
/// let cart: Model = "inputs { u }, T = dot(x)^2/2, force x = u".parse()?;
/// let pushed = cart.with_inputs(&Record::new("push", "t;u\n0;0\n1,5;4\n3;0"))?;
/// assert!((pushed.simulate().until(3.0)?.last().v()[0] - 6.0).abs() < 1e-9);
/// # Ok::<(), lagrangian::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record(pub(crate) Loaded);

impl Record {
    /// From its text, which messages call `name`.
    pub fn new(name: &str, text: &str) -> Record {
        Record(Loaded::new(name, text.strip_prefix('\u{feff}').unwrap_or(text)))
    }

    /// From a file in UTF-8 or with a byte-order mark.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Record, Error> {
        let path = path.as_ref();
        Files::for_records().load(path, None).map(Record).map_err(|cause| unreadable(path.display(), cause))
    }

    /// From columns of numbers, in which what is not a number is an empty cell.
    pub fn from_columns(name: &str, columns: &[(&str, &[f64])]) -> Record {
        let header: Vec<String> =
            columns.iter().map(|column| format!("\"{}\"", column.0.replace('"', "\"\""))).collect();
        let cell = |value: Option<&f64>| {
            value.filter(|value| !value.is_nan()).map_or(String::new(), |value| format!("{value:?}"))
        };
        let row = |k: usize| columns.iter().map(|column| cell(column.1.get(k))).collect::<Vec<_>>().join(";");
        let rows = (0..columns.iter().map(|column| column.1.len()).max().unwrap_or(0)).map(row);
        Record::new(name, &[header.join(";")].into_iter().chain(rows).collect::<Vec<_>>().join("\n"))
    }
}

impl Model {
    /// The model with its inputs driven by a record's columns, which are joined by straight lines. Two rows at one time make
    /// a jump. No step of a run crosses a corner, and a run that leaves the record's times ends there.
    pub fn with_inputs(&self, record: &Record) -> Result<Model, Error> {
        self.changed(|recipe| recipe.changes.add_record(&record.0))
    }
}
