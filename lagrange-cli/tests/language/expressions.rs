use crate::*;
use std::f64::consts::{E, FRAC_PI_2, FRAC_PI_4, FRAC_PI_6, LN_2, PI};

/// At the start, x = 2, its velocity is 3 and its acceleration -10.
const SPRING: &str = "params { k = 5 }, T = dot(x)^2/2, V = k/2*x^2, initial { x = 2, dot(x) = 3 }";

#[test]
fn operators_bind_as_in_mathematics() {
    values(
        SPRING,
        &[
            ("1 + 2*x^3", 17.0),
            ("-x^2", -4.0),
            ("-x**2", -4.0),
            ("-2^2", -4.0),
            ("(-x)^2", 4.0),
            ("x^3^2", 512.0),
            ("x**3**2", 512.0),
            ("x^-1", 0.5),
            ("x^-x^2", 0.0625),
            ("8/x/2", 2.0),
            ("8 - x - 1", 5.0),
            ("3*-x", -6.0),
            ("[1 + x]*2", 6.0),
        ],
    );
}

#[test]
fn pi_degrees_and_time() {
    values(
        SPRING,
        &[
            ("pi", PI),
            ("30°", FRAC_PI_6),
            ("deg(30)", FRAC_PI_6),
            ("deg(45*x)", FRAC_PI_2),
            ("-22.5°*x", -FRAC_PI_4),
            ("sin 30°", 0.5),
        ],
    );
    gives("eval --at t=4", SPRING, &[("output o = t^2", json!({ "outputs": { "o": 16 } }))]);
}

#[test]
fn each_function_has_its_value_and_slope() {
    let x = 0.3_f64;
    let (sin, cos, root) = (x.sin(), x.cos(), (1.0 - x * x).sqrt());
    let rows = [
        ("sin(x)", sin, cos),
        ("cos(x)", cos, -sin),
        ("tan(x)", sin / cos, cos.powi(-2)),
        ("cot(x)", cos / sin, -sin.powi(-2)),
        ("sec(x)", 1.0 / cos, sin / cos / cos),
        ("csc(x)", 1.0 / sin, -cos / sin / sin),
        ("asin(x)", x.asin(), 1.0 / root),
        ("arcsin(x)", x.asin(), 1.0 / root),
        ("acos(x)", x.acos(), -1.0 / root),
        ("arccos(x)", x.acos(), -1.0 / root),
        ("atan(x)", x.atan(), 1.0 / 1.09),
        ("arctan(x)", x.atan(), 1.0 / 1.09),
        ("atan2(x, -1)", PI - x.atan(), -1.0 / 1.09),
        ("arctan2(x, -1)", PI - x.atan(), -1.0 / 1.09),
        ("sinh(x)", x.sinh(), x.cosh()),
        ("cosh(x)", x.cosh(), x.sinh()),
        ("tanh(x)", x.tanh(), x.cosh().powi(-2)),
        ("exp(x)", x.exp(), x.exp()),
        ("ln(x)", x.ln(), 1.0 / x),
        ("log(x)", x.ln(), 1.0 / x),
        ("sqrt(x)", x.sqrt(), 0.5 / x.sqrt()),
        ("abs(x - 1)", 0.7, -1.0),
        ("sign(x - 1)", -1.0, 0.0),
        ("min(x, 1)", x, 1.0),
        ("max(x, 1)", 1.0, 0.0),
        ("2^x", x.exp2(), LN_2 * x.exp2()),
    ];
    let row = |(call, value, slope): (&str, f64, f64)| {
        (format!("output o = {call}, V = o"), 0, json!({ "outputs": { "o": value }, "accelerations": { "x": -slope } }))
    };
    table("eval", "T = dot(x)^2/2, initial { x = 0.3 }", rows.map(row));
}

#[test]
fn numbers_are_exact() {
    judges(
        SPRING,
        &[
            ("1/2 = 0.5 = 5e-1 = 50E-2", "nothing"),
            ("0.1 + 0.2 = 0.3", "nothing"),
            ("1e30 + 1 - 1e30 = 1", "nothing"),
            ("1/3 = 0.33333333333333333333", "wrong"),
            ("9007199254740993 = 9007199254740992", "wrong"),
        ],
    );
    values(SPRING, &[("(0.1 + 0.2 - 0.3)*1e20", 0.0)]);
}

