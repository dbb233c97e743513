//! What an animation shows of one state.

use crate::State;
use lagrange_tape::Quantity;

/// The values of the drawings, and the constraints' force on the point that starts at each of these positions in them.
pub fn scene(state: &State, points: &[usize]) -> (Vec<f64>, Vec<[f64; 3]>) {
    let mut dynamics = state.dynamics();
    let (layout, values) = (dynamics.layout, dynamics.observe(Quantity::Scene).to_vec());
    if layout.rows == 0 || points.is_empty() {
        return (values, Vec::new());
    }
    let reaction =
        dynamics.gradients().tr_mul(&nalgebra::DVector::from_column_slice(&dynamics.frame[layout.multipliers()]));
    let levers = dynamics
        .jacobian(Quantity::Scene, 0..layout.n)
        .select_rows(&points.iter().flat_map(|&at| at..at + 3).collect::<Vec<_>>());
    // The least forces on the points that do the same virtual work; none are shown where there are no such forces.
    let finite = levers.iter().chain(&reaction).all(|entry| entry.is_finite());
    let forces = finite
        .then(|| {
            levers.transpose().try_svd(true, true, f64::EPSILON, 10_000)?.solve(&reaction, 1e-9 * levers.amax()).ok()
        })
        .flatten();
    let forces = forces.filter(|forces| (levers.tr_mul(forces) - &reaction).amax() <= 1e-6 * reaction.amax());
    (
        values,
        (0..points.len())
            .map(|k| [0, 1, 2].map(|axis| forces.as_ref().map_or(0.0, |forces| forces[3 * k + axis])))
            .collect(),
    )
}
