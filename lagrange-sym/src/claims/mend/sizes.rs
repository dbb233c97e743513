//! The points at which a link is compared beside the terms that it is made of.

use crate::algebra::{Graph, Symbol, Values};
use crate::claims::decide::{Judge, Sieve, SizedPoint};
use crate::mechanism::{Claim, Link};

/// How many more powers of ten the parameters may span at one point than at the best. Beyond that, one term drowns another.
const DECADES: f64 = 5.0;
/// So many points of a motion tell the size of its terms.
const EARLY: usize = 6;

/// The points of a sieve at which all terms of a line are likely to show.
pub struct Sample {
    pub points: Vec<SizedPoint>,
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
        Sample { points: kept.map(|(values, _)| SizedPoint::new(values)).collect(), tolerance }
    }

    /// A motion's error is a share of what its terms have been, and where it starts they may all be 0.
    pub fn early_size(&mut self, graph: &Graph, link: &Link) -> f64 {
        let sides = link.all_sides();
        let size = |point: &mut SizedPoint| sides.iter().map(|&id| point.size(graph, id)).fold(0.0, f64::max);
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
