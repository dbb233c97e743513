//! The runs of a sweep.

use crate::{Error, System, Variation};
use lagrange_sym::{suggestion, syntax};

const MOST_RUNS: u64 = 1 << 40;

#[derive(Clone, Debug, PartialEq)]
enum Values {
    Even { from: f64, to: f64, count: u64 },
    Logarithmic { from: f64, to: f64, count: u64 },
    Listed(Vec<f64>),
}

/// One direction of a [`Grid`]: values for a parameter, an input or an entry of the start.
///
/// It parses from `NAME=` and then its [values](Axis::parse).
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    name: String,
    values: Values,
}

impl Axis {
    /// Evenly spaced values, with both ends.
    pub fn even(name: &str, from: f64, to: f64, count: u64) -> Axis {
        Axis { name: name.into(), values: Values::Even { from, to, count } }
    }

    /// Values with even ratios, with both ends. Those must have one sign.
    pub fn logarithmic(name: &str, from: f64, to: f64, count: u64) -> Axis {
        Axis { name: name.into(), values: Values::Logarithmic { from, to, count } }
    }

    /// From `FROM:TO:COUNT`, `FROM:TO:COUNT:log` or a list such as `1,2,5`. Each value may be a constant expression.
    pub fn parse(name: &str, values: &str) -> Result<Axis, Error> {
        let number = |text: &str| crate::constant(text).map_err(|error| Error::input(error.message()));
        let (from, to, count, is_logarithmic) = match values.split(':').map(str::trim).collect::<Vec<_>>()[..] {
            [list] => {
                let mut depth = 0;
                let separates = |c: char| {
                    depth += i32::from("([".contains(c)) - i32::from(")]".contains(c));
                    c == ',' && depth == 0
                };
                return Ok(Axis::listed(name, list.split(separates).map(number).collect::<Result<Vec<f64>, _>>()?));
            }
            [from, to, count] => (number(from)?, number(to)?, count, false),
            [from, to, count, "log"] => (number(from)?, number(to)?, count, true),
            _ => return Err(Error::input("expected FROM:TO:COUNT, FROM:TO:COUNT:log, or a list such as 1,2,5")),
        };
        let count = count.parse().ok().filter(|&count| count > 0);
        let count = count.ok_or_else(|| Error::input("the count must be a whole number from 1 on"))?;
        match is_logarithmic {
            true if !(from.signum() * to > 0.0 && from != 0.0) => {
                Err(Error::input("the ends of a logarithmic range must have one sign, and not be 0"))
            }
            true => Ok(Axis::logarithmic(name, from, to, count)),
            false => Ok(Axis::even(name, from, to, count)),
        }
    }

    /// Any values.
    pub fn listed(name: &str, values: impl Into<Vec<f64>>) -> Axis {
        Axis { name: name.into(), values: Values::Listed(values.into()) }
    }

    /// What it varies. In a grid, that is the ASCII name, with `theta_dot` for a velocity.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many values it has.
    pub fn count(&self) -> u64 {
        match &self.values {
            Values::Even { count, .. } | Values::Logarithmic { count, .. } => *count,
            Values::Listed(values) => values.len() as u64,
        }
    }

    /// The value at this position, from 0. Past the last it is not a number.
    pub fn value(&self, position: u64) -> f64 {
        match self.values {
            _ if position >= self.count() => f64::NAN,
            Values::Listed(ref values) => values[position as usize],
            Values::Even { from, .. } | Values::Logarithmic { from, .. } if position == 0 => from,
            Values::Even { to, count, .. } | Values::Logarithmic { to, count, .. } if position + 1 == count => to,
            Values::Even { from, to, count } => {
                (from * (count - 1 - position) as f64 + to * position as f64) / (count - 1) as f64
            }
            // By powers of ten, so that whole ones come out exactly.
            Values::Logarithmic { from, to, count } => {
                let exponents = Axis::even("", from.abs().log10(), (to * from.signum()).log10(), count);
                from.signum() * 10f64.powf(exponents.value(position))
            }
        }
    }

    /// All, in order.
    pub fn values(&self) -> impl Iterator<Item = f64> {
        (0..self.count()).map(|position| self.value(position))
    }
}

impl std::str::FromStr for Axis {
    type Err = Error;
    fn from_str(text: &str) -> Result<Axis, Error> {
        let (name, values) =
            text.split_once('=').ok_or_else(|| Error::input("expected NAME=FROM:TO:COUNT, or NAME=1,2,5"))?;
        Axis::parse(name, values)
    }
}

