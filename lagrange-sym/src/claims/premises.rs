//! What a claim may take for granted: the model's equations, the assumptions and its own conditions.

use super::Needs;
use crate::Equations;
use crate::algebra::{Bounds, Fun, Graph, Id, Node, Symbol, Uses, Values};
use crate::mechanism::Bound;

/// The most nodes that the slopes of one set of equations may add.
const MOST_NODES: usize = 600_000;

/// An expression, and its slopes by the symbols that may move.
#[derive(Clone)]
pub struct Row {
    pub value: Id,
    pub slopes: Vec<(Symbol, Id)>,
}

/// `None` if they are too large.
pub fn rows(graph: &mut Graph, values: &[Id], moves: impl Fn(Symbol) -> bool) -> Option<Vec<Row>> {
    let symbols: Vec<Symbol> =
        graph.symbols(values).into_iter().filter(|&symbol| symbol != Symbol::Pi && moves(symbol)).collect();
    let within = symbols.iter().fold(Uses::of(Symbol::Pi), |uses, &symbol| uses | Uses::of(symbol));
    let slopes =
        graph.jacobian(values, within, |symbol| symbols.binary_search(&symbol).ok(), graph.size() + MOST_NODES)?;
    let named = |slopes: crate::algebra::Sparse| slopes.into_iter().map(|(j, slope)| (symbols[j], slope)).collect();
    Some(values.iter().zip(slopes).map(|(&value, slopes)| Row { value, slopes: named(slopes) }).collect())
}

/// How late the equations of motion give a symbol: 0 for all that they do not give, such as the state.
pub fn lateness(symbol: Symbol) -> u8 {
    match symbol {
        Symbol::Coordinate(_, order @ 2..) => 2 * order,
        Symbol::Multiplier(_, order) => 2 * order + 3,
        Symbol::FirstOrder(_, order @ 1..) => 2 * order + 2,
        _ => 0,
    }
}

/// Whether an exponential or the like is so far out among the roots that its tail is lost in the values' precision.
pub fn is_saturated<T: Bounds>(graph: &Graph, roots: &[Id], values: &mut Values<T>) -> bool {
    graph.reach(roots, |id| graph.uses(id, Uses::ANYTHING)).into_iter().any(|id| is_saturated_at(graph, id, values))
}

/// The same for one node.
pub fn is_saturated_at<T: Bounds>(graph: &Graph, id: Id, values: &mut Values<T>) -> bool {
    let widest = (values.bits as f64 / 8.0).log2().max(4.0);
    match graph.node(id) {
        Node::Apply(Fun::Exp | Fun::Sinh | Fun::Cosh | Fun::Tanh | Fun::Coth | Fun::Sech | Fun::Csch, argument) => {
            values.get(graph, argument).scale() > widest
        }
        Node::Pow(_, exponent) if graph.as_number(exponent).is_none() => {
            values.get(graph, id).scale().abs() > widest.exp2()
        }
        _ => false,
    }
}

/// How much of the model counts.
#[derive(Clone, Copy)]
pub struct Extent {
    pub needs: Needs,
    /// How often the equations of motion are differentiated.
    pub derivatives: u8,
    /// Whether redundant constraints share their force as in a run.
    pub least_multipliers: bool,
}

#[derive(Clone)]
pub struct Premises {
    /// All that a point gives a value.
    pub symbols: Vec<Symbol>,
    /// The model's equations for the positions, the velocities, and then each order of accelerations.
    pub stages: Vec<Vec<Row>>,
    /// What the claim's conditions make zero.
    pub given: Vec<Id>,
    /// The conditions' other factors, which must have a value.
    pub defined: Vec<Id>,
    /// Conditions with a multiple root, whose slopes stand among `given` in their place.
    pub flat: Vec<Id>,
    pub bounds: Vec<Bound>,
    /// Parameters that keep their default.
    pub fixed: Vec<(Symbol, Id)>,
    /// Once it is needed: all equations, by all symbols that are not fixed.
    pub joint: Option<Vec<Row>>,
    /// Whether some of the equations of motion are conditions on the state, as where a coordinate has no inertia.
    pub is_singular: bool,
}

