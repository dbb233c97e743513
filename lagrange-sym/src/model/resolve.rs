//! Goes through the statements: first those that make the equations, then those that may use their multipliers.

use super::context::{Locals, Meaning, energy_key};
use super::declare::Instance;
use super::value::Value;
use super::{Claim, Constraint, Drawing, Event, Model, Scope};
use crate::algebra::{Id, Symbol, Uses};
use crate::builtin::Energy;
use crate::source::{refuse, suggestion};
use crate::syntax::Syntax;
use crate::syntax::ast::{self, Chain, Comparison, Expr, Item, Label};
use crate::{Diagnostic, Result, Span, limits};
use lagrange_tape::{Entry, Shape};
use rustc_hash::FxHashMap;

/// Each shape, with how many points and how many lengths it takes.
#[rustfmt::skip]
const SHAPES: &[(&str, Shape, usize, usize, &str)] = &[
    ("mass", Shape::Mass, 1, 0, "p"), ("box", Shape::Box, 1, 0, "p"), ("trail", Shape::Trail, 1, 0, "p"),
    ("rod", Shape::Rod, 2, 0, "a, b"), ("spring", Shape::Spring, 2, 0, "a, b"), ("floor", Shape::Floor, 2, 0, "a, b"),
    ("circle", Shape::Circle, 1, 1, "centre, radius"), ("pulley", Shape::Pulley, 1, 1, "centre, radius"),
    ("cone", Shape::Cone, 2, 1, "apex, centre, radius"), ("cylinder", Shape::Cylinder, 2, 1, "a, b, radius"),
];

impl Model {
    /// `constants` replace the values of `const` statements.
    pub fn resolve(syntax: &Syntax, constants: &[(String, Expr)]) -> Result<Model> {
        let mut model = Model { warnings: syntax.warnings.clone(), ..Model::default() };
        let instances = model.context.declare(&syntax.statements, constants)?;
        model.check_energies(&instances)?;
        if !syntax.names.has_coords {
            model.context.infer_coordinates(&instances, syntax.names.has_params, &mut model.warnings)?;
        }
        model.context.infers_parameters = !syntax.names.has_params;
        model.context.has_constraints = syntax.names.has_constraints;
        model.input_defaults = vec![0.0; model.context.inputs.len()];
        model.feedback = vec![Id::ZERO; model.context.inputs.len()];
        instances.iter().try_for_each(|(statement, locals)| model.dynamics(&statement.item, locals))?;
        model.finish_lagrangian(&instances)?;
        model.context.multipliers = Some(model.constraints.len());
        model.state_rates = model.context.state_rates()?;
        instances.iter().try_for_each(|(statement, locals)| model.observation(&statement.item, locals))?;
        let in_model = model.context.parameters.len();
        model.run_parameters = in_model;
        for (statement, locals) in &instances {
            match &statement.item {
                Item::Claim(scope, chain) => model.claim(scope, chain, locals, statement.span)?,
                Item::Assume(chain) => model.assumptions.extend(model.context.positives(chain, locals)?),
                Item::Let(label, None, _) => {
                    for name in model.context.labelled(label, locals)? {
                        model.context.evaluate(&Expr::name(&name).at(label.span), &Locals::new())?;
                    }
                }
                _ => {}
            }
        }
        for (name, span) in &syntax.vectors {
            if let Some(Meaning::Known(Value::Scalar(_))) = model.context.names.get(name) {
                refuse!(
                    *span,
                    "`{name}` is written as a vector, but is a scalar here; give it components, as in `let {name} = [a, b, c]`"
                );
            }
        }
        model.warnings.append(&mut model.context.warnings);
        if std::mem::take(&mut model.context.infers_parameters) {
            let in_energies = model.context.graph.symbols(&[model.lagrangian()]);

            model.warnings.extend(model.context.doubtful_parameters(&in_energies));
            let stray = |parameter: &super::Parameter| {
                Diagnostic::at(
                    parameter.span,
                    format!(
                        "`{}` is in no energy, force or constraint, so it is a free parameter; define it with `let`",
                        parameter.name
                    ),
                )
            };
            model.warnings.extend(model.context.parameters[in_model..].iter().map(stray));
        }
        Ok(model)
    }

