//! What is made of a mechanism's names: energies, forces, constraints, the start and claims.

use super::builder::{Builder, reject};
use super::{Bound, Claim, Constraint, Energies, Role, Scope, StartItem};
use crate::algebra::{Id, Symbol, Uses};
use crate::limits;
use crate::source::{Result, suggestion};
use lagrange_tape::{Entry, Level, StartKind};

/// How two sides are related.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    Equal,
    /// In a constraint only.
    AtLeast,
    /// In a start only: a guess.
    About,
}

impl Builder {
    pub fn energies(&mut self, energies: Energies) -> Result<()> {
        if self.energies.is_some() {
            reject!(self, "the energies are already given");
        }
        self.mechanism.lagrangian = match energies {
            Energies::Parts { kinetic, potential } => {
                self.check(Role::Energy, &[kinetic, potential])?;
                self.graph().sub(kinetic, potential)
            }
            Energies::Lagrangian(lagrangian) => {
                self.check(Role::Energy, &[lagrangian])?;
                lagrangian
            }
            Energies::Hamiltonian(hamiltonian) => self.legendre(hamiltonian)?,
        };
        self.mechanism.energies = Some(energies);
        self.mechanism.span = self.span();
        Ok(())
    }

    /// Rayleigh's function, or a part of it.
    pub fn dissipation(&mut self, function: Id) -> Result<()> {
        self.check(Role::Dissipation, &[function])?;
        self.mechanism.dissipation.push(function);
        Ok(())
    }

    pub fn check_point(&self, point: &[Id]) -> Result<()> {
        self.check(Role::Point, point)?;
        if !point.iter().any(|&part| self.graph.uses(part, Uses::POSITION)) {
            reject!(self, "this point depends on no coordinate, so a force there would do nothing");
        }
        Ok(())
    }

    /// A force on a point, by components. The point may be one coordinate.
    pub fn force(&mut self, point: &[Id], force: &[Id]) -> Result<()> {
        self.check_point(point)?;
        force.iter().try_for_each(|&part| self.check_linear(Role::Force, part))?;
        if point.len() != force.len() {
            reject!(self, "the point has {} components, but the force has {}", point.len(), force.len());
        }
        self.mechanism.forces.extend(point.iter().copied().zip(force.iter().copied()));
        Ok(())
    }

    /// Relates each of the functions to 0. Each has a multiplier, in this order.
    pub fn constraint(&mut self, name: Option<&str>, functions: &[Id], relation: Relation) -> Result<()> {
        if relation == Relation::About {
            reject!(self, "a constraint is one equation or one inequality");
        }
        if self.carries_momenta() {
            reject!(
                self,
                "a constraint needs a Hamiltonian that is quadratic in all its momenta; choose coordinates that meet it, or give `L`"
            );
        }
        if !functions.iter().any(|&function| self.graph.uses(function, Uses::STATE)) {
            reject!(self, "this constraint involves no coordinate");
        }
        functions.iter().try_for_each(|&function| self.row(name, function, relation == Relation::AtLeast))
    }

    fn row(&mut self, name: Option<&str>, function: Id, one_sided: bool) -> Result<()> {
        self.check(Role::Constraint, &[function])?;
        if self.graph.uses(function, Uses::FIRST_ORDER) {
            reject!(self, "a constraint cannot depend on a first-order state, which no constraint force can move");
        }
        let holonomic = !self.graph.uses(function, Uses::VELOCITY);
        if !holonomic && one_sided {
            reject!(self, "a one-sided constraint cannot depend on a velocity");
        }
        if !holonomic && !self.is_linear_in_velocities(function) {
            reject!(self, "a constraint on velocities must be linear in them");
        }
        self.check_count(self.constraints.len(), limits::CONSTRAINTS, "constraints")?;
        if one_sided {
            self.check_count(self.contacts().count(), limits::ONE_SIDED, "one-sided constraints")?;
        }
        let name = name.map_or_else(|| format!("constraint{}", self.constraints.len() + 1), str::to_owned);
        let row = Constraint { name, span: self.span(), function, holonomic, one_sided, restitution: Id::ZERO };
        self.mechanism.constraints.push(row);
        Ok(())
    }

    pub(super) fn is_linear_in_velocities(&mut self, function: Id) -> bool {
        let n = self.size();
        let slopes = self.graph().gradient(&[(function, Id::ONE)], 1, n);
        !slopes.iter().any(|&slope| self.graph.uses(slope, Uses::VELOCITY))
    }

    /// The names of the one-sided rows.
    pub(super) fn contacts(&self) -> impl Iterator<Item = &String> + Clone {
        self.constraints.iter().filter(|row| row.one_sided).map(|row| &row.name)
    }

    pub fn restitution(&mut self, constraint: &str, value: Id) -> Result<()> {
        self.check(Role::Restitution, &[value])?;
        if !self.contacts().any(|name| name == constraint) {
            let close = suggestion(constraint, self.contacts());
            reject!(self, "there is no one-sided constraint `{constraint}`{close}");
        }
        if self.constraints.iter().any(|row| row.name == constraint && row.restitution != Id::ZERO) {
            reject!(self, "the restitution of `{constraint}` is already given");
        }
        for row in self.mechanism.constraints.iter_mut().filter(|row| row.name == constraint) {
            row.restitution = value;
        }
        Ok(())
    }

