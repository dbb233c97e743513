use crate::answer::{Answer, aligned, say_error, warn};
use crate::options::Changes;
use lagrange_sym::claims::{Culprit, Needs, Outcome, Refutation};
use lagrange_sym::mechanism::Claim;
use lagrange_sym::{Sources, Span};
use lagrange_tape::short;
use lagrangian::{Error, Model};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// Check each `expect` of a derivation, and show where one goes wrong
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lagrange check -e 'T = m/2*dot(x)^2, V = k/2*x^2, expect ddot(x) = -k*x'")]
pub struct Check {
    /// Model files, - for standard input, or names of built-in examples
    #[arg(value_name = "MODEL", required_unless_present = "text", conflicts_with = "text")]
    models: Vec<PathBuf>,
    /// Print each claim as it was read
    #[arg(long)]
    show: bool,
    #[command(flatten)]
    changes: Changes,
}

const VERDICTS: [&str; 4] = ["proved", "agrees", "wrong", "undecided"];

pub fn verdict_name(outcome: &Outcome) -> &'static str {
    match outcome {
        Outcome::Proved(_) => VERDICTS[0],
        Outcome::Agrees { .. } => VERDICTS[1],
        Outcome::Wrong(_) => VERDICTS[2],
        Outcome::Undecided(_) => VERDICTS[3],
    }
}

/// What follows the verdict of a claim that is not wrong.
pub fn remark(claim: &Claim, outcome: &Outcome) -> String {
    let needs =
        |needs: &Needs| ["needs nothing", "needs the constraints", "needs the equations of motion"][*needs as usize];
    match outcome {
        Outcome::Proved(level) => needs(level).into(),
        Outcome::Agrees { order: Some(order), .. } => {
            format!("to {} order; higher orders are not compared", if *order == 1 { "first" } else { "second" })
        }
        Outcome::Agrees { needs: level, points, gap, .. } => {
            let at_defaults = claim.scope.is_one_motion() || claim.links.iter().any(|link| link.rounding.is_some());
            let values = if at_defaults { "for these parameters' values only, " } else { "" };
            format!(
                "{}; {values}{points} point{}, largest gap {}",
                needs(level),
                if *points == 1 { "" } else { "s" },
                short(*gap, 1)
            )
        }
        Outcome::Undecided(reason) => reason.clone(),
        Outcome::Wrong(refutation) => refutation.example(),
    }
}

/// The source line with the span marked, and words after the marks.
fn marked(sources: &Sources, span: Span, words: &str) -> String {
    let place = sources.place(span);
    format!("   {}\n   {} {words}", place.text, place.marks()).trim_end().to_owned() + "\n"
}

fn refutation_text(refutation: &Refutation, sources: &Sources, links: usize) -> String {
    let link = if links > 1 { format!("link {} is the first that fails", refutation.link + 1) } else { String::new() };
    let shown = match &refutation.slip {
        Some(slip) => marked(sources, slip.span, &slip.hint) + &format!("   this holds: {}\n", slip.fix),
        None => {
            marked(sources, refutation.span, &link) + &format!("   left minus right is {}\n", refutation.difference)
        }
    };
    format!("{shown}   {}\n", refutation.example())
}

fn claim_json(outcome: &Outcome, file: &str, line: usize) -> Value {
    let needs = |needs: &Needs| ["nothing", "constraints", "motion"][*needs as usize];
    let details = match outcome {
        Outcome::Proved(level) => json!({ "needs": needs(level) }),
        Outcome::Agrees { needs: level, points, gap, .. } => {
            json!({ "needs": needs(level), "points": points, "gap": gap })
        }
        Outcome::Undecided(reason) => json!({ "reason": reason }),
        Outcome::Wrong(refutation) => {
            let Refutation { link, difference, counterexample, left, right, .. } = &**refutation;
            let example: Value = counterexample.iter().cloned().collect();
            json!({ "link": link + 1, "difference": difference, "counterexample": example, "left": left, "right": right })
        }
    };
    let mut claim = json!({ "file": file, "line": line, "verdict": verdict_name(outcome) });
    details.as_object().into_iter().flatten().for_each(|(key, value)| claim[key] = value.clone());
    outcome.note().iter().for_each(|note| claim["note"] = json!(note));
    if let Outcome::Wrong(refutation) = outcome {
        refutation.slip.iter().for_each(|slip| (claim["hint"], claim["fix"]) = (json!(slip.hint), json!(slip.fix)));
    }
    claim
}

