//! Leads points of a region to where some goals vanish. Newton's method alone stays on the branch of the conditions that
//! it starts on, and does not leave a plateau.

use super::draws::Spread;
use super::region::{Guess, Keeping, Region};
use super::sample::Sample;
use crate::algebra::{Bounds, Graph, Id, Number};
use crate::claims::premises::Row;

/// From how many of its starts a search leaves the conditions, to come back on another branch.
const DETOURS: usize = 3;
const HALVINGS: usize = 48;
/// As a multiple of the size that a symbol was drawn with.
const FAR: f64 = 1e4;

/// Where a search has ended.
pub struct Way {
    pub start: Guess,
    pub end: Guess,
    /// Whether the goals vanish there, within the region.
    arrives: bool,
}

impl Way {
    fn new(graph: &mut Graph, region: &mut Region, start: &Guess, goals: &[Row], keeping: Keeping) -> Way {
        let mut end = start.clone();
        let is_met = region.solve_jointly(graph, &mut end, goals, keeping);
        Way { start: start.clone(), end, arrives: is_met && keeping == Keeping::All }
    }

    /// From a plateau, a way may end so far out that the other terms drown what happens there.
    pub fn arrives_nearby(&self) -> bool {
        let is_near = |symbol| self.end.value(symbol).abs() < FAR * self.start.size(symbol);
        self.arrives && self.end.moved_from(&self.start).into_iter().all(is_near)
    }
}

/// About twice `count` places to start from. They differ with the `number` of the search.
pub fn starts(graph: &mut Graph, sample: &mut Sample, goals: &[Row], number: usize, count: usize) -> Vec<Guess> {
    let positions = [3 * (number % 7), 0, 2, 9, 1, 6, 5, 4, 12].into_iter();
    let mut points: Vec<Guess> =
        positions.filter_map(|k| Some(sample.any_point(graph, k)?.1.rough.clone())).take(count).collect();
    if let [only] = &mut points[..] {
        only.trials /= 4;
        return points;
    }
    // In a sum of terms much larger than its constant, `f64` cannot place a zero.
    let roots: Vec<Id> = goals.iter().map(|goal| goal.value).collect();
    let suited = points.first().and_then(|_| sample.region.point_to_suit(graph, &roots));
    let fresh = (0..points.len().saturating_sub(1)).map(|attempt| sample.region.draw(Spread::Ordinary, attempt));
    suited.map(|point| point.rough).into_iter().chain(points).chain(fresh).collect()
}

/// One way that arrives, or else those that come near.
pub fn reach(graph: &mut Graph, region: &mut Region, goals: &[Row], starts: &[Guess]) -> Vec<Way> {
    let mut direct = starts.iter().map(|start| Way::new(graph, region, start, goals, Keeping::All));
    if let Some(way) = direct.find(|way| way.arrives) {
        return vec![way];
    }
    let mut near =
        Vec::from_iter(starts.first().map(|start| Way::new(graph, region, start, goals, Keeping::Equations)));
    let detours = if region.premises.given.is_empty() { 0 } else { DETOURS };
    for start in starts.iter().take(detours) {
        let outside = Way::new(graph, region, start, goals, Keeping::Model).end;
        let Some(back) = region.complete(graph, outside) else { continue };
        let onward = Way::new(graph, region, &back.rough, goals, Keeping::All);
        if onward.arrives {
            return vec![Way { start: start.clone(), ..onward }];
        }
        near.push(Way { start: start.clone(), end: back.rough, arrives: false });
    }
    near
}

/// A start for a goal that was missed. If it has both signs at these points of the region, this is the zero, pole or
/// jump between two of them, and otherwise the point where it is least.
pub fn start_among(graph: &mut Graph, region: &mut Region, points: &mut [Guess], goal: Id) -> Option<Guess> {
    let values: Vec<f64> = points.iter_mut().map(|point| point.values.get(graph, goal).to_f64()).collect();
    let least = |sign: f64| {
        let alike = (0..values.len()).filter(|&k| sign * values[k] > 0.0);
        alike.min_by(|&a, &b| values[a].abs().total_cmp(&values[b].abs())).map(|k| points[k].clone())
    };
    let (mut above, mut below) = match (least(1.0), least(-1.0)) {
        (Some(above), Some(below)) => (above, below),
        (above, below) => return above.or(below),
    };
    for _ in 0..region.affordable(HALVINGS) {
        let Some(middle) = region.complete(graph, above.halfway_to(graph, &below)) else { break };
        let mut middle = middle.rough;
        let value = middle.values.get(graph, goal);
        if !value.is_clear_of_zero() {
            return Some(middle);
        }
        *(if value.is_positive() { &mut above } else { &mut below }) = middle;
    }
    Some(above)
}
