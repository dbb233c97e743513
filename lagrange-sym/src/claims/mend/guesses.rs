//! Tries pieces one by one, as a factor or a term within a derivative, a function or a square.

use super::edits::{Edit, Rank};
use super::missing::BRACKETS;
use super::pieces::{Piece, Pieces, WORD, power};
use super::tree::{Site, is_number, negated, terms};
use super::vocabulary::Vocabulary;
use crate::syntax::ast::{Expr, Kind, product};

const MOST_PIECES: usize = 40;

pub fn at(site: &Site, pieces: &Pieces, vocabulary: &Vocabulary) -> Vec<Edit> {
    if site.is_exponent() || vocabulary.is_dotted_coordinate(site) {
        return Vec::new();
    }
    if is_number(site.expr) {
        return (1..=6).map(|n| Edit::at(site, Rank::Number, Expr::number(n), format!("this should be {n}"))).collect();
    }
    // A function's argument seldom has another function for a factor.
    let is_base = matches!(site.parent, Some(Expr { kind: Kind::Power(..), .. }));
    let is_argument = site.in_function && !is_base && !site.in_sum();
    let is_apt = |piece: &&Piece| !(piece.has_unknown || is_argument && piece.tree.is_call());
    let pieces: Vec<&Piece> = pieces.all.iter().filter(is_apt).take(MOST_PIECES).collect();
    let mut edits = Vec::new();
    if site.is_term() || site.is_dotted_name() {
        edits.extend(as_factors(site, &pieces, vocabulary));
    }
    if site.may_be_sum() || is_base {
        edits.extend(as_terms(site, &pieces, vocabulary));
    }
    edits
}

fn as_factors(site: &Site, pieces: &[&Piece], vocabulary: &Vocabulary) -> Vec<Edit> {
    let mut edits = Vec::new();
    for divides in [false, true] {
        let factor = |rank: Rank, factor: Expr| Edit::factors(site, rank, vec![(divides, factor)], vocabulary);
        edits.extend([2, 3, 4].map(|n| factor(Rank::MissingNumber, Expr::number(n))));
        // Within a derivative a constant factor is solved for.
        for piece in pieces.iter().filter(|piece| site.in_function || vocabulary.varies(&piece.tree)) {
            edits.extend(
                [2, 4].map(|half| factor(Rank::MissingFactor, power(&piece.tree, half)).dearer(piece.cost / 2)),
            );
        }
    }
    edits
}

fn as_terms(site: &Site, pieces: &[&Piece], vocabulary: &Vocabulary) -> Vec<Edit> {
    let (mut edits, brackets) = (Vec::new(), if matches!(site.expr.kind, Kind::Sum(_)) { 0 } else { BRACKETS });
    for piece in pieces.iter().filter(|piece| terms(&piece.tree).len() == 1) {
        let twice = product(vec![(false, Expr::number(2)), (false, piece.tree.clone())]);
        for (term, cost) in [(piece.tree.clone(), piece.cost), (twice, piece.cost + WORD / 2)] {
            edits.extend(
                [negated(&term), term].map(|term| Edit::term(site, &term, false, vocabulary).dearer(cost + brackets)),
            );
        }
    }
    edits
}
