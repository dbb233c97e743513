//! Writes WebAssembly. Its locals stand for registers, and all are vectors, of which a single number takes the first lane.
//! The module shares the memory and the table of functions with this program.

use super::instruction::{Addend, Address, Base, Kind, Operand, Width};
use lagrange_tape::{Binary, Ternary};
use wasm_encoder::{
    CodeSection, ExportKind, ExportSection, Function, FunctionSection, ImportSection, InstructionSink, MemArg,
    MemoryType, Module, RefType, TableType, TypeSection, ValType,
};

pub const PACKED: Width = Width::Two;
/// The addresses are the first locals.
const ARGUMENTS: u32 = Base::COUNT as u32;
const LOCALS: u32 = 32;
/// The positions of the two signatures.
const ENTRY: u32 = 0;
const LIBRARY: u32 = 1;

pub fn lane_width() -> Width {
    Width::Two
}

pub fn registers() -> usize {
    LOCALS as usize
}

pub fn reads_memory(_: Kind, _: Width) -> bool {
    true
}

pub struct Assembler {
    body: Function,
}

fn place(address: Address) -> MemArg {
    MemArg { offset: address.offset as u64, align: 3, target: Default::default(), ordering: None }
}

impl Assembler {
    pub fn new(_calls: bool) -> Assembler {
        Assembler { body: Function::new([(LOCALS, ValType::V128)]) }
    }

    fn code(&mut self) -> InstructionSink<'_> {
        self.body.instructions()
    }

    fn push(&mut self, width: Width, operands: &[Operand]) {
        for &operand in operands {
            match (operand, width) {
                (Operand::Register(register), _) => self.code().local_get(ARGUMENTS + u32::from(register)),
                (Operand::Memory(at), Width::One) => self.code().local_get(at.base as u32).v128_load64_zero(place(at)),
                (Operand::Memory(at), _) => self.code().local_get(at.base as u32).v128_load(place(at)),
            };
        }
    }

    fn pop(&mut self, target: u8) {
        self.code().local_set(ARGUMENTS + u32::from(target));
    }

    pub fn copy(&mut self, width: Width, target: u8, source: Operand) {
        self.push(width, &[source]);
        self.pop(target);
    }

    pub fn store(&mut self, width: Width, address: Address, source: u8) {
        self.code().local_get(address.base as u32);
        self.push(width, &[Operand::Register(source)]);
        match width {
            Width::One => self.code().v128_store64_lane(place(address), 0),
            _ => self.code().v128_store(place(address)),
        };
    }

    /// It rounds twice, as `Real::fma` does here.
    pub fn fused(&mut self, kind: Ternary, width: Width, addend: Addend, target: u8, second: u8, third: Operand) {
        let mut factors = [Operand::Register(target), Operand::Register(second), third];
        factors.swap(addend as usize, 2);
        let [a, b, c] = factors;
        self.push(width, if kind == Ternary::NegMulAdd { &factors[2..] } else { &[] });
        self.push(width, &[a, b]);
        self.code().f64x2_mul();
        if kind == Ternary::NegMulSub {
            self.code().f64x2_neg();
        }
        if kind != Ternary::NegMulAdd {
            self.push(width, &[c]);
        }
        match kind {
            Ternary::MulAdd => self.code().f64x2_add(),
            _ => self.code().f64x2_sub(),
        };
        self.pop(target);
    }

    pub fn compute(&mut self, kind: Kind, width: Width, target: u8, first: u8, second: Operand, third: u8) {
        let (first, third) = (Operand::Register(first), Operand::Register(third));
        match kind {
            Kind::Sqrt | Kind::ShiftLeft(_) => self.push(width, &[first]),
            Kind::Arithmetic(Binary::Min | Binary::Max) => self.push(width, &[second, first]),
            Kind::BySign => self.push(width, &[second, first, third]),
            Kind::Half(_) => self.push(Width::Two, &[first, second]),
            Kind::Join => self.push(Width::One, &[first, second]),
            _ => self.push(width, &[first, second]),
        }
        let mut code = self.code();
        match kind {
            Kind::Arithmetic(Binary::Add) => code.f64x2_add(),
            Kind::Arithmetic(Binary::Sub) => code.f64x2_sub(),
            Kind::Arithmetic(Binary::Mul) => code.f64x2_mul(),
            Kind::Arithmetic(Binary::Div) => code.f64x2_div(),
            Kind::Arithmetic(Binary::Min) => code.f64x2_pmin(),
            Kind::Arithmetic(Binary::Max) => code.f64x2_pmax(),
            Kind::Sqrt => code.f64x2_sqrt(),
            Kind::And => code.v128_and(),
            Kind::Or => code.v128_or(),
            Kind::Xor => code.v128_xor(),
            Kind::ShiftLeft(bits) => code.i32_const(bits as i32).i64x2_shl(),
            Kind::BySign => code.i32_const(63).i64x2_shr_s().v128_bitselect(),
            Kind::Join | Kind::Half(0) => code.i8x16_shuffle([0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23]),
            Kind::Half(_) => code.i8x16_shuffle([8, 9, 10, 11, 12, 13, 14, 15, 24, 25, 26, 27, 28, 29, 30, 31]),
            Kind::Arithmetic(_) | Kind::Fused(_) => unreachable!("planned as a call, or encoded as fused"),
        };
        self.pop(target);
    }

    /// Calls `address(function, scratch + offset, count)`.
    pub fn call(&mut self, address: usize, function: u32, offset: usize, count: u32) {
        self.code().i32_const(function as i32).local_get(Base::Scratch as u32).i32_const(offset as i32).i32_add();
        self.code().i32_const(count as i32).i32_const(address as i32).call_indirect(0, LIBRARY);
    }

    /// The function returns the sign bits of the register `far`, or else 0.
    pub fn finish(mut self, far: Option<(u8, Width)>) -> Vec<u8> {
        match far {
            Some((register, _)) => self.code().local_get(ARGUMENTS + u32::from(register)).i64x2_bitmask().end(),
            None => self.code().i32_const(0).end(),
        };
        let mut types = TypeSection::new();
        types.ty().function([ValType::I32; Base::COUNT], [ValType::I32]);
        types.ty().function([ValType::I32; 3], []);
        let memory = MemoryType { minimum: 0, maximum: None, memory64: false, shared: false, page_size_log2: None };
        let table =
            TableType { element_type: RefType::FUNCREF, minimum: 0, maximum: None, table64: false, shared: false };
        let mut module = Module::new();
        module
            .section(&types)
            .section(ImportSection::new().import("host", "memory", memory).import("host", "table", table))
            .section(FunctionSection::new().function(ENTRY))
            .section(ExportSection::new().export("run", ExportKind::Func, 0))
            .section(CodeSection::new().function(&self.body));
        module.finish()
    }
}
