//! Checks a model's claims, and words what is found.

use crate::model::instantiate;
use crate::results::NARROW;
use crate::text::short;
use crate::{
    Claim, Definition, Error, ErrorKind, Location, Model, ModelSlip, Needs, Refutation, Rewrite, Slip, Verdict,
    Verdicts,
};
use lagrange_core::check_motion_claims;
use lagrange_sym::claims::{self, Culprit, Outcome, Report};
use lagrange_sym::compiling::SharedCompiler;
use lagrange_sym::printing::{Line, Notation, Part, Phrase, Row, Stated, Writer, stated};
use lagrange_sym::syntax::ast::{Chain, Expr};
use lagrange_sym::{Equations, Sources, Span, mechanism};
use lagrange_tape::{Evidence, Place};
use unicode_width::UnicodeWidthChar;

impl Model {
    /// Judges every `expect`. For other claims than the model's own, see [`with_claims`](Model::with_claims).
    ///
    /// ```
    /// let spring: lagrangian::Model = "T = m/2*dot(x)^2, V = k/2*x^2, expect ddot(x) = -k*x".parse()?;
    /// let verdicts = spring.check();
    /// assert!(!verdicts.all_hold());
    /// assert_eq!(verdicts.claims[0].verdict.slip().unwrap().fix, "ddot(x) = -k*x/m");
    /// # Ok::<(), lagrangian::Error>(())
    /// ```
    pub fn check(&self) -> Verdicts {
        self.worded(self.report())
    }

    /// The same, and tells `progress` the share that is done after each claim. An error of it ends the check.
    pub fn check_with(&self, progress: impl FnMut(f64) -> Result<(), Error>) -> Result<Verdicts, Error> {
        let integrate = |equations: &Equations| self.motion_evidence(equations);
        Ok(self.worded(claims::check_with(self.compiler().equations(), Some(&integrate), progress)?))
    }

    /// Checks every `expect`. The first claim that is not confirmed is the error, with its slip and a counterexample.
    pub fn check_claims(&self) -> Result<(), Error> {
        match self.report().first_problem(&self.compiler().equations().mechanism) {
            Some((span, message)) => {
                Err(Error::new(ErrorKind::Unconfirmed, message).at(&self.compiler().sources().place(span)))
            }
            None => Ok(()),
        }
    }

    /// Its statements as they were read, with those that it includes, but without claims and drawings.
    pub fn definitions(&self) -> Vec<Definition> {
        let (syntax, sources) = (&self.compiler().equations().reading.syntax, self.compiler().sources());
        let writer = Notation::Latex.by(syntax.names.independent.as_deref());
        stated(&syntax.statements, &syntax.names).into_iter().map(|own| definition(own, sources, writer)).collect()
    }

    fn report(&self) -> Report {
        claims::check(self.compiler().equations(), Some(&|equations| self.motion_evidence(equations)))
    }

    fn motion_evidence(&self, equations: &Equations) -> Vec<Evidence> {
        motion_evidence(equations, self.compiler().sources(), self.has_jit())
    }

    fn worded(&self, report: Report) -> Verdicts {
        let (equations, sources) = (self.compiler().equations(), self.compiler().sources());
        let (written, outcomes) = (&equations.mechanism.claims, report.outcomes.iter().flatten());
        let nothing = || format!("{} has no claims; write one as `expect A = B`", sources.files[0].name);
        Verdicts {
            claims: written
                .iter()
                .zip(outcomes)
                .map(|(own, outcome)| claim(equations, sources, own, outcome))
                .collect(),
            definitions: Vec::new(),
            model_slips: report.culprit.iter().map(|culprit| model_slip(equations, sources, culprit)).collect(),
            warnings: written.is_empty().then(nothing).into_iter().collect(),
        }
    }
}

pub(crate) fn motion_evidence(equations: &Equations, sources: &Sources, jit: bool) -> Vec<Evidence> {
    check_motion_claims(&instantiate(&SharedCompiler::new(equations.clone(), sources.clone()), jit))
}

