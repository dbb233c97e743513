//! Looks for the one slip that explains a wrong link. Edits are sieved in `f64`, and only one that then holds is offered.
//!
//! A wrong number, a missing factor or a missing term is found by putting a hole in its place, solving for the hole at
//! each point, and recognizing those values.

use super::edits::{Edit, Rank, Site, factors, plain, replaced, sites, structural, terms};
use super::fit;
use crate::algebra::length;
use crate::algebra::{Fun, Id, Node, Symbol, Uses, Values};
use crate::builtin::{Function, Name};
use crate::claims::Slip;
use crate::claims::decide::{Judge, Sieve, agrees};
use crate::mechanism::{Claim, Link, Mechanism, Scope};
use crate::printing::{Notation, Trees};
use crate::resolving::constant_value;
use crate::syntax::ast::{Chain, Expr, Kind, product, sum};

/// Parts of expressions that one search may evaluate.
const WORK: usize = 1_500_000;
const MOST_FEATURES: usize = 120;

pub fn write(chain: &Chain) -> String {
    let link = |(comparison, side): (_, &Expr)| {
        format!(" {} {}", Notation::Plain.comparison(comparison), Notation::Plain.write(side))
    };
    Notation::Plain.write(&chain.sides[0])
        + &chain.comparisons.iter().copied().zip(&chain.sides[1..]).map(link).collect::<String>()
}

/// The names that one might write for another.
pub fn names(mechanism: &Mechanism, multipliers: usize) -> Vec<String> {
    let own = mechanism
        .coordinates
        .iter()
        .chain(&mechanism.states)
        .chain(mechanism.parameters.iter().map(|parameter| &parameter.name))
        .chain(&mechanism.inputs);
    own.cloned().chain((1..=multipliers).map(|k| format!("lambda{k}"))).take(60).collect()
}

struct Search<'a> {
    judge: &'a mut Judge,
    claim: &'a Claim,
    /// The wrong link alone.
    chain: Chain,
    points: Vec<Values<f64>>,
    tolerance: f64,
    /// What a missing factor or term may be made of, with its values at the points.
    features: Vec<(Id, Vec<f64>)>,
}

pub fn find(judge: &mut Judge, claim: &Claim, position: usize) -> Option<Slip> {
    let Sieve { mut points, tolerance } = judge.sieve(claim, &claim.links[position]);
    let (link, graph) = (&claim.links[position], judge.graph());
    let chain = Chain {
        sides: claim.chain.sides[position..position + 2].into(),
        comparisons: vec![claim.chain.comparisons[position]],
        span: claim.chain.span,
    };
    points.retain_mut(|values| {
        link.sides
            .iter()
            .flat_map(|(left, right)| [left, right])
            .chain(&link.roots)
            .all(|&id| values.get(graph, id).is_finite())
    });
    // The sieve is sharpest where the link fails.
    let failing = points.iter_mut().position(|values| !agrees(graph, values, link, tolerance)).unwrap_or(0);
    points.get(failing)?;
    points.swap(0, failing);
    judge.equations.reading.work = 0;
    let mut search = Search { judge, claim, chain, points, tolerance, features: Vec::new() };
    let edits = if link.rounding.is_some() { search.digits(link).into_iter().collect() } else { search.edits(link) };
    edits.into_iter().find_map(|(side, edit)| {
        let (chain, link) = search.resolved(side, edit.apply(&search.chain.sides[side]))?;
        let written = chain.sides.iter().map(plain).collect::<Vec<_>>();
        // Another name under a derivative often makes it vanish, which explains nothing.
        let empty = edit.rank == Rank::OtherName && link.sides.iter().all(|&sides| sides == (Id::ZERO, Id::ZERO));
        let sieved = written[0] != written[1]
            && !empty
            && search.points.iter_mut().take(4).all(|values| agrees(search.judge.graph(), values, &link, tolerance));
        (sieved && search.judge.holds(claim, &link).is_some()).then(|| Slip {
            span: edit.span,
            hint: edit.hint,
            fix: write(&chain),
        })
    })
}

