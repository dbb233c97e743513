//! A derivation and verdicts, typeset as MathML.

use super::Host;
use crate::markup::{escaped, prose};
use lagrangian::text::symbol;
use lagrangian::{Claim, Derivation, ModelSlip, Slip, Verdicts};
use pulldown_latex::config::DisplayMode;
use pulldown_latex::{Parser, RenderConfig, Storage, push_mathml};

const MOST_LINES: usize = 150;
/// After a factor, the typesetter would put a space inside the power of `\sin^2`, which then reads as sin 2θ.
const POWERED: [&str; 9] = ["sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh"];

fn mathml(mut latex: String) -> String {
    for name in POWERED {
        latex = latex.replace(&format!("\\{name}^"), &format!("\\,\\mathrm{{{name}}}^"));
    }
    let config = RenderConfig { display_mode: DisplayMode::Block, ..RenderConfig::default() };
    let mut mathml = String::new();
    match push_mathml(&mut mathml, Parser::new(&latex, &Storage::new()), config) {
        Ok(()) => mathml,
        Err(_) => code(&latex),
    }
}

fn code(text: &str) -> String {
    format!("<code>{}</code>", escaped(text))
}

/// Each piece is a formula of its own, so that a narrow page can break the line between them.
fn formula(pieces: &[String], host: Host) -> String {
    // An empty operand keeps the space about the sign with which a piece begins.
    let typeset = |(k, piece): (usize, &String)| mathml(if k == 0 { piece.clone() } else { format!("{{}} {piece}") });
    let html: String = pieces.iter().enumerate().map(typeset).collect();
    format!("<div class=\"{}\">{html}</div>\n", host.class("formula"))
}

/// One that was not read is shown as it is `written`.
pub fn equation(latex: &[String], written: &str, host: Host) -> String {
    if latex.is_empty() { format!("<p>{}</p>", code(written)) } else { formula(latex, host) }
}

pub fn derivation(derivation: &Derivation, host: Host) -> String {
    let mut html = String::new();
    for section in derivation.sections() {
        html += &host.heading(&escaped(&section.title));
        html.extend(section.lines.iter().take(MOST_LINES).map(|line| formula(&line.latex, host)));
        let left_out = section.lines.len().saturating_sub(MOST_LINES);
        if left_out > 0 {
            let whole = match host {
                Host::Report => "<code>lagrange derive --steps</code> prints",
                Host::Notebook => "the derivation has as text",
            };
            html += &(host.note(&format!("And {left_out} more, which {whole}.")) + "\n");
        }
    }
    if !derivation.cyclic.is_empty() {
        let names: Vec<String> = derivation.cyclic.iter().map(|name| symbol(name)).collect();
        html += &format!("{}<p>{}</p>\n", host.heading("Cyclic coordinates"), escaped(&names.join(", ")));
    }
    html
}

pub fn verdicts(verdicts: &Verdicts, host: Host) -> String {
    let claims = verdicts.claims.iter().map(|each| claim(each, host));
    claims.chain(verdicts.model_slips.iter().map(|each| model_slip(each, host))).collect()
}

pub fn claim(claim: &Claim, host: Host) -> String {
    let verdict = claim.verdict.to_string();
    let word = format!("<strong class=\"{}\">{verdict}</strong>", host.class(&verdict));
    let parts = [
        claim.scope.as_deref().map(code),
        Some(equation(&claim.latex, &claim.read, host)),
        Some(host.note(&format!("{word} line {}: {}", claim.line, prose(&claim.remark)))),
        claim.verdict.slip().map(slip),
        claim.note.as_ref().map(|note| host.note(&format!("Note: {}.", prose(note)))),
    ];
    let html: String = parts.into_iter().flatten().collect();
    format!("<div class=\"{} {}-claim\">{html}</div>\n", host.class("claim"), host.class(&verdict))
}

fn slip(slip: &Slip) -> String {
    format!(
        "<p>In <mark>{}</mark>, {}. This holds: {}</p>",
        escaped(&slip.written),
        escaped(&slip.hint),
        code(&slip.fix)
    )
}

pub fn model_slip(found: &ModelSlip, host: Host) -> String {
    let fix = code(&found.slip.fix);
    let words = format!(
        "The slip may be in the model, on line {}: {} of these claims hold with {fix}.",
        found.line,
        found.mends.len()
    );
    host.paragraph("wrong", &words) + "\n"
}
