use crate::*;

/// x = cos(2t).
const SPRING: &str = "params { m = 1, k = 4 }, T = m/2*dot(x)^2, V = k/2*x^2, initial { x = 1 }";

/// It starts as if from rest on top, and leaves the hoop at cos(theta) = 2/3.
const HOOP: &str = "params { m = 1, R = 1, g = 9.81 }
T = m/2*(dot(r)^2 + r^2*dot(theta)^2), V = m*g*r*cos(theta), constraint hoop: r >= R
initial { r = R, theta = 0.1, dot(theta) = sqrt(2*g/R*(1 - cos(0.1))) }";

#[test]
fn a_claim_is_about_all_parameters_inputs_times_and_states() {
    judges(
        &format!("{SPRING}, inputs {{ u }}, force x = u"),
        &[
            ("m*ddot(x) + k*x = u", "motion"),
            ("dot(T + V) = u*dot(x)", "motion"),
            ("ddot(x) = u - 4*x", "wrong"),
            ("m*ddot(x) = -k*x", "wrong"),
            ("abs(u) = u", "wrong"),
            ("x*cos(t) = x", "wrong"),
            ("min(t, 100) = t", "wrong"),
            ("min(x, 1000) = x", "wrong"),
            ("x = 1", "wrong"),
        ],
    );
}

#[test]
fn a_claim_is_judged_where_both_sides_are_defined() {
    judges(
        SPRING,
        &[
            ("x/x = 1", "nothing"),
            ("exp(ln(x)) = abs(x)", "nothing"),
            ("ln(x^2) = 2*ln(x)", "nothing"),
            ("sqrt(x - 50)^2 = x - 50", "nothing"),
            ("sqrt(x - 50) = 1", "wrong"),
            ("sqrt(x^2) = x", "wrong"),
            ("asin(sin(x)) = x", "wrong"),
        ],
    );
}

#[test]
fn a_verdict_says_what_it_needed() {
    judges(
        HOOP,
        &[
            ("diff(L, dot(r)) = m*dot(r)", "nothing"),
            ("diff(L, dot(r)) = 7*m*dot(r)", "constraints"),
            ("r = R", "constraints"),
            ("ddot(r) = 0", "constraints"),
            ("lambda = m*g*cos(theta) - m*R*dot(theta)^2", "motion"),
            ("lambda + lambda = 2*lambda", "nothing"),
            ("dot(r^2) = 2*r*dot(r) = 0", "constraints"),
            ("dot(T + V) = 0 = dot(r)", "motion"),
            ("given { theta = 0 }: r = r", "motion"),
            ("near { theta = 0 }: r = r", "motion"),
            ("along motion: r = r", "motion"),
            ("at hoop: r = r", "motion"),
        ],
    );
    judges(
        "coords { x, y, a }, T = dot(x)^2 + dot(y)^2 + dot(a)^2, constraint dot(y) = a*dot(x)",
        &[("ddot(y) = a*ddot(x) + dot(a)*dot(x)", "constraints"), ("y = a*x", "wrong")],
    );
}

#[test]
fn identically_uses_no_constraint_and_no_equation_of_motion() {
    judges(
        HOOP,
        &[
            ("identically: ddot(r^2) = 2*r*ddot(r) + 2*dot(r)^2", "nothing"),
            ("identically: r = R", "wrong"),
            ("identically: ddot(r) = 0", "wrong"),
            ("identically: ddot(theta) = g/r*sin(theta) - 2*dot(r)*dot(theta)/r", "wrong"),
        ],
    );
}

