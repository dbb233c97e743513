//! Hamiltonians, Poisson brackets and conserved names.

use crate::{accelerates, ask, fits, gives, judges, refuses, values};
use serde_json::json;

const SPRING: &str = "params { m = 2, k = 18 }, H = p_x^2/(2*m) + k/2*x^2";
const FAST: &str = "params { m = 1, c = 4, F = 3 }, H = c*sqrt(p_x^2 + m^2*c^2) - F*x";
const ORBIT: &str = "coords { r, phi }, params { m = 2, k = 3 }, assume r > 0
    T = m/2*(dot(r)^2 + r^2*dot(phi)^2), V = -k/r";
/// With B = 3 and m = 1, the momenta are m q̇ + (−3y/2, 3x/2).
const KINETIC: &str = "coords { x, y }, let square = (p_x + 3*y/2)^2 + (p_y - 3*x/2)^2";

#[test]
fn momenta_imply_their_coordinates() {
    let has =
        |coordinates: &[&str], parameters: &[&str]| json!({ "coordinates": coordinates, "parameters": parameters });
    gives(
        "derive",
        "",
        &[
            ("H = p_r^2/2 + p_phi^2/(2*r^2)", has(&["r", "phi"], &[])),
            ("H(q, p) = p^2/(2*m) + q^2", has(&["q"], &["m"])),
            (r"$\mathcal H = \frac{p_1^2 + p_2^2}{2} + x_1 x_2$", has(&["x1", "x2"], &[])),
            ("ℋ = p₁² + p₂² + a q₁²", has(&["q1", "q2"], &["a"])),
            ("T = p^2/2, V = g*x, H = T + V", has(&["x"], &["g"])),
            (r"$H = p_{\theta_1}^2 + \theta_1$", has(&["theta1"], &[])),
            ("coords { theta }, H = p^2/2 - cos(theta)", has(&["theta"], &[])),
            ("coords { q[1...2] }, H = sum(i in 1...2, p[i]^2 + q[i]^2)", has(&["q1", "q2"], &[])),
            ("params { p = 2 }, H = p_x^2 + p*x", has(&["x"], &["p"])),
        ],
    );
    refuses(
        "derive",
        "",
        &[
            ("H = p^2/2 + q*x", "nothing tells which coordinates"),
            ("coords { x, y }, H = p_x^2 + p^2", "`p` is no coordinate's momentum"),
            ("coords { x }, H = x^2", "has no momentum"),
            ("H = p_x*dot(x)", "has velocities"),
            ("H = p_x^2, L = dot(x)^2", "both the Hamiltonian `H` and `L`"),
            ("H = p_x^2, V = x", "both the Hamiltonian `H` and `V`"),
            ("H = p_x^4, constraint x = t", "quadratic"),
            ("inputs { u }, H = u*p_x^2", "depends on an input"),
        ],
    );
}

#[test]
fn derive_shows_the_given_hamiltonian_and_true_momenta() {
    let carried = ask("derive --steps", "H = cosh(p_x)").json;
    let want = json!({ "hamiltonian": r"cosh\(p_x\)", "cyclic": ["x"], "conserved": ["p_x", r"cosh\(p_x\)"] });
    assert!(fits(&carried, &want) && carried["momenta"] == json!({}), "{carried}");
    assert!(carried["steps"].to_string().contains("dot(x) = sinh(p_x)"), "{carried}");
    gives("derive", "H = w*p_x", &[("", json!({ "hamilton_equations": [r"dot\(x\) = w", r"dot\(p_x\) = 0"] }))]);
    gives("derive", SPRING, &[("", json!({ "momenta": { "x": r"m\*dot\(x\)" } }))]);
}

