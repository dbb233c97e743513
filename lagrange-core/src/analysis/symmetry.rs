//! Whether the equations stay the same when the time or a coordinate is shifted. They are compared at scattered states, as
//! a formula may have a variable that cancels.

use crate::dynamics::Dynamics;
use crate::fault::{Fault, Result};
use crate::scale::{LOST_DIGITS, MET};
use lagrange_tape::{Interval, Quantity, Random};

const SAMPLES: u64 = 16;

/// Whether any formula that the motion follows has the time in it.
pub fn is_driven(dynamics: &Dynamics) -> bool {
    let (program, layout) = (dynamics.instance().program(), dynamics.layout());
    let tapes = ACTING.map(|quantity| &program.tape(quantity).body);
    let guards = acting_guards(dynamics).into_iter().map(|guard| &program.slice(guard).code);
    tapes.into_iter().chain(guards).any(|code| code.inputs().any(|entry| entry == layout.time()))
}

const ACTING: [Quantity; 5] =
    [Quantity::Residual, Quantity::Rates, Quantity::Constraints, Quantity::Friction, Quantity::Actions];

/// Those of the events that set values, and of the kinks whose side the equations read.
fn acting_guards(dynamics: &Dynamics) -> Vec<usize> {
    let (events, layout, program) = (&dynamics.description().events, dynamics.layout(), dynamics.instance().program());
    let mut guards: Vec<usize> = (0..events.len()).filter(|&event| !events[event].actions.is_empty()).collect();
    let mut is_read = vec![false; layout.size()];
    ACTING.iter().flat_map(|&quantity| program.tape(quantity).body.inputs()).for_each(|entry| is_read[entry] = true);
    let mut open: Vec<usize> = (0..layout.kinks).collect();
    for next in 0.. {
        let counts = |kink: &mut usize| match kink.checked_sub(layout.first_stair()) {
            Some(stair) => is_read[layout.piece(stair)].contains(&true),
            None => is_read[layout.signs().start + *kink],
        };
        guards.extend(open.extract_if(.., counts).map(|kink| events.len() + kink));
        let Some(&guard) = guards.get(next) else { break };
        program.slice(guard).inputs.iter().for_each(|&entry| is_read[entry] = true);
    }
    guards
}

/// The frame's own state first, and then others about it, at times up to `span` later.
fn scattered<'a>(dynamics: &Dynamics<'a>, span: f64) -> impl Iterator<Item = Dynamics<'a>> {
    (0..SAMPLES).map(move |seed| {
        let (mut other, mut random, layout) = (dynamics.clone(), Random::new(seed), dynamics.layout());
        let reach = [0.0, 0.01, 0.3, 1.0][if seed == 0 { 0 } else { 1 + seed as usize % 3 }];
        for entry in layout.state().chain(layout.unknowns()) {
            let value = &mut other.frame_mut()[entry];
            *value += reach * random.between(-1.0, 1.0) * if *value == 0.0 { 1.0 } else { value.abs() };
        }
        other.frame_mut()[layout.time()] += span * random.between(0.0, 1.0);
        other.settle_kinks();
        other
    })
}

/// Whether the equations are the same with this entry of the frame shifted by so much.
pub fn repeats(dynamics: &Dynamics, entry: usize, shift: f64) -> bool {
    let (is_time, guards) = (entry == dynamics.layout().time(), acting_guards(dynamics));
    let bounds = |at: &mut Dynamics| {
        let mut frame = at.frame().map(Interval::point);
        frame[entry] = Interval::around(frame[entry].low, LOST_DIGITS * (frame[entry].low.abs() + shift.abs()));
        let all = at.bounds(Quantity::Guards).call(&frame);
        let mut values: Vec<Interval> = guards.iter().map(|&guard| all[guard]).collect();
        // What an event sets may go with a coordinate's shift.
        for quantity in ACTING.into_iter().filter(|&quantity| is_time || quantity != Quantity::Actions) {
            values.extend(at.bounds(quantity).call(&frame));
        }
        values
    };
    scattered(dynamics, if is_time { shift } else { 1.0 }).all(|mut at| {
        let before = bounds(&mut at);
        at.frame_mut()[entry] += shift;
        at.settle_kinks();
        let differ =
            |(a, b): (&Interval, Interval)| a.low > b.high || b.low > a.high || a.is_undefined() != b.is_undefined();
        !before.iter().zip(bounds(&mut at)).any(differ)
    })
}

/// Refuses a coordinate whose momentum is not kept.
pub fn check_cyclic(dynamics: &Dynamics, coordinate: usize) -> Result<()> {
    let (description, layout) = (dynamics.description(), dynamics.layout());
    let refuse =
        |cause: &str| Err(Fault::input(format!("`{}` is not cyclic: {cause}", description.coordinates[coordinate])));
    if !dynamics.carried().is_empty() {
        return Err(Fault::input("a steady motion needs a Hamiltonian that is quadratic in the momenta"));
    }
    let size = 1.0 + dynamics.frame()[coordinate].abs();
    if ![0.37, -1.9].into_iter().all(|shift| repeats(dynamics, coordinate, shift * size)) {
        return refuse("the equations depend on it");
    }
    for mut at in scattered(dynamics, 1.0) {
        let gradients = at.gradients();
        if gradients.row_iter().any(|row| row[coordinate].abs() > MET * row.amax()) {
            return refuse("a constraint or a friction acts on it");
        }
        let frame = at.frame().map(Interval::point);
        let change = at.bounds(Quantity::Momenta).call(&frame)[layout.n + coordinate];
        if !change.is_undefined() && !change.contains(0.0) {
            return refuse("a force changes its momentum");
        }
    }
    Ok(())
}
