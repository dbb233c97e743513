//! Builds candidates for the accelerations, gives each up once it is too large, and keeps the cheapest.

use super::eliminate::{Elimination, Rows, Solved};
use super::quantities::Compiler;
use crate::algebra::{Factors, Fun, Graph, Id, Order, Ring, Sparse, Style, Symbol, Uses, Values, bordered};
use crate::limits;
use lagrange_tape::{Binary, Op, Random, Tape, Unary};

enum Pivots {
    Factored(Factors),
    Eliminated(Elimination, Solved),
    /// Nothing could be built, so the integrator is left to solve with pivoting.
    Unknown,
}

pub struct Solution {
    /// The accelerations, the first-order rates, then the multipliers.
    pub unknowns: Vec<Id>,
    pub tape: Tape,
    pivots: Pivots,
}

impl Solution {
    pub fn health(&self, graph: &mut Graph) -> Id {
        match &self.pivots {
            Pivots::Factored(factors) => factors.health(graph),
            Pivots::Eliminated(elimination, solved) => {
                let of_rows = (solved.unknowns.len() > solved.pivots.len()).then(|| solved.of_rows.health(graph));
                let of_mass = elimination.health(graph, &solved.pivots);
                graph.least(of_rows.into_iter().chain([of_mass])).unwrap_or(of_mass)
            }
            Pivots::Unknown => Id::ZERO,
        }
    }

    /// Roughly the time it takes, in additions.
    fn cost(&self) -> usize {
        let extra = |op: &Op| match op {
            Op::Unary(Unary::Neg | Unary::Abs, _) => 0,
            Op::Binary(Binary::Div, ..) | Op::Unary(Unary::Sqrt, _) => 2,
            Op::SinCos(_) | Op::Unary(..) | Op::Binary(Binary::Pow | Binary::Atan2, ..) => 16,
            _ => 0,
        };
        self.tape.body.operations() + self.tape.body.ops.iter().map(extra).sum::<usize>()
    }
}

/// M q̈ = f + Bᵀλ and A q̈ + bias = 0.
#[derive(Clone)]
struct System {
    mass: Vec<Sparse>,
    gradients: Vec<Sparse>,
    columns: Vec<Sparse>,
    forcing: Vec<Id>,
    biases: Vec<Id>,
}

impl Compiler {
    pub(super) fn best_solution(&mut self) -> Solution {
        self.cheapest_candidate().unwrap_or_else(|| {
            let undefined = self.graph().recip(Id::ZERO);
            self.candidate(
                vec![undefined; self.equations.mechanism.size() + self.equations.constraint_rates.len()],
                Pivots::Unknown,
            )
        })
    }

    fn cheapest_candidate(&mut self) -> Option<Solution> {
        let (mut best, before) = (None::<Solution>, self.graph().size());
        let (forcing, columns) = self.equations.by_multipliers()?;
        let (gradients, biases) = (self.equations.gradients.clone(), self.equations.biases.clone());
        let mut plain = System { mass: Vec::new(), gradients, columns, forcing, biases };
        // Elimination weighs each node of L by itself, and would meet those of a branch that is not taken.
        let (lagrangian, graph) = (self.equations.mechanism.lagrangian, &self.equations.mechanism.graph);
        let moving = graph.reach(&[lagrangian], |id| graph.uses(id, Uses::VELOCITY) && graph.uses(id, Uses::KINK));
        if !self.equations.mechanism.carries_momenta() && !moving.into_iter().any(|id| graph.hides_a_branch(id)) {
            let n = self.equations.mechanism.size();
            let allowed = (40 * before + n.pow(3).min(200_000)).min(limits::NODES);
            best = self.eliminated(&plain, false, allowed).or_else(|| self.eliminated(&plain, true, allowed));
        }
        let allowed = best.as_ref().map_or(limits::NODES, |best| 3 * best.cost() + 200);
        let Some(mass) = self.equations.mass_matrix(allowed) else { return best };
        plain.mass = mass;
        plain.mass.iter_mut().enumerate().for_each(|(i, row)| drop(row.split_off(&(i + 1))));
        if !plain.gradients.is_empty() && plain.mass.iter().any(|row| row.len() > 1) {
            best = best.into_iter().chain(self.factored(&plain, Order::RowsEarly, allowed)).min_by_key(Solution::cost);
        }
        let allowed = best.as_ref().map_or(allowed, |best| 3 * best.cost() + 200);
        // Where elimination is far ahead, M is too full for any form of its entries to catch up.
        let mut promising = true;
        for expand in [false, true] {
            let budget = best.as_ref().map_or(0, |best| (12 * best.cost()).clamp(1_500, 20_000));
            let expanded = (expand && promising).then(|| plain.expanded(self.graph(), budget)).flatten();
            let system = if expand { expanded.as_ref() } else { Some(&plain) };
            let candidate = system.and_then(|system| self.factored(system, Order::RowsLast, allowed));
            promising =
                candidate.as_ref().is_some_and(|new| best.as_ref().is_none_or(|best| 2 * new.cost() < 3 * best.cost()));
            best = best.into_iter().chain(candidate).min_by_key(Solution::cost);
        }
        best
    }

    /// `solved` are the accelerations, then the multipliers.
    fn candidate(&mut self, solved: Vec<Id>, pivots: Pivots) -> Solution {
        let (accelerations, multipliers) = solved.split_at(self.equations.mechanism.size());
        let unknowns = [accelerations, &self.equations.state_rates_at(&solved), multipliers].concat();
        let mut solution = Solution { unknowns, tape: Tape::default(), pivots };
        let health = (!multipliers.is_empty()).then(|| match &solution.pivots {
            // M's own would take a second walk.
            Pivots::Eliminated(_, solved) => solved.of_rows.health(self.graph()),
            _ => solution.health(self.graph()),
        });
        solution.tape = self.lowered(&solution.unknowns.iter().copied().chain(health).collect::<Vec<_>>(), true);
        solution
    }

