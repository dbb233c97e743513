//! What an equation or an inequality comes to: as a condition, as a claim's link, or as part of a start.

use super::context::{Context, Locals, Meaning};
use super::functions::parse_number;
use super::{Link, StartItem};
use crate::Result;
use crate::algebra::{Id, Number, Uses};
use crate::builtin::{Function, Name};
use crate::source::refuse;
use crate::syntax::ast::{Chain, Comparison, Expr, Kind};
use lagrange_tape::{Level, StartKind};

impl Context {
    fn sides(&mut self, chain: &Chain, link: usize, locals: &Locals) -> Result<Vec<(Id, Id)>> {
        let (left, right) = (&chain.sides[link], &chain.sides[link + 1]);
        self.evaluate(left, locals)?.paired(&self.evaluate(right, locals)?, left.span.to(right.span))
    }

    /// Left minus right for each component of a link; the other way round for `<` and `<=`.
    pub(super) fn differences(&mut self, chain: &Chain, link: usize, locals: &Locals) -> Result<Vec<Id>> {
        let reversed = matches!(chain.comparisons[link], Comparison::AtMost | Comparison::Below);
        let sides = self.sides(chain, link, locals)?;
        Ok(sides.into_iter().map(|(a, b)| if reversed { self.graph.sub(b, a) } else { self.graph.sub(a, b) }).collect())
    }

    /// What a chain of inequalities says is positive.
    pub(super) fn positives(&mut self, chain: &Chain, locals: &Locals) -> Result<Vec<Id>> {
        if chain.comparisons.iter().any(|comparison| matches!(comparison, Comparison::Equal | Comparison::About)) {
            refuse!(chain.span, "this must be an inequality, with `>` or `<`");
        }
        Ok((0..chain.comparisons.len())
            .map(|link| self.differences(chain, link, locals))
            .collect::<Result<Vec<_>>>()?
            .concat())
    }

    pub fn link(&mut self, chain: &Chain, link: usize, locals: &Locals) -> Result<Link> {
        let rounding = match chain.comparisons[link] {
            Comparison::Equal => None,
            Comparison::About if link + 1 == chain.comparisons.len() => Some(last_digit(&chain.sides[link + 1])? / 2.0),
            Comparison::About => refuse!(chain.span, "`≈` can only end a chain"),
            _ => refuse!(chain.span, "a claim is an equation, with `=` or `≈`"),
        };
        self.roots.clear();
        let sides = if self.says_constant(&chain.sides[link + 1]) {
            self.evaluate(&chain.sides[link], locals)?
                .components()
                .into_iter()
                .map(|part| (self.graph.rate(part), Id::ZERO))
                .collect()
        } else {
            self.sides(chain, link, locals)?
        };
        Ok(Link { sides, rounding, roots: std::mem::take(&mut self.roots) })
    }

    /// Whether this is the right side of `A = const`, which claims that A's rate is 0.
    pub fn says_constant(&self, side: &Expr) -> bool {
        side.is(Name::Const)
    }

    pub(super) fn start_items(&mut self, chain: &Chain, locals: &Locals) -> Result<Vec<StartItem>> {
        let span = chain.span;
        let guess = match chain.comparisons[..] {
            [Comparison::Equal] => false,
            [Comparison::About] => true,
            _ => refuse!(span, "a start is given with one `=`, or guessed with `~=`"),
        };
        let mut items = Vec::new();
        for (left, right) in self.sides(chain, 0, locals)? {
            let (left, right) = (self.with_rates(left)?, self.with_rates(right)?);
            let difference = self.graph.sub(left, right);
            self.forbid(difference, Uses::UNSOLVED, "a start", span)?;
            let entry = |symbol: Id, value: Id| {
                let entry = self.graph.as_symbol(symbol)?.entry(self.layout())?;
                (!self.graph.uses(value, Uses::STATE)).then_some((entry, value))
            };
            let (kind, value) = match entry(left, right).or(entry(right, left)) {
                Some((entry, value)) => (if guess { StartKind::Guess(entry) } else { StartKind::Given(entry) }, value),
                None if difference == Id::ZERO => continue,
                None if guess => refuse!(span, "a guess gives one coordinate or velocity a value, as in `y ~= -1`"),
                None if self.graph.uses(difference, Uses::STATE) => {
                    let moves = self.graph.uses(difference, Uses::VELOCITY | Uses::FIRST_ORDER);
                    (StartKind::Equation(if moves { Level::Velocity } else { Level::Position }), difference)
                }
                None => match chain.sides[0]
                    .as_name()
                    .filter(|name| matches!(self.names.get(*name), Some(Meaning::Known(_))))
                {
                    Some(name) => refuse!(
                        span,
                        "`{name}` is not a coordinate or a velocity; a parameter gets its value in `params` or from `--set`"
                    ),
                    None => refuse!(span, "this involves no coordinate or velocity"),
                },
            };
            items.push(StartItem { kind, span, value });
        }
        if items.is_empty() {
            refuse!(span, "this involves no coordinate or velocity");
        }
        Ok(items)
    }
}

/// A unit of the last digit of `48.19°` or `-9.8`.
fn last_digit(rounded: &Expr) -> Result<f64> {
    match &rounded.kind {
        Kind::Number(text) => Ok(f64::from_ratio(&parse_number(text, rounded.span)?.1, 53)),
        Kind::Sum(terms) if terms.len() == 1 => last_digit(&terms[0].1),
        // 6.67×10⁻¹¹
        Kind::Product(factors) if matches!(&factors[..], [_, (false, Expr { kind: Kind::Power(base, _), .. })] if base.kind == Kind::Number("10".into())) => {
            Ok(last_digit(&factors[0].1)? * Context::default().constant(&factors[1].1, &Locals::new())?.1)
        }
        Kind::Call(Function::Deg, angle) => Ok(last_digit(&angle[0])?.to_radians()),
        _ => refuse!(
            rounded.span,
            "`≈` must be followed by a rounded number; for an approximation about a state, write `expect near {{ … }}:`"
        ),
    }
}
