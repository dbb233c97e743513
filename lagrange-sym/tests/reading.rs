//! Text with a second likely meaning is read as its author would, or refused.

use lagrange_sym::syntax::ast::Item;
use lagrange_sym::syntax::{self, Notation, Origin};
use lagrange_sym::{Equations, Settings, Sources};
use lagrange_tape::Random;

const MODEL: &str = "coords { x, y, theta, q[1...2] }
params { m, k, a, r, f, e, omega, tau, beta, b, eta, m1 }
inputs { w }
functions { G }
T = m/2*(dot(x)^2 + dot(y)^2)
V = k/4*x^4
let u = a*cos(omega*t)
let F = -k*x^3
let R = a + y
let M = m + m1
let K = m*dot(x)^2
let both = x*y
let h(s) = a*s^4
";

/// The last statement's expressions in the plain notation, or else the error.
fn read(model: &str) -> Result<String, String> {
    let origin = Origin { name: "", text: model, folder: ".".as_ref() };
    let mut sources = Sources::default();
    let syntax = syntax::read(&origin, &mut sources).unwrap();
    syntax.faults.check(None, &sources).map_err(|error| error.message)?;
    let written = |item: &Item| match item {
        Item::Claim(_, chain) => {
            Some(chain.sides.iter().map(|side| Notation::Plain.write(side)).collect::<Vec<_>>().join(" = "))
        }
        _ => None,
    };
    let claims: Vec<String> = syntax.statements.iter().filter_map(|statement| written(&statement.item)).collect();
    Ok(claims.join("; "))
}

/// Each text is read as what stands beside it, or is refused with the words that follow a `!`.
#[track_caller]
fn table(before: &str, after: &str, rows: &[(&str, &str)]) {
    let mut failures = String::new();
    for (text, want) in rows {
        let got = read(&format!("{before}{text}{after}"));
        let fits = match (&got, want.strip_prefix('!')) {
            (Ok(got), None) => got.strip_suffix(after) == Some(want),
            (Err(message), Some(words)) => message.contains(words),
            _ => false,
        };
        failures += &if fits { String::new() } else { format!("\n{text}\n  want {want}\n  got {got:?}") };
    }
    assert!(failures.is_empty(), "{failures}");
}

#[track_caller]
fn expressions(rows: &[(&str, &str)]) {
    table(&format!("{MODEL}expect "), " = 0", rows);
}

#[track_caller]
fn claims(rows: &[(&str, &str)]) {
    table(&format!("{MODEL}expect "), "", rows);
}

#[test]
fn a_value_at_its_own_variables_is_that_value() {
    expressions(&[
        ("V(x)", "V"),
        ("F(x)^2 + F[x] + F(x(t))", "F^2 + F + F"),
        ("$F^2(x)$", "F^2"),
        ("V'(x)", "diff(V, x)"),
        ("F''(x)", "diff(diff(F, x), x)"),
        ("L(x, dot(x), t)", "L"),
        ("both(x, y) + K(ẋ)", "both + K"),
        ("u(t) + u'(t) + w(t)", "u + dot(u) + w"),
        (r"$\dot\theta^2(t) + x^2(t)$", "dot(theta)^2 + x^2"),
        (r"dot(x)(t) + $\frac{dx}{dt}(t)$", "dot(x) + dot(x)"),
        ("G(x) + G'(a) + G[x]", "G(x) + G'(a) + G(x)"),
    ]);
}

#[test]
fn a_value_at_another_place_or_time_is_refused() {
    expressions(&[
        ("V(a)", "!write `V*a` for a product, or define a function"),
        ("V(x + a)", "!ambiguous"),
        ("V(y)", "!ambiguous"),
        ("V''(0)", "!ambiguous"),
        ("F(2x)", "!ambiguous"),
        ("F(-a)", "!ambiguous"),
        ("F(x - a)", "!`F*(x - a)`"),
        ("F^2(a)", "!ambiguous"),
        ("both[x, y]", "!ambiguous"),
        ("both'(x)", "!ambiguous"),
        ("both(x, y) - both(y, x)", "!one value"),
        ("both(x) - both(y)", "!one value"),
        (r"$\frac{\partial V}{\partial x}(a)$", "!ambiguous"),
        ("u(0)", "!ambiguous"),
        ("u(t - tau)", "!ambiguous"),
        ("w(0)", "!ambiguous"),
        ("x'(0)", "!`dot(x)*0`"),
        ("x'[0]", "!ambiguous"),
        ("dot(x)(0)", "!ambiguous"),
        (r"$\dot x(0)$", "!ambiguous"),
        ("(dx/dt)(0)", "!ambiguous"),
        ("(T + V)(t)", "!ambiguous"),
        ("(V)'(a)", "!ambiguous"),
        ("K'(x')", "!ambiguous"),
        ("K(-x')", "!ambiguous"),
        ("x(t - a)", "!other than its present one"),
        (r"$x \left( t - a \right)$", "!ambiguous"),
        ("x(2t)", "!ambiguous"),
        ("x(pi/omega)", "!ambiguous"),
        ("x(tau + a)", "!ambiguous"),
        ("y(x)", "!ambiguous"),
        ("y'(x)", "!ambiguous"),
        ("q[1](0)", "!ambiguous"),
        ("q2'(0)", "!ambiguous"),
        ("p_x(0)", "!ambiguous"),
        ("k'(x)", "!ambiguous"),
        ("g'(x)", "!unknown function `g`"),
    ]);
}

