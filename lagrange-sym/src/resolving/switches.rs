//! Conditions, and the functions that switch.

use super::resolver::{Attempt, Locals, Resolver};
use super::value::Value;
use crate::algebra::{Edge, Fun, Graph, Id, Simplifier, Symbol, Uses};
use crate::builtin::Function;
use crate::source::{Diagnostic, Result, Span, refuse};
use crate::syntax::ast::Expr;

/// x − p⌊x/p⌋
fn remainder(graph: &mut Graph, x: Id, period: Id) -> Id {
    let turns = graph.div(x, period);
    let whole = graph.apply(Fun::Floor, turns);
    graph.sub_product(x, period, whole)
}

/// The value, if this is one of the functions here. It must be given as many numbers as it takes.
pub fn switching(graph: &mut Graph, function: Function, arguments: &[Id]) -> Option<Id> {
    let a = arguments[0];
    Some(match function {
        Function::Step => graph.choice(Edge::Closed, a, Id::ONE, Id::ZERO),
        Function::Mod => remainder(graph, a, arguments[1]),
        Function::Wrap => {
            let half = graph.symbol(Symbol::Pi);
            let (turn, back) = (graph.mul(Id::TWO, half), graph.sub(half, a));
            let turns = graph.div(back, turn);
            let whole = graph.apply(Fun::Floor, turns);
            graph.add_product(a, turn, whole)
        }
        Function::Clamp => {
            let above = graph.sub(a, arguments[1]);
            let raised = graph.pick(above, a, arguments[1]);
            let beyond = graph.sub(raised, arguments[2]);
            graph.pick(beyond, arguments[2], raised)
        }
        Function::Not => graph.select(a, Id::ZERO, Id::ONE),
        Function::And => arguments.iter().rfold(Id::ONE, |rest, &own| graph.select(own, rest, Id::ZERO)),
        Function::Or => arguments.iter().rfold(Id::ZERO, |rest, &own| graph.select(own, Id::ONE, rest)),
        _ => return None,
    })
}

impl Resolver {
    /// Vectors compare in each component.
    pub(super) fn compare(&mut self, function: Function, left: &Value, right: &Value, span: Span) -> Result<Id> {
        let edge = if matches!(function, Function::Above | Function::Below) { Edge::Open } else { Edge::Closed };
        let (pairs, graph) = (left.paired(right, span)?, self.graph());
        Ok(pairs.into_iter().rfold(Id::ONE, |rest, (a, b)| {
            let lead =
                if matches!(function, Function::Above | Function::AtLeast) { graph.sub(a, b) } else { graph.sub(b, a) };
            graph.choice(edge, lead, rest, Id::ZERO)
        }))
    }

    /// A branch that a constant condition rules out is not read, so that it may have an index past the end.
    pub(super) fn branch(
        &mut self,
        [test, then, otherwise]: &[Expr; 3],
        locals: &Locals,
        span: Span,
    ) -> Attempt<Value> {
        let truth = self.value(test, locals)?.scalar(test.span)?;
        if truth == Id::ONE || truth == Id::ZERO {
            return self.value(if truth == Id::ONE { then } else { otherwise }, locals);
        }
        let (then, otherwise) = (self.value(then, locals)?, self.value(otherwise, locals)?);
        let shape = if then == Value::Scalar(Id::ZERO) { &otherwise } else { &then };
        let is_zero = |value: &Value| *value == Value::Scalar(Id::ZERO);
        if then.describe() != otherwise.describe() && !is_zero(&then) && !is_zero(&otherwise) {
            refuse!(span, "one branch is {}, but the other is {}", then.describe(), otherwise.describe());
        }
        let padded = |value: &Value| value.components().into_iter().chain(std::iter::repeat(Id::ZERO));
        let mut chosen = padded(&then).zip(padded(&otherwise));
        Ok(shape.map(|_| chosen.next().map_or(Id::ZERO, |(a, b)| self.graph().select(truth, a, b))))
    }

    /// The rate of what jumps is an impulse, which is left out. With `twice`, that is so for the rate of its rate.
    pub(super) fn warn_of_impulses(&mut self, value: &Value, twice: bool, span: Span) {
        let mut parts = value.components();
        parts.retain(|&part| self.builder.graph.uses(part, Uses::KINK) && !self.in_claim);
        let mut simplifier = Simplifier { graph: self.graph(), positive: Vec::new(), budget: 20_000 };
        let mut jumps = |part: Id| {
            let rate = if twice { simplifier.graph.rate(part) } else { Id::ZERO };
            [part, rate].into_iter().any(|root| !simplifier.jumps(root).is_empty())
        };
        if parts.into_iter().any(&mut jumps) && self.warnings.iter().all(|known| known.span != Some(span)) {
            let message = "this derivative is that between the jumps of what it is taken of, and leaves out their impulses; if they act, give each jump a slope";
            self.warnings.push(Diagnostic::at(span, message));
        }
    }

    /// A run refuses such a jump where it meets one. The equations would not show it.
    pub(super) fn warn_of_cliffs(&mut self, lagrangian: Id, span: Span) {
        let jumps = Simplifier { graph: self.graph(), positive: Vec::new(), budget: 20_000 }.jumps(lagrangian);
        if let Some(condition) = jumps.into_iter().find(|&on| self.builder.graph.uses(on, Uses::POSITION)) {
            let message = "the energy may jump at this switch, which would take an infinite force; the equations hold only between its jumps";
            self.warnings.push(Diagnostic::at(*self.builder.kinks.get(&condition).unwrap_or(&span), message));
        }
    }

    /// 1 where a `when` holds, and else 0.
    pub(super) fn truth(&mut self, condition: Option<&Expr>, locals: &Locals) -> Result<Id> {
        let truth = condition.map_or(Ok(Id::ONE), |condition| self.scalar(condition, locals))?;
        self.with_rates(truth)
    }
}
