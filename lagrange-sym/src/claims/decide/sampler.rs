//! Seeded points at which a claim must hold.

use super::newton::Stage;
use crate::Equations;
use crate::algebra::{Big, Graph, Id, Number, Symbol, Uses, Values};
use crate::claims::Needs;
use lagrange_tape::Random;
use std::collections::BTreeMap;

/// How the values of a point are drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Spread {
    /// Over both signs, several turns of every angle, and now and then far beyond.
    Wide,
    /// Where `f64` is accurate.
    Moderate,
    /// Small round numbers and default parameters, for a counterexample that can be checked by hand.
    Round,
}

/// A set of points.
#[derive(Clone)]
pub struct Domain {
    /// Each symbol, with a parameter's default.
    symbols: Vec<(Symbol, Option<f64>)>,
    /// Parameters that keep their exact default.
    pinned: Vec<(Symbol, Id)>,
    positive: Vec<Id>,
    /// What vanishes here: positions first, then velocities, then the rest.
    pub relations: Vec<Id>,
    stages: Vec<Stage>,
    /// For `given`: all equations at once, by the state alone and by the parameters too.
    joint: Vec<Stage>,
    solves_motion: bool,
}

pub struct Point {
    pub rough: Values<f64>,
    /// Which of the joint stages it was found by.
    joint: usize,
    exact: BTreeMap<usize, Option<Values<Big>>>,
}

impl Domain {
    /// `highest` is how many derivatives beyond the accelerations the claims use. `None` if the model is too large.
    pub fn new(equations: &mut Equations, needs: Needs, highest: u8) -> Option<Domain> {
        let (positive, mechanism) = (equations.mechanism.positive(), &equations.mechanism);
        let (n, rows) = (mechanism.size(), mechanism.constraints.len());
        let coordinates = |order: u8| (0..n).map(move |i| Symbol::Coordinate(i, order));
        let multipliers = |order: u8| (0..rows).map(move |i| Symbol::Multiplier(i, order));
        let count = mechanism.state_rates.len();
        let states = |order: u8| (0..count).map(move |i| Symbol::FirstOrder(i, order));
        let varying = (0..=highest + 2).flat_map(|order| {
            coordinates(order).chain((0..mechanism.inputs.len()).map(move |i| Symbol::Input(i, order)))
        });
        let shapes = (0..mechanism.functions.len())
            .flat_map(|i| (0..Values::<f64>::SHAPES).map(move |k| Symbol::SampleCoefficient(i, k)));
        let others = [Symbol::Time].into_iter().chain(varying).chain((0..=highest).flat_map(multipliers)).chain(shapes);
        let others = others.chain((0..=highest + 1).flat_map(states));
        let parameters = mechanism
            .parameters
            .iter()
            .enumerate()
            .map(|(i, parameter)| (Symbol::Parameter(i), mechanism.value(parameter)));
        let symbols = parameters.chain(others.map(|symbol| (symbol, None))).collect();
        let mut domain = Domain {
            symbols,
            pinned: Vec::new(),
            positive,
            relations: Vec::new(),
            stages: Vec::new(),
            joint: Vec::new(),
            solves_motion: needs == Needs::Motion,
        };
        if needs > Needs::Nothing {
            let gaps = mechanism.constraints.iter().filter(|row| row.holonomic).map(|row| row.function).collect();
            let mut residuals = equations.residuals();
            residuals.rotate_left(n);
            residuals.truncate(if domain.solves_motion { n + rows } else { rows });
            let mut laws = if domain.solves_motion { equations.state_residuals() } else { Vec::new() };
            domain.add(&mut equations.mechanism.graph, gaps, coordinates(0).collect())?;
            domain.add(&mut equations.mechanism.graph, equations.constraint_rates.clone(), coordinates(1).collect())?;
            for order in 0..=highest {
                if order > 0 {
                    residuals
                        .iter_mut()
                        .chain(&mut laws)
                        .for_each(|residual| *residual = equations.graph().rate(*residual));
                }
                domain.add(
                    equations.graph(),
                    residuals.clone(),
                    coordinates(order + 2).chain(multipliers(order)).collect(),
                )?;
                domain.add(equations.graph(), laws.clone(), states(order + 1).collect())?;
            }
        }
        Some(domain)
    }

    fn add(&mut self, graph: &mut Graph, equations: Vec<Id>, unknowns: Vec<Symbol>) -> Option<()> {
        self.relations.extend(&equations);
        self.stages.push(Stage::new(graph, equations, unknowns)?);
        Some(())
    }