#[test]
fn a_bracket_that_a_factor_needs_is_a_factor() {
    expressions(&[
        ("k(x - a)^2 + k[x + a]", "k*(x - a)^2 + k*(x + a)"),
        ("M(x - a) + M(x)", "M*(x - a) + M*x"),
        ("x(y - a) + x(m + m1)", "x*(y - a) + x*(m + m1)"),
        ("R(1 - cos(y)) + R(R - a) + R(m + m1)", "R*(1 - cos(y)) + R*(R - a) + R*(m + m1)"),
        ("R^2(theta')^2", "R^2*dot(theta)^2"),
        ("x(1 + a*cos(omega*t)) + x(1 + u)", "x*(1 + a*cos(omega*t)) + x*(1 + u)"),
        ("x(t)(1 + t) + (x)(y)", "x*(1 + t) + x*y"),
        ("K(ẏ) + F(ẋ)", "K*dot(y) + F*dot(x)"),
        ("x (t - a)", "x*(t - a)"),
        ("x(1 - k t) + F(1 - x/a)", "x*(1 - k*t) + F*(1 - x/a)"),
        ("R[x, y]", "R*[x, y]"),
    ]);
}

#[test]
fn a_potential_that_would_exert_no_force_is_refused() {
    table(
        "T = dot(x)^2\n",
        "",
        &[
            ("let V(x) = x^2", "!add `V = V(…)`"),
            ("let U = x^2, output E = T + U", "!leave out `let`"),
            ("functions { V }", "!exerts no force"),
            ("V(s) = s^2", "!`s` is no coordinate"),
            ("let V(s) = s^2, V = V(x)", ""),
            ("let V(s) = s^2, force x = -V'(x)", ""),
            ("let V = 3, initial { dot(x) = V }", ""),
        ],
    );
}

#[test]
fn raised_numbers_are_powers_orders_or_inverses() {
    expressions(&[
        ("$h^{(2)}(x) + G^{(3)}(x)$", "h''(x) + G'''(x)"),
        ("h⁽²⁾(x) + h²(x)", "h''(x) + h(x)^2"),
        ("h^(2)(x)", "!ambiguous"),
        ("$h^{(k)}(x)$", "!ambiguous"),
        ("$h^{-1}(x)$", "!ambiguous"),
        ("$x^{(4)}$", "!ambiguous"),
        ("$F^{(2)}(x)$", "!ambiguous"),
        (r"$\tan^{-1} x + \sinh^{-1}(x)$", "atan(x) + asinh(x)"),
        ("cos⁻¹x + sin^-1(x)", "acos(x) + asin(x)"),
        (r"$\sin^{-2} x$", "!ambiguous"),
        (r"$\cot^{-1} x$", "!ambiguous"),
        (r"$\cos[2](x)$", "cos(x)^2"),
        (r"$\cos[2]{x}$", "!ambiguous"),
        (r"$\sin[k](x)$", "!ambiguous"),
        ("xᵏ + x²ᵏ + aᵏ⁺¹ + a⁻ᵏᵗ + x¹ᐟ²", "x^k + x^(2*k) + a^(k + 1) + a^(-k*t) + x^(1/2)"),
        ("xˆ2", "x^2"),
    ]);
    table("T = dot(x)^2, expect ", " = 0", &[("e^-2x", "!ambiguous"), ("e^(2)x", "e^2*x")]);
}

