use crate::answer::Answer;
use crate::options::example;
use lagrangian::text::aligned;
use lagrangian::{Error, Example, examples};
use serde_json::json;

/// List the built-in models, or print one
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lagrange examples hoop > my_hoop.lag")]
pub struct Examples {
    /// The model to print, or a table that one reads
    name: Option<String>,
}

impl Examples {
    pub fn run(self) -> Result<Answer, Error> {
        if let Some(name) = self.name {
            let text = Example::table(&name).map_or_else(|| example(&name).map(|example| example.text), Ok)?;
            return Ok(Answer::new(json!({ "name": name, "text": text }), text.into()));
        }
        let rows: Vec<Vec<String>> =
            examples().map(|example| vec![example.name.into(), example.title.into()]).collect();
        let list: Vec<_> = rows.iter().map(|row| json!({ "name": row[0], "description": row[1] })).collect();
        Ok(Answer::new(json!({ "examples": list }), aligned(&rows)))
    }
}
