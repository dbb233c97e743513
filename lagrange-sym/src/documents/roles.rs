//! Which equations of a system define something, and which of those give its energies.

use super::survey::{Head, Side, Survey};
use crate::builtin::{Energy, Name};
use crate::syntax::ast::{Comparison, Scope};
use crate::syntax::dependence::Defined;
use crate::syntax::names::Names;
use crate::syntax::token::{Tok, Token};
use crate::{Diagnostic, Span};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

const KINETIC: [&str; 6] = ["T", "K", "KE", "E_k", "E_K", "E_kin"];
const POTENTIAL: [&str; 6] = ["V", "U", "PE", "E_p", "E_P", "E_pot"];
const LAGRANGIAN: [&str; 2] = ["ℒ", "L"];
/// What a variational problem may call its Lagrangian.
const INTEGRAND: [&str; 2] = ["f", "F"];
const HAMILTONIAN: &str = "H";

/// The sides that were tried as a definition, by their place, and why they failed.
pub type Rejected = FxHashMap<Span, Diagnostic>;

#[derive(Clone, Copy)]
pub struct Definition<'a> {
    /// The position of its equation.
    pub equation: usize,
    pub head: &'a Head,
    pub value: &'a Side,
    /// Whether the name stands after its value.
    pub is_on_the_right: bool,
}

