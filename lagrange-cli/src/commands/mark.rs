use crate::answer::{Answer, warn};
use crate::files::{self, cannot_write, refusal};
use crate::options::Changes;
use crate::progress::Progress;
use lagrangian::text::aligned;
use lagrangian::{Document, Error, Marks, Model};
use std::path::{Path, PathBuf};

/// Mark a class's sheets against the questions of a problem
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lagrange mark problem.lag sheets/* --out marks.csv --feedback pages")]
pub struct Mark {
    /// A model file with lines such as `question motion: ddot(x)`
    problem: PathBuf,
    /// The students' files: .lag, .tex or .md
    #[arg(value_name = "SHEET", required = true)]
    sheets: Vec<PathBuf>,
    /// The CSV file to write, with a row for each sheet
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write DIR/SHEET.html for each sheet: a page that does not give the solution away
    #[arg(long, value_name = "DIR")]
    feedback: Option<PathBuf>,
}

impl Mark {
    pub fn run(self) -> Result<Answer, Error> {
        self.out.iter().try_for_each(|out| files::ending(out, &["csv"]).map(drop))?;
        let problem = Changes::default().load(Some(&self.problem))?;
        let read = |path: &PathBuf| files::protect(path, "the sheet").and_then(|()| Model::reader().sheet(path));
        let sheets = self.sheets.iter().map(read).collect::<Result<Vec<Document>, Error>>()?;
        let mut pages = Vec::new();
        if let Some(folder) = &self.feedback {
            std::fs::create_dir_all(folder).map_err(|cause| refusal(folder, cause))?;
            pages.extend(self.sheets.iter().map(|sheet| folder.join(self.page_name(sheet))));
        }
        files::check_outputs(self.out.iter().chain(&pages))?;
        let progress = Progress::start();
        let marks = problem.mark_all(&sheets, |share| progress.reach(share))?;
        drop(progress);
        marks.iter().flat_map(|marks| &marks.warnings).for_each(warn);

        let header = ["sheet".into()].into_iter().chain(problem.questions()).chain(["first_slip".into()]).collect();
        let table: Vec<Vec<String>> = [header].into_iter().chain(marks.iter().map(row)).collect();
        if let Some(out) = &self.out {
            files::write(&[(out, &csv(&table).map_err(|cause| cannot_write(out, cause))?)])?;
        }
        for (page, marks) in pages.iter().zip(&marks) {
            files::write(&[(page, lagrange_pictures::feedback(marks).as_bytes())])?;
        }
        let written: Vec<_> = self.out.iter().chain(&pages).map(|path| path.to_string_lossy()).collect();
        Ok(Answer::new(serde_json::json!({ "sheets": marks, "files": written }), aligned(&table)))
    }

    /// Sheets of one name in several folders are told apart by those.
    fn page_name(&self, sheet: &Path) -> String {
        let is_shared = self.sheets.iter().any(|other| other != sheet && other.file_name() == sheet.file_name());
        let parts = sheet.components().filter(|part| matches!(part, std::path::Component::Normal(_)));
        let parts: Vec<_> = parts.map(|part| part.as_os_str().to_string_lossy()).collect();
        parts[if is_shared { 0 } else { parts.len().saturating_sub(1) }..].join("_") + ".html"
    }
}

fn row(marks: &Marks) -> Vec<String> {
    let answers = marks.answers.iter().map(|answer| answer.mark.to_string());
    let slip = marks.first_slip.map_or(String::new(), |line| line.to_string());
    [marks.sheet.replace(char::is_control, " ")].into_iter().chain(answers).chain([slip]).collect()
}

/// An apostrophe keeps a spreadsheet from computing a cell, also one that reads semicolons as separators.
fn csv(table: &[Vec<String>]) -> Result<Vec<u8>, csv::Error> {
    let inert =
        |part: &str| format!("{}{part}", if part.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" });
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in table {
        writer.write_record(row.iter().map(|cell| cell.split(';').map(inert).collect::<Vec<_>>().join(";")))?;
    }
    writer.into_inner().map_err(|error| error.into_error().into())
}
