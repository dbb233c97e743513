//! The functions by which Python's `simulate` keeps its steps from passing over a narrow feature of the forces.

use super::functions::{Array, Builder, Function};
use crate::algebra::{Id, Uses};
use lagrange_tape::{Binary, Code, Op, Scrutiny, SharpTerms, Sharpness, Ternary, Unary};
use std::collections::BTreeSet;

/// The array of each function here. Its entries need not be finite, as they may lie in a branch that is not taken.
pub const ARRAY: &str = "terms";
/// How many relative errors a shaken function takes. Its steps use them in turn.
pub const SHAKES: u32 = 61;
/// A kink's condition is approached as a pole is. So a step ends where it changes sign, and no dip of it lies hidden.
const KINK: Sharpness = Sharpness::Pole { ratio: 256.0 };

#[derive(Default)]
pub struct Limits {
    pub kinds: Vec<Sharpness>,
    pub reads_inputs: bool,
}

impl Builder<'_> {
    /// Adds the functions, unless no term is sharp. `rates` are those of the whole state, complete.
    pub fn sharp_terms(&mut self, held: &[bool], rates: &[Id]) -> Limits {
        let layout = self.compiler.layout();
        let equations = [&self.acting_residuals(held), &rates[layout.first_order()]].concat();
        let of = |code: &Code, scrutiny| SharpTerms::of(code, layout.masks().start, layout.unknowns().start, scrutiny);
        let (mut terms, kinks) = (of(&self.code(&equations), Scrutiny::Forces), self.kinks(&equations));
        append(&mut terms, SharpTerms { kinds: vec![KINK; kinks.outputs.len()], code: kinks }, |_| true);
        // Where the forces are flat, nothing else keeps the samples close enough for a wave within a term.
        let within = of(&terms.code, Scrutiny::Fit);
        append(&mut terms, within, |kind| matches!(kind, Sharpness::Span { reach: f64::INFINITY, .. }));
        let (code, kinds) = (terms.code.pruned(), terms.kinds);
        let reads_inputs = code.inputs().any(|slot| layout.inputs().contains(&slot));
        let function = |name: &str, summary, argument, shape, code: Code| Function {
            name: name.into(),
            summary,
            public: false,
            argument,
            arrays: vec![Array { name: ARRAY, shape, size: code.outputs.len(), optional: false }],
            code,
            checks_pivot: false,
        };
        if !kinds.is_empty() {
            let [terms, rates] = [&code, &self.code(rates)].map(|code| shaken(code, layout.size() as u32));
            self.functions.extend([
                function("sharp_terms", "The operands at which the forces can turn sharply.", None, &["_NS"], code),
                function(
                    "shaken_terms",
                    "The same, with the relative errors a in its arithmetic.",
                    Some("SHAKES"),
                    &["_NS"],
                    terms,
                ),
                function(
                    "shaken_rhs",
                    "As rhs, with the relative errors a in its arithmetic.",
                    Some("SHAKES"),
                    &["NX"],
                    rates,
                ),
            ]);
        }
        Limits { kinds, reads_inputs }
    }

    /// The equations of motion before they are solved, without the rows that are left out.
    fn acting_residuals(&mut self, held: &[bool]) -> Vec<Id> {
        let equations = &mut self.compiler.equations;
        let (residuals, multipliers, n) = (equations.residuals(), equations.multipliers(), equations.mechanism.size());
        let acting = residuals.into_iter().enumerate().filter(|&(i, _)| i < n || held[i - n]).map(|entry| entry.1);
        let idle = multipliers.into_iter().zip(held).filter(|row| !row.1).map(|row| (row.0, Id::ZERO)).collect();
        let equations = equations.graph().substitute(&acting.collect::<Vec<_>>(), Uses::FORCE, &idle);
        self.compiler.closed_loop(&equations)
    }

    /// Code for the conditions of the kinks.
    fn kinks(&mut self, equations: &[Id]) -> Code {
        let graph = self.graph();
        let kinked = graph.reach(equations, |id| graph.uses(id, Uses::KINK));
        let conditions = kinked.into_iter().filter_map(|id| graph.node(id).kink());
        let known = |&id: &Id| graph.uses(id, Uses::VARYING) && !graph.uses(id, Uses::FORCE);
        let conditions: BTreeSet<Id> = conditions.filter(known).collect();
        self.code(&Vec::from_iter(conditions))
    }
}

fn append(terms: &mut SharpTerms, more: SharpTerms, wanted: impl Fn(Sharpness) -> bool) {
    let offset = terms.code.ops.len() as u32;
    terms.code.ops.extend(more.code.ops.iter().map(|op| op.map(|slot| slot + offset)));
    for (slot, kind) in more.code.outputs.into_iter().zip(more.kinds).filter(|term| wanted(term.1)) {
        terms.code.outputs.push(slot + offset);
        terms.kinds.push(kind);
    }
}

/// The code with a relative error on each value that varies and rounds, read from the frame from `errors` on. What they
/// do to the outputs shows the rounding of those, without the pessimism of a bound.
fn shaken(code: &Code, errors: u32) -> Code {
    let (mut out, mut slots, mut varies) = (Code::default(), Vec::new(), Vec::new());
    for (i, &op) in code.ops.iter().enumerate() {
        let op = match (op, code.ops[i.saturating_sub(1)]) {
            (Op::SinCos(a), _) => Op::Unary(Unary::Sin, a),
            (Op::Cosine, Op::SinCos(a)) => Op::Unary(Unary::Cos, a),
            _ => op,
        };
        varies.push(matches!(op, Op::Input(_)) || op.operands().any(|a| varies[a as usize]));
        let is_exact = matches!(
            op,
            Op::Unary(Unary::Neg | Unary::Abs, _)
                | Op::Binary(Binary::Min | Binary::Max, ..)
                | Op::Ternary(Ternary::Pick, ..)
        );
        let mut value = out.push(op.map(|a| slots[a as usize]));
        if varies[i] && !is_exact {
            let error = out.push(Op::Input(errors + i as u32 % SHAKES));
            value = out.push(Op::Ternary(Ternary::MulAdd, error, value, value));
        }
        slots.push(value);
    }
    out.outputs = code.outputs.iter().map(|&slot| slots[slot as usize]).collect();
    out
}
