//! Completes a start from given values, guesses, equations and the constraints.

use crate::contact::MET;
use crate::dynamics::{Dynamics, REDUNDANT};
use crate::roots::{Local, Nearest, nearest};
use crate::{Error, Result, short};
use lagrange_tape::{Quantity, Random, StartKind};
use nalgebra::{DMatrix, DVector};

#[derive(Clone, Copy, PartialEq)]
enum Role {
    LeftOut,
    Guessed,
    Given,
}

/// An equation that the start must meet.
#[derive(Clone, Copy)]
enum Condition {
    /// A row's gap (level 0) or rate (level 1).
    Row(usize, usize),
    Item(usize),
}

/// What replaces the model's own start.
#[derive(Clone, Default)]
pub struct Start {
    /// The whole state, or nothing.
    pub whole: Vec<f64>,
    /// Whether that may be moved onto the constraints.
    pub is_guess: bool,
    /// Entries of the state, which go before all else.
    pub entries: Vec<(usize, f64)>,
}

impl Dynamics<'_> {
    /// Puts the start into the frame, and finds its mode.
    pub fn start(&mut self, Start { whole, is_guess, entries: given }: &Start) -> Result<()> {
        self.instance.check()?;
        let (n, items) = (self.layout.n, self.description().start.len());
        let (mut roles, mut equations) = (vec![Role::LeftOut; 2 * n], [Vec::new(), Vec::new()]);
        roles[..whole.len()].fill(if *is_guess { Role::Guessed } else { Role::Given });
        self.frame[..whole.len()].copy_from_slice(whole);
        given.iter().for_each(|&(entry, _)| roles[entry] = Role::Given);
        if items > 0 && roles.contains(&Role::LeftOut) {
            let values = self.get(Quantity::Start).to_vec();
            for (item, &value) in values[..items].iter().enumerate() {
                match self.description().start[item].kind {
                    StartKind::Given(entry) => (roles[entry], self.frame[entry]) = (Role::Given, value),
                    StartKind::Guess(entry) if roles[entry] != Role::Given => {
                        (roles[entry], self.frame[entry]) = (Role::Guessed, value)
                    }
                    StartKind::Guess(_) => {}
                    StartKind::Equation(level) => equations[level as usize].push(Condition::Item(item)),
                }
            }
        }
        given.iter().for_each(|&(entry, value)| self.frame[entry] = value);
        if let Some(entry) = (0..2 * n).find(|&entry| !self.frame[entry].is_finite()) {
            return Err(Error::input(format!(
                "the start of `{}` is not a finite number",
                self.description().state_name(entry)
            )));
        }
        if self.layout.rows > 0 || equations.iter().any(|list| !list.is_empty()) {
            self.unit = self.fitting_unit();
            self.complete(&roles, &equations)?;
        }
        self.settle().map_err(|error| {
            if error.is_bad_input() {
                error
            } else {
                error.during(&format!("at the start, where {}", self.describe(6)))
            }
        })
    }

    /// Finds the mode that belongs to the frame's state, and the accelerations.
    pub fn settle(&mut self) -> Result<()> {
        self.unit = self.fitting_unit();
        self.refresh_inputs();
        self.settle_kinks();
        if self.layout.rows > 0 {
            self.hold(&[]);
            let resting = self.resting();
            self.settle_contacts(&resting)?;
            self.check_gradients()?;
        }
        self.accelerate_carefully()
    }

    /// A row without a gradient would pass as redundant and be dropped.
    fn check_gradients(&mut self) -> Result<()> {
        let redundant = self.rows(|mask| mask == REDUNDANT);
        if redundant.is_empty() {
            return Ok(());
        }
        let (here, frame, mut random) = (self.gradients(), self.frame.clone(), Random::new(3));
        self.frame[..self.layout.n]
            .iter_mut()
            .for_each(|value| *value += random.between(0.01, 0.02) * (1.0 + value.abs()));
        let nearby = self.gradients();
        self.frame = frame;
        let flat = |&row: &usize| {
            here.row(row).norm() < 1e-7 * nearby.row(row).norm() && nearby.row(row).norm() > 1e-12 * here.amax()
        };
        redundant.into_iter().find(flat).map_or(Ok(()), |row| {
            let message = "this constraint has no gradient at the start, so no force can keep it; write it so that it changes sign, as `x = y` for `(x - y)^2 = 0`";
            Err(Error::input(message).at(&self.description().rows[row].place))
        })
    }

    fn complete(&mut self, roles: &[Role], equations: &[Vec<Condition>; 2]) -> Result<()> {
        let n = self.layout.n;
        let mut earlier = Vec::new();
        for level in 0..2 {
            let entries = level * n..(level + 1) * n;
            let with = |wanted: &dyn Fn(Role) -> bool| {
                entries.clone().filter(|&entry| wanted(roles[entry])).collect::<Vec<usize>>()
            };
            let (mut guessed, mut open) = (with(&|role| role == Role::Guessed), with(&|role| role != Role::Given));
            let mut conditions = self.meet_constraints(level, &open)?;
            conditions.extend(&equations[level]);
            if !equations[level].is_empty() {
                // An equation in the velocities may also be meant to fix a guessed position.
                if guessed.is_empty() && roles[..level * n].contains(&Role::Guessed) {
                    guessed = (0..n).filter(|&entry| roles[entry] == Role::Guessed).collect();
                    open = (0..n).filter(|&entry| roles[entry] != Role::Given).chain(open).collect();
                    conditions.extend(&earlier);
                }
                self.meet_equations(&conditions, &guessed, &open)?;
            }
            earlier = conditions;
        }
        Ok(())
    }

    /// Moves the open entries as little as it takes to meet the constraints at one level. Gives those that bind.
    fn meet_constraints(&mut self, level: usize, open: &[usize]) -> Result<Vec<Condition>> {
        let rows = &self.description().rows;
        let mut binding: Vec<usize> =
            (0..rows.len()).filter(|&row| !rows[row].one_sided && (level == 1 || rows[row].holonomic)).collect();
        let origin = self.frame.clone();
        loop {
            let conditions: Vec<Condition> = binding.iter().map(|&row| Condition::Row(level, row)).collect();
            self.frame.copy_from_slice(&origin);
            if !self.move_onto(&conditions, open)? {
                return Err(self.unmet(&conditions, level));
            }
            self.settle_kinks();
            let (gaps, gradients) =
                (self.gaps(), (level == 1 && !self.one_sided().is_empty()).then(|| self.gradients()));
            // A given velocity may run into a boundary: that is an impact at the start.
            let breaks = |&row: &usize| match &gradients {
                None => gaps.gap(row) < -MET * gaps.size(0, row),
                Some(gradients) => {
                    let given = |i: usize| !open.contains(&(self.layout.n + i)) && gradients[(row, i)] != 0.0;
                    let tied = |i: usize| !given(i) && gradients[(row, i)] != 0.0;
                    gaps.gap(row) <= MET * gaps.size(0, row)
                        && gaps.rate(row) < -MET * gaps.size(1, row)
                        && (0..self.layout.n).any(tied)
                }
            };
            match self.one_sided().into_iter().filter(|row| !binding.contains(row)).find(breaks) {
                Some(row) => binding.push(row),
                None => return Ok(conditions),
            }
        }
    }

    /// Frees the guessed entries first, then also those that follow from constraints, then all that are open.
    fn meet_equations(&mut self, conditions: &[Condition], guessed: &[usize], open: &[usize]) -> Result<()> {
        let rows: Vec<Condition> =
            conditions.iter().copied().filter(|condition| matches!(condition, Condition::Row(..))).collect();
        let slopes = self.local(&rows, open).jacobian;
        let tied = |(j, entry): &(usize, usize)| {
            guessed.contains(entry) || slopes.column(*j).iter().any(|&slope| slope != 0.0)
        };
        let following: Vec<usize> = open.iter().copied().enumerate().filter(tied).map(|entry| entry.1).collect();
        for unknowns in [guessed, &following, open] {
            if (!guessed.is_empty() || unknowns.len() == open.len()) && self.move_onto(conditions, unknowns)? {
                return Ok(());
            }
        }
        let local = self.local(conditions, &[]);
        let broken = conditions.iter().enumerate().rfind(|(k, _)| !(local.values[*k].abs() <= local.tolerances[*k]));
        let Some((k, &Condition::Item(item))) = broken else {
            return Err(Error::input("the equations of the start have no solution"));
        };
        let (place, miss) = (self.description().start[item].place.clone(), short(local.values[k].abs(), 4));
        let advice = self.nearest_values(conditions, (0..2 * self.layout.n).collect());
        Err(Error::input(format!(
            "this equation of the start has no solution with the given values; at the guesses it is off by {miss}{advice}"
        ))
        .at(&place))
    }

    /// Whether the conditions can be met by moving these entries. If so, they are moved.
    fn move_onto(&mut self, conditions: &[Condition], unknowns: &[usize]) -> Result<bool> {
        // Where nothing is left to correct, no derivative is needed.
        let now = self.local(conditions, &[]);
        if unknowns.is_empty() || now.values.iter().all(|&value| value == 0.0) {
            return Ok(now.is_met());
        }
        match self.search(conditions, unknowns) {
            Nearest::One(root) => unknowns.iter().zip(&root).for_each(|(&entry, &value)| self.frame[entry] = value),
            Nearest::None => return Ok(false),
            Nearest::Ambiguous(one, other) => {
                let k = (&one - &other).iamax();
                let (name, [high, low]) = (
                    self.description().state_name(unknowns[k]),
                    [one[k].max(other[k]), one[k].min(other[k])].map(|x| short(x, 4)),
                );
                let message = format!(
                    "the start is ambiguous: {name} = {high} fits as well as {name} = {low}; choose with a guess, such as `{name} ~= {low}`"
                );
                return Err(self.located(Error::input(message), conditions[conditions.len() - 1]));
            }
        }
        Ok(true)
    }

    /// Leaves the frame as it was.
    fn search(&mut self, conditions: &[Condition], unknowns: &[usize]) -> Nearest {
        let frame = self.frame.clone();
        let target = DVector::from_iterator(unknowns.len(), unknowns.iter().map(|&entry| frame[entry]));
        let mut equations = |point: &DVector<f64>| {
            unknowns.iter().zip(point).for_each(|(&entry, &value)| self.frame[entry] = value);
            self.local(conditions, unknowns)
        };
        let found = nearest(&mut equations, &target);
        self.frame = frame;
        found
    }

    fn local(&mut self, conditions: &[Condition], unknowns: &[usize]) -> Local {
        self.settle_kinks();
        let (rows, items) = (self.layout.rows, self.description().start.len());
        let (gaps, of_rows) = (self.gaps(), self.jacobian(Quantity::Constraints, unknowns.iter().copied()));
        let has_items = conditions.iter().any(|condition| matches!(condition, Condition::Item(_)));
        let of_items = has_items
            .then(|| (self.get(Quantity::Start).to_vec(), self.jacobian(Quantity::Start, unknowns.iter().copied())));
        let count = conditions.len();
        let mut local = Local {
            values: DVector::zeros(count),
            jacobian: DMatrix::zeros(count, unknowns.len()),
            tolerances: DVector::zeros(count),
        };
        for (k, &condition) in conditions.iter().enumerate() {
            let (value, slopes, tolerance) = match (condition, &of_items) {
                (Condition::Row(level, row), _) => {
                    (gaps.at_level(level, row), of_rows.row(2 * level * rows + row), MET * gaps.size(level, row))
                }
                (Condition::Item(item), Some((values, slopes))) => {
                    // Relative, since an energy may be tiny in the model's units.
                    let rounding = slopes.row(item).norm() * crate::dynamics::largest(self.state()) * 1e-2;
                    (values[item], slopes.row(item), (MET * (values[items + item] + rounding)).max(1e-100))
                }
                (Condition::Item(_), None) => continue,
            };
            (local.values[k], local.tolerances[k]) = (value, tolerance);
            local.jacobian.set_row(k, &slopes);
        }
        local
    }

    fn located(&self, error: Error, condition: Condition) -> Error {
        error.at(match condition {
            Condition::Row(_, row) => &self.description().rows[row].place,
            Condition::Item(item) => &self.description().start[item].place,
        })
    }

    /// "; the nearest values that would do are …", if there are any.
    fn nearest_values(&mut self, conditions: &[Condition], entries: Vec<usize>) -> String {
        let (Nearest::One(root) | Nearest::Ambiguous(root, _)) = self.search(conditions, &entries) else {
            return String::new();
        };
        let moved = entries
            .iter()
            .zip(&root)
            .filter(|&(&entry, &value)| (value - self.frame[entry]).abs() > 1e-14 * root.amax());
        let values: Vec<String> = moved
            .map(|(&entry, &value)| format!("{} = {}", self.description().state_name(entry), short(value, 14)))
            .collect();
        format!("; the nearest values that would do are {}", values.join(", "))
    }

    fn unmet(&mut self, conditions: &[Condition], level: usize) -> Error {
        let (n, local) = (self.layout.n, self.local(conditions, &[]));
        let worst = local.values.component_div(&local.tolerances).iamax();
        let advice = self.nearest_values(conditions, (level * n..(level + 1) * n).collect());
        let what = ["start breaks", "start's velocities break"][level];
        self.located(Error::input(format!("the {what} this constraint{advice}")), conditions[worst])
    }
}
