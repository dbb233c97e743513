//! Builds a tape step by step: computes nothing twice, sets work on parameters apart, carries signs along for free, and
//! fuses products into sums.

use lagrange_tape::{Binary, Code, Op, Tables, Tape, Ternary, Unary};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// A step's value, or its negative. Fixed values sort first.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value {
    varies: bool,
    /// About when it is ready, in cycles.
    delay: u32,
    slot: u32,
    negated: bool,
}

impl std::ops::Neg for Value {
    type Output = Value;
    fn neg(self) -> Value {
        Value { negated: !self.negated, ..self }
    }
}

impl Value {
    fn size(self) -> Value {
        Value { negated: false, ..self }
    }

    fn signed(self, negated: bool) -> Value {
        if negated { -self } else { self }
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Number(u64),
    Input(u32),
    Fixed(u32),
    Unary(Unary, u32),
    Binary(Binary, u32, u32),
    Ternary(Ternary, u32, u32, u32),
    SinCos(u32),
    Table(u16, u8, u32),
}

pub struct Builder {
    /// The setup, then the body.
    codes: [Code; 2],
    known: FxHashMap<(bool, Key), u32>,
    /// For a step of the setup, the body's step that reads it.
    imported: FxHashMap<u32, u32>,
}

impl Builder {
    /// With room for about this many steps.
    pub fn new(steps: usize, tables: &Tables) -> Builder {
        let known = FxHashMap::with_capacity_and_hasher(steps, FxBuildHasher);
        let codes = [(); 2].map(|()| Code { tables: tables.clone(), ..Code::default() });
        Builder { codes, known, imported: FxHashMap::default() }
    }

    fn step(&mut self, varies: bool, op: Op) -> u32 {
        let key = match op {
            Op::Number(value) => Key::Number(value.to_bits()),
            Op::Input(k) => Key::Input(k),
            Op::Fixed(k) => Key::Fixed(k),
            Op::Unary(kind, a) => Key::Unary(kind, a),
            Op::Binary(kind @ (Binary::Add | Binary::Mul), a, b) => Key::Binary(kind, a.min(b), a.max(b)),
            Op::Binary(kind, a, b) => Key::Binary(kind, a, b),
            Op::Ternary(kind, a, b, c) => Key::Ternary(kind, a, b, c),
            Op::SinCos(a) => Key::SinCos(a),
            Op::Table(table, order, a) => Key::Table(table, order, a),
            Op::Cosine => unreachable!("a cosine comes with its sine"),
        };
        let code = &mut self.codes[usize::from(varies)];
        *self.known.entry((varies, key)).or_insert_with(|| {
            let slot = code.push(op);
            code.ops.extend(matches!(op, Op::SinCos(_)).then_some(Op::Cosine));
            slot
        })
    }

    /// The step that holds a value with its sign, in the body or in the setup.
    fn slot(&mut self, value: Value, in_body: bool) -> u32 {
        let own = if value.negated { self.step(value.varies, Op::Unary(Unary::Neg, value.slot)) } else { value.slot };
        if value.varies || !in_body {
            return own;
        }
        if let Op::Number(number) = self.codes[0].ops[value.slot as usize] {
            return self.step(true, Op::Number(if value.negated { -number } else { number }));
        }
        if !self.imported.contains_key(&own) {
            self.codes[0].outputs.push(own);
            let slot = self.step(true, Op::Fixed(self.codes[0].outputs.len() as u32 - 1));
            self.imported.insert(own, slot);
        }
        self.imported[&own]
    }

    fn emit<const N: usize>(&mut self, operands: [Value; N], op: impl FnOnce([u32; N]) -> Op) -> Value {
        let varies = operands.iter().any(|value| value.varies);
        let op = op(operands.map(|value| self.slot(value, varies)));
        let delay = if varies { operands.iter().map(|value| value.delay).max().unwrap_or(0) + op.latency() } else { 0 };
        Value { varies, delay, slot: self.step(varies, op), negated: false }
    }

    pub fn number(&mut self, value: f64) -> Value {
        self.emit([], |[]| Op::Number(value.abs())).signed(value < 0.0)
    }

    pub fn parameter(&mut self, index: usize) -> Value {
        self.emit([], |[]| Op::Fixed(index as u32))
    }

    pub fn input(&mut self, entry: usize) -> Value {
        Value { varies: true, delay: 0, slot: self.step(true, Op::Input(entry as u32)), negated: false }
    }

    fn is_one(&self, value: Value) -> bool {
        !value.varies && self.codes[0].ops[value.slot as usize] == Op::Number(1.0)
    }

    pub fn unary(&mut self, kind: Unary, a: Value) -> Value {
        self.emit([if kind == Unary::Abs { a.size() } else { a }], |[a]| Op::Unary(kind, a))
    }

    pub fn binary(&mut self, kind: Binary, a: Value, b: Value) -> Value {
        self.emit([a, b], |[a, b]| Op::Binary(kind, a, b))
    }

