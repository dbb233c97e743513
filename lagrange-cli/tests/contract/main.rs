//! What programs rely on in the command line and in generated code, held against closed forms.

#[path = "../common/mod.rs"]
mod common;

mod commands;
#[cfg(unix)]
mod generated;
#[cfg(unix)]
mod help;

use common::{json, root};
use serde_json::Value;

/// x = cos 2t.
const SPRING: &str = "coords { x }, params { m = 2, k = 8 }, inputs { u }, T = m/2*dot(x)^2, V = k/2*x^2, \
    force x = u, output y = 3*x + u, initial { x = 1 }";
/// A pendulum of length 1 in Cartesian coordinates, whose multiplier is (g y - v²)/2.
const ROD: &str = "coords { x, y }, params { g = 10 }, T = (dot(x)^2 + dot(y)^2)/2, V = g*y, \
    constraint x^2 + y^2 = 1, output height = y + 1, initial { x = 0.6, y ~= -1 }";
/// y = 1 - t² until it lands at t = 1, and rises again at half the speed.
const BALL: &str = "T = dot(y)^2/2, V = 2*y, constraint ground: y >= 0, restitution ground = 1/2, \
    initial { y = 1 }, event passing: y = 3/4, stop done: t = 5/4";
/// x = 1/(1 - t).
const RUNAWAY: &str = "T = dot(x)^2/2, V = -x^4/2, initial { x = 1, dot(x) = 1 }";

/// The words of `command`, and the model in place.
fn call<'a>(command: &'a str, model: &'a str) -> Vec<&'a str> {
    command.split_whitespace().chain(["-e", model]).collect()
}

fn ask(command: &str, model: &str) -> Value {
    json(&root(), &call(command, model))
}

/// An object need only have the wanted fields.
fn agrees(got: &Value, want: &Value) -> bool {
    match want {
        Value::Object(fields) => fields.iter().all(|(key, want)| got.get(key).is_some_and(|got| agrees(got, want))),
        Value::Array(items) => got
            .as_array()
            .is_some_and(|got| got.len() == items.len() && got.iter().zip(items).all(|(a, b)| agrees(a, b))),
        Value::Number(_) => got.as_f64().zip(want.as_f64()).is_some_and(|(got, want)| (got - want).abs() < 1e-7),
        _ => got == want,
    }
}

#[track_caller]
fn assert_agrees(got: &Value, want: Value) {
    assert!(agrees(got, &want), "got {got}\nnot {want}");
}
