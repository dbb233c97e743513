//! A model's equations to first order about a state, in interval arithmetic at one set of parameters after another.

use super::cases::{Conditions, cases, whole};
use super::centre::Centre;
use super::judge::Judge;
use super::sample::Sample;
use crate::algebra::{Ball, Bounds, Fun, Graph, Id, Node, Number, Symbol, Uses, Values, subtract};
use crate::claims::premises::{Row, rows};
use crate::claims::{Needs, Outcome, Refutation};
use crate::mechanism::{Bound, StartItem};
use lagrange_tape::{Random, StartKind};

/// How many draws are looked at for each point that is wanted.
const DRAWS: usize = 4;
const FEWEST_POINTS: usize = 8;
const NO_STATE: &str = "too few values of the parameters were found at which it and its state are real, and that state can be completed within the constraints and assumptions; a guess such as `y ~= -1` may help";
const KINK: &str = "the forces have a kink or a jump at that state, so they have no linear part";

/// What one point shows.
pub enum Reading {
    Agrees,
    Differs(Box<Refutation>),
    Unclear(&'static str),
    /// This precision does not tell.
    Blurred,
}

/// A state that moves on steadily, with the multipliers that come nearest to keeping it so.
pub struct Steady {
    pub values: Values<Ball>,
    pub normals: Normals,
    pub rank: Rank,
}

/// A point where this is less than at another is unusual, or has lost too many digits, and does not count.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    pub constraints: usize,
    pub modes: usize,
}

/// The independent ones among the constraints' gradients.
pub struct Normals(Vec<Normal>);

struct Normal {
    row: usize,
    /// The part of the gradient that is square to the earlier ones, and the multipliers that make it.
    direction: Vec<Ball>,
    multipliers: Vec<Ball>,
}

pub fn total(terms: impl IntoIterator<Item = Ball>, bits: usize) -> Ball {
    terms.into_iter().fold(Ball::from_f64(0.0, bits), |total, term| total.plus(&term))
}

impl Normals {
    fn new(gradients: Vec<Vec<Ball>>, bits: usize) -> Normals {
        let (count, mut normals) = (gradients.len(), Normals(Vec::new()));
        for (row, mut direction) in gradients.into_iter().enumerate() {
            let mut multipliers: Vec<Ball> = (0..count).map(|k| Ball::from_f64((k == row).into(), bits)).collect();
            normals.take_off(&mut direction, &mut multipliers, bits);
            if direction.iter().any(Ball::is_clear_of_zero) {
                normals.0.push(Normal { row, direction, multipliers });
            }
        }
        normals
    }

    /// Takes from a force all that the constraints can bear, and from the multipliers what it takes to do so.
    pub fn take_off(&self, force: &mut [Ball], multipliers: &mut [Ball], bits: usize) {
        let dot = |a: &[Ball], b: &[Ball]| total(a.iter().zip(b).map(|(a, b)| a.times(b)), bits);
        for normal in &self.0 {
            let share = dot(force, &normal.direction).over(&dot(&normal.direction, &normal.direction));
            subtract(force, &share, &normal.direction);
            subtract(multipliers, &share, &normal.multipliers);
        }
    }

    pub fn rows(&self) -> Vec<usize> {
        self.0.iter().map(|normal| normal.row).collect()
    }
}

/// By all that varies with the motion. `None` if they are too large.
pub fn linearized(graph: &mut Graph, values: &[Id]) -> Option<Vec<Row>> {
    rows(graph, values, |symbol| {
        matches!(symbol, Symbol::Coordinate(..) | Symbol::FirstOrder(..) | Symbol::Multiplier(..))
    })
}

/// What must be positive for the roots to be real, as far as the parameters alone decide it.
pub fn domain(graph: &mut Graph, roots: &[Id]) -> Vec<Bound> {
    let mut bounds = Vec::new();
    for id in graph.reach(roots, |_| true) {
        let value = match graph.node(id) {
            Node::Pow(base, exponent) if graph.as_number(exponent).is_some_and(|n| !n.is_int()) => base,
            Node::Apply(Fun::Asin | Fun::Acos, a) => graph.sub_product(Id::ONE, a, a),
            _ => continue,
        };
        let is_decided = !graph.uses(value, Uses::VARYING) && value != Id::ZERO;
        bounds.extend(is_decided.then_some(Bound { value, is_strict: false }));
    }
    bounds
}

/// What to look at, and how closely.
pub struct Inquiry<'a> {
    pub items: &'a [StartItem],
    pub conditions: Conditions,
    /// Whether the inputs keep their defaults, rather than take any value.
    pub holds_inputs: bool,
    pub points: usize,
    pub bits: usize,
}