    /// Keeps these parameters at these values.
    pub fn pin(&mut self, pinned: Vec<(Symbol, Id)>) {
        self.pinned = pinned;
    }

    /// Only where `zero` vanishes and `positive` is positive.
    pub fn restrict(&mut self, graph: &mut Graph, zero: &[Id], positive: &[Id]) -> Option<()> {
        self.positive.extend(positive);
        self.relations.extend(zero);
        self.joint.retain(|_| zero.is_empty());
        for free_parameters in
            [false, true].into_iter().filter(|&free| !zero.is_empty() && (!free || self.pinned.is_empty()))
        {
            let free = |symbol: &Symbol| match symbol {
                Symbol::Parameter(_) => free_parameters,
                _ => !matches!(symbol, Symbol::SampleCoefficient(..)),
            };
            self.joint.push(Stage::new(
                graph,
                self.relations.clone(),
                self.symbols.iter().map(|entry| entry.0).filter(free).collect(),
            )?);
        }
        Some(())
    }

    /// Fewer points are affordable for a large model.
    pub fn affordable(&self, wanted: usize) -> usize {
        (40_000 / self.stages.iter().map(Stage::size).sum::<usize>().max(1)).clamp(4.min(wanted), wanted)
    }

    fn draw_one(
        &self,
        (symbol, default): (Symbol, Option<f64>),
        spread: Spread,
        attempt: usize,
        random: &mut Random,
    ) -> f64 {
        let reach = match spread {
            Spread::Wide => [1.0, 3.0, 10.0, 3.0, 0.3, 10.0, 1.0, 100.0, 3.0, 1.0, 3000.0][attempt % 11],
            _ => [1.0, 3.0][attempt % 2],
        };
        let round: &[f64] = if attempt < 12 { &[1.0, 2.0] } else { &[1.0, 2.0, 3.0, -1.0, -2.0, 0.5, 4.0, -0.5, 7.0] };
        match (symbol, spread, default) {
            (Symbol::SampleCoefficient(..), ..) => random.between(0.4, 1.6) * random.choose(&[1.0, -1.0]),
            (Symbol::Parameter(_), Spread::Round, Some(default)) if attempt < 24 => default,
            (Symbol::Parameter(_), Spread::Round, _) => {
                random.choose(&[2.0f64, 3.0, 1.0, 0.5]).copysign(default.unwrap_or(1.0))
            }
            (Symbol::Parameter(_), _, Some(0.0)) => random.between(-2.0, 2.0),
            (Symbol::Parameter(_), Spread::Wide, _) if attempt % 3 == 2 => {
                let (low, high) = match attempt % 24 {
                    11 => (-20.0, -14.0),
                    23 => (14.0, 20.0),
                    5 | 17 => (-9.0, 9.0),
                    _ => (-3.0, 3.0),
                };
                random.between(low, high).exp2().copysign(default.unwrap_or(1.0))
            }
            (Symbol::Parameter(_), ..) => default.unwrap_or(1.0) * random.between(-1.0, 1.0).exp2(),
            (Symbol::Time, Spread::Round, _) => random.choose(round).abs(),
            (Symbol::Time, ..) => random.between(0.0, 3.0 * reach),
            (_, Spread::Round, _) => *random.choose(round),
            _ => random.between(-reach, reach),
        }
    }

    /// Values within the assumptions, before any equation is solved.
    pub fn draw(&self, graph: &Graph, spread: Spread, attempt: usize) -> Values<f64> {
        let mut random = Random::new(attempt as u64);
        let mut values = Values::new(
            53,
            self.symbols.iter().map(|&entry| (entry.0, self.draw_one(entry, spread, attempt, &mut random))),
        );
        self.set_pinned(graph, &mut values);
        for retry in 1..40 {
            let broken: Vec<Id> =
                self.positive.iter().copied().filter(|&id| !values.get(graph, id).is_above_zero()).collect();
            if broken.is_empty() {
                break;
            }
            let involved = graph.symbols(&broken);
            let again = self.symbols.iter().filter(|entry| involved.binary_search(&entry.0).is_ok());
            // A parameter's sign may be assumed against its default.
            let redrawn = again.map(|&entry| {
                (
                    entry.0,
                    self.draw_one(entry, spread, attempt + retry, &mut random)
                        * if retry > 20 { *random.choose(&[1.0, -1.0]) } else { 1.0 },
                )
            });
            values.set(graph, redrawn.collect::<Vec<_>>());
            self.set_pinned(graph, &mut values);
        }
        values
    }

