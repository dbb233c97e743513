//! Measures: formulas of parameters, of forms such as `max(x)`, and of the measures before them.

use super::names::{Key, Meaning, member};
use super::resolver::{Attempt, Locals, Resolver};
use super::value::Value;
use crate::algebra::{Fun, Id, Node};
use crate::builtin::Reduction;
use crate::source::{Result, Span, refuse};
use crate::syntax::ast::{Expr, Kind, Label};
use lagrange_tape::Form;

impl Resolver {
    pub(super) fn measure(
        &mut self,
        label: &Label,
        formula: &Expr,
        when: Option<&Expr>,
        locals: &Locals,
    ) -> Result<()> {
        let condition = self.truth(when, locals)?;
        let value = self.settle(|resolver| {
            resolver.measuring = Some(condition);
            resolver.value(formula, locals)
        });
        self.measuring = None;
        let value = value?.scalar(formula.span)?;
        for name in self.labelled(label, locals)? {
            self.builder.at(formula.span).measure(&name, value)?;
            self.names.define(Key::Name(name), Meaning::Measure(Some(value)));
        }
        Ok(())
    }

    pub(super) fn reduce(
        &mut self,
        kind: Reduction,
        arguments: &[Expr],
        locals: &Locals,
        span: Span,
    ) -> Attempt<Value> {
        let Some(condition) = self.measuring.take() else {
            refuse!(span, "this is a value of the whole run, so it cannot stand within another form")
        };
        let [argument] = arguments else { refuse!(span, "a form of a measure takes one expression") };
        let value = match kind {
            Reduction::Count => self.count(argument, condition, locals)?,
            _ => {
                let value = self.value(argument, locals)?;
                let (value, depth) = (self.all_in_velocities(value).scalar(argument.span)?, self.depth);
                let value = self.with_rates(value)?;
                self.depth = depth;
                self.builder.at(argument.span);
                self.form(kind, value, condition)?
            }
        };
        self.measuring = Some(condition);
        Ok(Value::Scalar(value))
    }

    fn count(&mut self, label: &Expr, condition: Id, locals: &Locals) -> Attempt<Id> {
        let name = match &label.kind {
            Kind::Member(family, index) => {
                let position = self.value(index, locals)?;
                member(family, self.whole(&position, index.span)?)
            }
            _ => label.as_name().unwrap_or_default().into(),
        };
        let cause = self.errors.of_event.clone().or(self.errors.of_constraint.clone());
        self.builder.at(label.span).check_event(&name).map_err(|error| cause.unwrap_or(error))?;
        Ok(self.builder.form(Form::Count(name), Id::ZERO, condition)?)
    }

    fn form(&mut self, kind: Reduction, value: Id, condition: Id) -> Result<Id> {
        let graph = self.graph();
        let sought = match kind {
            Reduction::Min | Reduction::Argmin => graph.neg(value),
            Reduction::Rms => graph.pow(value, Id::TWO),
            _ => value,
        };
        // No greatest value lies in the corner of an absolute one, so that need not be located.
        let (factor, rest) = graph.split(sought);
        let (of_size, inner) = match graph.node(rest) {
            Node::Apply(Fun::Abs, inner) if !graph.has_minus(factor) => (true, graph.mul(factor, inner)),
            _ => (false, sought),
        };
        let (form, value) = match kind {
            Reduction::Max | Reduction::Min => (Form::Greatest { of_size }, inner),
            Reduction::Argmax | Reduction::Argmin => (Form::TimeOfGreatest { of_size }, inner),
            Reduction::Mean | Reduction::Rms => (Form::Mean, sought),
            Reduction::Integral => (Form::Integral, sought),
            Reduction::Final | Reduction::Count => (Form::Last, sought),
        };
        let result = self.builder.form(form, value, condition)?;
        Ok(match kind {
            Reduction::Min => self.graph().neg(result),
            Reduction::Rms => self.graph().pow(result, Id::HALF),
            _ => result,
        })
    }
}
