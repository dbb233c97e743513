//! Claims that hold to first order about a state.

use super::centre::Centre;
use super::judge::{Judge, TOO_LARGE};
use super::sampler::{Domain, Spread};
use super::survey::{Finding, failure, precision};
use crate::algebra::{Big, Number, Values};
use crate::mechanism::{Link, StartItem};
use lagrange_tape::Random;

impl Judge {
    /// Agreement to first order: a gap that falls with the square of the distance. Also gives points close by, and
    /// many for a link without sides.
    pub fn near(&mut self, items: &[StartItem], link: &Link, domain: &Domain) -> (Finding, Vec<Values<f64>>) {
        let (bits, mut points, mut close) = (2 * precision(self.graph(), link), 0, Vec::new());
        let wanted = if link.sides.is_empty() { 40 } else { 6 };
        let Some(mut plan) = Centre::new(&mut self.equations, items) else {
            return (Finding::Unclear(TOO_LARGE), close);
        };
        for attempt in 0..4 * wanted {
            let drawn = domain.widened(self.graph(), &domain.draw(self.graph(), Spread::Moderate, attempt), bits);
            let Some(centre) = plan.complete(self.equations.graph(), drawn) else { continue };
            let graph = self.graph();
            let at = |exponent: f64| {
                let (mut values, mut random) = (centre.clone(), Random::new(attempt as u64));
                let state =
                    centre.symbols().iter().filter(|entry| entry.0.entry(self.equations.mechanism.layout()).is_some());
                values.set(
                    graph,
                    state.map(|(&symbol, value)| {
                        (symbol, value.plus(&Big::from_f64(random.between(-1.0, 1.0) * exponent.exp2(), bits)))
                    }),
                );
                domain.settle(graph, &mut values).then_some(values)
            };
            let (Some(visible), Some(mut outer), Some(mut inner)) = (at(-17.0), at(-60.0), at(-120.0)) else {
                continue;
            };
            let mut defined = true;
            for (component, &(left, right)) in link.sides.iter().enumerate() {
                let [wide, narrow] =
                    [&mut outer, &mut inner].map(|values| values.get(graph, left).minus(&values.get(graph, right)));
                defined &= wide.is_defined() && narrow.is_defined();
                let fails =
                    link.rounding.map_or(narrow.scale() > (wide.scale() - 80.0).max(80.0 - bits as f64), |allowed| {
                        narrow.to_f64().abs() > allowed
                    });
                if fails && defined {
                    // A wrong slope shows only beside the state, and a wrong value on it.
                    let mut shown =
                        if narrow.scale() > wide.scale() - 30.0 { inner } else { at(-7.0).unwrap_or(visible) };
                    let (left, right) = (shown.get(graph, left), shown.get(graph, right));
                    return (Finding::Fails(failure(component, &shown, &left, &right)), close);
                }
            }
            close.push(Values::new(53, visible.symbols().iter().map(|(&symbol, value)| (symbol, value.to_f64()))));
            points += usize::from(defined);
            if points == wanted {
                return (Finding::Holds { points, gap: 0.0 }, close);
            }
        }
        (
            Finding::Unclear(
                "its state cannot be completed on the constraints, or its sides are not defined there; a guess such as `y ~= -1` may help",
            ),
            close,
        )
    }
}
