//! `independent`: variational problems, whose derivatives are not by the time.

use super::{ask, common, gives, judges, refuses, table};
use serde_json::json;

const DESCENT: &str = "independent x, coords { y }, params { g = 9.81 }, assume y > 0, L = sqrt((1 + y'^2)/(2*g*y))";
const CATENARY: &str = "L = y*sqrt(1 + y'^2), initial { y = 1 }, independent x";

#[test]
fn every_notation_differentiates_by_the_variable() {
    let slope = [
        "dot(y) = y'",
        "dy/dx = y'",
        "y'(x) = diff(y(x), x)",
        "D[y[x], x] = y'",
        "d²y/dx² = y''",
        "d/dx(x*y) = y + x*y'",
        r"$\frac{d}{dx} y^2 = 2y\frac{dy}{dx}$",
        r"$\frac{\mathrm d^2 y}{\mathrm dx^2} = y''$",
        r"$y^{\prime 2} = y'^2$",
        "diff(L, x) = 0",
    ];
    judges(DESCENT, &slope.map(|claim| (claim, "nothing")));
    judges(DESCENT, &[("y*(1 + y'^2) = const", "motion"), ("2*y*y'' = 1 + y'^2", "wrong")]);
}

#[test]
fn the_variable_may_be_greek_and_come_last() {
    let geodesic = r"$L(\phi, \phi', \theta) = \sqrt{1 + \sin^2\theta \left(\frac{d\phi}{d\theta}\right)^2}$";
    let rows = [
        (r"$\frac{\sin^2\theta\,\phi'}{\sqrt{1 + \sin^2\theta\,\phi'^2}} = \text{const}$", "motion"),
        ("dphi/dtheta = dφ/dθ", "nothing"),
        ("phi' = const", "wrong"),
    ];
    judges(&format!("{geodesic}\nindependent θ"), &rows);
}

#[test]
fn the_variable_takes_both_signs() {
    judges(DESCENT, &[("abs(x) = x", "wrong")]);
    judges(&format!("{DESCENT}, assume x > 0"), &[("abs(x) = x", "nothing")]);
}

#[test]
fn a_run_goes_along_the_variable() {
    let end = |x: f64| json!({ "t": 2.0, "state": { "y": x.cosh(), "y_dot": x.sinh() } });
    gives("simulate --until 2", CATENARY, &[("", end(2.0)), ("initial { x = 1.5 }", end(0.5))]);
    gives("simulate --until 2 --at x=1", CATENARY, &[("", end(1.0))]);
}

#[test]
fn t_and_independent_are_ordinary_names() {
    let acceleration = |value: f64| json!({ "accelerations": { "y": value } });
    let rows = [("params { t = 3 }", acceleration(-3.0)), ("let t = 2 + x", acceleration(-2.0))];
    gives("eval", "independent x, L = y'^2/2 - t*y", &rows);
    gives("eval", "L = y'^2/2 - independent*y", &[("params { independent = 5 }", acceleration(-5.0))]);

    let proper_time = "independent tau, L = x'^2 - t'^2, initial { t' = 2 }";
    let table = common::lagrange(&common::root(), &["simulate", "-e", proper_time, "--until", "1", "--out", "-"]);
    assert!(common::text(&table).contains("t,x,t_,x_dot,t_dot,energy\n"), "{}", common::text(&table));
}

#[test]
fn results_name_the_variable_and_use_primes() {
    let model = "independent x, params { t = 2 }, L = y'^2/2 + t*x*y";
    assert_eq!(ask("derive", model).json["equations"], json!(["y'' = t*x"]));
    let wrong = |want| json!({ "claims": [want] });
    let rows = [
        ("expect y'' = -t*x", wrong(json!({ "fix": r"y'' = t\*x", "counterexample": { "x": 1.0 } }))),
        ("expect y' = t*x", wrong(json!({ "hint": "this should be y''" }))),
    ];
    table("check", model, rows.map(|(claim, want)| (claim.into(), 1, want)));
}

#[test]
fn what_clashes_with_the_variable_is_refused() {
    refuses(
        "check",
        DESCENT,
        &[
            ("independent s", "one independent variable"),
            ("let x = 1", "`x` is the independent variable"),
            ("expect dy/dt = y'", "only by `x`"),
            (r"expect $\frac{dy}{dt} = y'$", "only by `x`"),
            ("expect g(x) = 1", r"write `g\*x`"),
            ("for i in 1...2 { independent x }", "cannot stand in a `for`"),
        ],
    );
    refuses(
        "check",
        "L = y'^2",
        &[("independent pi", "cannot be declared"), ("independent sin", "cannot be declared")],
    );
}