#[test]
fn dot_is_total_and_diff_is_partial() {
    values(
        SPRING,
        &[
            ("dot(x^2 + t)", 13.0),
            ("ddot(x^2 + t^2)", -20.0),
            ("dot(dot(x))", -10.0),
            ("dot(k)", 0.0),
            ("dot([x^2, t]).x", 12.0),
            ("diff(x^2*dot(x), x)", 12.0),
            ("diff(x*dot(x)^2, dot(x))", 12.0),
            ("diff(V, k)", 2.0),
            ("diff(sin(k*t), t)", 5.0),
            ("diff(diff(V, x), x)", 5.0),
        ],
    );
}

#[test]
fn a_coordinate_may_be_written_as_a_function_of_time() {
    values(
        SPRING,
        &[
            ("x(t)", 2.0),
            ("x(t)^2", 4.0),
            ("diff(x, t)", 3.0),
            ("diff(x(t), t)", 3.0),
            ("dot(x(t))", 3.0),
            ("diff(T, diff(x, t))", 3.0),
        ],
    );
    accelerates("", &[("T = diff(x(t), t)^2/2, V = 3*x(t)", -3.0)]);
}

#[test]
fn doubtful_functions_of_time_are_refused() {
    refuses(
        "eval",
        SPRING,
        &[
            ("force x = x(0)", "ambiguous"),
            ("force x = k(t)", "ambiguous"),
            ("expect x(0) = 0", "ambiguous"),
            ("force x = diff(x*t, t)", "ambiguous"),
            ("output o = diff(V, t)", "ambiguous"),
            ("let s = 2*x, force x = diff(s, t)", "ambiguous"),
            ("force x = ∂V/∂t", "ambiguous"),
        ],
    );
    refuses("derive", "T = dot(x)^2", &[("V = l*x + l(t)", "ambiguous")]);
}

#[test]
fn in_a_claim_diff_by_time_is_partial_and_a_mix_up_is_pointed_out() {
    judges(
        SPRING,
        &[("diff(x*t, t) = x", "nothing"), ("diff(L, t) = 0", "nothing"), ("diff(x, t) = dot(x)", "nothing")],
    );
    let hinted = json!({ "claims": [{ "verdict": "wrong", "hint": r".*dot\(.*" }] });
    let claims = ["diff(x^2, t) = 2*x*dot(x)", "diff(k*dot(x), t) = -k^2*x", "∂V/∂t = k*x*dot(x)"];
    table("check", SPRING, claims.map(|claim| (format!("expect {claim}"), 1, hinted.clone())));
}

#[test]
fn vectors() {
    values(
        &format!("{SPRING}, let u = [1, x, 2], let v = [3, 0, 4]"),
        &[
            ("(u + v).x", 4.0),
            ("(u - v).z", -2.0),
            ("(-u).y", -2.0),
            ("(k*u*2/4).y", 5.0),
            ("dot(u, v)", 11.0),
            ("cross(u, v).x", 8.0),
            ("cross(u, v).y", 2.0),
            ("cross(u, v).z", -6.0),
            ("cross([1, x], [3, 4])", -2.0),
            ("norm(u)", 3.0),
            ("v^2", 25.0),
            ("v²", 25.0),
            ("u.y^3", 8.0),
            ("dot(u)^2", 9.0),
            ("dot(u.y)", 3.0),
        ],
    );
}

#[test]
fn matrices_are_rows_and_rotations_are_right_handed() {
    values(
        &format!("{SPRING}, let A = [[1, 2], [3, 4]], let B = [[0, 1], [0, 0]], let v = [1, 2, 3]"),
        &[
            ("(A*[1, 0]).y", 3.0),
            ("(transpose(A)*[1, 0]).y", 2.0),
            ("(A*B*[0, 1]).y", 3.0),
            ("(B*A*[0, 1]).x", 4.0),
            ("([[1, 2, 3], [4, 5, 6]]*v).y", 32.0),
            ("(diag(4, 5, x)*v).z", 6.0),
            ("(rot_x(90°)*v).z", 2.0),
            ("(rot_x(90°)*v).y", -3.0),
            ("(rot_y(90°)*v).x", 3.0),
            ("(rot_y(90°)*v).z", -1.0),
            ("(rot_z(90°)*v).y", 1.0),
            ("(rot_z(90°)*v).x", -2.0),
        ],
    );
}

