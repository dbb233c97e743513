//! Shows why a claim is wrong: a counterexample, the difference, and the slip if there is one.

use super::judge::Judge;
use super::sampler::{Domain, Sample, Spread};
use super::survey::{Failure, compare, precision};
use crate::algebra::{Fun, Id, Node, Symbol, Uses, Values};
use crate::algebra::{Simplifier, length};
use crate::claims::{Needs, Outcome, Refutation};
use crate::mechanism::{Claim, Link, Scope};
use crate::printing::{Notation, Trees};
use lagrange_tape::{Evidence, Layout};

impl Judge {
    pub fn refute(
        &mut self,
        claim: &Claim,
        position: usize,
        link: &Link,
        mut failure: Failure,
        sample: &mut Sample,
    ) -> Outcome {
        let near = if let Scope::Near(items) = &claim.scope { Some(items) } else { None };
        if near.is_none() {
            let mut round = Sample::new(sample.domain.clone(), Spread::Round);
            let (graph, bits) = (self.graph(), precision(self.graph(), link));
            let plain = (0..round.domain.affordable(40)).find_map(|position| {
                round.reach(graph, position).then_some(())?;
                // A default such as 9.81 is not exact in binary, and that gap is no counterexample.
                let failure = compare(graph, &round.domain, &mut round.points[position], link, bits, true)?.err()?;
                (failure.gap.abs() > 1e-14 * failure.sides[0].abs().max(1.0)).then_some(failure)
            });
            failure = plain.unwrap_or(failure);
        }
        Outcome::Wrong(Box::new(self.refutation(claim, position, link, failure, Some(&sample.domain))))
    }

    pub fn on_motion(&mut self, claim: &Claim, evidence: Evidence) -> Outcome {
        let (position, component, frame, sides, samples) = match evidence {
            Evidence::Agrees { points, gap } => return Outcome::Agrees { needs: Needs::Motion, points, gap },
            Evidence::Undecided(reason) => return Outcome::Undecided(reason),
            Evidence::Wrong { link, component, frame, sides, samples } => (link, component, frame, sides, samples),
        };
        let values = self.values_of(&frame);
        self.motion = [frame].iter().chain(&samples).map(|frame| self.values_of(frame)).collect();
        let failure = Failure { component, values, sides, gap: sides[0] - sides[1] };
        Outcome::Wrong(Box::new(self.refutation(claim, position, &claim.links[position], failure, None)))
    }

    /// The symbols' values in a run's frame, whose inputs leave out their feedback.
    fn values_of(&self, frame: &[f64]) -> Values<f64> {
        let mechanism = &self.equations.mechanism;
        let layout = Layout { kinks: frame.len() - mechanism.layout().size(), ..mechanism.layout() };
        let parameters = mechanism
            .parameters
            .iter()
            .enumerate()
            .filter_map(|(i, parameter)| Some((Symbol::Parameter(i), mechanism.value(parameter)?)));
        let coordinates = (0..layout.n).flat_map(|i| [0, 1, 2].map(|order| Symbol::Coordinate(i, order)));
        let states = (0..layout.states).flat_map(|i| [0, 1].map(|order| Symbol::FirstOrder(i, order)));
        let multipliers = (0..layout.rows).map(|i| Symbol::Multiplier(i, 0));
        let symbols = coordinates.chain(states).chain(multipliers).chain([Symbol::Time]);
        let read = symbols.filter_map(|symbol| Some((symbol, frame[symbol.slot(layout)?])));
        let mut values = Values::new(53, parameters.chain(read));
        let fed: Vec<(Symbol, f64)> = (frame[layout.inputs()].iter().zip(&mechanism.feedback).enumerate())
            .map(|(i, (input, &law))| (Symbol::Input(i, 0), input + values.get(self.graph(), law)))
            .collect();
        values.set(self.graph(), fed);
        values
    }

