//! Claims that hold to some order about a state. The sides are compared beside it, so it does no harm if a formula is
//! 0/0 there.

use super::centre::Centre;
use super::draws::Spread;
use super::judge::{Judge, TOO_LARGE};
use super::region::{Region, polish};
use super::round::{meant, to_digits};
use super::survey::Failure;
use super::trial::Finding;
use crate::algebra::{Ball, Bounds, Graph, Number, Symbol, Values};
use crate::claims::certify::{Certificate, Comparison, certify};
use crate::mechanism::{Link, StartItem};
use lagrange_tape::Random;
use std::collections::BTreeSet;

const DIRECTIONS: usize = 6;
/// The two distances at which the gap is measured are so many binary digits apart.
const APART: i32 = 32;
/// The most binary digits by which the model's numbers may push the distances down.
const MOST_DIGITS: f64 = 600.0;
const NO_STATE: &str = "its state cannot be completed within the constraints and assumptions, or its sides are not defined near it; a guess such as `y ~= -1` may help";

/// A way out from a completed state.
struct Ray<'a> {
    region: &'a Region,
    centre: Values<Ball>,
    direction: Vec<(Symbol, Ball)>,
}

impl Ray<'_> {
    fn at(&self, graph: &Graph, distance: &Ball) -> Option<Certificate> {
        let mut values = self.centre.clone();
        let moved =
            |(symbol, part): &(Symbol, Ball)| (*symbol, self.centre.symbol(*symbol).plus(&part.times(distance)));
        values.set(graph, self.direction.iter().map(moved));
        let state: BTreeSet<Symbol> = self.direction.iter().map(|part| part.0).collect();
        polish(graph, &self.region.premises, &mut values, &state).then_some(())?;
        certify(graph, &self.region.premises, values)
    }

    /// At 2 to the minus this.
    fn at_depth(&self, graph: &Graph, depth: i32) -> Option<Certificate> {
        self.at(graph, &self.centre.constant(0.5).power(&self.centre.constant(depth.into())))
    }
}

enum Contact {
    Close,
    /// The gap of this component falls with this power of the distance, and has this scale at the inner one.
    Loose {
        component: usize,
        power: f64,
        scale: f64,
    },
    Blurred,
}

impl Judge {
    /// Agreement to an order: a gap that falls with a higher power of the distance.
    pub(super) fn near(&mut self, items: &[StartItem], link: &Link, order: usize, region: &Region) -> Finding {
        let Some(mut plan) = Centre::new(&mut self.equations, items) else { return Finding::Unclear(TOO_LARGE.into()) };
        let digits = self.digits(link, region);
        let (depth, mut points) = (2 * APART + digits, 0);
        let least = (((order + 2) * depth as usize + 64).next_multiple_of(64)).max(region.least_bits());
        for attempt in 0..4 * DIRECTIONS {
            for bits in [1, 2, 4].map(|factor| factor * least) {
                let Some(ray) = self.ray(&mut plan, region, attempt, bits) else { break };
                match contact(self.graph(), &ray, link, order, depth, digits) {
                    Some(Contact::Blurred) => continue,
                    Some(Contact::Close) => points += 1,
                    Some(Contact::Loose { component, power, scale }) => {
                        let expected = |distance: f64| scale + power * (distance.log2() + f64::from(depth));
                        if let Some(failure) = shown(self.graph(), &ray, link, component, power, expected) {
                            return Finding::Fails(failure);
                        }
                        return Finding::Unclear(NO_STATE.into());
                    }
                    None => {}
                }
                break;
            }
            if points == DIRECTIONS {
                return Finding::Agrees { points, gap: 0.0 };
            }
        }
        Finding::Unclear(NO_STATE.into())
    }

    /// Points at this distance from the state, in `f64`.
    pub(super) fn points_near(
        &mut self,
        items: &[StartItem],
        region: &Region,
        depth: i32,
        count: usize,
    ) -> Vec<Values<f64>> {
        let Some(mut plan) = Centre::new(&mut self.equations, items) else { return Vec::new() };
        let point = |attempt: usize| {
            let certificate = self
                .ray(&mut plan, region, attempt + 1, 256.max(region.least_bits()))?
                .at_depth(self.graph(), depth)?;
            Some(Values::new(
                53,
                certificate.values().symbols().iter().map(|(&symbol, value)| (symbol, value.to_f64())),
            ))
        };
        (0..2 * count).filter_map(point).take(count).collect()
    }

