//! What the parser must know of a model's names.

use super::ast::{Body, Expr, Item, Statement, flattened};
use super::conjugates::subscript;
use super::dependence::{Defined, Variables};
use super::letters::joined;
use super::notation::{Notation, Writer};
use super::token::{Tok, Token};
use crate::builtin::{Form, Function, Name, Reduction};
use crate::source::suggestion;
use crate::{Diagnostic, DiagnosticKind, Span};
use rustc_hash::{FxHashMap, FxHashSet};

pub fn is_energy(name: &str) -> bool {
    Name::named(name).is_some_and(|name| name.energy().is_some())
}

/// The first token, or the one after a short exponent.
fn after_power(tokens: &[Token]) -> Option<&Token> {
    let [Token { tok: Tok::Sign('^'), .. }, exponent @ ..] = tokens else { return tokens.first() };
    let mut depth = 0;
    let last = exponent.iter().take(16).position(|token| {
        depth += token.depth_change();
        depth == 0 && token.tok != Tok::Sign('-')
    })?;
    exponent.get(last + 1)
}

#[derive(Clone, Debug, Default)]
pub struct Names {
    /// The variable that takes the place of the time, and leaves `t` an ordinary name.
    pub independent: Option<String>,
    pub declared: FxHashSet<String>,
    /// With the first-order states.
    pub coordinates: FxHashSet<String>,
    /// The inputs, and the families of coordinates and states.
    pub moving: FxHashSet<String>,
    /// Those that a `let` or an `output` defines.
    pub definitions: FxHashSet<String>,
    pub dependence: FxHashMap<Defined, Variables>,
    /// The definitions that rest on a coordinate written as `x(t)`.
    pub of_time: FxHashSet<Defined>,
    pub families: FxHashSet<String>,
    /// The model's own, with or without a definition.
    pub functions: FxHashSet<String>,
    /// All that stand in expressions, declared or not.
    pub used: FxHashSet<String>,
    /// The words that could spell a function, but stand somewhere without an argument.
    pub values: FxHashSet<String>,
    /// The names that stand outside claims.
    pub in_model: FxHashSet<String>,
    /// Those that are written with a Greek or script letter, as `Π` is, and so are no constants of other programs.
    pub symbols: FxHashSet<String>,
    /// `p` and `p1`, where they are momenta.
    pub short_momenta: FxHashSet<String>,
    /// Whether `H` is the Hamiltonian.
    pub has_hamiltonian: bool,
    pub has_coords: bool,
    pub has_params: bool,
    pub has_constraints: bool,
    /// Whether the text is a document's, which is read as its readers would.
    pub is_document: bool,
    /// The arguments with which a document writes a name, as the `r` of `V(r) = …`.
    pub arguments: FxHashMap<String, Vec<String>>,
    /// A document's definitions that have components.
    pub vectors: FxHashSet<String>,
}

impl Names {
    pub fn collect(&mut self, statements: &[Statement]) {
        for Statement { item, .. } in flattened(statements) {
            match item {
                Item::Function(label) | Item::Let(label, Some(_), _) | Item::Table { label, .. } => {
                    self.functions.insert(label.name.clone());
                }
                Item::Coordinate(label)
                | Item::State(label)
                | Item::Parameter(label, _)
                | Item::Input(label, _)
                | Item::Const(label, _)
                | Item::Let(label, ..)
                | Item::Conserved { label, .. }
                | Item::Measure(label, ..)
                | Item::Output(label, _) => {
                    let set = if label.index.is_some() { &mut self.families } else { &mut self.declared };
                    set.insert(label.name.clone());
                    let set = match item {
                        Item::Coordinate(_) | Item::State(_) if label.index.is_none() => &mut self.coordinates,
                        Item::Coordinate(_) | Item::State(_) | Item::Input(..) => &mut self.moving,
                        Item::Let(..) | Item::Output(..) | Item::Conserved { .. } => &mut self.definitions,
                        _ => continue,
                    };
                    set.insert(label.name.clone());
                }
                Item::Independent(label) if label.name != Name::Time.text() => {
                    self.independent.get_or_insert_with(|| label.name.clone());
                }
                Item::Block(Body::Coords) => self.has_coords = true,
                Item::Block(Body::Params) => self.has_params = true,
                Item::Constraint(..) => self.has_constraints = true,
                _ => {}
            }
        }
    }

    /// What derivatives are taken by: `t`, or the independent variable.
    pub fn time(&self) -> &str {
        self.independent.as_deref().unwrap_or(Name::Time.text())
    }

    /// The name of the language that this spells in this model.
    pub fn builtin(&self, name: &str) -> Option<Name> {
        if name == self.time() { Some(Name::Time) } else { Name::named(name).filter(|&name| name != Name::Time) }
    }

    /// What a name that stands by itself is read as.
    pub fn expr(&self, name: &str) -> Expr {
        match self.builtin(name).filter(|_| !self.declared.contains(name)) {
            Some(Name::Time) => Expr::time(self.independent.as_deref()),
            Some(builtin) => Expr::builtin(builtin),
            None => Expr::name(name),
        }
    }

