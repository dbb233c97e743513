//! Solutions in closed form, normal frequencies and series, against those of the textbooks.

use crate::verdicts::{HOLDS, verdicts};
use crate::*;

const PAIR: &str = "coords { x1, x2 }, params { m = 1, k = 4, K = 6 }
    T = m/2*(dot(x1)^2 + dot(x2)^2), V = k/2*(x1^2 + x2^2) + K/2*(x1 - x2)^2
    let q1 = x1 + x2, let q2 = x1 - x2, let w1 = sqrt(k/m), let w2 = sqrt((k + 2*K)/m)";
const PENDULUM: &str = "params { m = 1, l = 2, g = 8 }, T = m/2*(dot(x)^2 + dot(y)^2), V = m*g*y
    constraint x^2 + y^2 = l^2, let w = sqrt(g/l)";
const ORBIT: &str = "coords { r, phi }, params { m = 1, k = 2, R = 1 }, assume r > 0
    T = m/2*(dot(r)^2 + r^2*dot(phi)^2), V = -k/r, let w = sqrt(k/(m*R^3))";

/// Each claim is wrong, with a note that fits the pattern.
#[track_caller]
fn notes(base: &str, rows: &[(&str, &str)]) {
    let row = |(claim, note): &(&str, &str)| {
        (format!("expect {claim}"), 1, json!({ "claims": [{ "verdict": "wrong", "note": note }] }))
    };
    table("check", base, rows.iter().map(row));
}

#[test]
fn a_written_order_compares_all_terms_up_to_it() {
    let model = "T = dot(x)^2/2, V = 1 - cos(x)";
    verdicts(
        model,
        &[
            ("near { x = 0 } order 0: V = x", HOLDS),
            ("near { x = 0 } order 1: V = 0", HOLDS),
            ("near { x = 0 } order 5: V = x^2/2 - x^4/24", HOLDS),
            ("near { x = 0 } order 4: ddot(x) = -x + x^3/6", HOLDS),
        ],
    );
    notes(model, &[("near { x = 0 } order 7: V = x^2/2 - x^4/24", ".* in order 6")]);
    refuses(
        "check",
        model,
        &[
            ("expect near { x = 0 } order 1.5: V = 0", "a whole number"),
            ("expect near { x = 0 } order 21: V = 0", "limit of 20"),
            ("expect near { x = 0 } order 2 solution: x = 0", "takes no `order`"),
        ],
    );
}

#[test]
fn a_solution_gives_its_coordinates_in_any_way_that_determines_them() {
    verdicts(
        PAIR,
        &[
            ("solution: x1 = x2 = A*cos(w1*t + d)", "proved"),
            ("solution: { x1 = -x2, x2(t) = A*cos(w2*t) }", "proved"),
            ("solution: [x1, x2] = A*[1, -1]*cos(w2*t)", "proved"),
            ("solution: { q1 = A*cos(w1*t), q2 = B*sin(w2*t) }", "proved"),
            ("solution: { q1 = A*cos(w2*t), q2 = B*sin(w1*t) }", "wrong"),
            (r"solution: $x_1 = A(\cos w_1 t + \cos w_2 t), \quad x_2 = A(\cos w_1 t - \cos w_2 t)$", "proved"),
            ("solution: { x1 = A*cos(w2*t), x2 = ±x1 }", "proved"),
        ],
    );
}

#[test]
fn undeclared_names_are_arbitrary_and_local() {
    verdicts(
        PAIR,
        &[
            ("solution: x1 = x2 = A*cos(u*t)", "wrong"),
            ("given { u^2 = k/m } solution: x1 = x2 = A*cos(u*t)", "proved"),
            ("solution: { x1 = x2 = A*cos(u*t), u^2 = k/m }", "proved"),
            ("solution: { x1 = x2 = A*cos(u*t), u^2 = K/m }", "wrong"),
            ("solution: { x1 = A*cos(w1*t), x2 = abs(A)*cos(w1*t) }", "wrong"),
            ("solution: { x1 = x2 = sqrt(E/k)*sin(w1*t), T + V = E }", HOLDS),
        ],
    );
    let later = "expect solution: x1 = x2 = A*cos(w1*t)\nexpect A = A";
    refuses("check", PAIR, &[(later, "unknown name `A`")]);
    gives("eval", PAIR, &[("expect solution: x1 = x2 = A*cos(w1*t)", json!({ "energy": 0.0 }))]);
}

