//! Writes a display again in the LaTeX that the parser reads, and notes where each part came from.

use super::commands::{self, Role};
use super::pieces::{Kind, Piece, Rest, spelled, split};
use crate::{Span, limits};
use std::ops::Range;

const TEXT_ENVIRONMENTS: &[&str] = &["aligned", "split", "gathered", "multlined", "lgathered", "subequations"];
/// Under a Poisson bracket, these only say that it is the usual one.
const POISSON_MARKS: &[&str] = &["qp", "pq", "xp", "PB"];

/// What the last thing written leaves to come.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum After {
    /// The start of a row, or a wide space or punctuation after a formula.
    #[default]
    Gap,
    Operator,
    Value,
}

#[derive(Default)]
pub struct Transcript {
    pub text: String,
    /// For each stretch of the text, where it begins and what it stands for.
    pub origins: Vec<(u32, Span)>,
    /// Where each row after the first begins.
    pub rows: Vec<u32>,
    /// The rows with a condition in words.
    pub conditional: Vec<Range<u32>>,
    /// Why something could not be written out, by the place of the mark that stands for it.
    pub faults: Vec<(u32, String)>,
    pub after: After,
    pub row_has_relation: bool,
    depth: usize,
}

impl Transcript {
    pub fn of(pieces: &[Piece]) -> Transcript {
        let (mut transcript, span) = (Transcript::default(), pieces.first().map(|it| it.span).unwrap_or_default());
        transcript.put("$ ", span);
        transcript.after = After::Gap;
        transcript.all(pieces);
        transcript.end_row();
        transcript.put(" $", pieces.last().map_or(span, |last| last.span));
        transcript
    }

    fn here(&self) -> u32 {
        self.text.len() as u32
    }

    pub fn put(&mut self, text: &str, span: Span) {
        // A letter would run into the command before it.
        let word = self.text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        if word.ends_with('\\') && word.len() < self.text.len() && text.starts_with(|c: char| c.is_ascii_alphabetic()) {
            self.text.push(' ');
        }
        self.origins.push((self.here(), span));
        self.text += text;
        self.row_has_relation |= commands::is_relation(text);
        self.after = match text {
            " " | "\\," | "\\;" | "\\:" | "\\!" | "\\ " | "~" => self.after,
            "&" | "\\quad" | "\\qquad" | "," | ";" | "\\\\" if self.after != After::Operator => After::Gap,
            "&" | "\\quad" | "\\qquad" | "\\\\" => After::Operator,
            _ if commands::continues(text) || text.ends_with(['(', '[', '{', '⟨']) => After::Operator,
            _ => After::Value,
        };
    }

    pub fn fault(&mut self, span: Span, cause: impl Into<String>) {
        self.faults.push((self.here(), cause.into()));
        self.put("?", span);
    }

    fn end_row(&mut self) {
        let (here, start) = (self.here(), self.rows.last().copied().unwrap_or(0));
        self.conditional.last_mut().filter(|row| row.start == start).into_iter().for_each(|row| row.end = here);
        self.row_has_relation = false;
    }

    fn new_row(&mut self, span: Span) {
        self.end_row();
        self.put("\\\\", span);
        self.put(" ", span);
        self.rows.push(self.here());
    }

    pub fn all(&mut self, pieces: &[Piece]) {
        if let Some(first) = pieces.first().filter(|_| self.depth >= limits::NESTING / 2) {
            return self.fault(first.span, format!("this is nested past the limit of {}", limits::NESTING / 2));
        }
        self.depth += 1;
        let mut rest = Rest(pieces);
        while let [piece, after @ ..] = rest.0 {
            rest.0 = after;
            if self.one(piece, &mut rest).is_none() {
                // No argument may hide the rows that follow.
                rest.0 = &after[after.iter().position(|piece| piece.is("\\\\")).unwrap_or(after.len())..];
                self.fault(
                    Transcript::since(piece, Rest(after), rest),
                    format!("an argument of `{}` is missing or never closed", piece.text),
                );
            }
        }
        self.depth -= 1;
    }

    /// A `pattern` in which `#1` to `#9` stand for these arguments.
    pub fn fill(&mut self, pattern: &str, span: Span, arguments: &[&[Piece]]) {
        let mut parts = pattern.split('#');
        parts.next().filter(|head| !head.is_empty()).into_iter().for_each(|head| self.put(head, span));
        for part in parts {
            self.all(arguments[usize::from(part.as_bytes()[0] - b'1')]);
            Some(&part[1..]).filter(|tail| !tail.is_empty()).into_iter().for_each(|tail| self.put(tail, span));
        }
    }

