//! Equilibria, responses and periodic motions. A branch or a response comes with its table and its picture.

use crate::errors::{exception, raised};
use crate::model::{Model, fields};
use crate::settings::Settings;
use crate::waiting::wait;
use lagrange_pictures::{Picture, plot_branch, plot_response};
use lagrangian::{Axis, Continuation, Equilibrium, Error, Period, Periodic, Simulation, StateSpace};
use pyo3::prelude::*;
use std::fmt::Display;

/// A name and its values.
type Varied = (String, Vec<f64>);

/// The cyclic coordinates, the free values and the held positions of an equilibrium.
#[derive(FromPyObject)]
pub struct Aims(Vec<String>, Vec<String>, Vec<(String, f64)>);

impl Aims {
    fn apply<'a>(&self, simulation: Simulation<'a>) -> Simulation<'a> {
        let simulation = self.0.iter().fold(simulation, |simulation, name| simulation.steady(name));
        let simulation = self.1.iter().fold(simulation, |simulation, name| simulation.free(name));
        self.2.iter().fold(simulation, |simulation, (name, value)| simulation.hold(name, *value))
    }
}

fn found<T: Send + 'static>(
    py: Python,
    model: &Model,
    settings: Settings,
    find: impl FnOnce(&lagrangian::Model, Simulation) -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    let model = model.0.clone();
    wait(py, None, move |link| find(&model, settings.simulation(&model, link)?))?.whole(py)
}

/// The SVG, or the exception for why there is none.
pub fn drawn<'py>(py: Python<'py>, picture: Result<Picture, Error>) -> PyResult<Bound<'py, PyAny>> {
    match picture {
        Ok(picture) => Ok(picture.svg.into_pyobject(py)?.into_any()),
        Err(error) => exception(py, &error),
    }
}

/// With the exception for why it ends early as `_failure`.
fn branch_fields<'py, P>(
    py: Python<'py>,
    mut branch: Continuation<P>,
    table: (Vec<String>, Vec<Vec<f64>>),
) -> PyResult<Bound<'py, PyAny>>
where
    Continuation<P>: serde::Serialize + Display,
{
    let failure = branch.failure.take().map(|error| exception(py, &error)).transpose()?;
    let fields = fields(py, &branch)?;
    fields.set_item("_table", table)?;
    fields.set_item("_failure", failure)?;
    Ok(fields)
}

#[pyfunction]
pub fn response<'py>(
    py: Python<'py>,
    model: &Model,
    settings: Settings,
    frequencies: Vec<f64>,
) -> PyResult<Bound<'py, PyAny>> {
    let axis = Axis::listed("frequency", frequencies);
    let linear = found(py, model, settings, move |_, simulation| StateSpace::with_response(&simulation, &axis))?;
    let fields = fields(py, &linear)?;
    fields.set_item("_svg", drawn(py, plot_response(&linear))?)?;
    Ok(fields)
}

#[pyfunction]
pub fn modes<'py>(
    py: Python<'py>,
    model: &Model,
    settings: Settings,
    aims: Aims,
    varied: Option<Varied>,
) -> PyResult<Bound<'py, PyAny>> {
    let Some(axis) = varied.map(|(name, values)| Axis::listed(&name, values)) else {
        return fields(py, &found(py, model, settings, move |_, simulation| Equilibrium::of(&aims.apply(simulation)))?);
    };
    let branch =
        found(py, model, settings, move |_, simulation| Continuation::of_equilibria(&aims.apply(simulation), &axis))?;
    let (picture, table) = (plot_branch(&branch), branch.table());
    let fields = branch_fields(py, branch, table)?;
    fields.set_item("_svg", drawn(py, picture)?)?;
    Ok(fields)
}

#[pyfunction]
pub fn orbit<'py>(
    py: Python<'py>,
    model: &Model,
    settings: Settings,
    period: String,
    varied: Option<Varied>,
) -> PyResult<Bound<'py, PyAny>> {
    let Some(axis) = varied.map(|(name, values)| Axis::listed(&name, values)) else {
        let find = move |model: &_, simulation: Simulation| Periodic::of(&simulation, &Period::new(model, &period)?);
        return fields(py, &found(py, model, settings, find)?);
    };
    let branch = found(py, model, settings, move |model, simulation| {
        Continuation::of_orbits(&simulation, &Period::new(model, &period)?, &axis)
    })?;
    let table = branch.table();
    branch_fields(py, branch, table)
}

/// One of our own plots as PNG.
#[pyfunction]
pub fn png(py: Python, svg: &str) -> PyResult<Vec<u8>> {
    py.detach(|| lagrange_pictures::png(svg)).map_err(|error| raised(py, &error))
}
