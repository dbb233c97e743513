//! The built-in models.

use crate::Memory;
use lagrange_core::Error;

macro_rules! texts {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../examples/models/", $name, ".lag")))),*] };
}

const TEXTS: &[(&str, &str)] = texts!(
    "simple_pendulum" "double_pendulum" "spring_pendulum" "cone" "hoop" "bead" "atwood" "cylinder" "cart_double_pendulum"
    "cart_pole" "chain" "four_bar" "top" "bouncing_ball" "skidding_ball" "ladder" "cradle" "bicycle"
    "henon_heiles" "quarter_car" "rimless_wheel" "driven_pendulum"
);

/// The files that the built-in models read.
const TABLES: &[(&str, &str)] = &[("road.csv", include_str!("../examples/models/road.csv"))];

/// A built-in model, which [`Reader::example`](crate::Reader::example) reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Example {
    /// Such as `double_pendulum`.
    pub name: &'static str,
    /// The whole model.
    pub text: &'static str,
    /// What it is, in one line.
    pub title: &'static str,
}

/// The built-in models.
pub fn examples() -> impl ExactSizeIterator<Item = Example> + Clone {
    TEXTS.iter().map(|&(name, text)| Example { name, text, title: title(text).unwrap_or_default() })
}

impl Example {
    /// The example of this name. The error names one that is close, or else all.
    pub fn named(name: &str) -> Result<Example, Error> {
        examples().find(|example| example.name == name).ok_or_else(|| {
            let advice = match Example::closest(name) {
                Some(close) => format!("did you mean `{}`?", close.name),
                None => format!("there are {}", examples().map(|example| example.name).collect::<Vec<_>>().join(", ")),
            };
            Error::input(format!("there is no built-in example `{name}`; {advice}"))
        })
    }

    /// The text of a table that an example reads, such as `road.csv`.
    pub fn table(name: &str) -> Option<&'static str> {
        TABLES.iter().find(|table| table.0 == name).map(|table| table.1)
    }

    pub(crate) fn tables() -> Memory {
        TABLES.iter().fold(Memory::new(), |tables, &(name, text)| tables.with(name, text))
    }

    /// The example whose name this may be a slip for.
    pub fn closest(name: &str) -> Option<Example> {
        let close = lagrange_sym::closest(name, examples().map(|example| example.name))?;
        examples().find(|example| example.name == close)
    }
}

/// What a model's first line says of it, if that is a comment.
pub(crate) fn title(text: &str) -> Option<&str> {
    let first = text.lines().next()?;
    first.strip_prefix('#').or(first.strip_prefix("//")).map(str::trim)
}