#[test]
fn the_reach_of_an_operator_is_clear_or_refused() {
    expressions(&[
        (r"$\frac{d}{dt}(m + m_1)\dot x$", "!ambiguous"),
        (r"$\frac{d}{dt}(m + x^2) \cdot k \dot x$", "!ambiguous"),
        (r"$\frac{d}{dt}\left(\frac m2\right) x$", "!ambiguous"),
        ("d/dt(m + m1)ẋ", "!either `d/dt((m + m1)*dot(x))` or `(d/dt(m + m1))*dot(x)`"),
        (r"$\frac{\partial}{\partial x}(a + x) x$", "!ambiguous"),
        (r"$\frac{d}{dt}(m x^2) \dot\theta$", "!ambiguous"),
        (r"$\frac{d}{dt}(m \dot x) \dot x$", "dot(m*dot(x))*dot(x)"),
        (r"$\frac{\frac{d}{dt} y}{\frac{d}{dt} x}$", "dot(y)/dot(x)"),
        (r"$\frac{d}{dt}(x + y) k$", "dot(x + y)*k"),
        (r"$\frac{d}{dt}(x^2) y$", "dot(x^2)*y"),
        (r"$\frac{d}{dt}\sqrt{x}\,y$", "dot(sqrt(x)*y)"),
        (r"$\cos\sqrt{k/m}\,t$", "!ambiguous"),
        (r"$\sin\frac\pi2 t$", "!ambiguous"),
        (r"$\sin\frac{\pi}{a} x$", "!ambiguous"),
        (r"$\sin\pi\frac{x}{a}$", "!ambiguous"),
        (r"$\cos{\omega}t$", "!ambiguous"),
        (r"$\sin\frac x2 \dot y + \sqrt{k} t + \sin{\left(a\right)} t$", "sin(x/2)*dot(y) + sqrt(k)*t + sin(a)*t"),
        ("sinθ/2", "!either `sin(θ/2)` or `sin(θ)/2`"),
        ("√k/m", "!ambiguous"),
        ("k sinθ/a + √3/2 + ln|x|", "k*sin(theta)/a + sqrt(3)/2 + ln(abs(x))"),
        (r"$k^2/4 \pi a$", "!ambiguous"),
        (r"$1/4\,\pi\,a$", "!ambiguous"),
        (r"$k/m x$", "!ambiguous"),
        (r"$1/2 k x^2 + k/m\,x + 1/(2m) x$", "1/2*k*x^2 + k/m*x + 1/(2*m)*x"),
    ]);
}

#[test]
fn an_argument_that_may_go_on_is_refused() {
    expressions(&[
        (r"$\ln x/a$", "!either `ln(x/a)` or `ln(x)/a`"),
        ("cosh x/a", "!ambiguous"),
        ("sinhθ/coshθ", "sinh(theta)/cosh(theta)"),
        ("cos t/tau", "!ambiguous"),
        (r"$\sin 2\pi/k$", "!ambiguous"),
        ("sin 2*theta", "!either `sin(2*theta)` or `sin(2)*theta`"),
        (r"$\sin{2}\theta$", "!ambiguous"),
        ("ln x/x + ln 2/k + ln 2*x + sin 30°*x", "ln(x)/x + ln(2)/k + ln(2)*x + sin(deg(30))*x"),
        (r"$\sqrt 10$", r"!`\sqrt{10}`"),
        (r"$\sqrt2 x + \sqrt{2} 3$", "sqrt(2)*x + sqrt(2)*3"),
        (r"$\dot{\theta^2}$", "!ambiguous"),
        ("a/2mr²", "!either `a/(2*m*r²)` or `a/2*m*r²`"),
        (r"$m/2 \dot x^2 + m/2 (\dot x + y)^2$", "m/2*dot(x)^2 + m/2*(dot(x) + y)^2"),
    ]);
}

#[test]
fn a_digit_that_may_have_been_raised_is_refused() {
    expressions(&[
        ("k(x - a)2", "!either `)^2` or `)*2`"),
        ("sin2θ", "!either `sin(2*…)` or `sin(…)^2`"),
        ("kcos2 θ", "!ambiguous"),
        ("cosh2x", "!ambiguous"),
        ("atan2(y, x) + sin 2θ", "atan2(y, x) + sin(2*theta)"),
    ]);
    table("params { cos2 }, T = dot(x)^2, V = tan1*x, expect ", " = 0", &[("cos2 x + tan1", "cos2*x + tan1")]);
}

