//! Turns a counterexample into one that a reader can check by hand.

use super::draws::Spread;
use super::region::{Guess, Region};
use super::round::to_digits;
use super::sample::Sample;
use super::survey::{Care, Failure, Survey};
use crate::algebra::{Graph, Symbol};
use crate::claims::premises::lateness;

const ROUND_POINTS: usize = 40;
const MOST_SYMBOLS: usize = 16;

/// `symbols` are those that will be shown.
pub fn plainer(graph: &mut Graph, survey: &mut Survey, sample: &mut Sample, symbols: &[Symbol], best: &mut Failure) {
    let is_faint = best.guess.is_none();
    let round = (0..sample.region.affordable(ROUND_POINTS)).find_map(|position| {
        let (region, point) = sample.point(graph, Spread::Round, position)?;
        survey
            .visit(graph, region, point, if is_faint && position < 4 { Care::Close } else { Care::Glance }, false)
            .err()
    });
    if let Some(failure) =
        round.or(survey.faint.take().filter(|failure| failure.visibility() >= best.visibility() / 4.0))
    {
        *best = *failure;
    }
    let region = &mut sample.region;
    let free: Vec<Symbol> = symbols.iter().copied().filter(|&symbol| lateness(symbol) == 0).collect();
    for &symbol in free.iter().filter(|_| free.len() <= MOST_SYMBOLS) {
        let Some(guess) = best.guess.clone().filter(|guess| !is_plain(region, guess, symbol)) else { continue };
        let settled: Vec<Symbol> = free.iter().copied().filter(|&other| is_plain(region, &guess, other)).collect();
        let (value, default) = (guess.value(symbol), region.default(symbol).map(|default| default.1));
        let rounded = (1..=8).map(|digits| to_digits(value, digits)).take_while(|&rounded| rounded != value);
        let better = default.into_iter().chain([1.0, 0.0, 2.0, -1.0]).chain(rounded).find_map(|value| {
            let mut trial = guess.clone();
            trial.pinned = settled.clone();
            trial.pin(graph, symbol, value);
            let mut point = region.complete(graph, trial)?;
            let stays = |&other: &Symbol| point.rough.value(other) == guess.value(other);
            (point.rough.value(symbol) == value && settled.iter().all(stays)).then_some(())?;
            let failure = survey.visit(graph, region, &mut point, Care::Glance, false).err()?;
            (failure.visibility() >= best.visibility() / 4.0).then_some(failure)
        });
        if let Some(failure) = better {
            *best = *failure;
        }
    }
}

fn is_plain(region: &Region, guess: &Guess, symbol: Symbol) -> bool {
    let value = guess.value(symbol);
    match region.default(symbol) {
        Some((_, default)) => value == default,
        None => {
            value == to_digits(value, 1)
                && value.abs() <= 8.0 * guess.size(symbol)
                && (value == 0.0 || value.abs() >= guess.size(symbol) / 16.0)
        }
    }
}
