//! Linear models, with the names of their rows and columns.

use super::{Named, complex, number};
use crate::text::{aligned, short};
use crate::{Axis, Error, Linearization, Matrix, Simulation, System};
use std::fmt;

const MOST_FREQUENCIES: u64 = 100_000;

/// What `lagrange linearize` finds: a [`Linearization`] by its names. It prints as tables.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct StateSpace {
    /// Where the derivatives are taken.
    pub state: Named,
    /// These show whether that state is at rest.
    pub accelerations: Named,
    /// The names of the state's entries.
    pub states: Vec<String>,
    /// The names of the inputs.
    pub inputs: Vec<String>,
    /// The names of the outputs.
    pub outputs: Vec<String>,
    /// The state's rate by the state.
    #[cfg_attr(feature = "serde", serde(rename = "A", serialize_with = "by_rows"))]
    pub a: Matrix,
    /// The state's rate by the inputs.
    #[cfg_attr(feature = "serde", serde(rename = "B", serialize_with = "by_rows"))]
    pub b: Matrix,
    /// The outputs by the state.
    #[cfg_attr(feature = "serde", serde(rename = "C", serialize_with = "by_rows"))]
    pub c: Matrix,
    /// The outputs by the inputs.
    #[cfg_attr(feature = "serde", serde(rename = "D", serialize_with = "by_rows"))]
    pub d: Matrix,
    /// Those of the motion that the constraints allow, as `[re, im]`.
    pub eigenvalues: Vec<[f64; 2]>,
    /// At each frequency that was asked for.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Vec::is_empty"))]
    pub response: Vec<Response>,
    /// Why this may not tell how the system behaves.
    pub warnings: Vec<String>,
}

/// How each output follows each input that swings, once all else has died away. The matrices are shaped like D.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Response {
    /// In rad/s.
    pub frequency: f64,
    /// The ratio of the amplitudes.
    #[cfg_attr(feature = "serde", serde(serialize_with = "by_rows"))]
    pub gain: Matrix,
    /// By how many radians the output leads, in (−π, π].
    #[cfg_attr(feature = "serde", serde(serialize_with = "by_rows"))]
    pub phase: Matrix,
}

/// What `lagrange modes` finds: [`Modes`](crate::Modes) by their names. It prints as tables.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Equilibrium {
    /// The linear model there.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub linear: StateSpace,
    /// Its state.
    pub equilibrium: Named,
    /// The values that were found for the [`free`](Simulation::free) inputs and parameters.
    pub free: Named,
    /// Whether no small displacement grows, if that can be told.
    pub stable: Option<bool>,
    /// In rad/s and ascending, of the modes that oscillate.
    pub frequencies: Vec<f64>,
    /// For each frequency, the coordinates' amplitudes.
    pub shapes: Vec<Vec<f64>>,
}

#[cfg(feature = "serde")]
fn by_rows<S: serde::Serializer>(matrix: &Matrix, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(matrix.iter_rows())
}

impl StateSpace {
    /// At the start of a simulation, which need not be an equilibrium.
    pub fn of(simulation: &Simulation) -> Result<StateSpace, Error> {
        Ok(StateSpace::named(simulation.linearize()?))
    }

    /// The same with the response at these frequencies.
    pub fn with_response(simulation: &Simulation, frequencies: &Axis) -> Result<StateSpace, Error> {
        let system = simulation.instance();
        if system.inputs().is_empty() || system.outputs().is_empty() {
            return Err(Error::input(
                "a response needs an input and an output, as in `inputs { u }, force x = u, output y = x`",
            ));
        }
        if frequencies.count() > MOST_FREQUENCIES {
            return Err(Error::too_large(format!("a response passes the limit of {MOST_FREQUENCIES} frequencies")));
        }
        if !frequencies.values().all(|frequency| frequency >= 0.0 && frequency.is_finite()) {
            return Err(Error::input("a frequency must be finite, and not negative"));
        }
        let mut linear = simulation.linearize()?;
        let at = |frequency: f64| {
            let [gain, phase] = linear.response(frequency);
            Response { frequency, gain, phase }
        };
        let response = frequencies.values().map(at).collect();
        if linear.eigenvalues.first().is_some_and(|&[re, im]| re > 1e-7 * im.abs()) {
            linear.warnings.push("the linear model is unstable, so no run settles into this response".into());
        }
        Ok(StateSpace { response, ..StateSpace::named(linear) })
    }

    /// The columns and rows of the response: `frequency`, and then `gain_y_u` and `phase_y_u` for each output and input.
    pub fn response_table(&self) -> (Vec<String>, Vec<Vec<f64>>) {
        let pairs =
            self.outputs.iter().flat_map(|output| self.inputs.iter().map(move |input| format!("{output}_{input}")));
        let names = pairs.flat_map(|pair| [format!("gain_{pair}"), format!("phase_{pair}")]);
        let row = |Response { frequency, gain, phase }: &Response| {
            let both = gain.as_slice().iter().zip(phase.as_slice()).flat_map(|(&gain, &phase)| [gain, phase]);
            [*frequency].into_iter().chain(both).collect()
        };
        (["frequency".into()].into_iter().chain(names).collect(), self.response.iter().map(row).collect())
    }

