//! The worked derivation and the verdicts, typeset as MathML.

use crate::commands::check::{remark, verdict_name};
use crate::pictures::{escaped, symbol};
use lagrange_sym::claims::Outcome;
use lagrange_sym::printing::Detail;
use lagrange_sym::printing::{Line, Notation, Part};
use lagrangian::Model;
use pulldown_latex::config::DisplayMode;
use pulldown_latex::{Parser, RenderConfig, Storage, push_mathml};

const MOST_LINES: usize = 150;

/// Each piece is a formula of its own, so that a narrow page can break the line between them.
fn formula(pieces: impl IntoIterator<Item = String>) -> String {
    let typeset = |(k, piece): (usize, String)| {
        // After a factor, the typesetter would put a space inside the power of `\sin^2`, which then reads as sin 2θ.
        let piece = ["sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh"]
            .iter()
            .fold(piece, |piece, name| piece.replace(&format!("\\{name}^"), &format!("\\,\\mathrm{{{name}}}^")));
        let (latex, mut mathml, storage) =
            (if k == 0 { piece } else { format!("{{}} {piece}") }, String::new(), Storage::new());
        let config = RenderConfig { display_mode: DisplayMode::Block, ..RenderConfig::default() };
        push_mathml(&mut mathml, Parser::new(&latex, &storage), config)
            .map_or_else(|_| format!("<code>{}</code>", escaped(&latex)), |()| mathml)
    };
    format!("<div class=\"formula\">{}</div>\n", pieces.into_iter().enumerate().map(typeset).collect::<String>())
}

/// A message, with what it has in backticks as code.
pub fn prose(message: &str) -> String {
    let part =
        |(k, part): (usize, &str)| if k % 2 == 1 { format!("<code>{}</code>", escaped(part)) } else { escaped(part) };
    message.split('`').enumerate().map(part).collect()
}

/// The verdicts, and the derivation.
pub fn write(model: &Model) -> (String, String) {
    let (report, compiler) = (model.verdicts(), model.compiler());
    let (sheet, mut html) = (compiler.worked(Detail::Steps), String::from("<h2>Derivation</h2>\n"));
    for (title, lines) in sheet.sections() {
        html += &format!("<h3>{title}</h3>\n");
        html.extend(lines.iter().take(MOST_LINES).map(|line| formula(line.rows(Notation::Latex, 0))));
        if lines.len() > MOST_LINES {
            html += &format!(
                "<p class=\"note\">And {} more, which <code>lagrange derive --steps</code> prints.</p>\n",
                lines.len() - MOST_LINES
            );
        }
    }
    if !sheet.cyclic.is_empty() {
        html += &format!(
            "<h3>Cyclic coordinates</h3>\n<p>{}</p>\n",
            escaped(&sheet.cyclic.iter().map(|name| symbol(name)).collect::<Vec<_>>().join(", "))
        );
    }
    let (sources, claims) = (compiler.sources(), &compiler.equations().mechanism.claims);
    let (derivation, mut html) = (html, String::from(if claims.is_empty() { "" } else { "<h2>Claims</h2>\n" }));
    for (claim, outcome) in
        claims.iter().zip(&report.outcomes).filter_map(|(claim, outcome)| Some((claim, outcome.as_ref()?)))
    {
        let (chain, verdict) = (&claim.chain, verdict_name(outcome));
        let link = |k: usize| Line {
            part: Part::Equations,
            left: chain.sides[k].clone(),
            right: Some((chain.comparisons[k], chain.sides[k + 1].clone())),
        };
        let pieces = (0..chain.comparisons.len()).flat_map(|k| {
            link(k).rows(Notation::Latex, 0).into_iter().skip(if k == 0 {
                0
            } else {
                Notation::Latex.terms(&chain.sides[k]).len()
            })
        });
        let head = sources.text(lagrange_sym::Span { end: chain.span.start.max(claim.span.start), ..claim.span });
        let scope = head
            .trim_start_matches("expect")
            .rsplit_once(':')
            .map_or(String::new(), |(scope, _)| format!("<code>{}</code>", escaped(scope.trim())));
        let mended = match outcome {
            Outcome::Wrong(refutation) => refutation.slip.as_ref().map(|slip| {
                format!(
                    "<p>In <mark>{}</mark>, {}. This holds: <code>{}</code></p>",
                    escaped(sources.text(slip.span)),
                    escaped(&slip.hint),
                    escaped(&slip.fix)
                )
            }),
            _ => None,
        };
        let note = outcome.note();
        let note = note.map_or(String::new(), |note| format!("<p class=\"note\">Note: {}.</p>", prose(note)));
        let (line, remark) = (sources.place(claim.span).line, prose(&remark(claim, outcome)));
        let caption =
            format!("<p class=\"note\"><strong class=\"{verdict}\">{verdict}</strong> line {line}: {remark}</p>");
        html += &format!(
            "<div class=\"claim {verdict}-claim\">{scope}{}{caption}{}{note}</div>\n",
            formula(pieces),
            mended.unwrap_or_default()
        );
    }
    if let Some(culprit) = &report.culprit {
        html += &format!(
            "<p class=\"wrong\">The slip may be in the model: {} of these claims hold with <code>{}</code>.</p>\n",
            culprit.mends.len(),
            escaped(&culprit.slip.fix)
        );
    }
    (html, derivation)
}
