//! What each of a model's tapes computes.

use super::Switches;
use super::lower::lower;
use super::solving::Solution;
use crate::Equations;
use crate::algebra::{Factors, Graph, Id, Sparse, Symbol, Uses};
use crate::mechanism::{Link, Scope};
use lagrange_tape::{Layout, Quantity, Tape};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Equations whose graph grows with what is compiled.
pub struct Compiler {
    pub equations: Equations,
    pub(super) switches: Switches,
    solution: Option<Arc<Solution>>,
}

impl Compiler {
    pub(super) fn new(equations: Equations) -> Compiler {
        let mut compiler = Compiler { equations, switches: Switches::default(), solution: None };
        let equations = &compiler.equations;
        let roots = compiler.closed_loop(
            &[
                &equations.momenta[..],
                &equations.forcing,
                &equations.constraint_rates,
                &equations.biases,
                &[equations.mechanism.lagrangian],
                &equations.mechanism.state_rates,
                &compiler.gaps(),
                &equations.mechanism.friction_bounds(),
            ]
            .concat(),
        );
        let [measured, observed] =
            [&[Quantity::Forms][..], &[Quantity::Outputs, Quantity::Conditions, Quantity::Actions]].map(|quantities| {
                quantities.iter().flat_map(|&quantity| compiler.roots(quantity)).collect::<Vec<Id>>()
            });
        let events = compiler.equations.mechanism.events.iter().map(|event| event.function);
        let observed: Vec<Id> = events.chain(observed).collect();
        let [measured, observed] = [measured, observed].map(|roots| compiler.closed_loop(&roots));
        compiler.switches = Switches::of(&compiler.equations.mechanism.graph, &roots, &measured, &observed);
        compiler
    }

    pub fn working_copy(&self) -> Compiler {
        Compiler {
            equations: self.equations.working_copy(),
            switches: self.switches.clone(),
            solution: self.solution.clone(),
        }
    }

    #[cfg(feature = "codegen")]
    pub fn switches(&self) -> &Switches {
        &self.switches
    }

    pub fn graph(&mut self) -> &mut Graph {
        self.equations.graph()
    }

    /// The roots with each input's feedback put in. The input itself remains, as an addition to it.
    pub fn closed_loop(&mut self, roots: &[Id]) -> Vec<Id> {
        let mechanism = &mut self.equations.mechanism;
        let graph = &mut mechanism.graph;
        let fed = |(i, &feedback): (usize, &Id)| {
            let input = graph.symbol(Symbol::Input(i, 0));
            (input, graph.add(input, feedback))
        };
        let replacements: FxHashMap<Id, Id> =
            mechanism.feedback.iter().enumerate().filter(|entry| *entry.1 != Id::ZERO).map(fed).collect();
        if replacements.is_empty() { roots.into() } else { graph.substitute(roots, Uses::INPUT, &replacements) }
    }

    pub fn layout(&self) -> Layout {
        let stairs = self.switches.stairs.len();
        Layout { kinks: self.switches.kinks.len() + stairs, stairs, ..self.equations.mechanism.run_layout() }
    }

    /// With `by_mode`, kinks take their side from the frame, so that the function is smooth within a step.
    pub fn lowered(&mut self, roots: &[Id], by_mode: bool) -> Tape {
        let (roots, none) = (self.closed_loop(roots), Switches::default());
        lower(&self.equations.mechanism.graph, &roots, self.layout(), if by_mode { &self.switches } else { &none })
    }

    pub(super) fn solve(mut self) -> Compiler {
        self.solution = Some(Arc::new(self.best_solution()));
        self
    }

    fn solution(&self) -> &Arc<Solution> {
        self.solution.as_ref().expect("what needs the accelerations starts from the solved compiler")
    }

    pub(super) fn accelerations(&self) -> &Tape {
        &self.solution().tape
    }

    /// The smallest relative pivot in solving for the accelerations.
    pub fn health(&mut self) -> Id {
        self.solution().clone().health(self.graph())
    }

