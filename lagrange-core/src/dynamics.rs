//! A model at one state: the frame, and kernels to evaluate it with.

use crate::kernel::Kernel;
use crate::methods::SMALL;
use crate::saddle::Saddle;
use crate::{Error, Instance, Result, short};
use lagrange_tape::{Description, Dual, Layout, Quantity, Real};
use nalgebra::{DMatrix, DVector};
use std::ops::Range;
use std::sync::Arc;

/// Gives the inputs from the time, the coordinates and the velocities.
pub type Control<'a> = Arc<dyn Fn(f64, &[f64], &[f64], &mut [f64]) + Send + Sync + 'a>;

/// A row's mask in the frame. Kernels see only whether it is positive.
pub const ACTIVE: f64 = 1.0;
pub const FREE: f64 = 0.0;
/// Held, but implied by the active rows.
pub const REDUNDANT: f64 = -1.0;

/// Below this relative pivot, the kernel's solution without pivoting is not trusted.
const WEAK_PIVOT: f64 = 1e-9;

pub struct Dynamics<'a> {
    pub instance: Instance,
    pub layout: Layout,
    pub frame: Vec<f64>,
    pub control: Option<Control<'a>>,
    /// Whether the accelerations need the dense solution with pivoting.
    pub pivoting: bool,
    /// The kinks on which the motion sticks. Their signs lie between −1 and 1, as it takes to stay there.
    pub stuck: Vec<usize>,
    /// What counts as 1 where values are compared with zero. It is less for a system that is tiny in its units.
    pub unit: f64,
    kernels: Vec<(Quantity, Kernel<f64>)>,
    duals: Vec<(Quantity, Kernel<Dual>)>,
}

pub fn cached<'k, T: crate::kernel::Number>(
    kernels: &'k mut Vec<(Quantity, Kernel<T>)>,
    instance: &Instance,
    quantity: Quantity,
) -> &'k mut Kernel<T> {
    let position = kernels.iter().position(|entry| entry.0 == quantity).unwrap_or_else(|| {
        kernels.push((quantity, Kernel::new(instance.program.routine(quantity), &instance.parameters)));
        kernels.len() - 1
    });
    &mut kernels[position].1
}

/// Lets a closure write the frame's inputs. It finds their defaults there, not what it wrote at some trial state.
pub fn steer(control: &Control, instance: &Instance, frame: &mut [f64]) {
    let (n, defaults) = (instance.program.layout.n, &instance.description().input_defaults);
    let (state, rest) = frame.split_at_mut(2 * n + 1);
    rest[..defaults.len()].copy_from_slice(defaults);
    control(state[2 * n], &state[..n], &state[n..2 * n], &mut rest[..defaults.len()]);
}

pub fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |most, value| if value.abs() > most || value.is_nan() { value.abs() } else { most })
}

#[cold]
pub fn check_lengths<const K: usize>(n: usize, lengths: [usize; K]) -> Result<()> {
    let wrong = lengths.into_iter().find(|&length| length != n);
    wrong.map_or(Ok(()), |length| {
        Err(Error::input(format!("a slice of length {length} was given, but the number of coordinates is {n}")))
    })
}

impl<'a> Dynamics<'a> {
    pub fn new(instance: Instance) -> Self {
        let layout = instance.program.layout;
        let mut frame = vec![0.0; layout.size()];
        frame[layout.time()] = instance.description().start_time;
        frame[layout.inputs()].copy_from_slice(&instance.description().input_defaults);
        Dynamics {
            instance,
            layout,
            frame,
            control: None,
            pivoting: false,
            stuck: Vec::new(),
            unit: 1.0,
            kernels: Vec::new(),
            duals: Vec::new(),
        }
    }

    pub fn description(&self) -> &Description {
        self.instance.description()
    }

    pub fn time(&self) -> f64 {
        self.frame[self.layout.time()]
    }

    /// The coordinates, then the velocities.
    pub fn state(&self) -> &[f64] {
        &self.frame[..self.layout.time()]
    }

    pub fn masks(&self) -> &[f64] {
        &self.frame[self.layout.masks()]
    }

    pub fn rows(&self, keep: impl Fn(f64) -> bool) -> Vec<usize> {
        (0..self.layout.rows).filter(|&row| keep(self.masks()[row])).collect()
    }

    pub fn place(&mut self, time: f64, state: &[f64]) {
        self.frame[..state.len()].copy_from_slice(state);
        self.frame[self.layout.time()] = time;
        self.refresh_inputs();
    }

    pub fn set_inputs(&mut self, inputs: &[f64]) -> Result<()> {
        if inputs.len() != self.layout.inputs {
            return Err(Error::input(format!(
                "a slice of length {} was given, but the number of inputs is {}",
                inputs.len(),
                self.layout.inputs
            )));
        }
        if !largest(inputs).is_finite() {
            return Err(Error::input("an input must be a finite number"));
        }
        self.control = None;
        self.frame[self.layout.inputs()].copy_from_slice(inputs);
        Ok(())
    }

