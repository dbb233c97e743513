//! Checks the claims that are about one motion: `along motion`, and `at` an event. `record` samples the motion, and
//! `judge` compares the sides.

mod judge;
mod record;

use crate::backend::Instance;
use judge::verdicts;
use lagrange_tape::Evidence;

const SAMPLES: f64 = 1_500.0;
/// These show most gaps, and save the cost of a twin with all the samples.
const FEW_SAMPLES: f64 = 60.0;
/// So many parameters of value 1 are tried one by one.
const MOST_UNITS: usize = 12;

pub fn check_motion_claims(instance: &Instance) -> Vec<Evidence> {
    let claims = &instance.description().claims;
    if claims.is_empty() {
        return Vec::new();
    }
    let mut all = verdicts(instance, SAMPLES, verdicts(instance, FEW_SAMPLES, Vec::new()));
    // A rounded number or a bound is only ever meant for these values.
    let is_exact = |k: usize| claims[k].links.iter().all(|link| link.rounding.is_none() && link.inequality.is_none());
    let mut open: Vec<usize> =
        (0..all.len()).filter(|&k| matches!(all[k], Evidence::Agrees { .. }) && is_exact(k)).collect();
    let ones: Vec<usize> = (0..instance.values().len()).filter(|&i| instance.values()[i] == 1.0).collect();
    let broken_by = |parameters: &[usize], open: &[usize]| {
        let mut other = instance.clone();
        parameters.iter().for_each(|&i| other.set_value(i, 1.0 + 0.1 / (i as f64 + 2.0).sqrt()));
        let changed = if open.is_empty() || parameters.is_empty() {
            Vec::new()
        } else {
            verdicts(&other, FEW_SAMPLES, Vec::new())
        };
        open.iter().copied().filter(|&k| matches!(changed.get(k), Some(Evidence::Wrong { .. }))).collect::<Vec<usize>>()
    };
    if ones.len() > 1 {
        open = broken_by(&ones, &open);
    }
    for &parameter in ones.iter().take(MOST_UNITS) {
        for k in broken_by(&[parameter], &open) {
            if let Evidence::Agrees { units, .. } = &mut all[k] {
                units.push(parameter);
            }
        }
    }
    all
}