#[test]
fn the_latex_that_sympy_prints_is_read() {
    expressions(&[
        (r"$\cos^{2}{\left(\theta{\left(t \right)} \right)}$", "cos(theta)^2"),
        (r"$\left(\frac{d}{d t} x{\left(t \right)}\right)^{2}$", "dot(x)^2"),
        (r"$m \frac{d^{2}}{d t^{2}} x{\left(t \right)} + V{\left(x \right)}$", "m*ddot(x) + V"),
        (r"$k{(x - a)}^2 + {(x) + (y)}^2$", "k*(x - a)^2 + (x + y)^2"),
        (r"$x{\left(0 \right)}$", r"!`x{\left(0 \right)}` is ambiguous"),
        (r"$k/{(2m)} x$", "k/(2*m)*x"),
        (r"$g{(x - a)}^2$", "g*(x - a)^2"),
        (r"$g{\left(x \right)}$", "!unknown function `g`"),
        (r"$\frac{d}{d t} x{\left(t \right)} \frac{d}{d t} y{\left(t \right)}$", "!ambiguous"),
        (r"$\frac{d}{dt} m \frac{d}{dt} y + \frac{d}{dt} x \frac{dy}{dt}$", "dot(m*dot(y)) + dot(x*dot(y))"),
    ]);
}

#[test]
fn a_derivative_by_time_is_not_partial_among_functions_of_time() {
    expressions(&[
        ("diff(diff(L, x.diff(t)), t)", "dot(diff(L, dot(x)))"),
        ("diff(x*diff(y, t), t)", "dot(x*diff(y, t))"),
        ("sp.diff(T + V, t)", "dot(T + V)"),
        ("diff(L, t)", "diff(L, t)"),
        ("V'", "!either `diff(V, x)` or `dot(V)`"),
        ("(T + V)' + V'(t) + R'", "dot(T + V) + dot(V) + dot(R)"),
    ]);
    table(
        "T := diff(x(t), t)^2, V := x(t)^2, E := T + V, u := sin(t), expect ",
        " = 0",
        &[
            ("diff(E, t)", "!write `dot(E)` for the total derivative, or `∂(E)/∂t`"),
            ("diff(diff(L, x), t)", "!ambiguous"),
            ("∂(E)/∂t + diff(u, t)", "diff(E, t) + diff(u, t)"),
        ],
    );
}

#[test]
fn a_function_is_never_cut_into_a_product() {
    expressions(&[
        ("asinh(x) + arcosh x + cschθ", "asinh(x) + acosh(x) + csch(theta)"),
        ("acot(x)", "!unknown function `acot`"),
        ("acoth x", "!unknown function `acoth`"),
        ("erf(x - a)", "!unknown function `erf`"),
        ("$erf(x - a)$", "!unknown function `erf`"),
        ("fab(x)", "!unknown function `fab`"),
        (r"$\operatorname{erf} x$", "!unknown function `erf`"),
        ("BesselJ[0, x]", "!unknown function `BesselJ`"),
        ("Erf[x - a]", "!unknown function `Erf`"),
        ("mk(a - x) + mkcos(x) + kx(t)", "m*k*(a - x) + m*k*cos(x) + k*x"),
    ]);
}

#[test]
fn a_model_keeps_the_names_of_later_functions() {
    table(
        "T = dot(x)^2\n",
        "",
        &[
            ("params { sech, Rational }, expect sech(x - 1) = Rational(x - 1)", "sech*(x - 1) = Rational*(x - 1)"),
            ("V = coth*x + Sin, expect coth(x - 1) = Sin[x - 1]", "coth*(x - 1) = Sin*(x - 1)"),
            ("let asinh(s) = s, expect asinh'(x) = 1", "asinh'(x) = 1"),
            ("V = D[1 - x]^2, expect D[1 - x] = 0", "D*(1 - x) = 0"),
        ],
    );
}

#[test]
fn folding_merges_no_names_and_makes_no_constant() {
    table(
        "T = dot(x)^2\n",
        "",
        &[
            (r"expect $l = \ell$", "!beside"),
            ("expect l = ℓ", "!beside"),
            (r"expect $\mathcal E = E$", "!beside"),
            ("expect ℰ = E", "!beside"),
            (r"$V = x$, expect $\mathcal V = 0$", "!beside"),
            (r"params { l }, expect $\ell = 1$", "l = 1"),
            (r"expect $\varpi$ = ϖ", "varpi = varpi"),
            ("expect 𝓉 = 1", "!ambiguous"),
            ("expect 𝑚𝑥 = 𝜋", "mx = pi"),
            ("params { beta, b, eta }, expect bη = β", "b*eta = beta"),
            ("params { höhe, hohe, żar }, expect höhe*żar = hohe", "höhe*żar = hohe"),
            ("expect länge = x_höhe", "länge = x_höhe"),
            (r"expect $\text{höhe} = 1$", "höhe = 1"),
            ("coords { x, u }, params { m }, expect mü = mẍ", "m*ddot(u) = m*ddot(x)"),
        ],
    );
}

