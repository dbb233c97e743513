//! At which times a scene shows its motion. Frames that lie too far apart would show another one.

use super::shapes::skeleton;
use super::{FINER, phase};
use crate::trace::even_times;
use lagrangian::text::{short, symbol};
use lagrangian::{Error, Figure, Model, State, System};
use std::ops::RangeInclusive;

const PROBES: u32 = 60;
/// While a point crosses the whole picture.
const FRAMES_PER_CROSSING: f64 = 10.0;

pub struct Timing {
    /// Even ones, of which every [`FINER`]-th is a frame's.
    pub times: Vec<f64>,
    /// Says so if they end before the motion does.
    pub remark: Option<String>,
}

/// How often in a unit of time the quickest point would cross the picture, in the quicker parts of the motion. The states
/// come in close pairs.
fn pace(states: &[State]) -> f64 {
    let (drawn, is_phase) = (|state: &State| Figure::at(state).shapes, Figure::at(&states[0]).shapes.is_empty());
    let coordinate = phase(states);
    let place = |state: &State| match is_phase {
        true => vec![[state.q()[coordinate], 0.0, 0.0]],
        false => drawn(state).iter().flat_map(skeleton).flatten().collect(),
    };
    let places: Vec<_> = states.iter().map(place).collect();
    let span = |axis: usize| {
        let values = || places.iter().flatten().map(|point| point[axis]);
        values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min)
    };
    let size = span(0).max(span(1)).max(span(2));
    let speed = |k: usize| {
        let moves = places[k].as_flattened().iter().zip(places[k + 1].as_flattened()).map(|(a, b)| (a - b).abs());
        moves.fold(0.0, f64::max) / (states[k + 1].time() - states[k].time())
    };
    let mut paces: Vec<f64> =
        (0..states.len()).step_by(2).map(|k| speed(k) / size).filter(|pace| pace.is_finite()).collect();
    paces.sort_by(f64::total_cmp);
    paces.get(paces.len() * 9 / 10).copied().unwrap_or(0.0)
}

impl Timing {
    /// With as few of these `frames` as show the motion truly. If the most do not, they show only its beginning.
    pub fn of(
        model: &Model,
        [start, end]: [f64; 2],
        frames: RangeInclusive<usize>,
        states_at: impl FnOnce(&[f64]) -> Result<Vec<State>, Error>,
    ) -> Result<Timing, Error> {
        if end < start {
            return Err(Error::input("an animation goes forward in time, but this run ends before its start"));
        }
        // Uneven, so that no period fits between all of them.
        let shares = (0..PROBES).map(|k| (f64::from(k) + 0.5 + 0.4 * f64::from(k * k).sin()) / f64::from(PROBES));
        let probes: Vec<f64> =
            shares.flat_map(|share| [share, share + 1e-7]).map(|share| start + share * (end - start)).collect();
        let needed = FRAMES_PER_CROSSING * pace(&states_at(&probes)?) * (end - start);
        let count = (needed as usize).clamp(*frames.start(), *frames.end());
        // A little less will do, before the rest is given up.
        let shown = if needed > 2.0 * count as f64 { start + (end - start) * count as f64 / needed } else { end };
        let remark = (shown < end).then(|| {
            let (t, [shown, end]) = (symbol(&model.independent()), [shown, end].map(|time| short(time, 4)));
            format!(
                "the scene ends at {t} = {shown}, as its frames could not follow so quick a motion until {t} = {end}"
            )
        });
        Ok(Timing { times: even_times([start, shown], count * FINER + 1).collect(), remark })
    }
}