    /// As messages about this model write it.
    pub fn writer(&self) -> Writer<'_> {
        Notation::Plain.by(self.independent.as_deref())
    }

    pub fn plain(&self, expr: &Expr) -> String {
        self.writer().write(expr)
    }

    pub fn declares(&self, name: &str) -> bool {
        [&self.declared, &self.families, &self.functions].iter().any(|set| set.contains(name))
            || self.independent.as_deref() == Some(name)
    }

    /// The family that a name such as `x2` belongs to, or else the name.
    pub fn family_or<'a>(&self, name: &'a str) -> &'a str {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        if self.families.contains(stem) && !self.declared.contains(name) { stem } else { name }
    }

    /// Whether this is a coordinate, a state, an input, a momentum or a multiplier.
    pub fn moves(&self, name: &str) -> bool {
        let is_listed = |name: &str| self.coordinates.contains(name) || self.moving.contains(self.family_or(name));
        let is_multiplier = self.has_constraints && name.trim_end_matches(|c: char| c.is_ascii_digit()) == "lambda";
        let is_momentum = subscript(name).is_some_and(|of| is_listed(&of)) || self.short_momenta.contains(name);
        is_listed(name) || (is_multiplier || is_momentum) && !self.declares(self.family_or(name))
    }

    pub fn is_function(&self, name: &str) -> bool {
        self.function(name).is_some() || self.functions.contains(name)
    }

    /// The function of the language that this spells, unless the model has taken the name.
    pub fn function(&self, name: &str) -> Option<Function> {
        Function::reserved(name).or_else(|| Function::named(name).filter(|_| !self.has_taken(name)))
    }

    pub fn form(&self, name: &str) -> Option<Form> {
        Form::named(name).filter(|_| !self.has_taken(name))
    }

    fn has_taken(&self, name: &str) -> bool {
        self.declares(name) || self.values.contains(name)
    }

    /// Notes the words that could spell a function, but stand somewhere without an argument.
    pub fn collect_values(&mut self, tokens: &[Token]) {
        for (position, token) in tokens.iter().enumerate() {
            let Tok::Word(letters) = &token.tok else { continue };
            let name = joined(letters);
            let function = Function::named(&name);
            let before = |count: usize| position.checked_sub(count).map(|earlier| &tokens[earlier]);
            let next = tokens.get(position + 1).map(|next| &next.tok);
            if ["or", "not"].contains(&name.as_str()) {
                let is_operand =
                    !matches!(next, Some(Tok::Word(_) | Tok::Number(_) | Tok::Open(_) | Tok::Sign('-' | '|' | '√')));
                self.values.extend(is_operand.then_some(name));
                continue;
            }
            // An event may be called `step`, and a constraint `floor`.
            let is_label = next == Some(&Tok::Sign(':'))
                || ["event", "stop", "restitution"]
                    .iter()
                    .any(|word| before(1).is_some_and(|token| token.is_word(word)))
                || before(2).is_some_and(|token| token.is_word("count"));
            if function.is_none() && Form::named(&name).is_none() || is_label {
                continue;
            }
            let has_argument = match after_power(&tokens[position + 1..]).map(|next| &next.tok) {
                Some(Tok::Open(_) | Tok::Bad(_)) => true,
                Some(Tok::Word(_) | Tok::Name(..) | Tok::Number(_)) => function.is_some_and(Function::is_elementary),
                _ => false,
            };
            self.values.extend((!has_argument).then_some(name));
        }
    }

    /// Whether this is a name of a value that the model is sure to have.
    pub fn knows(&self, name: &str) -> bool {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        self.declared.contains(name)
            || self.coordinates.contains(name)
            || self.families.contains(stem)
            || matches!(self.builtin(name), Some(Name::Time | Name::Pi))
            || stem == "lambda" && self.has_constraints
    }

    pub fn unknown_function(&self, name: &str, span: Span) -> Diagnostic {
        let builtin =
            Function::all().filter(|function| !function.is_test()).map(|function| -> &str { function.name() });
        let functions = builtin.chain(["sum"]).chain(self.functions.iter().map(String::as_str));
        let advice = match (name.to_lowercase().as_str(), suggestion(name, functions)) {
            ("heaviside", _) => "; a step at x = 0 is `step(x)`".into(),
            ("clip" | "sat" | "saturate", _) => "; to keep x between a and b, write `clamp(x, a, b)`".into(),
            _ if Reduction::named(name).is_some() => {
                format!("; it belongs in a measure, as in `measure m = {name}(x)`")
            }
            ("acot" | "arccot", _) => "; write `atan(1/x)`, or `a*cot(x)` for a product".into(),
            ("asec" | "arcsec", _) => "; write `acos(1/x)`, or `a*sec(x)` for a product".into(),
            ("acsc" | "arccsc", _) => "; write `asin(1/x)`, or `a*csc(x)` for a product".into(),
            ("log10" | "log2", _) => format!("; write `ln(x)/ln({})`", &name[3..]),
            ("pow" | "power", _) => "; write a power as `x^2`".into(),
            (_, close) if !close.is_empty() => close,
            _ => format!(
                "; for a product, write `{name}*(…)` or list `{name}` in `params`, and for an arbitrary function, declare `functions {{ {name} }}`"
            ),
        };
        Diagnostic::at(span, format!("unknown function `{name}`{advice}")).of_kind(DiagnosticKind::UnknownName)
    }
}
