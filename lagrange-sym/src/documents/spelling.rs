//! Names that print tells apart and a model does not: `r` and `\mathbf r`, `l` and `\ell`, `x` and `x'`, `r` and `\delta r`.

use super::EITHER;
use super::entries::{Entry, Equation, System};
use crate::syntax::letters::{Letter, Shape, joined};
use crate::syntax::token::{Tok, Token};
use rustc_hash::FxHashSet;

/// In bold, none of these is an energy.
const ENERGIES: &[&str] = &["T", "V", "U", "L", "H", "p"];
const AXES: &[&str] = &["e_x", "e_y", "e_z"];
const CHANGES: &[&str] = &["delta", "Delta"];

fn name(letter: &Letter) -> String {
    joined(std::slice::from_ref(letter))
}

fn words(tokens: &[Token]) -> impl Iterator<Item = &Vec<Letter>> {
    tokens.iter().filter_map(|token| if let Tok::Word(letters) = &token.tok { Some(letters) } else { None })
}

/// What a whole system shows of how its author writes.
#[derive(Default)]
struct Habits {
    /// The names that stand somewhere in plain type, in a display.
    plain: FxHashSet<String>,
    coordinates: FxHashSet<String>,
    parameters: FxHashSet<String>,
    has_bold_l: bool,
    /// The `r` of each `\delta r` that an equation begins with.
    changes: FxHashSet<(String, String)>,
    /// The words that an equation begins with.
    heads: FxHashSet<String>,
    primes_are_derivatives: bool,
}

impl Habits {
    fn of(system: &System) -> Habits {
        let (mut habits, mut has_dots) = (Habits::default(), false);
        for entry in &system.entries {
            match entry {
                Entry::Statement(tokens) if tokens[0].is_word("coords") => {
                    habits.coordinates.extend(words(tokens).map(|word| joined(word)))
                }
                Entry::Statement(tokens) if tokens[0].is_word("params") => {
                    habits.parameters.extend(words(tokens).map(|word| joined(word)))
                }
                Entry::Statement(tokens) => habits.primes_are_derivatives |= tokens[0].is_word("independent"),
                Entry::Equation(Equation { tokens, .. }) if tokens.iter().any(|token| token.latex) => {
                    let letters = || words(tokens).flatten();
                    has_dots |= letters().any(|letter| letter.dots > 0);
                    habits.has_bold_l |= letters().any(|letter| letter.vector && letter.is("L"));
                    habits.plain.extend(letters().filter(|it| !it.vector && it.shape != Shape::Script).map(name));
                    let Some(Token { tok: Tok::Word(word), .. }) = tokens.first() else { continue };
                    habits.heads.extend(word.iter().all(|letter| letter.dots == 0).then(|| joined(word)));
                    if let ([change, letter], Some(Token { tok: Tok::Compare(_), .. })) = (&word[..], tokens.get(1))
                        && CHANGES.iter().any(|own| change.is(own))
                    {
                        habits.changes.insert((name(change), name(letter)));
                    }
                }
                _ => {}
            }
        }
        habits.primes_are_derivatives |= !has_dots;
        habits
    }

    fn respell(&self, word: &mut Vec<Letter>) {
        let mut letters = std::mem::take(word).into_iter().peekable();
        while let Some(mut letter) = letters.next() {
            let own = name(&letter);
            if let Some(next) = letters.next_if(|next| self.changes.contains(&(own.clone(), name(next)))) {
                let (subscript, dots) = (name(&next), letter.dots.saturating_add(next.dots));
                letter = Letter { subscript, dots, span: letter.span.to(next.span), ..letter };
            }
            let is_taken = self.plain.contains(&own);
            // The `\dot x_0` of a solution is the velocity at the start.
            let is_start =
                letter.subscript == "0" && self.coordinates.contains(&letter.text) && !self.coordinates.contains(&own);
            if is_start && letter.dots == 1 && !self.heads.contains(&own) {
                letter = Letter { subscript: "0dot".into(), dots: 0, ..letter };
            } else if letter.vector && AXES.contains(&&*own) && !self.heads.contains(&own) {
                letter = Letter { subscript: letter.subscript + "hat", vector: false, ..letter };
            } else if letter.subscript.contains("hat") {
                letter.vector = false;
            } else if letter.vector && (is_taken || self.coordinates.contains(&own) || ENERGIES.contains(&&*own)) {
                letter.subscript += "vec";
            } else if letter.shape == Shape::Script && is_taken && own == "l" {
                letter.text = "ell".into();
            } else if letter.shape == Shape::Script && is_taken && own != "H" {
                letter.subscript += "script";
            }
            word.push(letter);
        }
        let spelled = joined(word);
        if ["const", "constant"].contains(&&*spelled)
            || ["KE", "PE"].contains(&&*spelled) && self.heads.contains(&spelled)
        {
            *word =
                vec![Letter { text: spelled, span: word[0].span.to(word[word.len() - 1].span), ..Letter::default() }];
        }
    }

