//! Goes through the statements: first those that make the equations, then those that may use their multipliers.

use super::Reading;
use super::declare::Unrolled;
use super::letters::Letters;
use super::names::{Key, Meaning};
use super::resolver::{Locals, Resolver};
use super::settings::Outside;
use super::value::Value;
use crate::algebra::Id;
use crate::builtin::Energy;
use crate::mechanism::{Drawing, Energies, Mechanism, Relation, Role};
use crate::source::{Diagnostic, Result, Span, refuse};
use crate::syntax::Syntax;
use crate::syntax::ast::{Chain, Comparison, Expr, Item, Kind, Label, Statement};
use lagrange_tape::Shape;

/// Each shape, with how many points and how many lengths it takes.
#[rustfmt::skip]
const SHAPES: &[(&str, Shape, usize, usize, &str)] = &[
    ("mass", Shape::Mass, 1, 0, "p"), ("box", Shape::Box, 1, 0, "p"), ("trail", Shape::Trail, 1, 0, "p"),
    ("rod", Shape::Rod, 2, 0, "a, b"), ("spring", Shape::Spring, 2, 0, "a, b"), ("floor", Shape::Floor, 2, 0, "a, b"),
    ("circle", Shape::Circle, 1, 1, "centre, radius"), ("pulley", Shape::Pulley, 1, 1, "centre, radius"),
    ("cone", Shape::Cone, 2, 1, "apex, centre, radius"), ("cylinder", Shape::Cylinder, 2, 1, "a, b, radius"),
];

impl Resolver {
    pub fn of_model(syntax: &Syntax, outside: &Outside) -> Result<Resolver> {
        let (mut resolver, conflicts) = Resolver::with_errors(syntax, outside, false);
        resolver.errors.finish(conflicts)?;
        Ok(resolver)
    }

    /// Beside its own errors, gives those of the model as a whole.
    pub fn with_errors(syntax: &Syntax, outside: &Outside, is_screening: bool) -> (Resolver, Vec<Diagnostic>) {
        let read = |letters: Letters| {
            let mut resolver =
                Resolver { outside: outside.clone(), warnings: syntax.warnings.clone(), ..Resolver::default() };
            resolver.names.letters = letters;
            resolver.errors.is_screening = is_screening;
            if let Err(last) = resolver.model(syntax, outside) {
                resolver.errors.push(last);
            }
            resolver
        };
        let mut resolver = read(Letters::of(syntax));
        if let Some(letters) = resolver.names.letters.revised(!syntax.names.has_params) {
            resolver = read(letters);
        }
        let conflicts = resolver.names.letters.settle().into_iter().chain(resolver.names.momenta.conflict()).collect();
        (resolver, conflicts)
    }

    pub fn finish(mut self, syntax: Syntax) -> Result<(Mechanism, Reading)> {
        self.complete_start();
        let reading = Reading { syntax, outside: self.outside, warnings: self.warnings, work: 0, names: self.names };
        Ok((self.builder.finish()?, reading))
    }

    /// Keeps the errors that spoil only their own statement, and fails with one after which there is no going on.
    fn model(&mut self, syntax: &Syntax, outside: &Outside) -> Result<()> {
        if let Some(built) = &outside.built {
            self.adopt(built);
        }
        self.tables.clone_from(&syntax.tables);
        let unrolled = self.declare(&syntax.statements, &outside.constants)?;
        self.check_energies(&unrolled, syntax)?;
        let gives_hamiltonian = self.names.gives(Energy::Hamiltonian);
        if !syntax.names.has_coords && gives_hamiltonian {
            self.infer_from_momenta(&syntax.statements)?;
        }
        if !syntax.names.has_coords {
            self.infer_coordinates(&unrolled, syntax.names.has_params)?;
        }
        self.each(&unrolled, Resolver::parameter_default)?;
        self.infers_parameters = !syntax.names.has_params;
        self.has_constraints = syntax.names.has_constraints;
        self.hamiltonian(&unrolled)?;
        self.each(&unrolled, Resolver::dynamics)?;
        self.drive_momenta()?;
        if outside.built.is_none() && !gives_hamiltonian {
            self.lagrangian(&unrolled)?;
        }
        self.multipliers = Some(self.builder.constraints.len());
        self.each(&unrolled, Resolver::reaction)?;
        for state in 0..self.rates.count() {
            let rate = self.state_rate(state);
            self.errors.keep(rate)?;
        }
        self.each(&unrolled, Resolver::observation)?;
        self.each(&unrolled, Resolver::consequence)?;
        let in_model = self.builder.parameters.len();
        self.builder.begin_claims();
        self.each(&unrolled, Resolver::assertion)?;
        self.each(&unrolled, Resolver::expectation)?;
        for (name, span) in &syntax.vectors {
            if let Some(Meaning::Known(Value::Scalar(_))) = self.names.get(name) {
                let message = format!(
                    "`{name}` is written as a vector, but is a scalar here; give it components, as in `let {name} = [a, b, c]`"
                );
                let error = self.errors.about(name, || Diagnostic::at(*span, message));
                self.errors.keep::<()>(Err(error))?;
            }
        }
        if std::mem::take(&mut self.infers_parameters) {
            self.warn_of_parameters(in_model);
        }
        Ok(())
    }

