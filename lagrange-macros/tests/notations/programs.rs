//! Writes a formula as it is typed for a program: this one, Mathematica, Maple or SymPy.

use crate::formula::Formula::{self, *};
use lagrange_tape::Random;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Program {
    Plain,
    Mathematica,
    Maple,
    SymPy,
}

use Program::*;

pub struct Typist<'a> {
    pub program: Program,
    /// Whether to keep to what Rust has tokens for.
    pub in_rust: bool,
    pub random: &'a mut Random,
}

fn capitalized(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}

impl Typist<'_> {
    fn any(&mut self, forms: &[String]) -> String {
        let forms: Vec<&String> = forms.iter().filter(|form| !self.in_rust || !form.contains(['\'', '\\'])).collect();
        self.random.choose(&forms).to_string()
    }

    fn name(&mut self, name: &str) -> String {
        let (stem, index) = name.split_at(name.trim_end_matches(char::is_numeric).len());
        let escaped = match stem {
            "theta" | "phi" | "omega" => format!("\\[{}]{index}", capitalized(stem)),
            "Omega" => "\\[CapitalOmega]".into(),
            "l" => "Subscript[l, 1]".into(),
            "m_a" => return if self.program == Mathematica { "Subscript[m, a]" } else { name }.into(),
            _ => name.into(),
        };
        match self.program {
            Mathematica => self.any(&[name.into(), escaped]),
            Maple if !index.is_empty() => self.any(&[name.into(), format!("{stem}[{index}]")]),
            Plain | SymPy if !index.is_empty() => self.any(&[name.into(), format!("{stem}_{index}")]),
            _ => name.into(),
        }
    }

    fn coordinate(&mut self, name: &str, order: usize) -> String {
        let (indexed, x, primes) = (self.name(name), name, "'".repeat(order));
        let q = if self.program == Maple { x.into() } else { indexed.clone() };
        let (dot, times) = (["", "dot", "ddot"][order], ", t".repeat(order));
        match (self.program, order) {
            (Plain | SymPy, 0) => self.any(&[q.clone(), format!("{q}(t)")]),
            (Maple, 0) => format!("{indexed}(t)"),
            (Mathematica, 0) => format!("{q}[t]"),
            (Plain, _) => self.any(&[
                format!("{dot}({q})"),
                format!("{q}{primes}"),
                format!("{q}{primes}(t)"),
                format!("{q}_{dot}"),
            ]),
            (Mathematica, _) => self.any(&[
                format!("{q}{primes}[t]"),
                format!("Derivative[{order}][{q}][t]"),
                format!("D[{q}[t], {{t, {order}}}]"),
                format!("D[{q}[t]{times}]"),
            ]),
            (Maple, _) => self.any(&[
                format!("diff({indexed}(t){times})"),
                format!("diff({q}(t), t${order})"),
                if order == 1 { format!("D({q})(t)") } else { format!("diff(diff({q}(t), t), t)") },
            ]),
            (SymPy, _) => self.any(&[
                format!("{q}.diff(t, {order})"),
                format!("{q}(t){}", ".diff(t)".repeat(order)),
                format!("Derivative({q}(t), (t, {order}))"),
                format!("sp.Derivative({q}(t){times})"),
            ]),
        }
    }

    fn call(&mut self, function: &str, arguments: &[&Formula]) -> String {
        let arguments = arguments.iter().map(|argument| self.write(argument)).collect::<Vec<_>>().join(", ");
        if self.program == Mathematica {
            format!("{function}[{arguments}]")
        } else {
            format!("{function}({arguments})")
        }
    }

    fn function(&mut self, name: &str) -> String {
        let direct = name.strip_prefix('a').filter(|_| name != "abs");
        match (self.program, direct, name) {
            (Mathematica, Some(direct), _) => format!("Arc{}", capitalized(direct)),
            (Mathematica, _, "ln") => "Log".into(),
            (Mathematica, ..) | (SymPy, _, "abs") => capitalized(name),
            (Maple, Some(direct), _) => format!("arc{direct}"),
            (Maple, _, "sign") => "signum".into(),
            (SymPy, _, "ln") => "log".into(),
            (SymPy, ..) => self.any(&[name.into(), format!("sympy.{name}")]),
            _ => name.into(),
        }
    }

    fn bracketed_if(&mut self, needed: bool, formula: &Formula) -> String {
        if needed { format!("({})", self.write(formula)) } else { self.write(formula) }
    }

    fn atom(&mut self, formula: &Formula) -> String {
        self.bracketed_if(matches!(formula, Sum(_) | Product(_) | Quotient(..) | Power(..)), formula)
    }

    fn product(&mut self, factors: &[Formula]) -> String {
        let mut text = String::new();
        for (k, factor) in factors.iter().enumerate() {
            let next = self.bracketed_if(matches!(factor, Sum(_)), factor);
            let signs: &[&str] = match (self.program, k.checked_sub(1).map(|k| &factors[k])) {
                (_, None) => &[""],
                _ if next.starts_with(char::is_numeric) => &["*"],
                (Plain, Some(Number(_))) if matches!(factor, Parameter(_)) && !text.contains('/') => &["", "*", " "],
                (Plain | Mathematica, _) if !next.starts_with('(') => &[" ", " ", "*"],
                (Mathematica, _) if matches!(factor, Sum(_)) => &[" "],
                _ => &["*", " * "],
            };
            text = text + self.random.choose::<&str>(signs) + &next;
        }
        text
    }

    pub fn write(&mut self, formula: &Formula) -> String {
        match (formula, self.program) {
            (Number(text), _) => text.to_string(),
            (Parameter(name), _) => self.name(name),
            (Coordinate(name, order), _) => self.coordinate(name, *order),
            (Time, _) => "t".into(),
            (Pi, Mathematica) => self.any(&["pi".into(), "\\[Pi]".into()]),
            (Pi, _) => "pi".into(),
            (Sum(terms), _) => crate::signed(terms, "-", |term| self.bracketed_if(matches!(term, Sum(_)), term)),
            (Product(factors), _) => self.product(factors),
            (Quotient(a, b), SymPy) if matches!((&**a, &**b), (Number(_), Number(_))) => self.call("Rational", &[a, b]),
            (Quotient(a, b), _) => {
                let above = self.bracketed_if(matches!(**a, Sum(_)), a);
                format!("{above}/{}", self.bracketed_if(matches!(**b, Sum(_) | Product(_) | Quotient(..)), b))
            }
            (Power(a, b), SymPy) => format!("{}**{}", self.atom(a), self.atom(b)),
            (Power(a, b), _) => format!("{}^{}", self.atom(a), self.atom(b)),
            (Call(function, a), _) => {
                let function = self.function(function);
                self.call(&function, &[a])
            }
            (Angle(y, x), Mathematica) => self.call("ArcTan", &[x, y]),
            (Angle(y, x), Maple) => self.call("arctan", &[y, x]),
            (Angle(y, x), _) => self.call("atan2", &[y, x]),
            (Own(0, a), _) => self.call("f", &[a]),
            (Own(1, a), Maple) => self.call("D(f)", &[a]),
            (Own(primes, a), _) => {
                let function = self.any(&[format!("f{}", "'".repeat(*primes)), format!("Derivative[{primes}][f]")]);
                self.call(&function, &[a])
            }
            (Rate(a), Plain) => self.call("dot", &[a]),
            (Rate(a), _) => self.derivative(a, &Time),
            (Partial(a, by), _) => self.derivative(a, by),
        }
    }

    fn derivative(&mut self, inner: &Formula, by: &Formula) -> String {
        match self.program {
            Mathematica => self.call("D", &[inner, by]),
            SymPy if *self.random.choose(&[false, true]) => {
                format!("({}).{}", self.write(inner), self.call("diff", &[by]))
            }
            SymPy => self.call("Derivative", &[inner, by]),
            Plain | Maple => self.call("diff", &[inner, by]),
        }
    }
}