#[test]
fn a_solution_meets_the_constraints_with_some_multipliers() {
    verdicts(
        PENDULUM,
        &[
            ("solution: { x = 2*l*tanh(w*t)/cosh(w*t), y = l*(2*tanh(w*t)^2 - 1) }", HOLDS),
            ("solution: { x = 0, y = -l, lambda = -m*g/(2*l) }", HOLDS),
            ("near { x = 0, y ~= -1 } solution: { x = A*cos(w*t), y = -l, p_x = -m*w*A*sin(w*t) }", HOLDS),
        ],
    );
    notes(
        PENDULUM,
        &[
            ("solution: { x = 0, y = 0 }", ".*not obey the constraint"),
            ("solution: { x = l*sin(w*t), y = -l*cos(w*t) }", ".*equation of motion for `x`"),
            ("solution: { x = 0, y = -l, lambda = m*g/(2*l) }", ".*`lambda` has another value.*"),
            ("near { x = 0, y = -l } solution: { x = A*cos(2*w*t), y = -l }", ".*equation of motion for `x`"),
        ],
    );
    verdicts(
        "params { g = 8 }, T = dot(y)^2/2, V = g*y, constraint y >= 0",
        &[
            ("solution: y = h - g*t^2/2", HOLDS),
            ("solution: y = h - g*t^2", "wrong"),
            ("solution: { y = 0, lambda = g }", HOLDS),
        ],
    );
}

#[test]
fn a_solution_may_have_inputs_states_and_another_variable() {
    verdicts(
        "params { c = 0.2, F = 1 }, inputs { u }, T = dot(x)^2/2, V = x^2/2, force x = u - c*dot(x)",
        &[("solution: x = 0", "wrong"), ("given { u = F*cos(t) } solution: x = F/c*sin(t)", HOLDS)],
    );
    let motor = "states { i, W }, T = dot(x)^2/2, force x = i, rate i = -4*dot(x), rate W = i*dot(x)";
    verdicts(motor, &[("solution: { x = sin(2*t), i = -4*x }", HOLDS), ("frequencies { x = 0 }: 2", HOLDS)]);
    notes(motor, &[("solution: { x = sin(t), i = -x }", ".*the rate of `i`")]);
    refuses("check", motor, &[("expect solution: x = sin(2*t)", "does not give `i`")]);
    verdicts(
        "independent x, assume y > 0, L = y*sqrt(1 + y'^2)",
        &[("solution: y(x) = a*cosh((x - b)/a)", HOLDS), ("solution: y = a*cosh(x/a) + c", "wrong")],
    );
}

#[test]
fn a_conserved_name_in_a_solution_is_a_constant_that_the_motion_must_give() {
    let model = "params { m = 1, k = 4 }, T = m/2*dot(x)^2, V = k/2*x^2, let w = sqrt(k/m)
        conserved E = T + V, conserved a = sqrt(2*E/k)";
    let rows = [("sqrt(2*E/k)", HOLDS), ("sqrt(E/k)", "wrong"), ("a", HOLDS), ("sqrt(2*H/k)", HOLDS)];
    let row = |(amplitude, verdict): (&str, &str)| {
        let want = json!({ "claims": [{}, {}, { "verdict": verdict }] });
        (format!("expect solution: x = {amplitude}*sin(w*t)"), i32::from(verdict == "wrong"), want)
    };
    table("check", model, rows.map(row));
}

#[test]
fn a_hamiltonian_needs_no_momenta_in_its_solutions() {
    let motion = "x = c/F*sqrt(m^2*c^2 + F^2*t^2)";
    verdicts(
        "params { m = 1, c = 2, F = 3 }, H = c*sqrt(p_x^2 + m^2*c^2) - F*x",
        &[
            (&format!("solution: {motion}"), HOLDS),
            (&format!("solution: {{ {motion}, p(t) = F*t }}"), HOLDS),
            (&format!("solution: {{ {motion}, p(t) = -F*t }}"), "wrong"),
            ("solution: x = F*t^2/(2*m)", "wrong"),
        ],
    );
    verdicts(
        "params { m = 1, c = 2, k = 3 }, H = c*sqrt(p_x^2 + m^2*c^2) + k/2*x^2",
        &[("frequencies { x = 0 }: sqrt(k/m)", HOLDS), ("frequencies { x = 0 }: [0, sqrt(k/m)]", "wrong")],
    );
}

#[test]
fn a_solution_with_two_signs_is_wrong_only_where_both_fail() {
    verdicts(
        "params { k = 4, W = 3 }, T = dot(x)^2/2, V = k/2*x^2, force x = cos(W*t)",
        &[("solution: x = ±cos(W*t)/k", "wrong"), ("solution: x = ±cos(W*t)/abs(k - W^2)", "undecided")],
    );
}

#[test]
fn a_corner_or_a_second_order_is_not_confirmed() {
    verdicts("T = dot(x)^2/2", &[("solution: x = abs(t - 1)", "undecided")]);
    verdicts(
        "T = dot(x)^2/2, V = 1 - cos(x)",
        &[("near { x = 0 } solution: { x = A*cos(t), T + V = A^2/2 }", "undecided")],
    );
}

