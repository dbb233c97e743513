//! What a verdict says beside right or wrong, and the edges at which it changes.

use crate::verdicts::{HOLDS, verdicts};
use crate::*;

const SPRING: &str = "T = dot(x)^2/2, V = x^2/2";
/// Its frequencies are 1 and 2.
const PAIR: &str = "T = (dot(x)^2 + dot(y)^2)/2, V = x^2/2 + 2*y^2";

/// Each text has a wrong claim with these two sides, and a reader is told this.
#[track_caller]
fn finds(base: &str, rows: &[(&str, [f64; 2], &str)]) {
    for (text, [left, right], words) in rows {
        let want = json!({ "claims": [{ "verdict": "wrong", "left": left, "right": right }] });
        table("check", base, [(text.to_string(), 1, want)]);
        let output = common::lagrange(&common::root(), &["check", "-e", &format!("{base}\n{text}")]);
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(printed.lines().any(|line| line.ends_with(words)), "{text}: {printed}");
    }
}

#[test]
fn a_wrong_list_of_frequencies_is_told_where_it_differs() {
    finds(
        PAIR,
        &[
            ("expect frequencies { x = 0 }: [1, 3]", [2.0, 3.0], "a frequency is 2, not 3"),
            ("expect frequencies { x = 0 }: [0.5, 2.1]", [1.0, 0.5], "a frequency is 1, not 0.5"),
            ("expect frequencies { x = 0 }: [1, 7/3]", [2.0, 7.0 / 3.0], "a frequency is 2, not 2.33333"),
            ("expect frequencies { x = 0 }: [1, 2.0000001]", [2.0, 2.0000001], "a frequency is 2, not 2.0000001"),
            ("expect frequencies { x = 0 }: [1, 2, 3]", [2.0, 3.0], "the number of frequencies is 2, not 3"),
            ("expect frequencies { x = 0 }: [0, 2]", [2.0, 1.0], "frequencies other than 0 is 2, not 1"),
            ("expect frequencies { x = 0 }: 2", [2.0, 1.0], "frequencies other than 0 is 2, not 1"),
            ("expect frequencies { x = 0 }: [sqrt(-1), sqrt(-4)]", [2.0, 0.0], "real frequencies is 2, not 0"),
        ],
    );
}

#[test]
fn a_state_without_frequencies_is_told_why() {
    finds(
        PAIR,
        &[
            ("expect frequencies { y = 1 }: [1, 2]", [-4.0, 0.0], "a force of -4 on `y` is left over"),
            ("states { u }, rate u = 3 - u, expect frequencies { u = 0 }: 1", [3.0, 0.0], "`u` changes at the rate 3"),
            ("force x = 5*x, expect frequencies { x = 0 }: 2", [-4.0, 0.0], "a mode grows at the rate 2"),
            ("force x = 5*x - dot(x), expect frequencies { x = 0 }: 2", [-1.0, 0.0], "a mode grows"),
        ],
    );
}

#[test]
fn only_a_kink_at_the_state_hides_its_frequencies() {
    for (force, frequency, verdict) in [
        ("-floor(x)", 1, "undecided"),
        ("-floor(x + 0.5)", 1, HOLDS),
        ("-x*abs(x - 3)", 2, HOLDS),
        ("-abs(x)/2", 1, "undecided"),
        ("-1e-30*abs(dot(x))", 1, "undecided"),
        ("-x*abs(x) - dot(x)*abs(dot(x))", 1, HOLDS),
    ] {
        verdicts(
            &format!("{SPRING}, force x = {force}"),
            &[(&format!("frequencies {{ x = 0 }}: {frequency}"), verdict)],
        );
    }
}

#[test]
fn a_corner_of_a_table_is_a_kink_and_the_knot_of_a_spline_is_not() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("force.csv");
    let model = |kind: &str| format!("table f = {path:?} {kind}\nT = dot(x)^2/2, force x = -f(x)");
    // Of (x − 1)(x + 3), whose slope at 1 is 4. The lines on its two sides have the slopes 3 and 5.
    std::fs::write(&path, "-1,-4\n0,-3\n1,0\n2,5\n3,12\n").unwrap();
    verdicts(&model(""), &[("frequencies { x = 1 }: 2", HOLDS)]);
    for square in [3, 4, 5] {
        verdicts(&model("linear"), &[(&format!("frequencies {{ x = 1 }}: sqrt({square})"), "undecided")]);
    }
    std::fs::write(&path, "-1,-4.1\n0.3,-3.7\n1,0\n2.1,5.3\n3,11.9\n4.7,13\n").unwrap();
    verdicts(&model(""), &[("frequencies { x = 1 }: sqrt(f'(1))", HOLDS)]);
    verdicts(&format!("{SPRING}, force x = -abs(x)/2"), &[("near { x = 0 } solution: x = A*cos(t)", "undecided")]);
}

