use crate::*;

/// A unit mass at x = 2, moving at 3.
const MASS: &str = "T = dot(x)^2/2, initial { x = 2, dot(x) = 3 }";
const PLANE: &str = "coords { x, y }, T = (dot(x)^2 + dot(y)^2)/2";

#[test]
fn a_statement_or_item_ends_at_a_line_break_comma_or_semicolon() {
    accelerates(
        MASS,
        &[
            ("V = x; force x = 5", 4.0),
            ("V = x,\nforce x = 5;\n", 4.0),
            ("params { a = 1; b = 2\n c = 4, d = 8, }, force x = a + b + c + d", 15.0),
            ("params {\n a = 1\n b = 2\n}\nforce x = a + b", 3.0),
            ("force x = max(1,\n 2)*(3\n x)", 12.0),
            ("force x = dot([1,\n 2], [3, 4\n])", 11.0),
            (r"force x = $2\,x\;x$; force x = 1", 9.0),
        ],
    );
}

#[test]
fn an_operator_at_either_end_of_a_line_continues_it() {
    for (operator, want) in [
        ("+", 8.0),
        ("-", 4.0),
        ("−", 4.0),
        ("*", 12.0),
        ("·", 12.0),
        ("×", 12.0),
        ("/", 3.0),
        ("^", 36.0),
        ("**", 36.0),
    ] {
        for text in ["6 @\n x", "6\n @ x", "6 @ # why\n\n x", "6 // why\n # more\n @ x"] {
            accelerates(MASS, &[(&format!("force x = {}", text.replace('@', operator)), want)]);
        }
    }
    accelerates(MASS, &[("params { a = 1\n - 3\n b = 2 *\n 4 }, force x = a*b", -16.0)]);
}

#[test]
fn a_leading_equals_sign_continues_a_claim() {
    judges(MASS, &[("2*x\n = x + x\n # why\n = 4*x/2", "nothing"), ("2*x = x + x\n = 3*x", "wrong")]);
    assert_eq!(ask("eval", "T = dot(x)^2, V = x\n = 2*x").status, Some(2));
}

#[test]
fn order_is_free() {
    let mut lines = [
        "const N = 2",
        "coords { x, y[1...N] }",
        "params { k = 3*N, c = 3 }",
        "let s = f(x)",
        "let f(z) = z^2",
        "T = (dot(x)^2 + dot(y[1])^2 + dot(y[2])^2)/2",
        "V = k*s + h",
        "output h = y[2]",
        "constraint wall: x >= 0",
        "restitution wall = 1",
        "initial { x = c }",
    ];
    accelerates("", &[(&lines.join("\n"), -36.0)]);
    lines.reverse();
    accelerates("", &[(&lines.join("\n"), -36.0)]);
}

#[test]
fn comments_run_to_the_end_of_the_line() {
    accelerates(
        MASS,
        &[("V = x # , force x = 5 ( $", -1.0), ("V = x//2; force x = 5 }", -1.0), ("force x = (1 # )\n + 2)", 3.0)],
    );
}

#[test]
fn energies_alone_make_a_model() {
    accelerates(
        "initial { x = 2, dot(x) = 3 }",
        &[
            ("T = dot(x)^2", 0.0),
            ("T = dot(x)^2, V = x^2", -2.0),
            ("T = dot(x)^2, U = x^2", -2.0),
            ("L = exp(5*t)*(dot(x)^2 - x^2)", -17.0),
            ("L = dot(x)^4/12 + x", 1.0 / 9.0),
            ("T = dot(x)^2/2, V = 7*t*dot(x)", 7.0),
        ],
    );
    refuses("eval", MASS, &[("V = x, U = x", "`[UV]`"), ("L = dot(x)^2", "`[LT]`")]);
}