    /// From this piece to the last that has been taken.
    pub fn since(piece: &Piece, before: Rest, rest: Rest) -> Span {
        before.0[..before.0.len() - rest.0.len()].last().map_or(piece.span, |last| piece.span.to(last.span))
    }

    /// `None` if an argument is missing.
    fn one(&mut self, piece: &Piece, rest: &mut Rest) -> Option<()> {
        let (span, before) = (piece.span, *rest);
        match (piece.kind, piece.word()) {
            (Kind::Fault | Kind::Runaway, _) => self.fault(span, &*piece.text),
            (_, "") => self.put(" ", span),
            (_, "\\\\" | "\\cr" | "\\newline") => {
                rest.eat("*");
                rest.0.first().filter(|next| next.is("[")).and_then(|_| rest.between("[", "]"));
                self.new_row(span);
            }
            (_, "\\intertext" | "\\shortintertext" | "\\noalign") => rest.group().map(|_| self.new_row(span))?,
            (_, "{") => {
                let inner = rest.until("{", "}")?;
                self.group(piece, inner, rest);
            }
            (_, word)
                if is_small_space(word)
                    && rest
                        .0
                        .iter()
                        .filter(|it| !it.is_blank())
                        .take(2)
                        .filter(|it| is_small_space(it.word()))
                        .count()
                        == 2 =>
            {
                self.put("\\quad", span)
            }
            (_, word) if is_font(word) => self.in_font(piece, rest, &mut Rest(&[])),
            (_, "_") => self.subscript(span, commands::command_or_argument(rest)?),
            (_, "^") => self.superscript(span, commands::command_or_argument(rest)?),
            (_, "|" | "\\vert" | "\\rvert") if rest.eat("_") => self.evaluated(span, rest.argument()?),
            (_, digit)
                if let Ok(n) = digit.parse::<u32>()
                    && rest.at("!")
                    && !self.text.ends_with(char::is_numeric) =>
            {
                rest.take().map(|last| self.put(&format!("{{{}}}", (1..=n).product::<u32>()), span.to(last.span)))?
            }
            (_, "\\left") => self.left(piece, rest)?,
            (_, opener @ ("(" | "["))
                if self.after == After::Gap && self.row_has_relation && self.aside(opener, rest) => {}
            (_, "\\begin") => self.environment(span, rest)?,
            (_, "\\end") => drop(rest.group()?),
            (_, "=") if rest.0.first().is_some_and(|next| next.is(":")) => {
                rest.take().map(|_| self.put("\\equiv", span))?
            }
            (_, word @ ("$" | "#" | "@" | "?" | "đ" | "⟨" | "⟩")) => {
                self.fault(span, format!("unexpected character `{word}`"))
            }
            (_, word) => match commands::role(word) {
                Some(Role::Pattern(count, pattern)) => {
                    rest.0 = &rest.0[usize::from(count > 0 && rest.0.first().is_some_and(|next| next.is("*")))..];
                    (count > 0).then(|| rest.between("[", "]"));
                    let arguments = (0..count).map(|_| rest.argument()).collect::<Option<Vec<_>>>()?;
                    self.fill(pattern, Transcript::since(piece, before, *rest), &arguments);
                }
                Some(Role::Words) => {
                    rest.eat("*");
                    let words = rest.argument()?;
                    self.words(Transcript::since(piece, before, *rest), words, rest);
                }
                Some(Role::Condition) => self.condition(rest),
                Some(Role::Join) => self.put(";", span),
                Some(Role::Unchecked) => {
                    self.put("=", span);
                    self.fault(span, format!("`{word}` is neither an equation nor an inequality"));
                }
                None => return self.command(piece, rest),
            },
        }
        Some(())
    }

    /// Print shows no braces, so those around a term or an equation are no bracket.
    fn group(&mut self, brace: &Piece, inner: &[Piece], rest: &mut Rest) {
        let (span, mut ahead) = (brace.span, Rest(inner));
        let first = ahead.take().map_or("", Piece::word);
        if let [above, below] = split(inner, "\\over")[..] {
            self.fraction(inner.last().map_or(span, |last| span.to(last.span)), above, below);
        } else if let Some(switch) = Rest(inner).peek().filter(|_| is_font(first)) {
            self.in_font(switch, &mut ahead, rest);
            self.all(ahead.0);
        } else if ["", "\\color"].contains(&first) || inner.iter().any(|piece| commands::continues(piece.word())) {
            let is_base = first != "\\color" && !commands::continues(first) && !first.is_empty();
            self.fill(if is_base && !has_relation(inner) { "{#1}" } else { "#1" }, span, &[inner]);
        } else {
            self.fill("{#1}", span, &[inner]);
        }
    }

