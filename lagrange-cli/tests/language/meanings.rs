//! Text whose reading depends on what its names mean, and the errors in it.

use crate::{accelerates, ask, common, judges, refuses, values};
use serde_json::json;

const ORBIT: &str = "coords { r, phi }, params { m = 2, k = 3 }, assume r > 0
    T = m/2*(dot(r)^2 + r^2*dot(phi)^2), V = -k/r";
const HAMILTONIAN: &str = "let spin = p_phi^2/(2*m*r^2), let H = p_r^2/(2*m) + spin - k/r";

#[test]
fn a_derivative_of_an_expression_in_momenta_holds_them_fixed() {
    judges(
        &format!("{ORBIT}, {HAMILTONIAN}, let wall(s) = s^2/(2*m*r^2)"),
        &[
            ("dot(p_r) = -diff(H, r)", "motion"),
            ("dot(p_r) = diff(H, r)", "wrong"),
            ("dot(p_phi) = -diff(H, phi)", "motion"),
            ("dot(r) = diff(H, p_r)", "nothing"),
            ("dot(phi) = ∂H/∂p_phi", "nothing"),
            ("diff(H, r) = -diff(L, r)", "nothing"),
            ("diff(H, m) = -T/m", "nothing"),
            ("diff(H, r, p_phi) = -2*dot(phi)/r", "nothing"),
            ("diff(diff(H, p_phi), r) = -2*dot(phi)/r", "nothing"),
            ("diff(H, p_r, 2) = 1/m", "nothing"),
            ("diff(wall(p_phi), r) = -m*r*dot(phi)^2", "nothing"),
            ("diff(r*p_phi, r) = p_phi", "nothing"),
            ("H = T + V", "nothing"),
            ("H = const", "motion"),
        ],
    );
}

#[test]
fn a_let_that_is_and_is_named_as_a_momentum_is_held_too() {
    let own = "let p2 = m*r^2*dot(phi), let P = diff(L, dot(r)), let H = P^2/(2*m) + p2^2/(2*m*r^2) - k/r";
    judges(
        &format!("{ORBIT}, {own}, let part = r^2*dot(phi), let J = m*part"),
        &[
            ("dot(P) = -diff(H, r)", "motion"),
            ("dot(phi) = diff(H, p2)", "nothing"),
            ("dot(phi) = diff(H, p_phi)", "nothing"),
            ("diff(p2*p_phi, p2) = 2*p2", "nothing"),
            ("diff(part^2, r) = 4*r^3*dot(phi)^2", "nothing"),
            ("diff(J^2, r) = 4*J^2/r", "nothing"),
        ],
    );
    judges(&format!("{ORBIT}, let p_phi = m*r*dot(phi)"), &[("p_phi = diff(L, dot(phi))", "wrong")]);
}

#[test]
fn a_derivative_in_velocities_holds_those_fixed() {
    judges(
        &format!("{ORBIT}, {HAMILTONIAN}"),
        &[
            ("diff(T + V, r) = m*r*dot(phi)^2 + k/r^2", "nothing"),
            ("diff(p_phi, r) = 2*m*r*dot(phi)", "nothing"),
            ("diff(p_phi, dot(phi)) = m*r^2", "nothing"),
            ("diff(H, dot(r)) = p_r", "nothing"),
            ("diff(dot(p_r) - diff(L, r), ddot(r)) = m", "nothing"),
            ("diff(r*p_r*dot(r), r) = 2*T - p_phi*dot(phi)", "nothing"),
        ],
    );
}

#[test]
fn momenta_beside_velocities_are_refused_with_both_readings() {
    refuses(
        "check",
        &format!("{ORBIT}, {HAMILTONIAN}"),
        &[
            ("expect diff(p_phi*dot(phi) - L, r) = 0", r"momenta fixed.*`diff\(L, dot\(phi\)\)` for `p_phi`"),
            ("expect diff(T + V, p_r) = dot(r)", r"in momenta alone, or differentiate by `dot\(r\)`"),
            ("expect diff(p_phi, r)*diff(H, p_r) = 0", "with the momenta held fixed it is 0"),
        ],
    );
}

