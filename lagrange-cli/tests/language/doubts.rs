//! Text as books print it, where a plain reading would give a wrong answer without a word.

use crate::*;

#[track_caller]
fn warns(command: &str, rows: &[(&str, &str)]) {
    let warning = |pattern| json!({ "warnings": [format!("(?s).*{pattern}.*")] });
    table(command, "", rows.iter().map(|(text, pattern)| (text.to_string(), 0, warning(pattern))));
}

#[test]
fn what_more_likely_means_something_else_is_refused() {
    refuses(
        "derive",
        "T = m/2*dot(x)^2",
        &[
            ("V = ½kx²", "`kx` is ambiguous"),
            ("initial { x = 5 mm }", "no units"),
            ("V = k*x^2 (7.11)", "equation's number"),
            ("coords { x }, V = m'*g*x", "constant parameter"),
            (r"$V = \vec k x$", "written as a vector"),
            ("V = 20,000*x", "thousands"),
            ("V = x.cos()", "not a method"),
            ("V = f(x), expect V = f*x", "unknown function"),
        ],
    );
}

#[test]
fn what_may_mean_something_else_gets_a_warning() {
    warns(
        "derive",
        &[
            ("T = m/2*dot(x)^2, V = kx^2/2", "k x"),
            ("params { k }, T = dot(x)^2, V = kt*x^2", "with the time"),
            ("T = dot(φ)^2, V = cos(φ - ϕ)", "one name"),
            ("params { y }, coords { x }, T = dot(x)^2 + dot(y)^2", "rate is 0"),
        ],
    );
}

#[test]
fn a_script_l_is_the_lagrangian_beside_a_length() {
    accelerates(
        "params { L = 2 }, initial { x = 1 }",
        &[("ℒ = L*dot(x)^2/2 - x^2", -1.0), (r"$\mathcal{L} = L \dot x^2 - x^2$", -0.5)],
    );
}

#[test]
fn claims_may_name_momenta_and_constants_of_the_motion() {
    judges(
        "params { m, k }, T = m/2*(dot(r)^2 + r^2*dot(phi)^2), V = -k/r",
        &[
            ("p_phi = m*r^2*dot(phi)", "nothing"),
            ("p_phi = m*r*dot(phi)", "wrong"),
            ("r^2*dot(phi) = const", "motion"),
            (r"$T + V = \text{const.}$", "motion"),
            ("r*dot(phi) = const", "wrong"),
        ],
    );
}

#[test]
fn a_wrong_claim_that_is_right_in_another_form_says_so() {
    let noted = |(claim, pattern): (&str, &str)| {
        (format!("expect {claim}"), 1, json!({ "claims": [{ "note": format!(".*{pattern}.*") }] }))
    };
    let claims = [("r = cos(t) + t^2*phi", "along motion"), ("diff(l^2/r^2, r) = -2*l^2/r^3", "given")];
    table("check", "T = (dot(r)^2 + r^2*dot(phi)^2)/2, V = r^2, let l = r^2*dot(phi)", claims.map(noted));
}

#[test]
fn a_smooth_pulse_between_long_steps_is_felt() {
    // Each pulse has its centre at t = 1.23, and its integral is the last velocity.
    let after = |impulse: f64| json!({ "state": { "x": impulse * 8.77, "x_dot": impulse } });
    for method in ["auto", "dop853", "taylor", "radau"] {
        gives(
            &format!("simulate --method {method}"),
            "T = dot(x)^2/2, let s = (t - 1.23)/0.001",
            &[
                ("force x = 100*exp(-s^2)", after(0.1 * std::f64::consts::PI.sqrt())),
                ("force x = 100*(tanh(s + 1) - tanh(s - 1))", after(0.4)),
            ],
        );
    }
}

#[test]
fn stability_is_judged_at_any_scale_and_where_linear_terms_are_silent() {
    let stable = |stable: bool| json!({ "stable": stable });
    gives(
        "modes",
        "",
        &[
            ("L = dot(x)^2/2 + x^4, initial { x = 0.1 }", stable(false)),
            ("L = dot(x)^2/2 - x^4, initial { x = 0.1 }", stable(true)),
            ("T = (dot(x)^2 + dot(tilt)^2)/2, force x = -9.81*tilt", stable(false)),
            ("T = dot(x)^2/2, V = -1e-14*x^2/2", stable(false)),
            ("T = dot(x)^2/2, V = 1e12*x^2/2, dissipation = -0.05*dot(x)^2", stable(false)),
        ],
    );
}

#[test]
fn a_linear_model_that_may_mislead_gets_a_warning() {
    warns(
        "modes",
        &[
            ("T = dot(x)^2/2, V = x^2 + max(x, 0)^2", "kink"),
            ("T = dot(x)^2/2, V = (2 + cos(t))*x^2", "depend on the time"),
            ("T = dot(x)^2/2, V = (x - 2)^2, stop end: x = 1", "beyond the stop"),
        ],
    );
}
