//! The instructions that plans are made of, and their encodings.

use iced_x86::Code::{self, *};
use iced_x86::{Encoder, IcedError, Instruction, MemoryOperand, Register};
use lagrange_tape::{Binary, Ternary};

/// How many numbers a register holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Width {
    One,
    Four,
    Eight,
}

impl Width {
    pub fn bytes(self) -> usize {
        [8, 32, 64][self as usize]
    }

    fn register(self, number: u8) -> Register {
        [Register::XMM0, Register::YMM0, Register::ZMM0][self as usize] + u32::from(number)
    }
}

/// The function's arguments, in order.
#[derive(Clone, Copy)]
pub enum Base {
    Frame,
    Fixed,
    Out,
    Scratch,
}

#[derive(Clone, Copy)]
pub struct Address {
    pub base: Base,
    pub offset: usize,
}

#[derive(Clone, Copy)]
pub enum Operand {
    Register(u8),
    Memory(Address),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Arithmetic(Binary),
    Fused(Ternary),
    Sqrt,
    And,
    Or,
    Xor,
    ShiftLeft(u32),
    /// The second operand where the third has its sign bit set, and else the first.
    BySign,
    /// Two single numbers in one register. Its own width would lose one in a spill, but it is used too soon for that.
    Pair,
    /// Two pairs in one register.
    Join,
}

impl Kind {
    pub fn commutes(self) -> bool {
        matches!(self, Kind::Arithmetic(Binary::Add | Binary::Mul))
    }

    /// Whether the second operand may be in memory. Bitwise instructions would read past a single number.
    pub fn reads_memory(self, width: Width) -> bool {
        matches!(self, Kind::Arithmetic(_)) || width != Width::One && self != Kind::Join
    }
}

/// By where the addend stands: first (the 231 form), second (132) or third (213).
#[rustfmt::skip]
fn fused_codes(kind: Ternary) -> [[Code; 3]; 3] {
    match kind {
        Ternary::MulSub => [
            [VEX_Vfmsub231sd_xmm_xmm_xmmm64, VEX_Vfmsub231pd_ymm_ymm_ymmm256, EVEX_Vfmsub231pd_zmm_k1z_zmm_zmmm512b64_er],
            [VEX_Vfmsub132sd_xmm_xmm_xmmm64, VEX_Vfmsub132pd_ymm_ymm_ymmm256, EVEX_Vfmsub132pd_zmm_k1z_zmm_zmmm512b64_er],
            [VEX_Vfmsub213sd_xmm_xmm_xmmm64, VEX_Vfmsub213pd_ymm_ymm_ymmm256, EVEX_Vfmsub213pd_zmm_k1z_zmm_zmmm512b64_er],
        ],
        Ternary::NegMulAdd => [
            [VEX_Vfnmadd231sd_xmm_xmm_xmmm64, VEX_Vfnmadd231pd_ymm_ymm_ymmm256, EVEX_Vfnmadd231pd_zmm_k1z_zmm_zmmm512b64_er],
            [VEX_Vfnmadd132sd_xmm_xmm_xmmm64, VEX_Vfnmadd132pd_ymm_ymm_ymmm256, EVEX_Vfnmadd132pd_zmm_k1z_zmm_zmmm512b64_er],
            [VEX_Vfnmadd213sd_xmm_xmm_xmmm64, VEX_Vfnmadd213pd_ymm_ymm_ymmm256, EVEX_Vfnmadd213pd_zmm_k1z_zmm_zmmm512b64_er],
        ],
        Ternary::NegMulSub => [
            [VEX_Vfnmsub231sd_xmm_xmm_xmmm64, VEX_Vfnmsub231pd_ymm_ymm_ymmm256, EVEX_Vfnmsub231pd_zmm_k1z_zmm_zmmm512b64_er],
            [VEX_Vfnmsub132sd_xmm_xmm_xmmm64, VEX_Vfnmsub132pd_ymm_ymm_ymmm256, EVEX_Vfnmsub132pd_zmm_k1z_zmm_zmmm512b64_er],
            [VEX_Vfnmsub213sd_xmm_xmm_xmmm64, VEX_Vfnmsub213pd_ymm_ymm_ymmm256, EVEX_Vfnmsub213pd_zmm_k1z_zmm_zmmm512b64_er],
        ],
        Ternary::MulAdd | Ternary::Pick => [
            [VEX_Vfmadd231sd_xmm_xmm_xmmm64, VEX_Vfmadd231pd_ymm_ymm_ymmm256, EVEX_Vfmadd231pd_zmm_k1z_zmm_zmmm512b64_er],
            [VEX_Vfmadd132sd_xmm_xmm_xmmm64, VEX_Vfmadd132pd_ymm_ymm_ymmm256, EVEX_Vfmadd132pd_zmm_k1z_zmm_zmmm512b64_er],
            [VEX_Vfmadd213sd_xmm_xmm_xmmm64, VEX_Vfmadd213pd_ymm_ymm_ymmm256, EVEX_Vfmadd213pd_zmm_k1z_zmm_zmmm512b64_er],
        ],
    }
}

