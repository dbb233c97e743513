//! What every system can do, whether it comes from the macro or from a file.

use crate::analysis::{check_motion_claims, verify};
use crate::dynamics::{Dynamics, largest};
use crate::kernel::Kernel;
use crate::{Error, Instance, Matrix, MotionVerdict, Result, Simulation, State, Verification};
use lagrange_tape::Quantity;

#[doc(hidden)]
pub trait Sealed {}

/// A mechanical system with values for its parameters: what `lagrangian!` makes, and a `Model`.
///
/// Only those implement it. Slices of coordinates `q` and velocities `v` are in the order of
/// [`coordinates`](System::coordinates), and inputs have their defaults unless a method says otherwise.
pub trait System: Sealed {
    #[doc(hidden)]
    fn instance(&self) -> Instance;

    /// The ASCII names of the coordinates, in order.
    fn coordinates(&self) -> Vec<String> {
        self.instance().description().coordinates.clone()
    }

    /// The ASCII names and the values of the parameters, in order. One without a value is not a number.
    fn parameters(&self) -> Vec<(String, f64)> {
        let instance = self.instance();
        instance.description().parameters.iter().cloned().zip(instance.parameters.iter().copied()).collect()
    }

    /// The equations of motion and the constraints, one to a line, in the model language.
    fn equations(&self) -> String {
        let [text, _] = self.instance().program.compiled.equations();
        text
    }

    /// The same as [`equations`](System::equations), in LaTeX.
    fn equations_latex(&self) -> String {
        let [_, latex] = self.instance().program.compiled.equations();
        latex
    }

    /// Begins to set up a run, from the model's `initial`.
    fn simulate<'a>(&self) -> Simulation<'a> {
        Simulation::new(self.instance())
    }

    /// The system at this time and state, which must meet the constraints.
    fn state(&self, t: f64, q: &[f64], v: &[f64]) -> Result<State> {
        self.simulate().start_time(t).start(q, v).initial_state()
    }

    /// The accelerations at a state. For many states, an [`evaluator`](System::evaluator) is far quicker.
    fn accelerations(&self, t: f64, q: &[f64], v: &[f64]) -> Result<Vec<f64>> {
        Ok(self.state(t, q, v)?.accelerations().into())
    }

    /// The multipliers of the constraints at a state.
    fn multipliers(&self, t: f64, q: &[f64], v: &[f64]) -> Result<Vec<f64>> {
        Ok(self.state(t, q, v)?.multipliers().into())
    }

    /// Σ q̇ ∂L/∂q̇ − L at a state.
    fn energy(&self, t: f64, q: &[f64], v: &[f64]) -> Result<f64> {
        Ok(Evaluator::at(self.instance(), t, q, v)?.get(Quantity::Energy)[0])
    }

    /// ∂²L/∂q̇² at a state.
    fn mass_matrix(&self, t: f64, q: &[f64], v: &[f64]) -> Result<Matrix> {
        let n = q.len();
        Ok(Matrix::new(
            &Evaluator::at(self.instance(), t, q, v)?.jacobian(Quantity::Momenta, n..2 * n).rows(0, n).into(),
        ))
    }

    /// Computes accelerations in an inner loop: it has done the work on the parameters once.
    fn evaluator(&self) -> Result<Evaluator> {
        Evaluator::new(self.instance())
    }

    /// Holds the system against a derivation by hand, at scattered states and along the motion from `initial`.
    ///
    /// `by_hand` takes `t`, `q` and `v`, and gives the accelerations, perhaps followed by the multipliers. One-sided
    /// constraints count as held. A disagreement is an error that names the coordinate and the worst state.
    fn verify<A: AsRef<[f64]>>(&self, by_hand: impl Fn(f64, &[f64], &[f64]) -> A) -> Result<Verification>
    where
        Self: Sized,
    {
        verify(self.instance(), &|t, q, v| by_hand(t, q, v).as_ref().into())
    }

    /// Integrates to check the claims `along motion` and `at` an event, which the compiler cannot. The first that is
    /// not confirmed is the error.
    fn check_motion_claims(&self) -> Result<()> {
        let instance = self.instance();
        let verdicts = check_motion_claims(&instance);
        verdicts.iter().zip(&instance.description().claims).try_for_each(|(verdict, claim)| match verdict {
            MotionVerdict::Agrees { .. } => Ok(()),
            MotionVerdict::Undecided(reason) => {
                Err(Error::failed(format!("this claim is undecided: {reason}")).at(&claim.place))
            }
            MotionVerdict::Wrong { state, left, right, .. } => {
                let (time, left, right) =
                    (crate::short(state.time(), 6), crate::short(*left, 9), crate::short(*right, 9));
                Err(Error::failed(format!(
                    "this claim is wrong: at t = {time} the left side is {left} and the right side {right}"
                ))
                .at(&claim.place))
            }
        })
    }

