//! A motion that is kept whole, or at some times.

use crate::errors::{exception, raised};
use crate::waiting::{Link, on_threads, wait};
use lagrangian::{Error, Model, Run, Simulation, State, Summary};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pythonize::pythonize;
use std::borrow::Cow;
use std::sync::Arc;

/// Rows between two looks for Ctrl-C.
const STRETCH: usize = 256;

#[pyclass(frozen, module = "lagrangian._native")]
pub struct Motion {
    model: Model,
    motion: Arc<lagrangian::Motion>,
    /// The states at the times that were asked for. With these, `motion` may have only its end and its events.
    samples: Option<Vec<State>>,
    failure: Option<Error>,
}

fn check_times(times: &[f64], start: f64, until: f64) -> Result<(), Error> {
    if let Some(time) = times.iter().find(|time| !(start.min(until)..=start.max(until)).contains(time)) {
        return Err(Error::input(format!(
            "t_eval has t = {time}, but the run goes from t = {start} until t = {until}"
        )));
    }
    match until < start {
        false if !times.is_sorted() => Err(Error::input("the times of t_eval must rise")),
        true if !times.iter().rev().is_sorted() => {
            Err(Error::input("in a run into the past, the times of t_eval must fall"))
        }
        _ => Ok(()),
    }
}

impl Motion {
    pub fn run(
        model: Model,
        simulation: Simulation,
        until: f64,
        times: Option<Vec<f64>>,
        link: &Link,
    ) -> Result<Motion, Error> {
        let mut run = simulation.towards(until).run()?;
        let (start, wanted, mut samples) = (run.time(), times.as_deref().unwrap_or_default(), Vec::new());
        run.check_end(until).and_then(|()| check_times(wanted, start, until))?;
        let mut catch_up = |run: &mut Run| {
            while let Some(&time) =
                wanted.get(samples.len()).filter(|&&time| (time - start).abs() <= (run.time() - start).abs())
            {
                samples.push(run.sample(time)?);
            }
            link.reach((run.time() - start) / (until - start))
        };
        catch_up(&mut run)?;
        let (motion, failure) = match run.follow(until, catch_up) {
            Ok(motion) => (motion, None),
            Err(mut error) => (error.take_motion().ok_or_else(|| error.clone())?, Some(error)),
        };
        Ok(Motion { model, motion: Arc::new(motion), samples: times.map(|_| samples), failure })
    }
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

    /// The rows at these times, or else those that were kept. Another run can start from the last.
    fn rows<'py>(
        &self,
        py: Python<'py>,
        times: Option<PyReadonlyArray1<f64>>,
        width: usize,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let kept = self.samples.as_deref().unwrap_or(self.motion.states());
        let times = times.map(|times| times.as_array().to_vec());
        let count = times.as_ref().map_or(kept.len(), Vec::len);
        table(py, count, width, |k| {
            let state = match &times {
                Some(times) => Cow::Owned(self.motion.sample(times[k])?),
                None => Cow::Borrowed(&kept[k]),
            };
            Ok(if k + 1 == count { Cow::Owned(state.as_start()) } else { state })
        })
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
        table(py, events.len(), width, |k| Ok(Cow::Owned(events[k].state().as_start())))
    }
}
