//! A model's drawings as lines on a plane, for the GIF and the page alike. Units are pixels, with y downwards.
//! `view` projects the model's space into the picture, and `shapes` draws each shape there.

mod geometry;
mod shapes;
mod view;

pub use geometry::Point;
pub use shapes::{Line, Role};
pub use view::WIDTH;

use geometry::{disc, length};
use lagrangian::text::{symbol, symbol_by};
use lagrangian::{Figure, Model, Shape, State, System};
use view::{Aspect, Fit, MARGIN, View};

/// States for each frame: a trail needs more of them than the eye does.
pub const FINER: usize = 3;
const LONGEST_ARROW: f64 = MARGIN - 2.0;
const HOW_TO_DRAW: &str = "This model has no scene, so this is its phase portrait. Add one with lines such as `draw mass([x, y])` and `draw rod([0, 0], [x, y])`.";

/// Whether the constraints' forces on the bodies are drawn as arrows.
#[derive(Clone, Copy, PartialEq)]
pub enum Forces {
    Shown,
    #[cfg(feature = "raster")]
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

/// How many states make a scene whose first frame is followed by this many.
pub fn states_for(frames: usize) -> usize {
    frames * FINER + 1
}

/// The seconds in which a motion from one time to the other is shown. The page's script has the same rule.
pub fn playing_time([start, end]: [f64; 2]) -> f64 {
    (end - start).clamp(3.0, 20.0)
}

impl Scene {
    /// The states are those at even times from `start` to `end`. Every [`FINER`]-th is a frame.
    pub fn new(model: &Model, states: &[State], [start, end]: [f64; 2], forces: Forces) -> Scene {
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
        let mut frames: Vec<_> = samples.iter().step_by(FINER).map(|figure| frame(figure, &view, strongest)).collect();
        let still = take_still(&mut frames);
        Scene { height: view.height(), start, end, still, frames, trails: trails(&samples, &view), labels: None }
    }

    fn phase_portrait(model: &Model, states: &[State], [start, end]: [f64; 2]) -> Scene {
        let phases = states.iter().map(|state| [state.q()[0], state.v()[0]]);
        let fit = Fit::around(phases.clone(), Aspect::Stretched);
        let path: Vec<Point> = phases.map(|phase| fit.place(phase)).collect();
        let axes = vec![[28.0, 28.0], [28.0, fit.height - 28.0], [WIDTH - 28.0, fit.height - 28.0]];
        let name = &model.coordinates()[0];
        Scene {
            height: fit.height,
            start,
            end,
            still: vec![Role::Rod.line(axes), Role::Guide.line(path.clone())],
            frames: path.iter().step_by(FINER).map(|&point| vec![Role::Body.line(disc(point, 7.0))]).collect(),
            trails: vec![path],
            labels: Some([symbol(name), symbol_by(&format!("dot({name})"), &model.independent())]),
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
