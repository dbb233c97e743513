//! Writes out loops, and introduces every declared name.

use super::context::{Context, Definition, Locals, Meaning, energy_key, member};
use super::value::Value;
use crate::algebra::{Symbol, Uses, Values};
use crate::builtin::{Function, Name};
use crate::source::refuse;
use crate::syntax::ast::{Expr, Item, Label, Statement};
use crate::{DiagnosticKind, Result, Span, limits};
use std::sync::Arc;

/// A statement, with the indices of the loops around it.
pub type Instance<'a> = (&'a Statement, Locals);

fn waiting(expr: &Expr, locals: &Locals) -> Meaning {
    Meaning::Waiting(Arc::new(Definition { expr: expr.clone(), locals: locals.clone(), arguments: Vec::new() }))
}

impl Context {
    /// `overrides` replace the values of constants.
    pub fn declare<'a>(
        &mut self,
        statements: &'a [Statement],
        overrides: &[(String, Expr)],
    ) -> Result<Vec<Instance<'a>>> {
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
            if !self.graph.as_number(value).is_some_and(|number| number.denominator().is_one()) || label.index.is_some()
            {
                refuse!(span, "the constant `{}` must be one whole number; any other is a parameter", label.name);
            }
        }
        let mut instances = Vec::new();
        self.unroll(statements, &nothing, &mut instances)?;
        for (statement, locals) in &instances {
            self.declare_one(statement, locals)?;
        }
        for (statement, locals) in &instances {
            if let Item::Rate(label, rate) = &statement.item {
                self.add_rate(label, rate, locals)?;
            }
        }
        (0..self.states.len()).try_for_each(|state| self.written_rate(state).map(drop))?;
        Ok(instances)
    }

    fn unroll<'a>(&mut self, statements: &'a [Statement], locals: &Locals, out: &mut Vec<Instance<'a>>) -> Result<()> {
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
                Item::Const(..) | Item::Include(_) if !locals.is_empty() => {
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

    fn check_free(&self, name: &str, span: Span) -> Result<()> {
        match name {
            _ if Name::named(name) == Some(Name::Time) => refuse!(span, "`t` is the time, and cannot be declared"),
            _ if Name::named(name) == Some(Name::Pi) => {
                refuse!(span, "`pi` is a constant of the language, and cannot be declared")
            }
            _ if Function::reserved(name).is_some() => {
                refuse!(span, "`{name}` is a function of the language, and cannot be declared")
            }
            "=V" if self.names.contains_key(name) => {
                refuse!(span, "the potential energy (`V` or `U`) is already defined")
            }
            _ if self.names.contains_key(name) => {
                refuse!(span, "`{}` is already defined", name.trim_start_matches('='))
            }
            _ => Ok(()),
        }
    }

    fn introduce(&mut self, name: &str, span: Span, meaning: Meaning) -> Result<()> {
        self.check_free(name, span)?;
        self.names.insert(name.into(), meaning);
        Ok(())
    }

    pub fn add_coordinate(&mut self, name: String, span: Span) -> Result<()> {
        if self.coordinates.len() >= limits::COORDINATES {
            refuse!(span, "the model passes the limit of {} coordinates", limits::COORDINATES);
        }
        let symbol = self.graph.symbol(Symbol::Coordinate(self.coordinates.len(), 0));
        self.introduce(&name, span, Meaning::Known(Value::Scalar(symbol)))?;
        self.coordinates.push(name);
        Ok(())
    }

    fn declare_one(&mut self, statement: &Statement, locals: &Locals) -> Result<()> {
        let label = match &statement.item {
            Item::Energy(energy, span, value) => {
                return self.introduce(energy_key(*energy), *span, waiting(value, locals));
            }
            Item::Coordinate(label)
            | Item::State(label)
            | Item::Parameter(label, _)
            | Item::Input(label, _)
            | Item::Function(label)
            | Item::Let(label, ..)
            | Item::Output(label, _) => label,
            _ => return Ok(()),
        };
        for name in self.labelled(label, locals)? {
            let meaning = match &statement.item {
                Item::Let(_, None, value) | Item::Output(_, value) => waiting(value, locals),
                Item::Let(_, Some(arguments), expr) => Meaning::Function(Arc::new(Definition {
                    expr: expr.clone(),
                    locals: locals.clone(),
                    arguments: arguments.clone(),
                })),
                Item::Function(_) => {
                    self.functions.push(name.clone());
                    Meaning::Arbitrary(self.functions.len() as u32 - 1)
                }
                Item::State(_) => self.add_state(&name, label.span)?,
                Item::Input(..) => {
                    self.inputs.push(name.clone());
                    Meaning::Known(Value::Scalar(self.graph.symbol(Symbol::Input(self.inputs.len() - 1, 0))))
                }
                Item::Parameter(_, default) => {
                    self.check_free(&name, label.span)?;
                    let default = default.as_ref().map(|default| self.constant(default, locals)).transpose()?;
                    self.add_parameter(&name, label.span, default.map(|default| default.0));
                    continue;
                }
                _ => {
                    self.add_coordinate(name, label.span)?;
                    continue;
                }
            };
            self.introduce(&name, label.span, meaning)?;
        }
        Ok(())
    }

    /// A constant expression, and its value.
    pub fn constant(&mut self, expr: &Expr, locals: &Locals) -> Result<(crate::algebra::Id, f64)> {
        let rule = "this must be a constant expression; for a value that follows from others, use `let`";
        let id = self.scalar(expr, locals).map_err(|mut error| {
            if error.kind == DiagnosticKind::UnknownName {
                error.message = format!("{}; {rule}", error.message.split(';').next().unwrap_or_default());
            }
            error
        })?;
        if self.graph.uses(id, Uses::ANYTHING) {
            refuse!(expr.span, "{rule}");
        }
        match Values::<f64>::new(53, []).get(&self.graph, id) {
            value if value.is_finite() => Ok((id, value)),
            _ => refuse!(expr.span, "this is not a finite number"),
        }
    }
}
