//! Gives each symbol a name of its own, which the parser reads as that one name.

use super::steps::{Kind, Steps, Wish};
use lagrange_sym::syntax::{ascii_name, is_plain_name};
use std::collections::{HashMap, HashSet};

/// How many characters of a wish are used where it cannot be kept.
const LONGEST: usize = 60;

#[derive(Default)]
struct Naming {
    /// The symbols' names, and those of the multipliers.
    taken: HashSet<String>,
    coordinates: HashSet<String>,
    /// For each stem, how many endings have been tried.
    endings: HashMap<String, usize>,
}

impl Steps {
    /// In the order of [`Steps::symbols`].
    pub(super) fn names(&self) -> Vec<String> {
        let wishes: Vec<Wish> = self.symbols().collect();
        let multipliers = (1..=self.constraints.len()).map(|k| format!("lambda{k}"));
        let mut naming = Naming { taken: multipliers.collect(), ..Naming::default() };
        // Good names go first, so that none is lost to another's new spelling.
        let kept: Vec<bool> = wishes.iter().map(|wish| naming.take(wish.name, wish.kind)).collect();
        let chosen = |(wish, is_kept): (&Wish, bool)| if is_kept { wish.name.into() } else { naming.choose(wish) };
        let mut names: Vec<String> = wishes.iter().zip(kept).map(chosen).collect();
        for (name, wish) in names.iter_mut().zip(&wishes) {
            if naming.is_momentum(name) {
                *name = naming.with_ending(name, wish.kind);
            }
        }
        names
    }
}

impl Naming {
    fn is_momentum(&self, name: &str) -> bool {
        name.strip_prefix("p_").is_some_and(|coordinate| self.coordinates.contains(coordinate))
    }

    /// Says whether the name was good and free.
    fn take(&mut self, name: &str, kind: Kind) -> bool {
        let is_coordinate = kind == Kind::Coordinate;
        // A table has this column beside the coordinates.
        let is_free = !(is_coordinate && name == "energy") && is_plain_name(name) && self.taken.insert(name.into());
        if is_free && is_coordinate {
            self.coordinates.insert(name.into());
        }
        is_free
    }

    fn choose(&mut self, wish: &Wish) -> String {
        let stem = stem(wish);
        if self.take(&stem, wish.kind) { stem } else { self.with_ending(&stem, wish.kind) }
    }

    /// The first of `x_a`, `x_b`, … that is free, as is its momentum.
    fn with_ending(&mut self, stem: &str, kind: Kind) -> String {
        let stem = if takes_endings(stem) { stem } else { letter(kind) };
        loop {
            let count = self.endings.entry(stem.into()).or_default();
            let name = format!("{stem}_{}", ending(*count));
            *count += 1;
            if !self.is_momentum(&name) && !self.taken.contains(&format!("p_{name}")) && self.take(&name, kind) {
                return name;
            }
        }
    }
}

fn letter(kind: Kind) -> &'static str {
    match kind {
        Kind::Coordinate => "q",
        Kind::Parameter => "c",
        Kind::Input => "u",
    }
}

/// `a` to `z`, then `aa`.
fn ending(count: usize) -> String {
    let last = char::from(b'a' + (count % 26) as u8);
    if count < 26 { last.into() } else { format!("{}{last}", ending(count / 26 - 1)) }
}

fn takes_endings(stem: &str) -> bool {
    is_plain_name(&format!("{stem}_aaaaaa"))
}

/// What the wish is read as: as it stands, as LaTeX, or else with only its words.
fn stem(wish: &Wish) -> String {
    let written: String = wish.name.chars().take(LONGEST).collect();
    let primed = written.replace(['\'', '′'], " prime ");
    let words: Vec<&str> = primed.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let (latex, letter) = (format!("${written}$"), letter(wish.kind));
    // Plain text goes before LaTeX, in which a word would be several factors.
    let read = [written, latex, words.join("_"), words.concat()].into_iter().filter_map(|text| ascii_name(&text));
    let mut stems = read.chain([words.concat()]).chain(ascii_name(&format!("{letter}{}", words.concat())));
    stems.find(|stem| takes_endings(stem)).unwrap_or(letter.into())
}
