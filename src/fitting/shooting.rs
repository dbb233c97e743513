//! The residuals of runs against a record, and their least squares.

use super::data::{Column, Data, rms};
use crate::{Error, Run, Simulation, State, System};
use levenberg_marquardt::{LeastSquaresProblem, LevenbergMarquardt};
use nalgebra::{DMatrix, DVector, Dyn, Owned};
use std::cell::RefCell;

const MOST_STEPS: u64 = 100_000;
/// What a run that fails gives for each residual.
const FAR: f64 = 1e50;
/// A gap between two runs of this share of an entry's size counts as much as a residual of its column's rms.
const GAP: f64 = 0.1;
/// Holds what the data leave open where it is, beside the strength of the data.
const ANCHOR: f64 = 1e-6;

type ByColumn = Vec<Vec<f64>>;

pub struct Task<'a> {
    simulation: Simulation<'a>,
    pub names: Vec<String>,
    pub data: Data,
    /// With the model's own values.
    pub start: State,
    pub guesses: Vec<f64>,
    /// A size for each entry of the state.
    pub sizes: Vec<f64>,
    /// The most that one trial may take, so that absurd values cost little.
    most_steps: u64,
}

#[derive(Clone)]
pub struct Estimate {
    pub values: Vec<f64>,
    /// The times and the states at which further runs begin.
    pub nodes: Vec<(f64, Vec<f64>)>,
    /// Later samples are left out.
    pub until: f64,
    /// Of each column, one in so many samples counts.
    pub stride: usize,
    /// Each column's rms residual, by which it is divided.
    pub rms: Vec<f64>,
    pub has_settled: bool,
}

/// Residuals with their slopes by the values and then by the nodes.
#[derive(Default)]
struct Misses {
    /// For each, its column, or none for a gap.
    columns: Vec<Option<usize>>,
    values: Vec<f64>,
    slopes: Vec<Vec<(usize, f64)>>,
    is_cut_short: bool,
}

impl<'a> Task<'a> {
    pub fn new(simulation: Simulation<'a>, names: Vec<String>, data: Data) -> Result<Task<'a>, Error> {
        let mut run = names.iter().fold(simulation.clone(), |simulation, name| simulation.sensitivity(name)).run()?;
        let (start, mut parameters) = (run.state(), simulation.instance().parameters());
        parameters.extend(simulation.instance().inputs().into_iter().zip(start.inputs().iter().copied()));
        let guess =
            |name: &String| parameters.iter().find(|own| own.0 == *name).map(|own| own.1).or_else(|| start.get(name));
        let (guesses, mut sizes) =
            (names.iter().map(|name| guess(name).unwrap_or(0.0)).collect(), vec![0.0f64; start.values().len()]);
        let mut steps = 0;
        run = simulation.run()?;
        loop {
            sizes.iter_mut().zip(run.state().values()).for_each(|(size, value)| *size = size.max(value.abs()));
            steps += 1;
            if steps > MOST_STEPS + 20 * data.count() as u64 {
                return Err(Error::too_large(format!(
                    "the model's own motion passes a fit's limit of {MOST_STEPS} steps, and 20 for each measurement; is the table's time in the model's unit?"
                )));
            }
            if !matches!(run.step(data.span()[1]), Ok(true)) {
                break;
            }
        }
        let (n, swing) = (start.q().len(), data.short_time(0));
        for Column { entry, spread, .. } in
            data.columns.iter().filter(|column| column.entry < start.values().len() && column.spread > 0.0)
        {
            sizes[*entry] = *spread;
            sizes
                .get_mut(entry + n)
                .filter(|_| *entry < n)
                .into_iter()
                .for_each(|size| *size = size.min(10.0 * spread / swing).max(spread / swing));
        }
        sizes.iter_mut().filter(|size| !size.is_normal()).for_each(|size| *size = 1.0);
        let most_steps = 5_000 + 30 * steps + 4 * data.count() as u64;
        Ok(Task { simulation, names, data, start, guesses, sizes, most_steps })
    }

    pub fn with_values(&self, values: &[f64]) -> Simulation<'a> {
        self.names
            .iter()
            .zip(values)
            .fold(self.simulation.clone(), |simulation, (name, &value)| simulation.with(name, value))
    }

    /// What a fitted value's changes are measured in.
    pub fn units_at(&self, estimate: &Estimate) -> Vec<f64> {
        let entries = self.simulation.instance().state_names();
        let unit =
            |((name, value), guess): ((&String, &f64), &f64)| match entries.iter().position(|entry| entry == name) {
                Some(entry) => self.sizes[entry],
                None => Some(value.abs().max(1e-2 * guess.abs()))
                    .filter(|unit| unit.is_normal() && *guess != 0.0)
                    .unwrap_or(value.abs().max(1.0)),
            };
        self.names.iter().zip(&estimate.values).zip(&self.guesses).map(unit).collect()
    }

