//! What is offered for single lines, word for word.

use crate::read;
use lagrange_sym::claims::{Outcome, Refutation, check};

const PENDULUM: &str = "params { m = 1, l = 1, g = 9.81 }, T = m/2*l^2*dot(a)^2, V = -m*g*l*cos(a)";
const SPRING: &str = "params { m = 1, k = 4 }, T = m/2*dot(x)^2, V = k/2*x^2";
const POLAR: &str = "params { m = 1, k = 40, l = 1, g = 9.81 }, assume r > 0
T = m/2*(dot(r)^2 + r^2*dot(phi)^2), V = -m*g*r*cos(phi) + k/2*(r - l)^2";
const HOOP: &str = "params { m = 1, R = 2, g = 9.81 }, constraint r = R
T = m/2*(dot(r)^2 + r^2*dot(a)^2), V = m*g*r*cos(a)";
const CYLINDER: &str = "params { m = 1, R = 2, g = 9.81 }, constraint r = R
T = m/2*(dot(r)^2 + r^2*dot(a)^2 + dot(z)^2), V = m*g*z";
const DOUBLE: &str = "params { m1 = 1, m2 = 0.7, l = 1, g = 9.81 }, let delta = a - b
T = (m1 + m2)/2*l^2*dot(a)^2 + m2/2*l^2*dot(b)^2 + m2*l^2*dot(a)*dot(b)*cos(delta)
V = -(m1 + m2)*g*l*cos(a) - m2*g*l*cos(b)";
const CART: &str = "params { M = 1, m = 0.2, l = 0.5, g = 9.81 }, coords { x, a }
T = M/2*dot(x)^2 + m/2*dot([x + l*sin(a), l*cos(a)])^2, V = m*g*l*cos(a)";

fn refutation(model: &str, claim: &str) -> Refutation {
    match crate::outcomes(&format!("{model}\nexpect {claim}")).unwrap().pop() {
        Some(Outcome::Wrong(refutation)) => *refutation,
        other => panic!("{claim}: {other:?}"),
    }
}

/// An empty mend stands for none.
fn mends(rows: &[(&str, &str, &str)]) {
    let fix = |model: &str, wrong: &str| refutation(model, wrong).slip.map_or(String::new(), |slip| slip.fix);
    let all = rows.iter().map(|&(model, wrong, right)| (wrong, fix(model, wrong), right));
    let misses: Vec<_> = all.filter(|(_, fix, right)| fix != right).collect();
    assert!(misses.is_empty(), "{misses:#?}");
}

