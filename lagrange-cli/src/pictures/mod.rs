//! Pictures of a motion. `trace` follows a run into curves and `chart` plots those. `scene` turns a model's drawings
//! into marks on a plane, which `movie` paints into a GIF and the report's script into a canvas.

pub mod chart;
pub mod movie;
pub mod scene;
pub mod trace;

use lagrangian::Error;
use resvg::{tiny_skia, usvg};

/// Text that stays text in HTML and SVG.
pub fn escaped(text: &str) -> String {
    let visible = text.replace(|c: char| c.is_control() && c != '\n', " ");
    visible.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// With a font of our own, so that a picture is the same on every machine.
pub fn rasterized(svg: &str, zoom: f32) -> Result<tiny_skia::Pixmap, Error> {
    let mut options = usvg::Options::default();
    options.fontdb_mut().load_font_data(dejavu::sans::regular().into());
    options.fontdb_mut().set_sans_serif_family("DejaVu Sans");
    let tree = usvg::Tree::from_str(svg, &options).map_err(cannot_draw)?;
    let size =
        tree.size().to_int_size().scale_by(zoom).and_then(|size| tiny_skia::Pixmap::new(size.width(), size.height()));
    let mut pixmap = size.ok_or_else(|| cannot_draw("it has no size"))?;
    pixmap.fill(tiny_skia::Color::WHITE);
    resvg::render(&tree, tiny_skia::Transform::from_scale(zoom, zoom), &mut pixmap.as_mut());
    Ok(pixmap)
}

pub fn cannot_draw(cause: impl std::fmt::Display) -> Error {
    Error::failed(format!("cannot draw the picture: {cause}"))
}

/// A name as a textbook prints it: `θ₁` for `theta1`, and `dθ₁/dt` for `theta1_dot`. Anything else stays as it is.
pub fn symbol(name: &str) -> String {
    if let Some(inner) = name
        .strip_suffix("_dot")
        .or_else(|| name.strip_prefix("dot(")?.strip_suffix(')'))
        .filter(|inner| inner.chars().all(char::is_alphanumeric))
    {
        return format!("d{}/dt", symbol(inner));
    }
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    if stem.is_empty() || !stem.chars().all(char::is_alphabetic) {
        return name.into();
    }
    let lowered = name[stem.len()..].chars().filter_map(|digit| char::from_u32(digit as u32 - '0' as u32 + '₀' as u32));
    lagrange_sym::syntax::greek::letter(stem).map_or(stem.to_owned(), String::from) + &lowered.collect::<String>()
}