#[test]
fn given_narrows_the_states_and_parameters() {
    judges(
        HOOP,
        &[
            ("given { T + V = m*g*R, lambda1 = 0 }: cos(theta) = 2/3", "motion"),
            ("given { T + V = m*g*R }: cos(theta) = 2/3", "wrong"),
            ("given { g = 2*R }: ddot(theta) = 2*sin(theta)", "motion"),
            ("given { r = 2*R }: r = r", "undecided"),
        ],
    );
    judges(
        SPRING,
        &[
            ("given { x^2 = 1 }: x = 1", "wrong"),
            ("given { x*dot(x) = 0 }: x = 0", "wrong"),
            ("given { x = 0 }: dot(x) = 0", "wrong"),
            ("given { t = 0 }: cos(t) = 1", "motion"),
            ("given { x^2 = -1 }: x^4 = 1", "undecided"),
            ("given { x = 1, x = 2 }: x = 1", "undecided"),
            ("given { k = -m }: x = x", "undecided"),
            ("given { sin(x) = 2 }: x = x", "undecided"),
        ],
    );
}

#[test]
fn near_compares_to_first_order_about_a_completed_state() {
    judges(
        "params { g = 4, l = 1 }, T = l^2/2*dot(a)^2, V = -g*l*cos(a), initial { a = 1, dot(a) = 1 }",
        &[
            ("near { a = 0 }: ddot(a) = -g/l*a", "motion"),
            ("near { a = pi }: ddot(a) = g/l*(a - pi)", "motion"),
            ("near { a = 0 }: dot(a)^2 + a*dot(a) = 0", "motion"),
            ("near { a = 0 }: ddot(a) = -4*a", "wrong"),
            ("near { a = 0 }: ddot(a) = 0", "wrong"),
            ("near { a = 0 }: dot(a) = 0", "wrong"),
            ("near { a = 0 }: cos(a) = 0", "wrong"),
        ],
    );
    judges(
        "params { g = 4, l = 2 }, T = (dot(x)^2 + dot(y)^2)/2, V = g*y, constraint x^2 + y^2 = l^2",
        &[
            ("near { x = 0, y ~= -1 }: ddot(x) = -g/l*x", "motion"),
            ("near { x = 0, y ~= -1 }: y = -l", "motion"),
            ("near { x = 0, y ~= 1 }: ddot(x) = -g/l*x", "wrong"),
        ],
    );
}

#[test]
fn near_completes_its_state_as_a_start_is() {
    judges(
        "coords { x }, params { k = 4, E = 9 }, assume E > 1/2, T = dot(x)^2/2, V = k/2*x^2",
        &[
            ("near { x ~= 1, dot(x) = 1, T + V = E }: (x - sqrt((2*E - 1)/k))^2 = 0", "motion"),
            ("near { x ~= 1, dot(x) = 1, T + V = E }: (x + sqrt((2*E - 1)/k))^2 = 0", "wrong"),
            ("near { x ~= 1, dot(x) ~= 1, x + dot(x) = 5 }: (x - 1)^2 + (dot(x) - 4)^2 = 0", "motion"),
            ("near { x ~= 1.5, sin(x) = 1/2 }: (x - pi/6)^2 = 0", "motion"),
            ("near { x ~= 1, x^2 = 1e-24 }: (x - 1e-12)^2 = 0", "motion"),
            ("near { x ~= 1, x^2 = 1e24 }: (x - 1e12)^2 = 0", "motion"),
            ("near { x = 0, T = 0 }: x*dot(x) = 0", "motion"),
            ("near { x^2 = 1 }: x = x", "undecided"),
        ],
    );
    judges(
        "coords { x, y }, T = (dot(x)^2 + dot(y)^2)/2",
        &[
            ("near { x ~= 1, x + y = 4 }: (x - 4)^2 + y^2 = 0", "motion"),
            ("near { x ~= 3, y ~= 4 }: 3*x + 4*y = 5, constraint x^2 + y^2 = 1", "motion"),
            ("near { x ~= 3, y ~= 4 }: 4*x + 3*y = 24/5, constraint x^2 + y^2 = 1", "wrong"),
            ("near { x ~= 4, y ~= 2 }: (x - 1)^2 + (y - 3)^2 = 0, constraint y = 3*x, constraint 2*y = 6*x", "motion"),
            ("near { x ~= 16, y ~= 0.5 }: (x - 2)^2 + (y - 4)^2 = 0, constraint y = x^2", "motion"),
        ],
    );
}

