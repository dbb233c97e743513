//! The parts of a function that could hide a narrow feature between the points at which it is sampled.
//!
//! Sums, products and sines of what varies smoothly vary smoothly. Any other operation has a place where it turns
//! sharply: a pole, a branch point, or a range of fast growth. So a function is *resolved* over a stretch if no operand
//! of those moves far, measured by its distance from that place. This holds for every shape that can be built from them.

use crate::{Binary, Code, Op, TINY, Ternary, Unary};
use std::collections::BTreeMap;

/// How far a sharp term may move within a stretch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sharpness {
    /// Something is singular where it vanishes: its largest size may be this many times its least.
    Pole { ratio: f64 },
    /// It is raised to a high power: its largest size may be this many times the larger of those at the two ends.
    Peak { ratio: f64 },
    /// It may move by `stride`. Beyond ±`reach` its function is flat to the last digit, or past the range of numbers.
    Span { stride: f64, reach: f64 },
}

/// What a function will be sampled for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scrutiny {
    /// By a method of integration, whose estimate of the error notices waves and corners.
    Forces,
    /// For polynomials that stand in for it between its corners and jumps, which are located.
    Pieces,
    /// For a polynomial that stands in for it.
    Fit,
}

/// Code with one output for each sharp term.
#[derive(Clone, Debug, Default)]
pub struct SharpTerms {
    pub code: Code,
    pub kinds: Vec<Sharpness>,
}

/// The logarithm of the most that a factor may change. Samples that are spread over the stretch see far more than that
/// share of a peak, as a peak has a width.
const GROWTH: f64 = 12.0;
/// However weak a singularity, a stretch stays this many times as far from it at its nearest as at its farthest.
const APPROACH: f64 = 256.0;
/// Lower powers of what varies smoothly are within the order of every method.
const HIGH_POWER: f64 = 8.0;

const EXPONENTIAL: Sharpness = Sharpness::Span { stride: GROWTH, reach: 745.0 };
const SATURATING: Sharpness = Sharpness::Span { stride: GROWTH / 2.0, reach: 20.0 };
const WAVE: Sharpness = Sharpness::Span { stride: 2.0, reach: f64::INFINITY };

/// How a step's value depends on the frame.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Motion {
    Constant,
    Known,
    Unknown,
}

struct Finder {
    code: Code,
    motions: Vec<Motion>,
    /// The highest power of each base.
    poles: BTreeMap<u32, f64>,
    peaks: BTreeMap<u32, f64>,
    spans: Vec<(u32, Sharpness)>,
}

impl Finder {
    fn push(&mut self, op: Op) -> u32 {
        let operands = op.operands().map(|a| self.motions[a as usize]);
        self.motions.push(operands.fold(Motion::Constant, |most, motion| if motion > most { motion } else { most }));
        self.code.push(op)
    }

    fn moves(&self, slot: u32) -> bool {
        self.motions[slot as usize] == Motion::Known
    }

    /// Notes each factor of a value that is raised to this power.
    fn pole(&mut self, slot: u32, power: f64) {
        let mut factors = BTreeMap::from([(slot, power)]);
        while let Some((slot, power)) = factors.pop_last() {
            let parts = match self.code.ops[slot as usize] {
                Op::Binary(Binary::Mul, a, b) => vec![(a, power), (b, power)],
                Op::Binary(Binary::Max, a, b) if self.code.ops[a as usize] == Op::Number(TINY) => vec![(b, power)],
                Op::Unary(Unary::Neg | Unary::Abs, a) => vec![(a, power)],
                Op::Unary(Unary::Sqrt, a) => vec![(a, power / 2.0)],
                Op::Unary(Unary::Exp, _) => Vec::new(),
                _ if self.moves(slot) => {
                    self.poles.entry(slot).and_modify(|known| *known = known.max(power)).or_insert(power);
                    Vec::new()
                }
                _ => Vec::new(),
            };
            parts.into_iter().for_each(|(part, power)| *factors.entry(part).or_insert(0.0) += power);
        }
    }

    fn span(&mut self, slot: u32, kind: Sharpness) {
        if self.moves(slot) {
            self.spans.push((slot, kind));
        }
    }

