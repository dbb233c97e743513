//! Dry friction, and what may depend on the multipliers.

use super::builder::{Builder, reject};
use super::{Bound, Mechanism, Role};
use crate::algebra::{Fun, Graph, Id, Node, Symbol, Uses};
use crate::limits;
use crate::source::{Result, Span};
use rustc_hash::FxHashMap;

#[derive(Clone)]
pub struct Friction {
    pub name: String,
    pub span: Span,
    /// One or two components, linear in the velocities.
    pub slip: Vec<Id>,
    /// The size of the force while it slips. It is linear in the multipliers and their absolute values.
    pub bound: Id,
    /// The largest force while it sticks.
    pub holding: Id,
    /// Whether both are 0 without the multipliers.
    pub needs_normals: bool,
    /// The force along each component while it slips.
    pub forces: Vec<Id>,
}

/// The rows whose multipliers stand in the roots.
pub fn multipliers_in(graph: &Graph, roots: &[Id]) -> Vec<usize> {
    let row = |symbol| if let Symbol::Multiplier(row, 0) = symbol { Some(row) } else { None };
    graph.symbols(roots).into_iter().filter_map(row).collect()
}

/// Each `abs(…)` of a multiplier or its multiple, with the row and the multiple.
pub fn sizes_in(graph: &mut Graph, roots: &[Id]) -> Vec<(Id, usize, Id)> {
    let nodes = graph.reach(roots, |id| graph.uses(id, Uses::FORCE));
    let size = |id: Id| {
        let Node::Apply(Fun::Abs, inner) = graph.node(id) else { return None };
        let &[row] = &multipliers_in(graph, &[inner])[..] else { return None };
        let (multiplier, factor) =
            (graph.symbol(Symbol::Multiplier(row, 0)), graph.partial(inner, Symbol::Multiplier(row, 0)));
        let rest = graph.substitute(&[inner], Uses::FORCE, &[(multiplier, Id::ZERO)].into_iter().collect())[0];
        (rest == Id::ZERO && !graph.uses(factor, Uses::FORCE)).then_some((id, row, factor))
    };
    nodes.into_iter().filter_map(size).collect()
}

fn is_linear_in_multipliers(graph: &mut Graph, id: Id) -> bool {
    let nodes = graph.reach(&[id], |id| graph.uses(id, Uses::FORCE));
    let has_kink = nodes.iter().filter_map(|&id| graph.node(id).switch()).any(|on| graph.uses(on, Uses::FORCE));
    let slopes = graph.backward(&[(id, Id::ONE)], Uses::FORCE, |_| false);
    let is_curved = |(&by, &slope): (&Id, &Id)| graph.as_symbol(by).is_some() && graph.uses(slope, Uses::FORCE);
    !has_kink && !slopes.iter().any(is_curved)
}

impl Builder {
    /// Refuses what depends on the unknowns, unless it is linear in the multipliers.
    pub(super) fn check_linear(&mut self, role: Role, id: Id) -> Result<()> {
        if !self.graph.uses(id, Uses::FORCE) {
            return self.check(role, &[id]);
        }
        let rows = multipliers_in(&self.graph, &[id]);
        let holes = rows.into_iter().map(|row| (self.graph().symbol(Symbol::Multiplier(row, 0)), Id::ONE)).collect();
        let unknowns: Vec<Id> =
            self.graph.symbols(&[id]).into_iter().map(|symbol| self.graph().symbol(symbol)).collect();
        let others = self.graph().substitute(&unknowns, Uses::FORCE, &holes);
        self.check(role, &others)?;
        match role {
            _ if is_linear_in_multipliers(self.graph(), id) => Ok(()),
            Role::Force => reject!(
                self,
                "a force must be linear in the multipliers; for dry friction, write `friction mu*abs(lambda1) along dot(x)`"
            ),
            _ => reject!(self, "a friction's bound must be linear in the multipliers, or in their absolute values"),
        }
    }

    /// A friction's bound, in which each absolute value is that of a multiplier alone, and of one that may be negative.
    pub fn friction_bound(&mut self, bound: Id) -> Result<Id> {
        let (mut plain, mut linear): (FxHashMap<Id, Id>, FxHashMap<Id, Id>) = Default::default();
        for (id, row, factor) in sizes_in(self.graph(), &[bound]) {
            let is_one_sided = self.constraints.get(row).is_some_and(|row| row.one_sided);
            let graph = self.graph();
            let (multiplier, factor) = (graph.symbol(Symbol::Multiplier(row, 0)), graph.apply(Fun::Abs, factor));
            let size = if is_one_sided { multiplier } else { graph.apply(Fun::Abs, multiplier) };
            plain.insert(id, graph.mul(factor, size));
            linear.insert(id, graph.mul(factor, multiplier));
        }
        let linear = self.graph().substitute(&[bound], Uses::FORCE, &linear)[0];
        self.check_linear(Role::FrictionBound, linear)?;
        Ok(self.graph().substitute(&[bound], Uses::FORCE, &plain)[0])
    }

