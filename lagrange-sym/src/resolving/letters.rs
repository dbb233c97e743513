//! `e`, and Mathematica's `E` and `Pi`, where a model does not declare them. Each means one thing throughout.

use super::resolver::Resolver;
use crate::algebra::{Fun, Id, Symbol, Uses};
use crate::builtin::Name;
use crate::source::{Diagnostic, Span};
use crate::syntax::Syntax;

#[derive(Clone, Copy, PartialEq)]
pub enum Letter {
    SmallE,
    CapitalE,
    Pi,
}

const LETTERS: [(Letter, &str); 3] = [(Letter::SmallE, "e"), (Letter::CapitalE, "E"), (Letter::Pi, "Pi")];

impl Letter {
    pub fn named(name: &str) -> Option<Letter> {
        LETTERS.iter().find(|entry| entry.1 == name).map(|entry| entry.0)
    }

    /// Whether it is a constant only in text that comes from Mathematica.
    pub fn is_pasted(self) -> bool {
        self != Letter::SmallE
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Sense {
    /// Euler's number under a symbolic exponent, and a name elsewhere. If a model has both, it is read again or refused.
    #[default]
    Open,
    Constant,
    Name,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    sense: Sense,
    /// Where it was first read as the constant.
    constant: Option<Span>,
    /// Where it was first read as a name.
    name: Option<Span>,
    /// Whether it was read as a name before the claims.
    in_model: bool,
}

#[derive(Clone, Default)]
pub struct Letters {
    usages: [Usage; 3],
    /// Whether the model is still being read, so that an open sense may yet be revised.
    is_tentative: bool,
    has_noted_own_e: bool,
}

impl Letters {
    pub fn of(syntax: &Syntax) -> Letters {
        let usages = LETTERS.map(|(letter, name)| {
            let sense = match letter {
                _ if syntax.names.declared.contains(name) || syntax.names.symbols.contains(name) => Sense::Name,
                Letter::Pi => Sense::Constant,
                _ => Sense::Open,
            };
            Usage { sense, ..Usage::default() }
        });
        Letters { usages, is_tentative: true, has_noted_own_e: false }
    }

    /// Whether the reading should go on past this unknown name, as a later power may show it to be Euler's number.
    pub fn may_be_euler(&self, name: &str) -> bool {
        self.is_tentative && Letter::named(name).is_some_and(|letter| self.usages[letter as usize].sense == Sense::Open)
    }

    /// The senses for a second reading, if the first took a letter in two ways and one of them must be meant.
    pub fn revised(&self, infers_parameters: bool) -> Option<Letters> {
        let mut revised = Letters { has_noted_own_e: false, ..self.clone() };
        for (usage, (letter, _)) in revised.usages.iter_mut().zip(LETTERS) {
            if usage.constant.is_some() && usage.name.is_some() {
                if letter.is_pasted() && infers_parameters {
                    usage.sense = Sense::Name;
                } else if !usage.in_model {
                    usage.sense = Sense::Constant;
                }
            }
            usage.name = None;
        }
        revised.usages.iter().zip(&self.usages).any(|(new, old)| new.sense != old.sense).then_some(revised)
    }

    /// Fixes each sense for the options and edits that follow the model. Gives an error for each letter with two.
    pub fn settle(&mut self) -> Vec<Diagnostic> {
        self.is_tentative = false;
        let mut errors = Vec::new();
        for (usage, (_, e)) in self.usages.iter_mut().zip(LETTERS).filter(|entry| entry.0.sense == Sense::Open) {
            match (usage.constant, usage.name) {
                (Some(_), Some(span)) => errors.push(Diagnostic::at(
                    span,
                    format!(
                        "`{e}` is Euler's number where it has a symbolic exponent, but may be a parameter here: write `exp(1)` for Euler's number, or declare `{e}` in `params` and write `exp(x)` for `{e}^x`"
                    ),
                )),
                (Some(_), None) => usage.sense = Sense::Constant,
                (None, Some(_)) => usage.sense = Sense::Name,
                (None, None) => {}
            }
        }
        errors
    }

    /// The constant that this name stands for.
    pub fn constant(&self, name: &str) -> Option<Name> {
        let letter = Letter::named(name).filter(|&letter| self.usages[letter as usize].constant.is_some())?;
        let constant = if letter == Letter::Pi { Name::Pi } else { Name::Euler };
        (self.usages[letter as usize].sense == Sense::Constant).then_some(constant)
    }

    /// For a model without `params`, where an undeclared name may as well be a parameter.
    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        self.usages.iter().zip(LETTERS).filter_map(|(usage, (letter, _))| {
            let message = match (letter, usage.sense) {
                (Letter::SmallE, _) => return None,
                (Letter::CapitalE, Sense::Name) => {
                    "`E` is read as a parameter here, as it is one elsewhere; for a power of Euler's number, write `exp(x)`"
                }
                (Letter::CapitalE, _) => "`E` is read as Euler's number; for a parameter, declare it in `params`",
                (Letter::Pi, _) => "`Pi` is read as the number π; for a parameter, declare it in `params`",
            };
            Some(Diagnostic::at(usage.constant?, message))
        })
    }
}

impl Resolver {
    /// Whether this name, as the base of a power, is Euler's number.
    pub fn is_euler(&mut self, name: &str, exponent: Id, span: Span) -> bool {
        let Some(letter @ (Letter::SmallE | Letter::CapitalE)) = Letter::named(name) else { return false };
        let (is_known, is_symbolic) = (self.names.has(name), self.builder.graph.as_number(exponent).is_none());
        let usage = &mut self.names.letters.usages[letter as usize];
        let is_declared = is_known && usage.name.is_none();
        let is_euler = !is_declared && (usage.sense == Sense::Constant || usage.sense == Sense::Open && is_symbolic);
        if is_euler {
            usage.constant.get_or_insert(span);
        }
        is_euler
    }

    /// Warns where a model's own `e`, such as a charge, has an exponent that varies, as that of an exponential does.
    pub fn note_own_e(&mut self, name: &str, exponent: Id, span: Span) {
        if Letter::named(name) == Some(Letter::SmallE)
            && self.builder.graph.uses(exponent, Uses::VARYING)
            && !std::mem::replace(&mut self.names.letters.has_noted_own_e, true)
        {
            let message = "this `e` is the model's own, not Euler's number; for an exponential, write `exp(x)`";
            self.warnings.push(Diagnostic::at(span, message));
        }
    }

    /// The constant that an undeclared name stands for, if any.
    pub fn letter_value(&mut self, name: &str, span: Span) -> Option<Id> {
        let letter = Letter::named(name)?;
        let usage = &mut self.names.letters.usages[letter as usize];
        if usage.sense != Sense::Constant {
            usage.name.get_or_insert(span);
            usage.in_model |= !self.builder.has_begun_claims();
            return None;
        }
        usage.constant.get_or_insert(span);
        Some(if letter == Letter::Pi { self.graph().symbol(Symbol::Pi) } else { self.graph().apply(Fun::Exp, Id::ONE) })
    }
}
