//! A model's equations as data, for another program's algebra.

use crate::{Function, Model};
use lagrange_sym::algebra::{self, Edge, Fun, Id, Symbol};
use lagrange_sym::mechanism::Mechanism;
use lagrange_sym::resolving::IN_GRAPH;
use std::collections::HashMap;

/// A model's equations as one list of [`Node`]s. Every other `usize` here is a position in that list.
///
/// With the multipliers λ and the constraints' functions f, the equations of motion are equivalent to
/// d/dt ∂L/∂q̇ − ∂L/∂q = Q + Σ λ ∂f/∂q, where a constraint on velocities has ∂f/∂q̇.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Symbolic {
    /// Operands come before their node, and a part that is shared is there once.
    pub nodes: Vec<Node>,
    /// The Lagrangian.
    pub lagrangian: usize,
    /// One equation for each coordinate: its acceleration where that is short, and else its row of M q̈ = f + Aᵀλ.
    pub motion: Vec<Equation>,
    /// For each first-order state, its derivative and its rate.
    pub rates: Vec<Equation>,
    /// In the order of the multipliers.
    pub constraints: Vec<Constraint>,
}

/// Two nodes that are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Equation {
    /// The left side.
    pub left: usize,
    /// The right side.
    pub right: usize,
}

/// One scalar constraint of a [`Symbolic`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Constraint {
    /// The rows of a constraint on a vector share it.
    pub name: String,
    /// The node that is 0.
    pub function: usize,
    /// Whether it may also be above 0.
    pub one_sided: bool,
}

/// A part of an expression. Its operands are positions in [`Symbolic::nodes`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Node {
    /// An exact fraction in its lowest terms.
    Number {
        /// In decimal digits, with the sign.
        numerator: String,
        /// In decimal digits.
        denominator: String,
    },
    /// The number π.
    Pi,
    /// The time.
    Time,
    /// A parameter, by its name.
    Parameter(String),
    /// A coordinate, a first-order state or an input, or a time derivative of one.
    Variable {
        /// Its name in the model.
        name: String,
        /// How often it is differentiated.
        order: u8,
    },
    /// The multiplier of the constraint with this index.
    Multiplier(usize),
    /// Two or more terms.
    Sum(Vec<usize>),
    /// Two or more factors.
    Product(Vec<usize>),
    /// A power.
    Power {
        /// Its base.
        base: usize,
        /// Its exponent.
        exponent: usize,
    },
    /// A function of the language, and its arguments.
    Call(Function, Vec<usize>),
    /// One of the model's arbitrary `functions` or tables, or a derivative of one.
    Arbitrary {
        /// Its name in the model.
        name: String,
        /// How often it is differentiated by its argument.
        order: u8,
        /// Where it is taken.
        argument: usize,
    },
    /// A choice, which `min`, `max` and their derivatives are.
    IfPositive {
        /// What decides.
        condition: usize,
        /// The value where that is above 0.
        then: usize,
        /// The value elsewhere.
        otherwise: usize,
    },
    /// A choice that takes `otherwise` where the condition is 0 or above, as `step` does.
    IfNegative {
        /// What decides.
        condition: usize,
        /// The value where that is below 0.
        then: usize,
        /// The value elsewhere.
        otherwise: usize,
    },
}

impl Model {
    /// The equations as data. They are simplified as in a derivation, as far as a budget allows, but hold for
    /// parameters of any sign that `assume` allows.
    ///
    /// ```
    /// use lagrangian::{Model, Node};
    ///
    /// let symbolic = "T = dot(x)^2/2, V = -g*x".parse::<Model>()?.symbolic();
    /// let fall = symbolic.motion[0];
    /// assert_eq!(symbolic.nodes[fall.left], Node::Variable { name: "x".into(), order: 2 });
    /// assert_eq!(symbolic.nodes[fall.right], Node::Parameter("g".into()));
    /// # Ok::<(), lagrangian::Error>(())
    /// ```
    pub fn symbolic(&self) -> Symbolic {
        let mut equations = self.compiler().equations().clone();
        let simplified = equations.simplified();
        let mechanism = &equations.mechanism;
        let sides = simplified.motion.iter().chain(&simplified.rates).flatten().copied();
        let functions = mechanism.constraints.iter().map(|row| row.function);
        let roots: Vec<Id> = sides.chain(functions).chain([simplified.lagrangian]).collect();
        let Listing { nodes, positions, .. } = Listing::of(mechanism, &roots);
        let equation = |[left, right]: &[Id; 2]| Equation { left: positions[left], right: positions[right] };
        let constraint = |row: &lagrange_sym::mechanism::Constraint| Constraint {
            name: row.name.clone(),
            function: positions[&row.function],
            one_sided: row.one_sided,
        };
        Symbolic {
            nodes,
            lagrangian: positions[&simplified.lagrangian],
            motion: simplified.motion.iter().map(equation).collect(),
            rates: simplified.rates.iter().map(equation).collect(),
            constraints: mechanism.constraints.iter().map(constraint).collect(),
        }
    }
}

