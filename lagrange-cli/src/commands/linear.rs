//! `modes` and `linearize`.

use crate::answer::{Answer, warn};
use crate::options::Source;
use lagrangian::{Equilibrium, Error, StateSpace, System};

/// Find the equilibrium nearest the start, whether it is stable, and its normal modes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lagrange modes double_pendulum --at 'theta1=0.1,theta2=0.1'")]
pub struct Modes {
    #[command(flatten)]
    source: Source,
}

/// Compute the Jacobians A, B, C and D at the start, and the eigenvalues
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lagrange linearize bicycle --set v=5")]
pub struct Linearize {
    #[command(flatten)]
    source: Source,
}

impl Modes {
    pub fn run(self) -> Result<Answer, Error> {
        let equilibrium = Equilibrium::of(&self.source.load()?.simulate())?;
        equilibrium.linear.warnings.iter().for_each(warn);
        Ok(Answer::of(&equilibrium, equilibrium.to_string()))
    }
}

impl Linearize {
    pub fn run(self) -> Result<Answer, Error> {
        let linear = StateSpace::of(&self.source.load()?.simulate())?;
        linear.warnings.iter().for_each(warn);
        Ok(Answer::of(&linear, linear.to_string()))
    }
}
