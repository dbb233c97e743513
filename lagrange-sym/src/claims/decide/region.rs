//! Finds points that meet a claim's premises: roughly at first, and then well enough to be certified.

use super::draws::{Draw, Spread};
use super::newton::{FEW_TRIALS, Inequality, MANY_TRIALS, Newton};
use super::round;
use super::sizes::natural_sizes;
use crate::algebra::{Ball, Bounds, Graph, Id, Number, Symbol, Uses, Values};
use crate::claims::certify::{BITS_OF_A_REPEAT, Certificate, certify};
use crate::claims::premises::{Premises, Row, is_saturated, lateness, rows};
use crate::mechanism::Mechanism;
use lagrange_tape::Interval;
use std::collections::{BTreeMap, BTreeSet};

/// Takes this many bits off a symbol's freedom, so that it moves only where nothing else will do.
const RELUCTANT: f64 = 300.0;
/// How near a root must be to a round number for that to be tried. A fourfold root is found to about this.
const NEARLY_ROUND: f64 = 1e-3;

const MOST_FLAT: usize = 3;

pub struct Region {
    pub premises: Premises,
    /// The premises where one of the conditions has a multiple root.
    flattened: Vec<Premises>,
    inequalities: Vec<Inequality>,
    /// Each parameter's default, and its value.
    defaults: Vec<Option<(Id, f64)>>,
    natural: BTreeMap<Symbol, i32>,
    /// The rank that the model's equations have at most points.
    pub usual_rank: usize,
    /// Whether derivatives are by the time, and not by an independent variable.
    has_time: bool,
}

/// Which premises a search holds to.
#[derive(Clone, Copy, PartialEq)]
pub enum Keeping {
    All,
    /// All but the inequalities.
    Equations,
    /// Only the model's own equations.
    Model,
}

/// A point on its way into a region.
#[derive(Clone)]
pub struct Guess {
    pub values: Values<Interval>,
    /// Log₂ of how far each symbol may move at least, from the size that it was drawn with.
    sizes: BTreeMap<Symbol, f64>,
    pub frees_parameters: bool,
    /// Symbols that were put where they are on purpose.
    pub pinned: Vec<Symbol>,
    overshoot: f64,
    pub trials: usize,
}

impl Guess {
    pub fn value(&self, symbol: Symbol) -> f64 {
        self.values.symbol(symbol).to_f64()
    }

    pub fn size(&self, symbol: Symbol) -> f64 {
        self.sizes.get(&symbol).map_or(1.0, |size| size.exp2())
    }

    pub fn pin(&mut self, graph: &Graph, symbol: Symbol, value: f64) {
        self.values.set(graph, [(symbol, Interval::point(value).blurred())]);
        self.pinned.push(symbol);
    }

    pub fn halfway_to(&self, graph: &Graph, other: &Guess) -> Guess {
        let middle =
            |&symbol: &Symbol| (symbol, Interval::point(self.value(symbol).midpoint(other.value(symbol))).blurred());
        let mut guess = self.clone();
        guess.values.set(graph, self.values.symbols().keys().map(middle));
        guess
    }

    /// The symbols, other than accelerations, that differ from those of an earlier guess.
    pub fn moved_from(&self, before: &Guess) -> Vec<Symbol> {
        let pairs = self.values.symbols().iter().zip(before.values.symbols().values());
        pairs.filter(|(now, then)| lateness(*now.0) == 0 && now.1 != *then).map(|(now, _)| *now.0).collect()
    }

    /// Runs Newton's method, with this guess's preferences.
    pub fn solve(&mut self, graph: &Graph, equations: Vec<&Row>, inequalities: &[Inequality]) -> bool {
        let freedom = |symbol: Symbol, scale: f64| {
            let reluctance = match symbol {
                _ if self.pinned.contains(&symbol) => 3.0,
                Symbol::SampleCoefficient(..) => 2.0,
                Symbol::Parameter(_) if !self.frees_parameters => 1.0,
                _ => 0.0,
            };
            scale.max(self.sizes.get(&symbol).copied().unwrap_or(0.0)) - reluctance * RELUCTANT
        };
        Newton { graph, equations, inequalities, overshoot: self.overshoot, trials: self.trials, freedom: &freedom }
            .solve(&mut self.values)
    }
}

