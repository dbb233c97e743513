//! Whether a link agrees beside the terms that it is made of, however deep in products or functions they stand.

use crate::algebra::{Fun, Graph, Id, Node, Symbol, Values};
use crate::claims::decide::{Judge, Sieve, agrees};
use crate::mechanism::{Claim, Link};
use rustc_hash::FxHashMap;

/// How many more powers of ten the parameters may span at one point than at the best. Beyond that, one term drowns another.
const DECADES: f64 = 5.0;
/// So many points of a motion tell the size of its terms.
const EARLY: usize = 6;

/// The points of a sieve at which all terms of a line are likely to show.
pub struct Sample {
    pub points: Vec<Point>,
    pub tolerance: f64,
}

impl Sample {
    pub fn new(judge: &mut Judge, claim: &Claim, link: &Link) -> Sample {
        let Sieve { points, tolerance } = judge.sieve(claim, link);
        // The state is drawn near 1 whatever the units, so that is where the span is measured from.
        let span = |values: &Values<f64>| {
            let parameters = values.symbols().iter().filter(|entry| matches!(entry.0, Symbol::Parameter(_)));
            parameters.map(|entry| entry.1.abs().log10().abs()).filter(|span| span.is_finite()).fold(0.0, f64::max)
        };
        let spans: Vec<f64> = points.iter().map(span).collect();
        let widest = spans.iter().copied().fold(f64::INFINITY, f64::min) + DECADES;
        let kept = points.into_iter().zip(spans).filter(|(_, span)| *span <= widest);
        Sample { points: kept.map(|(values, _)| Point::new(values)).collect(), tolerance }
    }

    /// A motion's error is a share of what its terms have been, and where it starts they may all be 0.
    pub fn early_size(&mut self, graph: &Graph, link: &Link) -> f64 {
        let sides = link.all_sides();
        let size = |point: &mut Point| sides.iter().map(|&id| point.size(graph, id)).fold(0.0, f64::max);
        self.points.iter_mut().take(EARLY).map(size).fold(0.0, f64::max)
    }

    /// Whether a link is defined on most of a motion, and agrees wherever it is.
    pub fn holds_throughout(&mut self, graph: &Graph, link: &Link) -> bool {
        let (least, mut undefined) = (self.early_size(graph, link), 0);
        let agrees = self.points.iter_mut().all(|point| {
            let is_defined = point.defines(graph, link);
            undefined += usize::from(!is_defined);
            !is_defined || point.agrees(graph, link, self.tolerance, least)
        });
        agrees && 2 * undefined < self.points.len()
    }
}

/// Values at one point, and for each node how large it would be if nothing in it cancelled.
#[derive(Clone)]
pub struct Point {
    pub values: Values<f64>,
    sizes: FxHashMap<Id, f64>,
}

impl Point {
    pub fn new(values: Values<f64>) -> Point {
        Point { values, sizes: FxHashMap::default() }
    }

    pub fn defines(&mut self, graph: &Graph, link: &Link) -> bool {
        link.sides.iter().flat_map(|&(left, right)| [left, right]).all(|id| self.values.get(graph, id).is_finite())
    }

    /// Each component has its own size, unless `least` is larger.
    pub fn agrees(&mut self, graph: &Graph, link: &Link, tolerance: f64, least: f64) -> bool {
        agrees(graph, &mut self.values, link, tolerance)
            || link.sides.iter().all(|&(left, right)| {
                let gap = (self.values.get(graph, left) - self.values.get(graph, right)).abs();
                gap <= tolerance * self.size(graph, left).max(self.size(graph, right)).max(least)
            })
    }

    pub fn size(&mut self, graph: &Graph, root: Id) -> f64 {
        for id in graph.reach(&[root], |id| !self.sizes.contains_key(&id)) {
            let mut value = |id: Id| self.values.get(graph, id).abs();
            let (own, size) = (value(id), |id: Id| self.sizes[&id]);
            let size = match graph.node(id) {
                Node::Add(a, b) => size(a).max(size(b)),
                Node::Mul(a, b) => (size(a) * value(b)).max(value(a) * size(b)),
                Node::Pow(base, exponent) if !graph.has_minus(exponent) && own > 0.0 => own / value(base) * size(base),
                Node::Apply(Fun::Abs, a) => size(a),
                // These have zeros of slope 1, and arguments without units.
                Node::Apply(Fun::Sin | Fun::Cos | Fun::Tan | Fun::Ln | Fun::Sinh | Fun::Tanh, a) => size(a).min(1.0),
                _ => own,
            };
            self.sizes.insert(id, size.max(own));
        }
        self.sizes[&root]
    }
}