    pub fn pick(&mut self, condition: Value, above: Value, otherwise: Value) -> Value {
        self.emit([condition, above, otherwise], |[a, b, c]| Op::Ternary(Ternary::Pick, a, b, c))
    }

    pub fn table(&mut self, table: u16, order: u8, a: Value) -> Value {
        self.emit([a], |[a]| Op::Table(table, order, a))
    }

    pub fn sin_cos(&mut self, angle: Value) -> (Value, Value) {
        let sine = self.emit([angle.size()], |[a]| Op::SinCos(a));
        (sine.signed(angle.negated), Value { slot: sine.slot + 1, ..sine })
    }

    pub fn add(&mut self, a: Value, b: Value) -> Value {
        let (a, b) = (a.min(b), a.max(b));
        self.binary(if a.negated == b.negated { Binary::Add } else { Binary::Sub }, a.size(), b.size())
            .signed(a.negated)
    }

    pub fn mul(&mut self, a: Value, b: Value) -> Value {
        let size = match (self.is_one(a), self.is_one(b)) {
            (true, _) => b.size(),
            (_, true) => a.size(),
            _ => self.binary(Binary::Mul, a.size(), b.size()),
        };
        size.signed(a.negated != b.negated)
    }

    pub fn div(&mut self, a: Value, b: Value) -> Value {
        self.binary(Binary::Div, a.size(), b.size()).signed(a.negated != b.negated)
    }

    /// Combines the values, the latest last, so that the fixed ones are hoisted and the wait is short.
    pub fn gather(
        &mut self,
        mut values: Vec<Value>,
        combine: fn(&mut Builder, Value, Value) -> Value,
    ) -> Option<Value> {
        values.sort();
        values.into_iter().reduce(|a, b| combine(self, a, b))
    }

    pub fn finish(mut self, outputs: &[Value]) -> Tape {
        self.codes[1].outputs = outputs.iter().map(|&value| self.slot(value, true)).collect();
        let [setup, body] = self.codes;
        Tape { setup: setup.pruned(), body: angles_together(fused(body.pruned()).pruned()) }
    }
}

/// Moves each product that only one sum needs into that sum, and a negation into the step before it.
fn fused(mut code: Code) -> Code {
    let mut uses = vec![0u32; code.ops.len()];
    code.ops
        .iter()
        .flat_map(|op| op.operands())
        .chain(code.outputs.iter().copied())
        .for_each(|a| uses[a as usize] += 1);
    for i in 0..code.ops.len() {
        let only = |a: u32| Some(code.ops[a as usize]).filter(|_| uses[a as usize] == 1);
        let product = |a: u32| if let Some(Op::Binary(Binary::Mul, x, y)) = only(a) { Some((x, y)) } else { None };
        code.ops[i] = match code.ops[i] {
            Op::Binary(kind @ (Binary::Add | Binary::Sub), a, b) => match (product(a), product(b), kind == Binary::Add)
            {
                (_, Some((x, y)), true) => Op::Ternary(Ternary::MulAdd, x, y, a),
                (_, Some((x, y)), false) => Op::Ternary(Ternary::NegMulAdd, x, y, a),
                (Some((x, y)), _, true) => Op::Ternary(Ternary::MulAdd, x, y, b),
                (Some((x, y)), _, false) => Op::Ternary(Ternary::MulSub, x, y, b),
                _ => continue,
            },
            Op::Unary(Unary::Neg, a) => match only(a) {
                Some(Op::Binary(Binary::Sub, x, y)) => Op::Binary(Binary::Sub, y, x),
                Some(Op::Ternary(Ternary::MulAdd, x, y, z)) => Op::Ternary(Ternary::NegMulSub, x, y, z),
                Some(Op::Ternary(Ternary::MulSub, x, y, z)) => Op::Ternary(Ternary::NegMulAdd, x, y, z),
                Some(Op::Ternary(Ternary::NegMulAdd, x, y, z)) => Op::Ternary(Ternary::MulSub, x, y, z),
                _ => continue,
            },
            _ => continue,
        };
    }
    code
}

/// Moves sines and cosines to the front and next to each other, where back ends take several at once.
fn angles_together(code: Code) -> Code {
    let ops = &code.ops;
    let is_trig = |i: usize| ops[i].angle().is_some() || ops[i] == Op::Cosine;
    let mut early: Vec<bool> = (0..ops.len()).map(is_trig).collect();
    for (i, op) in ops.iter().enumerate().rev() {
        op.operands().for_each(|a| early[a as usize] |= early[i]);
    }
    // Odd for a sine or cosine, and even for what lies between those.
    let mut rounds = vec![0u32; ops.len()];
    for (i, op) in ops.iter().enumerate() {
        let after = op.operands().map(|a| rounds[a as usize].next_multiple_of(2)).max().unwrap_or(0);
        rounds[i] = if *op == Op::Cosine { rounds[i - 1] } else { after + u32::from(is_trig(i)) };
    }
    let mut order: Vec<usize> = (0..ops.len()).collect();
    order.sort_by_key(|&i| if early[i] { rounds[i] } else { u32::MAX });
    code.reordered(&order)
}
