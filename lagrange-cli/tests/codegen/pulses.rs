//! Python's `simulate` meets features of the forces that are far narrower than its steps. Each has a closed form.

use crate::common::{has, json, shell};
use crate::workshop;
use std::f64::consts::PI;

/// A function of `s`, and its integral from 0 to where `s` is at least 1e4.
type Pulse = (&'static str, fn(f64) -> f64);

const PULSES: [Pulse; 10] = [
    ("exp(-s^2)", |_| PI.sqrt() / 2.0),
    ("1/(1 + s^2)", f64::atan),
    ("1/(1 + s^20)", |_| PI / 20.0 / (PI / 20.0).sin()),
    ("(1 + s^2)^(-3/2)", |s| s / s.hypot(1.0)),
    ("atan(s + 1) - atan(s - 1)", |s| PI - 2.0 / s),
    ("tanh(s + 1) - tanh(s - 1)", |_| 2.0),
    ("max(0, 1 - s^2)", |_| 2.0 / 3.0),
    ("sqrt(max(0, 1 - s^2))", |_| PI / 4.0),
    ("max(0, 1 - abs(s))", |_| 0.5),
    ("sign(s + 1) - sign(s - 1)", |_| 2.0),
];

/// The numbers that a Python expression gives, in which `end(…)` is the last state of `m.simulate(…)`.
fn run(model: &str, expression: &str) -> Vec<f64> {
    let folder = workshop();
    json(folder.path(), &["codegen", "-e", model, "--lang", "python", "--out", "m.py"]);
    let program = format!("import m\nend = lambda *a, **k: m.simulate(*a, **k).y[:, -1]\nprint(*({expression}))");
    std::fs::write(folder.path().join("run.py"), program).unwrap();
    let printed = shell(folder.path(), "python3 -B -W error run.py");
    printed.split_whitespace().map(|word| word.parse().unwrap()).collect()
}

#[track_caller]
fn assert_close(model: &str, expression: &str, want: &[f64], tolerance: f64) {
    if has("Python with SciPy", "python3 -c 'import scipy'") {
        let got = run(model, expression);
        let close = got.iter().zip(want).all(|(got, want)| (got - want).abs() <= tolerance * want.abs());
        assert!(got.len() == want.len() && close, "{model}: {expression} gives {got:?}, not {want:?}");
    }
}

#[test]
fn a_pulse_of_any_form_gives_its_impulse() {
    for (pulse, half) in PULSES {
        let model = format!("params {{ c = 1, w = 1 }}, let s = (t - c)/w, T = dot(x)^2/2, force x = ({pulse})/w");
        // At t = 1e4 the time's last digit is 2e-6 of the narrowest pulse.
        for (centre, width, tolerance) in [(1.0, 1e-6, 1e-8), (1e4, 1.0, 1e-8), (1e4, 1e-6, 1e-5)] {
            let impulse = half(centre / width) + half(1.3 * centre / width);
            assert_close(
                &model,
                &format!("end({:e}, p=[{centre:e}, {width:e}])[1:]", 2.3 * centre),
                &[impulse],
                tolerance,
            );
        }
    }
}

#[test]
fn a_pulse_sets_an_oscillator_ringing_with_every_method() {
    let model = "T = dot(z)^2/2, V = (z - exp(-((t - 5)/0.05)^2))^2/2";
    let ringing = 0.05 * PI.sqrt() * (-0.05f64.powi(2) / 4.0).exp() * 2f64.sin();
    assert_close(
        model,
        "end(7, method=name)[0] for name in ['DOP853', 'RK45', 'Radau', 'BDF', 'LSODA']",
        &[ringing; 5],
        1e-6,
    );
    assert_close(
        model,
        "m.simulate(9, t_eval=[7]).y[0, 0], m.simulate(9, dense_output=True).sol(7)[0]",
        &[ringing; 2],
        1e-8,
    );
}

#[test]
fn no_pulse_of_a_train_is_lost() {
    let (model, width) = ("T = dot(x)^2/2, force x = max(0, cos(t) - cos(1/1000))", 1e-3f64);
    assert_close(model, "end(201 * m.np.pi)[1:]", &[201.0 * (width.sin() - width * width.cos())], 1e-6);
}

#[test]
fn a_collision_with_a_point_mass_is_a_failure() {
    if has("Python with SciPy", "python3 -c 'import scipy'") {
        let (folder, model) = (workshop(), "T = dot(x)^2/2, V = -1/abs(x), initial { x = 1 }");
        json(folder.path(), &["codegen", "-e", model, "--lang", "python", "--out", "m.py"]);
        let said = shell(folder.path(), "! python3 -B -c 'import m; m.simulate(5)' 2>&1");
        assert!(said.contains(&format!("SingularError: at t = {:.5}", PI / 8f64.sqrt())), "{said}");
    }
}

#[test]
fn a_thin_wall_turns_a_particle_back() {
    for wall in ["exp(-s^2)", "1/(1 + s^20)", "exp(s)", "max(0, 1 - s^2)"] {
        let model = format!(
            "params {{ c = 1, w = 1 }}, let s = (x - c)/w, T = dot(x)^2/2, V = {wall}, initial {{ dot(x) = 1 }}"
        );
        assert_close(&model, "end(2, p=[1, 1e-6])[1], end(2e4, p=[1e4, 1])[1]", &[-1.0; 2], 1e-7);
        // Here the position's last digit is 4e-5 of the steepest flank.
        assert_close(&model, "end(2e4, p=[1e4, 1e-6])[1:]", &[-1.0], 1e-4);
    }
}

#[test]
fn a_pulse_counts_in_a_rate_and_through_an_input_and_backwards() {
    let pulse = "exp(-((u - 5)/0.001)^2)/0.001";
    let model = format!("coords {{ x }}, states {{ z }}, inputs {{ u }}, T = dot(x)^2/2, rate z = {pulse}");
    assert_close(&model, "end(7, u=lambda t, x: t)[2], -end(-7, u=lambda t, x: -t)[2]", &[PI.sqrt(); 2], 1e-8);
}

#[test]
fn a_singular_place_that_is_passed_or_rested_on_does_not_stall_the_steps() {
    // Thrown up against quadratic drag, it stops at t = pi/4 and then falls at tanh(t - pi/4).
    let thrown = "T = (dot(x)^2 + dot(y)^2)/2, V = y, let v = [dot(x), dot(y)], force at [x, y] = -norm(v)*v";
    assert_close(thrown, "end(2, [0, 0, 0, 1])[3], end(2)[3]", &[-(2.0 - PI / 4.0).tanh(), -2f64.tanh()], 1e-8);
    let still = "T = (dot(x)^2 + dot(y)^2)/2, V = x^2/2, force y = -abs(dot(y))*dot(y), initial { x = 1 }";
    assert_close(still, "end(10)[:1]", &[10f64.cos()], 1e-8);
    let rounding = "T = dot(x)^2/2, V = x^2/2, force x = abs((x + 1)^2 - x^2 - 2*x - 1), initial { x = 1 }";
    assert_close(rounding, "end(10)[:1]", &[10f64.cos()], 1e-8);
}

#[test]
fn a_model_without_sharp_terms_follows_none() {
    let folder = workshop();
    json(folder.path(), &["codegen", "double_pendulum", "--lang", "python", "--out", "m.py"]);
    assert!(!std::fs::read_to_string(folder.path().join("m.py")).unwrap().contains("sharp"));
}
