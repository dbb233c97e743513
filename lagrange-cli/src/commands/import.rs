use crate::answer::{Answer, warn};
use crate::files;
use lagrangian::Error;
use std::path::PathBuf;

/// Print a robot's URDF file as a model to edit
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lagrange import arm.urdf --params > arm.lag")]
pub struct Import {
    /// The .urdf file
    robot: PathBuf,
    /// Free the root link
    #[arg(long)]
    floating: bool,
    /// Make the masses and the moments of inertia parameters
    #[arg(long)]
    params: bool,
}

impl Import {
    pub fn run(self) -> Result<Answer, Error> {
        files::protect(&self.robot, "the robot's file")?;
        let import = lagrangian::Import::new();
        let import = if self.floating { import.floating() } else { import };
        let imported = if self.params { import.params() } else { import }.file(&self.robot)?;
        imported.warnings.iter().for_each(warn);
        Ok(Answer::of(&imported, imported.text.clone()))
    }
}
