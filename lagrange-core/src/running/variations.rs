//! The derivatives of a run's state by its start, its parameters and its inputs.
//!
//! Each step is taken again in dual numbers, in parts that are short enough for the derivatives. A transition comes earlier
//! or later for a neighbouring motion. So a variation is first carried along the motion to its own instant, then through
//! the jump, and then back along the new motion.

use crate::backend::{Instance, accelerated};
use crate::dynamics::{Dynamics, Frame, KinkMode};
use crate::fault::{Fault, Result};
use crate::guards::{Guard, all_guards};
use crate::methods::Step;
use crate::methods::dop853::{Field, Stages};
use crate::scale::{ROUNDING, Scale, largest, largest_in_units};
use lagrange_tape::{ActionInfo, Dual, Quantity, Real, Target};
use nalgebra::DMatrix;

/// A difference quotient of fourth order moves its argument by this share, which leaves some twelve digits.
const NUDGE: f64 = 2e-4;
const MOST_PARTS: usize = 1_000_000;

/// A direction in which the state, the parameters and the inputs change.
#[derive(Clone, Default)]
struct Column {
    name: String,
    /// In units, a change of the state that is not large for it. What it leaves unchanged has only rounding for a size.
    usual: f64,
    inputs: Vec<f64>,
    state: Vec<f64>,
    parameters: Vec<f64>,
    /// How much later the last transition comes.
    delay: f64,
    /// Of the next part of a step.
    length: f64,
}

#[derive(Clone)]
pub struct Variations {
    columns: Vec<Column>,
    /// A size for each entry of the state.
    units: Vec<f64>,
}

fn duals(values: &[f64], slopes: &[f64]) -> Vec<Dual> {
    values.iter().zip(slopes).map(|(&value, &slope)| Dual { value, slope }).collect()
}

/// The derivative at 0 of a function of a distance, which changes its arguments by their `share` for each unit. Where it is
/// not a number on one side, the other does.
pub fn quotient(share: f64, count: usize, mut function: impl FnMut(f64) -> Vec<f64>) -> Vec<f64> {
    if share == 0.0 {
        return vec![0.0; count];
    }
    let nudge = NUDGE / share;
    let [a, b, c, d] = [-2.0, -1.0, 1.0, 2.0].map(|steps| function(steps * nudge));
    let [lower, upper] = [&a, &d].map(|values| largest(values).is_finite());
    if lower == upper {
        return (0..count).map(|k| (8.0 * (c[k] - b[k]) - (d[k] - a[k])) / (12.0 * nudge)).collect();
    }
    let nudge = if upper { nudge } else { -nudge };
    let [a, b, c, d] = [1.0, 2.0, 3.0, 4.0].map(|steps| function(steps * nudge));
    (0..count).map(|k| (57.0 * (b[k] - a[k]) - 42.0 * (c[k] - a[k]) + 11.0 * (d[k] - a[k])) / (6.0 * nudge)).collect()
}

/// The equations in dual numbers.
struct DualField<'f, 'a> {
    dynamics: &'f mut Dynamics<'a>,
    /// In it, what is varied follows nothing else.
    instance: Instance,
    frame: Frame<Dual>,
    parameters: Vec<Dual>,
    fixed: Vec<Dual>,
    slots: Vec<Dual>,
    out: Vec<Dual>,
    units: &'f [f64],
}

impl<'f, 'a> DualField<'f, 'a> {
    fn new(dynamics: &'f mut Dynamics<'a>, column: &Column, units: &'f [f64]) -> Self {
        let (instance, zero) = (dynamics.instance().detached(&column.name), Dual::splat(0.0));
        let (tape, mut parameters) =
            (instance.program().tape(Quantity::Accelerations), duals(instance.values(), &column.parameters));
        instance.follow(&mut parameters);
        let mut frame = dynamics.frame().map(Dual::constant);
        frame.iter_mut().zip(&column.state).for_each(|(entry, &slope)| entry.slope = slope);
        frame.inputs_mut().iter_mut().zip(&column.inputs).for_each(|(entry, &slope)| entry.slope = slope);
        let (slots, out) = (vec![zero; tape.body.ops.len()], vec![zero; tape.body.outputs.len()]);
        let fixed = tape.setup.evaluate(&[], &parameters);
        DualField { fixed, instance, parameters, frame, slots, out, units, dynamics }
    }

