//! A motion that is kept whole.

use crate::errors::{exception, raised};
use crate::waiting::{on_threads, wait};
use lagrangian::{Error, State, Summary};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pythonize::pythonize;
use std::borrow::Cow;
use std::sync::Arc;

/// Rows between two looks for Ctrl-C.
const STRETCH: usize = 256;

#[pyclass(frozen, module = "lagrangian._native")]
pub struct Motion {
    pub model: lagrangian::Model,
    pub motion: Arc<lagrangian::Motion>,
    pub failure: Option<Error>,
}

/// The first `width` entries of each state's row, one row after the other.
fn table<'py, 'a>(
    py: Python<'py>,
    count: usize,
    width: usize,
    state: impl Fn(usize) -> Result<Cow<'a, State>, Error> + Sync,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let mut numbers = Vec::new();
    for first in (0..count).step_by(STRETCH) {
        let stretch = || {
            (first..count.min(first + STRETCH))
                .try_for_each(|k| state(k).map(|at| numbers.extend(at.row().take(width))))
        };
        py.detach(stretch).map_err(|error| raised(py, &error))?;
        py.check_signals()?;
    }
    Ok(PyArray1::from_vec(py, numbers))
}

#[pymethods]
impl Motion {
    fn summary<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let mut summary = Summary::of_motion(&self.motion, self.failure.clone());
        summary.events.clear();
        Ok(pythonize(py, &summary)?)
    }

    /// The exception for a run that could not go on.
    fn failure<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.failure.as_ref().map(|error| exception(py, error)).transpose()
    }

    /// The rows at these times, or else at the ends of the steps.
    fn rows<'py>(
        &self,
        py: Python<'py>,
        times: Option<PyReadonlyArray1<f64>>,
        width: usize,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let states = self.motion.states();
        match times.map(|times| times.as_array().to_vec()) {
            Some(times) => table(py, times.len(), width, |k| self.motion.sample(times[k]).map(Cow::Owned)),
            None => table(py, states.len(), width, |k| Ok(Cow::Borrowed(&states[k]))),
        }
    }

    /// The animated scene, as a piece of HTML.
    fn player(&self, py: Python) -> PyResult<String> {
        let (model, motion) = (self.model.clone(), self.motion.clone());
        wait(py, None, move |_| lagrange_pictures::player(&model, &motion))?.whole(py)
    }

    /// As SVG, or else as PNG.
    fn plot(&self, py: Python, x: String, y: Vec<String>, as_png: bool) -> PyResult<Vec<u8>> {
        let (model, motion) = (self.model.clone(), self.motion.clone());
        let draw = move |_: &_| {
            let y: Vec<&str> = y.iter().map(String::as_str).collect();
            let picture = lagrange_pictures::plot_motion(&model, &motion, &x, &y)?;
            if as_png { picture.png() } else { Ok(picture.svg.into()) }
        };
        wait(py, None, draw)?.whole(py)
    }

    fn gif(&self, py: Python, seconds: Option<f64>, progress: Option<&Bound<PyAny>>) -> PyResult<Vec<u8>> {
        let (model, motion) = (self.model.clone(), self.motion.clone());
        let animation = wait(py, progress, move |link| {
            on_threads(0, || lagrange_pictures::animate_motion(&model, &motion, seconds, |share| link.reach(share)))
        })?;
        Ok(animation.whole(py)?.gif)
    }

    /// Each event's name and kind.
    fn events(&self) -> Vec<(&str, String)> {
        self.motion.events().iter().map(|event| (event.name(), event.kind().to_string())).collect()
    }

    fn event_rows<'py>(&self, py: Python<'py>, width: usize) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let events = self.motion.events();
        table(py, events.len(), width, |k| Ok(Cow::Borrowed(events[k].state())))
    }
}