/// The instructions that take a target and two operands, for each width.
#[rustfmt::skip]
fn plain_codes(kind: Kind) -> [Code; 3] {
    match kind {
        Kind::Arithmetic(Binary::Add) => [VEX_Vaddsd_xmm_xmm_xmmm64, VEX_Vaddpd_ymm_ymm_ymmm256, EVEX_Vaddpd_zmm_k1z_zmm_zmmm512b64_er],
        Kind::Arithmetic(Binary::Sub) => [VEX_Vsubsd_xmm_xmm_xmmm64, VEX_Vsubpd_ymm_ymm_ymmm256, EVEX_Vsubpd_zmm_k1z_zmm_zmmm512b64_er],
        Kind::Arithmetic(Binary::Mul) => [VEX_Vmulsd_xmm_xmm_xmmm64, VEX_Vmulpd_ymm_ymm_ymmm256, EVEX_Vmulpd_zmm_k1z_zmm_zmmm512b64_er],
        Kind::Arithmetic(Binary::Div) => [VEX_Vdivsd_xmm_xmm_xmmm64, VEX_Vdivpd_ymm_ymm_ymmm256, EVEX_Vdivpd_zmm_k1z_zmm_zmmm512b64_er],
        Kind::Arithmetic(Binary::Min) => [VEX_Vminsd_xmm_xmm_xmmm64, VEX_Vminpd_ymm_ymm_ymmm256, EVEX_Vminpd_zmm_k1z_zmm_zmmm512b64_sae],
        Kind::Arithmetic(Binary::Max) => [VEX_Vmaxsd_xmm_xmm_xmmm64, VEX_Vmaxpd_ymm_ymm_ymmm256, EVEX_Vmaxpd_zmm_k1z_zmm_zmmm512b64_sae],
        Kind::And => [VEX_Vandpd_xmm_xmm_xmmm128, VEX_Vandpd_ymm_ymm_ymmm256, EVEX_Vandpd_zmm_k1z_zmm_zmmm512b64],
        Kind::Or => [VEX_Vorpd_xmm_xmm_xmmm128, VEX_Vorpd_ymm_ymm_ymmm256, EVEX_Vorpd_zmm_k1z_zmm_zmmm512b64],
        Kind::Xor => [VEX_Vxorpd_xmm_xmm_xmmm128, VEX_Vxorpd_ymm_ymm_ymmm256, EVEX_Vxorpd_zmm_k1z_zmm_zmmm512b64],
        Kind::Sqrt => [VEX_Vsqrtsd_xmm_xmm_xmmm64, VEX_Vsqrtpd_ymm_ymmm256, EVEX_Vsqrtpd_zmm_k1z_zmmm512b64_er],
        Kind::ShiftLeft(_) => [INVALID, VEX_Vpsllq_ymm_ymm_imm8, EVEX_Vpsllq_zmm_k1z_zmmm512b64_imm8],
        Kind::BySign => [VEX_Vblendvpd_xmm_xmm_xmmm128_xmm, VEX_Vblendvpd_ymm_ymm_ymmm256_ymm, EVEX_Vblendmpd_zmm_k1z_zmm_zmmm512b64],
        Kind::Pair => [VEX_Vunpcklpd_xmm_xmm_xmmm128; 3],
        Kind::Join => [VEX_Vinsertf128_ymm_ymm_xmmm128_imm8; 3],
        Kind::Arithmetic(_) | Kind::Fused(_) => [INVALID; 3],
    }
}

const ARGUMENTS: [Register; 4] = [Register::RDI, Register::RSI, Register::RDX, Register::RCX];
/// Where the arguments are kept across calls. The fifth only aligns the stack.
const SAVED: [Register; 5] = [Register::RBX, Register::RBP, Register::R14, Register::R15, Register::R12];

pub struct Assembler {
    encoder: Encoder,
    calls: bool,
    reach: [usize; 4],
    failed: bool,
}

impl Assembler {
    pub fn new(calls: bool) -> Assembler {
        let mut assembler = Assembler { encoder: Encoder::new(64), calls, reach: [0; 4], failed: false };
        if calls {
            SAVED.iter().for_each(|&saved| assembler.emit(Instruction::with1(Push_r64, saved)));
            SAVED
                .iter()
                .zip(ARGUMENTS)
                .for_each(|(&saved, argument)| assembler.emit(Instruction::with2(Mov_r64_rm64, saved, argument)));
        }
        assembler
    }

    fn emit(&mut self, instruction: Result<Instruction, IcedError>) {
        self.failed |= instruction.and_then(|instruction| self.encoder.encode(&instruction, 0)).is_err();
    }

    fn memory(&mut self, width: Width, Address { base, offset }: Address) -> MemoryOperand {
        self.reach[base as usize] = self.reach[base as usize].max(offset + width.bytes());
        MemoryOperand::with_base_displ(
            if self.calls { SAVED[base as usize] } else { ARGUMENTS[base as usize] },
            offset as i64,
        )
    }

