//! Changes to a model from outside its text.

use super::Reading;
use super::letters::Letter;
use super::names::member;
use super::resolver::{Locals, Resolver};
use crate::builtin::Name;
use crate::mechanism::{Builder, Mechanism, StartItem};
use crate::source::{Diagnostic, Result, Sources, refuse, suggestion};
use crate::syntax::ast::{Chain, Comparison, Expr, Item, Kind};
use crate::syntax::{Loaded, Syntax};
use std::sync::Arc;

/// Each text is a list such as `m = 2, g = 1.62`.
#[derive(Clone, Default)]
pub struct Settings {
    /// Values of parameters and constants, and expressions for inputs.
    pub set: Vec<String>,
    /// Entries of the start, and its time.
    pub at: Vec<String>,
    /// Further outputs, each one expression.
    pub observe: Vec<String>,
    /// Tables whose columns drive the inputs.
    pub records: Vec<Loaded>,
    pub naming: Naming,
    /// What was built without text, and has its Lagrangian. The statements add to it.
    pub built: Option<Arc<Builder>>,
}

/// What messages and places call the lists of values and of entries of the start.
#[derive(Clone, Debug)]
pub struct Naming {
    pub values: String,
    pub start: String,
}

impl Default for Naming {
    fn default() -> Naming {
        Naming { values: "with_values".into(), start: "with_start".into() }
    }
}

/// What holds before the first statement is resolved.
#[derive(Clone, Default)]
pub struct Outside {
    /// These replace the values of `const` statements.
    pub constants: Vec<(String, Expr)>,
    pub naming: Naming,
    pub built: Option<Arc<Builder>>,
}

pub fn resolve_with(mut syntax: Syntax, settings: &Settings, sources: &mut Sources) -> Result<(Mechanism, Reading)> {
    let mut outside = Outside { constants: Vec::new(), naming: settings.naming.clone(), built: settings.built.clone() };
    if !syntax.faults.errors.is_empty() {
        syntax.faults.check(Resolver::of_model(&syntax, &outside).err(), sources)?;
    }
    let mut read = |name: &str, texts: &[String]| {
        texts
            .iter()
            .map(|text| syntax.assignments(name, text, sources))
            .collect::<Result<Vec<_>>>()
            .map(|lists| lists.concat())
    };
    let (set, at) = (read(&settings.naming.values, &settings.set)?, read(&settings.naming.start, &settings.at)?);
    // What is given a value is a parameter.
    let targets = set.iter().filter_map(|chain| chain.sides[0].as_name());
    syntax
        .names
        .declared
        .extend(targets.filter(|name| Letter::named(name).is_some_and(Letter::is_pasted)).map(String::from));
    let constant = |chain: &Chain| {
        let name = chain.sides[0].as_name()?;
        let declared = syntax
            .statements
            .iter()
            .any(|statement| matches!(&statement.item, Item::Const(label, _) if label.name == name));
        declared.then(|| (name.to_owned(), chain.sides[1].clone()))
    };
    outside.constants = set.iter().filter_map(constant).collect();
    let mut resolver = Resolver::of_model(&syntax, &outside)?;
    // A parameter that stood only in claims has gone with them.
    let is_lost = |name: &str| syntax.has_lost_claims && syntax.names.used.contains(name) && !resolver.names.has(name);
    let is_due = |chain: &&Chain| constant(chain).is_none() && !chain.sides[0].as_name().is_some_and(is_lost);
    let due: Vec<&Chain> = set.iter().filter(is_due).collect();
    let mut errors: Vec<Diagnostic> = due.into_iter().filter_map(|chain| resolver.set(chain).err()).collect();
    let mut items = Vec::new();
    for chain in &at {
        match resolver.start_at(chain) {
            Ok(more) => items.extend(more),
            Err(error) => errors.push(error),
        }
    }
    Diagnostic::gather(errors)?;
    if !at.is_empty() {
        resolver.drop_overruled(&items);
        resolver.builder.restart(items);
    }
    for text in &settings.observe {
        resolver.output(text, &syntax.expression("the expression", text, sources)?)?;
    }
    settings.records.iter().try_for_each(|record| resolver.drive(record, sources))?;
    resolver.finish(syntax)
}

impl Resolver {
    fn set(&mut self, chain: &Chain) -> Result<()> {
        let (target, value, locals) = (&chain.sides[0], &chain.sides[1], Locals::new());
        let start = self.outside.naming.start.clone();
        let name = match &target.kind {
            _ if chain.comparisons[0] != Comparison::Equal => refuse!(chain.span, "expected `name = value`"),
            Kind::Name(name) => name.clone(),
            Kind::Builtin(name) => name.to_string(),
            Kind::Member(family, index) => {
                let index_value = self.evaluate(index, &locals)?;
                member(family, self.whole(&index_value, index.span)?)
            }
            _ => {
                refuse!(
                    target.span,
                    "this is not a parameter, a constant or an input; a start is changed with `{start}`"
                )
            }
        };
        if let Some(i) = self.builder.parameters.iter().position(|own| own.name == name && !own.is_arbitrary) {
            let (infers, span) = (std::mem::take(&mut self.infers_parameters), value.span);
            let value = self.scalar(value, &locals);
            self.infers_parameters = infers;
            self.builder.at(span).set_parameter(i, value?)
        } else if let Some(i) = self.builder.inputs.iter().position(|input| *input == name) {
            let law = self.scalar(value, &locals)?;
            let law = self.with_rates(law)?;
            self.builder.at(value.span).set_input(i, law)
        } else if self.builder.coordinates.contains(&name) {
            refuse!(target.span, "`{name}` is a coordinate; its start is changed with `{start}`");
        } else if self.builder.states.contains(&name) {
            refuse!(target.span, "`{name}` is a state; its start is changed with `{start}`");
        } else {
            let parameters = self.builder.parameters.iter().filter(|own| !own.is_arbitrary).map(|own| &own.name);
            let close = suggestion(&name, parameters.chain(&self.builder.inputs));
            refuse!(target.span, "the model has no parameter, constant or input `{name}`{close}");
        }
    }

    fn start_at(&mut self, chain: &Chain) -> Result<Vec<StartItem>> {
        if !chain.sides[0].is(Name::Time) {
            return self.start_items(chain, &Locals::new());
        }
        let time = self.constant(&chain.sides[1], &Locals::new())?.0;
        self.builder.start_time(time)?;
        Ok(Vec::new())
    }
}