    fn named(linear: Linearization) -> StateSpace {
        let system = linear.state.instance();
        StateSpace {
            state: Named::numbers(system.state_names(), linear.state.values()),
            accelerations: Named::numbers(system.coordinates(), linear.state.accelerations()),
            states: system.state_names(),
            inputs: system.inputs(),
            outputs: system.outputs(),
            a: linear.a,
            b: linear.b,
            c: linear.c,
            d: linear.d,
            eigenvalues: linear.eigenvalues,
            response: Vec::new(),
            warnings: linear.warnings,
        }
    }
}

impl Equilibrium {
    /// The one that is nearest the start of a simulation.
    pub fn of(simulation: &Simulation) -> Result<Equilibrium, Error> {
        let modes = simulation.modes()?;
        let linear = StateSpace::named(modes.linearization);
        Ok(Equilibrium {
            equilibrium: linear.state.clone(),
            free: modes.free.into_iter().collect(),
            linear,
            stable: modes.decided.then_some(modes.stable),
            frequencies: modes.frequencies,
            shapes: modes.shapes,
        })
    }
}

fn labelled<'a>(corner: &str, columns: &[String], rows: impl Iterator<Item = (String, &'a [f64])>) -> String {
    let header = [corner.to_owned()].into_iter().chain(columns.iter().cloned()).collect();
    let row = |(name, values): (String, &[f64])| {
        [name].into_iter().chain(values.iter().map(|&value| short(value, 6))).collect()
    };
    aligned(&[header].into_iter().chain(rows.map(row)).collect::<Vec<_>>())
}

fn write_eigenvalues(f: &mut fmt::Formatter, eigenvalues: &[[f64; 2]]) -> fmt::Result {
    if eigenvalues.is_empty() {
        return writeln!(f, "the constraints allow no motion here");
    }
    let (zeros, others): (Vec<[f64; 2]>, Vec<[f64; 2]>) = eigenvalues.iter().partition(|&&root| root == [0.0; 2]);
    let written = others.into_iter().filter(|root| root[1] >= 0.0).map(complex);
    let zeros = match zeros.len() {
        0 => None,
        1 => Some("0".into()),
        count => Some(format!("0 ({count} times)")),
    };
    writeln!(f, "eigenvalues: {}", written.chain(zeros).collect::<Vec<_>>().join(", "))
}

impl fmt::Display for StateSpace {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let blocks = [
            ("A", &self.a, &self.states, &self.states),
            ("B", &self.b, &self.states, &self.inputs),
            ("C", &self.c, &self.outputs, &self.states),
            ("D", &self.d, &self.outputs, &self.inputs),
        ];
        for (name, matrix, rows, columns) in blocks.into_iter().filter(|block| !block.1.as_slice().is_empty()) {
            writeln!(f, "{}", labelled(name, columns, rows.iter().cloned().zip(matrix.iter_rows())))?;
        }
        write_eigenvalues(f, &self.eigenvalues)?;
        if self.response.is_empty() {
            return Ok(());
        }
        let (columns, rows) = self.response_table();
        write!(f, "\n{}", labelled("rad/s", &columns[1..], rows.iter().map(|row| (short(row[0], 7), &row[1..]))))
    }
}

impl fmt::Display for Equilibrium {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let coordinates = self.linear.accelerations.names();
        let stated = |(name, &value): (&str, &f64)| format!("{name} = {}", number(value));
        let (place, rest) =
            (self.equilibrium.iter().take(coordinates.len()), self.equilibrium.iter().skip(coordinates.len()));
        let rates: Vec<_> = rest.take(coordinates.len()).filter(|entry| *entry.1 != 0.0).collect();
        let kind = match (self.stable, rates.is_empty()) {
            (Some(stable), _) => {
                if stable {
                    "stable"
                } else {
                    "unstable"
                }
            }
            (None, is_at_rest) => {
                if is_at_rest {
                    "an"
                } else {
                    "a"
                }
            }
        };
        let what = if rates.is_empty() { "equilibrium" } else { "steady motion" };
        writeln!(f, "{kind} {what} at {}", place.chain(rates).map(stated).collect::<Vec<_>>().join(", "))?;
        if !self.free.values().is_empty() {
            writeln!(f, "held by {}", self.free.iter().map(stated).collect::<Vec<_>>().join(", "))?;
        }
        write_eigenvalues(f, &self.linear.eigenvalues)?;
        if self.frequencies.is_empty() {
            return Ok(());
        }
        let rows = self.frequencies.iter().zip(&self.shapes).map(|(&rate, shape)| (short(rate, 7), &shape[..]));
        write!(f, "\nmodes without damping:\n{}", labelled("rad/s", coordinates, rows))
    }
}
