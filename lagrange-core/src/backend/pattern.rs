//! Which outputs of a tape depend on which entries of the frame. Entries that share no output can be differentiated by
//! in one run, so the derivatives of a chain cost a few runs, whatever its length.

use lagrange_tape::{Code, Op, Ternary};

/// For each entry, the outputs that change with it.
pub struct Pattern {
    outputs: usize,
    reached: Vec<Vec<u32>>,
}

impl Pattern {
    pub fn new(code: &Code, entries: usize) -> Pattern {
        let (mut reached, mut sets) = (vec![Vec::new(); entries], vec![0u64; code.ops.len()]);
        for first in (0..entries).step_by(64) {
            for (i, op) in code.ops.iter().enumerate() {
                sets[i] = match *op {
                    Op::Input(entry) => 1u64.checked_shl(entry.wrapping_sub(first as u32)).unwrap_or(0),
                    Op::Ternary(Ternary::Pick, _, a, b) => sets[a as usize] | sets[b as usize],
                    _ => code.operands(i).fold(0, |set, a| set | sets[a as usize]),
                };
            }
            for (output, &slot) in (0..).zip(&code.outputs) {
                let mut set = sets[slot as usize];
                while set != 0 {
                    reached[first + set.trailing_zeros() as usize].push(output);
                    set &= set - 1;
                }
            }
        }
        Pattern { outputs: code.outputs.len(), reached }
    }

    pub fn outputs_of(&self, entry: usize) -> impl Iterator<Item = usize> {
        self.reached[entry].iter().map(|&output| output as usize)
    }

    /// Positions among these entries, in groups that share no output. Those that reach none are left out.
    pub fn groups(&self, entries: &[usize]) -> Vec<Vec<usize>> {
        let mut groups: Vec<(Vec<usize>, Vec<bool>)> = Vec::new();
        for (position, &entry) in entries.iter().enumerate().filter(|entry| !self.reached[*entry.1].is_empty()) {
            let fitting = groups.iter().position(|group| !self.outputs_of(entry).any(|output| group.1[output]));
            let index =
                fitting.unwrap_or_else(|| (groups.len(), groups.push((Vec::new(), vec![false; self.outputs]))).0);
            groups[index].0.push(position);
            self.outputs_of(entry).for_each(|output| groups[index].1[output] = true);
        }
        groups.into_iter().map(|group| group.0).collect()
    }
}