impl Search<'_> {
    fn resolved(&mut self, side: usize, new: Expr) -> Option<(Chain, Link)> {
        let equations = &mut self.judge.equations;
        (equations.reading.work < WORK).then_some(())?;
        let mut chain = self.chain.clone();
        chain.sides[side] = new;
        let link = equations.reading.link(&mut equations.mechanism, self.claim, &chain).ok()?;
        Some((chain, link))
    }

    fn tree(&mut self, id: Id) -> Expr {
        Trees::new(&mut self.judge.equations.mechanism, &[]).tree(id)
    }

    /// The right digits for `≈`.
    fn digits(&mut self, link: &Link) -> Option<(usize, Edit)> {
        let rounded = &self.chain.sides[1];
        let in_degrees = sites(rounded).iter().any(|site| matches!(site.expr.kind, Kind::Call(..)));
        let convert = |value: f64| if in_degrees { value.to_degrees() } else { value };
        let (value, decimals) = (
            convert(self.points[0].get(self.judge.graph(), link.sides[0].0)),
            -convert(2.0 * link.rounding?).log10().round(),
        );
        let number = Expr::number(format!("{:.*}", decimals.clamp(0.0, 15.0) as usize, value.abs()));
        let hint = format!(
            "the value rounds to {}{}{}",
            if value < 0.0 { "-" } else { "" },
            plain(&number),
            if in_degrees { "°" } else { "" }
        );
        let new = sum(vec![(value < 0.0, if in_degrees { Expr::call(Function::Deg, vec![number]) } else { number })]);
        Some((1, Edit { rank: Rank::Number, path: Vec::new(), new, span: rounded.span, hint }))
    }

    /// Symbols, functions and short sums from the claim and the model. Accelerations and multipliers come last.
    fn gather_features(&mut self, link: &Link) {
        let equations = &mut self.judge.equations;
        let sides = link.sides.iter().flat_map(|&(left, right)| [left, right]);
        let roots: Vec<Id> = sides.chain(equations.forcing.clone()).chain([equations.mechanism.lagrangian]).collect();
        let (positions, graph) = (equations.coordinates(0), &mut equations.mechanism.graph);
        let nodes = graph.reach(&roots, |_| true);
        let angles: Vec<Id> = nodes
            .iter()
            .filter_map(|&id| if let Node::Apply(Fun::Sin | Fun::Cos, a) = graph.node(id) { Some(a) } else { None })
            .collect();
        let turning: Vec<Id> = positions.into_iter().filter(|position| angles.contains(position)).take(6).collect();
        let pairs = turning.iter().enumerate().flat_map(|(k, &a)| turning[k + 1..].iter().map(move |&b| (a, b)));
        let angles: Vec<Id> = angles.into_iter().chain(pairs.map(|(a, b)| graph.sub(a, b))).collect();
        let symbols = self.points[0].symbols().keys().filter(|symbol| !matches!(symbol, Symbol::SampleCoefficient(..)));
        let mut ids: Vec<Id> = symbols.map(|&symbol| graph.symbol(symbol)).collect();
        ids.extend(angles.into_iter().flat_map(|angle| [Fun::Sin, Fun::Cos].map(|fun| graph.apply(fun, angle))));
        let factors = nodes
            .iter()
            .filter(|&&id| matches!(graph.node(id), Node::Mul(..) | Node::Pow(..)))
            .flat_map(|&id| graph.node(id).operands());
        ids.extend(
            factors
                .filter(|&id| matches!(graph.node(id), Node::Apply(..) | Node::Add(..)))
                .take(2_000)
                .filter(|&id| graph.reach(&[id], |_| true).len() < 16 && length(graph, id) <= 6),
        );
        ids.sort_by_key(|&id| {
            (graph.uses(id, Uses::FORCE), matches!(graph.node(id), Node::Add(..)), graph.as_symbol(id).is_none(), id)
        });
        ids.dedup();
        let valued = ids
            .into_iter()
            .map(|id| (id, self.points.iter_mut().map(|values| values.get(graph, id)).collect::<Vec<f64>>()));
        // One that vanishes on the constraints would mend any term by wiping it out.
        self.features = valued
            .filter(|(_, values)| {
                values.iter().all(|value| value.is_finite()) && values.iter().any(|value| value.abs() > 1e-9)
            })
            .take(MOST_FEATURES)
            .collect();
    }

    /// All candidates, the likeliest first, and among equals those on the right side.
    fn edits(&mut self, link: &Link) -> Vec<(usize, Edit)> {
        self.gather_features(link);
        let mechanism = &self.judge.equations.mechanism;
        let (names, chain, mut edits) = (names(mechanism, mechanism.constraints.len()), self.chain.clone(), Vec::new());
        let trees: Vec<Expr> = self.features.clone().into_iter().map(|feature| self.tree(feature.0)).collect();
        for side in [1, 0] {
            for site in sites(&chain.sides[side]).into_iter().take(400) {
                let mut own = structural(&site, &names);
                if site.is_term() {
                    own.extend(self.scaled(side, &site, &trees));
                }
                // In a function, the hole's values are not unique; under a derivative, a factor is not a constant.
                if site.is_term() && site.in_call {
                    own.extend([false, true].map(|divides| site.with_factor(Rank::Number, &Expr::number(2), divides)));
                    own.extend(
                        trees.iter().take(30).map(|factor| site.with_factor(Rank::MissingFactor, factor, false)),
                    );
                }
                // `M` may stand for `(M + m)`.
                let is_factor =
                    site.expr.as_name().is_some() && matches!(site.parent, Some(Expr { kind: Kind::Product(_), .. }));
                if site.may_be_sum() || is_factor {
                    own.extend(self.missing_term(side, &site, link));
                }
                edits.extend(own.into_iter().map(|edit| (side, edit)));
            }
        }
        // A side that only names what is being worked out, such as `ddot(x)`, is the last place for a slip.
        let is_subject = |side: &Expr| {
            side.as_name().is_some() || matches!(&side.kind, Kind::Call(function, _) if function.is_derivative())
        };
        // To first order, a higher power wipes a term out as well.
        let drops = |edit: &Edit| edit.rank == Rank::ExtraTerm && matches!(self.claim.scope, Scope::Near(_));
        edits.sort_by_key(|(side, edit)| {
            let in_subject =
                is_subject(&chain.sides[*side]) && ![Rank::TotalDerivative, Rank::Index].contains(&edit.rank);
            (in_subject, !drops(edit), edit.rank, if edit.rank == Rank::MissingTerm { edit.hint.len() } else { 0 })
        });
        edits
    }

    /// The hole's value at each of the first `count` points, by the secant method from `start`.
    fn solve(&mut self, side: usize, site: &Site, with_hole: Expr, start: f64, count: usize) -> Option<Vec<f64>> {
        let link = self.resolved(side, replaced(&self.chain.sides[side], &site.path, with_hole))?.1;
        let graph = &mut self.judge.equations.mechanism.graph;
        let gaps: Vec<Id> = link.sides.iter().map(|&(left, right)| graph.sub(left, right)).collect();
        let gap = graph.sum(gaps);
        let root = |values: &mut Values<f64>| {
            let mut at = |hole: f64| {
                values.set(graph, [(Symbol::Hole, hole)]);
                values.get(graph, gap)
            };
            let (mut a, mut b) = ((start, at(start)), (start + 0.37, at(start + 0.37)));
            (a.1 != b.1).then_some(())?;
            for _ in 0..20 {
                let next = b.0 - b.1 * (b.0 - a.0) / (b.1 - a.1);
                if b.1 == 0.0 || !((next - b.0).abs() > 1e-11 * next.abs()) || a.1 == b.1 {
                    return Some(if b.1 == 0.0 || a.1 == b.1 { b.0 } else { next }).filter(|root| root.is_finite());
                }
                (a, b) = (b, (next, at(next)));
            }
            None
        };
        self.points.iter_mut().take(count).map(root).collect()
    }

    /// A wrong number, or a missing factor.
    fn scaled(&mut self, side: usize, site: &Site, trees: &[Expr]) -> Vec<Edit> {
        let Some(ratios) =
            self.solve(side, site, site.with_factor(Rank::Number, &Expr::builtin(Name::Hole), false).new, 1.0, 3)
        else {
            return Vec::new();
        };
        let matches = |wanted: &dyn Fn(usize) -> f64| {
            ratios.iter().enumerate().all(|(k, ratio)| (ratio - wanted(k)).abs() <= 1e3 * self.tolerance * ratio.abs())
        };
        let mut edits = Vec::new();
        for ((_, values), tree) in self.features.iter().zip(trees) {
            for power in [1, -1, 2, -2].into_iter().filter(|&power| matches(&|k| values[k].powi(power))) {
                let factor = if power.abs() == 2 { tree.clone().power(Expr::number(2)) } else { tree.clone() };
                edits.push(site.with_factor(Rank::MissingFactor, &factor, power < 0));
            }
        }
        if matches(&|_| ratios[0]) && ratios[0] > 0.0 {
            edits.extend(self.renumbered(site, ratios[0]));
        }
        edits
    }

    fn renumbered(&mut self, site: &Site, ratio: f64) -> Option<Edit> {
        let (numbers, mut rest): (Vec<_>, Vec<_>) =
            factors(site.expr).into_iter().partition(|part| matches!(part.1.kind, Kind::Number(_)));
        let written = constant_value(&product(numbers.clone())).ok()?;
        let (top, bottom) = fit::fraction(written * ratio, self.tolerance)?;
        let number = if bottom == 1 {
            top.to_string()
        } else if bottom < 100 {
            format!("{top}/{bottom}")
        } else {
            (top as f64 / bottom as f64).to_string()
        };
        rest.insert(0, (false, Expr::number(if bottom < 100 { top.to_string() } else { number.clone() })));
        match rest.last_mut() {
            _ if bottom >= 100 => {}
            Some((true, divisor)) => {
                *divisor = product([vec![(false, Expr::number(bottom))], factors(divisor)].concat())
            }
            _ => rest.push((true, Expr::number(bottom))),
        }
        let hint = match numbers.len() {
            0 => format!("a factor {number} is missing here"),
            _ if number == "1" => "this number should not be here".into(),
            _ => format!("the number in this term should be {number}"),
        };
        let span = if let [(_, only)] = &numbers[..] { only.span } else { site.expr.span };
        Some(Edit { span, ..site.edit(Rank::Number, product(rest), hint) })
    }

    fn missing_term(&mut self, side: usize, site: &Site, link: &Link) -> Option<Edit> {
        let with = |term: Vec<(bool, Expr)>| sum([terms(site.expr), term].concat());
        let values = self.solve(side, site, with(vec![(false, Expr::builtin(Name::Hole))]), 0.0, usize::MAX)?;
        let exponents =
            fit::exponents(&values, &self.features.iter().map(|feature| feature.1.clone()).collect::<Vec<_>>())?;
        let graph = &mut self.judge.equations.mechanism.graph;
        let mut term = Id::ONE;
        for (&(feature, _), halves) in self.features.iter().zip(exponents) {
            let exponent = graph.fraction(halves, 2);
            let power = graph.pow(feature, exponent);
            term = graph.mul(term, power);
        }
        let (top, bottom) = fit::fraction(values[0] / self.points[0].get(graph, term), 10.0 * self.tolerance)?;
        let number = graph.fraction(top, bottom);
        // A term that only restates a side would mend anything.
        let restates = link
            .sides
            .iter()
            .any(|&(left, right)| [left, right].iter().any(|&side| graph.split(side).1 == term && term != Id::ONE));
        let term = graph.mul(number, term);
        let tree = Some(self.tree(term)).filter(|_| !restates)?;
        let hint = format!("a term {} is missing here", Notation::Plain.write(&tree));
        Some(site.edit(Rank::MissingTerm, with(terms(&tree)), hint))
    }
}