#[derive(Clone)]
pub struct Point {
    pub rough: Guess,
    /// Whether the model's equations lose rank here, as at the origin of polar coordinates, or the time is negative.
    pub is_unusual: bool,
    /// By precision.
    certificates: BTreeMap<usize, Option<Certificate>>,
    /// The values that Newton's method last came to, and with how many forms of the premises it has failed.
    polished: BTreeMap<Symbol, Ball>,
    failures: usize,
}

impl Region {
    /// `None` if it is too large.
    pub fn new(mechanism: &mut Mechanism, mut premises: Premises, usual_rank: usize) -> Option<Region> {
        let defaults = mechanism.parameters.iter().map(|parameter| parameter.default.zip(mechanism.value(parameter)));
        let (defaults, graph) = (defaults.collect(), &mut mechanism.graph);
        if premises.is_coupled() {
            premises.join(graph)?;
        }
        let values: Vec<Id> = premises.bounds.iter().map(|bound| bound.value).collect();
        let rows = rows(graph, &values, |symbol| !premises.is_fixed(symbol))?.into_iter().zip(&premises.bounds);
        let inequalities = rows.map(|(row, bound)| Inequality { row, is_strict: bound.is_strict }).collect();
        let flattened = premises.given.iter().take(MOST_FLAT).filter_map(|&id| premises.flattened(graph, id)).collect();
        let has_time = mechanism.independent.is_none();
        let mut region =
            Region { premises, flattened, inequalities, defaults, natural: BTreeMap::new(), usual_rank, has_time };
        region.natural = region.sizes_with(graph, &[mechanism.lagrangian]);
        Some(region)
    }

    /// Fewer points are affordable for a large model.
    pub fn affordable(&self, wanted: usize) -> usize {
        let size: usize = self.premises.blocks().iter().flatten().map(|row| 1 + row.slopes.len()).sum();
        (300 * wanted / size.max(1)).clamp(4.min(wanted), wanted)
    }

    /// The least precision in which a point can be certified.
    pub fn least_bits(&self) -> usize {
        let rows: usize = self.premises.stages.iter().map(Vec::len).sum();
        if self.usual_rank < rows && !self.premises.is_singular { BITS_OF_A_REPEAT } else { 0 }
    }

    /// The power of ten that a symbol naturally has.
    pub fn natural(&self, symbol: Symbol) -> i32 {
        self.natural.get(&symbol).copied().unwrap_or(0)
    }

    pub fn default(&self, symbol: Symbol) -> Option<(Id, f64)> {
        if let Symbol::Parameter(i) = symbol { self.defaults[i] } else { None }
    }

    /// The sizes that suit the premises and these further expressions.
    fn sizes_with(&self, graph: &Graph, further: &[Id]) -> BTreeMap<Symbol, i32> {
        let (premises, bounds) = (&self.premises, self.premises.bounds.iter().map(|bound| bound.value));
        let roots: Vec<Id> =
            premises.model_equations().chain(bounds).chain(premises.given.iter().chain(further).copied()).collect();
        natural_sizes(graph, &roots, |symbol| Some(self.default(symbol)?.1))
    }

    /// A point at the sizes that suit these expressions, if those are not the usual ones.
    pub fn point_to_suit(&mut self, graph: &mut Graph, roots: &[Id]) -> Option<Point> {
        let sizes = Some(self.sizes_with(graph, roots)).filter(|sizes| *sizes != self.natural)?;
        (0..3).find_map(|attempt| self.complete(graph, self.draw_at(&sizes, Spread::Ordinary, attempt)))
    }

    pub fn draw(&self, spread: Spread, attempt: usize) -> Guess {
        self.draw_at(&self.natural, spread, attempt)
    }

    fn draw_at(&self, natural: &BTreeMap<Symbol, i32>, spread: Spread, attempt: usize) -> Guess {
        let mut draw = Draw { has_time: self.has_time, ..Draw::new(spread, attempt) };
        let (mut values, mut sizes) = (Vec::new(), BTreeMap::new());
        for &symbol in &self.premises.symbols {
            let default = self.default(symbol).map(|default| default.1);
            let natural = natural.get(&symbol).copied().unwrap_or(0);
            let drawn = draw.value(symbol, default, natural);
            let value = default.filter(|_| self.premises.is_fixed(symbol)).unwrap_or(drawn);
            // Unequal freedom leads to the different branches of a condition.
            let size = if value == 0.0 { 10f64.powi(natural) } else { value.abs() }.log2();
            sizes.insert(symbol, size + draw.random.between(0.0, 2.0));
            values.push((symbol, Interval::point(value).blurred()));
        }
        let overshoot = 10f64.powf(draw.random.between(-3.0, 0.0).max(draw.random.between(-3.0, 0.0)));
        let frees_parameters = draw.frees_parameters();
        Guess {
            values: Values::new(53, values),
            sizes,
            frees_parameters,
            pinned: Vec::new(),
            overshoot,
            trials: MANY_TRIALS,
        }
    }

