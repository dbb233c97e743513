//! Curves of bounded size.

use std::collections::BTreeSet;

const MOST_POINTS: usize = 4_000;
/// Into how many stretches of time a curve is cut when it is thinned.
const STRETCHES: f64 = 400.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub time: f64,
    pub x: f64,
    pub y: f64,
}

/// A sample that is not finite is a gap. A long curve is thinned to the extremes of x and of y in each stretch of time, so no peak is lost.
#[derive(Clone, Default)]
pub struct Curve {
    pub samples: Vec<Sample>,
    pub is_thinned: bool,
}

impl Curve {
    pub fn push(&mut self, sample: Sample) {
        self.samples.push(sample);
        if self.samples.len() > MOST_POINTS {
            self.thin();
        }
    }

    /// Of the finite values along one axis.
    pub fn bounds(&self, axis: usize) -> [f64; 2] {
        let values = self.samples.iter().map(|sample| [sample.x, sample.y][axis]).filter(|value| value.is_finite());
        values.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], value| [low.min(value), high.max(value)])
    }

    /// Makes it the constant that it is but for errors, which is 0 if those are as large.
    pub fn flatten(&mut self, axis: usize) {
        let [low, high] = self.bounds(axis);
        let level = Some(low.midpoint(high)).filter(|level| level.abs() > 4.0 * (high - low)).unwrap_or(0.0);
        let values = self.samples.iter_mut().map(|sample| if axis == 0 { &mut sample.x } else { &mut sample.y });
        values.filter(|value| value.is_finite()).for_each(|value| *value = level);
    }

    fn thin(&mut self) {
        let first = self.samples[0].time;
        let duration = self.samples[self.samples.len() - 1].time - first;
        let stretch = |sample: &Sample| ((sample.time - first) / duration * STRETCHES) as usize;
        self.samples = self.samples.chunk_by(|a, b| stretch(a) == stretch(b)).flat_map(extremes).collect();
        self.is_thinned = true;
    }
}

fn extremes(samples: &[Sample]) -> Vec<Sample> {
    let is_finite = |sample: &Sample| sample.x.is_finite() && sample.y.is_finite();
    let gaps = [samples.iter().position(|at| !is_finite(at)), samples.iter().rposition(|at| !is_finite(at))];
    let measures: [fn(Sample) -> f64; 4] = [|at| at.x, |at| -at.x, |at| at.y, |at| -at.y];
    let greatest = |measure: fn(Sample) -> f64| {
        (0..samples.len())
            .filter(|&k| is_finite(&samples[k]))
            .max_by(|&a, &b| measure(samples[a]).total_cmp(&measure(samples[b])))
    };
    let kept: BTreeSet<usize> = measures.into_iter().map(greatest).chain(gaps).flatten().collect();
    kept.into_iter().map(|k| samples[k]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_million_points_are_thinned_without_losing_a_peak() {
        let peaks = [(123_457.0, 9.0), (900_001.0, -7.0)].map(|(time, y)| Sample { time, x: time, y });
        let mut curve = Curve::default();
        for time in (0..1_000_000).map(f64::from) {
            let peak = peaks.into_iter().find(|peak| peak.time == time);
            curve.push(peak.unwrap_or(Sample { time, x: time, y: time.sin() }));
        }
        assert!(curve.samples.len() <= MOST_POINTS);
        assert!(peaks.iter().all(|peak| curve.samples.contains(peak)));
    }
}
