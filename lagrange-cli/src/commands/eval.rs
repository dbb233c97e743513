use crate::answer::{Answer, warn};
use crate::options::Source;
use lagrangian::{Error, Evaluation, System};

/// Compute the accelerations, multipliers, outputs and energy at the start
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lagrange eval hoop --set R=2 --at 'r=2,theta=30°,dot(theta)=1'")]
pub struct Eval {
    #[command(flatten)]
    source: Source,
}

impl Eval {
    pub fn run(self) -> Result<Answer, Error> {
        let evaluation = Evaluation::of(&self.source.load()?.simulate())?;
        evaluation.warnings.iter().for_each(warn);
        Ok(Answer::of(&evaluation, evaluation.to_string()))
    }
}
