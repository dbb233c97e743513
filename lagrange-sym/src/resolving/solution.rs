//! A solution: which of its equations give the motion, and which are claims along it.

use super::momenta::Role;
use super::names::Meaning;
use super::resolver::{Locals, Resolver};
use super::value::Value;
use crate::algebra::{Id, Symbol, Uses, isolate};
use crate::builtin::{Function, Name};
use crate::mechanism::{Motion, Remark, Scope, Solution};
use crate::source::{Diagnostic, Result, Span, refuse};
use crate::syntax::ast::{self, Chain, Expr, Kind};
use rustc_hash::FxHashMap;

impl Resolver {
    pub(super) fn solution(&mut self, scope: &ast::Scope, chain: &Chain, locals: &Locals) -> Result<Solution> {
        chain.sides.iter().try_for_each(|side| self.check_real(side, locals))?;
        self.has_constants = true;
        let solution = self.scope(scope, chain, locals).and_then(|scope| {
            let choices = self.with_each_sign(&chain.sides, |this| this.motion(chain, locals))?;
            choices.iter().try_for_each(|motion| self.check_complete(motion, &scope, chain.span))?;
            Ok(Solution { scope: Box::new(scope), choices })
        });
        self.has_constants = false;
        solution
    }

    /// An undeclared name in a solution.
    pub(super) fn arbitrary_constant(&mut self, name: &str, span: Span) -> Value {
        let count = self.builder.parameters.len();
        let constant = self.builder.at(span).arbitrary_constant(name);
        let factor =
            name.strip_suffix(self.builder.time()).filter(|stem| stem.trim_end_matches(char::is_numeric).len() == 1);
        if let Some(factor) = factor.filter(|_| self.builder.parameters.len() > count) {
            let message = format!("`{name}` is read as one constant; did you mean `{factor}*{}`?", self.builder.time());
            self.warnings.push(Diagnostic::at(span, message));
        }
        Value::Scalar(constant)
    }

    fn check_real(&self, side: &Expr, locals: &Locals) -> Result<()> {
        if self.names.has("i") || locals.iter().any(|local| local.0 == "i") {
            return Ok(());
        }
        let mut waiting = vec![(side, false)];
        while let Some((part, in_exponent)) = waiting.pop() {
            match &part.kind {
                Kind::Name(name) if in_exponent && name == "i" => {
                    refuse!(part.span, "there are no complex numbers; write the solution with `cos` and `sin`")
                }
                Kind::Series(range, _) if range.variable == "i" => {}
                Kind::Power(base, exponent) => waiting.extend([(&**base, in_exponent), (&**exponent, true)]),
                kind => {
                    let in_exponent = in_exponent || matches!(kind, Kind::Call(Function::Exp, _));
                    waiting.extend(part.children().into_iter().map(|child| (child, in_exponent)));
                }
            }
        }
        Ok(())
    }

    fn motion(&mut self, chain: &Chain, locals: &Locals) -> Result<Motion> {
        self.roots.clear();
        let (mut motion, mut before, mut open) = (Motion::default(), None, Vec::new());
        for (position, [left, right]) in chain.paired().into_iter().enumerate() {
            let span = left.span.to(right.span);
            let (on_left, on_right) = (self.evaluate(left, locals)?, self.evaluate(right, locals)?);
            let held = self.value(right, locals).unwrap_or(on_right.clone());
            let goes_on = before.replace(right) == Some(left);
            for (sides, (_, held)) in on_left.paired(&on_right, span)?.into_iter().zip(on_left.paired(&held, span)?) {
                if !goes_on && self.defines_constant(sides) {
                    motion.definitions.push(self.graph().sub(sides.0, sides.1));
                } else {
                    open.push((Remark { position, written: [left.clone(), right.clone()], sides }, held));
                }
            }
        }
        // An equation that names a coordinate goes before one that only determines it.
        for by_name in [true, false] {
            for (remark, held) in std::mem::take(&mut open) {
                let names_one = self.builder.graph.as_symbol(remark.sides.0).is_some();
                let is_taken = (names_one || !by_name)
                    && (self.extend_path(&mut motion, remark.sides)
                        || self.extend_by_conserved(&mut motion, &remark, held));
                open.extend((!is_taken).then_some((remark, held)));
                self.spend(motion.path.len(), chain.span)?;
            }
        }
        motion.remarks.extend(open.into_iter().map(|entry| entry.0));
        motion.roots = std::mem::take(&mut self.roots).into_iter().map(|root| self.in_velocities(root)).collect();
        Ok(motion)
    }

    /// Whether this is `w = …` or `w^2 = …`, for one of the solution's own constants.
    fn defines_constant(&self, (left, right): (Id, Id)) -> bool {
        let graph = &self.builder.graph;
        let Some(Symbol::Parameter(i)) = graph.as_symbol(graph.as_power(left).0) else { return false };
        self.builder.parameters[i].is_arbitrary && !graph.uses(right, Uses::VARYING)
    }

