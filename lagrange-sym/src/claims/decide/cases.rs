//! From a model and a claim's conditions to the regions that the claim is about.

use super::draws::Spread;
use super::region::{Guess, Region, rank};
use super::sample::Sample;
use crate::Equations;
use crate::algebra::{Fun, Graph, Id, Node, Symbol};
use crate::claims::Needs;
use crate::claims::premises::{Extent, Premises, Row, lateness};
use crate::mechanism::{Bound, Mechanism};

const MOST_CASES: usize = 16;
/// How often equations without accelerations may have to be differentiated.
const HIGHEST_INDEX: u8 = 6;

/// The region of the model alone. `derivatives` is how many beyond the accelerations the claims use. `None` if it is
/// too large.
pub fn whole(equations: &mut Equations, needs: Needs, derivatives: u8) -> Option<Region> {
    let mut extent = Extent { needs, derivatives, least_multipliers: false };
    let mut region = region_of(equations, extent, false)?;
    if needs == Needs::Motion {
        let (mechanism, ranks) = (&equations.mechanism, usual_ranks(&equations.mechanism.graph, &region));
        let (independent, rows) =
            (ranks[1].saturating_sub(mechanism.carried_momenta().len()), mechanism.constraints.len());
        let is_singular = ranks[2] < mechanism.size() + independent + mechanism.states.len();
        extent.least_multipliers = independent < rows;
        // Without a point on the constraints, the ranks say nothing.
        if is_singular && (rows == 0 || ranks.iter().any(|&rank| rank > 0)) {
            region = with_hidden_conditions(equations, extent)?;
        } else if extent.least_multipliers && !is_singular {
            region = region_of(equations, extent, false)?;
        }
    }
    region.usual_rank = usual_ranks(&equations.mechanism.graph, &region).iter().sum();
    Some(region)
}

pub fn region_of(equations: &mut Equations, extent: Extent, is_singular: bool) -> Option<Region> {
    let premises = Premises { is_singular, ..Premises::new(equations, extent)? };
    Region::new(&mut equations.mechanism, premises, 0)
}

/// Draws in which parameters are near 1, so that no rank is lost to rounding.
fn tame_draws(region: &Region) -> impl Iterator<Item = Guess> {
    (0..12).map(|k| region.draw(Spread::Ordinary, 4 * k + 3))
}

/// Of each stage, at points on the constraints.
fn usual_ranks(graph: &Graph, region: &Region) -> Vec<usize> {
    let stages = &region.premises.stages;
    let on_constraints = tame_draws(region).filter_map(|mut guess| {
        stages.iter().take(2).all(|stage| guess.solve(graph, stage.iter().collect(), &[])).then_some(guess)
    });
    on_constraints.take(3).fold(vec![0; stages.len()], |most, mut guess| {
        stages.iter().zip(most).map(|(stage, most)| most.max(rank(graph, stage, &mut guess))).collect()
    })
}

/// A condition on the state holds at all times, so its derivatives do too. They are added until they say nothing new
/// of what a claim can name (Campbell's derivative array).
fn with_hidden_conditions(equations: &mut Equations, extent: Extent) -> Option<Region> {
    let is_beyond = |symbol: Symbol| match symbol {
        Symbol::Input(_, order) => order > extent.derivatives + 2,
        _ => lateness(symbol).div_ceil(2) > extent.derivatives + 2,
    };
    let mut before: Option<(usize, Region)> = None;
    for more in 0..=HIGHEST_INDEX {
        let mut region = region_of(equations, Extent { derivatives: extent.derivatives + more, ..extent }, true)?;
        let graph = equations.graph();
        let draws: Vec<Guess> = tame_draws(&region).collect();
        // Equations that nothing meets stay so.
        let Some(mut point) = draws.into_iter().find_map(|guess| region.complete(graph, guess)) else {
            return Some(region);
        };
        let rows = region.premises.joint.as_ref()?;
        let beyond = |row: &Row| Row {
            value: row.value,
            slopes: row.slopes.iter().copied().filter(|slope| is_beyond(slope.0)).collect(),
        };
        let spent = rank(graph, &rows.iter().map(beyond).collect::<Vec<_>>(), &mut point.rough);
        let conditions = rank(graph, rows, &mut point.rough).saturating_sub(spent);
        match before {
            Some((known, region)) if known >= conditions => return Some(region),
            _ => before = Some((conditions, region)),
        }
    }
    None
}

