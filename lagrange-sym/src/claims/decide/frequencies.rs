//! Compares claimed frequencies with a state's own, by the polynomials that have them as roots.

use super::cases::Conditions;
use super::expansion::{Inquiry, Reading, Steady, domain, linearized, total};
use super::judge::{Judge, TOO_LARGE};
use super::polynomial::{Pencil, squared_frequencies};
use super::signs::sign;
use super::solution::Duty;
use super::survey::{Failure, shown};
use crate::algebra::{Ball, Bounds, Id, Number, Symbol, Uses};
use crate::claims::premises::Row;
use crate::claims::{Outcome, Refutation};
use crate::mechanism::{Claim, Link, StartItem};
use lagrange_tape::short;

const POINTS: usize = 36;
/// Coordinates, first-order states and constraints together.
const MOST_UNKNOWNS: usize = 32;
/// For all points together, in fourth powers of that number.
const WORK: usize = 400_000;
/// In so many binary digits the polynomials must agree.
const DIGITS: f64 = 80.0;
const DAMPED: &str = "the modes there are damped or driven, so a frequency may mean that with the damping or without it; claim a `solution` instead";

struct Spectrum<'a> {
    claim: &'a Claim,
    claimed: &'a [Id],
    /// Lagrange's equations, the rates of the first-order states, and the constraints.
    rows: Vec<Row>,
    /// Whether the claimed values are real nowhere, so that only the state can be judged.
    is_unreal: bool,
    shown: Vec<Symbol>,
}

/// How a claim fails, in words and in two numbers that differ.
struct Fault {
    note: String,
    finding: String,
    sides: [f64; 2],
}

impl Judge {
    pub(super) fn frequencies(&mut self, claim: &Claim, items: &[StartItem], claimed: &[Id]) -> Outcome {
        self.spectrum(claim, items, claimed).unwrap_or(Outcome::Undecided(TOO_LARGE.into()))
    }

    fn spectrum(&mut self, claim: &Claim, items: &[StartItem], claimed: &[Id]) -> Option<Outcome> {
        let mut laws = self.equations.residuals();
        laws.truncate(self.equations.mechanism.size());
        // Beside carried momenta, an acceleration would bring a mode of its own.
        if self.equations.mechanism.carries_momenta() {
            laws = self.equations.mechanism.ties();
        }
        laws.extend(self.equations.state_residuals());
        laws.extend(self.equations.mechanism.constraints.iter().map(|row| row.function));
        let size = Some(laws.len()).filter(|&size| size <= MOST_UNKNOWNS)?;
        let (assumed, graph) = (self.equations.mechanism.bounds(), self.equations.graph());
        let (rows, mut bounds) = (linearized(graph, &laws)?, domain(graph, claimed));
        let mut signs = bounds.iter().filter_map(|bound| sign(graph, bound.value, &assumed));
        let is_unreal = signs.any(|sign| sign.is_negative && sign.is_strict);
        bounds.retain(|_| !is_unreal);
        let stated: Vec<Id> = items.iter().map(|item| item.value).collect();
        let shown = self.constants_in(&[&laws, claimed, &stated].concat());
        let spectrum = Spectrum { claim, claimed, rows, is_unreal, shown };
        let inquiry = Inquiry {
            items,
            conditions: Conditions { bounds, ..Conditions::default() },
            holds_inputs: true,
            points: (WORK / size.pow(4)).clamp(4, POINTS),
            bits: (256 + 48 * size).next_multiple_of(64),
        };
        self.inquire(inquiry, |judge, steady| judge.read_spectrum(&spectrum, steady))
    }

    fn read_spectrum(&mut self, spectrum: &Spectrum, steady: &mut Steady) -> Option<Reading> {
        let (graph, layout) = (self.graph(), self.equations.mechanism.layout());
        let claimed: Vec<Ball> = spectrum.claimed.iter().map(|&id| steady.values.get(graph, id)).collect();
        (spectrum.is_unreal || claimed.iter().all(Ball::is_bounded)).then_some(())?;
        let misses: Vec<Ball> = spectrum.rows.iter().map(|row| steady.values.get(graph, row.value)).collect();
        misses.iter().all(Ball::is_bounded).then_some(())?;
        if let Some(row) = misses.iter().position(Ball::is_clear_of_zero) {
            // However many modes there are, none excuses a force.
            steady.rank.modes = usize::MAX;
            let fault = self.imbalance(row, -misses[row].to_f64());
            return Some(self.refuted(spectrum, steady, fault));
        }
        let pencil = Pencil::new(graph, &spectrum.rows, layout, steady)?;
        let Some(own) = pencil.characteristic() else { return Some(Reading::Blurred) };
        steady.rank.modes = own.len();
        let is_damped = own.iter().skip(1).step_by(2).any(Ball::is_clear_of_zero);
        if own.iter().any(|coefficient| coefficient.is_clear_of_zero() && !coefficient.is_positive()) {
            return Some(self.refuted(spectrum, steady, instability(&own, is_damped)));
        }
        if is_damped {
            return Some(Reading::Unclear(DAMPED));
        }
        if !spectrum.is_unreal {
            match agree(&own, &claimed, pencil.scale) {
                Some(true) if 2 * claimed.len() <= own.len() => return Some(Reading::Agrees),
                None => return Some(Reading::Blurred),
                _ => {}
            }
        }
        let fault = match squared_frequencies(&own) {
            Some(squares) => mismatch(&squares, &claimed),
            None => instability(&own, true),
        };
        Some(self.refuted(spectrum, steady, fault))
    }