    /// Solves the model's equations stage by stage.
    pub fn settle(&self, graph: &Graph, guess: &mut Guess) -> bool {
        self.premises.stages.iter().all(|stage| guess.solve(graph, stage.iter().collect(), &[]))
    }

    fn is_inside(&self, graph: &Graph, guess: &mut Guess) -> bool {
        let is_zero = |id: &Id| guess.values.get(graph, *id).may_be_zero();
        self.premises.given.iter().all(is_zero)
            && self.inequalities.iter().all(|inequality| inequality.is_met(graph, &mut guess.values))
    }

    /// Solves all equations at once, and these further ones.
    pub fn solve_jointly(&mut self, graph: &mut Graph, guess: &mut Guess, further: &[Row], keeping: Keeping) -> bool {
        let has_force = |id: Id| graph.uses(id, Uses::FORCE);
        let own = further.iter().map(|row| row.value).chain(self.premises.given.iter().copied());
        let with_forces =
            self.premises.is_singular || own.chain(self.premises.bounds.iter().map(|bound| bound.value)).any(has_force);
        if self.premises.join(graph).is_none() {
            return false;
        }
        let is_kept = |row: &&Row| {
            (with_forces || !graph.uses(row.value, Uses::FORCE))
                && (keeping != Keeping::Model || !self.premises.given.contains(&row.value))
        };
        let equations: Vec<&Row> = self.premises.joint.iter().flatten().filter(is_kept).chain(further).collect();
        let (inequalities, before) =
            (if keeping == Keeping::All { &self.inequalities[..] } else { &[] }, guess.clone());
        let solved = guess.solve(graph, equations.clone(), inequalities);
        round_off(graph, guess, &before, &equations, inequalities) || solved
    }

    /// The point that a guess leads to.
    pub fn complete(&mut self, graph: &mut Graph, mut guess: Guess) -> Option<Point> {
        let settled = self.settle(graph, &mut guess);
        if !(settled && self.is_inside(graph, &mut guess)) {
            // For a large model, another draw is the cheaper way onto its constraints.
            (settled || self.premises.is_coupled() || self.affordable(100) == 100).then_some(())?;
            self.solve_jointly(graph, &mut guess, &[], Keeping::All).then_some(())?;
            let settled = self.premises.is_singular || self.settle(graph, &mut guess);
            (settled && self.is_inside(graph, &mut guess)).then_some(())?;
        }
        self.premises.defined.iter().all(|&id| guess.values.get(graph, id).is_bounded()).then_some(())?;
        let is_early = self.has_time && guess.value(Symbol::Time) < 0.0;
        let is_unusual = is_early || self.rank(graph, &mut guess) < self.usual_rank;
        (guess.pinned, guess.trials) = (Vec::new(), MANY_TRIALS);
        Some(Point { rough: guess, is_unusual, certificates: BTreeMap::new(), polished: BTreeMap::new(), failures: 0 })
    }

    pub fn rank(&self, graph: &Graph, guess: &mut Guess) -> usize {
        self.premises.stages.iter().map(|stage| rank(graph, stage, guess)).sum()
    }

    /// The exact numbers that a guess stands for, and the symbols that have none.
    pub fn precise(&self, graph: &Graph, guess: &Guess, bits: usize) -> (BTreeMap<Symbol, Ball>, BTreeSet<Symbol>) {
        let (mut values, mut loose) = (BTreeMap::new(), BTreeSet::new());
        for &symbol in guess.values.symbols().keys() {
            let value = guess.value(symbol);
            let default = self.default(symbol).filter(|default| default.1 == value);
            let exact = default.map(|default| Values::new(bits, []).get(graph, default.0));
            let exact = exact.or_else(|| round::meant(value, bits));
            loose.extend(exact.is_none().then_some(symbol));
            values.insert(symbol, exact.unwrap_or_else(|| Ball::from_f64(value, bits)));
        }
        (values, loose)
    }

