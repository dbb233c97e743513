//! Where a line that does not hold is likelier to be meant in another way than to be wrong.

use super::roles::{Definition, Roles};
use super::survey::{Side, Survey};
use crate::builtin::{Energy, Function, Name};
use crate::syntax::ast::{Chain, Comparison, Expr, Kind, Scope};
use crate::syntax::names::Names;

/// A claim, and the equation that it was read from.
pub struct Reading<'r, 'a> {
    pub survey: &'a Survey<'a>,
    /// What that equation defines.
    pub own: &'r [Definition<'a>],
    pub scope: &'r Scope,
    pub chain: &'r Chain,
    pub names: &'a Names,
    pub roles: &'a Roles<'a>,
}

impl<'a> Reading<'_, 'a> {
    pub fn doubt(&self) -> Option<String> {
        if self.survey.equation.is_conditional {
            return Some("the condition in words is not read; say it with `lag: given { … }:` or `near`".into());
        }
        self.of_name()
            .or_else(|| self.of_partial_derivative())
            .or_else(|| self.of_constants())
            .or_else(|| self.of_integral())
    }

    pub fn note(&self) -> Option<&'static str> {
        let is_lagrangian = self.chain.sides[0].as_builtin().and_then(Name::energy) == Some(Energy::Lagrangian);
        let is_by_parts = self.roles.gives(Energy::Kinetic) && !self.roles.gives(Energy::Lagrangian);
        (is_lagrangian && is_by_parts).then_some(
            "as both energies are given, L is their difference; for another Lagrangian, begin a `new` system",
        )
    }

    /// The name in front may stand for something else than it does in the system.
    fn of_name(&self) -> Option<String> {
        let (names, sides) = (self.names, &self.chain.sides);
        let last = &sides[sides.len() - 1];
        let is_said = self.survey.sides.iter().any(|side| side.is_const());
        if let Some(own) =
            self.own.iter().find(|own| own.is_on_the_right && last.is(Name::Const) && !is_said && sides.len() == 2)
        {
            return Some(format!("this is not constant; if it only names `{}`, write `\\equiv`", own.head.name));
        }
        let is_constant = |side: &Expr| !names.varies(side) && !side.is(Name::Const);
        if is_said && matches!(self.scope, Scope::Always) && sides.iter().any(is_constant) {
            return Some("the constant differs from motion to motion; to name it, use a name that is new".into());
        }
        let name = self.survey.sides[0].name().filter(|_| matches!(self.scope, Scope::Always))?;
        let gives_value = self.chain.comparisons == [Comparison::Equal] && sides.iter().all(is_constant);
        let is_parameter = !names.definitions.contains(name) && names.builtin(name).is_none() && name != "H";
        Some(match name {
            "T" if is_constant(last) && last.any(|part| part.is(Name::Pi)) => {
                "`T` is the kinetic energy here; a period needs another name".into()
            }
            "L" if last.is(Name::Const) => {
                "`L` is the Lagrangian here; beside an angular momentum `L`, write that as `\\mathcal L`".into()
            }
            _ if gives_value && is_parameter && sides[0].as_name() == Some(name) => {
                format!("`{name}` is a parameter, so this is a condition or a value; use it with `lag: given {{ … }}:`")
            }
            _ => return None,
        })
    }

    fn of_partial_derivative(&self) -> Option<String> {
        let (roles, mut operands) = (self.roles, Vec::<Definition>::new());
        for side in &self.chain.sides {
            side.walk(&mut |part| {
                if let Kind::Call(Function::Diff, arguments) = &part.kind {
                    let name = arguments[0].as_name().filter(|name| roles.energy(name).is_none());
                    operands.extend(name.and_then(|name| roles.definitions.get(name)));
                }
            });
        }
        if let Some(held) = operands.iter().find(|own| roles.is_held(own)) {
            return Some(format!(
                "`{}` is taken as a constant under `∂`; write its formula in its place",
                held.head.name
            ));
        }
        let own = operands.into_iter().find(|own| own.value.order == 0)?;
        let has_velocities =
            |name: &&str| roles.definitions.get(name).is_some_and(|it| it.value.order > 0 && !roles.is_held(it));
        let (function, held) = (&own.head.name, roles.reach(own.value).into_iter().find(has_velocities)?);
        Some(format!(
            "`∂` holds the velocities in `{function}` fixed; to hold `{held}` instead, say `lag: conserved {held} = …`"
        ))
    }

    /// The `a` of `… = const = 1/(2a)` is one motion's, though it be listed as a parameter.
    fn of_integral(&self) -> Option<String> {
        let integrals = self.roles.surveys.iter().filter(|other| other.sides.iter().any(Side::is_const));
        let values = integrals.flat_map(|other| &other.sides[1..]).filter(|side| side.order == 0);
        let is_free = |name: &&String| {
            self.names.declares(name)
                && !self.names.moves(name)
                && !self.roles.definitions.contains_key(name.as_str())
                && !self.names.in_model.contains(*name)
                && !self.roles.is_in_energies(name)
        };
        let is_used = |name: &&String| self.survey.sides.iter().any(|side| side.uses.contains(*name));
        let name = values.flat_map(|side| &side.uses).filter(is_used).find(is_free)?;
        Some(format!("`{name}` is a constant of one motion; take it out of `params`, so that its line defines it"))
    }

    /// A solution's constant is not arbitrary if a line that is not read gives it, as `tan δ = …` does.
    fn of_constants(&self) -> Option<String> {
        matches!(self.scope, Scope::Solution(_)).then_some(())?;
        let is_open =
            |name: &&String| !self.names.knows(name) && !self.names.moves(name) && !self.names.in_model.contains(*name);
        let is_given = |name: &&String| {
            let others = self.roles.surveys.iter().filter(|other| !matches!(other.scope, Scope::Solution(_)));
            others.flat_map(|other| other.sides.first()).any(|side| side.uses.len() == 1 && side.uses.contains(*name))
        };
        let name = self.survey.sides[1..].iter().flat_map(|side| &side.uses).filter(is_open).find(is_given)?;
        Some(format!("this fails for an arbitrary `{name}`, and the line that gives `{name}` is not read"))
    }
}
