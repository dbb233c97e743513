//! Finds the statements of a draft that cannot be resolved, and takes them out.

use crate::builtin::{Energy, Function, Name};
use crate::documents::{Draft, Drafter, Gap, Rejected};
use crate::resolving::{Reading, Screening};
use crate::syntax::ast::{Expr, Item, Kind, Label, Scope, Statement, flattened, sum};
use crate::syntax::names::Names;
use crate::{Diagnostic, Sources, Span};
use rustc_hash::FxHashMap;

/// How often other definitions are tried, and how often a tree is resolved after statements have left it.
const ROUNDS: usize = 8;
const NO_ENERGY: &str = "no display of this system gives its kinetic energy, its Lagrangian or its Hamiltonian";

type Failures = FxHashMap<Span, Diagnostic>;

/// Where a definition fails, the next equation for its name takes its place.
pub fn sifted(drafter: &Drafter, reading: &Reading, sources: &Sources) -> Draft {
    let (mut rejected, mut round) = (Rejected::default(), 0);
    loop {
        let (mut draft, known) = (drafter.draft(&rejected), rejected.len());
        rejected.extend(draft.definitions.iter().filter_map(|(span, error)| Some((*span, error.clone()?))));
        round += 1;
        if rejected.len() > known && round < ROUNDS {
            continue;
        }
        let failures = sift(&mut draft, reading, sources);
        let is_cause = |span: Span, error: &Diagnostic| error.span.is_some_and(|place| span.contains(place));
        for (span, _) in &draft.definitions {
            if let Some(error) = failures.get(span).filter(|error| is_cause(*span, error)) {
                rejected.entry(*span).or_insert_with(|| error.clone());
            }
        }
        for line in &draft.lines {
            if let Some(error) = &line.error
                && let Some(side) = line.sides.iter().find(|&&side| is_cause(side, error))
            {
                rejected.entry(*side).or_insert_with(|| error.clone());
            }
        }
        if rejected.len() == known || round >= ROUNDS {
            return draft;
        }
    }
}

fn sift(draft: &mut Draft, reading: &Reading, sources: &Sources) -> Failures {
    let mut all = Failures::default();
    for _ in 0..ROUNDS {
        let lacking = stand_in(draft);
        let Screening { statements: mut failures, others } = reading.screen(&draft.syntax);
        failures.extend(lacking);
        for error in others {
            failures.extend(
                blamed(draft, &error)
                    .into_iter()
                    .map(|span| (span, error.clone()))
                    .filter(|it| !failures.contains_key(&it.0))
                    .collect::<Vec<_>>(),
            );
        }
        let failure = |statement: &Statement| {
            flattened(std::slice::from_ref(statement)).find_map(|inner| failures.get(&inner.span)).cloned()
        };
        let before = draft.syntax.statements.len();
        draft.syntax.statements.retain(|statement| {
            let Some(error) = failure(statement) else { return true };
            let line = sources.place(error.span.unwrap_or(statement.span)).line;
            match statement.item {
                Item::Claim(..) | Item::Let(..) | Item::Conserved { .. } | Item::Output(..) => {}
                Item::Energy(..) => draft.gap = draft.gap.take().max(Some(Gap::Energy(Gap::for_line(line)))),
                _ => draft.gap = draft.gap.take().max(Some(Gap::Statement(Gap::for_line(line)))),
            }
            false
        });
        all.extend(failures);
        if draft.syntax.statements.len() == before {
            break;
        }
    }
    for line in &mut draft.lines {
        line.error = line.error.take().or_else(|| line.statements.iter().find_map(|span| all.get(span)).cloned());
    }
    all
}

/// The statements that an error belongs to which did not arise within one. Without a place, it is the energies'.
fn blamed(draft: &Draft, error: &Diagnostic) -> Vec<Span> {
    let has = |span: Span| error.span.is_some_and(|place| span.contains(place));
    let statements = || draft.syntax.statements.iter();
    let own = statements().map(|statement| statement.span).find(|&span| has(span));
    let line = draft.lines.iter().find(|line| has(line.span));
    match (own, line) {
        (Some(own), _) => vec![own],
        (None, Some(line)) => line.statements.clone(),
        (None, None) => statements().filter(|it| matches!(it.item, Item::Energy(..))).map(|it| it.span).collect(),
    }
}

/// Gives a system without an energy one that only serves to judge identities. What would use it fails.
fn stand_in(draft: &mut Draft) -> Failures {
    let (statements, names) = (&mut draft.syntax.statements, &mut draft.syntax.names);
    let moves = |it: &Statement| matches!(it.item, Item::Energy(energy, ..) if energy != Energy::Potential);
    let mut failures = Failures::default();
    if draft.has_model || statements.iter().any(moves) {
        return failures;
    }
    draft.gap = draft.gap.take().filter(|gap| *gap != Gap::NoPotential).or(Some(Gap::Energy(NO_ENERGY.into())));
    let cause = draft.gap.as_ref().map_or("", Gap::cause);
    for Statement { item, span } in statements.iter_mut() {
        let is_about_motions =
            matches!(item, Item::Claim(Scope::Solution(_) | Scope::Frequencies(_) | Scope::Along, _));
        let parts = match item {
            Item::Let(_, _, value) | Item::Conserved { value, .. } => std::slice::from_mut(value),
            Item::Claim(_, chain) => &mut chain.sides,
            _ => continue,
        };
        for part in parts.iter_mut().filter(|part| is_about_motions || part.any(|it| needs_energy(it, names))) {
            failures.insert(*span, Diagnostic::at(part.span, cause));
            *part = Expr::builtin(Name::Unread).at(part.span);
        }
    }
    let label = |name: &str| Label { name: name.into(), span: Span::default(), index: None, last_index: None };
    let mut add = |item: Item| statements.push(Statement { item, span: Span { file: u32::MAX, start: 0, end: 0 } });
    if names.coordinates.is_empty() {
        add(Item::Coordinate(label("stand_in")));
        names.coordinates.insert("stand_in".into());
    }
    let mut coordinates: Vec<&String> = names.coordinates.iter().collect();
    coordinates.sort();
    let square = |name: &String| (false, Expr::name(name).dotted(1).power(Expr::number(2)));
    add(Item::Energy(Energy::Lagrangian, label("L"), sum(coordinates.into_iter().map(square).collect())));
    failures
}

fn needs_energy(part: &Expr, names: &Names) -> bool {
    match &part.kind {
        Kind::Builtin(name) => name.energy().is_some_and(|energy| energy != Energy::Potential),
        Kind::Name(name) => !names.declares(name) && (name == "H" || name.starts_with('p') && names.moves(name)),
        Kind::Call(function, _) => *function == Function::Poisson,
        _ => false,
    }
}
