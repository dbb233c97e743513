//! What an animation shows of one state.

use crate::dynamics::State;
use crate::linear::shortest_solution;
use crate::scale::{SOUND_PIVOT, WEAK_PIVOT};
use lagrange_tape::Quantity;
use nalgebra::DVector;

/// The values of the drawings, and the constraints' force on the point that starts at each of these positions in them.
pub fn scene(state: &State, points: &[usize]) -> (Vec<f64>, Vec<[f64; 3]>) {
    let mut dynamics = state.dynamics();
    let (layout, values) = (dynamics.layout(), dynamics.observe(Quantity::Scene).to_vec());
    if layout.rows == 0 || points.is_empty() {
        return (values, Vec::new());
    }
    let reaction = dynamics.gradients_in_units().tr_mul(&DVector::from_column_slice(dynamics.frame().multipliers()));
    let components: Vec<usize> = points.iter().flat_map(|&at| at..at + 3).collect();
    let levers = dynamics.jacobian(Quantity::Scene, layout.coordinates()).select_rows(&components).transpose();
    let levers = levers.map_with_location(|i, _, entry| entry * dynamics.mode().units()[i]);
    // The least forces on the points that do the same virtual work; none are shown where there are no such forces.
    let forces = shortest_solution(&levers, &DVector::repeat(components.len(), 1.0), &reaction, WEAK_PIVOT)
        .filter(|forces| (&levers * forces - &reaction).amax() <= SOUND_PIVOT * reaction.amax());
    let on_point = |k: usize| [0, 1, 2].map(|axis| forces.as_ref().map_or(0.0, |forces| forces[3 * k + axis]));
    (values, (0..points.len()).map(on_point).collect())
}
