//! What each generated function computes. All of them are straight-line code: where rows are redundant, even the choice
//! among them is made by arithmetic.

use super::Start;
use crate::algebra::{Graph, Id, Sparse, Symbol, Uses};
use crate::compiling::{Compiler, Factors, lower};
use crate::{Diagnostic, Result, limits};
use lagrange_tape::{Code, Op, Quantity};
use rustc_hash::FxHashMap;

/// An array that a function writes, with the names of its lengths.
pub struct Array {
    pub name: &'static str,
    pub shape: &'static [&'static str],
    pub size: usize,
}

pub struct Function {
    pub name: &'static str,
    pub summary: &'static str,
    pub public: bool,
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
    functions: Vec<Function>,
    single: bool,
}

pub fn too_large() -> Diagnostic {
    Diagnostic::new(format!("the generated code would pass the limit of {} parts", limits::NODES))
}

fn dense(rows: &[Sparse], columns: std::ops::Range<usize>) -> Vec<Id> {
    rows.iter().flat_map(|row| columns.clone().map(|j| row.get(&j).copied().unwrap_or(Id::ZERO))).collect()
}

fn product(graph: &mut Graph, a: &Sparse, b: &Sparse) -> Id {
    a.iter().filter_map(|(j, &x)| Some((x, *b.get(j)?))).fold(Id::ZERO, |total, (x, y)| graph.add_product(total, x, y))
}

/// The x nearest to `near` with rows·x = right, and the smallest relative pivot.
pub fn nearest(
    graph: &mut Graph,
    rows: &[Sparse],
    masks: &[Id],
    near: Vec<Id>,
    right: Vec<Id>,
) -> Result<(Vec<Id>, Id)> {
    let n = near.len();
    let factors = Factors::of_projection(graph, n, rows, masks)
        .filter(|_| graph.size() <= limits::NODES)
        .ok_or_else(too_large)?;
    let mut solution = factors.solve(graph, [near, right].concat());
    solution.truncate(n);
    Ok((solution, factors.health(graph)))
}

