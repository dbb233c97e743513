//! Cuts LaTeX into pieces that are no wider than a page, within fractions, roots and brackets too.

use crate::builtin::Function;
use crate::syntax::ast::{Expr, Kind, product};
use crate::syntax::{Writer, greek, latex_name};

/// A row may end before each.
pub struct Piece {
    pub text: String,
    /// Whether it multiplies the piece before it, which the start of a row has to show.
    pub is_factor: bool,
}

impl Piece {
    pub fn new(text: String) -> Piece {
        Piece { text, is_factor: false }
    }
}

const DIGITS_IN_A_PIECE: usize = 30;

/// A little more than the width in em that this takes in Computer Modern.
pub fn width(latex: &str) -> f64 {
    let (mut rest, mut total) = (latex, 0.0);
    while !rest.is_empty() {
        total += next_width(&mut rest);
    }
    total
}

/// Takes one character, group, or command with its arguments.
fn next_width(rest: &mut &str) -> f64 {
    let Some(first) = rest.chars().next() else { return 0.0 };
    *rest = &rest[first.len_utf8()..];
    match first {
        '{' => {
            let mut total = 0.0;
            while !rest.is_empty() && !rest.starts_with('}') {
                total += next_width(rest);
            }
            *rest = rest.get(1..).unwrap_or_default();
            total
        }
        '\\' => {
            let letters = rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len());
            let (command, after) = rest.split_at(letters.max(1).min(rest.len()));
            *rest = after;
            match command {
                "frac" | "tfrac" => next_width(rest).max(next_width(rest)) + 0.3,
                "dot" | "ddot" | "mathrm" | "mathcal" | "text" => 0.0,
                "left" | "right" | "bigl" | "bigr" | "operatorname" => 0.5,
                "sqrt" | "cdot" | "quad" => 1.0,
                "ge" | "le" | "times" | "approx" => 1.4,
                _ if greek::letter(command).is_some() => 0.75,
                _ => 0.5 * command.len() as f64 + 0.2,
            }
        }
        '_' => {
            // An exponent stands above the subscript.
            let below = next_width(rest);
            if rest.starts_with('^') { next_width(rest).max(0.85 * below + 0.05) } else { 0.85 * below + 0.05 }
        }
        '(' | ')' => 0.4,
        '^' => 0.85 * next_width(rest) + 0.05,
        ' ' => 0.02,
        '+' | '-' | '=' | '<' | '>' => 1.35,
        'm' | 'w' => 0.9,
        'M' | 'W' => 1.1,
        'A'..='Z' => 0.9,
        'a'..='z' => 0.6,
        _ if first.is_ascii() => 0.5,
        _ => 2.5,
    }
}

#[derive(Clone, Copy)]
pub struct Breaker<'a> {
    pub latex: Writer<'a>,
    /// In em. Only a single name may come out wider.
    pub widest: f64,
}

