//! The animated scene and its controls. They have ids, so a document can hold only one.

use crate::scene::{FINER, Line, Point, Scene, WIDTH};
use serde_json::{Value, json};

/// In tenths of a pixel.
fn points_json(points: &[Point]) -> Value {
    points.as_flattened().iter().map(|value| (10.0 * value).round() as i32).collect()
}

fn lines_json(lines: &[Line]) -> Value {
    lines.iter().map(|line| json!([line.role as u8, points_json(&line.points)])).collect()
}

/// `caption` is HTML that stands below the controls.
pub fn html(scene: &Scene, caption: &str) -> String {
    let data = json!({
        "width": WIDTH, "height": scene.height, "finer": FINER, "start": scene.start, "end": scene.end,
        "labels": scene.labels,
        "still": lines_json(&scene.still),
        "frames": scene.frames.iter().map(|frame| lines_json(frame)).collect::<Value>(),
        "trails": scene.trails.iter().map(|trail| points_json(trail)).collect::<Value>(),
    });
    format!(
        "{}{caption}<script type=\"application/json\" id=\"scene-data\">{}</script>\n<script>\n{}</script>",
        include_str!("player.html"),
        data.to_string().replace('<', "\\u003c"),
        include_str!("player.js")
    )
}