#[test]
fn an_output_holds_momenta_fixed() {
    let base = format!("{ORBIT}, {HAMILTONIAN}, initial {{ r = 2, dot(phi) = 3 }}");
    values(&base, &[("diff(H, r)", -36.0 + 0.75), ("p_phi", 24.0), ("diff(H, p_phi)", 3.0)]);
}

#[test]
fn e_means_one_thing_throughout() {
    for base in ["T = dot(x)^2/2", "T = dot(x)^2/2, params { }"] {
        judges(
            base,
            &[
                ("identically: e^x*e^(-2) = exp(x - 2)", "nothing"),
                ("identically: e^(-2)*e^x = exp(x - 2)", "nothing"),
                ("identically: e*e^x = exp(x + 1)", "nothing"),
                ("identically: e^x*e^2 = exp(x - 2)", "wrong"),
            ],
        );
        let both = "Euler's number.*parameter";
        refuses("check", base, &[("V = -e^2/x*e^(-x)", both), ("V = e*x, expect x = e^t", both)]);
    }
    accelerates("T = dot(x)^2/2, initial { x = 1 }", &[("params { e = 2 }, V = e^x*e^2", -8.0 * 2f64.ln())]);
    assert_eq!(ask("eval --set e=3", "T = dot(x)^2/2, V = e^2*x").json["accelerations"]["x"], json!(-9.0));
    refuses("check", "T = dot(x)^2/2, params { }", &[("V = e^2*x", r"unknown name `e`.*exp\(1\)")]);
}

#[test]
fn mathematica_s_constants_give_way_to_a_model_s_own() {
    use std::f64::consts::{E, PI};
    let base = "T = dot(x)^2/2, initial { x = 1 }";
    accelerates(
        base,
        &[
            ("V = E^(2*x)", -2.0 * E * E),
            ("V = Pi*x", -PI),
            ("params { a = Pi/2 }, V = a*E^x", -PI / 2.0 * E),
            ("params { E = 2, Pi = 3 }, V = Pi*E^x", -6.0 * 2f64.ln()),
            ("let Pi = 3, V = Pi*x", -3.0),
        ],
    );
    let force = |options: &str, text: &str| ask(options, &format!("{base}, {text}")).json["accelerations"]["x"].clone();
    assert_eq!(force("eval --set Pi=3", "V = Pi*x"), json!(-3.0));
    assert_eq!(force("eval --set E=2,n=3", "V = E^n*x"), json!(-8.0));
    for (text, parameters) in
        [("V = E^x + E*x", json!(["E"])), ("V = Π*x", json!(["Pi"])), (r"$V = \Pi x$", json!(["Pi"]))]
    {
        assert_eq!(ask("derive", &format!("{base}\n{text}")).json["parameters"], parameters, "{text}");
    }
    assert!(ask("derive", &format!("{base}, V = Pi*x")).stderr.contains("`Pi` is read as the number π"));
    judges("params { }, T = dot(x)^2/2", &[("sin(Pi/2 - x) = cos(x)", "nothing"), ("E^x*E = exp(x + 1)", "nothing")]);
}

#[test]
fn a_reading_with_a_less_likely_rival_gets_one_warning() {
    let base = "params { a = 1, b = 2, e = 3 }, T = dot(x)^2/2, let F = x^3";
    for (potential, words) in [
        ("F(a + b)", Some("write `F*(a + b)`")),
        ("a[2]*x", Some("write `a2`")),
        ("x(2a)", Some("write `x*(2*a)`")),
        ("acosh(x/a) + acosh(x/b)", Some("`a*cosh`")),
        ("e^2/x*e^(-x/a)", Some("not Euler's number")),
        ("F*(a + b) + F (a + b) + F(1 + a/b) + x(a + b) + arcosh(x) + e^a", None),
    ] {
        let answer = ask("derive", &format!("{base}, V = {potential}"));
        assert_eq!(answer.status, Some(0), "{}", answer.stderr);
        assert_eq!(answer.json["warnings"].as_array().unwrap().len(), words.iter().len(), "{}", answer.stderr);
        assert!(words.is_none_or(|words| answer.stderr.contains(words)), "{}", answer.stderr);
    }
}

