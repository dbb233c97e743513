//! What each `let` and energy varies with, as far as the text shows. That tells `F(x)` from the product `k(x - a)`.

use super::ast::{Expr, Item, Kind, Statement, flattened};
use super::names::Names;
use crate::Diagnostic;
use crate::builtin::{Energy, Function, Name};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Debug, PartialEq)]
pub enum Variable {
    Time,
    /// A coordinate, a state or an input, or a whole family of them.
    Named(String),
    /// Any time derivative.
    Rate,
}

/// A list this long stands for all variables, which keeps the work linear.
const MANY: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Variables(pub Vec<Variable>);

impl Variables {
    pub fn has(&self, variable: &Variable) -> bool {
        self.0.len() >= MANY || self.0.contains(variable)
    }

    /// Says whether it is new.
    fn add(&mut self, variable: Variable) -> bool {
        let is_new = !self.has(&variable);
        self.0.extend(is_new.then_some(variable));
        is_new
    }
}

/// What a statement can define.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Defined {
    Named(String),
    Energy(Energy),
}

fn definition(item: &Item) -> Option<(Defined, &[String], &Expr)> {
    match item {
        Item::Let(label, arguments, value) => {
            Some((Defined::Named(label.name.clone()), arguments.as_deref().unwrap_or_default(), value))
        }
        Item::Output(label, value) | Item::Conserved { label, value, .. } => {
            Some((Defined::Named(label.name.clone()), &[], value))
        }
        Item::Energy(energy, _, value) => Some((Defined::Energy(*energy), &[], value)),
        _ => None,
    }
}

impl Names {
    /// The definition that this refers to, if there is one.
    pub fn defined(&self, expr: &Expr) -> Option<Defined> {
        match &expr.kind {
            Kind::Builtin(name) => name.energy().map(Defined::Energy),
            Kind::Name(name) if self.has_hamiltonian && name == Name::H.text() => {
                Some(Defined::Energy(Energy::Hamiltonian))
            }
            Kind::Name(name) | Kind::Member(name, _) | Kind::Apply(name, ..) => {
                Some(Defined::Named(self.family_or(name).into()))
            }
            _ => None,
        }
    }

    /// The variable that this is.
    pub fn variable(&self, expr: &Expr) -> Option<Variable> {
        match &expr.kind {
            Kind::Builtin(Name::Time) | Kind::Independent(_) => Some(Variable::Time),
            Kind::Name(name) | Kind::Member(name, _) => {
                self.moves(name).then(|| Variable::Named(self.family_or(name).into()))
            }
            Kind::OfTime(inner) => self.variable(inner),
            _ => expr.rate_of().map(|_| Variable::Rate),
        }
    }

    /// What this varies with, if it refers to a definition that is not constant.
    pub fn variables_of(&self, expr: &Expr) -> Option<&Variables> {
        self.dependence.get(&self.defined(expr)?).filter(|variables| !variables.0.is_empty())
    }

    pub fn varies(&self, expr: &Expr) -> bool {
        expr.any(|part| self.variable(part).is_some() || self.variables_of(part).is_some())
    }

    /// Whether this is the bare name of a coordinate or a state.
    pub fn is_coordinate(&self, expr: &Expr) -> bool {
        let (Kind::Name(name) | Kind::Member(name, _)) = &expr.kind else { return false };
        let family = self.family_or(name);
        self.coordinates.contains(name) || self.families.contains(family) && self.moving.contains(family)
    }

    /// Whether this is a coordinate as `x(t)` or in `diff(x, t)`. Programs that write so have only total derivatives by `t`.
    pub fn is_written_of_time(&self, expr: &Expr) -> bool {
        match &expr.kind {
            Kind::OfTime(inner) => self.is_coordinate(inner),
            Kind::Call(Function::Diff, _) => expr.rate_of().is_some_and(|inner| self.is_coordinate(inner)),
            _ => false,
        }
    }

    /// Whether this refers to a definition with such a coordinate in it.
    pub fn is_defined_of_time(&self, expr: &Expr) -> bool {
        self.defined(expr).is_some_and(|defined| self.of_time.contains(&defined))
    }

