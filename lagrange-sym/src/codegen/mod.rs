//! Solvers as files of C, Rust or Python.
//!
//! `catalogue`, `start`, `sharp` and `advance` say what each of the `functions` computes, from the same nodes as the tapes.
//! `portable` prints the one text of `advance` in each language.
//! `statements` writes one as
//! straight-line code in any of the languages, `header` writes what a reader needs first, `tables` the splines, and `c`, `rust` and `python`
//! put them into their templates.

mod advance;
mod c;
mod catalogue;
mod functions;
mod header;
mod portable;
mod python;
mod rust;
mod sharp;
mod start;
mod statements;
mod tables;

use crate::compiling::SharedCompiler;
use crate::{Diagnostic, Result};
use functions::{Function, Parameters};
use header::Indices;
use lagrange_tape::{Description, Op};
use minijinja::{Environment, UndefinedBehavior, Value};
use portable::Constant;
use start::{Attempt, Plan};
use std::collections::BTreeSet;

/// A language that a solver can be generated in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// C99 that is also valid C++: a source file and a header.
    C,
    /// A module over arrays.
    Rust,
    /// A module on NumPy.
    Python,
}

#[derive(Clone, Debug)]
pub struct Target {
    pub language: Language,
    /// The prefix of C's names, and the module's name in the usage example.
    pub name: String,
    /// What C's header is called.
    pub header_file: String,
    pub single: bool,
    pub no_std: bool,
    /// The functions that are wanted, or none for all.
    pub only: Vec<String>,
}

/// What the numerics found at the model's start. Generated code keeps to this mode.
#[derive(Clone)]
pub struct Start {
    pub state: Vec<f64>,
    /// For each row: 1 if it is active, 0 if it is free, and −1 if it is redundant.
    pub masks: Vec<f64>,
    pub needs_pivoting: bool,
}

/// A generated solver.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Generated {
    /// The text of the `.c`, `.rs` or `.py` file.
    pub source: String,
    /// For C, the text of the header.
    pub header: Option<String>,
    /// What the solver leaves out, such as events. Its opening comment says the same.
    pub warnings: Vec<String>,
}

/// All that a language's template is filled from.
struct Solver<'a> {
    target: &'a Target,
    description: Description,
    defaults: Vec<f64>,
    functions: Vec<Function>,
    /// Also those that are in the templates.
    wanted: BTreeSet<&'static str>,
    /// Those of `advance`, and the names of its events.
    constants: Vec<(&'static str, Constant)>,
    event_names: Vec<String>,
    plan: Plan,
    /// The start for the default parameters, or zeros.
    likely: Vec<f64>,
    limits: sharp::Limits,
    /// The lines of the opening comment, before the usage example.
    preface: Vec<String>,
}

impl Solver<'_> {
    /// What the templates need for `advance`, in any language.
    fn advance_values(&self) -> Vec<(&'static str, String)> {
        let portable::Program { declaration, zeros, functions } =
            self.portable(include_str!("templates/advance.in"), &self.constants);
        let names = self.event_names.iter().map(|name| format!("\"{}\", ", header::ascii(name))).collect();
        let values = [declaration, zeros, functions, self.constants(&self.constants), names];
        ["run_fields", "run_zeros", "run_functions", "run_constants", "event_names"].into_iter().zip(values).collect()
    }

    /// What the templates of the start need in any language. `row` writes a choice, given the entries that it moves.
    fn start_values(&self, indices: &Indices, row: impl Fn(&Attempt, String) -> String) -> Vec<(&'static str, String)> {
        let moving = |attempt: &Attempt| {
            attempt.moving.iter().map(|&entry| &*indices.state[entry]).collect::<Vec<_>>().join(", ")
        };
        let Plan { attempts, arguments, conditions } = &self.plan;
        vec![
            ("choices", attempts.iter().map(|attempt| row(attempt, moving(attempt))).collect::<Vec<_>>().join("\n")),
            ("stages", attempts.last().map_or(0, |last| last.stage + 1).to_string()),
            ("arguments", arguments.to_string()),
            ("conditions", conditions.to_string()),
            ("likely", self.likely.iter().map(|&value| self.number(value)).collect::<Vec<_>>().join(", ")),
        ]
    }

    /// Beside these values, a template has the `kernels` of `advance`, and can ask whether the solver `has` a function.
    fn fill(&self, template: &str, values: &[(&str, String)]) -> String {
        let mut environment = Environment::new();
        environment.set_trim_blocks(true);
        environment.set_keep_trailing_newline(true);
        environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        let names = self.functions.iter().map(|function| function.name.as_str()).chain(self.wanted.iter().copied());
        let lists = [
            ("has", names.map(|name| (name, true)).collect::<Value>()),
            ("kernels", advance::KERNELS.iter().map(|own| own.0).collect()),
        ];
        let context: Value =
            values.iter().map(|(key, value)| (*key, Value::from(value.as_str()))).chain(lists).collect();
        environment.render_str(template, context).expect("the templates are fixed, and the tests fill each")
    }
}