    fn set_pinned<T: Number>(&self, graph: &Graph, values: &mut Values<T>) {
        let exact: Vec<(Symbol, T)> = self.pinned.iter().map(|&(symbol, id)| (symbol, values.get(graph, id))).collect();
        values.set(graph, exact);
    }

    /// Solves stage by stage. From zero, the shortest step gives the least multipliers where they are not unique.
    pub fn settle<T: Number>(&self, graph: &Graph, values: &mut Values<T>) -> bool {
        let forces = self
            .symbols
            .iter()
            .filter(|entry| self.solves_motion && Uses::of(entry.0) | Uses::UNSOLVED == Uses::UNSOLVED);
        values.set(graph, forces.map(|entry| (entry.0, values.constant(0.0))).collect::<Vec<_>>());
        self.stages.iter().all(|stage| stage.solve(graph, values))
    }

    pub fn point(&self, graph: &Graph, spread: Spread, attempt: usize) -> Option<Point> {
        let mut rough = self.draw(graph, spread, attempt);
        let drawn = rough.symbols().clone();
        let joint = if spread == Spread::Round && attempt < 24 { 0 } else { attempt / 2 % self.joint.len().max(1) };
        let solved =
            self.settle(graph, &mut rough) && self.joint.get(joint).is_none_or(|stage| stage.solve(graph, &mut rough));
        // Conditions that hold only as a parameter tends to zero cannot be met.
        let collapsed = |(symbol, value): (&Symbol, &f64)| {
            matches!(symbol, Symbol::Parameter(_))
                && self.positive.iter().any(|&id| graph.as_symbol(graph.split(id).1) == Some(*symbol))
                && value.abs() < 1e-3 * drawn[symbol].abs()
        };
        let allowed = solved
            && !(joint > 0 && rough.symbols().iter().any(collapsed))
            && self.positive.iter().all(|&id| rough.get(graph, id) > 0.0);
        allowed.then_some(Point { rough, joint, exact: BTreeMap::new() })
    }

    pub fn widened(&self, graph: &Graph, rough: &Values<f64>, bits: usize) -> Values<Big> {
        let mut values =
            Values::new(bits, rough.symbols().iter().map(|(&symbol, &value)| (symbol, Big::from_f64(value, bits))));
        self.set_pinned(graph, &mut values);
        values
    }

    /// The point in this precision, unless it turns out not to be one.
    pub fn exact<'p>(&self, graph: &Graph, point: &'p mut Point, bits: usize) -> Option<&'p mut Values<Big>> {
        if !point.exact.contains_key(&bits) {
            let mut values = match point.exact.range(..bits).next_back() {
                Some((_, known)) => Values::new(
                    bits,
                    known.as_ref()?.symbols().iter().map(|(&symbol, value)| (symbol, value.widened(bits))),
                ),
                None => self.widened(graph, &point.rough, bits),
            };
            self.set_pinned(graph, &mut values);
            let solved = match self.joint.get(point.joint) {
                Some(stage) => stage.solve(graph, &mut values),
                None => self.settle(graph, &mut values),
            };
            // What a condition makes zero is exactly so, as `sign` would tell the difference.
            let zeros = values
                .symbols()
                .iter()
                .filter(|entry| entry.1.scale() < 30.0 - bits as f64)
                .map(|entry| (*entry.0, values.constant(0.0)));
            values.set(graph, zeros.collect::<Vec<_>>());
            point.exact.insert(bits, solved.then_some(values));
        }
        point.exact.get_mut(&bits)?.as_mut()
    }
}

/// A domain, and the points that were drawn from it so far.
pub struct Sample {
    pub domain: Domain,
    pub points: Vec<Point>,
    spread: Spread,
    attempts: usize,
}

impl Sample {
    pub fn new(domain: Domain, spread: Spread) -> Sample {
        Sample { domain, points: Vec::new(), spread, attempts: 0 }
    }

    /// Draws until there is a point at this position, or it is clear that there will be none.
    pub fn reach(&mut self, graph: &Graph, position: usize) -> bool {
        while self.points.len() <= position && self.attempts < self.domain.affordable(120) + 12 * self.points.len() {
            self.points.extend(self.domain.point(graph, self.spread, self.attempts));
            self.attempts += 1;
        }
        position < self.points.len()
    }
}
