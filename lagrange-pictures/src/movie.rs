//! Paints a scene into a looping GIF.

use crate::cannot_draw;
use crate::markup::escaped;
use crate::raster::rasterized;
use crate::scene::{FINER, Line, Point, Role, Scene, WIDTH};
use lagrangian::Error;
use rayon::prelude::*;
use resvg::tiny_skia::{FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, Stroke, Transform};
use std::collections::HashMap;

pub const FRAMES_PER_SECOND: f64 = 25.0;
/// How many states a trail reaches back.
const TRAIL: usize = 60 * FINER;
const TRAIL_COLOUR: Colour = [213, 94, 0];
/// The palette's entry for a pixel that is as in the frame before.
const UNCHANGED: u8 = 255;
/// How many frames one thread paints in a row.
const STRETCH: usize = 32;

type Colour = [u8; 3];

#[derive(Clone, Copy)]
struct Ink {
    colour: Colour,
    opacity: u8,
    /// Without one, the line is filled.
    width: Option<f32>,
}

fn ink(role: Role) -> Ink {
    let opaque = |colour, width| Ink { colour, opacity: 255, width };
    match role {
        Role::Surface => Ink { colour: [86, 140, 190], opacity: 40, width: None },
        Role::Guide => opaque([140, 150, 162], Some(1.3)),
        Role::Rod => opaque([45, 52, 62], Some(2.6)),
        Role::Spring => opaque([45, 52, 62], Some(1.7)),
        Role::Body => opaque([0, 114, 178], None),
        Role::Force => opaque([0, 158, 115], Some(2.2)),
    }
}

fn path(points: &[Point]) -> Option<Path> {
    let (&[x, y], rest) = points.split_first()?;
    let mut builder = PathBuilder::new();
    builder.move_to(x as f32, y as f32);
    for &[x, y] in rest {
        builder.line_to(x as f32, y as f32);
    }
    builder.finish()
}

fn paint(pixmap: &mut Pixmap, points: &[Point], ink: Ink, line_cap: LineCap) {
    let Some(path) = path(points) else { return };
    let [r, g, b] = ink.colour;
    let mut paint = Paint::default();
    paint.set_color_rgba8(r, g, b, ink.opacity);
    match ink.width {
        None => pixmap.fill_path(&path, &paint, FillRule::Winding, Transform::identity(), None),
        Some(width) => {
            let stroke = Stroke { width, line_cap, line_join: LineJoin::Round, ..Stroke::default() };
            pixmap.stroke_path(&path, &paint, &stroke, Transform::identity(), None);
        }
    }
}

fn paint_lines(pixmap: &mut Pixmap, lines: &[Line]) {
    for line in lines {
        paint(pixmap, &line.points, ink(line.role), LineCap::Round);
    }
}

/// It ends at the trail's last point, and fades with age.
fn paint_trail(pixmap: &mut Pixmap, trail: &[Point]) {
    let last = trail.len() - 1;
    for age in (0..TRAIL.min(last)).step_by(FINER) {
        let ink = Ink { colour: TRAIL_COLOUR, opacity: (230 * (TRAIL - age) / TRAIL) as u8, width: Some(2.0) };
        paint(pixmap, &trail[last - age - FINER..=last - age], ink, LineCap::Butt);
    }
}

/// The labels and the lines that never move.
fn background(scene: &Scene) -> Result<Pixmap, Error> {
    let labels = scene.labels.as_ref().map_or(String::new(), |[x, y]| {
        format!(
            "<text x='{}' y='{}' text-anchor='end'>{}</text><text x='20' y='19'>{}</text>",
            WIDTH - 28.0,
            scene.height - 9.0,
            escaped(x),
            escaped(y)
        )
    });
    let size = format!("width='{WIDTH}' height='{}'", scene.height);
    let font = "font-family='sans-serif' font-size='15' fill='#2d343e'";
    let mut pixmap = rasterized(&format!("<svg xmlns='http://www.w3.org/2000/svg' {size} {font}>{labels}</svg>"), 1.0)?;
    paint_lines(&mut pixmap, &scene.still);
    Ok(pixmap)
}