    /// The components of a slip velocity, without those that are 0.
    pub fn slip(&mut self, components: &[Id]) -> Result<Vec<Id>> {
        self.check(Role::Slip, components)?;
        let slip: Vec<Id> = components.iter().copied().filter(|&part| part != Id::ZERO).collect();
        if !slip.iter().any(|&part| self.graph.uses(part, Uses::VELOCITY)) {
            reject!(self, "this has no velocity; after `along` comes the velocity of the slip, such as `dot(x)`");
        }
        let kinks = self.graph.reach(&slip, |id| self.graph.uses(id, Uses::KINK));
        let turns =
            kinks.iter().filter_map(|&id| self.graph.node(id).switch()).any(|on| self.graph.uses(on, Uses::VELOCITY));
        if turns || !slip.iter().all(|&part| self.is_linear_in_velocities(part)) {
            reject!(
                self,
                "a slip must be linear in the velocities; in a plane, give its two components, as in `[dot(x), dot(y)]`"
            );
        }
        if slip.len() > 2 {
            reject!(self, "a slip has one or two components, along the surface, but this has {}", slip.len());
        }
        Ok(slip)
    }

    /// A force of the size `bound` against the slip, which holds it at 0 with up to `holding`.
    pub fn friction(&mut self, name: Option<&str>, slip: &[Id], bound: Id, holding: Option<Id>) -> Result<()> {
        if self.carries_momenta() {
            reject!(self, "`friction` needs a Hamiltonian that is quadratic in all its momenta; give `L` instead");
        }
        self.check_count(self.frictions.len(), limits::FRICTIONS, "frictions")?;
        let (slip, bound) = (self.slip(slip)?, self.friction_bound(bound)?);
        let holding = holding.map_or(Ok(bound), |holding| self.friction_bound(holding))?;
        let name = name.map_or_else(|| format!("friction{}", self.frictions.len() + 1), str::to_owned);
        let graph = self.graph();
        let directions = if let [only] = slip[..] { vec![graph.apply(Fun::Sign, only)] } else { unit(graph, &slip) };
        let opposite = graph.neg(bound);
        let forces = directions.into_iter().map(|direction| graph.mul(opposite, direction)).collect();
        let normals = multipliers_in(graph, &[bound, holding]).into_iter();
        let zeros = normals.map(|row| (graph.symbol(Symbol::Multiplier(row, 0)), Id::ZERO)).collect();
        let needs_normals = graph.substitute(&[bound, holding], Uses::FORCE, &zeros) == [Id::ZERO; 2];
        let friction = Friction { name, span: self.span(), slip, bound, holding, needs_normals, forces };
        self.mechanism.frictions.push(friction);
        Ok(())
    }
}

fn unit(graph: &mut Graph, vector: &[Id]) -> Vec<Id> {
    let square = graph.dot(vector, vector);
    let length = graph.pow(square, Id::HALF);
    vector.iter().map(|&part| graph.div(part, length)).collect()
}

impl Mechanism {
    /// Adds what the frictions do to each coordinate while they slip.
    pub fn with_friction(&mut self, forces: Vec<Id>) -> Vec<Id> {
        if self.frictions.is_empty() {
            return forces;
        }
        let parts = self.frictions.iter().flat_map(|friction| friction.slip.iter().zip(&friction.forces));
        let seeds: Vec<(Id, Id)> = parts.map(|(&slip, &force)| (slip, force)).collect();
        let rubbing = self.graph.gradient(&seeds, 1, forces.len());
        forces.into_iter().zip(rubbing).map(|(force, rubbing)| self.graph.add(force, rubbing)).collect()
    }

    /// Whether a force or a friction depends on a multiplier.
    pub fn is_coupled(&self) -> bool {
        let bounds = self.frictions.iter().map(|friction| friction.bound);
        self.forces.iter().map(|force| force.1).chain(bounds).any(|id| self.graph.uses(id, Uses::FORCE))
    }

    /// Each friction's bound, and that for holding.
    pub fn friction_bounds(&self) -> Vec<Id> {
        self.frictions.iter().flat_map(|friction| [friction.bound, friction.holding]).collect()
    }

    /// That each friction slips and opposes that, and that the contacts in its bound push.
    pub fn slipping(&mut self) -> Vec<Bound> {
        let pushing = multipliers_in(&self.graph, &self.friction_bounds());
        let (graph, mut bounds) = (&mut self.graph, Vec::new());
        for friction in &self.frictions {
            bounds.push(Bound { value: graph.dot(&friction.slip, &friction.slip), is_strict: true });
            let is_free = graph.uses(friction.bound, Uses::VARYING) && !graph.uses(friction.bound, Uses::FORCE);
            bounds.extend(is_free.then_some(Bound { value: friction.bound, is_strict: false }));
        }
        for row in pushing.into_iter().filter(|&row| self.constraints[row].one_sided) {
            bounds.push(Bound { value: graph.symbol(Symbol::Multiplier(row, 0)), is_strict: false });
        }
        bounds
    }
}