impl Builder<'_> {
    pub fn graph(&mut self) -> &mut Graph {
        self.compiler.graph()
    }

    /// With the feedback, the masks and the solved unknowns put in.
    pub fn complete(&mut self, roots: &[Id]) -> Vec<Id> {
        let roots = self.compiler.closed_loop(roots);
        self.compiler.derived.graph().substitute(&roots, Uses::MASK | Uses::FORCE, &self.known)
    }

    /// The roots must be complete.
    pub fn add(
        &mut self,
        name: &'static str,
        summary: &'static str,
        arrays: Vec<(&'static str, &'static [&'static str], Vec<Id>)>,
        pivot: Option<Id>,
    ) {
        let pivot = pivot.filter(|&pivot| pivot != Id::ONE);
        let roots: Vec<Id> = arrays.iter().flat_map(|array| array.2.iter().copied()).chain(pivot).collect();
        let tape = lower(&self.compiler.derived.model.context.graph, &roots, self.compiler.layout(), &[]);
        // The parameters come with each call, so the setup is simply the function's first part.
        let (mut code, mut moved) = (Code { ops: tape.setup.ops, outputs: Vec::new() }, Vec::new());
        for op in tape.body.ops {
            moved.push(if let Op::Fixed(k) = op {
                tape.setup.outputs[k as usize]
            } else {
                code.push(op.map(|a| moved[a as usize]))
            });
        }
        code.outputs = tape.body.outputs.iter().map(|&slot| moved[slot as usize]).collect();
        let arrays =
            arrays.into_iter().map(|(name, shape, entries)| Array { name, shape, size: entries.len() }).collect();
        let public = !name.starts_with("start_") && name != "projection";
        self.functions.push(Function { name, summary, public, arrays, code, checks_pivot: pivot.is_some() });
    }

    /// 1 for each row that adds to those before it, and else 0. Beyond `rank` rows it must add much: a step's stages
    /// lie off the constraints, where redundant rows part a little.
    pub fn choose(&mut self, rows: &[Sparse], rank: usize) -> Vec<Id> {
        let (slight, graph) = (if self.single { 10_000 } else { 100_000_000 }, self.compiler.graph());
        let [slight, much, rank] =
            [graph.fraction(1, slight), graph.fraction(1, 100), graph.fraction(2 * rank as i64 - 1, 2)];
        let mut gram: Vec<Vec<Id>> =
            (0..rows.len()).map(|i| (0..=i).map(|j| product(graph, &rows[i], &rows[j])).collect()).collect();
        let (lengths, mut room, mut masks) =
            ((0..rows.len()).map(|i| gram[i][i]).collect::<Vec<_>>(), rank, Vec::new());
        for k in 0..rows.len() {
            let threshold = graph.pick(room, slight, much);
            let margin = graph.sub_product(gram[k][k], threshold, lengths[k]);
            let (mask, inverse) = (graph.pick(margin, Id::ONE, Id::ZERO), graph.recip(gram[k][k]));
            let inverse = graph.pick(margin, inverse, Id::ZERO);
            for i in k + 1..rows.len() {
                let ratio = graph.mul(gram[i][k], inverse);
                (k + 1..=i).for_each(|j| gram[i][j] = graph.sub_product(gram[i][j], ratio, gram[j][k]));
            }
            room = graph.sub(room, mask);
            masks.push(mask);
        }
        masks
    }

    /// Each row's mask: 1 or 0 as at the start, or chosen at each call where the held rows are redundant.
    fn masks(&mut self, at_start: &[f64]) -> Vec<Id> {
        let mut masks: Vec<Id> = at_start.iter().map(|&mask| if mask == 0.0 { Id::ZERO } else { Id::ONE }).collect();
        if at_start.contains(&-1.0) {
            let derived = &self.compiler.derived;
            let mut held: Vec<usize> = (0..masks.len()).filter(|&row| at_start[row] != 0.0).collect();
            held.sort_by_key(|&row| !derived.model.constraints[row].holonomic);
            let rows: Vec<Sparse> = held.iter().map(|&row| derived.gradients[row].clone()).collect();
            let chosen = self.choose(&rows, at_start.iter().filter(|&&mask| mask > 0.0).count());
            held.into_iter().zip(chosen).for_each(|(row, mask)| masks[row] = mask);
        }
        masks
    }

    /// The accelerations and multipliers, and the smallest relative pivot.
    fn unknowns(&mut self, masks: &[Id], needs_pivoting: bool) -> Result<(Vec<Id>, Id)> {
        if !needs_pivoting {
            let (mut roots, health) = (self.compiler.roots(Quantity::Accelerations), self.compiler.health());
            roots.push(if roots.len() - masks.len() <= CHECKED || !masks.is_empty() { health } else { Id::ONE });
            let mut roots = self.complete(&roots);
            let health = roots.pop().unwrap_or(Id::ONE);
            return Ok((roots, health));
        }
        // As a least-squares problem, any regular system can be solved without pivoting.
        let (residuals, n) = (self.compiler.derived.residuals(), self.compiler.derived.model.size());
        let (residuals, unknowns) = (
            self.compiler.closed_loop(&residuals),
            [self.compiler.derived.coordinates(2), self.compiler.derived.multipliers()].concat(),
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
        nearest(graph, &matrix, &vec![Id::ONE; matrix.len()], vec![Id::ZERO; matrix.len()], right)
    }

    /// The least multipliers of all held rows that exert the same force.
    fn least(&mut self, multipliers: Vec<Id>, masks: &[Id], at_start: &[f64]) -> Result<Vec<Id>> {
        let (gradients, graph) = (self.compiler.derived.gradients.clone(), self.graph());
        let overlaps = |row: &Sparse| {
            (0..masks.len()).filter(|&j| at_start[j] != 0.0).map(|j| (j, product(graph, row, &gradients[j]))).collect()
        };
        let rows: Vec<Sparse> = gradients.iter().map(overlaps).collect();
        let idle = nearest(graph, &rows, masks, multipliers.clone(), vec![Id::ZERO; masks.len()])?.0;
        Ok(multipliers.into_iter().zip(idle).map(|(multiplier, idle)| graph.sub(multiplier, idle)).collect())
    }

    /// The largest of the values over 1 + its largest term.
    pub fn misfit(&mut self, values: Vec<Id>) -> Id {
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

pub fn all(compiler: &mut Compiler, start: Option<&Start>, single: bool) -> Result<Vec<Function>> {
    let (n, inputs) = (compiler.derived.model.size(), compiler.derived.model.feedback.len());
    let at_start = start.map_or_else(|| vec![1.0; compiler.derived.rates.len()], |start| start.masks.clone());
    let held: Vec<usize> = (0..at_start.len()).filter(|&row| at_start[row] != 0.0).collect();
    let mut builder = Builder { compiler, known: FxHashMap::default(), functions: Vec::new(), single };
    let masks = builder.masks(&at_start);
    builder.known = builder.compiler.derived.masks().into_iter().zip(masks.iter().copied()).collect();
    let (mut accelerations, pivot) = builder.unknowns(&masks, start.is_some_and(|start| start.needs_pivoting))?;
    let mut multipliers = accelerations.split_off(n);
    if at_start.contains(&-1.0) {
        multipliers = builder.least(multipliers, &masks, &at_start)?;
    }
    let derived = &mut builder.compiler.derived;
    let (rates, momenta, forcing) =
        ([derived.coordinates(1), accelerations.clone()].concat(), derived.momenta.clone(), derived.forcing.clone());
    let mass = dense(&derived.mass_matrix(limits::NODES).ok_or_else(too_large)?, 0..n);
    let needed: Vec<Id> = derived
        .acceleration_terms(&momenta)
        .into_iter()
        .zip(&forcing)
        .map(|(inertial, &force)| derived.graph().sub(inertial, force))
        .collect();
    let column = |symbol| match symbol {
        Symbol::Coordinate(i, order @ 0..=1) => Some(i + usize::from(order) * n),
        Symbol::Input(i, 0) => Some(2 * n + i),
        _ => None,
    };
    let slopes =
        derived.graph().jacobian(&rates, Uses::STATE | Uses::INPUT, column, limits::NODES).ok_or_else(too_large)?;
    let unknowns = derived
        .coordinates(2)
        .into_iter()
        .chain(derived.multipliers())
        .zip(accelerations.into_iter().chain(multipliers.clone()))
        .collect::<Vec<_>>();
    let (energy, outputs) = (builder.compiler.roots(Quantity::Energy), builder.compiler.roots(Quantity::Outputs));
    let [energy, mass, forcing, needed] = [energy, mass, forcing, needed].map(|roots| builder.complete(&roots));
    builder.known.extend(unknowns);
    let outputs_solve = outputs.iter().any(|&output| builder.graph().uses(output, Uses::FORCE));
    let outputs = builder.complete(&outputs);
    let jacobians = vec![
        ("A", &["NX", "NX"][..], dense(&slopes, 0..2 * n)),
        ("B", &["NX", "NU"], dense(&slopes, 2 * n..2 * n + inputs)),
    ];
    builder.add(
        "rhs",
        "The state's rate of change: the velocities, then the accelerations.",
        vec![("dx", &["NX"], rates)],
        Some(pivot),
    );
    builder.add(
        "jacobian",
        "The exact derivatives of the state's rate by the state (A) and by the inputs (B).",
        jacobians,
        Some(pivot),
    );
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
    builder.add(
        "inverse_dynamics",
        "M a - f: the further generalized forces, the constraints' among them, that give the accelerations a.",
        vec![("tau", &["NQ"], needed)],
        None,
    );
    if !held.is_empty() {
        let mut step = builder.compiler.projection();
        step.truncate(2 * n);
        let derived = &builder.compiler.derived;
        let errors =
            held.iter().flat_map(|&row| [derived.model.constraints[row].function, derived.rates[row]]).collect();
        step.push(builder.misfit(errors));
        let step = builder.complete(&step);
        builder.add(
            "projection",
            "Newton's step onto the constraints, then how far they are missed.",
            vec![("change", &["NX + 1"], step)],
            None,
        );
    }
    builder.start(start, &held)?;
    Ok(builder.functions)
}
