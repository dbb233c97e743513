//! Evaluates plain formulas in `f64`, with none of the product's code.

use std::collections::BTreeMap;

/// Rates go by names such as `dot(x)`.
pub type Point = BTreeMap<String, Value>;

/// A value, and the size that its rounding is relative to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Value(pub f64, pub f64);

pub fn exact(value: f64) -> Value {
    Value(value, value.abs())
}

pub fn evaluate(text: &str, point: &Point) -> Value {
    let text = text.replace(' ', "");
    let mut reader = Reader { rest: &text, point };
    let value = reader.sum();
    assert_eq!(reader.rest, "", "in {text}");
    value
}

struct Reader<'a> {
    rest: &'a str,
    point: &'a Point,
}

impl<'a> Reader<'a> {
    fn takes(&mut self, sign: &str) -> bool {
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self, goes_on: impl Fn(char, char) -> bool) -> &'a str {
        let pairs = self.rest.chars().zip(" ".chars().chain(self.rest.chars()));
        let word;
        (word, self.rest) = self.rest.split_at(pairs.take_while(|&(next, last)| goes_on(next, last)).count());
        word
    }

    fn sum(&mut self) -> Value {
        let mut total = Value(0.0, 0.0);
        loop {
            let sign = if self.takes("-") { -1.0 } else { 1.0 };
            self.takes("+");
            let term = self.product();
            total = Value(total.0 + sign * term.0, total.1 + term.1);
            if !self.rest.starts_with(['+', '-']) {
                return total;
            }
        }
    }

    fn product(&mut self) -> Value {
        let mut product = self.power();
        loop {
            let factor = match (self.takes("*"), self.takes("/")) {
                (true, _) => self.power(),
                (_, true) => self.power().through(f64::recip),
                _ => return product,
            };
            product = Value(product.0 * factor.0, product.1 * factor.1);
        }
    }

    fn power(&mut self) -> Value {
        let base = self.atom();
        let exponent = if self.takes("^") { self.atom().0 } else { return base };
        base.through(|base| base.powf(exponent))
    }

    fn atom(&mut self) -> Value {
        if self.rest.starts_with(|first: char| first.is_ascii_digit()) {
            let is_part = |next: char, last| next.is_ascii_digit() || ".e".contains(next) || next == '-' && last == 'e';
            return exact(self.word(is_part).parse().unwrap());
        }
        let name = self.word(|next, _| next.is_ascii_alphanumeric());
        if !self.takes("(") {
            return if name == "pi" { exact(std::f64::consts::PI) } else { self.point[name] };
        }
        let value = match name {
            "dot" | "ddot" => self.point[&format!("{name}({})", self.word(|next, _| next != ')'))],
            "" => self.sum(),
            "sin" => self.sum().through(f64::sin),
            "cos" => self.sum().through(f64::cos),
            "exp" => self.sum().through(f64::exp),
            "abs" => self.sum().through(f64::abs),
            "sqrt" => self.sum().through(f64::sqrt),
            other => panic!("no function {other}"),
        };
        assert!(self.takes(")"));
        value
    }
}

impl Value {
    fn through(self, function: impl Fn(f64) -> f64) -> Value {
        let (value, nudge) = (function(self.0), 1e-12);
        Value(value, value.abs() + (function(self.0 + nudge * self.1) - value).abs() / nudge)
    }
}
