//! Random formulas, written in each notation by writers of this test's own, are read back as the same formula: from a
//! file's text, and through the macro's tokens.

mod formula;
mod print;
mod programs;
#[path = "../../src/rust.rs"]
mod rust;
#[allow(dead_code)]
#[path = "../../src/text.rs"]
mod text;

use formula::{Formula, MODEL, fingerprint};
use lagrange_sym::Sources;
use lagrange_sym::syntax::ast::Item;
use lagrange_sym::syntax::{self, Notation, Origin};
use lagrange_tape::Random;
use print::Setter;
use programs::{Program, Typist};

const FORMULAS: u64 = 600;

fn signed(terms: &[(bool, Formula)], minus: &str, mut write: impl FnMut(&Formula) -> String) -> String {
    let sign = |k: usize, subtracted: bool| match (k, subtracted) {
        (0, false) => String::new(),
        (0, true) => minus.into(),
        (_, false) => " + ".into(),
        (_, true) => format!(" {minus} "),
    };
    terms.iter().enumerate().map(|(k, (subtracted, term))| sign(k, *subtracted) + &write(term)).collect()
}

/// How the model's last statement misreads the formula, if it does.
fn misreading(model: &str, formula: &Formula) -> Option<String> {
    let origin = Origin { name: "", text: model, folder: ".".as_ref() };
    let mut sources = Sources::default();
    let mut syntax = syntax::read(&origin, &mut sources).unwrap();
    match syntax.faults.check(None, &sources).map(|()| syntax.statements.pop().unwrap().item) {
        Ok(Item::Output(_, read)) if fingerprint(&read) == formula.fingerprint() => None,
        Ok(Item::Output(_, read)) => Some(format!("is read as {}", Notation::Plain.write(&read))),
        Ok(other) => Some(format!("ends in {other:?}")),
        Err(error) => Some(format!("is refused: {}", error.message)),
    }
}

fn reads_back(mut write: impl FnMut(&Formula, &mut Random) -> String, prepare: impl Fn(String) -> String) {
    let mut failures = Vec::new();
    for seed in 0..FORMULAS {
        let mut random = Random::new(seed);
        let formula = formula::formula(&mut random, 1 + seed as usize % 4);
        let written = write(&formula, &mut random);
        let model = prepare(format!("{MODEL} output value = {written}"));
        failures.extend(misreading(&model, &formula).map(|fault| format!("{written}   {fault}")));
    }
    failures.sort_by_key(String::len);
    assert!(failures.is_empty(), "{} fail:\n{}", failures.len(), failures[..failures.len().min(12)].join("\n"));
}

fn typed(program: Program, in_rust: bool) -> impl FnMut(&Formula, &mut Random) -> String {
    move |formula, random| Typist { program, in_rust, random }.write(formula)
}

fn set(latex: bool, before: &str, after: &str) -> impl FnMut(&Formula, &mut Random) -> String {
    move |formula, random| format!("{before}{}{after}", Setter { latex, random }.write(formula))
}

#[test]
fn plain() {
    reads_back(typed(Program::Plain, false), |text| text);
}

#[test]
fn mathematica() {
    reads_back(typed(Program::Mathematica, false), |text| text);
}

#[test]
fn maple() {
    reads_back(typed(Program::Maple, false), |text| text);
}

#[test]
fn sympy() {
    reads_back(typed(Program::SymPy, false), |text| text);
}

#[test]
fn textbook() {
    reads_back(set(false, "", ""), |text| text);
}

#[test]
fn latex() {
    reads_back(set(true, "$", "$"), |text| text);
}

fn through_tokens(extent: text::Extent) {
    let prepare = |model: String| text::Text::new(model.parse().unwrap(), extent).unwrap().text;
    for program in [Program::Plain, Program::Mathematica, Program::Maple, Program::SymPy] {
        reads_back(typed(program, true), prepare);
    }
    reads_back(set(false, "\"", "\""), prepare);
    reads_back(set(true, "r\"$", "$\""), prepare);
}

#[test]
fn the_macros_tokens() {
    through_tokens(|span| (span.start().line, span.start().column)..(span.end().line, span.end().column));
}

#[test]
fn the_macros_tokens_in_an_editor_that_gives_them_no_places() {
    through_tokens(|_| (1, 1)..(1, 1));
}
