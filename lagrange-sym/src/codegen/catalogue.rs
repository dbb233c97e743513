//! The functions that a solver can have, and which of them it gets.

use super::functions::{Builder, Function, Parameters, dense, too_large};
use super::sharp::Limits;
use super::start::Plan;
use super::{Language, Start, Target};
use crate::algebra::{Factors, Id, Sparse, Symbol, Uses};
use crate::compiling::Compiler;
use crate::source::suggestion;
use crate::{Diagnostic, Result, limits};
use lagrange_tape::Quantity;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// Each with those that it calls.
const FUNCTIONS: [(&str, &[&str]); 16] = [
    ("initial", &[]),
    ("step", &["rhs"]),
    ("advance", &["initial"]),
    ("simulate", &["rhs", "initial"]),
    ("rhs", &[]),
    ("jacobian", &[]),
    ("step_jacobian", &["rhs", "jacobian", "step"]),
    ("output_jacobian", &[]),
    ("parameter_jacobian", &[]),
    ("multipliers", &[]),
    ("energy", &[]),
    ("outputs", &[]),
    ("events", &[]),
    ("mass_matrix", &[]),
    ("forcing", &[]),
    ("inverse_dynamics", &[]),
];

/// Nodes of a derivative that nobody has asked for by name.
const UNASKED: usize = 60_000;

pub fn wanted(target: &Target) -> Result<BTreeSet<&'static str>> {
    let all = || FUNCTIONS.iter().filter(|own| own.0 != "simulate" || target.language == Language::Python);
    let mut wanted = BTreeSet::new();
    for name in &target.only {
        let Some(&(name, calls)) = all().find(|own| own.0 == name) else {
            let names: Vec<String> = all().map(|own| own.0.into()).collect();
            let advice = Some(suggestion(name, &names)).filter(|close| !close.is_empty());
            let advice = advice.unwrap_or_else(|| format!("; there are {}", names.join(", ")));
            return Err(Diagnostic::new(format!("there is no function `{name}` to generate{advice}")));
        };
        wanted.extend([name].iter().chain(calls));
    }
    Ok(if wanted.is_empty() { all().map(|own| own.0).collect() } else { wanted })
}

pub struct Catalogue {
    pub functions: Vec<Function>,
    /// The tables by which the templates call the private ones.
    pub plan: Plan,
    pub limits: Limits,
    /// Those that would be too large.
    pub left_out: Vec<&'static str>,
}

struct Writer<'a> {
    builder: Builder<'a>,
    wanted: &'a BTreeSet<&'static str>,
    is_chosen: bool,
    /// Those of the whole state.
    rates: Vec<Id>,
    multipliers: Vec<Id>,
    /// The value of each acceleration and multiplier.
    unknowns: FxHashMap<Id, Id>,
    pivot: Id,
    left_out: Vec<&'static str>,
}

