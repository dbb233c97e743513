use crate::*;
use std::f64::consts::{FRAC_PI_2, PI, SQRT_2};

const LINE: &str = "T = dot(x)^2/2";
const PLANE: &str = "T = (dot(x)^2 + dot(y)^2)/2";
const CIRCLE: &str = "T = (dot(x)^2 + dot(y)^2)/2, constraint x^2 + y^2 = 1";
const METHODS: [&str; 4] = ["auto", "dop853", "taylor", "radau"];

fn state(x: f64, y: f64, x_dot: f64, y_dot: f64) -> Value {
    json!({ "state": { "x": x, "y": y, "x_dot": x_dot, "y_dot": y_dot } })
}

fn events(events: &[(&str, f64)]) -> Value {
    json!({ "events": events.iter().map(|(name, t)| json!({ "name": name, "t": t })).collect::<Value>() })
}

/// Runs each row with each method.
#[track_caller]
fn runs(until: f64, base: &str, rows: &[(&str, Value)]) {
    for method in METHODS {
        gives(&format!("simulate --until {until} --method {method}"), base, rows);
    }
}

/// The table that a run writes, and its exit status.
fn rows(model: &str, options: &[&str]) -> (Vec<Vec<f64>>, Option<i32>) {
    let output = common::lagrange(&common::root(), &[&["simulate", "-e", model, "--out", "-"], options].concat());
    let row = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect();
    (String::from_utf8_lossy(&output.stdout).lines().skip(1).map(row).collect(), output.status.code())
}

#[test]
fn values_left_out_are_zero_moved_as_little_as_it_takes() {
    gives(
        "eval",
        PLANE,
        &[
            ("initial { x = 1 }", state(1.0, 0.0, 0.0, 0.0)),
            ("constraint x + 2*y = 5 + 10*t", state(1.0, 2.0, 2.0, 4.0)),
            ("constraint x + 2*y = 5, initial { x = 3, dot(y) = 1 }", state(3.0, 1.0, -2.0, 1.0)),
            ("constraint (x - 3)^2 + (y - 4)^2 = 1", state(2.4, 3.2, 0.0, 0.0)),
            ("constraint y = (x - 3)^2", state(2.0, 1.0, 0.0, 0.0)),
            ("constraint dot(x) + dot(y) = 2", state(0.0, 0.0, 1.0, 1.0)),
            ("constraint x + y >= 2", state(1.0, 1.0, 0.0, 0.0)),
            ("constraint x + y >= -2", state(0.0, 0.0, 0.0, 0.0)),
        ],
    );
}

#[test]
fn a_guess_stands_in_for_zero_and_frees_its_value() {
    gives(
        "eval",
        CIRCLE,
        &[
            ("initial { x = 0.6, y ~= -1 }", state(0.6, -0.8, 0.0, 0.0)),
            ("initial { x = 0.6, y ≈ 0.01, dot(x) = 4 }", state(0.6, 0.8, 4.0, -3.0)),
            ("initial { x ~= 3, y ~= 4 }", state(0.6, 0.8, 0.0, 0.0)),
        ],
    );
    gives(
        "eval",
        PLANE,
        &[
            ("initial { y ~= -1 }", state(0.0, -1.0, 0.0, 0.0)),
            ("V = x^2, initial { x = 0, dot(x) ~= 1, T + V = 1/8 }", state(0.0, 0.0, 0.5, 0.0)),
            ("initial { x ~= -1, x^2 = 2 }", state(-SQRT_2, 0.0, 0.0, 0.0)),
        ],
    );
}

#[test]
fn a_start_with_two_solutions_asks_for_a_guess() {
    refuses(
        "eval",
        CIRCLE,
        &[("initial { x = 0.6 }", "guess"), ("", "guess"), ("initial { x = 0.6, y ~= 0 }", "guess")],
    );
    refuses("eval", LINE, &[("initial { T = 2 }", "guess"), ("initial { x^2 = 2 }", "guess")]);
}

