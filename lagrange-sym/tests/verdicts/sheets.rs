//! Random sheets: a system in random units, conditions that a known state meets, a true claim and the same with a slip.

use crate::formula::{Point, evaluate, exact};
use lagrange_tape::Random;

/// Formulas may use the units `L_`, `T_` and `M_`, which are replaced by numbers.
pub struct System {
    model: &'static str,
    parameters: &'static [(&'static str, &'static str)],
    /// Each entry of a state, from numbers `a` to `d` of ordinary size.
    state: &'static [(&'static str, &'static str)],
    /// What follows from a state, derived by hand.
    pub derived: &'static [(&'static str, &'static str)],
    /// What vanishes at a state, and what is positive.
    pub constraints: &'static [&'static str],
    pub positive: &'static [&'static str],
    /// Functions of the position, and functions that use a velocity, each with its unit.
    quantities: [&'static [(&'static str, &'static str)]; 2],
    /// A left side, the terms of the right one, and their unit.
    laws: &'static [(&'static str, &'static [&'static str], &'static str)],
}

const SYSTEMS: [System; 5] = [
    System {
        model: "T = m/2*dot(x)^2, V = k/2*x^2 + k*x^4/(4*l^2)",
        parameters: &[("m", "2*M_"), ("k", "5*M_/T_^2"), ("l", "0.7*L_")],
        state: &[("x", "a*L_"), ("dot(x)", "b*L_/T_")],
        derived: &[("ddot(x)", "-k/m*(x + x^3/l^2)")],
        constraints: &[],
        positive: &[],
        quantities: [
            &[("x", "L_"), ("x/l", "1"), ("k*x^2", "M_*L_^2/T_^2"), ("ddot(x)", "L_/T_^2")],
            &[("dot(x)", "L_/T_"), ("m*dot(x)^2 + k*x^2", "M_*L_^2/T_^2")],
        ],
        laws: &[
            ("m*ddot(x)", &["-k*x", "-k*x^3/l^2"], "M_*L_/T_^2"),
            ("abs(ddot(x))", &["+k/m*abs(x)", "+k/m*abs(x)^3/l^2"], "L_/T_^2"),
        ],
    },
    System {
        model: "T = m/2*l^2*dot(x)^2, V = -m*g*l*cos(x)",
        parameters: &[("m", "1*M_"), ("l", "1.5*L_"), ("g", "9.81*L_/T_^2")],
        state: &[("x", "a*pi/2"), ("dot(x)", "b/T_")],
        derived: &[("ddot(x)", "-g/l*sin(x)")],
        constraints: &[],
        positive: &[],
        quantities: [
            &[("x", "1"), ("x/pi", "1"), ("l*sin(x/3)", "L_")],
            &[("dot(x)", "1/T_"), ("m*l^2*dot(x)^2/2 - m*g*l*cos(x)", "M_*L_^2/T_^2")],
        ],
        laws: &[("ddot(x)", &["-g/l*sin(x)"], "1/T_^2"), ("l^2*ddot(x)^2", &["+g^2", "-g^2*cos(x)^2"], "L_^2/T_^4")],
    },
    System {
        model: "T = m/2*(dot(x)^2 + x^2*dot(y)^2), V = -k*m/x, assume x > 0",
        parameters: &[("m", "3*M_"), ("k", "4*L_^3/T_^2")],
        state: &[("x", "(0.5 + abs(a))*L_"), ("y", "c"), ("dot(x)", "b*L_/T_"), ("dot(y)", "d/T_")],
        derived: &[("ddot(x)", "x*dot(y)^2 - k/x^2"), ("ddot(y)", "-2*dot(x)*dot(y)/x")],
        constraints: &[],
        positive: &["x"],
        quantities: [
            &[("x", "L_"), ("k*m/x", "M_*L_^2/T_^2"), ("y", "1")],
            &[("dot(x)", "L_/T_"), ("m*x^2*dot(y)", "M_*L_^2/T_"), ("ddot(x) + dot(x)/T_", "L_/T_^2")],
        ],
        laws: &[("ddot(x)", &["+x*dot(y)^2", "-k/x^2"], "L_/T_^2"), ("x*ddot(y)", &["-2*dot(x)*dot(y)"], "L_/T_^2")],
    },
    System {
        model: "T = m/2*(dot(x)^2 + dot(y)^2), V = m*g*y, constraint x^2 + y^2 = l^2",
        parameters: &[("m", "1*M_"), ("l", "2*L_"), ("g", "9.81*L_/T_^2")],
        state: &[("x", "l*sin(a/2)"), ("y", "-l*cos(a/2)"), ("dot(x)", "-y*b/T_"), ("dot(y)", "x*b/T_")],
        derived: &[
            ("lambda1", "m*(g*y - dot(x)^2 - dot(y)^2)/(2*l^2)"),
            ("ddot(x)", "2*lambda1*x/m"),
            ("ddot(y)", "2*lambda1*y/m - g"),
        ],
        constraints: &["x^2 + y^2 - l^2", "x*dot(x) + y*dot(y)"],
        positive: &[],
        quantities: [&[("x", "L_"), ("x/l", "1")], &[("dot(x)", "L_/T_"), ("x*dot(y) - y*dot(x)", "L_^2/T_")]],
        laws: &[
            ("x*ddot(y)", &["+y*ddot(x)", "-g*x"], "L_^2/T_^2"),
            ("2*l^2*lambda1", &["+m*g*y", "-m*dot(x)^2", "-m*dot(y)^2"], "M_*L_^2/T_^2"),
        ],
    },
    System {
        model: "T = (k + m)/2*dot(x)^2 + m*l*dot(x)*dot(y)*cos(y) + m/2*l^2*dot(y)^2, V = -m*g*l*cos(y)",
        parameters: &[("k", "4*M_"), ("m", "1*M_"), ("l", "0.5*L_"), ("g", "9.81*L_/T_^2")],
        state: &[("x", "c*L_"), ("y", "a"), ("dot(x)", "d*L_/T_"), ("dot(y)", "b/T_")],
        derived: &[
            ("ddot(x)", "m*sin(y)*(l*dot(y)^2 + g*cos(y))/(k + m*sin(y)^2)"),
            ("ddot(y)", "-(g*sin(y) + ddot(x)*cos(y))/l"),
        ],
        constraints: &[],
        positive: &[],
        quantities: [
            &[("y", "1"), ("x + l*sin(y)", "L_")],
            &[("dot(y)", "1/T_"), ("(k + m)*dot(x) + m*l*dot(y)*cos(y)", "M_*L_/T_")],
        ],
        laws: &[
            ("l*ddot(y)", &["-g*sin(y)", "-ddot(x)*cos(y)"], "L_/T_^2"),
            ("(k + m)*ddot(x)", &["+m*l*dot(y)^2*sin(y)", "-m*l*ddot(y)*cos(y)"], "M_*L_/T_^2"),
        ],
    },
];

