//! What every system can do, whether it comes from the macro or from a file.

use super::{Error, Evaluator, Result, Simulation};
use crate::analysis::{Verification, check_motion_claims, verify};
use crate::backend::Instance;
use crate::dynamics::{Digits, State};
use crate::fault::ErrorKind;
use crate::linear::Matrix;
use crate::scale::largest;
use lagrange_tape::{Evidence, Quantity, short};

#[doc(hidden)]
pub trait Sealed {}

/// A mechanical system with values for its parameters: what `lagrangian!` makes, and a `Model`.
///
/// Only those implement it. Slices of coordinates `q` and velocities `v` are in the order of
/// [`coordinates`](System::coordinates), and first-order [`states`](System::states) follow the velocities in `v`.
/// Inputs have their defaults unless a method says otherwise.
///
/// ```
/// use lagrangian::{System, lagrangian};
///
/// let (m, k) = (2.0, 8.0);
/// let spring = lagrangian! { T = m/2*dot(x)^2, V = k/2*x^2 };
/// assert_eq!(spring.equations(), "ddot(x) = -k*x/m");
/// assert_eq!(spring.energy(0.0, &[1.0], &[1.0])?, 5.0);
/// spring.verify(|_t, q, _v| [-k / m * q[0]])?;
/// # Ok::<(), lagrangian::Error>(())
/// ```
pub trait System: Sealed {
    #[doc(hidden)]
    fn instance(&self) -> Instance;

    /// The ASCII names of the coordinates, in order.
    fn coordinates(&self) -> Vec<String> {
        self.instance().description().coordinates.clone()
    }

    /// The ASCII name of what derivatives are taken by: `t`, or the model's `independent` variable.
    fn independent(&self) -> String {
        self.instance().description().time().into()
    }

    /// The ASCII names of the first-order states, in order.
    fn states(&self) -> Vec<String> {
        self.instance().description().states.clone()
    }

    /// The ASCII names and the values of the parameters, in order. One without a value is not a number.
    fn parameters(&self) -> Vec<(String, f64)> {
        let instance = self.instance();
        instance.description().parameters.iter().cloned().zip(instance.values().iter().copied()).collect()
    }

    /// The ASCII names of the inputs, in order.
    fn inputs(&self) -> Vec<String> {
        self.instance().description().inputs.clone()
    }

    /// The ASCII names of the outputs, in order.
    fn outputs(&self) -> Vec<String> {
        self.instance().description().outputs.clone()
    }

    /// The names of a state's [`values`](State::values): the coordinates, their velocities as `theta_dot`, and the
    /// first-order states.
    fn state_names(&self) -> Vec<String> {
        self.instance().description().state_columns()
    }

    /// The columns of a motion's table: `t`, the state, the multipliers, the outputs and `energy`.
    fn columns(&self) -> Vec<String> {
        let instance = self.instance();
        let outputs = self.outputs().iter().map(|name| instance.description().column(name)).collect();
        [vec!["t".into()], self.state_names(), self.multiplier_names(), outputs, vec!["energy".into()]].concat()
    }

    /// The name of each scalar constraint, in the order of the multipliers.
    fn constraints(&self) -> Vec<String> {
        self.instance().description().rows.iter().map(|row| row.name.clone()).collect()
    }

    /// The name of each friction, in order.
    fn frictions(&self) -> Vec<String> {
        self.instance().description().frictions.iter().map(|friction| friction.name.clone()).collect()
    }

    /// `lambda1`, `lambda2` and so on.
    fn multiplier_names(&self) -> Vec<String> {
        (1..=self.instance().description().rows.len()).map(|k| format!("lambda{k}")).collect()
    }

    /// The names of the events and stops, in order.
    fn events(&self) -> Vec<String> {
        self.instance().description().listed_events().map(|event| event.name.clone()).collect()
    }

    /// The ASCII names of the measures, in order.
    fn measures(&self) -> Vec<String> {
        self.instance().description().measures.iter().map(|measure| measure.name.clone()).collect()
    }

    /// The functions that are left arbitrary. A system that has any cannot be run.
    fn functions(&self) -> Vec<String> {
        self.instance().description().functions.clone()
    }

    /// The time at which a run begins, unless it is given another.
    fn start_time(&self) -> f64 {
        self.instance().description().start_time
    }

    /// The equations of motion and the constraints, one to a line, in the model language.
    ///
    /// They are simplified for parameters with the signs of their defaults, and positive ones where there is none.
    fn equations(&self) -> String {
        let [text, _] = self.instance().program().equations();
        text
    }

    /// The same as [`equations`](System::equations), in LaTeX.
    fn equations_latex(&self) -> String {
        let [_, latex] = self.instance().program().equations();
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
        let energy = Evaluator::at(self.instance(), t, q, v)?.get_checked(Quantity::Energy)[0];
        if energy.is_finite() { Ok(energy) } else { Err(Error::failed("the energy is not finite at this state")) }
    }

    /// ∂²L/∂q̇² at a state.
    fn mass_matrix(&self, t: f64, q: &[f64], v: &[f64]) -> Result<Matrix> {
        let mut dynamics = Evaluator::at(self.instance(), t, q, v)?;
        dynamics.set_digits(Digits::Checked);
        let velocities = dynamics.layout().velocities();
        let mass =
            if dynamics.carried().is_empty() { dynamics.mass_matrix() } else { dynamics.following(velocities)? };
        let mass = Matrix::new(&mass);
        if largest(mass.as_slice()).is_finite() {
            Ok(mass)
        } else {
            Err(Error::failed("the mass matrix is not finite at this state"))
        }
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
        match verify(self.instance(), &|t, q, v| by_hand(t, q, v).as_ref().into())? {
            (verification, None) => Ok(verification),
            (verification, Some(fault)) => Err(Error::from(fault).with_verification(verification)),
        }
    }

    /// Integrates to check the claims `along motion` and `at` an event, which the compiler cannot. The first that is
    /// not confirmed is the error.
    fn check_motion_claims(&self) -> Result<()> {
        let instance = self.instance();
        let verdicts = check_motion_claims(&instance);
        verdicts.iter().zip(&instance.description().claims).try_for_each(|(verdict, claim)| match verdict {
            Evidence::Agrees { .. } => Ok(()),
            Evidence::Blurred(_) => {
                Err(Error::new(ErrorKind::Unconfirmed, format!("this claim is undecided: {}", Evidence::BLURRED))
                    .at(&claim.place))
            }
            Evidence::Undecided(reason) => {
                Err(Error::new(ErrorKind::Unconfirmed, format!("this claim is undecided: {reason}")).at(&claim.place))
            }
            Evidence::Wrong { frame, sides: [left, right], .. } => {
                let (time, left, right) =
                    (short(frame[instance.layout().time()], 6), short(*left, 9), short(*right, 9));
                let t = instance.description().time();
                Err(Error::new(
                    ErrorKind::Unconfirmed,
                    format!("this claim is wrong: at {t} = {time} the left side is {left} and the right side {right}"),
                )
                .at(&claim.place))
            }
        })
    }
}

impl Sealed for Instance {}

impl System for Instance {
    fn instance(&self) -> Instance {
        self.clone()
    }
}

impl<S: System + ?Sized> Sealed for &S {}

impl<S: System + ?Sized> System for &S {
    fn instance(&self) -> Instance {
        S::instance(self)
    }
}

impl<S: System + ?Sized> Sealed for Box<S> {}

impl<S: System + ?Sized> System for Box<S> {
    fn instance(&self) -> Instance {
        S::instance(self)
    }
}