struct Listing<'a> {
    mechanism: &'a Mechanism,
    nodes: Vec<Node>,
    positions: HashMap<Id, usize>,
}

impl Listing<'_> {
    /// A sum that stands only in one other sum is merged with that, and so is a product.
    fn of<'a>(mechanism: &'a Mechanism, roots: &[Id]) -> Listing<'a> {
        use algebra::Node::{Add, Mul};
        let graph = &mechanism.graph;
        let reached = graph.reach(roots, |_| true);
        let mut is_merged: HashMap<Id, bool> = roots.iter().map(|&root| (root, false)).collect();
        for node in reached.iter().map(|&id| graph.node(id)) {
            for operand in node.operands() {
                let is_alike = matches!((node, graph.node(operand)), (Add(..), Add(..)) | (Mul(..), Mul(..)));
                is_merged.entry(operand).and_modify(|merged| *merged = false).or_insert(is_alike);
            }
        }
        let mut listing = Listing { mechanism, nodes: Vec::new(), positions: HashMap::new() };
        for id in reached.into_iter().filter(|id| !is_merged[id]) {
            let node = listing.node(id);
            listing.positions.insert(id, listing.nodes.len());
            listing.nodes.push(node);
        }
        listing
    }

    /// With those of an operand that has no position in its place.
    fn operands(&self, id: Id) -> Vec<usize> {
        let (mut waiting, mut operands) = (vec![id], Vec::new());
        while let Some(id) = waiting.pop() {
            match self.positions.get(&id) {
                Some(&position) => operands.push(position),
                None => waiting.extend(self.mechanism.graph.node(id).operands().rev()),
            }
        }
        operands
    }

    fn node(&self, id: Id) -> Node {
        let (graph, at) = (&self.mechanism.graph, |operand: Id| self.positions[&operand]);
        match graph.node(id) {
            algebra::Node::Number(_) => {
                let number = graph.as_number(id).expect("the node is a number");
                Node::Number {
                    numerator: number.numerator().to_string(),
                    denominator: number.denominator().to_string(),
                }
            }
            algebra::Node::Symbol(symbol) => self.symbol(symbol),
            algebra::Node::Add(..) => Node::Sum(self.operands(id)),
            algebra::Node::Mul(..) => Node::Product(self.operands(id)),
            algebra::Node::Pow(base, exponent) => Node::Power { base: at(base), exponent: at(exponent) },
            algebra::Node::Apply(Fun::Arbitrary(index, order), argument) => Node::Arbitrary {
                name: self.mechanism.functions[index as usize].clone(),
                order,
                argument: at(argument),
            },
            algebra::Node::Apply(Fun::Table(index, order), argument) => {
                Node::Arbitrary { name: graph.tables.0[usize::from(index)].name.clone(), order, argument: at(argument) }
            }
            algebra::Node::Apply(fun, argument) => {
                let function =
                    IN_GRAPH.iter().find(|entry| entry.1 == fun).and_then(|entry| Function::of_builtin(entry.0));
                Node::Call(function.expect("the graph's functions are the language's"), vec![at(argument)])
            }
            algebra::Node::Atan2(y, x) => Node::Call(Function::Atan2, vec![at(y), at(x)]),
            algebra::Node::Least(a, b) => Node::Call(Function::Min, vec![at(a), at(b)]),
            algebra::Node::Pick(condition, then, otherwise, Edge::Closed) => {
                Node::IfNegative { condition: at(condition), then: at(otherwise), otherwise: at(then) }
            }
            algebra::Node::Pick(condition, then, otherwise, _) => {
                Node::IfPositive { condition: at(condition), then: at(then), otherwise: at(otherwise) }
            }
        }
    }

    fn symbol(&self, symbol: Symbol) -> Node {
        let mechanism = self.mechanism;
        match symbol {
            Symbol::Pi => Node::Pi,
            Symbol::Time => Node::Time,
            Symbol::Parameter(i) => Node::Parameter(mechanism.parameters[i].name.clone()),
            Symbol::Coordinate(i, order) => Node::Variable { name: mechanism.coordinates[i].clone(), order },
            Symbol::FirstOrder(i, order) => Node::Variable { name: mechanism.states[i].clone(), order },
            Symbol::Input(i, order) => Node::Variable { name: mechanism.inputs[i].clone(), order },
            Symbol::Multiplier(i, 0) => Node::Multiplier(i),
            _ => unreachable!("a mechanism's rules keep {symbol:?} out of its equations"),
        }
    }
}
