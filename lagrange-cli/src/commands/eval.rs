use crate::answer::{Answer, by_name, state_json, state_text, warn_of_redundancy};
use crate::options::Source;
use lagrangian::{Error, System};
use serde_json::json;

/// Compute the accelerations, multipliers, outputs and energy at the start
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lagrange eval hoop --set R=2 --at 'r=2,theta=30°,dot(theta)=1'")]
pub struct Eval {
    #[command(flatten)]
    source: Source,
}

impl Eval {
    pub fn run(self) -> Result<Answer, Error> {
        let model = self.source.load()?;
        let (instance, state) = (model.instance(), model.simulate().initial_state()?);
        let description = instance.description();
        warn_of_redundancy(&state);
        let json = json!({
            "t": state.time(),
            "state": state_json(description, &state),
            "accelerations": by_name(&description.coordinates, state.accelerations()),
            "rates": by_name(&description.states, state.rates()),
            "multipliers": state.multipliers(),
            "outputs": by_name(&description.outputs, state.outputs()),
            "energy": state.energy(),
        });
        Ok(Answer::new(json, state_text(description, &state)))
    }
}
