//! The names that one might write for another, and what kind of thing each is.

use super::line::Line;
use super::tree::{Site, terms};
use crate::Equations;
use crate::algebra::Uses;
use crate::builtin::Name;
use crate::syntax::Notation;
use crate::syntax::ast::{Expr, Item, Kind};
use rustc_hash::FxHashSet;

/// The most names that are tried for one: of those that differ only in their index, and of all others.
const MOST_KIN: usize = 8;
const MOST_OTHERS: usize = 30;
const MOST_LETS: usize = 24;

pub struct Vocabulary {
    /// The likelier come first.
    pub names: Vec<Expr>,
    constants: FxHashSet<String>,
    coordinates: FxHashSet<String>,
    independent: Option<String>,
}

/// The names that `let` and `output` give, without indices or arguments.
pub fn defined_names(equations: &Equations) -> Vec<Expr> {
    let names = equations.reading.syntax.statements.iter().filter_map(|statement| match &statement.item {
        Item::Let(label, None, _) | Item::Output(label, _) if label.index.is_none() => Some(Expr::name(&label.name)),
        _ => None,
    });
    names.take(MOST_LETS).collect()
}

/// A name without its index or subscript.
fn stem(name: &str) -> &str {
    name.split('_').next().unwrap_or(name).trim_end_matches(|c: char| c.is_ascii_digit())
}

fn index(name: &str) -> Option<u64> {
    name[name.trim_end_matches(|c: char| c.is_ascii_digit()).len()..].parse().ok()
}

impl Vocabulary {
    /// What a model's energies and constraints may use.
    pub fn of_model(equations: &Equations) -> Vocabulary {
        let mechanism = &equations.mechanism;
        let (moving, parameters) = (
            mechanism.coordinates.iter().chain(&mechanism.states),
            mechanism.parameters.iter().map(|parameter| &parameter.name),
        );
        let names = moving.clone().chain(parameters.clone()).chain(&mechanism.inputs);
        let independent = mechanism.independent.as_deref().map(|name| Expr::time(Some(name)));
        Vocabulary {
            names: names.map(|name| Expr::name(name)).chain(independent).collect(),
            independent: mechanism.independent.clone(),
            constants: parameters.cloned().collect(),
            coordinates: moving.cloned().collect(),
        }
    }

    /// What a claim may use, with the names of this one first.
    pub fn of_line(line: &mut Line) -> Vocabulary {
        let (mut vocabulary, mut written) = (Vocabulary::of_model(line.equations()), Vec::new());
        for side in line.written {
            side.walk(&mut |part| {
                written.extend((part.as_name().is_some() && !part.is(Name::Const)).then(|| part.clone()))
            });
        }
        for name in defined_names(line.equations()) {
            let is_constant = line.scalar(&name).is_some_and(|id| !line.graph().uses(id, Uses::VARYING));
            vocabulary.constants.extend(name.as_name().filter(|_| is_constant).map(str::to_owned));
            written.push(name);
        }
        let multipliers = (1..=line.equations().mechanism.constraints.len()).map(|k| Expr::name(&format!("lambda{k}")));
        vocabulary.names.splice(..0, written);
        vocabulary.names.extend(multipliers.chain([Name::T, Name::V, Name::L].map(Expr::builtin)));
        let mut seen = FxHashSet::default();
        vocabulary.names.retain(|name| seen.insert(name.as_name().map(str::to_owned)));
        vocabulary
    }

    pub fn write(&self, expr: &Expr) -> String {
        Notation::Plain.by(self.independent.as_deref()).write(expr)
    }

    /// As it is named in a hint.
    pub fn plain(&self, expr: &Expr) -> String {
        let text = self.write(expr);
        if terms(expr).len() > 1 { format!("({text})") } else { text }
    }

    /// Whether an expression may change during a motion, by the names in it.
    pub fn varies(&self, expr: &Expr) -> bool {
        match (&expr.kind, expr.as_name()) {
            (Kind::Builtin(Name::Pi | Name::Euler), _) => false,
            (Kind::Member(family, _), _) => !self.constants.contains(&format!("{family}1")),
            (_, Some(name)) => !self.constants.contains(name),
            _ => expr.children().into_iter().any(|child| self.varies(child)),
        }
    }

    pub fn is_coordinate(&self, expr: &Expr) -> bool {
        matches!(expr.kind, Kind::Member(..)) || expr.as_name().is_some_and(|name| self.coordinates.contains(name))
    }

    /// As the `x` of `dot(x)`, which is part of a name rather than an expression.
    pub fn is_dotted_coordinate(&self, site: &Site) -> bool {
        site.is_dotted_name() && self.is_coordinate(site.expr)
    }

    /// The names that differ from this one only in their index, the nearest first.
    pub fn kin(&self, name: &str) -> Vec<&Expr> {
        let is_kin = |other: &&Expr| other.as_name().is_some_and(|other| other != name && stem(other) == stem(name));
        let mut kin: Vec<&Expr> = self.names.iter().filter(is_kin).collect();
        kin.sort_by_cached_key(|other| index(name).zip(other.as_name().and_then(index)).map(|(a, b)| a.abs_diff(b)));
        kin.truncate(MOST_KIN);
        kin
    }

    /// The other names of the same kind: constants, energies or other things that vary, and `R` for `r`.
    pub fn strangers<'a>(&'a self, name: &'a Expr) -> impl Iterator<Item = &'a Expr> {
        let kind = |name: &Expr| (self.varies(name), name.as_builtin().and_then(Name::energy).is_some());
        let (own, letters) = (kind(name), name.as_name().map_or("", stem));
        let is_stranger = move |other: &&Expr| {
            let others = other.as_name().map_or("", stem);
            others != letters && (kind(other) == own || others.eq_ignore_ascii_case(letters))
        };
        self.names.iter().filter(is_stranger).take(MOST_OTHERS)
    }
}
