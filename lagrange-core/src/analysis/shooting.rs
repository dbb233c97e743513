//! Runs over one period, for [`super::orbit`].

use crate::dynamics::{Dynamics, Gaps, RowMode};
use crate::fault::{Fault, Result};
use crate::linear::tangent_space;
use crate::running::{Integrator, Settings};
use crate::scale::largest;
use lagrange_tape::{Layout, Level, Quantity};
use nalgebra::{DMatrix, DVector};

/// A run that has ended, with its start.
pub struct Shot<'a> {
    pub start: Dynamics<'a>,
    pub end: Dynamics<'a>,
    /// The end by the start, in units. It leaves out what the rows that are held there do not allow.
    pub flow: DMatrix<f64>,
}

/// Orthonormal columns, in units, for the changes of the frame's state that keep these rows and the ties of carried momenta.
pub fn allowed(dynamics: &mut Dynamics, rows: &[usize], units: &[f64]) -> DMatrix<f64> {
    let layout = dynamics.layout();
    let outputs: Vec<usize> =
        rows.iter().flat_map(|&row| Level::BOTH.map(|level| Gaps::position(layout.rows, level, row))).collect();
    let gradients = match dynamics.carried().is_empty() {
        true if rows.is_empty() => return DMatrix::identity(units.len(), units.len()),
        true => dynamics.jacobian(Quantity::Constraints, layout.state()).select_rows(&outputs),
        false => dynamics.ties(layout.state()).jacobian,
    };
    tangent_space(&gradients.map_with_location(|_, j, entry| entry * units[j]))
}

/// The frame's rates, in units.
pub fn rates(dynamics: &mut Dynamics, units: &[f64]) -> DVector<f64> {
    dynamics.accelerate();
    dynamics.frame().state_rates().zip(units).map(|(rate, unit)| rate / unit).collect::<Vec<f64>>().into()
}

/// Goes on to a time, in so many steps at most, and shows `look` each of them.
pub fn go<'a>(
    run: &mut Integrator<'a>,
    until: f64,
    most: u64,
    mut look: impl FnMut(&mut Integrator<'a>),
) -> Result<()> {
    while run.step(until)? {
        look(run);
        if run.steps() > most {
            return Err(Fault::failed("the motion takes ever more steps"));
        }
    }
    if run.is_stopped() { Err(Fault::failed("a `stop` ends the motion within the period")) } else { Ok(()) }
}

/// With `units`, also finds the flow.
pub fn shoot<'a>(settings: &Settings<'a>, period: f64, units: Option<&[f64]>, most: u64) -> Result<Shot<'a>> {
    let mut run = Integrator::new(settings)?;
    let mut start = run.dynamics().clone();
    let basis = units.map(|units| {
        let active = start.mode().rows_that_are(RowMode::Active);
        let basis = allowed(&mut start, &active, units);
        run.vary(&basis.map_with_location(|i, _, entry| entry * units[i]), units);
        (basis, units)
    });
    go(&mut run, start.frame().time() + period, most, |_| {})?;
    let in_units = |(ends, (basis, units)): (DMatrix<f64>, (DMatrix<f64>, &[f64]))| {
        ends.map_with_location(|i, _, entry| entry / units[i]) * basis.transpose()
    };
    Ok(Shot { flow: run.variations().zip(basis).map(in_units).unwrap_or_default(), start, end: run.dynamics().clone() })
}

/// What a run of somewhat more than a period shows.
pub struct Survey {
    /// The times since the start, each with its state.
    pub samples: Vec<(f64, Vec<f64>)>,
    /// Those of its transitions.
    pub transitions: Vec<f64>,
    pub steps: u64,
}

impl Survey {
    /// It is an error if the run does not last one period.
    pub fn new(settings: &Settings, period: f64) -> Result<Survey> {
        let mut run = Integrator::new(settings)?;
        let (begin, width) = (run.time(), run.state().values().len());
        let mut survey =
            Survey { samples: vec![(0.0, run.state().values().into())], transitions: Vec::new(), steps: 0 };
        let mut count = 0;
        let ended = go(&mut run, begin + 1.35 * period, u64::MAX, |run| {
            let (now, has_changed) =
                (run.time() - begin, std::mem::replace(&mut count, run.transitions()) != run.transitions());
            survey.transitions.extend(has_changed.then_some(now));
            let segment = run.segment();
            loop {
                let time = survey.samples.len() as f64 * period / 1000.0;
                if time >= now {
                    break;
                }
                let fraction = (begin + time - segment.start()) / segment.length();
                survey.samples.push((time, (0..width).map(|entry| segment.value(entry, fraction)).collect()));
            }
        });
        survey.steps = run.steps();
        if run.time() < begin + period { ended.map(|()| survey) } else { Ok(survey) }
    }

    /// A size for each entry: the most that it has been. One that rests takes its size from the others.
    pub fn units(&self, layout: Layout, period: f64) -> Vec<f64> {
        let size = |entry: usize| self.samples.iter().map(|sample| sample.1[entry].abs()).fold(0.0, f64::max);
        let (mut units, pace): (Vec<f64>, f64) = (layout.state().map(size).collect(), std::f64::consts::TAU / period);
        for i in layout.coordinates() {
            let (own, of_rate) = (units[i], units[layout.rate_of(i)] / pace);
            (units[i], units[layout.rate_of(i)]) = (own.max(1e-2 * of_rate), pace * of_rate.max(1e-2 * own));
        }
        let most = Some(largest(&units[layout.coordinates()])).filter(|most| most.is_normal()).unwrap_or(1.0);
        for (entry, unit) in units.iter_mut().enumerate() {
            let usual = if layout.velocities().contains(&entry) { most * pace } else { most };
            *unit = if *unit > 1e-12 * usual { *unit } else { usual };
        }
        units
    }

    /// A time that is far from every transition, unless the start is. Beside one, a neighbouring motion may have it at the
    /// other end of the period.
    pub fn calm_time(&self, period: f64) -> Option<f64> {
        let mut times: Vec<f64> =
            self.transitions.iter().copied().filter(|&time| time < 1.02 * period).map(|time| time % period).collect();
        times.sort_by(f64::total_cmp);
        let (first, last) = (*times.first()?, *times.last()?);
        times.push(first + period);
        let widest = times.windows(2).max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])))?;
        (first.min(period - last) < 0.1 * (widest[1] - widest[0])).then(|| widest[0].midpoint(widest[1]) % period)
    }
}
