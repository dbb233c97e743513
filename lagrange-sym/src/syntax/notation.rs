//! A syntax tree as plain text or LaTeX. Both parse back to the same meaning.

use super::ast::{Chain, Comparison, Expr, Kind};
use super::greek;
use crate::builtin::{Function, Name};

#[derive(Clone, Copy, PartialEq)]
pub enum Notation {
    Plain,
    Latex,
}

/// A notation for one model. With an independent variable, derivatives have primes in place of dots.
#[derive(Clone, Copy)]
pub struct Writer<'a> {
    pub notation: Notation,
    independent: Option<&'a str>,
}

impl From<Notation> for Writer<'_> {
    fn from(notation: Notation) -> Self {
        notation.by(None)
    }
}

/// How tightly an expression holds together.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Sum,
    /// A derivative that is written before its operand, and would seem to reach over a further factor.
    Operator,
    Product,
    Power,
    Atom,
}

/// `theta1` as `\theta_{1}`, and `T_cart` as `T_{\mathrm{cart}}`.
pub fn latex_name(name: &str) -> String {
    let (head, subscript) = name_parts(name);
    head + &subscript
}

fn name_parts(name: &str) -> (String, String) {
    let word = |word: &str| match greek::letter(word) {
        Some(_) => format!("\\{word}"),
        None if let Some(changed) = greek::after_delta(word) => format!("\\Delta {}", latex_name(changed)),
        None if word == Name::ScriptL.text() => "\\mathcal{L}".into(),
        None if word == Name::Euler.text() => "\\mathrm{e}".into(),
        None if word.chars().count() == 1 || word.chars().all(|c| c.is_ascii_digit()) => word.into(),
        None => format!("\\mathrm{{{}}}", word.replace('_', "\\_")),
    };
    let digits = name.trim_end_matches(|c: char| c.is_ascii_digit()).len();
    match name.split_once('_') {
        Some((head, subscript)) => {
            let (stem, index) = subscript.split_at(subscript.trim_end_matches(|c: char| c.is_ascii_digit()).len());
            (word(head), format!("_{{{}{index}}}", word(stem)))
        }
        None if digits < name.len() => (word(&name[..digits]), format!("_{{{}}}", &name[digits..])),
        None => (word(name), String::new()),
    }
}

impl Notation {
    pub fn comparison(self, comparison: Comparison) -> &'static str {
        let (plain, latex) = match comparison {
            Comparison::Equal => ("=", "="),
            Comparison::About => ("~=", "\\approx"),
            Comparison::AtLeast => (">=", "\\ge"),
            Comparison::AtMost => ("<=", "\\le"),
            Comparison::Above => (">", ">"),
            Comparison::Below => ("<", "<"),
        };
        if self == Notation::Plain { plain } else { latex }
    }

    pub fn by(self, independent: Option<&str>) -> Writer<'_> {
        Writer { notation: self, independent }
    }

    pub fn write(self, expr: &Expr) -> String {
        self.by(None).write(expr)
    }
}

