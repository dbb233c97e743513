//! Encodes x86-64 for AVX2 with FMA, or for AVX-512, after Intel's Software Developer's Manual, volume 2. The code follows
//! the System V convention on every system, and Rust's `extern "sysv64"` keeps what Windows would have a callee keep.

use super::instruction::{Addend, Address, Base, Kind, Operand, Width};
use lagrange_tape::{Binary, Ternary};

pub const PACKED: Width = Width::Four;
/// rdi, rsi, rdx, rcx, r8 and r9.
const ARGUMENTS: [u8; Base::COUNT] = [7, 6, 2, 1, 8, 9];
/// Where the arguments are kept across calls: rbx, rbp and r12 to r15.
const SAVED: [u8; Base::COUNT] = [3, 5, 12, 13, 14, 15];
const VZEROUPPER: [u8; 3] = [0xc5, 0xf8, 0x77];
/// The mask register that takes signs.
const SIGNS: u8 = 1;

fn has_avx512() -> bool {
    is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512dq") && is_x86_feature_detected!("avx512vl")
}

pub fn lane_width() -> Width {
    if has_avx512() { Width::Eight } else { Width::Four }
}

pub fn registers() -> usize {
    if has_avx512() { 32 } else { 16 }
}

/// Whether the second operand may be in memory. Bitwise instructions would read past a single number.
pub fn reads_memory(kind: Kind, width: Width) -> bool {
    matches!(kind, Kind::Arithmetic(_)) || width != Width::One && kind != Kind::Join
}

/// The fields that both VEX and EVEX have for an instruction.
#[derive(Clone, Copy)]
struct Opcode {
    /// 1 for 66, 2 for F3 and 3 for F2.
    prefix: u8,
    /// 1 for 0F, 2 for 0F 38 and 3 for 0F 3A.
    map: u8,
    byte: u8,
    width: Width,
    /// VEX.W. In EVEX, all instructions on doubles have it.
    is_wide: bool,
    needs_evex: bool,
    mask: u8,
}

impl Opcode {
    fn packed(byte: u8, width: Width) -> Opcode {
        Opcode { prefix: 1, map: 1, byte, width, is_wide: false, needs_evex: width == Width::Eight, mask: 0 }
    }

    /// For an instruction that has a form for a single number.
    fn numeric(byte: u8, width: Width) -> Opcode {
        Opcode { prefix: if width == Width::One { 3 } else { 1 }, ..Opcode::packed(byte, width) }
    }
}

pub struct Assembler {
    bytes: Vec<u8>,
    calls: bool,
    has_evex: bool,
}

impl Assembler {
    pub fn new(calls: bool) -> Assembler {
        let mut assembler = Assembler { bytes: Vec::new(), calls, has_evex: has_avx512() };
        for (saved, argument) in SAVED.into_iter().zip(ARGUMENTS).filter(|_| calls) {
            // `push saved` and `mov saved, argument`
            assembler.bytes.extend([0x40 | saved >> 3, 0x50 | saved & 7]);
            let registers = 0xc0 | (argument & 7) << 3 | saved & 7;
            assembler.bytes.extend([0x48 | argument >> 3 << 2 | saved >> 3, 0x89, registers]);
        }
        // `push rax` aligns the stack.
        assembler.bytes.extend(calls.then_some(0x50));
        assembler
    }

    fn base(&self, base: Base) -> u8 {
        (if self.calls { SAVED } else { ARGUMENTS })[base as usize]
    }

    /// The ModRM byte and what follows it. A short offset counts in this `unit`.
    fn memory(&mut self, register: u8, Address { base, offset }: Address, unit: usize) {
        let (base, is_short) = (self.base(base) & 7, offset.is_multiple_of(unit) && offset / unit < 128);
        self.bytes.push(if is_short { 0x40 } else { 0x80 } | (register & 7) << 3 | base);
        self.bytes.extend((base == 4).then_some(0x24));
        match is_short {
            true => self.bytes.push((offset / unit) as u8),
            false => self.bytes.extend((offset as u32).to_le_bytes()),
        }
    }

    /// In the shortest form that the machine has.
    fn emit(&mut self, opcode: Opcode, register: u8, source: u8, operand: Operand) {
        let Opcode { prefix, map, byte, width, is_wide, needs_evex, mask } = opcode;
        let (other, evex_is_shorter) = match operand {
            Operand::Register(other) => (other, false),
            Operand::Memory(at) => {
                (self.base(at.base), self.has_evex && (128..128 * width.bytes()).contains(&at.offset))
            }
        };
        let is_evex = needs_evex || evex_is_shorter || (register | source | other) >= 16;
        let (length, inverted) = ((width as u8).saturating_sub(1), |number: u8, bit: u8| !number >> bit & 1);
        let extensions = inverted(register, 3) << 7 | inverted(other, 4) << 6 | inverted(other, 3) << 5 | map;
        let sources = (!source & 15) << 3 | prefix;
        if is_evex {
            let last = length << 5 | inverted(source, 4) << 3 | mask;
            self.bytes.extend([0x62, extensions | inverted(register, 4) << 4, 0x84 | sources, last]);
        } else if map == 1 && other < 8 && !is_wide {
            self.bytes.extend([0xc5, extensions & 0x80 | sources | length << 2]);
        } else {
            self.bytes.extend([0xc4, extensions, u8::from(is_wide) << 7 | sources | length << 2]);
        }
        self.bytes.push(byte);
        match operand {
            Operand::Register(_) => self.bytes.push(0xc0 | (register & 7) << 3 | other & 7),
            Operand::Memory(address) => self.memory(register, address, if is_evex { width.bytes() } else { 1 }),
        }
    }

