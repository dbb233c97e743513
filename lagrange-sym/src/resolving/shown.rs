//! A claim in plain notation, as it was read.

use super::Reading;
use crate::builtin::{Function, Name};
use crate::mechanism::{Claim, Scope};
use crate::syntax::ast::{self, Chain, Expr, Kind};

impl Reading {
    /// The whole statement. In a loop, a comment gives the indices.
    pub fn claim_text(&self, claim: &Claim) -> String {
        let locals: Vec<&str> = claim.indices.iter().map(|index| index.0.as_str()).collect();
        let scope = match &claim.scope {
            Scope::At(event) => format!("at {event}"),
            _ => self.scope_text(&claim.written_scope, &locals),
        };
        let scope = if scope.is_empty() { scope } else { scope + ": " };
        let equations = claim.equations();
        let text = if equations.len() > 1 {
            self.block_text(&equations, &locals)
        } else {
            self.chain_text(&claim.chain, &locals)
        };
        let indices: Vec<String> = claim.indices.iter().map(|(name, index)| format!("{name} = {index}")).collect();
        let comment = if indices.is_empty() { String::new() } else { format!("  # {}", indices.join(", ")) };
        format!("expect {scope}{text}{comment}")
    }

    fn scope_text(&self, scope: &ast::Scope, locals: &[&str]) -> String {
        let block = |chains: &[Chain]| self.block_text(chains, locals);
        match scope {
            ast::Scope::Always | ast::Scope::At(_) => String::new(),
            ast::Scope::Identically => "identically".into(),
            ast::Scope::Given(conditions) => format!("given {}", block(conditions)),
            ast::Scope::Near(state, None) => format!("near {}", block(state)),
            ast::Scope::Near(state, Some(order)) => format!("near {} order {order}", block(state)),
            ast::Scope::Solution(inner) => format!("{} solution", self.scope_text(inner, locals)).trim_start().into(),
            ast::Scope::Frequencies(state) => format!("frequencies {}", block(state)),
            ast::Scope::Along => "along motion".into(),
        }
    }

    fn block_text(&self, chains: &[Chain], locals: &[&str]) -> String {
        format!("{{ {} }}", chains.iter().map(|chain| self.chain_text(chain, locals)).collect::<Vec<_>>().join(", "))
    }

    fn chain_text(&self, chain: &Chain, locals: &[&str]) -> String {
        let mut chain = chain.clone();
        chain.sides.iter_mut().for_each(|side| self.spell_constants(side, locals));
        self.syntax.names.writer().chain(&chain)
    }

    /// Writes `exp(x)` for `e^x` and `pi` for `Pi`, where that is what they mean.
    fn spell_constants(&self, expr: &mut Expr, locals: &[&str]) {
        let variable = if let Kind::Series(range, _) = &expr.kind { Some(range.variable.clone()) } else { None };
        let locals: Vec<&str> = locals.iter().copied().chain(variable.as_deref()).collect();
        for position in 0..expr.children().len() {
            expr.child_mut(position).into_iter().for_each(|child| self.spell_constants(child, &locals));
        }
        match &expr.kind {
            Kind::Name(name) if !locals.contains(&name.as_str()) => {
                if let Some(constant) = self.names.letters.constant(name) {
                    *expr = Expr::builtin(constant);
                }
            }
            Kind::Power(base, exponent) if base.is(Name::Euler) => {
                *expr = Expr::call(Function::Exp, vec![(**exponent).clone()])
            }
            _ => {}
        }
    }
}