#[test]
fn frequencies_take_the_inputs_at_their_defaults_and_a_solution_at_any_value() {
    verdicts("inputs { u = 8 }, T = dot(x)^2/2, V = x^4/4 - u*x", &[("frequencies { x = 2 }: sqrt(12)", HOLDS)]);
    verdicts(
        &format!("{SPRING}, inputs {{ u = 0 }}, force x = u"),
        &[("near { x = 0 } solution: x = A*cos(t)", "wrong")],
    );
}

#[test]
fn a_solution_cannot_share_a_force_among_redundant_constraints() {
    let doubled = "T = (dot(x)^2 + dot(y)^2)/2, V = x^2/2 + y, constraint y = 0, constraint 2*y = 0";
    for scope in ["", "near { x = 0 }"] {
        for (remark, verdict) in [("lambda1 = 1", "undecided"), ("lambda1 = 7", "undecided"), ("dot(x) = A", "wrong")] {
            verdicts(doubled, &[(&format!("{scope} solution: {{ x = A*cos(t), y = 0, {remark} }}"), verdict)]);
        }
    }
    let single = "T = (dot(x)^2 + dot(y)^2)/2, V = x^2/2 + y, constraint y = 0";
    verdicts(single, &[("near { x = 0 } solution: { x = A*cos(t), y = 0, lambda1 = 7 }", "wrong")]);
}

#[test]
fn a_linear_motion_does_not_tell_what_is_of_second_order() {
    verdicts(
        SPRING,
        &[
            ("near { x = 0 } solution: { x = A*cos(t), x^2 = A^2 }", "undecided"),
            ("near { x = 0 } solution: { x = A*cos(t), T + V = A^2/2 }", "undecided"),
            ("near { x = 0 } solution: { x = A*cos(t), x^2 + dot(x) = A }", "wrong"),
            ("near { x = 0 } solution: { x = A*cos(t), A^2 = -1 - x }", "wrong"),
            ("solution: x = A*cos(t) ± 1", "wrong"),
        ],
    );
}

#[test]
fn a_strict_sign_is_proved_only_where_no_part_vanishes() {
    verdicts(
        SPRING,
        &[
            ("x^2 + exp(x) > 0", "proved"),
            ("exp(x) + abs(x) > 0", "proved"),
            ("pi*cosh(x) > 0", "proved"),
            ("(1 + x^2)^3 > 0", "proved"),
            ("x^-2 > 0", "proved"),
            ("abs(x)^(-3) > 0", "proved"),
            ("abs(1 + x^2) > 0", "proved"),
            ("x^2 + dot(x)^2 > 0", "wrong"),
            ("abs(x)^3 > 0", "wrong"),
            ("x^dot(x) >= 0", "wrong"),
        ],
    );
}

#[test]
fn an_action_may_move_another_event_to_its_zero_or_across_it() {
    // From 1 the body is put back to each place, and meets `half` on its way only from below.
    for (place, crossings) in [("0.25", 2), ("0.5", 1), ("0.5 - 1e-12", 1), ("0.5 - 1e-6", 2), ("0.6", 1)] {
        let text = format!("event one: x = 1, on one {{ x = {place} }}, event half: x = 0.5, measure n = count(half)");
        let want = json!({ "measures": { "n": crossings } });
        gives("simulate --until 1.35", "T = dot(x)^2/2, initial { dot(x) = 1 }", &[(&text, want)]);
    }
}

#[test]
fn an_action_that_turns_the_motion_at_its_event_hides_no_crossing() {
    // Each flight is half as long as the last, so they end at 3 − 2/2ⁿ.
    let ball = "T = dot(y)^2/2, V = y, initial { y = 7.5 }, event hit: y = 7, on hit { dot(y) = -dot(y)/2 }";
    gives("simulate --until 2.99", ball, &[("measure n = count(hit)", json!({ "measures": { "n": 8 } }))]);
}

#[test]
fn an_action_may_leave_a_contact_but_not_pass_through_it() {
    let floor = "T = (dot(x)^2 + dot(y)^2)/2, constraint y >= 0, initial { y = 1, dot(x) = 1 }, event one: x = 1";
    gives("simulate --until 2", floor, &[("on one { y = 3 }", json!({ "state": { "y": 3 } }))]);
    let broken = json!({ "error": { "message": ".*what `one` sets breaks this constraint, by 0.5.*" } });
    table("simulate --until 2", floor, [("on one { y = -0.5 }".into(), 1, broken)]);
}
