//! Writes a formula as a book sets it, in Unicode or in LaTeX.

use crate::formula::Formula::{self, *};
use lagrange_tape::Random;

pub struct Setter<'a> {
    pub latex: bool,
    pub random: &'a mut Random,
}

fn raised(formula: &Formula) -> Option<String> {
    Some(match formula {
        Number("1") => "¹".into(),
        Number("2") => "²".into(),
        Number("3") => "³".into(),
        Number("12") => "¹²".into(),
        Parameter("k") => "ᵏ".into(),
        Parameter("m") => "ᵐ".into(),
        Coordinate("x", 0) => "ˣ".into(),
        Time => "ᵗ".into(),
        Sum(terms) if terms.iter().all(|term| !matches!(term.1, Sum(_))) => {
            let sign = |k: usize, minus: bool| {
                if minus {
                    "⁻"
                } else if k > 0 {
                    "⁺"
                } else {
                    ""
                }
            };
            let term =
                |(k, (minus, term)): (usize, &(bool, Formula))| Some(sign(k, *minus).to_owned() + &raised(term)?);
            terms.iter().enumerate().map(term).collect::<Option<_>>()?
        }
        _ => return None,
    })
}

/// `sin θ`, which needs no brackets where nothing could be taken for a part of its argument.
fn may_be_bare(formula: &Formula) -> bool {
    match formula {
        Call(function, a) => {
            !["abs", "sign", "sqrt"].contains(function) && matches!(**a, Coordinate(_, 0) | Parameter(_))
        }
        Power(base, exponent) => matches!((&**base, &**exponent), (Call(..), Number("2" | "3"))) && may_be_bare(base),
        _ => false,
    }
}

