//! Switches, actions and measures.

use crate::{gives, judges, refuses, table, values};
use serde_json::json;
use std::f64::consts::PI;

const FREE: &str = "coords { x }, T = dot(x)^2/2";

#[test]
fn the_functions_have_their_values_on_the_edges() {
    let rows = [
        ("step(x)", 1.0),
        ("mod(x - 1, 3)", 2.0),
        ("mod(x + 1, -3)", -2.0),
        ("wrap(x + pi)", PI),
        ("wrap(x - pi)", PI),
        ("clamp(x + 5, -1, 2)", 2.0),
        ("if(x > 0 or not (x < 0 or x > 0), 3, 4)", 3.0),
        ("if(x > 0, ln(x), 7)", 7.0),
    ];
    values(FREE, &rows);
}

#[test]
fn a_body_at_rest_on_a_switch_of_its_position_stays_until_it_is_pulled_off() {
    let at = |x: f64, v: f64| json!({ "state": { "x": x, "x_dot": v } });
    gives(
        "simulate --until 4",
        FREE,
        &[("V = abs(x) + x/2", at(0.0, 0.0)), ("V = abs(x), force x = t/2", at(2.0 / 3.0, 1.0))],
    );
    // It comes to rest in a finite time, and the load passes both forces at t = 60.
    let twisting = "force x = -2*sign(x) - sign(dot(x)) + t/20, initial { x = 1 }";
    gives("simulate --until 70", FREE, &[(twisting, at(1000.0 / 120.0, 2.5))]);
    // Half a swing of a pendulum from the level takes 2 K(1/2).
    let groove = "T = (dot(x)^2 + dot(y)^2)/2, V = y + 5*abs(x^2 + y^2 - 1), initial { x = 1 }";
    gives("simulate --until 3.708149354602744", groove, &[("", json!({ "state": { "x": -1, "y": 0 } }))]);
}

#[test]
fn what_jumps_is_not_called_constant() {
    judges(FREE, &[("step(x) = const", "undecided"), ("floor(t) = const", "undecided")]);
    for potential in ["if(x > 1, (x - 1)^(5/2), 0)", "wrap(x)^2", "step(x)*x^2", "if(x > 0, x^2, 2*x^2)"] {
        judges(&format!("{FREE}, V = {potential}"), &[("T + V = const", "motion")]);
    }
    let none = json!({ "cyclic": [], "conserved": [] });
    gives("derive", FREE, &[("V = x*step(t - 1)", none.clone()), ("V = step(x)", none)]);
}

#[test]
fn a_derivation_keeps_its_branches() {
    let shown = json!({ "equations": [r"ddot\(x\) = -if\(x > 1, 2\*x, 4\*x\)"] });
    gives("derive", FREE, &[("V = if(x > 1, x^2 + 1, 2*x^2)", shown)]);
    judges(&format!("{FREE}, V = if(x > 0, x^2, 2*x^2)"), &[("ddot(x) = -2*x", "wrong"), ("wrap(x) = x", "wrong")]);
}

#[test]
fn actions_that_crowd_together_or_break_a_constraint_end_the_run() {
    let bouncing = "V = x, initial { x = 1 }, event hit: x = 0, on hit { dot(x) = -dot(x)/2 }";
    table("simulate", FREE, [(bouncing.into(), 1, json!({ "t": 3.0 * 2f64.sqrt() }))]);
    let pendulum = "T = (dot(x)^2 + dot(y)^2)/2, V = y, constraint x^2 + y^2 = 1, initial { x = 1 }, event low: x = 0";
    let broken = json!({ "error": { "message": ".*what `low` sets breaks this constraint.*" } });
    table("simulate", pendulum, [("on low { dot(y) = 1 }".into(), 1, broken)]);
    refuses("simulate --until -1", FREE, &[(bouncing, "past|back")]);
}

#[test]
fn a_run_into_the_past_has_measures_and_undoes_a_bounce() {
    let measures = "event centre: x = 0, measure a = integral(x^2), measure b = argmin(x), measure n = count(centre)";
    let want = json!({ "measures": { "a": 2.0 + 8f64.sin() / 4.0, "b": -PI, "n": 1 } });
    gives("simulate --until -4", &format!("{FREE}, V = x^2/2, initial {{ x = 1 }}"), &[(measures, want)]);
    let ball = "V = x, constraint f: x >= 0, restitution f = 0.5, initial { x = 1 }";
    gives("simulate --until -6", FREE, &[(ball, json!({ "energy": 4 }))]);
}
