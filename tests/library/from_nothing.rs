//! Entries of the state that begin at exactly 0, or die away towards it, have no size to measure an error by.

use crate::common::{model, near};
use lagrangian::{Method, Motion, System, Variation};

/// By the explicit and the implicit method, by default, and in an ensemble.
fn every_way(text: &str, until: f64, check: impl Fn(&Motion)) {
    let system = model(text);
    for method in [Method::Auto, Method::Dop853, Method::Radau] {
        println!("{text} by {method:?}");
        let motion = system.simulate().method(method).end_only().measure_drift().until(until).unwrap();
        assert_eq!(motion.warnings(), [""; 0]);
        check(&motion);
    }
    check(system.simulate().ensemble(&[Variation::new()], until)[0].as_ref().unwrap());
}

#[test]
fn a_body_at_rest_begins_to_move_as_any_power_of_the_time() {
    for power in [0.5, 2.0, 3.0, 7.5] {
        let text = format!("T = dot(z)^2/2, force z = max(0, t - 1)^{power}");
        every_way(&text, 2.0, |motion| near(motion.last().q()[0], 1.0 / (power + 1.0) / (power + 2.0), 1e-8));
    }
}

#[test]
fn a_step_passes_through_ten_lags() {
    let lags = "states { u[1...10] }, T = dot(x)^2/2, rate u1 = (1 + sign(t - 1))/2 - u1, \
        for i in 2...10 { rate u[i] = u[i - 1] - u[i] }";
    // Erlang's distribution.
    let terms = (1..10).scan(1.0, |term, k| Some(*term * 9.0 / f64::from(k)).inspect(|next| *term = *next));
    let last = 1.0 - (1.0 + terms.sum::<f64>()) * (-9f64).exp();
    every_way(lags, 10.0, |motion| near(motion.last().z()[9], last, 1e-8));
}

#[test]
fn a_blow_passes_through_balls_that_touch() {
    let balls =
        "T = (dot(a)^2 + dot(b)^2 + dot(c)^2)/2, V = max(0, a - b - 1)^2.5 + max(0, b - c)^2.5, initial { dot(a) = 1 }";
    // By SciPy.
    every_way(balls, 10.0, |motion| near(motion.last().q()[2], 7.288714, 1e-6));
}

#[test]
fn a_smooth_switch_is_not_followed_down_its_tail() {
    // The switch's slope has the Fourier transform s/sinh(s).
    let s = std::f64::consts::PI * 0.01 / 2.0;
    every_way("T = dot(z)^2/2, V = z^2/2, force z = (1 + tanh((t - 5)/0.01))/2", 7.0, |motion| {
        near(motion.last().q()[0], 1.0 - s / s.sinh() * 2f64.cos(), 1e-8)
    });
    let motor = "states { i }, T = dot(p)^2/100, force p = 0.3*i, \
        rate i = (6*(1 + tanh((t - 1)/0.01)) - 2*i - 0.3*dot(p))/1e-5";
    let motion = model(motor).simulate().end_only().until(15.0).unwrap();
    near(motion.last().v()[0], 40.0, 1e-7);
    assert!(motion.steps() < 10_000);
    let pulse = "states { i }, T = dot(x)^2/2, rate i = exp(-((x - 50)/1e-4)^2)/1e-4, initial { dot(x) = 1 }";
    every_way(pulse, 100.0, |motion| near(motion.last().z()[0], std::f64::consts::PI.sqrt(), 1e-7));
}

#[test]
fn a_rate_that_is_never_reached_excuses_no_error() {
    let state = |rest: &str| format!("states {{ u }}, T = dot(x)^2/2, {rest}");
    // A rectifier's diode, by SciPy.
    let diode = |u: &str| format!("1e-6*(exp((5*sin(t) - {u})/0.026) - 1) - 0.1*{u}");
    every_way(&state(&format!("rate u = {}", diode("u"))), 10.0, |motion| near(motion.last().z()[0], 3.80303138, 1e-8));
    let forced = state(&format!("force x = {}", diode("dot(x)"))) + ", rate u = 0";
    every_way(&forced, 10.0, |motion| near(motion.last().v()[0], 3.80303138, 1e-8));
    for (clock, start) in [("t", ""), ("x", ", initial { dot(x) = 1 }")] {
        let text = state(&format!("rate u = 200*cos({clock})*exp(200*sin({clock})){start}"));
        every_way(&text, 0.05, |motion| near(motion.last().z()[0] / (200.0 * 0.05f64.sin()).exp_m1(), 1.0, 1e-8));
    }
}

#[test]
fn what_dies_away_keeps_its_digits() {
    let state = |rest: &str| format!("states {{ n }}, T = dot(x)^2/2, initial {{ n = 1 }}, {rest}");
    every_way(&state("rate n = (t - 10)*n"), 20.0, |motion| near(motion.last().z()[0], 1.0, 1e-6));
    every_way(&state("rate n = -n, stop e: n = 1e-30"), 100.0, |motion| {
        near(motion.last().time(), 30.0 * 10f64.ln(), 1e-5)
    });
}

#[test]
fn an_overdamped_swing_never_crosses_its_rest() {
    for rest in [0, 1] {
        let text = format!(
            "T = dot(x)^2/2, V = (x - {rest})^2/2, dissipation = 1.5*dot(x)^2, initial {{ x = 2 }}, stop e: x = {rest}"
        );
        every_way(&text, 3000.0, |motion| assert_eq!(motion.last().time(), 3000.0));
    }
}

#[test]
fn only_a_bad_run_warns_of_its_drift() {
    let balanced = "T = dot(x)^2/2, V = x^2/2, force x = sin(t) + sin(t + 2*pi/3) + sin(t + 4*pi/3)";
    assert_eq!(model(balanced).simulate().until(100.0).unwrap().warnings(), [""; 0]);
    let steep = model("T = dot(z)^2/2, force z = max(0, t - 1)^12").simulate().method(Method::Taylor);
    assert_eq!(steep.until(2.0).unwrap().warnings(), [""; 0]);
    let comet = model("T = (dot(x)^2 + dot(y)^2)/2, V = -1/sqrt(x^2 + y^2), initial { x = 1, dot(y) = 0.01 }");
    let bad = comet.simulate().tolerance(1e-5).until(100.0).unwrap();
    assert!((bad.last().energy() + 0.99995).abs() > 0.02 && bad.warnings()[0].contains("energy drifts"));
}
