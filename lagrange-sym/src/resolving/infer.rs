//! Finds the coordinates of a model that does not list them, and warns of inferred parameters that look like slips.

use super::declare::Unrolled;
use super::letters::Letter;
use super::names::Meaning;
use super::resolver::Resolver;
use crate::algebra::Symbol;
use crate::builtin::{Energy, Name};
use crate::mechanism::Parameter;
use crate::source::{Diagnostic, Result, Span, refuse};
use crate::syntax::ast::{Expr, Item, Kind};
use rustc_hash::FxHashSet;

impl Resolver {
    /// Visits the expressions and the definitions that they use, in reading order. `visit` is told the local names.
    fn walk_through(&self, roots: &[&Expr], mut visit: impl FnMut(&Expr, &[String])) {
        let mut seen = FxHashSet::default();
        let mut stack: Vec<(&Expr, Vec<String>)> = roots.iter().rev().map(|&root| (root, Vec::new())).collect();
        while let Some((expr, mut locals)) = stack.pop() {
            visit(expr, &locals);
            if let Kind::Series(range, _) = &expr.kind {
                locals.push(range.variable.clone());
            }
            stack.extend(expr.children().into_iter().rev().map(|child| (child, locals.clone())));
            let (Kind::Name(name) | Kind::Apply(name, ..)) = &expr.kind else { continue };
            if let Some(Meaning::Waiting(definition) | Meaning::Function(definition)) = self.names.get(name)
                && seen.insert(name)
            {
                let inner = definition.arguments.iter().chain(definition.locals.iter().map(|local| &local.0));
                stack.push((&definition.expr, inner.cloned().collect()));
            }
        }
    }

    fn is_unclaimed(&self, name: &str, locals: &[String]) -> bool {
        let is_time = name == self.builder.time();
        let builtin =
            is_time || Name::named(name).is_some_and(|name| name != Name::Time) || Letter::named(name).is_some();
        !builtin && !self.names.has(name) && !locals.iter().any(|local| local == name)
    }

