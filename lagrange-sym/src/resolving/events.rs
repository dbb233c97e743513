//! Events, and what they set.

use super::resolver::{Locals, Resolver};
use crate::algebra::{Fun, Id, Symbol};
use crate::builtin::Function;
use crate::mechanism::Event;
use crate::source::{Result, refuse};
use crate::syntax::ast::{Chain, Comparison, Expr, Item, Kind, Label, Statement};

impl Resolver {
    pub(super) fn event(
        &mut self,
        label: &Label,
        stops: bool,
        when: Option<&Expr>,
        crossing: &Chain,
        locals: &Locals,
    ) -> Result<()> {
        let name = self.labelled(label, locals)?.concat();
        let (&[function], [Comparison::Equal]) =
            (&self.differences(crossing, 0, locals)?[..], &crossing.comparisons[..])
        else {
            refuse!(crossing.span, "an event is one equation between scalars; put conditions after `when`")
        };
        let function = self.multiples(crossing, locals)?.unwrap_or(function);
        let (condition, function) = (self.truth(when, locals)?, self.with_rates(function)?);
        self.builder.at(crossing.span).event(Event { name, stops, function, condition, actions: Vec::new() })
    }

    /// `mod(a, p)` comes to 0 without changing its sign. sin(πa/p) changes it at just those places, and
    /// cos(a/2) where `wrap(a)` comes to ±π.
    fn multiples(&mut self, crossing: &Chain, locals: &Locals) -> Result<Option<Id>> {
        let Kind::Call(function @ (Function::Mod | Function::Wrap), arguments) = &crossing.sides[0].kind else {
            return Ok(None);
        };
        let (level, value) = (self.scalar(&crossing.sides[1], locals)?, self.scalar(&arguments[0], locals)?);
        let half_turn = self.graph().symbol(Symbol::Pi);
        let (fun, factor) = match function {
            Function::Wrap if [half_turn, self.graph().neg(half_turn)].contains(&level) => (Fun::Cos, Id::HALF),
            Function::Mod if level == Id::ZERO => {
                let period = self.scalar(&arguments[1], locals)?;
                (Fun::Sin, self.graph().div(half_turn, period))
            }
            _ => return Ok(None),
        };
        let angle = self.graph().mul(factor, value);
        Ok(Some(self.graph().apply(fun, angle)))
    }

    pub(super) fn actions(&mut self, label: &Label, body: &[Statement], locals: &Locals) -> Result<()> {
        let mut settings = Vec::new();
        self.unroll(body, locals, &mut settings)?;
        for event in self.labelled(label, locals)? {
            let cause = self.errors.of_event.clone();
            self.builder.at(label.span).check_actor(&event).map_err(|error| cause.unwrap_or(error))?;
            for (statement, locals) in &settings {
                let Item::Initial(chain) = &statement.item else { continue };
                if chain.comparisons[..] != [Comparison::Equal] {
                    refuse!(chain.span, "an event sets a value with one `=`, as in `dot(x) = -dot(x)`");
                }
                for (target, value) in self.sides(chain, 0, locals)? {
                    let value = self.with_rates(value)?;
                    self.builder.at(chain.span).action(&event, target, value)?;
                }
            }
        }
        Ok(())
    }
}