    /// The values, then the largest term of each.
    pub fn with_sizes(&mut self, values: Vec<Id>) -> Vec<Id> {
        let graph = self.graph();
        let size = |&value: &Id| {
            let terms = graph.terms(value, 16, |_| true);
            graph.largest(&terms)
        };
        let sizes: Vec<Id> = values.iter().map(size).collect();
        [values, sizes].concat()
    }

    fn gaps(&self) -> Vec<Id> {
        self.equations
            .mechanism
            .constraints
            .iter()
            .map(|row| if row.holonomic { row.function } else { Id::ZERO })
            .collect()
    }

    /// The shortest steps of the positions and of the velocities that meet the held rows to first order.
    #[cfg(feature = "codegen")]
    pub fn projection(&mut self) -> Vec<Id> {
        self.projection_in(&vec![Id::ONE; self.equations.mechanism.size()])
    }

    /// The same, with each coordinate measured in its unit.
    fn projection_in(&mut self, units: &[Id]) -> Vec<Id> {
        let (n, masks, gaps) = (self.equations.mechanism.size(), self.equations.masks(), self.gaps());
        let holonomic = self.equations.mechanism.constraints.iter().map(|row| row.holonomic);
        let on_positions: Vec<Id> =
            masks.iter().zip(holonomic).map(|(&mask, holonomic)| if holonomic { mask } else { Id::ZERO }).collect();
        let graph = &mut self.equations.mechanism.graph;
        let in_units = |row: &Sparse| row.iter().map(|(&j, &entry)| (j, graph.mul(entry, units[j]))).collect();
        let gradients: Vec<Sparse> = self.equations.gradients.iter().map(in_units).collect();
        let (mut roots, mut healths) = (Vec::new(), Vec::new());
        for (masks, errors) in [(&on_positions, &gaps), (&masks, &self.equations.constraint_rates)] {
            let factors = Factors::of_projection(graph, n, &gradients, masks);
            let right = vec![Id::ZERO; n].into_iter().chain(errors.iter().map(|&error| graph.neg(error))).collect();
            let step = factors.as_ref().map_or(vec![graph.recip(Id::ZERO); n], |factors| factors.solve(graph, right));
            roots.extend(step.iter().zip(units).map(|(&part, &unit)| graph.mul(part, unit)));
            healths
                .push(factors.map_or((Id::ZERO, Id::ZERO), |factors| (factors.health(graph), factors.strength(graph))));
        }
        let held: Vec<Id> = masks.iter().zip(gaps).map(|(&mask, gap)| graph.pick(mask, gap, Id::ZERO)).collect();
        roots.extend([healths[1].0, graph.largest(&held), healths[1].1]);
        roots
    }