    fn square(&mut self, mut base: u32) {
        let mut power = 2.0;
        while let Op::Binary(Binary::Mul, a, b) = self.code.ops[base as usize]
            && a == b
        {
            (base, power) = (a, 2.0 * power);
        }
        if power >= HIGH_POWER && self.moves(base) {
            self.peaks.entry(base).and_modify(|known| *known = known.max(power)).or_insert(power);
        }
    }

    fn look_at(&mut self, op: Op, one: u32, scrutiny: Scrutiny) {
        use {Binary::*, Unary::*};
        let operand = match op {
            Op::Binary(Mul, a, b) | Op::Ternary(_, a, b, _)
                if a == b && !matches!(op, Op::Ternary(Ternary::Pick, ..)) =>
            {
                return self.square(a);
            }
            Op::Unary(Exp | Sinh | Cosh, a) => return self.span(a, EXPONENTIAL),
            Op::Unary(Tanh, a) => return self.span(a, SATURATING),
            Op::Binary(Div, _, a) | Op::Unary(Sqrt | Ln, a) => a,
            Op::Unary(Tan, a) => self.push(Op::Unary(Cos, a)),
            Op::Unary(Atan | Asinh, a) => self.push(Op::Ternary(Ternary::MulAdd, a, a, one)),
            Op::Unary(Asin | Acos, a) => self.push(Op::Ternary(Ternary::NegMulAdd, a, a, one)),
            Op::Binary(Atan2, y, x) if scrutiny != Scrutiny::Fit => {
                let part = self.push(Op::Binary(Mul, x, x));
                self.push(Op::Ternary(Ternary::MulAdd, y, y, part))
            }
            Op::Binary(Pow, base, exponent) => {
                let size = self.push(Op::Unary(Abs, base));
                let logarithm = self.push(Op::Unary(Ln, size));
                let growth = self.push(Op::Binary(Mul, logarithm, exponent));
                self.span(growth, EXPONENTIAL);
                base
            }
            _ if scrutiny == Scrutiny::Forces => return,
            Op::SinCos(a) | Op::Unary(Sin | Cos, a) => return self.span(a, WAVE),
            _ if scrutiny == Scrutiny::Pieces => return,
            Op::Unary(Abs, a) | Op::Ternary(Ternary::Pick, a, ..) => a,
            Op::Binary(Min | Max, a, b) => self.push(Op::Binary(Sub, a, b)),
            Op::Unary(Floor, a) => {
                let whole = self.push(op);
                self.push(Op::Binary(Sub, a, whole))
            }
            // The distance from the cut.
            Op::Binary(Atan2, y, x) => {
                let height = self.push(Op::Unary(Abs, y));
                self.push(Op::Binary(Max, height, x))
            }
            _ => return,
        };
        self.pole(operand, 1.0);
    }
}

impl SharpTerms {
    /// Entries of the frame from `moving` on are constant within a stretch. Those from `unknown` on cannot be bounded, so
    /// what depends on them is left out.
    pub fn of(code: &Code, moving: usize, unknown: usize, scrutiny: Scrutiny) -> SharpTerms {
        let (poles, peaks) = Default::default();
        let empty = Code { tables: code.tables.clone(), ..Code::default() };
        let mut finder = Finder { code: empty, motions: Vec::new(), poles, peaks, spans: Vec::new() };
        for (i, &op) in code.ops.iter().enumerate() {
            finder.push(op);
            finder.motions[i] = match op {
                Op::Input(entry) if entry as usize >= unknown => Motion::Unknown,
                Op::Input(entry) if (entry as usize) < moving => Motion::Known,
                Op::Cosine => finder.motions[i - 1],
                _ => finder.motions[i],
            };
        }
        let one = finder.push(Op::Number(1.0));
        code.ops.iter().for_each(|&op| finder.look_at(op, one, scrutiny));
        let Finder { mut code, poles, mut peaks, mut spans, .. } = finder;
        peaks.retain(|slot, _| !poles.contains_key(slot));
        spans.extend(
            poles.iter().map(|(&slot, power)| (slot, Sharpness::Pole { ratio: (GROWTH / power).exp().min(APPROACH) })),
        );
        // Of the squares that make up a power, the highest is at least half of it.
        spans
            .extend(peaks.iter().map(|(&slot, power)| (slot, Sharpness::Peak { ratio: (GROWTH / 2.0 / power).exp() })));
        let kinds;
        (code.outputs, kinds) = spans.into_iter().unzip();
        SharpTerms { code: code.pruned(), kinds }
    }
}
