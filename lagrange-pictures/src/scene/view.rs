//! From the model's space to the picture's pixels.

use super::geometry::{Point, Space};
use super::shapes::skeleton;
use lagrangian::{Figure, Shape};

pub const WIDTH: f64 = 560.0;
pub const MARGIN: f64 = 44.0;
/// How much the view from above shortens the ground.
pub const FORESHORTENING: f64 = 0.38;

#[derive(Clone, Copy)]
pub enum Aspect {
    Kept,
    Stretched,
}

/// Maps a bounding box into the picture.
pub struct Fit {
    centre: Point,
    scales: [f64; 2],
    pub height: f64,
}

impl Fit {
    pub fn around(points: impl Iterator<Item = Point>, aspect: Aspect) -> Fit {
        let mut low = [f64::MAX; 2];
        let mut high = [f64::MIN; 2];
        for point in points.filter(|point| (point[0] + point[1]).is_finite()) {
            low = [0, 1].map(|i| low[i].min(point[i]));
            high = [0, 1].map(|i| high[i].max(point[i]));
        }
        let spans = [0, 1].map(|i| (high[i] - low[i]).max(1e-100));
        let room = [WIDTH - 2.0 * MARGIN, 0.8 * WIDTH - 2.0 * MARGIN];
        let scales = [0, 1].map(|i| room[i] / spans[i]);
        let scales = match aspect {
            Aspect::Kept => [scales[0].min(scales[1]); 2],
            Aspect::Stretched => scales,
        };
        let height = (spans[1] * scales[1] + 2.0 * MARGIN).max(0.35 * WIDTH).round();
        Fit { centre: [0, 1].map(|i| (low[i] + high[i]) / 2.0), scales, height }
    }

    pub fn place(&self, [x, y]: Point) -> Point {
        [WIDTH / 2.0 + (x - self.centre[0]) * self.scales[0], self.height / 2.0 - (y - self.centre[1]) * self.scales[1]]
    }
}

#[derive(Clone, Copy)]
enum Eye {
    /// On the xy plane.
    Straight,
    /// From above and to the side, with z upwards.
    Oblique,
}

impl Eye {
    fn flat(self, [x, y, z]: Space) -> Point {
        match self {
            Eye::Straight => [x, y],
            Eye::Oblique => [0.88 * x + 0.475 * y, 0.925 * z - FORESHORTENING * (0.475 * x - 0.88 * y)],
        }
    }

    fn nearness(self, [x, y, z]: Space) -> f64 {
        match self {
            Eye::Straight => 0.0,
            Eye::Oblique => 0.925 * (0.475 * x - 0.88 * y) + FORESHORTENING * z,
        }
    }
}

/// One view that holds all that a motion draws.
pub struct View {
    eye: Eye,
    fit: Fit,
    /// The z at which shadows lie, in a scene that has them.
    ground: Option<f64>,
    mean_nearness: f64,
}

impl View {
    /// There is at least one sample.
    pub fn of(samples: &[Figure]) -> View {
        let eye = if samples[0].spatial { Eye::Oblique } else { Eye::Straight };
        let shapes = samples.iter().flat_map(|sample| &sample.shapes);
        let points: Vec<Space> = shapes.flat_map(skeleton).flatten().collect();
        let has_surface = samples[0].shapes.iter().any(|shape| matches!(shape, Shape::Cone(..) | Shape::Cylinder(..)));
        let lowest = points.iter().map(|point| point[2]).fold(f64::MAX, f64::min);
        let ground = (samples[0].spatial && !has_surface).then_some(lowest);
        let shadows = points.iter().filter_map(|&[x, y, _]| Some([x, y, ground?]));
        let fit = Fit::around(points.iter().copied().chain(shadows).map(|point| eye.flat(point)), Aspect::Kept);
        let mean_nearness = points.iter().map(|&point| eye.nearness(point)).sum::<f64>() / points.len() as f64;
        View { eye, fit, ground, mean_nearness }
    }

    pub fn height(&self) -> f64 {
        self.fit.height
    }

    pub fn place(&self, point: Space) -> Point {
        self.fit.place(self.eye.flat(point))
    }

    /// A vector as it lies in the picture, in its own units.
    pub fn direction(&self, vector: Space) -> Point {
        let [x, y] = self.eye.flat(vector);
        [x, -y]
    }

    pub fn shadow(&self, [x, y, _]: Space) -> Option<Point> {
        Some(self.place([x, y, self.ground?]))
    }

    /// The radius of a mass at this point. What is nearer is larger.
    pub fn size_at(&self, point: Space) -> f64 {
        10.0 * (1.0 + (self.eye.nearness(point) - self.mean_nearness) * self.fit.scales[0] / WIDTH).clamp(0.6, 1.5)
    }
}
