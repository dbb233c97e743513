//! Carries out a [`StartPlan`], and says why it fails.

use crate::contact;
use crate::dynamics::{Digits, Dynamics, Gaps, RowMode};
use crate::fault::{ErrorKind, Fault, Result};
use crate::linear::{Linearized, Nearest, nearest};
use crate::scale::{DEPENDENT, MET, NEGLIGIBLE, Scale, largest};
use lagrange_tape::{Condition, Level, Quantity, Role, StartKind, StartPlan, StartStage, short};
use nalgebra::{DMatrix, DVector};

/// What replaces the model's own start.
#[derive(Clone, Default)]
pub struct Start {
    /// The state from its first entry on: nothing, the coordinates and velocities, or all of it.
    pub leading: Vec<f64>,
    /// Whether that may be moved onto the constraints.
    pub is_guess: bool,
    /// Entries of the state, which go before all else.
    pub entries: Vec<(usize, f64)>,
}

/// Puts the start into the frame, and finds its mode. `scale` is that of a run that is to go on from it.
pub fn start(dynamics: &mut Dynamics, start: &Start, scale: Option<&Scale>) -> Result<()> {
    place_start(dynamics, start)?;
    settle_start(dynamics, scale)
}

/// The first half of that.
pub fn place_start(dynamics: &mut Dynamics, start: &Start) -> Result<()> {
    dynamics.instance().check()?;
    let (roles, equations) = state_values(dynamics, start)?;
    if dynamics.layout().rows > 0 || !equations.is_empty() {
        dynamics.set_digits(Digits::WhereUndefined);
        complete(dynamics, &roles, &equations)?;
    }
    Ok(())
}

/// The second half.
pub fn settle_start(dynamics: &mut Dynamics, scale: Option<&Scale>) -> Result<()> {
    settle(dynamics, scale).map_err(|fault| match fault.kind() {
        ErrorKind::BadInput => fault,
        _ => fault.during(&format!("at the start, where {}", dynamics.describe())),
    })
}

/// Finds the mode that belongs to the frame's state, and the accelerations.
pub fn settle(dynamics: &mut Dynamics, scale: Option<&Scale>) -> Result<()> {
    let is_sharp = !dynamics.instance().program().sharp().is_empty();
    dynamics.set_digits(if is_sharp { Digits::Checked } else { Digits::Plain });
    dynamics.refresh_inputs();
    dynamics.settle_kinks();
    dynamics.check_tables()?;
    if dynamics.layout().rows > 0 {
        dynamics.choose_units();
        contact::settle_anew(dynamics, scale.unwrap_or(&Scale::of(dynamics.frame().state())))?;
        check_gradients(dynamics)?;
    }
    dynamics.accelerate_carefully()?;
    // Terms that cancel in part show as noise in a run. Those that cancel in full would not.
    if is_sharp || dynamics.frame().accelerations().contains(&0.0) {
        dynamics.review_digits();
    }
    Ok(())
}

/// A row without a gradient would pass as redundant and be dropped.
fn check_gradients(dynamics: &mut Dynamics) -> Result<()> {
    if !dynamics.mode().has_redundant_rows() {
        return Ok(());
    }
    let (here, usual) = (dynamics.gradients_in_units(), dynamics.usual_gradients());
    let count = dynamics.description().rows.len();
    let is_flat =
        |&row: &usize| row < count && here.row(row).norm() < DEPENDENT * usual[row] && usual[row] > MET * here.amax();
    dynamics.mode().rows_that_are(RowMode::Redundant).into_iter().find(is_flat).map_or(Ok(()), |row| {
        let message = "this constraint has no gradient at the start, so no force can keep it; write it so that it changes sign, as `x = y` for `(x - y)^2 = 0`";
        Err(Fault::input(message).at(&dynamics.description().rows[row].place))
    })
}

type Equations = Vec<(usize, StartKind)>;