#[test]
fn items_involve_the_state_and_positions_are_settled_first() {
    refuses(
        "eval",
        "params { k = 1 }, T = k*dot(x)^2",
        &[
            ("initial { k = 1 }", "state|coordinate"),
            ("initial { 1 = 2 }", "state|coordinate"),
            ("initial { t = 0 }", "state|coordinate"),
        ],
    );
    gives(
        "eval",
        PLANE,
        &[
            ("V = x, initial { x ~= 1, dot(x) ~= 1, T + V = 3 }", state(1.0, 0.0, 2.0, 0.0)),
            ("initial { dot(x) = 2*y, y = x + 1, x = 2 }", state(2.0, 3.0, 6.0, 0.0)),
        ],
    );
}

#[test]
fn a_start_that_breaks_a_constraint_shows_the_nearest_that_would_do() {
    gives(
        "eval",
        PLANE,
        &[
            ("constraint x = 1, initial { x = 1 + 1.9e-12 }", state(1.0, 0.0, 0.0, 0.0)),
            ("constraint x = 1e6, initial { x = 1e6 + 1.9e-6 }", state(1e6, 0.0, 0.0, 0.0)),
        ],
    );
    refuses(
        "eval",
        PLANE,
        &[
            ("constraint x = 1, initial { x = 1 + 2.1e-12 }", "x = 1"),
            ("constraint x = 1e6, initial { x = 1e6 + 2.1e-6 }", "x = 1"),
            ("constraint x^2 + y^2 = 1, initial { x = 3, y = 4 }", r"x = 0\.6.*y = 0\.8"),
            ("constraint x^2 + y^2 = 1, initial { x = 2 }", r"x = (1|0\.9999)"),
            ("constraint x = y, initial { dot(x) = 1, dot(y) = 3 }", r"dot\(x\) = 2.*dot\(y\) = 2"),
            ("constraint x >= 3, initial { x = 1 }", "x = 3"),
            ("V = x, initial { x = 3, dot(x) ~= 1, T + V = 2 }", "nearest"),
            ("initial { x = 1, y = 1, x + y = 3 }", r"x = 1\.5.*y = 1\.5"),
            ("initial { x ~= 1, x^2 = -1 }", "no solution"),
        ],
    );
}

#[test]
fn constraints_stay_met_to_rounding_between_steps_at_any_tolerance() {
    for method in METHODS {
        for tolerance in ["0.1", "1e-4"] {
            let model = format!("{CIRCLE}, V = 10*y, initial {{ x = 1, y = 0 }}");
            let (rows, status) = rows(&model, &["--every", "0.03125", "--tol", tolerance, "--method", method]);
            assert_eq!((rows.len(), status), (321, Some(0)), "{method} {tolerance}");
            for row in rows {
                let [_, x, y, u, v, ..] = row[..] else { panic!("{row:?}") };
                assert!(
                    (x.hypot(y) - 1.0).abs() < 1e-14 && (x * u + y * v).abs() < 1e-13,
                    "{method} {tolerance}: {row:?}"
                );
            }
        }
    }
}

#[test]
fn redundant_constraints_give_least_norm_multipliers_and_a_warning() {
    for (constraints, multipliers) in
        [("constraint y = 0, constraint 3*y = 0", [1, 3]), ("constraint y = 0, constraint dot(y) = 0", [5, 5])]
    {
        let answer = ask("simulate --until 2", &format!("{PLANE}, V = 10*y - x, {constraints}"));
        assert!(
            fits(&answer.json, &json!({ "state": { "x": 2, "y": 0 }, "multipliers": multipliers })),
            "{}",
            answer.json
        );
        assert!(answer.stderr.contains("warning"), "{constraints}");
    }
}

#[test]
fn a_run_stays_on_its_branch_where_constraints_lose_rank() {
    runs(
        2.0,
        PLANE,
        &[
            ("constraint x^2 = y^2, initial { x = -1, y = -1, dot(x) = 1 }", state(1.0, 1.0, 1.0, 1.0)),
            ("constraint x*y = 0, initial { x = -1, y = 0, dot(x) = 1 }, V = y", state(1.0, 0.0, 1.0, 0.0)),
        ],
    );
}

fn zeros_on_the_diagonal(method: &str) {
    gives(
        &format!("simulate --until 2 --method {method}"),
        "",
        &[("L = dot(x)*dot(y) + x + 2*y", state(4.0, 2.0, 4.0, 2.0))],
    );
}

