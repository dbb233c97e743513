//! The multipliers of a periodic motion.

use crate::linear::{eigenvalues, tangent_space};
use crate::scale::LOST_DIGITS;
use lagrange_tape::Random;
use nalgebra::{DMatrix, DVector};

pub struct Multipliers {
    /// By falling modulus, and then by falling imaginary part.
    pub values: Vec<[f64; 2]>,
    pub is_stable: bool,
}

/// Those of a matrix in like units. A symmetry gives a multiplier of 1, and a pair of them scatters by the root of the
/// matrix's error. So each is taken to be as uncertain as such errors make it, and is put on 1, on −1 or on the unit circle
/// if it lies that near.
/// A motion that is not driven has the multiplier 1 `along` itself.
pub fn multipliers(whole: &DMatrix<f64>, along: Option<DVector<f64>>) -> Option<Multipliers> {
    let across = along.as_ref().map(|along| tangent_space(&DMatrix::from_row_slice(1, along.len(), along.as_slice())));
    let monodromy = &across.map_or(whole.clone(), |across| across.tr_mul(whole) * across);
    let (found, mut random) = (eigenvalues(monodromy)?, Random::new(1));
    let error = LOST_DIGITS * if whole.is_empty() { 1.0 } else { whole.amax().max(1.0) };
    let shaken = [(); 4].map(|()| eigenvalues(&monodromy.map(|entry| entry + error * random.between(-1.0, 1.0))));
    let shaken: Vec<Vec<[f64; 2]>> = shaken.into_iter().collect::<Option<_>>()?;
    let distance = |a: [f64; 2], b: [f64; 2]| (a[0] - b[0]).hypot(a[1] - b[1]);
    let settled = |root: [f64; 2]| {
        let moved =
            |others: &Vec<[f64; 2]>| others.iter().map(|&other| distance(root, other)).fold(f64::INFINITY, f64::min);
        let (doubt, size) =
            ((3.0 * shaken.iter().map(moved).fold(LOST_DIGITS, f64::max)).min(1e-3), root[0].hypot(root[1]));
        let real = [[1.0, 0.0], [-1.0, 0.0]].into_iter().find(|&place| distance(root, place) <= doubt);
        match real {
            Some(place) => (1.0, place),
            None if (size - 1.0).abs() <= doubt => (1.0, root.map(|part| part / size)),
            None => (size, root),
        }
    };
    let mut all: Vec<(f64, [f64; 2])> = found.into_iter().map(settled).collect();
    all.resize(whole.nrows(), (1.0, [1.0, 0.0]));
    all.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1[0].total_cmp(&a.1[0])).then(b.1[1].total_cmp(&a.1[1])));
    Some(Multipliers {
        is_stable: all.iter().all(|root| root.0 <= 1.0),
        values: all.into_iter().map(|root| root.1).collect(),
    })
}
