//! Finds the mode that fits a state: which contacts push, which frictions and kinks stick, and which way the others slip.

use super::decided::Decided;
use super::friction::{bounds, negative_bound, weak_holding};
use super::kinks::saddle_with_kinks;
use super::laws::{Bound, Choice, Friction, Law, Problem, length, pair, unit};
use super::{Contacts, explained};
use crate::dynamics::{Dynamics, Grip};
use crate::fault::Result;
use crate::scale::{MET, Scale};

/// The share of its bound that a strained friction leaves unused. It stands for the next instant, when the load is larger.
const STRAIN: f64 = 1e-9;

/// What is to be decided, and what has just happened.
#[derive(Clone, Default)]
pub struct Occasion {
    /// The one-sided rows that may be held.
    pub contacts: Vec<usize>,
    /// The frictions whose slip has come to 0, and those whose force has come to its bound.
    pub stopped: Vec<usize>,
    pub strained: Vec<usize>,
    /// The kinks that the state lies on, beside the stuck ones, and the stuck ones whose sign has come to ±1.
    pub kinks: Vec<usize>,
    pub strained_kinks: Vec<usize>,
    /// Where several modes fit the state, and some only for that instant, the state this much later decides.
    pub ahead: f64,
    /// A time that is too short to matter.
    pub moment: f64,
}

/// For a state that no motion has led to.
pub fn settle_anew(dynamics: &mut Dynamics, scale: &Scale) -> Result<()> {
    dynamics.let_go();
    if dynamics.one_sided().is_empty() && dynamics.layout().frictions == 0 {
        return Ok(());
    }
    let contacts = Contacts::new(dynamics, scale).resting(dynamics);
    settle(dynamics, scale, &Occasion { contacts, ..Occasion::default() })
}

/// After a fault, the mode is as it was.
pub fn settle(dynamics: &mut Dynamics, scale: &Scale, occasion: &Occasion) -> Result<()> {
    let before = dynamics.mode().clone();
    let (time, state, open) =
        (dynamics.frame().time(), dynamics.frame().state().to_vec(), at_rest(dynamics, scale, occasion));
    if occasion.ahead > 0.0 {
        dynamics.accelerate();
        let later = state.iter().zip(dynamics.frame().state_rates()).map(|(value, rate)| value + rate * occasion.ahead);
        dynamics.place(time + occasion.ahead, &later.collect::<Vec<f64>>());
    }
    let slips = frictions(dynamics, scale, occasion, &open);
    let decided = decide(dynamics, occasion, slips);
    dynamics.place(time, &state);
    decided.inspect_err(|_| dynamics.set_mode(&before))
}

/// What a friction brings to the problem, beside its law.
pub(super) struct Slip {
    /// The bound once it has broken loose, and that before.
    pub bounds: [Bound; 2],
    pub seed: [f64; 2],
    pub rate: [f64; 2],
    pub stopping_speed: f64,
}

/// Whether each friction's slip is 0. On a line, one that a projection has carried past 0 just goes on the other way.
fn at_rest(dynamics: &mut Dynamics, scale: &Scale, occasion: &Occasion) -> Vec<bool> {
    let Some(contacts) = (dynamics.layout().frictions > 0).then(|| Contacts::new(dynamics, scale)) else {
        return Vec::new();
    };
    let rests = |k: usize| {
        let (speed, limit) = (length(contacts.slip(dynamics, k)), contacts.stopping_speed(dynamics, k));
        let is_in_plane = dynamics.description().frictions[k].components == 2;
        let has_stopped = occasion.stopped.contains(&k) && is_in_plane;
        dynamics.grip(k) == Grip::Stuck || has_stopped || speed <= limit
    };
    (0..dynamics.layout().frictions).map(rests).collect()
}

fn frictions(dynamics: &mut Dynamics, scale: &Scale, occasion: &Occasion, open: &[bool]) -> (Vec<Slip>, Vec<Law>) {
    if dynamics.layout().frictions == 0 {
        return Default::default();
    }
    let (contacts, all) = (Contacts::new(dynamics, scale), bounds(dynamics));
    let each = all.into_iter().enumerate().map(|(k, bounds)| {
        let (rows, slip) = (dynamics.description().frictions[k].rows(), contacts.slip(dynamics, k));
        let stopping_speed = contacts.stopping_speed(dynamics, k);
        let is_open = open[k];
        let (seed, rate) =
            (pair(rows.clone(), |row| dynamics.mode().side(row)), pair(rows.clone(), |row| contacts.gaps.rate(row)));
        let is_strained = occasion.strained.contains(&k);
        let law = Friction {
            rows,
            bound: bounds[usize::from(is_open)].clone(),
            direction: (!is_open).then(|| unit(slip)),
            reserve: if is_open && is_strained { STRAIN } else { 0.0 },
            is_strained,
        };
        (Slip { bounds, seed, rate, stopping_speed }, Law::Friction(law))
    });
    each.unzip()
}

