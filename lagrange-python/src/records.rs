//! What an engineer brings: a robot's file, and tables of inputs and measurements.

use crate::model::{Model, fields};
use crate::studies::drawn;
use crate::waiting::wait;
use lagrange_pictures::plot_fit;
use lagrangian::{Error, Import, Record, System};
use pyo3::prelude::*;
use std::path::PathBuf;

#[derive(FromPyObject)]
pub enum Table {
    File(PathBuf),
    Columns(Vec<(String, Vec<f64>)>),
}

impl Table {
    fn record(&self) -> Result<Record, Error> {
        match self {
            Table::File(path) => Record::from_file(path),
            Table::Columns(columns) => {
                let columns: Vec<_> = columns.iter().map(|(name, values)| (name.as_str(), values.as_slice())).collect();
                Ok(Record::from_columns("table", &columns))
            }
        }
    }
}

/// The model's text, and the warnings.
#[pyfunction]
pub fn import_urdf(py: Python, path: PathBuf, floating: bool, params: bool) -> PyResult<(String, Vec<String>)> {
    let import = if floating { Import::new().floating() } else { Import::new() };
    let import = if params { import.params() } else { import };
    let imported = wait(py, None, move |_| import.file(path))?.whole(py)?;
    Ok((imported.text, imported.warnings))
}

#[pyfunction]
pub fn with_inputs(py: Python, model: &Model, table: Table) -> PyResult<Model> {
    let model = model.0.clone();
    Model::made(py, move || model.with_inputs(&table.record()?))
}

#[pyfunction]
pub fn fit<'py>(
    py: Python<'py>,
    model: &Model,
    table: Table,
    names: Vec<String>,
    tolerance: f64,
) -> PyResult<Bound<'py, PyAny>> {
    let (model, time) = (model.0.clone(), model.0.independent());
    let fit = wait(py, None, move |link| {
        let link = link.clone();
        model
            .fit_with(&table.record()?, &names, |run| run.tolerance(tolerance).cancel_when(move || link.is_cancelled()))
    })?
    .whole(py)?;
    let fields = fields(py, &fit)?;
    fields.set_item("_svg", drawn(py, plot_fit(&fit, &time))?)?;
    Ok(fields)
}
