//! `modes` and `linearize`.

use crate::answer::{Answer, aligned, by_name, matrix_json, number, state_json, warn};
use crate::options::Source;
use lagrange_tape::{Description, short};
use lagrangian::{Error, Linearization, Matrix, System};
use serde_json::{Value, json};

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

fn fields(description: &Description, linear: &Linearization) -> Value {
    linear.warnings.iter().for_each(warn);
    json!({
        "state": state_json(description, &linear.state),
        "accelerations": by_name(&description.coordinates, linear.state.accelerations()),
        "states": description.state_columns(),
        "inputs": description.inputs,
        "outputs": description.outputs,
        "A": matrix_json(&linear.a),
        "B": matrix_json(&linear.b),
        "C": matrix_json(&linear.c),
        "D": matrix_json(&linear.d),
        "eigenvalues": linear.eigenvalues,
    })
}

fn labelled<'a>(corner: &str, columns: &[String], rows: impl IntoIterator<Item = (String, &'a [f64])>) -> String {
    let header = [corner.to_owned()].into_iter().chain(columns.iter().cloned()).collect();
    let row = |(name, values): (String, &[f64])| {
        [name].into_iter().chain(values.iter().map(|&value| short(value, 6))).collect()
    };
    aligned(&[header].into_iter().chain(rows.into_iter().map(row)).collect::<Vec<_>>())
}

fn eigenvalue_text(eigenvalues: &[[f64; 2]]) -> String {
    if eigenvalues.is_empty() {
        return "the constraints allow no motion here\n".into();
    }
    let zeros = eigenvalues.iter().filter(|&&root| root == [0.0; 2]).count();
    let written =
        eigenvalues.iter().filter(|root| root[1] >= 0.0 && **root != [0.0; 2]).map(|&[re, im]| match (re, im) {
            (_, 0.0) => short(re, 7),
            (0.0, _) => format!("±{}i", short(im, 7)),
            _ => format!("{} ± {}i", short(re, 7), short(im, 7)),
        });
    let zeros = (zeros > 0).then(|| if zeros == 1 { "0".into() } else { format!("0 ({zeros} times)") });
    format!("eigenvalues: {}\n", written.chain(zeros).collect::<Vec<_>>().join(", "))
}

impl Modes {
    pub fn run(self) -> Result<Answer, Error> {
        let model = self.source.load()?;
        let (instance, modes) = (model.instance(), model.simulate().modes()?);
        let (description, linear) = (instance.description(), &modes.linearization);
        let place: Vec<String> = description
            .coordinates
            .iter()
            .zip(linear.state.q())
            .map(|(name, &value)| format!("{name} = {}", number(value)))
            .collect();
        let mut text = format!(
            "{} equilibrium at {}\n",
            match (modes.decided, modes.stable) {
                (false, _) => "an",
                (_, true) => "stable",
                (_, false) => "unstable",
            },
            place.join(", ")
        );
        text += &eigenvalue_text(&linear.eigenvalues);
        if !modes.frequencies.is_empty() {
            let rows = modes
                .frequencies
                .iter()
                .zip(&modes.shapes)
                .map(|(&frequency, shape)| (short(frequency, 7), &shape[..]));
            text += &format!("\nmodes without damping:\n{}", labelled("rad/s", &description.coordinates, rows));
        }
        let answer = Answer::new(fields(description, linear), text)
            .with_field("equilibrium", state_json(description, &linear.state));
        Ok(answer
            .with_field("stable", modes.decided.then_some(modes.stable))
            .with_field("frequencies", modes.frequencies)
            .with_field("shapes", modes.shapes))
    }
}

impl Linearize {
    pub fn run(self) -> Result<Answer, Error> {
        let model = self.source.load()?;
        let (instance, linear) = (model.instance(), model.simulate().linearize()?);
        let description = instance.description();
        let (states, inputs, outputs) = (&description.state_columns(), &description.inputs, &description.outputs);
        let block = |(name, matrix, rows, columns): (&str, &Matrix, &Vec<String>, &Vec<String>)| {
            (!matrix.as_slice().is_empty())
                .then(|| labelled(name, columns, rows.iter().cloned().zip(matrix.iter_rows())) + "\n")
        };
        let blocks = [
            ("A", &linear.a, states, states),
            ("B", &linear.b, states, inputs),
            ("C", &linear.c, outputs, states),
            ("D", &linear.d, outputs, inputs),
        ];
        Ok(Answer::new(
            fields(description, &linear),
            blocks.into_iter().filter_map(block).collect::<String>() + &eigenvalue_text(&linear.eigenvalues),
        ))
    }
}
