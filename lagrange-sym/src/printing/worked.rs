//! The derivation as a textbook writes it.

use super::resting::Resting;
use super::sheet::{Part, Worked};
use super::trees::{Draft, Side, Trees};
use crate::algebra::{Ball, Bounds, Fun, Id, Number, Simplifier, Sparse, Symbol, Uses, Values, isolate, length};
use crate::builtin::{Function, Name};
use crate::mechanics::Equations;
use crate::mechanism::Energies;
use crate::syntax::ast::{Comparison, Expr, Kind};
use lagrange_tape::Random;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Detail {
    /// The equations and the constraints.
    Equations,
    /// Also the momenta, the Hamiltonian and what is conserved.
    Summary,
    /// Also every step.
    Steps,
}

/// The longest solved acceleration, in symbols, that reads better than its row of M q̈ = f.
const SHORT: usize = 24;
const LONGEST_SOLUTION: usize = 120;

struct Work<'a> {
    equations: &'a mut Equations,
    positive: Vec<Id>,
    budget: usize,
    /// The simplified M, where it is not too large.
    mass: Option<Vec<Sparse>>,
    lines: Vec<Draft>,
}

/// The budgets of simplification.
const BRIEF: usize = 12_000;
const THOROUGH: usize = 400_000;

/// What a derivation prints, as nodes. An equation is its two sides.
pub struct Simplified {
    pub lagrangian: Id,
    pub motion: Vec<[Id; 2]>,
    pub rates: Vec<[Id; 2]>,
}

impl Equations {
    pub fn simplified(&mut self) -> Simplified {
        let positive = self.mechanism.assumptions.iter().map(|bound| bound.value).collect();
        let mut work = Work { positive, ..Work::new(self, THOROUGH) };
        let (motion, rates) = (work.motion(), work.rates());
        Simplified { lagrangian: work.simple(work.equations.mechanism.lagrangian), motion, rates }
    }

    pub fn worked(&mut self, detail: Detail) -> Worked {
        let budget = if detail == Detail::Equations { BRIEF } else { THOROUGH };
        let mut work = Work::new(self, budget);
        work.equations();
        let cyclic = if detail >= Detail::Summary { work.summary() } else { Vec::new() };
        if detail == Detail::Steps {
            work.steps();
        }
        if detail == Detail::Steps || detail == Detail::Summary && !work.equations.constraint_rates.is_empty() {
            work.with_constraints(detail);
        }
        // Beside carried momenta, the accelerations leave the velocities open.
        if detail == Detail::Summary && work.equations.mechanism.carries_momenta() {
            work.canonical();
        }
        let is_canonical = detail == Detail::Steps && work.canonical().is_some();
        let mut lines = work.lines;
        // Its graph begins as a copy of this one, so it has the nodes of all lines.
        let mut sticking = (!self.mechanism.frictions.is_empty()).then(|| self.sticking().ok()).flatten();
        lines.extend(sticking.iter_mut().flat_map(|sticking| Work::new(sticking, budget).sticking(detail)));
        lines.sort_by_key(|line| line.0);
        if is_canonical && self.mechanism.hamiltonian.is_some() {
            // The model begins with H, and has no use for the way through Lagrange's equations.
            let has_lagrangian = !self.mechanism.carries_momenta();
            lines.retain(|line| match line.0 {
                Part::Lagrangian => has_lagrangian,
                Part::Derivatives | Part::Lagrange | Part::Reduced | Part::FirstOrder => false,
                _ => true,
            });
            let first = [Part::Hamiltonian, Part::Hamilton, Part::Momenta];
            lines.sort_by_key(|line| first.iter().position(|&part| part == line.0).unwrap_or(first.len()));
        }
        let sheet = Trees::sheet(&mut sticking.as_mut().unwrap_or(self).mechanism, lines, cyclic);
        Worked { resting: (detail == Detail::Steps).then(|| Resting::of(self)).flatten(), ..sheet }
    }
}