pub(crate) fn definition(Stated { words, chain }: Stated, sources: &Sources, writer: Writer) -> Definition {
    let (place, read) = (sources.place(chain.span), writer.plain().chain(&chain));
    Definition { file: place.file, line: place.line, read, words, latex: chain_latex(&chain, writer) }
}

pub(crate) fn claim(equations: &Equations, sources: &Sources, claim: &mechanism::Claim, outcome: &Outcome) -> Claim {
    let (place, writer) = (sources.place(claim.span), Notation::Latex.by(equations.mechanism.independent.as_deref()));
    let fault = match outcome {
        Outcome::Wrong(wrong) => Some(sources.place(wrong.slip.as_ref().map_or(wrong.span, |slip| slip.span))),
        _ => None,
    };
    Claim {
        file: place.file,
        line: place.line,
        verdict: verdict(outcome, sources, writer),
        indices: claim.indices.iter().map(|(name, index)| format!("{name} = {index}")).collect(),
        marked: fault.as_ref().map(in_parts),
        fault: fault.as_ref().map(Location::from),
        note: outcome.note().map(String::from),
        read: equations.reading.claim_text(claim),
        remark: remark(claim, outcome),
        scope: scope(claim, sources),
        latex: latex(claim, writer),
        excerpt: excerpt(claim, outcome, sources),
    }
}

pub(crate) fn model_slip(equations: &Equations, sources: &Sources, culprit: &Culprit) -> ModelSlip {
    let place = sources.place(culprit.slip.span);
    ModelSlip {
        file: place.file,
        line: place.line,
        slip: slip(&culprit.slip, sources, Notation::Latex.by(equations.mechanism.independent.as_deref())),
        mends: culprit.mends.iter().map(|&k| sources.place(equations.mechanism.claims[k].span).line).collect(),
        excerpt: marked(sources, culprit.slip.span, &culprit.slip.hint),
    }
}

fn verdict(outcome: &Outcome, sources: &Sources, writer: Writer) -> Verdict {
    let needs = |needs: claims::Needs| match needs {
        claims::Needs::Nothing => Needs::Nothing,
        claims::Needs::Constraints => Needs::Constraints,
        claims::Needs::Motion => Needs::Motion,
    };
    match *outcome {
        Outcome::Proved(level) => Verdict::Proved { needs: needs(level) },
        Outcome::Agrees { needs: level, points, gap, .. } => Verdict::Agrees { needs: needs(level), points, gap },
        Outcome::Undecided(ref reason) => Verdict::Undecided { reason: reason.clone() },
        Outcome::Wrong(ref refutation) => Verdict::Wrong(Box::new(Refutation {
            link: refutation.link + 1,
            difference: refutation.difference.clone(),
            counterexample: refutation.counterexample.iter().cloned().collect(),
            left: refutation.left,
            right: refutation.right,
            slip: refutation.slip.as_ref().map(|found| slip(found, sources, writer)),
        })),
    }
}

fn slip(slip: &claims::Slip, sources: &Sources, writer: Writer) -> Slip {
    let latex = slip.chain.iter().flat_map(|chain| chain_latex(chain, writer)).collect();
    let rewrite = |part: &Expr| Rewrite {
        bytes: sources.written(part.span).range(),
        plain: writer.plain().write(part),
        latex: writer.write(part),
    };
    let rewrites = slip.mended_parts().iter().map(rewrite).collect();
    Slip {
        written: sources.as_written(slip.span).into(),
        hint: slip.hint.clone(),
        fix: slip.fix.clone(),
        latex,
        rewrites,
    }
}

fn in_parts(place: &Place) -> [String; 3] {
    let (mut parts, mut cells) = <([String; 3], usize)>::default();
    for letter in place.text.chars() {
        // A combining mark stays with its letter.
        cells += letter.width().unwrap_or(0);
        parts[usize::from(cells > place.indent) + usize::from(cells > place.indent + place.width)].push(letter);
    }
    parts
}