#[test]
fn claims_are_judged_on_hamiltons_equations() {
    judges(
        SPRING,
        &[
            ("dot(x) = diff(H, p) = p/m", "nothing"),
            ("dot(p) = -diff(H, x)", "motion"),
            ("L = m/2*dot(x)^2 - k/2*x^2", "nothing"),
            ("diff(dot(x), x) + diff(dot(p), p) = 0", "nothing"),
            ("H(x, p) = p*dot(x) - L(x, dot(x))", "nothing"),
            ("dot(p) = k*x", "wrong"),
        ],
    );
    judges(
        FAST,
        &[
            ("p = m*dot(x)/sqrt(1 - dot(x)^2/c^2)", "nothing"),
            ("L = -m*c^2*sqrt(1 - dot(x)^2/c^2) + F*x", "nothing"),
            ("diff(L, dot(x)) = p", "nothing"),
            ("dot(diff(L, dot(x))) = diff(L, x)", "motion"),
            ("m*ddot(x) = F*(1 - dot(x)^2/c^2)^(3/2)", "motion"),
            ("given { dot(x) = 0 }: m*ddot(x) = F", "motion"),
            ("near { x = 0 }: H = m*c^2 + m/2*dot(x)^2 - F*x", "motion"),
            ("near { x = 0 }: H = m*c^2 - F*x", "wrong"),
            ("dot(x)^2 < c^2", "nothing"),
            ("solution: { x = c/F*sqrt(F^2*t^2 + m^2*c^2), p = F*t }", "motion"),
            ("solution: { x = c/F*sqrt(F^2*t^2 + m^2*c^2) + t, p = F*t }", "wrong"),
            ("m*ddot(x) = F", "wrong"),
        ],
    );
    // Here ∂L/∂x only comes to a velocity.
    judges("H = (p_x^2 + (p_y - x)^2)/2", &[("diff(L, x, 2) = 0", "nothing"), ("diff(dot(y), x) = -1", "nothing")]);
    refuses("check", SPRING, &[("expect diff(p, t) = 0", "ambiguous")]);
    // A rotation, whose velocities leave the momenta open.
    let open = "H = x*p_y - y*p_x";
    judges(open, &[("ddot(x) = -x", "nothing"), ("dot(p_x) = -p_y", "motion"), ("dot(p_x) = p_y", "wrong")]);
    refuses("eval", "", &[(open, "do not determine the momenta"), ("H = sqrt(p_x^2 + p_y^2)", "do not determine")]);
    refuses("eval", "", &[("H = p_x^2 + abs(p_x)", "may jump")]);
}

#[test]
fn a_run_follows_hamiltons_equations() {
    let ends = |x: f64, v: f64| json!({ "state": { "x": x, "x_dot": v } });
    gives(
        "simulate --until 1 --tol 1e-11",
        "",
        &[
            (&format!("{SPRING}, initial {{ p = 6 }}"), ends(3f64.sin(), 3.0 * 3f64.cos())),
            (FAST, ends(4.0 / 3.0, 2.4)),
            // p goes from 1 to 2.
            ("H = p^2/2 + p^4/4 - x, initial { dot(x) = 2 }", ends(5.25, 10.0)),
            ("H = p^4/4 - x", ends(0.25, 1.0)),
            ("coords { x }, H = cosh(p), force x = 1", ends(1f64.cosh() - 1.0, 1f64.sinh())),
        ],
    );
}

#[test]
fn forces_and_constraints_add_to_the_rates_of_the_momenta() {
    accelerates(
        "initial { dot(x) = 2 }",
        &[
            ("H = p_x^2/4, force x = 6, dissipation = dot(x)^2/2", 2.0),
            ("H = p_x^2/2 + p_x^4/4, force x = 6*p_x, dissipation = dot(x)^2/2", 16.0),
            ("H = (p_x^2 + p_y^2)/2 + y, constraint y = x", -0.5),
        ],
    );
    values(FAST, &[("dot(p_x)", 3.0), ("H", 16.0), ("L", -16.0)]);
}

#[test]
fn a_start_in_momenta_leaves_the_other_momenta_at_zero() {
    let moves = |x: f64, y: f64| json!({ "state": { "x_dot": x, "y_dot": y } });
    for (hamiltonian, mass) in [("square/2", 1.0), ("sqrt(square + 11)", 6.0)] {
        let base = format!("{KINETIC}, H = {hamiltonian}");
        let rows = [
            ("initial { x = 2, p_x = 4 }", moves(4.0 / mass, -3.0 / mass)),
            ("initial { x = 2, dot(x) = 0.5 }", moves(0.5, 0.0)),
            ("initial { x = 2 }", moves(0.0, 0.0)),
        ];
        gives("eval", &base, &rows);
    }
    for (model, momentum, velocity) in [(SPRING, 3, 1.5), (FAST, 3, 2.4)] {
        let want = json!({ "state": { "x_dot": velocity } });
        let starts = [("initial { p_x = 1 }", want.clone()), ("initial { dot(x) = 1 }", want)];
        gives(&format!("eval --at p={momentum}"), model, &starts);
        gives(&format!("eval --at dot(x)={velocity}"), model, &starts);
    }
}

