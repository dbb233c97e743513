//! A model that is given by its Hamiltonian, and its starts.

use super::declare::Unrolled;
use super::names::{Key, Meaning};
use super::resolver::{Locals, Resolver};
use super::statements::statement_of;
use super::value::Value;
use crate::algebra::{Id, Symbol, Uses};
use crate::builtin::Energy;
use crate::mechanism::{Energies, StartItem};
use crate::source::{Diagnostic, Result, Span, refuse};
use crate::syntax::ast::{Chain, Statement};
use crate::syntax::conjugates::implied_coordinates;
use lagrange_tape::{Entry, Level, Momenta, StartKind};

impl Resolver {
    /// Refuses the other energies, unless the Hamiltonian is built from them.
    pub(super) fn check_beside_hamiltonian(&mut self, unrolled: &[Unrolled]) -> Result<()> {
        let Some((_, letter, hamiltonian)) = statement_of(Energy::Hamiltonian, unrolled) else { return Ok(()) };
        let is_apart = |&other: &Energy| {
            self.names.gives(other) && (other == Energy::Lagrangian || !self.mentions(hamiltonian, other))
        };
        if let Some(other) = [Energy::Lagrangian, Energy::Kinetic, Energy::Potential].into_iter().find(is_apart) {
            refuse!(
                letter,
                "the model gives both the Hamiltonian `H` and `{}`; keep one, or claim the other with `expect`",
                other.name()
            );
        }
        Ok(())
    }

    pub(super) fn infer_from_momenta(&mut self, statements: &[Statement]) -> Result<()> {
        let implied = implied_coordinates(statements, |name| self.names.has(name));
        implied.into_iter().try_for_each(|(name, span)| self.add_coordinate(&name, span))
    }

    /// Comes before all other statements, in which momenta are then written out as in any model.
    pub(super) fn hamiltonian(&mut self, unrolled: &[Unrolled]) -> Result<()> {
        let Some((span, ..)) = statement_of(Energy::Hamiltonian, unrolled) else { return Ok(()) };
        if self.builder.size() == 0 {
            refuse!(
                span,
                "nothing tells which coordinates this Hamiltonian has: name each momentum after its own, as `p_x`, or list them, as in `coords {{ q }}`"
            );
        }
        self.begin_momenta();
        let transformed = self.transform(span);
        let meaning = match &transformed {
            Ok(()) => Meaning::Known(Value::Scalar(self.builder.lagrangian)),
            Err(error) => Meaning::Failed(error.clone()),
        };
        self.names.define(Key::Energy(Energy::Lagrangian), meaning);
        self.errors.keep(transformed).map(drop)
    }

    fn transform(&mut self, span: Span) -> Result<()> {
        self.energy_value(Energy::Hamiltonian, span)?;
        let Some(&Meaning::Known(Value::Scalar(value))) = self.names.meaning(&Key::Energy(Energy::Hamiltonian)) else {
            return Ok(());
        };
        if self.has_velocities(value) {
            refuse!(
                span,
                "a Hamiltonian is written in coordinates and momenta, but this has velocities; give `L` instead"
            );
        }
        if !self.builder.graph.uses(value, Uses::MOMENTUM) {
            refuse!(span, "this Hamiltonian has no momentum, such as `p_{}`", self.builder.coordinates[0]);
        }
        self.check_no_stray_momentum()?;
        self.builder.at(span).energies(Energies::Hamiltonian(value))?;
        self.set_momenta();
        Ok(())
    }

    /// `p` beside two coordinates, or `p_z` without a `z`, would pass for a parameter.
    fn check_no_stray_momentum(&self) -> Result<()> {
        let looks_like_one = |name: &str| {
            let rest = name.strip_prefix('p').map(|rest| rest.trim_end_matches(|c: char| c.is_ascii_digit()));
            rest.is_some_and(|rest| {
                rest.is_empty() || rest.starts_with('_') || self.builder.coordinates.iter().any(|own| *own == name[1..])
            })
        };
        match self.builder.parameters.iter().find(|it| self.infers_parameters && looks_like_one(&it.name)) {
            None => Ok(()),
            Some(stray) => Err(Diagnostic::at(
                stray.span,
                format!(
                    "`{}` is no coordinate's momentum: name a momentum as in `p_{}`, or list the parameters in `params`",
                    stray.name, self.builder.coordinates[0]
                ),
            )),
        }
    }

    pub(super) fn drive_momenta(&mut self) -> Result<()> {
        self.builder.drive_momenta()?;
        let states = self.builder.states.len();
        for state in states - self.builder.carried_momenta().len()..states {
            let derivative = self.graph().symbol(Symbol::FirstOrder(state, 1));
            self.rates.know(derivative, self.builder.state_rates[state]);
        }
        Ok(())
    }

    /// Marks the item if its chain gives a momentum a value.
    pub(super) fn mark_momentum(&mut self, chain: &Chain, locals: &Locals, items: &mut [StartItem]) {
        if let [item] = items
            && self.builder.hamiltonian.is_some()
            && let Ok(Value::Scalar(left)) = self.value(&chain.sides[0], locals)
        {
            item.momentum = self.coordinate_of_momentum(left);
        }
    }

    /// The coordinate whose velocity or momentum this gives or guesses.
    fn paced(&self, item: &StartItem) -> Option<usize> {
        match item.entry().map(|entry| self.builder.layout().entry(entry)) {
            Some(Entry::Velocity(i)) => Some(i),
            _ => item.momentum,
        }
    }

    /// A velocity and its momentum overrule each other.
    pub(super) fn drop_overruled(&mut self, items: &[StartItem]) {
        if self.builder.hamiltonian.is_some() {
            let paced: Vec<usize> = items.iter().filter_map(|item| self.paced(item)).collect();
            let mut start = self.builder.start.clone();
            start.retain(|item| self.paced(item).is_none_or(|coordinate| !paced.contains(&coordinate)));
            self.builder.with_mechanism(|mechanism| mechanism.start = start);
        }
    }

    /// With what a Hamiltonian adds to a start. If that is given in momenta, those that it omits are 0, and otherwise the
    /// velocities that it omits. The ties come last.
    pub(super) fn completed_start(&mut self, mut items: Vec<StartItem>) -> Vec<StartItem> {
        let Some(hamiltonian) = self.builder.hamiltonian.clone() else { return items };
        let (layout, span, equation) = (self.builder.layout(), self.builder.span, StartKind::Equation(Level::Velocity));
        let is_settled = self.builder.constraints.is_empty()
            && items.iter().all(|item| item.kind != equation || self.paced(item).is_some());
        let is_in_momenta = items.iter().any(|item| item.momentum.is_some());
        let paced: Vec<usize> = items.iter().filter_map(|item| self.paced(item)).collect();
        for i in (0..layout.n).filter(|i| is_settled && !paced.contains(i)) {
            let (kind, value) = match (hamiltonian.kind, is_in_momenta) {
                (Momenta::OfVelocities, true) => (equation, hamiltonian.momenta[i]),
                (Momenta::OfVelocities, false) => continue,
                (Momenta::Carried, false) => (StartKind::Given(layout.velocities().start + i), Id::ZERO),
                _ => (StartKind::Given(layout.first_order().end - layout.n + i), Id::ZERO),
            };
            items.push(StartItem { kind, momentum: is_in_momenta.then_some(i), span, value });
        }
        items.extend(self.builder.with_mechanism(|mechanism| mechanism.tying_items()));
        items
    }

    pub(super) fn complete_start(&mut self) {
        let start = self.completed_start(self.builder.start.clone());
        self.builder.with_mechanism(|mechanism| mechanism.start = start);
    }
}
