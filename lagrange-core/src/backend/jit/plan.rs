//! A tape as single instructions on values that have no registers yet.

use super::instruction::{Address, Base, Kind, Width};
use super::schedule::begins_pair;
use super::target::PACKED;
use super::{Apart, LIBRARY};
use lagrange_tape::trig::{COSINE, LIMIT, QUARTER_TURN, SHIFT, SINE};
use lagrange_tape::{Binary, Code, Op, Ternary, Unary};
use std::collections::BTreeMap;

pub type Value = u32;
pub const NONE: Value = u32::MAX;

pub enum Step {
    Compute(Kind, Value, [Value; 3]),
    Store(Value, Address),
    /// A function of [`LIBRARY`], on the arguments at this offset of the scratch space.
    Call(u32, usize),
}

pub struct Plan {
    pub steps: Vec<Step>,
    /// Each value's width, and its place if it starts in memory.
    pub values: Vec<(Width, Option<Address>)>,
    pub constants: Vec<f64>,
    /// Bytes of one number or one set of lanes.
    pub element: usize,
    /// Bytes of scratch space that the plan itself uses.
    pub scratch: usize,
    /// The bytes that it touches behind each argument.
    pub reach: [usize; Base::COUNT],
    /// Has a sign bit set if an angle was beyond [`LIMIT`].
    pub far: Value,
    apart: Option<Apart>,
    first_constant: usize,
    known: BTreeMap<(u64, Width), Value>,
}

impl Plan {
    /// The constants follow the setup's outputs, from `first_constant` on.
    pub fn new(body: &Code, first_constant: usize, width: Width, apart: Option<Apart>) -> Plan {
        let element = if width == Width::One { 8 } else { 64 };
        let (steps, values, constants, known) = Default::default();
        let mut plan = Plan {
            reach: [0; Base::COUNT],
            apart,
            steps,
            values,
            constants,
            element,
            scratch: 0,
            far: NONE,
            first_constant,
            known,
        };
        // The outputs that the caller has no room for lie at the start of the scratch space.
        let wanted = apart.map_or(body.outputs.len(), |apart| apart.velocities);
        plan.reserve((body.outputs.len() - wanted) * element);
        // A set of lanes may take several registers.
        let (parts, size) = (element / width.bytes(), width.bytes());
        let mut slots = vec![[NONE; 4]; body.ops.len()];
        let mut outputs: Vec<(u32, usize)> = body.outputs.iter().copied().zip(0..).collect();
        outputs.sort_by(|a, b| b.cmp(a));
        for (i, &op) in body.ops.iter().enumerate() {
            if slots[i][0] == NONE && op.angle().is_some() {
                plan.angles(body, i, width, &mut slots);
            } else if let Some(function) = LIBRARY.iter().position(|&known| known == op.map(|_| 0)) {
                let at = plan.reserve(2 * element);
                for (k, a) in op.operands().enumerate() {
                    (0..parts).for_each(|part| {
                        plan.store(slots[a as usize][part], Base::Scratch, at + k * element + size * part)
                    });
                }
                plan.steps.push(Step::Call(function as u32, at));
                (0..parts).for_each(|part| slots[i][part] = plan.memory(width, Base::Scratch, at + size * part));
            } else if slots[i][0] == NONE && width == Width::One && begins_pair(&body.ops, i) {
                [slots[i][0], slots[i + 1][0]] =
                    plan.pair([op, body.ops[i + 1]].map(|op| op.map(|a| slots[a as usize][0])));
            } else if slots[i][0] == NONE {
                (0..parts).for_each(|part| {
                    slots[i][part] = plan.step(op.map(|a| slots[a as usize][part]), width, size * part)
                });
            }
            while let Some((_, k)) = outputs.pop_if(|output| output.0 as usize == i) {
                let (base, k) = if k < wanted { (Base::Out, k) } else { (Base::Scratch, k - wanted) };
                (0..parts).for_each(|part| plan.store(slots[i][part], base, k * element + size * part));
            }
        }
        plan
    }

    fn touch(&mut self, width: Width, base: Base, offset: usize) {
        self.reach[base as usize] = self.reach[base as usize].max(offset + width.bytes());
    }

