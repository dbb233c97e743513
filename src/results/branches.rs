//! Equilibria and periodic motions as a value varies.

use super::{Named, Period, Periodic, number};
use crate::text::{aligned, short};
use crate::{Axis, Branch, Error, Modes, Simulation, System, Waypoint, variable_name};
use std::fmt;

const MOST_VALUES: u64 = 100_000;
/// Columns of a kind that are printed.
const SHOWN: usize = 6;

/// What `lagrange modes --vary` and `lagrange orbit --vary` find: a [`Branch`] by its names. It prints as tables.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Continuation<P> {
    /// The ASCII name of what is varied.
    pub varied: String,
    /// A point each time that a listed value is passed.
    pub branch: Vec<BranchPoint<P>>,
    /// A point wherever the stability changes.
    pub changes: Vec<BranchPoint<P>>,
    /// Why the verdicts may not tell how the system behaves.
    pub warnings: Vec<String>,
    /// The whole way in short steps.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub path: Vec<Waypoint>,
    /// Why it ends early, if it does. In JSON it is `error`.
    #[cfg_attr(feature = "serde", serde(flatten, serialize_with = "super::as_errors"))]
    pub failure: Option<Error>,
}

/// What there is at one value.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct BranchPoint<P> {
    /// The varied value.
    pub value: f64,
    /// In JSON, its fields stand beside the value.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub found: P,
}

/// An equilibrium on a branch.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Stationary {
    /// Its state.
    pub equilibrium: Named,
    /// The values of the free inputs and parameters.
    pub free: Named,
    /// Whether no small displacement grows, if that can be told. At a change, this is the verdict after it.
    pub stable: Option<bool>,
    /// In rad/s and ascending, of the modes that oscillate.
    pub frequencies: Vec<f64>,
    /// As `[re, im]`.
    pub eigenvalues: Vec<[f64; 2]>,
}

fn listed(simulation: &Simulation, axis: &Axis) -> Result<(String, Vec<f64>), Error> {
    if axis.count() > MOST_VALUES {
        return Err(Error::too_large(format!("a branch passes the limit of {MOST_VALUES} values")));
    }
    Ok((variable_name(simulation.instance(), axis.name())?, axis.values().collect()))
}

impl<P> Continuation<P> {
    fn named<T>(varied: String, found: Branch<T>, name: impl Fn(T) -> P) -> Self {
        let points =
            |all: Vec<(f64, T)>| all.into_iter().map(|(value, own)| BranchPoint { value, found: name(own) }).collect();
        let Branch { points: branch, changes, path, failure, .. } = found;
        Continuation { varied, branch: points(branch), changes: points(changes), warnings: Vec::new(), path, failure }
    }

    /// Writes a row for each point, and then the changes. `cells` gives the names and texts of a point's columns.
    fn write(&self, f: &mut fmt::Formatter, cells: impl Fn(&P) -> Vec<(String, String)>) -> fmt::Result {
        let table = |points: &[BranchPoint<P>], digits: usize| {
            let header = points.iter().take(1).map(|first| {
                let names: Vec<String> = cells(&first.found).into_iter().map(|cell| cell.0).collect();
                let own =
                    if names.contains(&self.varied) { format!("{}_start", self.varied) } else { self.varied.clone() };
                [vec![own], names].concat()
            });
            let rows = points.iter().map(|point| {
                [short(point.value, digits)]
                    .into_iter()
                    .chain(cells(&point.found).into_iter().map(|cell| cell.1))
                    .collect()
            });
            aligned(&header.chain(rows).collect::<Vec<Vec<String>>>())
        };
        write!(f, "{}", table(&self.branch, 9))?;
        let mut values: Vec<f64> = self.path.iter().map(|at| at.value).collect();
        let width = values.iter().map(|value| (value - values[0]).abs()).fold(0.0, f64::max);
        values.dedup_by(|a, b| (*a - *b).abs() < 1e-11 * width);
        let turns = values.windows(3).filter(|at| (at[1] - at[0]) * (at[2] - at[1]) < 0.0).map(|at| short(at[1], 7));
        let turns: Vec<String> = turns.take(SHOWN).collect();
        if !turns.is_empty() {
            writeln!(f, "\nthe branch turns back at {} = {}", self.varied, turns.join(", "))?;
        }
        match &self.changes[..] {
            [] => writeln!(f, "\nthe stability does not change on the way"),
            changes => write!(f, "\nthe stability changes at:\n{}", table(changes, 10)),
        }
    }
}

fn verdict(stable: Option<bool>) -> (String, String) {
    ("stable".into(), stable.map_or("unknown", |stable| if stable { "yes" } else { "no" }).into())
}

fn as_number(stable: Option<bool>) -> f64 {
    stable.map_or(f64::NAN, f64::from)
}

fn cell((name, &value): (&str, &f64)) -> (String, String) {
    (name.into(), number(value))
}