    fn check_energies(&self, instances: &[Instance]) -> Result<()> {
        let has = |key: &str| self.context.names.contains_key(key);
        if !has("=T") && !has("=L") {
            let advice = if has("T") || has("L") { "; an energy is written without `let`" } else { "" };
            return Err(Diagnostic::new(format!(
                "the model has no kinetic energy `T = …` and no Lagrangian `L = …`{advice}"
            )));
        }
        for (statement, _) in instances {
            let Item::Energy(Energy::Lagrangian, span, lagrangian) = &statement.item else { continue };
            let is_unused = |energy: &Energy| has(energy_key(*energy)) && !self.context.mentions(lagrangian, *energy);
            if let Some(unused) = [Energy::Kinetic, Energy::Potential].into_iter().find(is_unused) {
                refuse!(
                    *span,
                    "the model gives both `L` and `{}`, which `L` does not use; keep one, or claim the other with `expect`",
                    unused.name()
                );
            }
        }
        Ok(())
    }

    fn energy(&mut self, key: &str, span: Span) -> Result<Id> {
        let known = self.context.names.contains_key(key);
        if known { self.context.scalar(&Expr::name(key).at(span), &Locals::new()) } else { Ok(Id::ZERO) }
    }

    fn finish_lagrangian(&mut self, instances: &[Instance]) -> Result<()> {
        let key = if self.context.names.contains_key("=L") { "=L" } else { "=T" };
        let is_main = |(statement, _): &&Instance| matches!(&statement.item, Item::Energy(energy, ..) if energy_key(*energy) == key);
        let span = instances.iter().find(is_main).map_or(Span::default(), |(statement, _)| statement.span);
        let (main, potential) = (self.energy(key, span)?, self.energy("=V", span)?);
        if self.size() == 0 {
            refuse!(span, "the model has no coordinates: no velocity such as `dot(x)` stands in its energies");
        }
        self.lagrangian = Some((if key == "=L" { main } else { self.graph().sub(main, potential) }, span));
        Ok(())
    }

    /// The components of a value that goes into the equations of motion.
    fn parts(&mut self, expr: &Expr, locals: &Locals, what: &str, forbidden: Uses) -> Result<Value> {
        let value = self.context.evaluate(expr, locals)?;
        value.components().into_iter().try_for_each(|part| self.context.forbid(part, forbidden, what, expr.span))?;
        Ok(value)
    }

    /// As [`Model::parts`], for a value in which `dot(i)` stands for the rate of the state `i`.
    fn parts_with_rates(&mut self, expr: &Expr, locals: &Locals, what: &str, forbidden: Uses) -> Result<Value> {
        let value = self.context.evaluate(expr, locals)?;
        let allowed = |part: Id| Ok((part, self.context.allowed(part, forbidden, what, expr.span)?));
        let parts = value.components().into_iter().map(allowed).collect::<Result<FxHashMap<Id, Id>>>()?;
        Ok(value.map(|part| parts[&part]))
    }

    fn dynamics(&mut self, item: &Item, locals: &Locals) -> Result<()> {
        match item {
            Item::Energy(energy, _, expr) => {
                let energy = self.energy(energy_key(*energy), expr.span)?;
                self.context.forbid(energy, Uses::UNSOLVED, "an energy", expr.span)?;
            }
            Item::Dissipation(expr) => {
                let function = self.parts(expr, locals, "the dissipation", Uses::UNSOLVED)?.scalar(expr.span)?;
                self.dissipation.push(function);
            }
            Item::Force(target, force) | Item::ForceAt(target, force) => {
                let point = self.parts(target, locals, "the point of a force", Uses::UNSOLVED | Uses::VELOCITY)?;
                let graph = &self.context.graph;
                let coordinate =
                    matches!(point, Value::Scalar(id) if matches!(graph.as_symbol(id), Some(Symbol::Coordinate(_, 0))));
                if matches!(item, Item::Force(..)) && !coordinate {
                    refuse!(target.span, "this is not a coordinate; for a force on a point, write `force at p = […]`");
                }
                if !point.components().iter().any(|&part| graph.uses(part, Uses::POSITION)) {
                    refuse!(target.span, "this point depends on no coordinate, so a force there would do nothing");
                }
                let value = self.parts_with_rates(force, locals, "a force", Uses::UNSOLVED)?;
                self.forces.extend(point.paired(&value, target.span.to(force.span))?);
            }
            Item::Constraint(label, chain) => self.constraint(label.as_ref(), chain, locals)?,
            _ => {}
        }
        Ok(())
    }