    fn memory(&mut self, width: Width, base: Base, offset: usize) -> Value {
        self.touch(width, base, offset);
        self.values.push((width, Some(Address { base, offset })));
        self.values.len() as Value - 1
    }

    fn store(&mut self, value: Value, base: Base, offset: usize) {
        self.touch(self.values[value as usize].0, base, offset);
        self.steps.push(Step::Store(value, Address { base, offset }));
    }

    fn reserve(&mut self, bytes: usize) -> usize {
        let at = self.scratch;
        self.scratch += bytes.next_multiple_of(32);
        at
    }

    fn constant(&mut self, value: f64, width: Width) -> Value {
        if let Some(&known) = self.known.get(&(value.to_bits(), width)) {
            return known;
        }
        let offset = (self.first_constant + self.constants.len()) * self.element;
        self.constants.extend(std::iter::repeat_n(value, width.bytes().div_ceil(self.element)));
        let constant = self.memory(width, Base::Fixed, offset);
        self.known.insert((value.to_bits(), width), constant);
        constant
    }

    fn wide<const N: usize>(&mut self, kind: Kind, width: Width, operands: [Value; N]) -> Value {
        self.values.push((width, None));
        let result = self.values.len() as Value - 1;
        self.steps.push(Step::Compute(kind, result, std::array::from_fn(|k| operands.get(k).copied().unwrap_or(NONE))));
        result
    }

    fn compute<const N: usize>(&mut self, kind: Kind, operands: [Value; N]) -> Value {
        self.wide(kind, self.values[operands[0] as usize].0, operands)
    }

    fn with_constant(&mut self, kind: Kind, a: Value, constant: f64) -> Value {
        let constant = self.constant(constant, self.values[a as usize].0);
        self.compute(kind, [a, constant])
    }

    fn abs(&mut self, a: Value) -> Value {
        self.with_constant(Kind::And, a, f64::from_bits(u64::MAX >> 1))
    }

    /// One step whose operands are values already.
    fn step(&mut self, op: Op, width: Width, shift: usize) -> Value {
        match op {
            Op::Number(value) => self.constant(value, width),
            // The frame has just been stored in halves, and one load of both would wait for them to reach the cache.
            Op::Input(_) if width == Width::Eight => {
                let halves = [0, 32].map(|shift| self.step(op, Width::Four, shift));
                self.wide(Kind::Join, width, halves)
            }
            Op::Input(k) => {
                let (base, k) = match (k as usize, self.apart) {
                    (k, Some(apart)) if k < apart.positions => (Base::Positions, k),
                    (k, Some(apart)) if k < apart.positions + apart.velocities => {
                        (Base::Velocities, k - apart.positions)
                    }
                    (k, _) => (Base::Frame, k),
                };
                self.memory(width, base, k * self.element + shift)
            }
            Op::Fixed(k) => self.memory(width, Base::Fixed, k as usize * self.element + shift),
            Op::Unary(Unary::Neg, a) => self.with_constant(Kind::Xor, a, -0.0),
            Op::Unary(Unary::Abs, a) => self.abs(a),
            Op::Unary(Unary::Sqrt, a) => self.compute(Kind::Sqrt, [a]),
            Op::Binary(kind, a, b) => self.compute(Kind::Arithmetic(kind), [a, b]),
            Op::Ternary(Ternary::Pick, a, b, c) => {
                // 0 − max(a, 0) has its sign bit set just where a > 0.
                let (zero, above) =
                    (self.constant(0.0, width), self.with_constant(Kind::Arithmetic(Binary::Max), a, 0.0));
                let sign = self.compute(Kind::Arithmetic(Binary::Sub), [zero, above]);
                self.compute(Kind::BySign, [c, b, sign])
            }
            Op::Ternary(kind, a, b, c) => self.compute(Kind::Fused(kind), [a, b, c]),
            Op::Unary(..) | Op::SinCos(_) | Op::Cosine | Op::Table(..) => unreachable!("planned as an angle or a call"),
        }
    }

    /// Two like steps in one instruction.
    fn pair(&mut self, [first, second]: [Op; 2]) -> [Value; 2] {
        let mut others = second.operands();
        let joined = first.map(|a| self.wide(Kind::Join, Width::Two, [a, others.next().unwrap_or(a)]));
        let both = self.step(joined, Width::Two, 0);
        [0, 1].map(|half| self.wide(Kind::Half(half), Width::One, [both]))
    }