impl Setter<'_> {
    fn any(&mut self, unicode: &[&str], latex: &[&str]) -> String {
        self.random.choose(if self.latex { latex } else { unicode }).to_string()
    }

    /// One of the forms, with the parts in the places of `@1` and `@2`.
    fn fill(&mut self, unicode: &[&str], latex: &[&str], parts: &[&str]) -> String {
        let form = self.any(unicode, latex);
        parts.iter().zip(["@1", "@2"]).fold(form, |text, (part, place)| text.replace(place, part))
    }

    fn symbol(&mut self, name: &str, order: usize) -> String {
        let (letter, index) = match name {
            "theta" => (self.any(&["θ"], &["\\theta "]), String::new()),
            "omega" => (self.any(&["ω"], &["\\omega "]), String::new()),
            "Omega" => (self.any(&["Ω"], &["\\Omega "]), String::new()),
            "phi2" => (self.any(&["φ"], &["\\varphi "]), self.any(&["₂"], &["_2", "_{2}"])),
            "l1" => (self.any(&["ℓ"], &["\\ell "]), self.any(&["₁"], &["_1", "_{1}"])),
            "m_a" => ("m".into(), self.any(&["ₐ"], &["_a ", "_{a}", "_\\mathrm{a}"])),
            _ => (name.into(), String::new()),
        };
        let parts = [&*letter, &*index];
        match order {
            0 => letter + &index,
            1 => self.fill(
                &["@1\u{307}@2", "@1\u{307}@2", "@1@2′", "(d@1@2/dt)"],
                &[
                    "\\dot @1@2",
                    "\\dot{@1}@2",
                    "\\dot{@1@2}",
                    "\\frac{d@1@2}{dt}",
                    "\\frac{\\mathrm d @1@2}{\\mathrm dt}",
                ],
                &parts,
            ),
            _ => self.fill(
                &["@1\u{308}@2", "@1@2″", "(d²@1@2/dt²)"],
                &["\\ddot @1@2", "\\ddot{@1}@2", "\\frac{d^2 @1@2}{dt^2}"],
                &parts,
            ),
        }
    }

    fn bracketed(&mut self, formula: &Formula) -> String {
        let inner = self.write(formula);
        self.fill(&["(@1)"], &["(@1)", "\\left(@1\\right)", "\\bigl(@1\\bigr)", "\\left[ @1 \\right]"], &[&inner])
    }

    fn atom(&mut self, formula: &Formula) -> String {
        let is_atom = matches!(formula, Number(_) | Parameter(_) | Coordinate(..) | Time | Pi);
        if is_atom { self.closed(formula) } else { self.bracketed(formula) }
    }

    fn function(&mut self, name: &str) -> String {
        match (name, name.strip_prefix('a')) {
            ("sech" | "csch", _) => self.fill(&["@1"], &["\\operatorname{@1}"], &[name]),
            (_, Some(direct @ ("sin" | "cos" | "tan"))) => {
                self.fill(&["arc@1", "@1⁻¹"], &["\\arc@1 ", "\\@1^{-1}"], &[direct])
            }
            (_, Some(direct)) => self.fill(&["ar@1", "@1⁻¹"], &["\\operatorname{ar@1}", "\\@1^{-1}"], &[direct]),
            _ => self.fill(&["@1"], &["\\@1 "], &[name]),
        }
    }

    fn bare(&mut self, formula: &Formula) -> String {
        match formula {
            Call(function, a) => format!("{} {}", self.function(function), self.closed(a)),
            Power(base, exponent) => match &**base {
                Call(function, a) if !function.starts_with('a') => {
                    let parts = [raised(exponent).unwrap(), self.closed(exponent)];
                    let power = self.fill(&["@1"], &["^@2", "^{@2}"], &[&parts[0], &parts[1]]);
                    format!("{}{power} {}", self.function(function), self.closed(a))
                }
                _ => self.closed(formula),
            },
            _ => self.closed(formula),
        }
    }

    fn product(&mut self, factors: &[Formula], ends_term: bool) -> String {
        let mut text = String::new();
        for (k, factor) in factors.iter().enumerate() {
            let is_clear = factors.get(k + 1).map_or(ends_term, may_be_bare);
            let next = match factor {
                Sum(_) | Product(_) | Rate(_) => self.bracketed(factor),
                Quotient(..) if !self.latex => self.bracketed(factor),
                _ if is_clear && may_be_bare(factor) => self.bare(factor),
                _ => self.closed(factor),
            };
            let before = k.checked_sub(1).map(|k| &factors[k]);
            let is_bracket = ["(", "\\left", "\\bigl"].iter().any(|start| next.starts_with(start));
            let takes_bracket = matches!(before, Some(Number(_) | Sum(_) | Call(..)))
                || matches!(before, Some(Parameter(_) | Coordinate(..)))
                    && matches!(factor, Sum(terms) if terms.len() > 1 && terms.iter().any(|term| matches!(term.1, Coordinate(..))));
            let needs_sign = next.starts_with(|c: char| c.is_numeric() || c == '|')
                || is_bracket && !takes_bracket
                || matches!((before, factor), (Some(Number(_)), Quotient(..)));
            text += &match before {
                None => String::new(),
                _ if needs_sign => self.any(&["·", " × "], &[" \\cdot ", "\\times "]),
                _ if may_be_bare(factor) => self.any(&[" "], &["", " "]),
                _ => self.any(&["", "", " "], &["", " ", "\\,"]),
            };
            text += &next;
        }
        text
    }

    /// At the end of a term.
    pub fn write(&mut self, formula: &Formula) -> String {
        match formula {
            Product(factors) => self.product(factors, true),
            Rate(a)
                if self.latex
                    && matches!(&**a, Product(factors) if matches!(factors[0], Parameter(_) | Quotient(..) | Call(..))) =>
            {
                format!("\\frac{{d}}{{dt}} {}", self.write(a))
            }
            _ if may_be_bare(formula) => self.bare(formula),
            _ => self.closed(formula),
        }
    }

    /// So that anything may follow it.
    fn closed(&mut self, formula: &Formula) -> String {
        match formula {
            Number(text) => text.to_string(),
            Parameter(name) => self.symbol(name, 0),
            Coordinate(name, order) => self.symbol(name, *order),
            Time => "t".into(),
            Pi => self.any(&["π"], &["\\pi "]),
            Sum(terms) => {
                let minus = self.any(&["−", "-"], &["-"]);
                crate::signed(terms, &minus, |term| {
                    if matches!(term, Sum(_)) { self.bracketed(term) } else { self.write(term) }
                })
            }
            Product(factors) => self.product(factors, false),
            Quotient(a, b) if self.latex => {
                let parts = [self.write(a), self.write(b)];
                self.fill(&[], &["\\frac{@1}{@2}", "\\dfrac{@1}{@2}"], &[&parts[0], &parts[1]])
            }
            Quotient(a, b) => match (&**a, &**b) {
                (Number("1"), Number("2")) => "½".into(),
                (Product(_) | Power(..) | Call(..), _) => format!("{}/{}", self.closed(a), self.atom(b)),
                _ => format!("{}/{}", self.atom(a), self.atom(b)),
            },
            Power(a, b) => match (self.atom(a), raised(b)) {
                (base, _) if self.latex => format!("{base}^{{{}}}", self.write(b)),
                (base, Some(exponent)) => base + &exponent,
                (base, None) => format!("{base}^({})", self.write(b)),
            },
            Call("sqrt", a) => {
                let inner = self.write(a);
                self.fill(&["√(@1)"], &["\\sqrt{@1}"], &[&inner])
            }
            Call("abs", a) => {
                let inner = self.write(a);
                let inner = if inner.contains('|') { format!("({inner})") } else { inner };
                self.fill(&["|@1|"], &["|@1|", "\\left|@1\\right|"], &[&inner])
            }
            Call("sign", a) => self.any(&["sgn"], &["\\operatorname{sgn}"]) + &format!("({})", self.write(a)),
            Call(function, a) => {
                let parts = [self.function(function), self.write(a)];
                self.fill(
                    &["@1(@2)"],
                    &["@1(@2)", "@1\\left(@2\\right)", "@1{\\left(@2 \\right)}"],
                    &[&parts[0], &parts[1]],
                )
            }
            Angle(y, x) => {
                self.any(&[" atan2"], &["\\operatorname{atan2}"]) + &format!("({}, {})", self.write(y), self.write(x))
            }
            Own(primes, a) => {
                let marks = match primes {
                    0 => String::new(),
                    1 => self.any(&["′"], &["'", "^\\prime"]),
                    _ => self.any(&["″", "⁽²⁾"], &["''", "^{(2)}"]),
                };
                format!("f{marks}({})", self.write(a))
            }
            Rate(a) => {
                let inner = self.write(a);
                self.fill(&["d/dt(@1)", "d(@1)/dt"], &["\\frac{d}{dt}(@1)", "\\frac{d(@1)}{dt}"], &[&inner])
            }
            Partial(a, by) => {
                let parts = [self.write(a), self.closed(by)];
                let latex =
                    ["\\frac{\\partial (@1)}{\\partial @2}", "\\left(\\frac{\\partial}{\\partial @2}(@1)\\right)"];
                self.fill(&["(∂(@1)/∂@2)", "(∂/∂@2(@1))"], &latex, &[&parts[0], &parts[1]])
            }
        }
    }
}