#[test]
fn taylors_method_says_that_it_cannot_pivot() {
    let error = json!({ "error": { "message": ".*cannot pivot.*" } });
    table("simulate --method taylor", "", [("L = dot(x)*dot(y) + x + 2*y".into(), 1, error)]);
}

#[test]
fn the_mass_matrix_need_only_be_regular_on_the_constraints() {
    runs(
        2.0,
        "coords { x, y }",
        &[
            ("T = dot(x)^2/2, V = y, constraint y = 2*x", state(-4.0, -8.0, -4.0, -8.0)),
            ("L = (dot(x)^2 - dot(y)^2)/2 + x + y", state(2.0, -2.0, 2.0, -2.0)),
            (
                "T = (1e12*dot(x)^2 + 1e-12*(dot(y) - dot(x))^2)/2, V = 1e12*x + 1e-12*(y - x)",
                state(-2.0, -4.0, -2.0, -4.0),
            ),
        ],
    );
    for method in ["auto", "dop853", "radau"] {
        zeros_on_the_diagonal(method);
    }
    for model in
        ["coords { x, knot }, T = dot(x)^2, V = knot^2", "coords { x, y, knot }, T = dot(x)^2, constraint x = y"]
    {
        let answer = ask("simulate", model);
        let message = answer.json["error"]["message"].as_str().unwrap();
        assert!(["knot", "mass matrix", "singular"].iter().all(|word| message.contains(word)), "{message}");
    }
}

#[test]
fn a_constraint_that_starts_on_its_boundary_is_held_unless_it_is_left() {
    let end = |x: f64, multiplier: f64| json!({ "state": { "x": x }, "multipliers": [multiplier], "events": [] });
    runs(
        1.0,
        &format!("{LINE}, constraint floor: x >= 0"),
        &[
            ("V = 2*x", end(0.0, 2.0)),
            ("V = -2*x", end(1.0, 0.0)),
            ("V = 2*x, initial { dot(x) = 3 }", end(2.0, 0.0)),
            ("force x = -t", end(0.0, 1.0)),
        ],
    );
}

#[test]
fn a_held_constraint_is_released_when_its_multiplier_would_turn_negative() {
    let released =
        json!({ "events": [{ "name": "floor", "kind": "release", "t": 1 }], "state": { "x": 8 }, "multipliers": [0] });
    let touched = json!({ "events": [], "state": { "x": 0 }, "multipliers": [4] });
    runs(
        3.0,
        &format!("{LINE}, constraint floor: x >= 0"),
        &[("force x = 6*(t - 1)", released), ("force x = -(t - 1)^2", touched)],
    );
}

#[test]
fn an_impact_reverses_the_approach_and_keeps_two_sided_constraints() {
    let impact = |x_dot: f64, y_dot: f64| json!({ "events": [{ "name": "wall", "kind": "impact", "t": 1, "state": { "x_dot": x_dot, "y_dot": y_dot } }] });
    runs(
        2.0,
        &format!("{PLANE}, params {{ e = 0.25 }}, initial {{ dot(x) = 1 }}"),
        &[
            ("constraint wall: x <= 1", impact(0.0, 0.0)),
            ("constraint wall: x <= 1, restitution wall = 2*e", impact(-0.5, 0.0)),
            ("constraint wall: x + y <= 1, restitution wall = 1", impact(0.0, -1.0)),
            ("constraint wall: x <= 2 - t, restitution wall = 1/2", impact(-2.0, 0.0)),
            ("constraint wall: x <= 1, restitution wall = 1/2, constraint y = 2*x", impact(-0.5, -1.0)),
            ("constraint wall: x <= 1, restitution wall = 1/2, constraint dot(y) = 2*dot(x)", impact(-0.5, -1.0)),
        ],
    );
}

#[test]
fn impacts_at_one_instant_are_resolved_together_and_none_pulls() {
    runs(
        2.0,
        PLANE,
        &[
            (
                "constraint a: x + 2*y >= 0, constraint b: 2*y - x >= 0
                restitution a = 1/2, restitution b = 1/2, initial { y = 1, dot(y) = -1 }",
                state(0.0, 0.5, 0.0, 0.5),
            ),
            // To stop at both walls, the second would have to pull.
            (
                "constraint x <= 1, constraint x - y <= 1, initial { y = -1, dot(y) = 1, x = -1, dot(x) = 2 }",
                state(1.0, 1.0, 0.0, 1.0),
            ),
            ("constraint y >= 0, constraint y >= x - 1, initial { dot(x) = 1 }", state(1.5, 0.5, 0.5, 0.5)),
        ],
    );
}