    fn imbalance(&self, row: usize, force: f64) -> Fault {
        let mechanism = &self.equations.mechanism;
        let finding = match mechanism.coordinates.iter().chain(&mechanism.states).nth(row) {
            Some(name) if row < mechanism.size() => format!("a force of {} on `{name}` is left over", short(force, 6)),
            Some(name) => format!("`{name}` changes at the rate {}", short(force, 6)),
            None => format!("a constraint is missed by {}", short(force.abs(), 6)),
        };
        Fault { note: "this state is no equilibrium".into(), finding, sides: [force, 0.0] }
    }

    fn refuted(&mut self, spectrum: &Spectrum, steady: &Steady, fault: Fault) -> Reading {
        let Fault { note, finding, sides } = fault;
        let link = Link { sides: vec![(Id::ZERO, Id::ZERO)], ..Link::default() };
        let (claim, gap) = (self.stand_in(spectrum.claim, Duty::Constraint(0), link), sides[0] - sides[1]);
        let failure = Failure { component: 0, values: steady.values.clone(), sides, gap, guess: None, case: 0 };
        let mut shown = spectrum.shown.clone();
        let drifts = |i: usize| {
            let position = Symbol::Coordinate(i, 0);
            !steady.values.symbol(Symbol::Coordinate(i, 1)).is_zero()
                && spectrum.rows.iter().any(|row| {
                    self.graph().uses(row.value, Uses::POSITION) && row.slopes.iter().any(|slope| slope.0 == position)
                })
        };
        shown.extend((0..self.equations.mechanism.size()).any(drifts).then_some(Symbol::Time));
        let refutation = self.refutation(&claim, 0, failure, shown, &[]);
        let difference = short(gap, 6);
        Reading::Differs(Box::new(Refutation { note: Some(note), finding: Some(finding), difference, ..refutation }))
    }
}

/// Whether the polynomial is the product of all s² + ω², but for a power of s. `None` if this precision does not tell.
fn agree(own: &[Ball], claimed: &[Ball], scale: f64) -> Option<bool> {
    let (one, mut is_sharp) = (own[0].clone(), true);
    let zero = total([], 64);
    let mut product = vec![one];
    for square in claimed.iter().map(|frequency| frequency.times(frequency)) {
        product.extend([zero.clone(), zero.clone()]);
        for k in (2..product.len()).rev() {
            product[k] = product[k - 2].times(&square).plus(&product[k]);
        }
    }
    let lowest = claimed.iter().filter(|value| value.is_clear_of_zero()).map(Ball::scale).fold(scale, f64::min);
    for k in 1..own.len().max(product.len()) {
        let [own, claimed] = [own, &product].map(|all| all.get(k).unwrap_or(&zero));
        let gap = own.minus(claimed);
        if gap.is_clear_of_zero() {
            return Some(false);
        }
        is_sharp &= gap.scale() < if claimed.is_clear_of_zero() { claimed.scale() } else { k as f64 * lowest } - DIGITS;
    }
    is_sharp.then_some(true)
}

fn instability(own: &[Ball], is_mixed: bool) -> Fault {
    let least = squared_frequencies(own).filter(|_| !is_mixed).and_then(|squares| squares.first().copied());
    let (finding, square) = match least {
        Some(square) => (format!("a mode grows at the rate {}", short((-square).sqrt(), 6)), square),
        None => ("a mode grows".into(), -1.0),
    };
    Fault { note: "this state is unstable".into(), finding, sides: [square, 0.0] }
}

fn mismatch(squares: &[f64], claimed: &[Ball]) -> Fault {
    let own: Vec<f64> = squares.iter().map(|square| square.max(0.0).sqrt()).collect();
    let mut listed: Vec<f64> = claimed.iter().map(|value| shown(value).abs()).collect();
    listed.sort_by(f64::total_cmp);
    let written = |values: &[f64]| values.iter().map(|&value| short(value, 6)).collect::<Vec<_>>().join(", ");
    let note = match own.len() {
        0 => "there is no mode there".into(),
        1 => format!("the frequency there is {}", written(&own)),
        _ => format!("the frequencies there are {}", written(&own)),
    };
    let moving = |values: &[f64]| values.iter().copied().filter(|&value| value != 0.0).collect::<Vec<f64>>();
    let (own_moving, listed_moving) = (moving(&own), moving(&listed));
    let counted = |own: usize, listed: usize, what: &str| {
        (format!("the number of {what} is {own}, not {listed}"), [own as f64, listed as f64])
    };
    let apart = |pair: &(&f64, &f64)| (pair.0 / pair.1).ln().abs();
    let (finding, sides) = match own_moving.iter().zip(&listed_moving).max_by(|a, b| apart(a).total_cmp(&apart(b))) {
        _ if listed.iter().any(|value| value.is_nan()) => {
            counted(own.len(), moving(&listed).iter().filter(|value| !value.is_nan()).count(), "real frequencies")
        }
        _ if listed.len() > own.len() => counted(own.len(), listed.len(), "frequencies"),
        Some((&own, &listed)) if own_moving.len() == listed_moving.len() => {
            let digits = if (own - listed).abs() < 1e-4 * own { 15 } else { 6 };
            (format!("a frequency is {}, not {}", short(own, digits), short(listed, digits)), [own, listed])
        }
        _ => counted(own_moving.len(), listed_moving.len(), "frequencies other than 0"),
    };
    Fault { note, finding, sides }
}