    /// The rate of a first-order state.
    pub fn rate(&mut self, state: usize, rate: Id) -> Result<()> {
        self.check(Role::Rate, &[rate])?;
        match self.has_rate.get(state) {
            None => reject!(self, "there is no such first-order state"),
            Some(true) => reject!(self, "the rate of `{}` is already given", self.states[state]),
            Some(false) => self.has_rate[state] = true,
        }
        self.mechanism.state_rates[state] = rate;
        Ok(())
    }

    /// Gives an input a feedback law. A number is no feedback: it is the default, and a run may replace it.
    pub fn set_input(&mut self, input: usize, law: Id) -> Result<()> {
        self.check(Role::Input, &[law])?;
        if input >= self.inputs.len() {
            reject!(self, "there is no such input");
        }
        if self.graph.uses(law, Uses::INPUT) {
            reject!(self, "an input cannot depend on an input");
        }
        let is_number = !self.graph.uses(law, Uses::ANYTHING);
        self.set_input_default(input, if is_number { law } else { Id::ZERO })?;
        self.mechanism.feedback[input] = if is_number { Id::ZERO } else { law };
        Ok(())
    }

    pub fn assume(&mut self, bound: Bound) {
        self.mechanism.assumptions.push(bound);
    }

    /// What these pairs of sides say of a state: values, guesses or equations.
    pub fn start_items(&mut self, sides: &[(Id, Id)], relation: Relation) -> Result<Vec<StartItem>> {
        if relation == Relation::AtLeast {
            reject!(self, "a start is given with one `=`, or guessed with `~=`");
        }
        let (guess, mut items) = (relation == Relation::About, Vec::new());
        for &(left, right) in sides {
            let difference = self.graph().sub(left, right);
            self.check(Role::Start, &[difference])?;
            let entry = |symbol: Id, value: Id| {
                let entry = self.graph.as_symbol(symbol)?.entry(self.layout())?;
                (!self.graph.uses(value, Uses::STATE | Uses::FORCE)).then_some((entry, value))
            };
            let (kind, value) = match entry(left, right).or(entry(right, left)) {
                Some((entry, value)) => (if guess { StartKind::Guess(entry) } else { StartKind::Given(entry) }, value),
                None if difference == Id::ZERO => continue,
                None if guess => reject!(self, "a guess gives one coordinate or velocity a value, as in `y ~= -1`"),
                None if self.graph.uses(difference, Uses::FORCE) => (StartKind::Balance, difference),
                None if self.graph.uses(difference, Uses::STATE) => {
                    let moves = self.graph.uses(difference, Uses::VELOCITY | Uses::FIRST_ORDER);
                    (StartKind::Equation(if moves { Level::Velocity } else { Level::Position }), difference)
                }
                None if self.graph.uses(difference, Uses::TIME) => {
                    reject!(
                        self,
                        "this involves no coordinate or velocity; the start's time is set from outside, as by `--at t=1`"
                    )
                }
                None => reject!(self, "this involves no coordinate or velocity"),
            };
            items.push(StartItem { kind, momentum: None, span: self.span(), value });
        }
        if items.is_empty() {
            reject!(self, "this involves no coordinate or velocity");
        }
        Ok(items)
    }

    /// Adds one of the [`Builder::start_items`] to the start.
    pub fn start(&mut self, item: StartItem) -> Result<()> {
        if let Some(entry) = item.entry().filter(|&entry| self.start.iter().any(|other| other.entry() == Some(entry))) {
            let name = match self.layout().entry(entry) {
                Entry::Coordinate(i) | Entry::Velocity(i) => &self.coordinates[i],
                Entry::FirstOrder(i) => &self.states[i],
            };
            reject!(self, "this start value of `{name}` is already given");
        }
        self.mechanism.start.push(item);
        Ok(())
    }

    /// Puts these items in the place of what they overrule. Once every coordinate and velocity is given, an equation
    /// stays only for a first-order state that is not.
    pub fn restart(&mut self, items: Vec<StartItem>) {
        let (layout, graph, start) = (self.layout(), &self.mechanism.graph, &mut self.mechanism.start);
        for item in items {
            start.retain(|other| other.entry().is_none() || other.entry() != item.entry());
            start.push(item);
        }
        let mut open = vec![true; layout.state().len()];
        for item in start.iter() {
            if let StartKind::Given(entry) = item.kind {
                open[entry] = false;
            }
        }
        if !layout.coordinates().chain(layout.velocities()).any(|entry| open[entry]) {
            let is_open = |symbol: &Symbol| symbol.entry(layout).is_some_and(|entry| open[entry]);
            start.retain(|item| item.entry().is_some() || graph.symbols(&[item.value]).iter().any(is_open));
        }
    }

    pub fn start_time(&mut self, time: Id) -> Result<()> {
        self.mechanism.start_time = self.constant(time)?;
        Ok(())
    }

    pub fn claim(&mut self, claim: Claim) -> Result<()> {
        if let Scope::At(event) = &claim.scope {
            self.check_event(event)?;
        }
        if matches!(claim.scope, Scope::Along | Scope::At(_)) {
            let sides: Vec<Id> = claim.links.iter().flat_map(|link| &link.sides).flat_map(|&(a, b)| [a, b]).collect();
            self.check(Role::ClaimAboutMotion, &sides)?;
            for symbol in self.graph.symbols(&sides) {
                if let Symbol::Parameter(i) = symbol {
                    self.mechanism.run_parameters = self.run_parameters.max(i + 1);
                }
            }
        }
        self.mechanism.claims.push(claim);
        Ok(())
    }
}
