//! What each generated function computes. All of them are straight-line code: where rows are redundant, even the choice
//! among them is made by arithmetic.

use super::sharp::Limits;
use super::start::Plan;
use super::{Language, Start, Target};
use crate::algebra::{Graph, Id, Sparse, Symbol, Uses};
use crate::compiling::{Compiler, Switches, independent, lower, projected, row_product};
use crate::{Diagnostic, Result, limits};
use lagrange_tape::{Code, Op, Quantity};
use rustc_hash::FxHashMap;

/// An array that a function writes, with the names of its lengths.
pub struct Array {
    pub name: &'static str,
    pub shape: &'static [&'static str],
    pub size: usize,
    /// Whether a caller in C may pass a null pointer for it.
    pub optional: bool,
}

pub struct Function {
    pub name: String,
    pub summary: &'static str,
    pub public: bool,
    /// The name of the length of a further array `a` that it takes.
    pub argument: Option<&'static str>,
    pub arrays: Vec<Array>,
    /// `Fixed` reads a parameter. The outputs are the arrays' entries, then perhaps the smallest relative pivot.
    pub code: Code,
    pub checks_pivot: bool,
}

/// Up to this size the pivots are checked. Beyond it that would cost a third more, and a result that is not finite must do.
const CHECKED: usize = 8;

pub struct Builder<'a> {
    pub compiler: &'a mut Compiler,
    /// What stands for each row's mask, and for each acceleration and multiplier.
    known: FxHashMap<Id, Id>,
    pub functions: Vec<Function>,
    pub single: bool,
}

pub fn too_large() -> Diagnostic {
    Diagnostic::too_large(format!("the generated code would pass the limit of {} parts", limits::NODES))
}

fn dense(rows: &[Sparse], columns: std::ops::Range<usize>) -> Vec<Id> {
    rows.iter().flat_map(|row| columns.clone().map(|j| row.get(&j).copied().unwrap_or(Id::ZERO))).collect()
}