impl Judge {
    /// `read` gives `None` where the claim is not defined. `None` if the model is too large.
    pub(super) fn inquire(
        &mut self,
        mut inquiry: Inquiry,
        mut read: impl FnMut(&mut Judge, &mut Steady) -> Option<Reading>,
    ) -> Option<Outcome> {
        if self.equations.mechanism.is_coupled() {
            let reason = "small motions are not worked out where a force depends on a multiplier";
            return Some(Outcome::Undecided(reason.into()));
        }
        let mut plan = Centre::new(&mut self.equations, inquiry.items)?;
        let stated: Vec<Id> = inquiry.items.iter().map(|item| item.value).collect();
        inquiry.conditions.bounds.extend(domain(self.equations.graph(), &stated));
        let region = whole(&mut self.equations, Needs::Nothing, 0)?;
        let mut samples = cases(&mut self.equations.mechanism, &region, &inquiry.conditions)?;
        let (laws, count) = (self.equations.residuals(), samples.len());
        let kinked: Vec<Id> = laws.iter().copied().filter(|&law| self.graph().uses(law, Uses::KINK)).collect();
        let rows = linearized(self.equations.graph(), &kinked)?;
        let slopes: Vec<Id> = rows.iter().flat_map(|row| &row.slopes).map(|slope| slope.1).collect();
        let mut readings: Vec<(Rank, Reading)> = Vec::new();
        for draw in (0..DRAWS * inquiry.points * count).take_while(|_| count > 0) {
            // Round values go first, as they make the plainest counterexample.
            let (sample, position) = (&mut samples[draw % count], draw / count);
            for bits in [1, 3].map(|factor| factor * inquiry.bits) {
                let position = position / 3 * 3 + 2 - position % 3;
                let Some(mut steady) = self.steady(&mut plan, &inquiry, sample, position, &laws, bits) else { break };
                let has_kink = may_jump(self.graph(), &laws, &mut steady.values)
                    || !slopes.is_empty() && has_corner(self.graph(), &slopes, &steady.values);
                match if has_kink { Some(Reading::Unclear(KINK)) } else { read(self, &mut steady) } {
                    Some(Reading::Blurred) => continue,
                    reading => readings.extend(reading.map(|reading| (steady.rank, reading))),
                }
                break;
            }
            let usual = readings.iter().map(|reading| reading.0).max();
            readings.retain(|reading| Some(reading.0) == usual);
            let differs = readings.iter().any(|reading| matches!(reading.1, Reading::Differs(_)));
            if readings.len() >= inquiry.points || differs && readings.len() >= 3 {
                break;
            }
        }
        let (mut points, mut doubt) = (0, None);
        for (_, reading) in readings {
            match reading {
                Reading::Differs(refutation) => return Some(Outcome::Wrong(refutation)),
                Reading::Unclear(reason) => doubt = Some(reason),
                _ => points += 1,
            }
        }
        Some(match doubt.or((points < FEWEST_POINTS.min(inquiry.points)).then_some(NO_STATE)) {
            Some(reason) => Outcome::Undecided(reason.into()),
            None => Outcome::Agrees { needs: Needs::Motion, points, gap: 0.0, order: None, note: None },
        })
    }

