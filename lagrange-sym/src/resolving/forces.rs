//! Forces and frictions, which may depend on the multipliers.

use super::resolver::{Locals, Resolver};
use super::value::Value;
use crate::algebra::{Id, Symbol};
use crate::mechanism::Role;
use crate::source::{Result, refuse};
use crate::syntax::ast::{Expr, Item, Statement};

impl Resolver {
    /// Whether forces wait until the multipliers are counted. Where parameters are inferred, a bare `lambda` in a force is
    /// one of those.
    pub(super) fn has_late_forces(&self) -> bool {
        self.has_constraints && !self.infers_parameters && !self.builder.carries_momenta()
    }

    /// What comes after the constraints.
    pub(super) fn reaction(&mut self, statement: &Statement, locals: &Locals) -> Result<()> {
        match &statement.item {
            Item::Force(..) | Item::ForceAt(..) if self.has_late_forces() => self.force(statement, locals),
            Item::Friction { .. } => {
                self.friction(statement, locals).inspect_err(|error| self.errors.of_event = Some(error.clone()))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn force(&mut self, statement: &Statement, locals: &Locals) -> Result<()> {
        let (Item::Force(target, force) | Item::ForceAt(target, force)) = &statement.item else { return Ok(()) };
        let point = self.evaluate(target, locals)?;
        self.builder.at(target.span).check(Role::Point, &point.components())?;
        let symbol = point.scalar(target.span).ok().and_then(|id| self.builder.graph.as_symbol(id));
        if matches!(statement.item, Item::Force(..)) && !matches!(symbol, Some(Symbol::Coordinate(_, 0))) {
            refuse!(target.span, "this is not a coordinate; for a force on a point, write `force at p = […]`");
        }
        self.builder.check_point(&point.components())?;
        let pairs = point.paired(&self.evaluate(force, locals)?, target.span.to(force.span))?;
        let parts = pairs.into_iter().map(|pair| self.with_rates(pair.1)).collect::<Result<Vec<Id>>>()?;
        self.builder.at(force.span).force(&point.components(), &parts)
    }

    fn friction(&mut self, statement: &Statement, locals: &Locals) -> Result<()> {
        let Item::Friction { label, bound, slip, holding } = &statement.item else { return Ok(()) };
        let name = label.as_ref().map(|label| self.labelled(label, locals)).transpose()?.and_then(|mut all| all.pop());
        let bound = self.friction_bound(bound, locals)?;
        let components = match self.evaluate(slip, locals)? {
            value @ (Value::Scalar(_) | Value::Vector(_)) => value.components(),
            other => refuse!(slip.span, "this is {}, but a slip is a scalar or a vector", other.describe()),
        };
        let slip = self.builder.at(slip.span).slip(&components)?;
        let holding = holding.as_ref().map(|holding| self.friction_bound(holding, locals)).transpose()?;
        self.builder.at(statement.span).friction(name.as_deref(), &slip, bound, holding)
    }

    fn friction_bound(&mut self, bound: &Expr, locals: &Locals) -> Result<Id> {
        let value = self.scalar(bound, locals)?;
        let value = self.with_rates(value)?;
        self.builder.at(bound.span).friction_bound(value)
    }
}
