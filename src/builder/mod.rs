//! Models that are built from expressions, without text.
//!
//! The builder only records `steps`. `names` gives each symbol a name that the language can read, and `assembly` turns
//! the steps into a mechanism.

mod assembly;
mod names;
mod steps;

pub(crate) use steps::Steps;

use crate::{Error, Function, Model};
use std::hash::{DefaultHasher, Hash, Hasher};
use steps::{Constraint, Force, Kind, Step};

/// An expression of the [`Builder`] that made it. It may be used any number of times, and costs only once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Expression {
    position: usize,
    /// Of all that its builder had made up to it, by which another builder knows it for a stranger.
    digest: u64,
}

/// Makes a [`Model`] from expressions, for a program that has its own. A mistake is reported by [`Builder::build`].
///
/// ```
/// use lagrangian::{Builder, Function, System};
///
/// let mut builder = Builder::new();
/// let (angle, pull) = (builder.coordinate(r"\theta_1"), builder.parameter("g"));
/// let (half, spin) = (builder.number("1/2"), builder.rate(angle));
/// let kinetic = builder.product(&[half, spin, spin]);
/// let depth = builder.call(Function::Cos, &[angle]);
/// let work = builder.product(&[pull, depth]);
/// let lagrangian = builder.sum(&[kinetic, work]);
/// builder.lagrangian(lagrangian);
///
/// let pendulum = builder.build()?;
/// assert_eq!(pendulum.coordinates(), ["theta1"]);
/// pendulum.with_claims("ddot(theta1) = -g*sin(theta1)")?.check_claims()?;
/// # Ok::<(), lagrangian::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Builder {
    steps: Steps,
    /// One for each step.
    digests: Vec<u64>,
    has_stranger: bool,
}

impl Builder {
    /// Without any symbol.
    pub fn new() -> Builder {
        Builder::default()
    }

    fn push(&mut self, step: Step) -> Expression {
        let mut hasher = DefaultHasher::new();
        (self.digests.last(), &step).hash(&mut hasher);
        let expression = Expression { position: self.digests.len(), digest: hasher.finish() };
        self.steps.expressions.push(step);
        self.digests.push(expression.digest);
        expression
    }

    fn position(&mut self, expression: Expression) -> usize {
        self.has_stranger |= self.digests.get(expression.position) != Some(&expression.digest);
        expression.position
    }

    fn positions(&mut self, expressions: &[Expression]) -> Vec<usize> {
        expressions.iter().map(|&expression| self.position(expression)).collect()
    }

    /// A new coordinate. Here and below, any text will do as a name: see [`Builder::names`].
    pub fn coordinate(&mut self, name: &str) -> Expression {
        self.push(Step::Symbol(Kind::Coordinate, name.into()))
    }

    /// A new parameter, without a value.
    pub fn parameter(&mut self, name: &str) -> Expression {
        self.push(Step::Symbol(Kind::Parameter, name.into()))
    }

    /// A new input, which is 0 until it is set.
    pub fn input(&mut self, name: &str) -> Expression {
        self.push(Step::Symbol(Kind::Input, name.into()))
    }

    /// The time.
    pub fn time(&mut self) -> Expression {
        self.push(Step::Time)
    }

    /// The number π.
    pub fn pi(&mut self) -> Expression {
        self.push(Step::Pi)
    }

    /// A whole number.
    pub fn integer(&mut self, value: i64) -> Expression {
        self.number(&value.to_string())
    }

    /// An exact number of any length within the limit, in decimal digits: `-12`, `3/4` or `6.674e-11`.
    pub fn number(&mut self, digits: &str) -> Expression {
        self.push(Step::Number(digits.into()))
    }

    /// Exactly the shortest decimal that rounds to this value, so that `0.1` is a tenth.
    pub fn float(&mut self, value: f64) -> Expression {
        self.number(&format!("{value:e}"))
    }

    /// The sum of any number of terms.
    pub fn sum(&mut self, terms: &[Expression]) -> Expression {
        let terms = self.positions(terms);
        self.push(Step::Sum(terms))
    }

    /// The product of any number of factors.
    pub fn product(&mut self, factors: &[Expression]) -> Expression {
        let factors = self.positions(factors);
        self.push(Step::Product(factors))
    }

    /// A power. A quotient is a product with the power −1.
    pub fn power(&mut self, base: Expression, exponent: Expression) -> Expression {
        let step = Step::Power { base: self.position(base), exponent: self.position(exponent) };
        self.push(step)
    }

    /// A function of the language.
    pub fn call(&mut self, function: Function, arguments: &[Expression]) -> Expression {
        let arguments = self.positions(arguments);
        self.push(Step::Call(function, arguments))
    }

    /// `then` where the condition is above 0, and else `otherwise`. If the condition varies in a run, this is a kink like
    /// that of `max`. Both sides should be defined everywhere, but for roots of the condition itself.
    pub fn if_positive(&mut self, condition: Expression, then: Expression, otherwise: Expression) -> Expression {
        let [condition, then, otherwise] = [condition, then, otherwise].map(|part| self.position(part));
        self.push(Step::IfPositive { condition, then, otherwise })
    }

    /// The total time derivative.
    pub fn rate(&mut self, of: Expression) -> Expression {
        let of = self.position(of);
        self.push(Step::Rate(of))
    }

    /// Sets the Lagrangian.
    pub fn lagrangian(&mut self, lagrangian: Expression) {
        self.steps.lagrangian = Some(self.position(lagrangian));
    }

    /// Adds a generalized force on a coordinate.
    pub fn force(&mut self, coordinate: Expression, force: Expression) {
        let force = Force { coordinate: self.position(coordinate), value: self.position(force) };
        self.steps.forces.push(force);
    }

    /// Adds the constraint `function = 0`, on positions or linear in velocities. Its force is its multiplier times the
    /// function's gradient.
    pub fn constraint(&mut self, function: Expression) {
        let function = self.position(function);
        self.steps.constraints.push(Constraint { function, one_sided: false });
    }

    /// Adds the constraint `function >= 0`, on positions.
    pub fn one_sided_constraint(&mut self, function: Expression) {
        let function = self.position(function);
        self.steps.constraints.push(Constraint { function, one_sided: true });
    }

    /// Each coordinate, parameter and input so far, with its name in the model.
    ///
    /// A name is kept if the language reads it as it stands, and it is the first of its spelling. That holds for `L` and
    /// `e` too, which then mean the symbol, as in a file that declares them; the Lagrangian is still `ℒ`. Otherwise the
    /// name is what the language would read, so `θ₁` and `\theta_1` are `theta1`. One that is taken gets a letter: so
    /// `t_a`, `sin_a`, `p_x_a` beside a coordinate `x`, and `lambda1_a` beside a constraint.
    pub fn names(&self) -> Vec<(Expression, String)> {
        let expression = |position: usize| Expression { position, digest: self.digests[position] };
        self.steps.symbols().map(|symbol| expression(symbol.position)).zip(self.steps.names()).collect()
    }

    /// Derives the model. [`Reader::build`](crate::Reader::build) does so with values and a start.
    pub fn build(&self) -> Result<Model, Error> {
        Model::reader().build(self)
    }

    pub(crate) fn steps(&self) -> Result<Steps, Error> {
        if self.has_stranger {
            return Err(Error::input("an expression comes from another builder"));
        }
        Ok(self.steps.clone())
    }
}
