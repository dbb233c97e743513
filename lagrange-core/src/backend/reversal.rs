//! Tapes for the time that runs backwards. The time, the velocities and the first-order rates change their signs, and so
//! a run that goes forward on these tapes retraces the past.

use lagrange_tape::{Binary, Code, Compiled, Layout, Op, Quantity, Source, Tape, Unary};
use std::sync::Arc;

pub struct Reversal(pub Arc<Compiled>);

/// The entries of a frame that change their signs.
pub fn reversing(layout: Layout) -> impl Iterator<Item = usize> {
    layout.velocities().chain([layout.time()]).chain(layout.rates())
}

impl Source for Reversal {
    fn tape(&self, quantity: Quantity) -> Tape {
        let (Tape { setup, body }, layout) = (&**self.0.tape(quantity), self.0.description.layout());
        let mut turns = vec![false; layout.size()];
        reversing(layout).for_each(|entry| turns[entry] = true);
        let (mut code, mut moved) = (Code { tables: body.tables.clone(), ..Code::default() }, Vec::new());
        for &op in &body.ops {
            let slot = code.push(op.map(|a| moved[a as usize]));
            let is_turned = matches!(op, Op::Input(entry) if turns.get(entry as usize) == Some(&true));
            moved.push(if is_turned { code.push(Op::Unary(Unary::Neg, slot)) } else { slot });
        }
        let odd = match quantity {
            Quantity::Accelerations => layout.n..layout.n + layout.states,
            Quantity::Rates | Quantity::Power => 0..body.outputs.len(),
            Quantity::Constraints => 2 * layout.rows..3 * layout.rows,
            Quantity::Projection => layout.velocities(),
            Quantity::Momenta => layout.coordinates(),
            _ => 0..0,
        };
        for (k, &output) in body.outputs.iter().enumerate() {
            let mut slot = moved[output as usize];
            if odd.contains(&k) && code.ops[slot as usize] != Op::Number(0.0) {
                slot = code.push(Op::Unary(Unary::Neg, slot));
            } else if quantity == Quantity::Restitution {
                let one = code.push(Op::Number(1.0));
                slot = code.push(Op::Binary(Binary::Div, one, slot));
            }
            code.outputs.push(slot);
        }
        Tape { setup: setup.clone(), body: code }
    }

    fn equations(&self) -> [String; 2] {
        self.0.equations()
    }
}