    /// `domain` is `None` for a point of one motion.
    fn refutation(
        &mut self,
        claim: &Claim,
        position: usize,
        link: &Link,
        failure: Failure,
        domain: Option<&Domain>,
    ) -> Refutation {
        let Failure { component, mut values, sides, gap } = failure;
        let (left, right) = link.sides[component];
        let (mechanism, graph) = (&self.equations.mechanism, self.graph());
        let (written, solved) = (graph.symbols(&[left, right]), !matches!(claim.scope, Scope::Identically));
        let through_forces = solved && (graph.uses(left, Uses::FORCE) || graph.uses(right, Uses::FORCE));
        let symbols: Vec<(Symbol, f64)> = values.symbols().iter().map(|(&symbol, &value)| (symbol, value)).collect();
        let mut matters = |&(symbol, value): &(Symbol, f64)| match (symbol, domain) {
            (Symbol::SampleCoefficient(..) | Symbol::Hole, _) => false,
            (Symbol::Parameter(i), _) if mechanism.value(&mechanism.parameters[i]) == Some(value) => false,
            (Symbol::Time, None) => true,
            _ if solved && Uses::of(symbol) | Uses::UNSOLVED == Uses::UNSOLVED => false,
            _ if written.contains(&symbol) => true,
            (_, Some(domain)) if through_forces && mechanism.size() <= 8 => {
                let mut nudged = values.clone();
                nudged.set(graph, [(symbol, value + 1e-2 * (1.0 + value.abs()))]);
                !domain.settle(graph, &mut nudged)
                    || [left, right].iter().any(|&side| {
                        (nudged.get(graph, side) - values.get(graph, side)).abs() > 1e-9 * gap.abs().max(sides[0].abs())
                    })
            }
            _ => through_forces,
        };
        let mut shown: Vec<(Symbol, f64)> = symbols.into_iter().filter(|entry| matters(entry)).collect();
        shown.sort_by_key(|entry| match entry.0 {
            Symbol::Time => (0, 0, 0),
            Symbol::Coordinate(i, order) => (1, order, i),
            Symbol::FirstOrder(i, order) => (2, order, i),
            _ => (3, 0, 0),
        });
        // An arbitrary function is given by the values that the claim reads off it.
        let equations = self
            .equations
            .forcing
            .iter()
            .chain(&self.equations.biases)
            .chain(&mechanism.state_rates)
            .filter(|_| through_forces);
        let arbitrary = graph
            .reach(&equations.copied().chain([left, right]).collect::<Vec<_>>(), |id| graph.uses(id, Uses::ARBITRARY));
        let calls: Vec<(Id, f64)> = arbitrary
            .into_iter()
            .filter(|&id| matches!(graph.node(id), Node::Apply(Fun::Arbitrary(..), _)))
            .map(|id| (id, values.get(graph, id)))
            .collect();
        let difference = self.equations.graph().sub(left, right);
        let difference =
            Simplifier { graph: &mut self.equations.mechanism.graph, positive: self.positive.clone(), budget: 5_000 }
                .simplify(difference);
        let is_short = length(self.graph(), difference) <= 200;
        let mut trees = Trees::new(&mut self.equations.mechanism, &[]);
        let mut counterexample: Vec<(String, f64)> =
            shown.into_iter().map(|(symbol, value)| (Notation::Plain.write(&trees.symbol(symbol)), value)).collect();
        counterexample.extend(
            calls.into_iter().filter(|_| is_short).map(|(id, value)| (Notation::Plain.write(&trees.tree(id)), value)),
        );
        let [first, second] = [&claim.chain.sides[position], &claim.chain.sides[position + 1]];
        let as_written = || format!("({}) - ({})", Notation::Plain.write(first), Notation::Plain.write(second));
        let difference = if is_short { Notation::Plain.write(&trees.tree(difference)) } else { as_written() };
        let span = if position > 0 { second.span } else { first.span.to(second.span) };
        Refutation {
            link: position,
            span,
            difference,
            counterexample,
            left: sides[0],
            right: sides[1],
            gap,
            slip: None,
            note: None,
        }
    }
}
