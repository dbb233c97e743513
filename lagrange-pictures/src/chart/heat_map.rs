//! A value over two axes, in colours.

use super::Against;
use super::axes::{Axes, FINE, axes, extent, sheet};
use crate::cannot_draw;
use base64::Engine;
use lagrangian::Error;
use std::ops::Range;

const GREY: [u8; 3] = [200; 3];

/// Shares from 0 to 1, row by row from the top. What is not a number is grey.
fn png(columns: usize, shares: &[f64]) -> Result<Vec<u8>, png::EncodingError> {
    let pixel = |&share: &f64| {
        let [r, g, b] = if share.is_finite() { colorous::VIRIDIS.eval_continuous(share).into_array() } else { GREY };
        [r, g, b, 255]
    };
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, columns as u32, (shares.len() / columns) as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(&shares.iter().flat_map(pixel).collect::<Vec<u8>>())?;
    Ok(bytes)
}

/// The shares as an image that fills the axes.
fn image(axes: &Axes, columns: usize, shares: &[f64]) -> Result<String, Error> {
    let data = base64::engine::general_purpose::STANDARD.encode(png(columns, shares).map_err(cannot_draw)?);
    let (x, y) = axes.plotting_area().get_pixel_range();
    let place = format!("x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\"", x.start, y.start, x.len(), y.len());
    Ok(format!(
        "<image {place} preserveAspectRatio=\"none\" image-rendering=\"optimizeSpeed\" style=\"image-rendering:pixelated\" href=\"data:image/png;base64,{data}\"/>\n"
    ))
}

/// `values` go row by row from the top.
pub fn heat_map(
    ranges: [Range<f64>; 2],
    against: [Against; 2],
    labels: [String; 3],
    columns: usize,
    values: &[f64],
) -> Result<String, Error> {
    let [x_label, y_label, value_label] = labels;
    let scale = extent(values.iter().copied(), 0.0);
    let shares: Vec<f64> = values.iter().map(|value| (value - scale.start) / (scale.end - scale.start)).collect();
    let all_shares: Vec<f64> = (0..256).map(|k| 1.0 - f64::from(k) / 255.0).collect();
    let (svg, images) = sheet([740, 600], |area| {
        let (left, right) = area.split_horizontally(605 * FINE);
        let map = image(&axes(&left, ranges, against, &[x_label, y_label], 7)?, columns, &shares)?;
        let bar = image(
            &axes(&right, [0.0..1.0, scale], [Against::Value; 2], &[String::new(), value_label], 0)?,
            1,
            &all_shares,
        )?;
        Ok(map + &bar)
    })?;
    Ok(svg.replace("</svg>", &format!("{images}</svg>")))
}