pub struct Roles<'a> {
    pub surveys: &'a [Survey<'a>],
    /// Those that directives or a model file declare.
    names: &'a Names,
    pub rejected: &'a Rejected,
    /// Whether a model file gives the energies.
    pub has_model: bool,
    pub definitions: BTreeMap<&'a str, Definition<'a>>,
    /// The names that stand for them.
    pub energies: Vec<(Energy, &'a str)>,
    /// The names by which the document calls a model file's energies, where the model has none of them.
    pub aliases: Vec<(Energy, &'a Head)>,
    dotted: BTreeSet<&'a str>,
    /// All that the definitions so far use.
    used: BTreeSet<&'a str>,
}

fn is_energy(name: &str) -> bool {
    Name::named(name).is_some_and(|name| name.energy().is_some()) || name == HAMILTONIAN
}

fn is_double_sign(token: &Token) -> bool {
    matches!(token.tok, Tok::Sign('±' | '∓'))
}

impl<'a> Roles<'a> {
    pub fn new(surveys: &'a [Survey<'a>], names: &'a Names, has_model: bool, rejected: &'a Rejected) -> Roles<'a> {
        let sides = surveys.iter().flat_map(|survey| &survey.sides);
        let dotted = sides.flat_map(|side| &side.dotted).map(String::as_str).collect();
        let (definitions, energies, aliases, used) = Default::default();
        let mut roles = Roles { surveys, names, rejected, has_model, definitions, energies, aliases, dotted, used };
        (0..surveys.len()).for_each(|equation| roles.define_from_left(equation));
        if has_model {
            roles.choose_aliases()
        } else {
            roles.choose_energies()
        }
        (0..surveys.len()).for_each(|equation| roles.define_from_right(equation));
        roles
    }

    pub fn is_momentum(&self, name: &str) -> bool {
        let is_coordinate = |name: &str| !self.names.has_coords && self.dotted.contains(name);
        let is_bare = name == "p" && !self.names.has_coords && self.dotted.iter().filter(|it| **it != "p").count() <= 1;
        !self.names.declares(name)
            && name.starts_with('p')
            && (self.names.moves(name) || is_bare || name.strip_prefix("p_").is_some_and(is_coordinate))
    }

    fn is_new(&self, head: &Head) -> bool {
        let (names, name) = (self.names, head.name.as_str());
        let is_given = names.declares(name) || names.knows(name) || names.moves(name) || self.is_momentum(name);
        // Beside a model that gives only L, the two energies are names like any other.
        let has_parts = self.model_has_parts();
        let is_part = matches!(name, "T" | "V" | "U");
        let is_model = self.has_model && (is_energy(name) && (has_parts || !is_part) || names.in_model.contains(name));
        let is_free = !matches!(name, "const" | "constant") && names.builtin(name) != Some(Name::Euler);
        let is_of_vector = !head.is_alone() && self.vector_of(name).is_some() || self.component(name).is_some();
        !is_given && !is_model && is_free && (head.is_alone() || !is_energy(name)) && !is_of_vector
    }

    fn model_has_parts(&self) -> bool {
        self.names.dependence.contains_key(&Defined::Energy(Energy::Kinetic))
    }

    /// The vector that has this name in bold, unless it is built from the plain one.
    pub fn vector_of(&self, name: &str) -> Option<&'a str> {
        let bold = self.definitions.get(&*format!("{name}_vec"))?;
        (!self.reach(bold.value).contains(name)).then_some(&bold.head.name)
    }

    /// The name of the vector that is written with this letter.
    pub fn bold(&self, letter: &str) -> Option<&'a str> {
        let own = self.definitions.get(letter).filter(|own| own.head.is_bold);
        self.vector_of(letter).or(own.map(|own| &*own.head.name))
    }

    /// The vector and the axis of `A_x`, unless the vector is built from that.
    pub fn component(&self, name: &str) -> Option<(&'a str, usize)> {
        let (letter, axis) = name.rsplit_once('_')?;
        let (axis, vector) = (["x", "y", "z"].iter().position(|it| *it == axis)?, self.bold(letter)?);
        (!self.reach(self.definitions[vector].value).contains(name)).then_some((vector, axis))
    }

    /// All names that a side rests on. Accelerations and momenta rest on the energies.
    pub fn reach(&self, side: &'a Side) -> BTreeSet<&'a str> {
        let (mut seen, mut waiting) = (BTreeSet::new(), vec![side]);
        while let Some(side) = waiting.pop() {
            for name in side.uses.iter().filter(|name| seen.insert(name.as_str())) {
                waiting.extend(self.definitions.get(name.as_str()).map(|definition| definition.value));
            }
        }
        seen
    }

    /// The highest order of the time derivatives in a side, with those of the definitions that it uses.
    pub fn order(&self, side: &'a Side) -> u8 {
        let used = self.reach(side).into_iter().filter_map(|name| self.definitions.get(name));
        used.map(|definition| definition.value.order).fold(side.order, u8::max)
    }

    /// The definitions that may make the equations of motion.
    fn dynamics(&self) -> impl Iterator<Item = Definition<'a>> {
        let names = KINETIC.into_iter().chain(POTENTIAL).chain(LAGRANGIAN).chain([HAMILTONIAN]);
        names.filter_map(|name| self.definitions.get(name).copied())
    }

    /// Whether the name may be defined by this side, and is not rather a constant or a coordinate that it speaks of.
    fn may_define(&self, equation: usize, head: &Head, value: &'a Side) -> bool {
        let is_unused = !self.used.contains(head.name.as_str()) && !value.uses.contains(&head.name);
        if is_unused && (self.names.has_coords || !self.dotted.contains(head.name.as_str())) {
            return true;
        }
        let (name, reach, has_prefix) = (head.name.as_str(), self.reach(value), self.surveys[equation].has_prefix());
        let Some(user) = self.dynamics().find(|energy| self.reach(energy.value).contains(name)) else {
            let is_coordinate =
                !self.names.has_coords && self.dotted.contains(name) && self.dynamics().next().is_some();
            return !reach.contains(name) && (!is_coordinate || self.moves(&reach));
        };
        let rests_on_motion = self.order(value) > 1
            || reach.iter().any(|&used| LAGRANGIAN.contains(&used) || used == HAMILTONIAN)
            || reach.contains(user.head.name.as_str());
        let is_coordinate = !self.names.has_coords && self.dotted.contains(name) && !self.moves(&reach);
        // The lines between have taken it for a constant, and nothing lists the constants.
        let is_claim = |survey: &Survey| survey.sides.first().is_some_and(|side| side.head.is_none());
        let is_constant = !self.names.has_params
            && !self.dotted.contains(name)
            && !is_energy(name)
            && (has_prefix || self.moves(&reach) && self.surveys[user.equation..equation].iter().any(is_claim));
        !reach.contains(name) && !rests_on_motion && !is_coordinate && !is_constant
    }

    fn moves(&self, reach: &BTreeSet<&str>) -> bool {
        reach.iter().any(|name| self.dotted.contains(name) || self.names.moves(name))
    }

    /// A side that has been rejected defines its name only until another is found.
    fn define_from_left(&mut self, equation: usize) {
        let survey = &self.surveys[equation];
        for (position, side) in survey.sides.iter().enumerate() {
            let Some(head) = side.head.as_ref().filter(|head| self.is_new(head)) else { return };
            let earlier = self.definitions.get(head.name.as_str());
            if earlier.is_some_and(|earlier| survey.has_prefix() || !self.rejected.contains_key(&earlier.value.span)) {
                return;
            }
            // `ω² = a ± b` gives two frequencies, and neither of them a name.
            if matches!(survey.scope, Scope::Frequencies(_)) && survey.equation.tokens.iter().any(is_double_sign) {
                return;
            }
            let equal = survey.sides[position + 1..].iter().take_while(|side| side.follows(Comparison::Equal));
            let values: Vec<&Side> = equal.filter(|side| !side.is_const()).collect();
            let sound = values.iter().find(|side| !self.rejected.contains_key(&side.span));
            let Some(&value) = sound.or(values.first().filter(|_| earlier.is_none())) else { return };
            if survey.problem.is_some() && !is_energy(&head.name) || !self.may_define(equation, head, value) {
                return;
            }
            self.definitions.insert(&head.name, Definition { equation, head, value, is_on_the_right: false });
            self.used.extend(value.uses.iter().map(String::as_str));
            if survey.sides.len() < position + 3 {
                return;
            }
        }
    }

    /// `m r² φ̇ = const = l`
    fn define_from_right(&mut self, equation: usize) {
        let survey = &self.surveys[equation];
        let Some(value) = survey.sides.first().filter(|first| first.order < 2 && !survey.has_prefix()) else { return };
        let is_lone = survey.sides.len() == 2 && value.name().is_some_and(|name| !self.is_momentum(name));
        for side in survey.sides[1..].iter().take_while(|side| side.follows(Comparison::Equal) && !is_lone) {
            if let Some(head) = side.head.as_ref().filter(|head| self.is_new(head) && !is_energy(&head.name))
                && !self.definitions.contains_key(head.name.as_str())
                && self.vector_of(&head.name).is_none()
                && (self.names.has_coords || !self.dotted.contains(head.name.as_str()))
                && !self.dynamics().any(|energy| self.reach(energy.value).contains(head.name.as_str()))
                && !self.reach(value).contains(head.name.as_str())
            {
                self.definitions.insert(&head.name, Definition { equation, head, value, is_on_the_right: true });
            }
        }
    }

    /// Whether it is a function of names that the system does not have, as `f(s) = …` is.
    pub fn is_function(&self, head: &Head) -> bool {
        let is_known = |name: &String| {
            let is_own = self.definitions.contains_key(name.as_str()) || self.dotted.contains(name.as_str());
            let has_momentum = !self.names.has_coords && head.name == HAMILTONIAN;
            is_own || has_momentum || self.names.knows(name) || self.names.moves(name) || self.is_momentum(name)
        };
        !head.arguments.iter().all(is_known)
    }

    fn value_of(&self, name: &str) -> Option<Definition<'a>> {
        self.definitions.get(name).copied().filter(|definition| !self.is_function(definition.head))
    }

    /// A definition that could not be read may have had them.
    fn has_velocities(&self, definition: &Definition<'a>) -> bool {
        self.order(definition.value) > 0 || self.rejected.contains_key(&definition.value.span)
    }

    fn choose_aliases(&mut self) {
        for (energy, names) in [(Energy::Kinetic, KINETIC), (Energy::Potential, POTENTIAL)] {
            let fits = |own: &Definition<'a>| energy == Energy::Potential || self.order(own.value) > 0;
            let is_unnamed = !self
                .surveys
                .iter()
                .flat_map(|it| it.sides.first())
                .any(|side| side.name().and_then(Name::named).and_then(Name::energy) == Some(energy));
            let alias = names.into_iter().filter_map(|name| self.value_of(name)).find(fits);
            if let Some(alias) = alias.filter(|_| is_unnamed && self.model_has_parts()) {
                self.definitions.remove(alias.head.name.as_str());
                self.aliases.push((energy, alias.head));
            }
        }
    }

    fn choose_energies(&mut self) {
        let has_script = self.surveys.iter().flat_map(|it| &it.sides).any(|side| side.uses.contains(LAGRANGIAN[0]));
        let integrands = INTEGRAND.into_iter().filter(|_| self.names.time() != Name::Time.text());
        let integrand = integrands.filter_map(|name| self.value_of(name)).find(|own| self.order(own.value) > 0);
        let lagrangian = LAGRANGIAN.into_iter().find_map(|name| self.value_of(name)).or(integrand);
        let is_in_lagrangian = |name: &str| lagrangian.is_some_and(|it| self.reach(it.value).contains(name));
        // One that is not read takes nothing from a Lagrangian that does not need it.
        let is_of_use = |own: &Definition| {
            lagrangian.is_none() || is_in_lagrangian(&own.head.name) || !self.rejected.contains_key(&own.value.span)
        };
        let kinetic = KINETIC
            .into_iter()
            .filter_map(|name| self.value_of(name))
            .filter(is_of_use)
            .find(|it| self.has_velocities(it));
        // One that is built on the other is an effective potential.
        let is_effective = |own: &Definition<'a>| ["V", "U"].iter().any(|name| self.reach(own.value).contains(name));
        let potentials = POTENTIAL
            .into_iter()
            .filter_map(|name| self.value_of(name))
            .filter(is_of_use)
            .filter(|own| !is_effective(own));
        let potential = potentials.min_by_key(|own| (!is_in_lagrangian(&own.head.name), own.equation));
        let hamiltonian = self.value_of(HAMILTONIAN);
        let is_first = |own: &Definition| kinetic.iter().chain(&lagrangian).all(|other| own.equation < other.equation);
        let is_in_momenta = |own: &Definition<'a>| {
            self.order(own.value) == 0 && !self.reach(own.value).iter().any(|name| LAGRANGIAN.contains(name))
        };
        let mut claimed: Vec<&str> = Vec::new();
        match hamiltonian.filter(|own| is_first(own) && is_in_momenta(own)) {
            Some(_) => {
                self.energies.push((Energy::Hamiltonian, HAMILTONIAN));
                claimed.extend(lagrangian.map(|own| own.head.name.as_str()));
            }
            None => {
                // `L = K - V` says what K is.
                let is_settled = |own: Definition| is_energy(&own.head.name) || !is_in_lagrangian(&own.head.name);
                let gives_both = potential.is_some_and(is_settled) && kinetic.is_some_and(is_settled);
                let is_height = self.dynamics().any(|energy| self.reach(energy.value).contains(HAMILTONIAN));
                claimed.extend((!is_height).then_some(HAMILTONIAN));
                // Beside a script L, a plain one is a length or an angular momentum.
                let own = lagrangian.filter(|own| !(gives_both && has_script && own.head.name == "L"));
                claimed.extend(own.filter(|_| gives_both).map(|own| own.head.name.as_str()));
                let parts = [(Energy::Kinetic, kinetic), (Energy::Potential, potential)];
                let all = parts.into_iter().chain([(Energy::Lagrangian, own.filter(|_| !gives_both))]);
                self.energies.extend(all.filter_map(|(energy, own)| Some((energy, own?.head.name.as_str()))));
            }
        }
        self.definitions.retain(|name, _| !claimed.contains(name));
    }

    /// Whether it is said to be constant, or is taken as one by a function such as `V(r)` that lists no velocity.
    pub fn is_held(&self, own: &Definition<'a>) -> bool {
        let (name, survey) = (own.head.name.as_str(), &self.surveys[own.equation]);
        let leaves_it_out = |other: &Definition<'a>| {
            let Definition { head, value, equation, .. } = other;
            let is_place = !head.arguments.is_empty() && self.surveys[*equation].sides[0].order == 0;
            is_place
                && value.order == 0
                && !head.arguments.iter().any(|it| it == name)
                && self.reach(value).contains(name)
        };
        let is_said = !survey.has_prefix() && survey.sides.iter().any(Side::is_const);
        (is_said
            || own.value.order == 1 && own.head.arguments.is_empty() && self.definitions.values().any(leaves_it_out))
            && !self.is_in_energies(name)
    }

    pub fn is_in_energies(&self, name: &str) -> bool {
        self.energies.iter().any(|energy| self.reach(self.definitions[energy.1].value).contains(name))
    }

    pub fn energy(&self, name: &str) -> Option<Energy> {
        self.energies.iter().find(|energy| energy.1 == name).map(|energy| energy.0)
    }

    pub fn gives(&self, energy: Energy) -> bool {
        self.energies.iter().any(|given| given.0 == energy)
    }

    /// The names that the energies rest on, and that nothing defines or declares.
    pub fn loose_names(&self) -> BTreeSet<&'a str> {
        let all = self.energies.iter().flat_map(|energy| self.reach(self.definitions[energy.1].value));
        all.filter(|name| !self.definitions.contains_key(name) && !self.names.declares(name)).collect()
    }

    /// Those that have a velocity or a momentum, in the order of their first use.
    pub fn coordinates(&self) -> Vec<&'a str> {
        let loose = self.loose_names();
        let by_momenta = self.gives(Energy::Hamiltonian);
        let is_only = |name: &str| loose.contains("p") && ["q", "x", "theta", "phi"].contains(&name);
        let of_momenta = loose.iter().filter_map(|name| name.strip_prefix("p_").or(is_only(name).then_some(name)));
        let dotted = self.surveys.iter().flat_map(|survey| &survey.sides).flat_map(|side| &side.dotted);
        let dotted = dotted.map(String::as_str).filter(|name| loose.contains(name) && !self.is_momentum(name));
        let mut seen = BTreeSet::new();
        let all = dotted.chain(of_momenta.filter(|_| by_momenta));
        all.filter(|name| self.names.builtin(name).is_none() && seen.insert(*name)).collect()
    }
}
