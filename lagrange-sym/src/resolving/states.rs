//! First-order states: their rates, and what `dot(i)` stands for outside claims.

use super::resolver::{Locals, Resolver};
use crate::algebra::{Id, Symbol, Uses};
use crate::source::{Diagnostic, Result, Span, refuse, suggestion};
use crate::syntax::ast::{Expr, Label};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Rates {
    /// For each state, where it is declared, and its rate as it is written.
    written: Vec<(Span, Option<(Expr, Locals)>)>,
    /// What the rates make of those derivatives of states that were needed so far.
    derivatives: FxHashMap<Id, Id>,
    /// The error for rates that form a cycle, which each of them would meet.
    cycle: Option<Diagnostic>,
}

impl Rates {
    /// How many states are declared.
    pub fn count(&self) -> usize {
        self.written.len()
    }

    /// Gives the rate of a state that is not declared.
    pub fn know(&mut self, derivative: Id, rate: Id) {
        self.derivatives.insert(derivative, rate);
    }

    pub fn add_state(&mut self, span: Span) {
        self.written.push((span, None));
    }
}

impl Resolver {
    pub(super) fn add_rate(&mut self, label: &Label, rate: &Expr, locals: &Locals) -> Result<()> {
        for name in self.labelled(label, locals)? {
            let Some(state) = self.builder.states.iter().position(|state| *state == name) else {
                let advice = match suggestion(&name, &self.builder.states) {
                    close if close.is_empty() => format!("; declare it with `states {{ {name} }}`"),
                    close => close,
                };
                refuse!(label.span, "`{name}` is given a rate, but is not a first-order state{advice}")
            };
            if self.rates.written[state].1.replace((rate.clone(), locals.clone())).is_some() {
                refuse!(label.span, "the rate of `{name}` is already given");
            }
        }
        Ok(())
    }

    /// The rate of a state as it is written.
    pub(super) fn written_rate(&self, state: usize) -> Result<&(Expr, Locals)> {
        let name = &self.builder.states[state];
        let Some((span, rate)) = self.rates.written.get(state) else {
            refuse!(self.builder.span, "the forces give the rate of `{name}`, so they cannot depend on it")
        };
        let Some(rate) = rate else { refuse!(*span, "the state `{name}` has no rate; write `rate {name} = …`") };
        Ok(rate)
    }

    /// Gives the builder a state's rate, free of the others' rates.
    pub(super) fn state_rate(&mut self, state: usize) -> Result<()> {
        let (symbol, span) = (self.graph().symbol(Symbol::FirstOrder(state, 1)), self.written_rate(state)?.0.span);
        let rate = self.with_rates(symbol)?;
        self.builder.at(span).rate(state, rate)
    }

    /// The expression with each derivative of a state replaced by what the rates make it.
    pub(super) fn with_rates(&mut self, id: Id) -> Result<Id> {
        // Each expression waits for the derivative above it, so a long chain of rates needs no recursion.
        let mut waiting: Vec<(Id, Id)> = Vec::new();
        loop {
            let expression = waiting.last().map_or(id, |entry| entry.1);
            if let Some((state, order)) = self.unknown_derivative(expression) {
                let definition = self.next_definition(state, order)?;
                if waiting.iter().any(|entry| entry.0 == definition.0) {
                    let (name, span) = (&self.builder.states[state], self.written_rate(state)?.0.span);
                    let cycle = Diagnostic::at(span, format!("the rate of `{name}` is defined by itself, in a cycle"));
                    return Err(self.rates.cycle.get_or_insert(cycle).clone());
                }
                waiting.push(definition);
                continue;
            }
            let plain = self.builder.graph().substitute(&[expression], Uses::RATE, &self.rates.derivatives)[0];
            let Some((derivative, _)) = waiting.pop() else { return Ok(plain) };
            self.rates.derivatives.insert(derivative, plain);
        }
    }

    /// The state and the order of a derivative in this expression that is not worked out yet.
    fn unknown_derivative(&self, id: Id) -> Option<(usize, u8)> {
        let open = |id: Id| self.builder.graph.uses(id, Uses::RATE) && !self.rates.derivatives.contains_key(&id);
        self.builder.graph.reach(&[id], open).into_iter().find_map(|id| match self.builder.graph.as_symbol(id)? {
            Symbol::FirstOrder(state, order) => Some((state, order)),
            _ => None,
        })
    }

    /// The lowest derivative of a state that is not worked out, up to this order, and an expression for it.
    fn next_definition(&mut self, state: usize, order: u8) -> Result<(Id, Id)> {
        let derivative = self.graph().symbol(Symbol::FirstOrder(state, order));
        self.spend(1, self.written_rate(state).map_or(self.builder.span, |rate| rate.0.span))?;
        if order > 1 {
            let lower = self.graph().symbol(Symbol::FirstOrder(state, order - 1));
            return match self.rates.derivatives.get(&lower) {
                Some(&known) => Ok((derivative, self.graph().rate(known))),
                None => self.next_definition(state, order - 1),
            };
        }
        let (expr, locals) = self.written_rate(state)?.clone();
        Ok((derivative, self.scalar(&expr, &locals)?))
    }
}
