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
    /// The points have the logarithm to base 10 of what the ticks show.
    Decades,
}

impl Against {
    pub fn name(x: &str) -> Against {
        if x == "t" { Against::Time } else { Against::Value }
    }

    /// Decades for values with even ratios that span at least two, so that whole ones can be the ticks.
    pub fn of_values(values: impl Iterator<Item = f64>) -> Against {
        let logarithms: Vec<f64> = values.map(f64::log10).collect();
        let [first, second, .., last] = logarithms[..] else { return Against::Value };
        let is_even = logarithms.windows(2).all(|pair| (pair[1] - pair[0] - (second - first)).abs() < 1e-6);
        if is_even && (last - first).abs() >= 2.0 - 1e-9 { Against::Decades } else { Against::Value }
    }

    /// Where a value lies along the axis.
    pub fn place(self, value: f64) -> f64 {
        if self == Against::Decades { value.log10() } else { value }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pen {
    Solid,
    Dashed,
    Dots,
    Rings,
}

pub struct Series {
    pub label: String,
    pub points: Vec<(f64, f64)>,
    pub pen: Pen,
    /// Among the colours, in place of its own position.
    pub colour: Option<usize>,
}

fn is_drawable(point: &(f64, f64)) -> bool {
    point.0.abs() < 1e300 && point.1.abs() < 1e300
}

impl Series {
    /// Lines between the points of a thinned curve would be false, except along the time.
    pub fn of(label: &str, curve: &Curve, against: Against) -> Series {
        Series {
            label: label.into(),
            points: curve.samples.iter().map(|sample| (sample.x, sample.y)).collect(),
            pen: if curve.is_thinned && against != Against::Time { Pen::Dots } else { Pen::Solid },
            colour: None,
        }
    }

    pub fn dots(points: Vec<(f64, f64)>) -> Series {
        Series { label: String::new(), points, pen: Pen::Dots, colour: None }
    }

    fn draw(&self, axes: &mut Axes, colour: RGBColor) -> Result<(), Error> {
        for stretch in self.points.split(|point| !is_drawable(point)).filter(|stretch| !stretch.is_empty()) {
            let (points, stroke) = (stretch.iter().copied(), colour.stroke_width(5 * FINE / 3));
            let ring = |point| Circle::new(point, 5 * FINE, BLACK.stroke_width(FINE));
            let drawn = match self.pen {
                Pen::Solid => axes.draw_series(LineSeries::new(points, stroke)),
                Pen::Dashed => axes.draw_series(DashedLineSeries::new(points, 6 * FINE, 5 * FINE, stroke)),
                Pen::Rings => axes.draw_series(points.map(ring)),
                Pen::Dots => return self.draw_dots(axes, colour),
            };
            drawn.map_err(cannot_draw)?;
        }
        Ok(())
    }

    fn draw_dots(&self, axes: &mut Axes, colour: RGBColor) -> Result<(), Error> {
        // One dot to a pixel bounds the file's size.
        let mut taken = HashSet::new();
        let is_first = |point: &(f64, f64)| {
            let (x, y) = axes.backend_coord(point);
            taken.insert((x / FINE as i32, y / FINE as i32))
        };
        let points: Vec<(f64, f64)> = self.points.iter().copied().filter(is_drawable).filter(is_first).collect();
        let radius = match self.points.len() {
            ..=300 => 2 * FINE,
            301..=10_000 => FINE,
            _ => 2 * FINE / 3,
        };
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

    /// The SVG of charts of one size, one below the other.
    pub fn stacked(charts: &[Chart]) -> Result<String, Error> {
        let [width, height] = charts[0].size;
        let draw = |area: Area| {
            area.split_evenly((charts.len(), 1))
                .iter()
                .zip(charts)
                .try_for_each(|(part, chart)| chart.draw_on(part).map(drop))
        };
        Ok(sheet([width, height * charts.len() as u32], draw)?.0)
    }

    /// Gives where the x axis lies.
    fn draw_on(&self, area: &Area) -> Result<Range<i32>, Error> {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let x = extent(points().map(|point| point.0), if self.against == Against::Time { 0.0 } else { 0.04 });
        let mut y = extent(points().map(|point| point.1), 0.05);
        y.end = y.end.max(y.start + f64::MIN_POSITIVE);
        let has_legend = self.series.iter().filter(|series| !series.label.is_empty()).count() > 1;
        let (legend, body) = area.split_vertically(if has_legend { 22 * FINE } else { 0 });
        let mut axes = axes(&body, [x, y.clone()], [self.against, Against::Value], &self.labels, 7)?;
        let mark = |&x: &f64| PathElement::new([(x, y.start), (x, y.end)], BLACK.mix(0.45).stroke_width(FINE));
        axes.draw_series(self.marks.iter().map(mark)).map_err(cannot_draw)?;
        let mut left = 82 * FINE as i32;
        for (position, series) in self.series.iter().enumerate() {
            let colour = COLOURS[series.colour.unwrap_or(position) % COLOURS.len()];
            series.draw(&mut axes, colour)?;
            if has_legend && !series.label.is_empty() {
                left = series.draw_key(&legend, left, colour)?;
            }
        }
        Ok(axes.plotting_area().get_pixel_range().0)
    }
}
