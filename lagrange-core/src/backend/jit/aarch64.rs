//! Encodes AArch64 with NEON, after the Arm Architecture Reference Manual, chapter C7.

use super::instruction::{Addend, Address, Base, Kind, Operand, Width};
use lagrange_tape::{Binary, Ternary};

pub const PACKED: Width = Width::Two;
/// A callee would have to keep v8 to v15, so they are left alone.
const VECTORS: [u32; 22] = [0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29];
/// The vector for an operand from memory, and the one for a result on its way.
const LOADED: u32 = 30;
const PARTIAL: u32 = 31;
/// The general register for a long offset or an address.
const NUMBER: u32 = 9;
/// The first of the general registers in which the arguments are kept across calls.
const SAVED: u32 = 19;
/// `stp x29, x30, [sp, #-64]!`, `mov x29, sp`, and an `stp` for each pair of x19 to x24.
const PROLOGUE: [u32; 5] = [0xa9bc_7bfd, 0x9100_03fd, 0xa901_53f3, 0xa902_5bf5, 0xa903_63f7];
const EPILOGUE: [u32; 4] = [0xa943_63f7, 0xa942_5bf5, 0xa941_53f3, 0xa8c4_7bfd];

const MOVZ: u32 = 0xd280_0000;
const MOVK: u32 = 0xf280_0000;
const ADD: u32 = 0x8b00_0000;
const MOV: u32 = 0xaa00_03e0;
const BLR: u32 = 0xd63f_0000;
const RET: u32 = 0xd65f_03c0;
const ORR: u32 = 0x4ea0_1c00;
const BSL: u32 = 0x6e60_1c00;
const FCMGT: u32 = 0x6ee0_e400;
const CMLT_ZERO: u32 = 0x4ee0_a800;
const FNEG: u32 = 0x6ee0_f800;
const FMLA: u32 = 0x4e60_cc00;
const FMLS: u32 = 0x4ee0_cc00;
/// `umaxv s, v.4s` and `fmov w, s`.
const UMAXV: u32 = 0x6eb0_a800;
const FMOV: u32 = 0x1e26_0000;

pub fn lane_width() -> Width {
    Width::Two
}

pub fn registers() -> usize {
    VECTORS.len()
}

pub fn reads_memory(_: Kind, _: Width) -> bool {
    false
}

fn vector(register: u8) -> u32 {
    VECTORS[usize::from(register)]
}

/// For a single number, and for two.
fn opcodes(kind: Kind) -> [u32; 2] {
    match kind {
        Kind::Arithmetic(Binary::Add) => [0x1e60_2800, 0x4e60_d400],
        Kind::Arithmetic(Binary::Sub) => [0x1e60_3800, 0x4ee0_d400],
        Kind::Arithmetic(Binary::Mul) => [0x1e60_0800, 0x6e60_dc00],
        Kind::Arithmetic(Binary::Div) => [0x1e60_1800, 0x6e60_fc00],
        Kind::Sqrt => [0x1e61_c000, 0x6ee1_f800],
        Kind::And => [0x4e20_1c00; 2],
        Kind::Or => [ORR; 2],
        Kind::Xor => [0x6e20_1c00; 2],
        Kind::ShiftLeft(bits) => [0x4f40_5400 | bits << 16; 2],
        Kind::Join | Kind::Half(0) => [0x4ec0_3800; 2],
        Kind::Half(_) => [0x4ec0_7800; 2],
        Kind::Arithmetic(_) | Kind::Fused(_) | Kind::BySign => unreachable!("more than one instruction"),
    }
}

pub struct Assembler {
    bytes: Vec<u8>,
    calls: bool,
}

impl Assembler {
    pub fn new(calls: bool) -> Assembler {
        let mut assembler = Assembler { bytes: Vec::new(), calls };
        if calls {
            PROLOGUE.into_iter().for_each(|word| assembler.emit(word, [0; 3]));
            (0..Base::COUNT as u32).for_each(|argument| assembler.emit(MOV, [SAVED + argument, 0, argument]));
        }
        assembler
    }

    /// Fills in the fields Rd, Rn and Rm.
    fn emit(&mut self, opcode: u32, [d, n, m]: [u32; 3]) {
        self.bytes.extend((opcode | m << 16 | n << 5 | d).to_le_bytes());
    }

    fn base(&self, base: Base) -> u32 {
        base as u32 + if self.calls { SAVED } else { 0 }
    }

    fn set(&mut self, register: u32, value: usize) {
        for part in 0..4 {
            let bits = (value >> (16 * part)) as u32 & 0xffff;
            if part == 0 || bits != 0 {
                self.emit(if part == 0 { MOVZ } else { MOVK } | part << 21 | bits << 5, [register, 0, 0]);
            }
        }
    }

