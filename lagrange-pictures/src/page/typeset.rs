//! A derivation and verdicts, typeset as MathML.

use super::Host;
use crate::markup::{escaped, prose};
use lagrangian::text::symbol;
use lagrangian::{Claim, Derivation, Formula, ModelSlip, Refutation, Verdict, Verdicts};
use pulldown_latex::config::DisplayMode;
use pulldown_latex::{Parser, RenderConfig, Storage, push_mathml};

const MOST_LINES: usize = 150;
/// After a factor, the typesetter would put a space inside the power of `\sin^2`, which then reads as sin 2θ.
const POWERED: [&str; 9] = ["sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh"];

fn mathml(mut latex: String) -> String {
    for name in POWERED {
        latex = latex.replace(&format!("\\{name}^"), &format!("\\,\\mathrm{{{name}}}^"));
    }
    // A browser would make this as wide as it is high.
    latex = latex.replace("\\big/", "/");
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
fn formula(pieces: &[String], classes: &str) -> String {
    // An empty operand keeps the space about the sign with which a piece begins.
    let typeset = |(k, piece): (usize, &String)| mathml(if k == 0 { piece.clone() } else { format!("{{}} {piece}") });
    let html: String = pieces.iter().enumerate().map(typeset).collect();
    format!("<div class=\"{classes}\">{html}</div>\n")
}

/// The page shows the form that fits its width.
fn in_both_widths(line: &Formula, host: Host) -> String {
    let class = host.class("formula");
    if line.latex == line.narrow_latex {
        return formula(&line.latex, &class);
    }
    let form = |pieces: &[String], width: &str| formula(pieces, &format!("{class} {}", host.class(width)));
    form(&line.latex, "wide") + &form(&line.narrow_latex, "narrow")
}

/// One that was not read is shown as it is `written`.
pub fn equation(latex: &[String], written: &str, host: Host) -> String {
    if latex.is_empty() { format!("<p>{}</p>", code(written)) } else { formula(latex, &host.class("formula")) }
}

pub fn derivation(derivation: &Derivation, host: Host) -> String {
    let mut html = String::new();
    for section in derivation.sections() {
        html += &host.heading(&escaped(&section.title));
        html.extend(section.lines.iter().take(MOST_LINES).map(|line| in_both_widths(line, host)));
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
    let indices: String = claim.indices.iter().map(|index| format!(", for {index}")).collect();
    let place = escaped(&format!("{}, line {}{indices}", claim.file, claim.line));
    let refutation = if let Verdict::Wrong(refutation) = &claim.verdict { Some(refutation) } else { None };
    let parts = [
        claim.scope.as_deref().map(code),
        Some(equation(&claim.latex, &claim.read, host)),
        Some(host.note(&format!("{word} {place}: {}", prose(&claim.remark)))),
        refutation.map(|refutation| fault(claim, refutation, host)),
        claim.note.as_ref().map(|note| host.note(&format!("Note: {}.", prose(note)))),
    ];
    let html: String = parts.into_iter().flatten().collect();
    format!("<div class=\"{} {}-claim\">{html}</div>\n", host.class("claim"), host.class(&verdict))
}

/// The place as it is written, and the mend or else the difference.
fn fault(claim: &Claim, refutation: &Refutation, host: Host) -> String {
    let marked = claim.marked.iter().map(|parts| {
        let [before, fault, after] = parts.each_ref().map(|part| escaped(part));
        format!("<p><code>{before}<mark>{fault}</mark>{after}</code></p>")
    });
    let link =
        if refutation.link > 1 { format!("Link {} is the first that fails. ", refutation.link) } else { String::new() };
    let cause = match &refutation.slip {
        Some(slip) => {
            format!(
                "<p>{link}Where it is marked, {}. This holds:</p>{}",
                prose(&slip.hint),
                equation(&slip.latex, &slip.fix, host)
            )
        }
        None if refutation.difference.is_empty() => String::new(),
        None => format!("<p>{link}Left minus right is {}.</p>", code(&refutation.difference)),
    };
    marked.chain([cause]).collect()
}

/// As `3 proved, 1 wrong`.
pub fn counts(verdicts: &Verdicts) -> String {
    let counts = verdicts.counts().into_iter().zip(Verdict::NAMES).filter(|count| count.0 > 0);
    counts.map(|(count, word)| format!("{count} {word}")).collect::<Vec<_>>().join(", ")
}

pub fn model_slip(found: &ModelSlip, host: Host) -> String {
    let fix = code(&found.slip.fix);
    let words = format!(
        "The slip may be in the model, on line {} of {}: {} of these claims hold with {fix}.",
        found.line,
        escaped(&found.file),
        found.mends.len()
    );
    host.paragraph("wrong", &words) + "\n"
}