impl Writer<'_> {
    pub fn write(self, expr: &Expr) -> String {
        self.bound(expr).0
    }

    pub fn chain(self, chain: &Chain) -> String {
        let link = |(&comparison, side)| format!(" {} {}", self.notation.comparison(comparison), self.write(side));
        self.write(&chain.sides[0]) + &chain.comparisons.iter().zip(&chain.sides[1..]).map(link).collect::<String>()
    }

    /// For the same model.
    pub fn plain(self) -> Self {
        Writer { notation: Notation::Plain, ..self }
    }

    /// `y''`, or `d/dx(…)` of anything longer than a name, if this is a derivative by an independent variable.
    fn primed(self, expr: &Expr) -> Option<(String, Binding)> {
        let (variable, mut inner, mut order) = (self.independent?, expr, 0);
        while let Kind::Call(function @ (Function::Dot | Function::Ddot), arguments) = &inner.kind
            && let [operand] = &arguments[..]
        {
            (inner, order) = (operand, order + 1 + usize::from(*function == Function::Ddot));
        }
        let is_name =
            inner.as_name().is_some() && inner.as_builtin().is_none() || matches!(inner.kind, Kind::Member(..));
        let (operand, latex) = ((order > 0).then(|| self.write(inner))?, self.notation == Notation::Latex);
        if is_name {
            return Some((operand + &"'".repeat(order), Binding::Atom));
        }
        let power = if order > 1 { format!("^{order}") } else { String::new() };
        let operator = match latex {
            true => format!("\\frac{{d{power}}}{{d{}{power}}} ", latex_name(variable)),
            false => format!("d{power}/d{variable}{power}"),
        };
        Some((operator + &self.bracketed(&operand), Binding::Operator))
    }

    /// The terms of a sum, each with its sign, so that a long line can be broken between them.
    pub fn terms(self, expr: &Expr) -> Vec<String> {
        let Kind::Sum(terms) = &expr.kind else { return vec![self.write(expr)] };
        let signed = |(position, (minus, term)): (usize, &(bool, Expr))| {
            if let Some(term) = term.after_plus_minus() {
                let signs = if self.notation == Notation::Plain { ["±", "∓"] } else { ["\\pm", "\\mp"] };
                let gap = if position == 0 && self.notation == Notation::Plain { "" } else { " " };
                return format!("{}{gap}{}", signs[usize::from(*minus)], self.at_least(Binding::Product, term));
            }
            let sign = match (position, minus) {
                (0, false) => "",
                (0, true) => "-",
                (_, false) => "+ ",
                (_, true) => "- ",
            };
            format!("{sign}{}", self.at_least(Binding::Operator, term))
        };
        terms.iter().enumerate().map(signed).collect()
    }

    fn bracketed(self, text: &str) -> String {
        let tall = self.notation == Notation::Latex && (text.contains("\\frac") || text.contains('^'));
        if tall { format!("\\left({text}\\right)") } else { format!("({text})") }
    }

    fn at_least(self, binding: Binding, expr: &Expr) -> String {
        let (text, own) = self.bound(expr);
        if own < binding { self.bracketed(&text) } else { text }
    }

    fn list(self, items: &[Expr]) -> String {
        items.iter().map(|item| self.write(item)).collect::<Vec<_>>().join(", ")
    }

    fn test(self, function: Function, operands: &[Expr]) -> String {
        let word = function.latex_command().filter(|_| self.notation == Notation::Latex).unwrap_or(function.name());
        let operand = |operand: &Expr| match operand.kind {
            Kind::Call(Function::And | Function::Or, _) => self.bracketed(&self.write(operand)),
            _ => self.write(operand),
        };
        let joined = operands.iter().map(operand).collect::<Vec<_>>().join(word);
        if function == Function::Not { format!("{word}{joined}") } else { joined }
    }

    fn bound(self, expr: &Expr) -> (String, Binding) {
        if let Some(primed) = self.primed(expr) {
            return primed;
        }
        let latex = self.notation == Notation::Latex;
        let text = match &expr.kind {
            Kind::Sum(_) => return (self.terms(expr).join(" "), Binding::Sum),
            Kind::Product(factors) if latex => return (latex_product(self, factors), Binding::Product),
            Kind::Product(factors) => {
                let factor = |(position, (divisor, factor)): (usize, &(bool, Expr))| match (position, divisor) {
                    (0, false) => self.at_least(Binding::Product, factor),
                    (0, true) => format!("1/{}", self.at_least(Binding::Power, factor)),
                    (_, false) => format!("*{}", self.at_least(Binding::Power, factor)),
                    (_, true) => format!("/{}", self.at_least(Binding::Power, factor)),
                };
                return (factors.iter().enumerate().map(factor).collect(), Binding::Product);
            }
            Kind::Power(base, exponent) if latex => {
                let bare = bare_call(expr).filter(|_| matches!(exponent.kind, Kind::Number(_)));
                let exponent = if matches!(exponent.kind, Kind::Product(_)) && is_ratio(exponent) {
                    Notation::Plain.write(exponent)
                } else {
                    self.write(exponent)
                };
                return (
                    bare.unwrap_or_else(|| format!("{}^{{{exponent}}}", self.at_least(Binding::Atom, base))),
                    Binding::Power,
                );
            }
            Kind::Power(base, exponent) => {
                return (
                    format!("{}^{}", self.at_least(Binding::Atom, base), self.at_least(Binding::Atom, exponent)),
                    Binding::Power,
                );
            }
            Kind::Number(text) => match (text.split_once('/'), text.split_once(['e', 'E'])) {
                (Some((top, bottom)), _) if latex => return (format!("\\frac{{{top}}}{{{bottom}}}"), Binding::Product),
                (Some(_), _) => return (text.clone(), Binding::Product),
                (_, Some((digits, exponent))) if latex => {
                    return (format!("{digits} \\cdot 10^{{{exponent}}}"), Binding::Product);
                }
                _ => text.clone(),
            },
            Kind::Name(name) | Kind::Independent(name) if latex => latex_name(name),
            Kind::Builtin(name) if latex => latex_name(name.text()),
            Kind::Builtin(Name::Euler) => "exp(1)".into(),
            Kind::Builtin(name) => name.text().into(),
            Kind::Name(name) | Kind::Independent(name) => name.clone(),
            Kind::Member(family, index) if latex => format!("{}_{{{}}}", name_parts(family).0, self.write(index)),
            Kind::Member(family, index) => format!("{family}[{}]", self.write(index)),
            Kind::OfTime(inner) => self.write(inner),
            Kind::Call(function, operands) if function.is_test() => {
                return (self.test(*function, operands), Binding::Sum);
            }
            Kind::Call(function, arguments) if latex => return latex_call(self, *function, arguments),
            Kind::Call(function, arguments) => format!("{function}({})", self.list(arguments)),
            Kind::Apply(function, primes, arguments) => {
                let name = if latex { latex_name(function) } else { function.clone() };
                format!("{name}{}{}", "'".repeat((*primes).into()), self.bracketed(&self.list(arguments)))
            }
            Kind::List(items) => format!("[{}]", self.list(items)),
            Kind::Component(inner, axis) => {
                format!("{}.{}", self.at_least(Binding::Atom, inner), ["x", "y", "z"][*axis])
            }
            Kind::Series(range, term) => {
                let (i, from, to) = (&range.variable, self.write(&range.from), self.write(&range.to));
                if latex {
                    return (
                        format!("\\sum_{{{i} = {from}}}^{{{to}}} {}", self.at_least(Binding::Product, term)),
                        Binding::Sum,
                    );
                }
                format!("sum({i} in {from}...{to}, {})", self.write(term))
            }
        };
        (text, Binding::Atom)
    }
}

