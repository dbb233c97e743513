//! The order in which a start is completed, for the library, generated code and claims `near` a state alike.

use crate::{Layout, Level, Row, StartKind};

/// What the start says of an entry of the state. One that is left out begins at 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    LeftOut,
    Guessed,
    Given,
}

/// An equation that the start must meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    /// A constraint row's gap or rate.
    Row(Level, usize),
    /// One of the start's own equations, by its position among the items.
    Item(usize),
}

/// Conditions that are met together, by moving entries of the state as little as it takes.
#[derive(Clone, Debug, PartialEq)]
pub struct StartStage {
    pub level: Level,
    pub conditions: Vec<Condition>,
    /// Ever larger sets of entries that may move. The first that can meet the conditions is taken.
    pub choices: Vec<Vec<usize>>,
}

/// For the positions and then for the velocities: first the constraints, then the start's equations with them.
/// Conditions on accelerations come last, with all the others.
#[derive(Clone, Debug, PartialEq)]
pub struct StartPlan {
    pub stages: Vec<StartStage>,
}

impl StartPlan {
    /// `touching` are the conditions of one-sided rows that are to be met as equations. `equations` are the items that
    /// are equations, each with its kind.
    pub fn new(
        layout: Layout,
        rows: &[Row],
        roles: &[Role],
        touching: &[Condition],
        equations: &[(usize, StartKind)],
    ) -> StartPlan {
        let with = |level: Level, wanted: &[Role]| -> Vec<usize> {
            layout.level(level).filter(|&entry| wanted.contains(&roles[entry])).collect()
        };
        let (mut stages, mut earlier, mut all) = (Vec::new(), Vec::new(), Vec::new());
        for level in Level::BOTH {
            let always = |row: &Row| !row.one_sided && (row.holonomic || level == Level::Velocity);
            let binds = |&row: &usize| always(&rows[row]) || touching.contains(&Condition::Row(level, row));
            let mut conditions: Vec<Condition> =
                (0..rows.len()).filter(binds).map(|row| Condition::Row(level, row)).collect();
            let (mut guessed, mut open) = (with(level, &[Role::Guessed]), with(level, &[Role::Guessed, Role::LeftOut]));
            stages.push(StartStage { level, conditions: conditions.clone(), choices: vec![open.clone()] });
            let own = equations.iter().filter(|equation| equation.1 == StartKind::Equation(level));
            conditions.extend(own.clone().map(|equation| Condition::Item(equation.0)));
            all.extend(&conditions);
            if own.count() > 0 {
                // An equation in the velocities may also be meant to fix a guessed position.
                if level == Level::Velocity && guessed.is_empty() && !with(Level::Position, &[Role::Guessed]).is_empty()
                {
                    guessed = with(Level::Position, &[Role::Guessed]);
                    open.splice(..0, with(Level::Position, &[Role::Guessed, Role::LeftOut]));
                    conditions.append(&mut earlier);
                }
                let choices = choices(layout, rows, &conditions, guessed, open);
                stages.push(StartStage { level, conditions: conditions.clone(), choices });
            }
            earlier = conditions;
        }
        let balances = equations.iter().filter(|equation| equation.1 == StartKind::Balance);
        if balances.clone().count() > 0 {
            all.extend(balances.map(|equation| Condition::Item(equation.0)));
            let open = with(Level::Position, &[Role::Guessed, Role::LeftOut]);
            let adjusted = [open.clone(), with(Level::Velocity, &[Role::Guessed])].concat();
            // An omitted velocity stays as it is, unless a constraint must carry it along.
            let follows = |entry: &usize| {
                let is_tied = || rows.iter().any(|row| row.tied.contains(entry));
                roles[*entry] == Role::Guessed || !layout.velocities().contains(entry) || is_tied()
            };
            let following = with(Level::Velocity, &[Role::Guessed, Role::LeftOut]).into_iter().filter(follows);
            let mut choices = vec![adjusted, open.into_iter().chain(following).collect()];
            choices.dedup();
            stages.push(StartStage { level: Level::Velocity, conditions: all, choices });
        }
        StartPlan { stages }
    }
}

/// The guessed entries first, then also those that constraints tie to others, then all that are open.
fn choices(
    layout: Layout,
    rows: &[Row],
    conditions: &[Condition],
    guessed: Vec<usize>,
    open: Vec<usize>,
) -> Vec<Vec<usize>> {
    if guessed.is_empty() {
        return vec![open];
    }
    let mut follows = vec![false; layout.state().len()];
    guessed.iter().for_each(|&entry| follows[entry] = true);
    for condition in conditions {
        if let Condition::Row(level, row) = *condition {
            let tied = rows[row].tied.iter().filter(|&entry| layout.level(level).contains(entry));
            tied.for_each(|&entry| follows[entry] = true);
        }
    }
    let mut choices = vec![guessed, open.iter().copied().filter(|&entry| follows[entry]).collect(), open];
    choices.dedup();
    choices
}