    /// A quantity that may depend on the unknowns.
    fn observe(&mut self, quantity: Quantity) -> Vec<Dual> {
        self.evaluate(0);
        let unknowns = self.frame.unknowns_mut();
        unknowns.copy_from_slice(&self.out[..unknowns.len()]);
        let tape = self.dynamics.instance().program().tape(quantity);
        tape.body.evaluate(&self.frame, &tape.setup.evaluate(&[], &self.parameters))
    }

    /// The derivative of a guard's function.
    fn guard(&mut self, guard: Guard) -> f64 {
        let (values, all) = (self.observe(Quantity::Guards), all_guards(self.dynamics.description()));
        match guard {
            Guard::Contact(row) if self.dynamics.mode().is_held(row) => self.frame.multipliers()[row].slope,
            _ => all.iter().position(|&own| own == guard).map_or(0.0, |index| values[index].slope),
        }
    }

    /// The derivative of what a function makes of the dynamics, for what has no tape.
    fn by_differences(&mut self, count: usize, mut function: impl FnMut(&mut Dynamics) -> Vec<f64>) -> Vec<f64> {
        let (layout, slopes) = (self.frame.layout(), self.frame.map(|dual| dual.slope));
        let of_parameters = self.parameters.iter().chain(self.frame.inputs());
        let of_parameters =
            of_parameters.map(|dual| (dual.slope / if dual.value == 0.0 { 1.0 } else { dual.value }).abs());
        let pace = layout.coordinates().map(|i| self.units[layout.rate_of(i)] / self.units[i]).fold(0.0, f64::max);
        let share = largest_in_units(&slopes, self.units).max(pace * slopes[layout.time()].abs());
        let share = of_parameters.filter(|share| share.is_finite()).fold(share, f64::max);
        quotient(share, count, |distance| {
            let (mut moved, at) = (self.dynamics.clone(), |dual: &Dual| dual.value + distance * dual.slope);
            if self.parameters.iter().any(|dual| dual.slope != 0.0) {
                let values: Vec<f64> = self.parameters.iter().map(at).collect();
                moved.set_instance(self.instance.with_values(&values));
            }
            moved.place(at(&self.frame.time()), &self.frame.state().iter().map(at).collect::<Vec<_>>());
            moved
                .frame_mut()
                .inputs_mut()
                .iter_mut()
                .zip(self.frame.inputs())
                .for_each(|(input, dual)| *input = at(dual));
            function(&mut moved)
        })
    }

    /// Where the unknowns take pivoting or a sign that is solved for.
    #[cold]
    fn evaluate_indirectly(&mut self) {
        self.dynamics
            .place(self.frame.time().value, &self.frame.state().iter().map(|dual| dual.value).collect::<Vec<_>>());
        let values = self.dynamics.accelerate().to_vec();
        let slopes = self.by_differences(values.len(), |moved| moved.accelerate().to_vec());
        self.out[..values.len()].copy_from_slice(&duals(&values, &slopes));
    }
}

impl Field<Dual> for DualField<'_, '_> {
    #[inline(always)]
    fn parts(&mut self) -> (&mut [Dual], &[Dual]) {
        (&mut self.frame, &self.out)
    }

    #[inline(never)]
    fn evaluate(&mut self, _: usize) {
        let body = &self.dynamics.instance().program().tape(Quantity::Accelerations).body;
        if self.dynamics.mode().pivots() || !self.dynamics.mode().stuck().is_empty() {
            return self.evaluate_indirectly();
        }
        accelerated(
            #[inline(always)]
            || body.run(&self.frame, &self.fixed, &mut self.slots, &mut self.out),
        );
    }
}