fn is_ratio(expr: &Expr) -> bool {
    expr.children().iter().all(|part| matches!(part.kind, Kind::Number(_)))
}

/// `\sin\theta` or `\sin^{2}\theta`, for a function of one name.
fn bare_call(expr: &Expr) -> Option<String> {
    let (call, power) = match &expr.kind {
        Kind::Power(base, exponent) if matches!(exponent.kind, Kind::Number(_)) => {
            (&**base, format!("^{{{}}}", Notation::Latex.write(exponent)))
        }
        _ => (expr, String::new()),
    };
    let Kind::Call(function, arguments) = &call.kind else { return None };
    let [name @ Expr { kind: Kind::Name(_) | Kind::Builtin(_) | Kind::Independent(_), .. }] = &arguments[..] else {
        return None;
    };
    let is_bare = function.inverse().is_some() || matches!(function, Function::Cot | Function::Sec | Function::Csc);
    is_bare.then(|| format!("\\{function}{power} {}", Notation::Latex.write(name)))
}

/// Whether this is a name of several letters, or a power or a derivative of one.
fn is_word(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Name(name) | Kind::Independent(name) | Kind::Member(name, _) | Kind::Apply(name, ..) => {
            let head = name.split('_').next().unwrap_or(name).trim_end_matches(|c: char| c.is_ascii_digit());
            head.chars().count() > 1 && greek::letter(head).is_none()
        }
        Kind::Power(inner, _) | Kind::OfTime(inner) => is_word(inner),
        _ => expr.rate_of().is_some_and(is_word),
    }
}

/// Whether two factors would read as one number, such as 23 or 2½.
fn needs_sign(before: &str, after: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let top = after.strip_prefix("\\frac{").or(after.strip_prefix("\\tfrac{"));
    after.starts_with(is_digit) || before.ends_with(is_digit) && top.is_some_and(|top| top.starts_with(is_digit))
}

