//! Claims that are easy to misjudge. Each truth follows from a closed form, or from a point that can be read off the line.

use crate::*;

pub const HOLDS: &str = "proved|agrees";

#[track_caller]
pub fn verdicts(base: &str, rows: &[(&str, &str)]) {
    let row = |(claim, verdict): &(&str, &str)| {
        let fails = matches!(*verdict, "wrong" | "undecided");
        (format!("expect {claim}"), i32::from(fails), json!({ "claims": [{ "verdict": verdict }] }))
    };
    table("check", base, rows.iter().map(row));
}

#[test]
fn narrow_features_branches_and_extreme_sizes_are_found() {
    verdicts(
        "params { m = 1, k = 4, b = 0, a = 2 }, T = m/2*dot(x)^2, V = k/2*x^2, initial { x = 1 }, event e: x = 0",
        &[
            ("1 + exp(-1000) = 1", "wrong"),
            ("1 + 1e-20*exp(-1e8*(x - 3)^2) = 1", "wrong"),
            ("x + 1/(1 + 1e30*x^2 - 6e30*x + 9e30) = x", "wrong"),
            ("min(x, 1e40) = x", "wrong"),
            ("max(abs(x), 1e-40) = abs(x)", "wrong"),
            ("asin(sin(1e-50*x)) = 1e-50*x", "wrong"),
            ("max(0, (x - 5)*(5.000000001 - x)) = 0", "wrong"),
            ("max(0, 1e-3 - abs(x - 5))*max(0, 1e-3 - abs(dot(x) - 7))*max(0, 1e-3 - abs(t - 2)) = 0", "wrong"),
            ("exp(-1e8*(x - 5)^2)*exp(-1e8*(t - 1)^2) + 1 = 1", "wrong"),
            ("sign(x - 0.3)^2 = 1", "wrong"),
            ("sign(x - 1/3)^2 = 1", "wrong"),
            ("sign(x - a)^2 = 1", "wrong"),
            ("sign(sin(x))^2 = 1", "wrong"),
            ("cos(x - 3)^10000 + 1 = 1", "wrong"),
            ("sin(1000*pi*x) = 0", "wrong"),
            ("atan2(dot(x), x) = atan(dot(x)/x)", "wrong"),
            ("sqrt(x^2*k) = x*sqrt(k)", "wrong"),
            ("(x^3)^a = abs(x)^(3*a)", "wrong"),
            ("abs(x^a) = x^a", "wrong"),
            ("abs(x^a) = abs(x)^a", HOLDS),
            ("asin(x - 1000) + acos(x - 1000) = pi/2", HOLDS),
            ("asin(1e6*(x - 1000)) + acos(1e6*(x - 1000)) = pi/2", HOLDS),
            ("asin(1e6*(x - 1000)) + acos(1e6*(x - 1000)) = pi", "wrong"),
            ("atanh(tanh(x)) = x", HOLDS),
            ("asinh(x) = ln(x + sqrt(1 + x^2))", HOLDS),
            ("acosh(cosh(x)) = x", "wrong"),
            ("ln(exp(1e6*x)) = 1e6*x", HOLDS),
            ("ln(1 + exp(1000*x)) - ln(1 + exp(-1000*x)) = 1000*x", HOLDS),
            ("tan(atan(x)) = x", HOLDS),
            ("atan(tan(x)) = x", "wrong"),
            ("x^x = exp(x*ln(x))", HOLDS),
            ("exp(exp(exp(x))) = exp(exp(exp(x)/2)^2)", HOLDS),
            ("sqrt(-1 - x^2) = sqrt(-1 - x^2)", "undecided"),
            ("diff(abs(x), x)^2 = 1", HOLDS),
            ("dot(max(x, 0)) = dot(x)*(1 + sign(x))/2", HOLDS),
        ],
    );
    verdicts(
        "T = m/2*(dot(r)^2 + r^2*dot(phi)^2), V = k*r^2",
        &[("r*ddot(phi) + 2*dot(r)*dot(phi)*(atan(k) + atan(1/k))*2/pi = 0", HOLDS)],
    );
    verdicts(
        "params { M = 5.97e24, m = 1e-3, k = 3 }, T = M/2*(dot(x) + dot(y))^2 + m/2*dot(x)^2, V = k/2*y^2",
        &[("m*ddot(x) = k*y", HOLDS), ("m*ddot(x) = -k*y", "wrong")],
    );
    verdicts(
        "T = 5.97e24/2*(dot(x) + dot(y))^2 + dot(x)^2/2, V = y^2/2",
        &[("ddot(x) = y", HOLDS), ("ddot(x) = -y", "wrong")],
    );
    verdicts("functions { f }, T = dot(x)^2/2, V = f(x)", &[("ddot(x) = f'(x)", "wrong")]);
    verdicts(
        "params { m = 1, k = 4 }, T = m/2*dot(x)^2, V = k/2*x^2, initial { x = 1 }, event e: x = 0",
        &[("sign(x^2 - 2)^2 = 1", "wrong"), ("sqrt(x - 50)^2 = x - 50", HOLDS), ("sign(x) = const", "undecided")],
    );
    verdicts(
        "params { m = 3e-3, k = 4e-57 }, T = m/2*(dot(x)^2 + x^2*dot(y)^2), V = -k*m/x, assume x > 0",
        &[(
            "ddot(x) = x*dot(y)^2-k/x^2 + 1e-35*max(0, 1 - abs(1e39*(ddot(x) + dot(x)/1e12 - 2.22222222222223e-37)))",
            "wrong",
        )],
    );
}