    /// Plans the sine or cosine at this step. Single numbers share a register.
    fn angles(&mut self, body: &Code, first: usize, width: Width, slots: &mut [[Value; 4]]) {
        let mut group = body.angle_group(first);
        let assign = |slots: &mut [[Value; 4]], i: usize, part: usize, sine: Value, cosine: Value| match body.ops[i] {
            Op::SinCos(_) => (slots[i][part], slots[i + 1][part]) = (sine, cosine),
            Op::Unary(Unary::Sin, _) => slots[i][part] = sine,
            _ => slots[i][part] = cosine,
        };
        if width != Width::One {
            group.truncate(1);
            for part in 0..self.element / width.bytes() {
                let (sine, cosine) = self.sin_cos(slots[group[0].1 as usize][part]);
                assign(slots, first, part, sine, cosine);
            }
            return;
        }
        group.truncate(PACKED.numbers());
        let angle = |k: usize| slots[group[k % group.len()].1 as usize][0];
        let mut all = self.wide(Kind::Join, Width::Two, [angle(0), angle(1)]);
        if PACKED == Width::Four {
            let high = if group.len() > 2 { self.wide(Kind::Join, Width::Two, [angle(2), angle(3)]) } else { all };
            all = self.wide(Kind::Join, Width::Four, [all, high]);
        }
        let (sines, cosines) = self.sin_cos(all);
        let at = self.reserve(64);
        self.store(sines, Base::Scratch, at);
        self.store(cosines, Base::Scratch, at + 32);
        for (k, &(i, _)) in group.iter().enumerate() {
            let [sine, cosine] = [0, 32].map(|part| self.memory(width, Base::Scratch, at + part + 8 * k));
            assign(slots, i, 0, sine, cosine);
        }
    }

    /// The instructions of `lagrange_tape::trig`.
    fn sin_cos(&mut self, x: Value) -> (Value, Value) {
        const FMA: Kind = Kind::Fused(Ternary::MulAdd);
        let (width, [sub, mul]) = (self.values[x as usize].0, [Binary::Sub, Binary::Mul].map(Kind::Arithmetic));
        let [per_turn, shift, limit, half, one, zero] =
            [std::f64::consts::FRAC_2_PI, SHIFT, LIMIT, -0.5, 1.0, 0.0].map(|c| self.constant(c, width));
        let quadrant = self.compute(FMA, [x, per_turn, shift]);
        let size = self.abs(x);
        let room = self.compute(sub, [limit, size]);
        self.far = if self.far == NONE { room } else { self.compute(Kind::Or, [self.far, room]) };
        let turns = self.compute(sub, [quadrant, shift]);
        let r = QUARTER_TURN.iter().fold(x, |r, &part| {
            let part = self.constant(-part, width);
            self.compute(FMA, [turns, part, r])
        });
        let z = self.compute(mul, [r, r]);
        let z2 = self.compute(mul, [z, z]);
        let [odd_part, even_part] = [SINE, COSINE].map(|coefficients| {
            let c = coefficients.map(|c| self.constant(c, width));
            let [low, middle, high] = [0, 2, 4].map(|k| self.compute(FMA, [z, c[k + 1], c[k]]));
            let upper = self.compute(FMA, [z2, high, middle]);
            self.compute(FMA, [z2, upper, low])
        });
        let (cube, parabola) = (self.compute(FMA, [r, z, zero]), self.compute(FMA, [z, half, one]));
        let (sine, cosine) = (self.compute(FMA, [cube, odd_part, r]), self.compute(FMA, [z2, even_part, parabola]));
        let (odd, second_bit) =
            (self.compute(Kind::ShiftLeft(63), [quadrant]), self.compute(Kind::ShiftLeft(62), [quadrant]));
        let flip = self.with_constant(Kind::And, second_bit, -0.0);
        let flip_cosine = self.compute(Kind::Xor, [flip, odd]);
        let (sine, cosine) =
            (self.compute(Kind::BySign, [sine, cosine, odd]), self.compute(Kind::BySign, [cosine, sine, odd]));
        (self.compute(Kind::Xor, [sine, flip]), self.compute(Kind::Xor, [cosine, flip_cosine]))
    }
}
