//! Plots as SVG.

use super::cannot_draw;
use base64::Engine;
use lagrange_tape::short;
use lagrangian::Error;
use plotters::coord::Shift;
use plotters::prelude::*;
use resvg::tiny_skia::{Pixmap, PremultipliedColorU8};
use std::collections::HashSet;
use std::ops::Range;

/// plotters rounds to whole units, so it draws this many to a pixel.
const FINE: u32 = 3;
/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];

pub struct Series {
    pub label: String,
    pub points: Vec<(f64, f64)>,
    pub dotted: bool,
}

impl Series {
    /// Lines between the points of a thinned curve would be false, except along the time.
    pub fn of(label: &str, curve: &super::trace::Curve, against_time: bool) -> Series {
        Series {
            label: label.into(),
            points: curve.points.iter().map(|&[_, x, y]| (x, y)).collect(),
            dotted: curve.thinned && !against_time,
        }
    }
}

pub struct Chart {
    pub size: (u32, u32),
    pub labels: [String; 2],
    pub series: Vec<Series>,
    /// Values of x at which a line marks an event.
    pub marks: Vec<f64>,
}

pub struct Drawn {
    pub svg: String,
    /// Where the x axis begins and ends, as shares of the width.
    pub axis: [f64; 2],
}

fn extent(values: impl Iterator<Item = f64>, margin: f64) -> Range<f64> {
    let (low, high) = values
        .filter(|value| value.abs() < 1e300)
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)));
    let (low, high) = if low <= high { (low, high) } else { (0.0, 0.0) };
    // A constant is drawn as one, not as its rounding errors.
    let flat = high - low <= 1e-6 * high.abs().max(low.abs());
    let pad = if !flat {
        margin * (high - low)
    } else if high.abs() > 1e-100 {
        0.05 * high.abs()
    } else {
        1.0
    };
    low - pad..high + pad
}

type Plot<'a, 'b> = ChartContext<
    'a,
    SVGBackend<'b>,
    Cartesian2d<plotters::coord::types::RangedCoordf64, plotters::coord::types::RangedCoordf64>,
>;

fn font() -> TextStyle<'static> {
    ("sans-serif", 17 * FINE).into_font().into()
}

fn axes<'a, 'b>(
    area: &'a DrawingArea<SVGBackend<'b>, Shift>,
    ranges: [Range<f64>; 2],
    labels: &[String; 2],
    x_ticks: usize,
) -> Result<Plot<'a, 'b>, Error> {
    let ([x, y], tick) =
        (ranges, |value: &f64| short(if value.abs() < 1e-290 { 0.0 } else { *value }, 7).replace('-', "−"));
    let floors = [&x, &y].map(|range| 1e-9 * (range.end - range.start));
    let [x_tick, y_tick] = floors.map(|floor| move |value: &f64| tick(if value.abs() < floor { &0.0 } else { value }));
    let mut builder = ChartBuilder::on(area);
    let builder =
        builder.margin(10 * FINE).margin_right(24 * FINE).x_label_area_size(44 * FINE).y_label_area_size(72 * FINE);
    let mut plot = builder.build_cartesian_2d(x, y).map_err(cannot_draw)?;
    let mut mesh = plot.configure_mesh();
    mesh.x_labels(x_ticks)
        .y_labels(6)
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.12).stroke_width(FINE))
        .axis_style(BLACK.stroke_width(FINE));
    mesh.set_all_tick_mark_size(4 * FINE)
        .label_style(font())
        .axis_desc_style(font())
        .x_label_formatter(&x_tick)
        .y_label_formatter(&y_tick);
    mesh.x_desc(&labels[0]).y_desc(&labels[1]).draw().map_err(cannot_draw)?;
    Ok(plot)
}

/// Shrinks the drawing back to its size in pixels.
fn resized(svg: &str, (width, height): (u32, u32)) -> String {
    svg.replacen(
        &format!("width=\"{}\" height=\"{}\"", width * FINE, height * FINE),
        &format!("width=\"{width}\" height=\"{height}\""),
        1,
    )
}