#[derive(Default)]
struct Findings {
    claims: Vec<Value>,
    model_slips: Vec<Value>,
    text: String,
}

impl Findings {
    /// Gives how many claims have each verdict.
    fn add(&mut self, model: &Model, show: bool) -> [usize; 4] {
        let (report, compiler) = (model.verdicts(), model.compiler());
        let (sources, claims, mut counts) = (compiler.sources(), &compiler.equations().mechanism.claims, [0; 4]);
        for (claim, outcome) in
            claims.iter().zip(&report.outcomes).filter_map(|(claim, outcome)| Some((claim, outcome.as_ref()?)))
        {
            let (place, verdict) = (sources.place(claim.span), verdict_name(outcome));
            counts.iter_mut().zip(VERDICTS).for_each(|(count, name)| *count += usize::from(name == verdict));
            let (mut entry, mut read) = (claim_json(outcome, &place.file, place.line), String::new());
            if show {
                let text = compiler.equations().reading.claim_text(claim);
                read = format!("   read as: {text}\n");
                entry["read"] = json!(text);
            }
            self.claims.push(entry);
            let heading = format!("{verdict}: {}:{}", place.file, place.line);
            self.text += &match outcome {
                Outcome::Wrong(refutation) => {
                    format!("{heading}\n{read}{}", refutation_text(refutation, sources, claim.links.len()))
                }
                Outcome::Undecided(reason) => format!("{heading}\n{read}   {}\n   {reason}\n", place.text),
                _ => format!("{heading}  ({})\n{read}", remark(claim, outcome)),
            };
            self.text.extend(outcome.note().map(|note| format!("   note: {note}\n")));
        }
        if let Some(Culprit { slip, mends }) = &report.culprit {
            let (place, lines) = (
                sources.place(slip.span),
                mends.iter().map(|&k| sources.place(claims[k].span).line).collect::<Vec<_>>(),
            );
            let listed = lines.chunk_by(usize::eq).map(|same| same[0].to_string()).collect::<Vec<_>>();
            let listed = format!("line{} {}", if listed.len() > 1 { "s" } else { "" }, listed.join(", "));
            self.text += &format!(
                "\nthe slip may be in the model: {}:{}\n{}",
                place.file,
                place.line,
                marked(sources, slip.span, &slip.hint)
            );
            self.text += &format!("   with {}, the claims on {listed} hold, and none breaks\n", slip.fix);
            self.model_slips.push(
                json!({ "file": place.file, "line": place.line, "hint": slip.hint, "fix": slip.fix, "mends": lines }),
            );
        }
        if claims.is_empty() {
            warn(format_args!("{} has no claims; write one as `expect A = B`", sources.files[0].name));
        }
        counts
    }
}

impl Check {
    pub fn run(self) -> Result<Answer, Error> {
        let paths: Vec<Option<&Path>> =
            if self.models.is_empty() { vec![None] } else { self.models.iter().map(|path| Some(&**path)).collect() };
        let (mut findings, mut last_error, mut confirmed) = (Findings::default(), None, true);
        let mut table = vec![[""].iter().chain(&VERDICTS).map(|word| word.to_string()).collect::<Vec<_>>()];
        for path in paths {
            let name = path.map_or("-e".into(), |path| path.display().to_string());
            match self.changes.load(path, &[]) {
                Ok(model) => {
                    let counts = findings.add(&model, self.show);
                    confirmed &= counts[2] + counts[3] == 0;
                    table.push([name].into_iter().chain(counts.map(|count| count.to_string())).collect());
                }
                // One file that cannot be read must not keep the others from being checked.
                Err(error) => {
                    last_error.replace(error).iter().for_each(say_error);
                    table.push([&name, "", "", "", "", "not read"].map(String::from).into());
                }
            }
        }
        let Findings { claims, model_slips, text } = findings;
        let text = if table.len() == 2 && last_error.is_some() {
            String::new()
        } else {
            format!("{text}\n{}", aligned(&table))
        };
        let mut answer =
            Answer::new(json!({ "claims": claims, "model_slips": model_slips }), text).with_error(last_error);
        answer.confirmed = confirmed;
        Ok(answer)
    }
}
