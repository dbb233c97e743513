//! Writes out loops, and introduces every declared name.

use super::names::{Definition, Key, Meaning, member};
use super::resolver::{CONSTANT_RULE, Locals, Resolver};
use super::value::Value;
use crate::algebra::{Id, Symbol, Uses};
use crate::builtin::{Energy, Function};
use crate::mechanism::Builder;
use crate::source::{Result, Span, refuse};
use crate::syntax::ast::{Expr, Item, Label, Statement};
use std::sync::Arc;

/// A statement, with the indices of the loops around it.
pub type Unrolled<'a> = (&'a Statement, Locals);

fn waiting(expr: &Expr, locals: &Locals) -> Meaning {
    Meaning::Waiting(Arc::new(Definition { expr: expr.clone(), locals: locals.clone(), arguments: Vec::new() }))
}

impl Resolver {
    /// `overrides` replace the values of constants. An error that leaves a name without a meaning ends the reading.
    pub fn declare<'a>(
        &mut self,
        statements: &'a [Statement],
        overrides: &[(String, Expr)],
    ) -> Result<Vec<Unrolled<'a>>> {
        self.declare_independent(statements)?;
        let nothing = Locals::new();
        let mut constants = Vec::new();
        for statement in statements {
            if let Item::Const(label, value) = &statement.item {
                let value = overrides.iter().rfind(|entry| entry.0 == label.name).map_or(value, |entry| &entry.1);
                self.introduce(&label.name, label.span, waiting(value, &nothing))?;
                constants.push((label, value.span));
            }
        }
        for (label, span) in constants {
            let value = self.scalar(&Expr::name(&label.name).at(label.span), &nothing)?;
            if !self.builder.graph.as_number(value).is_some_and(|number| number.denominator().is_one())
                || label.index.is_some()
            {
                refuse!(span, "the constant `{}` must be one whole number; any other is a parameter", label.name);
            }
        }
        let mut unrolled = Vec::new();
        self.unroll(statements, &nothing, &mut unrolled)?;
        for (statement, locals) in &unrolled {
            self.declare_one(statement, locals)?;
        }
        for (statement, locals) in &unrolled {
            if let Item::Rate(label, rate) = &statement.item {
                self.add_rate(label, rate, locals)?;
            }
        }
        Ok(unrolled)
    }

    /// The statement may be repeated, as by an include, but only with the same name.
    fn declare_independent(&mut self, statements: &[Statement]) -> Result<()> {
        let mut labels = statements.iter().filter_map(|statement| match &statement.item {
            Item::Independent(label) => Some(label),
            _ => None,
        });
        let Some(Label { name, span, .. }) = labels.next() else { return Ok(()) };
        if let Some(other) = labels.find(|other| other.name != *name) {
            refuse!(other.span, "a model has one independent variable, and that is `{name}` already");
        }
        if name != self.builder.time() {
            self.check_free(name, *span)?;
            let symbol = self.builder.independent(name)?;
            self.add_symbol(name, symbol);
        }
        Ok(())
    }

    pub(super) fn unroll<'a>(
        &mut self,
        statements: &'a [Statement],
        locals: &Locals,
        out: &mut Vec<Unrolled<'a>>,
    ) -> Result<()> {
        for statement in statements {
            self.spend(4 + (statement.span.end - statement.span.start) as usize / 4, statement.span)?;
            match &statement.item {
                Item::For(range, body) => {
                    let (from, to) = (self.evaluate(&range.from, locals)?, self.evaluate(&range.to, locals)?);
                    for index in self.indices(&from, &to, range.from.span.to(range.to.span))? {
                        let locals = self.with_index(locals, &range.variable, index);
                        self.spend(1, statement.span)?;
                        self.unroll(body, &locals, out)?;
                    }
                }
                Item::Const(..) | Item::Include(_) | Item::Table { .. } | Item::Independent(_)
                    if !locals.is_empty() =>
                {
                    refuse!(statement.span, "this cannot stand in a `for`")
                }
                _ => out.push((statement, locals.clone())),
            }
        }
        Ok(())
    }

    /// The names that a label stands for.
    pub fn labelled(&mut self, label: &Label, locals: &Locals) -> Result<Vec<String>> {
        let Some(first) = &label.index else { return Ok(vec![label.name.clone()]) };
        let last = label.last_index.as_ref().unwrap_or(first);
        let (from, to) = (self.evaluate(first, locals)?, self.evaluate(last, locals)?);
        let names: Vec<String> =
            self.indices(&from, &to, first.span.to(last.span))?.map(|i| member(&label.name, i)).collect();
        self.spend(8 * names.len(), label.span)?;
        Ok(names)
    }

    fn check_free(&mut self, name: &str, span: Span) -> Result<()> {
        if Function::reserved(name).is_some() {
            refuse!(span, "`{name}` is a function of the language, and cannot be declared");
        }
        self.builder.at(span).check_free(name)
    }

    fn introduce(&mut self, name: &str, span: Span, meaning: Meaning) -> Result<()> {
        self.check_free(name, span)?;
        self.builder.reserve(name)?;
        self.names.define(Key::Name(name.into()), meaning);
        Ok(())
    }

    pub fn add_coordinate(&mut self, name: &str, span: Span) -> Result<()> {
        self.check_free(name, span)?;
        let symbol = self.builder.coordinate(name)?;
        self.add_symbol(name, symbol);
        Ok(())
    }

    /// Begins with a mechanism that was built without text, as if statements had declared all of it.
    pub fn adopt(&mut self, built: &Builder) {
        self.builder = built.clone();
        let coordinates = built.coordinates.iter().enumerate().map(|(i, name)| (name, Symbol::Coordinate(i, 0)));
        let parameters = built.parameters.iter().enumerate().map(|(i, it)| (&it.name, Symbol::Parameter(i)));
        let inputs = built.inputs.iter().enumerate().map(|(i, name)| (name, Symbol::Input(i, 0)));
        for (name, symbol) in coordinates.chain(parameters).chain(inputs) {
            let symbol = self.graph().symbol(symbol);
            self.add_symbol(name, symbol);
        }
        self.names.define(Key::Energy(Energy::Lagrangian), Meaning::Known(Value::Scalar(built.lagrangian)));
    }

    fn add_symbol(&mut self, name: &str, symbol: Id) {
        self.names.define(Key::Name(name.into()), Meaning::Known(Value::Scalar(symbol)));
    }

    fn declare_energy(&mut self, energy: Energy, span: Span, value: &Expr, locals: &Locals) -> Result<()> {
        match energy {
            _ if self.outside.built.is_some() => {
                refuse!(span, "the model was built with its Lagrangian, and takes no further energy; add a `force`")
            }
            _ if !self.names.gives(energy) => self.names.define(Key::Energy(energy), waiting(value, locals)),
            Energy::Potential => refuse!(span, "the potential energy (`V` or `U`) is already defined"),
            _ => refuse!(span, "`{}` is already defined", energy.name()),
        }
        Ok(())
    }

    fn declare_one(&mut self, statement: &Statement, locals: &Locals) -> Result<()> {
        let label = match &statement.item {
            Item::Energy(energy, Label { span, .. }, value) => {
                return self.attempt(*span, |resolver| resolver.declare_energy(*energy, *span, value, locals));
            }
            Item::Coordinate(label)
            | Item::State(label)
            | Item::Parameter(label, _)
            | Item::Input(label, _)
            | Item::Function(label)
            | Item::Let(label, ..)
            | Item::Conserved { label, .. }
            | Item::Table { label, .. }
            | Item::Measure(label, ..)
            | Item::Output(label, _) => label,
            _ => return Ok(()),
        };
        for name in self.labelled(label, locals)? {
            let free = self.check_free(&name, label.span);
            if self.errors.keep(free)?.is_none() {
                continue;
            }
            match &statement.item {
                Item::Let(_, None, value) | Item::Output(_, value) => {
                    self.introduce(&name, label.span, waiting(value, locals))?;
                }
                Item::Conserved { value, .. } => {
                    self.introduce(&name, label.span, waiting(value, locals))?;
                    self.names.conserved.insert(name);
                }
                Item::Let(_, Some(arguments), expr) => {
                    let definition =
                        Definition { expr: expr.clone(), locals: locals.clone(), arguments: arguments.clone() };
                    self.introduce(&name, label.span, Meaning::Function(Arc::new(definition)))?;
                }
                Item::Function(_) => {
                    let function = self.builder.function(&name)?;
                    self.names.define(Key::Name(name), Meaning::Arbitrary(function));
                }
                Item::Table { .. } => {
                    let Some(loaded) = self.tables.iter().find(|table| table.0 == label.span) else {
                        refuse!(label.span, "a table cannot be read here; put it into the model's own file")
                    };
                    let table = self.builder.table(loaded.1.clone())?;
                    self.names.define(Key::Name(name), Meaning::Table(table));
                }
                Item::Measure(..) => self.introduce(&name, label.span, Meaning::Measure(None))?,
                Item::State(_) => {
                    let symbol = self.builder.state(&name)?;
                    self.rates.add_state(label.span);
                    self.add_symbol(&name, symbol);
                }
                Item::Input(..) => {
                    let symbol = self.builder.input(&name)?;
                    self.add_symbol(&name, symbol);
                }
                Item::Parameter(..) => drop(self.add_parameter(&name, label.span, None)?),
                _ => self.add_coordinate(&name, label.span)?,
            }
        }
        Ok(())
    }

    /// Once all names are known, as a default may be a formula of parameters that come after it.
    pub(super) fn parameter_default(&mut self, statement: &Statement, locals: &Locals) -> Result<()> {
        let Item::Parameter(label, Some(default)) = &statement.item else { return Ok(()) };
        let value = self.scalar(default, locals)?;
        for name in self.labelled(label, locals)? {
            let symbol = match self.names.get(&name) {
                Some(Meaning::Known(Value::Scalar(id))) => self.builder.graph.as_symbol(*id),
                _ => None,
            };
            if let Some(Symbol::Parameter(index)) = symbol {
                self.builder.at(default.span).set_parameter(index, value)?;
            }
        }
        Ok(())
    }

    /// A constant expression, and its value.
    pub fn constant(&mut self, expr: &Expr, locals: &Locals) -> Result<(Id, f64)> {
        self.in_constant = true;
        let id = self.scalar(expr, locals);
        self.in_constant = false;
        let id = id?;
        if self.builder.graph.uses(id, Uses::ANYTHING) {
            refuse!(expr.span, "{CONSTANT_RULE}");
        }
        Ok((id, self.builder.at(expr.span).constant(id)?))
    }
}
