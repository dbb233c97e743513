//! The equations as a first-order system, for other solvers.

use crate::errors::raised;
use lagrangian::{Error, Evaluator, Model, System};
use numpy::{AllowTypeChange, PyArray1, PyArray2, PyArrayLikeDyn, PyArrayMethods};
use pyo3::prelude::*;
use std::sync::{Mutex, PoisonError};

type Vector<'py> = PyArrayLikeDyn<'py, f64, AllowTypeChange>;

struct Evaluators {
    with_defaults: Evaluator,
    /// An evaluator keeps the inputs that it was given.
    with_inputs: Evaluator,
}

#[pyclass(frozen, module = "lagrangian._native")]
pub struct Field {
    evaluators: Mutex<Evaluators>,
    coordinates: usize,
    names: Vec<String>,
}

impl Field {
    pub fn new(model: &Model, open: &Model) -> Result<Field, Error> {
        let evaluators = Mutex::new(Evaluators { with_defaults: model.evaluator()?, with_inputs: open.evaluator()? });
        Ok(Field { evaluators, coordinates: model.coordinates().len(), names: model.state_names() })
    }

    /// Calls `work` with the evaluator, the coordinates and the rest of the state.
    fn at<T>(
        &self,
        y: Vector,
        u: Option<Vector>,
        work: impl FnOnce(&mut Evaluator, &[f64], &[f64]) -> Result<T, Error>,
    ) -> PyResult<T> {
        let view = y.as_array();
        let state = view.as_standard_layout();
        let state = state.as_slice().unwrap_or_default();
        let evaluate = || {
            if view.shape() != [self.names.len()] {
                let (given, names) = (view.shape(), self.names.join(", "));
                return Err(Error::input(format!("y is one state, [{names}], but has the shape {given:?}")));
            }
            let (q, v) = state.split_at(self.coordinates);
            let evaluators = &mut *self.evaluators.lock().unwrap_or_else(PoisonError::into_inner);
            let Some(inputs) = u else { return work(&mut evaluators.with_defaults, q, v) };
            evaluators.with_inputs.set_inputs(&inputs.as_array().iter().copied().collect::<Vec<_>>())?;
            work(&mut evaluators.with_inputs, q, v)
        };
        evaluate().map_err(|error| raised(y.py(), &error))
    }
}

#[pymethods]
impl Field {
    fn warnings(&self) -> Vec<String> {
        self.evaluators.lock().unwrap_or_else(PoisonError::into_inner).with_defaults.warnings()
    }

    /// The rate of the state `y` at the time `t`, with the inputs `u` or else their defaults.
    #[pyo3(signature = (t, y, u = None))]
    fn rhs<'py>(&self, t: f64, y: Vector<'py>, u: Option<Vector<'py>>) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let py = y.py();
        let rates = self.at(y, u, |evaluator, q, v| {
            let mut rates = vec![0.0; q.len() + v.len()];
            let (velocities, rest) = rates.split_at_mut(q.len());
            velocities.copy_from_slice(&v[..q.len()]);
            evaluator.accelerations(t, q, v, rest).map(|()| rates)
        })?;
        Ok(PyArray1::from_slice(py, &rates))
    }

    /// The exact derivatives of `rhs` by `y`.
    #[pyo3(signature = (t, y, u = None))]
    fn jacobian<'py>(&self, t: f64, y: Vector<'py>, u: Option<Vector<'py>>) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let py = y.py();
        let matrix = self.at(y, u, |evaluator, q, v| evaluator.jacobian(t, q, v))?;
        PyArray1::from_slice(py, matrix.as_slice()).reshape([matrix.rows(), matrix.columns()])
    }
}