    /// A change of font lasts to the end of its group or cell. `after` is what follows the group.
    fn in_font(&mut self, switch: &Piece, within: &mut Rest, after: &mut Rest) {
        let end = within.0.iter().position(|piece| piece.is("\\\\") || piece.is("&")).unwrap_or(within.0.len());
        let (letters, others) = within.0.split_at(end);
        within.0 = others;
        match commands::font(switch.word()) {
            Some(font) => {
                self.fill(font, letters.last().map_or(switch.span, |last| switch.span.to(last.span)), &[letters])
            }
            None => self.upright(switch, letters, after),
        }
    }

    /// An argument in braces, with what `\over` means there.
    pub fn braced(&mut self, span: Span, inner: &[Piece]) {
        match split(inner, "\\over")[..] {
            [above, below] => {
                self.put("{", span);
                self.fraction(span, above, below);
                self.put("}", span);
            }
            _ => self.fill("{#1}", span, &[inner]),
        }
    }

    fn superscript(&mut self, span: Span, exponent: &[Piece]) {
        if matches!(spelled(exponent).trim(), "*" | "\\ast" | "\\star") {
            return self.put("_{star}", span);
        }
        self.put("^", span);
        self.braced(exponent.last().map_or(span, |last| span.to(last.span)), exponent);
    }

    fn subscript(&mut self, span: Span, index: &[Piece]) {
        if has_relation(index) {
            return self.evaluated(span, index);
        }
        let span = index.last().map_or(span, |last| span.to(last.span));
        if Rest(index).at(",") || Rest(index).at(";") {
            return self.fault(span, "write a derivative as `\\frac{\\partial L}{\\partial q}`, and not with a comma");
        }
        let part = |piece: &Piece| match piece.word() {
            "+" => "plus".into(),
            "-" => "minus".into(),
            "*" | "\\ast" => "star".into(),
            "\\pm" => format!("plus{}minus", super::EITHER),
            "\\mp" => format!("minus{}plus", super::EITHER),
            "," | "{" | "}" | "_" | "." | "\\," | "\\!" | "\\rm" | "\\it" | "\\scriptscriptstyle" => String::new(),
            word if matches!(commands::role(word), Some(Role::Words)) || word.starts_with("\\math") => String::new(),
            word if word.starts_with('\\') => format!("{word} "),
            word => word.replace(['$', '#', '%'], "?"),
        };
        let (letters, is_bracket) =
            (index.iter().map(part).collect::<String>(), self.text.ends_with(']') || self.text.ends_with("\\}"));
        match spelled(index).replace(' ', "").as_str() {
            "1,2" | "2,1" | "2,3" => self.put(&format!("_{{{}}}", spelled(index).replace(',', super::EITHER)), span),
            _ if is_bracket && POISSON_MARKS.contains(&letters.trim_matches(['(', ')', ' '])) => {}
            _ => self.put(&format!("_{{{letters}}}"), span),
        }
    }

    /// `|_{x = 0, y = z = 1}` becomes `@(x, 0, y, 1, z, 1)`.
    pub fn evaluated(&mut self, span: Span, place: &[Piece]) {
        let mut parts = Vec::new();
        for condition in split(place, ",") {
            match &split(condition, "=")[..] {
                [names @ .., value] if !names.is_empty() => parts.extend(names.iter().flat_map(|name| [*name, value])),
                _ => parts.push(condition),
            }
        }
        for (position, part) in parts.into_iter().enumerate() {
            self.fill(if position == 0 { "@(#1" } else { ",#1" }, span, &[part]);
        }
        self.put(")", place.last().map_or(span, |last| span.to(last.span)));
    }

