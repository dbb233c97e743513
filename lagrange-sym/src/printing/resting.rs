//! A model's equilibria as trees and sentences.

use super::sheet::{Line, Part, Phrase, Row};
use super::trees::{Trees, unused_prefix};
use crate::algebra::{Fun, Graph, Id, Node, Simplifier, Symbol};
use crate::builtin::Function;
use crate::mechanics::Equations;
use crate::mechanics::statics::{Equilibria, Equilibrium, Stability};
use crate::mechanism::{Bound, Mechanism};
use crate::syntax::ast::{Comparison, Expr, Kind, sum};

/// The terms that are spent on writing one condition in short.
const PER_CONDITION: usize = 2_000;

/// The equilibria that have a closed form.
#[derive(Clone)]
pub struct Resting {
    pub places: Vec<Place>,
    /// Whether there are no others, but for whole turns.
    pub is_complete: bool,
    has_angles: bool,
    has_inputs: bool,
}

#[derive(Clone)]
pub struct Place {
    /// The coordinates and the multipliers.
    pub values: Vec<Line>,
    /// The coordinates that may have any value.
    pub free: Vec<Line>,
    /// It exists where these hold.
    pub conditions: Vec<Line>,
    pub stability: Option<Stability>,
    pub stability_conditions: Vec<Line>,
    /// Of the frequencies.
    pub squares: Vec<Line>,
    pub is_damped: bool,
}

fn line(left: Expr, right: Option<(Comparison, Expr)>) -> Line {
    Line { part: Part::Equilibria, left, right }
}

impl Resting {
    pub fn of(equations: &mut Equations) -> Option<Resting> {
        let Some(mut slow) = equations.slow() else {
            return equations.equilibria().map(|all| Resting::new(&mut equations.mechanism, all));
        };
        let some = slow.equilibria().filter(|some| !some.found.is_empty())?;
        Some(Resting::new(&mut slow.mechanism, Equilibria { is_complete: false, ..some }))
    }

    fn new(mechanism: &mut Mechanism, Equilibria { found, is_complete, has_angles }: Equilibria) -> Resting {
        let (mut found, mut places) = (found.iter().peekable(), Vec::new());
        while let Some(first) = found.next() {
            let mirrored = found.peek().and_then(|second| mirrored(&mut mechanism.graph, first, second));
            found.next_if(|_| mirrored.is_some());
            places.push(Place::new(mechanism, first, mirrored));
        }
        Resting { places, is_complete, has_angles, has_inputs: !mechanism.inputs.is_empty() }
    }

    pub fn title(&self) -> &'static str {
        if self.places.iter().all(|place| place.squares.is_empty()) {
            "Equilibria"
        } else {
            "Equilibria and frequencies"
        }
    }

    pub fn rows(&self) -> Vec<Row> {
        let is_none = self.places.is_empty();
        let remarks = [
            (is_none, "There is no state of rest."),
            (!is_none && self.has_inputs, "The inputs are held constant."),
            (!is_none && self.has_angles, "Angles are given up to whole turns."),
            (!self.is_complete, "There may be other equilibria."),
        ];
        let remarks =
            remarks.into_iter().filter(|remark| remark.0).map(|remark| Row::of(vec![Phrase::Words(remark.1)]));
        self.places.iter().flat_map(Place::rows).chain(remarks).collect()
    }
}

/// The angle whose sign alone tells two equilibria apart, and its cosine, if it is given by that.
fn mirrored(graph: &mut Graph, first: &Equilibrium, second: &Equilibrium) -> Option<(Symbol, Id)> {
    let is_alike = (&first.free, &first.bounds, &first.stability, &first.squares)
        == (&second.free, &second.bounds, &second.stability, &second.squares);
    let differing: Vec<_> = first.values.iter().zip(&second.values).filter(|(a, b)| a != b).collect();
    let [(&(symbol, angle), &other)] = differing[..] else { return None };
    let Node::Apply(Fun::Acos, cosine) = graph.node(angle) else { return None };
    (is_alike && first.values.len() == second.values.len() && other == (symbol, graph.neg(angle)))
        .then_some((symbol, cosine))
}

/// `(b - a)/c` for `-(a - b)/c`.
fn unsigned(tree: Expr) -> Expr {
    let Kind::Sum(terms) = &tree.kind else { return tree };
    let [(true, Expr { kind: Kind::Product(factors), .. })] = &terms[..] else { return tree };
    let mut factors = factors.clone();
    let difference = factors.iter_mut().find_map(|factor| match &mut factor.1.kind {
        Kind::Sum(terms) if terms.iter().any(|term| term.0) => Some(terms),
        _ => None,
    });
    let Some(terms) = difference else { return tree };
    terms.iter_mut().for_each(|term| term.0 ^= true);
    terms.sort_by_key(|term| term.0);
    Expr::new(Kind::Product(factors))
}

