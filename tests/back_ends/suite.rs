//! Each operation of a tape, on one number and on lanes, against the interpreter. A browser runs this too.

use lagrange_core::{BackEnd, Kernel, Lanes, Native, Routine, has_lanes};
use lagrange_tape::{Binary, Code, Op, Random, Real, Tape, Ternary, Unary, trig};
use std::sync::Arc;

#[rustfmt::skip]
const UNARY: [Unary; 16] = [
    Unary::Neg, Unary::Abs, Unary::Sqrt, Unary::Sin, Unary::Cos, Unary::Tan, Unary::Asin, Unary::Acos, Unary::Atan,
    Unary::Sinh, Unary::Cosh, Unary::Tanh, Unary::Asinh, Unary::Exp, Unary::Ln, Unary::Floor,
];
const BINARY: [Binary; 8] =
    [Binary::Add, Binary::Sub, Binary::Mul, Binary::Div, Binary::Min, Binary::Max, Binary::Pow, Binary::Atan2];
const TERNARY: [Ternary; 5] = [Ternary::MulAdd, Ternary::MulSub, Ternary::NegMulAdd, Ternary::NegMulSub, Ternary::Pick];
const AWKWARD: [f64; 10] = [0.0, -0.0, 1.0, -1.0, 0.1, -2.7, 5e-324, 1e300, f64::NEG_INFINITY, f64::NAN];

/// A NaN's sign and payload mean nothing.
fn bits(values: impl IntoIterator<Item = f64>) -> Vec<u64> {
    values.into_iter().map(|value| if value.is_nan() { u64::MAX } else { value.to_bits() }).collect()
}

/// `compiles` says for which frames the generated code must do the work itself.
fn assert_agrees(body: Code, frames: &[Vec<f64>], compiles: impl Fn(&[f64]) -> bool) {
    let tape = Arc::new(Tape { setup: Code::default(), body });
    let routine = Routine::new(tape.clone(), Native::default(), true);
    let (mut single, last) = (Kernel::<f64>::new(&routine, &[]), tape.body.ops.last());
    assert_eq!(single.back_end(), if has_lanes() { BackEnd::Jit } else { BackEnd::Interpreter });
    for frame in frames {
        assert_eq!(single.call_compiled(frame), has_lanes() && compiles(frame), "{last:?} at {frame:?}");
        assert_eq!(bits(single.call(frame).to_vec()), bits(tape.evaluate(frame, &[])), "{last:?} at {frame:?}");
    }
    for batch in frames.chunks_exact(8).filter(|batch| has_lanes() && batch.iter().all(|frame| compiles(frame))) {
        let (mut kernel, mut lanes) = (Kernel::<Lanes>::new(&routine, &[]), vec![Lanes::splat(0.0); batch[0].len()]);
        for (lane, frame) in batch.iter().enumerate() {
            lanes.iter_mut().zip(frame).for_each(|(entry, &value)| entry.set(lane, value));
        }
        assert!(kernel.call_compiled(&lanes), "{last:?}");
        let interpreted = tape.body.evaluate(&lanes, &[]);
        for (lane, frame) in batch.iter().enumerate() {
            for found in [kernel.out(), &interpreted] {
                let found = bits(found.iter().map(|value| value.get(lane)));
                assert_eq!(found, bits(tape.evaluate(frame, &[])), "{last:?} in a lane at {frame:?}");
            }
        }
    }
}

fn with_inputs(count: u32) -> Code {
    Code { ops: (0..count).map(Op::Input).collect(), ..Code::default() }
}

pub fn every_operation() {
    let frames: Vec<Vec<f64>> = (0..1000).map(|k| [k / 100, k / 10 % 10, k % 10].map(|k| AWKWARD[k]).into()).collect();
    let unary = UNARY.map(|kind| Op::Unary(kind, 0));
    let binary = BINARY.map(|kind| Op::Binary(kind, 0, 1));
    for op in [&unary[..], &binary, &TERNARY.map(|kind| Op::Ternary(kind, 0, 1, 2))].concat() {
        let mut body = with_inputs(3);
        // Two may share a register, and the third is left alone.
        let all = [op, op.map(|a| 2 - a), op.map(|a| (a + 1) % 3)];
        body.outputs = all.into_iter().take(if op.angle().is_some() { 1 } else { 3 }).map(|op| body.push(op)).collect();
        let frames: Vec<_> =
            frames.iter().filter(|frame| op.angle().is_none() || !frame[0].is_nan()).cloned().collect();
        assert_agrees(body, &frames, |frame| op.angle().is_none() || frame[0].abs() <= trig::LIMIT);
    }
}

/// These have more live values than there are registers, operands that are one value, and offsets too long for an instruction.
pub fn long_tapes() {
    let mut random = Random::new(1);
    for (inputs, steps) in [(2, 40), (3, 40), (5, 300), (40, 300), (7, 3000), (5000, 3000)] {
        let frames: Vec<Vec<f64>> = (0..8).map(|_| (0..inputs).map(|_| random.between(-2.0, 2.0)).collect()).collect();
        let (mut body, mut below) = (with_inputs(inputs), |count: usize| random.between(0.0, count as f64) as usize);
        let [low, high] = [-3.0, 3.0].map(|bound| body.push(Op::Number(bound)));
        let mut usable: Vec<u32> = (0..inputs).collect();
        for _ in 0..steps {
            let (count, reach) = (usable.len(), [3, 30, usable.len()][below(3)]);
            let [a, b, c] = [0; 3].map(|_| usable[count - 1 - below(reach.min(count))]);
            let value = match below(10) {
                0 => (0..=below(5)).fold(0, |_, k| {
                    usable.push(body.push(Op::SinCos([a, b, c, 0, 1][k])));
                    body.push(Op::Cosine)
                }),
                1 => body.push(Op::Unary(UNARY[below(if steps == 300 { 16 } else { 5 })], a)),
                2..6 => body.push(Op::Binary(BINARY[below(if steps == 300 { 8 } else { 6 })], a, b)),
                _ => body.push(Op::Ternary(TERNARY[below(5)], a, b, c)),
            };
            // A NaN or a huge value would hide all that follows it.
            let bounded = body.push(Op::Binary(Binary::Max, value, low));
            let bounded = body.push(Op::Binary(Binary::Min, bounded, high));
            usable.push(bounded);
            body.outputs.extend((below(3) == 0).then_some(bounded));
        }
        assert_agrees(body, &frames, |_| true);
    }
}

pub fn sines() {
    assert_eq!(bits([-0.0, 0.0].map(|zero| zero.unary(Unary::Sin))), bits([-0.0, 0.0]));
    let mut random = Random::new(1);
    for i in 0..200_000 {
        let near_zero = f64::from(i / 2) * std::f64::consts::FRAC_PI_2;
        let x = if i % 2 == 0 { random.between(-1.0, 1.0) * 10f64.powi(i % 28 / 2 - 2) } else { near_zero };
        let (sine, cosine) = trig::sin_cos(x);
        assert!(sine.to_bits().abs_diff(x.sin().to_bits()) <= 2, "sin {x}");
        assert!(cosine.to_bits().abs_diff(x.cos().to_bits()) <= 2, "cos {x}");
    }
}
