//! What watches a run: events with what they set, measures, outputs and drawings.

use super::builder::{Builder, reject};
use super::{Drawing, Role};
use crate::algebra::{Id, Symbol, Uses};
use crate::limits;
use crate::source::{Result, Span, suggestion};
use lagrange_tape::{Form, Target};

#[derive(Clone)]
pub struct Event {
    pub name: String,
    pub stops: bool,
    pub function: Id,
    /// 1 where a crossing counts, and else 0.
    pub condition: Id,
    pub actions: Vec<Action>,
}

#[derive(Clone)]
pub struct Action {
    pub target: Target,
    pub value: Id,
    pub span: Span,
}

/// A form of a measure. In a measure's formula, [`Symbol::Argument`] stands for its result.
#[derive(Clone, PartialEq)]
pub struct Reduced {
    pub form: Form,
    pub value: Id,
    /// 1 in the time that counts, and else 0.
    pub condition: Id,
}

impl Builder {
    pub fn event(&mut self, event: Event) -> Result<()> {
        self.check(Role::Event, &[event.condition, event.function])?;
        self.mechanism.events.push(event);
        Ok(())
    }

    /// Refuses a name that is not that of an event, a contact or a friction.
    pub fn check_event(&self, name: &str) -> Result<()> {
        let names = self.events.iter().map(|event| &event.name).chain(self.contacts());
        let names = names.chain(self.frictions.iter().map(|friction| &friction.name));
        if !names.clone().any(|other| other == name) {
            reject!(self, "there is no event `{name}`{}", suggestion(name, names));
        }
        Ok(())
    }

    /// Refuses a name that is not that of an event itself.
    pub fn check_actor(&self, name: &str) -> Result<()> {
        self.check_event(name)?;
        if !self.events.iter().any(|event| event.name == name) {
            reject!(self, "`{name}` acts by its own law; `on` takes the name of an `event` or a `stop`");
        }
        Ok(())
    }

    /// Lets the events of this name give a symbol a value.
    pub fn action(&mut self, event: &str, symbol: Id, value: Id) -> Result<()> {
        self.check(Role::Action, &[value])?;
        let target = match self.graph.as_symbol(symbol).map(|symbol| (symbol, symbol.entry(self.layout()))) {
            Some((Symbol::Parameter(i), _)) => Target::Parameter(i),
            Some((_, Some(entry))) => Target::State(entry),
            _ => reject!(self, "an event can set a coordinate, a velocity, a first-order state or a parameter"),
        };
        let named = self.events.iter().filter(|own| own.name == event);
        if named.flat_map(|own| &own.actions).any(|action| action.target == target) {
            reject!(self, "`{event}` sets this already");
        }
        let action = Action { target, value, span: self.span() };
        self.mechanism
            .events
            .iter_mut()
            .filter(|own| own.name == event)
            .for_each(|own| own.actions.push(action.clone()));
        Ok(())
    }

    /// Gives the symbol for its result.
    pub fn form(&mut self, form: Form, value: Id, condition: Id) -> Result<Id> {
        self.check(Role::Measured, &[value, condition])?;
        let new = Reduced { form, value, condition };
        let index = self.forms.iter().position(|known| *known == new).unwrap_or(self.forms.len());
        self.check_count(index, limits::FORMS, "forms of measures")?;
        self.mechanism.forms.extend((index == self.forms.len()).then_some(new));
        Ok(self.graph().symbol(Symbol::Argument(index)))
    }

    pub fn measure(&mut self, name: &str, formula: Id) -> Result<()> {
        if self.graph.uses(formula, Uses::STATE | Uses::FORCE | Uses::TIME | Uses::INPUT) {
            reject!(
                self,
                "this varies during a run; a measure is a formula of parameters and of forms, and each form takes one expression, as in `final(x)` or `max(max(x, y))`"
            );
        }
        self.mechanism.measures.push((name.into(), formula));
        Ok(())
    }

    pub fn output(&mut self, name: &str, value: Id) -> Result<()> {
        self.check(Role::Output, &[value])?;
        self.mechanism.outputs.push((name.into(), value));
        Ok(())
    }

    pub fn drawing(&mut self, drawing: Drawing) -> Result<()> {
        self.check(Role::Drawing, &drawing.values)?;
        self.mechanism.drawings.push(drawing);
        Ok(())
    }
}
