use crate::*;
use std::f64::consts::{FRAC_PI_6, PI};

/// The acceleration of x is -10 at the start.
const BASE: &str = "coords { x, r, theta, theta1, x1, phi }
params { m = 3, g = 7, k = 5, l = 4, omega = 6, T_cart = 11, d = 13 }
L = (dot(x)^2 + m*dot(r)^2 + dot(theta)^2 + dot(theta1)^2 + dot(x1)^2 + dot(phi)^2)/2 - k/2*x^2
initial { x = 2, dot(x) = 3, r = 9, dot(r) = 4, theta = 0.5, theta1 = 0.25, dot(x1) = 8, phi = 0.75, dot(phi) = 5 }";

const SPRING: &str = "params { m = 3, k = 5 }, T = m/2*dot(x)^2, V = k/2*x^2";

#[track_caller]
fn all_mean(want: f64, spellings: &[&str]) {
    values(BASE, &spellings.iter().map(|&text| (text, want)).collect::<Vec<_>>());
}

#[test]
fn names() {
    all_mean(0.25, &["theta1", "theta_1", "θ₁", "θ1", "θ_1", r"$\theta_1$", r"$\theta_{1}$"]);
    all_mean(11.0, &["T_cart", "$T_{cart}$", r"$T_\mathrm{cart}$", r"$T_{\text{cart}}$"]);
}

#[test]
fn velocities_and_accelerations() {
    all_mean(
        3.0,
        &[
            "dot(x)",
            "x'",
            "x_dot",
            "ẋ",
            "dx/dt",
            r"$\dot x$",
            r"$\frac{\mathrm dx}{\mathrm dt}$",
            r"$\frac{\mathrm{d}x}{\mathrm{d}t}$",
        ],
    );
    all_mean(8.0, &[r"$\dot{x}_1$", r"$\dot x_1$", r"$\dot{x_1}$", "ẋ₁", "x_1'", "x1_dot", "x_1_dot", "dx₁/dt"]);
    all_mean(-10.0, &["ddot(x)", "x''", "x_ddot", "ẍ", "d²x/dt²", "d^2x/dt^2", r"$\ddot x$", r"$\frac{d^2x}{dt^2}$"]);
}

#[test]
fn partial_and_total_derivatives() {
    all_mean(12.0, &["diff(L, dot(r))", "∂L/∂ṙ", "∂L/∂(dr/dt)", "∂L/∂r'", r"$\frac{\partial L}{\partial \dot r}$"]);
    all_mean(12.0, &["dot(x^2)", "d/dt(x²)", "d/dt[x²]", r"$\frac{\mathrm d}{\mathrm dt} x^2$"]);
}

#[test]
fn products() {
    all_mean(
        189.0 * 0.5_f64.cos(),
        &[
            "m*g*r*cos(theta)",
            "m g r cos(theta)",
            "mgr cosθ",
            "mgrcosθ",
            "m·g×r cos θ",
            "−mg(−r)cosθ",
            r"$mg r \cos(\theta)$",
            r"$m \cdot g\,r\cos\theta$",
            r"m*g $r$ cosθ",
        ],
    );
}

#[test]
fn other_signs() {
    all_mean(1.5, &["1/2*m", "½m", r"$\frac m2$", r"$\tfrac12 m$"]);
    all_mean(3.0, &["sqrt(r)", "√r", "√(x + g)", r"$\sqrt{r}$"]);
    all_mean(2.0_f64.sin().powi(2), &["sin(x)^2", "sin²x", "sin²(x)", r"$\sin^2 x$"]);
    all_mean(27.0, &["m[x + 1]²", r"$m\left[ x + 1 \right]^2$"]);
    all_mean(PI, &["π", r"$\pi$"]);
    all_mean(FRAC_PI_6, &[r"$30^\circ$", r"$30^{\circ}$"]);
    judges(
        SPRING,
        &[("k/m ~= 1.67", ".*"), ("k/m ≈ 1.67", ".*"), (r"$k/m \approx 1.67$", ".*"), (r"$k/m \approx 1.66$", "wrong")],
    );
    accelerates(
        "T = dot(x)^2/2, V = x",
        &[
            ("constraint x ≥ 0", 0.0),
            ("constraint x ≤ 0", -1.0),
            (r"constraint $x \geq 0$", 0.0),
            (r"constraint $x \le 0$", -1.0),
        ],
    );
}

