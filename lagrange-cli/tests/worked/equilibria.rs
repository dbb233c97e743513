use super::{confirms, worked};
use lagrangian::Stability::{self, Neutral, Stable, Unstable};
use lagrangian::{Equilibria, Rest};

const PENDULUM: &str = "T = m*l^2/2*dot(q)^2, V = -m*g*l*cos(q)";

fn equilibria(model: &str) -> Equilibria {
    worked(model).equilibria.unwrap_or_else(|| panic!("no equilibria for {model}"))
}

/// Each equilibrium's place and stability.
#[track_caller]
fn rests(model: &str, is_complete: bool, want: &[(&str, Option<Stability>)]) -> Vec<Rest> {
    let Equilibria { found, complete, .. } = equilibria(model);
    let got: Vec<(String, Option<Stability>)> = found.iter().map(|rest| (rest.at.join(", "), rest.stability)).collect();
    assert_eq!(got, want.iter().map(|(at, stability)| (at.to_string(), *stability)).collect::<Vec<_>>());
    assert_eq!(complete, is_complete);
    found
}

#[track_caller]
fn vibrates(model: &str, rest: &Rest, want: &[&str]) {
    let got = &rest.squared_frequencies;
    let claims = got.iter().zip(want).map(|(got, want)| format!("identically: {got} = {want}"));
    assert!(got.len() == want.len() && confirms(model, claims), "{model}: {got:?}");
}

#[test]
fn a_pendulum_hangs_or_stands() {
    let found = rests(PENDULUM, true, &[("q = 0", Some(Stable)), ("q = pi", Some(Unstable))]);
    vibrates(PENDULUM, &found[0], &["g/l"]);
    assert!(found[1].squared_frequencies.is_empty());
    let on_a_circle = "T = m/2*(dot(x)^2 + dot(y)^2), V = m*g*y, constraint x^2 + y^2 = l^2";
    let want =
        [("x = 0, y = l, lambda1 = m*g/(2*l)", Some(Unstable)), ("x = 0, y = -l, lambda1 = -m*g/(2*l)", Some(Stable))];
    vibrates(on_a_circle, &rests(on_a_circle, true, &want)[1], &["g/l"]);
}

#[test]
fn a_turning_hoop_has_its_conditions() {
    let hoop = "T = m*R^2/2*(dot(q)^2 + w^2*sin(q)^2), V = -m*g*R*cos(q)";
    let want = [("q = 0", Some(Stable)), ("q = pi", Some(Unstable)), ("cos(q) = g/(R*w^2)", Some(Stable))];
    let found = rests(hoop, true, &want);
    assert_eq!(found[0].stability_conditions, ["g > R*w^2"]);
    assert_eq!(found[2].conditions, ["R*w^2 >= g"]);
    vibrates(hoop, &found[0], &["g/R - w^2"]);
    vibrates(hoop, &found[2], &["w^2 - (g/(R*w))^2"]);
}

#[test]
fn wells_have_their_depths_and_curvatures() {
    for (potential, place, square) in [
        ("k/2*(x - l)^2 - m*g*x", "l + m*g/k", "k/m"),
        ("D*(1 - exp(-a*(x - b)))^2", "b", "2*D*a^2/m"),
        ("4*c*((s/x)^12 - (s/x)^6), assume x > 0", "2^(1/6)*s", "72*c/(2^(1/3)*m*s^2)"),
        ("l^2/(2*m*x^2) - k/x", "l^2/(m*k)", "m^2*k^4/l^6"),
        ("k/2*x^2 - b/3*x^3 - F*x", "(k - sqrt(k^2 - 4*b*F))/(2*b)", "sqrt(k^2 - 4*b*F)/m"),
        ("-F*cos(x) - G*sin(x)", "atan(G/F)", "sqrt(F^2 + G^2)/m"),
    ] {
        let model = format!("T = m/2*dot(x)^2, V = {potential}");
        let rest = &equilibria(&model).found[0];
        assert!(confirms(&model, [format!("identically: {}", rest.at[0].replacen('x', place, 1))]), "{rest:?}");
        vibrates(&model, rest, &[square]);
    }
}

#[test]
fn an_angle_that_is_a_number_leaves_a_plain_frequency() {
    let found = equilibria("T = dot(x)^2/2, V = cos(x) + cos(2*x)").found;
    assert_eq!((&*found[2].at[0], &*found[2].squared_frequencies[0]), ("cos(x) = -1/4", "15/4"));
}

