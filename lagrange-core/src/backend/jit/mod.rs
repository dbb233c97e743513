//! Compiles a tape's body to x86-64 machine code for AVX2 with FMA, or for AVX-512.
//!
//! `plan` breaks the tape into single instructions on named values, `allocate` gives those registers, and `encode` knows
//! their encodings. The code rounds exactly as the interpreter does, which is its oracle and its fallback.
#![allow(unsafe_code)]

mod allocate;
mod encode;
mod plan;

use super::{Lanes, accelerated};
use encode::Width;
use lagrange_tape::{Binary, Code, Op, Real, Tape, Ternary, Unary};
use memmap2::{Mmap, MmapMut};
use std::sync::OnceLock;

/// Takes the frame, the fixed values, the outputs and scratch space. Not 0 if an angle was too large for it.
type Entry = unsafe extern "sysv64" fn(*const u8, *const u8, *mut u8, *mut u8) -> u32;

pub struct Machine {
    entry: Entry,
    /// Keeps the code mapped.
    _memory: Mmap,
    constants: Vec<f64>,
    /// The bytes that the code touches behind each of its arguments.
    reach: [usize; 4],
    element: usize,
}

impl Machine {
    /// `None` where the system refuses executable memory, and for a tape that searches a table. The machine must have AVX2 and FMA.
    pub fn compile(tape: &Tape, lanes: bool) -> Option<Machine> {
        Machine::for_width(
            tape,
            if !lanes {
                Width::One
            } else if has_avx512() {
                Width::Eight
            } else {
                Width::Four
            },
        )
    }

    fn for_width(tape: &Tape, width: Width) -> Option<Machine> {
        let plan = tape.body.tables.0.is_empty().then(|| plan::Plan::new(tape, width))?;
        let (bytes, reach) = allocate::assemble(&plan)?;
        let mut memory = MmapMut::map_anon(bytes.len()).ok()?;
        memory.copy_from_slice(&bytes);
        let memory = memory.make_exec().ok()?;
        // SAFETY: the memory starts with a function of this signature, and lives as long as the pointer.
        let entry = unsafe { std::mem::transmute::<*const u8, Entry>(memory.as_ptr()) };
        Some(Machine { entry, _memory: memory, element: plan.element, constants: plan.constants, reach })
    }

    /// How many numbers of scratch space the code needs, and the constants that it expects after the setup's outputs.
    pub fn room(&self) -> (usize, &[f64]) {
        (self.reach[3].div_ceil(self.element), &self.constants)
    }

    /// False if the interpreter must do this evaluation instead. `T` is `f64` or `Lanes`, as compiled.
    #[inline(always)]
    pub fn run<T>(&self, frame: &[T], fixed: &[T], out: &mut [T], scratch: &mut [T]) -> bool {
        let [a, b, c, d] = self.reach;
        let fits = (size_of_val(frame) >= a)
            & (size_of_val(fixed) >= b)
            & (size_of_val(out) >= c)
            & (size_of_val(scratch) >= d);
        // SAFETY: the code touches only the bytes that were just checked, and writes only floats into arrays of floats.
        fits && unsafe {
            (self.entry)(
                frame.as_ptr().cast(),
                fixed.as_ptr().cast(),
                out.as_mut_ptr().cast(),
                scratch.as_mut_ptr().cast(),
            ) == 0
        }
    }
}

/// The functions that the code calls out for, by their number.
#[rustfmt::skip]
const LIBRARY: [Op; 13] = [
    Op::Unary(Unary::Tan, 0), Op::Unary(Unary::Asin, 0), Op::Unary(Unary::Acos, 0), Op::Unary(Unary::Atan, 0),
    Op::Unary(Unary::Sinh, 0), Op::Unary(Unary::Cosh, 0), Op::Unary(Unary::Tanh, 0), Op::Unary(Unary::Exp, 0),
    Op::Unary(Unary::Ln, 0), Op::Binary(Binary::Pow, 0, 0), Op::Binary(Binary::Atan2, 0, 0), Op::Unary(Unary::Asinh, 0),
    Op::Unary(Unary::Floor, 0),
];

/// Applies a function to `count` first arguments, which `count` second ones follow, and leaves the results in place.
unsafe extern "sysv64" fn library(function: u32, values: *mut f64, count: u32) {
    // SAFETY: the code passes a part of its scratch space that has room for both sets of arguments.
    let (first, second) =
        unsafe { std::slice::from_raw_parts_mut(values, 2 * count as usize) }.split_at_mut(count as usize);
    for (a, &b) in first.iter_mut().zip(&*second) {
        *a = match LIBRARY[function as usize] {
            Op::Unary(kind, _) => a.unary(kind),
            Op::Binary(kind, ..) => a.binary(kind, b),
            _ => f64::NAN,
        };
    }
}

/// A tape with every kind of step, and more live values than there are registers.
fn sample() -> Tape {
    let mut body =
        Code { ops: vec![Op::Input(0), Op::Input(1), Op::Number(0.3), Op::SinCos(0), Op::Cosine], ..Code::default() };
    body.ops.extend([Unary::Neg, Unary::Abs, Unary::Sqrt, Unary::Sin, Unary::Cos].map(|kind| Op::Unary(kind, 1)));
    body.ops.extend(
        [Binary::Add, Binary::Sub, Binary::Mul, Binary::Div, Binary::Min, Binary::Max]
            .map(|kind| Op::Binary(kind, 3, 4)),
    );
    for kind in [Ternary::MulAdd, Ternary::MulSub, Ternary::NegMulAdd, Ternary::NegMulSub, Ternary::Pick] {
        body.ops.extend((0..8).map(|k| Op::Ternary(kind, k + 8, k, k + 3)));
    }
    body.ops.extend(LIBRARY.map(|op| op.map(|_| 2)));
    let count = body.ops.len() as u32;
    body.outputs = (0..count).map(|k| body.push(Op::Binary(Binary::Sub, k, count - 1 - k))).collect();
    Tape { setup: Code::default(), body }
}

fn agrees_on_sample(width: Width) -> bool {
    let tape = sample();
    let Some(machine) = Machine::for_width(&tape, width) else { return false };
    let zeros = |count: usize| vec![Lanes::splat(0.0); count];
    let (mut frame, mut expected, mut found) =
        (zeros(2), zeros(tape.body.outputs.len()), zeros(tape.body.outputs.len()));
    (0..16).for_each(|k| frame[k / 8].set(k % 8, 0.9 * k as f64 - 4.0));
    accelerated(
        #[inline(always)]
        || tape.body.run(&frame, &[], &mut zeros(tape.body.ops.len()), &mut expected),
    );
    let fixed: Vec<Lanes> = machine.constants.iter().map(|&value| Lanes::splat(value)).collect();
    machine.run(&frame, &fixed, &mut found, &mut zeros(machine.room().0))
        && expected.iter().zip(&found).all(|(a, b)| (0..8).all(|lane| a.get(lane) == b.get(lane)))
}

/// Few machines have AVX-512 to test on, so its code must first match the interpreter on this one.
fn has_avx512() -> bool {
    static WORKS: OnceLock<bool> = OnceLock::new();
    *WORKS.get_or_init(|| {
        is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512dq") && agrees_on_sample(Width::Eight)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_step_matches_the_interpreter() {
        assert_eq!(crate::backend::has_lanes() && agrees_on_sample(Width::Four), crate::backend::has_lanes());
        assert_eq!(has_avx512(), is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512dq"));
    }

    #[test]
    fn every_step_has_an_avx512_encoding() {
        assert!(allocate::assemble(&plan::Plan::new(&sample(), Width::Eight)).is_some());
    }
}
