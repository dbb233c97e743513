//! Interleaves chains of steps that do not wait for each other. A processor looks ahead over too few steps to do that itself.
//! Divisions and roots are put in pairs, as its one divider takes no longer for two.

use lagrange_tape::{Binary, Code, Op, Unary};
use std::cmp::Reverse;

/// How far a step may be brought forward. Further, more values would be live than there are registers.
const WINDOW: usize = 96;
/// Code beyond this length waits for the decoder as much as for the divider, and a spill costs more than it saves.
const LONG: usize = 600;
/// The steps that a processor begins in each cycle.
const UNITS: u32 = 2;

/// The cycles for which a step keeps the divider busy.
fn dividing(op: Op) -> u32 {
    match op {
        Op::Binary(Binary::Div, ..) => 4,
        Op::Unary(Unary::Sqrt, _) => 6,
        _ => 0,
    }
}

fn are_alike(a: Op, b: Op) -> bool {
    dividing(a) > 0 && a.map(|_| 0) == b.map(|_| 0)
}

/// Whether this step and the next can share the divider.
pub fn begins_pair(ops: &[Op], i: usize) -> bool {
    ops.get(i + 1).is_some_and(|&next| are_alike(ops[i], next) && next.operands().all(|a| a as usize != i))
}

/// The same code in another order. `None` for code that has work enough beside its longest chain and its divisions.
pub fn interleaved(code: &Code) -> Option<Code> {
    let (ops, mut heights) = (&code.ops, vec![0; code.ops.len()]);
    for (i, op) in ops.iter().enumerate().rev() {
        heights[i] += op.latency();
        code.operands(i).for_each(|a| heights[a as usize] = heights[a as usize].max(heights[i]));
    }
    // The sines stay in their groups at the front.
    let front = ops.iter().rposition(|op| op.angle().is_some() || *op == Op::Cosine).map_or(0, |last| last + 1);
    let (mut order, rest): (Vec<usize>, Vec<usize>) = (0..ops.len()).partition(|&i| i < front || ops[i].latency() == 0);
    let [waits, divides] = [*heights.iter().max()?, ops.iter().copied().map(dividing).sum()]
        .map(|cycles| 3 * cycles as usize > rest.len());
    let window = (waits || divides).then_some(if waits || rest.len() < LONG { WINDOW } else { WINDOW / 4 })?;
    let mut ready = vec![u32::MAX; ops.len()];
    order.iter().for_each(|&i| ready[i] = 0);
    let start = |ready: &[u32], i: usize| ops[i].operands().map(|a| ready[a as usize]).max().unwrap_or(0);
    let (mut rest, mut open, mut now, mut divider_free) = (rest.into_iter(), Vec::<(usize, u32)>::new(), 0, 0);
    loop {
        open.extend(rest.by_ref().take(window - open.len()).map(|i| (i, u32::MAX)));
        open.iter_mut().filter(|step| step.1 == u32::MAX).for_each(|step| step.1 = start(&ready, step.0));
        let earliest =
            |(i, start): (usize, u32)| start.max(if dividing(ops[i]) > 0 { divider_free } else { 0 }).max(now);
        let urgency = |&k: &usize| (earliest(open[k]), Reverse(heights[open[k].0]));
        let Some(next) = (0..open.len()).min_by_key(urgency) else { return Some(code.reordered(&order)) };
        let first = open.remove(next);
        now = earliest(first) + 1;
        let partner = open.iter().position(|&(i, start)| start <= now + UNITS && are_alike(ops[first.0], ops[i]));
        for i in [first.0].into_iter().chain(partner.map(|k| open.remove(k).0)) {
            ready[i] = now + UNITS * ops[i].latency() - 1;
            order.push(i);
        }
        divider_free = divider_free.max(now + UNITS * dividing(ops[first.0]) - 1);
    }
}
