//! Compares the sides of a link at points: roughly at many, and with a certificate wherever it counts.

use super::draws::Spread;
use super::region::{Guess, Point, Region};
use super::sample::Sample;
use crate::algebra::{Ball, Bounds, Graph, Id, Number, Values};
use crate::claims::certify::{Certificate, Comparison};
use crate::mechanism::Link;
use lagrange_tape::Interval;

/// How many points are looked at before a proof is tried.
pub const FIRST_LOOKS: usize = 9;
const BITS: usize = 192;
/// So many of those may be lost to cancellation where sides agree.
const SPARE_BITS: usize = 96;
/// How often one survey may double the precision for sides that are blurred.
const DOUBLINGS: usize = 16;
/// A gap of this share of the sides is seen at a glance.
const EVIDENT: f64 = 0.01;

/// A point where a link fails, and the component that does.
pub struct Failure {
    pub component: usize,
    pub values: Values<Ball>,
    pub sides: [f64; 2],
    pub gap: f64,
    /// From where a plainer one may be looked for, if `f64` sees the gap.
    pub guess: Option<Guess>,
    /// Which of the claim's cases it lies in.
    pub case: usize,
}

impl Failure {
    /// Only a certificate makes one.
    pub fn new(graph: &Graph, certificate: &mut Certificate, link: &Link, component: usize) -> Box<Failure> {
        let (left, right) = link.sides[component];
        let (left, right) = (certificate.get(graph, left), certificate.get(graph, right));
        let values = certificate.values().clone();
        let (sides, gap) = ([shown(&left), shown(&right)], left.minus(&right).to_f64());
        Box::new(Failure { component, values, sides, gap, guess: None, case: 0 })
    }

    /// The gap beside the sides, up to where it is evident. One that underflows shows nothing.
    pub fn visibility(&self) -> f64 {
        let share = self.gap.abs() / self.sides[0].abs().max(self.sides[1].abs());
        if share.is_finite() { share.min(EVIDENT) } else { 0.0 }
    }

    pub fn is_evident(&self) -> bool {
        self.visibility() == EVIDENT
    }
}

fn more_visible(known: Option<Box<Failure>>, new: Box<Failure>) -> Box<Failure> {
    known.filter(|known| known.visibility() >= new.visibility()).unwrap_or(new)
}

pub fn shown(value: &Ball) -> f64 {
    if value.may_be_zero() { 0.0 } else { value.to_f64() }
}

/// `Err` ends a survey.
pub type Progress = Result<(), Box<Failure>>;

/// Enough bits that the smallest number among the roots still counts.
pub fn precision(graph: &Graph, roots: &[Id]) -> usize {
    let longest = graph.reach(roots, |_| true).into_iter().map(|id| graph.number_bits(id)).max().unwrap_or(0);
    BITS * (1 + longest / SPARE_BITS / 2 + usize::from(longest > SPARE_BITS / 2)).next_power_of_two()
}

/// The conditions of each `sign` and `if` among the roots.
pub fn jumps(graph: &Graph, roots: &[Id]) -> Vec<Id> {
    graph.jumping(roots).into_iter().filter_map(|id| graph.node(id).kink()).collect()
}

/// What a point is worth if the sides look alike there.
#[derive(Clone, Copy, PartialEq)]
pub enum Care {
    Glance,
    /// It is certified, and passed over if it stays blurred.
    Close,
    /// Something may show only here, so it has to be settled.
    Peak,
}

#[derive(PartialEq)]
enum Look {
    Undefined,
    Alike,
    Different,
}

pub struct Survey<'a> {
    link: &'a Link,
    bits: usize,
    /// Where one of these vanishes, a derivative in the claim may not exist.
    pub jumps: Vec<Id>,
    /// Whether points count that are unusual or on a jump, because there are no others.
    pub takes_edges: bool,
    /// What an attempt at a proof has left. It vanishes where the link holds, and its terms have cancelled exactly.
    pub remainder: Option<Id>,
    doublings: usize,
    /// Certified points: those where the sides may be defined, and those where they agree.
    pub defined: usize,
    pub agreeing: usize,
    pub gap: f64,
    pub has_points: bool,
    /// Whether the sides seemed to differ at a point, and that could be neither confirmed nor refuted.
    pub is_doubtful: bool,
    /// Whether something that may hide a difference was never looked for.
    pub is_unfinished: bool,
    /// Which of the claim's cases is being surveyed.
    pub case: usize,
    /// The most visible of the failures that `f64` does not see. A plainer one may still be found.
    pub faint: Option<Box<Failure>>,
}

