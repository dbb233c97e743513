//! `subs` and `slope`: a value at another place, and a derivative by something that is not the time.

use super::resolver::Resolver;
use super::value::Value;
use crate::algebra::{Id, Symbol, Uses};
use crate::builtin::Name;
use crate::source::refuse;
use crate::syntax::ast::Expr;
use crate::{Result, Span};
use rustc_hash::FxHashMap;

impl Resolver {
    /// `subs(e, x, a, y, b)` is `e` with `a` for `x` and `b` for `y`.
    pub fn substituted(&mut self, values: &[Value], arguments: &[Expr], span: Span) -> Result<Value> {
        let (mut places, mut kinds) = (FxHashMap::default(), Uses::of(Symbol::Pi));
        if values.len().is_multiple_of(2) {
            refuse!(span, "`subs` takes an expression, and then each variable with its value");
        }
        for (pair, written) in values[1..].chunks(2).zip(arguments[1..].chunks(2)) {
            let variable = pair[0].scalar(written[0].span)?;
            let Some(symbol) = self.builder.graph.as_symbol(variable).filter(|&symbol| symbol != Symbol::Pi) else {
                refuse!(
                    written[0].span,
                    "only a coordinate, a velocity, a momentum, a parameter or the time can be given a value"
                )
            };
            places.insert(variable, pair[1].scalar(written[1].span)?);
            kinds = kinds | Uses::of(symbol);
        }
        let value = values[0].try_map(|part| self.explicit(part, span))?;
        let (parts, graph) = (value.components(), self.graph());
        // An acceleration depends on the state, and the state on the time, in ways that no formula here shows.
        let symbols = graph.symbols(&parts);
        let moves = parts.iter().any(|&part| graph.uses(part, Uses::STATE | Uses::MOMENTUM));
        let is_absent = |variable: &Id| graph.as_symbol(*variable).is_some_and(|symbol| !symbols.contains(&symbol));
        let is_derivative = arguments[0].is_call() && arguments[0].rate_of().is_none();
        if parts.iter().any(|&part| graph.uses(part, Uses::FORCE))
            || moves && !is_derivative && places.keys().all(is_absent)
        {
            refuse!(
                span,
                "this value depends on the motion, so a place does not settle it; claim it under `given {{ … }}`"
            );
        }
        Ok(value.map(|part| graph.substitute(&[part], kinds, &places)[0]))
    }

    /// `slope(a, b)` is the ratio of their rates. Where `a` depends on `b` alone, that is a partial derivative.
    pub fn slope(&mut self, values: &[Value], arguments: &[Expr], span: Span) -> Result<Value> {
        let by = values[1].scalar(arguments[1].span)?;
        let variable = self.builder.graph.as_symbol(by).filter(|&symbol| symbol != Symbol::Time);
        let others = self.builder.graph.symbols(&values[0].components());
        let is_fixed =
            |symbol: Symbol| matches!(symbol, Symbol::Pi | Symbol::Parameter(_)) || self.is_conserved(symbol);
        if variable.is_some_and(|own| is_fixed(own) || others.iter().all(|&other| other == own || is_fixed(other))) {
            return self.partial(values, arguments);
        }
        let is_hamiltonian = arguments[0].as_name() == Some(Name::H.text()) && !self.names.has(Name::H.text());
        let is_energy = is_hamiltonian || arguments[0].as_builtin().is_some_and(|name| name.energy().is_some());
        if variable.is_some() && is_energy {
            refuse!(
                span,
                "this energy has other variables too, so the derivative is ambiguous: write `∂` for the partial one"
            );
        }
        let (value, by) = (self.all_in_velocities(values[0].clone()), self.in_velocities(by));
        let graph = self.graph();
        match graph.rate(by) {
            Id::ZERO => refuse!(arguments[1].span, "this does not vary, so nothing can be differentiated by it"),
            rate => Ok(value.map(|part| {
                let own = graph.rate(part);
                graph.div(own, rate)
            })),
        }
    }
}