    /// `str` or `ldr`, with the offset in the instruction where it fits.
    fn transfer(&mut self, is_load: bool, width: Width, vector: u32, Address { base, offset }: Address) {
        let opcode = if width == Width::One { 0xfc00_0000 } else { 0x3c80_0000 } | u32::from(is_load) << 22;
        let (base, steps) = (self.base(base), offset / width.bytes());
        if offset.is_multiple_of(width.bytes()) && steps < 4096 {
            self.emit(opcode | 1 << 24 | (steps as u32) << 10, [vector, base, 0]);
        } else {
            self.set(NUMBER, offset);
            self.emit(opcode | 0x0020_6800, [vector, base, NUMBER]);
        }
    }

    fn loaded(&mut self, width: Width, operand: Operand, into: u32) -> u32 {
        match operand {
            Operand::Register(register) => vector(register),
            Operand::Memory(address) => {
                self.transfer(true, width, into, address);
                into
            }
        }
    }

    fn assign(&mut self, target: u32, source: u32) {
        if target != source {
            self.emit(ORR, [target, source, source]);
        }
    }

    pub fn copy(&mut self, width: Width, target: u8, source: Operand) {
        let source = self.loaded(width, source, vector(target));
        self.assign(vector(target), source);
    }

    pub fn store(&mut self, width: Width, address: Address, source: u8) {
        self.transfer(false, width, vector(source), address);
    }

    pub fn fused(&mut self, kind: Ternary, width: Width, addend: Addend, target: u8, second: u8, third: Operand) {
        let target = vector(target);
        let mut operands = [target, vector(second), self.loaded(width, third, LOADED)];
        operands.swap(addend as usize, 2);
        let [a, b, c] = operands;
        if width == Width::One {
            let opcode = match kind {
                Ternary::MulSub => 0x1f60_8000,
                Ternary::NegMulAdd => 0x1f40_8000,
                Ternary::NegMulSub => 0x1f60_0000,
                Ternary::MulAdd | Ternary::Pick => 0x1f40_0000,
            };
            return self.emit(opcode | c << 10, [target, a, b]);
        }
        // The vector forms add to their target.
        let sum = if target == a || target == b { PARTIAL } else { target };
        match kind {
            Ternary::MulSub | Ternary::NegMulSub => self.emit(FNEG, [sum, c, 0]),
            _ => self.assign(sum, c),
        }
        self.emit(if matches!(kind, Ternary::NegMulAdd | Ternary::NegMulSub) { FMLS } else { FMLA }, [sum, a, b]);
        self.assign(target, sum);
    }

    pub fn compute(&mut self, kind: Kind, width: Width, target: u8, first: u8, second: Operand, third: u8) {
        let (target, a, b) = (vector(target), vector(first), self.loaded(width, second, LOADED));
        let opcode = || opcodes(kind)[usize::from(width != Width::One)];
        // `fmin` and `fmax` would treat NaN and -0 otherwise than the tape does.
        let (test, compared, [chosen, other]) = match kind {
            Kind::Arithmetic(Binary::Min) => (FCMGT, [b, a], [a, b]),
            Kind::Arithmetic(Binary::Max) => (FCMGT, [a, b], [a, b]),
            Kind::BySign => (CMLT_ZERO, [vector(third), 0], [b, a]),
            Kind::Sqrt | Kind::ShiftLeft(_) => return self.emit(opcode(), [target, a, 0]),
            _ => return self.emit(opcode(), [target, a, b]),
        };
        self.emit(test, [PARTIAL, compared[0], compared[1]]);
        self.emit(BSL, [PARTIAL, chosen, other]);
        self.assign(target, PARTIAL);
    }

    /// Calls `address(function, scratch + offset, count)`.
    pub fn call(&mut self, address: usize, function: u32, offset: usize, count: u32) {
        for (register, value) in [(0, function as usize), (1, offset), (2, count as usize), (NUMBER, address)] {
            self.set(register, value);
        }
        self.emit(ADD, [1, 1, self.base(Base::Scratch)]);
        self.emit(BLR, [0, NUMBER, 0]);
    }

    /// The function returns 0, unless the register `far` has a sign bit set.
    pub fn finish(mut self, far: Option<(u8, Width)>) -> Vec<u8> {
        match far {
            Some((register, _)) => {
                self.emit(CMLT_ZERO, [PARTIAL, vector(register), 0]);
                self.emit(UMAXV, [PARTIAL, PARTIAL, 0]);
                self.emit(FMOV, [0, PARTIAL, 0]);
            }
            None => self.set(0, 0),
        }
        if self.calls {
            EPILOGUE.into_iter().for_each(|word| self.emit(word, [0; 3]));
        }
        self.emit(RET, [0; 3]);
        self.bytes
    }
}