#[test]
fn coordinates_are_listed_or_found_in_order_of_first_use() {
    let both = |first, second| json!({ "coordinates": [first, second] });
    gives(
        "derive",
        "",
        &[
            ("coords { a, z }, T = dot(z)^2 + dot(a)^2", both("a", "z")),
            ("T = ż^2 + a'^2", both("z", "a")),
            ("T = z_dot^2 + (da/dt)^2", both("z", "a")),
            ("T = dot(z)^2, V = z*dot(a)", both("z", "a")),
            ("let v = dot(z), T = v^2 + dot(a)^2", both("z", "a")),
            ("params { m }, T = m*dot(z)^2 + dot(a)^2 + dot(m)", both("z", "a")),
            ("T = m*dot(z)^2, V = k*z + t", json!({ "coordinates": ["z"], "parameters": ["m", "k"] })),
        ],
    );
    refuses(
        "derive",
        "",
        &[
            ("T = dot(l*sin(phi))^2", "coords"),
            ("T = dot(x)^2 + dot(x + l*sin(phi))^2", "coords"),
            ("let p = [x, y], T = dot(p)^2", "coords"),
        ],
    );
}

#[test]
fn defaults_are_optional_constant_expressions() {
    accelerates(MASS, &[("params { k = sqrt(9)*cos(60°) + 2^-1 }, force x = k", 2.0)]);
    gives("eval --set k=4", MASS, &[("params { k }, force x = 2*k", json!({ "accelerations": { "x": 8 } }))]);
    refuses(
        "eval",
        MASS,
        &[
            ("params { k = x }, V = k*x", "constant|`x`"),
            ("params { k = t }, V = k*x", "constant"),
            ("params { k }, V = k*x", "`k`"),
        ],
    );
}

#[test]
fn with_params_an_undeclared_name_gets_a_suggestion() {
    refuses(
        "derive",
        MASS,
        &[
            ("params { mass = 1 }, V = mas*x", "`mas`.*`mass`"),
            ("params { omega }, expect omeag = x", "`omeag`.*`omega`"),
            ("params {}, V = k*x", "`k`"),
        ],
    );
}

#[test]
fn inputs_are_given_values_with_no_rate() {
    let base = format!("{MASS}, inputs {{ u }}");
    accelerates(&base, &[("force x = 1 + u", 1.0)]);
    // Feedback put in before the derivation would give -20.
    gives("eval --set u=5*x", &base, &[("V = u*x", json!({ "accelerations": { "x": -10 } }))]);
    refuses(
        "derive",
        &base,
        &["V = u*dot(x)", "constraint x = 2 + u", "constraint dot(x) = 3 + u", "constraint x >= u", "force x = dot(u)"]
            .map(|text| (text, "input.*rate|rate.*input")),
    );
}

#[test]
fn let_names_scalars_vectors_matrices_and_functions() {
    accelerates(
        MASS,
        &[
            ("let s = x^2, V = s", -4.0),
            ("let p = [x, 1], let M = [[1, 2], [3, 4]], force x = (M*p).y", 10.0),
            ("let f(a, b) = a - 2*b, force x = f(f(x, 5), 1)", -10.0),
            ("let f(x) = x^2, force x = f(5) + x", 27.0),
            ("let s = x, let f(x) = x*s, force x = f(5)", 10.0),
            ("let f(p) = 2*p, force x = f([1, x]).y", 4.0),
            ("let rate(s) = dot(s), force x = rate(x^2)", 12.0),
        ],
    );
}

#[test]
fn arbitrary_functions_are_derived_and_checked_but_not_run() {
    let base = "functions { f, h }, T = dot(x)^2/2, V = f(x^2)";
    judges(
        base,
        &[
            ("ddot(x) = -2*x*f'(x^2)", "motion"),
            ("ddot(x) = -2*x*f'(x)", "wrong"),
            ("diff(f'(3*x), x) = 3*f''(3*x)", "nothing"),
            ("f(x) = h(x)", "wrong"),
        ],
    );
    gives("derive", base, &[("", json!({ "equations": [r".*f'\(x\^2\).*"] }))]);
    refuses("simulate", base, &[("", "`f`")]);
    refuses("derive", base, &[("force x = f(x, t)", "argument")]);
}

