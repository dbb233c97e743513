//! Inequalities and `±`. Each least margin is known in closed form.

use crate::verdicts::{HOLDS, verdicts};
use crate::*;

const SPRING: &str = "params { m = 1, k = 4, a = 2, b = 3 }, T = m/2*(dot(x)^2 + dot(y)^2), V = k/2*x^2";

#[test]
fn a_bound_that_is_reached_allows_only_the_weak_inequality() {
    verdicts(
        SPRING,
        &[
            ("T + V >= V = k*x^2/2 >= 0", "proved"),
            ("x*ddot(x) <= 0", "proved"),
            ("identically: x*ddot(x) <= 0", "wrong"),
            ("x*ddot(x) < 0", "wrong"),
            ("T > T", "wrong"),
            ("x^4 - x^2 + 1/4 >= 0", HOLDS),
            ("x^4 - x^2 + 1/4 > 0", "wrong"),
            ("x^4 - x^2 + 0.2500001 > 0", HOLDS),
            ("a^2 + b^2 > 2*a*b", "wrong"),
            ("a*sin(x) + b*cos(x) < sqrt(a^2 + b^2)", "wrong"),
            ("given { x >= 0 }: sin(x) < x", "wrong"),
            ("given { T + V = a }: abs(x) < sqrt(2*a/k)", "wrong"),
        ],
    );
}

#[test]
fn a_bound_that_is_only_approached_allows_the_strict_inequality() {
    let claims = ["given { x > 0 }: sin(x) < x", "tanh(x) < 1", "sqrt(x^2 + a^2) > x"];
    verdicts(SPRING, &claims.map(|claim| (claim, HOLDS)));
    // The sides meet only in the limit, where the left one has no value.
    verdicts(SPRING, &[("sin(x)/x < 1", "undecided")]);
}

#[test]
fn a_violation_in_a_tiny_region_is_found() {
    let claims = [
        "(x - 3.7)^2 + (y - 1.2)^2 >= 1e-20",
        "100*(y - x^2)^2 + (1.3 - x)^2 >= 1e-9",
        "2*exp(-1e8*((x - 2.345)^2 + (y + 17)^2)) <= 1",
        "(a + b)/2 >= 1.0000001*sqrt(a*b)",
        // At x = -π/40, the left side is -0.999938.
        "x^2/100 + sin(20*x) >= -0.99993",
        "given { x > 0, x < 1 }: x*(1 - x) >= 1e-12",
    ];
    verdicts(SPRING, &claims.map(|claim| (claim, "wrong")));
}

#[test]
fn inequalities_use_the_constraints_and_their_forces() {
    verdicts(
        "params { m = 1, l = 2, g = 9.81 }, T = m/2*(dot(x)^2 + dot(y)^2), V = m*g*y, constraint x^2 + y^2 = l^2",
        &[
            ("V >= -m*g*l", HOLDS),
            ("x + 2*y <= 2.236*l", "wrong"),
            // A string stays taut over the top from this energy on.
            ("given { T + V >= 1.4999*m*g*l }: lambda <= 0", "wrong"),
        ],
    );
}

#[test]
fn inequalities_are_judged_on_one_motion() {
    verdicts(
        "T = dot(x)^2/2, V = 2*x^2, initial { x = 1 }, event centre: x = 0",
        &[
            ("along motion: -1 <= x <= 1", HOLDS),
            ("along motion: x < 1.1", HOLDS),
            ("along motion: x < 1", "wrong"),
            ("along motion: x >= -0.999999", "wrong"),
            ("along motion: x > -1", "undecided"),
            ("at centre: dot(x) < 0", HOLDS),
            ("at centre: t > 1", "wrong"),
            ("at centre: x > 0", "undecided"),
        ],
    );
}

#[test]
fn a_wrong_inequality_names_its_link_and_its_sides() {
    let claim = json!({ "link": 2, "left": 0.0, "right": 0.0, "counterexample": { "x": 0.0 } });
    table("check", SPRING, [("expect T + V >= V > 0".into(), 1, json!({ "claims": [claim] }))]);
}

#[test]
fn a_link_with_two_signs_holds_if_one_of_them_does_at_each_state() {
    verdicts(
        "params { m = 1, k = 4 }, T = m/2*dot(x)^2, V = k/2*x^2, let E = T + V, initial { x = 1 }, event centre: x = 0",
        &[
            ("dot(x) = ±sqrt(2*(E - V)/m)", "proved"),
            (r"$\dot x = \mp\sqrt{\frac{2}{m}(E - V)}$", "proved"),
            ("dot(x) = ±sqrt((E - V)/m)", "wrong"),
            ("±x = ∓x", "wrong"),
            ("±atan(tan(atan(x))) = ±atan(x)", HOLDS),
            ("(x ± 1)*(x ∓ 1) = x^2 - 1", "proved"),
            ("(x ± 1)*(x ± 1) = x^2 - 1", "wrong"),
            ("[x, 2*x] = ±[abs(x), 2*abs(x)]", HOLDS),
            ("[x, dot(x)] = ±[abs(x), abs(dot(x))]", "wrong"),
            ("given { x = 0 }: x = ±1", "wrong"),
            ("±x >= 0", HOLDS),
            ("±x > 0", "wrong"),
            ("near { x = 0 }: sin(x) = ±abs(x)", HOLDS),
            ("along motion: dot(x) = ±2*sqrt(1 - cos(2*t)^2)", HOLDS),
            ("at centre: dot(x) ≈ ±2.00", HOLDS),
        ],
    );
    let read = json!({ "claims": [{ "read": "expect abs\\(x\\) = ∓x \\+ 1 ± 0 - 1" }] });
    gives("check --show", "T = dot(x)^2", &[(r"expect $|x| = \mp x + 1 \pm 0 - 1$", read)]);
}

#[test]
fn what_has_no_meaning_is_refused() {
    refuses(
        "check",
        SPRING,
        &[
            ("expect near { x = 0 }: V >= 0", "takes no inequality"),
            ("expect T <= const", "`const` follows `=`"),
            ("let s = ±x", "only in a claim"),
            ("force x = 1 ∓ x", "only in a claim"),
            ("expect given { x = ±1 }: x^2 = 1", "only in the sides of a claim"),
        ],
    );
}