    /// Takes one more coordinate or state from the equation, if its left side is linear in one that is still open.
    fn extend_path(&mut self, motion: &mut Motion, (left, right): (Id, Id)) -> bool {
        let known = motion.along(self.graph(), &[right])[0];
        let (has_carried, graph) = (self.has_carried_momenta(known), self.graph());
        if graph.uses(left, Uses::VELOCITY | Uses::FORCE) {
            return false;
        }
        let sides = [motion.along(graph, &[left])[0], known];
        let hole = graph.symbol(Symbol::Hole);
        let (relation, on_right) = (graph.sub(sides[0], hole), graph.symbols(&sides[1..]));
        let is_open = |symbol: Symbol| match symbol {
            Symbol::Coordinate(i, 0) => {
                !on_right.iter().any(|other| matches!(*other, Symbol::Coordinate(j, _) if i == j))
            }
            Symbol::FirstOrder(i, 0) => {
                !on_right.iter().any(|other| matches!(*other, Symbol::FirstOrder(j, _) if i == j))
            }
            _ => false,
        };
        if on_right.iter().any(|symbol| matches!(symbol, Symbol::Multiplier(..))) || has_carried {
            return false;
        }
        let Some((symbol, value, _)) = isolate(graph, relation, is_open) else { return false };
        let value = graph.substitute(&[value], Uses::PARAMETER, &[(hole, sides[1])].into_iter().collect())[0];
        let (symbols, earlier): (Vec<Symbol>, Vec<Id>) = motion.path.iter().copied().unzip();
        let earlier = Motion { path: vec![(symbol, value)], ..Motion::default() }.along(graph, &earlier);
        motion.path = symbols.into_iter().zip(earlier).chain([(symbol, value)]).collect();
        true
    }

    /// In `x = sqrt(2*E/k)*sin(w*t)`, a conserved `E` is an arbitrary constant, which the motion must give as its value.
    /// So is the momentum of a cyclic coordinate. `right` still has such names as symbols.
    fn extend_by_conserved(&mut self, motion: &mut Motion, remark: &Remark, right: Id) -> bool {
        let (span, mut constants, mut remarks) = (remark.written[1].span, FxHashMap::default(), Vec::new());
        if self.builder.graph.uses(remark.sides.0, Uses::VELOCITY | Uses::FORCE) {
            return false;
        }
        for (symbol, held) in self.held_in(right) {
            if let Role::Momentum(i) = held.role
                && self.builder.graph.symbols(&[self.builder.lagrangian]).contains(&Symbol::Coordinate(i, 0))
            {
                return false;
            }
            let name = match self.names.get(&held.name) {
                Some(Meaning::Known(Value::Vector(parts))) => {
                    format!("{}{}", held.name, 1 + parts.iter().position(|&part| part == symbol).unwrap_or(0))
                }
                _ => held.name.clone(),
            };
            let constant = self.builder.at(span).arbitrary_constant(&name);
            constants.insert(symbol, constant);
            let written = [Expr::name(&name).at(span), Expr::builtin(Name::Const).at(span)];
            remarks.push(Remark { position: remark.position, written, sides: (held.value, constant) });
        }
        let right = self.graph().substitute(&[right], Uses::MOMENTUM, &constants)[0];
        let is_taken = !constants.is_empty() && self.extend_path(motion, (remark.sides.0, right));
        if is_taken {
            motion.conserved.extend(remarks.iter().map(|remark| remark.sides));
            motion.remarks.extend(remarks);
        }
        is_taken
    }

    /// A first-order state may be left out if nothing that the solution has to meet depends on it. So may a carried
    /// momentum, as the velocities give it.
    fn check_complete(&self, motion: &Motion, scope: &Scope, span: Span) -> Result<()> {
        let (model, mut roots) = (&self.builder, vec![self.builder.lagrangian]);
        roots.extend(model.forces.iter().map(|force| force.1).chain(model.dissipation.iter().copied()));
        roots.extend(model.friction_bounds());
        roots.extend(motion.remarks.iter().flat_map(|remark| [remark.sides.0, remark.sides.1]));
        for &(symbol, value) in &motion.path {
            roots.push(value);
            if let Symbol::FirstOrder(i, _) = symbol {
                roots.push(model.state_rates[i]);
            }
        }
        let mut needed: Vec<(Symbol, &String)> =
            (0..).map(|i| Symbol::Coordinate(i, 0)).zip(&model.coordinates).collect();
        let own_states = model.states.len() - model.carried_momenta().len();
        for symbol in model.graph.symbols(&roots) {
            match symbol {
                Symbol::FirstOrder(i, ..2) if i >= own_states && !matches!(scope, Scope::Near(_)) => {}
                Symbol::FirstOrder(i, _) => needed.push((Symbol::FirstOrder(i, 0), &model.states[i])),
                Symbol::Multiplier(_, 1..) => refuse!(span, "a solution cannot give the rate of a multiplier"),
                _ => {}
            }
        }
        // A coordinate that is given through one that is missing is missing too, but is not the one to name.
        let is_circular = |&(_, value): &(Symbol, Id)| model.graph.uses(value, Uses::STATE | Uses::FORCE);
        let given: Vec<Symbol> = motion.path.iter().filter(|entry| !is_circular(entry)).map(|entry| entry.0).collect();
        needed.sort_by_key(|needed| motion.path.iter().any(|entry| entry.0 == needed.0));
        match needed.into_iter().find(|needed| !given.contains(&needed.0)) {
            Some((_, name)) => refuse!(
                span,
                "this solution does not give `{name}`; give every coordinate in terms of constants and the time, as in `{{ x = …, y = … }}`"
            ),
            None => Ok(()),
        }
    }
}