#[test]
fn remarks_and_rows_add_nothing_to_an_equation() {
    claims(&[
        (r"$x = y \quad \text{for all } x$", "!remark"),
        (r"$x = y \text{ for all } x$", "!remark"),
        (r"$x = y \quad \text{if} \quad y = 0$", "!remark"),
        (r"$x = y \quad \mathrm{for\ all\ } x$", "!remark"),
        (r"$x = y \\ \text{provided } y = 0$", "!remark"),
        (r"$x = y \text{ at } t$", "!not read"),
        (r"$x = 5 \, \mathrm{m}$", "!no units"),
        (r"$x = y \quad \text{by definition}. \qquad (3)$", "x = y"),
        (r"$x = y \quad \text{and} \quad -y = a$", "x = y; -y = a"),
        (r"$x &= y \\ -y &= a$", "x = y; -y = a"),
        (r"$x &= y & -y &= a$", "x = y; -y = a"),
        (r"$x = y, \quad -y = a$", "x = y; -y = a"),
        (r"$x &= y \\ &- k = a$", "x = y - k = a"),
        (r"$x &= y \\ &- k \\ &= a$", "x = y - k = a"),
        (r"$x \\ - k &= a$", "x - k = a"),
        (r"$x = y \\ -y = a$", "!ambiguous"),
        (r"$& x = y \\ & -y = a$", "!ambiguous"),
        ("$$x = y$$\n$$-y = a$$", "!ambiguous"),
    ]);
}

#[test]
fn what_other_programs_print_is_read() {
    claims(&[
        (r"\[Theta]''[t] == -Sin[\[Theta][t]] (* Newton *)", "ddot(theta) = -sin(theta)"),
        ("D[x[t]^2, {t, 2}] == 2.5*^-3 ArcTan[a, y[t]]", "ddot(x^2) = 2.5e-3*atan2(y, a)"),
        ("D[V, x[t]] == Subscript[m, 1] Derivative[1][x][t]", "diff(V, x) = m1*dot(x)"),
        ("diff(m*diff(x(t), t), t) = diff(x(t), t$2)", "dot(m*dot(x)) = ddot(x)"),
        ("D(x)(t) = arctan(y(t), a)", "dot(x) = atan2(y, a)"),
        ("Eq(x.diff(t, 2), Rational(1, 2)*sp.cos(x))", "ddot(x) = 1/2*cos(x)"),
        ("Derivative(x(t), (t, 2)) = L.diff(x.diff(t)).diff(t)", "ddot(x) = dot(diff(L, dot(x)))"),
        ("diff(x*t, t) = x", "diff(x*t, t) = x"),
        ("m[2] = n[2]", "m*2 = n2"),
        ("sp.E**x = math.e", "exp(1)^x = exp(1)"),
        ("Rational(1, 2, 3) = 0", "!two arguments"),
    ]);
    table(
        "",
        "",
        &[
            ("h := x(t)^2: T := diff(x(t), t)^2: expect h = n[1]", "h = n1"),
            ("T := x'^2; f := s -> s^2; g[s_] := s; h(s) := s; expect f(x) = g[x]*h(x)", "f(x) = g(x)*h(x)"),
            ("T := x'^2; V := x -> x^2; expect V(x) = 0", "V = 0"),
        ],
    );
}

/// The lines of all errors.
fn errors(model: &str) -> Vec<usize> {
    let (origin, mut sources) = (Origin { name: "", text: model, folder: ".".as_ref() }, Sources::default());
    let Err(error) = Equations::read(&origin, &Settings::default(), &mut sources) else { return Vec::new() };
    error.all().map(|error| error.span.map_or(0, |span| sources.place(span).line)).collect()
}

