//! Recognizes numbers, and products of powers, from their values. All tests are relative or on logarithms, and so do
//! not depend on units. They only propose: what they find is sieved and judged like any other edit.

/// How far values may be from what they are taken for. Points `near` a state are not much better.
const LOOSE: f64 = 1e-3;
/// A column that is this close to a combination of others, in its logarithms, is one.
const DEPENDENT: f64 = 1e-4;
/// So many more points than unknowns keep a fit from succeeding by chance.
pub const SPARE_POINTS: usize = 3;

/// The same for the digits of a number.
const SPARE_DIGITS: usize = 4;

/// A positive number as a person writes it: digits, and a whole divisor.
pub struct Written {
    pub top: String,
    pub bottom: u32,
}

/// A simple fraction, or else a decimal with too few digits to be this close by chance.
pub fn number(value: f64, tolerance: f64) -> Option<Written> {
    let fraction = |within: f64| {
        (1..=24).chain([32, 48]).find_map(|bottom| {
            let top = (value * f64::from(bottom)).round();
            let is_close = (top / f64::from(bottom) / value - 1.0).abs() <= within;
            (is_close && top < 100.0).then(|| Written { top: top.to_string(), bottom })
        })
    };
    let decimal = || {
        let mut rounded = (0..(-tolerance.log10().round() as usize).saturating_sub(SPARE_DIGITS))
            .map(|places| format!("{value:.places$e}"));
        let close =
            |text: &String| text.parse::<f64>().is_ok_and(|near| (near / value - 1.0).abs() <= 10.0 * tolerance);
        let shortest = rounded.find(close)?;
        let plain = shortest.parse::<f64>().ok()?.to_string();
        Some(Written { top: if plain.len() <= shortest.len() + 2 { plain } else { shortest }, bottom: 1 })
    };
    fraction(10.0 * tolerance).or_else(decimal).or_else(|| fraction(LOOSE / 10.0))
}

/// Their common value, if all have one.
pub fn constant(mut values: impl Iterator<Item = f64>) -> Option<f64> {
    let first = values.next().filter(|first| first.is_normal())?;
    values.all(|value| (value / first - 1.0).abs() <= LOOSE).then_some(first)
}

pub fn are_equal(a: &[f64], b: impl Iterator<Item = f64>) -> bool {
    a.iter().zip(b).all(|(a, b)| (a / b - 1.0).abs() <= LOOSE)
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(x, y)| x * y).sum()
}

/// Twice the exponent of each column.
pub type Halves = Vec<i32>;

/// Least squares on the logarithms of some columns of values.
pub struct Fit {
    /// Orthonormal directions, each with its weights of the columns.
    basis: Vec<(Vec<f64>, Vec<f64>)>,
    /// The products of powers that are constant. Each gives other ways to write what is found.
    relations: Vec<Halves>,
    width: usize,
}

impl Fit {
    /// Where there are too few points for all columns, the earlier ones are used.
    pub fn new(columns: &[&[f64]], points: usize) -> Fit {
        let width = columns.len();
        let level = vec![(points as f64).sqrt().recip(); points];
        let mut fit = Fit { basis: vec![(level, vec![0.0; width])], relations: Vec::new(), width };
        for (k, column) in columns.iter().enumerate() {
            let (length, rest, mut weights) = fit.reduced(column);
            weights[k] = 1.0;
            if length <= DEPENDENT {
                fit.relations.extend(halves(&weights, 1.0));
            } else if fit.basis.len() + SPARE_POINTS < points {
                let scaled = |values: Vec<f64>| values.into_iter().map(|value| value / length).collect();
                fit.basis.push((scaled(rest), scaled(weights)));
            }
        }
        fit
    }

    /// The multiplications that one fit takes.
    pub fn work(&self) -> usize {
        self.basis.len() * (self.basis[0].0.len() + self.width)
    }

    /// What the basis leaves of the logarithms: its length, itself, and the weights of the columns that were added.
    fn reduced(&self, values: &[f64]) -> (f64, Vec<f64>, Vec<f64>) {
        let mut rest: Vec<f64> = values.iter().map(|value| (value / values[0]).abs().ln()).collect();
        let mut weights = vec![0.0; self.width];
        for (direction, own) in &self.basis {
            let along = dot(&rest, direction);
            rest.iter_mut().zip(direction).for_each(|(x, d)| *x -= along * d);
            weights.iter_mut().zip(own).for_each(|(x, w)| *x -= along * w);
        }
        (dot(&rest, &rest).sqrt(), rest, weights)
    }

    /// Products of powers of which the target is a constant multiple, the cheapest first. They are all that are met on
    /// the way down from the one in the earliest columns.
    pub fn products(&self, target: &[f64], cost: impl Fn(&Halves) -> u32) -> Vec<Halves> {
        let (misfit, _, weights) = self.reduced(target);
        let mut all: Vec<Halves> = halves(&weights, -1.0).filter(|_| misfit <= LOOSE).into_iter().collect();
        while let Some(best) = all.first().cloned() {
            all.extend(self.neighbours(&best));
            all.sort_by_cached_key(|product| (cost(product), *product != best, product.clone()));
            all.dedup();
            if all[0] == best {
                break;
            }
        }
        all
    }

    /// The product times each multiple of a relation that removes a factor, or that brings the relation in once.
    fn neighbours(&self, product: &Halves) -> Vec<Halves> {
        let mut neighbours = Vec::new();
        for relation in &self.relations {
            let shared = relation.iter().zip(product).filter(|(own, present)| **own != 0 && **present != 0);
            let mut steps: Vec<(i32, i32)> = shared.map(|(&own, &present)| (-present, own)).collect();
            steps.extend((!steps.is_empty()).then_some([(1, 1), (-1, 1)]).into_iter().flatten());
            for (top, bottom) in steps {
                let moved =
                    |(own, present): (&i32, &i32)| (own * top % bottom == 0).then(|| present + own * top / bottom);
                neighbours.extend(relation.iter().zip(product).map(moved).collect::<Option<Halves>>());
            }
        }
        neighbours
    }
}

fn halves(weights: &[f64], sign: f64) -> Option<Halves> {
    let rounded = |weight: &f64| {
        let twice = 2.0 * sign * weight;
        ((twice - twice.round()).abs() < 0.05 && twice.abs() <= 24.5).then_some(twice.round() as i32)
    };
    weights.iter().map(rounded).collect()
}