/// `a > b` for a − b.
fn inequality(mechanism: &mut Mechanism, Bound { value, is_strict }: Bound) -> Line {
    let positive = mechanism.positive();
    let value = Simplifier { graph: &mut mechanism.graph, positive, budget: PER_CONDITION }.simplify(value);
    let tree = Trees::new(mechanism, &[]).tree(value);
    let terms = if let Kind::Sum(terms) = tree.kind { terms } else { vec![(false, tree)] };
    let side =
        |minus: bool| sum(terms.iter().filter(|term| term.0 == minus).map(|term| (false, term.1.clone())).collect());
    match (matches!(side(false).kind, Kind::Number(_)), is_strict) {
        (false, true) => line(side(false), Some((Comparison::Above, side(true)))),
        (false, false) => line(side(false), Some((Comparison::AtLeast, side(true)))),
        (true, true) => line(side(true), Some((Comparison::Below, side(false)))),
        (true, false) => line(side(true), Some((Comparison::AtMost, side(false)))),
    }
}

impl Place {
    fn new(mechanism: &mut Mechanism, found: &Equilibrium, cosine: Option<(Symbol, Id)>) -> Place {
        let letter =
            unused_prefix(mechanism, &["omega", "Omega", "w"], |rest| rest.chars().all(|c| c.is_ascii_digit()));
        let mut trees = Trees::new(mechanism, &[]);
        let (mut values, mut conditions) = (Vec::new(), Vec::new());
        for &(symbol, value) in &found.values {
            let (left, value) = match cosine {
                Some((angle, cosine)) if angle == symbol => {
                    (Expr::call(Function::Cos, vec![trees.symbol(symbol)]), cosine)
                }
                _ => (trees.symbol(symbol), value),
            };
            let list =
                if matches!(symbol, Symbol::Parameter(_) | Symbol::Input(..)) { &mut conditions } else { &mut values };
            list.push(line(left, Some((Comparison::Equal, unsigned(trees.tree(value))))));
        }
        let free = found.free.iter().map(|&symbol| line(trees.symbol(symbol), None)).collect();
        let square = |(k, &square): (usize, &Id)| {
            let name = if found.squares.len() > 1 { format!("{letter}{}", k + 1) } else { letter.clone() };
            line(Expr::name(&name).power(Expr::number(2)), Some((Comparison::Equal, unsigned(trees.tree(square)))))
        };
        let squares = found.squares.iter().enumerate().map(square).collect();
        conditions.extend(found.bounds.iter().map(|&bound| inequality(mechanism, bound)));
        let mut above: Vec<Id> = found.stability.iter().flat_map(|stability| stability.1.clone()).collect();
        above.dedup();
        Place {
            values,
            free,
            conditions,
            stability: found.stability.as_ref().map(|stability| stability.0),
            stability_conditions: above
                .iter()
                .map(|&value| inequality(mechanism, Bound { value, is_strict: true }))
                .collect(),
            squares,
            is_damped: found.is_damped,
        }
    }

    fn rows(&self) -> Vec<Row> {
        let mut place = listed("", &self.values, ", ");
        place.extend(listed(if place.is_empty() { "any " } else { ", for any " }, &self.free, ", "));
        place.extend(listed(", if ", &self.conditions, " and "));
        let word = |stability: Stability| match stability {
            Stability::Stable => "stable",
            Stability::Neutral => "neutral",
            Stability::Unstable => "unstable",
        };
        let stability = self.stability.map(|stability| {
            [vec![Phrase::Words(word(stability))], listed(" if ", &self.stability_conditions, " and ")].concat()
        });
        let square = |square: &Line| {
            [Phrase::Math(square.clone())]
                .into_iter()
                .chain(self.is_damped.then_some(Phrase::Words(", without friction")))
                .collect()
        };
        let details = stability.into_iter().chain(self.squares.iter().map(square));
        [Row::of(place)].into_iter().chain(details.map(|phrases| Row { phrases, is_indented: true })).collect()
    }
}

/// Nothing, if there are no lines.
pub fn listed(first: &'static str, lines: &[Line], between: &'static str) -> Vec<Phrase> {
    let words = [first].into_iter().chain(std::iter::repeat(between));
    let phrases = words.zip(lines).flat_map(|(words, line)| [Phrase::Words(words), Phrase::Math(line.clone())]);
    phrases.filter(|phrase| !matches!(phrase, Phrase::Words(""))).collect()
}
