//! Compares the sides of a link at points, in rising precision.

use super::sampler::{Domain, Point, Sample};
use crate::algebra::{Big, Graph, Id, Number, Values};
use crate::mechanism::Link;

pub const BITS: usize = 192;
pub const POINTS: usize = 33;
/// A proof is cross-checked at this many points.
pub const CROSS_CHECKS: usize = 3;

/// A point where a link fails, and the component that does.
pub struct Failure {
    pub component: usize,
    pub values: Values<f64>,
    pub sides: [f64; 2],
    pub gap: f64,
}

pub enum Finding {
    Holds { points: usize, gap: f64 },
    Fails(Failure),
    Unclear(&'static str),
}

pub fn failure(component: usize, values: &Values<Big>, left: &Big, right: &Big) -> Failure {
    let values = Values::new(
        53,
        values
            .symbols()
            .iter()
            .map(|(&symbol, value)| (symbol, if value.scale() < -90.0 { 0.0 } else { value.to_f64() })),
    );
    let tidy = |side: &Big| if side.scale() < left.minus(right).scale() - 80.0 { 0.0 } else { side.to_f64() };
    Failure { component, values, sides: [tidy(left), tidy(right)], gap: left.minus(right).to_f64() }
}

/// Enough bits that the smallest number in the link still counts.
pub fn precision(graph: &Graph, link: &Link) -> usize {
    let roots: Vec<Id> = link.sides.iter().flat_map(|&(left, right)| [left, right]).collect();
    let longest = graph.reach(&roots, |_| true).into_iter().map(|id| graph.number_bits(id)).max().unwrap_or(0);
    BITS * (1 + longest / BITS).next_power_of_two()
}

/// The gap at one point if it is only rounding, the failure if it stays as the precision doubles, and `None` where a
/// side is not defined. `quick` takes a gap at the level of rounding on trust.
pub fn compare(
    graph: &Graph,
    domain: &Domain,
    point: &mut Point,
    link: &Link,
    bits: usize,
    quick: bool,
) -> Option<Result<f64, Failure>> {
    let mut largest = 0.0f64;
    for (component, &(left, right)) in link.sides.iter().enumerate() {
        let mut before: Option<[Big; 3]> = None;
        for bits in [1, 2, 4, 8].map(|factor| factor * bits) {
            let values = domain.exact(graph, point, bits)?;
            link.roots.iter().all(|&root| values.get(graph, root).is_defined()).then_some(())?;
            let (left, right) = (values.get(graph, left), values.get(graph, right));
            let (gap, size) =
                (Some(left.minus(&right)).filter(Big::is_defined)?, left.scale().max(right.scale()).max(0.0));
            let is_rounding = gap.scale() < size + 48.0 - bits as f64;
            let Some([old_left, old_right, old_gap]) = before.replace([left.clone(), right.clone(), gap.clone()])
            else {
                if quick && is_rounding {
                    break;
                }
                continue;
            };
            let stable = left.minus(&old_left).scale().max(right.minus(&old_right).scale()) < size - 30.0;
            let stays = gap.minus(&old_gap).scale() < gap.scale() - 30.0;
            if stable && link.rounding.map_or(stays, |allowed| gap.to_f64().abs() > allowed * (1.0 + 1e-12)) {
                return Some(Err(failure(component, values, &left, &right)));
            }
            if stable
                && (is_rounding || link.rounding.is_some() || bits > 4 * BITS && gap.scale() < old_gap.scale() - 60.0)
            {
                largest = largest.max(gap.to_f64().abs());
                before = None;
                break;
            }
        }
        // Sides that never settle divide by something that vanishes here.
        if before.is_some_and(|[left, right, gap]| {
            !(quick && gap.scale() < left.scale().max(right.scale()).max(0.0) + 48.0 - bits as f64)
        }) {
            return None;
        }
    }
    Some(Ok(largest))
}

/// Compares the sides at up to `wanted` points where they are defined.
pub fn survey(graph: &Graph, sample: &mut Sample, link: &Link, wanted: usize) -> Finding {
    let (bits, quick) = (precision(graph, link), wanted <= CROSS_CHECKS);
    let wanted = sample.domain.affordable(if bits > 4 * BITS { wanted.min(8) } else { wanted });
    let (mut points, mut gap) = (0, 0.0f64);
    for position in 0..8 * wanted + 16 {
        if points == wanted || !sample.reach(graph, position) {
            break;
        }
        match compare(graph, &sample.domain, &mut sample.points[position], link, bits, quick) {
            Some(Err(failure)) => return Finding::Fails(failure),
            Some(Ok(own)) => (points, gap) = (points + 1, gap.max(own)),
            None => {}
        }
    }
    match points {
        _ if points >= wanted.min(8) => Finding::Holds { points, gap },
        _ if sample.points.is_empty() => Finding::Unclear(
            "no state was found that meets its conditions, the constraints and the assumptions, with definite accelerations; a parameter keeps the sign of its default, or is positive",
        ),
        _ => Finding::Unclear(
            "too few states could be found precisely at which its sides are defined; a condition with a double root, such as `x^2 = 0`, is better written as `x = 0`",
        ),
    }
}