#[test]
fn ever_smaller_bounces_end_in_being_held() {
    // The bounces end at t = (1 + e)/(1 - e).
    let base = format!("{LINE}, V = 2*x, constraint floor: x >= 0, initial {{ x = 1 }}");
    for (e, until) in [(0.5, 3.001), (0.9, 19.001)] {
        runs(
            until,
            &base,
            &[(&format!("restitution floor = {e}"), json!({ "state": { "x": 0, "x_dot": 0 }, "multipliers": [2] }))],
        );
    }
}

#[test]
fn events_are_found_within_a_step_but_not_at_the_start() {
    let waves: Vec<_> = (1..=31).map(|n| ("e", f64::from(n) * PI / 50.0)).collect();
    runs(
        2.0,
        &format!("{LINE}, initial {{ dot(x) = 1 }}"),
        &[
            ("event e: (x - 1.3)^2 = 1e-8", events(&[("e", 1.2999), ("e", 1.3001)])),
            ("event e: (x - 1.3)*(x - 1.301)*(x - 1.302) = 0", events(&[("e", 1.3), ("e", 1.301), ("e", 1.302)])),
            ("event e: sin(50*x) = 0", events(&waves)),
            ("event e: exp(-((x - 1.3)/0.05)^2) = exp(-1)", events(&[("e", 1.25), ("e", 1.35)])),
            ("stop e: x = 0", events(&[])),
            ("event e: x*(x - 0.001) = 0", events(&[("e", 0.001)])),
        ],
    );
}

#[test]
fn events_at_one_instant_are_all_recorded_and_the_stop_is_last() {
    let want = json!({ "t": 1, "state": { "x": 1 }, "events": [{ "name": "a|b" }, { "name": "a|b" }, { "name": "end", "kind": "stop" }] });
    runs(
        2.0,
        &format!("{LINE}, V = -2*x, stop end: x = 1, event a: t = 1"),
        &[
            ("event b: dot(x) = 2", want.clone()),
            ("event b: x^3 = 1", want.clone()),
            ("constraint b: x <= 1, restitution b = 1", want),
        ],
    );
}

#[test]
fn a_jump_or_a_pole_is_no_crossing() {
    runs(
        4.0,
        &format!("{LINE}, initial {{ dot(x) = 1 }}"),
        &[
            ("event e: sign(x - 1) = 0", events(&[])),
            ("event e: x - 1 + sign(x - 1)/1000 = 0", events(&[])),
            ("event e: 1/(x - 1) = 0", events(&[])),
            ("event e: tan(x) = 0", events(&[("e", PI)])),
            ("event e: atan2(sin(x), cos(x)) = 1", events(&[("e", 1.0)])),
            ("event e: cot(x + 1) = 0", events(&[("e", FRAC_PI_2 - 1.0), ("e", 3.0 * FRAC_PI_2 - 1.0)])),
            ("event e: dot(x) = 0, constraint wall: x <= 1, restitution wall = 1", events(&[("wall", 1.0)])),
        ],
    );
}

#[test]
fn a_short_pulse_is_felt_and_not_listed() {
    let kicked = json!({ "state": { "x": 5, "x_dot": 1 }, "events": [] });
    let pulses = [
        "force x = max(0, 1000 - 1e6*abs(t - 5))",
        "force x = -min(0, 7.5e8*((t - 5)^2 - 1e-6))",
        "force x = 250*(sign(t - 4.999) - sign(t - 5.001))",
        "force x = 5e5*(abs(t - 4.999) - 2*abs(t - 5) + abs(t - 5.001))",
    ];
    runs(10.0, LINE, &pulses.map(|pulse| (pulse, kicked.clone())));
}