/// Ways to write 1, for a number `U`. The algebra proves only some of them.
const ONES: [&str; 7] = [
    "(sin(U)^2 + cos(U)^2)",
    "(cosh(30*U)^2 - sinh(30*U)^2)",
    "exp(ln(1 + U^2))/(1 + U^2)",
    "(atan(1 + U^2) + atan(1/(1 + U^2)))*2/pi",
    "(2 + cos(acos(cos(U))))/(2 + cos(U))",
    "((1 + U^2)^m0)^(1/m0)/(1 + U^2)",
    "(1 + max(U, 0) - (U + abs(U))/2)",
];

pub struct Sheet {
    pub system: &'static System,
    pub text: String,
    /// A state that meets all conditions, with the defaults.
    pub witness: Point,
    pub zero: Vec<String>,
    pub positive: Vec<String>,
    /// The sides of the claim with the slip, without what only disguises them.
    pub slipped: [String; 2],
}

pub fn complete(system: &System, point: &mut Point) {
    for (name, formula) in system.derived {
        point.insert(name.to_string(), evaluate(formula, point));
    }
}

struct Author {
    random: Random,
    units: [i32; 3],
    witness: Point,
}

impl Author {
    fn chance(&mut self, share: f64) -> bool {
        self.random.between(0.0, 1.0) < share
    }

    fn in_units(&self, formula: &str) -> String {
        let units = ["L_", "T_", "M_"].into_iter().zip(self.units);
        units.fold(formula.into(), |text: String, (name, exponent)| text.replace(name, &format!("1e{exponent}")))
    }

    fn value(&self, formula: &str) -> f64 {
        evaluate(&self.in_units(formula), &self.witness).0
    }

    /// To as many digits as `f64` has right, so that a round value stays round.
    fn literal(value: f64) -> String {
        format!("({:e})", format!("{value:.14e}").parse::<f64>().unwrap())
    }

