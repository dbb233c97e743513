//! Looks for the one slip that explains a wrong link. Edits are made in stages, the cheapest to find first, and are
//! tried in the order of their cost. Each is sieved in `f64`, and only one that then holds and makes sense is offered.

use super::derivation::Derivation;
use super::edits::{self, Edit, Rank};
use super::line::{Line, Points};
use super::missing::{Finder, Side};
use super::pieces::Pieces;
use super::sense::{self, Standing};
use super::tree::{Site, factors, is_subject, sites, size, terms};
use super::vocabulary::Vocabulary;
use super::wanted;
use super::witness::Witness;
use crate::builtin::{Function, Name};
use crate::claims::{Needs, Slip};
use crate::mechanism::Scope;
use crate::syntax::Notation;
use crate::syntax::ast::{Expr, Kind, sum};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// A side that only names what is being worked out, such as `ddot(x)`, is the last place for most slips.
const IN_SUBJECT: u32 = 25;
/// So a slip that had made it something else is more likely.
const TO_SUBJECT: u32 = 8;
/// An edit of a side that the link before has confirmed would break that link.
const IN_CONFIRMED: u32 = 60;
/// What it costs that a mend needs the constraints, or that it is an identity set equal to 0. Either is true too easily.
const LEANING: u32 = 28;
/// The most edits of one line that are judged in full.
const MOST_JUDGED: usize = 6;
/// A dearer edit waits for what the later stages find.
const PLAUSIBLE: u32 = 100;

pub struct Mend {
    pub slip: Slip,
    pub cost: u32,
}

struct Candidate {
    side: usize,
    edit: Edit,
    /// Whether it has passed the sieve, and waits again at a higher cost.
    is_deferred: bool,
}

/// The cheapest comes first; among equals the last in the line, and then the first that was made.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    cost: u32,
    place: Reverse<(usize, u32)>,
    number: usize,
}

struct Search<'a, 'b> {
    line: &'a mut Line<'b>,
    vocabulary: &'a Vocabulary,
    witness: Option<Witness>,
    waiting: BTreeMap<Turn, Candidate>,
    made: usize,
    judged: usize,
    /// No dearer mend is wanted.
    below: u32,
}

pub fn find(
    line: &mut Line,
    derivation: &mut Option<Derivation>,
    witness: Option<Witness>,
    below: u32,
) -> Option<Mend> {
    if line.link.rounding.is_some() {
        return digits(line);
    }
    let (is_conserved, vocabulary) = (line.written[1].is(Name::Const), &Vocabulary::of_line(line));
    let sites: Vec<Vec<Site>> = line.written[..if is_conserved { 1 } else { 2 }].iter().map(sites).collect();
    let mut search = Search { line, vocabulary, witness, waiting: BTreeMap::new(), made: 0, judged: 0, below };
    for (side, site) in sites.iter().enumerate().flat_map(|(side, sites)| sites.iter().map(move |site| (side, site))) {
        search.line.spend(vocabulary.names.len() / 8)?;
        search.offer(side, edits::structural(site, vocabulary));
        search.offer(side, edits::of_coefficient(site, vocabulary));
        search.offer(side, edits::of_brackets(site, vocabulary).into_iter().collect());
    }
    if let Some(mend) = search.best(Rank::Number as u32) {
        return Some(mend);
    }

    let mut sides = Vec::new();
    for (index, sites) in sites.iter().enumerate() {
        sides.push(Side { index, sites, wanted: wanted::of_parts(search.line, index, sites) });
    }
    let mut pieces = Pieces::gather(search.line);
    let found = search.stage(&sides, &pieces, Rank::MissingTerm as u32, |finder, site| finder.single_factors(site));
    if found.is_some() {
        return found;
    }

    let fit = pieces.fit(search.line);
    let found = search
        .stage(&sides, &pieces, PLAUSIBLE, |finder, site| {
            let guesses = if site.in_function { Vec::new() } else { finder.guessed(site) };
            [guesses, finder.fitted(site, &fit)].concat()
        })
        .or_else(|| {
            let guesses =
                |finder: &mut Finder, site: &Site| if site.in_function { finder.guessed(site) } else { Vec::new() };
            search.stage(&sides, &pieces, PLAUSIBLE, guesses)
        });
    if found.is_some() || !search.is_open() {
        return found;
    }

    let derivation = derivation.get_or_insert_with(|| Derivation::new(search.line));
    derivation.sides.iter().for_each(|side| pieces.add_parts(search.line, side, 3));
    let (fit, shapes) = (pieces.fit(search.line), derivation.shapes(&pieces, vocabulary));
    search
        .stage(&sides, &pieces, PLAUSIBLE, |finder, site| {
            let is_stored = (is_conserved || site.in_derivative) && !site.in_function;
            let within = if is_stored { finder.within_derivative(site, &fit, &shapes) } else { Vec::new() };
            [finder.single_factors(site), finder.fitted(site, &fit), within].concat()
        })
        .or_else(|| search.best(2 * PLAUSIBLE))
        .or_else(|| search.stage(&sides, &pieces, u32::MAX, |finder, site| finder.derived(site, derivation)))
}