#[test]
fn dry_friction_sticks_or_ends_the_run_with_that_reason() {
    for friction in ["force x = -sign(dot(x))", "dissipation = abs(dot(x))", "dissipation = norm([dot(x), dot(y)])"] {
        let answer = ask("simulate --until 3", &format!("{PLANE}, {friction}, initial {{ dot(x) = 2 }}"));
        let ended = json!({ "state": { "x": 2 }, "error": { "message": ".*stick.*" } });
        let want = if answer.status == Some(0) { state(2.0, 0.0, 0.0, 0.0) } else { ended };
        assert!(fits(&answer.json, &want), "{friction}: {}", answer.json);
    }
}

#[test]
fn derivatives_that_exist_are_computed() {
    let base = format!("{PLANE}, params {{ n = 2.5 }}, let p = [x, y], let v = dot(p)");
    let slope = |k: f64| json!({ "A": [[0, 0, 1, 0], [0, 0, 0, 1], [k, 0, 0, 0], [0, k, 0, 0]] });
    gives(
        "linearize",
        &base,
        &[
            ("force at p = -norm(v)*v", slope(0.0)),
            ("dissipation = norm(v)^3", slope(0.0)),
            ("V = norm(p)^2", slope(-2.0)),
            ("V = norm(p)^3", slope(0.0)),
            ("V = max(x - 1, 0)^n", slope(0.0)),
            ("V = max(x - 1, 0)^1.5", slope(0.0)),
            ("V = max(x - 1, 0)^(n - 2)", slope(0.0)),
        ],
    );
    gives(
        "simulate --until 1",
        &base,
        &[("V = x, force at p = -norm(v)*v", state(-1.0_f64.cosh().ln(), 0.0, -1.0_f64.tanh(), 0.0))],
    );
}

#[test]
fn a_run_that_cannot_go_on_gives_time_state_and_cause_and_keeps_its_rows() {
    // Until t = 1, x = t.
    for (model, cause) in [
        ("T = (dot(x)^2 + dot(y)^2)/2, force y = sqrt(1 - t)", "finite|number|defined"),
        ("T = (dot(x)^2 + dot(y)^2)/2, force y = 1/(1 - x)^3", "infinity|singular|finite"),
        ("T = (dot(x)^2 + (1 - t)*dot(y)^2)/2, force y = 1", "infinity|singular|finite"),
    ] {
        let model = format!("{model}, initial {{ dot(x) = 1 }}");
        let message = format!(r".*t = (1|0\.9999).*x = (1|0\.9999).*({cause}).*");
        table("simulate", &model, [(String::new(), 1, json!({ "error": { "message": message } }))]);
        let (rows, status) = rows(&model, &["--every", "0.25"]);
        assert!(status == Some(1) && rows.len() >= 4 && (rows[3][1] - 0.75).abs() < 1e-9, "{model}: {rows:?}");
    }
}

#[test]
fn second_derivatives_that_exist_at_the_origin_are_computed() {
    let spring = json!({ "A": [[0, 0, 1, 0], [0, 0, 0, 1], [-2, 0, 0, 0], [0, -2, 0, 0]] });
    let potentials = ["V = norm([x, y])^n", "V = abs(x)^n + abs(y)^n", "V = -2*cos(norm([x, y]))"];
    gives("linearize", &format!("{PLANE}, params {{ n = 2 }}"), &potentials.map(|text| (text, spring.clone())));
}

#[test]
fn a_short_pulse_in_an_event_is_found() {
    let crossings = events(&[("e", 5.15), ("e", 5.45)]);
    runs(
        10.0,
        &format!("{LINE}, initial {{ dot(x) = 1 }}"),
        &[("event e: max(0, 0.3 - abs(x - 5.3)) = 0.15", crossings)],
    );
}

#[test]
fn two_nearest_starts_beside_a_farther_one_ask_for_a_guess() {
    // The nearest points are (±√1.5, 0.5) and (-1/8, ±√55/8), not (0, 2) and (-2, 0).
    refuses("eval", PLANE, &[("constraint y = 2 - x^2", "guess"), ("constraint (x - 1)^2/9 + y^2 = 1", "guess")]);
}

#[test]
fn a_true_item_must_involve_the_state_too() {
    refuses("eval", LINE, &[("initial { 1 = 1 }", "state|coordinate")]);
}
