//! A robot's URDF file as the text of a model. `xml` reads its elements, `robot` takes the links and joints from them, and
//! `writing` states their energies with the `naming` that the language allows.

mod naming;
mod robot;
mod writing;
mod xml;

use super::Loaded;
use crate::{Diagnostic, Result, Sources, limits};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Whether the root link is free.
    pub floating: bool,
    /// Whether masses and inertias are parameters.
    pub params: bool,
}

pub struct Imported {
    pub text: String,
    pub warnings: Vec<Diagnostic>,
}

/// No model begins as XML does.
pub fn is_urdf(text: &str) -> bool {
    text.trim_start().starts_with('<')
}

/// The file is added to the sources, which errors and warnings point into.
pub fn import(urdf: &Loaded, options: Options, sources: &mut Sources) -> Result<Imported> {
    if urdf.text.len() > limits::TEXT {
        return Err(Diagnostic::too_large(format!("the robot's file passes the limit of {} bytes", limits::TEXT)));
    }
    let file = sources.add_data(&urdf.name, &urdf.text, urdf.path.clone());
    writing::model(&robot::Robot::read(&xml::parse(&urdf.text, file)?)?, options)
}