impl Writer<'_> {
    /// Complete, and with the pivot if they need the unknowns.
    fn observed(&mut self, roots: &[Id]) -> (Vec<Id>, Option<Id>) {
        let roots = self.builder.complete(roots);
        let graph = self.builder.graph();
        let solves = roots.iter().any(|&root| graph.uses(root, Uses::FORCE));
        (graph.substitute(&roots, Uses::FORCE, &self.unknowns), solves.then_some(self.pivot))
    }

    /// By the state and the inputs.
    fn slopes(&mut self, roots: &[Id], most: usize) -> Option<Vec<Sparse>> {
        let layout = self.builder.compiler.layout();
        let slot = |symbol: Symbol| symbol.slot(layout).filter(|&slot| slot < layout.inputs().end);
        self.builder.graph().jacobian(roots, Uses::STATE | Uses::INPUT, slot, most)
    }

    /// M a − f
    fn needed(&mut self) -> Vec<Id> {
        let equations = &mut self.builder.compiler.equations;
        let inertial = equations.acceleration_terms(&equations.momenta.clone());
        inertial
            .into_iter()
            .zip(equations.forcing.clone())
            .map(|(inertial, force)| equations.graph().sub(inertial, force))
            .collect()
    }

    /// The accelerations' slopes as −M⁻¹ times those of M a − f, where there are no rows and M has few entries. That is
    /// cheaper than to differentiate the solution itself.
    fn implicit_slopes(&mut self) -> Option<Vec<Sparse>> {
        let (layout, operations) = (self.builder.compiler.layout(), self.builder.code(&self.rates).operations());
        (layout.rows + layout.states == 0 && layout.n > 2 && !self.builder.pivots).then_some(())?;
        let mut mass = self.builder.compiler.equations.mass_matrix(4 * operations)?;
        (4 * mass.iter().map(Sparse::len).sum::<usize>() < operations).then_some(())?;
        // The ends of a tree have the last coordinates, and make no new entries if they go first.
        mass = mass
            .into_iter()
            .rev()
            .map(|row| row.into_iter().map(|(j, entry)| (layout.n - 1 - j, entry)).collect())
            .collect();
        let needed = self.needed();
        let needed = self.builder.complete(&needed);
        let (slopes, graph) = (self.slopes(&needed, limits::NODES)?, self.builder.graph());
        let factors = Factors::new(graph, &mass, &[], &[], limits::NODES)?;
        let mut rows: Vec<Sparse> =
            layout.velocities().map(|j| [(j, Id::ONE)].into()).chain(vec![Sparse::new(); layout.n]).collect();
        for j in layout.state().chain(layout.inputs()) {
            let right: Vec<Id> =
                slopes.iter().rev().map(|row| graph.neg(row.get(&j).copied().unwrap_or(Id::ZERO))).collect();
            let right = graph.substitute(&right, Uses::FORCE, &self.unknowns);
            for (row, entry) in rows.iter_mut().rev().zip(factors.solve(graph, right)) {
                row.insert(j, entry);
            }
            (graph.size() <= limits::NODES).then_some(())?;
        }
        Some(rows)
    }

    fn add_slopes(
        &mut self,
        name: &str,
        summary: &'static str,
        of: [(&'static str, &'static [&'static str]); 2],
        slopes: &[Sparse],
        pivot: Option<Id>,
    ) {
        let layout = self.builder.compiler.layout();
        let arrays = of
            .into_iter()
            .zip([layout.state(), layout.inputs()])
            .map(|((name, shape), columns)| (name, shape, dense(slopes, columns)));
        self.builder.add(name, summary, arrays.collect(), pivot).arrays[1].optional = true;
    }

    /// How far the graph may grow for a derivative.
    fn room(&mut self) -> usize {
        if self.is_chosen { limits::NODES } else { self.builder.graph().size() + UNASKED }
    }

    /// A derivative that is too large is an error only if it was asked for.
    fn unless_too_large(&mut self, name: &'static str, slopes: Option<Vec<Sparse>>) -> Result<Option<Vec<Sparse>>> {
        self.left_out.extend(slopes.is_none().then_some(name));
        if slopes.is_none() && self.is_chosen { Err(too_large()) } else { Ok(slopes) }
    }

    fn derivatives(&mut self) -> Result<()> {
        let (rates, pivot) = (self.rates.clone(), Some(self.pivot));
        if self.wanted.contains("jacobian") {
            let slopes = self.implicit_slopes().or_else(|| self.slopes(&rates, limits::NODES)).ok_or_else(too_large)?;
            let summary = "The exact derivatives of the state's rate by the state (A) and by the inputs (B).";
            self.add_slopes("jacobian", summary, [("A", &["NX", "NX"]), ("B", &["NX", "NU"])], &slopes, pivot);
        }
        if self.wanted.contains("output_jacobian") {
            let outputs = self.builder.compiler.roots(Quantity::Outputs);
            let ((outputs, pivot), room) = (self.observed(&outputs), self.room());
            let slopes = self.slopes(&outputs, room);
            if let Some(slopes) = self.unless_too_large("output_jacobian", slopes)? {
                let summary = "The exact derivatives of the outputs by the state (C) and by the inputs (D).";
                self.add_slopes(
                    "output_jacobian",
                    summary,
                    [("C", &["NY", "NX"]), ("D", &["NY", "NU"])],
                    &slopes,
                    pivot,
                );
            }
        }
        if self.wanted.contains("parameter_jacobian") {
            let (room, Parameters { given, formulas, .. }) = (self.room(), self.builder.parameters);
            let column = |symbol| given.iter().position(|&k| symbol == Symbol::Parameter(k));
            let rates = self.builder.graph().substitute(&rates, Uses::PARAMETER, formulas);
            let slopes = self.builder.graph().jacobian(&rates, Uses::PARAMETER, column, room);
            if let Some(slopes) = self.unless_too_large("parameter_jacobian", slopes)? {
                let arrays = vec![("S", &["NX", "NP"][..], dense(&slopes, 0..given.len()))];
                self.builder.add(
                    "parameter_jacobian",
                    "The exact derivatives of the state's rate by the parameters.",
                    arrays,
                    pivot,
                );
            }
        }
        Ok(())
    }

    fn values(&mut self) {
        let rates = match self.builder.compiler.layout().states {
            0 => "The state's rate of change: the velocities, then the accelerations.",
            _ => "The state's rate of change: the velocities, the accelerations, then the first-order states' rates.",
        };
        let events: Vec<Id> =
            self.builder.compiler.equations.mechanism.events.iter().map(|event| event.function).collect();
        let [energy, outputs] =
            [Quantity::Energy, Quantity::Outputs].map(|quantity| self.builder.compiler.roots(quantity));
        let multipliers = (self.multipliers.clone(), (!self.multipliers.is_empty()).then_some(self.pivot));
        let all = [
            ("rhs", rates, "dx", &["NX"][..], (self.rates.clone(), Some(self.pivot))),
            ("multipliers", "The multiplier of each constraint.", "lambda", &["NC"], multipliers),
            (
                "energy",
                "The sum of each velocity times its momentum, less the Lagrangian.",
                "energy",
                &[],
                self.observed(&energy),
            ),
            ("outputs", "The model's outputs.", "y", &["NY"], self.observed(&outputs)),
            (
                "events",
                "For each event and stop, its left side less its right side.",
                "g",
                &["NV"],
                self.observed(&events),
            ),
        ];
        for (name, summary, array, shape, (roots, pivot)) in all.into_iter().filter(|own| self.wanted.contains(own.0)) {
            self.builder.add(name, summary, vec![(array, shape, roots)], pivot);
        }
    }

    fn forces(&mut self) -> Result<()> {
        let needed =
            "M a - f: the further generalized forces, the constraints' among them, that give the accelerations a.";
        let all = [
            ("mass_matrix", "M in M a = f + the constraints' forces.", "M", &["NQ", "NQ"][..]),
            ("forcing", "f in M a = f + the constraints' forces.", "f", &["NQ"]),
            ("inverse_dynamics", needed, "tau", &["NQ"]),
        ];
        for (name, summary, array, shape) in all.into_iter().filter(|own| self.wanted.contains(own.0)) {
            let equations = &mut self.builder.compiler.equations;
            let rows = match name {
                "mass_matrix" => {
                    dense(&equations.mass_matrix(limits::NODES).ok_or_else(too_large)?, 0..equations.mechanism.size())
                }
                "forcing" => equations.forcing.clone(),
                _ => self.needed(),
            };
            let equations = &mut self.builder.compiler.equations;
            let multipliers = equations.multipliers().into_iter().zip(self.multipliers.clone()).collect();
            let rows = equations.mechanism.as_forces(rows).ok_or_else(too_large)?;
            let rows = equations.graph().substitute(&rows, Uses::FORCE, &multipliers);
            let rows = self.builder.complete(&rows);
            self.builder.add(name, summary, vec![(array, shape, rows)], None).argument =
                (array == "tau").then_some("NQ");
        }
        Ok(())
    }

    fn projection(&mut self, held: &[usize]) -> Result<()> {
        let layout = self.builder.compiler.layout();
        let mut step = self.builder.compiler.projection();
        step.truncate(layout.velocities().end);
        step.resize(layout.state().end, Id::ZERO);
        let equations = &self.builder.compiler.equations;
        let errors = held
            .iter()
            .flat_map(|&row| [equations.mechanism.constraints[row].function, equations.constraint_rates[row]]);
        step.push(self.builder.misfit(errors.collect()));
        let step = self.builder.complete(&step);
        let room = self.room();
        let slopes = self.wanted.contains("step_jacobian").then(|| self.slopes(&step[layout.state()], room));
        let summary = "Newton's step onto the constraints, then how far they are missed.";
        self.builder.add("projection", summary, vec![("change", &["NX + 1"], step)], None);
        if let Some(slopes) = slopes.map(|slopes| self.unless_too_large("step_jacobian", slopes)).transpose()?.flatten()
        {
            let arrays = vec![("S", &["NX", "NX"][..], dense(&slopes, layout.state()))];
            self.builder.add("projection_slopes", "The derivatives of that step by the state.", arrays, None);
        }
        Ok(())
    }
}

/// All that is wanted and is straight-line code. The compiler has no friction but as a force.
pub fn write(
    compiler: &mut Compiler,
    start: Option<&Start>,
    (target, parameters, wanted): (&Target, &Parameters, &BTreeSet<&'static str>),
) -> Result<Catalogue> {
    let (n, rows) = (compiler.equations.mechanism.size(), compiler.equations.constraint_rates.len());
    let at_start = start.map_or_else(|| vec![1.0; rows], |start| start.masks[..rows].into());
    let mut builder =
        Builder::new(compiler, parameters, target.single, start.is_some_and(|start| start.needs_pivoting));
    let (mut accelerations, pivot) = builder.solve(&at_start)?;
    let (multipliers, equations) = (accelerations.split_off(n), &mut builder.compiler.equations);
    let unknowns = [equations.coordinates(2), equations.multipliers()].concat().into_iter();
    let unknowns = unknowns.zip(accelerations.iter().chain(&multipliers).copied()).collect();
    let (rates, state_rates) =
        ([equations.coordinates(1), accelerations].concat(), builder.compiler.roots(Quantity::Rates));
    let is_chosen = !target.only.is_empty();
    let mut writer = Writer { builder, wanted, is_chosen, rates, multipliers, unknowns, pivot, left_out: Vec::new() };
    let state_rates = writer.observed(&state_rates).0;
    writer.rates.extend(state_rates);
    writer.values();
    writer.forces()?;
    writer.derivatives()?;
    let held: Vec<usize> = (0..rows).filter(|&row| at_start[row] != 0.0).collect();
    if !held.is_empty() && (wanted.contains("step") || wanted.contains("simulate")) {
        writer.projection(&held)?;
    }
    let (Writer { mut builder, rates, unknowns, left_out, .. }, is_held) =
        (writer, at_start.iter().map(|&mask| mask != 0.0).collect::<Vec<_>>());
    builder.known.extend(unknowns);
    let plan = if wanted.contains("initial") { builder.start(&is_held)? } else { Plan::default() };
    let limits = if wanted.contains("simulate") { builder.sharp_terms(&is_held, &rates) } else { Limits::default() };
    Ok(Catalogue { functions: builder.functions, plan, limits, left_out })
}
