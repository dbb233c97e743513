//! Recognizes numbers, and products of powers, from their values.

/// A simple fraction, or a short decimal, that is this close to the value.
pub fn fraction(value: f64, tolerance: f64) -> Option<(i64, u64)> {
    let bottoms = (1..=24).chain([32, 48, 100, 1_000, 10_000].into_iter().filter(|_| tolerance < 1e-8));
    let top = |bottom: u64| (value * bottom as f64).round();
    let close = |&bottom: &u64| {
        (top(bottom) / bottom as f64 - value).abs() <= 10.0 * tolerance * value.abs() && top(bottom).abs() < 1e5
    };
    bottoms.into_iter().find(close).map(|bottom| (top(bottom) as i64, bottom)).filter(|fraction| fraction.0 != 0)
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(x, y)| x * y).sum()
}

/// The exponents, in halves, for which `target` is a constant times a product of powers of the features, by least
/// squares on the logarithms. Where features depend on each other, the earlier ones are used.
pub fn exponents(target: &[f64], features: &[Vec<f64>]) -> Option<Vec<i64>> {
    let logs = |values: &[f64]| values.iter().map(|value| value.abs().ln()).collect::<Vec<f64>>();
    // Orthonormal directions, each with its weights of the columns. The constant's column comes last in those.
    let mut basis: Vec<(Vec<f64>, Vec<f64>)> = Vec::new();
    let reduce = |basis: &[(Vec<f64>, Vec<f64>)], mut column: Vec<f64>, mut weights: Vec<f64>| {
        for (direction, own) in basis {
            let along = dot(&column, direction);
            column.iter_mut().zip(direction).for_each(|(x, d)| *x -= along * d);
            weights.iter_mut().zip(own).for_each(|(x, w)| *x -= along * w);
        }
        (dot(&column, &column).sqrt(), column, weights)
    };
    let columns = [(features.len(), vec![1.0; target.len()])]
        .into_iter()
        .chain(features.iter().map(|values| logs(values)).enumerate());
    for (k, column) in columns {
        let (length, column, weights) =
            reduce(&basis, column, (0..=features.len()).map(|j| f64::from(j == k)).collect());
        if length > 1e-5 && length.is_finite() && basis.len() + 4 < target.len() {
            basis.push((column.iter().map(|x| x / length).collect(), weights.iter().map(|x| x / length).collect()));
        }
    }
    let (misfit, _, weights) = reduce(&basis, logs(target), vec![0.0; features.len() + 1]);
    let halves = |weight: &f64| {
        Some((-2.0 * weight).round())
            .filter(|halves| (halves + 2.0 * weight).abs() < 1e-2 && halves.abs() <= 16.0)
            .map(|halves| halves as i64)
    };
    weights[..features.len()].iter().map(halves).collect::<Option<Vec<i64>>>().filter(|_| misfit < 1e-4)
}
