//! Lagrange's expression ∂L/∂q − d/dt ∂L/∂q̇ without the accelerations, in the form that costs least.
//!
//! To differentiate L all the way to q and q̇ would compute many terms only to cancel them. So the derivative p = ∂L/∂w stops
//! at a velocity w of which more is known:
//! - where w = ẋ for some x(q, t), the force −ṗ acts on x, as in d'Alembert's principle;
//! - where w is a part of a velocity in turning axes, Kirchhoff's equations give the force and the torque on those axes.

use crate::algebra::{Graph, Id, Node, Triple, Turning, Uses};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// A sum of more terms than this is not collected.
const COLLECTED: usize = 12;

/// Forces, each with what it acts on.
pub struct Inertia {
    pub on_positions: Vec<(Id, Id)>,
    pub on_velocities: Vec<(Id, Id)>,
}

pub fn inertial_forces(graph: &mut Graph, lagrangian: Id) -> Inertia {
    let moving = graph.reach(&[lagrangian], |id| graph.uses(id, Uses::VELOCITY));
    let primitives: FxHashMap<Id, Id> = moving.iter().filter_map(|&id| Some((id, graph.primitive(id)?))).collect();
    let parts: FxHashMap<Id, (Turning, usize)> = moving
        .iter()
        .filter(|id| !primitives.contains_key(id))
        .filter_map(|&id| Some((id, graph.part_of(id)?)))
        .collect();
    let is_known = |id: Id| primitives.contains_key(&id) || parts.contains_key(&id);
    let stops = |id: Id| is_known(id) || moving.binary_search(&id).is_err();
    let adjoints = graph.backward(&[(lagrangian, Id::ONE)], Uses::POSITION | Uses::VELOCITY, stops);
    let ends: BTreeMap<Id, Id> = adjoints.into_iter().filter(|end| stops(end.0)).collect();
    let (mut on_positions, mut rates, mut momenta) = (Vec::new(), Vec::new(), BTreeMap::<Turning, Triple>::new());
    for (id, adjoint) in ends {
        match (primitives.get(&id), parts.get(&id)) {
            (Some(&position), _) => rates.push((position, adjoint)),
            (_, Some(&(turning, axis))) => {
                let momentum = collected(graph, adjoint, &is_known);
                momenta.entry(turning).or_default()[axis] = graph.div(momentum, graph.split(turning.parts[axis]).0);
            }
            _ => on_positions.push((id, adjoint)),
        }
    }
    let all: Vec<Id> = rates.iter().map(|rate| rate.1).chain(momenta.values().flatten().copied()).collect();
    let mut changes = graph.rate_without_accelerations(&all).into_iter();
    on_positions.extend(rates.iter().zip(&mut changes).map(|(rate, change)| (rate.0, graph.neg(change))));
    let mut on_velocities = Vec::new();
    for (Turning { parts, spin }, momentum) in momenta {
        let swing = graph.cross(momentum, spin);
        on_velocities.extend((0..3).zip(&mut changes).map(|(i, change)| (parts[i], graph.sub(swing[i], change))));
        if parts != spin {
            on_velocities.extend(spin.into_iter().zip(graph.cross(momentum, parts)));
        }
    }
    Inertia { on_positions, on_velocities }
}

/// With one constant factor for each leaf, as far as it is linear in them. All that is fixed to one frame then
/// costs as much as one body.
fn collected(graph: &mut Graph, root: Id, is_leaf: &impl Fn(Id) -> bool) -> Id {
    let mut forms: FxHashMap<Id, BTreeMap<Id, Id>> = FxHashMap::default();
    for id in graph.reach(&[root], |id| graph.uses(id, Uses::VELOCITY) && !is_leaf(id)) {
        let terms = match graph.node(id) {
            Node::Add(a, b) => vec![(Id::ONE, a), (Id::ONE, b)],
            Node::Mul(a, b) if !graph.uses(a, Uses::VARYING) => vec![(a, b)],
            Node::Mul(a, b) if !graph.uses(b, Uses::VARYING) => vec![(b, a)],
            _ => continue,
        };
        let mut form = BTreeMap::new();
        for (factor, term) in terms {
            for (leaf, slope) in forms.get(&term).cloned().unwrap_or_else(|| [(term, Id::ONE)].into()) {
                let sum = form.entry(leaf).or_insert(Id::ZERO);
                *sum = graph.add_product(*sum, factor, slope);
            }
        }
        forms.extend((form.len() <= COLLECTED).then_some((id, form)));
    }
    forms
        .remove(&root)
        .map_or(root, |form| form.into_iter().fold(Id::ZERO, |sum, (leaf, slope)| graph.add_product(sum, slope, leaf)))
}