    pub fn collect_dependence(&mut self, statements: &[Statement]) {
        let mut users: FxHashMap<Defined, Vec<Defined>> = [Energy::Kinetic, Energy::Potential]
            .map(|part| (Defined::Energy(part), vec![Defined::Energy(Energy::Lagrangian)]))
            .into_iter()
            .collect();
        let [lagrangian, hamiltonian] = [Energy::Lagrangian, Energy::Hamiltonian].map(Defined::Energy);
        users.extend([(lagrangian.clone(), vec![hamiltonian.clone()]), (hamiltonian, vec![lagrangian])]);
        let mut news: Vec<(Defined, Variable)> = Vec::new();
        let mut of_time: Vec<Defined> = Vec::new();
        for (owner, arguments, value) in flattened(statements).filter_map(|statement| definition(&statement.item)) {
            if owner == Defined::Energy(Energy::Hamiltonian) {
                news.push((Defined::Energy(Energy::Lagrangian), Variable::Rate));
            }
            of_time.extend(value.any(|part| self.is_written_of_time(part)).then(|| owner.clone()));
            value.walk(&mut |part| match (self.variable(part), self.defined(part)) {
                _ if matches!(&part.kind, Kind::Name(name) if arguments.contains(name)) => {}
                (Some(variable), _) => news.push((owner.clone(), variable)),
                (None, Some(used)) => users.entry(used).or_default().push(owner.clone()),
                (None, None) => {}
            });
        }
        while let Some(owner) = of_time.pop() {
            if self.of_time.insert(owner.clone()) {
                of_time.extend(users.get(&owner).into_iter().flatten().cloned());
            }
        }
        while let Some((owner, variable)) = news.pop() {
            if self.dependence.entry(owner.clone()).or_default().add(variable.clone()) {
                news.extend(users.get(&owner).into_iter().flatten().map(|user| (user.clone(), variable.clone())));
            }
        }
    }

    /// Finds a `let V` that looks like the potential energy of a model that has none, and acts on nothing.
    pub fn dropped_potential(&self, statements: &[Statement]) -> Option<Diagnostic> {
        let (mut values, mut acting): (FxHashMap<Defined, Vec<&Expr>>, Vec<&Expr>) = Default::default();
        for Statement { item, .. } in flattened(statements) {
            match item {
                Item::Energy(Energy::Potential | Energy::Lagrangian | Energy::Hamiltonian, ..) => return None,
                Item::Energy(.., value) | Item::Dissipation(value) | Item::Rate(_, value) => acting.push(value),
                Item::Force(at, value) | Item::ForceAt(at, value) => acting.extend([at, value]),
                Item::Friction { bound, slip, holding, .. } => acting.extend([bound, slip].into_iter().chain(holding)),
                Item::Constraint(_, chain) => acting.extend(&chain.sides),
                _ => {
                    definition(item).into_iter().for_each(|(key, _, value)| values.entry(key).or_default().push(value))
                }
            }
        }
        let mut used = FxHashSet::default();
        while let Some(expr) = acting.pop() {
            acting.extend(expr.children());
            if let Some(key) = self.defined(expr) {
                acting.extend(values.remove(&key).unwrap_or_default());
                used.insert(key);
            }
        }
        flattened(statements).find_map(|statement| {
            let (Item::Let(label, ..) | Item::Function(label)) = &statement.item else { return None };
            let (name, key) = (&label.name, Defined::Named(label.name.clone()));
            let is_function = self.functions.contains(name);
            let of_position = self.dependence.get(&key).is_some_and(|variables| {
                let is_position = |variable: &Variable| matches!(variable, Variable::Named(_));
                variables.0.iter().any(is_position) && !variables.0.contains(&Variable::Rate)
            });
            let is_potential = Name::named(name).and_then(Name::energy) == Some(Energy::Potential);
            let advice = if is_function { format!("add `{name} = {name}(…)`") } else { "leave out `let`".into() };
            let message = format!(
                "this `{name}` is only a name, and exerts no force: {advice} if it is the potential energy, or else call it something else"
            );
            (is_potential && (is_function || of_position) && !used.contains(&key))
                .then(|| Diagnostic::at(label.span, message))
        })
    }
}
