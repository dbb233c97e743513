//! Points in space and on the picture's plane.

use std::f64::consts::TAU;

pub type Space = [f64; 3];
pub type Point = [f64; 2];

/// a + share × b.
pub fn mix<const N: usize>(a: [f64; N], share: f64, b: [f64; N]) -> [f64; N] {
    std::array::from_fn(|i| a[i] + share * b[i])
}

pub fn length([x, y, z]: Space) -> f64 {
    x.hypot(y).hypot(z)
}

fn cross(a: Space, b: Space) -> Space {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

fn unit(a: Space) -> Space {
    a.map(|part| part / length(a))
}

/// A closed line.
pub fn ring(centre: Space, axis: Space, radius: f64) -> Vec<Space> {
    let off_axis = if axis[1].abs() > axis[0].abs() + axis[2].abs() { [1.0, 0.0, 0.0] } else { [0.0, 1.0, 0.0] };
    let u = unit(cross(axis, off_axis));
    let v = unit(cross(axis, u));
    (0..=64)
        .map(|k| (TAU * f64::from(k) / 64.0).sin_cos())
        .map(|(sine, cosine)| mix(mix(centre, radius * cosine, u), radius * sine, v))
        .collect()
}

pub fn disc([x, y]: Point, radius: f64) -> Vec<Point> {
    (0..20)
        .map(|k| (TAU * f64::from(k) / 20.0).sin_cos())
        .map(|(sine, cosine)| [x + radius * cosine, y + radius * sine])
        .collect()
}

/// The convex hull, by Andrew's monotone chain.
pub fn outline(mut points: Vec<Point>) -> Vec<Point> {
    points.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    [half_outline(points.iter()), half_outline(points.iter().rev())].concat()
}

fn half_outline<'a>(points: impl Iterator<Item = &'a Point>) -> Vec<Point> {
    let mut chain = Vec::<Point>::new();
    for &c in points {
        while matches!(chain[..], [.., a, b] if (b[0] - a[0]) * (c[1] - a[1]) <= (b[1] - a[1]) * (c[0] - a[0])) {
            chain.pop();
        }
        chain.push(c);
    }
    chain
}
