//! How much work a run takes, counted in steps and evaluations.

use crate::common::{model, near};
use lagrangian::{Example, Method, Model, System, Variation};

#[test]
fn the_steps_of_some_examples_are_pinned() {
    let steps = |name: &str| {
        let system = Model::from_file(format!("examples/models/{name}.lag")).unwrap();
        [Method::Dop853, Method::Taylor, Method::Radau]
            .map(|method| system.simulate().method(method).tolerance(1e-9).end_only().until(2.0).unwrap().steps())
    };
    let names = ["simple_pendulum", "double_pendulum", "spring_pendulum", "hoop", "bouncing_ball"];
    assert_eq!(names.map(steps), [[21, 23, 320], [49, 63, 713], [29, 29, 525], [18, 21, 279], [5, 4, 5]]);
}

#[test]
fn declared_events_cost_no_steps() {
    let spring = "T = dot(x)^2/2, V = x^2/2, initial { x = 1 }";
    let run = |more: &str| model(&format!("{spring}{more}")).simulate().end_only().until(3.0).unwrap();
    let crossed = run(", for i in 1...5000 { event e[i]: x = i/5001 }");
    assert_eq!((crossed.events().len(), crossed.steps()), (5000, run("").steps()));
    for (event, level) in crossed.events().iter().zip((1..=5000).rev()) {
        near(event.time(), (f64::from(level) / 5001.0).acos(), 1e-8);
    }
}

#[test]
fn each_kink_costs_about_one_step() {
    let system = model("T = dot(x)^2/2, V = sum(i in 1...200, abs(x - i/200))/200, initial { x = 1.5 }, stop e: x = 0");
    let motion = system.simulate().until(10.0).unwrap();
    // V falls from 1.5 − 201/400 to 201/400.
    near(motion.last().v()[0], -(0.99f64.sqrt()), 1e-9);
    assert!(motion.steps() + motion.rejected_steps() < 300, "{motion:?}");
}

#[test]
fn a_run_that_keeps_only_stops_may_pass_any_number_of_events() {
    let many = model("T = dot(x)^2/2, V = x^2/2, initial { x = 1 }, for i in 1...1000 { event e[i]: x = i/1001 }");
    let ends = many.simulate().tolerance(1e-6).stops_only().ensemble(&[Variation::new()], 6400.0);
    let end = ends[0].as_ref().unwrap();
    assert!(end.events().is_empty() && end.last().time() == 6400.0);
}

#[test]
fn a_floor_adds_little_to_a_chain() {
    let chain = Example::named("chain").unwrap().text.replace("N = 5", "N = 100");
    let [free, floored] =
        ["", "constraint p[N].y >= -200"].map(|more| model(&(chain.clone() + more)).operations().unwrap());
    assert!(2 * floored <= 3 * free, "{floored} against {free}");
}

#[test]
fn a_cartesian_chain_costs_in_proportion_to_its_length() {
    let operations = |links: usize, kinetic: &str| {
        let text = format!(
            "const N = {links}, coords {{ x[1...N], y[1...N] }}, let p[0] = [0, 0]
            for i in 1...N {{ let p[i] = [x[i], y[i]], constraint (p[i] - p[i - 1])^2 = 1 }}
            T = sum(i in 1...N, {kinetic}), V = sum(i in 1...N, y[i])"
        );
        model(&text).operations().unwrap()
    };
    for kinetic in ["dot(p[i])^2/2", "dot(p[i] + p[i - 1])^2/8 + dot(p[i] - p[i - 1])^2/24"] {
        assert!(operations(80, kinetic) < 22 * operations(40, kinetic) / 10, "{kinetic}");
    }
}

#[test]
fn stiffness_is_detected_among_many_coordinates() {
    // Each lags behind cos(t) by 1e-6 of its rate.
    let many = model(
        "coords { x[1...400] }, T = sum(i in 1...400, dot(x[i])^2)/2, V = sum(i in 1...400, 1e12*(x[i] - cos(t))^2)/2
        dissipation = sum(i in 1...400, 1e6*dot(x[i])^2)/2, for i in 1...400 { initial { x[i] = 1 } }",
    );
    let motion = many.simulate().tolerance(1e-6).end_only().until(1.0).unwrap();
    near(motion.last().q()[399], 1f64.cos() + 1e-6 * 1f64.sin(), 1e-6);
    // An explicit method would take 200,000.
    assert!(motion.method() == Method::Radau && motion.steps() < 10_000, "{} steps", motion.steps());
}

#[test]
fn a_long_chain_of_springs_has_its_known_frequencies() {
    let chain = model(
        "coords { x[1...80] }, let x[0] = 0, T = sum(i in 1...80, dot(x[i])^2)/2
        V = sum(i in 1...80, (x[i] - x[i - 1])^2)/2, initial { x[1] = 0.1 }",
    );
    let modes = chain.simulate().modes().unwrap();
    assert!(modes.stable && modes.frequencies.len() == 80);
    for (k, (&frequency, roots)) in modes.frequencies.iter().zip(modes.linearization.eigenvalues.chunks(2)).enumerate()
    {
        let want = 2.0 * ((2 * k + 1) as f64 * std::f64::consts::PI / 322.0).sin();
        near(frequency, want, 1e-12);
        near(roots[0][1], want, 1e-12);
        assert_eq!(roots[1], [0.0, -roots[0][1]]);
    }
}