/// Writes what is given or guessed. Gives each entry's role, and the items that are equations.
fn state_values(
    dynamics: &mut Dynamics,
    Start { leading, is_guess, entries }: &Start,
) -> Result<(Vec<Role>, Equations)> {
    let (layout, mut equations) = (dynamics.layout(), Vec::new());
    let mut roles = vec![Role::LeftOut; layout.state().len()];
    roles[..leading.len()].fill(if *is_guess { Role::Guessed } else { Role::Given });
    dynamics.frame_mut()[..leading.len()].copy_from_slice(leading);
    entries.iter().for_each(|&(entry, _)| roles[entry] = Role::Given);
    if !dynamics.description().start.is_empty() && roles.contains(&Role::LeftOut) {
        // In full precision, `sin(pi)` is 0 and no size of its own.
        let values = dynamics.get_checked(Quantity::Start).to_vec();
        let kinds: Vec<StartKind> = dynamics.description().start.iter().map(|item| item.kind).collect();
        for (item, kind) in kinds.into_iter().enumerate() {
            let (entry, role) = match kind {
                StartKind::Given(entry) => (entry, Role::Given),
                StartKind::Guess(entry) => (entry, Role::Guessed),
                StartKind::Equation(_) | StartKind::Balance => {
                    equations.extend(leading.is_empty().then_some((item, kind)));
                    continue;
                }
            };
            if roles[entry] == Role::LeftOut {
                (roles[entry], dynamics.frame_mut()[entry]) = (role, values[item]);
            }
        }
    }
    entries.iter().for_each(|&(entry, value)| dynamics.frame_mut()[entry] = value);
    // Of a velocity and its momentum, the one that is given from outside leads. The ties always hold.
    let is_set = |entry: usize| entries.iter().any(|set| set.0 == entry);
    let momentum = |item: usize| dynamics.description().start[item].momentum;
    equations.retain(|equation| momentum(equation.0).is_none_or(|i| !is_set(layout.velocities().start + i)));
    let (items, carried) = (dynamics.description().start.len(), dynamics.carried());
    equations.retain(|equation| equation.0 < items - carried.len());
    equations.extend((items - carried.len()..items).map(|item| (item, StartKind::Equation(Level::Velocity))));
    for (velocity, momentum) in layout.velocities().zip(carried) {
        match (is_set(velocity), is_set(momentum)) {
            (false, true) => roles[velocity] = Role::Guessed,
            (is_given, false) if is_given || !leading.is_empty() => {
                (roles[velocity], roles[momentum]) = (Role::Given, Role::Guessed)
            }
            _ => {}
        }
    }
    if let Some(entry) = layout.state().find(|&entry| !dynamics.frame()[entry].is_finite()) {
        let name = dynamics.description().state_name(entry);
        return Err(Fault::input(format!("the start of `{name}` is not a finite number")));
    }
    Ok((roles, equations))
}

/// A one-sided row that a stage would break joins the plan, and that stage begins again.
fn complete(dynamics: &mut Dynamics, roles: &[Role], equations: &Equations) -> Result<()> {
    let (mut touching, mut next) = (Vec::new(), 0);
    loop {
        let plan = StartPlan::new(dynamics.layout(), &dynamics.description().rows, roles, &touching, equations);
        let (Some(stage), before) = (plan.stages.get(next), dynamics.snapshot()) else { return Ok(()) };
        meet(dynamics, stage).map_err(|fault| dynamics.check_tables().err().unwrap_or(fault))?;
        let is_for_rows = !stage.conditions.iter().any(|condition| matches!(condition, Condition::Item(_)));
        match is_for_rows.then(|| broken_contact(dynamics, stage)).flatten() {
            Some(condition) => {
                touching.push(condition);
                dynamics.restore(&before);
            }
            None => next += 1,
        }
    }
}

fn broken_contact(dynamics: &mut Dynamics, stage: &StartStage) -> Option<Condition> {
    let contacts = Some(dynamics.one_sided()).filter(|contacts| !contacts.is_empty())?;
    dynamics.settle_kinks();
    let (gaps, sizes) = (dynamics.gaps(), dynamics.gap_sizes(&Scale::of(dynamics.frame().state())));
    let (slack, gradients) = (|level, row| MET * sizes.at(level, row), dynamics.gradients());
    let open = &stage.choices[0];
    let can_move = |row: usize| {
        dynamics
            .layout()
            .velocities()
            .zip(&gradients.row(row))
            .any(|(entry, &slope)| slope != 0.0 && open.contains(&entry))
    };
    let breaks = |&row: &usize| match stage.level {
        Level::Position => gaps.gap(row) < -slack(Level::Position, row),
        // A given velocity may run into a boundary: that is an impact at the start.
        Level::Velocity => {
            gaps.gap(row) <= slack(Level::Position, row)
                && gaps.rate(row) < -slack(Level::Velocity, row)
                && can_move(row)
        }
    };
    contacts
        .into_iter()
        .filter(breaks)
        .map(|row| Condition::Row(stage.level, row))
        .find(|row| !stage.conditions.contains(row))
}

