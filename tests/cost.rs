//! How much work a run takes, counted in steps and evaluations.

mod common;

use common::{model, near};
use lagrangian::{Method, Model, System, Variation};

#[test]
fn the_steps_of_some_examples_are_pinned() {
    let steps = |name: &str| {
        let system = Model::from_file(format!("examples/models/{name}.lag")).unwrap();
        [Method::Dop853, Method::Taylor, Method::Radau]
            .map(|method| system.simulate().method(method).tolerance(1e-9).end_only().until(2.0).unwrap().steps())
    };
    let names = ["simple_pendulum", "double_pendulum", "spring_pendulum", "hoop", "bouncing_ball"];
    assert_eq!(names.map(steps), [[21, 23, 318], [49, 63, 707], [29, 29, 524], [18, 21, 279], [5, 4, 5]]);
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