    fn slip(&mut self, term: &str, system: &System, unit: &str) -> String {
        let (sign, rest) = term.split_at(1);
        let level = *self.random.choose(&system.quantities);
        let (quantity, own) = self.random.choose(level);
        let offset = format!("({quantity} - {})/({own})", Author::literal(self.value(quantity)));
        let slips = [
            format!("{}{rest}", if sign == "+" { "-" } else { "+" }),
            format!("{term}*2"),
            format!("{term}*1.000001"),
            format!("{term}*({quantity})/({own})"),
            "+0".into(),
            term.replacen("^2", "", 1),
            term.replacen("sin", "cos", 1),
            term.replacen("abs", "", 1),
            term.replacen("m*", "M_*", 1),
            format!("{term} + {unit}*exp(-(1e5*{offset})^2)"),
            format!("{term} + {unit}*(abs(1 - abs(1e4*{offset})) + 1 - abs(1e4*{offset}))"),
        ];
        self.random.choose(&slips).clone()
    }
}

/// `None` if the slip makes no difference at the known state.
pub fn sheet(seed: u64) -> Option<Sheet> {
    let mut random = Random::new(seed);
    let (system, reach) = (&SYSTEMS[seed as usize % SYSTEMS.len()], *random.choose(&[0.0, 3.0, 12.0]));
    let units = [0; 3].map(|_| random.between(-reach, reach).round() as i32);
    let mut author = Author { random, units, witness: Point::new() };
    for name in ["a", "b", "c", "d"] {
        let scattered = (author.random.between(-2.5, 2.5) * 100.0).round() / 100.0;
        author.witness.insert(name.into(), exact(*author.random.choose(&[0.0, 1.0, 2.0, -1.0, scattered, scattered])));
    }
    let mut defaults = String::from("m0 = 1.3");
    for (name, formula) in system.parameters {
        let literal = Author::literal(author.value(formula));
        defaults += &format!(", {name} = {literal}");
        author.witness.insert(name.to_string(), exact(author.value(&literal)));
    }
    for (name, formula) in system.state {
        author.witness.insert(name.to_string(), exact(author.value(formula)));
    }
    complete(system, &mut author.witness);

    let (left, terms, unit) = *author.random.choose(system.laws);
    let mut terms: Vec<String> = terms.iter().map(|term| term.to_string()).collect();
    let (mut zero, mut positive, mut given, mut assumed) = (Vec::new(), Vec::new(), Vec::new(), String::new());
    for quantities in system.quantities {
        let (quantity, own) = *author.random.choose(quantities);
        let value = author.value(quantity);
        if author.chance(0.35) {
            let literal = Author::literal(value);
            let gap = format!("({quantity} - {literal})");
            let forms =
                [format!("{quantity} = {literal}"), format!("m*({quantity}) = m*{literal}"), format!("m*{gap}^2 = 0")];
            given.push(author.random.choose(&forms).clone());
            terms.push(format!("+{unit}*{}({gap}/({own}))", author.random.choose(&["", "abs"])));
            zero.push(gap);
        } else if author.chance(0.5) {
            let width = author.value(own) * author.random.choose(&[0.5, 1e-3, 1e-6]);
            let gaps = [
                format!("({quantity} - {})", Author::literal(value - width)),
                format!("({} - ({quantity}))", Author::literal(value + width)),
            ];
            for gap in gaps.into_iter().skip(usize::from(author.chance(0.5))) {
                match author.chance(0.5) && !quantity.contains("ddot") {
                    true => assumed += &format!(", assume {gap} > 0"),
                    false => given.push(format!("{gap} > 0")),
                }
                terms.push(format!("+{unit}*(abs({gap}) - {gap})/({own})"));
                positive.push(gap);
            }
        }
    }
    let (mut slipped, k) = (terms.clone(), author.random.between(0.0, terms.len() as f64) as usize);
    slipped[k] = author.slip(&terms[k], system, unit);
    let slipped = [left.into(), slipped.concat()].map(|side: String| author.in_units(&side));
    let gap = evaluate(&format!("{} - ({})", slipped[0], slipped[1]), &author.witness);
    (gap.0.abs() > 1e-8 * gap.1.max(author.value(unit))).then_some(())?;

    let level = *author.random.choose(&system.quantities);
    let (quantity, own) = *author.random.choose(level);
    let one = author.random.choose(&ONES).replace('U', &format!("(({quantity})/({own}))"));
    let left = if author.chance(0.5) { format!("{left}*{one}") } else { left.into() };
    let scope = if given.is_empty() { String::new() } else { format!("given {{ {} }}: ", given.join(", ")) };
    let claims = [terms.concat(), slipped[1].clone()].map(|right| format!("\nexpect {scope}{left} = {right}"));
    let text = author.in_units(&format!("params {{ {defaults} }}, {}{assumed}{}", system.model, claims.concat()));
    let [zero, positive] = [zero, positive].map(|all| all.iter().map(|gap| author.in_units(gap)).collect());
    Some(Sheet { system, text, witness: author.witness, zero, positive, slipped })
}
