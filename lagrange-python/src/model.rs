//! A method for each call on a model. A result is a dictionary with the fields of its JSON.

use crate::documents::verdict_fields;
use crate::errors::raised;
use crate::field::Field;
use crate::motion::Motion;
use crate::settings::Settings;
use crate::sweep::{Block, grid};
use crate::waiting::{on_threads, wait};
use lagrangian::{Error, Evaluation, Integration, Language, Reader, Recipe, Simulation, StateSpace, System};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pythonize::pythonize;
use std::fmt::Display;
use std::path::PathBuf;

pub type Progress<'a, 'py> = Option<&'a Bound<'py, PyAny>>;
type Axes = Vec<(String, Vec<f64>)>;

#[pyclass(frozen, module = "lagrangian._native")]
pub struct Model(pub lagrangian::Model);

/// A result's fields, and as `_text` what it prints.
pub fn fields<'py>(py: Python<'py>, result: &(impl serde::Serialize + Display)) -> PyResult<Bound<'py, PyAny>> {
    let fields = pythonize(py, result)?;
    fields.set_item("_text", result.to_string())?;
    Ok(fields)
}

pub fn reader(values: &[String], start: &[String]) -> Reader {
    let reader = lagrangian::Model::reader().naming("params", "start");
    start.iter().fold(values.iter().fold(reader, |reader, list| reader.values(list)), |reader, list| reader.start(list))
}

impl Model {
    pub fn made(
        py: Python,
        make: impl FnOnce() -> Result<lagrangian::Model, Error> + Send + 'static,
    ) -> PyResult<Model> {
        wait(py, None, |_| make())?.whole(py).map(Model)
    }

    fn at_start<'py, R: serde::Serialize + Display + Send + 'static>(
        &self,
        py: Python<'py>,
        settings: Settings,
        find: fn(&Simulation) -> Result<R, Error>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let model = self.0.clone();
        fields(py, &wait(py, None, move |link| find(&settings.simulation(&model, link)?))?.whole(py)?)
    }
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn from_text(py: Python, text: String, values: Vec<String>, start: Vec<String>) -> PyResult<Model> {
        Model::made(py, move || reader(&values, &start).text("model", &text))
    }

    #[staticmethod]
    fn from_file(py: Python, path: PathBuf, values: Vec<String>, start: Vec<String>) -> PyResult<Model> {
        Model::made(py, move || reader(&values, &start).file(path))
    }

    #[staticmethod]
    fn from_example(py: Python, name: String, values: Vec<String>, start: Vec<String>) -> PyResult<Model> {
        Model::made(py, move || reader(&values, &start).example(&name))
    }

    #[staticmethod]
    fn from_recipe(py: Python, recipe: String) -> PyResult<Model> {
        let unread = |cause| Error::input(format!("this model was pickled by another version of the package: {cause}"));
        Model::made(py, move || serde_json::from_str::<Recipe>(&recipe).map_err(unread)?.model())
    }

    fn recipe(&self) -> String {
        serde_json::json!(self.0.recipe()).to_string()
    }

    fn with_values(&self, py: Python, values: String) -> PyResult<Model> {
        let model = self.0.clone();
        Model::made(py, move || model.with_values(&values))
    }

    fn with_start(&self, py: Python, start: String) -> PyResult<Model> {
        let model = self.0.clone();
        Model::made(py, move || model.with_start(&start))
    }

    fn with_statements(&self, py: Python, statements: String) -> PyResult<Model> {
        let model = self.0.clone();
        Model::made(py, move || model.with_statements(&statements))
    }

