//! Whether a motion in closed form obeys the equations that are linearized about a state.

use super::cases::Conditions;
use super::expansion::{Inquiry, Reading, Steady, domain, linearized, total};
use super::form;
use super::judge::{Judge, TOO_LARGE};
use super::solution::{Duty, SHARED_FORCE};
use super::survey::Failure;
use crate::algebra::{Ball, Bounds, Graph, Id, Number, Symbol, Values};
use crate::claims::Outcome;
use crate::claims::premises::Row;
use crate::mechanism::{Claim, Link, Motion, StartItem};
use lagrange_tape::short;
use std::collections::BTreeMap;

const POINTS: usize = 36;
const BITS: usize = 320;
/// So many binary digits of its largest term must an equation be met in.
const DIGITS: f64 = 80.0;
const SECOND_ORDER: &str = "the motion obeys the linearized equations, but they do not tell what is of second order along it, such as an energy";

struct Linear<'a> {
    duties: Vec<Duty<'a>>,
    /// For each duty, its left side minus its right side.
    rows: Vec<Row>,
    /// The motion's value for each symbol that they vary with, other than the multipliers.
    path: Vec<(Symbol, Id)>,
    roots: Vec<Id>,
}

impl Judge {
    pub(super) fn small_motion(&mut self, claim: &Claim, items: &[StartItem], motion: &Motion) -> Outcome {
        let outcome = self.linear(motion).and_then(|linear| {
            let bounds = domain(self.equations.graph(), &linear.roots);
            let conditions = Conditions { zero: motion.definitions.clone(), bounds, ..Conditions::default() };
            let points = (300 * POINTS / linear.path.len().max(1)).clamp(4, POINTS);
            let inquiry = Inquiry { items, conditions, holds_inputs: false, points, bits: BITS };
            self.inquire(inquiry, |judge, steady| judge.read_small_motion(claim, &linear, steady))
        });
        match outcome.unwrap_or(Outcome::Undecided(TOO_LARGE.into())) {
            Outcome::Agrees { needs, points, gap, note, .. } => {
                Outcome::Agrees { needs, points, gap, order: Some(1), note }
            }
            outcome => outcome,
        }
    }

    fn linear<'a>(&mut self, motion: &'a Motion) -> Option<Linear<'a>> {
        let constraints = self.equations.mechanism.constraints.iter().enumerate();
        let mut all: Vec<(Duty, (Id, Id))> =
            constraints.map(|(row, own)| (Duty::Constraint(row), (own.function, Id::ZERO))).collect();
        all.extend(self.laws(motion));
        all.extend(motion.remarks.iter().map(|remark| (Duty::Remark(remark), remark.sides)));
        let graph = self.equations.graph();
        let (duties, gaps): (Vec<Duty>, Vec<Id>) =
            all.into_iter().map(|(duty, (left, right))| (duty, graph.sub(left, right))).unzip();
        let mut symbols = graph.symbols(&gaps);
        symbols.retain(|symbol| matches!(symbol, Symbol::Coordinate(..) | Symbol::FirstOrder(..)));
        let ids: Vec<Id> = symbols.iter().map(|&symbol| graph.symbol(symbol)).collect();
        let path = symbols.into_iter().zip(motion.along(graph, &ids)).collect();
        let roots = motion.path.iter().map(|entry| entry.1).chain(motion.along(graph, &motion.roots)).collect();
        Some(Linear { duties, rows: linearized(graph, &gaps)?, path, roots })
    }

    fn read_small_motion(&mut self, claim: &Claim, linear: &Linear, steady: &mut Steady) -> Option<Reading> {
        let (graph, layout) = (self.graph(), self.equations.mechanism.layout());
        let (bits, values) = (steady.values.bits, &mut steady.values);
        linear.roots.iter().all(|&root| values.get(graph, root).is_bounded()).then_some(())?;
        // A rate beyond the acceleration has no value at the state, and is 0 there.
        let missing = linear.path.iter().filter(|entry| !values.symbols().contains_key(&entry.0));
        values.set(graph, missing.map(|entry| (entry.0, Ball::from_f64(0.0, bits))).collect::<Vec<_>>());
        let offset = |&(symbol, value): &(Symbol, Id)| (symbol, values.get(graph, value).minus(&values.symbol(symbol)));
        let mut offsets: BTreeMap<Symbol, Ball> = linear.path.iter().map(offset).collect();
        let (zero, laws) = (values.constant(0.0), &linear.rows[layout.rows..][..layout.n]);
        let force = |law: &Row| zero.minus(&total(terms(graph, law, values, &offsets), bits));
        let (mut force, mut multipliers): (Vec<Ball>, _) = (laws.iter().map(force).collect(), vec![zero; layout.rows]);
        steady.normals.take_off(&mut force, &mut multipliers, bits);
        offsets.extend((0..).map(|row| Symbol::Multiplier(row, 0)).zip(multipliers));
        let mut reading = Reading::Agrees;
        for (&duty, row) in linear.duties.iter().zip(&linear.rows) {
            if steady.rank.constraints < layout.rows && self.is_about_multipliers(duty) {
                return Some(Reading::Unclear(SHARED_FORCE));
            }
            let terms = terms(self.graph(), row, values, &offsets);
            let size = terms.iter().filter(|term| term.is_clear_of_zero()).map(Ball::scale).reduce(f64::max);
            let gap = Some(total(terms, bits)).filter(Ball::is_bounded)?;
            if gap.may_be_zero() {
                reading = if size.is_some_and(|size| gap.scale() > size - DIGITS) { Reading::Blurred } else { reading };
                continue;
            }
            let claim = self.stand_in(claim, duty, Link { sides: vec![(Id::ZERO, Id::ZERO)], ..Link::default() });
            let is_flat = |slope: &(Symbol, Id)| values.get(self.graph(), slope.1).may_be_zero();
            let is_flat = !row.slopes.is_empty() && row.slopes.iter().all(is_flat);
            if matches!(duty, Duty::Remark(_)) && (is_flat || form::has_energy(&self.equations, &claim)) {
                return Some(Reading::Unclear(SECOND_ORDER));
            }
            let (shown, gap) = (self.constants_in(&[&linear.roots[..], &[row.value]].concat()), gap.to_f64());
            let failure =
                Failure { component: 0, values: values.clone(), sides: [gap, 0.0], gap, guess: None, case: 0 };
            let mut refutation = self.missed(&claim, duty, failure, shown);
            let finding =
                refutation.finding.take().unwrap_or_else(|| format!("its sides differ by {}", short(gap.abs(), 6)));
            (refutation.finding, refutation.difference) = (Some(format!("{finding}, to first order")), short(gap, 6));
            return Some(Reading::Differs(Box::new(refutation)));
        }
        Some(reading)
    }
}

/// The row's value at the state, and what each offset from there adds.
fn terms(graph: &Graph, row: &Row, values: &mut Values<Ball>, offsets: &BTreeMap<Symbol, Ball>) -> Vec<Ball> {
    let mut terms = vec![values.get(graph, row.value)];
    terms.extend(
        row.slopes.iter().filter_map(|(symbol, slope)| Some(offsets.get(symbol)?.times(&values.get(graph, *slope)))),
    );
    terms
}