#[test]
fn conditions_are_met_on_all_branches_and_at_multiple_roots() {
    verdicts(
        "params { m = 1, l = 2e-3, g = 98.1 }, T = m/2*(dot(x)^2 + dot(y)^2), V = m*g*y, constraint x^2 + y^2 = l^2",
        &[("given { dot(x) = 0 }: x*ddot(y) = y*ddot(x) - g*x + 0.01*max(0, 1 - 1e4*abs(x/l - 0.84147))", "wrong")],
    );
    verdicts(
        "params { m = 1, k = 4, b = 0, a = 2 }, T = m/2*dot(x)^2, V = k/2*x^2, initial { x = 1 }, event e: x = 0",
        &[
            ("given { x = 0 }: sin(x)/x = 0", "undecided"),
            ("given { tanh(x) = 1 }: x = x", "undecided"),
            ("given { tanh(x) = 1 }: x = 5", "undecided"),
            ("given { 1/x = 0 }: x = 5", "undecided"),
            ("given { x > 1, x < 1 }: x = 5", "undecided"),
            ("given { x > 0, x = 0 }: x = 5", "undecided"),
            ("given { x >= 0, x = 0 }: ddot(x) = 0", HOLDS),
            ("given { x >= 0 }: sign(x) = 1", "wrong"),
            ("given { x > 0 }: sign(x) = 1", HOLDS),
            ("given { x >= 1, x <= 1 }: x = 1", HOLDS),
            ("given { T + V = 0 }: x = 0", "proved"),
            ("given { T + V = 0 }: cos(x) = 1", HOLDS),
            ("given { x^2 - 2*a*x + a^2 = 0 }: x = a", "proved"),
            ("given { (x - a)^2 = 0 }: m*ddot(x) = -k*a", "proved"),
            ("given { x^2 - 2*a*x + a^2 = 0 }: x = -a", "wrong"),
            ("given { x^4 - 4*x^2 + 4 = 0 }: x = sqrt(2)", "wrong"),
            ("given { (x - 1)*(x^4 - 4*x^2 + 4) = 0 }: x = 1", "wrong"),
            ("given { x^5 - x^4 - 4*x^3 + 4*x^2 + 4*x - 4 = 0 }: x = 1", "wrong"),
            ("given { x^2 - 1000001*x + 1e6 = 0 }: x = 1", "wrong"),
            ("given { x^3 - 1e6*x^2 - x + 1e6 = 0 }: x^2 = 1", "wrong"),
            ("given { x^3 - 1e6*x^2 - x + 1e6 = 0 }: atan(x^2) = pi/4", "wrong"),
            ("given { x*dot(x) - dot(x) - x + 1 = 0 }: x = 1", "wrong"),
            ("given { sin(x) = 0 }: x*(x^2 - pi^2)*(x^2 - 4*pi^2) = 0", "wrong"),
            ("given { x = 1e-200 }: ddot(x) = -k/m*1e-200", HOLDS),
            ("given { x = 1e200 }: ddot(x) = -k/m*1e199", "wrong"),
            ("given { x^2 = 1e-62 }: abs(x) = 1e-31", HOLDS),
            ("given { x*exp(x) = 1 }: x ~= 0.5671", HOLDS),
            ("given { x*exp(x) = 1 }: x ~= 0.5672", "wrong"),
            ("given { cos(x) = x }: sin(x)^2 = 1 - x^2", HOLDS),
            ("given { t = -1 }: t^2 = 1", HOLDS),
            ("given { x = pi/3, cos(x) = 1/2 }: sin(x) = sqrt(3)/2", HOLDS),
            ("given { x = pi/3, cos(x) = 1/2 }: sin(x) = 1/2", "wrong"),
            ("given { abs(x) = x }: sqrt(x^2) = x", HOLDS),
            ("given { abs(x) = x }: x = 0", "wrong"),
            ("given { sign(x) = 1 }: x = 1", "wrong"),
            ("given { b = 0 }: b*x = 0", HOLDS),
            ("given { b*x = 0 }: x = 0", "wrong"),
            ("given { b*x + b*dot(x) = 0 }: x = -dot(x)", "wrong"),
        ],
    );
    verdicts("params { m = 9.109e-31, k = 2.3e-28, a = 5.29e-11 },
        T = m/2*(dot(r)^2 + r^2*dot(phi)^2), V = -k/r, assume r > 0, initial { r = a, dot(phi) = sqrt(k/(m*a^3)) }, stop e: phi = 20", &[("given { r = a, ddot(r) = 0 }: T = -V/2 + m/2*dot(r)^2", HOLDS),("given { r = a, ddot(r) = 0 }: T = -V/2", "wrong"),("given { p_phi = 0 }: dot(phi) = 0", HOLDS),]);
    verdicts("T = m/2*(dot(r)^2 + r^2*dot(phi)^2), V = k*r^2", &[("given { p_phi = 0 }: dot(phi) = 0", HOLDS)]);
    verdicts(
        "params { m = 1, l = 1, g = 9.81 }, T = m/2*l^2*dot(a)^2, V = -m*g*l*cos(a), initial { a = pi }",
        &[
            ("given { cos(a) = 1 }: ddot(a) = 0", "proved"),
            ("given { cos(a) = -1 }: ddot(a) = 0", "proved"),
            ("given { T + V = -m*g*l }: dot(a) = 0", HOLDS),
            ("given { cos(a) = -1 }: a = pi", "wrong"),
            ("given { sin(a) = 1 }: ddot(a) = g/l", "wrong"),
        ],
    );
    verdicts("T = (dot(a)^2 + sin(a)^2*dot(b)^2)/2, V = -cos(a)", &[("given { a = 0 }: ddot(a) = 0", HOLDS)]);
    verdicts(
        "functions { f }, T = dot(x)^2/2, V = f(x)",
        &[("given { f'(x) = 0 }: ddot(x) = 0", HOLDS), ("given { f(x) = 0 }: ddot(x) = 0", "wrong")],
    );
    verdicts(
        "params { m = 1, k = 4 }, T = m/2*dot(x)^2, V = k/2*x^2, initial { x = 1 }, event e: x = 0",
        &[("given { x^2 = 2 }: sign(x^2 - 2) = 0", HOLDS)],
    );
    verdicts(
        "params { a = 1.5 }, T = dot(x)^2/2, V = (1 - exp(-a*x))^2",
        &[
            ("given { ddot(x) = 0 }: x = 0", HOLDS),
            ("given { V = 0 }: x = 0", HOLDS),
            ("given { diff(V, x) = 0 }: x = 0", HOLDS),
        ],
    );
    verdicts("params { a = 1.5 }, T = dot(x)^2/2, V = -exp(-x^2/a^2)", &[("given { ddot(x) = 0 }: x = 0", HOLDS)]);
    verdicts("params { a = 1.5 }, T = dot(x)^2/2, V = -1/cosh(a*x)^2", &[("given { ddot(x) = 0 }: x = 0", HOLDS)]);
    verdicts("params { a = 1.5 }, T = dot(x)^2/2, V = tanh(a*x)^2", &[("given { ddot(x) = 0 }: x = 0", HOLDS)]);
    verdicts(
        "params { L1 = 0.5, R = 10, E = 12 }, T = L1/2*dot(q)^2, V = -E*q, force q = -R*dot(q)",
        &[("given { R = 5 }: E/R ≈ 2.4", HOLDS)],
    );
    verdicts(
        "params { m = 2, k = 3, l = 1.5 }, T = m/2*dot(r)^2, V = l^2/(2*m*r^2) - k/r, assume r > 0",
        &[("given { T + V = -m*k^2/(2*l^2) }: dot(r) = 0", HOLDS)],
    );
    verdicts(
        "params { ep = 3, s = 1.5 }, T = dot(r)^2/2, V = 4*ep*((s/r)^12 - (s/r)^6), assume r > 0",
        &[("given { V = -ep }: r = 2^(1/6)*s", HOLDS), ("given { V = -ep }: r = 2^(1/3)*s", "wrong")],
    );
}

#[test]
fn singular_and_redundant_equations_are_taken_as_they_stand() {
    verdicts(
        "coords { x, y, mu }, L = (dot(x)^2 + dot(y)^2)/2 - mu*(x^2 + 4*y^2 - 1)",
        &[
            ("x*dot(x) + 4*y*dot(y) = 0", HOLDS),
            ("mu*(2*x^2 + 32*y^2) = dot(x)^2 + 4*dot(y)^2", HOLDS),
            ("dot(x)^2 + dot(y)^2 = const", HOLDS),
            ("mu = const", "wrong"),
            ("x^2 + y^2 = 1", "wrong"),
            ("dot(mu*(2*x^2 + 32*y^2)) = dot(dot(x)^2 + 4*dot(y)^2)", HOLDS),
            ("ddot(mu*(2*x^2 + 32*y^2)) = ddot(dot(x)^2 + 4*dot(y)^2)", HOLDS),
            ("given { y = 0 }: dot(x) = 0", HOLDS),
        ],
    );
    verdicts(
        "coords { x, y }, params { m = 1, k = 4, c = 3 },
        T = m/2*dot(x)^2, V = k/2*(x - y)^2, dissipation = c/2*dot(y)^2",
        &[("c*ddot(y) = k*(dot(x) - dot(y))", HOLDS), ("m*dot(x) + c*y = const", HOLDS), ("ddot(y) = 0", "wrong")],
    );
    verdicts(
        "coords { x, y }, params { m = 1, k1 = 4, k2 = 3 }, T = m/2*dot(x)^2, V = k1/2*(x - y)^2 + k2/2*y^2",
        &[
            ("m*ddot(x) = -k1*k2/(k1 + k2)*x", HOLDS),
            ("(k1 + k2)*ddot(y) = k1*ddot(x)", HOLDS),
            ("m*ddot(x) = -(k1 + k2)*x", "wrong"),
        ],
    );
    verdicts(
        "coords { x, y }, T = (dot(x) + dot(y))^2/2, V = x^2 + 2*y^2",
        &[("x = 2*y", HOLDS), ("dot(x) = 2*dot(y)", HOLDS), ("x = y", "wrong")],
    );
    verdicts(
        "coords { q1, q2 }, params { L1 = 1e-3, C = 1e-9, R = 50 }, inputs { u },
        T = L1/2*dot(q1)^2, V = q2^2/(2*C), dissipation = R/2*(dot(q1) - dot(q2))^2, force q1 = u",
        &[
            ("q2/C = R*(dot(q1) - dot(q2))", HOLDS),
            ("L1*ddot(q1) + q2/C = u", HOLDS),
            ("L1*ddot(q1) - q2/C = u", "wrong"),
        ],
    );
    verdicts("coords { x, y }, T = dot(x)^2/2, V = y", &[("x = 1", "undecided")]);
    verdicts("coords { x, y }, T = dot(x)^2/2, V = x^2", &[("ddot(y) = 0", "wrong"), ("ddot(x) = -2*x", HOLDS)]);
    verdicts(
        "coords { x, y },
        T = (dot(x)^2 + dot(y)^2)/2, V = y, constraint x^2 + y^2 = 1, constraint 2*x^2 + 2*y^2 = 2",
        &[
            ("lambda2 = 2*lambda1", HOLDS),
            ("lambda2 = lambda1", "wrong"),
            ("x*ddot(y) - y*ddot(x) = -x", HOLDS),
            ("x*ddot(y) - y*ddot(x) = x", "wrong"),
        ],
    );
    verdicts("coords { x, y }, T = (dot(x)^2 + dot(y)^2)/2, constraint x^2 + y^2 = -1", &[("x = 1", "undecided")]);
    verdicts(
        "params { m = 2, l = 1.5, g = 9.81 }, coords { x, y, mu },
        L = m/2*(dot(x)^2 + dot(y)^2) - m*g*y + mu*(x^2 + y^2 - l^2)",
        &[("given { x = 0, dot(x) = 0, y < 0 }: mu = -m*g/(2*l)", HOLDS)],
    );
}

#[test]
fn near_takes_limits_and_compares_energies_to_second_order() {
    verdicts(
        "params { m = 1, k = 4, b = 0, a = 2 }, T = m/2*dot(x)^2, V = k/2*x^2, initial { x = 1 }, event e: x = 0",
        &[
            ("near { x = 0 }: sin(x)/x = 1", HOLDS),
            ("near { x = 0 }: (1 - cos(x))/x^2 = 1/2", HOLDS),
            ("near { x = 0 }: (exp(x) - 1)/x = 1", "wrong"),
            ("near { x = 0 }: abs(x) = x", "wrong"),
            ("near { x = 0 }: x*abs(x) = 0", HOLDS),
            ("near { x = 0 }: 1/x = 0", "wrong"),
            ("near { x = 0 }: V = 0", "wrong"),
            ("near { x = 1 }: V = k/2 + k*(x - 1)", "wrong"),
            ("near { x = 0 }: 2*V/k = 2*x^2", "wrong"),
            ("near { x = 0 }: diff(V, x) = k*x + x^2", HOLDS),
        ],
    );
    verdicts("params { m = 9.109e-31, k = 2.3e-28, a = 5.29e-11 },
        T = m/2*(dot(r)^2 + r^2*dot(phi)^2), V = -k/r, assume r > 0, initial { r = a, dot(phi) = sqrt(k/(m*a^3)) }, stop e: phi = 20", &[("near { r = a }: V = -k/a + k/a^2*(r - a) - k/a^3*(r - a)^2", HOLDS),("near { r = a }: V = -k/a + k/a^2*(r - a) - 2*k/a^3*(r - a)^2", "wrong"),]);
    verdicts(
        "coords { x, y, mu }, L = (dot(x)^2 + dot(y)^2)/2 - mu*(x^2 + 4*y^2 - 1)",
        &[("near { x = 1, y = 0 }: ddot(y) = 0", HOLDS)],
    );
    verdicts(
        "coords { x, y }, params { m = 1, k = 4, c = 3 },
        T = m/2*dot(x)^2, V = k/2*(x - y)^2, dissipation = c/2*dot(y)^2",
        &[("near { x = 0, y = 0 }: c*dot(y) = k*sin(x - y)", HOLDS)],
    );
    verdicts(
        "params { m = 1, k = 4 }, T = m/2*dot(x)^2, V = k/2*x^2, initial { x = 1 }, event e: x = 0",
        &[("near { x = 0, T = 0 }: x*dot(x) = 0", HOLDS)],
    );
    verdicts(
        "params { m = 2, k = 8, A = 0.3 }, T = m/2*dot(x)^2, V = k/2*x^2",
        &[
            ("near { x = 0 }: m/2*dot(x)^2 + 2*V = const", "wrong"),
            ("near { x = 0 }: p_x*dot(x) - L = 0", "wrong"),
            ("near { x = 0 }: m*ddot(x) = -2*V/x + x^2", HOLDS),
        ],
    );
    verdicts(
        "params { m = 6.6e-26, ep = 1.65e-21, s = 3.4e-10 },
        T = m/2*dot(r)^2, V = 4*ep*((s/r)^12 - (s/r)^6), assume r > 0",
        &[
            ("near { r = 2^(1/6)*s }: m*ddot(r) = -36*ep/(2^(1/3)*s^2)*(r - 2^(1/6)*s)", "wrong"),
            ("near { r = 2^(1/6)*s }: m*ddot(r) = -72*ep/(2^(1/3)*s^2)*(r - 2^(1/6)*s)", HOLDS),
        ],
    );
}

#[test]
fn neither_units_nor_growth_nor_rounding_decide_on_a_motion() {
    verdicts(
        "params { m = 1, k = 4, b = 0, a = 2 }, T = m/2*dot(x)^2, V = k/2*x^2, initial { x = 1 }, event e: x = 0",
        &[
            ("along motion: exp(-1e8*(t - 5)^2) + x = cos(2*t)", "wrong"),
            ("at e: 1/t = 1.3", "wrong"),
            ("along motion: sign(x) = sign(cos(2*t))", HOLDS),
        ],
    );
    verdicts("params { m = 9.109e-31, k = 2.3e-28, a = 5.29e-11 },
        T = m/2*(dot(r)^2 + r^2*dot(phi)^2), V = -k/r, assume r > 0, initial { r = a, dot(phi) = sqrt(k/(m*a^3)) }, stop e: phi = 20", &[("along motion: dot(r) = 0", HOLDS),("along motion: ddot(r) = 0", HOLDS),("along motion: r = a", HOLDS),("along motion: r = 1.00001*a", "wrong"),("at e: t = 20*sqrt(m*a^3/k)", HOLDS),("at e: t = 20*sqrt(m*a^2/k)", "wrong"),]);
    verdicts(
        "params { m = 1, l = 1, g = 9.81 }, T = m/2*l^2*dot(a)^2, V = -m*g*l*cos(a), initial { a = pi }",
        &[("along motion: a = pi", HOLDS), ("along motion: dot(a) = 0", HOLDS)],
    );
    verdicts(
        "params { m = 1, g = 9.81 },
        T = m/2*(dot(x)^2 + dot(y)^2), V = m*g*y, constraint floor: y >= 0.3*x, initial { x = 1, y = 0.3 }",
        &[
            ("along motion: y - 0.3*x = 0", HOLDS),
            ("along motion: abs(ddot(y) - 0.3*ddot(x)) = 0", HOLDS),
            ("along motion: ddot(y) = 0", "wrong"),
        ],
    );
    verdicts(
        "params { m = 1, k = 4 }, T = m/2*dot(x)^2, V = k/2*x^2, initial { x = 1 }, event e: x = 0",
        &[
            ("along motion: 1/x = 1/cos(2*t)", HOLDS),
            ("along motion: ln(abs(x)) = ln(abs(cos(2*t)))", HOLDS),
            ("along motion: atan2(-dot(x)/2, x) = atan2(sin(2*t), cos(2*t))", HOLDS),
            ("along motion: sqrt(1 - x^2) = abs(sin(2*t))", HOLDS),
            ("along motion: acos(x) = acos(cos(2*t))", HOLDS),
            ("at e: sign(x)*x = 0", HOLDS),
        ],
    );
    verdicts(
        "params { w = 3 }, T = (dot(r)^2 + w^2*r^2)/2, initial { r = 1 }",
        &[
            ("along motion: r = sinh(w*t)", "wrong"),
            ("along motion: r - cosh(w*t) - 1000 = 0", "wrong"),
            ("along motion: r = cosh(w*t)", HOLDS),
            ("along motion: dot(r)^2 - w^2*r^2 = -w^2", HOLDS),
        ],
    );
    verdicts(
        "params { m = 2, GM = 3.986e14, R = 6.371e6 },
        T = m/2*dot(h)^2, V = -GM*m/(R + h), initial { h = 1 }, event gr: h = 0",
        &[("at gr: T = 1.5*GM*m*(1/R - 1/(R + 1))", "wrong"), ("at gr: T = GM*m*(1/R - 1/(R + 1))", HOLDS)],
    );
    verdicts(
        "params { m = 1, c = 299792458, g = 9.81 },
        L = -m*c^2*sqrt(1 - dot(x)^2/c^2) - m*g*x, initial { dot(x) = 20 }, event top: dot(x) = 0",
        &[
            ("at top: x = 3*c^2/g*(1/sqrt(1 - 400/c^2) - 1)", "wrong"),
            ("along motion: m*c^2/sqrt(1 - dot(x)^2/c^2) - m*c^2 = m*dot(x)^2", "wrong"),
        ],
    );
    verdicts(
        "params { L1 = 0.5, R = 10, E = 12 }, T = L1/2*dot(q)^2, V = -E*q, force q = -R*dot(q)",
        &[
            ("along motion: log(1 - R*dot(q)/E) = -R*t/L1", HOLDS),
            ("along motion: log(1 - R*dot(q)/E) = -2*R*t/L1", "wrong"),
        ],
    );
    verdicts(
        "params { m = 0.1, g = 9.81, b = 0.5 }, T = m/2*dot(y)^2, V = -m*g*y, force y = -b*dot(y)*abs(dot(y))",
        &[("along motion: y = -m/(2*b)*log(1 - b*dot(y)^2/(m*g))", HOLDS)],
    );
}

#[test]
fn a_claim_that_holds_by_a_parameter_of_one_names_it() {
    let base = "params { m = 1, k = 4, A = 1 }, T = m/2*dot(x)^2, V = k/2*x^2, initial { x = A }, event e: x = 0";
    for (claim, note) in [
        ("along motion: x = A*cos(sqrt(k)*t)", json!("this holds only because m = 1")),
        ("at e: dot(x) = -sqrt(k)", json!("this holds only because m = 1 and A = 1")),
        ("at e: dot(x) = -A*sqrt(k/m)", json!(null)),
        ("at e: t ~= 0.785", json!(null)),
    ] {
        assert_eq!(ask("check", &format!("{base}, expect {claim}")).json["claims"][0]["note"], note, "{claim}");
    }
}