    pub fn refresh_inputs(&mut self) {
        if let Some(control) = &self.control {
            steer(control, &self.instance, &mut self.frame);
        }
    }

    /// A quantity at the frame.
    pub fn get(&mut self, quantity: Quantity) -> &[f64] {
        cached(&mut self.kernels, &self.instance, quantity).call(&self.frame)
    }

    /// The kernel of the accelerations and the frame, if those are all that it takes to compute them.
    #[inline(always)]
    pub fn direct(&mut self) -> Option<(&mut Kernel<f64>, &mut [f64])> {
        let plain = self.control.is_none() && !self.pivoting && self.stuck.is_empty();
        plain.then(|| (cached(&mut self.kernels, &self.instance, Quantity::Accelerations), &mut self.frame[..]))
    }

    /// A quantity's derivative as the frame's entries change at these rates.
    pub fn slope(&mut self, quantity: Quantity, rates: impl IntoIterator<Item = (usize, f64)>) -> DVector<f64> {
        let mut frame: Vec<Dual> = self.frame.iter().map(|&value| Dual::splat(value)).collect();
        rates.into_iter().for_each(|(entry, rate)| frame[entry].slope = rate);
        let out = cached(&mut self.duals, &self.instance, quantity).call(&frame);
        DVector::from_iterator(out.len(), out.iter().map(|dual| dual.slope))
    }

    /// The unit that suits the frame's positions. Those at the origin tell nothing.
    pub fn fitting_unit(&self) -> f64 {
        let extent = largest(&self.frame[..self.layout.n]);
        if extent > 1e-14 { (extent / SMALL).min(1.0) } else { 1.0 }
    }

    /// How much each entry of a quantity can change when the state changes by its own size, or by the unit. This
    /// carries a tolerance over from the state to a function of it, such as a squared distance.
    pub fn spread(&mut self, quantity: Quantity) -> DVector<f64> {
        let mut total = DVector::zeros(self.get(quantity).len());
        for entry in 0..self.layout.time() {
            let change = self.frame[entry].abs().max(self.unit);
            total +=
                self.slope(quantity, [(entry, change)]).map(|slope| if slope.is_finite() { slope.abs() } else { 0.0 });
        }
        total
    }

    /// A quantity's time derivative, with the frame's accelerations.
    pub fn rate(&mut self, quantity: Quantity) -> DVector<f64> {
        let (n, unknowns) = (self.layout.n, self.layout.unknowns());
        let rates: Vec<f64> =
            self.frame[n..2 * n].iter().chain(&self.frame[unknowns][..n]).copied().chain([1.0]).collect();
        self.slope(quantity, rates.into_iter().enumerate())
    }

    /// A quantity's derivatives by these entries of the frame.
    pub fn jacobian(&mut self, quantity: Quantity, entries: impl IntoIterator<Item = usize>) -> DMatrix<f64> {
        let columns: Vec<DVector<f64>> =
            entries.into_iter().map(|entry| self.slope(quantity, [(entry, 1.0)])).collect();
        DMatrix::from_fn(self.instance.program.compiled.tape(quantity).body.outputs.len(), columns.len(), |i, j| {
            columns[j][i]
        })
    }

    /// Puts the accelerations and multipliers into the frame. They are not numbers where there are none.
    pub fn accelerate(&mut self) -> &[f64] {
        self.solve();
        if !self.stuck.is_empty() {
            self.slide();
        }
        &self.frame[self.layout.unknowns()]
    }

    fn solve(&mut self) {
        let unknowns = self.layout.unknowns();
        if !self.pivoting {
            let out = cached(&mut self.kernels, &self.instance, Quantity::Accelerations).call(&self.frame);
            self.frame[unknowns.clone()].copy_from_slice(&out[..unknowns.len()]);
        } else if self.solve_densely().is_err() {
            self.frame[unknowns].fill(f64::NAN);
        }
    }

    fn solve_densely(&mut self) -> Result<()> {
        let saddle = Saddle::new(self);
        let solution = saddle.solver(&self.rows(|mask| mask == ACTIVE), self.description())?.solve(&saddle.right);
        self.frame[self.layout.unknowns()].copy_from_slice(solution.as_slice());
        Ok(())
    }

