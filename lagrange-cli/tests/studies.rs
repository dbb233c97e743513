//! The files that branches, responses and sweeps write.

mod common;

use common::{json, numbers};
use serde_json::{Value, json};
use std::f64::consts::PI;

const SPRING: &str =
    "params { k = 1 }, inputs { u }, T = dot(x)^2/2, V = k/2*x^2, force x = u, output y = x, initial { x = 1 }
    event centre: x = 0, measure fastest = max(abs(dot(x)))";

/// The table that the words of `command` write to `t.json`. The model's name follows them.
fn written(command: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("m.lag"), SPRING).unwrap();
    json(folder.path(), &command.split(' ').chain(["m.lag"]).collect::<Vec<_>>());
    serde_json::from_slice(&std::fs::read(folder.path().join("t.json")).unwrap()).unwrap()
}

#[track_caller]
fn assert_column(table: &Value, name: &str, want: &[f64]) {
    let column = table["columns"].as_array().unwrap().iter().position(|own| own == name).unwrap();
    let got = numbers(&table["rows"].as_array().unwrap().iter().map(|row| row[column].clone()).collect());
    assert!(got.len() == want.len() && got.iter().zip(want).all(|(a, b)| (a - b).abs() < 1e-7), "{name}: {got:?}");
}

#[test]
fn a_sweep_has_measures_events_and_exponents() {
    let ends = written("sweep --lyapunov --out t.json --vary k=1:100:3:log");
    assert_eq!(ends["columns"].as_array().unwrap()[7..], ["fastest", "lyapunov", "lyapunov_uncertainty"]);
    assert_column(&ends, "fastest", &[1.0, 10f64.sqrt(), 10.0]);
    let events = written("sweep --until 3 --out ends.csv --events t.json --vary k=1,4");
    assert_eq!(events["rows"][1][2], json!("centre"));
    assert_column(&events, "run", &[0.0, 1.0, 1.0]);
    assert_column(&events, "t", &[PI / 2.0, PI / 4.0, 0.75 * PI]);
}

#[test]
fn branches_and_responses_are_tables() {
    assert_column(&written("modes --vary k=1,4,9 --out t.json"), "frequency1", &[1.0, 2.0, 3.0]);
    assert_column(&written("orbit --period 6 --vary k=1,4 --out t.json"), "period", &[2.0 * PI, PI]);
    let response = written("linearize --response 0.5,2 --out t.json");
    assert_column(&response, "gain_y_u", &[4.0 / 3.0, 1.0 / 3.0]);
    assert_column(&response, "phase_y_u", &[0.0, PI]);
}