#[test]
fn latex_has_four_delimiters_and_holds_an_expression_or_equation() {
    for (open, close) in [("$", "$"), ("$$", "$$"), (r"\(", r"\)"), (r"\[", r"\]")] {
        for text in [r"<T = \frac12 \dot x^2>, <V = 3x>", "T = <\\frac12\n \\dot x^2>\nV = 1 + <3\nx\n>"] {
            accelerates("", &[(&text.replace('<', open).replace('>', close), -3.0)]);
        }
    }
}

#[test]
fn latex_layout_is_passed_over() {
    for claim in [
        r"$$\begin{aligned} m\ddot x &= -@kx \end{aligned}$$",
        r"$m\ddot x \quad = \quad -@kx$",
        r"$m\ddot x = -@k \quad x$",
        r"$m\big(\ddot x\big) = -@k\Bigl[x\Bigr]$",
        r"\[ \label{eq:a_1} m\ddot x = -@kx \tag{2.1} \]",
        r"$m\ddot x = -@kx.$",
        r"$m\ddot x = -@kx \,, \tag{3}$",
        r"$$\begin{aligned} m\ddot x &= -@kx. \\ \end{aligned}$$",
    ] {
        judges(SPRING, &[(&claim.replace('@', ""), "motion"), (&claim.replace('@', "2"), "wrong")]);
    }
}

#[test]
fn a_row_continues_after_an_operator_and_is_otherwise_a_further_statement() {
    judges(
        SPRING,
        &[
            (r"$2x &= x \\ &+ x \\ &= 3x \\ &\quad - x$", "nothing"),
            (r"$2x = x + x \\ = 3x$", "wrong"),
            (r"$2x = 2 \\ \cdot x$", "nothing"),
            (r"$2x = 2 \\[2pt] &\times x$", "nothing"),
        ],
    );
    let two = json!({ "claims": [{ "verdict": "proved" }, { "verdict": "wrong" }] });
    let claims = [
        r"expect $x = x, \\ x = 2x$",
        "expect $$x = x$$ $$x = 2x$$",
        r"expect identically: $x = x \\ \\ m\ddot x = -kx$",
    ];
    table("check", SPRING, claims.map(|claim| (claim.into(), 1, two.clone())));
    accelerates(
        "coords { x }",
        &[
            (r"$$T &= \dot x^2/2 \\ V &= 3x$$", -3.0),
            (r"$$T = \dot x^2/2$$ $$V = 3x$$", -3.0),
            (r"T = dot(x)^2/2, let $a = 2 \\ b = 3a$, V = b*x", -6.0),
            (r"T = dot(x)^2/2, force $x = 2 \\ x = 3$", 5.0),
        ],
    );
    gives(
        "eval",
        "T = (dot(x)^2 + dot(y)^2)/2, V = x + 2*y",
        &[(r"constraint $x = 0 \\ y = 0$", json!({ "multipliers": [1, 2] }))],
    );
}

#[test]
fn variants_of_a_greek_letter_are_one_ascii_name() {
    for (name, variants) in [
        ("phi", r"\varphi ϕ φ"),
        ("theta", r"\vartheta ϑ θ"),
        ("epsilon", r"\varepsilon ϵ ε"),
        ("rho", r"\varrho ϱ ρ"),
        ("kappa", r"\varkappa ϰ κ"),
        ("mu", r"\mu µ μ"),
    ] {
        let [latex, one, other] = variants.split(' ').collect::<Vec<_>>()[..] else { unreachable!() };
        let model = format!("T = dot({one}₁)^2/2, V = {other}_1 + ${latex}_1$");
        gives("derive", "", &[(&model, json!({ "parameters": [], "equations": [format!(r"ddot\({name}1\) = -2")] }))]);
    }
}