    /// Finds the signs that keep the motion on its stuck kinks (Filippov's rule), by Newton's method.
    fn slide(&mut self) {
        let (stuck, signs, first) = (self.stuck.clone(), self.layout.signs().start, self.description().events.len());
        let drift = |dynamics: &mut Self| {
            dynamics.solve();
            dynamics.rate(Quantity::Watched).select_rows(&stuck.iter().map(|k| first + k).collect::<Vec<_>>())
        };
        // The signs that a rejected step left behind may be anything.
        stuck.iter().for_each(|k| self.frame[signs + k] = 0.0);
        for _ in 0..8 {
            let now = drift(self);
            let mut response = DMatrix::zeros(stuck.len(), stuck.len());
            for (j, &k) in stuck.iter().enumerate() {
                self.frame[signs + k] += 0.25;
                response.set_column(j, &(4.0 * (drift(self) - &now)));
                self.frame[signs + k] -= 0.25;
            }
            let Some(change) = response.lu().solve(&now) else { break };
            stuck.iter().zip(&change).for_each(|(&k, change)| self.frame[signs + k] -= change);
            if change.amax() < 1e-13 {
                return self.solve();
            }
        }
        self.frame[self.layout.unknowns()].fill(f64::NAN);
    }

    /// Like [`Dynamics::accelerate`], but turns to pivoting where that is needed, and says why there is no answer.
    pub fn accelerate_carefully(&mut self) -> Result<()> {
        self.pivoting = false;
        let finite = largest(self.accelerate()).is_finite();
        if !finite || !(self.get(Quantity::Pivot)[0] > WEAK_PIVOT) {
            self.pivoting = true;
            self.solve_densely()?;
        }
        if self.pivoting && !largest(self.accelerate()).is_finite() {
            return Err(Error::failed("the accelerations are not finite"));
        }
        Ok(())
    }

    /// The accelerations, and the least-norm multipliers where the held rows are redundant.
    pub fn accelerate_in_full(&mut self) {
        self.accelerate();
        if self.masks().contains(&REDUNDANT) {
            let unknowns = self.layout.unknowns();
            let shared =
                self.shared_multipliers(DMatrix::from_column_slice(unknowns.len(), 1, &self.frame[unknowns.clone()]));
            self.frame[unknowns].copy_from_slice(shared.as_slice());
        }
    }

    /// In each column of accelerations and multipliers, puts the least multipliers of all held rows that exert the same force.
    pub fn shared_multipliers(&mut self, mut unknowns: DMatrix<f64>) -> DMatrix<f64> {
        let (Layout { n, rows, .. }, active) = (self.layout, self.rows(|mask| mask == ACTIVE));
        if self.masks().contains(&REDUNDANT) && !active.is_empty() {
            let mut held = self.gradients();
            self.rows(|mask| mask == FREE).into_iter().for_each(|row| held.row_mut(row).fill(0.0));
            let range = (&held * held.select_rows(&active).transpose().qr().q()).qr().q();
            let shared = &range * (range.transpose() * unknowns.rows(n, rows));
            unknowns.rows_mut(n, rows).copy_from(&shared);
        }
        unknowns
    }

    /// The matrix A.
    pub fn gradients(&mut self) -> DMatrix<f64> {
        let Layout { n, rows, .. } = self.layout;
        self.jacobian(Quantity::Constraints, n..2 * n).rows(2 * rows, rows).into()
    }

    /// The exact derivatives of the accelerations and multipliers by these entries of the frame.
    pub fn sensitivity(&mut self, entries: Range<usize>) -> Result<DMatrix<f64>> {
        let saddle = Saddle::new(self);
        let solver = saddle.solver(&self.rows(|mask| mask == ACTIVE), self.description())?;
        self.frame[self.layout.unknowns()].copy_from_slice(solver.solve(&saddle.right).as_slice());
        let mut slopes = -self.jacobian(Quantity::Residual, entries);
        slopes.column_iter_mut().for_each(|mut column| column.copy_from(&solver.solve(&column.clone_owned())));
        Ok(slopes)
    }

    /// Gives each kink the sign of its condition, inner ones first.
    pub fn settle_kinks(&mut self) {
        let (signs, first) = (self.layout.signs(), self.description().events.len());
        for _ in 0..signs.len() {
            let sign = |value: &f64| value.pick(1.0, (-value).pick(-1.0, 0.0));
            let found: Vec<f64> = self.get(Quantity::Watched)[first..][..signs.len()].iter().map(sign).collect();
            if self.frame[signs.clone()] == found {
                return;
            }
            self.frame[signs.clone()].copy_from_slice(&found);
        }
    }

    /// The state for a message, cut short where it is long.
    pub fn describe(&self, digits: usize) -> String {
        let entry =
            |(i, &value): (usize, &f64)| format!("{} = {}", self.description().state_name(i), short(value, digits));
        let shown: Vec<String> = self.state().iter().enumerate().take(12).map(entry).collect();
        shown.join(", ") + if self.state().len() > 12 { ", …" } else { "" }
    }
}