fn painted(scene: &Scene, background: &Pixmap, frame: usize) -> Pixmap {
    let lines = &scene.frames[frame];
    let (under_trails, over_trails) = lines.split_at(lines.partition_point(|line| line.role < Role::Rod));
    let mut pixmap = background.clone();
    paint_lines(&mut pixmap, under_trails);
    for trail in &scene.trails {
        paint_trail(&mut pixmap, &trail[..=frame * FINER]);
    }
    paint_lines(&mut pixmap, over_trails);
    pixmap
}

struct Palette {
    colours: Vec<Colour>,
    /// The nearest entry of each colour that has been looked up.
    known: HashMap<Colour, u8>,
}

impl Palette {
    /// Each ink in 25 strengths on white and on a surface, which is all that antialiasing makes of them.
    fn new() -> Palette {
        let blend = |ground: Colour, ink: Colour, share: f32| {
            [0, 1, 2].map(|i| (f32::from(ground[i]) * (1.0 - share) + f32::from(ink[i]) * share).round() as u8)
        };
        let surface = ink(Role::Surface);
        let inks = [Role::Guide, Role::Rod, Role::Body, Role::Force].map(|role| ink(role).colour);
        let mut colours = Vec::new();
        for ground in [[255; 3], blend([255; 3], surface.colour, f32::from(surface.opacity) / 255.0)] {
            for ink in inks.into_iter().chain([TRAIL_COLOUR]) {
                colours.extend((0..25u8).map(|k| blend(ground, ink, f32::from(k) / 24.0)));
            }
        }
        Palette { colours, known: HashMap::new() }
    }

    fn nearest(&mut self, colour: Colour) -> u8 {
        let distance = |other: Colour| (0..3).map(|i| u32::from(other[i].abs_diff(colour[i])).pow(2)).sum::<u32>();
        let search = || (0..self.colours.len()).min_by_key(|&k| distance(self.colours[k])).unwrap_or(0) as u8;
        *self.known.entry(colour).or_insert_with(search)
    }
}

/// A frame holds only the pixels that differ from the one before.
fn encoded(now: &Pixmap, before: Option<&Pixmap>, palette: &mut Palette) -> gif::Frame<'static> {
    let entries = now.pixels().iter().enumerate().map(|(at, pixel)| match before {
        Some(before) if before.pixels()[at] == *pixel => UNCHANGED,
        _ => palette.nearest([pixel.red(), pixel.green(), pixel.blue()]),
    });
    let entries: Vec<u8> = entries.collect();
    let mut frame = gif::Frame::from_indexed_pixels(now.width() as u16, now.height() as u16, entries, Some(UNCHANGED));
    frame.delay = (100.0 / FRAMES_PER_SECOND) as u16;
    frame.dispose = gif::DisposalMethod::Keep;
    frame.make_lzw_pre_encoded();
    frame
}

/// `frames` follow each other.
fn encoded_stretch(scene: &Scene, background: &Pixmap, frames: &[usize]) -> Vec<gif::Frame<'static>> {
    let mut palette = Palette::new();
    let mut before = frames[0].checked_sub(1).map(|frame| painted(scene, background, frame));
    let mut stretch = Vec::new();
    for &frame in frames {
        let now = painted(scene, background, frame);
        stretch.push(encoded(&now, before.as_ref(), &mut palette));
        before = Some(now);
    }
    stretch
}

pub fn gif(scene: &Scene, mut progress: impl FnMut(f64) -> Result<(), Error>) -> Result<Vec<u8>, Error> {
    let background = background(scene)?;
    let mut colours = Palette::new().colours.concat();
    colours.resize(3 * 256, 255);
    let mut encoder =
        gif::Encoder::new(Vec::new(), WIDTH as u16, scene.height as u16, &colours).map_err(cannot_draw)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(cannot_draw)?;
    let all: Vec<usize> = (0..scene.frames.len()).collect();
    // Between two rounds the caller hears of the progress, on its own thread.
    for round in all.chunks(2 * STRETCH * rayon::current_num_threads()) {
        progress(round[0] as f64 / all.len() as f64)?;
        let stretches = round.par_chunks(STRETCH).flat_map_iter(|frames| encoded_stretch(scene, &background, frames));
        for frame in stretches.collect::<Vec<_>>() {
            encoder.write_lzw_pre_encoded_frame(&frame).map_err(cannot_draw)?;
        }
    }
    encoder.into_inner().map_err(cannot_draw)
}
