//! A model's drawings as marks on a plane, for the GIF and the page alike. Units are pixels, with y downwards.

use lagrange_tape::{Description, Shape};
use lagrangian::State;
use std::f64::consts::TAU;

/// States for each frame: a trail needs more of them than the eye does.
pub const FINER: usize = 3;
pub const WIDTH: f64 = 560.0;
const MARGIN: f64 = 44.0;
const LONGEST_ARROW: f64 = MARGIN - 2.0;

type Space = [f64; 3];
pub type Point = [f64; 2];

/// What a mark is, which decides its colour and weight. Later ones are drawn on top.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Role {
    /// Filled faintly.
    Surface,
    Guide,
    Rod,
    Spring,
    /// Filled.
    Body,
    Force,
}

#[derive(Clone, PartialEq)]
pub struct Mark {
    pub role: Role,
    pub points: Vec<Point>,
}

pub struct Scene {
    pub height: f64,
    /// The marks that never move.
    pub still: Vec<Mark>,
    pub frames: Vec<Vec<Mark>>,
    /// For each trail, its point at every state.
    pub trails: Vec<Vec<Point>>,
    /// The axes' names, for a phase portrait.
    pub labels: Option<[String; 2]>,
}

fn mix<const N: usize>(a: [f64; N], share: f64, b: [f64; N]) -> [f64; N] {
    std::array::from_fn(|i| a[i] + share * b[i])
}

/// Seen from above and to the side, with z upwards. The third value is the nearness to the eye.
fn seen([x, y, z]: Space, spatial: bool) -> Space {
    let (across, towards) = (0.88 * x + 0.475 * y, 0.475 * x - 0.88 * y);
    if spatial { [across, 0.925 * z - 0.38 * towards, 0.925 * towards + 0.38 * z] } else { [x, y, 0.0] }
}