    /// How large the weighted residuals would be for a model that explains nothing.
    pub fn signal(&self, estimate: &Estimate) -> f64 {
        let columns = self.data.columns.iter().zip(&estimate.rms);
        columns
            .map(|(column, rms)| column.samples.len() as f64 * (1.0 + (column.spread / rms).powi(2)))
            .sum::<f64>()
            .sqrt()
    }

    /// The run from the start for a position of 0, or else from a node. With `slopes`, also the unknown that each of its
    /// sensitivities is by.
    pub fn run(&self, estimate: &Estimate, position: usize, slopes: bool) -> Result<(Run<'a>, Vec<usize>), Error> {
        let (entries, mut unknowns) = (self.simulation.instance().state_names(), Vec::new());
        let mut simulation = self.simulation.clone();
        for (k, (name, &value)) in self.names.iter().zip(&estimate.values).enumerate() {
            if position == 0 || !entries.contains(name) {
                simulation = simulation.with(name, value);
                unknowns.push((name, k));
            }
        }
        if let Some((time, state)) = position.checked_sub(1).map(|node| &estimate.nodes[node]) {
            let (q, v) = state.split_at(self.start.q().len());
            simulation = simulation.start_near(q, v).start_time(*time);
            unknowns.extend(entries.iter().zip(self.names.len() + (position - 1) * entries.len()..));
        }
        unknowns.retain(|_| slopes);
        let simulation = unknowns.iter().fold(simulation, |simulation, unknown| simulation.sensitivity(unknown.0));
        Ok((simulation.run()?, unknowns.into_iter().map(|unknown| unknown.1).collect()))
    }

    fn misses(&self, estimate: &Estimate, slopes: bool) -> Result<Misses, Error> {
        let samples = self.data.order.iter().filter(|sample| sample.2.is_multiple_of(estimate.stride));
        let (mut misses, mut samples, mut steps) = (Misses::default(), samples.peekable(), 0);
        let (width, has_outputs) =
            (self.sizes.len(), self.data.columns.iter().any(|column| column.entry >= self.sizes.len()));
        for position in 0..=estimate.nodes.len() {
            let (next, (mut run, unknowns)) = (estimate.nodes.get(position), self.run(estimate, position, slopes)?);
            let end = next.map_or(estimate.until, |node| node.0);
            // Derivatives are known at the ends of steps, and values anywhere.
            let mut reach = |time: f64| {
                while run.time() < time && run.step(if slopes { time } else { end })? {
                    steps += 1;
                    if steps > self.most_steps {
                        return Err(Error::failed("the motion takes far more steps than with the model's own values"));
                    }
                }
                let state = if run.time() > time { run.sample(time)? } else { run.state() };
                let values = [state.values(), if has_outputs { state.outputs() } else { &[] }].concat();
                Ok((values, run.sensitivities(), run.time() < time))
            };
            let row = |all: &[(String, Vec<f64>)], entry: usize, weight: f64| -> Vec<(usize, f64)> {
                unknowns.iter().zip(all).map(|(&unknown, own)| (unknown, weight * own.1[1 + entry])).collect()
            };
            while let Some(&&(time, ..)) =
                samples.peek().filter(|sample| sample.0 < end || next.is_none() && sample.0 == end)
            {
                let (values, all, is_cut_short) = reach(time)?;
                misses.is_cut_short |= is_cut_short;
                while let Some(&(_, k, sample)) = samples.next_if(|sample| sample.0 == time) {
                    let (column, weight) = (&self.data.columns[k], estimate.rms[k].recip());
                    misses.add(
                        Some(k),
                        weight * (values[column.entry] - column.samples[sample][1]),
                        row(&all, column.entry, weight),
                    );
                }
            }
            let Some((_, state)) = next else { break };
            let (values, all, _) = reach(end)?;
            for (entry, weight) in self.sizes.iter().map(|size| (GAP * size).recip()).enumerate() {
                let own = (self.names.len() + position * width + entry, -weight);
                misses.add(
                    None,
                    weight * (values[entry] - state[entry]),
                    [row(&all, entry, weight), vec![own]].concat(),
                );
            }
        }
        let is_finite = misses
            .values
            .iter()
            .chain(misses.slopes.iter().flatten().map(|slope| &slope.1))
            .all(|value| value.is_finite());
        if is_finite {
            Ok(misses)
        } else {
            Err(Error::failed("a measured quantity or its derivative is not finite on the motion"))
        }
    }

    /// Each column's residuals in its own unit.
    fn by_column(&self, estimate: &Estimate, misses: &Misses) -> ByColumn {
        let mut all = vec![Vec::new(); self.data.columns.len()];
        for (k, value) in misses.columns.iter().zip(&misses.values).filter_map(|(k, value)| Some(((*k)?, value))) {
            all[k].push(value * estimate.rms[k]);
        }
        all
    }