    /// How many binary digits the model's own lengths may lie below 1.
    fn digits(&self, link: &Link, region: &Region) -> i32 {
        let (graph, roots) = (self.graph(), link.all_sides().into_iter().chain(region.premises.model_equations()));
        let digits = |id| match graph.as_symbol(id).and_then(|symbol| region.default(symbol)) {
            Some((_, default)) if default != 0.0 => default.abs().log2().abs(),
            _ => graph.as_number(id).map_or(0.0, |_| graph.number_bits(id) as f64),
        };
        let nodes = graph.reach(&roots.collect::<Vec<_>>(), |_| true);
        // Ordinary numbers are covered by the least depth.
        nodes.into_iter().map(digits).filter(|&digits| digits > 8.0).sum::<f64>().min(MOST_DIGITS) as i32
    }

    /// The first has round numbers. Each pair goes both ways.
    fn ray<'r>(&mut self, plan: &mut Centre, region: &'r Region, attempt: usize, bits: usize) -> Option<Ray<'r>> {
        let (layout, graph) = (self.equations.mechanism.layout(), self.equations.graph());
        let drawn = region.draw(if attempt == 0 { Spread::Round } else { Spread::Ordinary }, attempt);
        let centre = plan.complete(graph, Values::new(bits, region.precise(graph, &drawn, bits).0))?;
        let mut random = Random::new(attempt as u64 / 2);
        let part = |entry: usize| {
            let scattered = to_digits(random.between(0.1, 1.0), 3) * random.choose(&[1.0, -1.0]);
            let size = if attempt < 2 { (1 + entry % 3) as f64 } else { scattered };
            let symbol = Symbol::of_entry(layout, entry);
            let size = to_digits(size * 10f64.powi(region.natural(symbol)), 3);
            Some((symbol, meant(if attempt.is_multiple_of(2) { size } else { -size }, bits)?))
        };
        Some(Ray { region, centre, direction: layout.state().map(part).collect::<Option<_>>()? })
    }
}

/// `None` if the ray leaves the region, or the sides are not defined on it.
fn contact(graph: &Graph, ray: &Ray, link: &Link, order: usize, depth: i32, digits: i32) -> Option<Contact> {
    let (mut outer, mut inner) = (ray.at_depth(graph, depth - APART)?, ray.at_depth(graph, depth)?);
    match inner.compare(graph, link, 0) {
        Comparison::Undefined => return None,
        Comparison::Differs(component) if link.rounding.is_some() => {
            return Some(Contact::Loose { component, power: 0.0, scale: f64::NAN });
        }
        Comparison::Agrees(_) if link.rounding.is_some() => return Some(Contact::Close),
        _ => {}
    }
    let mut contact = Contact::Close;
    for (component, &(left, right)) in link.sides.iter().enumerate() {
        let [wide, narrow] = [&mut outer, &mut inner].map(|at| at.get(graph, left).minus(&at.get(graph, right)));
        let (power, scale) = ((wide.scale() - narrow.scale()) / f64::from(APART), narrow.scale());
        if !narrow.is_clear_of_zero() || !wide.is_bounded() {
            let is_tiny = scale < -(order as f64 + 0.5) * f64::from(depth) - f64::from(digits);
            contact = if is_tiny { contact } else { Contact::Blurred };
        } else if power < order as f64 + 0.25 && wide.is_clear_of_zero() {
            return Some(Contact::Loose { component, power, scale });
        }
    }
    Some(contact)
}

/// A wrong value shows on the state itself. A wrong slope shows at the largest round distance where it is the main
/// part of the gap, whose scale is then as `expected`.
fn shown(
    graph: &Graph,
    ray: &Ray,
    link: &Link,
    component: usize,
    power: f64,
    expected: impl Fn(f64) -> f64,
) -> Option<Box<Failure>> {
    let beside = (1..150).map(|k| 10f64.powi(-2 * k)).map(|distance| to_digits(distance, 1));
    (power < 0.25).then_some(0.0).into_iter().chain(beside).find_map(|distance| {
        let mut certificate = ray.at(graph, &meant(distance, ray.centre.bits)?)?;
        let single = Link { sides: vec![link.sides[component]], ..link.clone() };
        matches!(certificate.compare(graph, &single, 0), Comparison::Differs(_)).then_some(())?;
        let failure = Failure::new(graph, &mut certificate, link, component);
        let misfit = (failure.gap.abs().log2() - expected(distance)).abs();
        (power < 0.25 || misfit < 1.0).then_some(failure)
    })
}