    /// Most pairs of `\left` and `\right` are only brackets, and are left to the parser.
    fn left(&mut self, left: &Piece, rest: &mut Rest) -> Option<()> {
        let mut ahead = *rest;
        let opener = ahead.take()?.word();
        let pair = ahead.until("\\left", "\\right").and_then(|inner| Some((inner, ahead.take()?.word())));
        let table = pair.and_then(|pair| whole_environment(pair.0));
        match (opener, pair, table) {
            (".", Some((inner, "|" | "\\vert" | "\\rvert")), _) if ahead.eat("_") => {
                self.fill("{(#1)}", left.span, &[inner]);
                self.evaluated(left.span, ahead.argument()?);
            }
            (_, Some((inner, ".")), Some(_)) | (".", Some((inner, _)), Some(_)) if has_relation(inner) => {
                self.all(inner)
            }
            ("(" | "[" | "|", _, Some(cells)) if !has_relation(cells) => self.matrix(left.span, cells, opener == "|"),
            _ => {
                self.put("\\left", left.span);
                return Some(());
            }
        }
        *rest = ahead;
        Some(())
    }

    fn environment(&mut self, span: Span, rest: &mut Rest) -> Option<()> {
        let name = spelled(rest.group()?);
        match name.trim_end_matches('*') {
            "pmatrix" | "bmatrix" | "Bmatrix" | "vmatrix" | "psmallmatrix" | "bsmallmatrix" => {
                let cells = rest.until("\\begin", "\\end")?;
                rest.group()?;
                self.matrix(span, cells, name.starts_with('v'));
            }
            "cases" | "dcases" | "rcases" | "array" | "matrix" if self.after == After::Operator => {
                rest.until("\\begin", "\\end").and_then(|_| rest.group())?;
                self.fault(span, "a formula with several cases is not read; state each under `given`");
            }
            "array" | "alignedat" | "alignat" => drop((rest.between("[", "]"), rest.group()?)),
            "cases" | "dcases" | "rcases" | "matrix" => self.new_row(span),
            name if TEXT_ENVIRONMENTS.contains(&name) || super::tex::is_display(name) => {
                let mut ahead = *rest;
                if ahead.between("[", "]").is_some_and(|place| matches!(&*spelled(place), "t" | "b" | "c")) {
                    *rest = ahead;
                }
            }
            _ => self.fault(span, format!("the environment `{name}` is not read")),
        }
        Some(())
    }

    /// A column is a vector. Its brackets are not the author's square ones, which may be a Poisson bracket.
    pub fn matrix(&mut self, span: Span, cells: &[Piece], is_determinant: bool) {
        let mut rows: Vec<Vec<&[Piece]>> = split(cells, "\\\\").into_iter().map(|row| split(row, "&")).collect();
        for row in rows.iter_mut().skip(1).filter(|row| row[0].first().is_some_and(|first| first.is("["))) {
            let mut after_space = Rest(row[0]);
            after_space.between("[", "]");
            row[0] = after_space.0;
        }
        rows.retain(|row| row.len() > 1 || Rest(row[0]).peek().is_some());
        let is_flat = rows.len() == 1 || rows.iter().all(|row| row.len() == 1);
        let function = if is_determinant { "\\det" } else { "\\operatorname{transpose}" };
        let is_call = is_determinant || rows.len() == 1;
        self.put(&format!("{{{}(⟨", if is_call { function } else { "" }), span);
        for (i, row) in rows.iter().enumerate() {
            self.put(&format!("{}{}", if i > 0 { "," } else { "" }, if is_flat { "" } else { "⟨" }), span);
            for (j, cell) in row.iter().enumerate() {
                self.fill(if j > 0 { ",#1" } else { "#1" }, span, &[cell]);
            }
            self.put(if is_flat { "" } else { "⟩" }, span);
        }
        self.put("⟩)}", cells.last().map_or(span, |last| span.to(last.span)));
    }
}

fn is_font(word: &str) -> bool {
    word == "\\rm" || commands::font(word).is_some()
}

/// Three of these in a row are as wide as a `\quad`.
fn is_small_space(word: &str) -> bool {
    matches!(word, "\\ " | "\\;" | "~")
}

pub fn has_relation(pieces: &[Piece]) -> bool {
    pieces
        .iter()
        .any(|piece| commands::is_relation(piece.word()) || commands::role(piece.word()) == Some(Role::Unchecked))
}

/// The body of an environment that is all of these pieces.
fn whole_environment(pieces: &[Piece]) -> Option<&[Piece]> {
    let mut rest = Rest(pieces);
    let name = rest.eat("\\begin").then(|| rest.group())??;
    (spelled(name) == "array").then(|| rest.group());
    let body = rest.until("\\begin", "\\end")?;
    rest.group().filter(|_| rest.peek().is_none()).map(|_| body)
}