    /// Its names and texts.
    fn outline<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (model, outline) = (&self.0, PyDict::new(py));
        outline.set_item("name", model.name())?;
        outline.set_item("text", model.text())?;
        outline.set_item("coordinates", model.coordinates())?;
        outline.set_item("state_names", model.state_names())?;
        outline.set_item("parameters", model.parameters())?;
        outline.set_item("inputs", model.inputs())?;
        outline.set_item("inputs_with_formulas", model.inputs_with_formulas())?;
        outline.set_item("outputs", model.outputs())?;
        outline.set_item("measures", model.measures())?;
        outline.set_item("columns", model.columns())?;
        outline.set_item("events", [model.events(), model.constraints(), model.frictions()].concat())?;
        outline.set_item("warnings", model.warnings())?;
        Ok(outline)
    }

    /// The ASCII name of a parameter, an input or an entry of the state, however it is written.
    fn variable(&self, written: &str) -> Option<String> {
        lagrangian::variable_name(&self.0, written).ok()
    }

    fn equations(&self, py: Python, latex: bool) -> PyResult<String> {
        let model = self.0.clone();
        wait(py, None, move |_| Ok(if latex { model.equations_latex() } else { model.equations() }))?.whole(py)
    }

    fn symbolic<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let model = self.0.clone();
        Ok(pythonize(py, &wait(py, None, move |_| Ok(model.symbolic()))?.whole(py)?)?)
    }

    fn derive<'py>(&self, py: Python<'py>, steps: bool, progress: Progress) -> PyResult<Bound<'py, PyAny>> {
        let model = self.0.clone();
        let derive = move |_: &_| {
            let derivation = if steps { model.worked_solution() } else { model.derivation() };
            Ok((derivation.latex(), derivation.latex_document(), derivation.markdown(), derivation))
        };
        let (latex, document, markdown, derivation) = wait(py, progress, derive)?.whole(py)?;
        let fields = fields(py, &derivation)?;
        fields.set_item("latex", latex)?;
        fields.set_item("latex_document", document)?;
        fields.set_item("markdown", markdown)?;
        Ok(fields)
    }

    /// Checks these claims, or else the model's own.
    fn check<'py>(&self, py: Python<'py>, claims: Option<String>, progress: Progress) -> PyResult<Bound<'py, PyAny>> {
        let model = self.0.clone();
        let known = model.warnings();
        let (verdicts, warnings) = wait(py, progress, move |link| {
            let model = claims.map_or_else(|| Ok(model.clone()), |claims| model.with_claims(&claims))?;
            Ok((model.check_with(|share| link.reach(share))?, model.warnings()))
        })?
        .whole(py)?;
        let fields = verdict_fields(py, &verdicts)?;
        let of_reading = warnings.into_iter().filter(|warning| !known.contains(warning));
        fields.set_item("warnings", of_reading.chain(verdicts.warnings.iter().cloned()).collect::<Vec<_>>())?;
        Ok(fields)
    }

    fn evaluate<'py>(&self, py: Python<'py>, settings: Settings) -> PyResult<Bound<'py, PyAny>> {
        self.at_start(py, settings, Evaluation::of)
    }

    fn linearize<'py>(&self, py: Python<'py>, settings: Settings) -> PyResult<Bound<'py, PyAny>> {
        self.at_start(py, settings, StateSpace::of)
    }

    /// The motion, and the exception that interrupted it. With `times`, it keeps only those.
    fn simulate(
        &self,
        py: Python,
        settings: Settings,
        until: f64,
        times: Option<Vec<f64>>,
        progress: Progress,
    ) -> PyResult<(Motion, Option<PyErr>)> {
        let model = self.0.clone();
        wait(py, progress, move |link| {
            // A run with a Python function could not be made again for sampling, as the function may change.
            let keeps_all = times.is_none() || settings.is_steered();
            let simulation = settings.for_run(&model, until).simulation(&model, link)?;
            let simulation = if keeps_all { simulation } else { simulation.end_only().measure_drift() };
            Motion::run(model, simulation, until, times, link)
        })?
        .so_far(py)
    }

    /// The columns of a sweep's table. It refuses a grid that cannot be run.
    fn sweep_columns(&self, py: Python, settings: Settings, axes: Axes) -> PyResult<Vec<String>> {
        grid(&self.0, &settings, axes).map(|grid| grid.columns().into()).map_err(|error| raised(py, &error))
    }

    /// The block of these runs, and the exception that interrupted it.
    #[expect(clippy::too_many_arguments)]
    fn sweep<'py>(
        &self,
        py: Python<'py>,
        settings: Settings,
        until: f64,
        axes: Axes,
        runs: (u64, u64),
        threads: usize,
        progress: Progress,
    ) -> PyResult<(Bound<'py, PyDict>, Option<PyErr>)> {
        let model = self.0.clone();
        let (block, interruption) = wait(py, progress, move |link| {
            let (grid, keeps_events) = (grid(&model, &settings, axes)?, settings.sweeps_events);
            let simulation = settings.for_run(&model, until).simulation(&model, link)?;
            on_threads(threads, || Block::run(&grid, simulation, until, runs.0..runs.1, keeps_events, link))
        })?
        .so_far(py)?;
        Ok((block.into_dict(py)?, interruption))
    }

    /// The page, its warnings, and the exception for why its motion is incomplete.
    #[expect(clippy::too_many_arguments)]
    fn report(
        &self,
        py: Python,
        title: String,
        until: f64,
        tolerance: f64,
        method: String,
        max_step: f64,
        progress: Progress,
    ) -> PyResult<(String, Vec<String>, Option<PyErr>)> {
        let model = self.0.clone();
        let report = wait(py, progress, move |link| {
            let integration = Integration { until, tolerance, method: method.parse()?, max_step };
            lagrange_pictures::report(&model, &title, &integration, |share| link.reach(share))
        })?
        .whole(py)?;
        Ok((report.html, report.warnings, report.failure.map(|error| raised(py, &error))))
    }

    /// `open` is this model without formulas for its inputs.
    fn field(&self, py: Python, open: &Model) -> PyResult<Field> {
        let (model, open) = (self.0.clone(), open.0.clone());
        wait(py, None, move |_| Field::new(&model, &open))?.whole(py)
    }

    /// The source, the header and the warnings.
    fn generate(
        &self,
        py: Python,
        language: String,
        name: String,
        single: bool,
        no_std: bool,
        only: Vec<String>,
    ) -> PyResult<(String, Option<String>, Vec<String>)> {
        let model = self.0.clone();
        let generate = move |_: &_| {
            let language = match language.to_lowercase().as_str() {
                "c" => Language::C,
                "rust" => Language::Rust,
                "python" => Language::Python,
                _ => {
                    return Err(Error::input(format!(
                        "there is no language `{language}`; they are c, rust and python"
                    )));
                }
            };
            let settings = model.codegen(language, &name).only(&only);
            let settings = if single { settings.single_precision() } else { settings };
            if no_std { settings.no_std() } else { settings }.generate()
        };
        let solver = wait(py, None, generate)?.whole(py)?;
        Ok((solver.source, solver.header, solver.warnings))
    }
}
