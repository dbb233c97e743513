//! A Hamiltonian that is not quadratic in the momenta, near rest.

use crate::algebra::{Id, Simplifier, Symbol, Uses};
use crate::limits;
use crate::mechanics::Equations;
use rustc_hash::FxHashMap;

const BUDGET: usize = 20_000;

impl Equations {
    /// The system whose Hamiltonian is this one's to second order in the carried momenta, if it rests where they are 0.
    /// Its equilibria are among this one's, with the same small motions.
    pub fn slow(&self) -> Option<Equations> {
        let (own, n) = (&self.mechanism, self.mechanism.size());
        let hamiltonian = own.hamiltonian.as_ref().filter(|_| own.carries_momenta() && own.states.len() == n)?;
        let forces =
            own.forces.iter().flat_map(|&(point, force)| [point, force]).chain(own.dissipation.iter().copied());
        let is_plain = |id: Id| !own.graph.uses(id, Uses::FIRST_ORDER | Uses::KINK);
        (n <= super::MOST_UNKNOWNS && forces.chain([hamiltonian.value]).all(is_plain)).then_some(())?;

        let mut mechanism = own.clone();
        let (positive, graph) = (mechanism.positive(), &mut mechanism.graph);
        let column = |symbol: Symbol| if let Symbol::Momentum(i) = symbol { Some(i) } else { None };
        let mut curvature = graph.jacobian(&hamiltonian.velocities, Uses::MOMENTUM, column, limits::NODES)?;
        let zeros: FxHashMap<Id, Id> = (0..n).map(|i| (graph.symbol(Symbol::Momentum(i)), Id::ZERO)).collect();
        let velocities: Vec<Id> = (0..n).map(|i| graph.symbol(Symbol::Coordinate(i, 1))).collect();
        let mut simplifier = Simplifier { graph, positive, budget: BUDGET };
        let mut at_rest = |id: Id| {
            let value = simplifier.graph.substitute(&[id], Uses::MOMENTUM, &zeros)[0];
            simplifier.try_simplify(value)
        };
        hamiltonian.velocities.iter().all(|&velocity| at_rest(velocity) == Some(Id::ZERO)).then_some(())?;
        let potential = at_rest(hamiltonian.value)?;
        for entry in curvature.iter_mut().flat_map(|row| row.values_mut()) {
            *entry = at_rest(*entry)?;
        }
        let momenta = mechanism.solve(&curvature, &velocities)?;
        let graph = &mut mechanism.graph;
        let twice = graph.dot(&momenta, &velocities);
        let kinetic = graph.mul(Id::HALF, twice);
        mechanism.lagrangian = graph.sub(kinetic, potential);
        (mechanism.hamiltonian, mechanism.states, mechanism.state_rates) = Default::default();
        Equations::derive(mechanism).ok()
    }
}