    fn constraint(&mut self, label: Option<&Label>, chain: &Chain, locals: &Locals) -> Result<()> {
        let (span, n) = (chain.span, self.size());
        let name =
            label.map(|label| self.context.labelled(label, locals)).transpose()?.and_then(|mut names| names.pop());
        let one_sided = match chain.comparisons[..] {
            [Comparison::About] | [_, _, ..] => refuse!(span, "a constraint is one equation or one inequality"),
            _ => chain.comparisons[0] != Comparison::Equal,
        };
        let functions = self.context.differences(chain, 0, locals)?;
        if !functions.iter().any(|&function| self.context.graph.uses(function, Uses::STATE)) {
            refuse!(span, "this constraint involves no coordinate");
        }
        for function in functions {
            self.context.forbid(function, Uses::UNSOLVED | Uses::INPUT, "a constraint", span)?;
            if self.context.graph.uses(function, Uses::FIRST_ORDER) {
                refuse!(span, "a constraint cannot depend on a first-order state, which no constraint force can move");
            }
            let graph = self.graph();
            let holonomic = !graph.uses(function, Uses::VELOCITY);
            if !holonomic && one_sided {
                refuse!(span, "a one-sided constraint cannot depend on a velocity");
            }
            if !holonomic
                && graph.gradient(&[(function, Id::ONE)], 1, n).iter().any(|&slope| graph.uses(slope, Uses::VELOCITY))
            {
                refuse!(span, "a constraint on velocities must be linear in them");
            }
            if self.constraints.len() >= limits::CONSTRAINTS {
                refuse!(span, "the model passes the limit of {} constraints", limits::CONSTRAINTS);
            }
            if one_sided && self.constraints.iter().filter(|row| row.one_sided).count() >= limits::ONE_SIDED {
                refuse!(span, "the model passes the limit of {} one-sided constraints", limits::ONE_SIDED);
            }
            let name = name.clone().unwrap_or_else(|| format!("constraint{}", self.constraints.len() + 1));
            self.constraints.push(Constraint { name, span, function, holonomic, one_sided, restitution: Id::ZERO });
        }
        Ok(())
    }

