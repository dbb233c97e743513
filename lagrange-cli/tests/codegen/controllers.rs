//! What a controller needs: chosen functions, derivatives, and a run with events.

use crate::common::{has, json, lagrange, numbers, root, shell, text};
use crate::{STRICT, workshop};
use std::path::Path;

/// Each has another kind of event: releases, impacts, friction, actions, a brief crossing, a branch that is
/// undefined past its switch, and switches on which it sticks.
const EVENTFUL: [&[&str]; 10] = [
    &["hoop"],
    &["bouncing_ball"],
    &["skidding_ball"],
    &["ladder"],
    &["cradle"],
    &["rimless_wheel"],
    &["-e", "T = dot(x)^2/2, V = 10*x^2, force x = -2*sign(dot(x)), initial { x = 1 }, event half: x = 0.5"],
    &["-e", "T = dot(y)^2/2, V = 10*y, initial { dot(y) = 10 }, event high: y = 4.99999, stop floor: y = 0"],
    &["-e", "T = dot(x)^2/2, V = if(x > 0, 40*x^2*sqrt(x), 0), initial { x = -1, dot(x) = 1 }"],
    &["-e", "T = dot(x)^2/2, force x = t - 0.53*sign(dot(x))"],
];

fn gives_the_events_of_the_library(language: &str, out: &str, command: &str) {
    let folder = workshop();
    for model in EVENTFUL {
        let run = |arguments: &[&str]| json(folder.path(), &[arguments, model].concat());
        run(&["codegen", "--lang", language, "--out", out]);
        let (motion, printed) = (run(&["simulate", "--until", "3"]), shell(folder.path(), command));
        let mut words = printed.split_whitespace();
        let is_near = |word: Option<&str>, want: f64| (word.unwrap().parse::<f64>().unwrap() - want).abs() < 1e-7;
        for event in motion["events"].as_array().unwrap() {
            assert_eq!([words.next(), words.next()], [event["name"].as_str(), event["kind"].as_str()], "{printed}");
            assert!(is_near(words.next(), event["t"].as_f64().unwrap()), "{model:?}: {printed}");
        }
        assert!(numbers(&motion["state"]).iter().all(|&value| is_near(words.next(), value)), "{model:?}: {printed}");
        assert_eq!(words.next(), None);
    }
}

#[test]
fn c_advances_through_events() {
    if has("gcc", "gcc --version") {
        gives_the_events_of_the_library("c", "m.c", &format!("gcc -std=c99 {STRICT} events.c m.c -lm && ./a.out"));
    }
}

#[test]
fn rust_advances_through_events() {
    let command = "cp events.rs.in events.rs && rustc --edition 2024 -D warnings events.rs && ./events";
    gives_the_events_of_the_library("rust", "m.rs", command);
}

#[test]
fn python_advances_through_events() {
    if has("NumPy", "python3 -c 'import numpy'") {
        gives_the_events_of_the_library("python", "m.py", "python3 -B -W error events.py");
    }
}

#[test]
fn a_ball_comes_to_rest_on_its_floor() {
    let folder = workshop();
    for (bounce, floor) in [(0.5, 0.0), (0.8, 0.9), (0.97, 0.999)].into_iter().filter(|_| has("gcc", "gcc --version")) {
        let ball = format!(
            "T = dot(y)^2/2, V = 9.81*y, constraint f: y >= {floor}, restitution f = {bounce}, initial {{ y = 1 }}"
        );
        json(folder.path(), &["codegen", "-e", &ball, "--lang", "c", "--only", "advance", "--out", "m.c"]);
        let printed = shell(folder.path(), &format!("gcc -O2 {STRICT} events.c m.c -lm && ./a.out | tail -n 1"));
        let end: Vec<f64> = printed.split_whitespace().map(|word| word.parse().unwrap()).collect();
        assert!((end[0] - floor).abs() < 1e-12 && end[1].abs() < 1e-12, "{ball}: {end:?}");
    }
}

