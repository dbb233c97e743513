//! Least squares of a model's motion against a record.
//!
//! One run from the start is tried first. If that leaves more than noise, the `ladder` cuts the record into short runs with
//! starts of their own, and then into ever longer ones. `shooting` has the residuals for any such cut, `data` what can be told
//! from the record alone, and `statistics` the errors.

mod data;
mod ladder;
mod shooting;
mod statistics;

use crate::model::located;
use crate::results::{Fit, FittedColumn, Named};
use crate::text::short;
use crate::{Error, Model, Record, Simulation, System, variable_name};
use data::Data;
use lagrange_sym::resolving::{read_record, recorded_names};
use shooting::{Estimate, Task};

/// Times at which the fitted motion is kept, to be drawn.
const DRAWN: u32 = 2_000;

/// The model with the record's inputs, the record's measurements, and the warnings of reading it.
fn read(model: &Model, record: &Record, wanted: usize) -> Result<(Model, Data, Vec<String>), Error> {
    let (mechanism, sources) = (&model.compiler().equations().mechanism, &mut lagrange_sym::Sources::default());
    let series = read_record(mechanism, &record.0, sources).map_err(|error| located(&error, sources))?;
    let (names, first, place) = (recorded_names(mechanism), 1 + mechanism.inputs.len(), sources.place(series.span));
    let (inputs, mut measured): (Vec<_>, Vec<_>) = series.columns.into_iter().partition(|column| column.0 < first);
    if measured.is_empty() {
        let message =
            format!("the table has no values of a coordinate, a velocity or an output, such as `{}`", names[first]);
        return Err(Error::input(message).at(&place));
    }
    let mut warnings: Vec<String> =
        series.warnings.iter().map(|warning| located(warning, sources).to_string()).collect();
    // The fit could meet so few values exactly, and would then take them to have no noise.
    if measured.iter().any(|column| column.1.len() > wanted + 1) {
        warnings.extend(measured.extract_if(.., |column| column.1.len() <= wanted + 1).map(|(k, _)| {
            format!("the column `{}` is ignored, as it has too few values to tell its noise from", names[k])
        }));
    }
    let data = Data::new(measured.into_iter().map(|(k, samples)| (names[k].clone(), k - first, samples)));
    let (t, start, [begin, end]) = (&names[0], model.start_time(), data.span());
    let late = inputs.iter().map(|column| column.1[0][0]).fold(start, f64::max);
    if begin < start || late > start || begin - start > 10.0 * (end - begin) {
        let begin = short(if late > start { late } else { begin }, 15);
        let message = format!(
            "the table begins at {t} = {begin}, but the model at {t} = {start}; set the start's time, as by `--at {t}={begin}`"
        );
        return Err(Error::input(message).at(&place));
    }
    if let Some((k, samples)) = inputs.iter().find(|column| column.1[column.1.len() - 1][0] < end) {
        let message = format!(
            "`{}` ends at {t} = {}, but the measurements go on to {t} = {end}",
            names[*k],
            samples[samples.len() - 1][0]
        );
        return Err(Error::input(message).at(&place));
    }
    let driven = if inputs.is_empty() { model.clone() } else { model.with_inputs(record)? };
    Ok((driven, data, warnings))
}

fn columns(task: &Task, simulation: &Simulation) -> Result<Vec<FittedColumn>, Error> {
    let (mut run, end) = (simulation.run()?, task.data.span()[1]);
    let (start, mut rows) = (run.time(), Vec::new());
    for time in (0..=DRAWN).map(|k| (start + (end - start) * f64::from(k) / f64::from(DRAWN)).min(end)) {
        while run.time() < time && run.step(end)? {}
        let state = run.sample(time.min(run.time()))?;
        rows.push((time, [state.values(), state.outputs()].concat()));
    }
    let column = |column: &data::Column| FittedColumn {
        name: column.name.clone(),
        measured: column.samples.clone(),
        fitted: rows.iter().map(|(time, values)| [*time, values[column.entry]]).collect(),
    };
    Ok(task.data.columns.iter().map(column).collect())
}

impl Model {
    /// Fits these parameters, inputs and entries of the start to a record by least squares, from the model's own values on.
    /// The record's inputs drive the motion. Each measured column counts in units of its own rms residual.
    ///
    /// ```
    /// use lagrangian::{Model, Record};
    ///
    /// let stone: Model = "params { g = 5 }, T = dot(y)^2/2, V = g*y".parse()?;
    /// let fit = stone.fit(&Record::new("fall", "t,y\n1,-4.9\n2,-19.7\n3,-44.1"), &["g"])?;
    /// assert!((fit.values.values()[0] - 9.81).abs() < 0.01);
    /// # Ok::<(), lagrangian::Error>(())
    /// ```
    pub fn fit(&self, record: &Record, names: &[impl AsRef<str>]) -> Result<Fit, Error> {
        self.fit_with(record, names, |simulation| simulation.tolerance(1e-9))
    }

    /// The same, where the closure gives the runs their settings, such as a tolerance or a way to cancel them.
    pub fn fit_with<'a>(
        &self,
        record: &Record,
        names: &[impl AsRef<str>],
        settings: impl FnOnce(Simulation<'a>) -> Simulation<'a>,
    ) -> Result<Fit, Error> {
        let names: Vec<String> =
            names.iter().map(|name| variable_name(self, name.as_ref().trim())).collect::<Result<_, _>>()?;
        if let Some(twice) = (1..names.len()).find(|&k| names[..k].contains(&names[k])) {
            return Err(Error::input(format!("`{}` is to be fitted twice", names[twice])));
        }
        let (model, data, mut warnings) = read(self, record, names.len())?;
        if names.is_empty() || data.count() <= names.len() {
            let (count, wanted) = (data.count(), names.len());
            return Err(Error::input(format!(
                "a fit needs a name, and more measurements than names, but has {count} for {wanted}"
            )));
        }
        let task = Task::new(settings(model.simulate()).end_only().stops_only(), names, data)?;
        let best: Estimate = ladder::search(&task)?;
        let (residuals, jacobian, is_cut_short) = task.linearized(&best)?;
        let errors = statistics::errors(&jacobian, &task.units_at(&best), task.signal(&best));
        warnings.extend(is_cut_short.then(|| {
            "a `stop` ends the fitted motion before the record does, and its last state stands for the rest".into()
        }));
        warnings
            .extend((!best.has_settled).then(|| "the fit has not settled, so these may not be the best values".into()));
        warnings.extend(
            task.data.columns.iter().zip(&residuals).filter_map(|(column, own)| statistics::doubt(column, own)),
        );
        let by_name = |values: &[f64]| Named::numbers(task.names.clone(), values);
        Ok(Fit {
            values: by_name(&best.values),
            undetermined: task
                .names
                .iter()
                .zip(&errors)
                .filter(|entry| entry.1.is_none())
                .map(|entry| entry.0.clone())
                .collect(),
            errors: task.names.iter().cloned().zip(errors).collect(),
            rms: task
                .data
                .columns
                .iter()
                .map(|column| column.name.clone())
                .zip(residuals.iter().map(|own| data::rms(own)))
                .collect(),
            warnings,
            columns: columns(&task, &task.with_values(&best.values))?,
        })
    }
}
