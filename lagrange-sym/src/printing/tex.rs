//! A derivation's sections as displays of LaTeX: in a document, in part of one, or in Markdown.

use super::breaking::{Breaker, Piece, around, width};
use super::sheet::{Format, Line, Phrase, Row};
use crate::syntax::Writer;
use std::collections::BTreeSet;
use unicode_normalization::UnicodeNormalization;

/// A page can end only between displays.
const ROWS_IN_A_DISPLAY: usize = 10;
/// In em: the widest left side at whose end a section's equations are aligned, and what signs and brackets add to a piece.
const WIDEST_LEFT: f64 = 7.0;
const MARGIN: f64 = 6.0;

const PREAMBLE: &str = r"\documentclass[a4paper,fleqn]{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,graphicx}
\setlength{\mathindent}{1.5em}
";

/// GitHub refuses `\operatorname`, and Markdown takes the backslash from before punctuation.
const IN_MARKDOWN: [(&str, &str); 3] =
    [("\\operatorname", "\\thinspace\\mathrm"), ("\\,", "\\thinspace"), ("\\_", "\\underline{\\enspace}")];

#[rustfmt::skip]
const ACCENTS: [(char, &str); 12] = [
    ('\u{300}', "`"), ('\u{301}', "'"), ('\u{302}', "^"), ('\u{303}', "~"), ('\u{304}', "="), ('\u{306}', "u"),
    ('\u{307}', "."), ('\u{308}', "\""), ('\u{30a}', "r"), ('\u{30b}', "H"), ('\u{30c}', "v"), ('\u{327}', "c"),
];
#[rustfmt::skip]
const LETTERS: [(char, &str); 11] = [
    ('ß', "\\ss"), ('æ', "\\ae"), ('Æ', "\\AE"), ('œ', "\\oe"), ('Œ', "\\OE"), ('ø', "\\o"), ('Ø', "\\O"), ('ł', "\\l"),
    ('Ł', "\\L"), ('ı', "\\i"), ('ħ', "$\\hbar$"),
];

pub fn section(format: Format, latex: Writer, title: &str, rows: &[Row]) -> String {
    let rows = laid_out(format, latex, rows);
    let displays = rows.chunks(ROWS_IN_A_DISPLAY).map(|rows| rows.join(" \\\\\n  "));
    if format == Format::Markdown {
        let displays = displays.map(|rows| format!("\n$$\n\\begin{{aligned}}\n  {rows}\n\\end{{aligned}}\n$$\n"));
        let displays = IN_MARKDOWN.iter().fold(displays.collect::<String>(), |text, (from, to)| text.replace(from, to));
        return format!("### {title}\n{displays}");
    }
    let displays = displays.map(|rows| format!("\\[ \\begin{{aligned}}\n  {rows}\n\\end{{aligned}} \\]\n"));
    let heading = if format == Format::LatexDocument { "subsection*" } else { "paragraph" };
    format!("\\{heading}{{{title}}}\n{}", displays.collect::<String>())
}

/// The rows of an `aligned` environment.
fn laid_out(format: Format, latex: Writer, rows: &[Row]) -> Vec<String> {
    let left_side = |row: &Row| match &row.phrases[..] {
        [Phrase::Math(line)] if line.right.is_some() && !row.is_indented => {
            Some(latex.write(&line.left)).filter(|left| width(left) <= WIDEST_LEFT)
        }
        _ => None,
    };
    let lefts: Option<Vec<String>> = rows.iter().map(left_side).collect();
    // Part of a document must fit the narrow page that LaTeX has by default.
    let page = if format == Format::Latex { 34.0 } else { 45.0 };
    let room = page - lefts.iter().flatten().map(|left| width(left)).fold(0.0, f64::max);
    let (breaker, mut out) = (Breaker { latex, widest: room - MARGIN }, Vec::new());
    for (position, row) in rows.iter().enumerate() {
        let (left, pieces) = match (&lefts, &row.phrases[..]) {
            (Some(lefts), [Phrase::Math(line)]) => (format!("{} ", lefts[position]), right_side(breaker, line)),
            _ => (String::new(), row.phrases.iter().flat_map(|phrase| pieces(breaker, phrase)).collect()),
        };
        let indent = if row.is_indented { "\\quad " } else { "" };
        for (count, mut text) in filled(pieces, room, indent).into_iter().enumerate() {
            if format == Format::LatexDocument && width(&text) > room {
                text = format!(
                    "\\resizebox{{{:.0}em}}{{!}}{{$\\displaystyle {text}$}}",
                    (0.8 * width(&text)).min(room).floor()
                );
            }
            out.push(format!("{}&{text}", if count == 0 { &left } else { "" }));
        }
    }
    out
}

fn right_side(breaker: Breaker, line: &Line) -> Vec<Piece> {
    let Some((comparison, right)) = &line.right else { return Vec::new() };
    around(&format!("{} ", breaker.latex.notation.comparison(*comparison)), breaker.pieces(right), "")
}

pub fn pieces(breaker: Breaker, phrase: &Phrase) -> Vec<Piece> {
    match phrase {
        Phrase::Words(words) => vec![Piece::new(format!("\\text{{{words}}}"))],
        Phrase::Math(line) => breaker.pieces(&line.left).into_iter().chain(right_side(breaker, line)).collect(),
    }
}

fn filled(pieces: Vec<Piece>, room: f64, indent: &str) -> Vec<String> {
    let (mut rows, mut used): (Vec<String>, f64) = (Vec::new(), 0.0);
    for Piece { text, is_factor } in pieces {
        let own = width(&text) + 0.1;
        match rows.last_mut() {
            Some(row) if used + own <= room => {
                *row += &format!(" {text}");
                used += own;
            }
            last => {
                let start = if last.is_none() {
                    ""
                } else if is_factor {
                    "\\quad \\times "
                } else {
                    "\\quad "
                };
                rows.push(format!("{indent}{start}{text}"));
                used = width(indent) + width(start) + own;
            }
        }
    }
    rows
}

pub fn document(body: &str) -> String {
    let foreign: BTreeSet<char> = body.chars().filter(|letter| !letter.is_ascii()).collect();
    let declared = |&letter: &char| {
        format!("  \\DeclareUnicodeCharacter{{{:04X}}}{{\\text{{{}}}}}\n", u32::from(letter), in_ascii(letter))
    };
    let letters = match foreign.iter().map(declared).collect::<String>() {
        none if none.is_empty() => none,
        some => format!("\\ifdefined\\DeclareUnicodeCharacter\n{some}\\fi\n"),
    };
    format!("{PREAMBLE}{letters}\\begin{{document}}\n\n{body}\n\\end{{document}}\n")
}

/// A letter that TeX's own fonts lack is shown by its number.
fn in_ascii(letter: char) -> String {
    let parts: Vec<char> = letter.nfd().collect();
    let accent = ACCENTS.iter().find(|accent| parts.len() == 2 && parts[0].is_ascii() && accent.0 == parts[1]);
    match (accent, LETTERS.iter().find(|entry| entry.0 == letter)) {
        (Some((_, accent)), _) => format!("\\{accent}{{{}}}", parts[0]),
        (_, Some((_, command))) => (*command).into(),
        _ => format!("\\scriptsize[{:04X}]", u32::from(letter)),
    }
}
