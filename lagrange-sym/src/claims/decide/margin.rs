//! Looks for where an inequality's margin is least: at the zeros of its parts, at its minima, and where it touches 0.

use super::cases::{Conditions, cases};
use super::descent::{Gait, Terrain, length};
use super::judge::Judge;
use super::probes::{Probe, probes};
use super::reach::reach;
use super::region::{Guess, Region};
use super::sample::Sample;
use super::survey::{Care, FIRST_LOOKS, Failure, Progress, Survey};
use crate::algebra::{Bounds, Fun, Graph, Id, Node, Number, Symbol, Uses};
use crate::claims::certify::BITS_OF_A_REPEAT;
use crate::claims::premises::{Row, is_saturated, lateness, rows};
use crate::mechanism::Link;
use lagrange_tape::Inequality;
use rustc_hash::FxHashMap;

/// Among how many scattered points the descents' starts are chosen, and how many those are.
const CANDIDATES: usize = 90;
const DESCENTS: usize = 12;
const MOST_SYMBOLS: usize = 200;

/// Where a descent began and ended.
struct Valley {
    start: Guess,
    end: Guess,
}

/// How large an expression would be if nothing in it cancelled.
fn uncancelled(graph: &mut Graph, root: Id) -> Id {
    let is_open = |graph: &Graph, id: Id| match graph.node(id) {
        Node::Pow(_, exponent) => graph.as_integer(exponent).is_some_and(|n| n > 0),
        node => matches!(node, Node::Add(..) | Node::Mul(..)),
    };
    let mut sizes: FxHashMap<Id, Id> = FxHashMap::default();
    let size = |graph: &mut Graph, sizes: &FxHashMap<Id, Id>, id: Id| match sizes.get(&id) {
        Some(&size) => size,
        None => graph.apply(Fun::Abs, id),
    };
    for id in graph.reach(&[root], |id| is_open(graph, id)) {
        let parts: Vec<Id> = graph.node(id).operands().map(|a| size(graph, &sizes, a)).collect();
        let own = match graph.node(id) {
            Node::Add(..) => graph.add(parts[0], parts[1]),
            Node::Mul(..) => graph.mul(parts[0], parts[1]),
            _ => graph.pow(parts[0], parts[1]),
        };
        sizes.insert(id, own);
    }
    size(graph, &sizes, root)
}

impl Judge {
    pub(super) fn press(
        &mut self,
        link: &Link,
        demand: Inequality,
        survey: &mut Survey,
        sample: &mut Sample,
    ) -> Progress {
        for (component, &sides) in link.sides.iter().enumerate() {
            let graph = self.equations.graph();
            let (greater, lesser) = demand.ordered(sides);
            let margin = graph.sub(greater, lesser);
            let size = uncancelled(graph, margin);
            let Some((terrain, heights)) = terrain(graph, sample, margin, size) else {
                survey.is_unfinished = true;
                continue;
            };
            let valleys = descents(graph, survey, sample, &terrain, &heights)?;
            let probes = zeros(graph, &sample.region, sides, margin, size);
            survey.probe(graph, sample, &probes, 0)?;
            if demand.is_strict && survey.faint.is_none() {
                self.touch(link, component, margin, survey, &sample.region, &valleys)?;
                let may_touch = |valley| may_touch(self.graph(), &sample.region, &terrain, &heights[0], size, valley);
                survey.is_doubtful |= valleys.into_iter().any(may_touch);
            }
        }
        Ok(())
    }

    /// A bound that is reached: the margin's zero is tried as one more condition.
    fn touch(
        &mut self,
        link: &Link,
        component: usize,
        margin: Id,
        survey: &Survey,
        region: &Region,
        valleys: &[Valley],
    ) -> Progress {
        let conditions = Conditions { zero: vec![margin], ..Conditions::default() };
        let parts = [link.all_sides(), link.roots.clone()].concat();
        // Only accelerations and multipliers lose their meaning where the equations lose rank.
        let needs_rank = parts.iter().any(|&part| self.graph().uses(part, Uses::FORCE));
        let has_time = self.equations.mechanism.independent.is_none();
        for mut sample in cases(&mut self.equations.mechanism, region, &conditions).unwrap_or_default() {
            let graph = self.equations.graph();
            for position in 0..FIRST_LOOKS + valleys.len() {
                let point = match position.checked_sub(FIRST_LOOKS) {
                    Some(valley) => sample.region.complete(graph, valleys[valley].end.clone()),
                    None => sample.any_point(graph, FIRST_LOOKS - 1 - position).map(|found| found.1.clone()),
                };
                let Some(mut point) = point else { continue };
                point.is_unusual &= needs_rank || has_time && point.rough.value(Symbol::Time) < 0.0;
                if !survey.counts(graph, &mut point) {
                    continue;
                }
                let Some(certificate) = sample.region.certificate(graph, &mut point, BITS_OF_A_REPEAT) else {
                    continue;
                };
                if parts.iter().all(|&part| certificate.get(graph, part).is_bounded())
                    && certificate.get(graph, margin).may_be_zero()
                {
                    let failure = Failure::new(graph, certificate, link, component);
                    return Err(Box::new(Failure { gap: 0.0, case: survey.case, ..*failure }));
                }
            }
        }
        Ok(())
    }
}