#[test]
fn modes_leave_carried_momenta_out() {
    for hamiltonian in ["square/2", "sqrt(square + 1)"] {
        let model = format!("{KINETIC}, H = {hamiltonian} + 2*((x - 1)^2 + y^2), initial {{ p_x = 0.5 }}");
        let got = ask("modes", &model).json;
        assert!(fits(&got, &json!({ "frequencies": [1, 4], "stable": true })), "{hamiltonian}: {got}");
    }
}

#[test]
fn the_hamiltonian_of_a_lagrangian_holds_the_momenta_fixed() {
    judges(
        ORBIT,
        &[
            ("H = T + V", "nothing"),
            ("diff(H, r) = -p_phi^2/(m*r^3) + k/r^2", "nothing"),
            ("diff(H, r, 2) = 3*p_phi^2/(m*r^4) - 2*k/r^3", "nothing"),
            ("diff(H, p_phi, r) = -2*p_phi/(m*r^3)", "nothing"),
            ("diff(H, m) = -T/m", "nothing"),
            ("subs(H, r, 1) = (p_r^2 + p_phi^2)/(2*m) - k", "nothing"),
            ("diff(H, r) = diff(T + V, r)", "wrong"),
        ],
    );
    // No formula gives this velocity by its momentum.
    judges(
        "L = dot(x)^2/2 + x*exp(dot(x))",
        &[("diff(H, p, 2) = 1/(1 + x*exp(dot(x)))", "nothing"), ("dot(p) = poisson(p, H)", "motion")],
    );
    refuses("check", "L = x*dot(y) - x^2", &[("expect diff(H, p_y) = dot(y)", "do not determine the velocities")]);
}

#[test]
fn brackets_take_velocities_momenta_and_each_other() {
    for base in [ORBIT, "params { m, k }, assume r > 0, H = p_r^2/(2*m) + p_phi^2/(2*m*r^2) - k/r"] {
        judges(
            base,
            &[
                ("poisson(r*cos(phi), p_phi) = -r*sin(phi)", "nothing"),
                (r"$\{\dot r, \dot\phi\} = \frac{2 p_\phi}{m^2 r^3}$", "nothing"),
                (r"$\left\{\{r, H\}, H\right\} = \ddot r$", "motion"),
                (r"$r\{r, p_r\}^2 = \{r + 0\}$", "nothing"),
                ("poisson([r, phi], p_r) = [1, 0]", "nothing"),
                ("poisson(p_r, r) = 1", "wrong"),
            ],
        );
    }
    refuses("check", ORBIT, &[("expect poisson(ddot(r), r) = 0", "acceleration")]);
}

#[test]
fn partial_derivatives_hold_a_conserved_name_fixed() {
    let base = format!("{ORBIT}, conserved l = m*r^2*dot(phi), let W = l^2/(2*m*r^2) + V");
    let verdicts = |claim: &str| ask("check", &format!("{base}\nexpect {claim}")).json;
    for (claim, verdict) in [
        ("m*ddot(r) = -diff(W, r)", "proved"),
        ("diff(W, l) = diff(H, l) = dot(phi)", "proved"),
        ("poisson(phi, l) = 1", "proved"),
        ("given { l^2 = m*k*r }: ddot(r) = 0", "proved"),
        ("diff(W, r) = m*r*dot(phi)^2 + k/r^2", "wrong"),
    ] {
        let want = json!({ "claims": [{ "line": 2, "verdict": "proved" }, { "verdict": verdict }] });
        assert!(fits(&verdicts(claim), &want), "{claim}: {}", verdicts(claim));
    }
    let unconserved = ask("check", &format!("{ORBIT}\nconserved u = r*dot(phi)")).json;
    assert!(fits(&unconserved, &json!({ "claims": [{ "line": 3, "verdict": "wrong" }] })), "{unconserved}");
    refuses("check", &base, &[("force r = l", "cannot be built"), ("expect diff(l, dot(phi)) = 0", "ambiguous")]);
}

#[test]
fn the_new_words_stay_names() {
    accelerates(
        "T = dot(x)^2/2, initial { x = 1 }",
        &[
            ("params { conserved = 2, poisson = 3 }, V = conserved poisson (x)", -6.0),
            ("params { H = 2, p = 3 }, V = H p x", -6.0),
            ("H := 4, V = H x", -4.0),
        ],
    );
    judges("T = dot(y)^2/2, V = H*y + p*y", &[("diff(V, H) = diff(V, p) = y", "nothing"), ("p = dot(y)", "wrong")]);
}
