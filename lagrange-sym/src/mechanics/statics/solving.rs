//! Solves equations in closed form, case by case, and keeps track of whether a case was given up.

use super::cases::{Case, MOST_TURNS};
use super::reckoner::{Reckoner, Sign};
use crate::algebra::{Fun, Id, Node, Poly, Symbol, Uses, length};
use crate::mechanism::Bound;
use dashu_ratio::RBig;

/// The most cases that are followed, and solutions that are kept.
const MOST_CASES: usize = 400;
const MOST_SOLUTIONS: usize = 8;
/// The longest value, in symbols.
const LONGEST: usize = 60;

/// What holds in a case and all those that it is part of. With no equation left, it is a solution.
#[derive(Clone, Default)]
pub struct Branch {
    pub zero: Vec<Id>,
    pub nonzero: Vec<Id>,
    pub bounds: Vec<Bound>,
    /// In the symbols that have none. A parameter or an input has one if there is a solution only for that.
    pub values: Vec<(Symbol, Id)>,
}

pub struct Solver<'a, 'b> {
    reckoner: &'a mut Reckoner<'b>,
    /// The coordinates that the equations have only as angles.
    pub angles: Vec<Symbol>,
    pub solutions: Vec<Branch>,
    /// Whether there are no others, but for whole turns of the angles.
    pub is_complete: bool,
    cases: usize,
}

fn is_unknown(symbol: Symbol) -> bool {
    matches!(symbol, Symbol::Coordinate(..) | Symbol::Multiplier(..))
}

impl<'a, 'b> Solver<'a, 'b> {
    pub fn solve(reckoner: &'a mut Reckoner<'b>, zero: Vec<Id>, bounds: Vec<Bound>) -> Solver<'a, 'b> {
        let all: Vec<Id> = zero.iter().copied().chain(bounds.iter().map(|bound| bound.value)).collect();
        let mut angles = reckoner.graph.symbols(&zero);
        angles.retain(|&symbol| is_unknown(symbol) && all.iter().all(|&id| is_periodic(reckoner, id, symbol)));
        let mut solver = Solver { reckoner, angles, solutions: Vec::new(), is_complete: true, cases: 0 };
        solver.follow(Branch { zero, bounds, ..Branch::default() });
        solver
    }

    fn follow(&mut self, branch: Branch) {
        self.cases += 1;
        if self.cases > MOST_CASES || self.try_to_follow(branch).is_none() {
            self.is_complete = false;
        }
    }

    fn try_to_follow(&mut self, mut branch: Branch) -> Option<()> {
        self.reckoner.spend(1)?;
        if !self.is_possible(&mut branch) {
            return Some(());
        }
        let mut equations: Vec<(Id, Poly)> = Vec::new();
        for id in std::mem::take(&mut branch.zero) {
            let (top, bottom) = self.reckoner.fraction(id)?;
            branch.nonzero.extend(bottom.0.iter().map(|factor| factor.0));
            equations.extend((!top.is_zero()).then_some((id, top)));
        }
        if equations.is_empty() {
            return self.keep(branch);
        }
        if equations.iter().any(|equation| self.reckoner.is_clear_of_zero(equation.0)) {
            return Some(());
        }
        equations.sort_by_key(|equation| equation.1.size());
        let cases = match self.split(&equations) {
            Some((position, cases)) => {
                equations.remove(position);
                cases
            }
            None => {
                // Where nothing solves the equations, as for sin θ = kθ, 0 may still meet them.
                self.is_complete = false;
                let symbol = self.solvable_symbols(&equations[0].1).pop().filter(|&symbol| is_unknown(symbol))?;
                vec![Case { value: Some((symbol, Id::ZERO)), ..Case::default() }]
            }
        };
        branch.zero = equations.into_iter().map(|equation| equation.0).collect();
        for case in cases {
            self.is_complete &= case.angle.is_none_or(|angle| self.has_all_turns(angle));
            let next = self.within(branch.clone(), case);
            self.follow(next);
        }
        Some(())
    }

    /// Drops the conditions that are sure to hold, and says whether the others can.
    fn is_possible(&mut self, branch: &mut Branch) -> bool {
        let mut open = Vec::new();
        for Bound { value, is_strict } in std::mem::take(&mut branch.bounds) {
            match self.reckoner.sign(value) {
                Sign::Negative => return false,
                Sign::Zero if is_strict => return false,
                Sign::Zero | Sign::Positive => {}
                Sign::As(_) if !is_strict && self.reckoner.evident(value).is_some_and(|sign| !sign.is_negative) => {}
                Sign::As(value) => open.push(Bound { value, is_strict }),
            }
        }
        open.dedup();
        branch.bounds = open;
        branch.nonzero.sort();
        branch.nonzero.dedup();
        !branch.nonzero.iter().any(|&id| self.reckoner.is_zero(id))
    }