fn meet(dynamics: &mut Dynamics, stage: &StartStage) -> Result<()> {
    let StartStage { level, conditions, choices } = stage;
    for unknowns in choices {
        if move_onto(dynamics, conditions, unknowns)? {
            return Ok(());
        }
    }
    let now = linearized(dynamics, conditions, &[]);
    let is_broken = |k: &usize| !(now.values[*k].abs() <= now.tolerances[*k]);
    let Some(last) = (0..conditions.len()).rfind(is_broken) else { return Ok(()) };
    if let Some(Condition::Item(_)) = conditions.last() {
        if !matches!(conditions[last], Condition::Item(_)) {
            return Err(Fault::input("the equations of the start have no solution"));
        }
        let (miss, advice) =
            (short(now.values[last].abs(), 4), nearest_values(dynamics, conditions, dynamics.layout().state()));
        let message = format!(
            "this equation of the start has no solution with the given values; at the guesses it is off by {miss}{advice}"
        );
        return Err(located(dynamics, message, conditions[last]));
    }
    if is_rounding_of_the_others(dynamics, conditions, *level) {
        return Ok(());
    }
    let (worst, advice) = (
        now.values.component_div(&now.tolerances).iamax(),
        nearest_values(dynamics, conditions, dynamics.layout().level(*level)),
    );
    let what = if *level == Level::Position { "start breaks" } else { "start's velocities break" };
    Err(located(dynamics, format!("the {what} this constraint{advice}"), conditions[worst]))
}

/// A value that should be 0 has no size to be small beside, but the others have. Inertia converts between their units.
/// If the conditions are broken by no more than that, they are met.
fn is_rounding_of_the_others(dynamics: &mut Dynamics, conditions: &[Condition], level: Level) -> bool {
    let entries: Vec<usize> = dynamics.layout().level(level).take(dynamics.layout().n).collect();
    let (units, given) = (
        dynamics.saddle().units(),
        DVector::from_iterator(entries.len(), entries.iter().map(|&entry| dynamics.frame()[entry])),
    );
    let Nearest::One(root) = search(dynamics, conditions, &entries) else { return false };
    let is_rounding = (&root - &given).component_div(&units).amax() <= NEGLIGIBLE * given.component_div(&units).amax();
    if is_rounding {
        place(dynamics, &entries, &root);
    }
    is_rounding
}

/// Whether the conditions can be met by moving these entries. If so, they are moved.
fn move_onto(dynamics: &mut Dynamics, conditions: &[Condition], unknowns: &[usize]) -> Result<bool> {
    // Where nothing is left to correct, no derivative is needed.
    let now = linearized(dynamics, conditions, &[]);
    if unknowns.is_empty() || now.values.iter().all(|&value| value == 0.0) {
        return Ok(now.is_met());
    }
    match search(dynamics, conditions, unknowns) {
        Nearest::One(root) => {
            place(dynamics, unknowns, &root);
            if conditions.iter().any(|condition| matches!(condition, Condition::Item(_))) {
                sharpen(dynamics, conditions, unknowns, root);
            }
        }
        Nearest::None => return Ok(false),
        Nearest::Ambiguous(one, other) => {
            let k = (&one - &other).iamax();
            let name = dynamics.description().state_name(unknowns[k]);
            let [high, low] = [one[k].max(other[k]), one[k].min(other[k])].map(|value| short(value, 4));
            let message = format!(
                "the start is ambiguous: {name} = {high} fits as well as {name} = {low}; choose with a guess, such as `{name} ~= {low}`"
            );
            return Err(located(dynamics, message, conditions[conditions.len() - 1]));
        }
    }
    Ok(true)
}

fn place(dynamics: &mut Dynamics, entries: &[usize], values: &DVector<f64>) {
    entries.iter().zip(values).for_each(|(&entry, &value)| dynamics.frame_mut()[entry] = value);
}

/// An equation whose terms cancel is met, beside those terms, far from its root. That is then looked for in more digits.
fn sharpen(dynamics: &mut Dynamics, conditions: &[Condition], unknowns: &[usize], rough: DVector<f64>) {
    dynamics.set_digits(Digits::Checked);
    let mut strictly = |point: &DVector<f64>| {
        place(dynamics, unknowns, point);
        let mut here = linearized(dynamics, conditions, unknowns);
        let by_unknowns = here.jacobian.abs() * point.abs() * MET;
        here.tolerances.zip_apply(&by_unknowns, |own, other| *own = if other > 0.0 { own.min(other) } else { *own });
        here
    };
    let found = if strictly(&rough).is_met() { Nearest::None } else { nearest(&mut strictly, &rough) };
    place(dynamics, unknowns, if let Nearest::One(root) = &found { root } else { &rough });
    dynamics.set_digits(Digits::WhereUndefined);
}

/// Leaves the frame as it was.
fn search(dynamics: &mut Dynamics, conditions: &[Condition], unknowns: &[usize]) -> Nearest {
    let saved = dynamics.snapshot();
    let target = DVector::from_iterator(unknowns.len(), unknowns.iter().map(|&entry| dynamics.frame()[entry]));
    let mut equations = |point: &DVector<f64>| {
        place(dynamics, unknowns, point);
        linearized(dynamics, conditions, unknowns)
    };
    let found = nearest(&mut equations, &target);
    dynamics.restore(&saved);
    found
}