impl Work<'_> {
    fn new(equations: &mut Equations, budget: usize) -> Work<'_> {
        Work { positive: equations.mechanism.positive(), equations, budget, mass: None, lines: Vec::new() }
    }

    fn simplifier<T>(&mut self, work: impl FnOnce(&mut Simplifier) -> T) -> T {
        let mut simplifier = Simplifier {
            graph: self.equations.graph(),
            positive: std::mem::take(&mut self.positive),
            budget: self.budget,
        };
        let result = work(&mut simplifier);
        (self.positive, self.budget) = (simplifier.positive, simplifier.budget);
        result
    }

    fn simple(&mut self, id: Id) -> Id {
        self.simplifier(|simplifier| simplifier.simplify(id))
    }

    fn line(&mut self, part: Part, left: impl Into<Side>, right: Id) {
        self.lines.push((part, left.into(), Some((Comparison::Equal, right.into()))));
    }

    fn plus(&mut self, a: &[Id], b: &[Id]) -> Vec<Id> {
        a.iter().zip(b).map(|(&a, &b)| self.equations.graph().add(a, b)).collect()
    }

    fn motion(&mut self) -> Vec<[Id; 2]> {
        let small = self.equations.mass_matrix(self.budget / 8);
        self.mass = small.and_then(|rows| {
            let simplified = |row: Sparse| {
                let entries = row
                    .into_iter()
                    .map(|(j, entry)| Some((j, self.simplifier(|simplifier| simplifier.try_simplify(entry))?)));
                entries.filter(|entry| entry.is_none_or(|entry| entry.1 != Id::ZERO)).collect::<Option<Sparse>>()
            };
            rows.into_iter().map(simplified).collect()
        });
        let (reactions, accelerations) = (self.equations.reactions(), self.equations.coordinates(2));
        let mut right = self.plus(&self.equations.forcing.clone(), &reactions);
        let mut left = self.equations.acceleration_terms(&self.equations.momenta.clone());
        if let Some(mass) = self.mass.clone() {
            right = right.into_iter().map(|force| self.simple(force)).collect();
            let diagonal = mass.iter().all(|row| row.len() == 1);
            (left, right) = match self.simplifier(|simplifier| {
                simplifier.solve(&mass, &right, if diagonal { LONGEST_SOLUTION } else { SHORT })
            }) {
                Some(solved) => (accelerations, solved),
                None => {
                    let graph = self.equations.graph();
                    let product = |row: &Sparse| {
                        row.iter()
                            .fold(Id::ZERO, |total, (&j, &entry)| graph.add_product(total, entry, accelerations[j]))
                    };
                    (mass.iter().map(product).collect(), right)
                }
            };
        }
        left.into_iter().zip(right).map(Into::into).collect()
    }

    fn rates(&mut self) -> Vec<[Id; 2]> {
        let sides = self.equations.states(1).into_iter().zip(self.equations.mechanism.state_rates.clone());
        sides.map(|(left, rate)| [left, self.simple(rate)]).collect()
    }

    fn equations(&mut self) {
        for [left, right] in [self.motion(), self.rates()].concat() {
            self.line(Part::Equations, left, right);
        }
        for row in self.equations.mechanism.constraints.clone() {
            let comparison = if row.one_sided { Comparison::AtLeast } else { Comparison::Equal };
            self.lines.push((Part::Constraints, row.function.into(), Some((comparison, Id::ZERO.into()))));
        }
    }

    /// For equations in which the slips are rows: their lines, and how large the frictions' forces may be.
    fn sticking(mut self, detail: Detail) -> Vec<Draft> {
        let (mechanism, motion) = (self.equations.mechanism.clone(), self.motion());
        motion.into_iter().for_each(|[left, right]| self.line(Part::Sticking, left, right));
        for (friction, first) in mechanism.frictions.iter().zip(mechanism.first_slip_rows()) {
            friction.slip.iter().for_each(|&slip| self.line(Part::Sticking, slip, Id::ZERO));
            let force = &self.equations.multipliers()[first..][..friction.slip.len()];
            let graph = self.equations.graph();
            let square = graph.dot(force, force);
            let size = if force.len() == 1 { graph.apply(Fun::Abs, force[0]) } else { graph.pow(square, Id::HALF) };
            self.lines.push((Part::Holding, size.into(), Some((Comparison::AtMost, friction.holding.into()))));
        }
        if detail >= Detail::Summary {
            self.with_constraints(Detail::Summary);
        }
        let solved = self.lines.iter_mut().filter(|line| matches!(line.0, Part::Solved | Part::Forces));
        solved.for_each(|line| line.0 = Part::StickingSolved);
        self.lines
    }

    fn samples(&mut self, roots: &[Id]) -> [Values<Ball>; 2] {
        let (symbols, mut random) = (self.equations.graph().symbols(roots), Random::new(1));
        [0; 2].map(|_| Values::new(256, symbols.iter().map(|&s| (s, Ball::from_f64(random.between(0.3, 0.9), 256)))))
    }

    /// Whether an expression vanishes identically: by its normal form, or else at scattered points.
    fn vanishes(&mut self, id: Id, samples: &mut [Values<Ball>; 2]) -> bool {
        let graph = self.equations.graph();
        if samples.iter_mut().any(|sample| sample.get(graph, id).is_clear_of_zero()) {
            return false;
        }
        let smooth = !graph.uses(id, Uses::KINK) && samples.iter_mut().all(|sample| sample.get(graph, id).is_bounded());
        self.simplifier(|simplifier| simplifier.is_zero(id)).unwrap_or(smooth)
    }

    /// Gives the cyclic coordinates.
    fn summary(&mut self) -> Vec<String> {
        let momenta: Vec<Id> =
            self.equations.canonical_momenta().into_iter().map(|momentum| self.simple(momentum)).collect();
        let have_formulas = !self.equations.mechanism.carries_momenta();
        for (i, &momentum) in momenta.iter().enumerate().filter(|_| have_formulas) {
            let name = self.equations.graph().symbol(Symbol::Momentum(i));
            self.line(Part::Momenta, name, momentum);
        }
        self.hamiltonian();
        let (slopes, applied, reactions) =
            (self.equations.by_coordinates(), self.equations.applied(), self.equations.reactions());
        let others = self.plus(&applied, &reactions);
        let feedback = std::mem::take(&mut self.equations.mechanism.feedback);
        let (power, lagrangian) = (self.equations.power(), self.equations.mechanism.lagrangian);
        self.equations.mechanism.feedback = feedback;
        let mut samples = self.samples(&[&slopes[..], &others[..], &[power]].concat());
        let (mut cyclic, jumps) = (Vec::new(), self.simplifier(|simplifier| simplifier.jumps(lagrangian)));
        let jumps_with = self.equations.graph().symbols(&jumps);
        for (i, &slope) in slopes.iter().enumerate() {
            if !jumps_with.contains(&Symbol::Coordinate(i, 0)) && self.vanishes(slope, &mut samples) {
                cyclic.push(self.equations.mechanism.coordinates[i].clone());
                if momenta[i] != Id::ZERO && self.vanishes(others[i], &mut samples) {
                    self.lines.push((Part::Conserved, momenta[i].into(), None));
                }
            }
        }
        if !self.equations.graph().uses(lagrangian, Uses::INPUT)
            && jumps.is_empty()
            && self.vanishes(power, &mut samples)
        {
            let energy = self.equations.energy();
            let energy = self.simple(energy);
            self.lines.push((Part::Conserved, energy.into(), None));
        }
        cyclic
    }

    /// ½ (p − b)ᵀ M⁻¹ (p − b) − L₀, for L = ½ q̇ᵀM q̇ + bᵀq̇ + L₀.
    fn hamiltonian(&mut self) -> Option<()> {
        if let Some(Energies::Hamiltonian(given)) = self.equations.mechanism.energies {
            self.line(Part::Hamiltonian, Expr::name("H"), given);
            return Some(());
        }
        let (mass, velocities, lagrangian) =
            (self.mass.clone()?, self.equations.coordinates(1), self.equations.mechanism.lagrangian);
        let mechanism = &self.equations.mechanism;
        if mechanism.coordinates.iter().any(|name| mechanism.names.contains(&format!("p_{name}"))) {
            return None;
        }
        let at_rest = [self.equations.momenta.clone(), vec![lagrangian]].concat();
        let graph = self.equations.graph();
        if mass.iter().flat_map(Sparse::values).any(|&entry| graph.uses(entry, Uses::VELOCITY)) {
            return None;
        }
        if graph
            .reach(&[lagrangian], |id| graph.uses(id, Uses::KINK))
            .iter()
            .any(|&id| graph.node(id).kink().is_some_and(|c| graph.uses(c, Uses::VELOCITY)))
        {
            return None;
        }
        let mut offsets =
            graph.substitute(&at_rest, Uses::VELOCITY, &velocities.iter().map(|&v| (v, Id::ZERO)).collect());
        let rest = offsets.pop()?;
        let shifted = |(i, offset): (usize, Id)| {
            let momentum = graph.symbol(Symbol::Momentum(i));
            graph.sub(momentum, offset)
        };
        let kinetic: Vec<Id> = offsets.into_iter().enumerate().map(shifted).collect();
        let solved = self.simplifier(|simplifier| simplifier.solve(&mass, &kinetic, LONGEST_SOLUTION))?;
        let twice = self.equations.graph().dot(&kinetic, &solved);
        let (twice, rest) = (self.simplifier(|simplifier| simplifier.try_simplify(twice))?, self.simple(rest));
        let graph = self.equations.graph();
        let half = graph.mul(Id::HALF, twice);
        let hamiltonian = graph.sub(half, rest);
        (length(graph, hamiltonian) <= LONGEST_SOLUTION.max(20 * mass.len()))
            .then(|| self.line(Part::Hamiltonian, Expr::name("H"), hamiltonian))
    }

    /// Hamilton's equations, if there is a Hamiltonian and they agree with Lagrange's.
    fn canonical(&mut self) -> Option<()> {
        let hamiltonian = self.lines.iter().find_map(|line| match line {
            (Part::Hamiltonian, _, Some((_, Side::Node(value)))) => Some(*value),
            _ => None,
        })?;
        let (applied, reactions) = (self.equations.applied(), self.equations.reactions());
        let (others, slopes) = (self.plus(&applied, &reactions), self.equations.by_coordinates());
        let (velocities, changes) = (self.equations.coordinates(1), self.plus(&slopes, &others));
        let (n, graph) = (velocities.len(), self.equations.graph());
        let momenta: Vec<Id> = (0..n).map(|i| graph.symbol(Symbol::Momentum(i))).collect();
        let by_momenta = graph.backward(&[(hamiltonian, Id::ONE)], Uses::MOMENTUM, |_| false);
        let mut rates: Vec<Id> = momenta.iter().map(|p| by_momenta.get(p).copied().unwrap_or(Id::ZERO)).collect();
        let others =
            graph.substitute(&others, Uses::VELOCITY, &velocities.iter().copied().zip(rates.clone()).collect());
        let own = graph.gradient(&[(hamiltonian, Id::MINUS_ONE)], 0, n);
        rates.extend(self.plus(&own, &others));
        let rates: Vec<Id> = rates.into_iter().map(|rate| self.simple(rate)).collect();

        let values = momenta.iter().copied().zip(self.equations.canonical_momenta()).collect();
        let graph = self.equations.graph();
        let found = graph.substitute(&rates, Uses::MOMENTUM, &values).into_iter();
        let gaps: Vec<Id> = found.zip(velocities.iter().chain(&changes)).map(|(a, &b)| graph.sub(a, b)).collect();
        let gaps: Vec<Id> = gaps.into_iter().map(|gap| self.equations.mechanism.in_carried_momenta(gap)).collect();
        let mut samples = self.samples(&gaps);
        for gap in gaps {
            let is_small = samples.iter_mut().all(|sample| sample.get(self.equations.graph(), gap).may_be_zero());
            (is_small || self.vanishes(gap, &mut samples)).then_some(())?;
        }
        for i in 0..n {
            self.line(Part::Hamilton, velocities[i], rates[i]);
            self.lines.push((Part::Hamilton, Side::RateOf(momenta[i]), Some((Comparison::Equal, rates[n + i].into()))));
        }
        Some(())
    }

    fn steps(&mut self) {
        let mechanism = &self.equations.mechanism;
        let difference = Expr::new(Kind::Sum(vec![(false, Expr::builtin(Name::T)), (true, Expr::builtin(Name::V))]));
        let l =
            if mechanism.names.contains(Name::L.text()) && matches!(mechanism.energies, Some(Energies::Parts { .. })) {
                difference
            } else {
                Expr::builtin(if mechanism.names.contains(Name::L.text()) { Name::ScriptL } else { Name::L })
            };
        let names = mechanism.coordinates.clone();
        let lagrangian = self.simple(self.equations.mechanism.lagrangian);
        self.line(Part::Lagrangian, l.clone(), lagrangian);
        let (slopes, applied, reactions) =
            (self.equations.by_coordinates(), self.equations.applied(), self.equations.reactions());
        let others = self.plus(&applied, &reactions);
        for (i, name) in names.iter().enumerate() {
            let by = |order: u8| Expr::call(Function::Diff, vec![l.clone(), Expr::name(name).dotted(order)]);
            let (slope, momentum) = (self.simple(slopes[i]), self.simple(self.equations.canonical_momenta()[i]));
            let change = self.equations.graph().rate(momentum);
            let change = self.simple(change);
            self.line(Part::Derivatives, by(0), slope);
            self.line(Part::Derivatives, by(1), momentum);
            self.line(Part::Derivatives, by(1).dotted(1), change);
            let left = self.equations.graph().sub(change, slope);
            let (left, right) = (self.simple(left), self.simple(others[i]));
            self.line(Part::Lagrange, left, right);
        }
    }

    /// Each coordinate that a constraint gives explicitly, and its derivatives, in terms of the others.
    fn explicit_constraints(&mut self) -> FxHashMap<Id, Id> {
        let mut known: FxHashMap<Id, Id> = FxHashMap::default();
        for row in self.equations.mechanism.constraints.clone() {
            let graph = self.equations.graph();
            let relation = graph.substitute(&[row.function], Uses::VARYING, &known)[0];
            let order = u8::from(!row.holonomic);
            let Some((symbol, mut value, _)) =
                isolate(graph, relation, |s| matches!(s, Symbol::Coordinate(_, k) if k == order))
            else {
                continue;
            };
            let mut id = graph.symbol(symbol);
            for _ in order..3 {
                let (keys, values): (Vec<Id>, Vec<Id>) = known.iter().map(|(&key, &value)| (key, value)).unzip();
                known = keys
                    .into_iter()
                    .zip(graph.substitute(&values, Uses::VARYING, &[(id, value)].into_iter().collect()))
                    .collect();
                known.insert(id, value);
                let rate = graph.rate(value);
                (id, value) = (graph.rate(id), graph.substitute(&[rate], Uses::VARYING, &known)[0]);
            }
        }
        known
    }

    /// The equations with the constraints put in, the accelerations and multipliers, and the first-order form.
    fn with_constraints(&mut self, detail: Detail) -> Option<()> {
        let (n, mut matrix) = (
            self.equations.mechanism.size(),
            self.mass.clone().filter(|_| self.equations.constraint_rates.len() <= 64)?,
        );
        let known = self.explicit_constraints();
        let put_in = |work: &mut Self, id: Id| {
            let substituted = work.equations.graph().substitute(&[id], Uses::VARYING, &known)[0];
            work.simple(substituted)
        };
        let lagrange: Vec<(Id, Id)> = self
            .lines
            .iter()
            .filter_map(|line| match line {
                (Part::Lagrange, Side::Node(left), Some((_, Side::Node(right)))) if !known.is_empty() => {
                    Some((*left, *right))
                }
                _ => None,
            })
            .collect();
        for (left, right) in lagrange {
            let (left, right) = (put_in(self, left), put_in(self, right));
            self.line(Part::Reduced, left, right);
        }
        let (mut right, columns) = self.equations.by_multipliers()?;
        for (row, (gradient, column)) in self.equations.gradients.clone().into_iter().zip(columns).enumerate() {
            let graph = self.equations.graph();
            column.into_iter().for_each(|(j, entry)| matrix[j].extend([(n + row, graph.neg(entry))]));
            matrix.push(gradient.into_iter().map(|(j, entry)| (j, graph.neg(entry))).collect());
            right.push(self.equations.biases[row]);
        }
        matrix
            .iter_mut()
            .flat_map(Sparse::values_mut)
            .chain(&mut right)
            .for_each(|entry| *entry = put_in(self, *entry));
        let solved = self.simplifier(|simplifier| simplifier.solve(&matrix, &right, LONGEST_SOLUTION))?;
        for (multiplier, &value) in self.equations.multipliers().into_iter().zip(&solved[n..]) {
            self.line(Part::Forces, multiplier, value);
        }
        for (acceleration, &value) in
            self.equations.coordinates(2).into_iter().zip(&solved).filter(|_| solved.len() > n)
        {
            self.line(Part::Solved, acceleration, value);
        }
        let (positions, velocities) = (self.equations.coordinates(0), self.equations.coordinates(1));
        for i in (0..n).filter(|&i| detail == Detail::Steps && !known.contains_key(&positions[i])) {
            let name = self.equations.mechanism.coordinates[i].clone();
            self.line(
                Part::FirstOrder,
                Expr::name(&name).dotted(1),
                *known.get(&velocities[i]).unwrap_or(&velocities[i]),
            );
            if !known.contains_key(&velocities[i]) {
                self.line(Part::FirstOrder, Side::RateOf(velocities[i]), solved[i]);
            }
        }
        let rates = if detail == Detail::Steps { self.equations.state_rates_at(&solved) } else { Vec::new() };
        for (left, rate) in self.equations.states(1).into_iter().zip(rates) {
            let rate = put_in(self, rate);
            self.line(Part::FirstOrder, left, rate);
        }
        Some(())
    }
}