#[test]
fn coupled_masses_have_their_normal_frequencies() {
    let double = "T = (m + M)/2*a^2*dot(p)^2 + M/2*a^2*dot(q)^2 + M*a^2*dot(p)*dot(q)*cos(p - q)";
    let rows: [(&str, &[&str]); 4] = [
        (
            "T = m/2*(dot(x)^2 + dot(z)^2) + M/2*dot(y)^2, V = k/2*((y - x - b)^2 + (z - y - b)^2)",
            &["0", "k/m", "k/m + 2*k/M"],
        ),
        (
            "T = m/2*(dot(x)^2 + dot(y)^2 + dot(z)^2), V = k/2*(x^2 + (x - y)^2 + (y - z)^2 + z^2)",
            &["(2 - sqrt(2))*k/m", "2*k/m", "(2 + sqrt(2))*k/m"],
        ),
        (
            &format!("{double}, V = -g*a*((m + M)*cos(p) + M*cos(q))"),
            &["g/a/(1 + sqrt(M/(m + M)))", "g/a/(1 - sqrt(M/(m + M)))"],
        ),
        (
            "L = (dot(x)^2 + dot(y)^2)/2 + W*(x*dot(y) - y*dot(x)) - w^2/2*(x^2 + y^2)",
            &["(sqrt(w^2 + W^2) - W)^2", "(sqrt(w^2 + W^2) + W)^2"],
        ),
    ];
    for (model, squares) in rows {
        vibrates(model, &equilibria(model).found[0], squares);
    }
}

#[test]
fn a_family_is_neutral_and_may_need_a_balance() {
    let atwood = "T = (m + M)/2*dot(x)^2, V = (M - m)*g*x";
    let found = rests(atwood, true, &[("", Some(Neutral))]);
    assert_eq!((&found[0].free, &found[0].conditions), (&vec!["x".into()], &vec!["M = m".into()]));
}

#[test]
fn a_list_is_complete_only_if_it_is() {
    let (stable, unstable) = (Some(Stable), Some(Unstable));
    rests("T = dot(x)^2/2, V = g*x", true, &[]);
    let quarters = [("x = 0", stable), ("x = pi/2", unstable), ("x = pi", stable), ("x = -pi/2", unstable)];
    rests("T = dot(x)^2/2, V = -cos(2*x)", true, &quarters);
    rests("T = dot(x)^2/2, V = -cos(k*x)", false, &[("x = 0", stable), ("x = pi/k", unstable)]);
    rests("T = dot(x)^2/2, V = k/2*x^2 + cos(x)", false, &[("x = 0", stable)]);
    let many = equilibria("coords { q[1...4] }, L = sum(i in 1...4, dot(q[i])^2/2 + cos(q[i]))");
    assert!(many.found.len() == 8 && !many.complete);
    for other in ["force q = F*cos(t)", "force q = -F*sign(dot(q))", "functions { f }, force q = f(q)"] {
        assert_eq!(worked(&format!("{PENDULUM}, {other}")).equilibria, None, "{other}");
    }
}

#[test]
fn stability_is_given_only_where_it_follows() {
    let spring = "T = dot(x)^2/2, V = x^2/2";
    let plane = "T = (dot(x)^2 + dot(y)^2)/2";
    for (model, want) in [
        (format!("{spring}, dissipation = c*dot(x)^2"), Some(Stable)),
        (format!("{spring}, force x = c*(1 - x^2)*dot(x)"), Some(Unstable)),
        // Each is unstable, though its linear equations are those of a plain spring.
        (format!("{spring}, force x = dot(x)^3"), None),
        (format!("{plane}, V = (x^2 + y^2)/2, force x = -y^3, force y = x^3"), None),
        ("T = dot(x)^2/2, V = x^3".into(), None),
        // A strong enough field holds a charge on top of a hill, but never on a saddle.
        (format!("{plane} + B*x*dot(y), V = -x^2 - y^2"), None),
        (format!("{plane} + B*x*dot(y), V = x^2 - y^2"), Some(Unstable)),
    ] {
        assert_eq!(equilibria(&model).found[0].stability, want, "{model}");
    }
}