fn linearized(dynamics: &mut Dynamics, conditions: &[Condition], unknowns: &[usize]) -> Linearized {
    dynamics.settle_kinks();
    let (count, scale) = (conditions.len(), Scale::of(dynamics.frame().state()));
    let mut all = Linearized {
        values: DVector::zeros(count),
        jacobian: DMatrix::zeros(count, unknowns.len()),
        tolerances: DVector::zeros(count),
    };
    let (rows, items) = (dynamics.layout().rows, dynamics.description().start.len());
    for quantity in [Quantity::Constraints, Quantity::Start] {
        // A value's position among the outputs, and that of its largest term.
        let position = |(k, condition): (usize, &Condition)| match (*condition, quantity) {
            (Condition::Row(level, row), Quantity::Constraints) => Some((k, Gaps::position(rows, level, row), rows)),
            (Condition::Item(item), Quantity::Start) => Some((k, item, items)),
            _ => None,
        };
        let wanted: Vec<(usize, usize, usize)> = conditions.iter().enumerate().filter_map(position).collect();
        if wanted.is_empty() {
            continue;
        }
        let is_balance =
            |&(_, item, _): &(usize, usize, usize)| dynamics.description().start[item].kind == StartKind::Balance;
        let solved =
            (quantity == Quantity::Start && wanted.iter().any(is_balance)).then(|| through_unknowns(dynamics, &scale));
        let (values, mut sizes) = (dynamics.get(quantity).to_vec(), dynamics.sizes(quantity, &scale));
        let mut slopes = dynamics.jacobian(quantity, unknowns.iter().copied());
        if let Some((more, rounding)) = solved {
            slopes += more.select_columns(unknowns);
            sizes.iter_mut().zip(&rounding).for_each(|(size, rounding)| *size += rounding / MET);
        }
        for (k, output, to_term) in wanted {
            (all.values[k], all.tolerances[k]) = (values[output], MET * (sizes[output] + values[output + to_term]));
            all.jacobian.set_row(k, &slopes.row(output));
        }
    }
    all
}

/// Solves for the accelerations and multipliers. Gives what they add to the slopes of the start's items by the state, and to
/// their rounding.
fn through_unknowns(dynamics: &mut Dynamics, scale: &Scale) -> (DMatrix<f64>, DVector<f64>) {
    let layout = dynamics.layout();
    let mut solve = || {
        if layout.rows > 0 {
            dynamics.choose_units();
            contact::settle_anew(dynamics, scale)?;
        }
        let rounding = DVector::from(dynamics.rounding_of_rates()?).resize_vertically(layout.unknowns().len(), 0.0);
        Ok::<_, Fault>((dynamics.sensitivity(layout.state())?, rounding))
    };
    let Ok((solved, rounding)) = solve() else {
        dynamics.frame_mut().unknowns_mut().fill(f64::NAN);
        let items = 2 * dynamics.description().start.len();
        return (DMatrix::zeros(items, layout.state().len()), DVector::zeros(items));
    };
    let slopes = dynamics.jacobian(Quantity::Start, layout.unknowns());
    let by_state = solved.abs() * DVector::from_column_slice(scale.sizes()) * NEGLIGIBLE;
    (&slopes * solved, slopes.abs() * (16.0 * rounding + by_state))
}

fn located(dynamics: &Dynamics, message: String, condition: Condition) -> Fault {
    Fault::input(message).at(match condition {
        Condition::Row(_, row) => &dynamics.description().rows[row].place,
        Condition::Item(item) => &dynamics.description().start[item].place,
    })
}

/// "; the nearest values that would do are …", if there are any.
fn nearest_values(dynamics: &mut Dynamics, conditions: &[Condition], entries: std::ops::Range<usize>) -> String {
    let entries: Vec<usize> = entries.collect();
    let (Nearest::One(root) | Nearest::Ambiguous(root, _)) = search(dynamics, conditions, &entries) else {
        return String::new();
    };
    let changes: Vec<f64> = entries.iter().zip(&root).map(|(&entry, value)| value - dynamics.frame()[entry]).collect();
    let has_moved = |k: &usize| changes[*k].abs() > 0.1 * NEGLIGIBLE * root[*k].abs().max(largest(&changes));
    let stated = |k: usize| format!("{} = {}", dynamics.description().state_name(entries[k]), short(root[k], 14));
    let values: Vec<String> = (0..entries.len()).filter(has_moved).map(stated).collect();
    format!("; the nearest values that would do are {}", values.join(", "))
}
