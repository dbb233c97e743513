//! A stiff entry follows a slow path closely, so the ends of its steps say little about what lies between them.

use crate::common::{model, near};
use lagrangian::{Method, Model, System};
use std::f64::consts::PI;

/// Prothero and Robinson's equation, whose solution is cos(t) at any stiffness.
fn following(stiffness: &str, more: &str) -> Model {
    let rate = format!("rate u = -({stiffness})*(u - cos(t)) - sin(t)");
    model(&format!("states {{ u }}, T = dot(x)^2/2, {rate}, initial {{ u = 1 }}{more}"))
}

#[test]
fn a_stiff_entry_is_right_between_the_steps() {
    for (stiffness, method) in [("1e4", Method::Radau), ("1e6", Method::Auto), ("1e12", Method::Radau)] {
        let motion = following(stiffness, ", event e: u = 0.5").simulate().method(method).until(10.0).unwrap();
        for time in (0..=100).map(|k| f64::from(k) / 10.0) {
            near(motion.sample(time).unwrap().z()[0], time.cos(), 1e-9);
        }
        assert!(motion.events().len() == 3 && motion.steps() < 1000, "{motion:?}");
        motion.events().iter().zip([1.0, 5.0, 7.0]).for_each(|(event, k)| near(event.time(), k * PI / 3.0, 1e-9));
    }
}

#[test]
fn a_stiff_entry_is_right_where_its_stiffness_ends() {
    for stiffness in ["if(t < 1, 1e9, 0.1)", "1e9*max(0, u)^2"] {
        for method in [Method::Auto, Method::Radau] {
            let motion = following(stiffness, "").simulate().method(method).until(10.0).unwrap();
            near(motion.last().z()[0], 10f64.cos(), 1e-9);
        }
    }
}

#[test]
fn a_stiff_spring_has_the_velocity_of_its_support() {
    let spring = model("T = dot(x)^2/2, V = 1e10/2*(x - cos(t))^2, force x = -cos(t), initial { x = 1 }");
    let motion = spring.simulate().method(Method::Radau).tolerance(1e-6).until(10.0).unwrap();
    near(motion.last().v()[0], -10f64.sin(), 1e-5);
}

#[test]
fn a_kink_that_only_the_error_of_a_step_crosses_holds_nothing() {
    let peaks = model("states { u }, T = dot(x)^2/2, rate u = 1e5*max(0, sin(t) - u) - 0.1*u");
    for tolerance in [1e-3, 1e-6, 1e-8] {
        for method in [Method::Auto, Method::Radau] {
            let motion = peaks.simulate().method(method).tolerance(tolerance).end_only().until(10.0).unwrap();
            // By SciPy.
            near(motion.last().z()[0], 0.81090032, 10.0 * tolerance);
            assert!(motion.steps() < 100_000, "{motion:?}");
        }
    }
}

#[test]
fn a_stiff_branch_is_left_however_shallow_the_return() {
    for (stiffness, tolerance) in [(1e5, 1e-3), (1e9, 1e-6), (1e10, 1e-8)] {
        let peak = model(&format!("states {{ u }}, T = dot(x)^2/2, rate u = {stiffness}*max(0, sin(t) - u)"));
        near(peak.simulate().tolerance(tolerance).until(3.0).unwrap().last().z()[0], 1.0, 10.0 * tolerance);
    }
}

fn circuit(rate: &str) -> Model {
    model(&format!("states {{ v }}, T = dot(x)^2/2, rate v = {rate}"))
}

#[test]
fn a_late_transient_is_not_stepped_over() {
    let lag = circuit("(5*step(t - 1) - v)/1e-12, event half: v = 2.5, measure peak = max(v)");
    let motion = lag.simulate().method(Method::Radau).until(2.0).unwrap();
    near(motion.events()[0].time(), 1.0 + 1e-12 * 2f64.ln(), 1e-14);
    near(motion.measures()[0], 5.0, 1e-8);
}

#[test]
fn a_rate_that_falls_by_many_powers_of_ten_is_followed_or_refused() {
    let diode =
        |volts: &str| circuit(&format!("(1e-14*(exp(({volts} - v)/0.026) - 1) - v/1000)/1e-6, measure peak = max(v)"));
    // The voltage rises to where the two currents balance.
    let balance = |volts: f64| (0..50).fold(volts, |v, _| volts - 0.026 * (v * 1e11).ln_1p());
    for method in [Method::Auto, Method::Radau] {
        for (source, volts) in [("12", 12.0), ("step(t - 1)", 1.0)] {
            let motion = diode(source).simulate().method(method).until(2.0).unwrap();
            near(motion.last().z()[0], balance(volts), 1e-8);
            near(motion.measures()[0], balance(volts), 1e-6);
        }
        // The rise is shorter than the rounding of the time.
        assert!(diode("5*step(t - 1)").simulate().method(method).until(2.0).is_err());
    }
}

#[test]
fn a_stiff_entry_that_starts_at_0_is_right_between_the_steps() {
    let clipper = circuit("((10*sin(100*pi*t) - v)/1000 - 2e-14*sinh(v/0.026))/1e-11, measure peak = max(v)");
    let peak = (0..50).fold(0.0, |v: f64, _| 0.026 * ((10.0 - v) / 2e-11).asinh());
    near(clipper.simulate().until(0.04).unwrap().measures()[0], peak, 1e-9);
}

#[test]
fn a_step_whose_polynomial_overflows_is_taken_again() {
    let rectifier = circuit("(1e-12*(exp((abs(170*sin(100*pi*t)) - v)/0.026) - 1) - v/1000)/1e-4");
    // By SciPy.
    near(rectifier.simulate().until(0.1).unwrap().last().z()[0], 161.196898, 1e-6);
}

#[test]
fn stiffness_is_detected_where_the_fast_part_is_only_rounding() {
    let pendulum = model(
        "T = (dot(r)^2 + r^2*dot(p)^2)/2, V = 1e10/2*(r - 1)^2 - 9.81*r*cos(p), dissipation = 1e6/2*dot(r)^2
        initial { r = 1, p = 1 }",
    );
    // An explicit method would take a million.
    assert!(pendulum.simulate().end_only().until(3.0).unwrap().steps() < 5000);
}