#[test]
fn a_dropped_term_is_put_back_where_it_was() {
    mends(&[
        (POLAR, "m*r^2*ddot(phi) + m*g*r*sin(phi) = 0", "m*r^2*ddot(phi) + m*g*r*sin(phi) + 2*m*r*dot(r)*dot(phi) = 0"),
        (POLAR, "ddot(r) = (m*r*dot(phi)^2 - k*(r - l))/m", "ddot(r) = (m*r*dot(phi)^2 - k*(r - l))/m + g*cos(phi)"),
        (
            POLAR,
            "ddot(r) = g*cos(phi) + (m*r*dot(phi)^2 - k*r)/m",
            "ddot(r) = g*cos(phi) + (m*r*dot(phi)^2 - k*r + k*l)/m",
        ),
        (POLAR, "diff(V, r) = k*r - m*g*cos(phi)", "diff(V, r) = k*r - m*g*cos(phi) - k*l"),
        (POLAR, "m/2*dot(r)^2 + V = const", "m/2*dot(r)^2 + V + m*r^2*dot(phi)^2/2 = const"),
        (CYLINDER, "m*r^2*dot(a)^2/2 + m*g*z = const", "m*r^2*dot(a)^2/2 + m*g*z + m*dot(z)^2/2 = const"),
        (
            HOOP,
            "dot(diff(L, dot(a))) = 2*m*r*dot(a)*dot(r)",
            "dot(diff(L, dot(a))) = 2*m*r*dot(a)*dot(r) + m*r^2*ddot(a)",
        ),
        (POLAR, "dot(T) = 0", "dot(T + V) = 0"),
        (
            DOUBLE,
            "(m1 + m2)*l^2*ddot(a) + m2*l^2*(ddot(b)*cos(delta) + dot(b)^2*sin(delta)) = 0",
            "(m1 + m2)*l^2*ddot(a) + m2*l^2*(ddot(b)*cos(delta) + dot(b)^2*sin(delta)) + (m1 + m2)*g*l*sin(a) = 0",
        ),
        (
            DOUBLE,
            "l*ddot(b) + g*sin(b) + l*ddot(a)*cos(delta) = 0",
            "l*ddot(b) + g*sin(b) + l*ddot(a)*cos(delta) - l*dot(a)^2*sin(delta) = 0",
        ),
        (
            CART,
            "ddot(x) = m*sin(a)*(l*dot(a)^2 - g*cos(a))/M",
            "ddot(x) = m*sin(a)*(l*dot(a)^2 - g*cos(a))/(M + m*sin(a)^2)",
        ),
        (CART, "(M + m*sin(a)^2)*ddot(x) = m*sin(a)", "(M + m*sin(a)^2)*ddot(x) = m*sin(a)*(l*dot(a)^2 - g*cos(a))"),
    ]);
}

#[test]
fn a_mended_line_reads_well() {
    mends(&[
        (SPRING, "ddot(x)/2 = -k*x/m", "ddot(x) = -k*x/m"),
        (SPRING, "V/m = k*x^2/m", "V/m = k*x^2/(2*m)"),
        (SPRING, "ddot(x^2)/4 = dot(x)^2/2 - k*x^2/2", "ddot(x^2)/4 = dot(x)^2/2 - k*x^2/(2*m)"),
        (SPRING, "ddot(x) = -k*m*x", "ddot(x) = -k/m*x"),
        (SPRING, "ddot(x) = k*x/m", "ddot(x) = -k*x/m"),
        (
            PENDULUM,
            "dot([sin(a), cos(a)]) = dot(a)*[cos(a), sin(a)]",
            "dot([sin(a), cos(a)]) = dot(a)*[cos(a), -sin(a)]",
        ),
        (
            POLAR,
            "diff(L, r) = m*r*dot(phi)^2 + m*g*cos(phi) + k",
            "diff(L, r) = m*r*dot(phi)^2 + m*g*cos(phi) + k*(l - r)",
        ),
        (SPRING, "diff(L, x) = -x", "diff(L, x) = -k*x"),
        ("T = 4.55e-3*dot(x)^2", "p_x = 4.55e-3*dot(x)", "p_x = 0.0091*dot(x)"),
    ]);
}