/// Every combination of its axes' values, of which the last changes fastest. See [`Grid::run`].
#[derive(Clone, Debug)]
pub struct Grid {
    axes: Vec<Axis>,
    runs: u64,
    columns: Vec<String>,
    pub(crate) has_lyapunov: bool,
}

/// The ASCII name of a coordinate, a velocity, a first-order state, a parameter or an input, however it is written:
/// `theta1_dot` for `dot(theta[1])` or `θ̇₁`.
pub fn variable_name(system: &impl System, written: &str) -> Result<String, Error> {
    let instance = system.instance();
    let description = instance.description();
    let own = |name: &str| {
        let constant = description.parameters.iter().chain(&description.inputs).find(|other| *other == name).cloned();
        constant.or_else(|| Some(description.state_columns().swap_remove(description.state_entry(name)?)))
    };
    own(written).or_else(|| own(&syntax::ascii_name(written)?)).ok_or_else(|| {
        let name = syntax::ascii_name(written).unwrap_or(written.into());
        let states = description.state_columns();
        let close = suggestion(&name, description.parameters.iter().chain(&description.inputs).chain(&states));
        Error::input(format!("`{name}` is not a parameter, an input, a coordinate, a velocity or a state{close}"))
    })
}

/// The ASCII name of a measure, however it is written, if this is one.
pub fn measure_name(system: &impl System, written: &str) -> Option<String> {
    let ascii = syntax::ascii_name(written);
    system.measures().into_iter().find(|name| name == written || Some(name) == ascii.as_ref())
}

impl Grid {
    /// Refuses what the system cannot vary. Without axes, a grid has one run.
    pub fn new(system: &impl System, axes: impl IntoIterator<Item = Axis>) -> Result<Grid, Error> {
        let (states, instance) = (system.state_names(), system.instance());
        let column = |name: &String| instance.description().column(name);
        let mut grid = Grid { axes: Vec::new(), runs: 1, columns: vec!["run".into()], has_lyapunov: false };
        for Axis { name, values } in axes {
            let axis = Axis { name: variable_name(system, &name)?, values };
            let name = &axis.name;
            if grid.axes.iter().any(|other| other.name == *name) {
                return Err(Error::input(format!("`{name}` is varied twice")));
            }
            if axis.count() == 0 {
                return Err(Error::input(format!("`{name}` has no values")));
            }
            let runs = grid.runs.checked_mul(axis.count()).filter(|&runs| runs <= MOST_RUNS);
            grid.runs = runs.ok_or_else(|| Error::too_large("the sweep passes the limit of 2^40 runs"))?;
            grid.columns.push(if states.contains(name) {
                format!("{}_start", name.trim_end_matches('_'))
            } else {
                column(name)
            });
            grid.axes.push(axis);
        }
        let observed = [system.outputs(), system.measures()].concat();
        grid.columns.extend(["status".into(), "t".into()].into_iter().chain(states).chain(observed.iter().map(column)));
        Ok(grid)
    }

    /// Makes each run find its largest [Lyapunov exponent](crate::Simulation::lyapunov), for the further columns `lyapunov`
    /// and `lyapunov_uncertainty`.
    #[must_use]
    pub fn lyapunov(mut self) -> Grid {
        if !std::mem::replace(&mut self.has_lyapunov, true) {
            self.columns.extend(["lyapunov", "lyapunov_uncertainty"].map(String::from));
        }
        self
    }

    /// Its axes.
    pub fn axes(&self) -> &[Axis] {
        &self.axes
    }

    /// How many runs it has.
    pub fn runs(&self) -> u64 {
        self.runs
    }

    /// The columns of a sweep's table: `run`, one for each axis, `status`, `t`, the state, the outputs and the measures.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The runs of one of `count` consecutive blocks of like size. `index` counts from 0.
    pub fn shard(&self, index: u64, count: u64) -> std::ops::Range<u64> {
        let bound = |k: u64| (u128::from(self.runs) * u128::from(k.min(count)) / u128::from(count.max(1))) as u64;
        bound(index)..bound(index.saturating_add(1))
    }

    /// Each axis's value in this run.
    pub fn values(&self, mut run: u64) -> Vec<f64> {
        let mut values = vec![0.0; self.axes.len()];
        for (value, axis) in values.iter_mut().zip(&self.axes).rev() {
            *value = axis.value(run % axis.count());
            run /= axis.count();
        }
        values
    }

    /// This run, for an [`ensemble`](crate::Simulation::ensemble).
    pub fn variation(&self, run: u64) -> Variation {
        let varied = self.axes.iter().zip(self.values(run));
        varied.fold(Variation::new(), |variation, (axis, value)| variation.with(&axis.name, value))
    }
}
