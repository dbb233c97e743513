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

/// A long curve is thinned to the extremes of x and of y in each stretch of time, so no peak is lost.
#[derive(Clone, Default)]
pub struct Curve {
    pub samples: Vec<Sample>,
    pub is_thinned: bool,
}

impl Curve {
    pub fn push(&mut self, sample: Sample) {
        if [sample.time, sample.x, sample.y].iter().all(|value| value.is_finite()) {
            self.samples.push(sample);
        }
        if self.samples.len() > MOST_POINTS {
            self.thin();
        }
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
    let measures: [fn(Sample) -> f64; 4] = [|at| at.x, |at| -at.x, |at| at.y, |at| -at.y];
    let greatest = |measure: fn(Sample) -> f64| {
        (0..samples.len()).max_by(|&a, &b| measure(samples[a]).total_cmp(&measure(samples[b])))
    };
    let kept: BTreeSet<usize> = measures.into_iter().filter_map(greatest).collect();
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
