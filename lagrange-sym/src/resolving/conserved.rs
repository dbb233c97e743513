//! `conserved l = …`: a claim, and a name that stays a symbol as a momentum does.

use super::momenta::Role;
use super::resolver::Resolver;
use super::value::Value;
use crate::algebra::{Id, Symbol, Uses};
use crate::builtin::Name;
use crate::source::{Result, Span, refuse};
use crate::syntax::ast::{Chain, Comparison, Expr};

/// That the value is constant.
pub fn constancy(value: &Expr) -> Chain {
    let sides = vec![value.clone(), Expr::builtin(Name::Const).at(value.span)];
    Chain { sides, comparisons: vec![Comparison::Equal], span: value.span }
}

impl Resolver {
    pub(super) fn is_conserved(&self, symbol: Symbol) -> bool {
        matches!(symbol, Symbol::Momentum(place) if matches!(self.held_at(place).role, Role::Conserved(_)))
    }

    /// A symbol for each component.
    pub(super) fn as_conserved(&mut self, name: &str, value: &Value, span: Span) -> Result<Value> {
        if self.multipliers.is_none() {
            refuse!(
                span,
                "`{name}` is conserved by the equations of motion, so they cannot be built from it; name it with `let` here, or make it a parameter"
            );
        }
        Ok(value.map(|part| self.conserved_symbol(name, part)))
    }

    fn conserved_symbol(&mut self, name: &str, part: Id) -> Id {
        let value = self.in_velocities(part);
        if !self.builder.graph.uses(value, Uses::VARYING) {
            return value;
        }
        let coordinate = self.coordinate_with_momentum(value);
        self.hold(name, Role::Conserved(coordinate), value)
    }
}