#[test]
fn letters_run_together_split_in_exactly_one_way() {
    let base = "T = dot(x)^2/2, initial { x = 2 }";
    accelerates(
        base,
        &[
            ("params { a = 3, bc = 5 }, force x = abcx", 30.0),
            ("params { a = 3 }, V = -at*dot(x)", -3.0),
            ("params { a = 3, b = 5, ab = 7 }, force x = ab", 7.0),
            ("params { a = 3 }, force x = asqrt(8x)", 12.0),
            ("let a = 3, let b = 5, force x = ab", 15.0),
        ],
    );
    refuses(
        "eval",
        base,
        &[("params { a, ab, bc, c }, V = abc", "a.bc.*ab.c"), ("params { a = 3 }, V = az", "`az`|`z`")],
    );
    let names = |names: &[&str]| json!({ "parameters": names });
    gives(
        "derive",
        base,
        &[
            ("V = mg*x", names(&["mg"])),
            ("V = $mgx$", names(&["m", "g"])),
            ("V = mgθx", names(&["m", "g", "theta"])),
            ("V = mgl₁x", names(&["m", "g", "l1"])),
        ],
    );
}

#[test]
fn an_undeclared_name_that_splits_into_others_gets_a_warning() {
    for (potential, warns) in [("g*x + mg*x", true), ("mx", true), ("mg*x", false)] {
        let answer = ask("derive", &format!("T = m*dot(x)^2, V = {potential}"));
        assert_eq!(
            (answer.status, answer.stderr.contains("warning")),
            (Some(0), warns),
            "{potential}: {}",
            answer.stderr
        );
    }
}

#[test]
fn a_name_before_a_bracket_is_a_call_a_product_or_an_error() {
    values(
        BASE,
        &[("k(r - l)", 25.0), ("k(r - l)^2", 125.0), ("x(r - l)", 10.0), ("f(r - l)^2, let f(s) = s + 1", 36.0)],
    );
    gives("derive", "T = k*dot(x)^2", &[("V = k(x - 1)", json!({ "equations": [r"ddot\(x\) = -1/2"] }))]);
    refuses("derive", "T = dot(x)^2", &[("V = k(x - 1)", "`k`"), ("V = k(x - 1) + k(x + 1)", "`k`")]);
}

#[test]
fn division_reads_left_to_right_unless_a_factor_is_attached() {
    values(BASE, &[("g/l sin(x)", 1.75 * 2.0_f64.sin()), ("1/2 m x^2", 6.0), ("x^2/2 m", 6.0)]);
    refuses(
        "eval",
        BASE,
        &[
            ("force x = x^2/2m", r"x\^2/\(2\*m\).*x\^2/2\*m"),
            ("force x = x²/2m", "ambiguous"),
            ("force x = $x^2/2m$", "ambiguous"),
            ("force x = x/mg", "ambiguous"),
            ("force x = x/2π", "ambiguous"),
        ],
    );
}

#[test]
fn a_function_without_brackets_takes_one_symbol_and_a_number() {
    values(
        BASE,
        &[
            ("cos θ", 0.5_f64.cos()),
            ("sin 2θ", 1.0_f64.sin()),
            ("sinθ φ̇²", 25.0 * 0.5_f64.sin()),
            ("sin θ₁ cos θ", 0.25_f64.sin() * 0.5_f64.cos()),
            ("cos θ + 1", 0.5_f64.cos() + 1.0),
            (r"$\sin 2\theta$", 1.0_f64.sin()),
        ],
    );
    refuses(
        "eval",
        BASE,
        &[
            ("force x = cos ωt", r"cos\(ω\*t\).*cos\(ω\)\*t"),
            (r"force x = $\cos\omega t$", "ambiguous"),
            ("force x = cos kx", "ambiguous"),
            ("force x = sin 2ωt", "ambiguous"),
        ],
    );
}

#[test]
fn d_by_dt_is_a_derivative_that_reaches_to_the_end_of_its_term() {
    values(
        BASE,
        &[
            ("d dx/dt", 39.0),
            ("d*x", 26.0),
            (r"$\frac{d}{dt} x r + x$", 37.0),
            (r"$m \frac{d}{dt} x \cdot r - r$", 96.0),
            (r"$\left(\frac{d}{dt} x\right) r$", 27.0),
            (r"$\frac{d}{dt}(x) r$", 27.0),
        ],
    );
}

#[test]
fn final_sigma_is_sigma() {
    gives("derive", "T = dot(x)^2", &[(r"V = (σ + ς + $\varsigma$)*x", json!({ "parameters": ["sigma"] }))]);
}