    fn each(
        &mut self,
        unrolled: &[Unrolled],
        step: fn(&mut Resolver, &Statement, &Locals) -> Result<()>,
    ) -> Result<()> {
        unrolled
            .iter()
            .try_for_each(|(statement, locals)| self.attempt(statement.span, |this| step(this, statement, locals)))
    }

    fn check_energies(&mut self, unrolled: &[Unrolled], syntax: &Syntax) -> Result<()> {
        if self.names.gives(Energy::Hamiltonian) {
            return self.check_beside_hamiltonian(unrolled);
        }
        if !self.names.gives(Energy::Kinetic) && !self.names.gives(Energy::Lagrangian) {
            let advice =
                if self.names.has("T") || self.names.has("L") { "; an energy is written without `let`" } else { "" };
            return Err(Diagnostic::new(format!(
                "the model has no kinetic energy `T = …` and no Lagrangian `L = …`{advice}"
            )));
        }
        let Some((_, letter, lagrangian)) = statement_of(Energy::Lagrangian, unrolled) else { return Ok(()) };
        let is_unused = |&part: &Energy| self.names.gives(part) && !self.mentions(lagrangian, part);
        if let Some(unused) = [Energy::Kinetic, Energy::Potential].into_iter().find(is_unused)
            && !syntax.names.is_document
        {
            let message = format!(
                "the model gives both `L` and `{}`, which `L` does not use; keep one, or claim the other with `expect`",
                unused.name()
            );
            self.errors.push(Diagnostic::at(letter, message));
        }
        Ok(())
    }

    pub(super) fn energy_value(&mut self, energy: Energy, span: Span) -> Result<Id> {
        self.settle(|resolver| resolver.energy(energy.name(), span))?.scalar(span)
    }

    fn lagrangian(&mut self, unrolled: &[Unrolled]) -> Result<()> {
        let main = if self.names.gives(Energy::Lagrangian) { Energy::Lagrangian } else { Energy::Kinetic };
        let span = statement_of(main, unrolled).map_or(Span::default(), |found| found.0);
        let energies = self.energy_value(main, span).and_then(|value| match main {
            Energy::Lagrangian => Ok(Energies::Lagrangian(value)),
            _ => Ok(Energies::Parts { kinetic: value, potential: self.energy_value(Energy::Potential, span)? }),
        });
        if self.builder.size() == 0 {
            energies?;
            refuse!(span, "the model has no coordinates: no velocity such as `dot(x)` stands in its energies");
        }
        let given = energies.and_then(|energies| self.builder.at(span).energies(energies));
        self.warn_of_cliffs(self.builder.lagrangian, span);
        self.errors.keep(given).map(drop)
    }

    fn dynamics(&mut self, statement: &Statement, locals: &Locals) -> Result<()> {
        match &statement.item {
            Item::Energy(energy, _, expr) => {
                let value = self.energy_value(*energy, expr.span);
                let checked = value.and_then(|value| self.builder.at(expr.span).check(Role::Energy, &[value]));
                checked.inspect_err(|error| self.names.define(Key::Energy(*energy), Meaning::Failed(error.clone())))
            }
            Item::Dissipation(expr) => {
                let function = self.scalar(expr, locals)?;
                self.builder.at(expr.span).dissipation(function)
            }
            Item::Force(..) | Item::ForceAt(..) if !self.has_late_forces() => self.force(statement, locals),
            Item::Constraint(label, chain) => self
                .constraint(label.as_ref(), chain, locals)
                .inspect_err(|error| self.errors.of_constraint = Some(error.clone())),
            _ => Ok(()),
        }
    }

    fn constraint(&mut self, label: Option<&Label>, chain: &Chain, locals: &Locals) -> Result<()> {
        let name = label.map(|label| self.labelled(label, locals)).transpose()?.and_then(|mut names| names.pop());
        let relation = match chain.comparisons[..] {
            [Comparison::About] | [_, _, ..] => refuse!(chain.span, "a constraint is one equation or one inequality"),
            [Comparison::Equal] => Relation::Equal,
            _ => Relation::AtLeast,
        };
        let functions = self.differences(chain, 0, locals)?;
        self.builder.at(chain.span).constraint(name.as_deref(), &functions, relation)
    }

