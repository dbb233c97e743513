//! A record's measurements, and what they tell without a model.

pub struct Column {
    pub name: String,
    /// Among the state and the outputs.
    pub entry: usize,
    /// Times and values, in order.
    pub samples: Vec<[f64; 2]>,
    /// The rms of its values about their mean.
    pub spread: f64,
}

pub struct Data {
    pub columns: Vec<Column>,
    /// Each time of a sample, with its column and its position there, in order.
    pub order: Vec<(f64, usize, usize)>,
}

pub fn rms(values: &[f64]) -> f64 {
    (values.iter().map(|value| value * value).sum::<f64>() / values.len() as f64).sqrt()
}

fn mean(samples: &[[f64; 2]]) -> f64 {
    samples.iter().map(|sample| sample[1]).sum::<f64>() / samples.len() as f64
}

impl Column {
    /// The least rms residual that counts, where the values are exact. Below it, the runs' own errors would decide.
    pub fn floor(&self) -> f64 {
        let size = self.spread.hypot(mean(&self.samples) * 1e-3);
        if size > 0.0 { 1e-7 * size } else { 1e-7 }
    }

    /// The rms of the noise, by how far each sample is from the cubic through its four neighbours. The motion itself adds
    /// to that if it is sampled thinly.
    pub fn noise(&self) -> f64 {
        let miss = |five: &[[f64; 2]]| {
            let weight =
                |i: usize| (0..5).filter(|&j| j != i).map(|j| five[i][0] - five[j][0]).product::<f64>().recip();
            let weights = [0, 1, 2, 3, 4].map(weight);
            Some((0..5).map(|i| weights[i] * five[i][1]).sum::<f64>() / (5f64.sqrt() * rms(&weights)))
                .filter(|miss| miss.is_finite())
        };
        let misses: Vec<f64> = self.samples.windows(5).filter_map(miss).collect();
        if misses.is_empty() { 0.0 } else { rms(&misses) }
    }

    /// The mean time between two passes from clearly above the mean to clearly below it, or back.
    fn half_swing(&self) -> f64 {
        let (mean, margin) = (mean(&self.samples), (0.2 * self.spread).max(2.0 * self.noise()));
        let mut sides: Vec<bool> =
            self.samples.iter().filter(|at| (at[1] - mean).abs() > margin).map(|at| at[1] > mean).collect();
        sides.dedup();
        (self.samples[self.samples.len() - 1][0] - self.samples[0][0]) / sides.len() as f64
    }

    /// The value and the slope of the line that fits the samples within this reach of a time, if there are enough.
    pub fn line_at(&self, time: f64, reach: f64) -> Option<[f64; 2]> {
        let next = self.samples.partition_point(|sample| sample[0] < time);
        let [from, to] = [-reach, reach].map(|side| self.samples.partition_point(|sample| sample[0] < time + side));
        let near = self.samples.get(from.min(next.checked_sub(1)?)..to.max(next + 2).min(self.samples.len()))?;
        let (centre, level) = (near.iter().map(|sample| sample[0]).sum::<f64>() / near.len() as f64, mean(near));
        let sum = |term: &dyn Fn(f64, f64) -> f64| near.iter().map(|&[t, y]| term(t - centre, y - level)).sum::<f64>();
        let slope = sum(&|t, y| t * y) / sum(&|t, _| t * t);
        (slope.is_finite() && next < self.samples.len()).then_some([level + slope * (time - centre), slope])
    }
}

impl Data {
    /// From each column's name, entry and samples. None is empty.
    pub fn new(columns: impl Iterator<Item = (String, usize, Vec<[f64; 2]>)>) -> Data {
        let column = |(name, entry, samples): (String, usize, Vec<[f64; 2]>)| {
            let level = mean(&samples);
            Column {
                name,
                entry,
                spread: rms(&samples.iter().map(|sample| sample[1] - level).collect::<Vec<_>>()),
                samples,
            }
        };
        let (columns, mut order): (Vec<Column>, _) = (columns.map(column).collect(), Vec::new());
        for (k, column) in columns.iter().enumerate() {
            order.extend(column.samples.iter().enumerate().map(|(position, sample)| (sample[0], k, position)));
        }
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        Data { columns, order }
    }

    pub fn count(&self) -> usize {
        self.order.len()
    }

    pub fn span(&self) -> [f64; 2] {
        [self.order[0].0, self.order[self.order.len() - 1].0]
    }

    /// A time over which even a poor model stays near the record, and which has enough samples to fix a start.
    pub fn short_time(&self, width: usize) -> f64 {
        let [begin, end] = self.span();
        let swing = self.columns.iter().map(Column::half_swing).filter(|time| *time > 0.0).fold(end - begin, f64::min);
        (swing / 2.0).min((end - begin) / 6.0).max(2.5 * width as f64 * (end - begin) / self.count() as f64)
    }
}
