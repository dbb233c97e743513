//! The value that each part of a side would need for the line to hold.

use super::line::Line;
use super::tree::Site;
use crate::algebra::{Graph, Id, Symbol, Uses};
use crate::builtin::{Function, Name};
use crate::syntax::ast::{Expr, Kind};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub struct Wanted {
    pub actual: Id,
    pub wanted: Id,
}

/// By the path of each part that the line can be solved for: through sums, products, roots and the like, but not through
/// derivatives, sines or squares.
pub fn of_parts(line: &mut Line, side: usize, sites: &[Site]) -> FxHashMap<Vec<usize>, Wanted> {
    let mut known = FxHashMap::default();
    if let ([(left, right)], false) = (&line.link.sides[..], line.written[1].is(Name::Const)) {
        let (actual, wanted) = if side == 0 { (*left, *right) } else { (*right, *left) };
        known.insert(Vec::new(), Wanted { actual, wanted });
    }
    for site in sites {
        let Some(&Wanted { wanted, .. }) = known.get(&site.path) else { continue };
        for (position, own) in of_children(line, site.expr, wanted).into_iter().flatten().enumerate() {
            known.insert([&site.path[..], &[position]].concat(), own);
        }
    }
    known
}

fn of_children(line: &mut Line, expr: &Expr, wanted: Id) -> Option<Vec<Wanted>> {
    let actual = expr.children().into_iter().map(|child| line.scalar(child)).collect::<Option<Vec<Id>>>()?;
    let graph = line.graph();
    let wanted = match &expr.kind {
        Kind::Sum(terms) => solved(graph, terms, &actual, wanted, (Id::ZERO, Graph::add, Graph::neg)),
        Kind::Product(factors) => solved(graph, factors, &actual, wanted, (Id::ONE, Graph::mul, Graph::recip)),
        Kind::Power(..) if graph.as_integer(actual[1]).is_none_or(|whole| whole == -1) => {
            let inverse = graph.recip(actual[1]);
            vec![graph.pow(wanted, inverse)]
        }
        Kind::Call(Function::Sqrt, _) => vec![graph.pow(wanted, Id::TWO)],
        _ => return None,
    };
    Some(actual.into_iter().zip(wanted).map(|(actual, wanted)| Wanted { actual, wanted }).collect())
}

/// Addition or multiplication: what changes nothing, the operation, and the inverse.
type Group = (Id, fn(&mut Graph, Id, Id) -> Id, fn(&mut Graph, Id) -> Id);

/// Each part from the whole and the other parts. Its own value is not used, as that might drown the rest.
fn solved(graph: &mut Graph, parts: &[(bool, Expr)], actual: &[Id], whole: Id, group: Group) -> Vec<Id> {
    let (neutral, join, invert) = group;
    let undoing: Vec<Id> =
        parts.iter().zip(actual).map(|(part, &id)| if part.0 { id } else { invert(graph, id) }).collect();
    let mut after = vec![neutral; parts.len()];
    for k in (1..parts.len()).rev() {
        after[k - 1] = join(graph, undoing[k], after[k]);
    }
    let (mut before, mut all) = (whole, Vec::new());
    for (k, part) in parts.iter().enumerate() {
        let own = join(graph, before, after[k]);
        all.push(if part.0 { invert(graph, own) } else { own });
        before = join(graph, before, undoing[k]);
    }
    all
}

/// The value of the [`Name::Hole`] in `new`, if the line is linear in it. Unlike [`of_parts`] this goes through
/// derivatives, series and vectors, but it is right only if it comes out constant.
pub fn of_hole(line: &mut Line, side: usize, site: &Site, new: &Expr) -> Option<Id> {
    let link = line.variant(side, &site.path, new)?;
    let graph = line.graph();
    let (nodes, hole) = (graph.size(), graph.symbol(Symbol::Hole));
    let gaps: Vec<Id> = link.sides.iter().map(|&(left, right)| graph.sub(right, left)).collect();
    let gap = graph.sum(gaps);
    let slope = graph.partial(gap, Symbol::Hole);
    let rest = graph.substitute(&[gap], Uses::of(Symbol::Hole), &[(hole, Id::ZERO)].into_iter().collect())[0];
    let is_linear = slope != Id::ZERO && !graph.symbols(&[slope]).contains(&Symbol::Hole);
    let opposite = graph.neg(rest);
    let value = is_linear.then(|| graph.div(opposite, slope));
    let work = graph.reach(&[gap], |_| true).len() + graph.size() - nodes;
    line.spend(3 * work).and(value)
}
