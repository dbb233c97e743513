//! Seeded properties of the algebra, the tapes, the printer and the verdicts.

use lagrange_sym::algebra::{Id, Symbol, Values};
use lagrange_sym::claims::{Outcome, check};
use lagrange_sym::compiling::SharedCompiler;
use lagrange_sym::printing::Detail;
use lagrange_sym::printing::{Notation, Part};
use lagrange_sym::{Equations, Origin, Settings, Sources};
use lagrange_tape::{Quantity, Random};
use std::path::Path;

fn read(text: &str) -> (Equations, Sources) {
    let mut sources = Sources::default();
    let equations =
        Equations::read(&Origin { name: "test", text, folder: Path::new("") }, &Settings::default(), &mut sources);
    (
        equations
            .unwrap_or_else(|error| panic!("{}\n{:?}", error.message, error.span.map(|span| sources.place(span).text))),
        sources,
    )
}

fn outcomes(text: &str) -> Vec<Outcome> {
    check(&read(text).0, None).outcomes.into_iter().flatten().collect()
}

/// A function of position that is defined everywhere.
fn expression(random: &mut Random, depth: u32) -> String {
    if depth == 0 {
        return random.choose(&["x", "y", "z", "k", "t", "0.7"]).to_string();
    }
    let (a, b) = (expression(random, depth - 1), expression(random, depth - 1));
    let forms = [
        "A + B",
        "A - 2*B",
        "A*B",
        "A/(2 + B^2)",
        "sin(A - B)",
        "cos(A)",
        "sqrt(1 + A^2)",
        "atan2(A, 2 + B^2)",
        "tanh(A)",
        "ln(2 + A^2)",
        "(1 + A^2)^k",
        "exp(-A^2)",
    ];
    format!("({})", random.choose(&forms).replace('A', &a).replace('B', &b))
}

#[test]
fn derivatives_match_differences_and_tapes_match_the_graph() {
    let mut random = Random::new(1);
    for _ in 0..150 {
        let [a, b, v] = [0; 3].map(|_| expression(&mut random, 3));
        let text = format!(
            "coords {{ x, y, z }}, params {{ k = 0.8 }}, T = dot([x, y, z])^2 + dot({a})^2 + (dot({b}) + y*dot(x))^2, V = {v}"
        );
        let (mut equations, sources) = read(&text);
        let frame: Vec<f64> = (0..7).map(|_| random.between(-1.0, 1.0)).collect();
        let accelerations = SharedCompiler::new(equations.clone(), sources)
            .compiled()
            .tape(Quantity::Accelerations)
            .evaluate(&frame, &[0.8]);
        let (lagrangian, slopes, momenta) =
            (equations.mechanism.lagrangian, equations.by_coordinates(), equations.momenta.clone());
        let changes: Vec<Id> = momenta.iter().map(|&momentum| equations.graph().rate(momentum)).collect();
        let graph = &*equations.graph();
        let at = |id: Id, entry: usize, nudge: f64| {
            let state = frame[..6].iter().chain(&accelerations).enumerate().map(|(k, value)| {
                (Symbol::Coordinate(k % 3, k as u8 / 3), value + if k == entry { nudge } else { 0.0 })
            });
            Values::new(53, state.chain([(Symbol::Time, frame[6]), (Symbol::Parameter(0), 0.8)])).get(graph, id)
        };
        for (entry, &slope) in slopes.iter().chain(&momenta).enumerate() {
            let difference = (at(lagrangian, entry, 1e-6) - at(lagrangian, entry, -1e-6)) / 2e-6;
            assert!((at(slope, 0, 0.0) - difference).abs() < 1e-6 * (1.0 + difference.abs()), "{text}");
        }
        for (&change, &slope) in changes.iter().zip(&slopes) {
            assert!((at(change, 0, 0.0) - at(slope, 0, 0.0)).abs() < 1e-9 * (1.0 + at(slope, 0, 0.0).abs()), "{text}");
        }
    }
}

#[test]
fn a_chain_s_cost_is_linear() {
    for (links, most) in [(2, 40), (5, 300), (10, 1_000), (20, 2_100), (50, 5_200)] {
        let (equations, sources) =
            read(&include_str!("../../examples/models/chain.lag").replace("N = 5", &format!("N = {links}")));
        assert!(SharedCompiler::new(equations, sources).operations().unwrap() <= most);
    }
}

#[test]
fn printed_equations_parse_back_and_are_proved() {
    for entry in Path::new("../lagrange-cli/tests/reference/textbook").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let text = if path.extension().unwrap() == "lag" { std::fs::read_to_string(path).unwrap() } else { continue };
        let mut equations = read(&text).0;
        let own = equations
            .mechanism
            .claims
            .iter()
            .filter(|claim| matches!(claim.scope, lagrange_sym::mechanism::Scope::Always))
            .count();
        assert_eq!(
            outcomes(&text).iter().filter(|outcome| matches!(outcome, Outcome::Proved(_))).count(),
            own,
            "{text}"
        );
        let (sheet, known) = (equations.worked(Detail::Steps), outcomes(&text).len());
        let names = equations
            .mechanism
            .coordinates
            .iter()
            .map(|q| format!("let v_{q} = dot({q}), let p_{q} = diff(L, dot({q}))\n"));
        let energy = equations.mechanism.coordinates.iter().map(|q| format!(" + dot({q})*p_{q}")).collect::<String>();
        let lines = sheet.lines.iter().filter(|line| line.right.is_some() && line.part != Part::Constraints);
        let claims = lines
            .map(|line| format!("expect {}\nexpect ${}$\n", line.write(Notation::Plain), line.write(Notation::Latex)));
        let again = format!("{text}\nlet H = -L{energy}\n{}", names.chain(claims).collect::<String>());
        let verdicts = outcomes(&again);
        assert!(verdicts.len() > known + 10);
        verdicts[known..].iter().enumerate().for_each(|(k, outcome)| {
            assert!(matches!(outcome, Outcome::Proved(_)), "claim {k} is {outcome:?} in\n{again}")
        });
    }
}

