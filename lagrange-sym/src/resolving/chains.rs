//! What an equation or an inequality comes to: as a condition, as a claim's link, or as part of a start.

use super::claims::better_choice;
use super::constant_value;
use super::functions::parse_number;
use super::names::Meaning;
use super::resolver::{Locals, Resolver};
use crate::algebra::{Id, Number, Uses};
use crate::builtin::{Function, Name};
use crate::mechanism::{Bound, Link, Relation, StartItem, inequality};
use crate::source::{Result, refuse};
use crate::syntax::ast::{Chain, Comparison, Expr, Kind};

impl Resolver {
    pub(super) fn sides(&mut self, chain: &Chain, link: usize, locals: &Locals) -> Result<Vec<(Id, Id)>> {
        let (left, right) = (&chain.sides[link], &chain.sides[link + 1]);
        self.evaluate(left, locals)?.paired(&self.evaluate(right, locals)?, left.span.to(right.span))
    }

    /// Left minus right for each component of a link; the other way round for `<` and `<=`.
    pub(super) fn differences(&mut self, chain: &Chain, link: usize, locals: &Locals) -> Result<Vec<Id>> {
        let reversed = matches!(chain.comparisons[link], Comparison::AtMost | Comparison::Below);
        let sides = self.sides(chain, link, locals)?;
        Ok(sides
            .into_iter()
            .map(|(a, b)| if reversed { self.graph().sub(b, a) } else { self.graph().sub(a, b) })
            .collect())
    }

    pub(super) fn bounds(&mut self, chain: &Chain, locals: &Locals) -> Result<Vec<Bound>> {
        if chain.comparisons.iter().any(|comparison| matches!(comparison, Comparison::Equal | Comparison::About)) {
            refuse!(chain.span, "this must be an inequality, with `>` or `<`");
        }
        let mut bounds = Vec::new();
        for (link, comparison) in chain.comparisons.iter().enumerate() {
            let is_strict = matches!(comparison, Comparison::Above | Comparison::Below);
            bounds.extend(self.differences(chain, link, locals)?.into_iter().map(|value| Bound { value, is_strict }));
        }
        Ok(bounds)
    }

    pub fn link(&mut self, chain: &Chain, link: usize, locals: &Locals) -> Result<Link> {
        let rounding = match chain.comparisons[link] {
            Comparison::About if link + 1 == chain.comparisons.len() => Some(last_digit(&chain.sides[link + 1])? / 2.0),
            Comparison::About => refuse!(chain.span, "`≈` can only end a chain"),
            _ => None,
        };
        let inequality = inequality(chain.comparisons[link]);
        if inequality.is_some() && chain.sides[link + 1].is(Name::Const) {
            refuse!(chain.span, "`const` follows `=`; a bound must be written out");
        }
        self.roots.clear();
        let mut choices =
            self.with_each_sign(&chain.sides[link..link + 2], |this| this.claimed(chain, link, locals))?;
        // A bound on a velocity is lost in the rounding of its tie, but shows in ∂H/∂p itself.
        if inequality.is_some() {
            for (left, right) in choices.iter_mut().flatten() {
                [*left, *right] =
                    [*left, *right].map(|side| self.builder.with_mechanism(|it| it.in_carried_momenta(side)));
            }
        }
        let sides = better_choice(self.graph(), &choices, inequality);
        if choices.len() == 1 {
            choices.clear();
        }
        let roots = std::mem::take(&mut self.roots).into_iter().map(|root| self.in_velocities(root)).collect();
        Ok(Link { sides, rounding, roots, inequality, choices })
    }

    fn claimed(&mut self, chain: &Chain, link: usize, locals: &Locals) -> Result<Vec<(Id, Id)>> {
        if !chain.sides[link + 1].is(Name::Const) {
            return self.sides(chain, link, locals);
        }
        let parts = self.evaluate(&chain.sides[link], locals)?.components();
        self.roots.extend(&parts);
        Ok(parts.into_iter().map(|part| (self.graph().rate(part), Id::ZERO)).collect())
    }

    pub(super) fn start_items(&mut self, chain: &Chain, locals: &Locals) -> Result<Vec<StartItem>> {
        let relation = match chain.comparisons[..] {
            [Comparison::Equal] => Relation::Equal,
            [Comparison::About] => Relation::About,
            _ => refuse!(chain.span, "a start is given with one `=`, or guessed with `~=`"),
        };
        let mut sides = self.sides(chain, 0, locals)?;
        for (left, right) in &mut sides {
            (*left, *right) = (self.with_rates(*left)?, self.with_rates(*right)?);
        }
        let is_fixed = |id: Id| !self.builder.graph.uses(id, Uses::STATE | Uses::UNSOLVED);
        if let Some(name) = chain.sides[0].as_name()
            && matches!(self.names.get(name), Some(Meaning::Known(_)))
            && relation == Relation::Equal
            && sides.iter().any(|&(left, right)| left != right && is_fixed(left) && is_fixed(right))
        {
            let values = &self.outside.naming.values;
            let or_else = if values == "params" { String::new() } else { format!(" or from `{values}`") };
            refuse!(
                chain.span,
                "`{name}` is not a coordinate or a velocity; a parameter gets its value in `params`{or_else}"
            );
        }
        let mut items = self.builder.at(chain.span).start_items(&sides, relation)?;
        self.mark_momentum(chain, locals, &mut items);
        Ok(items)
    }
}

/// A unit of the last digit of `48.19°` or `-9.8`.
fn last_digit(rounded: &Expr) -> Result<f64> {
    match &rounded.kind {
        Kind::Number(text) => Ok(f64::from_ratio(&parse_number(text, rounded.span)?.1, 53)),
        Kind::Sum(terms) if terms.len() == 1 => last_digit(&terms[0].1),
        _ if let Some(size) = rounded.after_plus_minus() => last_digit(size),
        // 6.67×10⁻¹¹
        Kind::Product(factors) if matches!(&factors[..], [_, (false, Expr { kind: Kind::Power(base, _), .. })] if base.kind == Kind::Number("10".into())) => {
            Ok(last_digit(&factors[0].1)? * constant_value(&factors[1].1)?)
        }
        Kind::Call(Function::Deg, angle) => Ok(last_digit(&angle[0])?.to_radians()),
        _ => refuse!(
            rounded.span,
            "`≈` must be followed by a rounded number; for an approximation about a state, write `expect near {{ … }}:`"
        ),
    }
}
