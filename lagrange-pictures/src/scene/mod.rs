//! A model's drawings as lines on a plane, for the GIF and the page alike. Units are pixels, with y downwards.
//! `view` projects the model's space into the picture, and `shapes` draws each shape there. `timing` chooses the frames.

mod geometry;
mod shapes;
mod timing;
mod view;

pub use geometry::Point;
pub use shapes::{Line, Role};
pub use timing::Timing;
pub use view::WIDTH;

use crate::curve::{Curve, Sample};
use geometry::{disc, length};
use lagrangian::text::{short, symbol, symbol_by};
use lagrangian::{Event, Figure, Model, Shape, State, System};
use view::{Aspect, Fit, MARGIN, View};

/// States for each frame: a trail needs more of them than the eye does.
pub const FINER: usize = 3;
const LONGEST_ARROW: f64 = MARGIN - 2.0;
const HOW_TO_DRAW: &str = "This model has no scene, so this is its phase portrait. Add one with lines such as `draw mass([x, y])` and `draw rod([0, 0], [x, y])`.";

/// Whether the constraints' forces on the bodies are drawn as arrows.
#[derive(Clone, Copy, PartialEq)]
pub enum Forces {
    Shown,
    Hidden,
}

pub struct Scene {
    pub height: f64,
    pub start: f64,
    pub end: f64,
    /// The lines that never move.
    pub still: Vec<Line>,
    pub frames: Vec<Vec<Line>>,
    /// For each trail, its point at every state.
    pub trails: Vec<Vec<Point>>,
    /// The axes' names, for a phase portrait.
    pub labels: Option<[String; 2]>,
}

/// The coordinate whose phase portrait stands for a scene: the first that moves by more than errors would.
fn phase(states: &[State]) -> usize {
    let largest = states.iter().flat_map(State::v).fold(0.0f64, |most, speed| most.max(speed.abs()));
    (0..states[0].q().len()).find(|&k| states.iter().any(|state| state.v()[k].abs() > 1e-6 * largest)).unwrap_or(0)
}

/// The seconds in which a motion from one time to the other is shown.
pub fn playing_time([start, end]: [f64; 2]) -> f64 {
    (end - start).clamp(3.0, 20.0)
}

impl Scene {
    /// The states are those of a [`Timing`]. A ring stays where the bodies were at each of the `events`.
    pub fn new(model: &Model, states: &[State], events: &[Event], forces: Forces) -> Scene {
        let [start, end] = [&states[0], &states[states.len() - 1]].map(State::time);
        let sample = |(k, state): (usize, &State)| {
            if forces == Forces::Shown && k % FINER == 0 { Figure::with_forces(state) } else { Figure::at(state) }
        };
        let samples: Vec<Figure> = states.iter().enumerate().map(sample).collect();
        if samples[0].shapes.is_empty() {
            return Scene::phase_portrait(model, states, [start, end]);
        }
        let view = View::of(&samples);
        let all_forces = samples.iter().flat_map(|sample| &sample.forces);
        let strongest = all_forces.map(|force| length(force.vector)).fold(0.0, f64::max);
        // A force that is the rounding of the multipliers gets no arrow.
        let multipliers = states.iter().step_by(FINER).filter(|_| strongest > 0.0).flat_map(State::multipliers);
        let strongest = multipliers.fold(strongest, |most, own| most.max(1e-6 * own.abs()));
        let mut frames: Vec<_> = samples.iter().step_by(FINER).map(|figure| frame(figure, &view, strongest)).collect();
        let mut still = take_still(&mut frames);
        for shape in
            events.iter().filter(|event| event.time() <= end).flat_map(|event| Figure::at(event.state()).shapes)
        {
            if let Shape::Mass(point) | Shape::Box(point) = shape {
                let ring = disc(view.place(point), 5.0);
                still.push(Role::Spring.line([&ring[..], &ring[..1]].concat()));
            }
        }
        Scene { height: view.height(), start, end, still, frames, trails: trails(&samples, &view), labels: None }
    }

    fn phase_portrait(model: &Model, states: &[State], [start, end]: [f64; 2]) -> Scene {
        let (k, mut curve) = (phase(states), Curve::default());
        curve.samples =
            states.iter().map(|state| Sample { time: state.time(), x: state.q()[k], y: state.v()[k] }).collect();
        for axis in [0, 1] {
            let [low, high] = curve.bounds(axis);
            if high - low < 1e-7 * high.abs() {
                curve.flatten(axis);
            }
        }
        let phases = curve.samples.iter().map(|sample| [sample.x, sample.y]);
        let fit = Fit::around(phases.clone(), Aspect::Stretched);
        let path: Vec<Point> = phases.map(|phase| fit.place(phase)).collect();
        let axes = vec![[28.0, 28.0], [28.0, fit.height - 28.0], [WIDTH - 28.0, fit.height - 28.0]];
        let name = &model.coordinates()[k];
        let label = |text: String, axis: usize| match curve.bounds(axis).map(|end| short(end, 3).replace('-', "−")) {
            [low, high] if low == high => format!("{text} ≈ {low}"),
            [low, high] => format!("{text} from {low} to {high}"),
        };
        Scene {
            height: fit.height,
            start,
            end,
            still: vec![Role::Rod.line(axes), Role::Guide.line(path.clone())],
            frames: path.iter().step_by(FINER).map(|&point| vec![Role::Body.line(disc(point, 7.0))]).collect(),
            trails: vec![path],
            labels: Some([label(symbol(name), 0), label(symbol_by(&format!("dot({name})"), &model.independent()), 1)]),
        }
    }

    /// What a reader must be told to understand it.
    pub fn note(&self) -> Option<&'static str> {
        if self.labels.is_some() {
            return Some(HOW_TO_DRAW);
        }
        let has_arrows = self.frames.iter().flatten().any(|line| line.role == Role::Force);
        has_arrows.then_some("Green arrows are the constraints' forces.")
    }
}

/// `strongest` is the force that gets the longest arrow.
fn frame(figure: &Figure, view: &View, strongest: f64) -> Vec<Line> {
    let arrows = figure.forces.iter().filter_map(|force| {
        let change = view.direction(force.vector).map(|part| part * LONGEST_ARROW / strongest);
        shapes::arrow(view.place(force.point), change)
    });
    let mut lines: Vec<Line> =
        figure.shapes.iter().flat_map(|shape| shapes::lines(shape, view)).chain(arrows).collect();
    lines.retain(|line| line.points.as_flattened().iter().all(|value| value.is_finite()));
    lines.sort_by_key(|line| line.role);
    lines
}

/// Takes out what all frames share, but for what must stay on top.
fn take_still(frames: &mut [Vec<Line>]) -> Vec<Line> {
    let is_still = |line: &&Line| line.role < Role::Body && frames.iter().all(|frame| frame.contains(line));
    let still: Vec<Line> = frames[0].iter().filter(is_still).cloned().collect();
    for frame in frames {
        frame.retain(|line| !still.contains(line));
    }
    still
}

fn trails(samples: &[Figure], view: &View) -> Vec<Vec<Point>> {
    let tip = |shape: Shape| if let Shape::Trail(point) = shape { Some(view.place(point)) } else { None };
    let trail = |k: usize| samples.iter().map(|sample| tip(sample.shapes[k])).collect();
    (0..samples[0].shapes.len()).filter_map(trail).collect()
}
