//! Solves for the frame's unknowns: by the kernel as a rule, with pivoting where that fails, and in more digits where a
//! formula is weak.

use super::{Digits, Dynamics, HALFWAY};
use crate::backend::MOST_BITS;
use crate::fault::{Fault, Result};
use crate::linear::{Factored, Saddle, Solver, Terms, Unsolvable, undetermined};
use crate::scale::{NEGLIGIBLE, ROUNDING, SINGULAR, WEAK_PIVOT, largest};
use lagrange_tape::Quantity;
use nalgebra::{DMatrix, DVector};

impl Dynamics<'_> {
    /// Puts the unknowns into the frame. They are not numbers where there are none.
    pub fn accelerate(&mut self) -> &[f64] {
        self.solve();
        if !self.mode.stuck.is_empty() {
            self.slide();
        }
        self.frame.unknowns()
    }

    fn solve(&mut self) {
        if !self.mode.pivots() {
            let out = self.kernels.values(Quantity::Accelerations, &self.frame, self.mode.digits);
            let unknowns = self.frame.unknowns_mut();
            unknowns.copy_from_slice(&out[..unknowns.len()]);
        } else if self.solve_with_pivoting().is_err() {
            self.frame.unknowns_mut().fill(f64::NAN);
        }
    }

    /// The frame's entries that a saddle's columns stand for.
    pub fn saddle_entries(&self) -> Vec<usize> {
        self.layout().accelerations().chain(self.layout().multipliers()).collect()
    }

    pub fn saddle(&mut self) -> Saddle {
        self.frame.unknowns_mut().fill(0.0);
        let right = -DVector::from_column_slice(self.get(Quantity::Residual));
        Saddle { n: self.layout().n, matrix: self.sparse_jacobian(Quantity::Residual, self.saddle_entries()), right }
    }

    pub fn unsolvable(&self, cause: Unsolvable) -> Fault {
        let Unsolvable::Singular(matrix) = cause else { return Fault::failed("the accelerations are not finite") };
        let loose = undetermined(&matrix, self.layout().n);
        let names: Vec<&str> = loose.into_iter().map(|i| self.description().coordinates[i].as_str()).collect();
        Fault::failed(match &names[..] {
            [] => "the constraints are singular: they have lost their rank".into(),
            [name] => format!("the mass matrix is singular: neither inertia nor a constraint determines `{name}`"),
            _ => format!(
                "the mass matrix is singular: neither inertia nor a constraint determines `{}` one by one",
                names.join("`, `")
            ),
        })
    }

    pub(super) fn solve_with_pivoting(&mut self) -> Result<Solver> {
        let mut saddle = self.saddle();
        let equations = self.row_equations(&mut saddle);
        self.solve_saddle(&saddle, &equations)
    }

    pub(super) fn solve_saddle(&mut self, saddle: &Saddle, equations: &[(usize, Terms)]) -> Result<Solver> {
        let solver = saddle.solver_with(equations, SINGULAR).map_err(|cause| self.unsolvable(cause))?;
        let solution = solver.solve(&saddle.right);
        self.saddle_entries().into_iter().zip(&solution).for_each(|(entry, &value)| self.frame[entry] = value);
        self.refresh_rates();
        Ok(solver)
    }

    pub fn refresh_rates(&mut self) {
        let rates = self.layout().rates();
        if !rates.is_empty() {
            let found = self.kernels.values(Quantity::Rates, &self.frame, self.mode.digits);
            self.frame[rates].copy_from_slice(found);
        }
    }

    /// The sign that a stuck kink took when the accelerations were last solved for.
    pub fn holding_sign(&self, kink: usize) -> f64 {
        self.frame[self.layout().signs().start + kink]
    }

    /// Finds the signs that keep the motion on its stuck kinks (Filippov's rule), by Newton's method.
    fn slide(&mut self) {
        let (signs, stuck) = (self.layout().signs().start, self.mode.stuck.clone());
        let entries: Vec<usize> = stuck.iter().map(|kink| signs + kink).collect();
        let drift = |dynamics: &mut Self| {
            dynamics.solve();
            dynamics.rate(Quantity::Slides).select_rows(&stuck)
        };
        // The signs that a rejected step left behind may be anything.
        entries.iter().for_each(|&entry| self.frame[entry] = HALFWAY);
        let mut unheld = Vec::new();
        for round in 0..8 {
            let now = drift(self);
            if round == 0 {
                unheld = self.frame.unknowns().to_vec();
            }
            let mut response = DMatrix::zeros(entries.len(), entries.len());
            for (j, &entry) in entries.iter().enumerate() {
                let sign = self.frame[entry];
                self.frame[entry] = sign + 0.25;
                response.set_column(j, &(4.0 * (drift(self) - &now)));
                self.frame[entry] = sign;
                let pushed = self.frame.unknowns().iter().zip(&mut unheld).filter(|_| round == 0);
                pushed.for_each(|(pushed, size)| *size = pushed.abs().max(size.abs()));
            }
            let Some(change) = Factored::new(response).solve(&now) else { break };
            for (&entry, change) in entries.iter().zip(&change) {
                self.frame[entry] = if self.frame[entry] == *change { HALFWAY } else { self.frame[entry] - change };
            }
            if change.amax() < NEGLIGIBLE {
                self.solve();
                // What is left of forces that cancel would pass for a motion.
                let cancelled = self.frame.unknowns_mut().iter_mut().zip(unheld);
                return cancelled
                    .filter(|(value, size)| value.abs() < 4.0 * ROUNDING * size)
                    .for_each(|entry| *entry.0 = 0.0);
            }
        }
        self.frame.unknowns_mut().fill(f64::NAN);
    }

    /// Like [`Dynamics::accelerate`], but turns to more digits or to pivoting where that is needed, and says why there is
    /// no answer.
    pub fn accelerate_carefully(&mut self) -> Result<()> {
        self.kernels.was_lost = false;
        self.accelerate_by_any_means().map_err(|fault| {
            if !self.kernels.was_lost {
                return fault;
            }
            Fault::failed(format!(
                "rounding leaves no digit of the accelerations, even with numbers of {MOST_BITS} bits"
            ))
        })
    }

    fn accelerate_by_any_means(&mut self) -> Result<()> {
        self.mode.pivots = false;
        let is_finite = |dynamics: &mut Self| largest(dynamics.accelerate()).is_finite();
        let finite = is_finite(self) || self.mode.digits == Digits::Plain && self.review_digits() && is_finite(self);
        if !finite || !(self.get(Quantity::Pivot)[0] > WEAK_PIVOT) {
            self.mode.pivots = true;
            self.solve_with_pivoting()?;
            if !is_finite(self) {
                let rates = self.frame[self.layout().rates()].iter();
                let state = self.description().states.iter().zip(rates).find(|state| !state.1.is_finite());
                let state = state.filter(|_| largest(self.frame.accelerations()).is_finite());
                let what =
                    state.map_or("the accelerations are".into(), |state| format!("the rate of `{}` is", state.0));
                return Err(Fault::failed(format!("{what} not finite")));
            }
        }
        Ok(())
    }

    pub fn set_digits(&mut self, digits: Digits) {
        (self.mode.digits, self.kernels.was_weak) = (digits, false);
    }

    /// Errors of the accelerations and first-order rates below these will not count as a formula's weakness.
    pub fn tolerate(&mut self, errors: Vec<f64>) {
        self.kernels.harmless = errors;
    }

    /// Goes on checking digits only if the accelerations have needed more since the last call.
    pub fn relax_digits(&mut self) {
        self.set_digits(if self.kernels.was_weak { Digits::Checked } else { Digits::Plain });
    }

    /// Checks the digits from now on just if the accelerations need that here, and says whether they do.
    pub fn review_digits(&mut self) -> bool {
        self.set_digits(Digits::Checked);
        self.accelerate();
        self.relax_digits();
        self.mode.digits == Digits::Checked
    }
}
