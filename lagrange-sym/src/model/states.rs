//! First-order states: their rates, and what `dot(i)` stands for outside claims.

use super::context::{Context, Locals, Meaning};
use super::value::Value;
use crate::algebra::{Id, Symbol, Uses};
use crate::source::{refuse, suggestion};
use crate::syntax::ast::{Expr, Label};
use crate::{Result, Span, limits};

#[derive(Clone)]
pub struct FirstOrder {
    pub name: String,
    span: Span,
    rate: Option<(Expr, Locals)>,
}

impl Context {
    pub(super) fn add_state(&mut self, name: &str, span: Span) -> Result<Meaning> {
        if self.states.len() >= limits::STATES {
            refuse!(span, "the model passes the limit of {} first-order states", limits::STATES);
        }
        self.states.push(FirstOrder { name: name.into(), span, rate: None });
        Ok(Meaning::Known(Value::Scalar(self.graph.symbol(Symbol::FirstOrder(self.states.len() - 1, 0)))))
    }

    pub(super) fn add_rate(&mut self, label: &Label, rate: &Expr, locals: &Locals) -> Result<()> {
        for name in self.labelled(label, locals)? {
            let Some(state) = self.states.iter_mut().find(|state| state.name == name) else {
                let advice = match suggestion(&name, self.states.iter().map(|state| &state.name)) {
                    close if close.is_empty() => format!("; declare it with `states {{ {name} }}`"),
                    close => close,
                };
                refuse!(label.span, "`{name}` is given a rate, but is not a first-order state{advice}")
            };
            if state.rate.replace((rate.clone(), locals.clone())).is_some() {
                refuse!(label.span, "the rate of `{name}` is already given");
            }
        }
        Ok(())
    }

    /// The rate of a state as it is written.
    pub(super) fn written_rate(&self, state: usize) -> Result<&(Expr, Locals)> {
        let FirstOrder { name, span, rate } = &self.states[state];
        let Some(rate) = rate else { refuse!(*span, "the state `{name}` has no rate; write `rate {name} = …`") };
        Ok(rate)
    }

    /// Each state's rate, free of the others' rates.
    pub(super) fn state_rates(&mut self) -> Result<Vec<Id>> {
        let count = self.states.len();
        let rate = |state: usize| {
            let symbol = self.graph.symbol(Symbol::FirstOrder(state, 1));
            self.allowed(symbol, Uses::HIGHER, "a rate", self.written_rate(state)?.0.span)
        };
        (0..count).map(rate).collect()
    }

    /// The expression with the states' rates put in, unless it then depends on what `what` may not.
    pub(super) fn allowed(&mut self, id: Id, forbidden: Uses, what: &str, span: Span) -> Result<Id> {
        let id = self.with_rates(id)?;
        self.forbid(id, forbidden, what, span)?;
        Ok(id)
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
                    let (name, span) = (&self.states[state].name, self.written_rate(state)?.0.span);
                    refuse!(span, "the rate of `{name}` is defined by itself, in a cycle");
                }
                waiting.push(definition);
                continue;
            }
            let plain = self.graph.substitute(&[expression], Uses::RATE, &self.derivatives)[0];
            let Some((derivative, _)) = waiting.pop() else { return Ok(plain) };
            self.derivatives.insert(derivative, plain);
        }
    }

    /// The state and the order of a derivative in this expression that is not worked out yet.
    fn unknown_derivative(&self, id: Id) -> Option<(usize, u8)> {
        let open = |id: Id| self.graph.uses(id, Uses::RATE) && !self.derivatives.contains_key(&id);
        self.graph.reach(&[id], open).into_iter().find_map(|id| match self.graph.as_symbol(id)? {
            Symbol::FirstOrder(state, order) => Some((state, order)),
            _ => None,
        })
    }

    /// The lowest derivative of a state that is not worked out, up to this order, and an expression for it.
    fn next_definition(&mut self, state: usize, order: u8) -> Result<(Id, Id)> {
        let derivative = self.graph.symbol(Symbol::FirstOrder(state, order));
        let (expr, locals) = self.written_rate(state)?.clone();
        self.spend(1, expr.span)?;
        if order > 1 {
            let lower = self.graph.symbol(Symbol::FirstOrder(state, order - 1));
            return match self.derivatives.get(&lower) {
                Some(&known) => Ok((derivative, self.graph.rate(known))),
                None => self.next_definition(state, order - 1),
            };
        }
        Ok((derivative, self.scalar(&expr, &locals)?))
    }
}