#[test]
fn no_mend_wipes_out_a_term_or_says_nothing() {
    mends(&[
        (PENDULUM, "a = const", ""),
        (PENDULUM, "m*dot(a) = const", ""),
        (PENDULUM, "m*g*a = 0", ""),
        (PENDULUM, "dot(a) = 0", ""),
        (PENDULUM, "2*a = a", ""),
        (PENDULUM, "a = 1", ""),
        (PENDULUM, "cos(a) = 1", ""),
        (PENDULUM, "ddot(a) = dot(a)", ""),
        (HOOP, "dot(a) = 0", ""),
        (HOOP, "m*r*dot(a) = 0", ""),
        (HOOP, "dot(m*r*dot(a)) = 0", "dot(m*r*dot(a)) = m*g*sin(a)"),
        (HOOP, "m*R*ddot(a) = m*g*sin(a) + r*dot(a)", "m*R*ddot(a) = m*g*sin(a)"),
        (HOOP, "diff(L, dot(r)) = m*r", "diff(L, dot(r)) = m*dot(r)"),
        (PENDULUM, "near { a = 0 }: l*ddot(a) = -g*a^2", "l*ddot(a) = -g*a"),
        (HOOP, "r - R + m = 0", "r - R = 0"),
        (HOOP, "lambda = m", "lambda = m*(g*cos(a) - R*dot(a)^2)"),
        (HOOP, "lambda = 3*m*g*cos(a) - 2*m*g", ""),
        (CART, "diff(L, dot(x)) - diff(L, x) = 0", "dot(diff(L, dot(x))) - diff(L, x) = 0"),
        (SPRING, "diff(L, ddot(x)) = m*dot(x)", "diff(L, dot(x)) = m*dot(x)"),
        (CYLINDER, "diff(L, a) = m*r^2*dot(a)", "diff(L, dot(a)) = m*r^2*dot(a)"),
        (SPRING, "diff(x^2, t) = 2*x*dot(x)", "dot(x^2) = 2*x*dot(x)"),
        (SPRING, "diff(k*dot(x), t) = -k^2*x/m", "dot(k*dot(x)) = -k^2*x/m"),
        (SPRING, "exp(2*x) = 2*exp(x)", ""),
        // Two slips.
        (POLAR, "ddot(r) = r*dot(phi) + g*sin(phi) - k/m*(r - l)", ""),
        (POLAR, "ddot(r) = r*dot(phi)^2 - g*cos(phi) + k/m*(r - l)*l", ""),
    ]);
}

#[test]
fn no_mend_makes_up_for_a_slip_that_it_leaves_in() {
    let atwood = "params { m1 = 2, m2 = 3, g = 9.81 }, T = (m1 + m2)/2*dot(x)^2, V = -(m1 - m2)*g*x";
    let series = "params { m = 2, k1 = 3, k2 = 5 }, coords { x, y }, T = m/2*dot(x)^2, V = k1/2*y^2 + k2/2*(x - y)^2";
    let well = "params { a = 1.5 }, T = dot(x)^2/2, V = (x - a)^2";
    mends(&[
        (atwood, "ddot(x) = m1*g/(m1 + m2)", "ddot(x) = (m1 - m2)*g/(m1 + m2)"),
        (atwood, "ddot(x) = (m1 - m2)*g/m1", "ddot(x) = (m1 - m2)*g/(m1 + m2)"),
        (atwood, "ddot(x) = g", "ddot(x) = g*(m1 - m2)/(m1 + m2)"),
        (atwood, "ddot(x) = (m1 + m2)*g/(m1 - m2)", "ddot(x) = (m1 - m2)*g/(m1 + m2)"),
        (atwood, "ddot(x) = m1*g/m2", ""),
        (atwood, "ddot(x) = m2*g/(m1 + m2)", ""),
        (series, "m*ddot(x) = -(k1 + k2)*x", ""),
        (well, "given { ddot(x) = 0 }: x = 0", "x = a"),
        (SPRING, "ddot(x) = -x", "ddot(x) = -k*x/m"),
        (SPRING, "ddot(x) = -4*x", ""),
        (SPRING, "ddot(x) = k*x", ""),
        (SPRING, "m*ddot(x) = x", ""),
        (SPRING, "2*ddot(x) = -8*x", ""),
        (SPRING, "T = V", ""),
        (SPRING, "near { x = 0 }: T = 0", ""),
        (SPRING, "given { dot(x) = 0 }: x = 0", ""),
        (SPRING, "x/abs(x) = 1", ""),
        (PENDULUM, "near { a = 0 }: ddot(a) = -l/g*a", "ddot(a) = -g/l*a"),
    ]);
}

