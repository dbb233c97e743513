//! Cuts letters that run together into the model's names.

use super::greek;
use super::letters::{Letter, Shape, joined, with_accents};
use super::names::{Names, is_energy};
use super::parser::Parser;
use super::token::{Tok, Token};
use crate::Result;
use crate::builtin::Function;
use crate::source::refuse;

impl Parser<'_> {
    /// Replaces a word, if one is next, by the names in it.
    pub fn split_word(&mut self) -> Result<()> {
        let word @ Token { tok: Tok::Word(letters), .. } = &self.peek().clone() else { return Ok(()) };
        self.rest.pop();
        let ends = match self.names.split(letters, word.latex, self.peek().is_bracket(), &self.locals) {
            Err(_) if self.surveying => vec![letters.len()],
            ends => ends?,
        };
        if !self.surveying {
            self.check_split(word, letters, &ends)?;
        }
        let mut names = Vec::new();
        for (start, &end) in [0].iter().chain(&ends).zip(&ends) {
            let part = &letters[*start..end];
            let (first, last, name) = (&part[0], &part[part.len() - 1], joined(part));
            if last.vector && !self.locals.contains(&name) {
                self.findings.vectors.push((name.clone(), last.span));
            }
            if last.operator && !self.surveying && !self.names.is_function(&name) && !self.names.knows(&name) {
                return Err(self.names.unknown_function(&name, last.span));
            }
            if let [letter] = part {
                self.findings.symbols.extend((letter.is_greek() || letter.shape != Shape::Plain).then(|| name.clone()));
                self.note_shape(&name, letter, word.latex)?;
            }
            let spaced = if *start == 0 { word.spaced } else { first.spaced };
            names.push(Token { tok: Tok::Name(name, last.dots), span: first.span.to(last.span), spaced, ..*word });
        }
        self.rest.extend(names.into_iter().rev());
        Ok(())
    }
}

impl Names {
    /// Tells the accent of `höhe` from the dots of `mü`, which are those of something that the model has.
    pub fn read_accents(&self, token: &mut Token) {
        let Tok::Word(letters) = &mut token.tok else { return };
        if token.latex || letters.len() < 2 || letters.iter().all(|letter| letter.dots == 0) {
            return;
        }
        let accented = with_accents(letters);
        let whole = joined(&accented);
        let is_one_name = self.declares(&whole) || self.knows(&whole);
        for (letter, accented) in letters.iter_mut().zip(accented) {
            let name = joined(std::slice::from_ref(letter));
            let has_rate = self.moves(&name) || self.definitions.contains(&name) || is_energy(&name);
            if is_one_name || letter.dots == 2 && !has_rate {
                *letter = accented;
            }
        }
    }

    /// Where a word is cut: the end of each part. `locals` are the names of a loop or a function's arguments.
    fn split(&self, word: &[Letter], latex: bool, before_bracket: bool, locals: &[String]) -> Result<Vec<usize>> {
        let known = |name: &str| self.knows(name) || locals.iter().any(|local| local == name);
        let whole = joined(word);
        // `bη` is not `beta`.
        let unbroken = |part: &[Letter]| {
            let is_greek = || greek::letter(&part.iter().map(|letter| &*letter.text).collect::<String>()).is_some();
            let is_pun = part.len() > 1 && part.iter().any(Letter::is_greek) && is_greek();
            part[..part.len() - 1].iter().all(|letter| letter.dots == 0) && !is_pun
        };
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
        let cost = |start: usize, end: usize| {
            let (part, is_called) = (&word[start..end], before_bracket && end == word.len());
            let may_touch = |function: Function| {
                function.is_elementary() || is_called && matches!(function, Function::Abs | Function::Sign)
            };
            let name = joined(part);
            let function = (self.function(&name).is_some_and(may_touch) || self.functions.contains(&name))
                && part[1..].iter().all(|letter| !letter.spaced);
            // `sinh` is not the sine of `h`.
            let goes_on = |next: &Letter| !next.spaced && self.function(&(name.clone() + &next.text)).is_some();
            match part.len() {
                _ if function && word.get(end).is_some_and(|next| next.is("h") && goes_on(next)) => None,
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
                let Some(cost) = (!best[end].1.is_empty()).then(|| cost(start, end)).flatten() else { continue };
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