impl Search<'_, '_> {
    fn is_open(&self) -> bool {
        self.line.work_left() > 0 && self.judged < MOST_JUDGED && self.below > Rank::MissingTerm as u32
    }

    /// Makes further edits, and tries all that cost less than `below`.
    fn stage(
        &mut self,
        sides: &[Side],
        pieces: &Pieces,
        below: u32,
        make: impl Fn(&mut Finder, &Site) -> Vec<Edit>,
    ) -> Option<Mend> {
        // Half of the work is kept for trying them.
        let kept = self.line.work_left() / 2;
        let mut all: Vec<_> =
            sides.iter().rev().flat_map(|side| side.sites.iter().map(move |site| (side, site))).collect();
        all.sort_by_key(|(_, site)| site.path.len());
        for (side, site) in all {
            if self.line.work_left() > kept {
                let edits = make(&mut Finder { line: self.line, pieces, vocabulary: self.vocabulary, side }, site);
                self.offer(side.index, edits);
            }
        }
        self.best(below)
    }

    fn offer(&mut self, side: usize, edits: Vec<Edit>) {
        self.line.spend(edits.iter().map(|edit| size(&edit.new)).sum());
        for edit in edits {
            if let Some(cost) = self.cost_in_place(side, &edit) {
                let cost = cost + if side == 0 && self.line.is_continued { IN_CONFIRMED } else { 0 };
                self.wait(Candidate { side, edit: Edit { cost, ..edit }, is_deferred: false });
            }
        }
    }

    /// What an edit costs on this side of this line. `None` if it is out of the question.
    fn cost_in_place(&self, side: usize, edit: &Edit) -> Option<u32> {
        let (own, other) = (&self.line.written[side], &self.line.written[1 - side]);
        let in_subject = is_subject(own) && (side == 0 || !is_subject(other));
        Some(match edit.rank {
            // Without its subject, or with another, a line is about something else.
            Rank::ExtraTerm if in_subject && edit.path.is_empty() => return None,
            Rank::MissingFactor
                if in_subject
                    && edit.path.is_empty()
                    && factors(&edit.new).iter().any(|part| part.0 && self.vocabulary.varies(&part.1)) =>
            {
                return None;
            }
            Rank::OtherName if in_subject || other.is(Name::Const) => edit.cost + 2 * IN_SUBJECT,
            // Half of a conserved quantity may be another one.
            Rank::ExtraTerm if other.is(Name::Const) && terms(own).len() == 2 => edit.cost + 3 * IN_SUBJECT,
            // To first order a higher power wipes a term out, and it is plainer to drop it.
            Rank::ExtraTerm if matches!(self.line.claim.scope, Scope::Near(_)) && terms(own).len() > 1 => {
                Rank::Sign as u32 + 1
            }
            Rank::MissingTerm if in_subject && edit.path.is_empty() => edit.cost + IN_SUBJECT + 2,
            Rank::TotalDerivative | Rank::Dot | Rank::Index => edit.cost + u32::from(in_subject),
            _ if in_subject && (edit.path.is_empty() || !terms(other).is_empty()) => edit.cost + IN_SUBJECT,
            // `dot(E) = 0` is about a conserved quantity, which is more likely incomplete than not conserved.
            Rank::MissingTerm
                if terms(own).is_empty()
                    && other.rate_of().is_some_and(|inner| !self.vocabulary.is_coordinate(inner)) =>
            {
                edit.cost + IN_SUBJECT
            }
            _ if side == 0
                && edit.path.len() <= 1
                && size(own) <= 8
                && !is_subject(own)
                && is_subject(&edit.apply(own)) =>
            {
                edit.cost - TO_SUBJECT
            }
            _ => edit.cost,
        })
    }

