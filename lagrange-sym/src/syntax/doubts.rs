//! Text that has a reading, but more likely means something else. It is refused, or gets a warning.

use super::ast::{Expr, Kind};
use super::letters::{Letter, joined};
use super::names::is_energy;
use super::parser::Parser;
use super::statement::KEYWORDS;
use super::token::{Bracket, Tok, Token};
use crate::builtin::{Function, Name};
use crate::source::refuse;
use crate::{Diagnostic, Result, Span};

/// Units that the usual names of a model would spell as a product.
pub const UNITS: &[&str] = &["m", "mm", "cm", "km", "ms", "kg", "Nm"];
/// Functions of other programs, which the letters of a model could spell as a product.
#[rustfmt::skip]
const FOREIGN: &[&str] = &[
    "erf", "erfc", "erfi", "arg", "mod", "fmod", "rem", "ceil", "floor", "round", "cbrt", "hypot", "pow", "sinc", "sind",
    "cosd", "tand", "step", "sat", "clip", "clamp", "relu", "ramp", "rect", "det", "ctg",
];
const GAPS: &[&str] = &["\\,", "\\;", "\\:", "\\ ", "~", "quad", "space"];

impl Parser<'_> {
    /// Refuses what looks like a factor but is more likely a slip, or the start of another statement.
    pub fn check_juxtaposition(&mut self) -> Result<()> {
        let next = self.peek();
        let after_bracket =
            self.written(self.last).ends_with([')', ']', '}', '½']) || self.written(self.last).starts_with('\\');
        if matches!(&next.tok, Tok::Number(text) if !after_bracket && !text.contains('/'))
            || matches!(next.tok, Tok::Number(_)) && !next.latex && self.written(self.last).parse::<f64>().is_ok()
        {
            refuse!(next.span, "an operator is missing before this number");
        }
        // A copy from print loses the height of an exponent.
        if let Tok::Number(power) = &next.tok
            && !next.latex
            && !next.spaced
            && power.parse::<u8>().is_ok()
            && self.written(self.last) == ")"
        {
            self.ambiguous(self.last.to(next.span), format!(")^{power}"), format!(")*{power}"))?;
        }
        if !self.surveying {
            self.check_unit()?;
        }
        self.check_equation_number()?;
        let Some(word) = next.plain_name().filter(|_| !next.latex && next.spaced) else { return Ok(()) };
        let keyword = KEYWORDS.contains(&word.as_str())
            && matches!(self.ahead(1).tok, Tok::Word(_) | Tok::Open(_) | Tok::Text(_) | Tok::Compare(_));
        let energy = is_energy(&word) && matches!(self.ahead(1).tok, Tok::Compare(_));
        if (keyword || energy && self.after_equals || self.ahead(1).tok == Tok::Define)
            && !self.names.knows(&word)
            && !self.surveying
        {
            refuse!(next.span, "a `,` or `;` is missing before this");
        }
        Ok(())
    }

    /// Whether a factor that follows a divisor without an operator could well belong to it, as in `k/2m`.
    pub fn may_join_divisor(&mut self, factors: &[(bool, Expr)]) -> Result<bool> {
        if !self.peek().latex || !self.peek().spaced {
            return Ok(!self.peek().spaced);
        }
        // LaTeX prints no space unless it is asked to.
        self.split_word()?;
        let (divisor, next) = (self.written(factors[factors.len() - 1].1.span), self.peek());
        let between =
            self.written(Span { start: self.last.end.min(next.span.start), end: next.span.start, ..next.span });
        let has_gap = GAPS.iter().any(|gap| between.contains(gap));
        let is_ratio = factors.iter().all(|factor| matches!(factor.1.kind, Kind::Number(_)));
        let is_pi = next.plain_name().is_some_and(|name| Name::named(&name) == Some(Name::Pi));
        let divisor = divisor.strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(divisor);
        Ok(!divisor.ends_with([')', ']']) && (is_pi || !has_gap && !is_ratio))
    }

    /// Refuses the product from `start` whose `factor` may belong to the divisor, with all that touches that factor.
    pub fn check_divisor(&mut self, start: Span, divisor: &Expr, factor: &Expr, spaced: bool) -> Result<()> {
        // Nobody divides by the velocity in `m/2 ẋ²`.
        let is_energy = spaced && divisor.as_small_number().is_some() && factor.any(|part| part.rate_of().is_some());
        if is_energy || self.surveying {
            return Ok(());
        }
        let mut rest = self.written(factor.span).to_owned();
        while self.starts_factor() && !self.peek().spaced {
            let further = self.power()?;
            rest = format!("{rest}*{}", self.written(further.span));
        }
        let head = self.written(Span { end: divisor.span.start.max(start.start), ..start });
        let below = self.written(divisor.span);
        self.ambiguous(start.to(self.last), format!("{head}({below}*{rest})"), format!("{head}{below}*{rest}"))
    }

    pub fn check_decimal_comma(&self) -> Result<()> {
        let (comma, next, before) = (self.peek(), self.ahead(1), self.written(self.last));
        if comma.tok == Tok::Sign(',')
            && !comma.spaced
            && !next.spaced
            && before.parse::<u64>().is_ok()
            && let Tok::Number(after) = &next.tok
        {
            let thousands =
                if after.len() == 3 { format!(", and for thousands `{before}{after}`") } else { String::new() };
            refuse!(
                self.last.to(next.span),
                "a comma separates items; for a decimal, write `{before}.{after}`{thousands}"
            );
        }
        Ok(())
    }

    /// Refuses the start `x = 5 mm`.
    fn check_unit(&self) -> Result<()> {
        let (number, next) = (self.written(self.last), self.peek());
        if let Some(unit) =
            UNITS.iter().find(|unit| self.in_start && next.is_word(unit) && number.parse::<f64>().is_ok())
        {
            refuse!(self.last.to(next.span), "numbers have no units; if this is a product, write `{number}*{unit}`");
        }
        Ok(())
    }

    /// Refuses the `(7.11)` that was copied along with an equation.
    pub fn check_equation_number(&self) -> Result<()> {
        if let [
            Tok::Open(Bracket::Round),
            Tok::Number(number),
            Tok::Close(_),
            Tok::Newline | Tok::End | Tok::Sign(',' | ';' | '.'),
        ] = [0, 1, 2, 3].map(|count| &self.ahead(count).tok)
            && !self.surveying
            && self.peek().spaced
            && !self.peek().latex
            && !self.written(self.last).ends_with(['⟦', '⟧'])
        {
            refuse!(
                self.peek().span.to(self.ahead(2).span),
                "`({number})` is ambiguous: take an equation's number away, or write `*{number}` for a factor"
            );
        }
        Ok(())
    }

    /// Refuses `acot x` and `erf(x)`, where the model's names happen to spell them.
    fn check_hidden_function(&self, word: &Token, letters: &[Letter], ends: &[usize]) -> Result<()> {
        let parts: Vec<String> =
            [0].iter().chain(ends).zip(ends).map(|(&from, &to)| joined(&letters[from..to])).collect();
        let [.., _, last] = &parts[..] else { return Ok(()) };
        let whole = joined(letters);
        let is_angular = |name: &str| {
            self.names.function(name).is_some_and(|function| {
                function.is_elementary() && !matches!(function, Function::Exp | Function::Ln | Function::Sqrt)
            })
        };
        let inverse = (1..parts.len())
            .find(|&k| is_angular(&parts[k]) && matches!(parts[..k].concat().as_str(), "a" | "ar" | "arc"));
        if let Some(k) = inverse.filter(|_| !word.latex) {
            return Err(self.names.unknown_function(&parts[..=k].concat(), word.span));
        }
        let touches = self.peek().is_bracket() && (!self.peek().spaced || word.latex);
        let is_typed = !word.latex && letters.iter().all(|letter| !letter.textbook && letter.subscript.is_empty());
        let lone = self.ahead(1).plain_name().is_some() && matches!(self.ahead(2).tok, Tok::Close(_));
        let takes_argument = self.names.is_function(last) || self.names.varies(&Expr::name(last));
        let is_foreign = FOREIGN.contains(&whole.as_str()) && letters[1..].iter().all(|letter| !letter.spaced);
        if touches && (is_foreign || is_typed && lone && !takes_argument) {
            refuse!(word.span, "unknown function `{whole}`; for a product, write `{}*(…)`", parts.join("*"));
        }
        Ok(())
    }

    /// Refuses `sin2θ` and `cos2 θ`, whose digit may be a factor of the angle or an exponent that has lost its height.
    fn check_digit_after_function(&self, word: &Token, letters: &[Letter], is_cut: bool) -> Result<()> {
        let is_known = |part: &[Letter]| self.names.knows(&joined(part)) || self.locals.contains(&joined(part));
        let has_digit = |letter: &Letter| joined(std::slice::from_ref(letter)).ends_with(|c: char| c.is_ascii_digit());
        if word.latex || is_known(letters) || self.names.is_function(&joined(letters)) {
            return Ok(());
        }
        for end in (1..=letters.len()).filter(|&end| has_digit(&letters[end - 1])) {
            let has_argument = match &letters[end..] {
                [] => matches!(self.peek().tok, Tok::Word(_) | Tok::Open(Bracket::Round)),
                rest => is_cut || is_known(rest),
            };
            for part in [4, 3].into_iter().filter_map(|length| letters.get(end.checked_sub(length)?..end)) {
                let name = joined(part);
                let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
                let is_function = Function::reserved(stem).is_some_and(|function| function.inverse().is_some());
                if is_function && has_argument && !is_known(part) && !is_known(&part[part.len() - 1..]) {
                    let digits = &name[stem.len()..];
                    let span = part[0].span.to(part[part.len() - 1].span);
                    self.ambiguous(span, format!("{stem}({digits}*…)"), format!("{stem}(…)^{digits}"))?;
                }
            }
        }
        Ok(())
    }

    /// Warns of the inverse `acosh` in a model whose `a` could be the factor of a `cosh`.
    fn note_inverse(&mut self, word: &Token, whole: &str) {
        let is_inverse =
            matches!(self.names.function(whole), Some(Function::Asinh | Function::Acosh | Function::Atanh));
        let Some(rest) = whole.strip_prefix('a').filter(|rest| is_inverse && self.names.is_function(rest)) else {
            return;
        };
        let message = format!(
            "`{whole}` is read as the inverse function; write `ar{rest}` for that, or `a*{rest}` for a product"
        );
        if self.names.knows("a") && !std::mem::replace(&mut self.findings.has_noted_inverse, true) {
            self.findings.warnings.push(Diagnostic::at(word.span, message));
        }
    }

    /// Looks at a word that has just been taken, and is cut at these `ends`.
    pub fn check_split(&mut self, word: &Token, letters: &[Letter], ends: &[usize]) -> Result<()> {
        self.check_digit_after_function(word, letters, ends.len() > 1)?;
        self.check_hidden_function(word, letters, ends)?;
        if ends.len() == 1 {
            self.note_inverse(word, &joined(letters));
        }
        if word.latex || letters.len() == 1 || letters.iter().any(|letter| letter.textbook) {
            return Ok(());
        }
        let (whole, before) = (joined(letters), self.written(self.last));
        let printed = !word.spaced && before.starts_with(|c: char| c.is_numeric() && !c.is_ascii())
            || self.written(self.peek().span).starts_with(['²', '³', '⁴']);
        let known = self.names.knows(&whole)
            || self.names.is_function(&whole)
            || whole == "sum"
            || self.locals.contains(&whole);
        if ends.len() == 1 && printed && !known && !self.names.has_params && letters.len() <= 3 {
            let apart: Vec<String> = letters.chunks(1).map(joined).collect();
            refuse!(
                word.span,
                "`{whole}` is ambiguous: write `{}` for a product, or list the parameters, as in `params {{ m, k }}`",
                apart.join(" ")
            );
        }
        let is_time = matches!(ends, [.., cut, _] if matches!(&letters[*cut..], [last] if last.is("t")));
        if is_time && self.names.independent.is_none() && !printed && !self.in_claim && before != "(" {
            let factor = joined(&letters[..letters.len() - 1]);
            let message = format!("`{whole}` is read as `{factor}*t`, with the time; if it is one name, declare it");
            self.findings.warnings.push(Diagnostic::at(word.span, message));
        }
        Ok(())
    }
}