#[test]
fn along_motion_ends_at_a_release_an_impact_a_stop_or_ten() {
    judges(HOOP, &[("along motion: r = R", "motion"), ("along motion: lambda = m*g*(3*cos(theta) - 2)", "motion")]);
    judges(
        SPRING,
        &[
            ("along motion: x = cos(2*t)", "motion"),
            ("along motion: min(t, 10) = t", "motion"),
            ("along motion: min(t, 9.99) = t", "wrong"),
            ("along motion: abs(x) = x, stop e: x = 0", "motion"),
            ("along motion: abs(x) = x, event e: x = 0", "wrong"),
            ("along motion: dot(x) = -2*sin(2*t), constraint x >= 0", "motion"),
        ],
    );
}

#[test]
fn at_judges_the_first_time_an_event_happens() {
    judges(HOOP, &[("at hoop: cos(theta) = 2/3", "motion"), ("at hoop: cos(theta) = 1/3", "wrong")]);
    judges(
        &format!("{SPRING}, event zero: x = 0, event early: t = 9.9, event late: t = 10.1"),
        &[
            ("at zero: t = pi/4", "motion"),
            ("at zero: dot(x) = 2", "wrong"),
            ("at early: x = cos(19.8)", "motion"),
            ("at late: x = x", "undecided"),
            ("at zero: x = 0, stop e: t = 0.1", "undecided"),
            ("at early: x = abs(cos(19.8)), constraint wall: x >= 0, restitution wall = 1", "motion"),
        ],
    );
}

#[test]
fn along_and_at_allow_a_share_of_the_largest_term_over_the_run() {
    for form in ["along motion", "at e"] {
        for (claim, outcome) in [
            ("0*x = 1e-20", "wrong"),
            ("x - cos(2*t) = 0.9e-7", "motion"),
            ("x - cos(2*t) = 1.1e-7", "wrong"),
            ("1e-20*x = 1e-20*cos(2*t) + 1.1e-27", "wrong"),
            ("abs(x - cos(2*t)) = 0", "motion"),
            ("1000*m = 1000.00009", "motion"),
            ("-1000*m = -1000.00009", "motion"),
            ("1000*m = 1000.00011", "wrong"),
            ("1/t^4 + x = 1/t^4 + cos(2*t) + 1.5", "wrong"),
        ] {
            judges(&format!("{SPRING}, event e: x = 0"), &[(&format!("{form}: {claim}"), outcome)]);
        }
    }
}

#[test]
fn a_chain_is_one_claim_whose_first_failing_link_is_named() {
    let rows = [
        ("x = 2*x = 3*x", 1),
        ("x = x = 2*x = x", 2),
        ("[x, 1] = [x, 1] = [x, 2]", 2),
        ("k = k = k ≈ 5", 3),
        ("along motion: 0 = max(t - 5, 0) = 1", 1),
    ];
    table(
        "check",
        SPRING,
        rows.map(|(claim, link)| {
            (format!("expect {claim}"), 1, json!({ "claims": [{ "verdict": "wrong", "link": link }] }))
        }),
    );
    judges(SPRING, &[("dot([x, m*dot(x), t]) = [dot(x), -k*x, 1]", "motion"), ("[x, x, x] = [x, x, -x]", "wrong")]);
}

#[test]
fn approximately_means_rounded_to_the_digits_given() {
    let holds = "nothing|motion";
    judges(
        SPRING,
        &[
            ("acos(2/3) ≈ 48.19°", holds),
            ("acos(2/3) ≈ 48°", holds),
            ("acos(2/3) ≈ 48.190°", holds),
            ("acos(2/3) ≈ 48.1900°", "wrong"),
            ("acos(2/3) ≈ 48.18°", "wrong"),
            ("-k/3 ≈ -1.3", holds),
            ("k/3 ≈ 1.30", "wrong"),
            ("1000*k/3 ≈ 1.3e3", holds),
            ("k/3000 ≈ 1.4e-3", "wrong"),
            ("2*k/6 = k/3 ≈ 1.33", holds),
            ("k/3 = 4/3 ≈ 1.33", "wrong"),
            ("x ≈ 1.0", "wrong"),
        ],
    );
}