    #[doc(hidden)]
    fn motion_verdicts(&self) -> Vec<MotionVerdict> {
        check_motion_claims(&self.instance())
    }
}

/// Computes a system's accelerations quickly, and as a rule without allocating. See [`System::evaluator`].
pub struct Evaluator {
    dynamics: Dynamics<'static>,
    kernel: Kernel<f64>,
    /// Whether the mode is the same at every state.
    smooth: bool,
}

impl Evaluator {
    fn new(instance: Instance) -> Result<Evaluator> {
        instance.check()?;
        let kernel = Kernel::new(instance.program.routine(Quantity::Accelerations), &instance.parameters);
        let mut dynamics = Dynamics::new(instance);
        let smooth = dynamics.layout.kinks == 0 && dynamics.one_sided().is_empty();
        dynamics.frame[dynamics.layout.masks()].fill(crate::dynamics::ACTIVE);
        Ok(Evaluator { dynamics, kernel, smooth })
    }

    /// A frame at any state, on the constraints or not.
    fn at(instance: Instance, t: f64, q: &[f64], v: &[f64]) -> Result<Dynamics<'static>> {
        instance.check()?;
        check_lengths(instance.program.layout.n, [q.len(), v.len()])?;
        let mut dynamics = Dynamics::new(instance);
        dynamics.place(t, &[q, v].concat());
        dynamics.settle_kinks();
        Ok(dynamics)
    }

    /// Sets the inputs from now on.
    pub fn set_inputs(&mut self, inputs: &[f64]) -> Result<()> {
        self.dynamics.set_inputs(inputs)
    }

    /// Writes the accelerations at a state into `out`.
    ///
    /// For speed, this trusts the state to meet the constraints, and notices a singular mass matrix only by a result
    /// that is not finite. [`System::accelerations`] checks both.
    #[inline]
    pub fn accelerations(&mut self, t: f64, q: &[f64], v: &[f64], out: &mut [f64]) -> Result<()> {
        let (n, frame) = (self.dynamics.layout.n, &mut self.dynamics.frame[..]);
        if q.len() != n || v.len() != n || out.len() != n {
            return check_lengths(n, [q.len(), v.len(), out.len()]);
        }
        let (positions, velocities) = frame[..2 * n].split_at_mut(n);
        // `black_box` keeps these short loops from becoming calls of `memcpy`, whose wide stores stall the kernel's loads.
        for ((position, velocity), (&q, &v)) in positions.iter_mut().zip(velocities).zip(q.iter().zip(v)) {
            (*position, *velocity) = (q, v);
            std::hint::black_box(());
        }
        frame[2 * n] = t;
        let results = self.kernel.call(frame);
        let mut nan_unless_finite = 0.0;
        for (target, &result) in out.iter_mut().zip(results) {
            *target = result;
            nan_unless_finite += result * 0.0;
            std::hint::black_box(());
        }
        let healthy = results.len() == n || results[results.len() - 1] > 1e-9;
        if nan_unless_finite == 0.0 && healthy && self.smooth { Ok(()) } else { self.with_mode(out) }
    }

    #[cold]
    fn with_mode(&mut self, out: &mut [f64]) -> Result<()> {
        let dynamics = &mut self.dynamics;
        dynamics.settle_kinks();
        let plain = dynamics.layout.rows == 0 && largest(dynamics.accelerate()).is_finite();
        let settled = if plain { Ok(()) } else { dynamics.settle() };
        out.copy_from_slice(&dynamics.frame[dynamics.layout.unknowns()][..out.len()]);
        dynamics.frame[dynamics.layout.masks()].fill(crate::dynamics::ACTIVE);
        settled
    }
}

#[cold]
pub fn check_lengths<const K: usize>(n: usize, lengths: [usize; K]) -> Result<()> {
    let wrong = lengths.into_iter().find(|&length| length != n);
    wrong.map_or(Ok(()), |length| {
        Err(Error::input(format!("the system has {n} coordinates, but a slice of {length} was given")))
    })
}

impl Dynamics<'_> {
    pub fn set_inputs(&mut self, inputs: &[f64]) -> Result<()> {
        if inputs.len() != self.layout.inputs {
            return Err(Error::input(format!(
                "the system has {} inputs, but {} were given",
                self.layout.inputs,
                inputs.len()
            )));
        }
        self.control = None;
        self.frame[self.layout.inputs()].copy_from_slice(inputs);
        Ok(())
    }
}

impl Sealed for Instance {}

/// What the macro gives as an expression.
impl System for Instance {
    fn instance(&self) -> Instance {
        self.clone()
    }
}