impl Premises {
    /// `None` if the model is too large.
    pub fn new(equations: &mut Equations, extent: Extent) -> Option<Premises> {
        let (mut bounds, symbols) = (equations.mechanism.bounds(), symbols(equations, extent));
        if extent.needs >= Needs::Motion {
            bounds.extend(equations.mechanism.slipping());
        }
        let mut stages = Vec::new();
        // The ties only say what the momenta are, so they always count.
        if extent.needs > Needs::Nothing || equations.mechanism.carries_momenta() {
            let holonomic = equations.mechanism.constraints.iter().filter(|row| row.holonomic);
            let gaps: Vec<Id> = holonomic.map(|row| row.function).collect();
            for (order, values) in
                [(0, gaps), (1, [equations.constraint_rates.clone(), equations.mechanism.ties()].concat())]
            {
                let moves = |symbol| matches!(symbol, Symbol::Coordinate(_, own) if own == order);
                stages.push(rows(equations.graph(), &values, moves)?);
            }
            let mut laws = laws(equations, extent);
            for order in 0..=extent.derivatives {
                if order > 0 {
                    laws.iter_mut().for_each(|law| *law = equations.graph().rate(*law));
                }
                stages.push(rows(equations.graph(), &laws, |symbol| lateness(symbol).div_ceil(2) == order + 2)?);
            }
        }
        let (given, defined, flat, fixed) = Default::default();
        Some(Premises { symbols, stages, given, defined, flat, bounds, fixed, joint: None, is_singular: false })
    }

    pub fn model_equations(&self) -> impl Iterator<Item = Id> {
        self.stages.iter().flatten().map(|row| row.value)
    }

    pub fn is_fixed(&self, symbol: Symbol) -> bool {
        self.fixed.binary_search_by_key(&symbol, |entry| entry.0).is_ok()
    }

    /// Fills in `joint`, unless it is too large.
    pub fn join(&mut self, graph: &mut Graph) -> Option<()> {
        if self.joint.is_none() {
            let values: Vec<Id> = self.model_equations().chain(self.given.iter().copied()).collect();
            self.joint = Some(rows(graph, &values, |symbol| !self.is_fixed(symbol))?);
        }
        Some(())
    }

    /// The same where this condition has a multiple root, which is a simple one of its slopes. `None` if it has none.
    pub fn flattened(&self, graph: &mut Graph, condition: Id) -> Option<Premises> {
        let varies = |symbol: Symbol| !matches!(symbol, Symbol::Parameter(_) | Symbol::SampleCoefficient(..));
        let slopes: Vec<Id> =
            rows(graph, &[condition], varies)?.pop()?.slopes.into_iter().map(|slope| slope.1).collect();
        (!slopes.is_empty() && slopes.iter().all(|&slope| graph.uses(slope, Uses::VARYING))).then_some(())?;
        let others = self.given.iter().copied().filter(|&other| other != condition);
        let mut flattened =
            Premises { given: others.chain(slopes).collect(), flat: vec![condition], joint: None, ..self.clone() };
        flattened.join(graph)?;
        Some(flattened)
    }

    /// Whether the stages cannot be solved one after another.
    pub fn is_coupled(&self) -> bool {
        self.is_singular || !self.given.is_empty()
    }

    /// All equations, in sets that can be solved one after another.
    pub fn blocks(&self) -> &[Vec<Row>] {
        if self.is_coupled() { self.joint.as_slice() } else { &self.stages }
    }
}

/// The equations that have accelerations.
fn laws(equations: &mut Equations, extent: Extent) -> Vec<Id> {
    let (n, count) = (equations.mechanism.size(), equations.gradients.len());
    let mut laws = equations.residuals();
    if extent.needs < Needs::Motion {
        let ties = equations.mechanism.ties();
        laws.extend(ties.into_iter().map(|tie| equations.graph().rate(tie)));
        return laws.split_off(n);
    }
    laws.extend(equations.state_residuals());
    // The least multipliers are those that are A times some vector, which further multipliers stand for.
    for (row, gradient) in equations.gradients.iter().enumerate().filter(|_| extent.least_multipliers) {
        let graph = &mut equations.mechanism.graph;
        let multiplier = graph.symbol(Symbol::Multiplier(row, 0));
        laws.push(gradient.iter().fold(multiplier, |rest, (&i, &slope)| {
            let part = graph.symbol(Symbol::Multiplier(count + i, 0));
            graph.sub_product(rest, slope, part)
        }));
    }
    laws
}

fn symbols(equations: &Equations, extent: Extent) -> Vec<Symbol> {
    let (mechanism, more) = (&equations.mechanism, extent.derivatives);
    let multipliers = mechanism.constraints.len() + if extent.least_multipliers { mechanism.size() } else { 0 };
    let family = |symbol: fn(usize, u8) -> Symbol, count: usize, last: u8| {
        (0..count).flat_map(move |i| (0..=last).map(move |order| symbol(i, order)))
    };
    let families = [
        family(Symbol::Input, mechanism.inputs.len(), more + 2),
        family(Symbol::Coordinate, mechanism.size(), more + 2),
        family(Symbol::FirstOrder, mechanism.states.len(), more + 1),
        family(Symbol::Multiplier, multipliers, more),
        family(Symbol::SampleCoefficient, mechanism.functions.len(), Values::<f64>::COEFFICIENTS - 1),
    ];
    let parameters = (0..mechanism.parameters.len()).map(Symbol::Parameter);
    parameters.chain([Symbol::Time]).chain(families.into_iter().flatten()).collect()
}
