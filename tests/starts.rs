//! Starts whose constraints repeat each other.

mod common;

use common::{model, near};
use lagrange_tape::Random;
use lagrangian::System;

/// Whole multiples of two rows that are at right angles have a pseudo-inverse in closed form: the nearest point is the
/// guess, moved along each of the two by itself.
#[test]
fn a_redundant_start_is_the_nearest_point() {
    let mut random = Random::new(7);
    let mut whole = || random.between(1.0, 7.0).floor();
    let dot = |a: [f64; 3], b: [f64; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    for round in 0..30 {
        let first = if round == 0 { [5.0, 1.0, 5.0] } else { [whole(), -whole(), whole()] };
        let (second, guess) = ([first[1], -first[0], 0.0], [whole(), whole(), -whole()]);
        let rank = 1 + round % 2;
        let mut text = "coords { x, y, z }, T = dot(x)^2 + dot(y)^2 + dot(z)^2".to_owned();
        for row in 0..rank + 1 + round % 3 {
            let (a, b) = (whole(), if rank == 2 && row > 0 { whole() } else { 0.0 });
            let [x, y, z] = [0, 1, 2].map(|k| a * first[k] + b * second[k]);
            text += &format!(", constraint ({x})*x + ({y})*y + ({z})*z = {}", a + 2.0 * b);
        }
        let start = model(&text).simulate().start_near(&guess, &[0.0; 3]).initial_state().unwrap();
        for k in 0..3 {
            let along = |(row, side): &([f64; 3], f64)| row[k] * (side - dot(*row, guess)) / dot(*row, *row);
            let moved: f64 = [(first, 1.0), (second, 2.0)][..rank].iter().map(along).sum();
            near(start.q()[k], guess[k] + moved, 1e-12);
        }
    }
}