    pub fn copy(&mut self, width: Width, target: u8, source: Operand) {
        let instruction = match source {
            Operand::Register(source) => {
                let code =
                    [VEX_Vmovapd_xmm_xmmm128, VEX_Vmovapd_ymm_ymmm256, EVEX_Vmovapd_zmm_k1z_zmmm512][width as usize];
                Instruction::with2(code, width.register(target), width.register(source))
            }
            Operand::Memory(address) => {
                let code = [VEX_Vmovsd_xmm_m64, VEX_Vmovupd_ymm_ymmm256, EVEX_Vmovupd_zmm_k1z_zmmm512][width as usize];
                Instruction::with2(code, width.register(target), self.memory(width, address))
            }
        };
        self.emit(instruction);
    }

    pub fn store(&mut self, width: Width, address: Address, source: u8) {
        let code = [VEX_Vmovsd_m64_xmm, VEX_Vmovupd_ymmm256_ymm, EVEX_Vmovupd_zmmm512_k1z_zmm][width as usize];
        let memory = self.memory(width, address);
        self.emit(Instruction::with2(code, memory, width.register(source)));
    }

    fn three(
        &mut self,
        code: Code,
        width: Width,
        target: u8,
        first: u8,
        second: Operand,
    ) -> Result<Instruction, IcedError> {
        let (target, first) = (width.register(target), width.register(first));
        match second {
            Operand::Register(second) => Instruction::with3(code, target, first, width.register(second)),
            Operand::Memory(address) => Instruction::with3(code, target, first, self.memory(width, address)),
        }
    }

    pub fn fused(&mut self, kind: Ternary, width: Width, addend: usize, target: u8, second: u8, third: Operand) {
        let instruction = self.three(fused_codes(kind)[addend][width as usize], width, target, second, third);
        self.emit(instruction);
    }

    pub fn compute(&mut self, kind: Kind, width: Width, target: u8, first: u8, second: Operand, third: u8) {
        let (code, [to, a, c]) =
            (plain_codes(kind)[width as usize], [target, first, third].map(|number| width.register(number)));
        let instruction = match (kind, width, second) {
            (Kind::Sqrt, Width::Four | Width::Eight, _) => Instruction::with2(code, to, a),
            (Kind::ShiftLeft(bits), ..) => Instruction::with3(code, to, a, bits),
            (Kind::Join, _, Operand::Register(b)) => Instruction::with4(code, to, a, Width::One.register(b), 1u32),
            (Kind::BySign, Width::Eight, _) => {
                self.emit(Instruction::with2(EVEX_Vpmovq2m_kr_zmm, Register::K1, c));
                let mut blend = self.three(code, width, target, first, second);
                blend.iter_mut().for_each(|blend| blend.set_op_mask(Register::K1));
                blend
            }
            (Kind::BySign, _, Operand::Register(b)) => Instruction::with4(code, to, a, width.register(b), c),
            (Kind::BySign, _, Operand::Memory(address)) => {
                Instruction::with4(code, to, a, self.memory(width, address), c)
            }
            _ => self.three(code, width, target, first, second),
        };
        self.emit(instruction);
    }

    /// Calls `address(function, scratch + offset, count)`.
    pub fn call(&mut self, address: u64, function: u32, offset: usize, count: u32) {
        let values = self.memory(Width::One, Address { base: Base::Scratch, offset });
        self.emit(Ok(Instruction::with(VEX_Vzeroupper)));
        self.emit(Instruction::with2(Mov_r32_imm32, Register::EDI, function));
        self.emit(Instruction::with2(Lea_r64_m, Register::RSI, values));
        self.emit(Instruction::with2(Mov_r32_imm32, Register::EDX, count));
        self.emit(Instruction::with2(Mov_r64_imm64, Register::RAX, address));
        self.emit(Instruction::with1(Call_rm64, Register::RAX));
    }

    /// Returns the sign bits of the register `far`, or else 0.
    pub fn finish(&mut self, far: Option<(u8, Width)>) -> Option<(Vec<u8>, [usize; 4])> {
        match far {
            Some((register, Width::Eight)) => {
                self.emit(Instruction::with2(EVEX_Vpmovq2m_kr_zmm, Register::K1, Width::Eight.register(register)));
                self.emit(Instruction::with2(VEX_Kmovb_r32_kr, Register::EAX, Register::K1));
            }
            Some((register, _)) => {
                self.emit(Instruction::with2(VEX_Vmovmskpd_r32_ymm, Register::EAX, Width::Four.register(register)))
            }
            None => self.emit(Instruction::with2(Xor_r32_rm32, Register::EAX, Register::EAX)),
        }
        self.emit(Ok(Instruction::with(VEX_Vzeroupper)));
        if self.calls {
            SAVED.iter().rev().for_each(|&saved| self.emit(Instruction::with1(Pop_r64, saved)));
        }
        self.emit(Ok(Instruction::with(Retnq)));
        (!self.failed).then(|| (self.encoder.take_buffer(), self.reach))
    }
}
