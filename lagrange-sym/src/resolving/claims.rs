//! A claim: its scope, and its links with their two signs.

use super::conserved::constancy;
use super::resolver::{Locals, Resolver};
use super::value::Value;
use crate::algebra::{Fun, Graph, Id, Uses};
use crate::builtin::Name;
use crate::mechanism::{Claim, Link, Scope};
use crate::source::{Result, Span, refuse};
use crate::syntax::ast::{self, Chain, Comparison, Expr, Item, Kind, Statement};
use lagrange_tape::{Inequality, StartKind};

impl Resolver {
    pub(super) fn expectation(&mut self, statement: &Statement, locals: &Locals) -> Result<()> {
        let (scope, chain) = match &statement.item {
            Item::Claim(scope, chain) => (scope, chain),
            Item::Conserved { value, is_claimed: true, .. } => (&ast::Scope::Always, &constancy(value)),
            _ => return Ok(()),
        };
        self.in_claim = true;
        let claim = self.claim(scope, chain, locals, statement.span);
        self.in_claim = false;
        self.builder.at(chain.span).claim(claim?)
    }

    fn claim(&mut self, written: &ast::Scope, chain: &Chain, locals: &Locals, span: Span) -> Result<Claim> {
        let scope = self.scope(written, chain, locals)?;
        let links: Vec<Link> = match scope {
            Scope::Solution(_) | Scope::Frequencies(..) => Vec::new(),
            _ => (0..chain.comparisons.len()).map(|link| self.link(chain, link, locals)).collect::<Result<_>>()?,
        };
        if matches!(scope, Scope::Near(_)) && links.iter().any(|link| link.inequality.is_some()) {
            refuse!(
                chain.span,
                "`near` compares the terms of two series, so it takes no inequality; for a range about a state, write `given {{ abs(x) < 0.1 }}:`"
            );
        }
        let index = |(name, value): &(String, Value)| Ok((name.clone(), self.whole(value, span)?));
        let indices = locals.iter().map(index).collect::<Result<_>>()?;
        Ok(Claim { span, scope, links, chain: chain.clone(), written_scope: written.clone(), indices })
    }

    pub(super) fn scope(&mut self, written: &ast::Scope, chain: &Chain, locals: &Locals) -> Result<Scope> {
        let mut state = |items: &[Chain]| -> Result<_> {
            let all = items.iter().map(|item| self.start_items(item, locals)).collect::<Result<Vec<_>>>();
            let all = all?.concat();
            if let Some(item) = all.iter().find(|item| item.kind == StartKind::Balance) {
                refuse!(item.span, "the state of a claim cannot depend on an acceleration or a multiplier");
            }
            Ok(self.completed_start(all))
        };
        Ok(match written {
            ast::Scope::Always => Scope::Always,
            ast::Scope::Identically => Scope::Identically,
            ast::Scope::Along => Scope::Along,
            ast::Scope::Near(items, _) => Scope::Near(state(items)?),
            ast::Scope::Frequencies(items) => Scope::Frequencies(state(items)?, self.frequencies(chain, locals)?),
            ast::Scope::Solution(inner) => Scope::Solution(self.solution(inner, chain, locals)?),
            ast::Scope::Given(conditions) => {
                let (mut zero, mut bounds) = (Vec::new(), Vec::new());
                for condition in conditions {
                    if condition.comparisons.iter().any(|&comparison| comparison != Comparison::Equal) {
                        bounds.extend(self.bounds(condition, locals)?);
                        continue;
                    }
                    for link in 0..condition.comparisons.len() {
                        zero.extend(self.differences(condition, link, locals)?);
                    }
                }
                Scope::Given(zero, bounds)
            }
            ast::Scope::At(label) => {
                let name = self.labelled(label, locals)?.concat();
                let cause = self.errors.of_event.clone().or(self.errors.of_constraint.clone());
                self.builder.at(label.span).check_event(&name).map_err(|error| cause.unwrap_or(error))?;
                Scope::At(name)
            }
        })
    }

    fn frequencies(&mut self, chain: &Chain, locals: &Locals) -> Result<Vec<Id>> {
        let mut all = Vec::new();
        for item in chain.sides.iter().flat_map(items) {
            let values = self.with_each_sign(std::slice::from_ref(item), |this| this.evaluate(item, locals))?;
            let values: Vec<Id> = values.iter().flat_map(Value::components).collect();
            if values.iter().any(|&value| self.builder.graph.uses(value, Uses::TIME | Uses::FORCE)) {
                refuse!(item.span, "a frequency cannot depend on the time, an acceleration or a multiplier");
            }
            all.extend(values);
        }
        Ok(all)
    }

    /// Does the work once, or for each of the two signs if these expressions have a `±`.
    pub(super) fn with_each_sign<T>(
        &mut self,
        written: &[Expr],
        mut work: impl FnMut(&mut Resolver) -> Result<T>,
    ) -> Result<Vec<T>> {
        let has_two = written.iter().any(|expr| expr.any(|part| part.is(Name::PlusMinus)));
        let signed = |sign: Id| {
            self.sign = Some(sign);
            work(self)
        };
        let all = [Id::ONE, Id::MINUS_ONE].into_iter().take(1 + usize::from(has_two)).map(signed).collect();
        self.sign = None;
        all
    }

    pub(super) fn plus_or_minus(&self, span: Span) -> Result<Id> {
        match self.sign.filter(|_| self.in_claim) {
            Some(sign) => Ok(sign),
            None => refuse!(span, "`±` can stand only in the sides of a claim; here, write the one sign that is meant"),
        }
    }
}

/// Those of a list, or else the expression itself.
fn items(expr: &Expr) -> &[Expr] {
    if let Kind::List(items) = &expr.kind { items } else { std::slice::from_ref(expr) }
}

/// At each state, the sides of the choice of signs that comes nearer to holding.
pub(super) fn better_choice(graph: &mut Graph, choices: &[Vec<(Id, Id)>], demand: Option<Inequality>) -> Vec<(Id, Id)> {
    let [upper, lower] = choices else { return choices.concat() };
    let [above, below] = [upper, lower].map(|choice| {
        let mut misses = Vec::new();
        for &(left, right) in choice {
            let gap = demand.map_or((left, right), |inequality| inequality.ordered((right, left)));
            let gap = graph.sub(gap.0, gap.1);
            misses.push(if demand.is_some() { gap } else { graph.apply(Fun::Abs, gap) });
        }
        let larger = |a: Id, b: Id| {
            let lead = graph.sub(a, b);
            graph.pick(lead, a, b)
        };
        misses.into_iter().reduce(larger).unwrap_or(Id::ZERO)
    });
    // On a tie neither choice would have a value, so the upper one is given a slight edge.
    let edge = graph.fraction(1_000_001, 1_000_000);
    let lead = graph.mul(edge, below);
    let lead = graph.sub(lead, above);
    let chosen = |(a, b): (&(Id, Id), &(Id, Id))| {
        if a.0 == b.0 || a.1 == b.1 {
            return (graph.pick(lead, a.0, b.0), graph.pick(lead, a.1, b.1));
        }
        // Both choices may hold at once with other values, and then only their gaps are alike.
        let [upper, lower] = [a, b].map(|&(left, right)| graph.sub(left, right));
        let gap = graph.pick(lead, upper, lower);
        (a.0, graph.sub(a.0, gap))
    };
    upper.iter().zip(lower).map(chosen).collect()
}
