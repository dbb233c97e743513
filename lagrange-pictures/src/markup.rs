//! Text in HTML and SVG.

/// Text that stays text, between tags and in an attribute in double quotes.
pub fn escaped(text: &str) -> String {
    let visible = text.replace(|c: char| c.is_control() && c != '\n', " ");
    visible.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// A message, with what it has in backticks as code.
pub fn prose(message: &str) -> String {
    let part =
        |(k, part): (usize, &str)| if k % 2 == 1 { format!("<code>{}</code>", escaped(part)) } else { escaped(part) };
    message.split('`').enumerate().map(part).collect()
}