    pub fn certificate<'p>(&self, graph: &Graph, point: &'p mut Point, bits: usize) -> Option<&'p mut Certificate> {
        while !point.certificates.contains_key(&bits) {
            let premises = [&self.premises].into_iter().chain(&self.flattened).nth(point.failures)?;
            let (mut values, loose) = self.precise(graph, &point.rough, bits);
            let known = std::mem::take(&mut point.polished).into_iter().filter(|entry| loose.contains(&entry.0));
            values.extend(known.map(|(symbol, value)| (symbol, value.widened(bits).blurred())));
            let mut values = Values::new(bits, values);
            if polish(graph, premises, &mut values, &loose) {
                point.polished = values.symbols().clone();
                point.certificates.insert(bits, certify(graph, premises, values));
            } else {
                point.failures += 1;
            }
        }
        point.certificates.get_mut(&bits)?.as_mut()
    }

    /// Whether a point is where `f64` can be trusted to have met the conditions: not on a tail, or at a limit.
    pub fn is_tame(&self, graph: &Graph, guess: &mut Guess) -> bool {
        let equations: Vec<Id> = self.premises.model_equations().chain(self.premises.given.iter().copied()).collect();
        let is_near_its_draw = |symbol: &Symbol| {
            !matches!(symbol, Symbol::Parameter(_))
                || (guess.value(*symbol).abs() / guess.size(*symbol)).log10().abs() < 4.0
        };
        self.premises.symbols.iter().filter(|&&symbol| guess.value(symbol) != 0.0).all(is_near_its_draw)
            && !is_saturated(graph, &equations, &mut guess.values)
    }
}

/// Solves the equations in the values' precision, by moving the loose symbols if they will do.
pub fn polish(graph: &Graph, premises: &Premises, values: &mut Values<Ball>, loose: &BTreeSet<Symbol>) -> bool {
    let freedom = |symbol: Symbol, scale: f64| match symbol {
        _ if loose.contains(&symbol) => scale.max(-RELUCTANT),
        Symbol::Parameter(_) => scale.max(-RELUCTANT) - 2.0 * RELUCTANT,
        _ => scale.max(-RELUCTANT) - RELUCTANT,
    };
    premises.blocks().iter().all(|block| Newton::new(graph, block, &freedom).solve(values))
}

pub fn rank(graph: &Graph, rows: &[Row], guess: &mut Guess) -> usize {
    Newton::new(graph, rows, &|_, scale| scale.max(-RELUCTANT)).rank(&mut guess.values).unwrap_or(0)
}

/// Puts round numbers for the symbols that have moved, where the equations allow it. Newton's method only creeps up on
/// a multiple root, and none but an exact one can be certified.
fn round_off(
    graph: &Graph,
    guess: &mut Guess,
    before: &Guess,
    equations: &[&Row],
    inequalities: &[Inequality],
) -> bool {
    let moved = guess.moved_from(before);
    let rounded = |&symbol: &Symbol| {
        let (value, size) = (guess.value(symbol), before.size(symbol));
        let round = match value.abs() < NEARLY_ROUND * size {
            true => 0.0,
            false => round::nearest(value, NEARLY_ROUND, 64)?.to_f64(),
        };
        (round != value).then_some((symbol, round))
    };
    let all: Vec<(Symbol, f64)> = moved.iter().take(8).filter_map(rounded).collect();
    let mut attempt = |changes: &[(Symbol, f64)]| {
        let mut trial = Guess { trials: FEW_TRIALS / 2, ..guess.clone() };
        changes.iter().for_each(|&(symbol, value)| trial.pin(graph, symbol, value));
        let held = |row: &&Row| {
            let moves = |slope: &(Symbol, Id)| {
                lateness(slope.0) > 0 || moved.contains(&slope.0) && !trial.pinned.contains(&slope.0)
            };
            Row { value: row.value, slopes: row.slopes.iter().copied().filter(moves).collect() }
        };
        let rows: Vec<Row> = equations.iter().map(held).collect();
        let is_met = trial.solve(graph, rows.iter().collect(), &[])
            && inequalities.iter().all(|inequality| inequality.is_met(graph, &mut trial.values));
        is_met.then(|| *guess = Guess { trials: guess.trials, ..trial }).is_some()
    };
    !all.is_empty() && (attempt(&all) || all.len() > 1 && all.chunks(1).filter(|one| attempt(one)).count() > 0)
}