impl Breaker<'_> {
    /// One for each term, and more where a term is too wide.
    pub fn pieces(self, expr: &Expr) -> Vec<Piece> {
        let Kind::Sum(terms) = &expr.kind else { return self.within(expr) };
        let signed = |((position, (minus, term)), text): ((usize, &(bool, Expr)), String)| {
            if width(&text) <= self.widest {
                return vec![Piece::new(text)];
            }
            let sign = if *minus {
                "- "
            } else if position > 0 {
                "+ "
            } else {
                ""
            };
            around(sign, self.factor(term), "")
        };
        terms.iter().enumerate().zip(self.latex.terms(expr)).flat_map(signed).collect()
    }

    fn factor(self, expr: &Expr) -> Vec<Piece> {
        if matches!(expr.kind, Kind::Sum(_)) { self.bracketed(expr) } else { self.within(expr) }
    }

    /// `\left(` and `\right)` would have to be in one row.
    fn bracketed(self, expr: &Expr) -> Vec<Piece> {
        around("\\bigl(", self.pieces(expr), "\\bigr)")
    }

    fn arguments(self, name: &str, arguments: &[Expr]) -> Vec<Piece> {
        let ends = (1..=arguments.len()).map(|count| if count < arguments.len() { "," } else { "" });
        let list = arguments.iter().zip(ends).flat_map(|(argument, end)| around("", self.pieces(argument), end));
        around(&format!("{name}\\bigl("), list.collect(), "\\bigr)")
    }

    fn within(self, expr: &Expr) -> Vec<Piece> {
        let whole = self.latex.write(expr);
        match &expr.kind {
            _ if width(&whole) <= self.widest => vec![Piece::new(whole)],
            Kind::Product(factors) => self.product(factors),
            Kind::Power(base, exponent) => match self.latex.write(exponent) {
                short if width(&short) < self.widest / 4.0 => {
                    around("", self.bracketed(base), &format!("^{{{short}}}"))
                }
                _ => {
                    let logarithm = Expr::call(Function::Ln, vec![(**base).clone()]);
                    self.arguments("\\exp", &[product(vec![(false, (**exponent).clone()), (false, logarithm)])])
                }
            },
            Kind::Call(Function::Sqrt, inner) => around("", self.arguments("", inner), "^{1/2}"),
            Kind::Call(Function::Abs, inner) => around("\\bigl|", self.pieces(&inner[0]), "\\bigr|"),
            Kind::Call(function, arguments) if !function.is_derivative() => {
                let by_name = || format!("\\operatorname{{{}}}", function.name().replace('_', "\\_"));
                self.arguments(&function.latex_command().map_or_else(by_name, |name| format!("\\{name}")), arguments)
            }
            Kind::Apply(name, primes, arguments) => {
                self.arguments(&(latex_name(name) + &"'".repeat((*primes).into())), arguments)
            }
            Kind::Number(digits) if digits.bytes().all(|digit| digit.is_ascii_digit() || digit == b'.') => {
                let chunks = digits.as_bytes().chunks(DIGITS_IN_A_PIECE);
                chunks.map(|chunk| Piece::new(String::from_utf8_lossy(chunk).into())).collect()
            }
            _ => vec![Piece::new(whole)],
        }
    }

    fn product(self, factors: &[(bool, Expr)]) -> Vec<Piece> {
        let (below, mut above): (Vec<_>, Vec<_>) = factors.iter().cloned().partition(|factor| factor.0);
        above.sort_by_key(|factor| matches!(factor.1.kind, Kind::Sum(_)));
        let divisor = product(below.iter().map(|factor| (false, factor.1.clone())).collect());
        let inverse = self.latex.write(&product(below.clone()));
        let is_short = width(&inverse) <= self.widest;
        let mut pieces: Vec<Piece> = (is_short && !below.is_empty()).then(|| Piece::new(inverse)).into_iter().collect();
        for (_, factor) in &above {
            let mut own = self.factor(factor);
            own[0].is_factor = !pieces.is_empty();
            // Digits would run together, and a bare `\sin^2 x` seem to reach over the next factor.
            if own[0].is_factor && !own[0].text.starts_with("\\bigl") {
                let is_number = own[0].text.starts_with(|c: char| c.is_ascii_digit());
                own[0].text.insert_str(0, if is_number { "\\cdot " } else { "\\, " });
                own[0].is_factor = !is_number;
            }
            pieces.extend(own);
        }
        if !is_short {
            pieces.extend(around(if above.is_empty() { "1 \\big/ " } else { "\\big/ " }, self.bracketed(&divisor), ""));
        }
        pieces
    }
}

pub fn around(before: &str, mut pieces: Vec<Piece>, after: &str) -> Vec<Piece> {
    pieces.first_mut().into_iter().for_each(|first| first.text.insert_str(0, before));
    pieces.last_mut().into_iter().for_each(|last| last.text += after);
    pieces
}