#[test]
fn derivatives_agree_with_differences() {
    let folder = workshop();
    let rod = "params { m = 2, l = 1, J = m*l^2/3 }, inputs { u }, T = J*(dot(x)^2 + dot(y)^2), V = m*y, force x = u, \
        constraint x^2 + y^2 = l^2, initial { x = 0.6, y ~= -1, dot(x) = 1 }, output pull = lambda1*x";
    let arm = String::from_utf8(lagrange(&root(), &["import", "examples/robot/arm.urdf", "--params"]).stdout).unwrap();
    let arm = arm + "\ninitial { shoulder = 1, elbow = 2, dot(turn) = 1, dot(elbow) = 2 }";
    for model in [&["-e", rod], &["-e", &arm]] {
        if has("gcc", "gcc --version") {
            json(folder.path(), &[&["codegen", "--lang", "c", "--out", "m.c"][..], model].concat());
            let worst = shell(folder.path(), &format!("gcc -std=c99 {STRICT} slopes.c m.c -lm && ./a.out"));
            assert!(worst.trim().parse::<f64>().unwrap() < 1e-6, "{model:?}: {worst}");
        }
    }
}

#[test]
fn only_the_chosen_functions_are_written() {
    let generate = |only: &str| {
        lagrange(&root(), &["codegen", "chain", "--set", "N=100", "--lang", "rust", "--only", only, "--out", "-"])
    };
    let source = String::from_utf8(generate("rhs,inverse_dynamics").stdout).unwrap();
    assert!(source.len() < 600_000 && source.matches("pub fn ").count() == 2 && source.contains("fn inverse_dynamics"));
    assert!(text(&generate("rsh")).contains("there is no function `rsh`"));
}

#[test]
fn the_test_for_finite_values_survives_fast_mathematics() {
    let folder = workshop();
    if has("gcc", "gcc --version") {
        json(folder.path(), &["codegen", "-e", "T = dot(x)^2/2, force x = 1/t", "--lang", "c", "--out", "m.c"]);
        assert!(shell(folder.path(), "gcc -Ofast probe.c m.c -lm && ./a.out").starts_with("0 0 failed"));
    }
}

#[test]
fn simulate_survives_a_wild_trial_and_raises_only_its_own_error() {
    let folder = workshop();
    let run = |model: &str, program: &str| {
        json(folder.path(), &["codegen", "-e", model, "--lang", "python", "--out", "m.py"]);
        let program = format!("import m\ntry: print({program})\nexcept m.SingularError: print('singular')");
        std::fs::write(folder.path().join("run.py"), program).unwrap();
        shell(folder.path(), "python3 -B -W error run.py").trim().to_owned()
    };
    if has("Python with SciPy", "python3 -c 'import scipy'") {
        let wall = "T = dot(x)^2/2, V = exp(-20*x) + 9.81*x, initial { x = 5 }";
        assert_eq!(run(wall, "abs(m.energy(0, m.simulate(10).y) - 49.05).max() < 1e-6"), "True");
        assert_eq!(run(wall, "m.simulate(0).y[0, -1], m.simulate(1, t_eval=[]).y.shape"), "5.0 (2, 0)");
        assert_eq!(run("T = dot(x)^2/2, force x = 1/t", "m.simulate(1)"), "singular");
    }
}

fn example(name: &str) -> String {
    let (folder, binaries) = (workshop(), Path::new(env!("CARGO_BIN_EXE_lagrange")).parent().unwrap().display());
    shell(folder.path(), &format!("PATH='{binaries}':$PATH '{}/examples/{name}/run'", root().display()))
}

#[test]
fn the_control_example_balances_the_pole() {
    if has("gcc and SciPy", "cc --version && python3 -c 'import scipy'") {
        assert!(example("control").contains("after 20 s"));
    }
}

#[test]
fn the_robot_example_finds_its_load_and_tracks_its_path() {
    if has("gcc", "cc --version") {
        let printed = example("robot");
        assert!(printed.contains("1.40") && printed.contains("0.3 mrad with the fitted one"), "{printed}");
    }
}