/// What a claim asks beside the model.
#[derive(Clone, Default, PartialEq)]
pub struct Conditions {
    pub zero: Vec<Id>,
    pub bounds: Vec<Bound>,
    /// Whether parameters keep their defaults.
    pub at_defaults: bool,
}

/// A product vanishes where a factor does, so there is a case for each choice of factors. `None` if they are too large.
pub fn cases(mechanism: &mut Mechanism, whole: &Region, conditions: &Conditions) -> Option<Vec<Sample>> {
    let mut premises = Premises { joint: None, ..whole.premises.clone() };
    premises.bounds.extend(&conditions.bounds);
    if conditions.at_defaults {
        let defaults = mechanism.parameters.iter().enumerate();
        premises.fixed = defaults.filter_map(|(i, own)| Some((Symbol::Parameter(i), own.default?))).collect();
        // A condition on one parameter alone takes its default's place.
        let set: Vec<Vec<Symbol>> = conditions.zero.iter().map(|&id| mechanism.graph.symbols(&[id])).collect();
        premises
            .fixed
            .retain(|own| !set.iter().any(|all| all.iter().filter(|&&symbol| symbol != Symbol::Pi).eq([&own.0])));
    }
    let (graph, mut all) = (&mechanism.graph, vec![premises.clone()]);
    for &condition in conditions.zero.iter().filter(|&&condition| condition != Id::ZERO) {
        let factors = factors(graph, condition);
        let mut bases: Vec<Id> =
            factors.iter().filter_map(|&factor| zero_of(graph, factor, &premises.bounds)).collect();
        bases.sort();
        bases.dedup();
        let choices = if bases.len() * all.len() > MOST_CASES { vec![condition] } else { bases };
        let with = |(premises, &base): (&Premises, &Id)| {
            let mut case = premises.clone();
            case.given.push(base);
            case.defined
                .extend(factors.iter().filter(|&&factor| zero_of(graph, factor, &premises.bounds) != Some(base)));
            case
        };
        all = all.iter().flat_map(|premises| choices.iter().map(move |base| (premises, base))).map(with).collect();
    }
    all.into_iter().map(|premises| Some(Sample::new(Region::new(mechanism, premises, whole.usual_rank)?))).collect()
}

fn factors(graph: &Graph, product: Id) -> Vec<Id> {
    let inner = graph.reach(&[product], |id| matches!(graph.node(id), Node::Mul(..)));
    let operands = inner.iter().flat_map(|&id| graph.node(id).operands()).chain([product]);
    operands.filter(|id| inner.binary_search(id).is_err()).collect()
}

/// What vanishes just where this factor does, or `None` if it never does.
fn zero_of(graph: &Graph, mut factor: Id, bounds: &[Bound]) -> Option<Id> {
    loop {
        factor = match graph.node(factor) {
            Node::Number(_) | Node::Symbol(Symbol::Pi) | Node::Apply(Fun::Exp | Fun::Cosh, _) => return None,
            _ if bounds.iter().any(|bound| bound.is_strict && graph.split(bound.value).1 == factor) => return None,
            Node::Pow(_, exponent) if graph.as_number(exponent).is_some() && graph.has_minus(exponent) => return None,
            Node::Pow(base, exponent) if graph.as_number(exponent).is_some() => base,
            Node::Apply(Fun::Abs | Fun::Sign, inner) => inner,
            _ => return Some(factor),
        }
    }
}
