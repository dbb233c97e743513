//! Paints a scene into a looping GIF.

use super::scene::{FINER, Mark, Point, Role, Scene, WIDTH};
use super::{cannot_draw, escaped, rasterized};
use lagrangian::Error;
use rayon::prelude::*;
use resvg::tiny_skia::{FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, Stroke, Transform};

pub const FRAMES_PER_SECOND: f64 = 25.0;
/// How many states a trail reaches back.
const TRAIL: usize = 60 * FINER;
const TRAIL_INK: [u8; 3] = [213, 94, 0];
const UNCHANGED: u8 = 255;

/// A role's colour, opacity and line width; a width of 0 fills.
fn ink(role: Role) -> ([u8; 3], u8, f32) {
    match role {
        Role::Surface => ([86, 140, 190], 40, 0.0),
        Role::Guide => ([140, 150, 162], 255, 1.3),
        Role::Rod => ([45, 52, 62], 255, 2.6),
        Role::Spring => ([45, 52, 62], 255, 1.7),
        Role::Body => ([0, 114, 178], 255, 0.0),
        Role::Force => ([0, 158, 115], 255, 2.2),
    }
}

fn path(points: &[Point]) -> Option<Path> {
    let mut builder = PathBuilder::new();
    builder.move_to(points.first()?[0] as f32, points[0][1] as f32);
    points[1..].iter().for_each(|&[x, y]| builder.line_to(x as f32, y as f32));
    builder.finish()
}

fn paint(pixmap: &mut Pixmap, points: &[Point], ([r, g, b], opacity, width): ([u8; 3], u8, f32), line_cap: LineCap) {
    let (mut paint, Some(path)) = (Paint::default(), path(points)) else { return };
    paint.set_color_rgba8(r, g, b, opacity);
    if width == 0.0 {
        pixmap.fill_path(&path, &paint, FillRule::Winding, Transform::identity(), None);
    } else {
        pixmap.stroke_path(
            &path,
            &paint,
            &Stroke { width, line_cap, line_join: LineJoin::Round, ..Stroke::default() },
            Transform::identity(),
            None,
        );
    }
}

fn paint_marks(pixmap: &mut Pixmap, marks: &[Mark]) {
    marks.iter().for_each(|mark| paint(pixmap, &mark.points, ink(mark.role), LineCap::Round));
}

/// Each ink in 25 strengths on white and on a surface, which is all that antialiasing makes of them.
fn palette() -> Vec<[u8; 3]> {
    let inks = [ink(Role::Guide).0, ink(Role::Rod).0, ink(Role::Body).0, ink(Role::Force).0, TRAIL_INK];
    let blend = |ground: [u8; 3], ink: [u8; 3], share: f32| {
        [0, 1, 2].map(|i| (f32::from(ground[i]) * (1.0 - share) + f32::from(ink[i]) * share).round() as u8)
    };
    let grounds = [[255; 3], blend([255; 3], ink(Role::Surface).0, f32::from(ink(Role::Surface).1) / 255.0)];
    grounds
        .into_iter()
        .flat_map(|ground| {
            inks.into_iter().flat_map(move |ink| (0..25u8).map(move |k| blend(ground, ink, f32::from(k) / 24.0)))
        })
        .collect()
}

pub fn gif(scene: &Scene) -> Result<Vec<u8>, Error> {
    let (width, height, palette) = (WIDTH as u16, scene.height as u16, palette());
    let labels = scene.labels.as_ref().map_or(String::new(), |[x, y]| {
        format!(
            "<text x='{}' y='{}' text-anchor='end'>{}</text><text x='20' y='19'>{}</text>",
            WIDTH - 28.0,
            scene.height - 9.0,
            escaped(x),
            escaped(y)
        )
    });
    let mut ground = rasterized(
        &format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' font-family='sans-serif' font-size='15' fill='#2d343e'>{labels}</svg>"
        ),
        1.0,
    )?;
    paint_marks(&mut ground, &scene.still);
    let nearest = |colour: [u8; 3]| {
        (0..palette.len())
            .min_by_key(|&k| (0..3).map(|i| u32::from(palette[k][i].abs_diff(colour[i])).pow(2)).sum::<u32>())
            .unwrap_or(0) as u8
    };
    let picture = |k: usize| {
        let mut pixmap = ground.clone();
        let layers = scene.frames[k].partition_point(|mark| mark.role < Role::Rod);
        paint_marks(&mut pixmap, &scene.frames[k][..layers]);
        for (trail, age) in
            scene.trails.iter().flat_map(|trail| (0..TRAIL.min(k * FINER)).step_by(FINER).map(move |age| (trail, age)))
        {
            let end = k * FINER - age;
            paint(
                &mut pixmap,
                &trail[end - FINER..=end],
                (TRAIL_INK, (230 * (TRAIL - age) / TRAIL) as u8, 2.0),
                LineCap::Butt,
            );
        }
        paint_marks(&mut pixmap, &scene.frames[k][layers..]);
        pixmap
    };
    // Each frame holds only the pixels that differ from the one before.
    let encode = |known: &mut std::collections::HashMap<[u8; 3], u8>, now: &Pixmap, before: Option<&Pixmap>| {
        let index = |(at, pixel): (usize, &resvg::tiny_skia::PremultipliedColorU8)| match [
            pixel.red(),
            pixel.green(),
            pixel.blue(),
        ] {
            _ if before.is_some_and(|before| before.pixels()[at] == *pixel) => UNCHANGED,
            colour => *known.entry(colour).or_insert_with(|| nearest(colour)),
        };
        let mut frame = gif::Frame::from_indexed_pixels(
            width,
            height,
            now.pixels().iter().enumerate().map(index).collect::<Vec<u8>>(),
            Some(UNCHANGED),
        );
        (frame.delay, frame.dispose) = ((100.0 / FRAMES_PER_SECOND) as u16, gif::DisposalMethod::Keep);
        frame.make_lzw_pre_encoded();
        frame
    };
    let stretch = |frames: &[usize]| {
        let (mut known, mut before) = (Default::default(), frames[0].checked_sub(1).map(picture));
        let next = |&k: &usize| {
            let now = picture(k);
            let frame = encode(&mut known, &now, before.as_ref());
            before = Some(now);
            frame
        };
        frames.iter().map(next).collect::<Vec<_>>()
    };
    let frames: Vec<gif::Frame> =
        (0..scene.frames.len()).collect::<Vec<_>>().par_chunks(32).flat_map_iter(stretch).collect();
    let mut colours = palette.concat();
    colours.resize(3 * 256, 255);
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, &colours).map_err(cannot_draw)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(cannot_draw)?;
    frames.iter().try_for_each(|frame| encoder.write_lzw_pre_encoded_frame(frame)).map_err(cannot_draw)?;
    encoder.into_inner().map_err(cannot_draw)
}