#[test]
fn each_verdict_carries_its_evidence() {
    let claim = |text| ask("check", &format!("{SPRING}, expect {text}")).json["claims"][0].clone();
    assert_eq!(claim("m*ddot(x) = -k*x")["verdict"], "proved");
    let agrees = claim("along motion: x = cos(2*t) + 5e-8");
    assert!(
        fits(&agrees, &json!({ "verdict": "agrees", "gap": 5e-8 })) && agrees["points"].as_u64() > Some(1),
        "{agrees}"
    );
    let wrong = claim("4*x^2 = 4*x");
    let x = wrong["counterexample"]["x"].as_f64().unwrap();
    assert!(x * x != x && fits(&wrong, &json!({ "verdict": "wrong", "left": 4.0*x*x, "right": 4.0*x })), "{wrong}");
    let undecided = claim("at e: x = 0, event e: x = 2");
    assert!(fits(&undecided, &json!({ "verdict": "undecided", "reason": ".*10.*" })), "{undecided}");
}

#[test]
fn one_slip_is_shown_with_a_mended_line_that_holds() {
    let base = "params { m, g, k1, k2 }, T = m/2*(dot(x1)^2 + dot(x2)^2), V = k1*x1^3 + k2*x2*x1 - m*g*cos(x1)";
    for slip in [
        "-3*k1*x1^2 + k2*x2 - m*g*sin(x1)",
        "-2*k1*x1^2 - k2*x2 - m*g*sin(x1)",
        "-3*k1*x1^2 - k2*x2 - g*sin(x1)",
        "-3*k1*x1^2 - m*k2*x2 - m*g*sin(x1)",
        "-3*k1*x1^3 - k2*x2 - m*g*sin(x1)",
        "-3*k1*x1^2 - k2*x2 - m*g*cos(x1)",
        "-3*k1*x1^2 - k1*x2 - m*g*sin(x1)",
        "-3*k1*x1^2 - k2*x2 - m*g*sin(x2)",
        "-3*k1*x1^2 - m*g*sin(x1)",
        "-3*k1*x1^2 - k2*x2 - m*g*sin(x1) + k2*x1",
    ] {
        let claim = &ask("check", &format!("{base}, expect m*ddot(x1) = {slip}")).json["claims"][0];
        assert!(fits(claim, &json!({ "verdict": "wrong", "hint": ".+", "fix": ".+" })), "{slip}: {claim}");
        judges(base, &[(claim["fix"].as_str().unwrap(), "motion")]);
    }
}

#[test]
fn a_claim_is_about_large_and_small_parameters_too() {
    judges(
        SPRING,
        &[
            ("sqrt((k - 20)^2) = 20 - k", "wrong"),
            ("min(k, 8) = k", "wrong"),
            ("max(k, 0.001) = k", "wrong"),
            ("min(k, 10000) = k", "wrong"),
        ],
    );
}

#[test]
fn a_squared_root_is_judged_only_where_it_is_defined() {
    judges(SPRING, &[("sqrt(x)^2 = abs(x)", "nothing")]);
}

#[test]
fn a_claim_is_about_the_zero_of_sign_too() {
    judges(SPRING, &[("sign(x)^2 = 1", "wrong")]);
}

#[test]
fn along_motion_sees_a_gap_between_steps() {
    judges(SPRING, &[("along motion: max(x, -0.9999) = x", "wrong")]);
    judges("T = dot(x)^2/2", &[("along motion: max(0, 0.1 - abs(t - 5.3)) = 0", "wrong")]);
}
