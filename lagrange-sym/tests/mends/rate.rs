//! Rates a mend, by means that the search for one does not use.

use crate::{outcomes, read};
use lagrange_sym::algebra::{Symbol, Values};
use lagrange_sym::builtin::Name;
use lagrange_sym::claims::{Needs, Outcome};
use lagrange_sym::printing::Notation;
use lagrange_sym::syntax::ast::{Expr, Kind};
use lagrange_tape::Random;

/// Whether two lines are one equation, up to a factor that does not depend on the state. Neither the constraints nor
/// the equations of motion are used.
pub fn same_equation(model: &str, first: &str, second: &str) -> bool {
    let equations = read(&format!("{model}\nexpect {first}\nexpect {second}")).unwrap();
    let (model, graph) = (&equations.mechanism, &equations.mechanism.graph);
    let [a, b] = [0, 1].map(|k| &model.claims[k].links[0].sides);
    let symbols = graph.symbols(&a.iter().chain(b).flat_map(|&(left, right)| [left, right]).collect::<Vec<_>>());
    let (mut random, mut pairs) = (Random::new(7), Vec::new());
    for _ in 0..6 {
        let value = |&symbol: &Symbol| match symbol {
            Symbol::Parameter(i) => {
                (symbol, model.value(&model.parameters[i]).unwrap_or(1.0) * (1.0 + 0.013 * (i + 1) as f64))
            }
            _ => (symbol, random.between(0.2, 0.8)),
        };
        let mut values = Values::<f64>::new(53, symbols.iter().map(value));
        for (a, b) in a.iter().zip(b) {
            let [a, b] = [a, b].map(|&(left, right)| {
                let (left, right) = (values.get(graph, left), values.get(graph, right));
                // An identity has no gap, so its side stands for it.
                if (left - right).abs() <= 1e-12 * left.abs() { left } else { left - right }
            });
            pairs.push(a / b);
        }
    }
    first == second || pairs.iter().all(|ratio| ratio.is_normal() && (ratio / pairs[0] - 1.0).abs() < 1e-7)
}

fn parts(sides: &[Expr]) -> Vec<String> {
    let mut parts = Vec::new();
    sides.iter().for_each(|side| side.walk(&mut |part| parts.push(Notation::Plain.write(part))));
    parts
}

/// The sorted factors of each term, and whether it is subtracted once all are on the left.
fn terms(side: &Expr, minus: bool) -> Vec<(bool, Vec<String>)> {
    let factor = |(divides, part): &(bool, Expr)| format!("{divides}{}", Notation::Plain.write(part));
    match &side.kind {
        Kind::Sum(all) => all.iter().flat_map(|(own, term)| terms(term, minus ^ own)).collect(),
        Kind::Product(factors) => {
            let mut factors: Vec<String> = factors.iter().map(factor).collect();
            factors.sort();
            vec![(minus, factors)]
        }
        _ => vec![(minus, vec![factor(&(false, side.clone()))])],
    }
}

/// Why a mend is vacuous, if it is. `known` are the line with the slip and the line without.
pub fn vacuity(model: &str, scope: &str, known: [&str; 2], fix: &str) -> Option<String> {
    let sheet = format!("{model}\nexpect {}\nexpect {}\nexpect {fix}", known[0], known[1]);
    let claims = read(&sheet).unwrap().mechanism.claims;
    let (old, sides) = ([0, 1].map(|k| parts(&claims[k].chain.sides)).concat(), &claims[2].chain.sides);
    let verdict = |claim: String| outcomes(&format!("{model}\nexpect {claim}")).and_then(|mut all| all.pop());
    let holds = |claim: String| verdict(claim).is_some_and(|outcome| outcome.holds());
    let is_identity = match verdict(format!("{scope}{fix}")) {
        Some(Outcome::Proved(needs) | Outcome::Agrees { needs, .. }) => needs == Needs::Nothing,
        _ => return Some("it does not hold".into()),
    };
    let all = [terms(&sides[0], false), terms(&sides[1], true)].concat();
    if all.iter().any(|(minus, factors)| all.contains(&(!minus, factors.clone()))) {
        return Some("two terms cancel".into());
    }
    let is_named = |side: &Expr| {
        side.as_name().is_some() || matches!(&side.kind, Kind::Call(function, _) if function.is_derivative())
    };
    let has_bracket =
        all.iter().flat_map(|term| &term.1).any(|factor| factor.contains(" + ") || factor.contains(" - "));
    let is_lone = all.len() == 2 && sides.iter().any(|side| side.kind == Expr::number(0).kind);
    if is_lone && !has_bracket && !sides.iter().any(is_named) && !holds(fix.into()) {
        return Some("a lone term vanishes only in this scope".into());
    }
    if sides[1].is(Name::Const) && is_identity {
        return Some("a constant is constant".into());
    }
    // Opposite a 0, a side has to vanish, and so has its last factor where that is a sum or a derivative.
    let mut excused = Vec::new();
    for side in [0, 1].into_iter().filter(|&k| sides[1 - k].kind == Expr::number(0).kind && !is_identity) {
        let mut part = &sides[side];
        loop {
            excused.push(Notation::Plain.write(part));
            part = match &part.kind {
                Kind::Sum(terms) if terms.len() == 1 => &terms[0].1,
                Kind::Product(factors) => match factors.iter().rfind(|factor| !factor.0) {
                    Some((_, last)) if matches!(last.kind, Kind::Sum(_)) || last.rate_of().is_some() => last,
                    _ => break,
                },
                _ => break,
            };
        }
    }
    let scope = if is_identity { "identically: " } else { scope };
    let new = parts(sides).into_iter().filter(|part| !old.contains(part) && !excused.contains(part) && part != "0");
    new.into_iter().find(|part| holds(format!("{scope}{part} = 0"))).map(|part| format!("{part} vanishes"))
}