    fn wait(&mut self, candidate: Candidate) {
        self.made += 1;
        let place = Reverse((candidate.side, candidate.edit.span.start));
        self.waiting.insert(Turn { cost: candidate.edit.cost, place, number: self.made }, candidate);
    }

    /// The first mend among the waiting edits that cost less than this.
    fn best(&mut self, below: u32) -> Option<Mend> {
        while self.judged < MOST_JUDGED && self.line.spend(0).is_some() {
            let next = self.waiting.first_entry().filter(|entry| entry.key().cost < below.min(self.below))?;
            let candidate = next.remove();
            if let Some(mend) = self.attempt(candidate) {
                return Some(mend);
            }
        }
        None
    }

    fn attempt(&mut self, Candidate { side, edit, is_deferred }: Candidate) -> Option<Mend> {
        let line = &mut *self.line;
        let link = line.variant(side, &edit.path, &edit.new).filter(|link| line.agrees(link, Points::Scoped))?;
        let claim = line.claim;
        let surcharge = |witness: &mut Witness| witness.surcharge(line.graph(), claim, &link, edit.rank);
        let surcharge = self.witness.as_mut().map_or(Some(0), surcharge)?;
        let points = line.freest(&link);
        let is_easy = match points {
            Points::Scoped => !line.equations().mechanism.constraints.is_empty(),
            Points::Free => line.written.iter().any(|side| terms(side).is_empty()),
            Points::Released => false,
        };
        let surcharge = surcharge + if is_easy { LEANING } else { 0 };
        if surcharge > 0 && !is_deferred {
            self.wait(Candidate { side, edit: edit.dearer(surcharge), is_deferred: true });
            return None;
        }
        let chain = line.with_side(side, edit.apply(&line.written[side]));
        // What makes no sense whatever it needs is not worth judging.
        let hoped = Standing {
            rank: edit.rank,
            needs: if points == Points::Free { Needs::Nothing } else { Needs::Motion },
            points,
        };
        sense::makes_sense(line, &chain.sides, &hoped).then_some(())?;
        let link = line.resolved(&chain).filter(|link| !line.only_narrows(link))?;
        self.judged += 1;
        let needs = line.holds(&link)?;
        let makes_sense =
            needs != Needs::Constraints || sense::makes_sense(line, &chain.sides, &Standing { needs, ..hoped });
        // A test that the budget cut short has not been passed.
        line.spend(0).filter(|()| makes_sense)?;
        let fix = line.equations().reading.syntax.names.writer().chain(&chain);
        let sides = [line.written[side].clone(), chain.sides[side].clone()];
        Some(Mend { cost: edit.cost, slip: Slip { span: edit.span, hint: edit.hint, fix, chain: Some(chain), sides } })
    }
}

/// The right digits for `≈`, as many as were written.
fn digits(line: &mut Line) -> Option<Mend> {
    let rounded = line.written[1].clone();
    let in_degrees = sites(&rounded).iter().any(|site| matches!(site.expr.kind, Kind::Call(Function::Deg, _)));
    let convert = |value: f64| if in_degrees { value.to_degrees() } else { value };
    let value = convert(line.column(line.link.sides[0].0, 1)?[0]);
    let last = convert(2.0 * line.link.rounding?).log10().round();
    let number = Expr::number(match last {
        -8.0..=0.0 => format!("{:.*}", -last as usize, value.abs()),
        _ => format!("{:.*e}", (value.abs().log10().floor() - last).clamp(0.0, 15.0) as usize, value.abs()),
    });
    let hint = format!(
        "the value rounds to {}{}{}",
        if value < 0.0 { "-" } else { "" },
        Notation::Plain.write(&number),
        if in_degrees { "°" } else { "" }
    );
    let new = sum(vec![(value < 0.0, if in_degrees { Expr::call(Function::Deg, vec![number]) } else { number })]);
    let chain = line.with_side(1, new);
    let link = line.resolved(&chain)?;
    line.holds(&link)?;
    let fix = line.equations().reading.syntax.names.writer().chain(&chain);
    let (span, sides) = (rounded.span, [rounded, chain.sides[1].clone()]);
    Some(Mend { cost: Rank::Number as u32, slip: Slip { span, hint, fix, chain: Some(chain), sides } })
}