impl Column {
    fn advance(&mut self, field: &mut DualField, step: &Step, mut left: f64, tolerance: f64) -> Result<()> {
        let (mut stages, mut state) = (Stages::new(field.frame.layout()), duals(&step.from, &self.state));
        let (mut time, of_values) = (step.time, Scale::new(field.units, tolerance, None));
        for _ in 0..MOST_PARTS {
            if left <= 0.0 {
                self.state = state.iter().map(|dual| dual.slope).collect();
                return Ok(());
            }
            let length = self.length.min(left);
            accelerated(
                #[inline(always)]
                || {
                    stages.begin(field, Dual::splat(time), &state);
                    stages.advance(field, Dual::splat(time), Dual::splat(length), &state);
                },
            );
            let (values, slopes): (Vec<f64>, Vec<f64>) =
                field.frame.state().iter().map(|end| (end.value, end.slope)).unzip();
            let extent = largest_in_units(&slopes, field.units).max(1e-2 * self.usual);
            let of_slopes =
                Scale::new(&field.units.iter().map(|unit| unit * extent).collect::<Vec<_>>(), tolerance, None);
            let (error, factor) = stages.map(|dual| dual.slope).judge(length, &slopes, &slopes, &of_slopes);
            let (other_error, other_factor) = stages.map(|dual| dual.value).judge(length, &values, &values, &of_values);
            // At a root of the forces no part is short enough, and what lies within the rounding of the time does not count.
            let is_shortest = length <= 16.0 * ROUNDING * (time.abs() + step.length);
            if error.max(other_error) < 1.0 || is_shortest {
                if slopes.iter().all(|slope| slope.is_finite()) {
                    state.copy_from_slice(field.frame.state());
                } else if left > 1e3 * length {
                    break;
                }
                (time, left) = (time + length, left - length);
            }
            let next = (length * factor.min(other_factor)).max(8.0 * ROUNDING * (time.abs() + step.length));
            self.length = if left <= 0.0 && length < self.length { self.length.max(next) } else { next };
        }
        Err(Fault::failed("the motion has no derivatives here"))
    }
}

impl Variations {
    /// One for each column of `directions`.
    pub fn new(dynamics: &Dynamics, directions: &DMatrix<f64>, units: &[f64]) -> Box<Variations> {
        let parameters = vec![0.0; dynamics.instance().values().len()];
        let column = |state: Vec<f64>| Column {
            state,
            parameters: parameters.clone(),
            length: f64::INFINITY,
            ..Column::default()
        };
        let columns = directions.column_iter().map(|own| column(own.iter().copied().collect())).collect();
        Box::new(Variations { columns, units: units.into() })
    }

    /// Its sizes will be those of the run.
    pub fn empty(dynamics: &Dynamics) -> Box<Variations> {
        let mut variations = Variations { columns: Vec::new(), units: vec![0.0; dynamics.layout().state().len()] };
        variations.resize(dynamics.frame().state().iter().map(|value| value.abs()).collect());
        Box::new(variations)
    }

    /// A direction of the state, the parameters and the inputs, which changes its own value by this share.
    pub fn add(&mut self, name: &str, slopes: &[f64], parameters: usize, usual: f64) {
        let (state, rest) = slopes.split_at(self.units.len());
        let (name, [parameters, inputs]) = (name.into(), [&rest[..parameters], &rest[parameters..]].map(Vec::from));
        self.columns.push(Column {
            name,
            usual,
            state: state.into(),
            parameters,
            inputs,
            delay: 0.0,
            length: f64::INFINITY,
        });
    }

    /// An entry without a size takes that of the others.
    fn resize(&mut self, sizes: Vec<f64>) {
        let most = Some(largest(&sizes)).filter(|most| most.is_normal()).unwrap_or(1.0);
        self.units = sizes.into_iter().map(|size| if size > 1e-12 * most { size } else { most }).collect();
    }

    /// Takes the sizes of a run, unless they were given.
    pub fn follow_scale(&mut self, scale: &Scale, step: &Step) {
        if self.columns.iter().any(|column| !column.name.is_empty()) {
            self.resize(scale.sizes().iter().zip(&step.to).map(|(size, end)| size.max(end.abs())).collect());
        }
    }

    /// The inputs have been given values that follow nothing.
    pub fn hold_inputs(&mut self) {
        self.columns.iter_mut().for_each(|column| column.inputs.clear());
    }

    /// Of each name, the derivatives of the time, the state and the outputs. `is_delayed` says that the time is that of a stop.
    pub fn sensitivities(&self, dynamics: &mut Dynamics, is_delayed: bool) -> Vec<(String, Vec<f64>)> {
        let own = |column: &Column| {
            let (delay, mut values) = (if is_delayed { column.delay } else { 0.0 }, Vec::new());
            values.extend([delay].iter().chain(&column.state));
            if !dynamics.description().outputs.is_empty() {
                let mut field = DualField::new(dynamics, column, &self.units);
                field.frame.set_time(Dual { slope: delay, ..field.frame.time() });
                values.extend(field.observe(Quantity::Outputs).iter().map(|dual| dual.slope));
            }
            (column.name.clone(), values)
        };
        self.columns.iter().map(own).collect()
    }