    fn observation(&mut self, statement: &Statement, locals: &Locals) -> Result<()> {
        match &statement.item {
            Item::Input(label, Some(default)) => {
                let value = self.scalar(default, locals)?;
                for name in self.labelled(label, locals)? {
                    if let Some(input) = self.builder.inputs.iter().position(|input| *input == name) {
                        self.builder.at(default.span).set_input_default(input, value)?;
                    }
                }
            }
            Item::Restitution(label, expr) => {
                let value = self.scalar(expr, locals)?;
                self.builder.at(expr.span).check(Role::Restitution, &[value])?;
                for name in self.labelled(label, locals)? {
                    let given = self.builder.at(label.span).restitution(&name, value);
                    given.map_err(|error| self.errors.of_constraint.clone().unwrap_or(error))?;
                }
            }
            Item::Output(label, expr) => {
                for name in self.labelled(label, locals)? {
                    self.output(&name, &Expr::name(&name).at(expr.span))?;
                }
            }
            Item::Initial(Chain { sides, comparisons, .. })
                if matches!(sides[0].kind, Kind::Independent(_)) && comparisons[..] == [Comparison::Equal] =>
            {
                let start = self.constant(&sides[1], locals)?.0;
                self.builder.start_time(start)?;
            }
            Item::Initial(chain) => {
                for item in self.start_items(chain, locals)? {
                    self.builder.start(item)?;
                }
            }
            Item::Event { label, stops, condition, crossing } => {
                let event = self.event(label, *stops, condition.as_ref(), crossing, locals);
                event.inspect_err(|error| self.errors.of_event = Some(error.clone()))?;
            }
            Item::Draw(label, arguments) => self.drawing(label, arguments, locals)?,
            _ => {}
        }
        Ok(())
    }

    /// What may name any event.
    fn consequence(&mut self, statement: &Statement, locals: &Locals) -> Result<()> {
        match &statement.item {
            Item::On(label, body) => self.actions(label, body, locals),
            Item::Measure(label, formula, when) => self.measure(label, formula, when.as_ref(), locals),
            _ => Ok(()),
        }
    }

    pub fn output(&mut self, name: &str, expr: &Expr) -> Result<()> {
        let value = self.scalar(expr, &Locals::new())?;
        let value = self.with_rates(value)?;
        self.builder.at(expr.span).output(name, value)
    }

    fn drawing(&mut self, label: &Label, arguments: &[Expr], locals: &Locals) -> Result<()> {
        let Some(&(name, shape, points, lengths, usage)) = SHAPES.iter().find(|entry| entry.0 == label.name) else {
            let names: Vec<&str> = SHAPES.iter().map(|entry| entry.0).collect();
            refuse!(label.span, "unknown shape `{}`; the shapes are {}", label.name, names.join(", "))
        };
        if arguments.len() != points + lengths {
            refuse!(label.span, "`{name}` takes the arguments ({usage}), but is given {}", arguments.len());
        }
        let mut drawing = Drawing { shape, values: Vec::new(), spatial: false };
        for (position, argument) in arguments.iter().enumerate() {
            let value = self.evaluate(argument, locals)?.try_map(|part| self.with_rates(part))?;
            self.builder.at(argument.span).check(Role::Drawing, &value.components())?;
            match value {
                value if position >= points => drawing.values.push(value.scalar(argument.span)?),
                Value::Vector(parts) if parts.len() <= 3 => {
                    drawing.spatial |= parts.len() == 3;
                    drawing.values.extend(parts.into_iter().chain([Id::ZERO]).take(3));
                }
                other => {
                    refuse!(argument.span, "this is {}, but a point is a vector of 2 or 3 components", other.describe())
                }
            }
        }
        self.builder.drawing(drawing)
    }

    fn question(&mut self, label: &Label, quantity: &Expr, locals: &Locals) -> Result<()> {
        let name = label.name.as_str();
        if !locals.is_empty() {
            refuse!(label.span, "this cannot stand in a `for`");
        } else if ["sheet", "first_slip"].contains(&name) || !self.questions.insert(name.into()) {
            refuse!(label.span, "the table of marks already has a column `{name}`");
        }
        self.in_claim = true;
        let value = self.scalar(quantity, locals);
        self.in_claim = false;
        value.map(drop)
    }

    /// What no run needs, beside claims: assumptions, and a `let` that nothing has used.
    fn assertion(&mut self, statement: &Statement, locals: &Locals) -> Result<()> {
        match &statement.item {
            Item::Question(label, quantity) => self.question(label, quantity, locals)?,
            Item::Assume(chain) => {
                for bound in self.bounds(chain, locals)? {
                    self.builder.assume(bound);
                }
            }
            Item::Let(label, None, _) | Item::Conserved { label, .. } => {
                for name in self.labelled(label, locals)? {
                    self.evaluate(&Expr::name(&name).at(label.span), &Locals::new())?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// The statement that gives an energy: its place, that of its letter, and its value.
pub(super) fn statement_of<'a>(energy: Energy, unrolled: &[Unrolled<'a>]) -> Option<(Span, Span, &'a Expr)> {
    unrolled.iter().find_map(|(statement, _)| match &statement.item {
        Item::Energy(given, letter, expr) if *given == energy => Some((statement.span, letter.span, expr)),
        _ => None,
    })
}