fn latex_factors(latex: Writer, factors: &[&Expr]) -> String {
    let mut text = String::new();
    for (position, factor) in factors.iter().enumerate() {
        let own = latex.at_least(Binding::Product, factor);
        let next = factors.get(position + 1).map(|next| latex.at_least(Binding::Product, next));
        // Without brackets, a function would seem to reach over what follows it.
        let clear = next.as_ref().is_none_or(|next| {
            ["\\sin", "\\cos", "\\tan", "\\dot", "\\ddot"].iter().any(|start| next.starts_with(start))
        });
        // Words would run together with their neighbours.
        let has_word = [Some(factor), factors.get(position + 1)].into_iter().flatten().any(|factor| is_word(factor));
        text += &match (bare_call(factor), &factor.kind) {
            (Some(bare), _) if clear => bare,
            (Some(_), Kind::Power(..)) => format!("({own})"),
            _ => own,
        };
        text += match next {
            Some(next) if needs_sign(&text, &next) => " \\cdot ",
            Some(next) if next.starts_with("\\d") && bare_call(factor).is_some() => " \\, ",
            Some(_) if has_word => " \\, ",
            Some(_) => " ",
            None => "",
        };
    }
    if text.is_empty() { "1".into() } else { text }
}

fn latex_product(latex: Writer, factors: &[(bool, Expr)]) -> String {
    let side = |divisors: bool| {
        factors.iter().filter(|factor| factor.0 == divisors).map(|factor| &factor.1).collect::<Vec<_>>()
    };
    let (above, below) = (side(false), side(true));
    let alone = |side: &[&Expr]| {
        if let [only @ Expr { kind: Kind::Sum(_), .. }] = side { latex.write(only) } else { latex_factors(latex, side) }
    };
    let is_number = |expr: &Expr| matches!(expr.kind, Kind::Number(_));
    match below[..] {
        [] => latex_factors(latex, &above),
        [bottom] if is_number(bottom) && above.len() > 1 => {
            let (top, rest) = above.split_at(usize::from(is_number(above[0])));
            let [top, below, rest] = [top, &below, rest].map(|factors| latex_factors(latex, factors));
            let sign = if needs_sign(&below, &rest) { " \\cdot " } else { " " };
            format!("\\tfrac{{{top}}}{{{below}}}{sign}{rest}")
        }
        _ => format!("\\frac{{{}}}{{{}}}", alone(&above), alone(&below)),
    }
}

fn latex_call(latex: Writer, function: Function, arguments: &[Expr]) -> (String, Binding) {
    let text = match (function, arguments) {
        (Function::Dot | Function::Ddot, [inner]) => match (inner.as_name(), function) {
            (Some(name), _) => format!("\\{function}{{{}}}{}", name_parts(name).0, name_parts(name).1),
            (None, _) if let Kind::Member(family, index) = &inner.kind => {
                format!("\\{function}{{{}}}_{{{}}}", name_parts(family).0, latex.write(index))
            }
            (None, Function::Dot) => {
                return (format!("\\frac{{d}}{{dt}} {}", latex.bracketed(&latex.write(inner))), Binding::Product);
            }
            (None, _) => {
                return (format!("\\frac{{d^2}}{{dt^2}} {}", latex.bracketed(&latex.write(inner))), Binding::Product);
            }
        },
        (Function::Diff, [inner, by]) => {
            let (top, bottom) = (latex.at_least(Binding::Atom, inner), latex.at_least(Binding::Atom, by));
            return (format!("\\frac{{\\partial {top}}}{{\\partial {bottom}}}"), Binding::Power);
        }
        (Function::Slope, [inner, by]) => {
            let (top, bottom) = (latex.at_least(Binding::Atom, inner), latex.at_least(Binding::Atom, by));
            return (format!("\\frac{{d {top}}}{{d {bottom}}}"), Binding::Power);
        }
        (Function::Subs, [inner, places @ ..]) => {
            let place = |pair: &[Expr]| pair.iter().map(|part| latex.write(part)).collect::<Vec<_>>().join(" = ");
            let places: Vec<String> = places.chunks(2).map(place).collect();
            format!("\\left.{}\\right|_{{{}}}", latex.at_least(Binding::Power, inner), places.join(", "))
        }
        (Function::Poisson, _) => format!("\\left\\{{{}\\right\\}}", latex.list(arguments)),
        (Function::Sqrt, [inner]) => format!("\\sqrt{{{}}}", latex.write(inner)),
        (Function::Abs, [inner]) => format!("\\left|{}\\right|", latex.write(inner)),
        (Function::Deg, [inner]) => {
            return (format!("{}^\\circ", latex.at_least(Binding::Atom, inner)), Binding::Power);
        }
        _ => {
            let name = match function.latex_command() {
                Some(command) => format!("\\{command}"),
                None => format!("\\operatorname{{{}}}", function.name().replace('_', "\\_")),
            };
            format!("{name}{}", latex.bracketed(&latex.list(arguments)))
        }
    };
    (text, Binding::Atom)
}
