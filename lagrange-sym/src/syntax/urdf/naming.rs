//! Names of the language for those of a file.

use crate::syntax::reader::{ascii_name, is_plain_name};
use crate::syntax::statement::KEYWORDS;
use rustc_hash::FxHashSet;

const LONGEST: usize = 120;

/// What is taken, as the language reads it.
pub struct Namer(FxHashSet<String>);

/// With `_` for what cannot be in a name.
pub fn spelled(name: &str) -> String {
    name.chars().map(|c| if c.is_alphanumeric() { c } else { '_' }).collect()
}

impl Namer {
    pub fn new() -> Namer {
        Namer(["g", "T", "V", "U", "L", "H", "lambda"].map(String::from).into_iter().collect())
    }

    /// Takes the name with each of these prefixes, and as a velocity's, if all are free.
    fn take(&mut self, name: &str, prefixes: &[&str]) -> bool {
        let is_multiplier = |name: &str| name.strip_prefix("lambda").is_some_and(|rest| rest.parse::<u32>().is_ok());
        let is_free = |read: &String| {
            is_plain_name(read) && !KEYWORDS.contains(&read.as_str()) && !is_multiplier(read) && !self.0.contains(read)
        };
        let read = |prefix: &&str| ascii_name(&format!("{prefix}{name}")).filter(is_free);
        let Some(all) = prefixes.iter().map(read).collect::<Option<Vec<String>>>() else { return false };
        let rates: Vec<String> = all.iter().map(|name| format!("{name}_dot")).collect();
        rates.iter().all(|rate| !self.0.contains(rate)) && (self.0.extend(all.into_iter().chain(rates)), true).1
    }

    /// The name as it is spelled, if that can be had.
    pub fn own(&mut self, name: &str, prefixes: &[&str]) -> Option<String> {
        Some(spelled(name)).filter(|name| name.len() <= LONGEST && self.take(name, prefixes))
    }

    /// The same, or else one that begins with the word for its `kind`.
    pub fn any(&mut self, name: &str, kind: &str, prefixes: &[&str]) -> String {
        self.own(name, prefixes).unwrap_or_else(|| {
            let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
            let stem: String = words.flat_map(|word| "_".chars().chain(word.chars())).take(LONGEST / 2).collect();
            let numbered = (self.0.len()..).map(|k| format!("{kind}{k}"));
            let mut others = [format!("{kind}{stem}"), format!("{kind}{stem}_b")].into_iter().chain(numbered);
            others.find(|other| self.take(other, prefixes)).unwrap_or_default()
        })
    }
}