    /// For an estimate without nodes: each column's residuals, the Jacobian of the weighted ones, and whether a stop came early.
    pub fn linearized(&self, estimate: &Estimate) -> Result<(ByColumn, DMatrix<f64>, bool), Error> {
        let misses = self.misses(estimate, true)?;
        let jacobian = DMatrix::from_fn(misses.values.len(), self.names.len(), |i, j| misses.slopes[i][j].1);
        Ok((self.by_column(estimate, &misses), jacobian, misses.is_cut_short))
    }

    /// Takes each column's rms anew, and gives the largest change of their ratios.
    pub fn reweigh(&self, estimate: &mut Estimate) -> Result<f64, Error> {
        let residuals = self.by_column(estimate, &self.misses(estimate, false)?);
        let own = |(column, residuals): (&Column, &Vec<f64>)| rms(residuals).max(column.floor());
        let new: Vec<f64> = self.data.columns.iter().zip(&residuals).map(own).collect();
        let changes: Vec<f64> = new.iter().zip(&estimate.rms).map(|(new, old)| (new / old).ln()).collect();
        estimate.rms = new;
        Ok(changes.iter().map(|change| (change - changes[0]).abs()).fold(0.0, f64::max))
    }

    /// Levenberg and Marquardt's method with fixed weights, until a step gains less than this share. `patience` is its number
    /// of trials for each fitted value.
    pub fn minimize(&self, estimate: Estimate, gain: f64, patience: usize) -> Result<Estimate, Error> {
        let of_nodes = estimate.nodes.iter().flat_map(|_| self.sizes.iter().copied());
        let units: Vec<f64> = self.units_at(&estimate).into_iter().chain(of_nodes).collect();
        let (rows, anchor) =
            (self.misses(&estimate, false)?.values.len() + units.len(), ANCHOR * self.signal(&estimate));
        let patience = (patience * (self.names.len() + 1)).div_ceil(units.len() + 1);
        let (steps, cancelled) = (DVector::zeros(units.len()), RefCell::default());
        let problem = Problem { task: self, origin: estimate, units, steps, rows, anchor, cancelled };
        let method = LevenbergMarquardt::new().with_scale_diag(false).with_stepbound(0.5).with_patience(patience);
        let (problem, report) = method.with_ftol(gain).with_xtol(1e-9).minimize(problem);
        let found = Estimate { has_settled: report.termination.was_successful(), ..problem.estimate() };
        problem.cancelled.into_inner().map_or(Ok(found), Err)
    }
}

impl Misses {
    fn add(&mut self, column: Option<usize>, value: f64, slopes: Vec<(usize, f64)>) {
        self.columns.push(column);
        self.values.push(value);
        self.slopes.push(slopes);
    }
}

/// Its unknowns are the `steps` from an estimate, in their units.
struct Problem<'t, 'a> {
    task: &'t Task<'a>,
    origin: Estimate,
    units: Vec<f64>,
    steps: DVector<f64>,
    rows: usize,
    anchor: f64,
    cancelled: RefCell<Option<Error>>,
}

impl Problem<'_, '_> {
    fn estimate(&self) -> Estimate {
        let mut estimate = self.origin.clone();
        let unknowns = estimate.values.iter_mut().chain(estimate.nodes.iter_mut().flat_map(|node| &mut node.1));
        unknowns.zip(self.steps.iter().zip(&self.units)).for_each(|(value, (step, unit))| *value += step * unit);
        estimate
    }

    fn misses(&self, slopes: bool) -> Option<Misses> {
        let note = |error: Error| drop(self.cancelled.replace(Some(error).filter(Error::is_cancelled)));
        self.task.misses(&self.estimate(), slopes).map_err(note).ok()
    }
}

impl LeastSquaresProblem<f64, Dyn, Dyn> for Problem<'_, '_> {
    type ResidualStorage = Owned<f64, Dyn>;
    type JacobianStorage = Owned<f64, Dyn, Dyn>;
    type ParameterStorage = Owned<f64, Dyn>;

    fn set_params(&mut self, steps: &DVector<f64>) {
        self.steps.clone_from(steps);
    }

    fn params(&self) -> DVector<f64> {
        self.steps.clone()
    }

    fn residuals(&self) -> Option<DVector<f64>> {
        match self.misses(false) {
            Some(misses) => Some(DVector::from_iterator(
                self.rows,
                misses.values.into_iter().chain(self.steps.iter().map(|step| self.anchor * step)),
            )),
            None => self.cancelled.borrow().is_none().then(|| DVector::repeat(self.rows, FAR)),
        }
    }

    fn jacobian(&self) -> Option<DMatrix<f64>> {
        let (misses, mut jacobian) = (self.misses(true)?, DMatrix::zeros(self.rows, self.units.len()));
        for (i, slopes) in misses.slopes.iter().enumerate() {
            slopes.iter().for_each(|&(j, slope)| jacobian[(i, j)] = slope * self.units[j]);
        }
        jacobian.rows_mut(misses.slopes.len(), self.units.len()).fill_diagonal(self.anchor);
        Some(jacobian)
    }
}
