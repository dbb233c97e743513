//! No true claim is wrong, no false one holds, and every counterexample passes a check by other code.
//!
//! `LAGRANGE_SHEETS=0..50000` tries that range of sheets, each of two claims.

mod formula;
mod narrow;
mod sheets;

use formula::{evaluate, exact};
use lagrange_sym::claims::{Outcome, Refutation, outcomes};
use lagrange_sym::{Equations, Origin, Settings, Sources};
use sheets::{Sheet, complete, sheet};
use std::collections::BTreeMap;
use std::path::Path;

/// What is amiss with a counterexample.
fn fault(sheet: &Sheet, refutation: &Refutation) -> Option<String> {
    let mut point = sheet.witness.clone();
    point.extend(refutation.counterexample.iter().map(|(name, value)| (name.clone(), exact(*value))));
    complete(sheet.system, &mut point);
    let constraints = sheet.system.constraints.iter().take(1 + usize::from(has_rate(refutation)));
    for gap in sheet.zero.iter().map(String::as_str).chain(constraints.copied()) {
        let value = evaluate(gap, &point);
        if value.0.abs() > 1e-11 * value.1 {
            return Some(format!("{gap} is {value:?}"));
        }
    }
    let parameters = ["m", "k", "l", "g"].into_iter().filter(|name| point.contains_key(*name));
    for gap in sheet.positive.iter().map(String::as_str).chain(sheet.system.positive.iter().copied()).chain(parameters)
    {
        let value = evaluate(gap, &point);
        if value.0 <= 0.0 {
            return Some(format!("{gap} is {value:?}"));
        }
    }
    let sides = sheet.slipped.iter().map(|side| evaluate(side, &point)).zip([refutation.left, refutation.right]);
    let (sides, size): (Vec<_>, f64) = (sides.clone().collect(), sides.map(|side| side.0.1).sum());
    let is_right = refutation.gap != 0.0 && sides.iter().all(|(own, told)| (own.0 - told).abs() <= 1e-11 * size);
    (!is_right).then(|| format!("the sides are {sides:?}"))
}

fn has_rate(refutation: &Refutation) -> bool {
    refutation.counterexample.iter().any(|entry| entry.0.starts_with("dot"))
}

#[test]
fn verdicts_are_never_wrong() {
    let range = std::env::var("LAGRANGE_SHEETS").unwrap_or("0..150".into());
    let [from, to] = <[&str; 2]>::from(range.split_once("..").unwrap()).map(|end| end.parse::<usize>().unwrap());
    let (mut counts, mut faults) = (BTreeMap::<(&str, &str), usize>::new(), 0);
    for sheet in (0..).filter_map(sheet).take(to).skip(from) {
        let origin = Origin { name: "sheet", text: &sheet.text, folder: Path::new("") };
        let equations = Equations::read(&origin, &Settings::default(), &mut Sources::default());
        let equations = equations.unwrap_or_else(|error| panic!("{}\n{}", error.message, sheet.text));
        for (truth, outcome) in ["true", "false"].into_iter().zip(outcomes(&equations, None, false)) {
            let (verdict, fault) = match outcome.unwrap() {
                Outcome::Proved(_) => ("proved", (truth == "false").then(String::new)),
                Outcome::Agrees { .. } => ("agrees", (truth == "false").then(String::new)),
                Outcome::Wrong(refutation) => {
                    let fault = if truth == "true" { Some(String::new()) } else { fault(&sheet, &refutation) };
                    ("wrong", fault.map(|fault| format!("{}; {fault}", refutation.example())))
                }
                Outcome::Undecided(reason) => {
                    println!("{}\nthe {truth} claim is undecided: {reason}\n", sheet.text);
                    ("undecided", None)
                }
            };
            if let Some(fault) = fault {
                println!("{}\nFAULT: the {truth} claim is {verdict}: {fault}\n", sheet.text);
                faults += 1;
            }
            *counts.entry((truth, verdict)).or_default() += 1;
        }
    }
    println!("{counts:?}");
    let undecided: usize = counts.iter().filter(|count| count.0.1 == "undecided").map(|count| count.1).sum();
    assert_eq!(faults, 0);
    assert!(50 * undecided <= 2 * (to - from), "{undecided} claims are undecided");
}