/// The lines of a model's errors.
fn errors(lines: &[&str]) -> Vec<u64> {
    let answer = ask("check", &lines.join("\n"));
    assert_eq!(answer.status, Some(2), "{lines:?}");
    let errors = answer.json["errors"].as_array().unwrap();
    assert_eq!(answer.json["error"], errors[0]);
    assert_eq!(answer.stderr.matches("error: ").count(), errors.len(), "{}", answer.stderr);
    errors.iter().map(|error| error["line"].as_u64().unwrap()).collect()
}

const PLANE: &str = "coords { x, y }, params { m = 1 }, T = m/2*(dot(x)^2 + dot(y)^2)";

#[test]
fn all_errors_come_at_once() {
    let lines = [
        PLANE,
        "expect ddot(x) = nothing",
        "V = [x, y]",
        "expect ddot(y) = 0",
        "params { k = 1/0, m }",
        "force x = ddot(y)",
        "initial { m = 2 }",
        "draw cube([x, y])",
        "expect k = missing",
    ];
    assert_eq!(errors(&lines), [2, 3, 5, 5, 6, 7, 8, 9]);
    let options = ask("eval --set a=1,b=2 --at z=1", PLANE);
    assert_eq!(options.json["errors"].as_array().unwrap().len(), 3);
}

#[test]
fn one_mistake_gives_one_message() {
    let cycle: String = (0..90).map(|i| format!("let a{i} = a{} + 1, ", (i + 1) % 90)).collect();
    for (mistake, follower) in [
        ("V = k*x^2", "expect k*x = m*ddot(x), expect p_x = T - V, output E = T + V"),
        ("let a = 1/0", "let b = 2*a, V = b, expect b = a"),
        ("let a = b, let b = a", "expect a = 1, expect b = 1"),
        (&cycle, "expect a45 = 1"),
        ("V = ddot(x)", "expect T + V = const"),
        ("constraint wall: x >= gap", "restitution wall = 1, expect lambda = lambda1, expect at wall: x = 0"),
        ("event hit: x = gap", "expect at hit: x = 0"),
        ("params { k = 1/0 }", "V = k*x"),
        ("for i in 1...30 { expect x = [i, i] }", ""),
        ("states { a, b }, rate a = dot(b), rate b = dot(a)", "output c = dot(a)"),
        ("states { a }, rate b = 1", "output c = dot(a)"),
        ("states { a }", "output c = dot(a)"),
        ("const N = 1/2", "coords { z[1...N] }, expect z1 = 0"),
    ] {
        assert_eq!(errors(&[PLANE, mistake, follower]), [2], "{mistake}");
    }
    assert_eq!(errors(&["L = dot(x)^2 - V(x)", "expect ddot(x) = -V"]), [1]);
    let many: Vec<String> = (0..500).map(|i| format!("expect x = unknown{i}")).collect();
    assert_eq!(errors(&[PLANE, &many.join("\n")]).len(), 50);
}

#[test]
fn show_prints_each_claim_as_it_was_read() {
    let base = "params { m = 2, k = 8 }, T = m/2*dot(x)^2, V = k/2*x^2, initial { x = 1 }, event zero: x = 0";
    for (written, read) in [
        ("expect mẍ = -kx", "expect m*ddot(x) = -k*x"),
        (r"expect $\frac{\partial L}{\partial x} = k x$", "expect diff(L, x) = k*x"),
        ("expect identically: e^x e = e^(x + 1)", "expect identically: exp(x)*exp(1) = exp(x + 1)"),
        ("expect given { x = 0, ẋ > 0 }: ẍ = 0", "expect given { x = 0, dot(x) > 0 }: ddot(x) = 0"),
        ("expect near { x = 0 }: m ẍ = -k sin x", "expect near { x = 0 }: m*ddot(x) = -k*sin(x)"),
        ("expect along motion: x = cos 2t", "expect along motion: x = cos(2*t)"),
        ("expect at zero: t = Pi/4 ≈ 0.785", "expect at zero: t = pi/4 ~= 0.785"),
        ("expect T + V = const", "expect T + V = const"),
        ("for i in 2...2 { expect i x = x + x }", "expect i*x = x + x  # i = 2"),
    ] {
        let model = format!("{base}\n{written}");
        assert_eq!(ask("check --show", &model).json["claims"][0]["read"], json!(read));
        let text = common::text(&common::lagrange(&common::root(), &["check", "--show", "-e", &model]));
        assert!(text.contains(&format!("read as: {read}\n")), "{text}");
    }
}