#[test]
fn each_wrong_line_of_a_long_chain_is_mended() {
    let sheet = "const N = 24, coords { x[1...N] }, params { m[1...N] = 1, k = 10 }, let x[0] = 0, let x[N + 1] = 0
        T = sum(i in 1...N, m[i]/2*dot(x[i])^2), V = sum(i in 0...N, k/2*(x[i + 1] - x[i])^2)
        for i in 2...N - 1 { expect m[i]*ddot(x[i]) = k*(x[i + 1] - 3*x[i] + x[i - 1]) }";
    let outcomes = crate::outcomes(sheet).unwrap();
    assert_eq!(outcomes.len(), 22);
    for outcome in outcomes {
        let Outcome::Wrong(refutation) = outcome else { panic!("{outcome:?}") };
        assert_eq!(refutation.slip.unwrap().fix, "m[i]*ddot(x[i]) = k*(x[i + 1] - 2*x[i] + x[i - 1])");
    }
}

#[test]
fn a_mend_is_the_same_in_any_units() {
    for values in ["m = 1, k = 3, g = 2", "m = 9.1e-31, k = 2e-14, g = 9.81", "m = 5.97e24, k = 1e-9, g = 6e-3"] {
        let model = &format!("params {{ {values} }}, T = m/2*(dot(r)^2 + r^2*dot(a)^2), V = k/2*r^2 - m*g*r*cos(a)");
        let radial = "m*ddot(r) = m*r*dot(a)^2 - k*r + m*g*cos(a)";
        mends(&[
            (model, "m*ddot(r) = m*r*dot(a)^2 + k*r + m*g*cos(a)", radial),
            (model, "m*ddot(r) = m*r*dot(a)^2 - k*r + m*g*sin(a)", radial),
            (model, "m*ddot(r) = r*dot(a)^2 - k*r + m*g*cos(a)", radial),
            (model, "m*ddot(r) = m*r*dot(a)^2 - k*r/2 + m*g*cos(a)", radial),
            (model, "m*ddot(r) = m*r*dot(a)^2 - k*r", radial),
            (model, "dot(m*r*dot(a)) = -m*g*r*sin(a)", "dot(m*r^2*dot(a)) = -m*g*r*sin(a)"),
            (model, "dot(T - V) = 0", "dot(T + V) = 0"),
            (model, "m*dot(a) = const", ""),
        ]);
    }
}

fn culprit(sheet: &str) -> Option<String> {
    check(&read(sheet).unwrap(), None).culprit.map(|culprit| culprit.slip.fix)
}

#[test]
fn a_slip_in_the_model_is_put_right_and_not_wiped_out() {
    let claims = "expect ddot(a) = -g/l*sin(a), expect diff(L, a) = -m*g*l*sin(a)";
    let fix = culprit(&format!("{}, {claims}", PENDULUM.replace("cos", "sin")));
    assert_eq!(fix.as_deref(), Some("V = -m*g*l*cos(a)"));
    assert_eq!(culprit(&format!("{PENDULUM}, expect ddot(a) = 0, expect dot(a) = const")), None);
    assert_eq!(culprit(&format!("{PENDULUM}, expect ddot(a) = 0, expect L = T")), None);
    assert_eq!(culprit(&format!("{HOOP}, expect T = V, expect r = 0, expect T + V = 0")), None);
    let fix = culprit(&format!("{}, expect r = R, expect V = m*g*R*cos(a)", HOOP.replace("r = R", "r = 2*R")));
    assert_eq!(fix.as_deref(), Some("constraint r = R"));
}

#[test]
fn the_note_on_a_partial_derivative_names_only_what_it_does_not_hold() {
    let note = |name: &str| {
        let model = format!("{POLAR}\nlet {name} = m*r^2*dot(phi)");
        refutation(&model, &format!("diff({name}^2/r^2, r) = {name}^2/r^3")).note
    };
    assert!(note("h").is_some_and(|note| note.contains("velocities fixed, not `h`")));
    assert_eq!(note("p"), None);
    assert_eq!(refutation(POLAR, "diff(p_phi^2/r^2, r) = p_phi^2/r^3").note, None);
}