    fn eliminated(&mut self, system: &System, reversed: bool, allowed: usize) -> Option<Solution> {
        let (velocities, masks) = (self.equations.coordinates(1), self.equations.masks());
        let (lagrangian, graph) = (self.equations.mechanism.lagrangian, self.graph());
        let plan = Elimination::plan(graph, lagrangian, reversed)?;
        let rows =
            Rows { gradients: &system.gradients, columns: &system.columns, biases: &system.biases, masks: &masks };
        let solved = plan.solve(graph, &velocities, &system.forcing, &rows, graph.size() + allowed)?;
        // Constraints may determine what has no inertia, which takes the augmented system.
        if !masks.is_empty() {
            let health = plan.health(graph, &solved.pivots);
            (!self.is_weak(health)).then_some(())?;
        }
        Some(self.candidate(solved.unknowns.clone(), Pivots::Eliminated(plan, solved)))
    }

    fn factored(&mut self, system: &System, order: Order, allowed: usize) -> Option<Solution> {
        let (masks, n) = (self.equations.masks(), system.mass.len());
        let most = self.graph().size() + allowed;
        let augmented =
            (!masks.is_empty() && self.is_singular(&system.mass, most)).then(|| system.augmented(self.graph(), &masks));
        let (system, graph) = (augmented.as_ref().unwrap_or(system), self.graph());
        let factors =
            Factors::of(graph, bordered(&system.mass, &system.gradients, &system.columns), &masks, order, most)?;
        let right = system.forcing.iter().copied().chain(system.biases.iter().map(|&bias| graph.neg(bias))).collect();
        let mut unknowns = factors.solve(graph, right);
        unknowns[n..].iter_mut().for_each(|multiplier| *multiplier = graph.neg(*multiplier));
        Some(self.candidate(unknowns, Pivots::Factored(factors)))
    }

    /// Whether M fails to factor at an arbitrary state.
    fn is_singular(&mut self, mass: &[Sparse], most: usize) -> bool {
        let graph = self.graph();
        let health = Factors::new(graph, mass, &[], &[], most).map(|factors| factors.health(graph));
        health.is_some_and(|health| self.is_weak(health))
    }

    /// Whether this smallest relative pivot all but vanishes at an arbitrary state.
    fn is_weak(&self, health: Id) -> bool {
        let (mechanism, mut random) = (&self.equations.mechanism, Random::new(1));
        let value = |symbol| match symbol {
            Symbol::Parameter(i) => mechanism.value(&mechanism.parameters[i]).unwrap_or(random.between(0.7, 1.3)),
            _ => random.between(0.2, 0.6),
        };
        let symbols = mechanism.graph.symbols(&[health]);
        let health = Values::new(53, symbols.iter().copied().zip(symbols.iter().copied().map(value)))
            .get(&mechanism.graph, health);
        health.is_nan() || health < 1e-10
    }
}

impl System {
    /// The same system from the normal form: for a small model that is the textbook's.
    fn expanded(&self, graph: &mut Graph, budget: usize) -> Option<System> {
        let mut ring = Ring::new(graph, Style::Code, budget, &[]);
        let mut short = |id: Id| {
            let form = ring.form(id)?;
            ring.spend(2 * form.size())?;
            Some(ring.nested(&form))
        };
        let mut rows = |rows: &[Sparse]| -> Option<Vec<Sparse>> {
            let row = |row: &Sparse| {
                row.iter()
                    .map(|(&j, &entry)| Some((j, short(entry)?)))
                    .filter(|e| e.is_none_or(|e| e.1 != Id::ZERO))
                    .collect()
            };
            rows.iter().map(row).collect()
        };
        let (mass, gradients) = (rows(&self.mass)?, rows(&self.gradients)?);
        let columns = if self.columns == self.gradients { gradients.clone() } else { rows(&self.columns)? };
        let mut list = |ids: &[Id]| ids.iter().map(|&id| short(id)).collect::<Option<Vec<Id>>>();
        Some(System { mass, gradients, columns, forcing: list(&self.forcing)?, biases: list(&self.biases)? })
    }

    /// Adds AᵀW (A q̈ + bias), which is zero on the constraints but makes M regular. W scales each row to the inertia
    /// that it touches, so that the unit of mass does not matter.
    fn augmented(&self, graph: &mut Graph, masks: &[Id]) -> System {
        let (mut mass, mut forcing) = (self.mass.clone(), self.forcing.clone());
        let inertias: Vec<Id> =
            mass.iter().enumerate().map(|(i, row)| graph.apply(Fun::Abs, *row.get(&i).unwrap_or(&Id::ZERO))).collect();
        let all = graph.sum(inertias.iter().copied());
        for ((gradient, &bias), &mask) in self.gradients.iter().zip(&self.biases).zip(masks) {
            let entries: Vec<Id> = gradient.values().copied().collect();
            let (touched, square) = (graph.sum(gradient.keys().map(|&j| inertias[j])), graph.dot(&entries, &entries));
            let weight = graph.div(if touched == Id::ZERO { all } else { touched }, square);
            let weight = graph.pick(mask, weight, Id::ZERO);
            for (&i, &entry) in gradient {
                let weighted = graph.mul(weight, entry);
                forcing[i] = graph.sub_product(forcing[i], weighted, bias);
                for (&j, &other) in gradient.range(..=i) {
                    let target = mass[i].entry(j).or_insert(Id::ZERO);
                    *target = graph.add_product(*target, weighted, other);
                }
            }
        }
        System { mass, forcing, ..self.clone() }
    }
}
