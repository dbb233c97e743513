//! What the parser must know of a model's names, and how letters that run together are split by it.

use super::ast::{Item, Statement};
use super::greek;
use super::token::{Letter, Tok, Token, joined};
use crate::builtin::{Function, Name};
use crate::source::{refuse, suggestion};
use crate::{Diagnostic, Result, Span};
use rustc_hash::FxHashSet;

pub fn is_energy(name: &str) -> bool {
    Name::named(name).is_some_and(|name| name.energy().is_some())
}

#[derive(Clone, Debug, Default)]
pub struct Names {
    pub declared: FxHashSet<String>,
    /// With the first-order states.
    pub coordinates: FxHashSet<String>,
    pub families: FxHashSet<String>,
    /// The model's own, with or without a definition.
    pub functions: FxHashSet<String>,
    /// All that stand in expressions, declared or not.
    pub used: FxHashSet<String>,
    /// The words that stand somewhere without an argument.
    pub values: FxHashSet<String>,
    /// The names that stand outside claims.
    pub in_model: FxHashSet<String>,
    pub has_coords: bool,
    pub has_params: bool,
    pub has_constraints: bool,
}

impl Names {
    pub fn collect(&mut self, statements: &[Statement]) {
        for statement in statements {
            match &statement.item {
                Item::Function(label) | Item::Let(label, Some(_), _) => drop(self.functions.insert(label.name.clone())),
                Item::Coordinate(label)
                | Item::State(label)
                | Item::Parameter(label, _)
                | Item::Input(label, _)
                | Item::Const(label, _)
                | Item::Let(label, ..)
                | Item::Output(label, _) => {
                    let set = if label.index.is_some() { &mut self.families } else { &mut self.declared };
                    set.insert(label.name.clone());
                    if matches!(statement.item, Item::Coordinate(_) | Item::State(_)) && label.index.is_none() {
                        self.coordinates.insert(label.name.clone());
                    }
                }
                Item::Block("coords") => self.has_coords = true,
                Item::Block("params") => self.has_params = true,
                Item::Constraint(..) => self.has_constraints = true,
                Item::For(_, body) => self.collect(body),
                _ => {}
            }
        }
    }

    pub fn is_function(&self, name: &str) -> bool {
        self.function(name).is_some() || self.functions.contains(name)
    }

    /// The function of the language that this spells, unless the model has taken the name.
    pub fn function(&self, name: &str) -> Option<Function> {
        let taken =
            || [&self.declared, &self.families, &self.functions, &self.values].iter().any(|set| set.contains(name));
        Function::reserved(name).or_else(|| Function::named(name).filter(|_| !taken()))
    }

    /// Notes the words that stand somewhere without an argument, and so are no functions.
    pub fn collect_values(&mut self, tokens: &[Token]) {
        for (position, token) in tokens.iter().enumerate() {
            let (Tok::Word(letters), after) = (&token.tok, &tokens[position + 1..]) else { continue };
            let next = after.get(super::rates::order_after(after).1).map(|next| &next.tok);
            if !matches!(next, Some(Tok::Open(_) | Tok::Word(_) | Tok::Name(..) | Tok::Number(_))) {
                self.values.insert(joined(letters));
            }
        }
    }

    /// Whether this is a name of a value that the model is sure to have.
    pub fn knows(&self, name: &str) -> bool {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        self.declared.contains(name)
            || self.coordinates.contains(name)
            || self.families.contains(stem)
            || matches!(Name::named(name), Some(Name::Time | Name::Pi))
            || stem == "lambda" && self.has_constraints
    }

    pub fn unknown_function(&self, name: &str, span: Span) -> Diagnostic {
        let builtin = Function::all().map(|function| -> &str { function.name() });
        let functions = builtin.chain(["sum"]).chain(self.functions.iter().map(String::as_str));
        let advice = match (name.to_lowercase().as_str(), suggestion(name, functions)) {
            ("step" | "heaviside", _) => "; a step at x = 0 is `(1 + sign(x))/2`".into(),
            ("clamp" | "clip" | "sat" | "saturate", _) => {
                "; to keep x between a and b, write `min(max(x, a), b)`".into()
            }
            ("pow", _) => "; write a power as `x^2`".into(),
            (_, close) if !close.is_empty() => close,
            _ => format!(
                "; for a product, write `{name}*(…)` or list `{name}` in `params`, and for an arbitrary function, declare `functions {{ {name} }}`"
            ),
        };
        Diagnostic::at(span, format!("unknown function `{name}`{advice}"))
    }

    /// Where a word is cut: the end of each part. `locals` are the names of a loop or a function's arguments.
    pub fn split(&self, word: &[Letter], latex: bool, locals: &[String]) -> Result<Vec<usize>> {
        let known = |name: &str| self.knows(name) || locals.iter().any(|local| local == name);
        let whole = joined(word);
        let unbroken = |part: &[Letter]| part[..part.len() - 1].iter().all(|letter| letter.dots == 0);
        // `omega₀` is not five factors.
        let spells_greek =
            word.len() > 3 && greek::letter(whole.trim_end_matches(|c: char| c.is_ascii_digit())).is_some();
        if word.len() == 1
            || !latex && unbroken(word) && (known(&whole) || self.is_function(&whole) || whole == "sum" || spells_greek)
        {
            return Ok(vec![word.len()]);
        }
        let symbols = latex || word.iter().any(|letter| letter.textbook);
        // How many letters of a part are strange to the model; `None` where it cannot be a part.
        let cost = |part: &[Letter]| {
            let name = joined(part);
            let function = (Function::reserved(&name).is_some_and(Function::is_elementary)
                || self.functions.contains(&name))
                && part[1..].iter().all(|letter| !letter.spaced);
            match part.len() {
                1 if known(&name) || function => Some(0),
                1 if symbols => Some(1),
                _ if latex => (function && !part.iter().all(|letter| known(&letter.text))).then_some(0),
                _ => (unbroken(part) && (function || known(&name))).then_some(0),
            }
        };
        // For each start, the least cost of the rest and up to two ways to reach it.
        let mut best: Vec<(usize, Vec<Vec<usize>>)> = vec![(usize::MAX, Vec::new()); word.len()];
        best.push((0, vec![Vec::new()]));
        for start in (0..word.len()).rev() {
            for end in start + 1..=word.len().min(start + LONGEST_PART) {
                let Some(cost) = cost(&word[start..end]).filter(|_| !best[end].1.is_empty()) else { continue };
                let ways = best[end].1.iter().map(|rest| [&[end], &rest[..]].concat()).collect();
                let total = cost + best[end].0;
                if total < best[start].0 {
                    best[start] = (total, ways);
                } else if total == best[start].0 && best[start].1.len() < 2 {
                    best[start].1.extend(ways);
                }
            }
        }
        let reading = |ends: &[usize]| {
            let starts = [0].into_iter().chain(ends.iter().copied());
            starts.zip(ends).map(|(start, &end)| joined(&word[start..end])).collect::<Vec<_>>().join(" ")
        };
        match &best[0].1[..] {
            [] => Ok(vec![word.len()]),
            [only] => Ok(only.clone()),
            [first, second, ..] => refuse!(
                word[0].span.to(word[word.len() - 1].span),
                "`{whole}` is ambiguous: write either `{}` or `{}`",
                reading(first),
                reading(second)
            ),
        }
    }
}

const LONGEST_PART: usize = 24;