    /// The equation to go on with, and its cases. The ways that make the fewest come first.
    fn split(&mut self, equations: &[(Id, Poly)]) -> Option<(usize, Vec<Case>)> {
        type Way = fn(&mut Reckoner, Id, &Poly, &[Symbol]) -> Option<Vec<Case>>;
        let ways: [Way; 5] = [
            |reckoner, written, _, symbols| match reckoner.graph.node(written) {
                Node::Apply(Fun::Sin | Fun::Cos, _) if symbols.iter().copied().any(is_unknown) => {
                    reckoner.of_atom(written, Id::ZERO)
                }
                _ => None,
            },
            |reckoner, written, form, _| reckoner.by_factors(written, form),
            |reckoner, _, form, symbols| symbols.iter().find_map(|&symbol| reckoner.by_value(form, symbol)),
            |reckoner, _, form, symbols| match *symbols {
                [only] if is_unknown(only) => reckoner.by_roots(form, only),
                _ => None,
            },
            |reckoner, _, form, symbols| {
                symbols.iter().filter(|&&symbol| is_unknown(symbol)).find_map(|&symbol| reckoner.by_roots(form, symbol))
            },
        ];
        let symbols: Vec<Vec<Symbol>> = equations.iter().map(|equation| self.solvable_symbols(&equation.1)).collect();
        ways.into_iter().find_map(|way| {
            equations
                .iter()
                .enumerate()
                .find_map(|(k, (id, form))| Some((k, way(self.reckoner, *id, form, &symbols[k])?)))
        })
    }

    /// Multipliers, then coordinates from the last on. An equation without either ties an input or a parameter.
    fn solvable_symbols(&mut self, form: &Poly) -> Vec<Symbol> {
        let mut symbols = self.reckoner.graph.symbols(&form.atoms());
        let has_unknown = symbols.iter().copied().any(is_unknown);
        symbols.retain(|&symbol| if has_unknown { is_unknown(symbol) } else { symbol != Symbol::Pi });
        symbols.reverse();
        symbols
    }

    /// Whether the cases of this angle leave out only whole turns of coordinates that are angles.
    fn has_all_turns(&mut self, angle: Id) -> bool {
        let graph = &mut *self.reckoner.graph;
        let (factor, rest) = graph.split(angle);
        let inverse = graph.recip(factor);
        let is_listed = graph.as_integer(factor).is_some_and(|n| n.abs() <= MOST_TURNS);
        let mut symbols = graph.symbols(&[angle]);
        symbols.retain(|&symbol| is_unknown(symbol));
        (is_listed || graph.as_integer(inverse).is_some())
            && !symbols.is_empty()
            && symbols.into_iter().all(|symbol| {
                self.angles.contains(&symbol) && matches!(graph.partial(rest, symbol), Id::ONE | Id::MINUS_ONE)
            })
    }

    fn within(&mut self, mut branch: Branch, case: Case) -> Branch {
        branch.zero.splice(..0, case.zero);
        branch.nonzero.extend(case.nonzero);
        branch.bounds.extend(case.bounds);
        let Some((symbol, value)) = case.value else { return branch };
        // Its sign was taken for granted so far.
        let (reckoner, value) = (&mut *self.reckoner, [(symbol, value)]);
        let facts = reckoner.facts.iter().filter(|&&fact| reckoner.graph.symbols(&[fact]).contains(&symbol));
        branch.bounds.extend(facts.map(|&value| Bound { value, is_strict: true }));
        branch.values.extend(value);
        let values = branch.values.iter_mut().map(|entry| &mut entry.1);
        let bounds = branch.bounds.iter_mut().map(|bound| &mut bound.value);
        for id in values.chain(bounds).chain(&mut branch.zero).chain(&mut branch.nonzero) {
            *id = reckoner.at(*id, &value);
        }
        branch
    }

    fn keep(&mut self, mut solution: Branch) -> Option<()> {
        for (symbol, value) in &mut solution.values {
            let open = self.reckoner.at(*value, &[]);
            *value = self.reckoner.tidy(open);
            (length(self.reckoner.graph, *value) <= LONGEST).then_some(())?;
            if self.angles.contains(symbol) {
                *value = within_a_turn(self.reckoner, *value);
            }
        }
        solution.values.sort();
        let reckoner = &mut *self.reckoner;
        if !self.solutions.iter().any(|earlier| covers(reckoner, earlier, &solution)) {
            self.solutions.retain(|earlier| !covers(reckoner, &solution, earlier));
            if self.solutions.len() == MOST_SOLUTIONS {
                self.cases = MOST_CASES;
                return None;
            }
            self.solutions.push(solution);
        }
        Some(())
    }
}

fn is_periodic(reckoner: &mut Reckoner, id: Id, symbol: Symbol) -> bool {
    let graph = &mut *reckoner.graph;
    let (own, pi) = (graph.symbol(symbol), graph.symbol(Symbol::Pi));
    let turned = graph.add_product(own, Id::TWO, pi);
    let later = reckoner.at(id, &[(symbol, turned)]);
    let change = reckoner.graph.sub(later, id);
    later == id || reckoner.is_zero(change)
}

/// A multiple of π, brought above −π and to at most π.
fn within_a_turn(reckoner: &mut Reckoner, angle: Id) -> Id {
    let graph = &mut *reckoner.graph;
    let (factor, rest) = graph.split(angle);
    let Some(share) = graph.as_number(factor).filter(|_| graph.as_symbol(rest) == Some(Symbol::Pi)) else {
        return angle;
    };
    let turns = ((share - RBig::ONE) / RBig::from(2)).ceil();
    let share = graph.number(share - RBig::from(turns * 2));
    graph.mul(share, rest)
}

/// Whether the second solution is a special case of the first.
fn covers(reckoner: &mut Reckoner, general: &Branch, special: &Branch) -> bool {
    general.bounds.iter().all(|bound| special.bounds.contains(bound))
        && general.values.iter().all(|&(symbol, value)| {
            let own = reckoner.graph.symbol(symbol);
            let gap = reckoner.graph.sub(own, value);
            let gap = reckoner.at(gap, &special.values);
            gap == Id::ZERO || reckoner.graph.uses(gap, Uses::ANYTHING) && reckoner.is_zero(gap)
        })
}
