//! Text that has a reading, but more likely means something else. It is refused, or gets a warning.

use super::names::is_energy;
use super::parser::Parser;
use super::statement::KEYWORDS;
use super::token::{Bracket, Letter, Tok, Token, joined};
use crate::source::refuse;
use crate::{Diagnostic, Result};

/// Units that the usual names of a model would spell as a product.
const UNITS: &[&str] = &["m", "mm", "cm", "km", "ms", "kg", "Nm"];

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
        if !self.first_pass {
            self.check_unit()?;
            self.check_equation_number()?;
        }
        let Some(word) = next.plain_name().filter(|_| !next.latex && next.spaced) else { return Ok(()) };
        let keyword = KEYWORDS.contains(&word.as_str())
            && matches!(self.ahead(1).tok, Tok::Word(_) | Tok::Open(_) | Tok::Text(_) | Tok::Compare(_));
        let energy = is_energy(&word) && matches!(self.ahead(1).tok, Tok::Compare(_));
        if (keyword || energy && self.after_equals) && !self.names.knows(&word) {
            if !self.first_pass {
                refuse!(next.span, "a `,` or `;` is missing before this");
            }
            self.stray_keyword = self.stray_keyword.or(Some(next.span));
        }
        Ok(())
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
    fn check_equation_number(&self) -> Result<()> {
        if let [
            Tok::Open(Bracket::Round),
            Tok::Number(number),
            Tok::Close(_),
            Tok::Newline | Tok::End | Tok::Sign(',' | ';' | '.'),
        ] = [0, 1, 2, 3].map(|count| &self.ahead(count).tok)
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

    /// Looks at a word that has just been taken, and is cut at these `ends`.
    pub fn check_split(&mut self, word: &Token, letters: &[Letter], ends: &[usize]) -> Result<()> {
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
        if is_time && !printed && !self.in_claim && before != "(" {
            let factor = joined(&letters[..letters.len() - 1]);
            let message = format!("`{whole}` is read as `{factor}*t`, with the time; if it is one name, declare it");
            self.findings.warnings.push(Diagnostic::at(word.span, message));
        }
        Ok(())
    }
}