#[test]
fn angular_velocity_is_in_the_axes_of_the_frame() {
    judges(
        "coords { a, b }, let w = angular_velocity(rot_z(a)*rot_x(b)), T = dot(w, diag(1, 2, 3)*w)/2",
        &[
            ("w = [dot(b), dot(a)*sin(b), dot(a)*cos(b)]", "nothing"),
            ("w.z = dot(a)", "wrong"),
            ("2*T = dot(b)^2 + (2 + cos(b)^2)*dot(a)^2", "nothing"),
            ("angular_velocity(rot_y(3*t)) = [0, 3, 0]", "nothing"),
        ],
    );
}

#[test]
fn keywords_and_famous_letters_are_ordinary_names() {
    are_ordinary_names("e E I d gamma beta lambda type int for in at force let const coords params inputs functions");
    are_ordinary_names("constraint restitution dissipation assume initial event stop when and output expect given");
    are_ordinary_names("near along motion identically draw mass include");
}

#[test]
fn sum_is_a_keyword_only_before_a_range() {
    are_ordinary_names("sum");
}

#[track_caller]
fn are_ordinary_names(words: &str) {
    let uses = [
        "params { @ = 3 }\nT = dot(x)^2/2\nV = @*x^2/2\ninitial { x = @ }",
        "let @ = 3\nT = dot(x)^2/2\nforce x = -@ * @",
        "coords { x, @ }\nT = (dot(x)^2 + dot(@)^2)/2\nforce @ = 1\nforce x = -3*@
        initial { @ = 3 }\nevent e1 when @ > 0: @ = 1\nexpect @ = @",
    ];
    let models: Vec<String> = words.split(' ').flat_map(|word| uses.map(|text| text.replace('@', word))).collect();
    accelerates("", &models.iter().map(|model| (model.as_str(), -9.0)).collect::<Vec<_>>());
}

#[test]
fn the_names_of_the_energies_may_be_declared() {
    accelerates(
        "initial { x = 2 }",
        &[
            ("params { L = 3 }, T = L*dot(x)^2/2, V = x^2*3", -4.0),
            ("params { T = 3, V = 4, U = 5 }, L = dot(x)^2/2 - T*V*U*x", -60.0),
            ("params { U = 3 }, T = dot(x)^2/2, V = U*x", -3.0),
            ("params { V = 3 }, T = dot(x)^2/2, U = V*x", -3.0),
            ("coords { x, L }, T = (dot(x)^2 + dot(L)^2)/2, V = (x - L)^2", -4.0),
            ("coords { x, T, V }, L = (dot(x)^2 + dot(T)^2 + dot(V)^2)/2 - (x - T - V)^2", -4.0),
            ("let U(r) = r^3, T = dot(x)^2/2, V = U(x)", -12.0),
        ],
    );
    judges("functions { U }, T = dot(r)^2/2, V = U(r)", &[("ddot(r) = -U'(r)", "motion")]);
    values(SPRING, &[("T", 4.5), ("V", 10.0), ("U", 10.0), ("L", -5.5)]);
}

#[test]
fn e_is_eulers_number_when_undeclared_and_its_power_is_not_a_number() {
    let base = "T = dot(x)^2/2, initial { x = 2 }";
    accelerates(
        base,
        &[
            ("force x = e^x", E * E),
            ("params {}, force x = $e^{-x}$", 1.0 / E / E),
            ("params { e = 3 }, force x = e^x", 9.0),
            ("let e = 3, force x = e^x", 9.0),
            (r"force x = $\mathrm e^2$", E * E),
            (r"params { e = 3 }, force x = $e \mathrm{e}$", 3.0 * E),
        ],
    );
    gives(
        "derive",
        base,
        &[
            ("V = e^2/x", json!({ "parameters": ["e"] })),
            ("V = x*e^(-1/2)", json!({ "parameters": ["e"] })),
            (r"V = $x e^{-\gamma t}$", json!({ "parameters": ["gamma"] })),
        ],
    );
}

#[test]
fn diff_by_time_means_the_same_for_a_unit_mass() {
    for mass in ["2", "1"] {
        judges(&format!("T = {mass}*dot(x)^2/2, V = x^2"), &[("diff(diff(L, dot(x)), t) = diff(L, x)", "wrong")]);
    }
}