fn remark(claim: &mechanism::Claim, outcome: &Outcome) -> String {
    let needs = |needs: &claims::Needs| match needs {
        claims::Needs::Nothing => "needs nothing",
        claims::Needs::Constraints => "needs the constraints",
        claims::Needs::Motion => "needs the equations of motion",
    };
    match outcome {
        Outcome::Proved(level) => needs(level).into(),
        Outcome::Agrees { order: Some(order), .. } => {
            let order = match order {
                1 => "first order".into(),
                2 => "second order".into(),
                _ => format!("order {order}"),
            };
            format!("to {order}; higher orders are not compared")
        }
        Outcome::Agrees { needs: level, points, gap, .. } => {
            let at_defaults = claim.scope.is_one_motion() || claim.links.iter().any(|link| link.rounding.is_some());
            let values = if at_defaults { "for these parameters' values only, " } else { "" };
            let plural = if *points == 1 { "" } else { "s" };
            format!("{}; {values}{points} point{plural}, largest gap {}", needs(level), short(*gap, 1))
        }
        Outcome::Undecided(reason) => reason.clone(),
        Outcome::Wrong(refutation) => refutation.example(),
    }
}

fn scope(claim: &mechanism::Claim, sources: &Sources) -> Option<String> {
    let head = sources.text(Span { end: claim.chain.span.start.max(claim.span.start), ..claim.span });
    head.trim_start_matches("expect").rsplit_once(':').map(|(scope, _)| scope.trim().into())
}

fn latex(claim: &mechanism::Claim, writer: Writer) -> Vec<String> {
    let mut pieces: Vec<String> = Vec::new();
    for chain in claim.equations() {
        pieces.last_mut().into_iter().for_each(|last| *last += ", \\quad");
        pieces.extend(chain_latex(&chain, writer));
    }
    pieces
}

fn chain_latex(chain: &Chain, writer: Writer) -> Vec<String> {
    if let [values] = &chain.sides[..] {
        let line = Line { part: Part::Equations, left: values.clone(), right: None };
        return Row::of(vec![Phrase::Math(line)]).pieces(writer, NARROW);
    }
    let link = |(k, &comparison)| {
        let [left, right] = [k, k + 1].map(|side: usize| chain.sides[side].clone());
        let pieces = |right| {
            Row::of(vec![Phrase::Math(Line { part: Part::Equations, left: left.clone(), right })])
                .pieces(writer, NARROW)
        };
        pieces(Some((comparison, right))).into_iter().skip(if k == 0 { 0 } else { pieces(None).len() })
    };
    chain.comparisons.iter().enumerate().flat_map(link).collect()
}

/// The source line with the span marked, and words after the marks.
pub(crate) fn marked(sources: &Sources, span: Span, words: &str) -> String {
    let place = sources.place(span);
    format!("   {}\n   {} {words}", place.text, place.marks()).trim_end().to_owned() + "\n"
}

fn excerpt(claim: &mechanism::Claim, outcome: &Outcome, sources: &Sources) -> String {
    match outcome {
        Outcome::Wrong(refutation) => match &refutation.slip {
            Some(slip) => marked(sources, slip.span, &slip.hint) + &format!("   this holds: {}\n", slip.fix),
            None if claim.links.is_empty() && refutation.finding.is_some() => marked(sources, refutation.span, ""),
            None => {
                let link =
                    (claim.links.len() > 1).then(|| format!("link {} is the first that fails", refutation.link + 1));
                marked(sources, refutation.span, &link.unwrap_or_default())
                    + &format!("   left minus right is {}\n", refutation.difference)
            }
        },
        Outcome::Undecided(_) => format!("   {}\n", sources.place(claim.span).text),
        _ => String::new(),
    }
}