    /// Every undeclared name that the energies differentiate by itself.
    pub fn infer_coordinates(&mut self, unrolled: &[Unrolled], has_params: bool) -> Result<()> {
        let energy = |(statement, _): &Unrolled<'_>| match &statement.item {
            Item::Energy(.., expr) => Some(expr.clone()),
            _ => None,
        };
        let energies: Vec<Expr> = unrolled.iter().filter_map(energy).collect();
        let (mut found, mut compound): (Vec<(String, Span)>, Vec<Expr>) = Default::default();
        self.walk_through(&energies.iter().collect::<Vec<_>>(), |expr, locals| {
            match expr.rate_of().map(|inner| (inner, inner.as_name())) {
                Some((inner, Some(name)))
                    if self.is_unclaimed(name, locals) || Letter::named(name).is_some() && !self.names.has(name) =>
                {
                    found.push((name.into(), inner.span));
                }
                Some((inner, _)) if locals.is_empty() => compound.push(inner.clone()),
                _ => {}
            }
        });
        for (name, span) in found {
            if !self.names.has(&name) {
                self.add_coordinate(&name, span)?;
            }
        }
        compound.iter().try_for_each(|inner| self.check_hidden(inner, has_params))
    }

    /// A name that is differentiated only inside an expression may be a coordinate or a constant.
    fn check_hidden(&mut self, inner: &Expr, has_params: bool) -> Result<()> {
        let survey = |expr: &Expr| {
            let (mut unclaimed, mut moves) = (Vec::<String>::new(), false);
            self.walk_through(&[expr], |part, locals| match &part.kind {
                Kind::Name(name) if self.is_unclaimed(name, locals) && !unclaimed.contains(name) => {
                    unclaimed.push(name.clone())
                }
                Kind::Name(name) => moves |= self.builder.coordinates.contains(name),
                Kind::Builtin(Name::Time) | Kind::Independent(_) => moves = true,
                _ => {}
            });
            (unclaimed, moves)
        };
        let (unclaimed, moves) = survey(inner);
        let mut still_argument = false;
        self.walk_through(&[inner], |part, locals| {
            if let (Kind::Call(_, arguments) | Kind::Apply(_, _, arguments), true) =
                (&part.kind, locals.is_empty() && !unclaimed.is_empty())
            {
                still_argument |= arguments.iter().map(&survey).any(|(names, moves)| !names.is_empty() && !moves);
            }
        });
        let names = unclaimed.join("`, `");
        match unclaimed[..] {
            [] => {}
            _ if has_params || !moves || still_argument => {
                refuse!(
                    inner.span,
                    "nothing tells which of `{names}` moves here: list the coordinates, as in `coords {{ x, phi }}`"
                )
            }
            _ => self.warnings.push(Diagnostic::at(
                inner.span,
                format!("`{names}` is taken as constant here; if it moves, list it in `coords`"),
            )),
        }
        Ok(())
    }

    /// Warns of inferred parameters that look like slips. Those from `in_model` on stand only in claims.
    pub fn warn_of_parameters(&mut self, in_model: usize) {
        let in_energies = self.builder.graph.symbols(&[self.builder.lagrangian]);
        let mut warnings: Vec<Diagnostic> = self.doubtful_parameters(&in_energies).collect();
        for Parameter { name, span, .. } in self.builder.parameters[in_model..].iter().filter(|own| !own.is_arbitrary) {
            let advice = match Letter::named(name) {
                Some(Letter::SmallE) => "Euler's number is `exp(1)`",
                _ => "define it with `let`",
            };
            let message = format!("`{name}` is in no energy, force or constraint, so it is a free parameter; {advice}");
            warnings.push(Diagnostic::at(*span, message));
        }
        warnings.extend(self.names.letters.warnings());
        self.warnings.append(&mut warnings);
    }

    /// Inferred parameters such as `mg`, where the model also has `m` and `g`, such as `xdot`, and such as `kx` where
    /// `x` itself is not among the symbols `in_energies`.
    fn doubtful_parameters(&self, in_energies: &[Symbol]) -> impl Iterator<Item = Diagnostic> {
        let absent: Vec<&String> = self
            .builder
            .coordinates
            .iter()
            .enumerate()
            .filter(|(i, _)| in_energies.binary_search(&Symbol::Coordinate(*i, 0)).is_err())
            .map(|entry| entry.1)
            .collect();
        self.builder.parameters.iter().filter(|parameter| !parameter.is_arbitrary).filter_map(move |parameter| {
            let name = parameter.name.as_str();
            if name == "Delta" {
                return Some(Diagnostic::at(
                    parameter.span,
                    "`Δ` is read as a factor of its own; for a name such as `Δx`, declare or define it",
                ));
            }
            let is_other = |part: &str| part != name && (part == self.builder.time() || self.names.has(part));
            let mut readings: Vec<Option<String>> = vec![None; name.len()];
            readings.push(Some(String::new()));
            for (start, _) in name.char_indices().rev() {
                let ends = (start + 1..=name.len()).filter(|&end| name.get(start..end).is_some_and(is_other));
                readings[start] =
                    ends.filter_map(|end| Some(format!("{} {}", &name[start..end], readings[end].as_ref()?))).next();
            }
            let velocity =
                name.strip_suffix("dot").filter(|stem| self.builder.coordinates.iter().any(|other| other == stem));
            let factor = |coordinate: &&String| {
                let stem = name
                    .strip_suffix(*coordinate)
                    .filter(|stem| matches!(stem.len(), 1..=2) && !stem.ends_with('_'))?;
                Some(format!("{stem} {coordinate}"))
            };
            let meant = velocity
                .map(|stem| format!("dot({stem})"))
                .or(readings.swap_remove(0))
                .or_else(|| absent.iter().find_map(factor))?;
            Some(Diagnostic::at(
                parameter.span,
                format!("`{name}` is read as one parameter; did you mean `{}`?", meant.trim_end()),
            ))
        })
    }

    /// Whether the statement that defines `L` builds it from the other energies.
    pub fn mentions(&self, lagrangian: &Expr, energy: Energy) -> bool {
        let mut found = false;
        self.walk_through(&[lagrangian], |part, _| {
            found |= part.as_builtin().and_then(Name::energy) == Some(energy);
        });
        found
    }
}
