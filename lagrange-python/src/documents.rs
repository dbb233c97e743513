//! Checks documents and marks sheets.

use crate::model::{Model, Progress, fields};
use crate::waiting::{on_threads, wait};
use lagrangian::{Document, Error, Verdicts};
use pyo3::prelude::*;
use pythonize::pythonize;
use std::path::PathBuf;

/// With the text and the HTML of all and of each.
pub fn verdict_fields<'py>(py: Python<'py>, verdicts: &Verdicts) -> PyResult<Bound<'py, PyAny>> {
    let fields = fields(py, verdicts)?;
    fields.set_item("_html", lagrange_pictures::typeset_verdicts(verdicts))?;
    for (claim, entry) in verdicts.claims.iter().zip(fields.get_item("claims")?.try_iter()?) {
        let (entry, mut alone) = (entry?, Verdicts::default());
        alone.claims.push(claim.clone());
        entry.set_item("_text", claim.to_string())?;
        entry.set_item("_html", lagrange_pictures::typeset_verdicts(&alone))?;
    }
    Ok(fields)
}

#[pyfunction]
pub fn check_document<'py>(
    py: Python<'py>,
    path: PathBuf,
    model: Option<&Model>,
    progress: Progress,
) -> PyResult<Bound<'py, PyAny>> {
    let model = model.map(|model| model.0.clone());
    let verdicts = wait(py, progress, move |link| {
        let document = Document::from_file(path)?;
        model.map_or(document.clone(), |model| document.with_model(&model)).check_with(|share| link.reach(share))
    })?;
    verdict_fields(py, &verdicts.whole(py)?)
}

/// Each sheet's fields, with its feedback page as `html`.
#[pyfunction]
pub fn mark<'py>(
    py: Python<'py>,
    problem: &Model,
    sheets: Vec<PathBuf>,
    progress: Progress,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let problem = problem.0.clone();
    let all = wait(py, progress, move |link| {
        let read = |path: &PathBuf| lagrangian::Model::reader().sheet(path);
        let sheets = sheets.iter().map(read).collect::<Result<Vec<Document>, Error>>()?;
        on_threads(0, || problem.mark_all(&sheets, |share| link.reach(share)))
    })?;
    let with_page = |marks: &lagrangian::Marks| {
        let fields = pythonize(py, marks)?;
        fields.set_item("html", lagrange_pictures::feedback(marks)).map(|()| fields)
    };
    all.whole(py)?.iter().map(with_page).collect()
}
