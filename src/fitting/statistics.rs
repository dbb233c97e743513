//! Standard errors, and whether they can be trusted.

use super::data::{Column, rms};
use nalgebra::DMatrix;

/// An effect below this share of the data's strength is the error of the derivatives.
const NO_EFFECT: f64 = 1e-8;

/// From the Jacobian of the weighted residuals. A value has none if it has a part in a change that leaves them as they are.
pub fn errors(jacobian: &DMatrix<f64>, units: &[f64], signal: f64) -> Vec<Option<f64>> {
    let scale = |j: usize| Some(jacobian.column(j).norm()).filter(|norm| norm * units[j] > NO_EFFECT * signal);
    let scales: Vec<f64> = (0..units.len()).map(|j| scale(j).map_or(0.0, f64::recip)).collect();
    let parts = jacobian.map_with_location(|_, j, slope| slope * scales[j]).qr().r().svd(false, true);
    let (sizes, Some(directions)) = (parts.singular_values, parts.v_t) else { return vec![None; units.len()] };
    let (firm, loose): (Vec<usize>, Vec<usize>) = (0..sizes.len()).partition(|&k| sizes[k] > NO_EFFECT);
    let factor = jacobian.nrows() as f64 / (jacobian.nrows() - firm.len()) as f64;
    let error = |j: usize| {
        let variance: f64 = firm.iter().map(|&k| (directions[(k, j)] / sizes[k]).powi(2)).sum();
        loose.iter().all(|&k| directions[(k, j)].abs() < 1e-5).then(|| scales[j] * (factor * variance).sqrt())
    };
    (0..units.len()).map(error).collect()
}

/// The errors hold for residuals that are noise.
pub fn doubt(column: &Column, residuals: &[f64]) -> Option<String> {
    let (name, size, count) = (&column.name, rms(residuals), residuals.len() as f64);
    let likeness = residuals.windows(2).map(|pair| pair[0] * pair[1]).sum::<f64>() / (count * size * size);
    if size <= 10.0 * column.floor() || size <= 1.5 * column.noise() && size <= 0.7 * column.spread {
        return None;
    }
    let is_drifting = likeness > 0.3f64.max(4.0 / count.sqrt());
    match size > 0.7 * column.spread && column.spread > 0.0 {
        true => Some(format!("the fitted motion explains little of `{name}`, so the values are not to be trusted; look at the plot, and try other guesses or fit more names")),
        false => is_drifting.then(|| format!("the residuals of `{name}` are not independent noise, so the true errors are larger; the model may lack something, or the record was filtered")),
    }
}
