//! Linear models, with the names of their rows and columns.

use super::{Named, number};
use crate::text::{aligned, short};
use crate::{Error, Linearization, Matrix, Simulation, System};
use std::fmt;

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
    /// Why this may not tell how the system behaves.
    pub warnings: Vec<String>,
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
    let written = others.into_iter().filter(|root| root[1] >= 0.0).map(|[re, im]| match (re, im) {
        (_, 0.0) => short(re, 7),
        (0.0, _) => format!("±{}i", short(im, 7)),
        _ => format!("{} ± {}i", short(re, 7), short(im, 7)),
    });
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
        write_eigenvalues(f, &self.eigenvalues)
    }
}

impl fmt::Display for Equilibrium {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let coordinates = self.linear.accelerations.names();
        let place = self.equilibrium.iter().take(coordinates.len()).map(|(name, &q)| format!("{name} = {}", number(q)));
        let kind = self.stable.map_or("an", |stable| if stable { "stable" } else { "unstable" });
        writeln!(f, "{kind} equilibrium at {}", place.collect::<Vec<_>>().join(", "))?;
        write_eigenvalues(f, &self.linear.eigenvalues)?;
        if self.frequencies.is_empty() {
            return Ok(());
        }
        let rows = self.frequencies.iter().zip(&self.shapes).map(|(&rate, shape)| (short(rate, 7), &shape[..]));
        write!(f, "\nmodes without damping:\n{}", labelled("rad/s", coordinates, rows))
    }
}
