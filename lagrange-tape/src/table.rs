//! Functions that come in pieces: a table's spline, and the floor.

use crate::Real;
use nanoserde::{DeBin, DeBinErr, SerBin};
use std::sync::Arc;

/// Where the pieces outside a table's range end.
const FAR: f64 = 1e300;

/// A cubic between each two knots. Beyond the first and the last it is not a number.
#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub struct Table {
    pub name: String,
    /// Rising, and at least two.
    pub knots: Vec<f64>,
    /// The coefficients of the powers of the distance from the lower knot, lowest first.
    pub cubics: Vec<[f64; 4]>,
}

/// A model's tables, which all its tapes share.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tables(pub Vec<Arc<Table>>);

impl SerBin for Tables {
    fn ser_bin(&self, out: &mut Vec<u8>) {
        self.0.iter().map(|table| Table::clone(table)).collect::<Vec<_>>().ser_bin(out);
    }
}

impl DeBin for Tables {
    fn de_bin(offset: &mut usize, bytes: &[u8]) -> Result<Tables, DeBinErr> {
        Ok(Tables(Vec::<Table>::de_bin(offset, bytes)?.into_iter().map(Arc::new).collect()))
    }
}

/// One piece of a function: its two ends, and then its cubic.
pub type Piece<T = f64> = [T; Pieces::NUMBERS];

/// The pieces of a table, or else those of the floor. They are numbered by whole numbers.
#[derive(Clone, Copy)]
pub struct Pieces<'t>(pub Option<&'t Table>);

impl Pieces<'_> {
    pub const NUMBERS: usize = 6;
    /// The argument of a floor is raised by this share, so that the rounding of 49 × 1/49 leaves it on its whole number.
    pub const LIFT: f64 = 2.0 * f64::EPSILON;

    /// The piece in which `x` lies. A table's end belongs to it, also where rounding has passed that.
    pub fn locate(self, x: f64) -> f64 {
        let Some(Table { knots, .. }) = self.0 else {
            return if x.is_finite() { x.abs().mul_add(Self::LIFT, x).floor() } else { x.min(FAR) };
        };
        let (first, last) = (knots[0], knots[knots.len() - 1]);
        let rounding = 2.0 * Self::LIFT * first.abs().max(last.abs());
        match x {
            _ if x > last + rounding => (knots.len() - 1) as f64,
            _ if x >= first - rounding => knots[1..knots.len() - 1].partition_point(|&knot| knot <= x) as f64,
            _ => -1.0,
        }
    }

    pub fn is_outside(self, index: f64) -> bool {
        self.0.is_some_and(|table| !(0.0..table.cubics.len() as f64).contains(&index))
    }

    pub fn piece(self, index: f64) -> Piece {
        const NONE: f64 = f64::NAN;
        match self.0 {
            None => [index, index + 1.0, index, 0.0, 0.0, 0.0],
            Some(table) if index < 0.0 => [-FAR, table.knots[0], NONE, NONE, NONE, NONE],
            Some(table) if self.is_outside(index) => [table.knots[table.cubics.len()], FAR, NONE, NONE, NONE, NONE],
            Some(table) => {
                let [a, b, c, d] = table.cubics[index as usize];
                [table.knots[index as usize], table.knots[index as usize + 1], a, b, c, d]
            }
        }
    }

    /// For Horner's rule on a derivative of a piece: where each coefficient stands in it, and its factor.
    pub fn terms(order: u8) -> impl Iterator<Item = (usize, f64)> {
        (order..4)
            .rev()
            .map(move |power| (2 + usize::from(power), (power - order + 1..=power).map(f64::from).product()))
    }
}

impl Table {
    /// The derivative of this order.
    #[inline(never)]
    pub fn at<T: Real>(&self, order: u8, x: T) -> T {
        let pieces = Pieces(Some(self));
        let number = |position: usize| x.stair(&|x| pieces.piece(pieces.locate(x))[position]);
        let lower = number(0);
        let horner = |sum: T, (position, factor): (usize, f64)| sum * (x - lower) + number(position) * T::splat(factor);
        // A set that spans several pieces has no bounds, even if the first and the last are alike.
        Pieces::terms(order).fold(T::splat(0.0), horner) + (number(0) - lower)
    }
}
