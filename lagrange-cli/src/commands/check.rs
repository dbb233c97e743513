use crate::answer::{Answer, say_error, warn};
use crate::options::Changes;
use lagrangian::text::aligned;
use lagrangian::{Error, Verdict, Verdicts};
use std::path::{Path, PathBuf};

/// Check each equation of lecture notes or each `expect` of a model, and show where one goes wrong
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  lagrange check notes.tex\n  lagrange check -e 'T = m/2*dot(x)^2, V = k/2*x^2, expect ddot(x) = -k*x'"
)]
pub struct Check {
    /// Documents (.tex or .md), model files, - for standard input, or names of built-in examples
    #[arg(value_name = "MODEL", required_unless_present = "text", conflicts_with = "text")]
    models: Vec<PathBuf>,
    /// Take the system from this model, and every equation for an energy as a claim
    #[arg(long = "model", value_name = "FILE")]
    system: Option<PathBuf>,
    /// Print each claim, and each definition of a document, as it was read
    #[arg(long)]
    show: bool,
    #[command(flatten)]
    changes: Changes,
}

impl Check {
    pub fn run(self) -> Result<Answer, Error> {
        let paths: Vec<Option<&Path>> =
            if self.models.is_empty() { vec![None] } else { self.models.iter().map(|path| Some(&**path)).collect() };
        let (mut all, mut text, mut last_error) = (Verdicts::default(), String::new(), None);
        let mut table = vec![[""].iter().chain(&Verdict::NAMES).map(|word| word.to_string()).collect::<Vec<_>>()];
        let system = self.system.as_deref().map(|path| self.changes.load(Some(path))).transpose()?;
        let mut has_documents = false;
        for path in paths {
            let name = path.map_or("-e".into(), |path| path.display().to_string());
            let verdicts = self.changes.document(path, system.as_ref()).and_then(|document| {
                has_documents |= document.is_some();
                document.map_or_else(|| Ok(self.changes.load(path)?.check()), |document| Ok(document.check()))
            });
            match verdicts {
                Ok(verdicts) => {
                    verdicts.warnings.iter().for_each(warn);
                    text += &if self.show { format!("{verdicts:#}") } else { verdicts.to_string() };
                    table.push([name].into_iter().chain(verdicts.counts().map(|count| count.to_string())).collect());
                    all.definitions.extend(verdicts.definitions);
                    all.claims.extend(verdicts.claims);
                    all.model_slips.extend(verdicts.model_slips);
                }
                // One file that cannot be read must not keep the others from being checked.
                Err(error) => {
                    last_error.replace(error).iter().for_each(say_error);
                    table.push([&name, "", "", "", "", "", "not read"].map(String::from).into());
                }
            }
        }
        // Only a document has lines that are unread.
        table.iter_mut().filter(|_| !has_documents).for_each(|row| drop(row.remove(Verdict::NAMES.len())));
        if table.len() > 2 || last_error.is_none() {
            text += &format!("\n{}", aligned(&table));
        }
        let mut json = serde_json::json!(all);
        for claim in json["claims"].as_array_mut().into_iter().flatten().filter(|_| !self.show) {
            claim.as_object_mut().and_then(|fields| fields.shift_remove("read"));
        }
        let mut answer = Answer::new(json, text).with_error(last_error);
        answer.confirmed = all.all_hold();
        Ok(answer)
    }
}
