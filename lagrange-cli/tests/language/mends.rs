//! Mends of claims about one motion, which need a run.

use crate::*;

/// x = A cos(2t). The values abound in coincidences: m/2 = 1, k/m = m^2.
const SPRING: &str =
    "params { m = 2, k = 8, A = 0.3 }, T = m/2*dot(x)^2, V = k/2*x^2, initial { x = A }, event c: x = 0";
const FALL: &str = "params { m = 2, g = 9.81, h = 2 }, T = m/2*dot(y)^2, V = m*g*y, initial { y = h }";

/// The claims are one sheet. An empty mend stands for none.
#[track_caller]
fn mends(model: &str, rows: &[(&str, &str)]) {
    let sheet: String = rows.iter().map(|row| format!("\nexpect {}", row.0)).collect();
    let answer = ask("check", &format!("{model}{sheet}")).json;
    for (k, (wrong, right)) in rows.iter().enumerate() {
        let claim = &answer["claims"][k];
        assert_eq!(claim["verdict"], "wrong", "{wrong}");
        assert_eq!(claim["fix"].as_str().unwrap_or(""), *right, "{wrong}");
    }
}

#[test]
fn a_mend_holds_on_a_motion_that_is_off_a_one_sided_constraint() {
    mends(
        &format!("{FALL}, constraint floor: y >= 0"),
        &[
            ("along motion: y = -g*t^2/2", "y = -g*t^2/2 + h"),
            ("along motion: y = 0", ""),
            ("along motion: dot(y) = g*t*y", ""),
            ("at floor: t = sqrt(h/g)", "t = sqrt(2*h/g)"),
        ],
    );
}

#[test]
fn a_mend_owes_nothing_to_the_values_of_the_parameters() {
    mends(
        SPRING,
        &[
            ("at c: x = A", ""),
            ("at c: exp(10*t) = 0", ""),
            ("at c: t = 1", ""),
            ("at c: T = k*A/m", ""),
            ("at c: t = pi*sqrt(m/k)", "t = pi*sqrt(m/k)/2"),
            ("ddot(x) = k*x/m", "ddot(x) = -k*x/m"),
            ("along motion: x = A*cos(k/m*t)", "x = A*cos(sqrt(k/m)*t)"),
            ("along motion: x = A*cos(sqrt(m/k)*t)", "x = A*cos(sqrt(k/m)*t)"),
            ("along motion: x = cos(sqrt(k/m)*t)", "x = A*cos(sqrt(k/m)*t)"),
            ("along motion: x = 0", ""),
        ],
    );
    let pendulum = "params { m = 2, l = 0.5, g = 9.81 }, T = m/2*l^2*dot(a)^2, V = -m*g*l*cos(a), initial { a = 1 }";
    mends(pendulum, &[("along motion: a = 0.5", "")]);
}

#[test]
fn a_solution_with_the_values_put_in_is_mended_for_them() {
    mends(
        SPRING,
        &[("along motion: x = A*cos(3*t)", "x = A*cos(2*t)"), ("along motion: x = 0.3*sin(2*t)", "x = 0.3*cos(2*t)")],
    );
}

#[test]
fn a_term_that_starts_at_zero_gets_its_factor() {
    mends(FALL, &[("along motion: y = h - g*t^2", "y = h - g*t^2/2"), ("along motion: dot(y) = -t", "dot(y) = -g*t")]);
}