    /// What has become of the directions.
    pub fn matrix(&self) -> DMatrix<f64> {
        DMatrix::from_fn(self.units.len(), self.columns.len(), |i, j| self.columns[j].state[i])
    }

    /// Over so much of a step.
    pub fn advance(&mut self, dynamics: &mut Dynamics, step: &Step, length: f64, tolerance: f64) -> Result<()> {
        let is_exact = !dynamics.mode().pivots() && dynamics.mode().stuck().is_empty();
        let tolerance = tolerance.max(if is_exact { 1e-14 } else { 1e-10 });
        for column in &mut self.columns {
            let mut field = DualField::new(dynamics, column, &self.units);
            column.advance(&mut field, step, length, tolerance)?;
        }
        Ok(())
    }

    /// Finds how much later each neighbouring motion crosses this guard.
    pub fn find_delays(&mut self, dynamics: &mut Dynamics, guard: Guard) {
        // No force jumps where a motion stops sliding.
        let is_gentle = matches!(guard, Guard::Kink(kink) if dynamics.mode().kink(kink) == KinkMode::Stuck);
        dynamics.accelerate();
        let parameters = vec![0.0; dynamics.instance().values().len()];
        let along =
            Column { state: dynamics.frame().state_rates().collect(), parameters, delay: 1.0, ..Column::default() };
        let mut field = DualField::new(dynamics, &along, &self.units);
        field.frame.set_time(Dual { slope: 1.0, ..field.frame.time() });
        let rate = field.guard(guard);
        for column in &mut self.columns {
            let delay = -DualField::new(dynamics, column, &self.units).guard(guard) / rate;
            column.delay = if delay.is_finite() && !is_gentle { delay } else { 0.0 };
        }
    }

    /// Carries each along the motion at the frame, by its delay: forth for a `sense` of 1, and back for −1.
    pub fn shift(&mut self, dynamics: &mut Dynamics, sense: f64) {
        dynamics.accelerate();
        for Column { state, delay, .. } in &mut self.columns {
            state
                .iter_mut()
                .zip(dynamics.frame().state_rates())
                .for_each(|(entry, rate)| *entry += sense * *delay * rate);
        }
    }

    fn delayed<'f, 'a>(dynamics: &'f mut Dynamics<'a>, column: &Column, units: &'f [f64]) -> DualField<'f, 'a> {
        let mut field = DualField::new(dynamics, column, units);
        field.frame.set_time(Dual { slope: column.delay, ..field.frame.time() });
        field
    }

    /// The derivatives of what these actions set at the frame, for each column.
    pub fn of_actions(&self, dynamics: &mut Dynamics) -> Vec<Vec<Dual>> {
        self.columns
            .iter()
            .map(|column| Self::delayed(dynamics, column, &self.units).observe(Quantity::Actions))
            .collect()
    }

    pub fn act(&mut self, actions: &[(ActionInfo, f64)], derivatives: Vec<Vec<Dual>>) {
        for (column, values) in self.columns.iter_mut().zip(derivatives) {
            for (ActionInfo { target, output, .. }, _) in actions {
                match *target {
                    Target::State(entry) => column.state[entry] = values[*output].slope,
                    Target::Parameter(parameter) => column.parameters[parameter] = values[*output].slope,
                }
            }
        }
    }

    /// Through a jump of the velocities at the frame, which is a sequence of solutions and has no tape.
    pub fn jump(&mut self, dynamics: &mut Dynamics, mut jump: impl FnMut(&mut Dynamics) -> Result<()>) {
        let velocities = dynamics.layout().velocities();
        for column in &mut self.columns {
            let after = Self::delayed(dynamics, column, &self.units).by_differences(velocities.len(), |moved| {
                jump(moved).map_or(vec![f64::NAN; velocities.len()], |()| moved.frame().velocities().into())
            });
            column.state[velocities.clone()].copy_from_slice(&after);
        }
    }
}