fn decide(dynamics: &mut Dynamics, occasion: &Occasion, (slips, mut laws): (Vec<Slip>, Vec<Law>)) -> Result<()> {
    (0..slips.len()).for_each(|k| dynamics.set_slip(k, None));
    let mut lying = [dynamics.mode().holding_kinks(), occasion.kinks.clone()].concat();
    lying.sort_unstable();
    lying.dedup();
    let (saddle, kinks) = saddle_with_kinks(dynamics, &lying);
    for (kink, law) in &kinks {
        let is_strained = occasion.strained_kinks.contains(kink);
        laws.push(Law::Friction(Friction {
            is_strained,
            reserve: if is_strained { STRAIN } else { 0.0 },
            ..law.clone()
        }));
    }
    let (description, units) = (dynamics.description(), dynamics.mode().units().to_vec());
    let columns = if description.is_coupled { saddle.matrix.by_columns() } else { Vec::new() };
    let is_coupled = |row: usize| {
        let is_in_bound = slips.iter().flat_map(|slip| &slip.bounds[0].factors).any(|factor| factor.0 == row);
        let differs = |column: &Vec<(usize, f64)>| {
            !column.iter().map(|&(i, entry)| (i, -entry)).eq(saddle.row(row).iter().copied())
        };
        is_in_bound || columns.get(saddle.n + row).is_some_and(differs)
    };
    laws.extend(occasion.contacts.iter().map(|&row| Law::Contact { row, is_coupled: is_coupled(row) }));
    laws.extend(description.signed_rows.iter().map(|&row| Law::Signed { row }));
    let mut problem = Problem::new(&saddle, &units, dynamics.two_sided(), laws);

    // What the larger bound cannot hold has only the smaller one.
    let mut is_loose = vec![false; slips.len()];
    let (solution, stuck) = loop {
        let solution = problem.solve().map_err(|failure| explained(dynamics, &problem.laws, failure))?;
        let sticks = |k: usize| {
            let own = problem.friction(k);
            own.direction.is_none() && problem.is_still(own.rows.clone(), &solution)
        };
        let stuck: Vec<bool> = (0..slips.len()).map(sticks).collect();
        let differ = |k: usize| {
            slips[k].bounds[0].at(problem.multipliers(&solution))
                != slips[k].bounds[1].at(problem.multipliers(&solution))
        };
        let breaks = |&k: &usize| !stuck[k] && !is_loose[k] && problem.friction(k).direction.is_none() && differ(k);
        let breaking: Vec<usize> = (0..slips.len()).filter(breaks).collect();
        if breaking.is_empty() {
            break (solution, stuck);
        }
        for k in breaking {
            (is_loose[k], problem.friction_mut(k).bound) = (true, slips[k].bounds[0].clone());
        }
    };
    let forces = problem.multipliers(&solution);
    for (k, Slip { bounds, .. }) in slips.iter().enumerate() {
        let ([bound, holding], leeway) =
            (bounds.each_ref().map(|own| own.at(forces)), problem.leeway(problem.friction(k).rows.clone(), &solution));
        if !(bound >= -100.0 * leeway) {
            return Err(negative_bound(dynamics, k));
        } else if !(holding >= bound * (1.0 - MET) - 100.0 * leeway) {
            return Err(weak_holding(dynamics, k));
        }
    }
    for (law, &choice) in problem.laws.iter().zip(&solution.trial.choices) {
        if let Law::Signed { row } = *law {
            dynamics.set_side(row, if choice == Choice::Backward { -1.0 } else { 1.0 });
        }
    }
    let (pinned, moment) = (vec![false; slips.len()], occasion.moment.max(10.0 * occasion.ahead));
    let mut contacts = occasion.contacts.clone();
    contacts.retain(|&row| problem.motion(row, &solution) <= problem.slack(row, &solution));
    let decided = Decided { saddle: &saddle, problem, solution, slips, kinks, contacts, stuck, pinned, moment };
    decided.put_into_force(dynamics, occasion.ahead > 0.0);
    Ok(())
}
