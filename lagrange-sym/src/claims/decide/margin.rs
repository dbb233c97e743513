//! Looks for where an inequality's margin is least: at the zeros of its parts, at its minima, and where it touches 0.

use super::cases::{Conditions, cases};
use super::descent::{Gait, Terrain, length};
use super::judge::Judge;
use super::probes::{Probe, probes};
use super::reach::{Way, reach};
use super::region::{Guess, Region};
use super::sample::Sample;
use super::survey::{Care, FIRST_LOOKS, Failure, Progress, Survey};
use crate::algebra::{Bounds, Fun, Graph, Id, Node, Number, Symbol, Uses, Values};
use crate::claims::certify::BITS_OF_A_REPEAT;
use crate::claims::premises::{Row, is_saturated, rows};
use crate::mechanism::Link;
use lagrange_tape::{Inequality, Interval, Random};
use rustc_hash::FxHashMap;

/// Among how many scattered points the descents' starts are chosen, and how many those are.
const CANDIDATES: usize = 90;
const DESCENTS: usize = 10;
/// How many descents start at the zero of a part, and how many beside the lowest point so far.
const PARTS: usize = 4;
const HOPS: usize = 12;
/// In binary digits from 1.
const FURTHEST: f64 = 160.0;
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
                let Some(bits) = bits_to_tell(&point.rough.values) else { continue };
                let Some(certificate) = sample.region.certificate(graph, &mut point, bits) else { continue };
                if bits_to_tell(certificate.values()).is_some_and(|needed| needed <= bits)
                    && parts.iter().all(|&part| certificate.get(graph, part).is_bounded())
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

