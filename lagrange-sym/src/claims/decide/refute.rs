//! Shows why a claim is wrong: a counterexample and the difference.

use super::form;
use super::judge::Judge;
use super::plain::plainer;
use super::sample::Sample;
use super::survey::{self, Failure};
use super::trial::Finding;
use crate::algebra::{Fun, Id, Node, Simplifier, Symbol, Uses, length};
use crate::claims::premises::lateness;
use crate::claims::{Needs, Outcome, Refutation};
use crate::mechanism::{Claim, Scope};
use crate::printing::{Notation, Trees};
use lagrange_tape::short;

impl Judge {
    pub(super) fn refute(&mut self, claim: &Claim, position: usize, needs: Needs, mut failure: Failure) -> Outcome {
        let (link, mut note) = (&claim.links[position], None);
        let simplify = |judge: &mut Judge, cases: &mut [Sample]| {
            let mut roots = link.all_sides();
            if let Scope::Given(zero, bounds) = &claim.scope {
                roots.extend(zero.iter().copied().chain(bounds.iter().map(|bound| bound.value)));
            }
            let (mut survey, sample) = (judge.survey(claim, link, cases), &mut cases[failure.case]);
            survey.case = failure.case;
            let (graph, own) = (judge.graph(), sample.bearing(judge.graph(), &roots).symbols);
            let assumed = judge.equations.mechanism.assumptions.iter().map(|bound| bound.value);
            roots.extend(assumed.filter(|&value| graph.symbols(&[value]).iter().any(|symbol| own.contains(symbol))));
            let (bearing, written) = (sample.bearing(judge.graph(), &roots), judge.graph().symbols(&roots));
            // What the equations of motion give need not be shown.
            let is_solved = needs == Needs::Motion && !sample.region.premises.is_singular;
            let is_given =
                |symbol: &Symbol| lateness(*symbol) == 0 && (is_solved || !matches!(symbol, Symbol::Input(_, 1..)));
            let is_shown = |symbol: &Symbol| is_given(symbol) || !is_solved && written.contains(symbol);
            let shown: Vec<Symbol> = bearing.symbols.into_iter().filter(is_shown).collect();
            match &claim.scope {
                Scope::Near(items) if let Some(order) = form::written_order(claim) => {
                    let agrees = |&lower: &usize| {
                        matches!(judge.near(items, link, lower, &sample.region), Finding::Agrees { .. })
                    };
                    let reached = (0..order).take_while(agrees).last();
                    note = reached.map(|reached| format!("the sides first differ in order {}", reached + 1));
                }
                Scope::Near(_) if form::order(&judge.equations, claim) == 1 => {}
                Scope::Near(items) => {
                    let agrees = matches!(judge.near(items, link, 1, &sample.region), Finding::Agrees { .. });
                    note = agrees
                        .then(|| "the sides agree to first order, but an energy is compared to the second".into());
                }
                _ => plainer(judge.equations.graph(), &mut survey, sample, &shown, &mut failure),
            }
            (shown, bearing.equations)
        };
        let (shown, equations) = self.in_cases(claim, link, needs, simplify).unwrap_or_default();
        Outcome::Wrong(Box::new(Refutation { note, ..self.refutation(claim, position, failure, shown, &equations) }))
    }

    /// `equations` are those that bear on the sides.
    pub(super) fn refutation(
        &mut self,
        claim: &Claim,
        position: usize,
        failure: Failure,
        mut shown: Vec<Symbol>,
        equations: &[Id],
    ) -> Refutation {
        let Failure { component, mut values, sides, gap, .. } = failure;
        let (left, right) = claim.links[position].sides[component];
        let (mechanism, graph) = (&self.equations.mechanism, self.graph());
        shown.retain(|&symbol| match symbol {
            Symbol::Pi | Symbol::SampleCoefficient(..) => false,
            Symbol::Parameter(i) if !mechanism.parameters[i].is_arbitrary => {
                mechanism.value(&mechanism.parameters[i]) != Some(survey::shown(&values.symbol(symbol)))
            }
            _ => true,
        });
        shown.sort_by_key(|&symbol| match symbol {
            Symbol::Time => (0, 0, symbol),
            Symbol::Coordinate(_, order) => (1, order, symbol),
            Symbol::FirstOrder(_, order) => (2, order, symbol),
            _ => (3, 0, symbol),
        });
        shown.dedup();
        let shown: Vec<(Symbol, f64)> =
            shown.into_iter().map(|symbol| (symbol, survey::shown(&values.symbol(symbol)))).collect();
        // An arbitrary function is given by the values that the claim reads off it.
        let calls: Vec<(Id, f64)> = graph
            .reach(&[equations, &[left, right]].concat(), |id| graph.uses(id, Uses::ARBITRARY))
            .into_iter()
            .filter(|&id| matches!(graph.node(id), Node::Apply(Fun::Arbitrary(..), _)))
            .map(|id| (id, survey::shown(&values.get(graph, id))))
            .collect();
        let difference = self.equations.graph().sub(left, right);
        let difference =
            Simplifier { graph: &mut self.equations.mechanism.graph, positive: self.positive.clone(), budget: 5_000 }
                .simplify(difference);
        let is_short = length(self.graph(), difference) <= 200 && claim.links[position].choices.is_empty();
        let plain = Notation::Plain.by(self.equations.reading.syntax.names.independent.as_deref());
        let mut trees = Trees::new(&mut self.equations.mechanism, &[]);
        let mut counterexample: Vec<(String, f64)> =
            shown.into_iter().map(|(symbol, value)| (plain.write(&trees.symbol(symbol)), value)).collect();
        counterexample
            .extend(calls.into_iter().filter(|_| is_short).map(|(id, value)| (plain.write(&trees.tree(id)), value)));
        let [first, second] = [&claim.chain.sides[position], &claim.chain.sides[position + 1]];
        let as_written = || format!("({}) - ({})", plain.write(first), plain.write(second));
        let difference = if is_short { plain.write(&trees.tree(difference)) } else { as_written() };
        let span = if position > 0 { second.span } else { first.span.to(second.span) };
        let meet = gap == 0.0 && claim.links[position].inequality.is_some_and(|order| order.is_strict);
        Refutation {
            link: position,
            span,
            difference,
            counterexample,
            left: sides[0],
            right: sides[1],
            gap,
            finding: meet.then(|| format!("both sides are {}", short(sides[0], 6))),
            slip: None,
            note: None,
        }
    }
}