#[test]
fn a_multiplier_times_the_gradient_is_the_force_of_its_constraint() {
    let answer = |x: f64, y: f64, multipliers: &[f64]| json!({ "accelerations": { "x": x, "y": y }, "multipliers": multipliers });
    gives(
        "eval",
        &format!("{PLANE}, V = 10*y"),
        &[
            ("constraint y = 0", answer(0.0, 0.0, &[10.0])),
            ("constraint floor: 0 = 2*y", answer(0.0, 0.0, &[-5.0])),
            ("constraint y >= 0", answer(0.0, 0.0, &[10.0])),
            ("constraint 0 <= 2*y", answer(0.0, 0.0, &[5.0])),
            ("constraint y = t^2", answer(0.0, 2.0, &[12.0])),
            ("constraint [x, y] = [t^2, 0]", answer(2.0, 0.0, &[2.0, 10.0])),
            ("constraint 2*dot(y) = 6*t", answer(0.0, 3.0, &[6.5])),
            ("constraint dot(y) = dot(x)", answer(-5.0, -5.0, &[5.0])),
            ("constraint dot(x) = t, constraint y >= 0", answer(1.0, 0.0, &[1.0, 10.0])),
            ("constraint y >= -1, constraint dot(x) = t", answer(1.0, -10.0, &[0.0, 1.0])),
            ("constraint y = t, force y = 1, dissipation = 3*dot(y)^2/2", answer(0.0, 0.0, &[12.0])),
        ],
    );
    refuses("derive", PLANE, &[("constraint dot(x)*dot(y) = 1", "linear"), ("constraint abs(dot(x)) = 1", "linear")]);
}

#[test]
fn forces_add_and_dissipation_opposes() {
    accelerates(
        MASS,
        &[
            ("force x = 1, force x = -2*dot(x)", -5.0),
            ("force at [x^2, 3*x] = [1, 2], force x = 1", 11.0),
            ("let p = [x, t], force at 2*p + [0, x] = [1, 5]", 7.0),
            ("force at rot_z(pi/2)*[x, 0, x] = [1, 2, 4]", 6.0),
            ("dissipation = x*dot(x)^3/3", -18.0),
        ],
    );
}

#[test]
fn assumptions_and_the_signs_of_defaults_bound_claims() {
    judges(
        "params { p = 2, n = -2, z = 0, k }, T = dot(x)^2 + dot(y)^2, assume x > 0",
        &[
            ("abs(x) = x", "nothing"),
            ("abs(y) = y", "wrong"),
            ("sqrt(p^2) = p", "nothing"),
            ("abs(n) = -n", "nothing"),
            ("abs(n) = n", "wrong"),
            ("abs(z) = z", "wrong"),
            ("abs(z) = -z", "wrong"),
            ("abs(k) = k", "nothing"),
        ],
    );
    gives("derive", "T = dot(x)^2/2, V = sqrt(x^2)", &[("assume x > 0", json!({ "equations": [r"ddot\(x\) = -1"] }))]);
}

#[test]
fn runs_and_generated_code_ignore_assumptions() {
    let base = "params { k = 1 }, T = dot(x)^2/2, V = sqrt(k^2)*sqrt(x^2), assume x > 0, initial { x = -5 }";
    gives("simulate --until 1 --set k=-2", base, &[("", json!({ "state": { "x": -4, "x_dot": 2 } }))]);
    if common::has("gcc", "gcc --version") {
        let folder = tempfile::tempdir().unwrap();
        common::json(folder.path(), &["codegen", "-e", base, "--lang", "c", "--out", "model.c"]);
        let program = r#"#include "model.h"
            int main(void) {
                double x[] = {-5, 0}, k = -2, rate[2];
                return model_rhs(0, x, 0, &k, rate) || rate[1] != 2;
            }"#;
        std::fs::write(folder.path().join("main.c"), program).unwrap();
        common::shell(folder.path(), "gcc main.c model.c -lm -o main && ./main");
    }
}

#[test]
fn events_record_stops_end_and_conditions_select() {
    use std::f64::consts::PI;
    let at =
        |times: &[f64]| json!({ "events": times.iter().map(|t| json!({ "name": "e", "t": t*PI })).collect::<Value>() });
    gives(
        "simulate",
        "T = dot(x)^2/2, V = x^2/2, initial { x = 1 }",
        &[
            ("event e: x = 0", at(&[0.5, 1.5, 2.5])),
            ("stop e: x = 0", at(&[0.5])),
            ("event e when dot(x) > 0: x = 0", at(&[1.5])),
            ("event e when dot(x) < 0 and t > 2: x = 0", at(&[2.5])),
            ("stop e when t >= 2 and t ≤ 9: x = 0", at(&[1.5])),
            ("event e: ddot(x) = 1/2", at(&[2.0 / 3.0, 4.0 / 3.0, 8.0 / 3.0])),
        ],
    );
}