impl<'a> Survey<'a> {
    pub fn new(graph: &Graph, link: &'a Link) -> Survey<'a> {
        Survey {
            link,
            bits: precision(graph, &link.all_sides()),
            jumps: Vec::new(),
            takes_edges: false,
            remainder: None,
            doublings: DOUBLINGS,
            defined: 0,
            agreeing: 0,
            gap: 0.0,
            has_points: false,
            is_doubtful: false,
            is_unfinished: false,
            case: 0,
            faint: None,
        }
    }

    pub fn counts(&self, graph: &Graph, point: &mut Point) -> bool {
        self.takes_edges
            || !point.is_unusual && self.jumps.iter().all(|&jump| !point.rough.values.get(graph, jump).may_be_zero())
    }

    /// Whether one of the sample's first points does.
    pub fn counts_any(&self, graph: &mut Graph, sample: &mut Sample) -> bool {
        (0..FIRST_LOOKS).any(|k| sample.any_point(graph, k).is_some_and(|(_, point)| self.counts(graph, point)))
    }

    fn look(&self, graph: &Graph, values: &mut Values<Interval>) -> Look {
        let mut look = Look::Alike;
        for &(left, right) in &self.link.sides {
            let (left, right) = (values.get(graph, left), values.get(graph, right));
            let shortfall =
                self.link.inequality.map(|order| order.ordered((left, right))).map(|(high, low)| low - high);
            let gap = shortfall.unwrap_or((left - right).size());
            if gap.is_undefined() {
                return Look::Undefined;
            }
            // The margin is for the error of the solved values.
            if gap.low - self.link.rounding.unwrap_or(0.0) > 64.0 * gap.width() {
                look = Look::Different;
            }
        }
        if self.link.roots.iter().any(|&root| values.get(graph, root).is_undefined()) { Look::Undefined } else { look }
    }

    /// With `is_plain`, a point is to be taken seriously even if it cannot be certified.
    pub fn visit(&mut self, graph: &Graph, region: &Region, point: &mut Point, care: Care, is_plain: bool) -> Progress {
        if !self.counts(graph, point) {
            return Ok(());
        }
        let look = self.look(graph, &mut point.rough.values);
        let is_open = self.faint.as_ref().is_none_or(|failure| care == Care::Peak && !failure.is_evident());
        let remains = self.remainder.is_some_and(|id| {
            let rest = point.rough.values.get(graph, id);
            rest.size().low > 64.0 * rest.width()
        });
        let closely = care != Care::Glance;
        let is_needed = match look {
            Look::Different => true,
            Look::Alike => is_open && (closely || remains && !self.is_doubtful),
            Look::Undefined => closely && !self.has_points,
        };
        match is_needed.then(|| self.examine(graph, region, point, care)) {
            Some(Some(Err(failure))) if look == Look::Different => {
                return Err(Box::new(Failure { guess: Some(point.rough.clone()), ..*failure }));
            }
            Some(Some(Err(failure))) => {
                self.faint = Some(more_visible(self.faint.take(), failure));
            }
            Some(None) => {
                self.is_doubtful |= is_plain && look == Look::Different && region.is_tame(graph, &mut point.rough)
            }
            _ => {}
        }
        Ok(())
    }

    /// `None` if no precision tells.
    fn examine(&mut self, graph: &Graph, region: &Region, point: &mut Point, care: Care) -> Option<Progress> {
        let (mut is_defined, mut remains, mut failure) = (false, false, None);
        let mut errors = Vec::new();
        for bits in [1, 2, 4, 8, 16].map(|factor| factor * self.bits.max(region.least_bits())) {
            let Some(certificate) = region.certificate(graph, point, bits) else {
                if bits >= 4 * BITS { break } else { continue }
            };
            self.has_points = true;
            remains = self.remainder.is_some_and(|id| certificate.get(graph, id).is_clear_of_zero());
            match certificate.compare(graph, self.link, self.bits - SPARE_BITS) {
                Comparison::Differs(component) => {
                    let (left, right) = self.link.sides[component];
                    let gap = certificate.get(graph, left).minus(&certificate.get(graph, right));
                    let found = Failure::new(graph, certificate, self.link, component);
                    failure = Some(Box::new(Failure { case: self.case, ..*found }));
                    // The sides are shown too, so all their digits must be right.
                    if gap.is_zero() || gap.error_scale() < gap.scale() - 64.0 {
                        break;
                    }
                    continue;
                }
                Comparison::Undefined => return Some(Ok(())),
                Comparison::Agrees(gap) => {
                    if !remains {
                        (self.defined, self.agreeing, self.gap) =
                            (self.defined + 1, self.agreeing + 1, self.gap.max(gap));
                        return Some(Ok(()));
                    }
                }
                Comparison::Blurred => {
                    let sides =
                        self.link.all_sides().into_iter().map(|side| certificate.get(graph, side).error_scale());
                    errors.push(sides.fold(f64::NEG_INFINITY, f64::max));
                }
            }
            is_defined = true;
            // The first doubling is free, as many a point needs it.
            let cost = usize::from(bits > BITS && care != Care::Peak);
            let most = if care == Care::Peak && errors.last().is_some_and(|error| error.is_finite()) { 16 } else { 8 };
            let Some(left) = self.doublings.checked_sub(cost).filter(|_| bits < most * BITS) else { break };
            self.doublings = left;
        }
        self.defined += usize::from(is_defined);
        // On a pole or a jump no precision would help.
        let lacks_digits = matches!(errors[..], [.., before, last] if last < before - 1.0);
        self.is_doubtful |= remains || care == Care::Peak && lacks_digits;
        failure.map(Err)
    }

    /// Visits this many of the sample's points, and certifies them until `wanted` more agree.
    pub fn scatter(&mut self, graph: &mut Graph, sample: &mut Sample, count: usize, wanted: usize) -> Progress {
        let (goal, mut close_looks) = (self.agreeing + wanted, 4 * wanted + 12);
        for position in 0..count {
            let Some((region, point)) = sample.any_point(graph, position) else { continue };
            let (closely, before) = (self.agreeing < goal && close_looks > 0, self.defined);
            self.visit(
                graph,
                region,
                point,
                if closely { Care::Close } else { Care::Glance },
                Sample::spread_at(position) != Spread::Wide,
            )?;
            close_looks = close_looks.saturating_sub(self.defined - before);
        }
        Ok(())
    }
}