/// With two heights: the margin, and its share of its terms, which no scaling of the state brings down. `None` if they
/// are too large.
fn terrain(graph: &mut Graph, sample: &mut Sample, margin: Id, size: Id) -> Option<(Terrain, Vec<Row>)> {
    let (bearing, premises) = (sample.bearing(graph, &[margin]), &sample.region.premises);
    let moves = |symbol: Symbol| !premises.is_fixed(symbol);
    let symbols: Vec<Symbol> = bearing.symbols.into_iter().filter(|&symbol| moves(symbol)).collect();
    (symbols.len() <= MOST_SYMBOLS).then_some(())?;
    let share = graph.div(margin, size);
    let heights = if size == Id::ZERO { [margin, margin] } else { [margin, share] };
    Some((Terrain { symbols, equations: rows(graph, &bearing.equations, moves)? }, rows(graph, &heights, moves)?))
}

/// Half of them start from the lowest of the scattered points, and half from the first.
fn descents(
    graph: &mut Graph,
    survey: &mut Survey,
    sample: &mut Sample,
    terrain: &Terrain,
    heights: &[Row],
) -> Result<Vec<Valley>, Box<Failure>> {
    let mut starts: Vec<(f64, Guess)> = Vec::new();
    for position in 0..sample.region.affordable(CANDIDATES) {
        let Some((_, point)) = sample.any_point(graph, position) else { continue };
        let share = point.rough.values.get(graph, heights[1].value);
        starts
            .extend((share.is_bounded() && survey.counts(graph, point)).then(|| (share.to_f64(), point.rough.clone())));
    }
    let (count, region) = (sample.region.affordable(DESCENTS).min(starts.len()), &mut sample.region);
    starts[count / 2..].sort_by(|a, b| a.0.total_cmp(&b.0));
    let varying = heights[0].slopes.iter().filter(|slope| !matches!(slope.0, Symbol::Parameter(_)));
    let is_free = terrain.equations.is_empty() && varying.clone().all(|slope| lateness(slope.0) == 0);
    let slopes: Vec<Id> = varying.map(|slope| slope.1).collect();
    let level = rows(graph, &slopes, |symbol| !matches!(symbol, Symbol::Parameter(_))).filter(|_| is_free);
    let mut valleys = Vec::new();
    for (number, (_, start)) in starts.into_iter().take(count).enumerate() {
        let (height, mut end) = (&heights[number % 2], start.clone());
        for gait in [Gait::State, Gait::Fine, Gait::Everything] {
            end = terrain.descend(graph, region, height, end, gait);
            // Newton's method places a minimum twice as well as comparing heights can.
            let settled = level.iter().filter(|_| matches!(gait, Gait::Fine));
            let settled = settled.flat_map(|goals| reach(graph, region, goals, std::slice::from_ref(&end)));
            for guess in [settled.map(|way| way.end).collect(), vec![end.clone()]].concat() {
                if let Some(mut point) = region.complete(graph, guess) {
                    let margin = point.rough.values.get(graph, heights[0].value);
                    let is_close = margin.low < 1e3 * margin.width();
                    survey.visit(graph, region, &mut point, if is_close { Care::Close } else { Care::Glance }, true)?;
                }
            }
            valleys.push(Valley { start: start.clone(), end: end.clone() });
        }
    }
    Ok(valleys)
}

/// Where the margin is zero or a little less, where its parts are, and the edges of the region.
fn zeros(graph: &mut Graph, region: &Region, (left, right): (Id, Id), margin: Id, size: Id) -> Vec<Probe> {
    let parts = graph.inner_parts(&[left, right]);
    let edges =
        region.premises.bounds.iter().map(|bound| bound.value).filter(|&edge| graph.may_hide(graph.split(edge).1));
    let edges: Vec<Id> = edges.collect();
    let mut all = probes(graph, &[margin], &[], &edges);
    for bottom in [1_000, 1_000_000_000, 1_000, 1_000_000_000] {
        let share = graph.fraction(1, bottom);
        all.push(Probe::zero_of(graph.add_product(margin, share, size)));
    }
    let symbols: Vec<Id> = parts.iter().copied().filter(|&part| graph.as_symbol(part).is_some()).collect();
    let velocities = symbols.iter().copied().filter(|&symbol| graph.uses(symbol, Uses::VELOCITY)).collect();
    all.extend([velocities, symbols].into_iter().filter(|goals: &Vec<Id>| goals.len() > 1).map(Probe::common_zero_of));
    all.extend(parts.into_iter().map(Probe::zero_of));
    all
}

/// Whether a descent has found a minimum that `f64` cannot tell from 0, other than on its way out of the region.
fn may_touch(graph: &Graph, region: &Region, terrain: &Terrain, margin: &Row, size: Id, valley: Valley) -> bool {
    let Valley { mut start, mut end } = valley;
    let value = |guess: &mut Guess, id: Id| guess.values.get(graph, id).to_f64();
    let size = value(&mut end, size);
    let units = terrain.units(&end, Gait::State);
    let mut open_edges = region.premises.bounds.iter().filter(|bound| bound.is_strict);
    let is_near = |&symbol: &Symbol| {
        let (before, now) = (start.value(symbol).abs(), end.value(symbol).abs());
        now < 1e2 * before.max(start.size(symbol))
    };
    terrain.symbols.iter().all(is_near)
        && value(&mut start, margin.value) > 1e6 * value(&mut end, margin.value)
        && value(&mut end, margin.value) < 1e-13 * size
        && length(&terrain.gradient(graph, margin, &mut end, &units)) < 1e-5 * size
        && open_edges.all(|edge| value(&mut end, edge.value) > 1e-2 * value(&mut start, edge.value))
        && !is_saturated(graph, &[margin.value], &mut end.values)
}