impl Builder<'_> {
    pub fn graph(&mut self) -> &mut Graph {
        self.compiler.graph()
    }

    /// With the feedback, the masks and the solved unknowns put in.
    pub fn complete(&mut self, roots: &[Id]) -> Vec<Id> {
        let roots = self.compiler.closed_loop(roots);
        self.compiler.equations.graph().substitute(&roots, Uses::MASK | Uses::FORCE, &self.known)
    }

    /// Code in which `Fixed` reads a parameter: those come with each call, so the setup is simply its first part.
    pub fn code(&self, roots: &[Id]) -> Code {
        let tape = lower(&self.compiler.equations.mechanism.graph, roots, self.compiler.layout(), &Switches::default());
        let (mut code, mut moved) = (Code { ops: tape.setup.ops, ..Code::default() }, Vec::new());
        for op in tape.body.ops {
            moved.push(if let Op::Fixed(k) = op {
                tape.setup.outputs[k as usize]
            } else {
                code.push(op.map(|a| moved[a as usize]))
            });
        }
        code.outputs = tape.body.outputs.iter().map(|&slot| moved[slot as usize]).collect();
        code
    }

    /// The roots must be complete.
    pub fn add(
        &mut self,
        name: &str,
        summary: &'static str,
        arrays: Vec<(&'static str, &'static [&'static str], Vec<Id>)>,
        pivot: Option<Id>,
    ) -> &mut Function {
        let pivot = pivot.filter(|&pivot| pivot != Id::ONE);
        let roots: Vec<Id> = arrays.iter().flat_map(|array| array.2.iter().copied()).chain(pivot).collect();
        let (code, checks_pivot) = (self.code(&roots), pivot.is_some());
        let arrays = arrays
            .into_iter()
            .map(|(name, shape, entries)| Array { name, shape, size: entries.len(), optional: false })
            .collect();
        let public = !name.starts_with("start_") && name != "projection";
        self.functions.push_mut(Function {
            name: name.into(),
            summary,
            public,
            argument: None,
            arrays,
            code,
            checks_pivot,
        })
    }

    /// Each row's mask: 1 or 0 as at the start, or chosen at each call where the held rows are redundant.
    fn masks(&mut self, at_start: &[f64]) -> Vec<Id> {
        let mut masks: Vec<Id> = at_start.iter().map(|&mask| if mask == 0.0 { Id::ZERO } else { Id::ONE }).collect();
        if at_start.contains(&-1.0) {
            let equations = &self.compiler.equations;
            let mut held: Vec<usize> = (0..masks.len()).filter(|&row| at_start[row] != 0.0).collect();
            held.sort_by_key(|&row| !equations.mechanism.constraints[row].holonomic);
            let rows: Vec<Sparse> = held.iter().map(|&row| equations.gradients[row].clone()).collect();
            let rank = at_start.iter().filter(|&&mask| mask > 0.0).count();
            let chosen = independent(self.compiler.graph(), &rows, rank, self.single);
            held.into_iter().zip(chosen).for_each(|(row, mask)| masks[row] = mask);
        }
        masks
    }

    /// The accelerations and multipliers, and the smallest relative pivot.
    fn unknowns(&mut self, masks: &[Id], needs_pivoting: bool) -> Result<(Vec<Id>, Id)> {
        if !needs_pivoting {
            let (mut roots, health) = (self.compiler.roots(Quantity::Accelerations), self.compiler.health());
            let layout = self.compiler.layout();
            roots.drain(layout.n..layout.n + layout.states);
            roots.push(if roots.len() - masks.len() <= CHECKED || !masks.is_empty() { health } else { Id::ONE });
            let mut roots = self.complete(&roots);
            let health = roots.pop().unwrap_or(Id::ONE);
            return Ok((roots, health));
        }
        // As a least-squares problem, any regular system can be solved without pivoting.
        let (residuals, n) = (self.compiler.equations.residuals(), self.compiler.equations.mechanism.size());
        let (residuals, unknowns) = (
            self.compiler.closed_loop(&residuals),
            [self.compiler.equations.coordinates(2), self.compiler.equations.multipliers()].concat(),
        );
        let graph = self.graph();
        let equations: Vec<Id> = residuals
            .iter()
            .enumerate()
            .map(|(i, &residual)| if i < n { residual } else { graph.pick(masks[i - n], residual, unknowns[i]) })
            .collect();
        let column = |symbol| match symbol {
            Symbol::Coordinate(i, 2) => Some(i),
            Symbol::Multiplier(i, 0) => Some(n + i),
            _ => None,
        };
        let matrix = graph.jacobian(&equations, Uses::FORCE, column, limits::NODES).ok_or_else(too_large)?;
        let right =
            graph.substitute(&equations, Uses::FORCE, &unknowns.iter().map(|&unknown| (unknown, Id::ZERO)).collect());
        let right = right.into_iter().map(|value| graph.neg(value)).collect();
        projected(graph, &matrix, &vec![Id::ONE; matrix.len()], vec![Id::ZERO; matrix.len()], right)
            .ok_or_else(too_large)
    }

    /// The least multipliers of all held rows that exert the same force.
    fn least(&mut self, multipliers: Vec<Id>, masks: &[Id], at_start: &[f64]) -> Result<Vec<Id>> {
        let (gradients, graph) = (self.compiler.equations.gradients.clone(), self.graph());
        let overlaps = |row: &Sparse| {
            (0..masks.len())
                .filter(|&j| at_start[j] != 0.0)
                .map(|j| (j, row_product(graph, row, &gradients[j])))
                .collect()
        };
        let rows: Vec<Sparse> = gradients.iter().map(overlaps).collect();
        let idle =
            projected(graph, &rows, masks, multipliers.clone(), vec![Id::ZERO; masks.len()]).ok_or_else(too_large)?.0;
        Ok(multipliers.into_iter().zip(idle).map(|(multiplier, idle)| graph.sub(multiplier, idle)).collect())
    }

    /// The largest of the values over 1 + its largest term.
    fn misfit(&mut self, values: Vec<Id>) -> Id {
        let (count, all) = (values.len(), self.compiler.with_sizes(values));
        let graph = self.graph();
        let relative = |k: usize| {
            let size = graph.add(Id::ONE, all[count + k]);
            graph.div(all[k], size)
        };
        let relative: Vec<Id> = (0..count).map(relative).collect();
        graph.largest(&relative)
    }
}

/// The functions, with the tables by which the templates call the private ones.
pub fn all(compiler: &mut Compiler, start: Option<&Start>, target: &Target) -> Result<(Vec<Function>, Plan, Limits)> {
    let (layout, n, single) = (compiler.layout(), compiler.equations.mechanism.size(), target.single);
    let at_start =
        start.map_or_else(|| vec![1.0; compiler.equations.constraint_rates.len()], |start| start.masks.clone());
    let held: Vec<usize> = (0..at_start.len()).filter(|&row| at_start[row] != 0.0).collect();
    let mut builder = Builder { compiler, known: FxHashMap::default(), functions: Vec::new(), single };
    let masks = builder.masks(&at_start);
    builder.known = builder.compiler.equations.masks().into_iter().zip(masks.iter().copied()).collect();
    let (mut accelerations, pivot) = builder.unknowns(&masks, start.is_some_and(|start| start.needs_pivoting))?;
    let mut multipliers = accelerations.split_off(n);
    if at_start.contains(&-1.0) {
        multipliers = builder.least(multipliers, &masks, &at_start)?;
    }
    let equations = &mut builder.compiler.equations;
    let (mut rates, momenta, forcing) = (
        [equations.coordinates(1), accelerations.clone()].concat(),
        equations.momenta.clone(),
        equations.forcing.clone(),
    );
    let mass = dense(&equations.mass_matrix(limits::NODES).ok_or_else(too_large)?, 0..n);
    let needed: Vec<Id> = equations
        .acceleration_terms(&momenta)
        .into_iter()
        .zip(&forcing)
        .map(|(inertial, &force)| equations.graph().sub(inertial, force))
        .collect();
    let [mass, forcing, needed] = [mass, forcing, needed].map(|rows| equations.mechanism.as_forces(rows));
    let (mass, forcing, needed) =
        (mass.ok_or_else(too_large)?, forcing.ok_or_else(too_large)?, needed.ok_or_else(too_large)?);
    let unknowns = [equations.coordinates(2), equations.multipliers()].concat();
    let unknowns: FxHashMap<Id, Id> =
        unknowns.into_iter().zip(accelerations.into_iter().chain(multipliers.clone())).collect();
    let [forcing, needed] = [forcing, needed].map(|mut roots| {
        if builder.compiler.equations.mechanism.is_coupled() {
            let multipliers = builder.compiler.equations.multipliers().into_iter().zip(multipliers.clone()).collect();
            roots = builder.graph().substitute(&roots, Uses::FORCE, &multipliers);
        }
        roots
    });
    let state_rates = builder.compiler.roots(Quantity::Rates);
    let state_rates = builder.compiler.closed_loop(&state_rates);
    rates.extend(builder.graph().substitute(&state_rates, Uses::FORCE, &unknowns));

    let (slot, within) = (|symbol: Symbol| symbol.slot(layout), Uses::STATE | Uses::INPUT);
    let slopes = builder.graph().jacobian(&rates, within, slot, limits::NODES).ok_or_else(too_large)?;
    let (energy, outputs) = (builder.compiler.roots(Quantity::Energy), builder.compiler.roots(Quantity::Outputs));
    let [energy, mass, forcing, needed] = [energy, mass, forcing, needed].map(|roots| builder.complete(&roots));
    builder.known.extend(unknowns);
    let outputs_solve = outputs.iter().any(|&output| builder.graph().uses(output, Uses::FORCE));
    let outputs = builder.complete(&outputs);
    let jacobians = vec![
        ("A", &["NX", "NX"][..], dense(&slopes, layout.state())),
        ("B", &["NX", "NU"], dense(&slopes, layout.inputs())),
    ];
    builder.add(
        "rhs",
        match layout.states {
            0 => "The state's rate of change: the velocities, then the accelerations.",
            _ => "The state's rate of change: the velocities, the accelerations, then the first-order states' rates.",
        },
        vec![("dx", &["NX"], rates.clone())],
        Some(pivot),
    );
    let jacobian = builder.add(
        "jacobian",
        "The exact derivatives of the state's rate by the state (A) and by the inputs (B).",
        jacobians,
        Some(pivot),
    );
    if let [_, by_inputs] = &mut jacobian.arrays[..] {
        by_inputs.optional = true;
    }
    builder.add(
        "multipliers",
        "The multiplier of each constraint.",
        vec![("lambda", &["NC"], multipliers)],
        (!at_start.is_empty()).then_some(pivot),
    );
    builder.add(
        "energy",
        "The sum of each velocity times its momentum, less the Lagrangian.",
        vec![("energy", &[], energy)],
        None,
    );
    builder.add("outputs", "The model's outputs.", vec![("y", &["NY"], outputs)], outputs_solve.then_some(pivot));
    builder.add("mass_matrix", "M in M a = f + the constraints' forces.", vec![("M", &["NQ", "NQ"], mass)], None);
    builder.add("forcing", "f in M a = f + the constraints' forces.", vec![("f", &["NQ"], forcing)], None);
    builder
        .add(
            "inverse_dynamics",
            "M a - f: the further generalized forces, the constraints' among them, that give the accelerations a.",
            vec![("tau", &["NQ"], needed)],
            None,
        )
        .argument = Some("NQ");
    if !held.is_empty() {
        let mut step = builder.compiler.projection();
        step.truncate(layout.velocities().end);
        step.resize(layout.state().end, Id::ZERO);
        let equations = &builder.compiler.equations;
        let errors = held
            .iter()
            .flat_map(|&row| [equations.mechanism.constraints[row].function, equations.constraint_rates[row]])
            .collect();
        step.push(builder.misfit(errors));
        let step = builder.complete(&step);
        builder.add(
            "projection",
            "Newton's step onto the constraints, then how far they are missed.",
            vec![("change", &["NX + 1"], step)],
            None,
        );
    }
    let is_held: Vec<bool> = at_start.iter().map(|&mask| mask != 0.0).collect();
    let plan = builder.start(&is_held)?;
    let simulates = target.language == Language::Python;
    let limits = if simulates { builder.sharp_terms(&is_held, &rates) } else { Limits::default() };
    Ok((builder.functions, plan, limits))
}
