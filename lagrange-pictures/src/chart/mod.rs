//! Plots as SVG: lines and dots here, and colours in `heat_map`, both on the `axes`.

mod axes;
mod heat_map;

pub use heat_map::heat_map;

use crate::cannot_draw;
use crate::curve::Curve;
use axes::{Area, Axes, FINE, axes, extent, font, sheet};
use lagrangian::Error;
use plotters::prelude::*;
use std::collections::HashSet;
use std::ops::Range;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];

/// What lies along the x axis.
#[derive(Clone, Copy, PartialEq)]
pub enum Against {
    /// The axis ends exactly where the points do.
    Time,
    Value,
}

impl Against {
    pub fn name(x: &str) -> Against {
        if x == "t" { Against::Time } else { Against::Value }
    }
}

pub struct Series {
    pub label: String,
    pub points: Vec<(f64, f64)>,
    pub is_dotted: bool,
}

impl Series {
    /// Lines between the points of a thinned curve would be false, except along the time.
    pub fn of(label: &str, curve: &Curve, against: Against) -> Series {
        Series {
            label: label.into(),
            points: curve.samples.iter().map(|sample| (sample.x, sample.y)).collect(),
            is_dotted: curve.is_thinned && against != Against::Time,
        }
    }

    pub fn dots(points: Vec<(f64, f64)>) -> Series {
        Series { label: String::new(), points, is_dotted: true }
    }

    fn draw(&self, axes: &mut Axes, colour: RGBColor) -> Result<(), Error> {
        if !self.is_dotted {
            let line = LineSeries::new(self.points.iter().copied(), colour.stroke_width(5 * FINE / 3));
            return axes.draw_series(line).map(drop).map_err(cannot_draw);
        }
        // One dot to a pixel bounds the file's size.
        let mut taken = HashSet::new();
        let is_first = |point: &(f64, f64)| {
            let (x, y) = axes.backend_coord(point);
            taken.insert((x / FINE as i32, y / FINE as i32))
        };
        let points: Vec<(f64, f64)> = self.points.iter().copied().filter(is_first).collect();
        let radius = if self.points.len() > 300 { FINE } else { 2 * FINE };
        let dots = points.into_iter().map(|point| Circle::new(point, radius, colour.filled()));
        axes.draw_series(dots).map(drop).map_err(cannot_draw)
    }

    /// Draws its entry in the legend from `left` on, and gives where the next begins.
    fn draw_key(&self, legend: &Area, left: i32, colour: RGBColor) -> Result<i32, Error> {
        let fine = FINE as i32;
        let middle = 14 * fine;
        let dash = PathElement::new([(left, middle), (left + 16 * fine, middle)], colour.stroke_width(3 * FINE));
        legend.draw(&dash).map_err(cannot_draw)?;
        legend.draw_text(&self.label, &font(), (left + 20 * fine, middle - 6 * fine)).map_err(cannot_draw)?;
        Ok(left + (36 + 8 * self.label.chars().count() as i32) * fine)
    }
}

pub struct Chart {
    pub size: [u32; 2],
    pub labels: [String; 2],
    pub against: Against,
    pub series: Vec<Series>,
    /// Values of x at which a line marks an event.
    pub marks: Vec<f64>,
}

pub struct Drawn {
    pub svg: String,
    /// Where the x axis begins and ends, as shares of the width.
    pub axis: [f64; 2],
}

impl Chart {
    pub fn draw(&self) -> Result<Drawn, Error> {
        let (svg, axis) = sheet(self.size, |area| self.draw_on(&area))?;
        Ok(Drawn { svg, axis: [axis.start, axis.end].map(|unit| f64::from(unit) / f64::from(self.size[0] * FINE)) })
    }

    /// Gives where the x axis lies.
    fn draw_on(&self, area: &Area) -> Result<Range<i32>, Error> {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let x = extent(points().map(|point| point.0), if self.against == Against::Time { 0.0 } else { 0.04 });
        let mut y = extent(points().map(|point| point.1), 0.05);
        y.end = y.end.max(y.start + f64::MIN_POSITIVE);
        let has_legend = self.series.len() > 1 && self.series.iter().all(|series| !series.label.is_empty());
        let (legend, body) = area.split_vertically(if has_legend { 22 * FINE } else { 0 });
        let mut axes = axes(&body, [x, y.clone()], &self.labels, 7)?;
        let mark = |&x: &f64| PathElement::new([(x, y.start), (x, y.end)], BLACK.mix(0.45).stroke_width(FINE));
        axes.draw_series(self.marks.iter().map(mark)).map_err(cannot_draw)?;
        let mut left = 82 * FINE as i32;
        for (series, colour) in self.series.iter().zip(COLOURS.into_iter().cycle()) {
            series.draw(&mut axes, colour)?;
            if has_legend {
                left = series.draw_key(&legend, left, colour)?;
            }
        }
        Ok(axes.plotting_area().get_pixel_range().0)
    }
}