impl Continuation<Stationary> {
    /// Follows the equilibrium that is nearest the start, from the axis's first value. See [`Simulation::modes_along`].
    pub fn of_equilibria(simulation: &Simulation, axis: &Axis) -> Result<Self, Error> {
        let (varied, values) = listed(simulation, axis)?;
        let found = simulation.modes_along(&varied, &values)?;
        let mut warnings = Vec::<(f64, String)>::new();
        for (value, modes) in &found.points {
            let new =
                modes.linearization.warnings.iter().filter(|warning| warnings.iter().all(|known| known.1 != **warning));
            warnings.extend(new.map(|warning| (*value, warning.clone())).collect::<Vec<_>>());
        }
        let warnings = warnings
            .iter()
            .map(|(value, warning)| format!("first at {varied} = {}: {warning}", number(*value)))
            .collect();
        let name = |Modes { linearization, stable, decided, frequencies, free, .. }: Modes| Stationary {
            equilibrium: Named::numbers(simulation.instance().state_names(), linearization.state.values()),
            free: free.into_iter().collect(),
            stable: decided.then_some(stable),
            frequencies,
            eigenvalues: linearization.eigenvalues,
        };
        Ok(Continuation { warnings, ..Continuation::named(varied, found, name) })
    }

    /// The columns and rows of the branch: the value, the state, the free values, `stable` as 1 or 0, and `frequency1`, ….
    pub fn table(&self) -> (Vec<String>, Vec<Vec<f64>>) {
        let (first, most) =
            (&self.branch[0].found, self.branch.iter().map(|point| point.found.frequencies.len()).max().unwrap_or(0));
        let names = [&["value".into()], first.equilibrium.names(), first.free.names(), &["stable".into()]].concat();
        let row = |BranchPoint { value, found }: &BranchPoint<Stationary>| {
            let mut row = [
                &[*value],
                found.equilibrium.values(),
                found.free.values(),
                &[as_number(found.stable)],
                &found.frequencies,
            ]
            .concat();
            row.resize(names.len() + most, f64::NAN);
            row
        };
        let rows = self.branch.iter().map(row).collect();
        (names.into_iter().chain((1..=most).map(|k| format!("frequency{k}"))).collect(), rows)
    }
}

impl Continuation<Periodic> {
    /// Follows the periodic motion near the start, from the axis's first value. See [`Simulation::orbits_along`].
    pub fn of_orbits(simulation: &Simulation, period: &Period, axis: &Axis) -> Result<Self, Error> {
        let (varied, values) = listed(simulation, axis)?;
        let at = |value: f64| period.of(&simulation.clone().with(&varied, value));
        at(values[0])?;
        let found = simulation.orbits_along(&varied, &values, |value| at(value).unwrap_or(f64::NAN))?;
        Ok(Continuation::named(varied, found, Periodic::named))
    }

    /// The columns and rows of the branch: the value, the state, `period`, `stable` as 1 or 0, and the multipliers as
    /// `floquet1_re`, `floquet1_im`, ….
    pub fn table(&self) -> (Vec<String>, Vec<Vec<f64>>) {
        let first = &self.branch[0].found;
        let multipliers = (1..=first.floquet.len()).flat_map(|k| ["re", "im"].map(|part| format!("floquet{k}_{part}")));
        let names = [
            &["value".into()],
            first.state.names(),
            &["period".into(), "stable".into()],
            &multipliers.collect::<Vec<_>>(),
        ]
        .concat();
        let row = |BranchPoint { value, found }: &BranchPoint<Periodic>| {
            let mut row = [
                &[*value],
                found.state.values(),
                &[found.period, f64::from(found.stable)],
                found.floquet.as_flattened(),
            ]
            .concat();
            row.resize(names.len(), f64::NAN);
            row
        };
        let rows = self.branch.iter().map(row).collect();
        (names, rows)
    }
}

impl fmt::Display for Continuation<Stationary> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // Velocities count only in a steady motion.
        let moves = |name: &str| self.branch.iter().any(|point| point.found.equilibrium.get(name) != Some(&0.0));
        self.write(f, |Stationary { equilibrium, free, stable, frequencies, .. }| {
            let state = equilibrium.iter().filter(|entry| !entry.0.ends_with("_dot") || moves(entry.0));
            let frequencies: Vec<String> = frequencies.iter().take(SHOWN).map(|&rate| short(rate, 7)).collect();
            state
                .take(SHOWN)
                .chain(free.iter())
                .map(cell)
                .chain([verdict(*stable), ("rad/s".into(), frequencies.join(", "))])
                .collect()
        })
    }
}

impl fmt::Display for Continuation<Periodic> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.write(f, |Periodic { state, period, floquet, stable, .. }| {
            let largest = floquet.first().map_or(String::new(), |&root| super::complex(root));
            let cells = state.iter().take(SHOWN).chain([("period", period)]).map(cell);
            cells.chain([verdict(Some(*stable)), ("largest multiplier".into(), largest)]).collect()
        })
    }
}