    /// The state is completed at the time 0, and its velocities carry it on to the time that was drawn.
    fn steady(
        &mut self,
        plan: &mut Centre,
        inquiry: &Inquiry,
        sample: &mut Sample,
        position: usize,
        laws: &[Id],
        bits: usize,
    ) -> Option<Steady> {
        let mechanism = &mut self.equations.mechanism;
        let (layout, graph) = (mechanism.layout(), &mut mechanism.graph);
        let (region, point) = sample.any_point(graph, position)?;
        let mut values = region.certificate(graph, point, bits)?.values().clone();
        let (time, zero) = (values.symbol(Symbol::Time), values.constant(0.0));
        let at_rest = |&symbol: &Symbol| match symbol {
            Symbol::Input(i, 0) if inquiry.holds_inputs => Some((symbol, values.constant(mechanism.input_defaults[i]))),
            Symbol::Input(..) if !inquiry.holds_inputs => None,
            Symbol::Parameter(_) | Symbol::SampleCoefficient(..) => None,
            _ => Some((symbol, zero.clone())),
        };
        let at_rest: Vec<(Symbol, Ball)> = values.symbols().keys().filter_map(at_rest).collect();
        values.set(graph, at_rest);
        let mut values = plan.complete(graph, values)?;
        let mut state: Vec<Ball> = layout.state().map(|entry| values.symbol(Symbol::of_entry(layout, entry))).collect();
        state.iter().all(Ball::is_bounded).then_some(())?;
        // What was solved for is sure to half of its digits.
        let error =
            Ball::within(state.iter().map(Ball::scale).fold(f64::NEG_INFINITY, f64::max) - bits as f64 / 2.0, bits);
        for (entry, value) in state.iter_mut().enumerate() {
            if !value.is_zero() && !inquiry.items.iter().any(|item| item.kind == StartKind::Given(entry)) {
                *value = value.plus(&error);
            }
        }
        for (position, velocity) in layout.coordinates().zip(layout.velocities()) {
            state[position] = state[position].plus(&state[velocity].times(&time));
        }
        let state = layout.state().map(|entry| Symbol::of_entry(layout, entry)).zip(state);
        values.set(graph, state.chain([(Symbol::Time, time)]));
        let is_met = |bound: &Bound| {
            let value = values.get(graph, bound.value);
            value.is_positive() || value.may_be_zero() || !graph.uses(bound.value, Uses::VARYING)
        };
        region.premises.bounds.iter().all(is_met).then_some(())?;
        let mut gradient = |row: &crate::algebra::Sparse| {
            (0..layout.n).map(|i| values.get(graph, row.get(&i).copied().unwrap_or(Id::ZERO))).collect::<Vec<Ball>>()
        };
        let gradients: Vec<Vec<Ball>> = self.equations.gradients.iter().map(&mut gradient).collect();
        let mut force: Vec<Ball> = laws[..layout.n].iter().map(|&law| zero.minus(&values.get(graph, law))).collect();
        gradients.iter().flatten().chain(&force).all(Ball::is_bounded).then_some(())?;
        let (normals, mut multipliers) = (Normals::new(gradients, bits), vec![zero; layout.rows]);
        normals.take_off(&mut force, &mut multipliers, bits);
        values.set(graph, (0..).map(|row| Symbol::Multiplier(row, 0)).zip(multipliers));
        Some(Steady { values, rank: Rank { constraints: normals.0.len(), modes: 0 }, normals })
    }

    /// The symbols of a counterexample: the parameters and inputs among the roots, and the time if it matters.
    pub(super) fn constants_in(&self, roots: &[Id]) -> Vec<Symbol> {
        let is_shown = |symbol: &Symbol| matches!(symbol, Symbol::Parameter(_) | Symbol::Time | Symbol::Input(_, 0));
        self.graph().symbols(roots).into_iter().filter(is_shown).collect()
    }
}

/// Whether a slope differs between two sides of the state, however near they are. That of `abs(v)` does, and that of
/// `v*abs(v)` does not.
fn has_corner(graph: &Graph, slopes: &[Id], values: &Values<Ball>) -> bool {
    let [far, near] = [-80.0, -112.0].map(f64::exp2).map(|share| {
        let [one, other] = [share, -share].map(|share| {
            let (mut beside, mut random) = (values.clone(), Random::new(1));
            let moved = |(&symbol, value): (&Symbol, &Ball)| {
                let nudge = values.constant(share * random.between(1.0, 2.0) * value.to_f64().abs().max(1.0));
                matches!(symbol, Symbol::Coordinate(..) | Symbol::FirstOrder(..)).then(|| (symbol, value.plus(&nudge)))
            };
            beside.set(graph, values.symbols().iter().filter_map(moved));
            slopes.iter().map(|&slope| beside.get(graph, slope)).collect::<Vec<Ball>>()
        });
        one.iter().zip(&other).map(|(one, other)| (one.minus(other), one.scale())).collect::<Vec<_>>()
    });
    // A spline's pieces meet only to the rounding of their coefficients.
    let stays = |((far, _), (near, slope)): (&(Ball, f64), &(Ball, f64))| {
        near.is_clear_of_zero() && near.scale() > (far.scale() - 2.0).max(slope - 40.0)
    };
    far.iter().zip(&near).any(stays)
}

/// Whether the forces may jump here.
fn may_jump(graph: &Graph, laws: &[Id], values: &mut Values<Ball>) -> bool {
    let nodes = graph.reach(laws, |id| graph.uses(id, Uses::KINK));
    nodes.into_iter().any(|id| match graph.node(id) {
        Node::Apply(Fun::Sign, a) | Node::Pick(a, ..) => {
            graph.uses(a, Uses::STATE) && values.get(graph, a).may_be_zero()
        }
        Node::Apply(Fun::Floor, a) => graph.uses(a, Uses::STATE) && values.get(graph, a).to_f64().fract() == 0.0,
        _ => false,
    })
}