#[test]
fn an_output_is_recorded_differentiated_and_usable() {
    let base = format!("{MASS}, output h = x^2, output rate = dot(h)");
    accelerates(&base, &[("V = h", -4.0)]);
    gives("simulate --until 1", &base, &[("", json!({ "outputs": { "h": 25, "rate": 30 } }))]);
    gives("linearize", &base, &[("V = h, output a = ddot(x)", json!({ "C": [[4, 0], [6, 4], [-2, 0]] }))]);
    refuses("eval", MASS, &[("output p = [x, 1]", "scalar|vector")]);
}

#[test]
fn each_shape_is_drawn_from_two_or_three_components() {
    let folder = tempfile::tempdir().unwrap();
    let mut pictures = std::collections::HashSet::new();
    for p in ["[x, 1]", "[x, 1, x]"] {
        for shape in ["mass(p)", "rod(0*p, p)", "spring(0*p, p)", "box(p)", "circle(p, 1)", "trail(p)"] {
            let model = format!("{MASS}, let p = {p}, draw {shape}");
            common::json(folder.path(), &["animate", "-e", &model, "--until=1", "--seconds=0.1", "--out=scene.gif"]);
            let picture = std::fs::read(folder.path().join("scene.gif")).unwrap();
            assert!(pictures.insert(picture), "{shape} at {p} looks like an earlier shape");
        }
    }
    refuses(
        "eval",
        MASS,
        &[
            ("draw mass(x)", "vector"),
            ("draw mass([x, 0, 0, 0])", "2|two"),
            ("draw rod([x, 0])", "rod"),
            ("draw blob([x, 0])", "blob|mass"),
        ],
    );
}

#[test]
fn an_include_is_relative_to_the_file_that_has_it() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(folder.path().join("a/b c")).unwrap();
    for (name, text) in [
        ("a/sheet.lag", "include \"b c/model.lag\"; force x = 1"),
        ("a/b c/model.lag", "T = dot(x)^2/2\ninclude \"../push.lag\""),
        ("a/push.lag", "force x = 2"),
        ("push.lag", "force x = 100"),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    assert_eq!(common::json(folder.path(), &["eval", "a/sheet.lag"])["accelerations"]["x"], 3.0);
}

#[test]
fn a_sole_multiplier_is_lambda_unless_the_model_uses_that_name() {
    let base = format!("{PLANE}, V = 10*y, constraint y = 0");
    values(
        &base,
        &[
            ("lambda", 10.0),
            ("λ + λ₁", 20.0),
            ("lambda + lambda1, params { lambda = 3 }", 13.0),
            ("lambda, let lambda = 4", 4.0),
        ],
    );
    gives(
        "eval --set lambda=3",
        &base,
        &[("force x = lambda, output n = lambda1", json!({ "accelerations": { "x": 3 }, "outputs": { "n": 10 } }))],
    );
    refuses("eval", &base, &[("constraint x = 0, output n = lambda", "lambda"), ("output n = lambda2", "lambda2")]);
}

#[test]
fn accelerations_and_multipliers_stand_only_where_they_can_be_solved_for() {
    let base = format!("{PLANE}, params {{}}, V = (10 - t)*y - x, constraint y = 0, let n = lambda1 + ddot(x)");
    values(&base, &[("n", 11.0)]);
    judges(&base, &[("n = 11 - t", "motion")]);
    gives("simulate", &base, &[("stop e when lambda1 > 0: n = 8", json!({ "t": 3 }))]);
    refuses(
        "eval",
        &base,
        &[
            ("force x = n", "acceleration|multiplier"),
            ("force x = lambda1^2", "linear in the multipliers"),
            ("friction ddot(y) along dot(x)", "acceleration"),
            ("friction abs(lambda1 - 1) along dot(x)", "linear"),
            ("friction f = lambda1 along dot(x)", "`:`"),
            ("dissipation = ddot(x)^2", "acceleration"),
            ("constraint ddot(x) = x", "acceleration"),
        ],
    );
}
