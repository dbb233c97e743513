//! Changes to a model from outside its text.

use super::{Locals, Model};
use crate::algebra::{Id, Symbol, Uses};
use crate::builtin::Name;
use crate::source::{refuse, suggestion};
use crate::syntax::Syntax;
use crate::syntax::ast::{Chain, Comparison, Expr, Item, Kind};
use crate::{Result, Sources};
use lagrange_tape::StartKind;

/// Each text is a list such as `m = 2, g = 1.62`.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Values of parameters and constants, and expressions for inputs.
    pub set: Vec<String>,
    /// Entries of the start, and its time.
    pub at: Vec<String>,
    /// Further outputs, each one expression.
    pub observe: Vec<String>,
}

pub fn resolve_with(syntax: Syntax, settings: &Settings, sources: &mut Sources) -> Result<Model> {
    let mut read = |name: &str, texts: &[String]| {
        texts
            .iter()
            .map(|text| syntax.assignments(name, text, sources))
            .collect::<Result<Vec<_>>>()
            .map(|lists| lists.concat())
    };
    let (set, at) = (read("--set", &settings.set)?, read("--at", &settings.at)?);
    let constant = |chain: &Chain| {
        let name = chain.sides[0].as_name()?;
        let declared = syntax
            .statements
            .iter()
            .any(|statement| matches!(&statement.item, Item::Const(label, _) if label.name == name));
        declared.then(|| (name.to_owned(), chain.sides[1].clone()))
    };
    let constants: Vec<(String, Expr)> = set.iter().filter_map(constant).collect();
    let mut model = Model::resolve(&syntax, &constants)?;
    set.iter().filter(|chain| constant(chain).is_none()).try_for_each(|chain| model.set(chain))?;
    at.iter().try_for_each(|chain| model.start_at(chain))?;
    if !at.is_empty() {
        model.drop_overruled_equations();
    }
    for text in &settings.observe {
        let expr = syntax.expression("the expression", text, sources)?;
        let value = model.context.scalar(&expr, &Locals::new())?;
        let value = model.context.allowed(value, Uses::HIGHER, "an output", expr.span)?;
        model.outputs.push((text.clone(), value));
    }
    model.syntax = syntax;
    model.constants = constants;
    Ok(model)
}

impl Model {
    fn set(&mut self, chain: &Chain) -> Result<()> {
        let (context, target, value, locals) = (&mut self.context, &chain.sides[0], &chain.sides[1], Locals::new());
        let name = match &target.kind {
            _ if chain.comparisons[0] != Comparison::Equal => refuse!(chain.span, "expected `name = value`"),
            Kind::Name(name) => name.clone(),
            Kind::Builtin(name) => name.to_string(),
            Kind::Member(family, index) => {
                let index_value = context.evaluate(index, &locals)?;
                super::context::member(family, context.whole(&index_value, index.span)?)
            }
            _ => {
                refuse!(target.span, "this is not a parameter, a constant or an input; a start is changed with `--at`")
            }
        };
        if let Some(i) = context.parameters.iter().position(|parameter| parameter.name == name) {
            context.parameters[i].default = Some(context.constant(value, &locals)?.0);
        } else if let Some(i) = context.inputs.iter().position(|input| *input == name) {
            let law = context.scalar(value, &locals)?;
            self.feedback[i] = context.allowed(law, Uses::UNSOLVED, "an input", value.span)?;
            self.input_defaults[i] = 0.0;
            if context.graph.uses(self.feedback[i], Uses::INPUT) {
                refuse!(value.span, "an input cannot depend on an input");
            }
            // A number is no feedback: it takes the default's place, and a run may replace it.
            if !context.graph.uses(self.feedback[i], Uses::ANYTHING) {
                (self.feedback[i], self.input_defaults[i]) = (Id::ZERO, context.constant(value, &locals)?.1);
            }
        } else if context.coordinates.contains(&name) {
            refuse!(target.span, "`{name}` is a coordinate; its start is changed with `--at`");
        } else if context.states.iter().any(|state| state.name == name) {
            refuse!(target.span, "`{name}` is a state; its start is changed with `--at`");
        } else {
            let close =
                suggestion(&name, context.parameters.iter().map(|parameter| &parameter.name).chain(&context.inputs));
            refuse!(target.span, "the model has no parameter, constant or input `{name}`{close}");
        }
        Ok(())
    }

    /// Once every coordinate and velocity is given, an equation stays only for a first-order state that is not.
    fn drop_overruled_equations(&mut self) {
        let (layout, graph) = (self.layout(), &self.context.graph);
        let mut open = vec![true; layout.state().len()];
        for item in &self.start {
            if let StartKind::Given(entry) = item.kind {
                open[entry] = false;
            }
        }
        if !layout.coordinates().chain(layout.velocities()).any(|entry| open[entry]) {
            let is_open = |symbol: &Symbol| symbol.entry(layout).is_some_and(|entry| open[entry]);
            self.start.retain(|item| item.entry().is_some() || graph.symbols(&[item.value]).iter().any(is_open));
        }
    }

    fn start_at(&mut self, chain: &Chain) -> Result<()> {
        if chain.sides[0].is(Name::Time) {
            self.start_time = self.context.constant(&chain.sides[1], &Locals::new())?.1;
            return Ok(());
        }
        for item in self.context.start_items(chain, &Locals::new())? {
            self.start.retain(|other| other.entry().is_none() || other.entry() != item.entry());
            self.start.push(item);
        }
        Ok(())
    }
}
