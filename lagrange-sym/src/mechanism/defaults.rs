//! Defaults that are formulas of parameters, and so follow those.

use super::builder::reject;
use super::{Builder, Mechanism};
use crate::Result;
use crate::algebra::{Id, Symbol, Uses, Values};
use rustc_hash::FxHashMap;

const RULE: &str =
    "a default is a constant, or a formula of parameters; for a value that follows the motion, use `let`";

impl Builder {
    fn check_default(&self, value: Id) -> Result<()> {
        if self.graph.symbols(&[value]).iter().any(|symbol| !matches!(symbol, Symbol::Parameter(_) | Symbol::Pi)) {
            reject!(self, "{RULE}");
        }
        if self.graph.uses(value, Uses::PARAMETER) { Ok(()) } else { self.constant(value).map(drop) }
    }

    pub fn set_parameter(&mut self, index: usize, value: Id) -> Result<()> {
        self.check_default(value)?;
        if index >= self.parameters.len() {
            reject!(self, "there is no such parameter");
        }
        if self.leaders(vec![value]).contains(&index) {
            reject!(self, "`{}` is defined by itself, in a cycle", self.parameters[index].name);
        }
        let formula = self.graph.uses(value, Uses::PARAMETER).then_some(value);
        let parameter = &mut self.mechanism.parameters[index];
        (parameter.default, parameter.formula) = (formula.is_none().then_some(value), formula);
        Ok(())
    }

    /// What an input is until a run gives it a value.
    pub fn set_input_default(&mut self, input: usize, value: Id) -> Result<()> {
        self.check_default(value)?;
        self.mechanism.input_formulas[input] = value;
        Ok(())
    }

    /// Gives each formula its value.
    pub(super) fn settle_defaults(&mut self) -> Result<()> {
        let mut known = FxHashMap::default();
        for i in self.in_order_of_defaults() {
            let (formula, symbol) = (self.parameters[i].formula, self.graph().symbol(Symbol::Parameter(i)));
            if let Some(formula) = formula {
                let value = self.graph().substitute(&[formula], Uses::PARAMETER, &known)[0];
                let value = Some(value).filter(|&value| !self.graph.uses(value, Uses::PARAMETER));
                self.place = self.place.map(|_| self.parameters[i].span);
                value.map(|value| self.constant(value)).transpose()?;
                self.mechanism.parameters[i].default = value;
            }
            known.extend(self.parameters[i].default.map(|value| (symbol, value)));
        }
        let formulas = self.input_formulas.clone();
        let values = self.graph().substitute(&formulas, Uses::PARAMETER, &known);
        let number = |&value: &Id| match self.graph.uses(value, Uses::PARAMETER) {
            true => f64::NAN,
            false => Values::<f64>::new(53, []).get(&self.graph, value),
        };
        self.mechanism.input_defaults = values.iter().map(number).collect();
        Ok(())
    }
}

impl Mechanism {
    fn parameters_in(&self, root: Id) -> impl Iterator<Item = usize> + use<> {
        let symbols = self.graph.symbols(&[root]).into_iter();
        symbols.filter_map(|symbol| if let Symbol::Parameter(i) = symbol { Some(i) } else { None })
    }

    /// The parameters that these expressions follow, also through other defaults.
    fn leaders(&self, mut open: Vec<Id>) -> rustc_hash::FxHashSet<usize> {
        let mut found = rustc_hash::FxHashSet::default();
        while let Some(formula) = open.pop() {
            open.extend(
                self.parameters_in(formula).filter(|&i| found.insert(i)).filter_map(|i| self.parameters[i].formula),
            );
        }
        found
    }

    /// All parameters, each after those that its default follows.
    pub fn in_order_of_defaults(&self) -> Vec<usize> {
        let (mut order, mut is_met) = (Vec::new(), vec![false; self.parameters.len()]);
        let mut open: Vec<(usize, bool)> = (0..self.parameters.len()).rev().map(|i| (i, false)).collect();
        while let Some((i, is_ready)) = open.pop() {
            if is_ready {
                order.push(i);
            } else if !std::mem::replace(&mut is_met[i], true) {
                let leaders = self.parameters[i].formula.into_iter().flat_map(|formula| self.parameters_in(formula));
                open.extend([(i, true)].into_iter().chain(leaders.map(|leader| (leader, false))));
            }
        }
        order
    }

    /// Those of them that a run needs, and whose default is a formula.
    pub fn followers(&self) -> Vec<usize> {
        let mut order = self.in_order_of_defaults();
        order.retain(|&i| i < self.run_parameters && self.parameters[i].formula.is_some());
        order
    }

    /// What a run is given for a parameter: not a number for one that follows others or has no value.
    pub fn given_value(&self, parameter: &super::Parameter) -> f64 {
        self.value(parameter).filter(|_| parameter.formula.is_none()).unwrap_or(f64::NAN)
    }
}