/// Models, each with true equations as terms whose sum is zero.
const SHEETS: [(&str, &[&[&str]]); 3] = [
    (
        "params { m = 1, k = 40, l = 1, g = 9.81 }, T = m/2*(dot(x1)^2 + x1^2*dot(x2)^2), V = -m*g*x1*cos(x2) + k/2*(x1 - l)^2, assume x1 > 0",
        &[
            &["+m*ddot(x1)", "-m*x1*dot(x2)^2", "-m*g*cos(x2)", "+k*x1", "-k*l"],
            &["+m*x1^2*ddot(x2)", "+2*m*x1*dot(x1)*dot(x2)", "+m*g*x1*sin(x2)"],
        ],
    ),
    (
        "params { m = 1, k = 2, l = 1, g = 9.81 }, T = k/2*dot(x1)^2 + m/2*dot([x1 + l*sin(x2), l*cos(x2)])^2, V = -m*g*l*cos(x2), coords { x1, x2 }",
        &[
            &["+k*ddot(x1)", "+m*ddot(x1)", "+m*l*ddot(x2)*cos(x2)", "-m*l*dot(x2)^2*sin(x2)"],
            &["+l*ddot(x2)", "+ddot(x1)*cos(x2)", "+g*sin(x2)"],
        ],
    ),
    (
        "params { m = 1, k = 2, l = 1, g = 9.81 }, T = m/2*(dot(x1)^2 + sin(x1)^2*dot(x2)^2), V = k*x2^3 - g*l*cos(x1)",
        &[
            &["+m*ddot(x1)", "-m*dot(x2)^2*sin(x1)*cos(x1)", "+g*l*sin(x1)"],
            &["+m*sin(x1)^2*ddot(x2)", "+2*m*dot(x1)*dot(x2)*sin(x1)*cos(x1)", "+3*k*x2^2"],
        ],
    ),
];

fn slip(term: &str, random: &mut Random) -> String {
    let (sign, mut factors) = (&term[..1], term[1..].split('*').map(String::from).collect::<Vec<_>>());
    let k = random.between(0.0, factors.len() as f64) as usize;
    let swap =
        |a: &str, b: &str| if factors[k].contains(a) { factors[k].replace(a, b) } else { factors[k].replace(b, a) };
    match *random.choose(&[
        "sign",
        "dropped factor",
        "extra factor",
        "dropped term",
        "power",
        "function",
        "number",
        "index",
    ]) {
        "sign" => return format!("{}{}", if sign == "+" { "-" } else { "+" }, &term[1..]),
        "dropped term" => return String::new(),
        "dropped factor" => drop(factors.remove(k)),
        "extra factor" => factors.insert(k, random.choose(&["m", "l", "x1", "dot(x2)", "cos(x1)"]).to_string()),
        "power" => factors[k] = factors[k].strip_suffix("^2").map_or(format!("{}^2", factors[k]), String::from),
        "function" => factors[k] = swap("sin", "cos"),
        "index" => factors[k] = swap("x1", "x2"),
        _ => factors.insert(0, random.choose(&["2", "3", "0.5"]).to_string()),
    }
    format!("{sign}{}", factors.join("*"))
}

#[test]
fn planted_slips_are_found_and_mended() {
    let (mut random, mut planted, mut mended) = (Random::new(2), 0, 0);
    while planted < 1_000 {
        let (model, equations) = random.choose(&SHEETS);
        let terms = random.choose(equations);
        let (mut changed, k) = (
            terms.iter().map(|term| term.to_string()).collect::<Vec<_>>(),
            random.between(0.0, terms.len() as f64) as usize,
        );
        changed[k] = slip(terms[k], &mut random);
        if changed[k] == terms[k] {
            continue;
        }
        let [Outcome::Proved(_), Outcome::Wrong(refutation)] =
            &outcomes(&format!("{model}, expect {} = 0, expect {} = 0", terms.concat(), changed.concat()))[..]
        else {
            panic!("{changed:?} was not told from {terms:?}")
        };
        planted += 1;
        if let Some(slip) = &refutation.slip {
            assert!(outcomes(&format!("{model}, expect {}", slip.fix))[0].holds(), "{}", slip.fix);
            let mut untouched = terms.iter().enumerate().filter(|term| term.0 != k);
            mended += usize::from(untouched.all(|(_, term)| slip.fix.contains(&term[1..])));
        }
    }
    assert!(mended >= 900, "only {mended} were mended");
}