pub fn generate(compiler: &SharedCompiler, target: &Target, start: Option<&Start>) -> Result<Generated> {
    let (of_runs, compiler) = (compiler, &compiler.as_slipping()?);
    let (mut description, mut wanted) = (compiler.description(), catalogue::wanted(target)?);
    if let Some(function) = description.functions.first() {
        return Err(Diagnostic::new(format!("`{function}` is an arbitrary function, so no code can be generated")));
    }
    if let Some(obstacle) = description.momenta.obstacle() {
        return Err(Diagnostic::new(format!("{obstacle}, so no code can be generated")));
    }
    let is_word = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    if !is_word(&target.name) {
        return Err(Diagnostic::new(format!(
            "the name `{}` must be ASCII letters, digits and `_`, and start with a letter",
            target.name.escape_debug()
        )));
    }
    if target.language == Language::C && target.header_file.contains(|c: char| c.is_control() || "\"\\?".contains(c)) {
        return Err(Diagnostic::new("C cannot include a header of this name"));
    }
    if target.single && target.language == Language::Python || target.no_std && target.language != Language::Rust {
        return Err(Diagnostic::new("single precision is for C and Rust, and `no_std` for Rust"));
    }
    let (mechanism, mut solved) = (&compiler.equations().mechanism, compiler.solved().working_copy());
    let (parameters, has_friction) = (Parameters::of(&mut solved), !of_runs.equations().mechanism.frictions.is_empty());
    let defaults: Vec<f64> =
        parameters.given.iter().map(|&k| mechanism.value(&mechanism.parameters[k]).unwrap_or(f64::NAN)).collect();
    description.parameters = parameters.given.iter().map(|&k| description.parameters[k].clone()).collect();
    // A friction that sticks at the start says nothing of the equations while it slips.
    let slipping = start.map(|start| Start { needs_pivoting: start.needs_pivoting && !has_friction, ..start.clone() });
    let catalogue::Catalogue { mut functions, plan, limits, left_out } =
        catalogue::write(&mut solved, slipping.as_ref(), (target, &parameters, &wanted))?;
    let mut warnings: Vec<String> = left_out
        .iter()
        .map(|name| format!("`{name}` is left out for its size; name it among the functions to get it"))
        .collect();
    wanted.retain(|name| !left_out.contains(name));
    let (mut constants, obstacle) = (Vec::new(), advance::obstacle(of_runs.solved(), start));
    match obstacle.filter(|_| wanted.remove("advance")) {
        Some(cause) if !target.only.is_empty() => {
            return Err(Diagnostic::new(format!("this model can have no `advance`, as {cause}")));
        }
        Some(cause) => warnings.push(format!("`advance` is left out, as {cause}")),
        None if wanted.contains("advance") => {
            let (kernels, own) =
                advance::plan(of_runs.solved(), start, (target, &parameters, description.layout().size()))?;
            functions.extend(kernels);
            constants = own;
        }
        None => {}
    }
    let numbers = functions
        .iter()
        .flat_map(|function| &function.code.ops)
        .filter_map(|op| if let Op::Number(value) = op { Some(*value) } else { None });
    let knots = description.tables.0.iter().flat_map(|table| table.knots.iter().copied());
    let unfit = |value: &f64| {
        target.single && value.is_normal() && *value != lagrange_tape::TINY && !(*value as f32).is_normal()
    };
    if let Some(value) = numbers.chain(defaults.iter().copied()).chain(knots).find(unfit) {
        return Err(Diagnostic::new(format!("the number {value:e} does not fit single precision")));
    }
    let whole = of_runs.description();
    warnings.extend(header::omissions(&whole, &wanted, start));
    warnings.extend(header::lacking(&description, &defaults));
    let (events, rows, frictions) = (whole.listed_events(), whole.rows.iter(), whole.frictions.iter());
    let event_names = events
        .map(|own| own.name.clone())
        .chain(rows.map(|own| own.name.clone()))
        .chain(frictions.map(|own| own.name.clone()))
        .collect();
    let preface = header::preface(compiler, &description, &defaults, &warnings);
    let found = |entry: usize| start.map(|start| start.state[entry]).filter(|value| !unfit(value)).unwrap_or(0.0);
    let likely = description.layout().state().map(found).collect();
    let solver = Solver {
        target,
        description,
        defaults,
        functions,
        wanted,
        constants,
        event_names,
        plan,
        likely,
        limits,
        preface,
    };
    let (source, header) = match target.language {
        Language::C => c::files(&solver),
        Language::Rust => (rust::file(&solver), None),
        Language::Python => (python::file(&solver), None),
    };
    Ok(Generated { source, header, warnings })
}