#[test]
fn frequencies_are_those_of_the_linearized_motion() {
    verdicts(
        "params { l = 1, g = 9.81 }, T = l^2*(dot(a)^2 + dot(b)^2/2 + dot(a)*dot(b)*cos(a - b)), V = -g*l*(2*cos(a) + cos(b))",
        &[
            ("frequencies { a = 0 }: sqrt((2 ± sqrt(2))*g/l)", HOLDS),
            ("frequencies { a = 0 }: [0.7653668647*sqrt(g/l), sqrt((2 + sqrt(2))*g/l)]", "wrong"),
            ("frequencies { a = 0 }: [0, sqrt((2 ± sqrt(2))*g/l)]", "wrong"),
        ],
    );
    // A sleeping top, which is stable only if it is fast.
    verdicts(
        "params { s = 30, G = 3 }, L = (dot(x)^2 + dot(y)^2)/2 + s*(x*dot(y) - y*dot(x)) + G/2*(x^2 + y^2)",
        &[
            ("frequencies { x = 0 }: s ± sqrt(s^2 - G)", HOLDS),
            ("frequencies { x = 0 }: s ± sqrt(abs(s^2 - G))", "wrong"),
        ],
    );
    verdicts(PENDULUM, &[("frequencies { x = 0, y ~= -1 }: w", HOLDS)]);
    verdicts("T = dot(x)^2/2, V = x^2/2, dissipation = dot(x)^2/10", &[("frequencies { x = 0 }: 1", "undecided")]);
    verdicts("T = dot(x)^2/2, V = abs(x)", &[("frequencies { x = 0 }: 0", "undecided")]);
}

#[test]
fn a_steady_motion_has_frequencies_and_small_solutions() {
    verdicts(
        ORBIT,
        &[
            ("frequencies { r = R, dot(phi) = w }: w", HOLDS),
            ("frequencies { r = R, dot(phi) = w }: sqrt(3)*w", "wrong"),
            ("near { r = R, dot(phi) = w } solution: { r = R - R*s*cos(w*t), phi = w*t + 2*s*sin(w*t) }", HOLDS),
            ("near { r = R, dot(phi) = w } solution: { r = R - R*s*cos(w*t), phi = w*t }", "wrong"),
        ],
    );
}

#[test]
fn wrong_frequencies_say_what_is_so() {
    notes(PAIR, &[("frequencies { x1 = 0 }: [w1, w1]", "the frequencies there are 2, 4")]);
    notes(
        PENDULUM,
        &[
            ("frequencies { x = 0, y = l }: w", ".*unstable"),
            ("frequencies { x = 0, y = l }: sqrt(-g/l)", ".*unstable"),
            ("frequencies { x = l, y = 0 }: w", ".*no equilibrium"),
        ],
    );
}

#[test]
fn the_new_forms_are_shown_as_they_were_read() {
    let rows = [
        ("expect near {x1=0} order 3: x1 = x1", r"expect near \{ x1 = 0 \} order 3: x1 = x1"),
        ("expect given {k=1} solution: {x1 = x2 = 0}", r"expect given \{ k = 1 \} solution: \{ x1 = x2, x2 = 0 \}"),
        ("expect frequencies {x1=0}: [w1,w2]", r"expect frequencies \{ x1 = 0 \}: \[w1, w2\]"),
    ];
    gives("check --show", PAIR, &rows.map(|(claim, read)| (claim, json!({ "claims": [{ "read": read }] }))));
}

#[test]
fn the_new_words_stay_names() {
    let model = "params { solution = 1, frequencies = 2, order = 3 }, T = solution*dot(x)^2/2, V = order*x^2/2";
    verdicts(
        model,
        &[
            ("solution*ddot(x) = -order*x", "proved"),
            ("frequencies = frequencies", "proved"),
            ("near { x = 0 }: order*x = -solution*ddot(x)", HOLDS),
        ],
    );
}

#[test]
fn what_is_no_solution_or_frequency_is_refused() {
    refuses(
        "check",
        PAIR,
        &[
            ("expect solution: q1 = 0", "does not give `x2`"),
            ("expect solution: { x1 = dot(x1)*t, x2 = 0 }", "does not give `x1`"),
            ("expect solution: { }", "each coordinate"),
            ("expect solution: x1 = x2 = A*exp(i*w1*t)", "no complex numbers"),
            ("expect solution: x1 = x2 = A*e^(-i*w1*t)", "no complex numbers"),
            ("expect solution: x1 = x2 >= 0", "given with `=`"),
            ("expect along motion solution: x1 = x2 = 0", "can stand before `solution`"),
            ("expect frequencies { x1 = 0 }: w1 = 2", "no equation"),
            ("expect frequencies { x1 = 0 }: w1*t", "cannot depend on the time"),
            ("expect frequencies { x1 = 0 }: u", "unknown name `u`"),
        ],
    );
}
