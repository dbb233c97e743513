//! A region with the points that were drawn from it so far, which its claims share.

use super::draws::Spread;
use super::region::{Point, Region};
use crate::algebra::{Graph, Id, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};

const MOST_CLOSEST: usize = 32;

pub struct Sample {
    pub region: Region,
    drawn: BTreeMap<Spread, Drawn>,
    /// The model's equations, and for each symbol the positions of those that may give it.
    equations: Vec<Id>,
    giving: FxHashMap<Symbol, Vec<usize>>,
}

#[derive(Default)]
struct Drawn {
    points: Vec<Point>,
    attempts: usize,
}

/// The part of a region that bears on some expressions.
pub struct Bearing {
    /// The model's equations in their order, and then the claim's conditions.
    pub equations: Vec<Id>,
    pub symbols: BTreeSet<Symbol>,
}

impl Sample {
    pub fn new(region: Region) -> Sample {
        let (premises, mut giving) = (&region.premises, FxHashMap::<Symbol, Vec<usize>>::default());
        let equations: Vec<Id> = premises.model_equations().collect();
        let blocks = if premises.is_singular { premises.blocks() } else { &premises.stages };
        for (position, row) in blocks.iter().flatten().take(equations.len()).enumerate() {
            for &(symbol, _) in row.slopes.iter().filter(|slope| !matches!(slope.0, Symbol::Parameter(_))) {
                giving.entry(symbol).or_default().push(position);
            }
        }
        Sample { region, drawn: BTreeMap::new(), equations, giving }
    }

    /// Draws until there is a point at this position, or it is clear that there will be none.
    pub fn point(&mut self, graph: &mut Graph, spread: Spread, position: usize) -> Option<(&mut Region, &mut Point)> {
        let (region, Drawn { points, attempts }) = (&mut self.region, self.drawn.entry(spread).or_default());
        while points.len() <= position && (*attempts < 8 * points.len() || *attempts < region.affordable(48)) {
            points.extend(region.complete(graph, region.draw(spread, *attempts)));
            *attempts += 1;
        }
        Some((region, points.get_mut(position)?))
    }

    /// The points of all spreads in turn.
    pub fn any_point(&mut self, graph: &mut Graph, position: usize) -> Option<(&mut Region, &mut Point)> {
        self.point(graph, Sample::spread_at(position), position / 3)
    }

    pub fn spread_at(position: usize) -> Spread {
        [Spread::Ordinary, Spread::Wide, Spread::Round][position % 3]
    }

    /// The model's equations that have no other symbols than these roots, parameters aside.
    pub fn closest(&self, graph: &Graph, roots: &[Id]) -> Vec<Id> {
        let own = graph.symbols(roots);
        let positions: BTreeSet<usize> =
            own.iter().filter_map(|symbol| self.giving.get(symbol)).flatten().copied().collect();
        let is_foreign = |symbol: &Symbol| {
            !matches!(symbol, Symbol::Parameter(_) | Symbol::Pi) && own.binary_search(symbol).is_err()
        };
        let equations = positions.into_iter().take(MOST_CLOSEST).map(|position| self.equations[position]);
        equations.filter(|&equation| !graph.symbols(&[equation]).iter().any(is_foreign)).collect()
    }

    pub fn bearing(&self, graph: &Graph, roots: &[Id]) -> Bearing {
        let given = &self.region.premises.given;
        let (mut waiting, mut seen) = ([roots, given].concat(), FxHashSet::default());
        let (mut positions, mut symbols) = (BTreeSet::new(), BTreeSet::new());
        while let Some(id) = waiting.pop() {
            if !seen.insert(id) {
                continue;
            }
            waiting.extend(graph.node(id).operands());
            if let Some(symbol) = graph.as_symbol(id).filter(|&symbol| symbol != Symbol::Pi) {
                symbols.insert(symbol);
                let new =
                    self.giving.get(&symbol).into_iter().flatten().filter(|&&position| positions.insert(position));
                waiting.extend(new.map(|&position| self.equations[position]));
            }
        }
        let equations = positions.into_iter().map(|position| self.equations[position]);
        Bearing { equations: equations.chain(given.iter().copied()).collect(), symbols }
    }
}
