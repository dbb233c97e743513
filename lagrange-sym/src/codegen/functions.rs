//! Generated functions as straight-line code: where rows are redundant, even the choice
//! among them is made by arithmetic.

use crate::algebra::{Graph, Id, Sparse, Symbol, Uses};
use crate::compiling::{Compiler, Switches, independent, lower, projected, row_product};
use crate::{Diagnostic, Result, limits};
use lagrange_tape::{Code, Op, Quantity, Tape, Target};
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
    pub known: FxHashMap<Id, Id>,
    pub parameters: &'a Parameters,
    /// Whether the accelerations take pivoting.
    pub pivots: bool,
    pub functions: Vec<Function>,
    pub single: bool,
}

pub fn too_large() -> Diagnostic {
    Diagnostic::too_large(format!("the generated code would pass the limit of {} parts", limits::NODES))
}

pub fn dense(rows: &[Sparse], columns: std::ops::Range<usize>) -> Vec<Id> {
    rows.iter().flat_map(|row| columns.clone().map(|j| row.get(&j).copied().unwrap_or(Id::ZERO))).collect()
}

/// A parameter whose default is a formula is that formula in generated code, and is not in its array `p`.
pub struct Parameters {
    /// The others.
    pub given: Vec<usize>,
    /// In those.
    pub formulas: FxHashMap<Id, Id>,
    /// Gives each parameter from the array.
    all: Code,
}

/// Adds a tape to some code whose outputs are its parameters. Those come with each call, so the setup is simply its first part.
fn append(mut code: Code, tape: Tape) -> Code {
    for part in [tape.setup, tape.body] {
        let mut moved = Vec::new();
        for op in part.ops {
            moved.push(if let Op::Fixed(k) = op {
                code.outputs[k as usize]
            } else {
                code.push(op.map(|a| moved[a as usize]))
            });
        }
        code.outputs = part.outputs.iter().map(|&slot| moved[slot as usize]).collect();
    }
    code
}

impl Parameters {
    pub fn of(compiler: &mut Compiler) -> Parameters {
        let (layout, mechanism, mut formulas) =
            (compiler.layout(), &mut compiler.equations.mechanism, FxHashMap::default());
        let is_set = |k: usize| {
            mechanism.events.iter().flat_map(|event| &event.actions).any(|own| own.target == Target::Parameter(k))
        };
        let followers: Vec<usize> = mechanism.followers().into_iter().filter(|&k| !is_set(k)).collect();
        let symbols: Vec<Id> =
            (0..mechanism.run_parameters).map(|k| mechanism.graph.symbol(Symbol::Parameter(k))).collect();
        for &k in &followers {
            let formula = mechanism.parameters[k].formula.unwrap_or_default();
            formulas.insert(symbols[k], mechanism.graph.substitute(&[formula], Uses::PARAMETER, &formulas)[0]);
        }
        let (given, mut array): (Vec<usize>, _) =
            ((0..symbols.len()).filter(|k| !followers.contains(k)).collect(), Code::default());
        array.outputs =
            (0..symbols.len()).map(|k| array.push(Op::Fixed(given.partition_point(|&own| own < k) as u32))).collect();
        let roots: Vec<Id> = symbols.iter().map(|symbol| *formulas.get(symbol).unwrap_or(symbol)).collect();
        Parameters {
            all: append(array, lower(&mechanism.graph, &roots, layout, &Switches::default())),
            given,
            formulas,
        }
    }

    /// Code in which `Fixed` reads the array.
    pub fn inlined(&self, tape: Tape) -> Code {
        append(self.all.clone(), tape).pruned()
    }
}

impl<'a> Builder<'a> {
    pub fn new(compiler: &'a mut Compiler, parameters: &'a Parameters, single: bool, pivots: bool) -> Self {
        Builder { compiler, known: FxHashMap::default(), parameters, pivots, functions: Vec::new(), single }
    }

    pub fn graph(&mut self) -> &mut Graph {
        self.compiler.graph()
    }

    /// With the feedback, the masks and the solved unknowns put in.
    pub fn complete(&mut self, roots: &[Id]) -> Vec<Id> {
        let roots = self.compiler.closed_loop(roots);
        self.compiler.equations.graph().substitute(&roots, Uses::MASK | Uses::FORCE, &self.known)
    }

    pub fn code(&self, roots: &[Id]) -> Code {
        let graph = &self.compiler.equations.mechanism.graph;
        self.parameters.inlined(lower(graph, roots, self.compiler.layout(), &Switches::default()))
    }

    /// The accelerations and multipliers in the mode of the start, and the smallest relative pivot.
    pub fn solve(&mut self, at_start: &[f64]) -> Result<(Vec<Id>, Id)> {
        let masks = self.masks(at_start);
        self.known = self.compiler.equations.masks().into_iter().zip(masks.iter().copied()).collect();
        let (mut unknowns, pivot) = self.unknowns(&masks, self.pivots)?;
        if at_start.contains(&-1.0) {
            let multipliers = unknowns.split_off(unknowns.len() - masks.len());
            unknowns.extend(self.least(multipliers, &masks, at_start)?);
        }
        Ok((unknowns, pivot))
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
        let public = !name.starts_with("start_") && !name.starts_with("projection");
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