#[test]
fn each_mistake_gives_one_error_and_hides_no_other() {
    let sound = [
        "const N = 2",
        "coords { x, y[1...N] }",
        "params { m = 1, k = 2 }",
        "let well(s) = k*s^2",
        "let F = k(x - 1)",
        "T = m/2*(dot(x)^2 + sum(i in 1...N, dot(y[i])^2))",
        "V = well(x) + mk*x",
        "constraint rod: y1 = y2",
        "force x = F(x)",
        "initial { x = 1, dot(x) = 2 }",
        r"expect $m \ddot x = -kx$",
        "expect lambda = well'(x)",
    ];
    let broken = [
        "const N = 2 @",
        "coords { x, y[1...N }",
        "params { m = 1 +* 2, k = 2 }",
        "let well(s) = k*s^2)",
        "let F = k(x - 1",
        "T = m/2*(dot(x)^2 + sum(i in 1...N, dot(y[i])^2)",
        "V = well(x) + k/2m",
        "constraint rod: y1 = y2 ?",
        "forse x = F(x)",
        "initial { x = 1,5, dot(x) = 2 }",
        r"expect $m \ddot x = -kx",
        "expect lambda = well'(x) + x'(0)",
    ];
    assert_eq!(errors(&sound.join("\n")), [0; 0]);
    for first in 0..sound.len() {
        for second in first..sound.len() {
            let mut lines = sound;
            (lines[first], lines[second]) = (broken[first], broken[second]);
            let mut want = vec![first + 1, second + 1];
            want.dedup();
            assert_eq!(errors(&lines.join("\n")), want, "{}", lines.join("\n"));
        }
    }
    assert_eq!(errors("params { m = 1\nk = 2\nT = m*dot(x)^2\nV = k(x - 1) ?"), [1, 4]);
    assert_eq!(errors("T = dot(x)^2 ?, V = (x, force x = 1 1"), [1, 1, 1]);
}

#[test]
fn a_statement_that_cannot_be_read_hides_no_unknown_name() {
    let model = |line: &str| format!("params {{ m, k }}\nT = m*dot(x)^2\n{line}\nforce x = drag\nexpect x = speed");
    for line in
        ["V = k/2m", "let a = (1", "forse x = 1", "constraint x = ?", "initial { x = 1 1 }", "V = foo(x) + foo(k)"]
    {
        assert_eq!(errors(&model(line)), [3, 4, 5], "{line}");
    }
    assert_eq!(errors(&model("let speed = dot(x) ?")), [3, 4]);
    assert_eq!(errors(&model("speed = dot(x)")), [3, 4]);
}

#[test]
fn a_greek_or_script_letter_is_no_constant_of_another_program() {
    for (potential, parameters) in [("Π x", 1), (r"$\Pi x$", 1), ("ℰ^x", 1), ("Pi x + E^x + ⅇ^2", 0)] {
        let text = format!("T = dot(x)^2, V = {potential}");
        let origin = Origin { name: "", text: &text, folder: ".".as_ref() };
        let equations = Equations::read(&origin, &Settings::default(), &mut Sources::default()).unwrap();
        assert_eq!(equations.mechanism.parameters().len(), parameters, "{potential}");
    }
}

#[test]
fn any_jumble_of_notations_is_read_or_has_errors_with_places() {
    let pieces: Vec<&str> = r"x y k V F h T t 0 2 ( ) ( ) [ ] { } , ; : := = - + * / ^ ' . | $ $ $2 -> \\ & ² ⁻¹ ⁽²⁾ ᵏ ẋ ö θ ℓ ∂ √
        d/dt dx/dt \frac \frac{d}{dt} \sqrt \sin \text{ab\ cd} \quad \dot \[Theta] \[Q \mathcal _ x_ sin sech D Derivative Eq
        Subscript Rational .diff sp. diff (t) [t] (x) [2] {t,2} let expect params for in ... (* *) ⟦ ⟧"
        .split_whitespace()
        .chain([" ", " ", "\n"])
        .collect();
    let mut random = Random::new(1);
    for round in 0..8_000 {
        let jumble: String = (0..2 + round % 9).map(|_| *random.choose(&pieces)).collect();
        let (before, after) =
            random.choose(&[("", ""), ("expect ", " = 0"), ("expect $", " = 0$"), ("let z = (", ")")]);
        let model = format!("T = dot(x)^2, V = k*x^2, let F = k*x, let h(s) = s\n{before}{jumble}{after}");
        assert!(errors(&model).iter().all(|&line| line >= 1), "{model}");
    }
}

#[test]
fn a_chain_of_methods_cannot_deepen_the_tree_without_end() {
    let deep = (0..60).fold("x".to_owned(), |inner, _| format!("({inner}{})", ".diff(t, 8, t, 8)".repeat(60)));
    assert!(read(&format!("T = dot(x)^2, V = {deep}")).unwrap_err().contains("limit"));
}
