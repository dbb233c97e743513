//! The library's results serialize to what the command prints.

mod common;

use lagrangian::{Axis, Equilibrium, Evaluation, Grid, Model, StateSpace, Summary, System};
use serde_json::{Value, json};

#[test]
fn each_result_is_its_commands_json() {
    let model = Model::reader().example("cart_pole").unwrap();
    let simulation = model.simulate();
    let results = [
        ("derive", json!(model.derivation())),
        ("derive --steps", json!(model.worked_solution())),
        ("check --show", json!(model.check())),
        ("eval", json!(Evaluation::of(&simulation).unwrap())),
        ("simulate", json!(Summary::of(&simulation, 10.0).unwrap())),
        ("linearize", json!(StateSpace::of(&simulation).unwrap())),
        ("modes", json!(Equilibrium::of(&simulation).unwrap())),
    ];
    for (command, mut result) in results {
        let arguments: Vec<&str> = command.split(' ').chain(["cart_pole"]).collect();
        let mut printed = common::json(&common::root(), &arguments);
        printed.as_object_mut().unwrap().remove("seconds");
        result.as_object_mut().unwrap().entry("warnings").or_insert(json!([]));
        assert_eq!(result, printed, "{command}");
    }
}

#[test]
fn a_failed_runs_summary_has_its_error() {
    let text = "T = dot(x)^2/2, V = -x^4, initial { x = 1 }";
    let summary = json!(Summary::of(&text.parse::<Model>().unwrap().simulate(), 10.0).unwrap());
    let output = common::lagrange(&common::root(), &["simulate", "-e", text, "--json"]);
    let mut printed: Value = serde_json::from_slice(&output.stdout).unwrap();
    printed.as_object_mut().unwrap().remove("seconds");
    assert!(summary["error"]["message"].is_string());
    assert_eq!(summary, printed);
}

#[test]
fn a_sweeps_rows_are_those_of_its_table() {
    let (folder, model) = (tempfile::tempdir().unwrap(), Model::reader().example("cart_pole").unwrap());
    common::json(folder.path(), &["sweep", "cart_pole", "--vary", "theta=0:1:3", "--out", "ends.json"]);
    let written: Value = serde_json::from_slice(&std::fs::read(folder.path().join("ends.json")).unwrap()).unwrap();
    let (grid, mut rows) = (Grid::new(&model, [Axis::even("theta", 0.0, 1.0, 3)]).unwrap(), Vec::new());
    let take = |block| {
        rows.extend(block);
        Ok(())
    };
    grid.run(&model.simulate(), 10.0, 0..3, take, |_| Ok(())).unwrap();
    assert_eq!(json!({ "columns": grid.columns(), "rows": rows }), written);
}