impl Chart {
    /// `against_time` lets the x axis end exactly where the points do.
    pub fn draw(&self, against_time: bool) -> Result<Drawn, Error> {
        let (mut svg, points) = (String::new(), || self.series.iter().flat_map(|series| &series.points));
        let area = SVGBackend::with_string(&mut svg, (self.size.0 * FINE, self.size.1 * FINE)).into_drawing_area();
        area.fill(&WHITE).map_err(cannot_draw)?;
        let (x, mut y) = (
            extent(points().map(|point| point.0), if against_time { 0.0 } else { 0.04 }),
            extent(points().map(|point| point.1), 0.05),
        );
        let legend = self.series.len() > 1 && self.series.iter().all(|series| !series.label.is_empty());
        let (key, body) = area.split_vertically(if legend { 22 * FINE } else { 0 });
        y.end = y.end.max(y.start + f64::MIN_POSITIVE);
        let mut plot = axes(&body, [x, y.clone()], &self.labels, 7)?;
        let marks = self
            .marks
            .iter()
            .map(|&mark| PathElement::new([(mark, y.start), (mark, y.end)], BLACK.mix(0.45).stroke_width(FINE)));
        plot.draw_series(marks).map_err(cannot_draw)?;
        let mut left = 82 * FINE as i32;
        for (series, colour) in self.series.iter().zip(COLOURS.into_iter().cycle()) {
            let radius = if series.points.len() > 300 { FINE } else { 2 * FINE };
            match series.dotted {
                true => {
                    // One dot to a pixel bounds the file's size.
                    let mut taken = HashSet::new();
                    let is_first = |point: &&(f64, f64)| {
                        let (x, y) = plot.backend_coord(point);
                        taken.insert((x / FINE as i32, y / FINE as i32))
                    };
                    let dots: Vec<&(f64, f64)> = series.points.iter().filter(is_first).collect();
                    plot.draw_series(dots.into_iter().map(|&point| Circle::new(point, radius, colour.filled())))
                }
                false => {
                    plot.draw_series(LineSeries::new(series.points.iter().copied(), colour.stroke_width(5 * FINE / 3)))
                }
            }
            .map_err(cannot_draw)?;
            if legend {
                let (fine, middle) = (FINE as i32, 14 * FINE as i32);
                key.draw(&PathElement::new(
                    [(left, middle), (left + 16 * fine, middle)],
                    colour.stroke_width(3 * FINE),
                ))
                .map_err(cannot_draw)?;
                key.draw_text(&series.label, &font(), (left + 20 * fine, middle - 6 * fine)).map_err(cannot_draw)?;
                left += (36 + 8 * series.label.chars().count() as i32) * fine;
            }
        }
        let pixels = plot.plotting_area().get_pixel_range().0;
        drop(plot);
        drop((key, body, area));
        Ok(Drawn {
            svg: resized(&svg, self.size),
            axis: [pixels.start, pixels.end].map(|pixel| f64::from(pixel) / f64::from(self.size.0 * FINE)),
        })
    }
}

/// Shares from 0 to 1, row by row from the top, as an image over the plot's area. What is not a number is grey.
fn image(plot: &Plot, columns: usize, shares: &[f64]) -> Result<String, Error> {
    let mut pixmap =
        Pixmap::new(columns as u32, (shares.len() / columns) as u32).ok_or_else(|| cannot_draw("it has no size"))?;
    for (pixel, &share) in pixmap.pixels_mut().iter_mut().zip(shares) {
        let [r, g, b] =
            if share.is_finite() { colorous::VIRIDIS.eval_continuous(share).into_array() } else { [200; 3] };
        *pixel = PremultipliedColorU8::from_rgba(r, g, b, 255).unwrap_or(*pixel);
    }
    let (data, (x, y)) = (
        base64::engine::general_purpose::STANDARD.encode(pixmap.encode_png().map_err(cannot_draw)?),
        plot.plotting_area().get_pixel_range(),
    );
    let place = format!("x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\"", x.start, y.start, x.len(), y.len());
    Ok(format!(
        "<image {place} preserveAspectRatio=\"none\" image-rendering=\"optimizeSpeed\" href=\"data:image/png;base64,{data}\"/>\n"
    ))
}

/// `values` go row by row from the top.
pub fn heat_map(ranges: [Range<f64>; 2], labels: [String; 3], columns: usize, values: &[f64]) -> Result<String, Error> {
    let (mut svg, size, [x, y, value]) = (String::new(), (720, 600), labels);
    let area = SVGBackend::with_string(&mut svg, (size.0 * FINE, size.1 * FINE)).into_drawing_area();
    area.fill(&WHITE).map_err(cannot_draw)?;
    let ((left, right), scale) = (area.split_horizontally(605 * FINE), extent(values.iter().copied(), 0.0));
    let shares: Vec<f64> = values.iter().map(|value| (value - scale.start) / (scale.end - scale.start)).collect();
    let map = image(&axes(&left, ranges, &[x, y], 7)?, columns, &shares)?;
    let bar = image(
        &axes(&right, [0.0..1.0, scale], &[String::new(), value], 0)?,
        1,
        &(0..256).map(|k| 1.0 - f64::from(k) / 255.0).collect::<Vec<_>>(),
    )?;
    drop((left, right, area));
    Ok(resized(&svg, size).replace("</svg>", &format!("{map}{bar}</svg>")))
}
