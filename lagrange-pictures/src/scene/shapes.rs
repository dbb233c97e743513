//! How each shape is drawn.

use super::geometry::{Point, Space, disc, mix, outline, ring};
use super::view::{FORESHORTENING, View};
use lagrangian::Shape;
use std::f64::consts::TAU;

/// What a line is, which decides its colour and weight. Later ones are drawn on top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
pub struct Line {
    pub role: Role,
    pub points: Vec<Point>,
}

impl Role {
    pub fn line(self, points: Vec<Point>) -> Line {
        Line { role: self, points }
    }
}

/// The lines in space that give a shape its extent.
pub fn skeleton(shape: &Shape) -> Vec<Vec<Space>> {
    match *shape {
        Shape::Mass(point) | Shape::Box(point) | Shape::Trail(point) => vec![vec![point]],
        Shape::Rod(a, b) | Shape::Spring(a, b) | Shape::Floor(a, b) => vec![vec![a, b]],
        Shape::Circle(centre, radius) | Shape::Pulley(centre, radius) => {
            vec![ring(centre, [0.0, 0.0, 1.0], radius), vec![centre]]
        }
        Shape::Cone(apex, centre, radius) => rings(apex, centre, |share| radius * share),
        Shape::Cylinder(a, b, radius) => rings(a, b, |_| radius),
        _ => Vec::new(),
    }
}

/// `radius` takes the share of the way from `a` to `b`.
fn rings(a: Space, b: Space, radius: impl Fn(f64) -> f64) -> Vec<Vec<Space>> {
    let axis = mix(b, -1.0, a);
    [0.0, 1.0, 1.0 / 3.0, 2.0 / 3.0].map(|share| ring(mix(a, share, axis), axis, radius(share))).into()
}

/// A trail has none, since it is no part of one state.
pub fn lines(shape: &Shape, view: &View) -> Vec<Line> {
    let placed = |line: Vec<Space>| line.into_iter().map(|point| view.place(point)).collect();
    let skeleton: Vec<Vec<Point>> = skeleton(shape).into_iter().map(placed).collect();
    match *shape {
        Shape::Mass(point) => body(point, view, disc),
        Shape::Box(point) => body(point, view, block),
        Shape::Rod(..) => vec![Role::Rod.line(skeleton.concat())],
        Shape::Spring(a, b) => vec![coil(view.place(a), view.place(b))],
        Shape::Floor(a, b) => hatched(view.place(a), view.place(b)),
        Shape::Circle(..) => vec![Role::Guide.line(skeleton[0].clone())],
        Shape::Pulley(centre, _) => vec![
            Role::Surface.line(skeleton[0].clone()),
            Role::Rod.line(skeleton[0].clone()),
            Role::Rod.line(disc(view.place(centre), 2.0)),
        ],
        Shape::Cone(..) | Shape::Cylinder(..) => {
            let hull = outline(skeleton.concat());
            let rings = skeleton.into_iter().map(|ring| Role::Guide.line(ring));
            [Role::Surface.line(hull.clone()), Role::Guide.line(hull)].into_iter().chain(rings).collect()
        }
        _ => Vec::new(),
    }
}

/// A body in space stands over its shadow.
fn body(point: Space, view: &View, form: fn(Point, f64) -> Vec<Point>) -> Vec<Line> {
    let centre = view.place(point);
    let size = view.size_at(point);
    let mut lines = vec![Role::Body.line(form(centre, size))];
    if let Some(below) = view.shadow(point) {
        let flattened = disc(below, size).into_iter().map(|[x, y]| [x, below[1] + FORESHORTENING * (y - below[1])]);
        lines.push(Role::Surface.line(flattened.collect()));
        lines.push(Role::Guide.line(vec![centre, below]));
    }
    lines
}

fn block(centre: Point, size: f64) -> Vec<Point> {
    [[-1.6, -1.1], [1.6, -1.1], [1.6, 1.1], [-1.6, 1.1]].map(|corner| mix(centre, size, corner)).into()
}

fn distance(a: Point, b: Point) -> f64 {
    (b[0] - a[0]).hypot(b[1] - a[1]).max(1e-9)
}

/// The point at a share of the way from `a` to `b`, and `offset` pixels to the side.
fn beside(a: Point, b: Point, share: f64, offset: f64) -> Point {
    let along = mix(b, -1.0, a);
    mix(mix(a, share, along), offset / distance(a, b), [-along[1], along[0]])
}

fn coil(a: Point, b: Point) -> Line {
    let wire = |share: f64| {
        let angle = 8.0 * TAU * share;
        beside(a, b, 0.14 + 0.68 * share + 0.02 * (1.0 - angle.cos()), 9.0 * angle.sin())
    };
    let turns = (0..=80).map(|k| wire(f64::from(k) / 80.0));
    Role::Spring.line([a].into_iter().chain(turns).chain([b]).collect())
}

fn hatched(a: Point, b: Point) -> Vec<Line> {
    let length = distance(a, b);
    let shares = (0..=(length / 14.0).min(100.0) as u32).map(|k| 14.0 * f64::from(k) / length);
    let hatch = |share: f64| Role::Guide.line(vec![beside(a, b, share, 0.0), beside(a, b, share - 8.0 / length, 8.0)]);
    shares.map(hatch).chain([Role::Guide.line(vec![a, b])]).collect()
}

/// None where it would be too short to see.
pub fn arrow(from: Point, change: Point) -> Option<Line> {
    let tip = mix(from, 1.0, change);
    let length = change[0].hypot(change[1]);
    let barb = |side: f64| mix(mix(tip, -7.0 / length, change), 3.5 * side / length, [-change[1], change[0]]);
    (length > 4.0).then(|| Role::Force.line(vec![from, tip, barb(1.0), tip, barb(-1.0)]))
}