    fn observation(&mut self, item: &Item, locals: &Locals) -> Result<()> {
        match item {
            Item::Input(label, Some(default)) => {
                let value = self.context.constant(default, locals)?.1;
                for name in self.context.labelled(label, locals)? {
                    let position = self.context.inputs.iter().position(|input| *input == name);
                    position.into_iter().for_each(|i| self.input_defaults[i] = value);
                }
            }
            Item::Restitution(label, expr) => {
                let value = self.parts(expr, locals, "a restitution", Uses::VARYING)?.scalar(expr.span)?;
                for name in self.context.labelled(label, locals)? {
                    let names = self.constraints.iter().filter(|row| row.one_sided).map(|row| &row.name);
                    if !names.clone().any(|other| *other == name) {
                        refuse!(label.span, "there is no one-sided constraint `{name}`{}", suggestion(&name, names));
                    }
                    for row in self.constraints.iter_mut().filter(|row| row.name == name) {
                        if std::mem::replace(&mut row.restitution, value) != Id::ZERO {
                            refuse!(label.span, "the restitution of `{name}` is already given");
                        }
                    }
                }
            }
            Item::Output(label, expr) => {
                for name in self.context.labelled(label, locals)? {
                    let value = self.parts_with_rates(
                        &Expr::name(&name).at(expr.span),
                        &Locals::new(),
                        "an output",
                        Uses::HIGHER,
                    )?;
                    self.outputs.push((name, value.scalar(expr.span)?));
                }
            }
            Item::Initial(chain) => {
                for item in self.context.start_items(chain, locals)? {
                    if let Some(entry) =
                        item.entry().filter(|&entry| self.start.iter().any(|other| other.entry() == Some(entry)))
                    {
                        let name = match self.layout().entry(entry) {
                            Entry::Coordinate(i) | Entry::Velocity(i) => &self.context.coordinates[i],
                            Entry::FirstOrder(i) => &self.context.states[i].name,
                        };
                        refuse!(chain.span, "this start value of `{name}` is already given");
                    }
                    self.start.push(item);
                }
            }
            Item::Event { label, stops, conditions, crossing } => {
                let name = self.context.labelled(label, locals)?.concat();
                let (&[function], [Comparison::Equal]) =
                    (&self.context.differences(crossing, 0, locals)?[..], &crossing.comparisons[..])
                else {
                    refuse!(crossing.span, "an event is one equation between scalars; put conditions after `when`")
                };
                let conditions = conditions
                    .iter()
                    .map(|chain| self.context.positives(chain, locals))
                    .collect::<Result<Vec<_>>>()?
                    .concat();
                let mut allowed = |id: Id| self.context.allowed(id, Uses::HIGHER, "an event", crossing.span);
                let conditions = conditions.into_iter().map(&mut allowed).collect::<Result<_>>()?;
                let function = allowed(function)?;
                self.events.push(Event { name, stops: *stops, function, conditions });
            }
            Item::Draw(label, arguments) => self.drawing(label, arguments, locals)?,
            _ => {}
        }
        Ok(())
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
            match self.parts_with_rates(argument, locals, "a drawing", Uses::HIGHER)? {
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
        self.drawings.push(drawing);
        Ok(())
    }

    fn claim(&mut self, scope: &ast::Scope, chain: &Chain, locals: &Locals, span: Span) -> Result<()> {
        let context = &mut self.context;
        context.in_claim = true;
        let scope = match scope {
            ast::Scope::Always => Scope::Always,
            ast::Scope::Identically => Scope::Identically,
            ast::Scope::Along => Scope::Along,
            ast::Scope::Near(items) => Scope::Near(
                items.iter().map(|item| context.start_items(item, locals)).collect::<Result<Vec<_>>>()?.concat(),
            ),
            ast::Scope::Given(conditions) => {
                let (mut zero, mut positive) = (Vec::new(), Vec::new());
                for condition in conditions {
                    if condition.comparisons.iter().any(|&comparison| comparison != Comparison::Equal) {
                        positive.extend(context.positives(condition, locals)?);
                        continue;
                    }
                    for link in 0..condition.comparisons.len() {
                        zero.extend(context.differences(condition, link, locals)?);
                    }
                }
                Scope::Given(zero, positive)
            }
            ast::Scope::At(label) => {
                let name = context.labelled(label, locals)?.concat();
                let contacts = self.constraints.iter().filter(|row| row.one_sided).map(|row| &row.name);
                let names = self.events.iter().map(|event| &event.name).chain(contacts);
                if !names.clone().any(|other| *other == name) {
                    refuse!(label.span, "there is no event `{name}`{}", suggestion(&name, names));
                }
                Scope::At(name)
            }
        };
        let links =
            (0..chain.comparisons.len()).map(|link| context.link(chain, link, locals)).collect::<Result<Vec<_>>>()?;
        context.in_claim = false;
        if matches!(scope, Scope::Along | Scope::At(_)) {
            let sides: Vec<Id> = links.iter().flat_map(|link| &link.sides).flat_map(|&(a, b)| [a, b]).collect();
            sides
                .iter()
                .try_for_each(|&side| context.forbid(side, Uses::HIGHER, "a claim about a motion", chain.span))?;
            let last = context
                .graph
                .symbols(&sides)
                .into_iter()
                .filter_map(|s| if let Symbol::Parameter(i) = s { Some(i + 1) } else { None })
                .max();
            self.run_parameters = self.run_parameters.max(last.unwrap_or(0));
        }
        self.claims.push(Claim { span, scope, chain: chain.clone(), locals: locals.clone(), links });
        Ok(())
    }
}
