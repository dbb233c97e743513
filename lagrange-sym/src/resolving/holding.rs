//! What a partial derivative holds fixed: the velocities, or the momenta where its operand is written in them.

use super::momenta::{Held, Role};
use super::resolver::Resolver;
use super::value::Value;
use crate::algebra::{Id, Symbol, Uses};
use crate::source::{Diagnostic, Result, Span, refuse};
use crate::syntax::ast::{Expr, Kind};

impl Resolver {
    /// The expression in the variables that are held while it is differentiated by this one.
    pub fn in_held_variables(&mut self, id: Id, by: Symbol, span: Span) -> Result<Id> {
        if let Symbol::Momentum(place) = by {
            return self.for_derivative_by(id, place, span);
        }
        let (by_velocity, mut momenta) = (matches!(by, Symbol::Coordinate(_, 1)), self.held_in(id));
        if by_velocity {
            self.check_not_only_conserved(id, span)?;
        }
        if self.builder.carries_momenta() && self.builder.graph.uses(id, Uses::RATE) {
            refuse!(span, "this derivative is ambiguous, as its expression has the rate of a momentum; write that out");
        }
        momenta.retain(|(_, held)| !matches!(held.role, Role::Conserved(_)));
        let rest = self.builder.graph.split(id).1;
        let is_lone = self.builder.hamiltonian.is_none()
            && momenta.iter().any(|(symbol, held)| *symbol == rest && matches!(held.role, Role::Momentum(_)));
        let Some((_, Held { name, role, .. })) = momenta.into_iter().find(|(_, held)| self.changes(held, by)) else {
            return Ok(if is_lone || by_velocity { self.without_momenta(id) } else { id });
        };
        let written_out = match role {
            Role::Momentum(i) => format!("`diff(L, dot({}))` for `{name}`", self.builder.coordinates[i]),
            _ => "it in velocities alone".into(),
        };
        if self.has_velocities(id) {
            refuse!(
                span,
                "this derivative is ambiguous, as the expression has both momenta and velocities: to hold the momenta fixed, write it in momenta alone; to hold the velocities, write {written_out}"
            );
        }
        if by_velocity {
            return Ok(self.without_momenta(id));
        }
        if !is_lone {
            return Ok(id);
        }
        let message = format!(
            "this derivative is ambiguous, as the model also differentiates by a momentum: with the momenta held fixed it is 0; to hold the velocities, write {written_out}"
        );
        self.names.momenta.doubt.get_or_insert(Diagnostic::at(span, message));
        Ok(self.without_momenta(id))
    }

    /// Beside H, q̇ and ṗ by themselves are functions on phase space, as in Liouville's theorem. And a momentum is a
    /// variable as a coordinate is, so its derivative by the time may mean its rate.
    pub(super) fn as_operand(&mut self, value: Value, written: &Expr, by: Symbol) -> Result<Value> {
        let (Value::Scalar(id), Some(_)) = (&value, &self.builder.hamiltonian) else { return Ok(value) };
        let is_name = |expr: &Expr| expr.as_name().is_some() || matches!(expr.kind, Kind::Member(..));
        let is_momentum = self.names.momenta.canonical.values().any(|symbol| symbol == id);
        let is_coordinate = matches!(self.builder.graph.as_symbol(*id), Some(Symbol::Coordinate(_, 0)))
            && !matches!(written.kind, Kind::OfTime(_));
        match (by, written.as_name()) {
            (Symbol::Time, Some(name)) if is_momentum || is_coordinate && self.in_claim => {
                refuse!(
                    written.span,
                    "this is ambiguous: write `dot({name})` for the rate, or 0 for the partial derivative"
                )
            }
            (Symbol::Coordinate(_, 0) | Symbol::Parameter(_), _) if written.rate_of().is_some_and(is_name) => {
                self.in_phase_space(*id, written.span).map(Value::Scalar)
            }
            _ => Ok(value),
        }
    }

    fn without_momenta(&mut self, id: Id) -> Id {
        self.written_out(id, |_, _, held| !matches!(held.role, Role::Conserved(_)))
    }

    /// Whether it matters to this symbol that the momenta are held, and not the velocities.
    fn changes(&mut self, held: &Held, by: Symbol) -> bool {
        let deciding = match (held.role, &self.builder.hamiltonian) {
            (_, Some(_)) if self.builder.carries_momenta() => self.builder.with_mechanism(|it| it.ties()),
            (Role::Momentum(_), _) => vec![held.value],
            _ => self.all_momenta(),
        };
        deciding.into_iter().any(|id| self.graph().partial(id, by) != Id::ZERO)
    }

    /// A conserved name by itself has a slope of 0 by a velocity or a momentum, but its definition has not.
    fn check_not_only_conserved(&self, id: Id, span: Span) -> Result<()> {
        let rest = self.builder.graph.split(id).1;
        match self.held_in(id).into_iter().find(|(symbol, _)| *symbol == rest) {
            Some((_, Held { name, role: Role::Conserved(_), .. })) => refuse!(
                span,
                "this derivative is ambiguous: it is 0 with the conserved `{name}` held fixed; for that of its definition, write that out"
            ),
            _ => Ok(()),
        }
    }

    /// For a derivative by the symbol at this place, with that symbol for all names of the same momentum.
    fn for_derivative_by(&mut self, mut id: Id, place: usize, span: Span) -> Result<Id> {
        let (Held { name, role, .. }, symbol) = (self.held_at(place), self.graph().symbol(Symbol::Momentum(place)));
        let held = self.held_in(id);
        let is_conserved = |held: &Held| matches!(held.role, Role::Conserved(_));
        if matches!(role, Role::Conserved(_)) {
            let has_it = held.iter().any(|other| other.0 == symbol);
            let has_no_other = match role.coordinate() {
                Some(_) => held.iter().all(|other| is_conserved(&other.1)),
                None => true,
            };
            if has_it && has_no_other || !self.builder.graph.uses(id, Uses::VELOCITY | Uses::FIRST_ORDER) {
                return Ok(id);
            }
        }
        let Some(coordinate) = role.coordinate() else {
            refuse!(span, "a derivative by `{name}` needs an expression that is written in a conserved `{name}`")
        };
        let is_rate = self.builder.hamiltonian.is_some() && held.is_empty();
        if is_rate && self.has_velocities(id) {
            id = self.in_phase_space(id, span)?;
        } else if self.has_velocities(id) {
            refuse!(
                span,
                "a derivative by `{name}` needs an expression in momenta, but this one has velocities: write it in momenta alone, or differentiate by `dot({})`",
                self.builder.coordinates[coordinate]
            );
        }
        self.names.momenta.is_hamiltonian = true;
        let aliases = self.held_in(id).into_iter().filter(|(_, other)| other.role.coordinate() == Some(coordinate));
        let aliases: rustc_hash::FxHashMap<Id, Id> = aliases.map(|(alias, _)| (alias, symbol)).collect();
        if aliases.is_empty() {
            self.check_not_only_conserved(id, span)?;
        }
        Ok(self.graph().substitute(&[id], Uses::MOMENTUM, &aliases)[0])
    }
}