    pub fn copy(&mut self, width: Width, target: u8, source: Operand) {
        match source {
            Operand::Register(_) => self.emit(Opcode::packed(0x28, width), target, 0, source),
            Operand::Memory(_) => self.emit(Opcode::numeric(0x10, width), target, 0, source),
        }
    }

    pub fn store(&mut self, width: Width, address: Address, source: u8) {
        self.emit(Opcode::numeric(0x11, width), source, 0, Operand::Memory(address));
    }

    pub fn fused(&mut self, kind: Ternary, width: Width, addend: Addend, target: u8, second: u8, third: Operand) {
        // The forms 231, 132 and 213.
        let form = [0xb8, 0x98, 0xa8][addend as usize];
        let signs = match kind {
            Ternary::MulAdd | Ternary::Pick => 0,
            Ternary::MulSub => 2,
            Ternary::NegMulAdd => 4,
            Ternary::NegMulSub => 6,
        };
        let opcode = Opcode::packed(form + signs + u8::from(width == Width::One), width);
        self.emit(Opcode { map: 2, is_wide: true, ..opcode }, target, second, third);
    }

    /// `vpmovq2m`
    fn take_signs(&mut self, width: Width, source: u8) {
        let opcode = Opcode { prefix: 2, map: 2, needs_evex: true, ..Opcode::packed(0x39, width) };
        self.emit(opcode, SIGNS, 0, Operand::Register(source));
    }

    pub fn compute(&mut self, kind: Kind, width: Width, target: u8, first: u8, second: Operand, third: u8) {
        let (packed, numeric) = (|byte| Opcode::packed(byte, width), |byte| Opcode::numeric(byte, width));
        let (opcode, immediate) = match kind {
            Kind::Arithmetic(Binary::Add) => (numeric(0x58), None),
            Kind::Arithmetic(Binary::Mul) => (numeric(0x59), None),
            Kind::Arithmetic(Binary::Sub) => (numeric(0x5c), None),
            Kind::Arithmetic(Binary::Min) => (numeric(0x5d), None),
            Kind::Arithmetic(Binary::Div) => (numeric(0x5e), None),
            Kind::Arithmetic(Binary::Max) => (numeric(0x5f), None),
            Kind::Sqrt if width == Width::One => (numeric(0x51), None),
            Kind::Sqrt => return self.emit(packed(0x51), target, 0, Operand::Register(first)),
            Kind::And => (packed(0x54), None),
            Kind::Or => (packed(0x56), None),
            Kind::Xor => (packed(0x57), None),
            Kind::ShiftLeft(bits) => {
                self.emit(packed(0x73), 6, target, Operand::Register(first));
                return self.bytes.push(bits as u8);
            }
            Kind::BySign if self.has_evex => {
                self.take_signs(width, third);
                (Opcode { map: 2, needs_evex: true, mask: SIGNS, ..packed(0x65) }, None)
            }
            Kind::BySign => (Opcode { map: 3, ..packed(0x4b) }, Some(third << 4)),
            Kind::Half(half) => (packed(0x14 + half), None),
            Kind::Join if width == Width::Two => (packed(0x14), None),
            Kind::Join => (Opcode { map: 3, ..packed(if width == Width::Four { 0x18 } else { 0x1a }) }, Some(1)),
            Kind::Arithmetic(_) | Kind::Fused(_) => unreachable!("planned as a call, or encoded as fused"),
        };
        self.emit(opcode, target, first, second);
        self.bytes.extend(immediate);
    }

    /// Calls `address(function, scratch + offset, count)`.
    pub fn call(&mut self, address: usize, function: u32, offset: usize, count: u32) {
        self.bytes.extend(VZEROUPPER);
        // `lea rsi`, `mov edi`, `mov edx`, `mov rax` and `call rax`
        self.bytes.extend([0x48 | self.base(Base::Scratch) >> 3, 0x8d]);
        self.memory(6, Address { base: Base::Scratch, offset }, 1);
        self.bytes.extend([&[0xbf][..], &function.to_le_bytes(), &[0xba], &count.to_le_bytes()].concat());
        self.bytes.extend([&[0x48, 0xb8][..], &address.to_le_bytes(), &[0xff, 0xd0]].concat());
    }

    /// The function returns the sign bits of the register `far`, or else 0.
    pub fn finish(mut self, far: Option<(u8, Width)>) -> Vec<u8> {
        match far {
            Some((far, width)) if self.has_evex => {
                self.take_signs(width, far);
                // `kmovb eax`
                self.emit(Opcode::packed(0x93, Width::One), 0, 0, Operand::Register(SIGNS));
            }
            // `vmovmskpd eax`
            Some((far, width)) => self.emit(Opcode::packed(0x50, width), 0, 0, Operand::Register(far)),
            // `xor eax, eax`
            None => self.bytes.extend([0x31, 0xc0]),
        }
        self.bytes.extend(VZEROUPPER);
        // `pop rcx` undoes the alignment, and the saved registers follow.
        for saved in [1].into_iter().chain(SAVED.into_iter().rev()).filter(|_| self.calls) {
            self.bytes.extend([0x40 | saved >> 3, 0x58 | saved & 7]);
        }
        self.bytes.push(0xc3);
        self.bytes
    }
}