/// Very near a zero that lies outside the region, a margin is smaller than a fixed precision can tell from 0.
fn bits_to_tell<T: Bounds>(values: &Values<T>) -> Option<usize> {
    let sizes = values.symbols().values().filter(|value| value.is_clear_of_zero());
    let furthest = sizes.map(|value| value.scale().abs()).fold(0.0, f64::max);
    (furthest < FURTHEST).then(|| BITS_OF_A_REPEAT * (1 + furthest as usize / 32))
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

/// Walks down from several starts, and has the survey compare the sides wherever that ends.
struct Walker<'a, 's> {
    graph: &'a mut Graph,
    survey: &'a mut Survey<'s>,
    terrain: &'a Terrain,
    heights: &'a [Row],
    /// The margin's slopes, if nothing ties the state.
    slopes: Option<Vec<Row>>,
    valleys: Vec<Valley>,
}

impl Walker<'_, '_> {
    fn share(&self, guess: &mut Guess) -> f64 {
        Some(guess.values.get(self.graph, self.heights[1].value).to_f64())
            .filter(|share| share.is_finite())
            .unwrap_or(2.0)
    }

    /// The first of the scattered points, the lowest of them, and the zeros of the margin's parts.
    fn starts(&mut self, sample: &mut Sample) -> Vec<Guess> {
        let mut scattered: Vec<(f64, Guess)> = Vec::new();
        for position in 0..sample.region.affordable(CANDIDATES) {
            let Some((_, point)) = sample.any_point(self.graph, position) else { continue };
            let share = self.share(&mut point.rough);
            scattered
                .extend((share < 2.0 && self.survey.counts(self.graph, point)).then(|| (share, point.rough.clone())));
        }
        let count = sample.region.affordable(DESCENTS).min(scattered.len());
        scattered[count / 2..].sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut starts: Vec<Guess> = scattered.into_iter().take(count).map(|entry| entry.1).collect();
        for part in self.graph.inner_parts(&[self.heights[0].value]).into_iter().rev().take(PARTS.min(count)) {
            let goals = rows(self.graph, &[part], |symbol| !matches!(symbol, Symbol::Parameter(_))).unwrap_or_default();
            let ways = reach(self.graph, &mut sample.region, &goals, &starts[..1]);
            starts.extend(ways.into_iter().filter(Way::arrives_nearby).map(|way| way.end));
        }
        starts
    }

    fn walk(&mut self, region: &mut Region, start: Guess, height: usize, gaits: &[Gait]) -> Progress {
        let mut end = start.clone();
        for &gait in gaits {
            end = self.terrain.descend(self.graph, region, &self.heights[height], end, gait);
            // Newton's method places a minimum twice as well as comparing heights can.
            let slopes = self.slopes.iter().filter(|_| matches!(gait, Gait::Fine));
            let settled = slopes.flat_map(|goals| reach(self.graph, region, goals, std::slice::from_ref(&end)));
            for guess in [settled.map(|way| way.end).collect(), vec![end.clone()]].concat() {
                let Some(mut point) = region.complete(self.graph, guess) else { continue };
                let margin = point.rough.values.get(self.graph, self.heights[0].value);
                let care = if margin.low < 1e3 * margin.width() { Care::Close } else { Care::Glance };
                self.survey.visit(self.graph, region, &mut point, care, true)?;
            }
            self.valleys.push(Valley { start: start.clone(), end: end.clone() });
        }
        Ok(())
    }

    /// A wavy margin may have a deeper minimum beside the deepest one so far.
    fn hop(&mut self, region: &mut Region, random: &mut Random) -> Progress {
        let ends: Vec<Guess> = self.valleys.iter().map(|valley| valley.end.clone()).collect();
        let shares = ends.into_iter().map(|mut end| (self.share(&mut end), end));
        let Some((_, mut guess)) = shares.min_by(|a, b| a.0.total_cmp(&b.0)) else { return Ok(()) };
        let (units, stride) = (self.terrain.units(&guess, Gait::State), 10f64.powf(random.between(-1.5, 0.0)));
        for (&symbol, unit) in self.terrain.symbols.iter().zip(units).filter(|entry| entry.1 > 0.0) {
            let value = guess.value(symbol) + stride * unit * random.between(-1.0, 1.0);
            guess.values.set(self.graph, [(symbol, Interval::point(value).blurred())]);
        }
        region.complete(self.graph, guess).map_or(Ok(()), |point| self.walk(region, point.rough, 0, &[Gait::State]))
    }
}

fn descents(
    graph: &mut Graph,
    survey: &mut Survey,
    sample: &mut Sample,
    terrain: &Terrain,
    heights: &[Row],
) -> Result<Vec<Valley>, Box<Failure>> {
    let varies = |symbol: Symbol| !matches!(symbol, Symbol::Parameter(_));
    let slopes: Vec<Id> = heights[0].slopes.iter().filter(|slope| varies(slope.0)).map(|slope| slope.1).collect();
    let slopes = terrain.equations.is_empty().then(|| rows(graph, &slopes, varies)).flatten();
    let mut walker = Walker { graph, survey, terrain, heights, slopes, valleys: Vec::new() };
    for (number, start) in walker.starts(sample).into_iter().enumerate() {
        walker.walk(&mut sample.region, start, number % 2, &[Gait::State, Gait::Fine, Gait::Everything])?;
    }
    let mut random = Random::new(0);
    (0..sample.region.affordable(HOPS)).try_for_each(|_| walker.hop(&mut sample.region, &mut random))?;
    Ok(walker.valleys)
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
    let (at_first, size) = (value(&mut start, size), value(&mut end, size));
    let units = terrain.units(&end, Gait::State);
    let mut open_edges = region.premises.bounds.iter().filter(|bound| bound.is_strict);
    let is_near = |&symbol: &Symbol| {
        let (before, now) = (start.value(symbol).abs(), end.value(symbol).abs());
        now < 1e2 * before.max(start.size(symbol))
    };
    terrain.symbols.iter().all(is_near)
        && value(&mut start, margin.value) > 1e-2 * at_first
        && value(&mut end, margin.value) < 1e-13 * size
        && length(&terrain.gradient(graph, margin, &mut end, &units)) < 1e-5 * size
        && open_edges.all(|edge| value(&mut end, edge.value) > 0.1 * value(&mut start, edge.value))
        && !is_saturated(graph, &[margin.value], &mut end.values)
}
