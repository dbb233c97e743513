//! Which names are momenta, and which coordinates the momenta of a Hamiltonian imply.

use super::ast::{Expr, Item, Kind, Statement, flattened};
use super::names::Names;
use super::token::{Bracket, Tok, Token};
use crate::Span;
use crate::builtin::{Energy, Function, Name};
use rustc_hash::{FxHashMap, FxHashSet};

/// What `p` and `p1` belong to where no coordinate is listed.
const USUAL_COORDINATES: [&str; 2] = ["q", "x"];

/// The digits of `p1`, and nothing for `p`.
fn short_index(name: &str) -> Option<&str> {
    name.strip_prefix('p').filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))
}

/// The `x` of `p_x`, and the `x1` of `p_{x_1}`.
pub fn subscript(name: &str) -> Option<String> {
    let subscript = name.strip_prefix("p_")?;
    let stem = subscript.trim_end_matches(|c: char| c.is_ascii_digit());
    let joined = stem.strip_suffix('_').filter(|_| stem != subscript);
    Some(joined.map_or(subscript.into(), |joined| format!("{joined}{}", &subscript[stem.len()..])))
}

/// The coordinate of `p_x`.
pub fn by_full_name(name: &str, coordinates: &[String]) -> Option<usize> {
    let coordinate = subscript(name)?;
    coordinates.iter().position(|other| *other == coordinate || *other == name[2..])
}

/// The only coordinate for `p`, and the only one with that index for `p1`.
pub fn by_short_name(name: &str, coordinates: &[String]) -> Option<usize> {
    let index = short_index(name)?;
    let fits = |coordinate: &str| {
        index.is_empty() || coordinate.strip_suffix(index).is_some_and(|stem| !stem.ends_with(char::is_numeric))
    };
    let mut fitting = (0..coordinates.len()).filter(|&i| fits(&coordinates[i]));
    fitting.next().filter(|_| fitting.next().is_none())
}

/// The names in the Hamiltonian and in the definitions that it uses, as they first appear.
fn names_in_hamiltonian(statements: &[Statement]) -> Vec<(&str, Span)> {
    let mut definitions: FxHashMap<&str, (&[String], &Expr)> = FxHashMap::default();
    let mut waiting: Vec<(&[String], &Expr)> = Vec::new();
    for Statement { item, .. } in flattened(statements) {
        match item {
            Item::Let(label, arguments, value) => {
                definitions.insert(&label.name, (arguments.as_deref().unwrap_or_default(), value));
            }
            Item::Output(label, value) => drop(definitions.insert(&label.name, (&[], value))),
            Item::Energy(.., value) => waiting.insert(0, (&[], value)),
            _ => {}
        }
    }
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some((arguments, expr)) = waiting.pop() {
        waiting.extend(expr.children().into_iter().rev().map(|child| (arguments, child)));
        if let Kind::Name(name) | Kind::Apply(name, ..) = &expr.kind
            && !arguments.contains(name)
            && seen.insert(name)
        {
            found.push((name.as_str(), expr.span));
            waiting.extend(definitions.get(name.as_str()));
        }
    }
    found
}

/// The coordinates whose momenta the Hamiltonian has. `p` and `p1` imply one only if just one of `q` and `x` is there.
pub fn implied_coordinates(statements: &[Statement], is_declared: impl Fn(&str) -> bool) -> Vec<(String, Span)> {
    let mut names = names_in_hamiltonian(statements);
    names.retain(|name| !is_declared(name.0));
    let has = |wanted: &str| names.iter().any(|name| name.0 == wanted);
    let indices: Vec<&str> = names.iter().filter_map(|name| short_index(name.0)).collect();
    let is_used = |stem: &&str| indices.iter().any(|index| has(&format!("{stem}{index}")));
    let stems: Vec<&str> = USUAL_COORDINATES.into_iter().filter(is_used).collect();
    let has_full_names = names.iter().any(|name| name.0.starts_with("p_"));
    let implied = |&(name, span): &(&str, Span)| {
        let coordinate = match (subscript(name), &stems[..]) {
            (Some(coordinate), _) => coordinate,
            (None, [stem]) if !has_full_names => format!("{stem}{}", short_index(name)?),
            (None, _) => return None,
        };
        let is_free = !is_declared(&coordinate) && Name::named(&coordinate).is_none();
        is_free.then_some((coordinate, span))
    };
    names.iter().filter_map(implied).collect()
}

fn gives_hamiltonian(statements: &[Statement]) -> bool {
    flattened(statements).any(|statement| matches!(statement.item, Item::Energy(Energy::Hamiltonian, ..)))
}

impl Names {
    /// In a model that has `q[1...N]`, a Hamiltonian may write `p[i]`.
    pub fn collect_family_of_momenta(&mut self, statements: &[Statement]) {
        let is_family = |item: &Item| matches!(item, Item::Coordinate(label) if label.index.is_some());
        let has_family = flattened(statements).any(|statement| is_family(&statement.item));
        if has_family && gives_hamiltonian(statements) && !self.declares("p") {
            self.families.insert("p".into());
            self.moving.insert("p".into());
        }
    }

    /// Learns the coordinates that a Hamiltonian implies, the short names of momenta, and what `H` is.
    pub fn collect_momenta(&mut self, statements: &[Statement], used: &FxHashSet<String>) {
        let is_given = gives_hamiltonian(statements);
        if is_given && !self.has_coords {
            let implied = implied_coordinates(statements, |name| self.declares(name));
            self.coordinates.extend(implied.into_iter().map(|coordinate| coordinate.0));
        }
        let is_free =
            |name: &str| !self.declares(name) && (is_given || self.has_params || !self.in_model.contains(name));
        // A dotted momentum has passed for a coordinate.
        let is_momentum = |name: &str| !self.declares(name) && (short_index(name).is_some() || name.starts_with("p_"));
        let is_true = |name: &&String| !is_momentum(name) && *name != Name::H.text();
        let coordinates: Vec<String> = self.coordinates.iter().filter(is_true).cloned().collect();
        let is_short = |name: &&String| is_free(name) && by_short_name(name, &coordinates).is_some();
        let (short, has_hamiltonian) = (used.iter().filter(is_short).cloned().collect(), is_free(Name::H.text()));
        (self.short_momenta, self.has_hamiltonian) = (short, has_hamiltonian);
    }
}

/// Makes a call of the `\{A, B\}` that ends the tokens. Without the comma, the braces stay brackets.
pub fn call_of_braces(tokens: &mut Vec<Token>) {
    let (mut depth, mut commas) = (0, 0);
    let opener = tokens.iter().rposition(|token| {
        depth += token.depth_change();
        commas += usize::from(depth == -1 && token.tok == Tok::Sign(','));
        depth == 0
    });
    if let (Some(opener), 1, Some(closer)) = (opener, commas, tokens.last().cloned())
        && tokens[opener].tok == Tok::Open(Bracket::Round)
    {
        let name = tokens[opener].with(Tok::Name(Function::POISSON_BRACES.into(), 0));
        tokens.splice(opener..opener, [name.with(Tok::Open(Bracket::Hidden)), name]);
        tokens.push(closer.with(Tok::Close(Bracket::Hidden)));
    }
}