    /// Nobody squares a Lagrangian, so beside a bold L that is the square of the vector.
    fn embolden_squares(&self, tokens: &mut [Token]) {
        for position in (1..tokens.len()).filter(|_| self.has_bold_l && !self.parameters.contains("L")) {
            if let [Token { tok: Tok::Word(word), .. }, Token { tok: Tok::Sign('^'), .. }, ..] =
                &mut tokens[position - 1..]
                && let Some(letter) = word.last_mut().filter(|it| it.is("L") && it.shape == Shape::Plain)
            {
                letter.vector = true;
            }
        }
    }

    /// Beside dots, a prime on a parameter or before no bracket is part of a name.
    fn join_primes(&self, tokens: &mut Vec<Token>) {
        let mut rest = std::mem::take(tokens).into_iter().peekable();
        while let Some(mut token) = rest.next() {
            let primes: Vec<Token> = std::iter::from_fn(|| rest.next_if(|next| next.tok == Tok::Sign('\''))).collect();
            let is_call = rest.peek().is_some_and(Token::is_bracket);
            if let (Tok::Word(word), Some(last)) = (&mut token.tok, primes.last())
                && let Some(letter) = word.last_mut().filter(|_| !self.primes_are_derivatives)
                && (!is_call || self.parameters.contains(&name(letter)))
            {
                letter.subscript += &"prime".repeat(primes.len());
                (letter.span, token.span) = (letter.span.to(last.span), token.span.to(last.span));
                tokens.push(token);
            } else {
                tokens.extend([token].into_iter().chain(primes));
            }
        }
    }
}

/// The equation with the upper or the lower of each sign and subscript.
fn variant(equation: &Equation, is_upper: bool) -> Equation {
    let mut equation = equation.clone();
    for token in &mut equation.tokens {
        match &mut token.tok {
            Tok::Sign(sign @ ('±' | '∓')) => *sign = if (*sign == '±') == is_upper { '+' } else { '-' },
            Tok::Word(word) => word.iter_mut().for_each(|letter| {
                if let Some((upper, lower)) = letter.subscript.split_once(EITHER) {
                    letter.subscript = if is_upper { upper } else { lower }.trim().into();
                }
            }),
            _ => {}
        }
    }
    equation
}

pub fn settle(system: &mut System) {
    let has_two = |equation: &Equation| words(&equation.tokens).flatten().any(|it| it.subscript.contains(EITHER));
    let both = |entry: Entry| match entry {
        Entry::Equation(equation) if has_two(&equation) => {
            [true, false].map(|is_upper| Entry::Equation(variant(&equation, is_upper))).into()
        }
        other => vec![other],
    };
    system.entries = std::mem::take(&mut system.entries).into_iter().flat_map(both).collect();
    let habits = Habits::of(system);
    for entry in &mut system.entries {
        let Entry::Equation(Equation { tokens, .. }) = entry else { continue };
        if tokens.iter().all(|token| token.latex) {
            habits.join_primes(tokens);
            habits.embolden_squares(tokens);
            for token in tokens {
                if let Tok::Word(word) = &mut token.tok {
                    habits.respell(word);
                }
            }
        }
    }
}
