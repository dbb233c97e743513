use crate::answer::{Answer, aligned};
use crate::options::example;
use lagrangian::__private::EXAMPLES;
use lagrangian::Error;
use serde_json::json;

/// List the built-in models, or print one
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lagrange examples hoop > my_hoop.lag")]
pub struct Examples {
    /// The model to print
    name: Option<String>,
}

/// What a model's first line says of it, if that is a comment.
pub fn title(text: &str) -> Option<&str> {
    let first = text.lines().next()?;
    first.strip_prefix('#').or(first.strip_prefix("//")).map(str::trim)
}

impl Examples {
    pub fn run(self) -> Result<Answer, Error> {
        if let Some(name) = self.name {
            return example(&name).map(|text| Answer::new(json!({ "name": name, "text": text }), text.into()));
        }
        let rows: Vec<Vec<String>> =
            EXAMPLES.iter().map(|(name, text)| vec![name.to_string(), title(text).unwrap_or("").into()]).collect();
        let list: Vec<_> = rows.iter().map(|row| json!({ "name": row[0], "description": row[1] })).collect();
        Ok(Answer::new(json!({ "examples": list }), aligned(&rows)))
    }
}
