//! The pieces of a curve through points.

/// Straight lines, or the not-a-knot spline: its first two pieces are one cubic, and so are its last two.
pub fn cubics(knots: &[f64], values: &[f64], is_linear: bool) -> Vec<[f64; 4]> {
    let widths: Vec<f64> = knots.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let chords: Vec<f64> = values.windows(2).zip(&widths).map(|(pair, width)| (pair[1] - pair[0]) / width).collect();
    let bends = if is_linear { vec![0.0; knots.len()] } else { second_derivatives(&widths, &chords) };
    let cubic = |k: usize| {
        let slope = chords[k] - widths[k] * (2.0 * bends[k] + bends[k + 1]) / 6.0;
        [values[k], slope, bends[k] / 2.0, (bends[k + 1] - bends[k]) / (6.0 * widths[k])]
    };
    (0..widths.len()).map(cubic).collect()
}

fn second_derivatives(h: &[f64], chords: &[f64]) -> Vec<f64> {
    let last = h.len();
    match last {
        1 => return vec![0.0; 2],
        2 => return vec![2.0 * (chords[1] - chords[0]) / (h[0] + h[1]); 3],
        _ => {}
    }
    // The slopes meet at each inner knot. With the two ends put in, the system is diagonally dominant.
    let mut rows: Vec<[f64; 4]> =
        (1..last).map(|k| [h[k - 1], 2.0 * (h[k - 1] + h[k]), h[k], 6.0 * (chords[k] - chords[k - 1])]).collect();
    let (head, tail) = (h[0] / h[1], h[last - 1] / h[last - 2]);
    rows[0] = [0.0, rows[0][1] + h[0] * (1.0 + head), h[1] - h[0] * head, rows[0][3]];
    let [before, own, _, right] = rows[last - 2];
    rows[last - 2] = [before - h[last - 1] * tail, own + h[last - 1] * (1.0 + tail), 0.0, right];
    for k in 1..rows.len() {
        let share = rows[k][0] / rows[k - 1][1];
        (rows[k][1], rows[k][3]) = (rows[k][1] - share * rows[k - 1][2], rows[k][3] - share * rows[k - 1][3]);
    }
    let mut bends = vec![0.0; last + 1];
    for (k, [_, own, after, right]) in rows.into_iter().enumerate().rev() {
        bends[k + 1] = (right - after * bends[k + 2]) / own;
    }
    bends[0] = bends[1] + head * (bends[1] - bends[2]);
    bends[last] = bends[last - 1] + tail * (bends[last - 1] - bends[last - 2]);
    bends
}