    /// The nodes of a quantity, with inputs as they were derived.
    pub fn roots(&mut self, quantity: Quantity) -> Vec<Id> {
        let mechanism = &self.equations.mechanism;
        match quantity {
            Quantity::Accelerations => self.solution().unknowns.clone(),
            Quantity::Rates => mechanism.state_rates.clone(),
            Quantity::Pivot => vec![self.health()],
            Quantity::Residual => self.equations.residuals(),
            Quantity::Constraints => {
                [self.with_sizes(self.gaps()), self.with_sizes(self.equations.constraint_rates.clone())].concat()
            }
            Quantity::Projection if mechanism.constraints.is_empty() => Vec::new(),
            Quantity::Projection => {
                let units: Vec<Id> = (0..mechanism.size()).map(|i| self.graph().symbol(Symbol::Unit(i))).collect();
                self.projection_in(&units)
            }
            Quantity::Conditions => mechanism.events.iter().map(|event| event.condition).collect(),
            Quantity::Actions => {
                mechanism.events.iter().flat_map(|event| &event.actions).map(|action| action.value).collect()
            }
            Quantity::Slides => self.switches.slides(&mut self.equations.mechanism.graph),
            Quantity::Stairs => self.switches.stairs.iter().map(|stair| stair.argument).collect(),
            Quantity::Forms => {
                let forms = mechanism.forms.iter();
                forms.clone().map(|form| form.value).chain(forms.map(|form| form.condition)).collect()
            }
            Quantity::Measures => mechanism.measures.iter().map(|measure| measure.1).collect(),
            Quantity::Restitution => mechanism.constraints.iter().map(|row| row.restitution).collect(),
            Quantity::Friction => mechanism.friction_bounds(),
            Quantity::Outputs => mechanism.outputs.iter().map(|output| output.1).collect(),
            Quantity::Assumptions => mechanism.assumptions.iter().map(|bound| bound.value).collect(),
            Quantity::Energy => vec![self.equations.energy()],
            Quantity::Balance => self.equations.balance().into(),
            Quantity::Power => vec![self.equations.power()],
            Quantity::Momenta => {
                let (slopes, applied) = (self.equations.by_coordinates(), self.equations.applied());
                let changes: Vec<Id> = slopes.into_iter().zip(applied).map(|(a, b)| self.graph().add(a, b)).collect();
                [self.equations.momenta.clone(), changes].concat()
            }
            Quantity::Defaults => {
                let formulas = mechanism.parameters().iter().map(|parameter| parameter.formula.unwrap_or(Id::ZERO));
                formulas.chain(mechanism.input_formulas.iter().copied()).collect()
            }
            Quantity::Start => self.with_sizes(mechanism.start.iter().map(|item| item.value).collect()),
            Quantity::Claims => self.claims(),
            Quantity::Scene => mechanism.drawings.iter().flat_map(|drawing| drawing.values.clone()).collect(),
            Quantity::Guards => {
                let events: Vec<Id> = mechanism.events.iter().map(|event| event.function).collect();
                let gaps: Vec<Id> =
                    mechanism.constraints.iter().filter(|row| row.one_sided).map(|row| row.function).collect();
                let frictions = self.equations.mechanism.friction_guards();
                let (marks, kinks) =
                    (self.switches.marks.clone(), self.switches.guards(&mut self.equations.mechanism.graph));
                // The switches have their feedback already.
                [self.closed_loop(&events), marks, kinks, gaps, self.closed_loop(&frictions)].concat()
            }
        }
    }

    /// The sides of the claims about a motion with their largest terms, and then the parts whose zeros are sampled too.
    fn claims(&mut self) -> Vec<Id> {
        let (graph, claims) = (&mut self.equations.mechanism.graph, &self.equations.mechanism.claims);
        let links = claims.iter().filter(|claim| claim.scope.is_one_motion()).flat_map(|claim| &claim.links);
        let mut values = Vec::new();
        for &(left, right) in links.flat_map(|link| &link.sides) {
            values.extend([left, right, graph.largest_term(&[left, right])]);
        }
        let along = claims.iter().filter(|claim| matches!(claim.scope, Scope::Along)).flat_map(|claim| &claim.links);
        let operands = graph.sharp_operands(&along.clone().flat_map(Link::all_sides).collect::<Vec<_>>());
        values.extend(graph.inner_parts(&operands).into_iter().filter(|&part| graph.uses(part, Uses::VARYING)));
        // An inequality comes nearest to failing where its sides have the same rate.
        for &(left, right) in along.filter(|link| link.inequality.is_some()).flat_map(|link| &link.sides) {
            let gap = graph.sub(left, right);
            let rate = graph.rate(gap);
            values.push(if graph.uses(rate, Uses::HIGHER) { gap } else { rate });
        }
        values
    }

    pub(super) fn tape(mut self, quantity: Quantity) -> Tape {
        let roots = self.roots(quantity);
        match quantity {
            Quantity::Guards | Quantity::Slides | Quantity::Stairs => {
                lower(&self.equations.mechanism.graph, &roots, self.layout(), &self.switches)
            }
            Quantity::Start | Quantity::Assumptions => self.lowered(&roots, false),
            _ => self.lowered(&roots, true),
        }
    }
}
