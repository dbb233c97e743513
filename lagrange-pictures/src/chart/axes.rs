//! The sheet, the axes and their ranges.

use super::Against;
use crate::cannot_draw;
use lagrangian::Error;
use lagrangian::text::short;
use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use std::ops::Range;

/// plotters rounds to whole units, so it draws this many to a pixel.
pub const FINE: u32 = 3;
/// In pixels, about the width of a digit.
const DIGIT: u32 = 8;

pub type Area<'b> = DrawingArea<SVGBackend<'b>, Shift>;
pub type Axes<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

/// The SVG of a white sheet of this many pixels on which `draw` has drawn, and what `draw` gives.
pub fn sheet<T>([width, height]: [u32; 2], draw: impl FnOnce(Area) -> Result<T, Error>) -> Result<(String, T), Error> {
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (width * FINE, height * FINE)).into_drawing_area();
    area.fill(&WHITE).map_err(cannot_draw)?;
    let result = draw(area)?;
    let size = |scale: u32| format!("width=\"{}\" height=\"{}\"", width * scale, height * scale);
    Ok((svg.replacen(&size(FINE), &size(1), 1), result))
}

/// `margin` is a share of the values' span.
pub fn extent(values: impl Iterator<Item = f64>, margin: f64) -> Range<f64> {
    let values = values.filter(|value| value.abs() < 1e300);
    let bounds = values.map(|value| [value; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    let [low, high] = bounds.unwrap_or([0.0; 2]);
    // A constant is drawn as one, not as its rounding errors.
    let is_flat = high - low <= 1e-9 * high.abs().max(low.abs());
    let pad = if !is_flat {
        margin * (high - low)
    } else if high.abs() > 1e-100 {
        0.05 * high.abs()
    } else {
        1.0
    };
    low - pad..high + pad
}

pub fn font() -> TextStyle<'static> {
    ("sans-serif", 17 * FINE).into_font().into()
}

/// Writes a tick's value, and 0 for one that is only rounding.
fn tick_text(range: &Range<f64>, against: Against) -> impl Fn(&f64) -> String + use<> {
    let floor = (1e-9 * (range.end - range.start)).max(1e-290);
    let digits = (range.start.abs().max(range.end.abs()) / (range.end - range.start).abs()).log10() as usize + 4;
    move |&value| match against {
        Against::Decades => short(10f64.powf(value), 3).replace('-', "−"),
        _ => short(if value.abs() < floor { 0.0 } else { value }, digits.max(7)).replace('-', "−"),
    }
}

/// On decades, so few that they fall on whole ones, if there are two.
fn ticks(range: &Range<f64>, against: Against, most: usize) -> usize {
    let whole = (range.start.max(range.end).floor() - range.start.min(range.end).ceil() + 1.0) as usize;
    if against == Against::Decades && whole > 1 { whole.min(most) } else { most }
}

pub fn axes<'a, 'b>(
    area: &'a Area<'b>,
    [x, y]: [Range<f64>; 2],
    against: [Against; 2],
    labels: &[String; 2],
    x_ticks: usize,
) -> Result<Axes<'a, 'b>, Error> {
    let x_text = tick_text(&x, against[0]);
    let y_text = tick_text(&y, against[1]);
    let widest = |range: &Range<f64>, text: &dyn Fn(&f64) -> String, count: usize| {
        let places = RangedCoordf64::from(range.clone()).key_points(count);
        places.iter().map(|value| text(value).chars().count() as u32 * DIGIT).max().unwrap_or(0)
    };
    let y_ticks = ticks(&y, against[1], 6);
    let left = (widest(&y, &y_text, y_ticks) + 34).max(72);
    let room = (area.dim_in_pixel().0 / FINE).saturating_sub(left + 34);
    let fits = |count: &usize| *count as u32 * (widest(&x, &x_text, *count) + 8) <= room;
    let x_ticks = ticks(&x, against[0], (3..=x_ticks).rev().find(fits).unwrap_or(x_ticks.min(3)));
    let mut axes = ChartBuilder::on(area)
        .margin(10 * FINE)
        .margin_right(24 * FINE)
        .x_label_area_size(44 * FINE)
        .y_label_area_size(left * FINE)
        .build_cartesian_2d(x, y)
        .map_err(cannot_draw)?;
    axes.configure_mesh()
        .x_labels(x_ticks)
        .y_labels(y_ticks)
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.12).stroke_width(FINE))
        .axis_style(BLACK.stroke_width(FINE))
        .set_all_tick_mark_size(4 * FINE)
        .label_style(font())
        .axis_desc_style(font())
        .x_label_formatter(&x_text)
        .y_label_formatter(&y_text)
        .x_desc(&labels[0])
        .y_desc(&labels[1])
        .draw()
        .map_err(cannot_draw)?;
    Ok(axes)
}