fn ring(centre: Space, axis: Space, radius: f64) -> Vec<Space> {
    let cross = |a: Space, b: Space| [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
    let unit = |a: Space| a.map(|part| part / a[0].hypot(a[1]).hypot(a[2]));
    let u = unit(cross(
        axis,
        if axis[1].abs() > axis[0].abs() + axis[2].abs() { [1.0, 0.0, 0.0] } else { [0.0, 1.0, 0.0] },
    ));
    let v = unit(cross(axis, u));
    (0..=64)
        .map(|k| (TAU * f64::from(k) / 64.0).sin_cos())
        .map(|(sine, cosine)| mix(mix(centre, radius * cosine, u), radius * sine, v))
        .collect()
}

fn disc([x, y]: Point, radius: f64) -> Vec<Point> {
    (0..20)
        .map(|k| (TAU * f64::from(k) / 20.0).sin_cos())
        .map(|(sine, cosine)| [x + radius * cosine, y + radius * sine])
        .collect()
}

/// Andrew's monotone chain.
fn outline(mut points: Vec<Point>) -> Vec<Point> {
    points.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    let half = |points: &mut dyn Iterator<Item = &Point>| {
        points.fold(Vec::<Point>::new(), |mut chain, &c| {
            while matches!(chain[..], [.., a, b] if (b[0] - a[0]) * (c[1] - a[1]) <= (b[1] - a[1]) * (c[0] - a[0])) {
                chain.pop();
            }
            chain.push(c);
            chain
        })
    };
    [half(&mut points.iter()), half(&mut points.iter().rev())].concat()
}

/// The lines in space that give a shape its extent.
fn skeleton(shape: Shape, values: &[f64]) -> Vec<Vec<Space>> {
    let point = |k: usize| [values[3 * k], values[3 * k + 1], values[3 * k + 2]];
    match shape {
        Shape::Mass | Shape::Box | Shape::Trail => vec![vec![point(0)]],
        Shape::Rod | Shape::Spring | Shape::Floor => vec![vec![point(0), point(1)]],
        Shape::Circle | Shape::Pulley => vec![ring(point(0), [0.0, 0.0, 1.0], values[3]), vec![point(0)]],
        Shape::Cone | Shape::Cylinder => {
            let axis = mix(point(1), -1.0, point(0));
            [0.0, 1.0, 1.0 / 3.0, 2.0 / 3.0]
                .map(|share| {
                    ring(mix(point(0), share, axis), axis, values[6] * if shape == Shape::Cone { share } else { 1.0 })
                })
                .into()
        }
    }
}

/// The marks of a shape whose skeleton has been projected. `size` is that of a mass.
fn marks(shape: Shape, lines: Vec<Vec<Point>>, size: f64) -> Vec<Mark> {
    let (mark, a, b) =
        (|role: Role, points: Vec<Point>| Mark { role, points }, lines[0][0], lines[0][lines[0].len() - 1]);
    let (along, length) = (mix(b, -1.0, a), (b[0] - a[0]).hypot(b[1] - a[1]).max(1e-9));
    let beside = |share: f64, offset: f64| mix(mix(a, share, along), offset / length, [-along[1], along[0]]);
    match shape {
        Shape::Trail => Vec::new(),
        Shape::Mass => vec![mark(Role::Body, disc(a, size))],
        Shape::Box => vec![mark(
            Role::Body,
            [[-1.6, -1.1], [1.6, -1.1], [1.6, 1.1], [-1.6, 1.1]].map(|corner| mix(a, size, corner)).into(),
        )],
        Shape::Rod => vec![mark(Role::Rod, vec![a, b])],
        Shape::Spring => {
            let coil = (0..=80)
                .map(|k| f64::from(k) / 80.0)
                .map(|s| beside(0.14 + 0.68 * s + 0.02 * (1.0 - (8.0 * TAU * s).cos()), 9.0 * (8.0 * TAU * s).sin()));
            vec![mark(Role::Spring, [a].into_iter().chain(coil).chain([b]).collect())]
        }
        Shape::Floor => {
            let hatches = (0..=(length / 14.0).min(100.0) as u32).map(|k| 14.0 * f64::from(k) / length);
            hatches
                .map(|share| mark(Role::Guide, vec![beside(share, 0.0), beside(share - 8.0 / length, 8.0)]))
                .chain([mark(Role::Guide, vec![a, b])])
                .collect()
        }
        Shape::Circle => vec![mark(Role::Guide, lines[0].clone())],
        Shape::Pulley => vec![
            mark(Role::Surface, lines[0].clone()),
            mark(Role::Rod, lines[0].clone()),
            mark(Role::Rod, disc(lines[1][0], 2.0)),
        ],
        Shape::Cone | Shape::Cylinder => {
            let hull = outline(lines.concat());
            [mark(Role::Surface, hull.clone()), mark(Role::Guide, hull)]
                .into_iter()
                .chain(lines.into_iter().map(|line| mark(Role::Guide, line)))
                .collect()
        }
    }
}

/// Maps the points' bounding box into the picture. Gives the map and the picture's height.
fn fitted(points: impl Iterator<Item = Point>, keeps_shape: bool) -> (impl Fn(Point) -> Point, f64) {
    let (low, high) = points
        .filter(|point| (point[0] + point[1]).is_finite())
        .fold(([f64::MAX; 2], [f64::MIN; 2]), |(low, high), point| {
            ([0, 1].map(|i| low[i].min(point[i])), [0, 1].map(|i| high[i].max(point[i])))
        });
    let spans = [0, 1].map(|i| (high[i] - low[i]).max(1e-100));
    let room = [WIDTH - 2.0 * MARGIN, 0.8 * WIDTH - 2.0 * MARGIN];
    let scales = [0, 1].map(|i| room[i] / spans[i]);
    let scales = if keeps_shape { [scales[0].min(scales[1]); 2] } else { scales };
    let height = (spans[1] * scales[1] + 2.0 * MARGIN).max(0.35 * WIDTH).round();
    (
        move |[x, y]: Point| {
            [
                WIDTH / 2.0 + (x - (low[0] + high[0]) / 2.0) * scales[0],
                height / 2.0 - (y - (low[1] + high[1]) / 2.0) * scales[1],
            ]
        },
        height,
    )
}

fn arrow(from: Point, change: Point) -> Option<Mark> {
    let (tip, length) = (mix(from, 1.0, change), change[0].hypot(change[1]));
    let barb = |side: f64| mix(mix(tip, -7.0 / length, change), 3.5 * side / length, [-change[1], change[0]]);
    (length > 4.0).then(|| Mark { role: Role::Force, points: vec![from, tip, barb(1.0), tip, barb(-1.0)] })
}

impl Scene {
    /// Every [`FINER`]-th state is a frame. With `forces`, the constraints' forces on the bodies are arrows.
    pub fn new(description: &Description, states: &[State], forces: bool) -> Scene {
        let drawings = &description.drawings;
        if drawings.is_empty() {
            return Scene::phase_portrait(description, states);
        }
        let spatial = drawings.iter().any(|drawing| drawing.spatial);
        let offsets: Vec<usize> =
            drawings.iter().scan(0, |next, drawing| Some(std::mem::replace(next, *next + drawing.values))).collect();
        let bodies: Vec<usize> = drawings
            .iter()
            .zip(&offsets)
            .filter(|entry| forces && matches!(entry.0.shape, Shape::Mass | Shape::Box))
            .map(|entry| *entry.1)
            .collect();
        let samples: Vec<(Vec<f64>, Vec<Space>)> = states
            .iter()
            .enumerate()
            .map(|(k, state)| lagrangian::__private::scene(state, if k % FINER == 0 { &bodies } else { &[] }))
            .collect();
        let skeletons = |values: &[f64]| {
            drawings
                .iter()
                .zip(&offsets)
                .map(|(drawing, &at)| skeleton(drawing.shape, &values[at..]))
                .collect::<Vec<_>>()
        };
        let all: Vec<Space> = samples.iter().flat_map(|sample| skeletons(&sample.0).concat().concat()).collect();
        let ground = all.iter().map(|point| point[2]).fold(f64::MAX, f64::min);
        let flat = |point: Space| [seen(point, spatial)[0], seen(point, spatial)[1]];
        let has_surface = drawings.iter().any(|drawing| matches!(drawing.shape, Shape::Cone | Shape::Cylinder));
        let shadow = |point: Space| (spatial && !has_surface).then_some([point[0], point[1], ground]);
        let (fit, height) =
            fitted(all.iter().flat_map(|&point| [Some(point), shadow(point)]).flatten().map(flat), true);
        let (place, scale) = (|point: Space| fit(flat(point)), fit([1.0, 0.0])[0] - fit([0.0, 0.0])[0]);
        let middle = all.iter().map(|&point| seen(point, spatial)[2]).sum::<f64>() / all.len() as f64;
        let strongest = samples
            .iter()
            .flat_map(|sample| &sample.1)
            .map(|force| force[0].hypot(force[1]).hypot(force[2]))
            .fold(0.0, f64::max);
        let frame = |(values, forces): &(Vec<f64>, Vec<Space>)| {
            let mut frame = Vec::new();
            for (drawing, lines) in drawings.iter().zip(skeletons(values)) {
                // What is nearer is larger, and a body in space stands over its shadow.
                let (first, is_body) = (lines[0][0], matches!(drawing.shape, Shape::Mass | Shape::Box));
                let size = 10.0 * (1.0 + (seen(first, spatial)[2] - middle) * scale / WIDTH).clamp(0.6, 1.5);
                if let Some(below) = shadow(first).filter(|_| is_body).map(place) {
                    frame.push(Mark {
                        role: Role::Surface,
                        points: disc(below, size)
                            .into_iter()
                            .map(|[x, y]| [x, below[1] + 0.38 * (y - below[1])])
                            .collect(),
                    });
                    frame.push(Mark { role: Role::Guide, points: vec![place(first), below] });
                }
                frame.extend(marks(
                    drawing.shape,
                    lines.into_iter().map(|line| line.into_iter().map(place).collect()).collect(),
                    size,
                ));
            }
            let pushes = bodies
                .iter()
                .zip(forces)
                .map(|(&at, &force)| (place([values[at], values[at + 1], values[at + 2]]), flat(force)));
            frame.extend(
                pushes.filter_map(|(from, [x, y])| arrow(from, [x, -y].map(|part| part * LONGEST_ARROW / strongest))),
            );
            frame.retain(|mark| mark.points.concat().iter().all(|value| value.is_finite()));
            frame.sort_by_key(|mark| mark.role as u8);
            frame
        };
        let mut frames: Vec<Vec<Mark>> = samples.iter().step_by(FINER).map(frame).collect();
        let still: Vec<Mark> = frames[0]
            .iter()
            .filter(|mark| mark.role < Role::Body && frames.iter().all(|frame| frame.contains(mark)))
            .cloned()
            .collect();
        frames.iter_mut().for_each(|frame| frame.retain(|mark| !still.contains(mark)));
        let trail = |&at: &usize| {
            samples.iter().map(|(values, _)| place([values[at], values[at + 1], values[at + 2]])).collect()
        };
        let trails = drawings
            .iter()
            .zip(&offsets)
            .filter(|entry| entry.0.shape == Shape::Trail)
            .map(|entry| trail(entry.1))
            .collect();
        Scene { height, still, frames, trails, labels: None }
    }

    fn phase_portrait(description: &Description, states: &[State]) -> Scene {
        let (fit, height) = fitted(states.iter().map(|state| [state.q()[0], state.v()[0]]), false);
        let path: Vec<Point> = states.iter().map(|state| fit([state.q()[0], state.v()[0]])).collect();
        let axes = vec![[28.0, 28.0], [28.0, height - 28.0], [WIDTH - 28.0, height - 28.0]];
        Scene {
            height,
            still: vec![Mark { role: Role::Rod, points: axes }, Mark { role: Role::Guide, points: path.clone() }],
            frames: path
                .iter()
                .step_by(FINER)
                .map(|&point| vec![Mark { role: Role::Body, points: disc(point, 7.0) }])
                .collect(),
            trails: vec![path],
            labels: Some([0, description.coordinates.len()].map(|entry| super::symbol(&description.state_name(entry)))),
        }
    }
}

pub const HOW_TO_DRAW: &str = "This model has no scene, so this is its phase portrait. Add one with lines such as `draw mass([x, y])` and `draw rod([0, 0], [x, y])`.";
