//! Straight-line code and its interpreter.

use crate::Real;
use nanoserde::{DeBin, SerBin};

/// Stands in for a length of zero in a denominator, so that `v/norm(v)` is 0 at rest. Its cube's reciprocal overflows,
/// which keeps the force of a point mass on itself from passing as finite.
pub const TINY: f64 = 1e-150;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub enum Unary {
    Neg,
    Abs,
    Sqrt,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Exp,
    Ln,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    /// `if a < b { a } else { b }`
    Min,
    /// `if a > b { a } else { b }`
    Max,
    Pow,
    Atan2,
}

/// Fused operations are on the tape so that every back end rounds alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub enum Ternary {
    /// `a*b + c`
    MulAdd,
    /// `a*b - c`
    MulSub,
    /// `c - a*b`
    NegMulAdd,
    /// `-a*b - c`
    NegMulSub,
    /// `if a > 0 { b } else { c }`
    Pick,
}

/// One step. Operands are positions of earlier steps in the same [`Code`].
#[derive(Clone, Copy, Debug, PartialEq, SerBin, DeBin)]
pub enum Op {
    Number(f64),
    /// An entry of the frame; see [`crate::Layout`].
    Input(u32),
    /// In the setup, a parameter. In the body, an output of the setup.
    Fixed(u32),
    Unary(Unary, u32),
    Binary(Binary, u32, u32),
    Ternary(Ternary, u32, u32, u32),
    /// The sine. Always followed by [`Op::Cosine`].
    SinCos(u32),
    /// The cosine that the step before computed.
    Cosine,
}

impl Op {
    /// The positions that this step reads.
    pub fn operands(self) -> impl Iterator<Item = u32> {
        let (all, count) = match self {
            Op::Number(_) | Op::Input(_) | Op::Fixed(_) | Op::Cosine => ([0; 3], 0),
            Op::Unary(_, a) | Op::SinCos(a) => ([a, 0, 0], 1),
            Op::Binary(_, a, b) => ([a, b, 0], 2),
            Op::Ternary(_, a, b, c) => ([a, b, c], 3),
        };
        all.into_iter().take(count)
    }

    /// The angle, if this step computes a sine or a cosine.
    pub fn angle(self) -> Option<u32> {
        if let Op::SinCos(a) | Op::Unary(Unary::Sin | Unary::Cos, a) = self { Some(a) } else { None }
    }

    /// The same step on other operands.
    pub fn map(self, mut to: impl FnMut(u32) -> u32) -> Op {
        match self {
            Op::Number(_) | Op::Input(_) | Op::Fixed(_) | Op::Cosine => self,
            Op::Unary(kind, a) => Op::Unary(kind, to(a)),
            Op::SinCos(a) => Op::SinCos(to(a)),
            Op::Binary(kind, a, b) => Op::Binary(kind, to(a), to(b)),
            Op::Ternary(kind, a, b, c) => Op::Ternary(kind, to(a), to(b), to(c)),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, SerBin, DeBin)]
pub struct Code {
    pub ops: Vec<Op>,
    pub outputs: Vec<u32>,
}

impl Code {
    /// Appends a step and gives its position.
    pub fn push(&mut self, op: Op) -> u32 {
        self.ops.push(op);
        self.ops.len() as u32 - 1
    }

    /// Interprets the code. `slots` has room for each step's value.
    #[inline(always)]
    pub fn run<T: Real>(&self, frame: &[T], fixed: &[T], slots: &mut [T], out: &mut [T]) {
        for (i, op) in self.ops.iter().enumerate() {
            slots[i] = match *op {
                Op::Number(value) => T::splat(value),
                Op::Input(k) => frame[k as usize],
                Op::Fixed(k) => fixed[k as usize],
                Op::Unary(kind, a) => slots[a as usize].unary(kind),
                Op::Binary(kind, a, b) => slots[a as usize].binary(kind, slots[b as usize]),
                Op::Ternary(kind, a, b, c) => slots[a as usize].ternary(kind, slots[b as usize], slots[c as usize]),
                Op::SinCos(a) => {
                    let (sine, cosine) = slots[a as usize].sin_cos();
                    slots[i + 1] = cosine;
                    sine
                }
                Op::Cosine => continue,
            };
        }
        for (target, &slot) in out.iter_mut().zip(&self.outputs) {
            *target = slots[slot as usize];
        }
    }

    /// The outputs, for code that is run once.
    #[inline(always)]
    pub fn evaluate(&self, frame: &[f64], fixed: &[f64]) -> Vec<f64> {
        let mut out = vec![0.0; self.outputs.len()];
        self.run(frame, fixed, &mut vec![0.0; self.ops.len()], &mut out);
        out
    }

    /// Arithmetic and function calls; a fused multiply-add is two.
    pub fn operations(&self) -> usize {
        let cost = |op: &Op| match op {
            Op::Number(_) | Op::Input(_) | Op::Fixed(_) => 0,
            Op::Ternary(kind, ..) if *kind != Ternary::Pick => 2,
            _ => 1,
        };
        self.ops.iter().map(cost).sum()
    }

    /// The steps from `first` on that take sines or cosines of earlier values: up to four, for one SIMD register.
    pub fn angle_group(&self, first: usize) -> Vec<(usize, u32)> {
        let steps = self.ops.iter().enumerate().skip(first).filter(|step| *step.1 != Op::Cosine);
        steps.map_while(|(i, op)| Some((i, op.angle().filter(|&a| (a as usize) < first)?))).take(4).collect()
    }

    /// The same code without the steps that no output needs.
    pub fn pruned(&self) -> Code {
        let mut live = vec![false; self.ops.len() + 1];
        self.outputs.iter().for_each(|&slot| live[slot as usize] = true);
        for (i, op) in self.ops.iter().enumerate().rev() {
            if live[i] || matches!(op, Op::SinCos(_)) && live[i + 1] {
                op.operands().for_each(|a| live[a as usize] = true);
            }
        }
        let mut code = Code::default();
        let mut moved = vec![0; self.ops.len()];
        for (i, &op) in self.ops.iter().enumerate().filter(|&(i, _)| live[i]) {
            let op = match (op, self.ops[i.saturating_sub(1)]) {
                (Op::SinCos(a), _) if !live[i + 1] => Op::Unary(Unary::Sin, a),
                (Op::Cosine, Op::SinCos(a)) if !live[i - 1] => Op::Unary(Unary::Cos, a),
                _ => op,
            };
            moved[i] = code.push(op.map(|a| moved[a as usize]));
        }
        code.outputs = self.outputs.iter().map(|&slot| moved[slot as usize]).collect();
        code
    }
}

/// A function of the parameters and a frame, with the work on parameters alone set apart.
#[derive(Clone, Debug, Default, PartialEq, SerBin, DeBin)]
pub struct Tape {
    pub setup: Code,
    pub body: Code,
}

impl Tape {
    /// The values that the body's [`Op::Fixed`] steps read.
    #[inline(always)]
    pub fn prepare(&self, parameters: &[f64]) -> Vec<f64> {
        self.setup.evaluate(&[], parameters)
    }

    /// The outputs, for a tape that is run once.
    pub fn evaluate(&self, frame: &[f64], parameters: &[f64]) -> Vec<f64> {
        self.body.evaluate(frame, &self.prepare(parameters))
    }
}
