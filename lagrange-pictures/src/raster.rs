//! From SVG to pixels.

use crate::cannot_draw;
use lagrangian::Error;
use resvg::tiny_skia::{Color, Pixmap, Transform};
use resvg::usvg;
use std::collections::BTreeSet;

pub fn missing_letters(text: &str) -> Option<String> {
    let font = ttf_parser::Face::parse(dejavu::sans::regular(), 0).ok()?;
    let missing: BTreeSet<char> = text.chars().filter(|&c| !c.is_ascii() && font.glyph_index(c).is_none()).collect();
    let missing: String = missing.into_iter().take(20).collect();
    (!missing.is_empty())
        .then(|| format!("the picture's font has no `{missing}`, so boxes stand for them; an SVG file can show them"))
}

/// With a font of our own, so that a picture is the same on every machine.
pub fn rasterized(svg: &str, zoom: f32) -> Result<Pixmap, Error> {
    let mut options = usvg::Options::default();
    options.fontdb_mut().load_font_data(dejavu::sans::regular().into());
    options.fontdb_mut().set_sans_serif_family("DejaVu Sans");
    // By default, an image that names a file is read from it.
    options.image_href_resolver.resolve_string = Box::new(|_, _| None);
    let tree = usvg::Tree::from_str(svg, &options).map_err(cannot_draw)?;
    let size = tree.size().to_int_size().scale_by(zoom);
    let pixmap = size.and_then(|size| Pixmap::new(size.width(), size.height()));
    let mut pixmap = pixmap.ok_or_else(|| cannot_draw("it has no size"))?;
    pixmap.fill(Color::WHITE);
    resvg::render(&tree, Transform::from_scale(zoom, zoom), &mut pixmap.as_mut());
    Ok(pixmap)
}
