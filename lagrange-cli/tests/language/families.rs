use crate::*;

const MASS: &str = "const N = 4, T = dot(x)^2/2";

const CHAIN: &str = "const N = 5
coords { theta[1...N] }
params { m[1...N] = 1, l[1...N] = 1, g = 9.81 }
let p[0] = [0, 0]
for i in 1...N { let p[i] = p[i - 1] + l[i]*[sin(theta[i]), -cos(theta[i])] }
T = sum(i in 1...N, m[i]/2*dot(p[i])^2)
V = sum(i in 1...N, m[i]*g*p[i].y)
initial { for i in 1...N { theta[i] = 0.1*i } }";

#[test]
fn a_const_is_an_integer_that_set_changes() {
    let energy: f64 = (1..=5).map(|i| -9.81 * f64::from(6 - i) * (0.1 * f64::from(i)).cos()).sum();
    gives("eval", CHAIN, &[("", json!({ "energy": energy }))]);
    gives(
        "eval --set N=1",
        CHAIN,
        &[("", json!({ "accelerations": { "theta1": -9.81*0.1_f64.sin(), "theta2": null } }))],
    );
    gives(
        "eval --set N=3",
        MASS,
        &[("const M = 2*N - 1, force x = sum(i in 1...M, i)", json!({ "accelerations": { "x": 15 } }))],
    );
    refuses(
        "eval",
        MASS,
        &[
            ("const M = 2.5", "integer|whole"),
            ("const M = N/3", "integer|whole"),
            ("params { k = 2 }, const M = k", "`k`"),
        ],
    );
    refuses("eval --set N=2.5", CHAIN, &[("", "integer|whole")]);
}

#[test]
fn ranges_include_both_ends_and_may_be_empty() {
    values(
        MASS,
        &[
            ("sum(i in 1...N, i)", 10.0),
            ("sum(i in 1..=N, i)", 10.0),
            ("sum(i in N...N, i)", 4.0),
            ("1 + sum(i in 1...0, i)", 1.0),
            ("1 + sum(i in N...1, i)", 1.0),
            ("sum(i in -2...N - 3, i)", -2.0),
            ("sum(i in 1...N, sum(j in i + 1...N, i*j))", 35.0),
            ("sum(i in 1...N, [i, 1]).x", 10.0),
        ],
    );
    accelerates(
        MASS,
        &[
            ("for i in 1...0 { force x = 1 }, force x = 2", 2.0),
            ("coords { x, y[1...0] }, params { k[1...0] = 1 }, force x = 2", 2.0),
        ],
    );
    refuses(
        "eval",
        MASS,
        &[
            ("force x = sum(i in 1..N, i)", "ambiguous"),
            ("params { k[1..N] }", "ambiguous"),
            ("for i in 1..3 { force x = 1 }", "ambiguous"),
        ],
    );
}

#[test]
fn an_index_is_part_of_the_name_and_must_exist() {
    values(CHAIN, &[("theta[3]", 0.3), ("theta3", 0.3), ("θ₃", 0.3), ("theta[2*N - 7]", 0.3), ("p1.x", 0.1_f64.sin())]);
    refuses(
        "eval",
        CHAIN,
        &[("output o = theta[0]", r"theta\[?0"), ("output o = m[N + 1]", r"m\[?6"), ("output o = p[6].x", r"p\[?6")],
    );
    refuses("derive", "coords { q[1...2] }, T = dot(q1)^2 + dot(q2)^2", &[("V = q[3]", r"q\[?3")]);
}

#[test]
fn for_holds_statements_or_items() {
    accelerates(
        MASS,
        &[
            ("for i in 1...N { force x = i; force x = 1 }", 14.0),
            ("for i in 1...2 {\n for j in 1...i {\n force x = j\n }\n}", 4.0),
            ("params { for i in 1...N { k[i] = i^2, c[i] = 1 } }, force x = k[3] + c4", 10.0),
        ],
    );
    gives(
        "derive",
        "",
        &[(
            "coords { for i in 1...2 { a[i], b[i] } }, T = sum(i in 1...2, dot(a[i])^2 + dot(b[i])^2)",
            json!({ "coordinates": ["a1", "b1", "a2", "b2"] }),
        )],
    );
    gives(
        "simulate --until 3",
        "coords { q[1...2] }, T = dot(q1)^2 + dot(q2)^2, initial { for i in 1...2 { dot(q[i]) = i } }",
        &[
            (
                "for i in 1...2 { event e[i]: q[i] = 2, output o[i] = 2*q[i] }",
                json!({ "events": [{ "name": "e2", "t": 1 }, { "name": "e1", "t": 2 }], "outputs": { "o1": 6, "o2": 12 } }),
            ),
            (
                "for i in 1...2 { constraint wall[i]: q[i] <= 2, restitution wall[i] = 1/i }",
                json!({ "state": { "q1": 1, "q2": 0 } }),
            ),
        ],
    );
}

#[test]
fn square_brackets_after_another_name_are_a_product() {
    values(
        &format!("{MASS}, params {{ k = 3, c[1...N] = 7, b2 = 11, b = 5 }}"),
        &[("k[N - 2]", 6.0), ("k[2]", 6.0), ("c[N - 2]", 7.0), ("b[2]", 10.0), ("c[1][x + 2]", 14.0)],
    );
}
